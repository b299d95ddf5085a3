//! Chests and pouches over a bad link.

use bandolier::{Cell, Command, Event, Page, Pouch, Refusal};

use crate::party::*;

#[test]
fn two_clients_who_grab_one_stack_get_one_between_them_and_both_see_it_gone() {
    for seed in 0..4 {
        let mut party = Party::new(bad(), seed);
        let chest = party.build("Chest", at(2.0, 0.0), None);
        party.net.game.engine.give_to_storage(chest, item("Frag"), 3).unwrap();
        let guests = [party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(4.0, 0.0))];
        guests.into_iter().for_each(|guest| party.submit(guest, Command::Open(chest)));
        party.until(|party| guests.iter().all(|&guest| party.session(guest).player().open_storage().is_some()));
        for guest in guests {
            let stack = party.session(guest).player().open_storage().unwrap().contents.iter().next().unwrap().stack.id;
            party.submit(guest, Command::Take(chest, stack.into(), None));
        }
        party.run(150);

        let players = guests.map(|guest| party.session(guest).player());
        assert_eq!(players.iter().map(|it| it.inventory().count(item("Frag"))).sum::<u32>(), 3);
        assert!(players.iter().all(|it| it.open_storage().unwrap().contents.iter().next().is_none()));
        let refusals = guests.map(|guest| count!(party.heard(guest), Event::Refused { reason: Refusal::Gone, .. }));
        assert_eq!(refusals.iter().sum::<usize>(), 1);
    }
}

#[test]
fn a_move_into_a_pouch_is_predicted_with_its_filter() {
    let mut party = Party::new(clean(100), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.net.game.engine.set_pouch(ash.id, Page::Pouch1, Pouch::new("Belt", 2, 1).for_type("Throwable")).unwrap();
    party.give(ash, "Frag", 1);
    party.give(ash, "Beans", 1);
    for (name, x) in [("Frag", 0), ("Beans", 1)] {
        party.submit(ash, Command::Move(item(name).into(), Cell { page: Page::Pouch1, x, y: 0, rotated: false }));
    }
    let predicted = |party: &Party| party.session(ash).engine().player(ash.id).unwrap().inventory().clone();
    let pages = |party: &Party| ["Frag", "Beans"].map(|name| predicted(party).find(item(name)).unwrap().cell.page);
    party.run(3);
    assert_eq!(pages(&party), [Page::Pouch1, Page::Hands]);
    assert_eq!(party.player(ash).inventory().find(item("Frag")).unwrap().cell.page, Page::Hands);
    party.run(50);
    assert_eq!(pages(&party), [Page::Pouch1, Page::Hands]);
    party.assert_in_step(ash, 96.0);
}
