import js from '@eslint/js';
import globals from 'globals';

/** @param {string} names */
const readonly = (names) => Object.fromEntries(names.split(' ').map((name) => [name, 'readonly']));

export default [
  { ignores: ['**/node_modules/', 'examples/routines/', 'tests/it/faults/formats/', 'target/'] },
  js.configs.recommended,
  { files: ['examples/shop/site/**', 'src/**'], languageOptions: { globals: globals.browser } },
  { files: ['tests/**', 'scripts/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['examples/shop/flows/**'],
    languageOptions: { globals: readonly('page context expect step secrets provide') },
  },
  {
    files: ['tests/parity/cases/**'],
    languageOptions: { globals: readonly('page context browser devices expect at elsewhere show ids check outcome inNewTab BRIEFLY ONE_LOOK') },
  },
  {
    // Its functions are for the cases that follow it.
    files: ['tests/parity/prelude.js'],
    languageOptions: { globals: readonly('page'), sourceType: 'script' },
  },
];
