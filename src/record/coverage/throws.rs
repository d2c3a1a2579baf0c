//! Where a throw may have cut a function short. V8 counts the rest of the block all the same.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::text::Position;
use crate::browser::{FunctionCounts, LoadedScript, StackFrame};

/// How far back the start of a `try`, or of a chain of promises, is looked for.
const MAX_GUARDED_LENGTH: usize = 50_000;

/// A function that was left early, from somewhere in `at`.
pub(super) struct Cut {
    pub(super) function: Range<u32>,
    pub(super) at: Range<u32>,
    pub(super) times: u64,
}

/// A script's text with one byte for each of V8's offsets.
#[derive(Default)]
pub(super) struct Text {
    ascii: String,
    line_starts: Vec<u32>,
    /// Where it starts in its document.
    origin: Position,
    guards: Vec<Guard>,
}

/// Code whose throws go no further.
struct Guard {
    guarded: Range<u32>,
    /// The keyword, or the first word of the argument.
    handler: Range<u32>,
    kind: GuardKind,
}

#[derive(Clone, Copy, PartialEq)]
enum GuardKind {
    Try,
    /// `.catch(handler)` or `.then(…, handler)`.
    Rejection,
    /// `Promise.allSettled` and its like, which drop a rejection without running anything.
    Silent,
}

impl Guard {
    fn at(found: &regex::Captures, text: &str) -> Option<Self> {
        let Range { start, end } = found.get(0)?.range();
        // Promises that are only named here were made earlier in the block.
        let origin = |named: &str| start_of(&text[..start], named.contains('('));
        let (kind, guarded, handler) = if let Some(keyword) = found.get(1) {
            (GuardKind::Try, start_of(&text[..start], false)..start, keyword.range())
        } else if let Some(name) = found.get(3) {
            let last = end_of_argument(text, end)?;
            (GuardKind::Silent, origin(&text[end..last])..last + 1, name.range())
        } else {
            let after = match &found[2] {
                "then" => end_of_argument(text, end).filter(|at| text[*at..].starts_with(','))? + 1,
                _ => end,
            };
            let handler = text[after..].trim_start();
            let rest = handler.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$');
            let statement = &text[start_of(&text[..start], true)..start];
            (
                GuardKind::Rejection,
                origin(statement)..start,
                text.len() - handler.len()..text.len() - rest.len(),
            )
        };
        let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
        Some(Self { guarded: narrow(guarded), handler: narrow(handler), kind })
    }
}

/// The comma or the bracket that ends the argument at `start`.
fn end_of_argument(text: &str, start: usize) -> Option<usize> {
    let mut depth = 0;
    let is_end = |byte: u8| {
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        depth < 0 || (depth == 0 && byte == b',')
    };
    Some(start + text[start..].bytes().take(MAX_GUARDED_LENGTH).position(is_end)?)
}

/// One of the app's own scripts, and its counts.
pub(super) struct Counted<'a> {
    /// What a stack calls it.
    pub(super) name: &'a str,
    pub(super) text: &'a Text,
    pub(super) readings: &'a [Vec<FunctionCounts>],
}

impl Text {
    pub(super) fn of(script: &LoadedScript, line_starts: Vec<u32>) -> Self {
        static GUARD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)\}\s*(catch)\b|\.(catch|then)\(|\bPromise\.(allSettled|any|race)\(")
                .expect("a valid pattern")
        });
        let stand_in = |c: char| std::iter::repeat_n(if c.is_ascii() { c } else { '_' }, c.len_utf16());
        let ascii = match script.source.is_ascii() {
            true => script.source.clone(),
            false => script.source.chars().flat_map(stand_in).collect(),
        };
        let guards = GUARD.captures_iter(&ascii).filter_map(|found| Guard::at(&found, &ascii)).collect();
        Self { ascii, line_starts, origin: script.origin, guards }
    }

    fn offset(&self, frame: &StackFrame) -> Option<u32> {
        let line = frame.line.checked_sub(self.origin.0)?;
        let column = frame.column.checked_sub(if line == 0 { self.origin.1 } else { 0 })?;
        self.line_starts.get(line as usize)?.checked_add(column)
    }

    fn part(&self, range: &Range<u32>) -> &str {
        self.ascii.get(range.start as usize..range.end as usize).unwrap_or_default()
    }
}

/// Where the block that `before` ends in starts, or else the statement.
fn start_of(before: &str, is_statement: bool) -> usize {
    let (limit, mut depth) = (before.len().saturating_sub(MAX_GUARDED_LENGTH), 0);
    let is_start = |byte: &u8| {
        depth += i32::from(*byte == b'}') - i32::from(*byte == b'{');
        depth < 0 || (is_statement && depth == 0 && *byte == b';')
    };
    limit + before.as_bytes()[limit..].iter().rposition(is_start).unwrap_or(0)
}

impl Counted<'_> {
    fn functions(&self) -> impl Iterator<Item = &FunctionCounts> {
        self.readings.iter().flatten()
    }

    fn times_caught(&self, guard: &Guard) -> u64 {
        if guard.kind == GuardKind::Rejection {
            let name = self.text.part(&guard.handler);
            let is_handler = |function: &&FunctionCounts| {
                function.span().start == guard.handler.start
                    || (!name.is_empty() && function.function_name == name)
            };
            return self.functions().filter(is_handler).filter_map(|it| Some(it.ranges.first()?.count)).sum();
        }
        let at = guard.handler.start;
        let Some(home) = innermost(self.functions(), at) else { return 0 };
        let count = |function: &FunctionCounts| {
            let mut ranges = function.ranges.iter();
            Some(ranges.rfind(|range| (range.start_offset..range.end_offset).contains(&at))?.count)
        };
        let times =
            self.functions().filter(|it| it.is_block_coverage && it.span() == home).filter_map(count).sum();
        // One call may drop any number of rejections.
        if guard.kind == GuardKind::Silent && times > 0 { u64::MAX } else { times }
    }
}

fn innermost<'a>(functions: impl Iterator<Item = &'a FunctionCounts>, offset: u32) -> Option<Range<u32>> {
    functions.map(FunctionCounts::span).filter(|span| span.contains(&offset)).min_by_key(Range::len)
}

/// For each script, the calls that were under way in these stacks, up to the `try` or the promise that took
/// the throw.
pub(super) fn along(stacks: &[Vec<StackFrame>], times: u64, scripts: &[Counted]) -> Vec<Vec<Cut>> {
    let mut cuts = Vec::from_iter(scripts.iter().map(|_| Vec::new()));
    for stack in stacks {
        'frames: for frame in stack {
            for (script, cuts) in scripts.iter().zip(&mut cuts).filter(|(it, _)| it.name == frame.script) {
                let Some(at) = script.text.offset(frame) else { continue };
                let Some(function) = innermost(script.functions(), at) else { continue };
                let is_caught = script.text.guards.iter().any(|Guard { guarded, kind, .. }| {
                    *kind == GuardKind::Try && guarded.contains(&at) && function.start <= guarded.start
                });
                let is_executor = script.text.part(&(0..function.start)).trim_end().ends_with("new Promise(");
                let only_rejects = is_executor || script.text.part(&function).starts_with("async ");
                cuts.push(Cut { function, at: at..at + 1, times });
                if is_caught || only_rejects {
                    break 'frames;
                }
            }
        }
    }
    cuts
}

/// A page is never paused at a throw, since it would drop input meanwhile. So where a `catch` ran, any function
/// that the guarded code leads to, by name, may be the one that threw.
pub(super) fn add_suspects(scripts: &[Counted], cuts: &mut [Vec<Cut>]) {
    static CALLED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)([\w$]+)\s*[()]").expect("a valid pattern"));
    let mut caught = Vec::new();
    for (index, script) in scripts.iter().enumerate() {
        let guards = script.text.guards.iter().map(|it| (index, &it.guarded, script.times_caught(it)));
        caught.extend(guards.filter(|(.., times)| *times > 0));
    }
    if caught.is_empty() {
        return;
    }
    let mut by_name: HashMap<&str, Vec<(usize, Range<u32>)>> = HashMap::new();
    for (index, script) in scripts.iter().enumerate() {
        for function in script.functions().filter(|it| it.ranges.iter().any(|range| range.count > 0)) {
            let name = function.function_name.rsplit(['.', ' ']).next().unwrap_or_default();
            by_name.entry(name).or_default().push((index, function.span()));
        }
    }
    for (index, guarded, times) in caught {
        let (mut pending, mut suspects) = (vec![(index, guarded.clone())], HashSet::new());
        while let Some((index, code)) = pending.pop() {
            let names = CALLED.captures_iter(scripts[index].text.part(&code));
            let called = names.filter_map(|found| by_name.get(&found[1])).flatten();
            let is_inside = |(other, span): &&(usize, Range<u32>)| {
                *other == index && code.start <= span.start && span.end <= code.end
            };
            let callbacks = by_name.get("").into_iter().flatten().filter(is_inside);
            pending.extend(called.chain(callbacks).filter(|it| suspects.insert(*it)).cloned());
        }
        for (index, span) in suspects {
            cuts[*index].push(Cut { function: span.clone(), at: span.clone(), times });
        }
    }
}
