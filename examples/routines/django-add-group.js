/* ---
description: Add a group in Django's admin
url: /admin/auth/group/add/
needs: django-sign-in
params:
  name: { type: string, description: The group's name }
--- */
const response = await tab.request(location.pathname, {
  method: 'POST',
  body: new URLSearchParams({ csrfmiddlewaretoken: tab.getCsrfToken(), name, _continue: '1' }),
});
const id = response.url.match(/\/group\/(\d+)\/change\//)?.[1];
return id ? { id: Number(id) } : { success: false, error: await tab.formErrors(response) };
