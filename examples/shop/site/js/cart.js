import { byId, element } from './dom.js';
import { showHeader } from './header.js';
import { formatPrice, shipping, total } from './prices.js';
import { cartLines } from './store.js';

showHeader();
const lines = cartLines();
for (const line of lines) {
  const cells = [line.name, String(line.quantity), formatPrice(line.cents * line.quantity)];
  byId('lines').append(element('tr', {}, ...cells.map((text) => element('td', {}, text))));
}
byId('shipping').textContent = `Shipping: ${formatPrice(shipping(lines))}`;
byId('total').textContent = `Total: ${formatPrice(total(lines))}`;
byId(lines.length === 0 ? 'empty' : 'filled').hidden = false;
