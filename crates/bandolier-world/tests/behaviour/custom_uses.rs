//! What a game's useable can do beyond one timed effect. Each match is also replayed without it.
#![cfg(test)]

use bandolier::Command::{Release, Rewind};

use crate::prelude::*;

type Plan = fn(&UseContext<'_>) -> Result<UsePlan, Objection>;
type Act = fn(&mut UseContext<'_>);

/// A useable made of three functions.
struct Tool(Plan, Act, Act);

impl Useable for Tool {
    fn plan(&self, using: &UseContext<'_>) -> Result<UsePlan, Objection> {
        self.0(using)
    }

    fn sustain(&self, using: &mut UseContext<'_>) {
        self.1(using);
    }

    fn commit(&self, using: &mut UseContext<'_>) {
        self.2(using);
    }
}

fn at_once(commit: Act) -> Tool {
    Tool(|_| Ok(UsePlan::new(Millis(0)).commit_at_once()), |_| {}, commit)
}

/// Plays with a tool in hand. A second game, which has neither it nor any hooks, must give the same events.
fn play(tool: Tool, script: impl Fn(&mut Sim, PlayerId)) -> Sim {
    play_under(|_| {}, tool, script)
}

fn play_under(rules: fn(&mut Rules), tool: Tool, script: impl Fn(&mut Sim, PlayerId)) -> Sim {
    let mut sim = Sim::with(rules);
    sim.game.engine.add_useable("Consumeable", tool);
    sim.understudy = Some(Box::new(Sim::with(rules).game));
    sim.game.log_inputs();
    let ash = sim.game.join(Account::named("ash"), "ash");
    sim.game.teleport(sim.body(ash), Vec3::ZERO).unwrap();
    sim.game.give(ash, item("Bandage"), 1).unwrap();
    sim.hold(ash, "Bandage");
    script(&mut sim, ash);
    sim
}

#[test]
fn it_chooses_a_length_for_each_press() {
    let plan: Plan = |using| {
        let length = if using.button() == Button::Primary { 200 } else { 3000 };
        Ok(UsePlan::new(Millis(length)).commit_percent(50))
    };
    play(Tool(plan, |_| {}, |using| using.noise(1.0)), |sim, ash| {
        for (press, length, commit, end) in [(Primary, 200, 6, 11), (Secondary, 3000, 76, 151)] {
            let pressed = sim.act(ash, press);
            assert_eq!(sim.player(ash).hand().unwrap().holding().length(&CATALOG), Some(Millis(length)));
            assert_eq!(until!(sim, Event::Noise { .. }), pressed + commit);
            assert_eq!(until!(sim, Event::UseEnded { .. }), pressed + end);
        }
    });
}

#[test]
fn a_commit_at_once_has_the_aim_of_its_press_and_locks_the_hand() {
    let commit: Act = |using| using.emit(Signal::new("aim").at(using.player().aim()));
    play(at_once(commit), |sim, ash| {
        [Aim(Vec3::Z), Primary, Aim(Vec3::X)].into_iter().for_each(|command| sim.game.submit(ash, command));
        assert_eq!(sim.send(ash, PutAway), Err(Refusal::Busy));
        assert_eq!(seen!(sim, Event::Signal { at, .. } => at), [Some(Vec3::Z)]);
    });
}

#[test]
fn it_can_last_until_its_own_button_is_released() {
    let sustain: Act = |using| using.signal(if using.is_held() { "held" } else { "after" }, 0.0);
    let commit: Act = |using| using.signal("drawn", using.elapsed().0 as f32);
    play(Tool(|_| Ok(UsePlan::new(Millis(100)).until_release()), sustain, commit), |sim, ash| {
        let pressed = sim.act(ash, Primary);
        sim.act(ash, Release(Button::Secondary));
        sim.run_to(pressed + 500);
        assert_eq!(sim.player(ash).hand().unwrap().holding().length(&CATALOG), None);
        sim.act(ash, Release(Button::Primary));
        sim.act(ash, Release(Button::Primary));
        assert_eq!(until!(sim, Event::UseEnded { .. }), pressed + 506);
        let values = |wanted| seen!(sim, Event::Signal { name, value, .. } if name == wanted => value);
        assert_eq!((values("held").len(), values("after").len(), values("drawn")), (500, 6, vec![506.0]));
        assert_eq!(ticks!(sim, Event::Released { .. }), [pressed + 500]);

        sim.act(ash, Primary);
        sim.act(ash, PutAway);
        assert_eq!(ticks!(sim, Event::UseCancelled { .. }).len(), 1);
    });
}

#[test]
fn it_can_release_or_cancel_itself() {
    let sustain: Act = |using| match (using.button(), using.elapsed()) {
        (Button::Primary, Ticks(10)) => using.release(),
        (Button::Secondary, Ticks(10)) => {
            using.consume();
            using.cancel();
        }
        _ => {}
    };
    let plan: Plan = |_| Ok(UsePlan::new(Millis(0)).until_release().commit_at_once());
    play(Tool(plan, sustain, |using| using.noise(1.0)), |sim, ash| {
        let first = sim.act(ash, Primary);
        assert_eq!(until!(sim, Event::UseEnded { .. }), first + 11);
        let second = sim.act(ash, Secondary);
        assert_eq!(until!(sim, Event::UseCancelled { .. }), second + 10);
        assert_eq!((ticks!(sim, Event::Noise { .. }), sim.phase(ash)), (vec![first + 10], None));
    });
}

#[test]
fn it_takes_from_several_stacks_and_gives_more_than_fits_and_every_item_is_accounted_for() {
    let commit: Act = |using| {
        assert_eq!([4, 4, 4].map(|count| using.take(item("Frag"), count)), [4, 1, 0]);
        assert_eq!(using.give(item("Helmet"), 9), Ok(()));
        assert_eq!(using.give(item("Helmet"), 70_000), Err(Refusal::Invalid));
    };
    play(at_once(commit), |sim, ash| {
        sim.game.give(ash, marked("Frag", 1), 2).unwrap();
        sim.game.give(ash, marked("Frag", 2), 3).unwrap();
        sim.tick();
        sim.log.clear();
        sim.act(ash, Primary);
        assert_eq!((sim.count(ash, "Frag"), sim.count(ash, "Helmet") + sim.on_ground("Helmet")), (0, 9));
        assert!(sim.count(ash, "Helmet") > 0 && sim.on_ground("Helmet") > 0);
        assert_eq!(seen!(sim, Event::ItemDestroyed { count, .. } => count), [4, 1]);
        assert_eq!(seen!(sim, Event::ItemCreated { count, .. } => count), [9]);
    });
}

#[test]
fn it_throws_projectiles_that_hooks_see_and_that_credit_its_holder() {
    struct Slow;
    impl Hooks for Slow {
        fn projectile_spawned(&mut self, _: &Player, projectile: &mut Projectile, _: &View<'_>) {
            projectile.flight.velocity /= 2.0;
        }
    }
    let commit: Act = |using| {
        let throws = [("Impact_Grenade", x(80.0)), ("Smoke", x(2.0)), ("Helmet", x(1.0)), ("Frag", Vec3::NAN)];
        let outcomes = throws.map(|(name, velocity)| using.throw(item(name), velocity));
        assert_eq!(outcomes, [Ok(()), Ok(()), Err(Refusal::Invalid), Err(Refusal::Invalid)]);
    };
    play(at_once(commit), |sim, ash| {
        sim.hooks = Box::new(Slow);
        sim.game.add_character(Character::new(TargetKind::Zombie, x(15.0))).unwrap();
        sim.act(ash, Primary);
        assert_eq!(seen!(sim, Event::Thrown { velocity, .. } => velocity), [x(40.0), x(1.0)]);
        until!(sim, Event::Died(_));
        assert_eq!(seen!(sim, Event::Died(it) => (it.killer, it.item)), [(Some(ash), Some(item("Impact_Grenade")))]);
    });
}

#[test]
fn a_useable_and_a_hook_can_each_refuse_in_their_own_words() {
    struct Curfew;
    impl Hooks for Curfew {
        fn attempt(&mut self, _: &Player, _: &Attempt<'_>, _: &View<'_>) -> Verdict {
            Verdict::Veto
        }

        fn veto_reason(&mut self) -> Option<String> {
            Some("not\u{1b} at night".into())
        }
    }
    let plan: Plan = |using| match using.button() {
        Button::Primary => Err("é".repeat(999).into()),
        _ => Err(Refusal::Vetoed.into()),
    };
    play(Tool(plan, |_| {}, |_| {}), |sim, ash| {
        sim.hooks = Box::new(Curfew);
        for command in [Primary, Secondary, Command::Drop(item("Bandage").into())] {
            assert_eq!(sim.send(ash, command), Err(Refusal::Vetoed));
        }
        let messages = Vec::from_iter(sim.log.iter().filter_map(|(_, event)| event.refusal_message()));
        assert_eq!(messages, [&"é".repeat(200), "the game doesn't allow that", r"not\u{1b} at night"]);
    });
}

/// Hurts what it is aimed at.
fn gun() -> Tool {
    at_once(|using| {
        let hit = using.cast(Sweep::ray(using.eye(), using.player().aim(), 100.0));
        if let Some(Hit { body, kind: Some(kind), .. }) = hit {
            using.hurt(Damage::new(body, kind, 1, Cause::Other));
        }
    })
}

/// Has a zombie cross 10 m ahead at a metre a tick, to end at z = 0 on the tick of a shot at `z`. Returns whether it is hit.
fn shoot(sim: &mut Sim, ash: PlayerId, rewind: u32, z: f32) -> bool {
    let zombie = sim.game.add_character(Character::new(TargetKind::Zombie, vec3(10.0, 0.0, -50.0))).unwrap();
    for step in -50..0 {
        sim.game.teleport(zombie, vec3(10.0, 0.0, step as f32)).unwrap();
        sim.tick();
    }
    sim.game.teleport(zombie, x(10.0)).unwrap();
    sim.game.submit(ash, Rewind(Millis(rewind)));
    sim.game.submit(ash, Aim(vec3(10.0, -0.75, z)));
    sim.act(ash, Primary);
    sim.game.remove(zombie).unwrap();
    sim.damage_to(zombie) > 0
}

#[test]
fn a_cast_finds_a_character_where_it_was_and_nowhere_else() {
    play(gun(), |sim, ash| {
        for (rewind, z) in [(0, 0.0), (20, -1.0), (110, -5.5), (500, -25.0)] {
            assert_eq!([-1.5, 0.0, 1.5].map(|off| shoot(sim, ash, rewind, z + off)), [false, true, false], "{rewind}");
        }
        assert!(!shoot(sim, ash, 110, -5.0) && !shoot(sim, ash, 110, -6.0), "it is between two ticks");
    });
}

#[test]
fn a_rewind_stops_at_the_rules_limits() {
    play(gun(), |sim, ash| {
        assert_eq!([-30.0, -25.0].map(|z| shoot(sim, ash, 600, z)), [false, true]);
        assert_eq!(sim.player(ash).rewind(), Millis(500));
    });
    for rules in [|it: &mut Rules| it.max_rewind = Millis(0), |it: &mut Rules| it.rewind_range = 5.0] {
        play_under(rules, gun(), |sim, ash| assert_eq!([-5.0, 0.0].map(|z| shoot(sim, ash, 100, z)), [false, true]));
    }
    assert!(Rules::from_toml("max_rewind_ms = 2001").unwrap_err().message.contains("between 0 and 2000"));
}

#[test]
fn a_wall_covers_where_a_character_was_only_from_in_front() {
    for (wall, is_hit) in [(vec3(5.0, 1.0, -2.5), false), (vec3(15.0, 1.0, -7.5), true), (vec3(5.0, 1.0, 0.0), true)] {
        play(gun(), |sim, ash| {
            sim.game.add_block(Block::solid(wall, vec3(0.2, 2.0, 2.0))).unwrap();
            assert_eq!(shoot(sim, ash, 100, -5.0), is_hit, "{wall}");
        });
    }
}

#[test]
fn nobody_is_hit_where_they_were_before_a_teleport() {
    play(gun(), |sim, ash| {
        let zombie = sim.game.add_character(Character::new(TargetKind::Zombie, x(10.0))).unwrap();
        sim.act(ash, Rewind(Millis(200)));
        sim.run(30);
        sim.act(ash, Primary);
        sim.game.teleport(zombie, vec3(10.0, 0.0, 20.0)).unwrap();
        sim.run(2);
        sim.act(ash, Primary);
        assert_eq!(sim.damage_to(zombie), 1);
    });
}

#[test]
fn a_cast_that_is_not_finite_hits_nothing() {
    let commit: Act = |using| {
        let down = Sweep::ray(using.eye(), Vec3::NEG_Y * 3.0, f32::INFINITY);
        assert_eq!(using.cast(down).map(|hit| (hit.body, hit.distance)), Some((World::GROUND, EYE_HEIGHT)));
        let broken = [Sweep::ray(Vec3::NAN, Vec3::NEG_Y, 9.0), Sweep::ray(Vec3::Y, Vec3::ZERO, 9.0)];
        assert_eq!(broken.map(|sweep| using.cast(sweep)), [None, None]);
        using.noise(1.0);
    };
    let sim = play(at_once(commit), |sim, ash| _ = sim.act(ash, Primary));
    assert_eq!(ticks!(sim, Event::Noise { .. }).len(), 1);
}

#[test]
fn it_pushes_whom_it_hits_and_names_them_in_a_signal() {
    let shove = at_once(|using| {
        let body = using.cast(Sweep::ray(using.eye(), Vec3::X, 10.0)).unwrap().body;
        using.launch(body, vec3(6.0, 4.0, f32::NAN));
        using.emit(Signal::new("shove").target(body));
    });
    play(shove, |sim, ash| {
        let bo = sim.game.join(Account::named("bo"), "bo");
        let body = sim.body(bo);
        sim.game.teleport(body, x(3.0)).unwrap();
        sim.run(2);
        sim.act(ash, Primary);
        assert_eq!(
            seen!(sim, Event::Launched { target, velocity, .. } => (target, velocity)),
            [(body, vec3(6.0, 4.0, 0.0))]
        );
        assert_eq!(
            seen!(sim, event @ Event::Signal { target, .. } => (target, event.subject())),
            [(Some(body), Some(Subject::Body(body)))]
        );
        sim.run(50);
        // It is in the air for 2 × 4 / 29.43 s, which at 6 m/s is 1.63 m.
        assert!((sim.feet(body).x - 4.63).abs() < 0.15, "{}", sim.feet(body));
    });
}

#[test]
fn a_game_pushes_characters_and_vehicles_outside_safe_zones_and_nothing_else() {
    let mut sim = Sim::new();
    sim.game.world.add_safe_zone(SafeZone::new(x(40.0), 3.0));
    let kinds = [TargetKind::Zombie, TargetKind::Vehicle, TargetKind::Resource, TargetKind::Object, TargetKind::Animal];
    let mut bodies = Vec::from_iter((0..).zip(kinds).map(|(step, kind)| sim.spawn(kind, x(step as f32 * 10.0), 100)));
    bodies.extend([World::GROUND, BodyId(999)]);
    for &body in &bodies {
        sim.game.engine.launch(body, Vec3::NAN);
        sim.game.edit(Edit::Launch { body, velocity: Vec3::Z }).unwrap();
    }
    sim.tick();
    assert_eq!(seen!(sim, Event::Launched { target, .. } => target), bodies[..2]);
}
