/* ---
description: Sign in to Django's admin
url: /admin/login/
secrets: [DJANGO_USER, DJANGO_PASSWORD]
--- */
await tab.type({ label: 'Username' }, secrets.DJANGO_USER, { clear: true });
await tab.type({ label: 'Password' }, secrets.DJANGO_PASSWORD, { clear: true, submit: true });
// --- next page ---
const refusal = tab.find({ css: '.errornote' });
return refusal ? { success: false, error: refusal.textContent.trim() } : { success: true };
