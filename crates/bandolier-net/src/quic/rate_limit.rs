//! How often one address may connect, which also bounds guesses at the password.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use gcra::{GcraState, RateLimit};

pub(super) const CONNECTIONS_PER_MINUTE: u32 = 60;

#[derive(Debug)]
pub(super) struct ConnectionLimiter {
    /// So that a machine can load its own server with bots.
    exempts_loopback: bool,
    limit: RateLimit,
    rates: HashMap<IpAddr, GcraState>,
    /// When the addresses that have all of their allowance again were last forgotten.
    swept: Instant,
}

impl ConnectionLimiter {
    pub(super) fn new(now: Instant) -> Self {
        let limit = RateLimit::new(CONNECTIONS_PER_MINUTE, Duration::from_secs(60));
        Self { exempts_loopback: true, limit, rates: HashMap::new(), swept: now }
    }

    pub(super) fn exempts(&self, address: IpAddr) -> bool {
        self.exempts_loopback && address.to_canonical().is_loopback()
    }

    /// Counts a connection, and says whether it is within the limit.
    pub(super) fn admits(&mut self, address: IpAddr, now: Instant) -> bool {
        if now.duration_since(self.swept) >= self.limit.period {
            self.rates.retain(|_, rate| rate.tat > Some(now));
            self.swept = now;
        }
        self.rates.entry(network_of(address)).or_default().check_and_modify_at(&self.limit, now, 1).is_ok()
    }
}

/// An IPv6 host can choose the low 64 bits of its address freely.
fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use bandolier::items::Catalog;
    use bandolier::{Rules, TICK};
    use bandolier_world::Game;

    use super::*;
    use crate::quic::{Dialer, Identity, Listener, Pins};
    use crate::{Client, Login, Server, ServerConfig};

    fn admitted(limiter: &mut ConnectionLimiter, now: Instant, address: impl Fn(u32) -> String) -> usize {
        (0..100).filter(|&n| limiter.admits(address(n).parse().unwrap(), now)).count()
    }

    #[test]
    fn each_address_gets_sixty_connections_a_minute() {
        let start = Instant::now();
        let (mut limiter, after) = (ConnectionLimiter::new(start), |seconds| start + Duration::from_secs(seconds));
        assert_eq!(admitted(&mut limiter, start, |_| "192.0.2.1".into()), 60);
        assert_eq!(admitted(&mut limiter, start, |_| "192.0.2.2".into()), 60);
        assert_eq!(admitted(&mut limiter, after(10), |_| "::ffff:192.0.2.1".into()), 10);
        assert_eq!(admitted(&mut limiter, after(71), |_| "192.0.2.1".into()), 60);
        assert_eq!(limiter.rates.len(), 1, "the address that stayed away is forgotten");
    }

    #[test]
    fn an_ipv6_network_is_one_address() {
        let (mut limiter, now) = (ConnectionLimiter::new(Instant::now()), Instant::now());
        assert_eq!(admitted(&mut limiter, now, |n| format!("2001:db8::{n}")), 60);
        assert_eq!(admitted(&mut limiter, now, |n| format!("2001:db8:1:{n}::1")), 100);
    }

    #[test]
    fn only_loopback_is_exempt() {
        let exempt = |address: &str| ConnectionLimiter::new(Instant::now()).exempts(address.parse().unwrap());
        assert_eq!(["127.0.0.1", "::1", "::ffff:127.0.0.1", "192.0.2.1"].map(exempt), [true, true, true, false]);
    }

    #[test]
    fn the_connection_past_the_limit_is_told_why() {
        let (now, identity) = (Instant::now(), Identity::from_seed([0; 32]));
        // One an hour, so that a slow machine doesn't earn another.
        let limiter = ConnectionLimiter {
            exempts_loopback: false,
            limit: RateLimit::new(1, Duration::from_secs(3600)),
            ..ConnectionLimiter::new(now)
        };
        let mut listener = Listener::bind_with_limiter(limiter, ([127, 0, 0, 1], 0).into(), &identity).unwrap();
        let mut game = Game::new(Catalog::default(), Rules::standard());
        let mut server = Server::new(&game, ServerConfig::default());
        let dialer = Dialer::new(&listener.local_addr().to_string(), Pins::in_memory()).unwrap();

        let [last, excess] = [(); 2].map(|()| {
            let (mut connection, mut client) = (dialer.dial(&identity), <Client>::new(Login::new("Ash")));
            while client.session().is_none() && client.ended().is_none() {
                listener.receive(&mut server);
                server.feed(&mut game);
                game.tick();
                server.publish(&game, &mut listener);
                connection.receive(&mut client);
                std::thread::sleep(TICK);
            }
            client.ended().map(ToString::to_string)
        });
        assert_eq!(last, None);
        assert!(excess.as_ref().unwrap().contains("try again in a minute"), "{excess:?}");
    }
}
