/* ---
description: "add note"
site: "http://localhost:3000"
url: "/"
params:
  title: { type: "string", description: "Title" }
--- */
const response = await tab.request("/notes", {
  method: "POST",
  headers: {
    "content-type": "application/x-www-form-urlencoded",
  },
  body: new URLSearchParams([
    ["title", title],
  ]),
});
if (response.redirected) throw new Error(`It led to ${response.url}`);
return { success: true, status: response.status };
