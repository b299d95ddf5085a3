//! The list of controls, which is also the first thing that a player sees.

use bandolier_net::Progress;
use bevy::prelude::*;
use bevy_bandolier::Connecting;

use super::{FAINT, PANEL, centered, shown, text};
use crate::art::palette::{MINT, PAPER, YELLOW};
use crate::input::Screen;

const KEYS: [(&str, &str); 15] = [
    ("W A S D", "walk; Shift runs, Space jumps"),
    ("Mouse", "look; so do the arrow keys"),
    ("1-0, wheel", "take an item in hand"),
    ("Left click", "throw, wear, place, detonate"),
    ("Right click", "throw softly, select a charge"),
    ("Ctrl", "hold to aim a soft throw"),
    ("Q / G", "put away / drop"),
    ("E", "pick up, open, use a mannequin"),
    ("F", "take back what was placed"),
    ("Tab", "inventory and clothes"),
    ("Enter", "chat and groups, on a server"),
    ("V", "first or third person"),
    ("B", "next ragdoll effect, in a local game"),
    ("F5", "rebuild a local game's map"),
    ("H, Esc", "this help, and free the mouse"),
];

const SIGHTS: [(&str, &str); 5] = [
    ("Range, ahead", "Grenades on the table, and things to break."),
    ("Base, to the left", "Place charges, draw the detonator, right-click each charge, stand back and left-click."),
    ("Zombie pen, to the right", "Gather them with the noisemaker (5), then throw a frag (1)."),
    ("Wardrobe, behind", "Swap outfits with the mannequins."),
    ("Haven, behind on the right", "A safe zone: no blast reaches in."),
];

#[derive(Component)]
struct Help;

#[derive(Component)]
struct Prompt;

pub(super) fn plugin(app: &mut App) {
    let toggle =
        |screen: Res<Screen>, mut help: Single<&mut Visibility, With<Help>>| **help = shown(*screen == Screen::Help);
    app.add_systems(Startup, spawn).add_systems(Update, (toggle.run_if(resource_changed::<Screen>), prompt));
}

/// Shows how much of a server's level has arrived.
#[derive(Component)]
struct ProgressBar;

fn prompt(
    connecting: Option<Res<Connecting>>,
    mut prompt: Single<&mut Text, With<Prompt>>,
    mut bar: Single<&mut Node, With<ProgressBar>>,
) {
    let (words, share) = match connecting.map(|connecting| connecting.progress()) {
        None => ("Click to play".to_owned(), 0.0),
        Some(Progress::Downloading { received, total, .. }) => {
            let [received, total] = [received, total].map(|bytes| bytes as f32 / 1e6);
            (format!("Downloading the level: {received:.1} of {total:.1} MB"), received / total.max(1e-6))
        }
        Some(Progress::Loading) => ("Loading the level...".to_owned(), 1.0),
        Some(_) => ("Connecting...".to_owned(), 0.0),
    };
    prompt.set_if_neq(Text::new(words));
    bar.reborrow().map_unchanged(|bar| &mut bar.width).set_if_neq(percent(100.0 * share));
}

fn spawn(mut commands: Commands) {
    let column = |width, gap| Node { flex_direction: FlexDirection::Column, width, row_gap: px(gap), ..default() };
    let keys = KEYS.map(|(key, action)| {
        (Node::default(), children![(text(key, 18.0, YELLOW), column(px(145), 0)), text(action, 18.0, PAPER)])
    });
    let sights =
        SIGHTS.map(|(place, idea)| (column(auto(), 2), children![text(place, 18.0, MINT), text(idea, 17.0, PAPER)]));
    let panel = Node { padding: px(30).all(), border_radius: BorderRadius::all(px(12)), ..column(auto(), 18) };
    commands.spawn((
        (Help, GlobalZIndex(3), Node { height: percent(100), ..centered() }),
        children![(
            (panel, BackgroundColor(PANEL.into())),
            children![
                text("BANDOLIER", 40.0, YELLOW),
                (
                    Node { column_gap: px(36), ..default() },
                    children![
                        (column(auto(), 5), Children::spawn(SpawnIter(keys.into_iter()))),
                        (column(px(420), 14), Children::spawn(SpawnIter(sights.into_iter()))),
                    ],
                ),
                (Prompt, text("", 20.0, FAINT)),
                (ProgressBar, Node { height: px(8), ..default() }, BackgroundColor(MINT.into())),
            ],
        )],
    ));
}
