//! Players, zombies, animals and mannequins: six limbs each, rebuilt whenever their clothes change.

mod first_person;
mod poses;
mod ragdolls;

use std::f32::consts::FRAC_PI_2;

use bandolier::PutAwayReason;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use self::poses::{Gesture, Gestures};
pub(crate) use self::ragdolls::{RAGDOLL_STYLES, Ragdoll};
use crate::art::bodies::{self, Build};
use crate::art::{Art, Limb, Look, palette};
use crate::camera::{CameraMoved, Eye};
use crate::{Me, Playing};

/// Seconds that a hand takes to lower what it puts away.
const PUT_AWAY_TIME: f32 = 0.25;

pub(crate) fn plugin(app: &mut App) {
    let figures = (build, dress, fill_hands, poses::animate, poses::pose_mannequins, hide, first_person::animate);
    app.add_systems(Startup, first_person::spawn)
        .add_systems(Update, (figures.chain().after(CameraMoved), ragdolls::spawn, ragdolls::tumble).in_set(Playing));
}

#[derive(Component)]
pub(crate) struct Figure {
    build: Build,
    /// Between the feet. It turns to face the way that the figure does.
    root: Entity,
    /// In the order of [`Limb::ALL`].
    limbs: [Entity; 6],
    /// In the right hand.
    grip: Entity,
    /// What the meshes show, once they have been made.
    outfit: Option<Vec<Look>>,
    held: Option<Look>,
    /// What the hand is drawn doing, which lags behind the rules while it lowers an item.
    gesture: Option<Gesture>,
    /// Radians through the walk cycle.
    stride: f32,
}

impl Figure {
    fn limb(&self, limb: Limb) -> Entity {
        self.limbs[limb as usize]
    }
}

fn build(
    mut commands: Commands,
    simulation: Res<Simulation>,
    bodies: Query<
        (Entity, &Body, &Target, Option<&Player>, Option<&ItemType>),
        (Without<Figure>, Or<(With<Motion>, With<Mannequin>)>),
    >,
) {
    for (entity, body, target, player, item) in &bodies {
        let number = body.0.0 as usize;
        let build = match (item, target.0) {
            (Some(item), _) => Build::Dummy(palette::of(simulation.catalog()[item.0].color)),
            (_, TargetKind::Zombie) => Build::Zombie(number),
            (_, TargetKind::Animal) => Build::Animal(number),
            _ => Build::Person(player.map_or(number, |player| player.0.0 as usize)),
        };
        commands.entity(entity).insert(Visibility::default());
        let facing = Transform::from_rotation(Quat::from_rotation_y(number as f32));
        let root = commands.spawn((facing, Visibility::default(), ChildOf(entity))).id();
        let limbs = Limb::ALL.map(|limb| {
            commands.spawn((Transform::from_translation(limb.pivot()), Visibility::default(), ChildOf(root))).id()
        });
        let in_hand = Transform::from_xyz(0.0, -0.68, -0.06).with_rotation(Quat::from_rotation_x(-FRAC_PI_2));
        let grip = commands.spawn((in_hand, Visibility::default(), ChildOf(limbs[Limb::RightArm as usize]))).id();
        commands.entity(entity).insert(Figure {
            build,
            root,
            limbs,
            grip,
            outfit: None,
            held: None,
            gesture: None,
            stride: 0.0,
        });
    }
}

fn dress(
    mut commands: Commands,
    mut art: Art,
    simulation: Res<Simulation>,
    mut figures: Query<(&mut Figure, Option<&Wears>)>,
    garments: Query<&Garment>,
) {
    for (mut figure, wears) in &mut figures {
        let outfit: Vec<_> = garments.iter_many(wears.into_iter().flat_map(Wears::iter)).map(Look::worn).collect();
        if figure.outfit.as_ref() != Some(&outfit) {
            let model = bodies::dressed(figure.build, &outfit, simulation.catalog());
            for limb in Limb::ALL {
                commands.entity(figure.limb(limb)).insert(art.solid(&model.limb(limb)));
            }
            figure.outfit = Some(outfit);
        }
    }
}

fn fill_hands(
    mut commands: Commands,
    mut art: Art,
    (simulation, time, gestures): (Res<Simulation>, Res<Time>, Gestures),
    mut events: MessageReader<Happened>,
    mut figures: Query<(&mut Figure, &Player, Option<&Holds>)>,
    items: Query<&ItemType>,
) {
    // What was dropped or used up is not there to be lowered.
    for happened in events.read() {
        if let GameEvent::PutAway { item, reason, .. } = happened.event
            && !matches!(reason, PutAwayReason::Requested | PutAwayReason::Switched | PutAwayReason::Moved)
            && let Some(Ok((mut figure, ..))) = happened.actor.map(|actor| figures.get_mut(actor))
            && figure.held.is_some_and(|held| held.item == item)
        {
            figure.gesture = None;
        }
    }
    let step = time.delta_secs() / PUT_AWAY_TIME;
    for (mut figure, player, holds) in &mut figures {
        // A server tells only the holder which stack is held, and so its dye.
        let stack = simulation.engine().player(player.0).and_then(|it| it.inventory().get(it.hand()?.stack()));
        let item = holds.and_then(|holds| items.get(**holds).ok());
        let held = item.map(|item| stack.map_or(Look::plain(item.0), |carried| Look::of(&carried.stack.item)));
        let (wanted, height) = (gestures.of(holds), figure.gesture.map_or(Some(0.0), Gesture::height));
        let is_other_item = figure.held.map(|look| look.item) != held.map(|look| look.item);
        if let Some(height) = height.filter(|&height| is_other_item && height > step)
            && wanted.is_none_or(|wanted| wanted.height().is_some())
        {
            figure.gesture = Some(Gesture::raised_to(height - step));
            continue;
        }
        // The next item has lost some of its equip phase to that, and catches up.
        let limit = if is_other_item { step } else { height.unwrap_or(1.0) + 2.0 * step };
        figure.gesture = match wanted.and_then(Gesture::height) {
            Some(height) if height > limit => Some(Gesture::raised_to(limit)),
            _ => wanted,
        };
        if std::mem::replace(&mut figure.held, held) != held {
            match held {
                Some(look) => commands.entity(figure.grip).insert(art.item(look, simulation.catalog())),
                None => commands.entity(figure.grip).remove::<Mesh3d>(),
            };
        }
    }
}

/// The dead are shown by their ragdolls.
fn hide(eye: Single<&Eye>, mut figures: Query<(&Health, Has<Me>, &mut Visibility), With<Figure>>) {
    for (health, is_me, mut visibility) in &mut figures {
        let hidden = !health.is_alive() || (is_me && eye.in_head);
        visibility.set_if_neq(if hidden { Visibility::Hidden } else { Visibility::Inherited });
    }
}
