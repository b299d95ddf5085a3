//! Drawing the inventory screen.

use bandolier::skins::SkinId;
use bandolier::{Item, Page};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::layout::{self, GAP, SLOTS, Spot, slot_rect};
use super::{Belongings, Dragging};
use crate::art::palette::{MINT, PAPER, TEAL, YELLOW};
use crate::art::{Art, Look, SKINS};
use crate::input::{Cursor, Screen};
use crate::session::Tailor;
use crate::ui::{DESIGN_SIZE, FAINT, PANEL, boxed, centered, pinned, shown, text};

const KEYS: &str = "Right click: wear, hold, take off   Drag: move (R turns)   G: drop   1-0: hotbar";

#[derive(Component)]
pub(super) struct Root;

/// Redrawn when the belongings change.
#[derive(Component)]
pub(super) struct Contents;

/// What follows the cursor.
#[derive(Component, Clone, Copy)]
pub(super) enum Pointer {
    Highlight,
    Ghost,
}

#[derive(Component)]
pub(super) struct Caption;

pub(super) fn spawn(mut commands: Commands) {
    let sheet = || Node { width: px(DESIGN_SIZE.x), height: px(DESIGN_SIZE.y), flex_shrink: 0.0, ..default() };
    let footer = |top: f32| Node { left: px(510), top: px(top), max_width: px(730), ..pinned() };
    commands.spawn((
        (Root, GlobalZIndex(3), Visibility::Hidden, Node { height: percent(100), ..centered() }),
        children![(
            sheet(),
            children![
                (boxed(layout::PANEL), BackgroundColor(PANEL.with_alpha(0.985).into())),
                (Contents, sheet()),
                (Caption, text("", 16.0, YELLOW), footer(552.0)),
                (text(KEYS, 14.0, FAINT), footer(596.0)),
                (Pointer::Highlight, pinned(), BorderColor::all(YELLOW), ImageNode::solid_color(Color::NONE)),
                (Pointer::Ghost, pinned(), ImageNode::default()),
            ],
        )],
    ));
}

pub(super) fn draw(
    mut commands: Commands,
    mut art: Art,
    (screen, simulation): (Res<Screen>, Res<Simulation>),
    belongings: Belongings,
    (mut root, contents): (Single<&mut Visibility, With<Root>>, Single<Entity, With<Contents>>),
    (mut drawn_outfit, mut drew_chest, kinds): (Local<[Option<Look>; 7]>, Local<bool>, Query<&ItemType>),
) {
    root.set_if_neq(shown(*screen == Screen::Inventory));
    let outfit = SLOTS.map(|slot| belongings.worn(slot).map(Look::worn));
    let changed = std::mem::replace(&mut *drawn_outfit, outfit) != outfit || belongings.me.1.is_changed();
    let has_chest = belongings.chest.is_some();
    let chest_changed = std::mem::replace(&mut *drew_chest, has_chest) != has_chest
        || belongings.chest.as_ref().is_some_and(|open| open.is_changed());
    if *screen != Screen::Inventory || !(changed || chest_changed || screen.is_changed()) {
        return;
    }
    let (catalog, layout) = (simulation.catalog(), belongings.layout());
    let tile = |rect: Rect, color: Srgba| (boxed(rect), BackgroundColor(color.into()));
    let words = |words: String, size, color, at: Vec2| {
        (text(words, size, color), Node { left: px(at.x), top: px(at.y), ..pinned() })
    };
    let mut icon = |look, rect: Rect| {
        (
            art.icon(look, catalog),
            boxed(Rect::from_center_size(rect.center(), Vec2::splat(rect.size().min_element() - 6.0))),
        )
    };
    commands.entity(*contents).despawn_children().with_children(|sheet| {
        for (index, (slot, look)) in SLOTS.into_iter().zip(outfit).enumerate() {
            let rect = slot_rect(index);
            sheet.spawn(tile(rect, if look.is_some() { TEAL.with_alpha(0.4) } else { PAPER.with_alpha(0.04) }));
            look.into_iter()
                .for_each(|look| _ = sheet.spawn(icon(look, Rect { min: rect.min + Vec2::Y * 12.0, ..rect })));
            sheet.spawn(words(slot.to_string(), 14.0, FAINT, rect.min + Vec2::new(5.0, 1.0)));
        }
        for &(page, rect) in &layout.pages {
            let (item, color) = match page {
                Page::Storage => {
                    (belongings.chest().and_then(|open| kinds.get(open.chest).ok()).map(|it| it.0), YELLOW)
                }
                _ => (page.slot().and_then(|slot| belongings.worn(slot)).map(|garment| garment.item.id), MINT),
            };
            let pouch = belongings.carrying().pouch(page).map(|pouch| &pouch.name);
            let title = item.map(|item| &catalog[item].display_name).or(pouch).map_or("Hands", String::as_str);
            sheet.spawn(words(title.into(), 17.0, color, rect.min - Vec2::Y * (GAP - 5.0)));
            sheet.spawn(tile(rect, PAPER.with_alpha(0.04)));
            let lines = (rect.size() / layout.cell).round().as_uvec2();
            let across = (1..lines.y).map(|row| (Vec2::Y * row as f32, rect.size().with_y(1.5)));
            for (offset, size) in
                (1..lines.x).map(|column| (Vec2::X * column as f32, rect.size().with_x(1.5))).chain(across)
            {
                let corner = rect.min + offset * layout.cell;
                sheet.spawn(tile(Rect::from_corners(corner, corner + size), PANEL));
            }
        }
        for carried in belongings.stacks() {
            let rect = layout.covered(carried.cell, carried.covers).inflate(-2.0);
            sheet.spawn(tile(rect, TEAL.mix(&PANEL, 0.45).with_alpha(1.0)));
            sheet.spawn(icon(Look::of(&carried.stack.item), rect));
            if carried.stack.count > 1 {
                sheet.spawn(words(carried.stack.count.to_string(), 14.0, PAPER, rect.min + Vec2::new(3.0, 0.0)));
            }
        }
    });
}

fn caption(item: &Item, skin: Option<SkinId>, catalog: &Catalog) -> String {
    let def = &catalog[item.id];
    let skin = skin.map_or_else(String::new, |skin| format!(" ({})", SKINS[skin.0 as usize % SKINS.len()]));
    let stacks = if item.is_packed() { format!(", with {} stacks inside", item.contents.len()) } else { String::new() };
    format!("{}{skin}{stacks}: {:.130}", def.display_name, def.description)
}

pub(super) fn draw_pointer(
    mut art: Art,
    (screen, cursor, dragging): (Res<Screen>, Res<Cursor>, Res<Dragging>),
    (simulation, tailor): (Res<Simulation>, Option<Res<Tailor>>),
    belongings: Belongings,
    mut pointers: Query<(&Pointer, &mut Node, &mut ImageNode, &mut Visibility)>,
    mut words: Single<&mut Text, With<Caption>>,
) {
    if *screen != Screen::Inventory {
        return;
    }
    let (catalog, layout, point) = (simulation.catalog(), belongings.layout(), belongings.in_layout(cursor.0));
    let hovered = belongings.stack_at(cursor.0);
    let worn = if let Spot::Slot(slot) = layout.spot(point) { belongings.worn(slot) } else { None };
    words.set_if_neq(Text(match (hovered.map(|carried| &carried.stack.item), worn) {
        (Some(item), _) => match tailor.filter(|_| catalog[item.id].garment().is_some()) {
            Some(tailor) => caption(item, tailor.skin(item), catalog) + "  [C] dye  [K] skin",
            None => caption(item, None, catalog),
        },
        (_, Some(garment)) => caption(&garment.item, garment.skin, catalog),
        _ if belongings.chest.is_some() => "Right click a stack to move it into the chest, or out of it.".into(),
        _ => String::new(),
    }));

    let (ghost, cells) = match *dragging {
        Dragging::Nothing => (None, hovered.map(|carried| (carried.cell, carried.covers))),
        Dragging::Worn(slot) => (belongings.worn(slot).map(Look::worn), None),
        Dragging::Stack { id, rotated } => {
            let carried = belongings.stack(id);
            (carried.map(|it| Look::of(&it.stack.item)), carried.and_then(|it| layout.landing(point, it, rotated)))
        }
    };
    for (pointer, mut node, mut image, mut visibility) in &mut pointers {
        let place = match pointer {
            Pointer::Highlight => {
                cells.map(|(cell, size)| Node { border: px(2).all(), ..boxed(layout.covered(cell, size)) })
            }
            Pointer::Ghost => ghost.map(|look| {
                *image = art.icon(look, catalog);
                boxed(Rect::from_center_size(point, Vec2::splat(64.0)))
            }),
        };
        visibility.set_if_neq(shown(place.is_some()));
        if let Some(place) = place {
            node.set_if_neq(place);
        }
    }
}
