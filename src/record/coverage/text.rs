//! Places in a text, as Rust, V8 and source maps each count them.

use std::ops::Range;

/// A line and a column in UTF-16 code units, both from 0, as in a source map.
pub(super) type Position = (u32, u32);

pub(super) struct Lines<'a> {
    text: &'a str,
    /// In bytes.
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        Self { text, starts: std::iter::once(0).chain(line_ends(text)).collect() }
    }

    pub(super) fn bytes(&self, lines: Range<usize>) -> Range<usize> {
        let start = |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len());
        start(lines.start)..start(lines.end)
    }

    /// A line without the white space around it.
    pub(super) fn trimmed(&self, line: u32) -> Range<usize> {
        let bytes = self.bytes(line as usize..line as usize + 1);
        let rest = self.text[bytes.clone()].trim_start();
        let start = bytes.end - rest.len();
        start..start + rest.trim_end().len()
    }

    pub(super) fn position(&self, byte: usize) -> Position {
        let byte = self.text.floor_char_boundary(byte);
        let line = self.starts.partition_point(|start| *start <= byte) - 1;
        (line as u32, units(&self.text[self.starts[line]..byte]))
    }
}

/// The offset, as V8 counts it, at which each line starts.
pub(super) fn line_offsets(text: &str) -> Vec<u32> {
    let (mut offsets, mut start) = (vec![0], 0);
    for end in line_ends(text) {
        offsets.push(offsets[offsets.len() - 1] + units(&text[start..end]));
        start = end;
    }
    offsets
}

/// Just past each `\n`, and each `\r` that stands alone.
fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|at| !bytes[*at..].starts_with(b"\r\n")).map(|at| at + 1)
}

fn units(text: &str) -> u32 {
    (if text.is_ascii() { text.len() } else { text.encode_utf16().count() }) as u32
}
