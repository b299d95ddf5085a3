//! Health, the crosshair, prompts, notices, and whatever clouds the player's sight.

use bandolier::items::UseableKind;
use bandolier::{EYE_HEIGHT, Geometry, Sweep};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::{PANEL, boxed, centered, pinned, shown, text};
use crate::art::palette::*;
use crate::camera::{CameraMoved, Eye};
use crate::input::Screen;
use crate::interact::Focus;
use crate::session::Reloaded;
use crate::{Me, Playing};

/// Seconds that a notice stays.
const NOTICE_TIME: f32 = 3.5;
const MAX_NOTICES: usize = 5;
/// Metres at which the crosshair rests when it is aimed at nothing.
const AIM_RANGE: f32 = 60.0;

#[derive(Component, Clone, Copy)]
enum Line {
    Health,
    Banner,
    FocusTitle,
    FocusOffers,
    Held,
}

#[derive(Component)]
struct Hud;

#[derive(Component)]
struct Crosshair;

#[derive(Component)]
struct HealthBar;

/// What is left of the fuse of a grenade that is being cooked.
#[derive(Component)]
struct FuseBar;

#[derive(Component)]
struct Veil;

#[derive(Component)]
struct Notices;

#[derive(Component)]
struct Notice(f32);

pub(super) fn plugin(app: &mut App) {
    let toggle = |screen: Res<Screen>, mut hud: Single<&mut Visibility, With<Hud>>| {
        **hud = shown(matches!(*screen, Screen::World | Screen::Chat))
    };
    app.add_systems(Startup, spawn).add_systems(Update, toggle.run_if(resource_changed::<Screen>));
    app.add_systems(
        Update,
        (write_lines, fill_health, burn_fuse, veil, (post_notices, expire_notices).chain()).in_set(Playing),
    );
    app.add_systems(Update, move_crosshair.in_set(Playing).after(CameraMoved));
}

/// A line on a dark plate, which shrinks to nothing while the line is empty.
fn plated(size: f32, color: Srgba) -> impl Bundle {
    (text("", size, color), BackgroundColor(PANEL.with_alpha(0.7).into()))
}

fn spawn(mut commands: Commands) {
    let whole = || Node { width: percent(100), height: percent(100), ..pinned() };
    let dot =
        Node { left: percent(50), top: percent(50), margin: px(-3).all(), ..boxed(Rect::new(0.0, 0.0, 6.0, 6.0)) };
    let bar = Node {
        left: px(24),
        top: auto(),
        bottom: px(24),
        padding: px(4).all(),
        ..boxed(Rect::new(0.0, 0.0, 220.0, 32.0))
    };
    let fill = Node { border_radius: BorderRadius::all(px(3)), ..default() };
    let fuse = Node { height: px(8), ..fill.clone() };
    commands.spawn((Veil, whole(), GlobalZIndex(1)));
    commands.spawn((
        Notices,
        GlobalZIndex(4),
        Node { padding: px(16).all(), row_gap: px(4), align_items: AlignItems::Start, ..centered() },
    ));
    commands.spawn((
        (Hud, whole(), GlobalZIndex(2)),
        children![
            (Crosshair, dot, BackgroundColor(PAPER.into()), Outline::new(px(1), px(0), PANEL.into())),
            (
                (bar, BackgroundColor(PANEL.into())),
                children![
                    (HealthBar, fill, BackgroundColor(RED.into())),
                    (Line::Health, text("", 18.0, PAPER), Node { left: px(12), top: px(5), ..pinned() }),
                ],
            ),
            (Node { top: percent(53), ..centered() }, children![(FuseBar, fuse, BackgroundColor::DEFAULT)]),
            (Node { top: percent(22), ..centered() }, children![(Line::Banner, plated(28.0, PAPER))]),
            (
                Node { top: percent(57), ..centered() },
                children![(Line::FocusTitle, plated(20.0, PAPER)), (Line::FocusOffers, plated(18.0, YELLOW))],
            ),
            (Node { bottom: px(98), ..centered() }, children![(Line::Held, plated(17.0, PAPER))]),
            (text("Tab inventory\nH   help", 16.0, PAPER), Node { right: px(24), bottom: px(22), ..pinned() }),
        ],
    ));
}

fn write_lines(
    (simulation, focus): (Res<Simulation>, Res<Focus>),
    me: Single<(&Player, &Health, &Transform), With<Me>>,
    mut lines: Query<(&Line, &mut Text)>,
) {
    let (player, health, feet) = *me;
    let hand = simulation.engine().player(player.0).and_then(|player| player.hand());
    let is_safe = simulation.world().is_some_and(|world| world.is_safe(feet.translation.to_rules()));
    for (line, mut text) in &mut lines {
        text.set_if_neq(Text(match line {
            Line::Health => health.current.to_string(),
            Line::Banner if !health.is_alive() => "You died. Click to respawn.".into(),
            Line::Banner => if is_safe { "Safe zone" } else { "" }.into(),
            Line::FocusTitle => focus.title.clone(),
            Line::FocusOffers => focus.offers.iter().map(|offer| offer.label).collect::<Vec<_>>().join("  "),
            Line::Held if !health.is_alive() => String::new(),
            Line::Held => hand.map_or("Press a number to take an item in hand".into(), |hand| {
                let def = &simulation.catalog()[hand.item()];
                let uses = match def.useable {
                    Some(UseableKind::Throwable) if def.throwable().is_some_and(|it| it.cookable) => {
                        "hold a button to cook it, and let go to throw".into()
                    }
                    Some(UseableKind::Throwable) => "left click throws, right click throws softly".into(),
                    Some(UseableKind::Clothing) => "left click wears".into(),
                    Some(UseableKind::Buildable) => "left click places".into(),
                    Some(UseableKind::Detonator) => match hand.selected().len() {
                        0 => "aim at a charge of yours and right click to select it".into(),
                        count => format!("{count} selected; left click fires, right click selects"),
                    },
                    _ => return def.display_name.clone(),
                };
                format!("{}: {uses}", def.display_name)
            }),
        }));
    }
}

/// Over the shoulder, what the player aims at is not in the middle of the picture.
fn move_crosshair(
    (simulation, scale): (Res<Simulation>, Res<UiScale>),
    me: Single<(&Transform, &Aim), With<Me>>,
    camera: Single<(&Camera, &Transform, &Eye)>,
    mut crosshair: Single<&mut Node, With<Crosshair>>,
) {
    let ((feet, aim), (camera, view, eye)) = (*me, *camera);
    let from = feet.translation + Vec3::Y * EYE_HEIGHT;
    let sight = Sweep::ray(from.to_rules(), aim.as_vec3().to_rules(), AIM_RANGE);
    let distance = simulation.world().and_then(|world| world.sweep(&sight)).map_or(AIM_RANGE, |hit| hit.distance);
    let spot = camera.world_to_viewport(&(*view).into(), from + aim.0 * distance).ok().filter(|_| !eye.in_head);
    (crosshair.left, crosshair.top) =
        spot.map_or((percent(50), percent(50)), |it| (px(it.x / scale.0), px(it.y / scale.0)));
}

fn fill_health(health: Single<&Health, (With<Me>, Changed<Health>)>, mut bar: Single<&mut Node, With<HealthBar>>) {
    bar.width = percent(100.0 * health.current as f32 / health.max.max(1) as f32);
}

/// It turns red when a swing that starts now would end too late.
fn burn_fuse(
    simulation: Res<Simulation>,
    me: Single<(&Player, &Viewpoint), With<Me>>,
    mut bar: Single<(&mut Node, &mut BackgroundColor), With<FuseBar>>,
) {
    let (engine, (player, viewpoint)) = (simulation.engine(), *me);
    let share = engine.player(player.0).and_then(|player| player.hand()).and_then(|hand| {
        let whole = engine.catalog()[hand.item()].throwable()?.fuse?;
        Some((hand.fuse_ends_at()? - engine.now()).seconds() / whole.timer().seconds())
    });
    bar.0.reborrow().map_unchanged(|node| &mut node.width).set_if_neq(px(220.0 * share.unwrap_or(0.0)));
    bar.1.set_if_neq(BackgroundColor(if viewpoint.arc().is_empty() { RED } else { YELLOW }.into()));
}

/// The strongest of a flash's white, a wound's red and a cloud's grey covers the screen.
fn veil(
    time: Res<Time>,
    mut events: MessageReader<Happened>,
    mut wound: Local<f32>,
    me: Single<(Entity, &Dazzled, &Transform), With<Me>>,
    clouds: Query<(&Smoke, &Transform, &Motion)>,
    mut veil: Single<&mut BackgroundColor, With<Veil>>,
) {
    let (me, dazzled, feet) = *me;
    let hurt = events.read().any(|it| matches!(it.event, GameEvent::Damaged(_)) && it.subject == Some(me));
    *wound = if hurt { 0.4 } else { (*wound - 0.6 * time.delta_secs()).max(0.0) };
    let eye = feet.translation + Vec3::Y * EYE_HEIGHT;
    let settled = clouds.iter().filter(|(.., motion)| motion.velocity.length() < 3.0);
    let smoke =
        settled.map(|(smoke, at, _)| 2.5 * (1.0 - at.translation.distance(eye) / smoke.radius)).fold(0.0, f32::max);
    let layers = [STEEL.with_alpha(smoke.min(0.9)), RED.with_alpha(*wound), Srgba::WHITE.with_alpha(dazzled.blindness)];
    let strongest = layers.into_iter().max_by(|a, b| a.alpha.total_cmp(&b.alpha));
    veil.set_if_neq(BackgroundColor(strongest.unwrap_or(Srgba::NONE).into()));
}

fn post_notices(
    mut commands: Commands,
    (mut events, mut reloads): (MessageReader<Happened>, MessageReader<Reloaded>),
    simulation: Res<Simulation>,
    (me, notices): (Single<Entity, With<Me>>, Single<Entity, With<Notices>>),
    names: Query<&Name, With<Player>>,
) {
    let name = |entity: Option<Entity>| Some(names.get(entity?).ok()?.as_str());
    let item = |item: &ItemId| &simulation.catalog()[*item].display_name;
    for happened in events.read() {
        let (words, color) = match (&happened.event, happened.actor == Some(*me)) {
            (GameEvent::Refused { .. }, true) => {
                (format!("Can't: {}", happened.event.refusal_message().unwrap_or_default()), ORANGE)
            }
            (GameEvent::ChargeSkipped { reason, .. }, true) => (format!("Can't: {reason}"), ORANGE),
            (GameEvent::Fumbled { item: id, overcooked: true, .. }, true) => {
                (format!("You held the {} too long", item(id)), ORANGE)
            }
            (GameEvent::SkinRejected { reason, .. }, true) => (format!("No skin: {reason}"), ORANGE),
            (GameEvent::Worn { garment, effect: true, .. }, true) => {
                (format!("Wearing {}", item(&garment.item.id)), MINT)
            }
            (GameEvent::PickedUp { item: id, count, .. }, true) => (format!("+{count} {}", item(id)), MINT),
            (GameEvent::Dropped { item: id, reason: bandolier::DropReason::NoRoom, .. }, true) => {
                (format!("No room: dropped {}", item(id)), ORANGE)
            }
            (GameEvent::Died(death), mine) if mine || death.player.is_some() => {
                let victim = name(happened.subject).unwrap_or(death.kind.name());
                match (death.killer.and(name(happened.actor)), &death.item) {
                    (Some(killer), Some(id)) => (format!("{killer} killed {victim} ({})", item(id)), PAPER),
                    (None, Some(id)) => (format!("{victim} died ({})", item(id)), PAPER),
                    _ => (format!("{victim} died"), PAPER),
                }
            }
            _ => continue,
        };
        commands.entity(*notices).with_child(notice(words, color));
    }
    for Reloaded(outcome) in reloads.read() {
        commands.entity(*notices).with_child(match outcome {
            Ok(()) => notice("Reloaded".to_owned(), MINT),
            Err(cause) => notice(format!("Not reloaded: {cause}"), ORANGE),
        });
    }
}

fn notice(words: String, color: Srgba) -> impl Bundle {
    let (padding, border_radius) = (UiRect::axes(px(10), px(3)), BorderRadius::all(px(5)));
    let plate = Node { max_width: px(900), padding, border_radius, ..default() };
    (Notice(NOTICE_TIME), plate, BackgroundColor(PANEL.into()), children![text(words, 17.0, color)])
}

fn expire_notices(
    mut commands: Commands,
    time: Res<Time<Real>>,
    list: Single<&Children, With<Notices>>,
    mut notices: Query<&mut Notice>,
) {
    for (age_rank, entity) in list.iter().rev().enumerate() {
        let Ok(mut notice) = notices.get_mut(entity) else { continue };
        notice.0 -= time.delta_secs();
        if notice.0 < 0.0 || age_rank >= MAX_NOTICES {
            commands.entity(entity).despawn();
        }
    }
}
