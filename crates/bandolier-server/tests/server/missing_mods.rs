//! A world that is opened with other items than it was saved with.

use bandolier::items::{Catalog, ItemSource, Slot};
use bandolier::{
    Account, BodyId, Cell, Command, Flight, Mannequin, MannequinAction, Page, Placed, PlayerId, Projectile,
    ProjectileId, Rules, Tick, Vec3,
};
use bandolier_server::{Summary, WorldSetup};
use bandolier_world::Game;

use crate::common::{Folder, Live, bare, marked};

const ASH: PlayerId = PlayerId(0);

/// The starter pack, with the text of some items changed. An empty text leaves the item out.
pub(crate) fn edited(edit: impl Fn(&str, &str) -> String) -> WorldSetup {
    let starter = Catalog::starter();
    let sources = starter.iter().zip(starter.sources()).map(|((_, def), it)| (it.path(), edit(&def.name, it.text())));
    let sources = sources.filter(|(_, text)| !text.is_empty()).map(|(path, text)| ItemSource::new(path, text));
    WorldSetup::new(Game::new(Catalog::from_sources(sources).0, Rules::standard()))
}

pub(crate) fn without(names: &[&str]) -> WorldSetup {
    edited(|name, text| if names.contains(&name) { String::new() } else { text.to_owned() })
}

fn with_ash(folder: &Folder, setup: WorldSetup) -> Live {
    let mut live = folder.open(setup);
    live.game.join(Account::named("ash"), "Ash");
    live
}

fn give(live: &mut Live, name: &str, count: u32) {
    live.game.engine.give(ASH, marked(&live.game, name), count).unwrap();
}

fn dress(live: &mut Live, name: &str) {
    live.game.engine.dress(ASH, marked(&live.game, name)).unwrap();
}

fn carried(game: &Game, name: &str) -> u32 {
    let stacks = game.engine.player(ASH).unwrap().inventory().iter().map(|it| &it.stack);
    stacks.filter(|stack| stack.item == marked(game, name)).map(|stack| u32::from(stack.count)).sum()
}

pub(crate) fn totals(folder: &Folder) -> Vec<(String, u64)> {
    Summary::read(&folder.world()).unwrap().items.into_iter().map(|it| (it.item, it.total)).collect()
}

fn mannequin_in_a_cap(live: &mut Live) -> BodyId {
    let mut mannequin = Mannequin::default();
    mannequin.garments[Slot::Hat] = Some(marked(&live.game, "Cap"));
    let mut placed = Placed::new(marked(&live.game, "Mannequin"), Vec3::new(2.0, 1.0, 0.0), 0.0);
    (placed.mannequin, placed.owner) = (Some(Box::new(mannequin)), Some(ASH));
    live.game.build(placed, None).unwrap()
}

fn hat_on(game: &Game, body: BodyId) -> Option<&bandolier::Item> {
    game.engine.placed(body)?.mannequin.as_ref()?.garments[Slot::Hat].as_ref()
}

fn throw(live: &mut Live, name: &str, fuse: u64) {
    let (item, now) = (marked(&live.game, name).id, live.game.engine.now());
    let flight = Flight::free(Vec3::new(90.0, 3.0, 0.0), Vec3::ZERO);
    let id = ProjectileId { thrower: ASH, serial: 0 };
    live.game.engine.restore_projectile(Projectile::new(id, item, flight, now, Some(Tick(now.0 + fuse)))).unwrap();
}

#[test]
fn whatever_belongs_to_a_missing_mod_comes_back_with_it() {
    let folder = Folder::new();
    let mut live = with_ash(&folder, bare());
    dress(&mut live, "Cap");
    give(&mut live, "Frag", 3);
    live.game.engine.add_to_ground(marked(&live.game, "Frag"), 2, Vec3::X);
    let wall = live.game.build(Placed::new(marked(&live.game, "Wood_Wall"), Vec3::splat(9.0), 0.5), None).unwrap();
    let stand = mannequin_in_a_cap(&mut live);
    throw(&mut live, "Frag", 101);
    live.game.kit.wears.push(marked(&live.game, "Cap"));
    let kit = live.game.kit.clone();
    live.close();
    let mut setup = bare();
    setup.kit = Some(kit.clone());
    let (setup_ticks, before) = (folder.open(setup).close().engine.now().0, totals(&folder));

    // Life goes on meanwhile, and rewrites the rows around those that wait.
    for missing in [&["Cap", "Frag", "Wood_Wall"][..], &["Frag", "Wood_Wall", "Mannequin", "Cap"]] {
        let mut live = with_ash(&folder, without(missing));
        assert_eq!(live.store.things_awaiting_items(), 3 + missing.len());
        assert_eq!(live.game.engine.player(ASH).unwrap().inventory().count(marked(&live.game, "Beans").id), 0);
        assert!(live.game.world.block(wall).is_none() && live.game.engine.ground().len() == 0);
        give(&mut live, "Beans", 1);
        live.game.submit(ASH, Command::Mannequin(stand, MannequinAction::Swap));
        throw(&mut live, "Smoke", 20);
        live.run(200);
        live.game.engine.take(ASH, marked(&live.game, "Beans").id, 1).unwrap();
        live.close();
        assert_eq!(totals(&folder), before);
    }

    let Live { store, game } = with_ash(&folder, bare());
    assert_eq!((store.things_awaiting_items(), carried(&game, "Frag"), &game.kit), (0, 3, &kit));
    assert_eq!(game.engine.player(ASH).unwrap().outfit()[Slot::Hat].as_ref().unwrap().item, marked(&game, "Cap"));
    let ground: Vec<_> = game.engine.ground().map(|it| (&it.stack.item, it.stack.count, it.at)).collect();
    assert_eq!(ground, [(&marked(&game, "Frag"), 2, Vec3::X)]);
    assert_eq!(game.engine.placed(wall).unwrap().item, marked(&game, "Wood_Wall"));
    assert_eq!(hat_on(&game, stand), Some(&marked(&game, "Cap")));
    let fuses: Vec<_> = game.engine.projectiles().map(|it| it.ends_at.unwrap().0 - game.engine.now().0).collect();
    assert_eq!(fuses, [101 - setup_ticks]);
}

#[test]
fn what_lay_in_a_missing_backpack_is_repacked_or_waits_for_it() {
    let folder = Folder::new();
    let mut live = with_ash(&folder, bare());
    dress(&mut live, "Daypack");
    give(&mut live, "Beans", 20);
    let first = live.game.engine.player(ASH).unwrap().inventory().iter().next().unwrap().stack.id;
    live.game.submit(ASH, Command::Move(first.into(), Cell { page: Page::Backpack, x: 4, y: 3, rotated: false }));
    live.close();

    let live = with_ash(&folder, without(&["Daypack"]));
    assert_eq!(
        (carried(&live.game, "Beans"), live.store.things_awaiting_items(), live.game.engine.ground().len()),
        (15, 6, 0)
    );
    live.close();
    let live = with_ash(&folder, bare());
    assert_eq!((carried(&live.game, "Beans"), live.store.things_awaiting_items()), (20, 0));
}

#[test]
fn a_returning_item_whose_place_is_taken_goes_elsewhere() {
    let folder = Folder::new();
    let mut live = with_ash(&folder, bare());
    dress(&mut live, "Cap");
    give(&mut live, "Frag", 1);
    let stand = mannequin_in_a_cap(&mut live);
    throw(&mut live, "Frag", 100);
    live.close();

    let mut live = with_ash(&folder, without(&["Cap", "Frag"]));
    dress(&mut live, "Helmet");
    give(&mut live, "Beans", 1);
    live.game.submit(ASH, Command::Salvage(stand));
    throw(&mut live, "Smoke", 100);
    assert!(live.close().engine.placed(stand).is_none());
    let before = totals(&folder);

    let live = with_ash(&folder, bare());
    assert_eq!(["Cap", "Frag", "Beans", "Mannequin"].map(|name| carried(&live.game, name)), [1; 4]);
    let ground: Vec<_> = live.game.engine.ground().map(|it| (&it.stack.item, it.at)).collect();
    assert_eq!(ground, [(&marked(&live.game, "Cap"), Vec3::new(2.0, 0.0, 0.0))]);
    assert_eq!(live.game.engine.projectiles().len(), 2);
    live.close();
    assert_eq!(totals(&folder), before);
}

#[test]
fn an_item_that_grew_or_changed_its_type_is_kept() {
    let folder = Folder::new();
    let mut live = with_ash(&folder, bare());
    dress(&mut live, "Cap");
    give(&mut live, "Beans", 10);
    let wall = live.game.build(Placed::new(marked(&live.game, "Wood_Wall"), Vec3::splat(9.0), 0.0), None).unwrap();
    let stand = mannequin_in_a_cap(&mut live);
    throw(&mut live, "Frag", 100);
    live.close();
    let before = totals(&folder);

    let changed = edited(|name, text| match name {
        "Beans" => text.replace("Size_X 1", "Size_X 3"),
        "Cap" | "Wood_Wall" | "Frag" => format!("{}\nType Food", text.lines().next().unwrap()),
        "Mannequin" => text.replace("Build Mannequin", "Build Storage"),
        _ => text.to_owned(),
    });
    let mut live = with_ash(&folder, changed);
    assert!(carried(&live.game, "Beans") < 10 && carried(&live.game, "Cap") == 1);
    assert!(live.game.world.block(wall).is_none() && live.game.engine.projectiles().len() == 0);
    live.run(10);
    live.close();
    assert_eq!(totals(&folder), before);

    let live = with_ash(&folder, bare());
    assert_eq!((carried(&live.game, "Beans"), live.store.things_awaiting_items()), (10, 0));
    assert!(live.game.world.block(wall).is_some() && hat_on(&live.game, stand).is_some());
}
