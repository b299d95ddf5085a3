//! A game of one's own: a map, a few residents, and an economy that gives skins away.

use std::sync::Arc;

use bandolier::items::Rgb;
use bandolier::skins::{EconomySecret, MythicId, SkinDefId, SkinGrant, SkinId};
use bandolier::{Command, Item, ItemState, RagdollEffect};
use bandolier_world::Character;
use bandolier_world::scenario::Scenario;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::map;
use super::reload::{self, HandedOut};
use crate::art::SKINS;
use crate::effects::MYTHICS;
use crate::figures::RAGDOLL_STYLES;
use crate::input::Press;
use crate::{Me, Options, Playing};

const DYES: [[u8; 3]; 6] =
    [[200, 55, 45], [242, 182, 50], [63, 163, 77], [45, 156, 200], [240, 107, 168], [47, 53, 66]];

/// A name, a place, a skin and a mythic effect for the first garment, and the garments.
const RESIDENTS: [(&str, [f32; 3], u32, &[&str]); 3] = [
    ("Fern", [5.5, 0.0, -6.5], 0, &["Field_Jacket", "Helmet", "Cargo_Pants", "Chest_Rig", "Rucksack"]),
    ("Ember", [11.0, 0.0, 5.5], 1, &["Hoodie", "Red_Cap", "Jeans", "Bandana", "Sunglasses"]),
    ("Frost", [-28.0, 0.0, 24.0], 2, &["Plate_Carrier", "Beanie", "Shirt", "Shorts", "Goggles"]),
];

/// Dyes garments and signs skins for them. A real economy's secret would never be on a player's machine.
#[derive(Resource)]
pub(crate) struct Tailor(EconomySecret);

impl Tailor {
    /// The item's state with the next dye, or with none after the last.
    pub(crate) fn next_dye(item: &Item) -> ItemState {
        let mut state = item.state.clone();
        let next = state.dye().and_then(|dye| DYES.iter().position(|&it| it == dye.0)).map_or(0, |index| index + 1);
        match DYES.get(next) {
            Some(&dye) => _ = state.set_dye(Rgb(dye)),
            None => state.remove_record(ItemState::DYE),
        }
        state
    }

    /// The item's state with a proof of the next skin, or with none after the last.
    pub(crate) fn next_skin(&self, item: &Item, owner: Account, catalog: &Catalog) -> ItemState {
        self.with_skin(item, self.skin(item).map_or(0, |skin| skin.0 + 1), owner, catalog)
    }

    /// The skin that an item's proof will earn when it is worn.
    pub(crate) fn skin(&self, item: &Item) -> Option<SkinId> {
        Some(self.0.key().verify(item.state.record(ItemState::SKIN_PROOF)?).ok()?.skin)
    }

    fn with_skin(&self, item: &Item, skin: u32, owner: Account, catalog: &Catalog) -> ItemState {
        let mut state = item.state.clone();
        state.remove_record(ItemState::SKIN_PROOF);
        if let Some(lookup_id) = catalog[item.id].skin_lookup_id.filter(|_| (skin as usize) < SKINS.len()) {
            let mut grant = SkinGrant::new(owner, SkinDefId(skin), lookup_id, SkinId(skin));
            grant.mythic = Some(MythicId(skin % MYTHICS.len() as u32));
            _ = state.set_record(ItemState::SKIN_PROOF, &self.0.sign(&grant));
        }
        state
    }
}

/// What a new game is made from.
#[derive(Resource)]
struct Map {
    scenario: Scenario,
    has_residents: bool,
}

pub(super) fn begin(app: &mut App, player: &LocalPlayer, options: &Options) -> Result<(), String> {
    let (file, own) = (options.map.as_deref(), reload::begin(app, options)?);
    let scenario = file.map_or_else(|| map::built_in().map_err(|error| error.to_string()), map::read)?;
    let rules = own.rules.unwrap_or_else(|| scenario.rules().clone());
    let map = Map { scenario, has_residents: file.is_none() };
    let tailor = Tailor(EconomySecret::from_seed(std::array::from_fn(|_| fastrand::u8(..))));
    let game = new_game(&map, (own.catalog, rules), &tailor, player)
        .map_err(|error| format!("can't build the map: {error}"))?;
    app.insert_resource(Simulation::local(game)).insert_resource(tailor).insert_resource(map);
    app.add_systems(Update, (start_afresh, change_ragdoll_effect, revive_residents).in_set(Playing));
    Ok(())
}

fn new_game(
    map: &Map,
    (catalog, rules): (Arc<Catalog>, Rules),
    tailor: &Tailor,
    player: &LocalPlayer,
) -> Result<Game, Box<dyn std::error::Error + Send + Sync>> {
    let mut game = map.scenario.build_map(catalog.clone(), rules)?.game;
    game.engine.set_economy_key(Some(tailor.0.key()));

    let me = game.engine.enroll(player.account);
    let cosmetics = [(Slot::Hat, catalog.find("Red_Cap")?), (Slot::Glasses, catalog.find("Sunglasses")?)];
    game.engine.edit_profile(me, |profile| cosmetics.iter().for_each(|&(slot, it)| profile.cosmetics[slot] = Some(it)));

    for (name, at, skin, garments) in RESIDENTS.into_iter().filter(|_| map.has_residents) {
        let account = Account::named(&format!("resident {name}"));
        let resident = game.enroll(account, name, Character::new(TargetKind::Player, at.into()));
        game.join(account, name);
        game.submit(resident, Command::Aim(-bandolier::Vec3::from(at)));
        for (index, garment) in garments.iter().enumerate() {
            let item = Item::new(catalog.find(garment)?);
            let state = if index == 0 { tailor.with_skin(&item, skin, account, &catalog) } else { default() };
            game.engine.dress(resident, item.with_state(state))?;
        }
    }
    game.engine.discard_pending_events();
    Ok(game)
}

fn start_afresh(
    mut commands: Commands,
    mut presses: MessageReader<Press>,
    (map, tailor, simulation): (Res<Map>, Res<Tailor>, Res<Simulation>),
    me: Single<&LocalPlayer, With<Me>>,
) {
    if presses.read().any(|press| press.key() == Some(KeyCode::F5)) {
        let latest = (simulation.catalog().clone(), simulation.engine().rules().clone());
        match new_game(&map, latest, &tailor, &me) {
            Ok(game) => {
                commands.insert_resource(Simulation::local(game));
                commands.insert_resource(HandedOut::default());
            }
            Err(error) => warn!("can't build the map with these items: {error}"),
        }
    }
}

/// Gives the player the next ragdoll effect, or none after the last.
fn change_ragdoll_effect(
    mut presses: MessageReader<Press>,
    mut simulation: ResMut<Simulation>,
    me: Single<&Player, With<Me>>,
) {
    let Some(engine) = simulation.engine_mut() else { return };
    for _ in presses.read().filter(|press| press.key() == Some(KeyCode::KeyB)) {
        engine.edit_profile(me.0, |profile| {
            let next = profile.ragdoll.map_or(0, |effect| effect.0 + 1);
            profile.ragdoll = ((next as usize) < RAGDOLL_STYLES.len()).then_some(RagdollEffect(next));
        });
    }
}

/// A resident gets up again where they stood, a few seconds after dying.
fn revive_residents(
    mut simulation: ResMut<Simulation>,
    time: Res<Time>,
    mut waited: Local<f32>,
    residents: Query<(&Player, &Body, &Name, &Health), Without<Me>>,
) {
    let mut dead = residents.iter().filter(|(.., health)| !health.is_alive()).peekable();
    *waited = if dead.peek().is_some() { *waited + time.delta_secs() } else { 0.0 };
    let Some(game) = simulation.game_mut().filter(|_| *waited > 6.0) else { return };
    for (player, body, name, _) in dead {
        let Some(&(_, at, ..)) = RESIDENTS.iter().find(|resident| resident.0 == name.as_str()) else { continue };
        game.engine.respawn(player.0);
        game.world.put_character(body.0, Character::new(TargetKind::Player, at.into()));
    }
}
