import { byId, element } from './dom.js';
import { showHeader } from './header.js';
import { formatPrice } from './prices.js';
import { requireUser } from './session.js';
import { orders } from './store.js';

requireUser();
showHeader();
if (location.search === '?placed') byId('thanks').textContent = 'Thank you! Your tea is on its way.';
for (const order of orders()) {
  byId('orders').append(element('li', {}, `Order ${order.number}: ${formatPrice(order.cents)} to ${order.address}`));
}
