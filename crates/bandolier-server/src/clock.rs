//! Times of day as they are stored: counted from the start of 1970.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The end of the year 9999, which is the last time that can be printed.
const LATEST: Duration = Duration::from_secs(253_402_300_799);

pub(crate) fn since_1970(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub(crate) fn seconds(time: SystemTime) -> u64 {
    since_1970(time).as_secs()
}

/// Any stored number gives a time that can be printed.
pub(crate) fn time(since_1970: Duration) -> SystemTime {
    UNIX_EPOCH + since_1970.min(LATEST)
}
