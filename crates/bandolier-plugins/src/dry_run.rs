//! Plugins with no server, for scenarios and tests.

use std::fmt;
use std::time::SystemTime;

use bandolier::items::Catalog;
use bandolier::{
    Attempt, BodyId, Damage, Edit, Engine, Event, Geometry, Hooks, Player, PlayerId, Projectile, Refusal, Rules, Tick,
    Vec3, Verdict, View,
};
use bandolier_net::ServerConfig;
use bandolier_net::memory::{Conditions, Listener};
use bandolier_server::{Call, Caller, Records, Service, TransferError};
use bandolier_world::{Game, Input, Names, World};

use crate::host::Host;
use crate::runtime::{CommandLine, Runtime, Setup};
use crate::useable::PluginUseable;
use crate::{Note, NoteKind, PluginError, Source};

/// Plugins on a game that the caller ticks, with these as its hooks. Their stores start empty, and are not saved.
///
/// The time of day follows the game's clock and `math.random` is seeded, so a run is the same every time.
///
/// ```
/// use std::time::UNIX_EPOCH;
///
/// use bandolier::items::Catalog;
/// use bandolier::{Account, Rules};
/// use bandolier_plugins::{DryRun, Source};
/// use bandolier_world::{Game, Names};
///
/// let code = r#"bandolier.on("joined", function(event) bandolier.say(`Welcome, {event.player}`) end)"#;
/// let (mut game, names) = (Game::new(Catalog::starter(), Rules::standard()), Names::default());
/// let mut plugins = DryRun::new(&mut game, &names, vec![Source::new("welcome", code)], UNIX_EPOCH, 0)?;
///
/// game.join(Account::named("ash"), "Ash");
/// let tick = game.tick_with(&mut plugins);
/// let events = game.events().to_vec();
/// plugins.turn(&mut game, &names, tick, &events);
/// assert_eq!(plugins.take_notes().pop().map(|note| note.text).as_deref(), Some("Welcome, Ash"));
/// # Ok::<(), bandolier_plugins::PluginError>(())
/// ```
pub struct DryRun {
    runtime: Runtime,
    records: Records,
    notes: Vec<Note>,
    /// Those who were online at the start, until the first turn.
    early: Vec<PlayerId>,
}

struct Bare<'a> {
    game: &'a mut Game,
    names: &'a Names,
    records: &'a mut Records,
    notes: &'a mut Vec<Note>,
}

impl DryRun {
    /// Loads the plugins. `time` is the time of day at tick 0.
    ///
    /// # Errors
    ///
    /// As for [`Plugins::new`](crate::Plugins::new).
    pub fn new(
        game: &mut Game,
        names: &Names,
        sources: Vec<Source>,
        time: SystemTime,
        seed: u32,
    ) -> Result<Self, PluginError> {
        let (mut records, mut notes) = Default::default();
        let mut host = Bare { game, names, records: &mut records, notes: &mut notes };
        let setup = Setup {
            ground: Some(World::GROUND),
            server_commands: server_commands(),
            epoch: Some(time),
            seed: Some(seed),
        };
        let mut runtime = Runtime::new(&mut host, setup);
        runtime.start(&mut host, sources)?;
        Ok(Self { runtime, records, notes, early: game.engine.online().to_vec() })
    }

    /// Tells the plugins of the tick that has just run, as having this number and these events, and runs their timers.
    ///
    /// Those who were online at the start are heard to join on the first turn. Whoever joins is first put to the `login`
    /// handlers, and a veto there is a [`NoteKind::Kicked`].
    pub fn turn(&mut self, game: &mut Game, names: &Names, tick: Tick, events: &[Event]) {
        let early = std::mem::take(&mut self.early).into_iter().map(Event::joined);
        let early: Vec<_> = early.filter(|joined| !events.contains(joined)).collect();
        let ((runtime, mut host), mut admitted) = (self.parts(game, names), Vec::new());
        for event in early.iter().chain(events) {
            if let Event::Joined { player, .. } = *event
                && let Some(account) = host.game.engine.player(player).map(Player::account)
                && let name = host.game.name(player).to_owned()
                && let Err(text) = runtime.check_login(&mut host, account, &name)
            {
                host.deliver(Note { plugin: String::new(), kind: NoteKind::Kicked(player), text });
            } else {
                admitted.push(event.clone());
            }
        }
        runtime.turn(&mut host, Some((tick, &admitted)));
    }

    /// Runs a plugin's command, such as `kit starter`, for a player. The answer is among the notes.
    ///
    /// Of a server's own commands there is only `help`.
    pub fn command(&mut self, game: &mut Game, names: &Names, player: PlayerId, line: &str, is_admin: bool) {
        let (runtime, mut host) = self.parts(game, names);
        let (name, call) = Call::parse(Caller::Player(player), line);
        let plugin =
            runtime.commands().find(|&(known, ..)| known == name).map_or("", |(_, plugin, _)| plugin).to_owned();
        let answer = if name == "help" {
            Ok(runtime.help(is_admin))
        } else if runtime.is_servers_command(&name) {
            Err(format!("`{name}` needs a server: a scenario has only plugins' commands"))
        } else {
            runtime.run_command(&mut host, CommandLine { name: &name, call: &call, is_admin })
        };
        for line in answer.unwrap_or_else(|error| format!("error: {error}")).lines() {
            let text = bandolier_dat::printable(line).into_owned();
            host.deliver(Note { plugin: plugin.clone(), kind: NoteKind::Told(player), text });
        }
    }

    /// Takes what has been said and logged since the last call. A kick is for the caller to carry out.
    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }

    fn parts<'a>(&'a mut self, game: &'a mut Game, names: &'a Names) -> (&'a mut Runtime, Bare<'a>) {
        (&mut self.runtime, Bare { game, names, records: &mut self.records, notes: &mut self.notes })
    }
}

/// A plugin that would clash with one of these on a server fails here too.
fn server_commands() -> Vec<String> {
    let (game, nobody) = (Game::new(Catalog::default(), Rules::standard()), Listener::new(Conditions::default(), 0));
    let service = Service::from_parts(game, None, None, nobody, ServerConfig::default());
    service.command_names().map(str::to_owned).collect()
}

#[deny(clippy::missing_trait_methods)]
impl Hooks for DryRun {
    fn attempt(&mut self, player: &Player, attempt: &Attempt<'_>, view: &View<'_>) -> Verdict {
        self.runtime.attempt(player, attempt, view)
    }

    fn veto_reason(&mut self) -> Option<String> {
        self.runtime.veto_reason()
    }

    fn damage(&mut self, damage: &mut Damage, view: &View<'_>) -> Verdict {
        self.runtime.damage(damage, view)
    }

    fn projectile_spawned(&mut self, thrower: &Player, projectile: &mut Projectile, view: &View<'_>) {
        self.runtime.projectile_spawned(thrower, projectile, view);
    }
}

impl fmt::Debug for DryRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DryRun").finish_non_exhaustive()
    }
}

impl Host for Bare<'_> {
    fn engine(&self) -> &Engine {
        &self.game.engine
    }

    fn geometry(&self) -> &dyn Geometry {
        &self.game.world
    }

    fn health(&self, body: BodyId) -> Option<u32> {
        Some(self.game.world.health(body))
    }

    fn changed_bodies(&self) -> &[BodyId] {
        self.game.changed_bodies()
    }

    fn player_name(&self, player: PlayerId) -> &str {
        self.game.name(player)
    }

    fn body_names(&self) -> Option<&Names> {
        Some(self.names)
    }

    fn records(&mut self) -> &mut Records {
        self.records
    }

    fn edit(&mut self, edit: Edit) -> Result<(), Refusal> {
        self.game.edit(edit)
    }

    fn heal(&mut self, body: BodyId, amount: u32) -> Result<(), Refusal> {
        self.game.apply(Input::Heal(body, amount))
    }

    fn teleport(&mut self, body: BodyId, to: Vec3) -> Result<(), Refusal> {
        self.game.teleport(body, to)
    }

    fn transfer(&mut self, _: PlayerId, _: &str, _: Option<Vec3>) -> Result<(), TransferError> {
        Err(TransferError::NoFleet)
    }

    fn add_useable(&mut self, name: &str, useable: PluginUseable) {
        self.game.engine.add_useable(name, useable);
    }

    fn deliver(&mut self, note: Note) {
        self.notes.push(note);
    }
}
