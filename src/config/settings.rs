//! The rules for one comparison. The base judges the head.

use super::{AGENTIGNORE_FILE, Allow, Globs, MAP_FILE, Map, Policy, paths};
use crate::error::{Error, Kind, Result};

/// Reads a file of one revision as text.
type Reader<'a> = &'a dyn Fn(&str) -> Result<Option<String>>;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// From the tip of the base, as are the next five.
    pub(crate) policy: Policy,
    /// A preset's name, or a path.
    pub(crate) policy_name: String,
    pub(crate) agentignore: Option<String>,
    pub(crate) ignore: Globs,
    pub(crate) allow: Vec<Allow>,
    /// None if the base has no map, or an unreadable one.
    pub(crate) base_map: Option<Map>,
    /// The head's map; empty if it has none. Its `policy`, `ignore` and `allow` do not count yet.
    pub(crate) map: Map,
    /// What the user may not expect about where the rules came from.
    pub(crate) notes: Vec<String>,
}

impl Settings {
    pub(crate) fn load(base_name: &str, tip: Reader, head: Reader) -> Result<Self> {
        let map = read_map(head)?.unwrap_or_default();
        // A broken policy is refused now, while it can still be mended before the merge.
        let (_, proposed_policy) = read_policy(&map, head)?;

        let mut notes = Vec::new();
        let mut unreadable = |error: Error| {
            if error.kind != Kind::Config {
                return Err(error);
            }
            notes.push(format!("The default policy holds, because on {base_name}: {error}"));
            Ok(())
        };
        let base_map = read_map(tip).or_else(|error| unreadable(error).map(|()| None))?;
        let rules = base_map.clone().unwrap_or_default();
        let (policy_name, policy) = read_policy(&rules, tip)
            .or_else(|error| unreadable(error).map(|()| ("default".to_owned(), Policy::standard())))?;

        let proposed = [
            ("`policy:`", map.policy.is_some() && proposed_policy != policy),
            ("`ignore:`", !map.ignore.is_empty() && map.ignore != rules.ignore),
            ("`allow:`", !map.allow.is_empty() && map.allow != rules.allow),
        ];
        for (key, _) in proposed.iter().filter(|(_, differs)| *differs) {
            notes.push(format!("{key} is read from {base_name}: the one here counts once it is merged."));
        }
        // Lines that end in CR alone would read as one, and lock nothing.
        let agentignore = tip(AGENTIGNORE_FILE)?.map(|text| text.replace('\r', "\n"));
        Ok(Self {
            policy,
            policy_name,
            agentignore,
            ignore: rules.ignore,
            allow: rules.allow,
            base_map,
            map,
            notes,
        })
    }
}

impl Map {
    /// The file that `policy:` names, unless it names a preset.
    pub(crate) fn policy_file(&self) -> Option<String> {
        self.policy
            .as_deref()
            .filter(|name| Policy::preset(name).is_none())
            .map(|path| paths::join(".", path))
    }
}

fn read_map(read: Reader) -> Result<Option<Map>> {
    if let Some(source) = read(MAP_FILE)? {
        return Map::parse(&source).map(Some);
    }
    // Ignoring it would silently drop every workflow in it.
    match read("workflow-map.yml")? {
        Some(_) => Err(Error::config(format!("the map is read from {MAP_FILE}, not workflow-map.yml"))
            .hint(format!("run `mv workflow-map.yml {MAP_FILE}`"))),
        None => Ok(None),
    }
}

fn read_policy(map: &Map, read: Reader) -> Result<(String, Policy)> {
    let name = map.policy.as_deref().unwrap_or("default");
    if let Some(preset) = Policy::preset(name) {
        return Ok((name.to_lowercase(), preset));
    }
    let path = paths::join(".", name);
    let source = read(&path)?.ok_or_else(|| {
        Error::config(format!(
            "{MAP_FILE}: `policy: {name}` is neither a preset nor a file in the repository"
        ))
        .hint(format!("the presets are {}", Policy::preset_names()))
    })?;
    let policy = Policy::parse(&path, &source)?;
    Ok((path, policy))
}
