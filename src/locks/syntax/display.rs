//! Terms as a message shows them: in one neutral notation, cut to a readable length.

use std::fmt::{self, Display, Formatter};

use super::{Kind, Term};

const LONGEST: usize = 72;
const DEEPEST: usize = 12;

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text: Vec<char> = show(self, DEEPEST).chars().collect();
        if text.len() <= LONGEST {
            return f.write_str(&String::from_iter(text));
        }
        let (start, end) = (&text[..LONGEST / 2], &text[text.len() - LONGEST / 2..]);
        write!(f, "{}…{}", String::from_iter(start), String::from_iter(end))
    }
}

fn show(term: &Term, depth: usize) -> String {
    if depth == 0 {
        return "…".to_owned();
    }
    let one = |part: &Term| show(part, depth - 1);
    let all =
        |parts: &[Term], between: &str| parts.iter().take(12).map(one).collect::<Vec<_>>().join(between);
    let text = term.text();
    match (term.kind(), term.parts()) {
        (Kind::Text, _) => format!("{text:?}"),
        (Kind::Regex, _) => format!("/{text}/"),
        (Kind::Name | Kind::Number | Kind::Constant | Kind::Nothing, _) | (Kind::Other, []) => {
            text.to_owned()
        }
        (Kind::Member, [object]) => format!("{}.{text}", one(object)),
        (Kind::Index, [object, index]) => format!("{}[{}]", one(object), one(index)),
        (Kind::Call, [callee, arguments @ ..]) => format!("{}({})", one(callee), all(arguments, ", ")),
        (Kind::Pair, [key, value]) if key.kind() == Kind::Text => format!("{}: {}", key.text(), one(value)),
        (Kind::Pair, parts) => all(parts, ": "),
        (Kind::List, items) => format!("[{}]", all(items, ", ")),
        (Kind::Record, fields) => format!("{text}{{{}}}", all(fields, ", ")),
        (Kind::Template, pieces) => all(pieces, " + "),
        (Kind::Await, [promise]) => one(promise),
        (Kind::Operator, [value, ..]) if matches!(text, "changed" | "=>") => one(value),
        (Kind::Operator, [operand])
            if text.starts_with(char::is_alphabetic) || operand.kind() == Kind::Operator =>
        {
            format!("{text}({})", one(operand))
        }
        (Kind::Operator, [operand]) => format!("{text}{}", one(operand)),
        (Kind::Operator, [condition, yes, no]) => format!("{} ? {} : {}", one(condition), one(yes), one(no)),
        (Kind::Operator, operands) => all(operands, &format!(" {text} ")),
        _ => {
            let words: Vec<&str> = term.span().text().split_whitespace().take(12).collect();
            words.join(" ")
        }
    }
}
