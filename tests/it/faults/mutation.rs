//! Seeded mutations of valid input. `scripts/fuzz` sets the seed and the length of the run.

use sha2::{Digest, Sha256};

use crate::support::Ran;

/// What parsers trip on: openers without their closers, escapes, wide letters and extreme numbers.
const TOKENS: &str = "( ) [ ] { } < > \" ' ` \\ / * ** ? : ; , . .. ! # $ ${ $( {{ }} <!-- --> /* */ // --- @ % %f & && | = => \
    - \n \r \r\n \t \0 é İ ß 𝄞 \u{2028} \u{a0} \u{feff} \\u \\ud800 -1 0 1e999 99999999999999999999 null <script> </ url(";

pub(crate) struct Mutator {
    state: Vec<u8>,
}

impl Mutator {
    /// One for each round: `rounds` of them, times `FUZZ_SCALE`.
    pub(crate) fn rounds(rounds: u64) -> impl Iterator<Item = Self> {
        let setting = |name| std::env::var(name).map_or(1, |number| number.parse::<u64>().unwrap());
        let seed = setting("FUZZ_SEED");
        (0..rounds * setting("FUZZ_SCALE")).map(move |round| Self { state: format!("{seed}/{round}").into() })
    }

    fn below(&mut self, limit: usize) -> usize {
        self.state = Sha256::digest(&self.state).to_vec();
        u32::from_le_bytes(*self.state.first_chunk().unwrap()) as usize % limit
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub(crate) fn bytes(&mut self, valid: &str) -> Vec<u8> {
        let tokens: Vec<&str> = TOKENS.split(' ').chain([" "]).collect();
        let mut bytes = valid.as_bytes().to_vec();
        for _ in 0..self.pick(&[1, 1, 2, 3, 8]) {
            let start = self.below(bytes.len() + 1);
            let end = bytes.len().min(start + self.pick(&[0, 1, 1, 3, 12, 60]));
            let elsewhere = &valid.as_bytes()[self.below(valid.len())..];
            let replacement = match self.below(16) {
                0 => {
                    bytes.truncate(start);
                    continue;
                }
                1 => vec![self.below(256) as u8],
                2 => self.pick(&tokens).repeat(self.pick(&[3, 30, 1500])).into_bytes(),
                3 => bytes[start..end].repeat(self.pick(&[2, 20, 300])),
                4..=6 => Vec::new(),
                7..=9 => elsewhere[..elsewhere.len().min(self.below(40))].to_vec(),
                _ => self.pick(&tokens).into(),
            };
            bytes.splice(start..end, replacement);
        }
        bytes
    }

    pub(crate) fn text(&mut self, valid: &str) -> String {
        String::from_utf8_lossy(&self.bytes(valid)).into_owned()
    }

    /// Still JSON, so that the mutations reach what reads its values.
    pub(crate) fn json(&mut self, valid: &serde_json::Value) -> serde_json::Value {
        use serde_json::Value;
        match valid {
            Value::Object(fields) => {
                fields.iter().map(|(key, value)| (key.clone(), self.json(value))).collect()
            }
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            _ if self.below(8) > 0 => valid.clone(),
            Value::String(text) if !text.is_empty() => self.text(text).into(),
            _ => self.pick(&["null", "-1", "1e300", "\"\"", "[]", "18446744073709551615"]).parse().unwrap(),
        }
    }
}

impl Ran {
    /// It ended by itself with one of these codes, and nothing in it panicked or ran out of time.
    #[track_caller]
    pub(crate) fn survives(self, codes: &[i32], input: impl AsRef<[u8]>) -> Self {
        let has_broken = ["panicked at", "it took more than"].iter().any(|sign| self.stderr.contains(sign));
        let has_ended = self.code.is_some_and(|code| codes.contains(&code));
        assert!(has_ended && !has_broken, "{self:?}\non: {}", input.as_ref().escape_ascii());
        self
    }
}
