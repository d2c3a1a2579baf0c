import { element } from './dom.js';
import { currentUser } from './session.js';

export function showHeader() {
  const user = currentUser();
  document.querySelector('header')?.append(
    element('strong', {}, 'Leaf & Kettle'),
    element('a', { href: './' }, 'Catalogue'),
    element('a', { href: 'cart.html' }, 'Cart'),
    element('a', { href: 'orders.html' }, 'Orders'),
    user ? element('span', {}, `Signed in as ${user}`) : element('a', { href: 'sign-in.html' }, 'Sign in'),
  );
}
