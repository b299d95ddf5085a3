//! Words that hang in the world: names, damage numbers, and the mark of a zombie that has heard something.

use bandolier::{Geometry, Protection, Sweep};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::{pinned, shown, text};
use crate::art::palette::*;
use crate::camera::{CameraMoved, Eye};
use crate::effects::scatter;
use crate::{Me, Playing};

/// Units of the interface within which a label is centred.
const WIDTH: f32 = 400.0;
/// Seconds that a number rises for.
const NUMBER_TIME: f32 = 1.8;
/// Metres within which names and marks are shown.
const TAG_RANGE: f32 = 35.0;
const MAX_NUMBERS: usize = 60;

#[derive(Component)]
struct Anchor(Option<Vec3>);

#[derive(Component)]
struct Rising {
    age: f32,
    /// Metres a second at first. Each goes its own way, so that the numbers of a crowd come apart.
    velocity: Vec3,
}

#[derive(Component)]
#[relationship(relationship_target = Tagged)]
struct TagOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = TagOf, linked_spawn)]
struct Tagged(Entity);

pub(super) fn plugin(app: &mut App) {
    let systems = (spawn_numbers, rise, spawn_tags, follow, project);
    app.add_systems(Update, systems.chain().in_set(Playing).after(CameraMoved));
}

fn label(words: impl Into<String>, size: f32, color: Srgba, at: Option<Vec3>) -> impl Bundle {
    let node = Node { width: px(WIDTH), justify_content: JustifyContent::Center, ..pinned() };
    (Anchor(at), node, Visibility::Hidden, children![text(words, size, color)])
}

fn spawn_numbers(
    mut commands: Commands,
    mut events: MessageReader<Happened>,
    bodies: Query<(&Transform, Has<Motion>), (Without<Me>, Without<Charge>)>,
    numbers: Query<(), With<Rising>>,
) {
    let mut room = MAX_NUMBERS.saturating_sub(numbers.count());
    for happened in events.read() {
        let Some((body, is_character)) = happened.subject.and_then(|it| bodies.get(it).ok()) else { continue };
        let (words, size, color) = match &happened.event {
            GameEvent::Damaged(damage) if is_character => (damage.amount.to_string(), 32.0, YELLOW),
            GameEvent::Damaged(damage) => (damage.amount.to_string(), 24.0, PAPER),
            GameEvent::Spared { reason: Protection::Cover(_), .. } if is_character => ("in cover".into(), 18.0, ICE),
            GameEvent::Spared { reason: Protection::SafeZone, .. } => ("safe".into(), 18.0, MINT),
            _ => continue,
        };
        if let Some(left) = room.checked_sub(1) {
            room = left;
            let above = Vec3::new(0.0, if is_character { 2.3 } else { 0.6 } + fastrand::f32() * 0.6, 0.0);
            commands.spawn((
                label(words, size, color, Some(body.translation + above)),
                Rising { age: 0.0, velocity: Vec3::Y * 1.8 + scatter() * Vec3::new(2.6, 1.0, 2.6) },
            ));
        }
    }
}

fn rise(mut commands: Commands, time: Res<Time>, mut numbers: Query<(Entity, &mut Anchor, &mut Rising)>) {
    for (entity, mut anchor, mut rising) in &mut numbers {
        rising.age += time.delta_secs();
        anchor.0 = anchor.0.map(|at| at + rising.velocity * time.delta_secs() * (1.0 - rising.age / NUMBER_TIME));
        if rising.age > NUMBER_TIME {
            commands.entity(entity).despawn();
        }
    }
}

fn spawn_tags(
    mut commands: Commands,
    bodies: Query<(Entity, &Target, Option<&Name>), (Without<Tagged>, Without<Me>, With<Motion>)>,
) {
    for (entity, target, name) in &bodies {
        match (target.0, name) {
            (TargetKind::Zombie, _) => _ = commands.spawn((label("!", 30.0, RED, None), TagOf(entity))),
            (_, Some(name)) => _ = commands.spawn((label(name.as_str(), 16.0, PAPER, None), TagOf(entity))),
            _ => {}
        }
    }
}

fn follow(
    simulation: Res<Simulation>,
    camera: Single<&Transform, With<Eye>>,
    mut tags: Query<(&TagOf, &mut Anchor)>,
    bodies: Query<(&Transform, &Health, &Motion, Has<Player>)>,
) {
    for (tag, mut anchor) in &mut tags {
        let Ok((feet, health, motion, is_player)) = bodies.get(tag.0) else { continue };
        let at = feet.translation + Vec3::Y * 2.3;
        let (direction, distance) = (at - camera.translation).normalize_and_length();
        let sight = Sweep::ray(camera.translation.to_rules(), direction.to_rules(), distance);
        let wanted = health.is_alive() && distance < TAG_RANGE && (is_player || motion.velocity.length() > 1.0);
        anchor.0 = (wanted && simulation.world().is_some_and(|world| world.sweep(&sight).is_none())).then_some(at);
    }
}

fn project(
    camera: Single<(&Camera, &Transform)>,
    scale: Res<UiScale>,
    mut labels: Query<(&Anchor, &mut Node, &mut Visibility)>,
) {
    // The camera's `GlobalTransform` is a frame old.
    let (camera, view) = (camera.0, GlobalTransform::from(*camera.1));
    for (anchor, mut node, mut visibility) in &mut labels {
        let spot = anchor.0.and_then(|at| camera.world_to_viewport(&view, at).ok()).map(|spot| spot / scale.0);
        visibility.set_if_neq(shown(spot.is_some()));
        if let Some(spot) = spot {
            (node.left, node.top) = (px(spot.x - WIDTH / 2.0), px(spot.y - 20.0));
        }
    }
}
