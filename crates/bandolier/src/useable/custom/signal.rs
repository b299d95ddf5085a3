//! What a useable tells the rest of the game.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{BodyId, finite};

/// A useable's own event, for [`UseContext::emit`](crate::UseContext::emit). It comes out as an
/// [`Event::Signal`](crate::Event::Signal), on the server and on its holder's client.
///
/// ```
/// # use bandolier::{Signal, Vec3};
/// let tracer = Signal::new("shot").at(Vec3::new(20.0, 1.0, 0.0)).witnessed();
/// let heal = Signal::new("heal").value(25.0);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Signal {
    pub(super) name: String,
    pub(super) value: f32,
    pub(super) at: Option<Vec3>,
    pub(super) target: Option<BodyId>,
    pub(super) is_witnessed: bool,
}

impl Signal {
    /// A signal with a value of 0 and no place or target, which no other player is told of.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), value: 0.0, at: None, target: None, is_witnessed: false }
    }

    /// Gives it a number. A NaN counts as 0, and the limit is ±10¹⁵.
    pub fn value(self, value: f32) -> Self {
        Self { value: finite::value(value), ..self }
    }

    /// Gives it a place, such as where a shot landed. A NaN counts as 0.
    pub fn at(self, point: Vec3) -> Self {
        Self { at: Some(finite::point(point)), ..self }
    }

    /// Names the body that it is about, such as whom a syringe heals.
    pub fn target(self, body: BodyId) -> Self {
        Self { target: Some(body), ..self }
    }

    /// Tells everyone who sees the player too, once each.
    pub fn witnessed(self) -> Self {
        Self { is_witnessed: true, ..self }
    }
}
