//! The checks that span several tables: names, and the order of steps.

use bandolier::EYE_HEIGHT;
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::error::Fault;
use super::format::{Action, File, Label, Step, text};
use super::values::Footing;

/// Metres within which an aim is at the eye itself.
const AT_THE_EYE: f32 = 0.001;

#[derive(Clone, Copy)]
enum Named {
    /// With where their eye is, until a step may have moved it.
    Player {
        eye: Option<Vec3>,
        has_acted: bool,
    },
    Thing,
}

struct Scope<'a>(FxHashMap<&'a str, Named>);

pub(super) fn file(file: &File) -> Result<(), Fault> {
    let mut scope = Scope::of(file)?;
    if let Some(health) = file.solid.iter().find_map(|solid| solid.health.as_ref()) {
        return Err(Fault::at(health, "a solid is indestructible and has no `health`; make it an [[object]]"));
    }
    let mut footings = file.footings().chain(file.ground.iter().map(|ground| &ground.at));
    if let Some(Footing(point, place)) = footings.find(|footing| file.has_flat_ground() && footing.0.y < 0.0) {
        let cause =
            format_args!("the height above the ground is {}; go below 0 only with `flat_ground = false`", point.y);
        return Err(Fault::at(place, cause));
    }
    for owner in file.buildable.iter().filter_map(|buildable| buildable.owner.as_ref()) {
        scope.player(owner)?;
    }
    for step in file.steps_in_order() {
        if let Some(end) = file.seconds.filter(|end| step.time.get_ref().0 > end.0) {
            let cause = format_args!("this step is after the end, at {} s; raise `seconds`", end.0.seconds());
            return Err(Fault::at(&step.time, cause));
        }
        scope.step(step)?;
    }
    Ok(())
}

impl<'a> Scope<'a> {
    fn of(file: &'a File) -> Result<Self, Fault> {
        let placed_by_steps = file.step.iter().filter_map(|step| match step.action.get_ref() {
            Action::Primary { places } => places.as_ref(),
            _ => None,
        });
        let things = (file.beasts().filter_map(|(_, beast)| beast.name.as_ref()))
            .chain(file.blocks().filter_map(|(_, block)| block.name.as_ref()))
            .chain(file.buildable.iter().filter_map(|buildable| buildable.name.as_ref()))
            .chain(placed_by_steps);
        let players = file.players().map(|player| {
            (&player.name, Named::Player { eye: Some(player.at.0 + Vec3::Y * EYE_HEIGHT), has_acted: false })
        });
        let mut all: Vec<_> = players.chain(things.map(|name| (name, Named::Thing))).collect();
        all.sort_by_key(|(name, _)| name.span().start);

        let mut names = FxHashMap::default();
        for (name, named) in all {
            if names.insert(text(name), named).is_some() {
                return Err(Fault::at(name, format_args!("the name `{}` is used twice", text(name))));
            }
        }
        Ok(Self(names))
    }

    fn player(&mut self, name: &Label) -> Result<(&mut Option<Vec3>, &mut bool), Fault> {
        match self.0.get_mut(text(name)) {
            Some(Named::Player { eye, has_acted }) => Ok((eye, has_acted)),
            _ => Err(Fault::at(name, format_args!("no player is named `{}`", text(name)))),
        }
    }

    fn thing(&self, name: &Label) -> Result<(), Fault> {
        match self.0.get(text(name)) {
            Some(Named::Thing) => Ok(()),
            Some(Named::Player { .. }) => Err(Fault::at(name, format_args!("`{}` is a player", text(name)))),
            None => Err(Fault::at(name, format_args!("nothing is named `{}`", text(name)))),
        }
    }

    fn step(&mut self, step: &Step) -> Result<(), Fault> {
        let (eye, has_acted) = self.player(&step.player)?;
        let had_acted = std::mem::replace(has_acted, true);
        match step.action.get_ref() {
            Action::Aim { at } if eye.is_some_and(|eye| eye.distance(at.get_ref().0) < AT_THE_EYE) => {
                Err(Fault::at(at, "this point is the player's own eye, so it gives no direction to aim in"))
            }
            Action::Walk { to, direction, .. } if to.is_some() == direction.is_some() => {
                Err(Fault::at(&step.action, "`walk` takes either `to` or `direction`"))
            }
            Action::Walk { .. } | Action::Jump {} | Action::Respawn {} => {
                *eye = None;
                Ok(())
            }
            Action::Join {} if had_acted => {
                Err(Fault::at(&step.action, "`join` must be the player's first step; to come back, use `reconnect`"))
            }
            Action::Select { charge: name }
            | Action::Deselect { charge: name }
            | Action::Salvage { target: name }
            | Action::Open { target: name }
            | Action::Store { target: name, .. }
            | Action::Take { target: name, .. }
            | Action::Mannequin { target: name, .. }
            | Action::Pose { target: name, .. } => self.thing(name),
            _ => Ok(()),
        }
    }
}
