//! Each router's spelling of a path, as one kind of pattern: `/a/:id/:tab?/*`.

/// Joins segments, dropping the empty ones. A catch-all that is not last becomes a parameter.
pub(super) fn of(segments: impl IntoIterator<Item = String>) -> String {
    let segments: Vec<String> = segments.into_iter().filter(|segment| !segment.is_empty()).collect();
    let last = segments.len().saturating_sub(1);
    let shown = segments.iter().enumerate().map(|(at, segment)| match segment.strip_prefix('*') {
        Some(_) if at == last => "*".to_owned(),
        Some(name) => parameter(if name.is_empty() { "rest" } else { name }),
        None => segment.clone(),
    });
    format!("/{}", shown.collect::<Vec<_>>().join("/"))
}

pub(super) fn parameter(name: &str) -> String {
    format!(":{}", name.replace(|letter: char| !letter.is_alphanumeric(), "_"))
}

pub(super) fn is_group(segment: &str) -> bool {
    segment.starts_with('(') && segment.ends_with(')')
}

/// A file's path in the bracket style of Next.js, SvelteKit, Nuxt and Astro. A final `index` is its folder.
pub(super) fn of_file(path: &str) -> String {
    let path = if path == "index" { "" } else { path.strip_suffix("/index").unwrap_or(path) };
    of(path.split('/').map(bracketed))
}

pub(super) fn bracketed(segment: &str) -> String {
    if is_group(segment) {
        return String::new();
    }
    if segment.trim_start_matches('[').starts_with("...") && segment.starts_with('[') {
        return format!("*{}", segment.trim_matches(['[', '.', ']']).split('=').next().unwrap_or(""));
    }
    let mut pattern = String::new();
    let mut rest = segment;
    while let Some((before, (inside, after))) =
        rest.split_once('[').and_then(|(before, open)| Some((before, open.split_once(']')?)))
    {
        pattern += before;
        rest = after.trim_start_matches([']', '+']);
        let escape = inside.strip_prefix("x+").or_else(|| inside.strip_prefix("u+"));
        match escape.and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?)) {
            Some(letter) => pattern.push(letter),
            None => {
                pattern +=
                    &parameter(inside.trim_start_matches(['[', '.']).split('=').next().unwrap_or(inside));
                pattern += if inside.starts_with('[') { "?" } else { "" };
            }
        }
    }
    pattern + rest
}

/// A path as route tables write it, below `parent` unless it starts with a slash.
pub(crate) fn nested(parent: &str, path: &str) -> String {
    let parent = if path.starts_with('/') { "" } else { parent.trim_end_matches('*') };
    let mut depth = 0;
    // A parameter's own regular expression is dropped, unless it takes the rest of the path.
    let simple = path.replace("(.*)", "*").replace("(.+)", "*");
    let plain: String = simple
        .chars()
        .filter(|&letter| {
            depth += i32::from(letter == '(');
            let outside = depth == 0;
            depth -= i32::from(letter == ')' && depth > 0);
            outside
        })
        .collect();
    let own = plain.split('/').map(|segment| match segment {
        _ if segment.starts_with([':', '*']) && segment.trim_end_matches('?').ends_with(['*', '+']) => "*",
        _ if !segment.contains(':') => segment.trim_end_matches('?'),
        _ => segment,
    });
    of(parent.split('/').chain(own).map(str::to_owned))
}

/// Splits a flat route's name at its dots and slashes, except those inside `[…]`.
pub(super) fn flat_segments(name: &str) -> Vec<&str> {
    let mut escaped = false;
    let separates = |letter| {
        escaped = letter == '[' || escaped && letter != ']';
        letter == '/' || letter == '.' && !escaped
    };
    name.split(separates).filter(|segment| !segment.is_empty()).collect()
}

/// One segment in the dollar style of Remix and TanStack Router.
pub(super) fn dollared(segment: &str) -> String {
    if segment.starts_with('_') {
        return String::new();
    }
    let segment = segment.trim_end_matches('_');
    let optional = if is_group(segment) {
        Some(&segment[1..segment.len() - 1])
    } else {
        segment.strip_prefix("{-").and_then(|rest| rest.strip_suffix('}'))
    };
    match (optional, segment) {
        (Some(inside), _) => inside.strip_prefix('$').map_or(inside.to_owned(), |name| parameter(name) + "?"),
        (None, "$") => "*".to_owned(),
        _ => segment
            .replace("[$]", "\0")
            .replace(['[', ']', '{', '}'], "")
            .replace('$', ":")
            .replace('\0', "$"),
    }
}
