import { byId, element } from './dom.js';
import { showHeader } from './header.js';
import { formatPrice } from './prices.js';
import { addToCart } from './store.js';

/**
 * @param {{ name: string, note: string, cents: number, colour: string }} product
 * @returns {HTMLElement}
 */
function card(product) {
  const add = () => {
    addToCart(product);
    byId('added').textContent = `Added ${product.name} to your cart.`;
  };
  return element(
    'li',
    { style: `border-color: ${product.colour}` },
    element('h2', {}, product.name),
    element('p', {}, `${product.note}. ${formatPrice(product.cents)}`),
    element('button', { onclick: add }, `Add ${product.name}`),
  );
}

showHeader();
const products = await (await fetch('data/products.json')).json();
byId('products').append(...products.map(card));
