//! Numbers as people write them: decimal commas, thousands marks, currency and accounting signs.

use super::labels::truth;
use super::readings::Reading;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪₫₴₦₱฿¢￥￡￦";
/// A name comes before any that is a part of it.
#[rustfmt::skip]
const CURRENCY_NAMES: &[&str] = &[
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "CAD", "AUD", "INR", "SEK", "NOK", "DKK", "PLN", "CZK",
    "HUF", "NZD", "HKD", "SGD", "MXN", "BRL", "ZAR", "KRW", "US$", "CA$", "AU$", "NZ$", "HK$", "A$",
    "R$", "Rs.", "Fr.", "kr.", "kr", "zł", "Kč",
];

/// A cell's value with a decimal point, and with a decimal comma.
pub(super) fn read(cell: &str) -> Reading {
    if let Ok(value) = cell.parse::<f64>() {
        // Nearly every cell ends here: only 1.234 could also be a number with a thousands point.
        match cell.bytes().rev().position(|byte| byte == b'.') {
            None => return [Some(value); 2],
            Some(3) => return [Some(value), unsigned_or_negative(cell)],
            Some(_) => return [Some(value), None],
        }
    }
    if let Some(value) = truth(cell) {
        return [Some(value); 2];
    }
    // Words are common, and are turned away before the slow readings below.
    if cell.starts_with(|c: char| c.is_ascii_alphabetic()) && strip_currency(cell).is_none() {
        return [None; 2];
    }
    let plain = with_zero_cents(cell.chars().map(to_ascii).collect());
    let (digits, sign, divisor) = strip_sign_and_unit(&plain);
    // Accounting formats write a zero amount as `$ -`.
    if digits.is_empty() && plain.contains('-') && is_money(cell) {
        return [Some(0.0); 2];
    }
    [('.', ','), (',', '.')]
        .map(|(mark, group)| unsigned(digits, mark, group).map(|value| sign * value / divisor))
}

/// The same for a cell that may give only a bound, as `<0.5` and `≥ 3` do.
pub(super) fn read_bound(cell: &str) -> Reading {
    let bound = cell.strip_prefix(['<', '>', '≤', '≥']).map(|it| it.trim_start_matches(['=', ' ']));
    read(bound.unwrap_or(cell))
}

fn unsigned_or_negative(cell: &str) -> Option<f64> {
    let sign = if cell.starts_with('-') { -1.0 } else { 1.0 };
    let digits = cell.trim_start_matches(['-', '+']);
    is_grouped(digits, '.').then(|| Some(sign * unsigned(digits, ',', '.')?))?
}

pub(super) fn is_money(cell: &str) -> bool {
    cell.contains(|c| CURRENCY_SIGNS.contains(c)) || CURRENCY_NAMES.iter().any(|n| cell.contains(n))
}

/// The currency or percent sign of a number, which must be the same down a column.
pub(super) fn unit(cell: &str) -> &str {
    cell.trim_matches(|c: char| !(c.is_alphabetic() || c == '%' || CURRENCY_SIGNS.contains(c)))
}

fn to_ascii(c: char) -> char {
    match c {
        '−' | '–' | '—' => '-',
        '’' => '\'',
        // Full-width forms lie at a fixed distance from ASCII.
        '！'..='～' => char::from_u32(c as u32 - 0xFEE0).unwrap_or(c),
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

/// A dash straight after the decimal mark, as in `12,-`, stands for no cents and is no sign.
fn with_zero_cents(text: String) -> String {
    let Some(mark) = text.rfind(['.', ',']) else { return text };
    let (whole, cents) = text.split_at(mark + 1);
    let unit = cents.trim_start_matches('-');
    let is_digit = |c: char| c.is_ascii_digit();
    if unit.len() < cents.len() && text[..mark].ends_with(is_digit) && !unit.contains(is_digit) {
        return format!("{whole}00{unit}");
    }
    text
}

fn strip_currency(text: &str) -> Option<&str> {
    let is_sign = |c| CURRENCY_SIGNS.contains(c);
    let named = |name: &&str| text.strip_prefix(name).or_else(|| text.strip_suffix(name));
    (CURRENCY_NAMES.iter().find_map(named))
        .or_else(|| text.strip_prefix(is_sign))
        .or_else(|| text.strip_suffix(is_sign))
}

fn strip_minus(text: &str) -> Option<&str> {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    text.strip_prefix('-').or_else(|| text.strip_suffix('-')).or_else(bracketed)
}

/// Takes one sign and one unit off, in either order: the digits, the sign, and 100 for percent.
fn strip_sign_and_unit(text: &str) -> (&str, f64, f64) {
    let text = text.strip_prefix('+').unwrap_or(text);
    let outside = strip_minus(text);
    let text = outside.unwrap_or(text).trim();
    let (text, divisor) = match text.strip_suffix('%') {
        Some(rest) => (rest.trim(), 100.0),
        None => (strip_currency(text).unwrap_or(text).trim(), 1.0),
    };
    match (outside, strip_minus(text)) {
        (Some(_), _) => (text, -1.0, divisor),
        (None, Some(inside)) => (inside.trim(), -1.0, divisor),
        (None, None) => (text, 1.0, divisor),
    }
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `whole` is digits in threes, or in the Indian twos before a last three.
fn is_grouped(whole: &str, mark: char) -> bool {
    let mut groups = whole.split(mark);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let all_of = |size| groups.clone().all(|group| group.len() == size && all_digits(group));
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && all_digits(first)
        && all_digits(last)
        && (all_of(3) || mark == ',' && all_of(2))
}

fn unsigned(text: &str, mark: char, group: char) -> Option<f64> {
    let (whole, rest) = text.split_once(mark).unwrap_or((text, ""));
    let exponent = |c| c == 'e' || c == 'E';
    if !(all_digits(whole) || [group, ' ', '\''].iter().any(|&mark| is_grouped(whole, mark))) {
        let scientific = text.starts_with(|c: char| c.is_ascii_digit()) && text.contains(exponent);
        return text.parse().ok().filter(|_| scientific && !text.contains('.'));
    }
    let mut digits: String = whole.chars().filter(char::is_ascii_digit).collect();
    digits.push('.');
    (digits + rest).parse().ok()
}
