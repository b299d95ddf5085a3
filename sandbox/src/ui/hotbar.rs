//! Ten keys, each for a kind of item. They fill by themselves as things are picked up.

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::{FAINT, PANEL, centered, pinned, text};
use crate::art::palette::{PAPER, YELLOW};
use crate::art::{Art, Look};
use crate::input::Input;
use crate::{Me, Playing};

const KEYS: [KeyCode; 10] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0]
};

#[derive(Resource, Default)]
pub(crate) struct Hotbar([Option<ItemId>; 10]);

impl Hotbar {
    /// Puts an item under a number key. Any other key does nothing.
    pub(super) fn bind(&mut self, key: KeyCode, item: ItemId) {
        let Some(slot) = KEYS.iter().position(|&it| it == key) else { return };
        let displaced = self.0[slot].replace(item);
        (0..KEYS.len()).filter(|&other| other != slot).for_each(|other| {
            if self.0[other] == Some(item) {
                self.0[other] = displaced;
            }
        });
    }

    /// The item that a number key or the wheel picks.
    pub(crate) fn pick(&self, input: Input, held: Option<ItemId>) -> Option<ItemId> {
        match input {
            Input::Key(key) => self.0[KEYS.iter().position(|&it| it == key)?],
            Input::Wheel(step) => {
                let items: Vec<_> = self.0.into_iter().flatten().collect();
                let next = items.iter().position(|&item| Some(item) == held).map_or(0, |index| index as isize - step);
                items.get(next.checked_rem_euclid(items.len() as isize)? as usize).copied()
            }
            _ => None,
        }
    }
}

#[derive(Component)]
struct Row;

pub(super) fn plugin(app: &mut App) {
    let row = (
        Row,
        GlobalZIndex(2),
        Node { bottom: px(20), flex_direction: FlexDirection::Row, column_gap: px(5), ..centered() },
    );
    app.world_mut().spawn(row);
    app.init_resource::<Hotbar>().add_systems(Update, (fill, draw).chain().in_set(Playing));
}

fn fill(
    mut hotbar: ResMut<Hotbar>,
    simulation: Res<Simulation>,
    carrying: Single<&Carrying, (With<Me>, Changed<Carrying>)>,
) {
    hotbar.0.iter_mut().for_each(|slot| _ = slot.take_if(|item| carrying.count(*item) == 0));
    for item in carrying.iter().map(|carried| carried.stack.item.id) {
        if simulation.catalog()[item].useable.is_some()
            && !hotbar.0.contains(&Some(item))
            && let Some(free) = hotbar.0.iter_mut().find(|slot| slot.is_none())
        {
            *free = Some(item);
        }
    }
}

fn draw(
    mut commands: Commands,
    mut art: Art,
    (hotbar, simulation): (Res<Hotbar>, Res<Simulation>),
    (me, row): (Single<(&Carrying, Option<&Holds>), With<Me>>, Single<Entity, With<Row>>),
    items: Query<&ItemType>,
    mut last_held: Local<Option<ItemId>>,
) {
    let (carrying, holds) = *me;
    let held = holds.and_then(|holds| items.get(**holds).ok()).map(|item| item.0);
    if std::mem::replace(&mut *last_held, held) == held && !hotbar.is_changed() {
        return;
    }
    commands.entity(*row).despawn_children().with_children(|row| {
        for (index, item) in hotbar.0.into_iter().enumerate() {
            let edge = if item.is_some() && item == held { YELLOW } else { PAPER.with_alpha(0.1) };
            let (border, border_radius) = (px(3).all(), BorderRadius::all(px(8)));
            let frame =
                Node { width: px(66), height: px(66), border, border_radius, padding: px(5).all(), ..default() };
            let mut slot = row.spawn((frame, BackgroundColor(PANEL.with_alpha(0.85).into()), BorderColor::all(edge)));
            if let Some(stack) = item.and_then(|item| carrying.find(item)).map(|carried| &carried.stack) {
                slot.with_child((
                    art.icon(Look::of(&stack.item), simulation.catalog()),
                    Node { width: px(50), ..default() },
                ));
                let count = text(carrying.count(stack.item.id).to_string(), 16.0, PAPER);
                slot.with_child((count, Node { right: px(3), bottom: px(0), ..pinned() }));
            }
            slot.with_child((
                text(((index + 1) % 10).to_string(), 13.0, FAINT),
                Node { left: px(3), top: px(1), ..pinned() },
            ));
        }
    });
}
