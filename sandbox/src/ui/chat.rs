//! The chat box of a joined game: recent lines that fade, the line being typed, and the player's group.

use bandolier::GroupId;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::{FAINT, PANEL, text};
use crate::art::palette::{MINT, PAPER, YELLOW};
use crate::input::{Draft, Screen};
use crate::{Me, Playing};

/// Seconds that a line stays, of which it spends the last one fading.
const LINE_TIME: f32 = 10.0;
const MAX_LINES: usize = 10;
const HINT: &str = "/g TEXT   /invite NAME   /join NAME   /leave   /help";

#[derive(Component)]
struct Lines;

#[derive(Component)]
struct Line {
    age: f32,
}

#[derive(Component)]
struct Prompt;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, ((add_lines, fade_lines).chain(), prompt).in_set(Playing));
}

fn spawn(mut commands: Commands) {
    let column = || Node { flex_direction: FlexDirection::Column, align_items: AlignItems::Start, ..default() };
    let corner =
        Node { left: px(24), bottom: px(130), width: px(560), position_type: PositionType::Absolute, ..column() };
    commands.spawn((
        (corner, GlobalZIndex(2)),
        children![(Lines, column()), (Prompt, text("", 17.0, FAINT), BackgroundColor(PANEL.with_alpha(0.7).into()))],
    ));
}

fn add_lines(
    mut commands: Commands,
    mut arrivals: MessageReader<FromServer<ChatLine>>,
    lines: Single<Entity, With<Lines>>,
) {
    for FromServer(line) in arrivals.read() {
        let color = match (&line.speaker, line.channel) {
            (None, _) => YELLOW,
            (_, bandolier_net::chat::ChatChannel::Group) => MINT,
            _ => PAPER,
        };
        debug!("chat: {line}");
        commands.spawn((Line { age: 0.0 }, text(line.to_string(), 17.0, color), ChildOf(*lines)));
    }
}

/// Old lines come back while the player types.
fn fade_lines(
    mut commands: Commands,
    (time, screen): (Res<Time>, Res<Screen>),
    order: Single<&Children, With<Lines>>,
    mut lines: Query<(&mut Line, &mut TextColor, &mut BackgroundColor, &mut TextShadow)>,
) {
    for (index, entity) in order.iter().rev().enumerate() {
        if index >= MAX_LINES {
            commands.entity(entity).despawn();
        } else if let Ok((mut line, mut color, mut plate, mut shadow)) = lines.get_mut(entity) {
            line.age += time.delta_secs();
            let opacity = if *screen == Screen::Chat { 1.0 } else { (LINE_TIME - line.age).clamp(0.0, 1.0) };
            color.set_if_neq(TextColor(color.with_alpha(opacity)));
            plate.set_if_neq(BackgroundColor(PANEL.with_alpha(0.5 * opacity).into()));
            shadow.set_if_neq(TextShadow { color: shadow.color.with_alpha(0.8 * opacity), ..*shadow });
        }
    }
}

fn prompt(
    (screen, draft, simulation): (Res<Screen>, Res<Draft>, Res<Simulation>),
    me: Single<&Player, With<Me>>,
    mut prompt: Single<&mut Text, With<Prompt>>,
) {
    let group = simulation.engine().player(me.0).map_or(GroupId::NONE, |player| player.profile().group);
    prompt.set_if_neq(Text(match *screen {
        Screen::Chat => format!("> {}_\n{HINT}", draft.0),
        Screen::World if group != GroupId::NONE => format!("Group {}", group.0),
        _ => String::new(),
    }));
}
