//! White space and comments.

use crate::qasm::spelling::NOTE;

/// Skips white space and comments.
#[inline]
pub(super) fn skip_blank(input: &str) -> &str {
    match input.as_bytes() {
        [b'!'..=b'.' | b'0'..=b'~', ..] => input,
        [b' ', b'!'..=b'.' | b'0'..=b'~', ..] => &input[1..],
        _ => skip(input, false),
    }
}

/// Skips white space and comments, but stops at one of the writer's notes.
#[inline]
pub(super) fn skip_to_note(input: &str) -> &str {
    skip(input, true)
}

fn skip(mut input: &str, stop_at_note: bool) -> &str {
    loop {
        input = input.trim_ascii_start();
        input = match input.as_bytes() {
            [b'/', b'/', ..] if stop_at_note && input.starts_with(NOTE) => return input,
            [b'/', b'/', ..] => rest_of_line(input).0,
            [b'/', b'*', ..] => match input[2..].split_once("*/") {
                Some((_, rest)) => rest,
                None => return input,
            },
            // Text copied from a web page has no-break spaces.
            [0x80..=0xff, ..] if input.starts_with(char::is_whitespace) => input.trim_start(),
            _ => return input,
        };
    }
}

/// What follows the line, and the line.
pub(super) fn rest_of_line(input: &str) -> (&str, &str) {
    let (line, rest) = input.split_at(input.find(['\n', '\r']).unwrap_or(input.len()));
    (rest, line)
}
