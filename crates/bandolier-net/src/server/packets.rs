//! Puts together each client's message and datagram, mostly by copying what its regions have already encoded.

use std::ops::Range;
use std::sync::Arc;

use bandolier::predict::OwnerUpdate;
use bandolier::{Player, TICK_SECONDS};
use glam::Vec3;

use super::peer::{Dirty, Peer, Peers};
use super::regions::{Delta, RegionIndex, Regions, View};
use super::replicate::{Replicator, describe};
use super::snapshot::SnapshotPacker;
use crate::wire;
use crate::wire::messages::{Entity, Record, SnapshotHeader, UpdateHeader};
use crate::wire::region::Region;
use crate::{Authority, ConnectionId, MAX_DATAGRAM, Outbox, Replica, ServerConfig};

/// Bytes of poses that a datagram has room for however large its message is: about a dozen characters.
const MIN_POSE_BYTES: usize = 120;
/// The most that later snapshots repay of an update that went over its budget, in budgets. With more, entering one
/// crowded region would thin out poses for seconds.
const MAX_BUDGET_DEBT: usize = 4;
/// Once a tick has described this many entities, which takes a few milliseconds, joiners wait for another.
const DESCRIPTIONS_PER_TICK: usize = 5000;
/// The most updates that a joiner waits for: a second. A view that keeps changing might otherwise never be ready.
const MAX_VIEW_DELAY: u8 = 25;

/// A client that is due this tick, and the view that it is moving to, if it is.
struct Recipient<'a, R: Replica> {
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
    let mut recipients = Vec::with_capacity(peers.iter().len().div_ceil(2));
    let mut described = 0;
    for peer in peers.iter_mut().filter(|peer| peer.is_due(tick)) {
        let Some(player) = game.engine().player(peer.player) else { continue };
        let motion = player.body().and_then(|body| game.motion(body));
        let motion = motion.filter(|motion| wire::is_sane(motion, game.engine().catalog().len()));
        let view = peer.view.unwrap_or(Region::Everywhere);
        let center = motion.map(|it| view.following(A::Replica::position(&it), replicator.regions.width));
        let center = center.filter(|&center| center != view);
        let new_view =
            center.map(|center| Box::new((center, center.view().map(|it| replicator.regions.index(it)).collect())));
        if let Some((_, regions)) = new_view.as_deref()
            && !prepare_view(game, &mut replicator.regions, peer, regions, &mut described)
        {
            continue;
        }
        recipients.push(Recipient { peer, player, motion, new_view });
    }

    let budget = (config.bytes_per_second as f32 * 2.0 * TICK_SECONDS) as usize;
    let regions = &replicator.regions;
    let builder = || PacketBuilder { game, regions, budget, bytes: Vec::new(), packer: SnapshotPacker::new(regions) };
    let share = recipients.len().div_ceil(config.threads.max(1)).max(1);
    let mut shares = recipients.chunks_mut(share);
    let first = shares.next().unwrap_or_default();
    if shares.len() == 0 {
        return builder().build_all(first, outbox);
    }
    std::thread::scope(|scope| {
        let spawn_builder = |share| {
            scope.spawn(move || {
                let mut buffered = BufferedOutbox::default();
                builder().build_all(share, &mut buffered);
                buffered
            })
        };
        let others: Vec<_> = shares.map(spawn_builder).collect();
        builder().build_all(first, outbox);
        for other in others {
            other.join().expect("building packets should not panic").drain_into(outbox);
        }
    });
}

/// Brings the baselines of a client's new regions up to date, and counts what that and its update have to describe.
///
/// Returns false if the client is joining and has to wait. The baselines that are done by then are kept.
fn prepare_view<A: Authority>(
    game: &A,
    regions: &mut Regions,
    peer: &mut Peer<A::Replica>,
    view: &View,
    described: &mut usize,
) -> bool {
    let (may_wait, mut dynamic) = (peer.view.is_none() && peer.view_delay < MAX_VIEW_DELAY, 0);
    for &region in view.iter().filter(|region| !peer.regions.contains(region)) {
        if may_wait && *described >= DESCRIPTIONS_PER_TICK {
            peer.view_delay += 1;
            return false;
        }
        *described += regions.refresh_baseline(region, |bytes, entity| describe(game, entity, bytes));
        dynamic += regions.dynamic_entities(region).len();
    }
    (*described, peer.view_delay) = (*described + dynamic, 0);
    true
}

struct PacketBuilder<'a, A> {
    game: &'a A,
    regions: &'a Regions,
    /// Bytes for one message and one datagram together.
    budget: usize,
    bytes: Vec<u8>,
    packer: SnapshotPacker<'a>,
}

impl<A: Authority> PacketBuilder<'_, A> {
    fn build_all(&mut self, recipients: &mut [Recipient<'_, A::Replica>], outbox: &mut dyn Outbox) {
        for recipient in recipients {
            let header = UpdateHeader { tick: self.regions.tick, applied: recipient.peer.inputs.applied() };
            let message_len = if self.message(recipient, header) {
                recipient.peer.messages_sent += 1;
                outbox.message(recipient.peer.connection, self.bytes.as_slice().into());
                self.bytes.len()
            } else {
                0
            };
            self.datagram(recipient, header, message_len);
            outbox.datagram(recipient.peer.connection, &self.bytes);
        }
    }

    /// Writes the reliable update, and returns whether it has any records.
    fn message(
        &mut self,
        Recipient { peer, player, new_view, .. }: &mut Recipient<'_, A::Replica>,
        header: UpdateHeader,
    ) -> bool {
        self.bytes.clear();
        wire::write(&mut self.bytes, &header);
        let empty = self.bytes.len();
        let [earlier, latest] = &self.regions.deltas;
        wire::write(&mut self.bytes, &Record::<()>::Age(1));
        if self.copy_delta(earlier, peer) {
            wire::write(&mut self.bytes, &Record::<()>::Age(0));
        } else {
            self.bytes.truncate(empty);
        }
        self.copy_delta(latest, peer);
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
        if std::mem::take(&mut peer.is_wounded)
            && let Some((body, state)) = player.body().and_then(|body| Some((body, self.game.body(body)?)))
        {
            wire::write(&mut self.bytes, &Record::<()>::Health(body, state.health));
        }
        peer.flush_events(&mut self.bytes);
        peer.channel.flush(&mut self.bytes);
        match std::mem::replace(&mut peer.dirty, Dirty::Nothing) {
            Dirty::Nothing => {}
            dirty => {
                wire::write(&mut self.bytes, &Record::<()>::Owner(OwnerUpdate::new(player, dirty == Dirty::Belongings)))
            }
        }
        self.bytes.len() > empty
    }

    /// Copies one tick's records of the regions that a client sees, and returns whether there were any.
    fn copy_delta(&mut self, delta: &Delta, peer: &Peer<A::Replica>) -> bool {
        let start = self.bytes.len();
        for &region in &peer.regions {
            for crossing in delta.crossings.get(region) {
                if !peer.view.is_some_and(|view| view.sees(crossing.from)) {
                    self.bytes.extend_from_slice(delta.bytes(crossing.bytes));
                }
            }
            let records = delta.records.get(region);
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
            self.bytes.extend_from_slice(self.regions.baseline(region));
        }
        for entity in self
            .regions
            .dynamic_entities(region)
            .filter(|entity| matches!(entity, Entity::Projectile(_)) == projectiles)
        {
            describe(self.game, entity, &mut self.bytes);
        }
        if self.bytes.len() == empty {
            self.bytes.truncate(start);
        }
    }

    fn datagram(
        &mut self,
        Recipient { peer, player, motion, .. }: &mut Recipient<'_, A::Replica>,
        update: UpdateHeader,
        message_len: usize,
    ) {
        self.bytes.clear();
        let (queued, spare) = (peer.inputs.len(), peer.inputs.spare());
        wire::write(&mut self.bytes, &SnapshotHeader { update, queued, spare, motion: *motion });
        let from = motion.as_ref().map_or(Vec3::ZERO, A::Replica::position);
        self.packer.cues(&peer.regions, peer.player, from, &mut self.bytes);
        let spent = peer.budget_debt + message_len;
        let room = self.budget.saturating_sub(spent + self.bytes.len()).max(MIN_POSE_BYTES);
        let end = MAX_DATAGRAM.min(self.bytes.len() + room);
        self.packer.gather_poses(&peer.regions, player.body(), from);
        self.packer.poses(&mut peer.pose_cursor, &mut self.bytes, end);
        let most = self.budget.saturating_mul(MAX_BUDGET_DEBT);
        peer.budget_debt = (spent + self.bytes.len()).saturating_sub(self.budget).min(most);
    }
}

/// Packets that another thread has built, waiting for the one that has the outbox.
#[derive(Default)]
struct BufferedOutbox {
    messages: Vec<(ConnectionId, Arc<[u8]>)>,
    datagrams: Vec<(ConnectionId, Range<usize>)>,
    bytes: Vec<u8>,
}

impl BufferedOutbox {
    fn drain_into(self, outbox: &mut dyn Outbox) {
        for (to, message) in self.messages {
            outbox.message(to, message);
        }
        for (to, range) in self.datagrams {
            outbox.datagram(to, &self.bytes[range]);
        }
    }
}

impl Outbox for BufferedOutbox {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        self.messages.push((to, bytes));
    }

    fn datagram(&mut self, to: ConnectionId, bytes: &[u8]) {
        self.datagrams.push((to, self.bytes.len()..self.bytes.len() + bytes.len()));
        self.bytes.extend_from_slice(bytes);
    }

    fn close(&mut self, _: ConnectionId, _: &crate::Goodbye) {}
}
