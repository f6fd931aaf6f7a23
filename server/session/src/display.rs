//! Times, numbers and lists as the user reads them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

pub(crate) fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// For a record in a plan, which may be read in another time zone.
pub(crate) fn utc_now() -> String {
    Timestamp::now().strftime("%Y-%m-%d %H:%MZ").to_string()
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub(crate) fn list(names: impl ExactSizeIterator<Item = String>) -> String {
    const NAMED: usize = 5;
    let more = names.len().saturating_sub(NAMED);
    let named = names.take(NAMED).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

pub(crate) fn hold(path: Option<&str>, reason: &str) -> String {
    path.map_or(reason.to_owned(), |path| format!("{path}: {reason}"))
}
