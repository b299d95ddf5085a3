//! The keys of each type that the rules simulate.

use glam::Vec3;

use super::keys::{self, Key, MAX_SPEED};
use super::reader::Reader;
use super::report::fault;
use super::{SettingValue, extensions, looks, names};
use crate::items::{
    ArmorTier, Ballistics, BlastDef, BuildableDef, GarmentDef, GridSize, ItemKind, Payload, Pickup, Role, Slot,
    ThrowableDef,
};
use crate::{DamageTable, Millis, TICK_SECONDS, TargetKind};

pub(super) fn read(type_name: &str, name: &str, cosmetic: bool, reader: &mut Reader<'_>) -> ItemKind {
    if let Some(index) = names::CLOTHING_TYPES.iter().position(|&clothing| clothing == type_name) {
        return ItemKind::Garment(garment(Slot::ALL[index], cosmetic, reader));
    }
    match type_name {
        "Throwable" => ItemKind::Throwable(throwable(name, reader)),
        "Detonator" => ItemKind::Detonator,
        "Structure" => ItemKind::Buildable(structure(name, reader)),
        _ if names::BARRICADE_TYPES.contains(&type_name) => ItemKind::Buildable(barricade(type_name, name, reader)),
        _ => ItemKind::Plain,
    }
}

fn garment(slot: Slot, cosmetic: bool, reader: &mut Reader<'_>) -> GarmentDef {
    let mut garment = GarmentDef {
        slot,
        armor: 1.0,
        explosion_armor: 1.0,
        storage: GridSize::default(),
        speed_multiplier: 1.0,
        fall_damage_multiplier: 1.0,
    };
    if cosmetic {
        return garment;
    }
    garment.armor = reader.number(&keys::ARMOR);
    garment.explosion_armor = reader.number_or(&keys::ARMOR_EXPLOSION, garment.armor);
    for (key, armor) in [(&keys::ARMOR, garment.armor), (&keys::ARMOR_EXPLOSION, garment.explosion_armor)] {
        check_armor(key, armor, slot, reader);
    }
    if matches!(slot, Slot::Shirt | Slot::Pants | Slot::Vest | Slot::Backpack) {
        garment.storage = GridSize { width: reader.whole(&keys::WIDTH), height: reader.whole(&keys::HEIGHT) };
    }
    garment.speed_multiplier = reader.number(&keys::WORN_SPEED);
    garment.fall_damage_multiplier = reader.number(&keys::FALL_DAMAGE);
    garment
}

fn check_armor(key: &Key, armor: f32, slot: Slot, reader: &mut Reader<'_>) {
    let Some(written) = reader.entry(key).and_then(|entry| entry.node.text()) else { return };
    if armor != 1.0 && !slot.stops_blasts() {
        let cause =
            format!("`{}` does nothing in the {slot} slot: only hats, shirts, pants and vests protect", key.name);
        reader.warn_at(&[key], fault("armor-ignored", cause, "remove the line, or use one of those types"));
    } else if armor > 1.0 && written.trim().parse() == Ok(armor) {
        let cause =
            format!("`{}` is the share of damage that gets through, so {armor} makes its wearer take more", key.name);
        reader.warn_at(&[key], fault("out-of-range", cause, "write a value from 0 to 1: `0.8` stops a fifth"));
    }
}

fn throwable(name: &str, reader: &mut Reader<'_>) -> ThrowableDef {
    let fire = extensions::fire(reader);
    let payload = if reader.flag(&keys::EXPLOSIVE) {
        Payload::Explosive(blast(&keys::BLAST_RANGE, &keys::EFFECT, &keys::EXPLOSIVE, fire.is_some(), reader))
    } else if reader.flag(&keys::FLASH) {
        Payload::Flash
    } else if fire.is_some() {
        Payload::Incendiary
    } else {
        let default = if name.contains("Smoke") { 6.0 } else { 0.0 };
        Payload::Distraction { smoke_radius: reader.number_or(&keys::SMOKE_RADIUS, default) }
    };
    let goes_off = !matches!(payload, Payload::Distraction { .. });
    let fuse = reader.number_or(&keys::FUSE, if goes_off { 2.5 } else { 180.0 });
    let impact = reader.flag(&keys::IMPACT);
    if goes_off && fuse < 0.0 && !impact {
        let cause = "a negative fuse never ends, so the item never goes off";
        reader.warn_at(
            &[&keys::FUSE],
            fault("out-of-range", cause, "write a positive length, or add `Explode_On_Impact`"),
        );
    } else if impact && !goes_off {
        let cause = "`Explode_On_Impact` has nothing to set off";
        reader.warn_at(&[&keys::IMPACT], fault("no-effect", cause, "add `Explosive` or `Flash`"));
    }
    let mass = reader.number(&keys::MASS);
    let boost_multiplier = reader.number(&keys::BOOST);
    let most_force = MAX_SPEED * mass / (TICK_SECONDS * boost_multiplier.max(1.0));
    let fuse = (fuse >= 0.0).then(|| Millis::from_seconds(fuse));
    let can_burst = matches!(payload, Payload::Explosive(_) | Payload::Flash);
    let (bursts, burst_interval) = if can_burst { extensions::bursts(reader) } else { (1, Millis(0)) };
    ThrowableDef {
        payload,
        sticky: reader.flag(&keys::STICKY),
        impact,
        fuse,
        strong_force: force(&keys::STRONG_FORCE, most_force, reader),
        weak_force: force(&keys::WEAK_FORCE, most_force, reader),
        boost_multiplier,
        mass,
        ballistics: Ballistics {
            radius: reader.number(&keys::PROJECTILE_RADIUS),
            drag: reader.number(&keys::DRAG),
            bounce: reader.number(&keys::BOUNCE),
            friction: reader.number(&keys::FRICTION),
        },
        cookable: extensions::cookable(fuse, reader),
        bursts,
        burst_interval,
        fire,
    }
}

fn force(key: &Key, most: f32, reader: &mut Reader<'_>) -> f32 {
    let force = reader.number(key);
    if force > most {
        let cause = format!("a throw would pass the limit of {MAX_SPEED} m/s, so `{}` is {most:.0}", key.name);
        let fault = fault("out-of-range", cause, "lower the force or the boost, or raise `Mass`");
        reader.warn_at(&[key, &keys::MASS, &keys::BOOST], fault);
        reader.record(key, SettingValue::Number(most));
    }
    force.min(most)
}

/// `reason` is the key that makes the item explode: a key that is missing is reported on its line.
fn blast(range_key: &Key, effect_key: &Key, reason: &Key, burns: bool, reader: &mut Reader<'_>) -> BlastDef {
    let range = reader.number(range_key);
    let mut damage = DamageTable::default();
    for (kind, key) in TargetKind::ALL.into_iter().zip(keys::OF_BLASTS) {
        damage[kind] = match kind {
            TargetKind::Object => reader.number_or(key, damage[TargetKind::Resource]),
            _ => reader.number(key),
        };
    }
    let launch_speed = reader.number_or(&keys::LAUNCH_SPEED, damage[TargetKind::Player] / 10.0);

    // A value that was misread has its own warning, which says that it ended up as 0.
    let is_misread = |key: &Key| reader.entry(key).is_some_and(|entry| entry.node.number() != Some(0.0));
    let has_no_damage = !keys::OF_BLASTS[..=TargetKind::ALL.len()].iter().any(is_misread);
    if !is_misread(range_key) {
        let cause =
            format!("the blast radius is `{}`, which is missing or 0, so the blast reaches nothing", range_key.name);
        let fix = format!("add a radius in metres, such as `{} 8`", range_key.name);
        reader.warn_at(&[range_key, reason], fault("no-range", cause, fix));
    }
    if has_no_damage && !burns {
        let cause = "the item explodes, but every damage value is missing or 0";
        reader.warn_at(&[reason], fault("no-damage", cause, "add `Player_Damage` or another damage key"));
    }
    let penetrates_buildables = reader.bool(&keys::PENETRATES);
    BlastDef { range, damage, launch_speed, penetrates_buildables, effect: reader.effect(effect_key) }
}

fn structure(name: &str, reader: &mut Reader<'_>) -> BuildableDef {
    let construct = required_choice(&keys::CONSTRUCT, "Wall", reader);
    buildable(Role::Structure, construct, name.contains("Metal") || name.contains("Brick"), reader)
}

fn barricade(type_name: &str, name: &str, reader: &mut Reader<'_>) -> BuildableDef {
    let is_charge = type_name == "Charge";
    let build = if is_charge && reader.entry(&keys::BUILD).is_none() {
        let cause = "there is no `Build`: the item is read as a charge here, but the game rejects it";
        reader.warn_at(
            &[&keys::TYPE],
            reader.adding(fault("missing-key", cause, "add `Build Charge`"), "Build Charge", true),
        );
        reader.choice_or(&keys::BUILD, "Charge")
    } else {
        required_choice(&keys::BUILD, if is_charge { "Charge" } else { "Barricade" }, reader)
    };
    if is_charge != (build == "Charge") {
        let cause = format!("`Build {build}` disagrees with `Type {type_name}`, and the game fires only what has both");
        reader
            .warn_at(&[&keys::BUILD], fault("type-mismatch", cause, "give a charge `Type Charge` and `Build Charge`"));
    }
    let fire = if is_charge { extensions::fire(reader) } else { None };
    let role = match build {
        _ if is_charge => {
            Role::Charge(blast(&keys::CHARGE_RANGE, &keys::CHARGE_EFFECT, &keys::TYPE, fire.is_some(), reader))
        }
        "Mannequin" => Role::Mannequin,
        _ => Role::Barricade,
    };
    let mut barricade = buildable(role, build, name.contains("Metal"), reader);
    barricade.offset = reader.number(&keys::OFFSET);
    barricade.locked = reader.flag(&keys::LOCKED);
    if reader.bool_or(&keys::ANYONE_PICKS_UP, build == "Charge") && barricade.pickup == Pickup::Owner {
        barricade.pickup = Pickup::Anyone;
    }
    if is_charge {
        barricade.fire = fire;
        barricade.timer = reader.optional_length(&keys::TIMER);
        barricade.trigger_radius = Some(reader.number(&keys::TRIGGER_RADIUS)).filter(|&radius| radius > 0.0);
    } else if type_name == "Storage" && barricade.role != Role::Mannequin {
        barricade.storage =
            Some(GridSize { width: reader.whole(&keys::STORAGE_X), height: reader.whole(&keys::STORAGE_Y) });
    }
    barricade
}

fn required_choice(key: &Key, example: &'static str, reader: &mut Reader<'_>) -> &'static str {
    if reader.entry(key).is_none() {
        let fix = format!("add a line such as `{} {example}`", key.name);
        let span = reader.entry(&keys::TYPE).map(|entry| entry.span());
        reader.report.reject(span, fault("missing-key", format!("this type needs `{}`", key.name), fix));
    }
    reader.choice_or(key, example)
}

/// What structures and barricades have in common. `form` is the `Construct` or `Build`.
fn buildable(role: Role, form: &str, sounds_tough: bool, reader: &mut Reader<'_>) -> BuildableDef {
    let health = reader.whole(&keys::HEALTH);
    let tier = reader.choice_or(&keys::ARMOR_TIER, if sounds_tough { "High" } else { "Low" });
    let (is_proof, can_be_damaged) = (reader.flag(&keys::BLAST_PROOF), reader.bool(&keys::CAN_BE_DAMAGED));
    BuildableDef {
        role,
        health,
        tier: if tier == "High" { ArmorTier::High } else { ArmorTier::Low },
        blast_proof: is_proof || !can_be_damaged,
        reach: reader.number(&keys::REACH),
        offset: 0.0,
        locked: false,
        pickup: if reader.flag(&keys::UNPICKUPABLE) { Pickup::Nobody } else { Pickup::Owner },
        size: Vec3::from(reader.vector_or(&keys::PLACED_SIZE, looks::placed_size(form))),
        storage: None,
        timer: None,
        trigger_radius: None,
        fire: None,
    }
}
