//! The pistol and the medkit, at a round trip of 150 ms.
#![cfg(test)]

use std::time::Duration;

use bandolier::{
    Account, Action, BodyId, Button, Cause, Command, Damage, EYE_HEIGHT, Event, Geometry, Millis, Phase, Rules,
    TargetKind, Vec3,
};
use bandolier_net::memory::{Conditions, Network};
use bandolier_net::{Authority, ConnectionId, Login, ServerConfig, Session};
use bandolier_server::Simulation;
use outpost::{Input, Outpost, Valley, protocol, rounds, useables};

/// Two players and no zombies. Ash stands at the camp, and Bo ten metres off.
struct Range {
    net: Network<Outpost>,
    ash: ConnectionId,
    bo: ConnectionId,
    /// Whether Bo runs from side to side.
    strafes: bool,
    happened: Vec<Event>,
    heard_by_ash: Vec<Event>,
    heard_by_bo: Vec<Event>,
}

fn link(jitter: u64, loss: f32) -> Conditions {
    Conditions::new(Duration::from_millis(75), Duration::from_millis(jitter), loss)
}

impl Range {
    fn new(rules: Rules, link: Conditions) -> Self {
        let mut config = ServerConfig::default();
        config.protocol = protocol();
        let mut net = Network::new(Outpost::with_rules(rules), config, link, 1);
        let login = |name| Login::new(name).with_protocol(protocol()).with_useables(useables());
        let [ash, bo] = ["Ash", "Bo"].map(|name| net.connect(Account::named(name), login(name)));
        let (happened, heard_by_ash, heard_by_bo) = Default::default();
        let mut range = Self { net, ash, bo, strafes: false, happened, heard_by_ash, heard_by_bo };
        range.run(50);
        range.net.session_mut(bo).unwrap().steer([0, 127]);
        range.run(100);
        range.net.session_mut(bo).unwrap().steer([0, 0]);
        range
    }

    fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.step(|_| {}));
    }

    /// Ash acts before each tick of their client.
    fn step(&mut self, mut act: impl FnMut(&mut Session<Valley>)) {
        let play = |link, session: &mut Session<Valley>| {
            if link == self.ash {
                self.heard_by_ash.extend_from_slice(session.events());
                return act(session);
            }
            self.heard_by_bo.extend_from_slice(session.events());
            if self.strafes {
                session.steer([if (session.stats().frames / 45).is_multiple_of(2) { 127 } else { -127 }, 0]);
            }
        };
        self.net.step_with(play, |game| {
            let zombies = game.walkers().filter(|&(body, _)| game.engine().player_of_body(body).is_none());
            for (zombie, _) in Vec::from_iter(zombies) {
                game.engine_mut().hurt(Damage::new(zombie, TargetKind::Zombie, 100, Cause::Other));
            }
            game.tick(&mut ());
        });
        self.happened.extend_from_slice(self.net.game.engine().events());
    }

    fn session(&self) -> &Session<Valley> {
        self.net.session(self.ash).unwrap()
    }

    fn body(&self, link: ConnectionId) -> BodyId {
        self.net.session(link).unwrap().player().body().unwrap()
    }

    fn submit(&mut self, command: Command, ticks: u32) {
        self.net.session_mut(self.ash).unwrap().submit(command);
        self.run(ticks);
    }

    fn hold(&mut self, name: &str) {
        self.submit(Command::Equip(self.session().catalog().find(name).unwrap().into()), 50);
    }

    /// On the server.
    fn count(&self, name: &str) -> u32 {
        let engine = self.net.game.engine();
        engine.player(self.session().id()).unwrap().inventory().count(engine.catalog().find(name).unwrap())
    }

    fn refusals(&self) -> Vec<String> {
        self.heard_by_ash.iter().filter_map(Event::refusal_message).collect()
    }
}

fn signals(events: &[Event], wanted: &str) -> usize {
    events.iter().filter(|event| matches!(event, Event::Signal { name, .. } if name == wanted)).count()
}

/// Fires 100 shots at the middle of Bo as Ash sees them, reloading as needed, and returns how many hit.
fn hits_of_a_hundred(rules: Rules, link: Conditions) -> usize {
    let mut range = Range::new(rules, link);
    let (ash, bo, target) = (range.session().id(), range.net.session(range.bo).unwrap().id(), range.body(range.bo));
    let bullet = range.session().catalog().find("Bullet").unwrap();
    range.net.game.engine_mut().give(ash, bullet, 80).unwrap();
    range.strafes = true;
    range.hold("Pistol");
    let (mut fired, mut has_clicked) = (0, false);
    for _ in 0..3000 {
        range.step(|session| {
            assert_eq!(signals(session.events(), "shot"), usize::from(std::mem::take(&mut has_clicked)));
            if fired == 100 || session.hand().unwrap().phase() != Phase::Idle {
                return;
            }
            if rounds(session.held_item().unwrap()) == 0 {
                return session.submit(Command::Secondary);
            }
            let middle = session.world().pose(target).unwrap().position + Vec3::Y;
            session.submit(Command::Aim(middle - (session.position() + Vec3::Y * EYE_HEIGHT)));
            session.submit(Command::Primary);
            (fired, has_clicked) = (fired + 1, true);
        });
        range.net.game.apply(Input::Heal(bo)).unwrap();
    }
    assert_eq!([&range.happened, &range.heard_by_ash, &range.heard_by_bo].map(|it| signals(it, "shot")), [100; 3]);
    assert_eq!((range.count("Bullet"), range.refusals()), (0, vec![]));
    let is_hit =
        |event: &&Event| matches!(event, Event::Damaged(it) if (it.target, it.instigator) == (target, Some(ash)));
    range.happened.iter().filter(is_hit).count()
}

#[test]
fn every_shot_shows_on_the_frame_of_its_click_and_hits_a_strafing_player() {
    assert_eq!(hits_of_a_hundred(Rules::standard(), link(0, 0.0)), 100);
}

#[test]
fn nearly_every_shot_hits_over_a_link_that_jitters_and_loses() {
    let hits = hits_of_a_hundred(Rules::standard(), link(15, 0.05));
    println!("{hits} hits");
    assert!(hits >= 97, "{hits}");
}

#[test]
fn without_lag_compensation_most_miss() {
    let mut rules = Rules::standard();
    rules.max_rewind = Millis(0);
    let hits = hits_of_a_hundred(rules, link(0, 0.0));
    println!("{hits} hits");
    assert!(hits < 25, "{hits}");
}

#[test]
fn a_shot_takes_a_round_at_once_and_is_heard_for_eight_metres() {
    let mut range = Range::new(Rules::standard(), link(0, 0.0));
    range.hold("Pistol");
    range.submit(Command::Secondary, 100);
    assert_eq!((rounds(range.session().held_item().unwrap()), range.count("Bullet")), (8, 16));

    range.happened.clear();
    range.submit(Command::Primary, 2);
    assert_eq!((rounds(range.session().held_item().unwrap()), signals(&range.happened, "shot")), (7, 0));
    range.run(30);
    let noises = range.happened.iter().filter_map(|event| match *event {
        Event::Noise { at, radius, .. } => Some((at, radius)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(noises), [(range.session().position(), 8.0)]);
}

#[test]
fn a_reload_takes_its_own_time_and_only_the_bullets_that_fit() {
    let mut range = Range::new(Rules::standard(), link(0, 0.0));
    range.hold("Pistol");
    range.submit(Command::Primary, 30);
    range.submit(Command::Secondary, 50);
    let seen = range.net.session(range.bo).unwrap().others().next().unwrap().holding.unwrap();
    assert_eq!((seen.phase, seen.own_length), (Phase::Using(Action::Custom(Button::Secondary)), Some(Millis(1500))));
    range.submit(Command::PutAway, 100);
    assert_eq!(range.count("Bullet"), 24, "one that is broken off costs nothing");

    range.hold("Pistol");
    for command in [Command::Secondary, Command::Secondary, Command::Primary, Command::Secondary] {
        range.submit(command, 100);
    }
    assert_eq!((rounds(range.session().held_item().unwrap()), range.count("Bullet")), (8, 15));
    let (ash, bullet) = (range.session().id(), range.session().catalog().find("Bullet").unwrap());
    range.net.game.engine_mut().take(ash, bullet, 15).unwrap();
    range.submit(Command::Primary, 30);
    range.submit(Command::Secondary, 30);
    assert_eq!(range.refusals(), ["the magazine is empty", "the magazine is full", "there are no bullets left"]);
}

#[test]
fn a_medkit_heals_only_if_the_button_is_held_to_the_end() {
    let mut range = Range::new(Rules::standard(), link(0, 0.0));
    let body = range.body(range.ash);
    let state = |range: &Range| (range.net.game.body(body).unwrap().health, range.count("Medkit"));
    range.net.game.engine_mut().hurt(Damage::new(body, TargetKind::Player, 70, Cause::Other));
    range.hold("Medkit");
    range.submit(Command::Primary, 90);
    range.submit(Command::Release(Button::Primary), 100);
    assert_eq!(state(&range), (30, 2));

    range.submit(Command::Primary, 104);
    assert_eq!((signals(&range.heard_by_ash, "heal"), state(&range)), (1, (30, 2)), "it is shown ahead of the server");
    range.submit(Command::Release(Button::Primary), 50);
    assert_eq!(state(&range), (90, 1));
    assert_eq!([&range.happened, &range.heard_by_ash, &range.heard_by_bo].map(|it| signals(it, "heal")), [1; 3]);
}
