//! The game as one client sees it.

use std::sync::Arc;
use std::time::Duration;

use bandolier::items::Catalog;
use bandolier::predict::Predictor;
use bandolier::{BodyId, Command, Engine, Event, Fire, GroundStack, Hand, Item, Player, PlayerId, TICK, Tick, Ticks};
use bandolier_world::World;
use glam::Vec3;

use super::frames::Frames;
use super::interpolation::{ServerClock, fade};
use super::mirror::Mirror;
use super::projectiles::Projectiles;
use crate::chat::{ChatLine, ChatRequest};
use crate::wire::inputs::{Input, Sequence};
use crate::wire::region::Region;
use crate::{ClientMailbox, Message, MessageError, Protocol, RemotePlayer, Replica, ShownProjectile};

/// The share by which a client's ticks are shortened or stretched to fill or drain its queue on the server.
const DILATION: f32 = 0.04;
/// The fewest frames that should wait on the server: the one to apply, and a few to ride out jitter.
const WANTED_SPARE: std::ops::RangeInclusive<u8> = 2..=4;

/// The game as one client sees it: its own player predicted, and everything else as the server last told.
#[derive(Debug)]
pub struct Session<R: Replica = World> {
    pub(super) predictor: Predictor,
    pub(super) mirror: Mirror<R>,
    pub(super) projectiles: Projectiles,
    pub(super) frames: Frames<R>,
    pub(super) clock: ServerClock,
    pub(super) view: Region,
    pub(super) own: OwnBody<R>,
    pub(super) link: LinkState,
    pub(super) stats: Stats,
    pub(super) mailbox: ClientMailbox,
    /// Events since the last tick, and those of the last tick.
    pub(super) pending_events: Vec<Event>,
    events: Vec<Event>,
    changed_bodies: Vec<BodyId>,
}

#[derive(Debug)]
pub(super) struct OwnBody<R: Replica> {
    pub(super) steer: R::Steer,
    /// `None` until the first datagram.
    pub(super) motion: Option<R::Motion>,
    pub(super) error: Vec3,
    /// Whether some frames were predicted at a speed that has turned out wrong, as after a death.
    pub(super) is_stale: bool,
}

/// What the server's newest datagram said.
#[derive(Debug, Default)]
pub(super) struct LinkState {
    pub(super) tick: Option<Tick>,
    pub(super) applied: Sequence,
    pub(super) spare: u8,
}

/// How a connection is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Input frames made so far.
    pub frames: u64,
    /// How far the prediction is ahead of the server's newest word: the round trip plus the server's queue.
    pub prediction: Ticks,
    /// Times that the server had the player's body somewhere other than predicted, as after a blast, a death, a respawn
    /// or a late frame.
    pub corrections: u64,
    /// Ticks of the server for which no input frame had arrived, because the link or this machine stalled.
    pub late_ticks: u64,
    /// Things, events and messages that were left out, because the server's game gave them a value such as NaN.
    pub skipped: u64,
}

impl<R: Replica> Session<R> {
    pub(super) fn new(predictor: Predictor, world: R, protocol: Protocol) -> Self {
        Self {
            mailbox: ClientMailbox::new(protocol, predictor.engine().catalog().len()),
            predictor,
            mirror: Mirror::new(world),
            projectiles: Projectiles::default(),
            frames: Frames::new(),
            clock: ServerClock::default(),
            view: Region::Everywhere,
            own: OwnBody { steer: R::Steer::default(), motion: None, error: Vec3::ZERO, is_stale: false },
            link: LinkState::default(),
            stats: Stats::default(),
            pending_events: Vec::new(),
            events: Vec::new(),
            changed_bodies: Vec::new(),
        }
    }

    /// Queues a command for the next tick. The server applies it once, or refuses it with an event.
    pub fn submit(&mut self, command: Command) {
        self.frames.queue(Input::Command(command));
    }

    /// Sets how the player moves, until the next call.
    pub fn steer(&mut self, steer: R::Steer) {
        self.own.steer = steer;
    }

    /// Whether other characters and projectiles move on this client, as they do at first. If not, they go stale.
    ///
    /// It is for a client that looks at nothing, such as a bot in a load test: moving a crowd is most of a client's work.
    /// The server sends and decides just the same. A projectile that was held still stays that far behind.
    pub fn set_watching(&mut self, is_watching: bool) {
        self.mirror.is_watching = is_watching;
    }

    /// Asks to live again.
    pub fn respawn(&mut self) {
        self.frames.queue(Input::Respawn);
    }

    /// Sends a line of [`chat`](crate::chat).
    pub fn say(&mut self, text: &str) -> Result<(), MessageError> {
        self.mailbox.request(&ChatRequest(text.to_owned()))
    }

    /// The lines of chat that came just before the last tick. The next tick replaces them.
    pub fn chat(&self) -> impl Iterator<Item = &ChatLine> {
        self.mailbox.notices()
    }

    /// Sends one of the game's own requests, as [`ClientMailbox::request`] does.
    pub fn request<T: Message>(&mut self, request: &T) -> Result<(), MessageError> {
        self.mailbox.request(request)
    }

    /// The game's own notices of the last tick, as [`ClientMailbox::notices`] gives them.
    #[track_caller]
    pub fn notices<T: Message>(&self) -> impl Iterator<Item = &T> {
        self.mailbox.notices()
    }

    /// The game's own state, as [`ClientMailbox::state`] gives it.
    #[track_caller]
    pub fn state<T: Message>(&self) -> Option<&T> {
        self.mailbox.state()
    }

    /// Whether the last tick set, changed or removed that state.
    #[track_caller]
    pub fn state_changed<T: Message>(&self) -> bool {
        self.mailbox.state_changed::<T>()
    }

    /// The game's own messages, as one value that doesn't depend on the type of the world.
    pub fn mailbox(&self) -> &ClientMailbox {
        &self.mailbox
    }

    /// The same, for sending.
    pub fn mailbox_mut(&mut self) -> &mut ClientMailbox {
        &mut self.mailbox
    }

    /// Whether the server has applied everything that was submitted or requested.
    pub fn is_caught_up(&self) -> bool {
        self.frames.is_drained(self.link.applied) && self.mailbox.is_drained()
    }

    /// What happened in the last tick, and what the server told of just before it. Each event comes once.
    ///
    /// Read them after each [`Client::tick`](crate::Client::tick), not once a frame: the next tick replaces them.
    ///
    /// The events of the player's own hand, from `Equipped` to `PutAway` and with a predicted useable's signals, come as soon as they are predicted, in the
    /// order that the server gives them. All others come when the server tells of them, in its order too.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The player's seat.
    pub fn id(&self) -> PlayerId {
        self.player().id()
    }

    /// The player as the server last described them: inventory, open chest, outfit, life and flash are never predicted.
    pub fn player(&self) -> &Player {
        self.predictor.confirmed()
    }

    /// The player's predicted hand. Its times are on the clock of [`engine`](Self::engine).
    pub fn hand(&self) -> Option<&Hand> {
        self.predictor.predicted().hand()
    }

    /// The held item with its predicted state, such as the rounds that are left in a magazine.
    pub fn held_item(&self) -> Option<&Item> {
        Some(&self.predictor.predicted().inventory().get(self.hand()?.stack())?.stack.item)
    }

    /// The player's predicted motion, once the server has sent one.
    pub fn motion(&self) -> Option<&R::Motion> {
        self.own.motion.as_ref()
    }

    /// Where to draw the player and put the camera: the predicted feet, with any correction still fading out.
    pub fn position(&self) -> Vec3 {
        let told = || Some(self.world().pose(self.player().body()?)?.position);
        self.motion().map(|motion| R::position(motion) + self.own.error).or_else(told).unwrap_or_default()
    }

    /// The server's items. A reload replaces them, and every id keeps its meaning.
    pub fn catalog(&self) -> &Arc<Catalog> {
        self.engine().catalog()
    }

    /// An engine that holds the predicted player and the buildables in view, for `ChargeSight` and `trajectory`.
    pub fn engine(&self) -> &Engine {
        self.predictor.engine()
    }

    /// The bodies in view, with other characters and moving bodies at their interpolated poses.
    pub fn world(&self) -> &R {
        &self.mirror.world
    }

    /// The same, for adding what the server doesn't send, such as a level that both ends have on disk.
    pub fn world_mut(&mut self) -> &mut R {
        &mut self.mirror.world
    }

    /// The bodies that came, went, moved or changed along with [`events`](Self::events), other than by walking, once each.
    pub fn changed_bodies(&self) -> &[BodyId] {
        &self.changed_bodies
    }

    /// The other players in view.
    pub fn others(&self) -> impl Iterator<Item = &RemotePlayer> {
        self.mirror.players.values().filter(|player| player.id != self.id())
    }

    /// The name of a player in view, this one included.
    pub fn name(&self, player: PlayerId) -> Option<&str> {
        Some(&self.mirror.players.get(&player)?.name)
    }

    /// The stacks on the ground in view.
    pub fn ground(&self) -> impl ExactSizeIterator<Item = &GroundStack> {
        self.mirror.ground.values().map(|(_, ground)| ground)
    }

    /// The fires in view. Their times are on the clock of [`server_tick`](Self::server_tick).
    pub fn fires(&self) -> impl ExactSizeIterator<Item = &Fire> {
        self.mirror.fires.values().map(|(_, fire)| fire)
    }

    /// The projectiles in view, smoke included.
    pub fn projectiles(&self) -> impl ExactSizeIterator<Item = &ShownProjectile> {
        self.projectiles.iter()
    }

    /// The server's tick, as of the news that is arriving now. Fuses, flashes and others' hands are on this clock.
    pub fn server_tick(&self) -> Tick {
        self.clock.now
    }

    /// How the connection is doing.
    pub fn stats(&self) -> Stats {
        Stats { frames: self.frames.next().0, ..self.stats }
    }

    pub(super) fn tick_interval(&self) -> Duration {
        if self.link.spare < *WANTED_SPARE.start() {
            TICK.mul_f32(1.0 - DILATION)
        } else if self.link.spare > *WANTED_SPARE.end() {
            TICK.mul_f32(1.0 + DILATION)
        } else {
            TICK
        }
    }

    pub(super) fn tick(&mut self) {
        // First, so that the frame acts on other bodies where the player saw them.
        let body = self.player().body();
        self.own.error = fade(self.own.error);
        self.predict_frame(body);
        self.clock.advance();
        self.mirror.advance(&self.clock, body, self.predictor.engine().catalog());
        self.mirror.advance_movers(&self.clock, |body, position| {
            // A detonator aims at a charge where it is shown.
            if let Some(mut placed) = self.predictor.engine().placed(body).cloned() {
                placed.at = position;
                self.predictor.set_placed(body, Some(placed));
            }
        });
        self.drop_mispredicted_throws();
        if self.mirror.is_watching {
            self.projectiles.advance(&self.predictor, &self.mirror.world, &mut self.pending_events);
        }

        self.mailbox.tick();
        self.events.clear();
        std::mem::swap(&mut self.events, &mut self.pending_events);
        self.changed_bodies.clear();
        std::mem::swap(&mut self.changed_bodies, &mut self.mirror.changed);
        self.changed_bodies.sort_unstable();
        self.changed_bodies.dedup();
    }

    pub(super) fn write_inputs(&self, messages_read: u64, bytes: &mut Vec<u8>) {
        self.frames.write(messages_read, bytes);
    }
}
