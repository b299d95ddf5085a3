//! What only the player in front of the screen sees.

use bandolier::{ChargeSight, Swing};
use bevy::prelude::*;

/// Put this on a [`LocalPlayer`](crate::LocalPlayer) whose screen this is. Each [`Charge`](crate::Charge) then
/// has its state for that player.
///
/// On a split screen each player has their own, and a charge shows what any of them sees in it.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Clone, Debug, Default)]
pub struct Viewpoint {
    /// The throw that the [`arc`](Self::arc) shows until one begins.
    pub swing: Swing,
    pub(crate) arc: Vec<Vec3>,
    pub(crate) target: Option<Entity>,
    pub(crate) sight: ChargeSight,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self::new(Swing::Strong)
    }
}

impl Viewpoint {
    /// A viewpoint whose arc shows this throw. The default shows the strong one.
    pub fn new(swing: Swing) -> Self {
        Self { swing, arc: Vec::new(), target: None, sight: ChargeSight::default() }
    }

    /// The path that the held throwable would take, from the code that really flies it: one point for each tick until
    /// it stops or its fuse ends. It is empty when there is nothing to throw.
    pub fn arc(&self) -> &[Vec3] {
        &self.arc
    }

    /// The charge that [`Intent::Secondary`](crate::Intent::Secondary) would toggle.
    pub fn target(&self) -> Option<Entity> {
        self.target
    }

    pub(crate) fn reset(&mut self) {
        *self = Self::new(self.swing);
    }
}
