//! Puts together each client's message and datagram, mostly by copying what its regions have already encoded.

use std::ops::Range;
use std::sync::Arc;

use bandolier::predict::OwnerUpdate;
use bandolier::{Player, TICK_SECONDS};
use glam::Vec3;

use super::datagram::Packer;
use super::peer::{Owed, Peer, Peers};
use super::regions::{News, RegionIndex, Regions, View};
use super::replicate::{Replicator, describe};
use crate::wire;
use crate::wire::messages::{Record, SnapshotHeader, Thing, UpdateHeader};
use crate::wire::region::Region;
use crate::{Authority, ConnectionId, MAX_DATAGRAM, Outbox, Replica, ServerConfig};

/// Bytes of poses that a datagram has room for however large its message is: about a dozen characters.
const MIN_POSE_BYTES: usize = 120;
/// Budgets of one update that later ones make up for. More would let one crowded view thin out poses for seconds.
const MAX_OVERDRAFT: usize = 4;

/// A client that is due this tick, and the view that it is moving to, if it is.
struct Due<'a, R: Replica> {
    peer: &'a mut Peer<R>,
    player: &'a Player,
    motion: Option<R::Motion>,
    new_view: Option<Box<(Region, View)>>,
}

pub(super) fn send<A: Authority>(
    game: &A,
    replicator: &mut Replicator<A::Replica>,
    peers: &mut Peers<A::Replica>,
    config: &ServerConfig,
    outbox: &mut dyn Outbox,
) {
    let tick = replicator.regions.tick;
    let mut due = Vec::with_capacity(peers.iter().len().div_ceil(2));
    for peer in peers.iter_mut().filter(|peer| peer.is_due(tick)) {
        let Some(player) = game.engine().player(peer.player) else { continue };
        let motion = player.body().and_then(|body| game.motion(body));
        let motion = motion.filter(|motion| wire::is_sane(motion, game.engine().catalog().len()));
        let view = peer.view.unwrap_or(Region::Everywhere);
        let center = motion.map(|it| view.following(A::Replica::position(&it), replicator.regions.width));
        let new_view = center.filter(|&center| center != view).map(|center| {
            let regions: View = center.view().map(|region| replicator.regions.index(region)).collect();
            for &region in regions.iter().filter(|region| !peer.regions.contains(region)) {
                replicator.regions.refresh_archive(region, |bytes, thing| describe(game, thing, bytes));
            }
            Box::new((center, regions))
        });
        due.push(Due { peer, player, motion, new_view });
    }

    let budget = (config.bytes_per_second as f32 * 2.0 * TICK_SECONDS) as usize;
    let regions = &replicator.regions;
    let builder = || Builder { game, regions, budget, bytes: Vec::new(), packer: Packer::new(regions) };
    let share = due.len().div_ceil(config.threads.max(1)).max(1);
    let mut shares = due.chunks_mut(share);
    let first = shares.next().unwrap_or_default();
    if shares.len() == 0 {
        return builder().build_all(first, outbox);
    }
    std::thread::scope(|scope| {
        let build_apart = |share| {
            scope.spawn(move || {
                let mut held = Held::default();
                builder().build_all(share, &mut held);
                held
            })
        };
        let others: Vec<_> = shares.map(build_apart).collect();
        builder().build_all(first, outbox);
        for other in others {
            other.join().expect("building packets should not panic").pass_on(outbox);
        }
    });
}

struct Builder<'a, A> {
    game: &'a A,
    regions: &'a Regions,
    /// Bytes for one message and one datagram together.
    budget: usize,
    bytes: Vec<u8>,
    packer: Packer<'a>,
}

impl<A: Authority> Builder<'_, A> {
    fn build_all(&mut self, due: &mut [Due<'_, A::Replica>], outbox: &mut dyn Outbox) {
        for due in due {
            let header = UpdateHeader { tick: self.regions.tick, applied: due.peer.inputs.applied() };
            let message_len = if self.message(due, header) {
                due.peer.messages_sent += 1;
                outbox.message(due.peer.connection, self.bytes.as_slice().into());
                self.bytes.len()
            } else {
                0
            };
            self.datagram(due, header, message_len);
            outbox.datagram(due.peer.connection, &self.bytes);
        }
    }

    /// Returns whether there is anything to say.
    fn message(&mut self, Due { peer, player, new_view, .. }: &mut Due<'_, A::Replica>, header: UpdateHeader) -> bool {
        self.bytes.clear();
        wire::write(&mut self.bytes, &header);
        let empty = self.bytes.len();
        let [earlier, latest] = &self.regions.news;
        wire::write(&mut self.bytes, &Record::<()>::Age(1));
        if self.copy_news(earlier, peer) {
            wire::write(&mut self.bytes, &Record::<()>::Age(0));
        } else {
            self.bytes.truncate(empty);
        }
        self.copy_news(latest, peer);
        if let Some((center, regions)) = new_view.take().map(|view| *view) {
            if peer.view.is_none() {
                wire::write(&mut self.bytes, &Record::<()>::Reset);
            }
            wire::write(&mut self.bytes, &Record::<()>::View(center));
            // A client flies a projectile as soon as it hears of it, so it needs the walls first.
            for projectiles in [false, true] {
                for &region in regions.iter().filter(|region| !peer.regions.contains(region)) {
                    self.describe_region(region, projectiles);
                }
            }
            (peer.view, peer.regions) = (Some(center), regions);
        }
        peer.flush_events(&mut self.bytes);
        peer.channel.flush(&mut self.bytes);
        match std::mem::replace(&mut peer.owes, Owed::Nothing) {
            Owed::Nothing => {}
            owed => {
                wire::write(&mut self.bytes, &Record::<()>::Owner(OwnerUpdate::new(player, owed == Owed::Belongings)))
            }
        }
        self.bytes.len() > empty
    }

    /// Returns whether there was any.
    fn copy_news(&mut self, news: &News, peer: &Peer<A::Replica>) -> bool {
        let start = self.bytes.len();
        for &region in &peer.regions {
            for arrival in news.arrivals.get(region) {
                if !peer.view.is_some_and(|view| view.sees(arrival.from)) {
                    self.bytes.extend_from_slice(news.bytes(arrival.bytes));
                }
            }
            let records = news.records.get(region);
            if !records.is_empty() {
                self.bytes.extend_from_slice(records);
            }
        }
        self.bytes.len() > start
    }

    /// Describes a region's projectiles, or everything else in it.
    fn describe_region(&mut self, region: RegionIndex, projectiles: bool) {
        let start = self.bytes.len();
        wire::write(&mut self.bytes, &Record::<()>::In(self.regions.name(region)));
        let empty = self.bytes.len();
        if !projectiles {
            self.bytes.extend_from_slice(self.regions.archive(region));
        }
        for thing in self.regions.lively(region).filter(|thing| matches!(thing, Thing::Projectile(_)) == projectiles) {
            describe(self.game, thing, &mut self.bytes);
        }
        if self.bytes.len() == empty {
            self.bytes.truncate(start);
        }
    }

    fn datagram(
        &mut self,
        Due { peer, player, motion, .. }: &mut Due<'_, A::Replica>,
        update: UpdateHeader,
        message_len: usize,
    ) {
        self.bytes.clear();
        let (queued, spare) = (peer.inputs.len(), peer.inputs.spare());
        wire::write(&mut self.bytes, &SnapshotHeader { update, queued, spare, motion: *motion });
        let from = motion.as_ref().map_or(Vec3::ZERO, A::Replica::position);
        self.packer.cues(&peer.regions, peer.player, from, &mut self.bytes);
        let spent = peer.overdraft + message_len;
        let room = self.budget.saturating_sub(spent + self.bytes.len()).max(MIN_POSE_BYTES);
        let end = MAX_DATAGRAM.min(self.bytes.len() + room);
        self.packer.gather_poses(&peer.regions, player.body(), from);
        self.packer.poses(&mut peer.pose_cursor, &mut self.bytes, end);
        let most = self.budget.saturating_mul(MAX_OVERDRAFT);
        peer.overdraft = (spent + self.bytes.len()).saturating_sub(self.budget).min(most);
    }
}

/// Packets that another thread has built, waiting for the one that has the outbox.
#[derive(Default)]
struct Held {
    messages: Vec<(ConnectionId, Arc<[u8]>)>,
    datagrams: Vec<(ConnectionId, Range<usize>)>,
    bytes: Vec<u8>,
}

impl Held {
    fn pass_on(self, outbox: &mut dyn Outbox) {
        self.messages.into_iter().for_each(|(to, message)| outbox.message(to, message));
        self.datagrams.into_iter().for_each(|(to, range)| outbox.datagram(to, &self.bytes[range]));
    }
}

impl Outbox for Held {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        self.messages.push((to, bytes));
    }

    fn datagram(&mut self, to: ConnectionId, bytes: &[u8]) {
        self.datagrams.push((to, self.bytes.len()..self.bytes.len() + bytes.len()));
        self.bytes.extend_from_slice(bytes);
    }

    fn close(&mut self, _: ConnectionId, _: &crate::Goodbye) {}
}
