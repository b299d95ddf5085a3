//! The stack or buildable under the crosshair, and what the keys do to it.

use bandolier::{EYE_HEIGHT, Geometry, MannequinAction, MannequinPose, Sweep};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::input::{Input, Press, Screen};
use crate::{Me, Playing};

/// Metres from the line of sight within which a stack counts as looked at.
const STACK_RADIUS: f32 = 0.5;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Focus>().add_systems(Update, (find_focus, use_focus).chain().in_set(Playing));
}

#[derive(Resource, Default, PartialEq)]
pub(crate) struct Focus {
    pub(crate) title: String,
    pub(crate) offers: Vec<Offer>,
}

#[derive(PartialEq)]
pub(crate) struct Offer {
    key: KeyCode,
    pub(crate) label: &'static str,
    intent: Intent,
}

fn find_focus(
    mut focus: ResMut<Focus>,
    (simulation, map): (Res<Simulation>, Res<EntityMap>),
    me: Single<(&Transform, &Aim, &Player, &Health), With<Me>>,
    stacks: Query<(Entity, &Transform, &GroundItem)>,
    buildables: Query<(Entity, &ItemType, &Buildable, &Health, Option<&Mannequin>, Has<Charge>, Has<Chest>)>,
) {
    let (feet, aim, player, own_health) = *me;
    if !own_health.is_alive() {
        focus.set_if_neq(Focus::default());
        return;
    }
    let (engine, eye) = (simulation.engine(), feet.translation + Vec3::Y * EYE_HEIGHT);
    let (catalog, reach) = (engine.catalog(), engine.rules().pick_up_reach);
    let hit = simulation.world().and_then(|it| it.sweep(&Sweep::ray(eye.to_rules(), aim.as_vec3().to_rules(), reach)));
    let within_reach = stacks.iter().filter(|(_, at, _)| at.translation.distance(feet.translation) < reach);
    let stack = within_reach.filter_map(|(entity, at, stack)| {
        let to = at.translation + Vec3::Y * 0.25 - eye;
        let (along, aside) = (to.dot(aim.as_vec3()), to.reject_from(aim.as_vec3()).length());
        let in_sight = along > 0.0 && hit.is_none_or(|hit| hit.distance + 2.0 * STACK_RADIUS > along);
        (in_sight && aside < STACK_RADIUS).then_some((aside, entity, stack))
    });

    let mut found = Focus::default();
    let mut offer = |key, label, intent| found.offers.push(Offer { key, label, intent });
    if let Some((_, entity, stack)) = stack.min_by(|a, b| a.0.total_cmp(&b.0)) {
        offer(KeyCode::KeyE, "[E] pick up", Intent::PickUp(entity));
        let name = &catalog[stack.item.id].display_name;
        found.title = if stack.count > 1 { format!("{name} x{}", stack.count) } else { name.clone() };
    } else if let Some(looked_at) = hit.and_then(|hit| buildables.get(map.body(hit.body)?).ok()) {
        let (entity, item, buildable, health, mannequin, is_charge, is_chest) = looked_at;
        if is_chest {
            offer(KeyCode::KeyE, "[E] open", Intent::Open(entity));
        }
        if let Some(mannequin) = mannequin {
            let change = |action| Intent::Mannequin(entity, action);
            match engine.player(player.0).and_then(|player| catalog[player.hand()?.item()].garment()) {
                Some(_) => offer(KeyCode::KeyE, "[E] dress it", change(MannequinAction::Add)),
                None => offer(KeyCode::KeyE, "[E] swap outfits", change(MannequinAction::Swap)),
            }
            offer(KeyCode::KeyT, "[T] undress", change(MannequinAction::Remove));
            offer(KeyCode::KeyR, "[R] pose", change(MannequinAction::Pose(next_pose(mannequin.pose))));
            offer(KeyCode::KeyC, "[C] cosmetics", change(MannequinAction::Cosmetics));
        }
        if is_charge || buildable.owner == Some(player.0) {
            offer(KeyCode::KeyF, "[F] take back", Intent::Salvage(entity));
        }
        found.title = format!("{}, health {}/{}", catalog[item.0].display_name, health.current, health.max);
    }
    focus.set_if_neq(found);
}

fn next_pose(pose: MannequinPose) -> MannequinPose {
    let cycle = [MannequinPose::T, MannequinPose::CLASSIC, MannequinPose::CLASSIC.mirrored(), MannequinPose::LIE];
    cycle.into_iter().skip_while(|&it| it != pose).nth(1).unwrap_or(MannequinPose::T)
}

fn use_focus(
    focus: Res<Focus>,
    mut presses: MessageReader<Press>,
    mut requests: MessageWriter<Request>,
    me: Single<Entity, With<Me>>,
) {
    for input in presses.read().filter_map(|press| press.on(Screen::World)) {
        let chosen = focus.offers.iter().filter(|offer| input == Input::Key(offer.key));
        requests.write_batch(chosen.map(|offer| Request::new(*me, offer.intent)));
    }
}
