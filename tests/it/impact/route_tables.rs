//! Frameworks whose routes are written in code, where one table names every page.

use super::Edit::Replace;
use super::{App, column};

fn react(files: &str) -> App {
    App::new(&format!(
        r#"
--- package.json {{ "dependencies": {{ "react-router-dom": "6" }} }}
--- index.html <script type="module" src="/src/main.tsx"></script>
--- src/main.tsx import App from './App'; render(<App />);
--- src/pages.tsx export const Home = () => 'home', Frame = () => 'frame', User = () => 'user', Guard = () => 'guard', Lost = () => 'lost';
--- src/Lazy.tsx export const Component = () => 'lazy';{files}"#
    ))
}

#[test]
fn react_router_objects() {
    let app = react("
--- src/paths.ts export enum Path { Users = 'users' } export const paths = { user: { path: ':id' } };
--- src/users.tsx import { User, Guard } from './pages'; import { paths } from './paths';
export const userRoutes = [{ path: paths.user.path, element: <Guard><User /></Guard> }];
--- src/App.tsx import { Home, Frame, Lost } from './pages'; import { userRoutes } from './users'; import { Path } from './paths';
const router = createBrowserRouter([
  { path: '/', Component: Home },
  { element: <Frame />, children: [{ path: `/${Path.Users}`, children: [...userRoutes] }, { path: 'lazy', lazy: () => import('./Lazy') }] },
  { path: '/old', element: <Navigate to='/' /> },
  { path: '*', element: <Lost /> },
]);
export default () => <main title='app'><RouterProvider router={router} /></main>;");
    app.has_pages("/ /* /lazy /users/:id");
    app.edit("src/pages.tsx", "'home'", "1", "/");
    app.edit("src/pages.tsx", "'frame'", "1", "/lazy /users/:id");
    assert_eq!(column(&app.edit("src/Lazy.tsx", "'lazy'", "1", "/lazy")["workflows"], "priority"), "P0");
    app.edit("src/pages.tsx", "'guard'", "1", "/users/:id");
    app.edit("src/App.tsx", "'app'", "'shop'", "/ /* /lazy /users/:id");
    app.edit("src/App.tsx", "Component: Home", "Component: Lost", "/");
    app.edit("src/App.tsx", "{ path: '*'", "{ path: '/new', Component: Home }, { path: '*'", "/new");
    app.edit("src/App.tsx", "{ path: '/', Component: Home },", "", "/");
    app.edit("src/paths.ts", ":id", ":id/:tab?", "/users/:id /users/:id/:tab?");
}

#[test]
fn react_router_elements() {
    let app = react("
--- src/Settings.tsx import { User } from './pages';
export default function Settings() { return <div title='settings'><Routes><Route index element={<p />} /><Route path='user' element={<User />} /></Routes></div> }
--- src/App.tsx import { Home, Frame, Lost } from './pages';
const Settings = lazy(() => import('./Settings'));
const extra = [{ path: '/lost', component: Lost }];
export default function App() {
  return <Routes>
    <Route element={<Frame />}><Route index element={<Home />} /></Route>
    {signedIn && <Route path='settings/*' element={<Suspense><Settings /></Suspense>} />}
    {extra.map((route) => <Route path={route.path} element={<route.component />} />)}
  </Routes>;
}");
    app.has_pages("/ /lost /settings /settings/user");
    app.edit("src/pages.tsx", "'frame'", "1", "/");
    app.edit("src/pages.tsx", "'user'", "1", "/settings/user");
    app.edit("src/pages.tsx", "'lost'", "1", "/lost");
    app.edit("src/Settings.tsx", "'settings'", "'options'", "/settings /settings/user");
}

#[test]
fn a_computed_path_widens_to_the_whole_table() {
    let app = react("
--- src/App.tsx import { Home, User } from './pages';
export default () => <Switch><Route exact path='/' component={Home} /><Route path='/a'><Home /></Route><Route path={pathOf(1)} component={User} /></Switch>;");
    let plan = app.edit("src/pages.tsx", "'user'", "1", "/ /a");
    assert!(plan["notes"].to_string().contains("path in src/App.tsx is computed"), "{}", plan["notes"]);
}

#[test]
fn tanstack_in_code() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "@tanstack/react-router": "1" } }
--- src/main.tsx
const root = createRootRoute({ component: () => 'root' });
const home = createRoute({ getParentRoute: () => root, path: '/', component: () => 'home' });
const posts = createRoute({ getParentRoute: () => root, path: 'posts', component: () => 'list' });
const post = createRoute({ getParentRoute: () => posts, path: '$id', component: () => 'one' });
render(createRouter({ routeTree: root.addChildren([home, posts.addChildren([post])]) }));"#,
    );
    app.has_pages("/ /posts /posts/:id");
    app.edit("src/main.tsx", "'one'", "1", "/posts/:id");
    app.edit("src/main.tsx", "'list'", "1", "/posts /posts/:id");
    app.edit("src/main.tsx", "'root'", "1", "/ /posts /posts/:id");
}

#[test]
fn vue_router() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "vue-router": "4" } }
--- src/main.js import router from './router'; createApp().use(router);
--- src/router.js import { createRouter } from 'vue-router'; import Home from '@/Home.vue';
const routes = [
  { path: '/', component: Home },
  { path: '/user/:id(\\d+)', component: () => import('./User.vue'), children: [{ path: 'posts', component: Home }, { path: '/top', component: Home }] },
  { path: '/old', redirect: '/' },
  { path: '/:all(.*)*', component: () => import('./User.vue') },
];
export const afterSignIn = [{ path: '/admin', component: () => import('./Admin.vue') }];
export default createRouter({ routes });
--- src/Home.vue <template>home</template><style>a { order: 1 }</style>
--- src/User.vue <template>user</template>
--- src/Admin.vue <script>import Chart from './Chart.vue'; export default { components: { Chart } }</script>
--- src/Chart.vue <template>chart</template>"#,
    );
    app.has_pages("/ /* /admin /top /user/:id /user/:id/posts");
    app.edit("src/Home.vue", "home", "start", "/ /top /user/:id/posts");
    app.edit("src/User.vue", "user", "person", "/* /top /user/:id /user/:id/posts");
    app.edit("src/Chart.vue", "chart", "graph", "/admin");
    app.edit("src/Home.vue", "1", "2", "/ /* /admin /top /user/:id /user/:id/posts");
}

#[test]
fn angular_modules() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "@angular/core": "17" } }
--- angular.json { "projects": { "a": { "architect": { "build": { "options": { "main": "src/main.ts", "styles": ["src/styles.scss"] } } } } } }
--- src/styles.scss a { order: 1 }
--- src/main.ts import { AppModule } from './app'; bootstrapModule(AppModule);
--- src/app.ts import { Home, Badge, Money, Tip } from './parts'; import { guard } from './services';
const routes: Routes = [
  { path: '', component: Home },
  { path: 'admin', canActivate: [guard], loadChildren: () => import('./admin').then((m) => m.AdminModule) },
  { path: '**', redirectTo: '' },
];
@NgModule({ declarations: [Home, Badge, Money, Tip], imports: [RouterModule.forRoot(routes)] })
export class AppModule {}
--- src/admin.ts import { Api } from './services';
@Component({ template: '<b appTip>{{ 1 | money }}</b>' }) class Users { constructor(private api: Api) {} }
@Component({ template: 'logs' }) class Logs {}
@NgModule({ imports: [RouterModule.forChild([{ path: 'users', component: Users }, { path: 'logs', component: Logs }])] }) class AdminRouting {}
@NgModule({ declarations: [Users, Logs], imports: [AdminRouting] }) export class AdminModule {}
--- src/parts.ts
@Component({ templateUrl: 'home.html', styleUrls: ['./home.scss'] }) export class Home {}
@Component({ selector: 'app-badge', template: 'badge' }) export class Badge {}
@Pipe({ name: 'money' }) export class Money { unit = 'EUR' }
@Directive({ selector: 'b[appTip]' }) export class Tip { side = 'top' }
--- src/home.html <app-badge />
--- src/home.scss p { order: 1 }
--- src/services.ts export const guard = () => 'open'; @Injectable() export class Api { url = 'v1' }"#,
    );
    app.has_pages("/ /admin/logs /admin/users");
    app.edit("src/parts.ts", "'badge'", "'mark'", "/");
    app.edit("src/parts.ts", "app-badge", "app-mark", "/");
    app.edit("src/home.scss", "1", "2", "/");
    app.edit("src/parts.ts", "EUR", "USD", "/admin/users");
    app.edit("src/parts.ts", "top", "left", "/admin/users");
    app.edit("src/services.ts", "v1", "v2", "/admin/users");
    app.edit("src/services.ts", "open", "shut", "/admin/logs /admin/users");
    app.check(&[Replace("src/styles.scss", "1", "2")], "/ /admin/logs /admin/users");
}

#[test]
fn routes_that_are_spread_into_an_entry() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "vue-router": "4.5.0" } }
--- src/router.js import { createRouter } from 'vue-router'; import users from './users'; import help from './help';
export const router = createRouter({ routes: [{ ...users }, { ...help, meta: {} }] });
--- src/users.js import List from './List.vue'; export default { path: '/users', children: [{ path: '', component: List }, { path: 'add', component: {} }] };
--- src/help.js export default { path: '/help', component: {} };
--- src/List.vue <template>List</template>"#,
    );
    app.has_pages("/help /users /users/add");
    app.edit("src/List.vue", "List", "All", "/users");
}

#[test]
fn tanstack_route_files_with_a_prefix() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "@tanstack/react-router": "1.0.0" } }
--- src/routes/~__root.tsx export const Route = createRootRoute({});
--- src/routes/~index.tsx export const Route = createFileRoute('/')({});
--- src/routes/~task/form.tsx export const Form = () => 'form';
--- src/routes/~task/~$id/~edit.tsx import { Form } from '../form'; export const Route = createFileRoute("/task/$id/edit")({ component: Form });"#,
    );
    app.has_pages("/ /task/:id/edit");
    app.edit("src/routes/~task/form.tsx", "'form'", "'fields'", "/task/:id/edit");
}

#[test]
fn a_page_that_is_added_at_run_time_is_a_question() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "vue-router": "4.0.0" } }
--- src/main.ts import router from './router'; createApp().use(router);
--- src/router.ts
import { createRouter } from 'vue-router';
const views = import.meta.glob('./views/**/*.vue');
const router = createRouter({ routes: [{ path: '/login', component: () => import('./views/login.vue') }] });
router.beforeEach(async () => { for (const route of await menu(views)) router.addRoute(route) });
export default router;
--- src/views/login.vue <template><p>Sign in</p></template>
--- src/views/roles.vue <script setup>import Grid from '../Grid.vue'</script><template><Grid /></template>
--- src/Grid.vue <template><p>Rows</p></template>"#,
    );
    app.edit("src/views/login.vue", "Sign in", "Log in", "/login");
    for (path, from, to) in
        [("src/views/roles.vue", "<Grid />", "<Grid wide />"), ("src/Grid.vue", "Rows", "Roles")]
    {
        let plan = app.plan(&[super::Edit::Replace(path, from, to)]);
        assert_eq!(plan["files"][0]["effect"], "unknown", "{path}");
        assert_eq!(plan["questions"].as_array().unwrap().len(), 1, "{path}");
    }
}

#[test]
fn an_alias_is_a_page_too() {
    App::new(
        r#"
--- package.json { "dependencies": { "vue-router": "4.5.0" } }
--- src/main.ts import { createRouter } from 'vue-router';
createRouter({ routes: [{ path: '/people', alias: ['/users'], component: () => import('./List.vue') }] });
--- src/List.vue <template>List</template>"#,
    )
    .edit("src/List.vue", "List", "All", "/people /users");
}
