//! Adds a useable from outside the crate: a bandage that heals by its item file's `Heal_Amount`.
//!
//! Run it with `cargo run --example bandage`.

use std::error::Error;

use bandolier::items::{BuildableDef, Catalog};
use bandolier::{
    Account, BodyId, Command, Damage, Engine, Event, Geometry, Hit, Host, Outcome, Placed, Pose, Rules, Sweep, Target,
    UseContext, Useable, Vec3,
};

/// Drawing it, timing it, cancelling it and drawing the next are the engine's work.
struct Bandage;

impl Useable for Bandage {
    fn commit(&self, using: &mut UseContext<'_>) {
        // Health is the game's own, so the bandage only says what is due.
        using.signal("heal", using.def().number("Heal_Amount").unwrap_or(0.0));
        using.consume();
    }
}

/// Starts three dressings and gives up on the second. Returns the health and the bandages that are left.
fn patch_up() -> Result<(f32, u32), Box<dyn Error>> {
    let catalog = Catalog::starter();
    let bandage = catalog.find("Bandage")?;
    let mut engine = Engine::new(catalog, Rules::standard());
    // The item's file says `Useable Consumeable`.
    engine.add_useable("Consumeable", Bandage);

    let (ash, mut health) = (engine.join(Account::named("ash"), BodyId(1)), 30.0);
    engine.give(ash, bandage, 3)?;
    for tick in 0..250 {
        match tick {
            0 | 130 => engine.submit(ash, Command::Equip(bandage.into())),
            25 | 90 | 160 => engine.submit(ash, Command::Primary),
            120 => engine.submit(ash, Command::PutAway),
            _ => {}
        }
        engine.tick(&mut Void);
        for event in engine.events() {
            match event {
                Event::Signal { name, value, .. } if name == "heal" => {
                    health = f32::min(health + value, 100.0);
                    println!("tick {tick}: healed to {health}");
                }
                Event::UseCancelled { .. } => println!("tick {tick}: cancelled, at no cost"),
                _ => {}
            }
        }
    }
    Ok((health, engine.player(ash).map_or(0, |player| player.inventory().count(bandage))))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (health, bandages) = patch_up()?;
    println!("{health} health, {bandages} bandage left");
    Ok(())
}

/// A world with nothing in it but the player.
struct Void;

impl Geometry for Void {
    fn sweep(&self, _: &Sweep<'_>) -> Option<Hit> {
        None
    }

    fn targets_within(&self, _: Vec3, _: f32, _: &mut Vec<Target>) {}

    fn pose(&self, _: BodyId) -> Option<Pose> {
        Some(Pose::upright(Vec3::ZERO, 0.0))
    }
}

impl Host for Void {
    fn damage(&mut self, _: &Damage) -> Outcome {
        Outcome::Survived
    }

    fn launch(&mut self, _: BodyId, _: Vec3) {}

    fn place(&mut self, _: &Placed, _: &BuildableDef) -> BodyId {
        unreachable!("there is no surface to place anything on")
    }

    fn remove(&mut self, _: BodyId) {}
}

#[test]
fn two_finished_dressings_heal_and_the_cancelled_one_costs_nothing() {
    assert_eq!(patch_up().unwrap(), (80.0, 1));
}
