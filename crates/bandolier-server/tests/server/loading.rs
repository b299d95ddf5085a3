//! A game whose `load` has a slip in it loses nothing.

use bandolier::{Account, BodyId, Command, Engine, Hooks, PlayerId, Vec3};
use bandolier_net::{Authority, BodyState, WorldShape};
use bandolier_server::{LoadError, Recorder, RecordingError, Replay, Save, Saved, Simulation, Store, WorldError};
use bandolier_world::{Game, Motion, Steer, World};

use crate::common::{Folder, bare, playground};

/// The ready-made game under another name, with a `load` of the test's choosing.
struct Careless(Game, fn(&mut Game, Saved<'_>));

impl Simulation for Careless {
    const NAME: &str = "careless";
    type Input = ();

    fn engine_mut(&mut self) -> &mut Engine {
        &mut self.0.engine
    }

    fn last_body(&self) -> BodyId {
        self.0.last_body()
    }

    fn tick(&mut self, hooks: &mut dyn Hooks) {
        self.0.tick_with(hooks);
    }

    fn save(&self, save: &mut Save<'_>) {
        self.0.save(save);
    }

    fn load(&mut self, saved: Saved<'_>) -> Result<(), LoadError> {
        self.1(&mut self.0, saved);
        Ok(())
    }
}

/// Forwards each of these methods to the game inside.
macro_rules! forward {
    ($(fn $name:ident(&$($mutable:ident)?; $($argument:ident: $type:ty),*) -> $result:ty;)+) => {$(
        fn $name(&$($mutable)? self, $($argument: $type),*) -> $result {
            Authority::$name(&$($mutable)? self.0, $($argument),*)
        }
    )+};
}

impl Authority for Careless {
    type Replica = World;

    forward! {
        fn engine(&;) -> &Engine;
        fn map(&;) -> <World as bandolier_net::Replica>::Map;
        fn join(&mut; account: Account, name: &str) -> PlayerId;
        fn leave(&mut; player: PlayerId) -> ();
        fn name(&; player: PlayerId) -> &str;
        fn submit(&mut; player: PlayerId, command: Command) -> ();
        fn steer(&mut; player: PlayerId, steer: Steer) -> ();
        fn respawn(&mut; player: PlayerId) -> ();
        fn motion(&; body: BodyId) -> Option<Motion>;
        fn body(&; id: BodyId) -> Option<BodyState<WorldShape>>;
        fn bodies(&;) -> impl Iterator<Item = BodyId>;
        fn changed_bodies(&;) -> &[BodyId];
        fn walkers(&;) -> impl Iterator<Item = (BodyId, Vec3)>;
    }
}

fn careful(game: Game) -> Careless {
    Careless(game, |game, saved| game.load(saved).unwrap())
}

#[test]
fn a_game_that_drops_the_engine_or_a_buildable_is_refused() {
    let (folder, mut game) = (Folder::new(), careful(playground().game));
    Store::open_game(&folder.world(), &mut game).unwrap().close(&game).unwrap();
    let before = std::fs::read(folder.world()).unwrap();
    let slips = [
        (Careless(bare().game, |_, _| ()), "`Saved::engine`"),
        (Careless(bare().game, |game, saved| game.engine = saved.engine), "`Saved::buildables`"),
    ];
    for (mut game, words) in slips {
        let Err(WorldError::NotLoaded(cause)) = Store::open_game(&folder.world(), &mut game) else { panic!() };
        assert!(cause.contains(words) && std::fs::read(folder.world()).unwrap() == before, "{cause}");
    }
}

#[test]
fn a_games_own_program_refuses_another_games_recording() {
    let folder = Folder::new();
    Recorder::create(&folder.file("match"), &mut bare().game, &Default::default()).unwrap().close().unwrap();
    let outcome = Replay::open_for(&folder.file("match"), careful(bare().game));
    assert!(matches!(outcome, Err(RecordingError::OtherGame(name)) if name == "bandolier"));
}
