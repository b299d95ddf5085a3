//! Puts together each client's message and datagram, mostly by copying what its regions have already encoded.

use std::ops::Range;
use std::sync::Arc;

use bandolier::predict::OwnerUpdate;
use bandolier::{BodyId, Player, TICK_SECONDS};
use glam::Vec3;

use super::peer::{Owed, Peer, Peers};
use super::regions::{EncodedPose, RegionIndex, Regions};
use super::replicate::{Replicator, describe};
use crate::wire;
use crate::wire::messages::{Record, SnapshotHeader, Thing, UpdateHeader};
use crate::wire::region::Region;
use crate::{Authority, ConnectionId, MAX_DATAGRAM, Outbox, Replica, ServerConfig};

/// Bytes of poses that a datagram has room for however large its message is: about a dozen characters.
const MIN_POSE_BYTES: usize = 120;
/// Bytes of cues in one datagram. Noises are cues, and a crowd makes many.
const MAX_CUE_BYTES: usize = 100;
const TYPICAL_POSE_BYTES: usize = 10;

/// A client that is due this tick, and the view that it is moving to, if it is.
struct Due<'a, R: Replica> {
    peer: &'a mut Peer<R>,
    player: &'a Player,
    new_view: Option<(Region, Vec<RegionIndex>)>,
}

pub(super) fn send<A: Authority>(
    game: &A,
    replicator: &mut Replicator<A::Replica>,
    peers: &mut Peers<A::Replica>,
    config: &ServerConfig,
    outbox: &mut dyn Outbox,
) {
    let odd = replicator.regions.parity() == 1;
    let mut due = Vec::with_capacity(peers.iter().len());
    for peer in peers.iter_mut().filter(|peer| peer.on_odd_ticks == odd) {
        let Some(player) = game.engine().player(peer.player) else { continue };
        let center =
            player.body().and_then(|body| replicator.region_of_walker(body)).filter(|&it| Some(it) != peer.view);
        let new_view = center.map(|center| (center, center.view().map(|it| replicator.regions.index(it)).collect()));
        due.push(Due { peer, player, new_view });
    }

    let budget = (config.bytes_per_second as f32 * 2.0 * TICK_SECONDS) as usize;
    let builder = || Builder { game, regions: &replicator.regions, budget, bytes: Vec::new(), poses: Vec::new() };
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
    poses: Vec<&'a EncodedPose>,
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
    fn message(&mut self, Due { peer, player, new_view }: &mut Due<'_, A::Replica>, header: UpdateHeader) -> bool {
        self.bytes.clear();
        wire::write(&mut self.bytes, &header);
        let empty = self.bytes.len();
        for parity in [1 - self.regions.parity(), self.regions.parity()] {
            for &region in &peer.regions {
                self.bytes.extend_from_slice(&self.regions.news(region).records[parity]);
            }
        }
        if let Some((center, regions)) = new_view.take() {
            if peer.view.is_none() {
                wire::write(&mut self.bytes, &Record::<()>::Reset);
            }
            wire::write(&mut self.bytes, &Record::<()>::View(center));
            // A client flies a projectile as soon as it hears of it, so it needs the walls first.
            for projectiles in [false, true] {
                for &region in regions.iter().filter(|region| !peer.regions.contains(region)) {
                    self.describe_region(region, |thing| matches!(thing, Thing::Projectile(_)) == projectiles);
                }
            }
            (peer.view, peer.regions) = (Some(center), regions);
        }
        self.bytes.append(&mut peer.private);
        match std::mem::replace(&mut peer.owes, Owed::Nothing) {
            Owed::Nothing => {}
            owed => {
                wire::write(&mut self.bytes, &Record::<()>::Owner(OwnerUpdate::new(player, owed == Owed::Belongings)))
            }
        }
        self.bytes.len() > empty
    }

    fn describe_region(&mut self, region: RegionIndex, wanted: impl Fn(&Thing) -> bool) {
        let mut section = Some(Record::<()>::Section(self.regions.name(region), self.regions.tick));
        for record in self.regions.members(region).filter(wanted).filter_map(|thing| describe(self.game, thing)) {
            section.take().inspect(|section| wire::write(&mut self.bytes, section));
            wire::write(&mut self.bytes, &record);
        }
    }

    fn datagram(
        &mut self,
        Due { peer, player, .. }: &mut Due<'_, A::Replica>,
        update: UpdateHeader,
        message_len: usize,
    ) {
        let motion = player.body().and_then(|body| self.game.motion(body));
        self.bytes.clear();
        let (queued, spare) = (peer.inputs.len(), peer.inputs.spare());
        wire::write(&mut self.bytes, &SnapshotHeader { update, queued, spare, motion });
        self.cues(peer);
        let room = self.budget.saturating_sub(message_len + self.bytes.len()).max(MIN_POSE_BYTES);
        let end = MAX_DATAGRAM.min(self.bytes.len() + room);
        let from = motion.as_ref().map_or(Vec3::ZERO, A::Replica::position);
        self.poses(peer, player.body(), from, end);
    }

    fn cues(&mut self, peer: &Peer<A::Replica>) {
        let count_at = self.bytes.len();
        self.bytes.push(0);
        // Animations go first: a lost one shows, and a lost noise hardly does.
        for animations in [true, false] {
            for news in peer.regions.iter().map(|&region| self.regions.news(region)) {
                for parity in [1 - self.regions.parity(), self.regions.parity()] {
                    for cue in &news.cues[parity] {
                        let bytes = self.regions.bytes(parity, &cue.bytes);
                        let fits = self.bytes.len() + bytes.len() <= count_at + MAX_CUE_BYTES;
                        if fits && cue.except.is_some() == animations && cue.except != Some(peer.player) {
                            self.bytes.extend_from_slice(bytes);
                            self.bytes[count_at] += 1;
                        }
                    }
                }
            }
        }
    }

    /// In a crowd, half the room goes to the nearest characters, and the rest take turns at the other half.
    fn poses(&mut self, peer: &mut Peer<A::Replica>, own: Option<BodyId>, from: Vec3, end: usize) {
        self.poses.clear();
        let all = peer.regions.iter().flat_map(|&region| &self.regions.news(region).poses);
        self.poses.extend(all.filter(|pose| Some(pose.body) != own));

        let nearest = end.saturating_sub(self.bytes.len()) / TYPICAL_POSE_BYTES / 2;
        let crowded = self.poses.iter().map(|pose| pose.bytes.len()).sum::<usize>() + self.bytes.len() > end;
        let mut near_limit = f32::INFINITY;
        if crowded && nearest < self.poses.len() {
            let mut distances: Vec<_> = self.poses.iter().map(|pose| pose.position.distance_squared(from)).collect();
            near_limit = *distances.select_nth_unstable_by(nearest, f32::total_cmp).1;
        }
        let is_near = |pose: &EncodedPose| pose.position.distance_squared(from) < near_limit;
        let mut append = |pose: &EncodedPose| {
            let bytes = self.regions.bytes(self.regions.parity(), &pose.bytes);
            (self.bytes.len() + bytes.len() <= end).then(|| self.bytes.extend_from_slice(bytes)).is_some()
        };
        for pose in self.poses.iter().filter(|pose| is_near(pose)) {
            append(pose);
        }
        for _ in 0..if crowded { self.poses.len() } else { 0 } {
            let pose = self.poses[peer.pose_cursor % self.poses.len()];
            if !is_near(pose) && !append(pose) {
                break;
            }
            peer.pose_cursor = (peer.pose_cursor + 1) % self.poses.len();
        }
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
