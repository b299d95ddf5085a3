//! Character controllers: the movement that a server runs and its clients predict.
//!
//! A controller is a pure function from a state and one tick's input to the next state. The server runs it once for
//! each input. A client runs it at once on its own inputs, and when the server's state turns out to differ, runs it
//! again from there over the inputs that the server has yet to see. So it reads [`Obstacles`], and never the ECS.

mod standard;

use bandolier::Hit;
use bandolier_net::Wire;
use bevy::prelude::*;

pub use self::standard::{StandardController, StandardState};
use crate::Walk;
use crate::avian::shapes::Path;
use crate::avian::space::{Solid, Space};

/// How characters move on an Avian server. [`StandardController`] is ready made.
///
/// The value holds its tuning, and is sent to each client at join. Given the same arguments, [`step`](Self::step) must
/// give the same result on every machine, or clients are corrected all the time.
pub trait Controller: Wire {
    /// One tick of a player's controls, at most 128 bytes. A client may send any value, so none may be an advantage.
    type Input: Wire + Copy + Default;
    /// Everything that decides how a character moves next, at most 512 bytes.
    type State: Wire + Copy;

    /// Raise it when [`step`](Self::step) or the level changes. A client with another number is refused.
    const VERSION: u32 = 0;

    /// The radius and the full height, in metres, of the capsule that projectiles hit.
    fn capsule(&self) -> (f32, f32) {
        (0.4, 2.0)
    }

    /// Reads a character's controls from its entity. `walk` is its [`Walk`], with any jump since the last tick.
    fn input(walk: Walk, character: EntityRef) -> Self::Input;

    /// The state of a character that has spawned, been teleported or been loaded.
    fn new_state(feet: Vec3, velocity: Vec3) -> Self::State;

    /// The point between a character's feet.
    fn feet(state: &Self::State) -> Vec3;

    /// Metres a second.
    fn velocity(state: &Self::State) -> Vec3;

    /// Adds the velocity of a blast.
    fn launch(state: &mut Self::State, velocity: Vec3) {
        *state = Self::new_state(Self::feet(state), Self::velocity(state) + velocity);
    }

    /// Moves a living character by one [`TICK`](bandolier::TICK). Its clothes and held item give `speed_multiplier`.
    fn step(&self, state: &mut Self::State, input: Self::Input, speed_multiplier: f32, obstacles: &Obstacles);
}

/// What a character can't walk through: the level, buildables and the server's other bodies.
///
/// Characters, charges and dynamic bodies that clients aren't sent are left out.
#[derive(Clone, Copy, Debug)]
pub struct Obstacles<'a>(pub(crate) &'a Space);

impl Obstacles<'_> {
    /// The first thing that a moving sphere touches, or a ray if `radius` is 0.
    ///
    /// One that starts touching something hits it only if it heads further in.
    pub fn cast(&self, from: Vec3, radius: f32, direction: Dir3, distance: f32) -> Option<Hit> {
        let path = Path { from, direction: *direction, distance, radius: radius.max(0.0) };
        self.0.cast(&path, |_, solid| solid.blocks_walking)
    }

    /// The move that takes a sphere out of whatever it overlaps most deeply, if it overlaps anything.
    pub fn penetration(&self, center: Vec3, radius: f32) -> Option<Vec3> {
        let radius = radius.max(0.0);
        let solids = self.0.within(center, radius).map(|(_, solid)| solid).filter(|solid| solid.blocks_walking);
        let contacts = solids.filter_map(|solid| Solid::closest(solid, center, radius));
        let deepest =
            contacts.reduce(|deepest, next| if next.is_nearer_than(Some(deepest)) { next } else { deepest })?;
        Some(deepest.normal * (radius - deepest.distance))
    }
}
