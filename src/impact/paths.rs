//! Paths inside a repository: relative, with `/`, and `""` for its root.

/// On strings this short, and this many of them, a plain loop beats `rfind`.
fn last(text: &str, byte: u8) -> Option<usize> {
    text.bytes().rposition(|other| other == byte)
}

pub(super) fn dir(path: &str) -> &str {
    last(path, b'/').map_or("", |slash| &path[..slash])
}

pub(super) fn name(path: &str) -> &str {
    last(path, b'/').map_or(path, |slash| &path[slash + 1..])
}

/// The file's name up to its first dot, a leading one aside.
pub(super) fn stem(path: &str) -> &str {
    let name = name(path);
    let dot = name.bytes().skip(1).position(|byte| byte == b'.');
    dot.map_or(name, |dot| &name[..=dot])
}

pub(super) fn extension(path: &str) -> &str {
    let name = name(path);
    last(name, b'.').map_or("", |dot| &name[dot + 1..])
}

/// `vite` for `vite.config.ts`, and `""` for a file that is not named so.
pub(super) fn configured_tool(path: &str) -> &str {
    let stem = stem(path);
    if name(path)[stem.len()..].starts_with(".config.") { stem } else { "" }
}

pub(super) fn without_extension(path: &str) -> &str {
    match extension(path) {
        "" => path,
        extension => &path[..path.len() - extension.len() - 1],
    }
}

/// Joins and removes `.` and `..`. A path that climbs out of the repository stops at its root.
pub(super) fn join(dir: &str, relative: &str) -> String {
    let mut path = String::with_capacity(dir.len() + 1 + relative.len());
    for segment in dir.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." => path.truncate(last(&path, b'/').unwrap_or(0)),
            _ if path.is_empty() => path.push_str(segment),
            _ => path.extend(["/", segment]),
        }
    }
    path
}

/// What is left of `path` below `dir`.
pub(super) fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    if dir.is_empty() {
        return Some(path);
    }
    path.strip_prefix(dir)?.strip_prefix('/')
}

/// The folders that hold `path`, innermost first, ending with the root.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(dir(path)), |at| (!at.is_empty()).then(|| dir(at)))
}

pub(super) fn is_relative(specifier: &str) -> bool {
    matches!(specifier.as_bytes(), [b'.'] | [b'.', b'.'] | [b'.', b'/', ..] | [b'.', b'.', b'/', ..])
}

/// The package that a bare specifier names: `@scope/name` or `name`.
pub(super) fn package(specifier: &str) -> &str {
    let slashes = usize::from(specifier.starts_with('@'));
    let end = specifier.match_indices('/').nth(slashes);
    end.map_or(specifier, |(end, _)| &specifier[..end])
}

/// Matches `text` against a pattern in which `*` stands for any run of characters.
pub(super) fn fits(pattern: &str, text: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let found = middle
        .split('*')
        .try_fold(inner, |rest, piece| rest.map(|rest| rest.split_once(piece).map(|(_, after)| after)));
    found.flatten().is_some()
}
