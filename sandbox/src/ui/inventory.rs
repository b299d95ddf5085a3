//! The inventory screen: what the mouse and keys do on it.

mod layout;
mod view;

use bandolier::{Carried, Cell, Page, StackId};
use bevy::ecs::system::SystemParam;
use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use self::layout::{Layout, Spot};
use super::{DESIGN_SIZE, Hotbar};
use crate::controls::EarlyPress;
use crate::input::{Input, Press, Screen};
use crate::session::Tailor;
use crate::{Me, Playing};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Dragging>()
        .add_systems(Startup, view::spawn)
        .add_systems(PreUpdate, (handle, tailor).after(InputSystems).run_if(resource_exists::<Simulation>))
        .add_systems(Update, (follow_chest, view::draw, view::draw_pointer).chain().in_set(Playing));
}

/// What the left button was pressed on, until it is released.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
enum Dragging {
    #[default]
    Nothing,
    Stack {
        id: StackId,
        rotated: bool,
    },
    Worn(Slot),
}

/// The player's things, and where the screen has them.
#[derive(SystemParam)]
struct Belongings<'w, 's> {
    me: Single<'w, 's, (Entity, Ref<'static, Carrying>, Option<&'static Wears>), With<Me>>,
    chest: Option<Single<'w, 's, Ref<'static, LookingInto>, With<Me>>>,
    garments: Query<'w, 's, &'static Garment>,
    window: Single<'w, 's, &'static Window>,
    scale: Res<'w, UiScale>,
}

impl Belongings<'_, '_> {
    fn carrying(&self) -> &Carrying {
        &self.me.1
    }

    fn chest(&self) -> Option<&LookingInto> {
        self.chest.as_ref().map(|open| &***open)
    }

    fn layout(&self) -> Layout {
        Layout::new(self.carrying(), self.chest().map(|open| &open.contents))
    }

    /// What they carry, and what is in the chest that they have open.
    fn stacks(&self) -> impl Iterator<Item = &Carried> {
        self.carrying().iter().chain(self.chest().into_iter().flat_map(|open| open.contents.iter()))
    }

    fn stack(&self, id: StackId) -> Option<&Carried> {
        self.stacks().find(|carried| carried.stack.id == id)
    }

    /// What moves a stack to a cell, or with `None` anywhere on the other side of the open chest.
    fn moving(&self, carried: &Carried, to: Option<Cell>) -> Option<Intent> {
        let (which, chest) = (carried.stack.id.into(), self.chest().map(|open| open.chest));
        let is_stored = |cell: Cell| cell.page == Page::Storage;
        Some(match (is_stored(carried.cell), to) {
            (true, Some(to)) if is_stored(to) => Intent::Arrange(chest?, which, to),
            (true, to) => Intent::Take(chest?, which, to),
            (false, Some(to)) if !is_stored(to) => Intent::Move(which, to),
            (false, to) => Intent::Store(chest?, which, to),
        })
    }

    fn worn(&self, slot: Slot) -> Option<&Garment> {
        self.garments.iter_many(self.me.2?.iter()).find(|garment| garment.slot == slot)
    }

    /// A cursor's place in the layout, which is centred in a window of another shape.
    fn in_layout(&self, cursor: Vec2) -> Vec2 {
        cursor - (self.window.size() / self.scale.0 - DESIGN_SIZE) / 2.0
    }

    fn stack_at(&self, cursor: Vec2) -> Option<&Carried> {
        let (layout, point) = (self.layout(), self.in_layout(cursor));
        self.stacks().find(|carried| layout.covered(carried.cell, carried.covers).contains(point))
    }
}

fn handle(
    mut presses: MessageReader<Press>,
    mut requests: MessageWriter<Request>,
    (mut dragging, mut early, mut hotbar): (ResMut<Dragging>, ResMut<EarlyPress>, ResMut<Hotbar>),
    (mut screen, simulation): (ResMut<Screen>, Res<Simulation>),
    belongings: Belongings,
) {
    let mut ask = |intent| _ = requests.write(Request::new(belongings.me.0, intent));
    for press in presses.read().filter(|press| press.screen == Screen::Inventory) {
        let (layout, point) = (belongings.layout(), belongings.in_layout(press.cursor));
        let (spot, stack) = (layout.spot(point), belongings.stack_at(press.cursor));
        let mut to_use = None;
        match (press.input, *dragging, stack, spot) {
            (Input::Down(MouseButton::Left), _, Some(carried), _) => {
                *dragging = Dragging::Stack { id: carried.stack.id, rotated: carried.cell.rotated };
            }
            (Input::Down(MouseButton::Left), _, _, Spot::Slot(slot)) if belongings.worn(slot).is_some() => {
                *dragging = Dragging::Worn(slot);
            }
            (Input::Key(KeyCode::KeyR), Dragging::Stack { id, rotated }, ..) => {
                *dragging = Dragging::Stack { id, rotated: !rotated };
            }
            (Input::Up(MouseButton::Left), ..) => match (std::mem::take(&mut *dragging), spot) {
                (Dragging::Worn(slot), _) if spot != Spot::Slot(slot) => ask(Intent::TakeOff(slot)),
                (Dragging::Stack { id, .. }, Spot::Outside) => ask(Intent::Drop(id.into())),
                (Dragging::Stack { id, .. }, Spot::Slot(_)) => to_use = belongings.carrying().get(id),
                (Dragging::Stack { id, rotated }, Spot::Panel) => {
                    let Some(carried) = belongings.stack(id) else { continue };
                    let is_click = stack == Some(carried) && rotated == carried.cell.rotated;
                    let landing = layout.landing(point, carried, rotated).filter(|_| !is_click);
                    if let Some(command) = landing.and_then(|(cell, _)| belongings.moving(carried, Some(cell))) {
                        ask(command);
                    }
                }
                _ => {}
            },
            (Input::Down(MouseButton::Right), _, Some(carried), _) => match belongings.moving(carried, None) {
                Some(across) => ask(across),
                None => to_use = Some(carried),
            },
            (Input::Down(MouseButton::Right), _, _, Spot::Slot(slot)) => ask(Intent::TakeOff(slot)),
            (Input::Key(KeyCode::KeyG), _, Some(carried), _) => ask(Intent::Drop(carried.stack.id.into())),
            (Input::Key(key), _, Some(carried), _) => hotbar.bind(key, carried.stack.item.id),
            _ => {}
        }
        if let Some(Carried { stack, .. }) = to_use {
            ask(Intent::Equip(stack.id.into()));
            match simulation.catalog()[stack.item.id].garment() {
                Some(_) => early.0 = Some((stack.item.id, Intent::Primary)),
                None => *screen = Screen::World,
            }
        }
    }
    if *screen != Screen::Inventory {
        dragging.set_if_neq(Dragging::Nothing);
    }
}

/// Opening a chest brings up the screen, and leaving the screen closes the chest.
fn follow_chest(
    mut screen: ResMut<Screen>,
    mut requests: MessageWriter<Request>,
    opener: Single<(Entity, Ref<LookingInto>), With<Me>>,
) {
    if opener.1.is_added() {
        *screen = Screen::Inventory;
    } else if screen.is_changed() && *screen != Screen::Inventory {
        requests.write(Request::new(opener.0, Intent::Close));
    }
}

/// In a local game, C dyes the garment under the cursor and K gives it a skin.
fn tailor(
    mut presses: MessageReader<Press>,
    tailor: If<Res<Tailor>>,
    mut simulation: ResMut<Simulation>,
    me: Single<(&Player, &LocalPlayer), With<Me>>,
    belongings: Belongings,
) {
    let Some(engine) = simulation.engine_mut() else { return };
    for press in presses.read().filter(|press| press.screen == Screen::Inventory) {
        // The engine's copy, since an earlier press of this frame may have changed it.
        let current =
            belongings.stack_at(press.cursor).and_then(|it| engine.player(me.0.0)?.inventory().get(it.stack.id));
        let Some(Carried { stack, .. }) = current else { continue };
        let state = match (press.key(), engine.catalog()[stack.item.id].garment()) {
            (Some(KeyCode::KeyC), Some(_)) => Tailor::next_dye(&stack.item),
            (Some(KeyCode::KeyK), Some(_)) => tailor.next_skin(&stack.item, me.1.account, engine.catalog()),
            _ => continue,
        };
        _ = engine.set_state(me.0.0, stack.id, state);
    }
}
