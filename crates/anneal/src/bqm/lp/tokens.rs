//! Splits LP text into sections of tokens.

use qgibbs_support::error::{Result, bail, ensure};

/// Comments that carry what LP cannot say: a variable's own label, and the model's notes.
pub(super) const STANDS_FOR: &str = " stands for ";
pub(super) const NOTES: &str = "info=";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Number(f64),
    /// One of `+ - * ^ / [ ] :`, or `<`, `>` or `=` for any spelling of a comparison.
    Sign(char),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Heading {
    Minimize,
    Maximize,
    Constraints,
    Bounds,
    Binary,
    General,
    /// Semi-continuous variables or special ordered sets.
    Unsupported,
    End,
}

/// A heading and the tokens under it, each with its line.
pub(super) type Section<'a> = (Heading, Vec<(Token<'a>, usize)>);

/// Whether the first line that is no comment opens an objective, or there are only comments.
pub(in crate::bqm) fn is_lp(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.next().is_some_and(|line| {
        line.starts_with('\\')
            || matches!(heading(line), Some((Heading::Minimize | Heading::Maximize, _)))
    })
}

/// The heading that opens `line`, and what follows it.
fn heading(line: &str) -> Option<(Heading, &str)> {
    fn first_word(text: &str) -> (String, &str) {
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        (word.to_lowercase(), rest.trim_start())
    }
    let (word, rest) = first_word(line);
    let heading = match word.trim_end_matches(':') {
        "min" | "minimize" | "minimise" | "minimum" => Heading::Minimize,
        "max" | "maximize" | "maximise" | "maximum" => Heading::Maximize,
        "st" | "s.t." | "st." => Heading::Constraints,
        "subject" | "such" => {
            let (second, rest) = first_word(rest);
            let opens = matches!(second.trim_end_matches(':'), "to" | "that");
            return opens.then_some((Heading::Constraints, rest));
        }
        "bound" | "bounds" => Heading::Bounds,
        "bin" | "binary" | "binaries" => Heading::Binary,
        "gen" | "general" | "generals" | "integer" | "integers" => Heading::General,
        "semi" | "semis" | "semi-continuous" | "sos" => Heading::Unsupported,
        "end" => Heading::End,
        _ => return None,
    };
    Some((heading, rest))
}

pub(super) fn sections(text: &str) -> Result<Vec<Section<'_>>> {
    let mut sections: Vec<Section> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let mut rest = line.split('\\').next().unwrap_or_default().trim();
        if let Some((heading, after)) = heading(rest) {
            if heading == Heading::End {
                ensure!(!sections.is_empty(), "the LP file has no objective");
                return Ok(sections);
            }
            sections.push((heading, Vec::new()));
            rest = after;
        }
        while !rest.is_empty() {
            let Some((_, tokens)) = sections.last_mut() else {
                bail!("line {number} comes before `Minimize` or `Maximize`");
            };
            let (token, length) = token(rest);
            tokens.push((token, number));
            rest = rest[length..].trim_start();
        }
    }
    bail!("the file is truncated: an LP file closes with `End`")
}

/// The token at the start of `text`, and its length.
fn token(text: &str) -> (Token<'_>, usize) {
    for (spelling, sign) in [("<=", '<'), ("=<", '<'), (">=", '>'), ("=>", '>'), ("==", '=')] {
        if text.starts_with(spelling) {
            return (Token::Sign(sign), 2);
        }
    }
    if let Some(sign) = text.chars().next().filter(|&c| "+-*^/[]:<>=".contains(c)) {
        return (Token::Sign(sign), 1);
    }
    if text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && let Ok((rest, number)) =
            nom::number::complete::recognize_float::<_, ()>(text).or_else(|_| {
                // As in `2each`, an e with no exponent after it starts a name.
                nom::bytes::complete::is_a::<_, _, ()>("0123456789.")(text)
            })
        && let Ok(value) = number.parse()
    {
        return (Token::Number(value), text.len() - rest.len());
    }
    // Gurobi's names have indices in brackets, such as x[0,1].
    let mut open = 0;
    let ends = |c: char| {
        open += i32::from(c == '[') - i32::from(c == ']');
        c.is_whitespace() || open < 0 || open == 0 && "+-*^:<>=".contains(c)
    };
    let name = text.split(ends).next().unwrap_or(text);
    match name.to_lowercase().as_str() {
        "inf" | "infinity" => (Token::Number(f64::INFINITY), name.len()),
        _ => (Token::Name(name), name.len()),
    }
}
