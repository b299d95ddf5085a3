//! Seating a file's players, with what they wear and carry.

use bandolier::skins::{MythicId, SkinDefId};
use bandolier::{Account, DamageTable, Engine, GroupId, Page, PlayerId, Pouch, Profile, RagdollEffect, TargetKind};

use super::error::Fault;
use super::format::{File, Player, Stock, text};
use super::items::Items;
use crate::{Character, Game, Kit};

/// Gives each player a seat, offline.
pub(super) fn seat(file: &File, game: &mut Game, items: &mut Items) -> Result<(), Fault> {
    for entry in file.players() {
        let (name, character) =
            (text(&entry.name), Character::new(TargetKind::Player, game.world.unburied(entry.at.0)));
        let character = entry.health.map_or(character, |health| character.with_health(health.0));
        let player = game.enroll(Account::named(name), name, character);
        // The profile comes first, because a garment's effect is settled when it is put on.
        let profile = profile(entry, items)?;
        game.engine.edit_profile(player, |old| *old = profile);
        give_pouches(&mut game.engine, player, entry, items)?;
        outfit(&mut game.engine, player, &entry.wears, &entry.carries, items)?;
    }
    if game.spawn_points.is_empty() {
        game.spawn_points = file.players().map(|entry| entry.at.0).collect();
    }
    Ok(())
}

/// Dresses and loads a player who has nothing, and returns what they got.
pub(super) fn outfit(
    engine: &mut Engine,
    player: PlayerId,
    wears: &[Stock],
    carries: &[Stock],
    items: &mut Items,
) -> Result<Kit, Fault> {
    let mut kit = Kit::default();
    for (_, item) in items.outfit(wears)?.iter() {
        engine.dress(player, item.clone()).expect("each garment should have a free slot of its own");
        kit.wears.push(item.clone());
    }
    for stock in carries {
        let given = items.unless_skipped(stock, |items| {
            let (item, count) = items.stack(stock)?;
            let name = &items.catalog[item.id].name;
            let cause = format_args!("{count} × `{name}` won't fit in the inventory; wear something with more storage");
            engine.give(player, item.clone(), count).map_err(|_| Fault::at(&stock.item, cause))?;
            Ok((item, count))
        })?;
        kit.carries.extend(given);
    }
    Ok(kit)
}

fn give_pouches(engine: &mut Engine, player: PlayerId, entry: &Player, items: &mut Items) -> Result<(), Fault> {
    if let Some(extra) = entry.pouches.get(Page::POUCHES.len()) {
        return Err(Fault::at(&extra.name, format_args!("this is past the limit of {} pouches", Page::POUCHES.len())));
    }
    for (page, entry) in Page::POUCHES.iter().zip(&entry.pouches) {
        let mut pouch = Pouch::new(text(&entry.name), entry.width.0 as u8, entry.height.0 as u8);
        (pouch.types, pouch.flags) = (entry.types.clone(), entry.flags.clone());
        (pouch.collects, pouch.kept_on_death) = (entry.collects, entry.kept_on_death);
        for name in &entry.items {
            let item = items.id(name)?;
            pouch = pouch.for_item(&items.catalog[item]);
        }
        let too_large =
            |_| Fault::at(&entry.name, "a pouch lists at most 64 things, and each name has at most 64 bytes");
        engine.set_pouch(player, *page, pouch).map_err(too_large)?;
    }
    Ok(())
}

fn profile(entry: &Player, items: &mut Items) -> Result<Profile, Fault> {
    let mut profile = Profile::default();
    profile.group = entry.group.map_or(GroupId::NONE, |group| GroupId(group.0.into()));
    profile.olympic = entry.olympic;
    profile.cosmetics = items.outfit(&entry.cosmetics)?.map(|item| item.id);
    profile.particle_effects =
        entry.particle_effects.iter().map(|it| (SkinDefId(it.definition.0), MythicId(it.mythic.0))).collect();
    profile.ragdoll = entry.ragdoll.map(|effect| RagdollEffect(effect.0));

    let (throw, modifiers) = (&entry.throw, &mut profile.throw);
    modifiers.damage_multiplier = throw.damage_multiplier.map_or(1.0, |multiplier| multiplier.0);
    modifiers.magazine_effect = throw.magazine_effect.map(|effect| effect.0);
    modifiers.magazine_damage = (throw.magazine_damage.as_ref())
        .map(|values| DamageTable::from_fn(|kind| values.get(&kind).map_or(0.0, |value| value.0)));
    Ok(profile)
}
