//! Where in a script, as V8 got it, each changed token is.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use oxc_sourcemap::SourceMap;

use super::changed::{ChangedFile, Spot};
use super::files::{Files, Match};
use super::maps::{self, Fetched, Names};
use super::text::{Lines, Position, line_offsets};
use super::throws::Text;
use crate::browser::LoadedScript;
use crate::config::App;
use crate::text;

/// A longer inline script that nothing explains may be a whole bundle.
const MAX_GLUE_LENGTH: usize = 2000;

/// The revision under test.
pub(super) struct Subject<'a> {
    pub(super) changed: Vec<ChangedFile>,
    pub(super) files: Files<'a>,
    /// Where it is on disk.
    pub(super) tree: PathBuf,
}

/// Indices: of a changed file, and of a spot in it.
pub(super) type SpotId = (usize, usize);

#[derive(Default)]
pub(super) struct Layout {
    /// The repository's files that it holds as they are, and those that its map leads to.
    pub(super) verbatim: Vec<String>,
    pub(super) mapped: Vec<String>,
    /// Those of which it holds some other version.
    pub(super) doubtful: Vec<String>,
    /// The one file that it is, or was compiled from, unless a framework's build made it.
    pub(super) unbundled: Option<String>,
    /// It could hold any of the repository's code.
    pub(super) is_opaque: bool,
    pub(super) is_unknown_inline: bool,
    pub(super) probes: Vec<Probe>,
    /// Empty if it holds only dependencies.
    pub(super) text: Text,
}

/// Offsets into the script.
pub(super) struct Probe {
    pub(super) spot: SpotId,
    /// One for each copy of the token.
    pub(super) offsets: Vec<u32>,
    pub(super) catch: Option<u32>,
    /// The first code of the token's stretch, and of its line.
    pub(super) stretch: Option<u32>,
    pub(super) line: Option<u32>,
}

impl Subject<'_> {
    pub(super) fn layout(&self, app: &App, script: &LoadedScript, is_on_server: bool) -> Layout {
        let mut layout = Layout::default();
        let starts = line_offsets(&script.source);
        let is_library = maps::fetch(script, is_on_server)
            .and_then(|map| self.add_mapped(&mut layout, app, script, &map, &starts))
            .is_some_and(|has_own_sources| !has_own_sources);
        if script.inline {
            self.add_inline(&mut layout, app, script, &starts);
        } else if layout.mapped.is_empty() {
            self.add_verbatim(&mut layout, app, script, &starts);
        }
        let is_unknown = layout.verbatim.is_empty() && layout.mapped.is_empty() && !is_library;
        let is_glue =
            script.url.contains(".config.") || (script.inline && script.source.len() <= MAX_GLUE_LENGTH);
        // A bundle that is committed beside its sources changes with them.
        let is_bundle = |path: &String| self.changed(path).is_some_and(|(_, file)| file.is_minified);
        layout.is_opaque = (is_unknown && !is_glue) || layout.verbatim.iter().any(is_bundle);
        layout.is_unknown_inline = is_unknown && script.inline;
        if let ([path], []) | ([], [path]) = (&layout.verbatim[..], &layout.mapped[..]) {
            let is_tooling = script.url.contains("/.next/") || script.url.starts_with("webpack") || is_glue;
            layout.unbundled = Some(path.clone()).filter(|_| !is_tooling);
        }
        if !is_library {
            layout.text = Text::of(script, starts);
        }
        layout
    }

    fn changed(&self, path: &str) -> Option<(usize, &ChangedFile)> {
        self.changed.iter().enumerate().find(|(_, file)| file.path == path)
    }

    fn add_verbatim(&self, layout: &mut Layout, app: &App, script: &LoadedScript, starts: &[u32]) {
        match self.files.find(app, &script.url, Some(&script.source)) {
            Some(Match::Same(path, rewritten)) => {
                layout.verbatim.push(path.to_owned());
                let mark = u32::from(script.source.starts_with('\u{feff}'));
                let offset = |(line, column): Position| {
                    let start = starts.get(line as usize).filter(|_| !rewritten.contains(&line))?;
                    Some(start + column + if line == 0 { mark } else { 0 })
                };
                self.probe(layout, path, false, |place| Vec::from_iter(offset(place.start)));
            }
            Some(Match::Doubtful(path)) => layout.doubtful.push(path.to_owned()),
            _ => {}
        }
    }

    /// An inline script is in the HTML file that its URL names, or else in the one template that has it.
    fn add_inline(&self, layout: &mut Layout, app: &App, script: &LoadedScript, starts: &[u32]) {
        let code = format!(">{}</", text::with_lf(&script.source));
        let document = self.files.document(app, &script.url);
        let named = document.filter(|path| self.files.text(path).is_some_and(|text| text.contains(&code)));
        let mut templates = self.changed.iter().filter(|file| file.text.contains(&code));
        let only_template = templates.next().filter(|_| templates.next().is_none());
        let Some(path) = named.or(only_template.map(|file| file.path.as_str())) else { return };
        layout.verbatim.push(path.to_owned());
        let Some((_, file)) = self.changed(path) else { return };
        let lines = Lines::of(&file.text);
        for (at, _) in file.text.match_indices(&code) {
            let block = lines.position(at + 1)..lines.position(at + code.len() - 2);
            let offset = |(line, column): Position| match line - block.start.0 {
                0 => Some(column - block.start.1),
                further => Some(starts.get(further as usize)? + column),
            };
            self.probe(layout, path, super::syntax::is_script(path), |place| {
                Vec::from_iter(block.contains(&place.start).then(|| offset(place.start)).flatten())
            });
        }
    }

    /// Gives whether the map names anything but dependencies; none if it cannot be read.
    fn add_mapped(
        &self,
        layout: &mut Layout,
        app: &App,
        script: &LoadedScript,
        fetched: &Fetched,
        starts: &[u32],
    ) -> Option<bool> {
        let is_own = |source: &str| !source.contains("node_modules");
        let names: Names = serde_json::from_str(&fetched.json).ok()?;
        if !names.any(&is_own) {
            return names.any(&|_| true).then_some(false);
        }
        let map = SourceMap::from_json_string(&fetched.json).ok()?;
        let mut wanted: HashMap<u32, (&str, Vec<u32>, Vec<_>)> = HashMap::new();
        for (id, source) in (0..).zip(map.get_sources()) {
            let Some(source) = source else { continue };
            let name = fetched.name_of(&map, source);
            let (path, rewritten) = match self.files.find(app, &name, map.get_source_content(id)) {
                _ if !is_own(&name) => continue,
                Some(Match::Same(path, rewritten)) => (path, rewritten),
                Some(Match::Named(path)) if self.looks_fresh(path, script, fetched) => (path, Vec::new()),
                Some(Match::Named(path) | Match::Doubtful(path)) => {
                    layout.doubtful.push(path.to_owned());
                    continue;
                }
                None => continue,
            };
            layout.mapped.push(path.to_owned());
            wanted.extend(self.changed(path).map(|_| (id, (path, rewritten, Vec::new()))));
        }
        for token in map.get_tokens() {
            if let Some((_, rewritten, segments)) = token.get_source_id().and_then(|id| wanted.get_mut(&id))
                && let Some(start) = starts.get(token.get_dst_line() as usize)
                && !rewritten.contains(&token.get_src_line())
            {
                let offset = start.saturating_add(token.get_dst_col());
                segments.push(((token.get_src_line(), token.get_src_col()), offset));
            }
        }
        for (path, _, mut segments) in wanted.into_values() {
            segments.sort_unstable();
            self.probe(layout, path, false, |place| {
                let rest = &segments[segments.partition_point(|(at, _)| *at < place.start)..];
                let within = rest.iter().take_while(|(at, _)| *at == place.start || *at < place.end);
                within.map(|(_, offset)| *offset).collect()
            });
        }
        Some(true)
    }

    /// For a map that does not quote its sources: the script is newer than the file, or has all its new words.
    fn looks_fresh(&self, path: &str, script: &LoadedScript, map: &Fetched) -> bool {
        let Some((_, file)) = self.changed(path) else { return true };
        let edited_at = self.tree.join(path).metadata().and_then(|file| file.modified()).ok();
        match map.built_at.zip(edited_at) {
            Some((built_at, edited_at)) => built_at >= edited_at,
            None => file
                .spots
                .iter()
                .all(|spot| script.source.contains(&spot.word) || map.json.contains(&spot.word)),
        }
    }

    /// `offsets` gives those of the code that came from a part of the file.
    fn probe(
        &self,
        layout: &mut Layout,
        path: &str,
        quoted: bool,
        offsets: impl Fn(&Range<Position>) -> Vec<u32>,
    ) {
        let Some((index, file)) = self.changed(path) else { return };
        for (number, Spot { token, .. }) in file.spots.iter().enumerate() {
            let anchors = token.anchors.iter().map(|anchor| *anchor..*anchor);
            let mut found = std::iter::once(token.place.clone()).chain(anchors).map(|place| offsets(&place));
            if let Some(found) = found.find(|found| !found.is_empty()).filter(|_| token.is_quoted == quoted) {
                let first = |part: &Range<Position>| offsets(part).into_iter().min();
                layout.probes.push(Probe {
                    spot: (index, number),
                    offsets: found,
                    catch: token.catch.as_ref().and_then(first),
                    stretch: token.stretch.start.as_ref().and_then(first),
                    line: first(&((token.place.start.0, 0)..token.place.start)),
                });
            }
        }
    }
}
