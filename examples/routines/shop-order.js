/* ---
description: Order tea from the example shop
url: /
needs: shop-sign-in
params:
  tea: { enum: [Green tea, Oolong, Rooibos] }
  quantity: { type: integer, default: 1 }
  address: { type: string }
--- */
for (let added = 0; added < quantity; added++) await tab.click({ role: 'button', name: `Add ${tea}` });
await tab.click({ role: 'link', name: 'Cart' });
// --- next page ---
await tab.click({ role: 'link', name: 'Check out' });
// --- next page ---
await tab.type({ label: 'Address' }, address, { submit: true });
// --- next page ---
await tab.waitFor({ text: 'Thank you' });
return JSON.parse(localStorage.getItem('orders')).at(-1);
