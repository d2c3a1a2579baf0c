//! Which line of the repository each place in a served script came from.

use oxc_sourcemap::SourceMap;
use url::Url;

use super::files::{Files, Match};
use super::maps;
use super::text::Position;
use crate::browser::{LIBRARY_MARKS, LoadedScript};
use crate::config::App;
use crate::evidence::SourceLine;
use crate::text;

pub(in crate::record) enum Origins {
    /// The script is this file.
    Verbatim(String),
    Mapped {
        /// By the map's number for a source; none for what is not the repository's.
        paths: Vec<Option<String>>,
        /// In order: a place in the script, and its source and place there.
        segments: Vec<(Position, Option<u32>, Position)>,
    },
}

impl Origins {
    /// Asks the app for the script again. An inline script's URL is a page's, which is not asked for twice.
    pub(in crate::record) fn fetch(url: &Url, app: &App, files: &Files) -> Option<Self> {
        let path = url.path();
        let is_script = super::syntax::is_script(path) || path.ends_with(".vue") || path.ends_with(".svelte");
        if !is_script || LIBRARY_MARKS.iter().any(|mark| path.contains(mark)) {
            return None;
        }
        let source = text::decode(&maps::download(url)?).into_owned();
        let map_url =
            source.rsplit_once("//# sourceMappingURL=").and_then(|(_, it)| it.split_whitespace().next());
        let map_url = map_url.unwrap_or_default().to_owned();
        let script = LoadedScript { url: url.to_string(), map_url, source, ..LoadedScript::default() };
        let path_of = |name: &str, contents| match files.find(app, name, contents)? {
            Match::Same(path, _) | Match::Named(path) => Some(path.to_owned()),
            Match::Doubtful(_) => None,
        };
        if let Some(path) = path_of(&script.url, Some(&script.source)) {
            return Some(Self::Verbatim(path));
        }
        let fetched = maps::fetch(&script, false)?;
        let map = SourceMap::from_json_string(&fetched.json).ok()?;
        let paths = (0..).zip(map.get_sources()).map(|(id, source)| {
            let name = fetched.name_of(&map, source?);
            path_of(&name, map.get_source_content(id)).filter(|_| !name.contains("node_modules"))
        });
        let mut segments = Vec::from_iter(map.get_tokens().map(|token| {
            let source = (token.get_src_line(), token.get_src_col());
            ((token.get_dst_line(), token.get_dst_col()), token.get_source_id(), source)
        }));
        segments.sort_unstable();
        Some(Self::Mapped { paths: paths.collect(), segments })
    }

    /// Lines and columns count from 1, as in a stack.
    pub(in crate::record) fn of(&self, line: usize, column: usize) -> Option<SourceLine> {
        match self {
            Self::Verbatim(path) => Some(SourceLine { path: path.clone(), line, column }),
            Self::Mapped { paths, segments } => {
                let place = (line.checked_sub(1)? as u32, column.checked_sub(1)? as u32);
                let before = &segments[..segments.partition_point(|(at, ..)| *at <= place)];
                let (_, source, (line, column)) = before.last().filter(|(at, ..)| at.0 == place.0)?;
                let path = paths.get((*source)? as usize)?.clone()?;
                Some(SourceLine { path, line: *line as usize + 1, column: *column as usize + 1 })
            }
        }
    }
}
