//! A player gets each of their own events once, in the server's order, whether it was predicted or not.

use bandolier::items::{Catalog, ItemId, ItemSource};
use bandolier::{Attempt, Command, Event, Hooks, Phase, Player, Rules, UseContext, Useable, Verdict, View};
use bandolier_net::ServerConfig;
use bandolier_net::memory::Conditions;
use bandolier_world::Game;

use crate::party::*;

fn is_of_hand(event: &Event) -> bool {
    use Event::*;
    matches!(event, Equipped { .. } | Ready { .. } | UseStarted { .. } | Thrown { .. })
        || matches!(event, UseEnded { .. } | UseCancelled { .. } | PutAway { .. })
}

fn of_hand(events: &[Event]) -> Vec<&Event> {
    events.iter().filter(|event| is_of_hand(event)).collect()
}

/// What a view model that follows the events would show.
pub(crate) fn shown(events: &[Event]) -> Option<ItemId> {
    events.iter().fold(None, |held, event| match *event {
        Event::Equipped { item, .. } => Some(item),
        Event::PutAway { .. } => None,
        _ => held,
    })
}

#[test]
fn the_next_grenade_is_drawn_after_the_last_is_put_away() {
    for (seed, link) in (0..).zip([clean(0), clean(50), clean(300), bad(), bad(), bad(), bad()]) {
        let mut party = Party::new(link, seed);
        let ash = party.join("Ash", at(0.0, 0.0));
        party.give(ash, "Smoke", 2);
        party.hold(ash, "Smoke");
        for left in (0..3).rev() {
            party.run(5);
            party.submit(ash, Command::Primary);
            party.run(2);
            party.until(|party| party.phase(ash).is_none_or(|phase| phase == Phase::Idle));
            party.run(1);
            assert_eq!(shown(party.heard(ash)), (left > 0).then_some(item("Smoke")));
        }
        party.run(100);
        assert_eq!(count!(party.happened, Event::Thrown { .. }), 3);
        assert_eq!(of_hand(party.heard(ash)), of_hand(&party.happened), "seed {seed}");
    }
}

#[test]
fn a_stall_repeats_no_event_whenever_it_comes() {
    for stall_at in (0..90).step_by(6) {
        let mut party = Party::new(clean(50), 0);
        let ash = party.join("Ash", at(0.0, 0.0));
        party.give(ash, "Smoke", 1);
        party.hold(ash, "Smoke");
        party.submit(ash, Command::Primary);
        party.run(stall_at);
        party.net.set_conditions(outage());
        party.run(25);
        party.net.set_conditions(clean(50));
        party.run(200);
        assert_eq!(of_hand(party.heard(ash)), of_hand(&party.happened), "stall at {stall_at}");
    }
}

struct Whistle;

impl Useable for Whistle {
    fn commit(&self, using: &mut UseContext<'_>) {
        using.signal("blown", 1.0);
    }
}

fn whistle(link: Conditions, length: f32) -> (Party, Guest) {
    let file = ItemSource::new("Whistle.dat", format!("Type Tool\nUseable Whistle\nUse_Length {length}"));
    let mut game = Game::new(Catalog::from_sources([file]).0, Rules::standard());
    let whistle = game.engine.catalog().find("Whistle").unwrap();
    game.engine.add_useable("Whistle", Whistle);
    game.kit.carries.push((whistle.into(), 1));
    let mut party = Party::with(game, ServerConfig::default(), link, 0);
    let ash = party.log_in("Ash");
    party.submit(ash, Command::Equip(whistle.into()));
    party.run(50);
    (party, ash)
}

#[test]
fn a_use_that_is_shorter_than_the_round_trip_is_still_reported() {
    for (link, length) in [(clean(50), 0.15), (clean(50), 0.0), (clean(200), 0.15), (bad(), 0.15)] {
        let (mut party, ash) = whistle(link, length);
        for _ in 0..10 {
            party.submit(ash, Command::Primary);
            party.run(41);
        }
        party.run(50);
        assert_eq!(count!(party.heard(ash), Event::UseStarted { .. }), 10);
        assert_eq!(of_hand(party.heard(ash)), of_hand(&party.happened));
    }
}

#[test]
fn events_that_are_not_predicted_keep_the_servers_order_too() {
    for wait in 0..2 {
        let mut party = Party::new(clean(30), 0);
        let ash = party.join("Ash", at(0.0, 0.0));
        party.run(wait);
        for name in ["Beanie", "Cap", "Impact_Grenade"] {
            party.hold(ash, name);
            party.submit(ash, Command::Aim([0.1, -1.0, 0.0].into()));
            party.submit(ash, Command::Primary);
            party.run(100);
        }
        let told = |events: &[Event]| -> Vec<Event> {
            let is_told = |it: &&Event| !is_of_hand(it) && it.actor().is_some() && !matches!(it, Event::Bounced { .. });
            events.iter().filter(is_told).cloned().collect()
        };
        assert_eq!(count!(party.happened, Event::Damaged(_)), 1);
        assert_eq!(told(party.heard(ash)).len(), told(&party.happened).len());
        assert_eq!(told(party.heard(ash)), told(&party.happened));
    }
}

#[test]
fn a_refused_switch_is_undone_in_events() {
    struct NoEquipping;
    impl Hooks for NoEquipping {
        fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, _: &View<'_>) -> Verdict {
            if matches!(attempt, Attempt::Equip { .. }) { Verdict::Veto } else { Verdict::Allow }
        }
    }
    let mut party = Party::new(clean(50), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.give(ash, "Cap", 1);
    party.hold(ash, "Beanie");
    party.hooks = Box::new(NoEquipping);
    for _ in 0..2 {
        party.submit(ash, Command::Equip(item("Cap").into()));
        party.run(2);
        assert_eq!(shown(party.heard(ash)), Some(item("Cap")));
        party.run(30);
        assert_eq!(shown(party.heard(ash)), Some(item("Beanie")));
    }
}
