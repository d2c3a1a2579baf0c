// The shop has no server: the cart and the orders live in the browser.

/** @typedef {{ number: number, cents: number, address: string }} Order */

const FIRST_ORDER = 1001;

/** @returns {import('./prices.js').Line[]} */
export function cartLines() {
  return JSON.parse(localStorage.getItem('cart') ?? '[]');
}

/** @param {{ name: string, cents: number }} product */
export function addToCart({ name, cents }) {
  const lines = cartLines();
  const line = lines.find((other) => other.name === name);
  if (line) line.quantity += 1;
  else lines.push({ name, cents, quantity: 1 });
  localStorage.setItem('cart', JSON.stringify(lines));
}

/** @returns {Order[]} */
export function orders() {
  return JSON.parse(localStorage.getItem('orders') ?? '[]');
}

/**
 * @param {number} cents
 * @param {string} address
 */
export function placeOrder(cents, address) {
  const earlier = orders();
  const order = { number: FIRST_ORDER + earlier.length, cents, address };
  localStorage.setItem('orders', JSON.stringify([...earlier, order]));
  localStorage.removeItem('cart');
}
