//! Looking, walking and using what is held.

use bevy::input::InputSystems;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::Me;
use crate::input::{Input, Press, Screen};
use crate::ui::Hotbar;

/// Radians for each count of the mouse.
const SENSITIVITY: f32 = 0.002;
/// Radians a second, for the arrow keys.
const TURN_RATE: f32 = 1.6;
const MAX_PITCH: f32 = 1.55;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<EarlyPress>()
        .add_systems(PreUpdate, (look, walk, act).chain().after(InputSystems).run_if(resource_exists::<Simulation>))
        .add_systems(AfterTick, (press_when_ready, release_when_up));
}

/// A press made while an item was still being drawn. The rules would refuse it, so it waits for that item.
#[derive(Resource, Default)]
pub(crate) struct EarlyPress(pub(crate) Option<(ItemId, Intent)>);

fn axis(keys: &ButtonInput<KeyCode>, negative: KeyCode, positive: KeyCode) -> f32 {
    f32::from(is_down(keys, positive)) - f32::from(is_down(keys, negative))
}

/// A tap that began and ended within one frame counts for that frame.
fn is_down(keys: &ButtonInput<KeyCode>, key: KeyCode) -> bool {
    keys.pressed(key) || keys.just_pressed(key)
}

fn look(
    screen: Res<Screen>,
    mouse: Res<AccumulatedMouseMotion>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut aim: Single<&mut Aim, With<Me>>,
) {
    let arrows = Vec2::new(
        axis(&keys, KeyCode::ArrowLeft, KeyCode::ArrowRight),
        axis(&keys, KeyCode::ArrowUp, KeyCode::ArrowDown),
    );
    let turn = mouse.delta * SENSITIVITY + arrows * TURN_RATE * time.delta_secs();
    if *screen == Screen::World && turn != Vec2::ZERO {
        let yaw = (-aim.x).atan2(-aim.z) - turn.x;
        let pitch = (aim.y.asin() - turn.y).clamp(-MAX_PITCH, MAX_PITCH);
        aim.0 = Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0) * Dir3::NEG_Z;
        debug!("aim: {:.2}", aim.as_vec3());
    }
}

fn walk(screen: Res<Screen>, keys: Res<ButtonInput<KeyCode>>, me: Single<(&Aim, &mut Walk, &mut Viewpoint), With<Me>>) {
    let (aim, mut walk, mut viewpoint) = me.into_inner();
    let forward = aim.xz().normalize_or_zero();
    let wish = forward * axis(&keys, KeyCode::KeyS, KeyCode::KeyW)
        + forward.perp() * axis(&keys, KeyCode::KeyA, KeyCode::KeyD);
    let (sprint, jump) = (keys.pressed(KeyCode::ShiftLeft), is_down(&keys, KeyCode::Space));
    let wanted = Walk::new(wish.normalize_or_zero()).sprinting(sprint).jumping(jump);
    *walk = if *screen == Screen::World { wanted } else { default() };
    viewpoint.swing = if keys.pressed(KeyCode::ControlLeft) { Swing::Weak } else { Swing::Strong };
}

fn act(
    mut presses: MessageReader<Press>,
    mut requests: MessageWriter<Request>,
    mut early: ResMut<EarlyPress>,
    hotbar: Res<Hotbar>,
    me: Single<(Entity, &Health, Option<&Holds>), With<Me>>,
    items: Query<(&ItemType, &HeldItem)>,
) {
    let (me, health, holds) = *me;
    let mut held = holds.and_then(|holds| items.get(**holds).ok()).map(|(item, held)| (item.0, held.phase));
    for input in presses.read().filter_map(|press| press.on(Screen::World)) {
        let in_hand = held.map(|(item, _)| item);
        let intent = match (input, hotbar.pick(input, in_hand), in_hand) {
            (Input::Down(_) | Input::Key(KeyCode::Space), ..) if !health.is_alive() => Intent::Respawn,
            (Input::Down(MouseButton::Left), ..) => Intent::Primary,
            (Input::Down(MouseButton::Right), ..) => Intent::Secondary,
            (Input::Key(KeyCode::KeyQ), ..) => Intent::PutAway,
            (Input::Key(KeyCode::KeyG), _, Some(item)) => Intent::Drop(item.into()),
            (_, Some(item), _) if in_hand != Some(item) => {
                held = Some((item, Phase::Equipping));
                Intent::Equip(item.into())
            }
            _ => continue,
        };
        match (intent, held) {
            (Intent::Primary | Intent::Secondary, Some((item, Phase::Equipping))) => early.0 = Some((item, intent)),
            _ => _ = requests.write(Request::new(me, intent)),
        }
    }
}

fn press_when_ready(
    mut early: ResMut<EarlyPress>,
    mut requests: MessageWriter<Request>,
    me: Single<(Entity, Option<&Holds>), With<Me>>,
    held: Query<(&ItemType, &HeldItem)>,
) {
    let Some((wanted, intent)) = early.0 else { return };
    match me.1.and_then(|holds| held.get(**holds).ok()).filter(|(item, _)| item.0 == wanted).map(|(_, it)| it.phase) {
        Some(Phase::Equipping) => return,
        Some(Phase::Idle) => _ = requests.write(Request::new(me.0, intent)),
        _ => {}
    }
    early.0 = None;
}

/// It goes by the button's state and not its events, so that a release counts whichever screen it happened on.
fn release_when_up(
    (mouse, simulation): (Res<ButtonInput<MouseButton>>, Res<Simulation>),
    mut requests: MessageWriter<Request>,
    me: Single<(Entity, &Player), With<Me>>,
) {
    let (button, intent) = match simulation.engine().player(me.1.0).and_then(|player| player.hand()?.held_button()) {
        Some(bandolier::Button::Primary) => (MouseButton::Left, Intent::ReleasePrimary),
        Some(_) => (MouseButton::Right, Intent::ReleaseSecondary),
        None => return,
    };
    if !mouse.pressed(button) {
        requests.write(Request::new(me.0, intent));
    }
}
