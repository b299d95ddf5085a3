//! One step, with its items found. What it means by a name or a point is settled when it runs.

use bandolier::items::ItemId;
use bandolier::{
    BodyId, Button, Cell, Command, EYE_HEIGHT, GroupId, Hand, Inventory, Item, MannequinAction, Player, StackId, Which,
};
use glam::{Vec3, Vec3Swizzles};

use super::Scene;
use super::legs::{Course, Legs};
use crate::scenario::error::Fault;
use crate::scenario::format::{Action, ItemName, Label, Mode, text};
use crate::scenario::items::Items;
use crate::scenario::values::Count;
use crate::{Game, Input};

// A step that means something which isn't there asks for these, and the rules refuse it as they would a player.
const NO_BODY: BodyId = BodyId(u64::MAX);
const NO_STACK: StackId = StackId(u64::MAX);

#[derive(Debug)]
pub(super) enum Act {
    Command(Command),
    Primary { places: Option<String> },
    Release,
    Aim(Vec3),
    OnStack { item: ItemId, nth: Option<Count>, verb: StackVerb },
    OnBody { name: String, verb: BodyVerb },
    PickUp(ItemId),
    Walk { course: Course, sprint: bool },
    Jump,
    Respawn,
    SetGroup(GroupId),
    Give(Item, u32),
    Join { late: bool },
    Leave,
    Chat { text: String, is_admin: bool },
}

#[derive(Debug)]
pub(super) enum StackVerb {
    Equip,
    Drop,
    Move(Cell),
    /// Into the chest of this name.
    Store(String),
    Take(String),
}

#[derive(Debug)]
pub(super) enum BodyVerb {
    Select,
    Deselect,
    Salvage,
    Open,
    Mannequin(MannequinAction),
}

impl Act {
    pub(super) fn new(action: &Action, items: &mut Items) -> Result<Self, Fault> {
        let mut on_stack = |item: &ItemName, nth: &Option<Count>, verb| {
            items.id(item).map(|item| Self::OnStack { item, nth: *nth, verb })
        };
        let on_body = |name: &Label, verb| Self::OnBody { name: text(name).to_owned(), verb };
        Ok(match action {
            Action::Equip { item, nth } => on_stack(item, nth, StackVerb::Equip)?,
            Action::Drop { item, nth } => on_stack(item, nth, StackVerb::Drop)?,
            Action::Move { item, nth, page, x, y, rotated } => {
                let cell = Cell { page: *page, x: x.0 as u8, y: y.0 as u8, rotated: *rotated == Some(true) };
                on_stack(item, nth, StackVerb::Move(cell))?
            }
            Action::Store { target, item, nth } => on_stack(item, nth, StackVerb::Store(text(target).to_owned()))?,
            Action::Take { target, item, nth } => on_stack(item, nth, StackVerb::Take(text(target).to_owned()))?,
            Action::Open { target } => on_body(target, BodyVerb::Open),
            Action::Close {} => Self::Command(Command::Close),
            Action::PutAway {} => Self::Command(Command::PutAway),
            Action::Primary { places } => Self::Primary { places: places.as_ref().map(|name| text(name).to_owned()) },
            Action::Secondary {} => Self::Command(Command::Secondary),
            Action::Release {} => Self::Release,
            Action::Aim { at } => Self::Aim(at.get_ref().0),
            Action::TakeOff { slot } => Self::Command(Command::TakeOff(*slot)),
            Action::PickUp { item } => Self::PickUp(items.id(item)?),
            Action::Select { charge } => on_body(charge, BodyVerb::Select),
            Action::Deselect { charge } => on_body(charge, BodyVerb::Deselect),
            Action::Salvage { target } => on_body(target, BodyVerb::Salvage),
            Action::Mannequin { target, mode } => on_body(target, BodyVerb::Mannequin((*mode).into())),
            Action::Pose { target, pose, mirrored } => {
                on_body(target, BodyVerb::Mannequin(MannequinAction::Pose(pose.pose(*mirrored == Some(true)))))
            }
            Action::Walk { to, direction, sprint } => {
                let course = to.map(|to| Course::To(to.0.xz())).or(direction.map(|it| Course::Along(it.0)));
                Self::Walk { course: course.unwrap_or_default(), sprint: *sprint == Some(true) }
            }
            Action::Stop {} => Self::Walk { course: Course::Still, sprint: false },
            Action::Jump {} => Self::Jump,
            Action::Respawn {} => Self::Respawn,
            Action::SetGroup { group } => Self::SetGroup(GroupId(group.0.into())),
            Action::Give { item } => items.stack(item).map(|(item, count)| Self::Give(item, count))?,
            Action::Join {} => Self::Join { late: true },
            Action::Reconnect {} => Self::Join { late: false },
            Action::Disconnect {} => Self::Leave,
            Action::Chat { text, admin } => Self::Chat { text: text.clone(), is_admin: *admin == Some(true) },
        })
    }

    /// Whether a game applies it before the commands of its tick.
    pub(super) fn is_immediate(&self) -> bool {
        matches!(self, Self::Respawn | Self::SetGroup(_) | Self::Give(..) | Self::Join { .. } | Self::Leave)
    }

    /// Whether it is a command whose outcome one of those could change.
    pub(super) fn is_queued(&self) -> bool {
        !self.is_immediate() && !matches!(self, Self::Aim(_) | Self::Walk { .. } | Self::Jump | Self::Chat { .. })
    }

    pub(super) fn perform(
        self,
        player: &Player,
        feet: Vec3,
        legs: &mut Legs,
        last_pressed: Button,
        scene: &Scene,
        game: &Game,
    ) -> Option<Input> {
        let id = player.id();
        let command = |command| Some(Input::Command(id, command));
        let body = |name: &str| scene.names.body(name).unwrap_or(NO_BODY);
        if matches!(self, Self::Join { .. } | Self::Leave) || (matches!(self, Self::Respawn) && !player.is_alive()) {
            *legs = Legs::default();
        }
        match self {
            Self::Command(fixed) => command(fixed),
            Self::Primary { .. } => command(Command::Primary),
            // Over a link, the press may not have reached the server yet.
            Self::Release => {
                command(Command::Release(player.hand().and_then(Hand::held_button).unwrap_or(last_pressed)))
            }
            Self::Aim(at) => command(Command::Aim(at - (feet + Vec3::Y * EYE_HEIGHT))),
            Self::OnStack { item, nth, verb } => {
                let within = |inventory| nth.map_or(Which::Item(item), |nth| nth_stack(inventory, item, nth).into());
                let which = within(Some(player.inventory()));
                command(match verb {
                    StackVerb::Equip => Command::Equip(which),
                    StackVerb::Drop => Command::Drop(which),
                    StackVerb::Move(cell) => Command::Move(which, cell),
                    StackVerb::Store(name) => Command::Store(body(&name), which, None),
                    StackVerb::Take(name) => {
                        let contents = game.engine.placed(body(&name)).and_then(|chest| chest.storage.as_deref());
                        Command::Take(body(&name), within(contents), None)
                    }
                })
            }
            Self::OnBody { name, verb } => {
                let body = body(&name);
                command(match verb {
                    BodyVerb::Select => Command::Select(body),
                    BodyVerb::Deselect => Command::Deselect(body),
                    BodyVerb::Salvage => Command::Salvage(body),
                    BodyVerb::Open => Command::Open(body),
                    BodyVerb::Mannequin(action) => Command::Mannequin(body, action),
                })
            }
            Self::PickUp(item) => {
                command(Command::PickUp(scene.litter.nearest(item, feet, &game.engine).unwrap_or(NO_STACK)))
            }
            Self::Walk { course, sprint } => {
                (legs.course, legs.sprint) = (course, sprint);
                None
            }
            Self::Jump => {
                legs.jump = true;
                None
            }
            Self::Respawn => Some(Input::Respawn(id)),
            Self::SetGroup(group) => {
                let mut profile = Box::new(player.profile().clone());
                profile.group = group;
                Some(Input::Profile(id, profile))
            }
            Self::Give(item, count) => Some(Input::Give(id, item, count)),
            Self::Join { .. } => Some(Input::Join(player.account(), game.name(id).to_owned())),
            Self::Leave => Some(Input::Leave(id)),
            Self::Chat { .. } => None,
        }
    }
}

impl From<Mode> for MannequinAction {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Add => Self::Add,
            Mode::Remove => Self::Remove,
            Mode::Swap => Self::Swap,
            Mode::Cosmetics => Self::Cosmetics,
        }
    }
}

fn nth_stack(inventory: Option<&Inventory>, item: ItemId, nth: Count) -> StackId {
    let mut stacks = inventory.into_iter().flat_map(Inventory::iter).filter(|carried| carried.stack.item.id == item);
    stacks.nth(nth.0 as usize - 1).map_or(NO_STACK, |carried| carried.stack.id)
}
