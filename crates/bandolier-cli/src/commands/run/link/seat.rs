//! One scripted player behind a client.

use std::collections::VecDeque;

use bandolier::{Account, Event, Player, PlayerId, Tick, Vec3};
use bandolier_net::memory::Network;
use bandolier_net::{ConnectionId, Goodbye, Login, Session};
use bandolier_world::scenario::Script;
use bandolier_world::{Game, Input};

pub(super) struct Seat {
    pub(super) player: PlayerId,
    /// Commands that have been sent and that the game has not been given.
    pub(super) in_transit: u64,
    account: Account,
    state: State,
    /// The player's place in the script. It stands still while they connect, so their steps keep their spacing.
    clock: Tick,
    /// Steps that are due, behind one that connects.
    due: VecDeque<Input>,
    /// What happens at the server. Each waits until the frames that were made before it have been applied.
    errands: VecDeque<(u64, Errand)>,
    finishing: bool,
    done: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Offline,
    /// With the connection, once it has been opened.
    Connecting(Option<ConnectionId>),
    Online(ConnectionId),
}

enum Errand {
    /// Something that no client can ask for.
    Apply(Input),
    Connect,
    Disconnect(ConnectionId),
    Finish,
}

impl Seat {
    pub(super) fn new(player: &Player) -> Self {
        let mut seat = Self {
            player: player.id(),
            in_transit: 0,
            account: player.account(),
            state: State::Offline,
            clock: Tick(0),
            due: VecDeque::new(),
            errands: VecDeque::new(),
            finishing: false,
            done: false,
        };
        if player.body().is_some() {
            seat.errands.push_back((0, Errand::Connect));
            seat.state = State::Connecting(None);
        }
        seat
    }

    pub(super) fn is_connecting(&self) -> bool {
        matches!(self.state, State::Connecting(_))
    }

    /// Whether the server has had all that the player does.
    pub(super) fn is_done(&self) -> bool {
        self.done
    }

    pub(super) fn connection(&self) -> Option<ConnectionId> {
        match self.state {
            State::Offline => None,
            State::Connecting(connection) => connection,
            State::Online(connection) => Some(connection),
        }
    }

    /// Ends the connection, once what has been sent over it has arrived.
    pub(super) fn kick(&mut self, network: &Network) {
        if let Some(connection) = self.connection() {
            let frames = network.session(connection).map_or(0, |session| session.stats().frames);
            self.errands.push_back((frames, Errand::Disconnect(connection)));
            self.state = State::Offline;
        }
    }

    /// Takes the steps of the input frame that the player's client is about to make.
    pub(super) fn act(&mut self, session: &mut Session, script: &mut Script, game: &Game) {
        let (State::Online(_), Some(feet)) = (self.state, session.motion().map(|motion| motion.position)) else {
            return;
        };
        self.take_steps(Some(session), feet, script, game);
    }

    /// The same for a player without a client, for whom each tick of the server counts as a frame.
    pub(super) fn act_offline(&mut self, script: &mut Script, game: &Game) {
        if self.state == State::Offline {
            self.take_steps(
                None,
                game.character(self.player).map_or(Vec3::ZERO, |it| it.motion.position),
                script,
                game,
            );
        }
    }

    /// Runs the errands whose turn has come, and notices when a connection has been made.
    pub(super) fn attend(&mut self, network: &mut Network, refusals: &mut Vec<Event>) {
        let player = self.player;
        let applied = network.server.frames_applied(player).unwrap_or(u64::MAX);
        while let Some((_, errand)) = self.errands.pop_front_if(|(frames, _)| *frames <= applied) {
            match errand {
                Errand::Apply(input) => {
                    refusals.extend(network.game.apply(input).err().map(|reason| Event::refused(player, reason)));
                }
                Errand::Connect => {
                    let login = Login::new(network.game.name(player));
                    self.state = State::Connecting(Some(network.connect(self.account, login)));
                }
                Errand::Disconnect(connection) => network.server.disconnect(connection, Goodbye::Left),
                Errand::Finish => self.done = true,
            }
        }
        if let State::Connecting(Some(connection)) = self.state
            && network.session(connection).is_some_and(|session| session.motion().is_some())
        {
            self.state = State::Online(connection);
        }
    }

    fn take_steps(&mut self, mut session: Option<&mut Session>, feet: Vec3, script: &mut Script, game: &Game) {
        let frames = session.as_ref().map_or(0, |session| session.stats().frames);
        self.due.extend(script.inputs(self.player, self.clock, feet, game));
        while let Some(input) = self.due.pop_front() {
            self.in_transit += u64::from(matches!(&input, Input::Command(_, command) if super::is_counted(command)));
            match (input, session.as_deref_mut(), self.state) {
                (Input::Command(_, command), Some(session), _) => session.submit(command),
                (Input::Steer(_, steer), Some(session), _) => session.steer(steer),
                (Input::Respawn(_), Some(session), _) => session.respawn(),
                (Input::Join(..), ..) => {
                    self.state = State::Connecting(None);
                    return self.errands.push_back((frames, Errand::Connect));
                }
                (Input::Leave(_), _, State::Online(connection)) => {
                    (self.state, session) = (State::Offline, None);
                    self.errands.push_back((frames, Errand::Disconnect(connection)));
                }
                (other, ..) => self.errands.push_back((frames, Errand::Apply(other))),
            }
        }
        // A frame holds only so many requests, and the rest go in later ones.
        if self.clock >= script.last_tick() && !self.finishing && session.is_none_or(|it| it.is_caught_up()) {
            self.finishing = true;
            self.errands.push_back((frames, Errand::Finish));
        }
        self.clock = self.clock.next();
    }
}
