//! The containers that a game gives to its players.

use crate::prelude::*;

const BELT: Page = Page::Pouch1;

fn with_pouch(pouch: Pouch) -> (Sim, PlayerId) {
    let (mut sim, ash) = Sim::solo();
    sim.game.engine.set_pouch(ash, BELT, pouch).expect("it should be a valid pouch");
    (sim, ash)
}

fn put_in(name: &str, x: u8) -> Command {
    Command::Move(item(name).into(), cell(BELT, x, 0))
}

#[test]
fn a_pouch_takes_only_what_its_filter_lists() {
    let pouch = Pouch::new("Belt", 4, 1).for_type("charge").for_flag("Sticky").for_item(&CATALOG[item("Beans")]);
    let (mut sim, ash) = with_pouch(pouch);
    let outcomes = ["Charge", "Sticky_Bomb", "Beans", "Frag"].into_iter().zip(0..).map(|(name, x)| {
        sim.give(ash, name, 1);
        assert_eq!(sim.carried(ash, name).cell.page, Page::Hands);
        sim.send(ash, put_in(name, x))
    });
    assert_eq!(Vec::from_iter(outcomes), [Ok(()), Ok(()), Ok(()), Err(Refusal::NotAccepted)]);
}

#[test]
fn a_hook_is_asked_about_what_goes_in_and_out() {
    struct Cursed;
    impl Hooks for Cursed {
        fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, _: &View<'_>) -> Verdict {
            if matches!(attempt, Attempt::Pouch { from: Some(BELT), .. }) { Verdict::Veto } else { Verdict::Allow }
        }
    }
    let (mut sim, ash) = with_pouch(Pouch::new("Gloves", 1, 1));
    let (chest, beans) = (sim.chest(&[]), item("Beans").into());
    sim.hooks = Box::new(Cursed);
    sim.give(ash, "Beans", 1);
    sim.act(ash, put_in("Beans", 0));
    for way_out in
        [Command::Move(beans, cell(Page::Hands, 0, 0)), Command::Drop(beans), Command::Store(chest, beans, None)]
    {
        assert_eq!(sim.send(ash, way_out), Err(Refusal::Vetoed));
    }
}

#[test]
fn its_contents_drop_on_death_unless_it_keeps_them() {
    for (pouch, kept) in [(Pouch::new("Belt", 1, 1), 0), (Pouch::new("Safe", 1, 1).surviving_death(), 2)] {
        let (mut sim, ash) = with_pouch(pouch.collecting());
        sim.give(ash, "Frag", 2);
        sim.kill(ash);
        assert_eq!((sim.count(ash, "Frag"), sim.on_ground("Frag")), (kept, 2 - kept));
    }
}

#[test]
fn taking_a_pouch_away_repacks_it_or_is_refused() {
    let (mut sim, ash) = with_pouch(Pouch::new("Belt", 1, 1).for_type("Throwable").collecting());
    sim.give(ash, "Frag", 2);
    sim.fill(ash);
    assert_eq!(sim.game.engine.set_pouch(ash, BELT, None), Err(Refusal::NoRoom));
    assert_eq!(sim.carried(ash, "Frag").cell.page, BELT);
    sim.act(ash, Command::Drop(item("Beans").into()));
    assert_eq!(sim.game.engine.set_pouch(ash, BELT, None), Ok(()));
    assert_eq!((sim.count(ash, "Frag"), sim.carried(ash, "Frag").cell.page), (2, Page::Hands));
}

#[test]
fn a_pouch_on_another_page_or_past_the_limits_is_refused() {
    let (mut sim, ash) = Sim::solo();
    let wordy = (0..65).fold(Pouch::new("Belt", 1, 1), |pouch, index| pouch.for_flag(format!("Key_{index}")));
    for (page, pouch) in
        [(Page::Hands, Pouch::new("Belt", 1, 1)), (BELT, wordy), (BELT, Pouch::new("b".repeat(65), 1, 1))]
    {
        assert_eq!(sim.game.engine.set_pouch(ash, page, pouch), Err(Refusal::Invalid));
    }
}
