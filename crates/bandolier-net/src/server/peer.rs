//! What the server keeps for each connected player.

use bandolier::support::IdMap;
use bandolier::{Button, Command, Event, Phase, PlayerId, Refusal, Tick, Ticks};

use super::channel::MessageChannel;
use super::inputs::{InputQueue, action_limit, cost};
use super::regions::View;
use super::rewind::Rewind;
use super::token_bucket::TokenBucket;
use super::{Feed, InputOf};
use crate::wire::inputs::{Input, InputHeader, holds_own_useable};
use crate::wire::messages::{EventOrder, Record};
use crate::wire::region::Region;
use crate::wire::{self, Malformed, Reader};
use crate::{Authority, ConnectionId, Goodbye, MAX_DATAGRAM, PlayerInput, Replica, ServerConfig};

/// How long a client may send nothing, or read nothing of what it is sent.
const TIMEOUT: Ticks = Ticks(750);
/// The same before its first datagram, while it fetches and loads the items.
const LOADING_TIMEOUT: Ticks = Ticks(3000);
/// More datagrams than this between two ticks are not read. Each repeats the last, so nothing is lost.
const DATAGRAMS_PER_TICK: u8 = 16;
/// How long a client whose inputs are late keeps moving as it last did.
const COAST: Ticks = Ticks(5);
/// Messages that may be unread, so that reading one now and then is not enough. Loading leaves fewer than this.
const MAX_UNREAD: u64 = 1600;
/// The setup and the welcome.
const GREETING_MESSAGES: u64 = 2;

pub(super) struct Peer<R: Replica> {
    pub(super) connection: ConnectionId,
    pub(super) player: PlayerId,
    pub(super) inputs: InputQueue<R::Steer>,
    pub(super) channel: MessageChannel,
    /// The region at the centre of its view, and all the regions in that view. It has none until its first update.
    pub(super) view: Option<Region>,
    pub(super) regions: View,
    /// Updates for which its first view has been put off, because describing it would have made a tick too long.
    pub(super) view_delay: u8,
    /// Records for this client alone, since its last update.
    private: Vec<u8>,
    /// The age that applies at the end of `private`.
    private_age: u8,
    pub(super) dirty: Dirty,
    /// Whether its player has a wound that others will hear of later.
    pub(super) is_wounded: bool,
    /// Whether it is sent to on odd ticks or on even ones.
    on_odd_ticks: bool,
    /// Where the next turn through a crowd's distant poses starts.
    pub(super) pose_cursor: usize,
    /// Bytes by which recent updates went over the budget, and which poses make up for.
    pub(super) budget_debt: usize,
    pub(super) messages_sent: u64,
    messages_read: u64,
    action_limit: TokenBucket,
    /// Whether the primary and the secondary button have been pressed, and not released since.
    is_down: [bool; 2],
    rewind: Rewind,
    datagrams: u8,
    /// `None` until its first datagram.
    silent_for: Option<Ticks>,
    unread_for: Ticks,
    starved_for: Ticks,
}

/// How much of its player's own state has changed, and must go in a client's next update.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dirty {
    Nothing,
    Status,
    Belongings,
}

impl<R: Replica> Peer<R> {
    pub(super) fn new(connection: ConnectionId, player: PlayerId, config: &ServerConfig) -> Self {
        Self {
            connection,
            player,
            inputs: InputQueue::new(),
            channel: MessageChannel::new(config.requests_per_second),
            view: None,
            regions: View::new(),
            view_delay: 0,
            private: Vec::new(),
            private_age: 0,
            dirty: Dirty::Belongings,
            is_wounded: false,
            on_odd_ticks: player.0 % 2 == 1,
            pose_cursor: 0,
            budget_debt: 0,
            messages_sent: GREETING_MESSAGES,
            messages_read: 0,
            action_limit: action_limit(),
            is_down: [false; 2],
            rewind: Rewind::default(),
            datagrams: 0,
            silent_for: None,
            unread_for: Ticks(0),
            starved_for: Ticks(0),
        }
    }

    pub(super) fn receive(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        if bytes.len() > MAX_DATAGRAM {
            return Err(Malformed);
        }
        if self.datagrams == DATAGRAMS_PER_TICK {
            return Ok(());
        }
        self.datagrams += 1;
        self.silent_for = Some(Ticks(0));
        let mut reader = Reader(bytes);
        let InputHeader { first, messages_read } = reader.read()?;
        if messages_read > self.messages_sent {
            return Err(Malformed);
        }
        if messages_read > self.messages_read {
            (self.messages_read, self.unread_for) = (messages_read, Ticks(0));
        }
        self.inputs.receive(first, reader)
    }

    /// Counts a tick against its time limits, and says if one has run out.
    pub(super) fn advance_timeouts(&mut self) -> Option<Goodbye> {
        self.datagrams = 0;
        if self.channel.is_overflowing() {
            return Some(Goodbye::TooSlow);
        }
        if self.messages_read < self.messages_sent {
            self.unread_for.0 += 1;
        }
        let Some(silent_for) = &mut self.silent_for else {
            return (self.unread_for > LOADING_TIMEOUT).then_some(Goodbye::TimedOut);
        };
        silent_for.0 += 1;
        if *silent_for > TIMEOUT {
            return Some(Goodbye::TimedOut);
        }
        (self.unread_for > TIMEOUT || self.messages_sent - self.messages_read > MAX_UNREAD).then_some(Goodbye::TooSlow)
    }

    /// Whether it is sent an update on this tick. Half of the clients are on each.
    pub(super) fn is_due(&self, tick: Tick) -> bool {
        self.on_odd_ticks == (tick.0 % 2 == 1)
    }

    /// Queues an event of `tick` for this client alone.
    pub(super) fn queue_event(&mut self, tick: Tick, order: EventOrder, event: Event) {
        let age = u8::from(!self.is_due(tick));
        if std::mem::replace(&mut self.private_age, age) != age {
            wire::write(&mut self.private, &Record::<()>::Age(age));
        }
        wire::write(&mut self.private, &Record::<()>::Event(order, event));
    }

    /// Moves the queued events into an update.
    pub(super) fn flush_events(&mut self, update: &mut Vec<u8>) {
        update.append(&mut self.private);
        self.private_age = 0;
    }

    /// Has everything sent again, as at its join.
    pub(super) fn resend_everything(&mut self) {
        (self.view, self.regions, self.dirty) = (None, View::new(), Dirty::Belongings);
    }

    /// Applies one frame. A late one delays all that follow, so the gaps between a player's presses never shrink.
    pub(super) fn feed<A: Authority<Replica = R>>(&mut self, feed: &mut Feed<'_, A, impl FnMut(&InputOf<A>)>) {
        self.action_limit.refill();
        self.inputs.measure();
        if self.inputs.is_backed_up() && !self.has_timer(feed.game) {
            for input in self.inputs.skip_idle().into_iter().flatten() {
                match input {
                    Input::Command(aim) => _ = feed.apply(PlayerInput::Command(self.player, aim)),
                    Input::View(view) => self.rewind.set_view(view),
                    Input::Respawn => {}
                }
            }
        }
        if self.apply_frame(feed) {
            self.starved_for = Ticks(0);
        } else {
            self.starved_for.0 += 1;
            if self.starved_for == COAST {
                feed.apply(PlayerInput::Steer(self.player, R::Steer::default()));
            }
        }
    }

    fn has_timer<A: Authority>(&self, game: &A) -> bool {
        game.engine().player(self.player).and_then(|it| it.hand()).is_some_and(|hand| hand.phase() != Phase::Idle)
    }

    fn apply_frame<A: Authority<Replica = R>>(&mut self, feed: &mut Feed<'_, A, impl FnMut(&InputOf<A>)>) -> bool {
        let (player, mut refusals) = (self.player, Vec::new());
        let frame = self.inputs.applied();
        let Some((steer, inputs)) = self.inputs.pop() else { return false };
        feed.apply(PlayerInput::Steer(player, steer));
        let mut inputs = inputs.peekable();
        if let Some(Input::View(view)) = inputs.next_if(|input| matches!(input, Input::View(_))) {
            self.rewind.set_view(view);
        }
        let engine = feed.game.engine();
        let rewind = self.rewind.grant(frame, engine.now(), engine.rules().max_rewind);
        if engine.player(player).is_some_and(|it| it.rewind() != rewind && holds_own_useable(it, engine.catalog())) {
            feed.apply(PlayerInput::Command(player, Command::Rewind(rewind)));
        }
        let mut has_aimed = false;
        for input in inputs {
            let is_free = match input {
                // One aim a frame is free, so that looking around never uses up the allowance for acting.
                Input::Command(Command::Aim(_)) => !std::mem::replace(&mut has_aimed, true),
                // So is the release of a press, or the limit would leave a lit grenade in the hand.
                Input::Command(Command::Release(button)) => {
                    std::mem::take(&mut self.is_down[usize::from(button != Button::Primary)])
                }
                _ => false,
            };
            // Whatever comes of it, the client has predicted something and needs to hear what.
            if !input.is_aim() {
                self.dirty = self.dirty.max(Dirty::Status);
            }
            if !is_free && !self.action_limit.try_take(cost(&input)) {
                refusals.push(Refusal::TooSoon);
                continue;
            }
            match input {
                Input::Command(Command::Aim(aim)) if aim.try_normalize().is_none() => refusals.push(Refusal::BadAim),
                Input::Command(Command::Rewind(_)) | Input::View(_) => refusals.push(Refusal::Invalid),
                Input::Command(command) => {
                    self.is_down[0] |= command == Command::Primary;
                    self.is_down[1] |= command == Command::Secondary;
                    feed.apply(PlayerInput::Command(player, command));
                }
                Input::Respawn => _ = feed.apply(PlayerInput::Respawn(player)),
            }
        }
        for refusal in refusals {
            self.queue_event(feed.game.engine().now(), EventOrder::FIRST, Event::refused(player, refusal));
        }
        true
    }
}

/// The peers, densely, and found by connection or by player.
pub(super) struct Peers<R: Replica> {
    all: Vec<Peer<R>>,
    by_connection: IdMap<ConnectionId, usize>,
    by_player: IdMap<PlayerId, usize>,
}

impl<R: Replica> Default for Peers<R> {
    fn default() -> Self {
        Self { all: Vec::new(), by_connection: IdMap::default(), by_player: IdMap::default() }
    }
}

impl<R: Replica> Peers<R> {
    pub(super) fn insert(&mut self, peer: Peer<R>) {
        self.all.push(peer);
        self.reindex(self.all.len() - 1);
    }

    pub(super) fn remove(&mut self, connection: ConnectionId) -> Option<Peer<R>> {
        let index = self.by_connection.remove(&connection)?;
        let peer = self.all.swap_remove(index);
        self.by_player.remove(&peer.player);
        self.reindex(index);
        Some(peer)
    }

    pub(super) fn get_mut(&mut self, connection: ConnectionId) -> Option<&mut Peer<R>> {
        Some(&mut self.all[*self.by_connection.get(&connection)?])
    }

    pub(super) fn of_player(&self, player: PlayerId) -> Option<&Peer<R>> {
        Some(&self.all[*self.by_player.get(&player)?])
    }

    pub(super) fn of_player_mut(&mut self, player: PlayerId) -> Option<&mut Peer<R>> {
        Some(&mut self.all[*self.by_player.get(&player)?])
    }

    pub(super) fn iter(&self) -> std::slice::Iter<'_, Peer<R>> {
        self.all.iter()
    }

    pub(super) fn iter_mut(&mut self) -> std::slice::IterMut<'_, Peer<R>> {
        self.all.iter_mut()
    }

    fn reindex(&mut self, index: usize) {
        if let Some(peer) = self.all.get(index) {
            self.by_connection.insert(peer.connection, index);
            self.by_player.insert(peer.player, index);
        }
    }
}
