//! Paths inside a repository: relative, with `/`, and `""` for its root.

pub(super) fn dir(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(dir, _)| dir)
}

pub(super) fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file's name up to its first dot, a leading one aside.
pub(super) fn stem(path: &str) -> &str {
    let name = name(path);
    let dot = name.bytes().skip(1).position(|byte| byte == b'.');
    dot.map_or(name, |dot| &name[..=dot])
}

pub(super) fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub(super) fn without_extension(path: &str) -> &str {
    match extension(path) {
        "" => path,
        extension => &path[..path.len() - extension.len() - 1],
    }
}

/// Joins and removes `.` and `..`. A path that climbs out of the repository stops at its root.
pub(super) fn join(dir: &str, relative: &str) -> String {
    let mut segments = Vec::new();
    for segment in dir.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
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
    matches!(specifier.split('/').next(), Some("." | ".."))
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
