// A pretend account, so that the example has pages behind a sign-in.
const ACCOUNT = { email: 'shopper@example.com', password: 'two-sugars-please' };

/** @returns {string | undefined} */
export function currentUser() {
  return document.cookie.split('; ').some((cookie) => cookie.startsWith('session=')) ? ACCOUNT.email : undefined;
}

/**
 * @param {unknown} email
 * @param {unknown} password
 * @returns {boolean}
 */
export function signIn(email, password) {
  if (email !== ACCOUNT.email || password !== ACCOUNT.password) return false;
  document.cookie = `session=${crypto.randomUUID()}; path=/; samesite=lax`;
  return true;
}

export function requireUser() {
  if (!currentUser()) location.replace('sign-in.html');
}
