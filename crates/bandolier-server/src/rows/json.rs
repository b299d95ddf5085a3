//! The nested values that few rows have, as JSON with names of its own. A key that is absent has its default.

use std::collections::BTreeMap;

use bandolier::items::{BlastDef, Catalog, Effect, ItemId};
use bandolier::skins::{MythicId, SkinDefId};
use bandolier::{DamageTable, Engine, GroupId, Page, Player, PlayerId, Pouch, Profile, RagdollEffect, Slots};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::columns::{self, Cells, Columns, Fault, MAX_REAL, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Json<T>(pub(crate) Box<T>);

impl<T: Serialize + DeserializeOwned> Json<T> {
    pub(crate) fn text(&self) -> String {
        serde_json::to_string(&self.0).expect("these types should have only text and numbers for keys")
    }

    pub(crate) fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self)
    }
}

impl<T: Serialize + DeserializeOwned> Columns for Json<T> {
    fn put(&self, values: &mut Vec<Value>) {
        values.push(self.text().into());
    }

    fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
        cells.parse(|text: String| Self::parse(&text))
    }
}

/// A number that is neither negative nor huge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f32")]
struct Amount(f32);

impl Amount {
    fn of(value: f32) -> Self {
        Self(columns::tame(value).max(0.0))
    }
}

impl TryFrom<f32> for Amount {
    type Error = String;

    fn try_from(value: f32) -> Result<Self, String> {
        let in_range = (0.0..=MAX_REAL).contains(&value);
        if in_range { Ok(Self(value)) } else { Err(format!("{value} is not between 0 and {MAX_REAL}")) }
    }
}

/// By the name of the target's kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct DamageJson(BTreeMap<String, Amount>);

impl DamageJson {
    fn of(table: &DamageTable) -> Self {
        Self(bandolier::TargetKind::ALL.map(|kind| (kind.name().to_owned(), Amount::of(table[kind]))).into())
    }

    fn resolve(&self) -> DamageTable {
        DamageTable::from_fn(|kind| self.0.get(kind.name()).map_or(0.0, |amount| amount.0))
    }
}

/// A legacy ID, or a GUID in hex.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum EffectJson {
    Legacy(u16),
    Guid(#[serde(with = "hex")] [u8; 16]),
}

impl EffectJson {
    fn of(effect: Effect) -> Self {
        match effect {
            Effect::Legacy(id) => Self::Legacy(id),
            Effect::Guid(guid) => Self::Guid(guid.0),
        }
    }

    fn resolve(self) -> Effect {
        match self {
            Self::Legacy(id) => Effect::Legacy(id),
            Self::Guid(guid) => Effect::Guid(bandolier::items::Guid(guid)),
        }
    }
}

/// A GUID for each slot. Cosmetics are pictures and not items, so one of a missing mod is simply not shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CosmeticsJson(BTreeMap<String, String>);

impl CosmeticsJson {
    pub(crate) fn of(slots: &Slots<ItemId>, catalog: &Catalog) -> Self {
        let entry = |(slot, &item): (bandolier::items::Slot, _)| {
            Some((slot.name().to_owned(), catalog.get(item)?.guid.to_string()))
        };
        Self(slots.iter().filter_map(entry).collect())
    }

    pub(crate) fn resolve(&self, catalog: &Catalog) -> Slots<ItemId> {
        let mut slots = Slots::default();
        for (slot, guid) in &self.0 {
            if let (Ok(slot), Ok(guid)) = (columns::slot(slot), columns::guid(guid)) {
                slots[slot] = catalog.by_guid(guid);
            }
        }
        slots
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BlastJson {
    range: Amount,
    damage: DamageJson,
    launch_speed: Amount,
    penetrates_buildables: bool,
    effect: Option<EffectJson>,
}

impl BlastJson {
    pub(crate) fn of(blast: &BlastDef) -> Json<Self> {
        Json(Box::new(Self {
            range: Amount::of(blast.range),
            damage: DamageJson::of(&blast.damage),
            launch_speed: Amount::of(blast.launch_speed),
            penetrates_buildables: blast.penetrates_buildables,
            effect: blast.effect.map(EffectJson::of),
        }))
    }

    pub(crate) fn resolve(&self) -> BlastDef {
        let mut blast = BlastDef::default();
        blast.range = self.range.0;
        blast.damage = self.damage.resolve();
        blast.launch_speed = self.launch_speed.0;
        blast.penetrates_buildables = self.penetrates_buildables;
        blast.effect = self.effect.map(EffectJson::resolve);
        blast
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProfileJson {
    pub(crate) group: u64,
    olympic: bool,
    cosmetics: CosmeticsJson,
    particle_effects: BTreeMap<u32, u32>,
    ragdoll: Option<u32>,
    damage_multiplier: Option<Amount>,
    magazine_damage: Option<DamageJson>,
    magazine_effect: Option<EffectJson>,
    /// By the name of the page.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pouches: BTreeMap<String, PouchJson>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct PouchJson {
    name: String,
    size: [u8; 2],
    types: Vec<String>,
    flags: Vec<String>,
    items: Vec<String>,
    collects: bool,
    kept_on_death: bool,
}

impl PouchJson {
    fn of(Pouch { name, size, types, flags, items, collects, kept_on_death, .. }: Pouch) -> Self {
        let items = items.iter().map(ToString::to_string).collect();
        Self { name, size: [size.width, size.height], types, flags, items, collects, kept_on_death }
    }

    fn resolve(self) -> Pouch {
        let mut pouch = Pouch::new(self.name, self.size[0], self.size[1]);
        pouch.items = self.items.iter().filter_map(|guid| columns::guid(guid).ok()).collect();
        (pouch.types, pouch.flags) = (self.types, self.flags);
        (pouch.collects, pouch.kept_on_death) = (self.collects, self.kept_on_death);
        pouch
    }
}

impl ProfileJson {
    pub(crate) fn of(player: &Player, catalog: &Catalog) -> Json<Self> {
        let (profile, pouches) = (player.profile(), player.inventory().pouches());
        Json(Box::new(Self {
            group: profile.group.0,
            olympic: profile.olympic,
            cosmetics: CosmeticsJson::of(&profile.cosmetics, catalog),
            particle_effects: profile.particle_effects.iter().map(|(skin, mythic)| (skin.0, mythic.0)).collect(),
            ragdoll: profile.ragdoll.map(|effect| effect.0),
            damage_multiplier: Some(Amount::of(profile.throw.damage_multiplier)),
            magazine_damage: profile.throw.magazine_damage.as_ref().map(DamageJson::of),
            magazine_effect: profile.throw.magazine_effect.map(EffectJson::of),
            pouches: pouches.map(|(page, pouch)| (page.name().to_owned(), PouchJson::of(pouch.clone()))).collect(),
        }))
    }

    /// Gives a seat this profile and these pouches.
    pub(crate) fn restore(&self, engine: &mut Engine, seat: PlayerId) {
        let profile = self.resolve(engine.catalog());
        engine.edit_profile(seat, |old| *old = profile);
        for &page in Page::POUCHES {
            // If one is refused, what was in it is repacked or waits.
            _ = engine.set_pouch(seat, page, self.pouches.get(page.name()).cloned().map(PouchJson::resolve));
        }
    }

    pub(crate) fn resolve(&self, catalog: &Catalog) -> Profile {
        let mut profile = Profile::default();
        profile.group = GroupId(self.group);
        profile.olympic = self.olympic;
        profile.cosmetics = self.cosmetics.resolve(catalog);
        profile.particle_effects =
            self.particle_effects.iter().map(|(&skin, &mythic)| (SkinDefId(skin), MythicId(mythic))).collect();
        profile.ragdoll = self.ragdoll.map(RagdollEffect);
        profile.throw.damage_multiplier = self.damage_multiplier.map_or(1.0, |amount| amount.0);
        profile.throw.magazine_damage = self.magazine_damage.as_ref().map(DamageJson::resolve);
        profile.throw.magazine_effect = self.magazine_effect.map(EffectJson::resolve);
        profile
    }
}
