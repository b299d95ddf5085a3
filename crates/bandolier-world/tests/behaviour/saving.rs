//! Putting saved things back.

use bandolier_world::Game;

use crate::prelude::*;

fn restarted_at(tick: u64) -> Sim {
    let engine = Engine::new(CATALOG.clone(), Rules::standard()).starting_at(Tick(tick));
    Sim { game: Game::from_parts(engine, World::new()), ..Sim::new() }
}

#[test]
fn a_projectile_saved_in_flight_does_what_it_would_have_done() {
    for name in ["Frag", "Noisemaker"] {
        let (mut sim, ash) = Sim::solo();
        let id = sim.throw(ash, name, vec3(1.0, 1.0, 0.0));
        sim.run(40);
        let saved = postcard::to_stdvec(sim.game.engine.projectile(id).unwrap()).unwrap();
        let mut restarted = restarted_at(sim.now());
        restarted.game.engine.restore_projectile(postcard::from_bytes(&saved).unwrap()).unwrap();

        sim.log.clear();
        [&mut sim, &mut restarted].into_iter().for_each(|sim| sim.run(800));
        assert!(sim.log.len() > 2);
        assert_eq!(restarted.log, sim.log);
    }
}

#[test]
fn an_overdue_fuse_ends_at_once_and_a_saved_id_is_not_used_again() {
    let mut sim = restarted_at(1000);
    let ash = sim.join("ash", Vec3::ZERO);
    let flight = Flight::free(x(50.0), Vec3::ZERO);
    let id = ProjectileId { thrower: ash, serial: 7 };
    sim.game.engine.restore_projectile(Projectile::new(id, item("Frag"), flight, Tick(0), Some(Tick(126)))).unwrap();
    assert_eq!(until!(sim, Event::Exploded(_)), 1000);
    assert_eq!(sim.throw(ash, "Frag", Vec3::X).serial, 8);
}

#[test]
fn a_stack_that_can_not_go_back_is_handed_back() {
    let (mut sim, ash) = Sim::solo();
    let stack = |id, count| Stack { id: StackId(id), item: marked("Frag", 1), count };
    assert_eq!(sim.game.engine.restore_carried(ash, stack(50, 2), cell(Page::Hands, 1, 1)), Ok(()));
    for (bad, cell) in [
        (stack(51, 1), cell(Page::Hands, 1, 1)),
        (stack(51, 1), cell(Page::Vest, 0, 0)),
        (stack(51, 0), cell(Page::Hands, 0, 0)),
        (stack(50, 1), cell(Page::Hands, 0, 0)),
    ] {
        assert_eq!(sim.game.engine.restore_carried(ash, bad.clone(), cell).unwrap_err().into_inner(), bad);
    }
    sim.give(ash, "Beans", 1);
    assert_eq!(sim.carried(ash, "Beans").stack.id, StackId(52));
}

#[test]
fn one_stack_on_the_ground_never_replaces_another() {
    let mut sim = Sim::new();
    for (count, id) in [(2, Some(9)), (3, Some(10)), (0, None)] {
        let stack = Stack { id: StackId(9), item: item("Frag").into(), count };
        assert_eq!(sim.game.engine.restore_ground(GroundStack::new(stack, Vec3::ZERO)).ok(), id.map(StackId));
    }
    assert_eq!((sim.on_ground("Frag"), sim.game.engine.ground().len()), (5, 2));
}

#[test]
fn a_projectile_that_can_not_fly_or_exists_already_is_handed_back() {
    let mut sim = Sim::new();
    let taken = sim.launch("Frag", x(1.0), Vec3::ZERO);
    for (name, serial, cause) in [("Cap", 9, "not a throwable"), ("Frag", taken.serial, "already exists")] {
        let flight = Flight::free(x(5.0), Vec3::ZERO);
        let saved = Projectile::new(ProjectileId { serial, ..taken }, item(name), flight, Tick(0), None);
        let error = sim.game.engine.restore_projectile(saved.clone()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.into_inner(), saved);
    }
    assert_eq!(sim.flight(taken).position, x(1.0));
}

#[test]
fn a_buildable_that_wears_what_it_can_not_is_handed_back_and_leaves_no_body() {
    let mut sim = Sim::new();
    for (stand, slot, garment) in
        [("Mannequin", Slot::Hat, "Frag"), ("Mannequin", Slot::Mask, "Cap"), ("Wood_Wall", Slot::Hat, "Cap")]
    {
        let mut placed = Placed::new(item(stand), x(3.0), 0.0);
        placed.mannequin.get_or_insert_default().garments[slot] = Some(item(garment).into());
        assert_eq!(sim.game.build(placed.clone(), None).unwrap_err().into_inner(), placed);
    }
    assert_eq!((sim.game.world.blocks().count(), sim.game.engine.all_placed().count()), (0, 0));
}

#[test]
fn a_player_who_was_saved_dead_stays_dead_without_dying_again() {
    let mut sim = Sim::new();
    let ash = sim.game.engine.enroll(Account::named("ash"));
    sim.game.engine.restore_dead(ash);
    sim.rejoin("ash");
    assert_eq!(sim.send(ash, PutAway), Err(Refusal::Dead));
    assert!(ticks!(sim, Event::Died(_)).is_empty());
    sim.game.respawn(ash);
    assert_eq!(sim.send(ash, PutAway), Err(Refusal::EmptyHands));
}

#[test]
fn no_two_stacks_are_restored_under_one_id() {
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", x(3.0));
    sim.give(ash, "Beans", 1);
    let stack = |id| Stack { id, item: item("Frag").into(), count: 1 };
    let (given, engine) = (sim.carried(ash, "Beans").stack.id, &mut sim.game.engine);
    engine.restore_carried(ash, stack(StackId(50)), cell(Page::Hands, 4, 2)).unwrap();
    for taken in [given, StackId(50), StackId(u64::MAX)] {
        assert!(engine.restore_carried(bo, stack(taken), cell(Page::Hands, 0, 0)).is_err());
        let fresh = engine.restore_ground(GroundStack::new(stack(taken), x(1.0))).unwrap();
        assert!((51..60).contains(&fresh.0));
    }
}
