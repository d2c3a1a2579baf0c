//! One spelling for each number and string.

/// `1_000`, `1e3`, `0x3e8`, `1000L` and `1000.0f64` are all `1000`.
pub(super) fn number(written: &str) -> String {
    let plain = written.replace('_', "").to_ascii_lowercase();
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(rest) = plain.strip_prefix(prefix) {
            let digits: String = rest.chars().take_while(|c| c.is_digit(radix)).collect();
            return u128::from_str_radix(&digits, radix).map_or(plain.clone(), |value| value.to_string());
        }
    }
    let digits = plain.split(['u', 'i', 'f', 'l', 'd', 'n']).next().unwrap_or_default();
    match (digits.parse::<u128>(), digits.parse::<f64>()) {
        (Ok(whole), _) => whole.to_string(),
        (_, Ok(fraction)) => fraction.to_string(),
        _ => plain,
    }
}

/// Resolves the escapes that all five languages share, and keeps any other as it is written.
pub(super) fn unescape(content: &str) -> String {
    let mut text = String::with_capacity(content.len());
    let mut chars = content.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            text.push(c);
            continue;
        }
        match chars.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('r') => text.push('\r'),
            Some('\n') => {}
            Some(quote @ ('"' | '\'' | '`' | '\\')) => text.push(quote),
            other => text.extend(std::iter::once('\\').chain(other)),
        }
    }
    text
}
