/** @typedef {{ name: string, cents: number, quantity: number }} Line */

/**
 * @param {number} cents
 * @returns {string}
 */
export function formatPrice(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}

/**
 * @param {Line[]} lines
 * @returns {number}
 */
export function subtotal(lines) {
  return lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
}

/**
 * @param {Line[]} lines
 * @returns {number}
 */
export function shipping(lines) {
  return lines.length === 0 ? 0 : 500;
}

/**
 * @param {Line[]} lines
 * @returns {number}
 */
export function total(lines) {
  return subtotal(lines) + shipping(lines);
}
