//! The paths of images, fonts and films inside a longer text, such as `bg-[url(/a.png)]` or a `srcSet`.

use super::summary::{Literal, Usage};
use crate::impact::paths;

pub(crate) fn is_media(path: &str) -> bool {
    const EXTENSIONS: &[&str] = &[
        "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "woff", "woff2", "ttf", "otf", "mp4",
        "webm", "mp3", "pdf",
    ];
    let extension = paths::extension(path);
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

pub(crate) fn media_in(text: &str) -> impl Iterator<Item = Literal> {
    let text = if text.contains('.') && text.contains('/') { text } else { "" };
    let quoted = text.split(['"', '\'', '`', '(', ')', ',', '?', '#', '\\', '\n']);
    // A file's name may have spaces in it, so a piece counts both whole and word by word.
    let pieces = quoted.flat_map(|piece| piece.split(' ').chain(piece.contains(' ').then_some(piece)));
    pieces
        .filter(|path| path.len() < 400 && path.contains('/') && !path.contains("//") && is_media(path))
        .map(|path| Literal { text: path.to_owned(), usage: Usage::Other })
}
