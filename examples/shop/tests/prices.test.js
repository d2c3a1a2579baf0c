import assert from 'node:assert/strict';
import { test } from 'node:test';

import { formatPrice, total } from '../site/js/prices.js';

test('prices have two decimals', () => {
  assert.equal(formatPrice(1250), '$12.50');
});

test('a small order pays for shipping', () => {
  assert.equal(total([{ name: 'Green tea', cents: 1200, quantity: 2 }]), 2900);
});
