//! What is private is not merely hidden by other clients: it is not in their bytes.

use bandolier::items::{Catalog, ItemSource, Rgb, Slot};
use bandolier::{Command, Item, ItemState, MannequinAction, Placed, Rules};
use bandolier_net::{ConnectionId, ServerConfig};
use bandolier_world::Game;

use crate::party::*;
use crate::wired::Wired;

const PROOF: &[u8] = b"proof of purchase";
const PLUGIN_DATA: &[u8] = b"plugin data";
const DYE: Rgb = Rgb([0xd1, 0xe5, 0x77]);

fn marked(name: &str) -> Item {
    let mut state = ItemState::default();
    state.set_record(ItemState::SKIN_PROOF, PROOF).unwrap();
    state.set_record(ItemState::FIRST_PLUGIN_TAG, PLUGIN_DATA).unwrap();
    state.set_dye(DYE).unwrap();
    Item::new(item(name)).with_state(state)
}

fn was_sent(wired: &mut Wired, to: ConnectionId, secret: &[u8]) -> bool {
    wired.line(to).down.iter().any(|packet| packet.bytes().windows(secret.len()).any(|window| window == secret))
}

#[test]
fn others_get_the_dye_but_never_the_proof_or_plugin_data() {
    for place in ["body", "ground", "mannequin", "world", "corpse"] {
        let mut wired = Wired::new(game(), ServerConfig::default());
        let (ash, bo) = (wired.join("Ash"), wired.join("Bo"));
        let mannequin = wired.game.build(Placed::new(item("Mannequin"), at(-2.0, 0.0), 0.0), None).unwrap();
        let (id, thing) = (wired.session(ash).id(), marked(if place == "world" { "Charge" } else { "Beanie" }));
        wired.game.engine.give(id, thing.clone(), 1).unwrap();
        wired.session(ash).submit(Command::Aim([1.0, -1.0, 0.0].into()));
        wired.session(ash).submit(Command::Equip(thing.id.into()));
        wired.run(40);
        assert!(!was_sent(&mut wired, bo, &DYE.0), "nothing of a carried item's state is sent");

        match place {
            "ground" => wired.session(ash).submit(Command::Drop(thing.id.into())),
            "mannequin" => wired.session(ash).submit(Command::Mannequin(mannequin, MannequinAction::Add)),
            "corpse" => wired.game.engine.report_destroyed(wired.game.body(id).unwrap(), at(0.0, 0.0)),
            _ => wired.session(ash).submit(Command::Primary),
        }
        wired.run(70);
        let late = wired.join("Cy");
        wired.session(ash).submit(Command::TakeOff(Slot::Hat));
        wired.run(10);

        for secret in [PROOF, PLUGIN_DATA] {
            assert!(was_sent(&mut wired, ash, secret));
            assert!(!was_sent(&mut wired, bo, secret) && !was_sent(&mut wired, late, secret), "{place}");
        }
        assert!(was_sent(&mut wired, bo, &DYE.0) && was_sent(&mut wired, late, &DYE.0), "{place}");
    }
}

#[test]
fn what_one_player_carries_changes_no_byte_that_another_is_sent() {
    let sent_to_bo = |carried: &[&str]| {
        let mut wired = Wired::new(game(), ServerConfig::default());
        let ash = wired.join("Ash");
        let id = wired.session(ash).id();
        carried.iter().for_each(|name| wired.game.engine.give(id, marked(name), 1).unwrap());
        let bo = wired.join("Bo");
        carried.iter().for_each(|name| _ = wired.game.engine.take(id, item(name), 1).unwrap());
        wired.run(20);
        wired.line(bo).down.clone()
    };
    assert_eq!(sent_to_bo(&[]), sent_to_bo(&["Frag", "Detonator"]));
}

#[test]
fn the_servers_folders_are_not_sent_with_its_items() {
    let source = ItemSource::new("/home/owner/mods/Tin/Tin.dat", "ID 5000\nType Supply").with_english("Name Old Tin");
    let (catalog, _) = Catalog::from_sources([source]);
    let tin = catalog.iter().next().unwrap().1.clone();
    let mut wired = Wired::new(Game::new(catalog, Rules::classic()), ServerConfig::default());
    let ash = wired.join("Ash");

    assert!(!was_sent(&mut wired, ash, b"owner"));
    assert_eq!(wired.session(ash).catalog().iter().next().unwrap().1, &tin);
    assert_eq!(wired.session(ash).engine().rules(), &Rules::classic());
}

#[test]
fn what_a_chest_or_a_bag_holds_is_sent_only_to_those_who_look_inside() {
    let sent_to_bo = |holds: &str, bo_opens: bool| {
        let mut wired = Wired::new(game(), ServerConfig::default());
        let chest = wired.game.build(Placed::new(item("Chest"), at(2.0, 0.0), 0.0), None).unwrap();
        let bag = Item::new(item("Daypack")).with_contents([bandolier::Packed::new(item(holds), 1)]);
        wired.game.engine.add_to_ground(bag, 1, at(0.0, 2.0));
        wired.game.engine.give_to_storage(chest, marked(holds), 1).unwrap();
        let (ash, bo) = (wired.join("Ash"), wired.join("Bo"));
        wired.session(if bo_opens { bo } else { ash }).submit(Command::Open(chest));
        wired.run(20);
        wired.game.engine.give_to_storage(chest, marked(holds), 1).unwrap();
        wired.run(20);
        let seen = wired.session(bo).player().open_storage().map(|open| open.contents.count(item(holds)));
        assert_eq!(seen, bo_opens.then_some(2));
        assert!(!was_sent(&mut wired, bo, PROOF) && !was_sent(&mut wired, bo, PLUGIN_DATA));
        wired.line(bo).down.clone()
    };
    assert_eq!(sent_to_bo("Frag", false), sent_to_bo("Beans", false));
    assert_ne!(sent_to_bo("Frag", true), sent_to_bo("Beans", true));
}
