//! The game as a plugin's calls reach it.
//!
//! Between ticks that is a [`Host`], which can be changed. In the middle of one it is a [`View`], which can't.

use std::sync::Arc;

use bandolier::items::Catalog;
use bandolier::{
    BodyId, Edit, Engine, Geometry, GroundStack, Placed, Player, PlayerId, Refusal, TargetKind, Vec3, View,
};
use bandolier_server::{Records, TransferError};
use bandolier_world::Names;

use crate::Note;
use crate::useable::PluginUseable;

/// A server, or a game that is run without one.
pub(crate) trait Host {
    fn engine(&self) -> &Engine;
    fn geometry(&self) -> &dyn Geometry;
    fn health(&self, body: BodyId) -> Option<u32>;
    fn changed_bodies(&self) -> &[BodyId];
    fn player_name(&self, player: PlayerId) -> &str;
    fn body_names(&self) -> Option<&Names>;
    fn records(&mut self) -> &mut Records;

    fn edit(&mut self, edit: Edit) -> Result<(), Refusal>;
    fn heal(&mut self, body: BodyId, amount: u32) -> Result<(), Refusal>;
    fn teleport(&mut self, body: BodyId, to: Vec3) -> Result<(), Refusal>;
    fn transfer(&mut self, player: PlayerId, world: &str, exit: Option<Vec3>) -> Result<(), TransferError>;
    fn add_useable(&mut self, name: &str, useable: PluginUseable);
    fn deliver(&mut self, note: Note);
}

pub(crate) enum World<'a> {
    BetweenTicks(&'a mut dyn Host),
    MidTick(View<'a>),
}

impl World<'_> {
    pub(crate) fn reborrow(&mut self) -> World<'_> {
        match self {
            Self::BetweenTicks(host) => World::BetweenTicks(&mut **host),
            Self::MidTick(view) => World::MidTick(*view),
        }
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        match self {
            Self::BetweenTicks(host) => Arc::as_ref(host.engine().catalog()),
            Self::MidTick(view) => view.catalog(),
        }
    }

    pub(crate) fn geometry(&self) -> &dyn Geometry {
        match self {
            Self::BetweenTicks(host) => host.geometry(),
            Self::MidTick(view) => view,
        }
    }

    pub(crate) fn player(&self, player: PlayerId) -> Option<&Player> {
        match self {
            Self::BetweenTicks(host) => host.engine().player(player),
            Self::MidTick(view) => view.player(player),
        }
    }

    pub(crate) fn player_of_body(&self, body: BodyId) -> Option<PlayerId> {
        match self {
            Self::BetweenTicks(host) => host.engine().player_of_body(body),
            Self::MidTick(view) => view.player_of_body(body),
        }
    }

    pub(crate) fn placed(&self, body: BodyId) -> Option<&Placed> {
        match self {
            Self::BetweenTicks(host) => host.engine().placed(body),
            Self::MidTick(view) => view.placed(body),
        }
    }

    pub(crate) fn ground(&self) -> Box<dyn ExactSizeIterator<Item = &GroundStack> + '_> {
        match self {
            Self::BetweenTicks(host) => Box::new(host.engine().ground()),
            Self::MidTick(view) => Box::new(view.ground()),
        }
    }

    /// `None` for a body that is gone, dead or indestructible.
    pub(crate) fn kind(&self, body: BodyId) -> Option<TargetKind> {
        let mut here = Vec::new();
        self.geometry().targets_within(self.geometry().pose(body)?.position, 0.1, &mut here);
        here.iter().find(|target| target.body == body).map(|target| target.kind)
    }
}
