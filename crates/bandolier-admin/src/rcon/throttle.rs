//! Slows down the guessing of a password.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

/// The wait after one wrong guess. It doubles with each further one.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// An address that has not guessed wrong for this long starts afresh.
const MEMORY: Duration = Duration::from_secs(600);

/// When each address that has guessed wrong may next guess, and the wait that it has run up.
#[derive(Default)]
pub(super) struct Throttle(BTreeMap<IpAddr, (Instant, Duration)>);

impl Throttle {
    /// How long to hold back the verdict on a guess.
    ///
    /// A right guess waits its turn too. Otherwise any delay would itself be the verdict, and nobody would wait for it.
    pub(super) fn judge(&mut self, from: IpAddr, is_right: bool, now: Instant) -> Duration {
        self.0.retain(|_, (next_turn, _)| now < *next_turn + MEMORY);
        // One customer has a whole /64.
        let from = match from.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        let (next_turn, last_wait) = self.0.get(&from).copied().unwrap_or((now, Duration::ZERO));
        let turn = next_turn.max(now);
        if !is_right {
            let wait = (last_wait * 2).clamp(FIRST_WAIT, LONGEST_WAIT);
            self.0.insert(from, (turn + wait, wait));
        }
        turn - now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_from_one_address_queue_up_whether_they_are_right_or_wrong() {
        let (mut throttle, start) = (Throttle::default(), Instant::now());
        let mut wait =
            |from: &str, is_right, after| throttle.judge(from.parse().unwrap(), is_right, start + after).as_secs();
        let waits = [1, 2, 3, 4, 5, 6, 7, 8].map(|host| wait(&format!("2001:db8::{host}"), false, Duration::ZERO));
        assert_eq!(waits, [0, 1, 3, 7, 15, 31, 61, 91]);
        assert_eq!([wait("2001:db8::9", true, Duration::ZERO), wait("192.0.2.1", true, Duration::ZERO)], [121, 0]);
        assert_eq!([0, 1].map(|_| wait("2001:db8::1", false, MEMORY * 2)), [0, 1]);
    }
}
