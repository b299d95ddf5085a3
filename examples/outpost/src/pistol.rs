//! A pistol. The primary button fires, and the secondary reloads from the bullets that the player carries.

use bandolier::items::ItemId;
use bandolier::{
    Button, Cause, Damage, Hit, Item, ItemState, Millis, Objection, Signal, Sweep, UseContext, UsePlan, Useable,
};

pub(crate) const PISTOL_FILE: &str = "Type Gun\nUseable Pistol\nSize_X 2\nSize_Y 1\nShould_Drop_On_Death false
Use_Length 0.2\nReload_Length 1.5\nMagazine 8\nAmmunition Bullet\nRange 100\nDamage 34";
pub(crate) const BULLET_FILE: &str = "Type Supply\nSize_X 1\nSize_Y 1\nStack_Size 60\nShould_Drop_On_Death false";

/// The record of its state that holds the rounds in its magazine.
const ROUNDS: u8 = ItemState::FIRST_PLUGIN_TAG;

pub(crate) struct Pistol;

/// How many rounds a pistol has in it. A new one has none.
pub fn rounds(pistol: &Item) -> u8 {
    pistol.state.record(ROUNDS).and_then(|record| record.first().copied()).unwrap_or(0)
}

impl Useable for Pistol {
    fn is_predicted(&self) -> bool {
        true
    }

    fn plan(&self, using: &UseContext<'_>) -> Result<UsePlan, Objection> {
        let spare = ammunition(using).map_or(0, |bullet| using.player().inventory().count(bullet));
        match using.button() {
            Button::Primary if loaded(using) == 0 => Err("the magazine is empty".into()),
            Button::Primary => Ok(UsePlan::new(using.def().use_length).commit_at_once()),
            _ if room(using) == 0 => Err("the magazine is full".into()),
            _ if spare == 0 => Err("there are no bullets left".into()),
            _ => Ok(UsePlan::new(Millis::from_seconds(number(using, "Reload_Length"))).witnessed()),
        }
    }

    fn commit(&self, using: &mut UseContext<'_>) {
        let rounds = if using.button() == Button::Primary {
            fire(using);
            loaded(using).saturating_sub(1)
        } else {
            loaded(using) + ammunition(using).map_or(0, |bullet| using.take(bullet, room(using).into())) as u8
        };
        // Nothing else in this game writes to a pistol's state, so there is room.
        _ = using.set_record(ROUNDS, &[rounds]);
    }
}

fn fire(using: &mut UseContext<'_>) {
    let (eye, aim, range) = (using.eye(), using.player().aim(), number(using, "Range"));
    let hit = using.cast(Sweep::ray(eye, aim, range));
    if let Some(Hit { body, kind: Some(kind), .. }) = hit {
        using.hurt(Damage::new(body, kind, number(using, "Damage") as u32, Cause::Other));
    }
    using.emit(Signal::new("shot").at(eye + aim * hit.map_or(range, |hit| hit.distance)).witnessed());
    using.noise(using.view().rules().use_noise);
}

fn loaded(using: &UseContext<'_>) -> u8 {
    using.item().map_or(0, rounds)
}

fn room(using: &UseContext<'_>) -> u8 {
    (number(using, "Magazine") as u8).saturating_sub(loaded(using))
}

fn ammunition(using: &UseContext<'_>) -> Option<ItemId> {
    using.view().catalog().find(using.def().text("Ammunition")?).ok()
}

fn number(using: &UseContext<'_>, key: &str) -> f32 {
    using.def().number(key).unwrap_or(0.0)
}
