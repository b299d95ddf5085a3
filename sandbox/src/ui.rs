//! The interface, laid out for a window 720 units high and scaled to the real one.

mod chat;
mod help;
mod hotbar;
mod hud;
mod inventory;
mod labels;

use bevy::prelude::*;

pub(crate) use self::hotbar::Hotbar;
use crate::art::palette::{INK, PAPER};

const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const PANEL: Srgba = Srgba { alpha: 0.94, ..INK };
const FAINT: Srgba = Srgba { alpha: 0.62, ..PAPER };

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((chat::plugin, help::plugin, hotbar::plugin, hud::plugin, inventory::plugin, labels::plugin));
    app.add_systems(Update, fit_window);
}

fn fit_window(window: Single<&Window>, mut scale: ResMut<UiScale>) {
    let fitted = (window.size() / DESIGN_SIZE).min_element().max(0.1);
    if scale.0 != fitted {
        scale.0 = fitted;
    }
}

fn text(words: impl Into<String>, size: f32, color: Srgba) -> impl Bundle {
    let shadow = TextShadow { offset: Vec2::splat(1.5), color: INK.with_alpha(0.8).into() };
    (Text::new(words), TextFont::from_font_size(size), TextColor(color.into()), shadow)
}

/// A node at a fixed place in its parent.
fn boxed(rect: Rect) -> Node {
    let (left, top, width, height) = (px(rect.min.x), px(rect.min.y), px(rect.width()), px(rect.height()));
    Node { left, top, width, height, border_radius: BorderRadius::all(px(5)), ..pinned() }
}

/// A node that takes no room among its siblings.
fn pinned() -> Node {
    Node { position_type: PositionType::Absolute, ..default() }
}

/// A node as wide as the window, whose children are centred one below another.
fn centered() -> Node {
    let (flex_direction, align_items) = (FlexDirection::Column, AlignItems::Center);
    Node { width: percent(100), flex_direction, align_items, justify_content: JustifyContent::Center, ..pinned() }
}

fn shown(is_shown: bool) -> Visibility {
    if is_shown { Visibility::Inherited } else { Visibility::Hidden }
}
