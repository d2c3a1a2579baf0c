import { byId, onSubmit } from './dom.js';
import { showHeader } from './header.js';
import { formatPrice, total } from './prices.js';
import { requireUser } from './session.js';
import { cartLines, placeOrder } from './store.js';

requireUser();
showHeader();
const cents = total(cartLines());
byId('total').textContent = `To pay: ${formatPrice(cents)}`;
onSubmit('checkout', (fields) => {
  placeOrder(cents, String(fields.get('address')));
  location.assign('orders.html?placed');
});
