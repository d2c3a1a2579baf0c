//! React Router as a library: route objects and `<Route>` elements. Wouter's elements read the same.

use super::{Framework, Site, tables};

pub(super) const REACT_ROUTER: Framework = Framework {
    name: "React Router",
    packages: &["react-router", "react-router-dom", "wouter", "@solidjs/router"],
    aliases: &[],
    read,
};

const ROUTERS: [&str; 5] = [
    "createBrowserRouter",
    "createHashRouter",
    "createMemoryRouter",
    "useRoutes",
    "sentryCreateBrowserRouter",
];

fn read(site: &mut Site<'_>) {
    let files = site.mentioning(&[ROUTERS.as_slice(), &["Route"]].concat());
    tables::read(site, &files, &ROUTERS);
    site.add_browser_entry();
}
