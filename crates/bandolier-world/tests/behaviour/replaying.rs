//! A match replays from its inputs and decisions, without the game code that made them.

use bandolier::items::{Catalog, ItemSource};
use bandolier_world::Game;
use fastrand::Rng;

use crate::chaos::{next_inputs, yard};
use crate::prelude::*;

/// Hooks whose answers no replay could work out.
struct Moody(Rng);

impl Hooks for Moody {
    fn attempt(&mut self, _: &Player, _: &Attempt<'_>, _: &View<'_>) -> Verdict {
        if self.0.u8(..6) == 0 { Verdict::Veto } else { Verdict::Allow }
    }

    fn damage(&mut self, damage: &mut Damage, _: &View<'_>) -> Verdict {
        damage.amount /= self.0.u32(1..3);
        if self.0.u8(..6) == 0 { Verdict::Veto } else { Verdict::Allow }
    }

    fn projectile_spawned(&mut self, _: &Player, projectile: &mut Projectile, _: &View<'_>) {
        projectile.flight.velocity *= self.0.f32();
    }
}

/// Runs the last tick of `live` on `replay`, through bytes, and returns its decisions in words.
#[track_caller]
pub(crate) fn follow(live: &Game, replay: &mut Game) -> String {
    let bytes = postcard::to_stdvec(&(live.inputs(), live.engine.decisions())).expect("they should serialise");
    let (inputs, decisions): (Vec<Input>, _) = postcard::from_bytes(&bytes).expect("they should deserialise");
    inputs.into_iter().for_each(|input| _ = replay.apply(input));
    replay.engine.follow_decisions(decisions);
    replay.tick();
    assert_eq!((replay.events(), replay.engine.decisions()), (live.events(), live.engine.decisions()));
    format!("{:?}", live.engine.decisions())
}

/// Whatever game code may do between ticks.
fn meddle(game: &mut Game, rng: &mut Rng) {
    let (at, body) =
        (vec3(rng.f32() * 20.0 - 10.0, 0.0, rng.f32() * 20.0 - 10.0), BodyId(rng.u64(..game.world.next_id().0)));
    match rng.u8(..) {
        0 => _ = game.add_to_ground(item("Frag"), 2, at),
        1 => game.heal(body, 30),
        2 => _ = game.teleport(body, at),
        3 => _ = game.add_character(Character::new(TargetKind::Zombie, at)),
        4 => _ = game.add_block(Block::target(TargetKind::Object, at, Vec3::ONE, 20)),
        5 => _ = game.build(Placed::new(item("Sandbag"), at, 1.0), None),
        6 => _ = game.remove(body),
        7 => _ = game.edit(Edit::SetOff { item: item("Frag"), at, instigator: None }),
        8 => _ = game.edit(Edit::Take { player: PlayerId(0), which: item("Charge").into(), count: 1 }),
        _ => {}
    }
}

#[test]
fn without_its_hooks_and_its_game_code() {
    let (mut live, mut replay, mut rng) = (yard(1), yard(1), Rng::with_seed(1));
    let (mut hooks, mut decided) = (Moody(Rng::with_seed(2)), String::new());
    live.log_inputs();
    for _ in 0..5000 {
        next_inputs(&live, &mut rng).into_iter().for_each(|input| _ = live.apply(input));
        meddle(&mut live, &mut rng);
        live.tick_with(&mut hooks);
        decided += &follow(&live, &mut replay);
    }
    assert!(["Veto", "Damage(", "Projectile("].iter().all(|answer| decided.contains(answer)));
    assert!(live.engine.players().eq(replay.engine.players()) && live.world.characters().eq(replay.world.characters()));
    assert!(live.world.blocks().eq(replay.world.blocks()) && live.engine.ground().eq(replay.engine.ground()));
}

#[test]
fn without_its_useables() {
    struct Syringe;
    impl Useable for Syringe {
        fn commit_percent(&self, _: &UseContext<'_>) -> u8 {
            50
        }

        fn sustain(&self, using: &mut UseContext<'_>) {
            using.signal("drip", 1.0);
        }

        fn commit(&self, using: &mut UseContext<'_>) {
            using.hurt(Damage::new(using.player().body().unwrap(), TargetKind::Player, 7, Cause::Other));
            using.set_state(marked("Beans", 3).state);
            using.noise(3.0);
            using.consume();
        }
    }

    let (catalog, _) =
        Catalog::from_sources([ItemSource::new("Syringe.dat", "Type Medical\nUseable Jab\nStack_Size 2")]);
    let syringe = catalog.find("Syringe").unwrap();
    let [mut live, mut replay] = [(); 2].map(|()| Game::new(catalog.clone(), Rules::standard()));
    live.engine.add_useable("Jab", Syringe);
    live.log_inputs();
    let ash = live.join(Account::named("ash"), "ash");
    live.give(ash, syringe, 2).unwrap();
    for command in [Equip(syringe.into()), Secondary, Primary] {
        live.submit(ash, command);
        for _ in 0..60 {
            live.tick();
            follow(&live, &mut replay);
        }
    }
    let left = &replay.engine.player(ash).unwrap().inventory().find(syringe).unwrap().stack;
    assert_eq!((left.count, &left.item.state), (1, &marked("Beans", 3).state));
    assert_eq!(replay.character(ash).unwrap().health, 93);
}

#[test]
fn an_input_that_means_nothing_is_refused() {
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    let (ash, foreign) = (game.join(Account::named("ash"), "ash"), item("Puck"));
    let body = game.body(ash).unwrap();
    let (mut profile, mut damage) = (Box::<Profile>::default(), Damage::new(body, TargetKind::Player, 1, Cause::Other));
    (profile.cosmetics[Slot::Hat], damage.item) = (Some(foreign), Some(foreign));
    let edits = [
        Edit::Dress { player: ash, item: foreign.into() },
        Edit::AddToGround { item: foreign.into(), count: 1, at: Vec3::ZERO },
        Edit::AddToGround { item: item("Frag").into(), count: 1, at: Vec3::NAN },
        Edit::SetOff { item: foreign, at: Vec3::ZERO, instigator: None },
        Edit::Launch { body: BodyId(1), velocity: Vec3::NAN },
        Edit::Hurt(damage),
    ];
    let others = [
        Input::Give(ash, foreign.into(), 1),
        Input::Profile(ash, profile),
        Input::Teleport(body, Vec3::NAN),
        Input::AddCharacter(Box::new(Character::new(TargetKind::Vehicle, Vec3::ZERO))),
        Input::AddBlock(Block::target(TargetKind::Player, Vec3::ZERO, Vec3::ONE, 1)),
        Input::Build(Box::new(Placed::new(foreign, Vec3::ZERO, 0.0)), None),
        Input::Remove(body),
    ];
    for input in edits.map(|edit| Input::Edit(Box::new(edit))).into_iter().chain(others) {
        assert_eq!(game.apply(input.clone()), Err(Refusal::Invalid), "{input:?}");
    }
    game.tick();
    assert_eq!(game.events().len(), 1);
}

#[test]
fn every_command_comes_back_from_its_stored_form() {
    let (game, mut rng, mut kinds) = (yard(0), Rng::with_seed(0), std::collections::HashSet::new());
    let sent = (0..2000).flat_map(|_| next_inputs(&game, &mut rng));
    let commands = sent.filter_map(|input| if let Input::Command(_, command) = input { Some(command) } else { None });
    for command in commands.chain([
        Primary,
        Select(BodyId(4)),
        Equip(item("Frag").into()),
        Command::Rewind(Millis(90)),
        Command::Release(Button::Secondary),
    ]) {
        let bytes = postcard::to_stdvec(&StoredCommand::new(command, &CATALOG)).unwrap();
        assert_eq!(postcard::from_bytes::<StoredCommand>(&bytes).unwrap().resolve(&CATALOG), Some(command));
        kinds.insert(std::mem::discriminant(&command));
    }
    assert_eq!(kinds.len(), 15);

    // As the first release wrote it.
    let stored = postcard::from_bytes::<StoredCommand>(b"\x08\x00\x07\x05hands\x02\x01\x00").unwrap();
    assert_eq!(stored.resolve(&CATALOG), Some(Command::Move(StackId(7).into(), cell(Page::Hands, 2, 1))));
}
