//! Vetoes and edits.

use crate::prelude::*;

type Banned = fn(&Attempt<'_>) -> bool;

struct Ban(Banned);

impl Hooks for Ban {
    fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, _: &View<'_>) -> Verdict {
        if self.0(attempt) { Verdict::Veto } else { Verdict::Allow }
    }
}

/// Sends a command under a ban, sees that nothing at all comes of it, and that without the ban it is accepted.
#[track_caller]
fn check_veto(sim: &mut Sim, player: PlayerId, command: Command, ban: Banned) {
    sim.tick();
    let before = sim.player(player).clone();
    sim.hooks = Box::new(Ban(ban));
    assert_eq!(sim.send(player, command), Err(Refusal::Vetoed));
    assert_eq!((sim.player(player), sim.game.events().len(), sim.game.engine.changes()), (&before, 1, &[][..]));
    sim.hooks = Box::new(());
    sim.act(player, command);
}

#[test]
fn each_use_can_be_vetoed() {
    let bans: [(&str, Banned); 4] = [
        ("Cap", |it| matches!(it, Attempt::Wear { slot: Some(Slot::Hat), .. })),
        ("Frag", |it| matches!(it, Attempt::Throw { swing: Swing::Strong, .. })),
        ("Charge", |it| matches!(it, Attempt::Place { at, .. } if at.x > 1.0)),
        ("Detonator", |it| matches!(it, Attempt::Detonate { charges: [_], .. })),
    ];
    for (name, ban) in bans {
        let (mut sim, ash) = Sim::solo();
        let charge = sim.build("Cracker", x(9.0), Some(ash));
        sim.act(ash, Aim(vec3(1.0, -1.0, 0.0)));
        sim.hold(ash, name);
        _ = sim.send(ash, Select(charge));
        check_veto(&mut sim, ash, Primary, ban);
    }
}

#[test]
fn a_vetoed_switch_leaves_the_old_use_running() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Frag", 1);
    sim.hold(ash, "Cap");
    sim.act(ash, Primary);
    check_veto(&mut sim, ash, Equip(item("Frag").into()), |it| matches!(it, Attempt::Equip { .. }));
}

#[test]
fn mannequin_changes_and_salvaging_can_be_vetoed() {
    use MannequinAction::{Add, Cosmetics, Remove, Swap};
    let (mut sim, ash) = Sim::solo();
    let body = sim.build("Mannequin", vec3(2.0, 1.0, 0.0), Some(ash));
    sim.hold(ash, "Cap");
    for action in [Add, Swap, Remove, Cosmetics, MannequinAction::Pose(MannequinPose::LIE)] {
        check_veto(&mut sim, ash, Command::Mannequin(body, action), |it| matches!(it, Attempt::Mannequin { .. }));
        sim.run(26);
    }
    check_veto(&mut sim, ash, Salvage(body), |it| matches!(it, Attempt::Salvage { .. }));
}

#[test]
fn a_mannequin_is_no_way_round_a_ban_on_wearing() {
    let (mut sim, ash) = Sim::solo();
    let body = sim.wall("Mannequin", 2.0);
    sim.hold(ash, "Cap");
    sim.act(ash, Command::Mannequin(body, MannequinAction::Add));
    sim.run(26);
    sim.hooks = Box::new(Ban(|it| matches!(it, Attempt::Wear { .. })));
    assert_eq!(sim.send(ash, Command::Mannequin(body, MannequinAction::Swap)), Err(Refusal::Vetoed));
    sim.act(ash, Command::Mannequin(body, MannequinAction::Remove));
    assert_eq!((sim.worn(ash, Slot::Hat), sim.count(ash, "Cap")), (None, 1));
}

#[test]
fn each_damage_can_be_edited_or_vetoed_but_not_redirected() {
    struct Referee;
    impl Hooks for Referee {
        fn damage(&mut self, damage: &mut Damage, _: &View<'_>) -> Verdict {
            (damage.amount, damage.target) = (7, World::GROUND);
            if damage.kind == TargetKind::Animal { Verdict::Veto } else { Verdict::Allow }
        }
    }
    let mut sim = Sim::new();
    sim.hooks = Box::new(Referee);
    let [zombie, deer] = [TargetKind::Zombie, TargetKind::Animal].map(|kind| sim.spawn(kind, x(1.0), 100));
    sim.set_off("Frag", Vec3::ZERO);
    assert_eq!([zombie, deer].map(|body| sim.game.world.health(body)), [93, 100]);
    assert_eq!((sim.damage_to(zombie), sim.spared(deer)), (7, Some(Protection::Vetoed)));
}

struct Spin(Vec3);

impl Hooks for Spin {
    fn projectile_spawned(&mut self, _: &Player, projectile: &mut Projectile, _: &View<'_>) {
        projectile.flight.velocity = self.0;
        projectile.ends_at = Some(projectile.thrown_at + Ticks(5));
        projectile.item = item("Beans");
    }
}

#[test]
fn a_projectile_is_edited_before_its_first_step_and_a_broken_edit_is_ignored() {
    for (velocity, first_step) in [(Vec3::Z * 10.0, vec3(1.0, 1.746, 0.2)), (Vec3::NAN, vec3(1.44, 1.746, 0.0))] {
        let (mut sim, ash) = Sim::solo();
        sim.hooks = Box::new(Spin(velocity));
        let id = sim.throw(ash, "Frag", Vec3::X);
        assert_near(sim.flight(id).position, first_step, 0.001);
        let released = sim.now() - 1;
        assert_eq!(until!(sim, Event::Exploded(_)), released + 5);
    }
}

#[test]
fn taking_off_dropping_and_picking_up_can_be_vetoed() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Cap"]);
    check_veto(&mut sim, ash, TakeOff(Slot::Hat), |it| matches!(it, Attempt::TakeOff { slot: Slot::Hat, .. }));
    sim.hold(ash, "Cap");
    check_veto(&mut sim, ash, Command::Drop(item("Cap").into()), |it| matches!(it, Attempt::Drop { .. }));
    let lying = sim.game.engine.ground().next().unwrap().stack.id;
    check_veto(&mut sim, ash, PickUp(lying), |it| matches!(it, Attempt::PickUp { stack, .. } if stack.count == 1));
}

#[test]
fn hooks_can_read_every_player_and_the_world() {
    /// Allows equipping only when it sees all three players in their bodies, and spares those of group 1.
    struct Watch;
    impl Hooks for Watch {
        fn attempt(&mut self, _: &Player, _: &Attempt<'_>, view: &View<'_>) -> Verdict {
            let seen = |id| {
                view.player(id)?.body().filter(|&it| view.player_of_body(it) == Some(id)).and_then(|it| view.pose(it))
            };
            let places = [0, 1, 2, 3].map(|seat| seen(PlayerId(seat)).map(|pose| pose.position.x));
            if places == [Some(0.0), Some(1.0), Some(2.0), None] { Verdict::Allow } else { Verdict::Veto }
        }

        fn damage(&mut self, damage: &mut Damage, view: &View<'_>) -> Verdict {
            let victim = view.player_of_body(damage.target).and_then(|id| view.player(id));
            if victim.is_some_and(|it| it.profile().group == GroupId(1)) { Verdict::Veto } else { Verdict::Allow }
        }
    }
    let mut sim = Sim::new();
    let players = [("ash", 0.0), ("bo", 1.0), ("cy", 2.0)].map(|(name, at)| sim.join(name, x(at)));
    sim.set_group(players[1], 1);
    sim.hooks = Box::new(Watch);
    players.into_iter().for_each(|player| sim.hold(player, "Cap"));
    sim.game.engine.set_off(item("Frag"), x(1.0), None);
    sim.tick();
    assert_eq!(players.map(|player| sim.player(player).is_alive()), [false, true, false]);
}

#[test]
fn a_wrong_kind_is_no_way_round_the_rules_for_players() {
    let mut sim = Sim::with(|rules| rules.pvp = false);
    let ash = sim.join("ash", Vec3::ZERO);
    let mut damage = Damage::new(sim.body(ash), TargetKind::Zombie, 200, Cause::Other);
    damage.instigator = Some(ash);
    sim.game.engine.hurt(damage);
    sim.tick();
    assert!(sim.player(ash).is_alive());
}

/// Vetoes taking off a helmet, and undressing a mannequin.
struct Cursed;

impl Hooks for Cursed {
    fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, _: &View<'_>) -> Verdict {
        match attempt {
            Attempt::TakeOff { item: worn, .. } if worn.id == item("Helmet") => Verdict::Veto,
            Attempt::Mannequin { action: MannequinAction::Remove, .. } => Verdict::Veto,
            _ => Verdict::Allow,
        }
    }
}

#[test]
fn a_veto_on_taking_off_holds_on_every_path() {
    let (mut sim, ash) = Sim::solo();
    sim.hooks = Box::new(Cursed);
    let stand = sim.build("Mannequin", vec3(2.0, 1.0, 0.0), Some(ash));
    // The game puts the helmet on while the cap is on its way.
    sim.hold(ash, "Cap");
    sim.act(ash, Primary);
    sim.dress(ash, &["Helmet"]);
    until!(sim, Event::Refused { reason: Refusal::Vetoed, .. });
    for command in [TakeOff(Slot::Hat), Primary, Command::Mannequin(stand, MannequinAction::Swap)] {
        assert_eq!(sim.send(ash, command), Err(Refusal::Vetoed));
    }
    assert_eq!((sim.worn(ash, Slot::Hat), sim.count(ash, "Cap")), (Some("Helmet"), 1));

    sim.act(ash, Command::Mannequin(stand, MannequinAction::Add));
    assert_eq!(sim.send(ash, Salvage(stand)), Err(Refusal::Vetoed));
}
