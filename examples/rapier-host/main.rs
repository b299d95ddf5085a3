//! The rules in a game's own Rapier world, without `bandolier-world`. All that it takes is in `host.rs`.
//!
//! Ash puts on a vest, rolls a grenade up to one zombie, and breaches the wall that hides another.
//! Run it with `cargo run --example rapier_host`.

mod host;

use std::error::Error;

use bandolier::items::Catalog;
use bandolier::{Account, Command, Engine, Event, Host, Placed, Rules, TargetKind, Vec3};

use crate::host::Arena;

/// Plays the raid and returns its story.
fn raid() -> Result<Vec<String>, Box<dyn Error>> {
    let catalog = Catalog::starter();
    let find = |name| catalog.find(name);
    let (vest, frag, detonator) = (find("Vest")?, find("Frag")?, find("Detonator")?);
    let (charge, wall) = (find("Precision_Charge")?, find("Wood_Wall")?);
    let (mut engine, mut arena) = (Engine::new(catalog, Rules::standard()), Arena::new());

    // The game makes each body, and then tells the rules what it is.
    let placed = Placed::new(wall, Vec3::new(3.5, 2.0, 0.0), 0.0);
    let body = arena.place(&placed, engine.catalog()[wall].buildable().ok_or("a wall should be a buildable")?);
    engine.add_placed(body, placed)?;
    arena.add_character(TargetKind::Zombie, Vec3::X * 4.2);
    arena.add_character(TargetKind::Zombie, Vec3::Z * 13.0);
    let ash = engine.join(Account::named("ash"), arena.add_character(TargetKind::Player, Vec3::ZERO));
    for item in [vest, frag, charge, detonator] {
        engine.give(ash, item, 1)?;
    }

    let script = [
        (0, Command::Equip(vest.into())),
        (25, Command::Primary),
        (80, Command::Equip(charge.into())),
        (105, Command::Aim(Vec3::new(1.0, -0.4, 0.0))),
        (105, Command::Primary),
        (160, Command::Equip(frag.into())),
        (185, Command::Aim(Vec3::Z)),
        (185, Command::Secondary),
        (400, Command::Equip(detonator.into())),
        (425, Command::Aim(Vec3::new(1.0, -0.4, 0.0))),
        (425, Command::Secondary),
        (430, Command::Primary),
    ];
    let mut story = Vec::new();
    for tick in 0..500 {
        for &(_, command) in script.iter().filter(|(at, _)| *at == tick) {
            engine.submit(ash, command);
        }
        arena.step();
        engine.tick(&mut arena);
        story.extend(engine.events().iter().filter_map(|event| tell(event, engine.catalog())));
    }
    Ok(story)
}

fn tell(event: &Event, catalog: &Catalog) -> Option<String> {
    Some(match event {
        Event::Worn { garment, .. } => format!("Ash wears the {}", catalog[garment.item.id].display_name),
        Event::Placed { player: Some(_), item, .. } => format!("Ash places the {}", catalog[*item].display_name),
        Event::Thrown { item, .. } => format!("Ash throws the {}", catalog[*item].display_name),
        Event::Exploded(explosion) => format!("the {} explodes", catalog[explosion.item].display_name),
        Event::Damaged(damage) => format!("  the {} takes {}", damage.kind, damage.amount),
        Event::Spared { kind, reason, .. } => format!("  the {kind} is spared: {reason:?}"),
        Event::Destroyed(death) => format!("  the {} is destroyed", death.kind),
        Event::Died(death) => format!("  the {} dies", death.kind),
        Event::Refused { reason, .. } => format!("refused: {reason}"),
        _ => return None,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", raid()?.join("\n"));
    Ok(())
}

#[test]
fn ash_wears_throws_and_breaches() {
    let story = "\
Ash wears the Vest
Ash places the Precision Charge
Ash throws the Frag Grenade
the Frag Grenade explodes
  the zombie takes 119
  the zombie dies
the Precision Charge explodes
  the structure takes 1764
  the structure is destroyed
  the zombie takes 145
  the zombie dies";
    assert_eq!(raid().unwrap().join("\n"), story);
}
