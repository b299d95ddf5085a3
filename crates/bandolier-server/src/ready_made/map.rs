//! The records of what a ready-made world takes from its map. Their serde names are the stored format.

use bandolier::items::{Catalog, Guid};
use bandolier::{Item, ItemState, Quality, Vec3};
use bandolier_world::level::Level;
use bandolier_world::{Game, Kit, SafeZone};
use serde::{Deserialize, Serialize};

use crate::{LoadError, Record, Records};

/// The name of the blob that holds the level's stored form.
pub(super) const LEVEL_BLOB: &str = "bandolier.level";

#[derive(Serialize, Deserialize)]
pub(super) struct MapRecord {
    spawn_points: Vec<Vec3>,
    safe_zones: Vec<ZoneRecord>,
    /// The SHA-256 of the level in hex, so that one that is lost or altered is never played on in silence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct ZoneRecord {
    center: Vec3,
    radius: f32,
}

/// It is written only when it is set, so it keeps the items of a missing mod, which the game leaves out.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct KitRecord(Vec<KitItem>);

#[derive(Serialize, Deserialize)]
struct KitItem {
    /// Its GUID.
    #[serde(with = "hex")]
    item: [u8; 16],
    quality: Quality,
    state: ItemState,
    count: u32,
    worn: bool,
}

impl Record for MapRecord {
    const KIND: &'static str = "bandolier.map";
    type Key = ();
}

impl Record for KitRecord {
    const KIND: &'static str = "bandolier.kit";
    type Key = ();
}

impl MapRecord {
    /// A point that is not finite is left out: JSON can't hold it, and a world can't open without its map.
    pub(super) fn of(game: &Game) -> Self {
        let zones = game.world.safe_zones().iter().filter(|zone| zone.center.is_finite() && !zone.radius.is_nan());
        let zone = |zone: &SafeZone| ZoneRecord { center: zone.center, radius: zone.radius.clamp(0.0, f32::MAX) };
        let spawn_points = game.spawn_points.iter().copied().filter(|point| point.is_finite()).collect();
        let level = game.world.level().map(|level| hex::encode(level.hash()));
        Self { spawn_points, safe_zones: zones.map(zone).collect(), level }
    }

    pub(super) fn restore(self, game: &mut Game, records: &Records) -> Result<(), LoadError> {
        if let Some(hash) = self.level {
            let bytes = records.blob(LEVEL_BLOB).ok_or("its level is missing")?;
            let level = Level::from_bytes(&bytes).map_err(|error| error.to_string())?;
            if hex::encode(level.hash()) != hash {
                return Err("its level is not the one that was saved".into());
            }
            game.world.set_level(Some(level.into()));
        }
        game.spawn_points = self.spawn_points;
        for ZoneRecord { center, radius } in self.safe_zones {
            game.world.add_safe_zone(SafeZone::new(center, radius));
        }
        Ok(())
    }
}

impl KitRecord {
    pub(super) fn of(kit: &Kit, catalog: &Catalog) -> Self {
        let entry = |item: &Item, count, worn| KitItem {
            item: catalog[item.id].guid.0,
            quality: item.quality,
            state: item.state.clone(),
            count,
            worn,
        };
        let worn = kit.wears.iter().map(|item| entry(item, 1, true));
        Self(worn.chain(kit.carries.iter().map(|(item, count)| entry(item, *count, false))).collect())
    }

    pub(super) fn resolve(self, catalog: &Catalog) -> Kit {
        let mut kit = Kit::default();
        for KitItem { item, quality, state, count, worn } in self.0 {
            let Some(id) = catalog.by_guid(Guid(item)) else { continue };
            let item = Item::new(id).with_quality(quality).with_state(state);
            if worn { kit.wears.push(item) } else { kit.carries.push((item, count)) }
        }
        kit
    }
}
