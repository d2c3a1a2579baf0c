//! The team's own browser specs, and real values for parameters, from the addresses in the code.

use super::files::FileId;
use super::frameworks::{self, Site};
use super::{Spec, paths, roles};
use crate::text::shell_word;

/// The addresses that an app's specs visit and that its code links to. The specs' come first.
pub(super) struct Visits<'s> {
    site: &'s Site<'s>,
    addresses: Vec<Visit<'s>>,
}

struct Visit<'s> {
    file: FileId,
    is_spec: bool,
    segments: Vec<&'s str>,
}

type Params = Vec<(String, String)>;

impl<'s> Visits<'s> {
    pub(super) fn of(site: &'s Site<'s>, sites: &[Site<'_>]) -> Self {
        let project = site.project;
        let mut addresses = Vec::new();
        for file in project.scanned(project.all(), |scan| scan.links().next().is_some()) {
            let (path, scan) = (project.path(file), project.scan(file));
            let is_spec =
                roles::is_test_file(path) && (scan.may_mention("goto") || scan.may_mention("cy.visit"));
            if frameworks::owner(sites, path).map_or(is_spec, |owner| sites[owner].root == site.root) {
                addresses.extend(scan.links().filter_map(segments).map(|segments| Visit {
                    file,
                    is_spec,
                    segments,
                }));
            }
        }
        addresses.sort_by_key(|visit| !visit.is_spec);
        Self { site, addresses }
    }

    /// The specs that visit a route, and the values that the first complete address gives it.
    pub(super) fn to(&self, pattern: &str) -> (Vec<Spec>, Params) {
        let (mut specs, mut suggested): (Vec<FileId>, Option<Params>) = (Vec::new(), None);
        let has_params = pattern.contains([':', '*']);
        for visit in self.addresses.iter().filter(|visit| visit.is_spec || has_params) {
            let Some(params) =
                params(pattern, &visit.segments).filter(|_| visit.is_spec || suggested.is_none())
            else {
                continue;
            };
            if self.site.pages.keys().any(|other| {
                looseness(other) < looseness(pattern) && self::params(other, &visit.segments).is_some()
            }) {
                continue;
            }
            specs.extend(visit.is_spec.then_some(visit.file));
            if suggested.is_none()
                && params.iter().all(|(_, value)| !value.contains(['*', ':', '{', '[', '$', '<']))
            {
                suggested = Some(params);
            }
        }
        specs.dedup();
        (specs.into_iter().map(|file| self.spec(file)).collect(), suggested.unwrap_or_default())
    }

    fn spec(&self, file: FileId) -> Spec {
        let project = self.site.project;
        let path = project.path(file);
        let tool = if project.scan(file).may_mention("cy.visit") && !project.scan(file).may_mention("goto") {
            "cypress"
        } else {
            "playwright"
        };
        let configures = |dir: &&str| {
            ["ts", "js", "mjs", "mts", "cjs"]
                .iter()
                .any(|end| project.find(&paths::join(dir, &format!("{tool}.config.{end}"))).is_some())
        };
        let dir = paths::ancestors(path)
            .find(configures)
            .unwrap_or_else(|| project.resolver.packages.holding(path));
        let relative = paths::below(dir, path).unwrap_or(path);
        let report = format!(
            "test-results/{}.xml",
            paths::without_extension(relative).replace(|letter: char| !letter.is_alphanumeric(), "-")
        );
        let (spec, out) = (shell_word(relative), shell_word(&report));
        let run = match tool {
            "cypress" => format!(
                "npx --no cypress run --spec {spec} --config baseUrl=\"$DIFFPROOF_BASE_URL\" --reporter junit --reporter-options mochaFile={out}"
            ),
            _ => {
                format!("PLAYWRIGHT_JUNIT_OUTPUT_FILE={out} npx --no playwright test {spec} --reporter=junit")
            }
        };
        let up = "../".repeat(self.site.root.split('/').filter(|folder| !folder.is_empty()).count());
        let command = if dir == self.site.root {
            run
        } else {
            format!("cd {} && {run}", shell_word(&format!("./{up}{dir}")))
        };
        Spec { path: path.to_owned(), command, junit: paths::join(dir, &report) }
    }
}

/// The segments of an address on this site.
fn segments(address: &str) -> Option<Vec<&str>> {
    let local = address
        .strip_prefix("http://localhost")
        .or_else(|| address.strip_prefix("http://127.0.0.1"))
        .or_else(|| address.strip_prefix('*'));
    let path = local.map_or(Some(address), |rest| rest.find('/').map(|start| &rest[start..]))?;
    let path = path.strip_prefix('/').filter(|path| !path.starts_with('/'))?.split(['?', '#']).next()?;
    Some(path.split('/').filter(|segment| !segment.is_empty()).collect())
}

/// Of the routes that fit an address, the router picks the least loose.
fn looseness(pattern: &str) -> usize {
    pattern.matches(':').count() + 100 * pattern.matches('*').count()
}

fn params(pattern: &str, mut address: &[&str]) -> Option<Params> {
    let mut params = Vec::new();
    let wanted = || pattern.split('/').filter(|segment| !segment.is_empty());
    let mut spare = address.len().saturating_sub(wanted().filter(|segment| !segment.ends_with('?')).count());
    for segment in wanted() {
        if segment == "*" {
            params.push(("*".to_owned(), address.join("/")));
            return (!address.is_empty()).then_some(params);
        }
        if segment.ends_with('?') && spare == 0 {
            continue;
        }
        spare -= usize::from(segment.ends_with('?'));
        let given;
        (given, address) = address.split_first()?;
        match segment.split_once(':') {
            Some((prefix, name)) => {
                let value =
                    percent_encoding::percent_decode_str(given.strip_prefix(prefix)?).decode_utf8_lossy();
                params.push((name.trim_end_matches('?').to_owned(), value.into_owned()));
            }
            None if segment == *given => {}
            None => return None,
        }
    }
    address.is_empty().then_some(params)
}
