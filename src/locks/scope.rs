//! Which lock covers a path, by the rules of the base.

use gix::glob::Pattern;

use super::Request;
use super::patterns::{Patterns, file_name, folder};
use super::role::Role;
use super::settings::{self, Setting};
use crate::config::{self, AGENTIGNORE_FILE, MAP_FILE, Map};
use crate::error::Result;
use crate::git::Mode;
use crate::text;

/// How many symbolic links in a row are followed.
const LONGEST_CHAIN: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Lock {
    /// The map, but for the workflows that the branch adds.
    Map,
    /// Another of the gate's own files, and what it is.
    Gate(&'static str),
    /// A pattern of the user's, and the file that it is in.
    Listed {
        pattern: String,
        file: String,
    },
    Runner,
    Snapshot,
    Test,
    /// The test settings of a manifest.
    Settings,
    /// The `#[cfg(test)]` items of a Rust file.
    InlineTests,
}

impl Lock {
    pub(super) fn is_gate(&self) -> bool {
        matches!(self, Self::Map | Self::Gate(_))
    }
}

pub(super) struct Scope<'a> {
    request: &'a Request<'a>,
    /// The map at the merge base, else at the tip. None while the head's map is the first.
    pub(super) earlier_map: Option<Map>,
    has_earlier_map: bool,
    agentignore: Patterns,
    policy: Patterns,
    /// The base's symbolic links, each with its target.
    links: Vec<(&'a str, String)>,
    /// The base's files that may name a JavaScript runner's set-up files.
    configs: Vec<&'a str>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(request: &'a Request<'a>) -> Result<Self> {
        let Request { base, settings, .. } = request;
        let written = base.text(MAP_FILE)?;
        let has_earlier_map = written.is_some() || settings.base_map.is_some();
        let earlier_map = written.map_or_else(|| settings.base_map.clone(), |text| Map::parse(&text).ok());
        let mut links = Vec::new();
        for link in base.files().iter().filter(|file| file.mode == Mode::Symlink) {
            let target = config::join(folder(&link.path), &text::decode(&base.content(link)?));
            links.push((link.path.as_str(), target));
        }
        let is_config = |path: &&str| {
            let may_be =
                [".config.", "package.json", ".mocharc"].iter().any(|part| file_name(path).contains(part));
            may_be && matches!(Role::of(path), Role::Runner | Role::Manifest)
        };
        Ok(Self {
            configs: base.files().iter().map(|file| file.path.as_str()).filter(is_config).collect(),
            request,
            earlier_map,
            has_earlier_map,
            agentignore: Patterns::parse(settings.agentignore.iter().flat_map(|text| text.lines())),
            policy: Patterns::parse(settings.policy.locked_paths.iter().map(String::as_str)),
            links,
        })
    }

    /// A file that a locked link points to is locked as the link is.
    pub(super) fn lock_on(&self, path: &str) -> Result<Option<Lock>> {
        let own = self.own_lock(path)?;
        if !matches!(own, None | Some(Lock::InlineTests)) {
            return Ok(own);
        }
        for alias in self.aliases(path) {
            match self.own_lock(&alias)? {
                Some(Lock::Map) => return Ok(Some(Lock::Gate("the map"))),
                None | Some(Lock::InlineTests | Lock::Settings) => {}
                linked => return Ok(linked),
            }
        }
        Ok(own)
    }

    pub(super) fn role(&self, path: &str) -> Role {
        match Role::of(path) {
            _ if self.is_script(path) => Role::Test,
            role @ (Role::Gate | Role::Automation) => role,
            _ if self.policy.exempts(path) => Role::Code,
            role => role,
        }
    }

    /// Whether a workflow of the base runs this script.
    pub(super) fn is_script(&self, path: &str) -> bool {
        self.earlier_maps().flat_map(Map::scripts).any(|script| script.eq_ignore_ascii_case(path))
    }

    fn earlier_maps(&self) -> impl Iterator<Item = &Map> {
        self.earlier_map.iter().chain(&self.request.settings.base_map)
    }

    fn own_lock(&self, path: &str) -> Result<Option<Lock>> {
        if self.needs_only_approval(path) {
            return Ok(None);
        }
        if let Some(gate) = self.gate_lock(path)? {
            return Ok(Some(gate));
        }
        let is_new = self.request.base.get(path).is_none();
        let lists = [(&self.agentignore, AGENTIGNORE_FILE), (&self.policy, "the policy")];
        let listed = lists.into_iter().find_map(|(list, file)| Some((list.locking(path)?, file)));
        let is_allow_list = |pattern: &Pattern| pattern.text.iter().all(|byte| matches!(byte, b'*' | b'/'));
        Ok(match (self.role(path), listed) {
            // A deny-list keeps a new test free. An allow-list says where anything at all may be written.
            (Role::Test, Some((pattern, _))) if is_new && !is_allow_list(pattern) => Some(Lock::Test),
            (_, Some((pattern, file))) => {
                Some(Lock::Listed { pattern: pattern.to_string(), file: file.to_owned() })
            }
            (Role::Test, _) => Some(Lock::Test),
            (Role::Runner, _) => Some(Lock::Runner),
            (Role::Snapshot, _) => Some(Lock::Snapshot),
            (Role::Manifest, _) => Some(Lock::Settings),
            _ if self.is_named_by_runner(path)? => Some(Lock::Runner),
            _ => path.to_ascii_lowercase().ends_with(".rs").then_some(Lock::InlineTests),
        })
    }

    /// Whether a runner's configuration at the base loads this file before the tests.
    fn is_named_by_runner(&self, path: &str) -> Result<bool> {
        let module = path.rsplit_once('.').map_or(path, |(module, _)| module);
        let is_loaded = |config: &str, setting: &Setting| {
            let named = config::join(folder(config), setting.value.trim_start_matches("<rootDir>"));
            let is_computed = setting.value.contains('(') && setting.value.contains(file_name(path));
            let loads = setting.is_under(&["setup", "teardown", "require", "supportfile", "testenvironment"]);
            loads && (named == path || named == module || is_computed)
        };
        for config in self.configs.iter().filter(|config| path.starts_with(folder(config))) {
            let text = self.request.base.text(config)?.filter(|text| text.contains(file_name(module)));
            let settings = text.and_then(|text| settings::read(config, &text)).unwrap_or_default();
            if settings.iter().any(|setting| is_loaded(config, setting)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A first map with its policy file, and a new workflow's new script.
    fn needs_only_approval(&self, path: &str) -> bool {
        let Request { base, settings, .. } = self.request;
        let is_first = !self.has_earlier_map
            && (path == MAP_FILE || settings.map.policy_file().as_deref() == Some(path));
        // Naming a file as a script must not be a way to slip in a runner's configuration.
        let is_new_script = settings.map.scripts().any(|script| script == path) && !self.is_script(path);
        base.get(path).is_none()
            && (is_first || is_new_script)
            && (path == MAP_FILE || matches!(Role::of(path), Role::Code | Role::Test))
    }

    fn gate_lock(&self, path: &str) -> Result<Option<Lock>> {
        let Request { base, head, settings, .. } = self.request;
        let mut policies = self.earlier_maps().chain([&settings.map]).filter_map(Map::policy_file);
        let what = match Role::of(path) {
            _ if path == MAP_FILE => return Ok(Some(Lock::Map)),
            _ if self.is_script(path) => "a workflow's script",
            _ if self.has_earlier_map && policies.any(|policy| policy.eq_ignore_ascii_case(path)) => {
                "the policy"
            }
            Role::Gate => "one of the gate's own files",
            Role::Automation => {
                let texts = [base.text(path)?, head.text(path)?];
                if !texts.iter().flatten().any(|text| text.to_ascii_lowercase().contains("diffproof")) {
                    return Ok(None);
                }
                "a file that runs the gate"
            }
            _ => return Ok(None),
        };
        Ok(Some(Lock::Gate(what)))
    }

    /// The other paths that reach this one through the base's links.
    fn aliases(&self, path: &str) -> Vec<String> {
        let mut found = vec![path.to_owned()];
        for index in 0..LONGEST_CHAIN * LONGEST_CHAIN {
            let Some(known) = found.get(index).cloned() else { break };
            for (link, target) in &self.links {
                let rest = known
                    .strip_prefix(target.as_str())
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'));
                // A link from a test folder to a whole source folder does not make tests of all that is in it.
                let is_inside_tests = |rest: &&str| !rest.is_empty() && Role::of(link) == Role::Test;
                found.extend(rest.filter(|rest| !is_inside_tests(rest)).map(|rest| format!("{link}{rest}")));
            }
        }
        found.split_off(1)
    }
}
