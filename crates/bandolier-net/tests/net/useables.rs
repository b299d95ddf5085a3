//! A game's own useables and cooked throwables, over a link.

use std::sync::atomic::{AtomicBool, Ordering};

use bandolier::{
    Account, Action, Attempt, Button, Command, Event, Hooks, Millis, Objection, Phase, Player, Refusal, Signal, Swing,
    Ticks, UseContext, UsePlan, Useable, Useables, Verdict, View,
};
use bandolier_net::memory::Conditions;
use bandolier_net::{Login, ServerConfig};

use crate::party::*;

/// The primary button fires once. The secondary fires on every fifth tick for as long as it is held.
struct Gun(u32);

impl Useable for Gun {
    fn is_predicted(&self) -> bool {
        true
    }

    fn version(&self) -> u32 {
        self.0
    }

    fn plan(&self, using: &UseContext<'_>) -> Result<UsePlan, Objection> {
        let plan = UsePlan::new(Millis(60)).commit_at_once().witnessed();
        Ok(if using.button() == Button::Primary { plan } else { plan.until_release() })
    }

    fn sustain(&self, using: &mut UseContext<'_>) {
        if using.elapsed().0.is_multiple_of(5) {
            using.emit(Signal::new("burst").witnessed());
        }
    }

    fn commit(&self, using: &mut UseContext<'_>) {
        // A place that the client can't predict to the bit.
        using.emit(Signal::new("shot").at(using.eye() * using.view().now().0 as f32 / 1000.0).witnessed());
        using.signal("recoil", 1.0);
    }
}

/// Ash has a useable in hand, and Bo watches.
fn armed(useable: impl Useable + 'static, link: Conditions, seed: u64) -> (Party, Guest, Guest) {
    let mut game = game();
    game.engine.add_useable("Consumeable", useable);
    let mut party = Party::with(game, ServerConfig::default(), link, seed);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(0.0, 5.0)));
    party.hold(ash, "Bandage");
    party.run(50);
    (party, ash, bo)
}

/// The starts, releases and signals of uses, in order.
fn story(events: &[Event]) -> Vec<&str> {
    let word = |event| match event {
        &Event::UseStarted { .. } => Some("start"),
        Event::Released { .. } => Some("release"),
        Event::Signal { name, .. } => Some(name.as_str()),
        _ => None,
    };
    events.iter().filter_map(word).collect()
}

/// Has a player's client run one tick with a command, and returns the events of that tick.
fn click(party: &mut Party, guest: Guest, command: Command) -> Vec<Event> {
    let (mut has_clicked, mut events) = (false, None);
    while events.is_none() {
        party.step(|link, session| {
            if link == guest.link && std::mem::replace(&mut has_clicked, true) {
                events.get_or_insert_with(|| session.events().to_vec());
            } else if link == guest.link {
                session.submit(command);
            }
        });
    }
    events.unwrap()
}

#[test]
fn cues_and_signals_come_at_once_and_once_to_the_owner_and_once_to_witnesses() {
    for (seed, link) in (0..).zip([clean(0), clean(75), clean(300), bad(), bad(), bad(), bad()]) {
        let (mut party, ash, bo) = armed(Gun(0), link, seed);
        for _ in 0..30 {
            assert_eq!(story(&click(&mut party, ash, Command::Primary)), ["start", "shot", "recoil"], "seed {seed}");
            party.run(5);
        }
        party.run(200);
        let all = ["start", "shot", "recoil"].repeat(30);
        assert_eq!([story(&party.happened), story(party.heard(ash))], [all.clone(), all], "seed {seed}");
        assert_eq!(story(party.heard(bo)), ["start", "shot"].repeat(30), "seed {seed}");
    }
}

#[test]
fn a_held_use_is_seen_by_everyone_until_its_release() {
    for (seed, link) in (0..).zip([clean(0), clean(75), bad(), bad(), bad()]) {
        let (mut party, ash, bo) = armed(Gun(0), link, seed);
        assert_eq!(story(&click(&mut party, ash, Command::Secondary)), ["start", "burst"]);
        party.run(150);
        let cy = party.join("Cy", at(5.0, 0.0));
        for watcher in [bo, cy] {
            let seen = party.session(watcher).others().find(|it| it.id == ash.id).unwrap().holding.unwrap();
            assert_eq!((seen.phase, seen.held), (Phase::Using(Action::Custom(Button::Secondary)), true));
        }
        let released = click(&mut party, ash, Command::Release(Button::Secondary));
        assert!(story(&released).ends_with(&["release", "shot", "recoil"]), "{released:?}");
        party.run(200);
        // A late release makes the server fire for longer, and the owner then hears of those shots afterwards.
        let sorted = |events| {
            let mut words = story(events);
            words.sort_unstable();
            words
        };
        assert_eq!(sorted(party.heard(ash)), sorted(&party.happened), "seed {seed}");
        assert_eq!(story(party.heard(bo)), story(&party.happened).split_last().unwrap().1, "seed {seed}");
        [ash, bo, cy].into_iter().for_each(|guest| party.assert_in_step(guest, 96.0));
    }
}

#[test]
fn a_signal_that_only_some_replays_find_comes_once() {
    /// As a cast at the edge of a moving target may.
    struct Fickle(AtomicBool);
    impl Useable for Fickle {
        fn is_predicted(&self) -> bool {
            true
        }

        fn plan(&self, _: &UseContext<'_>) -> Result<UsePlan, Objection> {
            Ok(UsePlan::new(Millis(60)).commit_at_once())
        }

        fn commit(&self, using: &mut UseContext<'_>) {
            if self.0.fetch_not(Ordering::Relaxed) {
                using.signal("hit", 0.0);
            }
        }
    }
    let (mut party, ash, _) = armed(Fickle(true.into()), clean(200), 0);
    for _ in 0..20 {
        party.submit(ash, Command::Primary);
        party.run(7);
    }
    party.run(100);
    let words = story(party.heard(ash));
    assert_eq!(words.iter().filter(|&&word| word == "start").count(), 20);
    let hits = words.len() - 20;
    assert!((count!(party.happened, Event::Signal { .. })..=20).contains(&hits) && hits > 0, "{words:?}");
}

#[test]
fn a_vetoed_use_is_undone_and_the_next_is_shown() {
    struct Once(bool);
    impl Hooks for Once {
        fn attempt(&mut self, _: &Player, _: &Attempt<'_>, _: &View<'_>) -> Verdict {
            if std::mem::take(&mut self.0) { Verdict::Veto } else { Verdict::Allow }
        }

        fn veto_reason(&mut self) -> Option<String> {
            Some("it jammed".into())
        }
    }
    struct Launcher;
    impl Useable for Launcher {
        fn is_predicted(&self) -> bool {
            true
        }

        fn plan(&self, _: &UseContext<'_>) -> Result<UsePlan, Objection> {
            Ok(UsePlan::new(Millis(200)).commit_at_once())
        }

        fn commit(&self, using: &mut UseContext<'_>) {
            let shots = using.record(200).map_or(0, |record| record[0]);
            using.set_record(200, &[shots + 1]).unwrap();
            using.take(item("Smoke"), 2);
            [at(9.0, 1.0), at(9.0, -1.0)].into_iter().for_each(|it| using.throw(item("Smoke"), it).unwrap());
        }
    }
    let (mut party, ash, bo) = armed(Launcher, clean(100), 0);
    party.give(ash, "Smoke", 2);
    party.hooks = Box::new(Once(true));
    let shown = |party: &Party| {
        let session = party.session(ash);
        (session.held_item().unwrap().state.record(200).map(|it| it[0]), session.projectiles().len())
    };
    for outcome in [(None, 0), (Some(1), 2)] {
        assert_eq!(count!(click(&mut party, ash, Command::Primary), Event::Thrown { .. }), 2);
        assert_eq!(shown(&party), (Some(1), 2));
        party.run(400);
        assert_eq!(shown(&party), outcome);
    }
    assert_eq!(Vec::from_iter(party.heard(ash).iter().filter_map(Event::refusal_message)), ["it jammed"]);
    assert_eq!(party.player(ash).inventory().count(item("Smoke")), 0);
    [ash, bo].into_iter().for_each(|guest| party.assert_in_step(guest, 96.0));
}

#[test]
fn a_login_needs_the_same_predicted_useables() {
    struct Private;
    impl Useable for Private {
        fn commit(&self, _: &mut UseContext<'_>) {}
    }
    let mut party = Party::new(clean(0), 0);
    party.net.game.engine.add_useables(&Useables::new().with("Gun", Gun(2)).with("Bow", Gun(0)).with("Key", Private));
    party.run(1);
    let mut answer = |useables| {
        let link = party.net.connect(Account::named("Ash"), Login::new("Ash").with_useables(useables));
        party.run(10);
        party.farewell(link)
    };
    let bow = || Useables::new().with("BOW", Gun(0));
    assert_eq!(answer(bow().with("gun", Gun(2))), None);
    assert_eq!(answer(bow().with("Gun", Gun(2)).with("Map", Private)), None);
    let more = bow().with("Gun", Gun(2)).with("Key", Gun(0));
    for other in [Useables::new(), bow(), bow().with("Gun", Gun(1)), bow().with("Gun", Private), more] {
        let words = "the client and the server predict different useables; the server's are: bow, gun (version 2)";
        assert!(answer(other).unwrap().ends_with(words));
    }
}

#[test]
fn the_rewind_follows_the_link_up_to_the_limit() {
    // The round trip, and then a few ticks in the server's queue and five of interpolation.
    for (delay, expected) in [(0, 100..=200), (75, 250..=370), (400, 500..=500)] {
        let (mut party, ash, bo) = armed(Gun(0), clean(delay), 0);
        party.run(300);
        let rewind = party.player(ash).rewind().0;
        assert!(expected.contains(&rewind), "{rewind} at {delay}");
        assert_eq!(party.player(bo).rewind(), Millis(0), "empty hands need none");
    }
}

#[test]
fn a_client_cannot_name_its_rewind_or_stretch_it_by_holding_frames_back() {
    let (mut party, ash, _) = armed(Gun(0), clean(20), 0);
    party.run(200);
    let usual = party.player(ash).rewind().0;
    party.submit(ash, Command::Rewind(Millis(500)));
    party.run(20);
    assert_eq!(count!(party.heard(ash), Event::Refused { reason: Refusal::Invalid, .. }), 1);
    assert!(party.player(ash).rewind().0.abs_diff(usual) <= 20);

    party.net.set_conditions(outage());
    party.submit(ash, Command::Primary);
    party.run(20);
    party.net.set_conditions(clean(20));
    party.until(|party| count!(party.happened, Event::Signal { .. }) > 0);
    let stretched = party.player(ash).rewind().0;
    assert!((usual + 1..=usual + 90).contains(&stretched), "{usual} became {stretched}");
}

#[test]
fn a_cooked_throw_is_predicted_and_seen() {
    for (seed, link) in (0..).zip([clean(75), bad(), bad()]) {
        let mut party = Party::new(link, seed);
        let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(-20.0, 5.0)));
        party.hold(ash, "Cooker");
        party.run(50);
        assert_eq!(story(&click(&mut party, ash, Command::Primary)), ["start"]);
        party.run(90);
        let seen = party.session(bo).others().next().unwrap().holding.unwrap();
        assert_eq!(seen.phase, Phase::Using(Action::Cook(Swing::Strong)));
        let session = party.session(ash);
        assert!(
            (Ticks(90)..Ticks(125))
                .contains(&(session.hand().unwrap().fuse_ends_at().unwrap() - session.engine().now()))
        );

        assert_eq!(story(&click(&mut party, ash, Command::Release(Button::Primary))), ["release"]);
        party.until(|party| party.session(ash).projectiles().len() == 1);
        assert_eq!(count!(party.happened, Event::Thrown { .. }), 0, "it is shown ahead of the server");
        party.run(200);
        for guest in [ash, bo] {
            let heard = party.heard(guest);
            assert_eq!(story(heard), ["start", "release"]);
            assert_eq!((count!(heard, Event::Thrown { .. }), count!(heard, Event::Exploded(_))), (1, 1));
            party.assert_in_step(guest, 96.0);
        }
    }
}

#[test]
fn a_grenade_that_is_held_too_long_or_dropped_is_seen_to_be() {
    for leaves in [false, true] {
        let mut party = Party::new(clean(75), 0);
        let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(-20.0, 5.0)));
        party.hold(ash, "Cooker");
        party.submit(ash, Command::Primary);
        party.run(50);
        if leaves {
            party.net.disconnect(ash.link);
        }
        party.run(100);
        assert_eq!(party.session(bo).projectiles().len(), usize::from(leaves));
        party.run(200);
        assert_eq!(count!(party.heard(bo), Event::Fumbled { overcooked, .. } if *overcooked != leaves), 1);
        assert_eq!(count!(party.heard(bo), Event::Exploded(it) if it.instigator == Some(ash.id)), 1);
        assert_eq!(count!(party.heard(ash), Event::UseCancelled { .. }), usize::from(!leaves));
        party.assert_in_step(bo, 96.0);
    }
}

#[test]
fn the_rate_limit_never_keeps_a_lit_grenade_in_the_hand() {
    let mut party = Party::new(clean(0), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Cooker");
    (0..300).for_each(|_| party.submit(ash, Command::Primary));
    party.submit(ash, Command::Release(Button::Primary));
    party.run(100);
    assert!(count!(party.heard(ash), Event::Refused { reason: Refusal::TooSoon, .. }) > 100);
    assert_eq!(count!(party.happened, Event::Thrown { .. }), 1);
}
