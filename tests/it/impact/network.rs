//! A changed handler reaches the pages that call it.

use super::Edit::{Delete, Replace, Write};
use super::{App, column};

const API: &str = "
--- prisma/schema.prisma model User { id Int }
--- lib/db.ts import { PrismaClient } from '@prisma/client'; export const db = new PrismaClient();
--- lib/http.ts export const http = axios.create({ baseURL: '/api' });
--- app/api/users/route.ts export const GET = () => 'list'; export const POST = () => 'create';
--- app/api/users/[id]/route.ts import { db } from '@/lib/db'; export const GET = () => db.one('one');
--- app/api/users/me/route.ts export const GET = () => 'me';
--- app/api/trpc/[call]/route.ts export const GET = () => 'rpc';
--- app/api/hook/route.ts export const POST = () => 'hook';
--- app/list/page.tsx export default () => fetch('/api/users?page=' + 1);
--- app/create/page.tsx import { http } from '@/lib/http'; export default () => http.post('/users', {});
--- app/one/page.tsx const BASE = '/api/users'; export default ({ id }) => useSWR(id ? `${BASE}/${id}` : null);
--- app/me/page.tsx export default () => fetch(`${process.env.API}/users/me`, { method: 'GET' });
--- app/rpc/page.tsx export default () => link({ url: '/api/trpc' });
--- app/users/page.tsx export default () => <a href='/users/me' onClick={() => [router.push('/users'), fetch('https://example.com/users')]} />;";

#[test]
fn by_address_and_method() {
    let app = App::next(API);
    let plan = app.edit("app/api/users/route.ts", "list", "all", "/list");
    assert_eq!(column(&plan["endpoints"], "pattern"), "/api/users");
    assert_eq!(plan["routes"][0]["because"][0]["via"][0], "GET /api/users");
    app.edit("app/api/users/route.ts", "create", "add", "/create");
    app.edit("app/api/users/[id]/route.ts", "'one'", "'1'", "/one");
    app.edit("app/api/users/me/route.ts", "'me'", "'I'", "/me /one");
    app.edit("app/api/trpc/[call]/route.ts", "'rpc'", "'call'", "/rpc");
    app.check(&[Delete("app/api/users/route.ts")], "/create /list");
}

#[test]
fn a_schema_reaches_the_users_of_the_database() {
    let app = App::next(API);
    app.edit("prisma/schema.prisma", "Int", "String", "/one");
    app.check(&[Write("prisma/migrations/1/migration.sql", "DROP TABLE users;")], "/one");
}

#[test]
fn a_handler_with_no_known_caller_is_a_question() {
    let plan = App::next(API).plan(&[Replace("app/api/hook/route.ts", "'hook'", "'event'")]);
    assert_eq!((column(&plan["routes"], "pattern"), &plan["qa_needed"]), (String::new(), &true.into()));
    assert!(column(&plan["questions"], "text").contains("/api/hook"), "{}", plan["questions"]);
}

#[test]
fn handlers_of_a_node_server() {
    let app = App::new(
        r#"
--- package.json { "scripts": { "start": "node server.js" } }
--- server.js
const app = express();
const orders = require('./routes/orders');
app.use('/api/orders', orders);
app.get('/api/stock', (req, res) => res.json('stock'));
app.listen(3000);
--- routes/orders.js
const router = express.Router();
function total() { return 'total' }
router.get('/:id', (req, res) => res.json(total()));
router.post('/', (req, res) => res.json('placed'));
module.exports = router;
--- public/index.html <script>fetch('/api/stock')</script>
--- public/order.html <script>fetch('/api/orders/' + id)</script>
--- public/pay.html <form method="post" action="/api/orders"></form>"#,
    );
    app.edit("server.js", "'stock'", "'left'", "/");
    assert_eq!(
        column(&app.edit("routes/orders.js", "'total'", "'sum'", "/order.html")["endpoints"], "pattern"),
        "/api/orders/:id"
    );
    app.edit("routes/orders.js", "placed", "taken", "/pay.html");
    app.edit("server.js", "app.get('/api/stock', (req, res) => res.json('stock'));", "", "/");
}

#[test]
fn the_map_covers_servers_in_other_languages() {
    let app = App::new(
        "
--- shop/views.py def cart(request): return 1
--- workflow-map.yaml
apps: [{ root: ., start: python manage.py runserver $PORT }]
workflows: [{ id: cart, entry: /cart/, paths: [shop/**] }]",
    );
    assert_eq!(column(&app.plan(&[Replace("shop/views.py", "1", "2")])["workflows"], "id"), "cart");
}

#[test]
fn a_handler_that_calls_a_changed_one_leads_on_but_is_not_listed() {
    let app = App::next(
        "
--- pages/api/inner.ts export default () => 1;
--- pages/api/outer.ts export default () => fetch(`${origin}/api/inner`);
--- pages/caller.tsx export default () => fetch('/api/outer');
--- pages/logger.tsx export default (path) => path.startsWith('/api/inner') || path === '/api/outer';",
    );
    assert_eq!(
        column(&app.edit("pages/api/inner.ts", "1", "2", "/caller")["endpoints"], "pattern"),
        "/api/inner"
    );
}

#[test]
fn serverless_functions() {
    let app = App::new(
        "
--- vercel.json {}
--- api/hello.js export default () => 1;
--- netlify/functions/bye.js export const handler = () => 1;
--- index.html <script>fetch('/api/hello')</script>
--- bye.html <script>fetch('/.netlify/functions/bye')</script>",
    );
    app.edit("api/hello.js", "1", "2", "/");
    app.edit("netlify/functions/bye.js", "1", "2", "/bye.html");
}

#[test]
fn an_address_that_code_completes_is_a_caller_beside_a_plain_one() {
    App::next(
        r#"
--- app/api/users/[id]/route.ts export const GET = () => Response.json(1);
--- urls.ts export const URLS = { users: '/api/users' };
--- app/plain/page.tsx export default () => fetch('/api/users/1');
--- app/list/page.tsx export default () => fetch('/api/users');
--- app/table/page.tsx import { URLS } from '@/urls'; export default ({ id }) => fetch(`${URLS.users}/${id}`);
--- app/nested/page.tsx const API = '/api'; const ALL = `${API}/users`; export default ({ id }) => fetch(`${ALL}/${id}`);
--- app/client/page.tsx const users = axios.create({ baseURL: '/api/users' }); export default ({ id }) => users.get(`/${id}`);
--- app/joined/page.tsx export default ({ id }) => fetch(['/api/users', id].join('/'));"#,
    )
    .edit("app/api/users/[id]/route.ts", "json(1)", "json(2)", "/client /joined /nested /plain /table");
}

#[test]
fn through_rewrites() {
    let app = App::next(
        r#"
--- next.config.js
const moved = [{ source: '/old/count', destination: '/api/count', permanent: true }];
module.exports = {
  redirects: () => moved,
  async rewrites() {
    return { beforeFiles: [
      { source: '/find/:word', destination: '/api/search/:word?exact=1' },
      { source: '/backend/:path*', destination: '/api/:path*' },
      { source: '/far/:path*', destination: 'https://example.com/api/:path*' },
      { source: '/own/:path*', destination: `${process.env.ORIGIN}/api/:path*` },
    ] };
  },
};
--- pages/api/search/[term].ts export default () => 1;
--- pages/api/count.ts export default () => 1;
--- pages/find.tsx export default ({ q }) => fetch(`/find/${q}`);
--- pages/count.tsx export default () => fetch('/backend/count');
--- pages/direct.tsx export default () => fetch('/api/count');
--- pages/far.tsx export default () => fetch('/far/count');
--- pages/old.tsx export default () => fetch('/old/count');
--- pages/own.tsx export default () => fetch('/own/search/tea');"#,
    );
    app.edit("pages/api/search/[term].ts", "1", "2", "/find /own");
    app.edit("pages/api/count.ts", "1", "2", "/count /direct /old");
}

#[test]
fn a_wrapper_or_a_library_completes_the_address() {
    let app = App::next(
        r#"
--- app/api/bills/route.ts export const GET = () => 1;
--- app/api/auth/[...all]/route.ts export const GET = () => 1;
--- app/api/chat/route.ts export const POST = () => 1;
--- rest.ts export const list = (name) => fetch(`/api/${name}`);
--- store.ts export const api = createApi({ baseQuery: fetchBaseQuery({ baseUrl: '/api/' }) });
--- bills.ts import { api } from './store'; export const bills = api.injectEndpoints({ all: { query: () => 'bills' } });
--- app/list/page.tsx import { list } from '@/rest'; export default () => list('bills');
--- app/other/page.tsx import { list } from '@/rest'; export default () => list('users');
--- app/store/page.tsx import { bills } from '@/bills'; export default () => bills.useAll();
--- env.tsx export const Table = ({ resource }) => fetch(`${process.env.API}/${resource}`);
--- app/table/page.tsx import { Table } from '@/env'; export default () => <Table resource="bills" />;
--- app/word/page.tsx export default () => t('bills');
--- app/login/page.tsx import { signIn } from 'next-auth/react'; export default () => signIn();
--- app/chat/page.tsx import { useChat } from '@ai-sdk/react'; export default () => useChat();"#,
    );
    app.edit("app/api/bills/route.ts", "1", "2", "/list /store /table");
    app.edit("app/api/auth/[...all]/route.ts", "1", "2", "/login");
    app.edit("app/api/chat/route.ts", "1", "2", "/chat");
}

#[test]
fn a_servers_middleware_reaches_the_routers_that_it_mounts() {
    let app = App::new(
        r#"
--- api/package.json { "dependencies": { "express": "5.0.0" } }
--- api/index.js const app = require('express')(); app.use(limit(1)); app.use('/api/users', require('./users'));
--- api/users.js const router = Router(); router.get('/face', (req, res) => res.end()); module.exports = router;
--- web/index.html <img src="/api/users/face">
--- web/plain.html <p>Plain</p>"#,
    );
    app.edit("api/index.js", "limit(1)", "limit(2)", "/");
}

#[test]
fn an_address_with_a_long_query_a_local_base_or_a_template() {
    let query = "key: 'value', ".repeat(40);
    App::next(&format!(
        r#"
--- app/api/teams/[id]/members/route.ts export const GET = () => 1;
--- pages/plain.tsx export default () => fetch('/api/teams/1/members');
--- pages/long.tsx export default () => fetch(`/api/teams/1/members?${{encode({{ {query} }})}}`);
--- pages/space.tsx export default () => fetch('/api/teams/1/members?q=green tea');
--- pages/local.tsx export default (id) => {{ const base = `/api/teams/${{id}}`; return () => fetch(`${{base}}/members`) }};
--- pages/other.tsx export default (id) => {{ const base = `/api/clubs/${{id}}`; return () => fetch(`${{base}}/members`) }};
--- pages/template.tsx const urls = {{ members: '/api/teams/:id/members' }}; export default () => fetch(fill(urls.members));"#
    ))
    .edit("app/api/teams/[id]/members/route.ts", "1", "2", "/local /long /plain /space /template");
}

#[test]
fn through_a_dev_servers_proxy() {
    let app = App::new(
        r#"
--- api/package.json { "dependencies": { "express": "5.0.0" } }
--- api/index.js const app = express(); app.get('/inner/users/:id', (req, res) => res.json('one'));
--- web/package.json { "devDependencies": { "vite": "6.0.0" } }
--- web/vite.config.js
export default defineConfig(() => ({ server: { proxy: {
  '/backend': { target: 'http://localhost:3000', rewrite: (path) => path.replace(/^\/backend/, '/inner') },
  '^/people/.*': { target: 'http://api:3000/inner', rewrite: (path) => path.replace('/people', '/users') },
  '/made': { target: process.env.API, rewrite: (path) => path.replace(new RegExp(prefix), '/inner') },
  '/far': { target: 'https://example.com', rewrite: (path) => path.replace(/^\/far/, '/inner') },
} } }));
--- web/index.html <script>fetch('/inner/users/1')</script>
--- web/backend.html <script>fetch('/backend/users/1')</script>
--- web/people.html <script>fetch('/people/1')</script>
--- web/made.html <script>fetch('/made/users/1')</script>
--- web/far.html <script>fetch('/far/users/1')</script>"#,
    );
    app.edit("api/index.js", "one", "two", "/ /backend.html /made.html /people.html");
}

#[test]
fn through_the_rewrites_of_a_host() {
    let app = App::new(
        r#"
--- vercel.json { "rewrites": [
  { "source": "/group/(.*)", "destination": "/api/$1" },
  { "source": "/named/:path(.*)", "destination": "/api/:path" },
  { "source": "/(.*)", "destination": "/index.html" }
], "routes": [{ "src": "^/old$", "dest": "/api/say/hello.js" }] }
--- netlify.toml [[redirects]]
  from = "/run/*"
  to = "/.netlify/functions/:splat"
--- _redirects /leave /.netlify/functions/bye 200
--- api/say/hello.js export default () => 1;
--- netlify/functions/bye.js export const handler = () => 1;
--- index.html <script>fetch('/api/say/hello'); fetch('/.netlify/functions/bye')</script>
--- group.html <script>fetch('/group/say/hello')</script>
--- named.html <script>fetch('/named/say/hello')</script>
--- old.html <script>fetch('/old')</script>
--- run.html <script>fetch('/run/bye')</script>
--- leave.html <script>fetch('/leave')</script>"#,
    );
    app.edit("api/say/hello.js", "1", "2", "/ /group.html /named.html /old.html");
    app.edit("netlify/functions/bye.js", "1", "2", "/ /leave.html /run.html");
}

#[test]
fn through_nuxts_route_rules() {
    App::new(
        r#"
--- package.json { "dependencies": { "nuxt": "4.0.0" } }
--- nuxt.config.ts export default defineNuxtConfig({ routeRules: { '/backend/**': { proxy: '/api/**' } } });
--- server/api/stock.ts export default defineEventHandler(() => 1);
--- pages/index.vue <script setup>useFetch('/api/stock')</script>
--- pages/behind.vue <script setup>useFetch('/backend/stock')</script>"#,
    )
    .edit("server/api/stock.ts", "1", "2", "/ /behind");
}

#[test]
fn honos_client_spells_addresses_as_properties() {
    let app = App::next(
        "
--- server/users.ts export default new Hono().get('/', (c) => c.json('all')).post('/', (c) => c.json('add')).get('/:id', (c) => c.json('one'));
--- server/index.ts import users from './users'; export const app = new Hono().route('/api/users', users);
--- client.ts export const client = hc('/');
--- pages/plain.ts export default () => [fetch('/api/users'), fetch('/api/users/1')];
--- pages/all.ts import { client } from '@/client'; export default () => client.api.users.$get();
--- pages/add.ts export default ({ props }) => props.client.api.users.index.$post({ json: {} });
--- pages/one.ts import { client } from '@/client'; export default () => client.api.users[':id'].$get({ param });
--- pages/picked.ts import { client } from '@/client'; const { users } = client.api; export default () => users[':id'].$get();",
    );
    app.edit("server/users.ts", "'all'", "'every'", "/all /plain");
    app.edit("server/users.ts", "'add'", "'new'", "/add");
    app.edit("server/users.ts", "'one'", "'1'", "/one /picked /plain");
}

#[test]
fn a_router_that_is_mounted_in_its_own_file() {
    let app = App::next(
        "
--- server.ts
const users = new Hono().get('/top', (c) => c.json('users'));
const teamRouter = new Hono();
teamRouter.get('/top', (c) => c.json('teams'));
export const app = new Hono().route('/users', users).route('/teams', teamRouter);
--- pages/users.ts export default () => fetch('/users/top');
--- pages/teams.ts export default () => client.teams.top.$get();",
    );
    app.edit("server.ts", "'users'", "'people'", "/users");
    app.edit("server.ts", "'teams'", "'clubs'", "/teams");
}

#[test]
fn a_rewrite_that_keeps_the_path_leaves_an_app_with_handlers() {
    App::new(
        r#"
--- web/package.json { "dependencies": { "next": "15.0.0" } }
--- web/vercel.json { "rewrites": [{ "source": "/api/:path*", "destination": "http://localhost:4000/api/:path*" }] }
--- web/pages/api/own.ts export default () => 1;
--- web/pages/shop.ts export default () => fetch('/api/stock');
--- admin/package.json { "dependencies": { "next": "15.0.0" } }
--- admin/pages/api/stock.ts export default () => 1;
--- admin/pages/count.ts export default () => fetch('/api/stock');"#,
    )
    .edit("admin/pages/api/stock.ts", "1", "2", "/count /shop");
}
