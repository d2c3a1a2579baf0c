import { byId, onSubmit } from './dom.js';
import { showHeader } from './header.js';
import { signIn } from './session.js';

showHeader();
onSubmit('sign-in', (fields) => {
  if (signIn(fields.get('email'), fields.get('password'))) location.assign('./');
  else byId('problem').textContent = 'That email and password do not match.';
});
