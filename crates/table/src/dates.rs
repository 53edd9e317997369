//! Dates as spreadsheets count them: days since 30 December 1899.

use jiff::SignedDuration;
use jiff::civil::Date;

use super::readings::Reading;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 31/01/2024
    DayFirst,
    /// 01/31/2024
    MonthFirst,
}

const DAY_ZERO: Date = Date::constant(1899, 12, 30);
/// The day number of 1 January 1970.
pub(super) const UNIX_EPOCH: f64 = 25_569.0;
pub(super) const SECONDS_A_DAY: f64 = 86_400.0;
const MONTHS: &str =
    "january february march april may june july august september october november december";

/// A cell's day number when read day first, and when read month first.
pub(super) fn read(cell: &str) -> Reading {
    let readings = || {
        cell.bytes().find(u8::is_ascii_digit)?;
        let (date, time) = split_time(cell)?;
        let mut parts = date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
        let (a, b, c) = (parts.next()?, parts.next()?, parts.next()?);
        let spaced_digits = date.contains([' ', ',']) && !date.contains(char::is_alphabetic);
        if parts.next().is_some() || spaced_digits && !date.contains('.') {
            return None;
        }
        // 1.2.10 is more often a version than a date.
        let short_year = c.len() == 2 && (!date.contains('.') || date.len() == 8);
        let day = |year, month, day| Some(day_number(year, month, day)? + time);
        Some(match (a.len(), c.len()) {
            (4, ..=2) if digits(a).is_some() => [day(a, b, c); 2],
            (_, size) if size != 4 && !short_year => return None,
            _ if digits(a).is_none() => [day(c, a, b); 2],
            _ if digits(b).is_none() => [day(c, b, a); 2],
            _ => [day(c, b, a), day(c, a, b)],
        })
    };
    readings().unwrap_or_default()
}

/// A day number as ISO 8601 writes it, to the millisecond.
pub(super) fn write(days: f64) -> String {
    let since = SignedDuration::from_millis((days * SECONDS_A_DAY * 1e3).round() as i64);
    let moment = DAY_ZERO.at(0, 0, 0, 0).saturating_add(since).to_string();
    moment.trim_end_matches("T00:00:00").into()
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| text.len() <= 4 && !text.starts_with('+'))
}

/// Splits off a time of day, as a fraction of a day in UTC.
fn split_time(cell: &str) -> Option<(&str, f64)> {
    let Some(colon) = cell.find(':') else { return Some((cell, 0.0)) };
    let start = cell[..colon].rfind([' ', 'T'])?;
    let time = cell[start + 1..].to_ascii_uppercase();
    let time = time.trim_end_matches("UTC").trim_end_matches('Z');
    let (clock, zone) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
    let half = [("AM", 0.0), ("PM", 12.0)].into_iter().find(|(name, _)| clock.ends_with(name));
    let local = hours(clock.trim_end_matches(['A', 'P', 'M']).trim())?;
    let local = half.map_or(local, |(_, start)| local % 12.0 + start);
    let ahead = match zone.replace(':', "").as_str() {
        "" => 0.0,
        zone => {
            let code = f64::from(format!("{zone:0<5}").parse::<i16>().ok()?);
            (code / 100.0).trunc() + code % 100.0 / 60.0
        }
    };
    Some((cell[..start].trim_end_matches(','), (local - ahead) / 24.0))
}

fn hours(clock: &str) -> Option<f64> {
    let part = |text: &str| text.parse::<f64>().ok().filter(|part| (0.0..=60.0).contains(part));
    clock.rsplit(':').try_fold(0.0, |smaller, text| Some(part(text)? + smaller / 60.0))
}

fn day_number(year: &str, month: &str, day: &str) -> Option<f64> {
    let year = match (digits(year)?, year.len()) {
        (year @ ..30, 2) => 2000 + year,
        (year, 2) => 1900 + year,
        (year @ 1000..3000, _) => year,
        _ => return None,
    };
    let month = digits(month).or_else(|| {
        let name = month.to_lowercase();
        let index = MONTHS.split(' ').position(|full| name.len() >= 3 && full.starts_with(&name));
        Some(index? as u32 + 1)
    })?;
    let date =
        Date::new(year as i16, month.try_into().ok()?, digits(day)?.try_into().ok()?).ok()?;
    Some(f64::from((date - DAY_ZERO).get_days()))
}
