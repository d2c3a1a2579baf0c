/* ---
description: Sign in to the example shop
url: /sign-in.html
secrets: [SHOP_PASSWORD]
--- */
await tab.type({ label: 'Email' }, 'shopper@example.com');
await tab.type({ label: 'Password' }, secrets.SHOP_PASSWORD, { submit: true });
// --- next page ---
return await tab.waitFor({ text: 'Signed in as' });
