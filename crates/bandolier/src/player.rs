//! A player as the rules know one: a seat that lasts for good, with a hand, an inventory and an outfit.
//!
//! A player is online while they have a body. Position and health belong to that body, and so to the host.

mod belongings;
mod context;
mod dazzle;
mod profile;
mod roster;
mod side;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub(crate) use self::context::PlayerContext;
pub use self::dazzle::Dazzle;
pub use self::profile::{Profile, RagdollEffect, ThrowModifiers};
pub(crate) use self::roster::{Roster, Seats};
pub(crate) use self::side::{Side, WorldEffect};
use crate::event::Journal;
use crate::items::{Catalog, GridSize};
use crate::{
    Account, BodyId, Carried, Change, Event, Geometry, Hand, Inventory, Millis, OpenStorage, Outfit, Page, PlayerId,
    PutAwayReason, Refusal, Rules, Stack, Tick, Which,
};

/// A player's hands, belongings and aim. Their position and health are the host's.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    pub(crate) id: PlayerId,
    pub(crate) account: Account,
    pub(crate) status: Status,
    pub(crate) inventory: Inventory,
    /// Boxed because it is large and seldom read, while every tick runs through all the players.
    pub(crate) outfit: Box<Outfit>,
    pub(crate) linger: Option<Linger>,
    pub(crate) rewind: Millis,
    pub(crate) opened: Option<Box<OpenStorage>>,
}

/// A body that stays in the world after its player has left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Linger {
    pub(crate) body: BodyId,
    pub(crate) until: Tick,
}

/// The small part of a player that changes often.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Status {
    pub(crate) body: Option<BodyId>,
    pub(crate) alive: bool,
    pub(crate) aim: Vec3,
    pub(crate) hand: Option<Hand>,
    pub(crate) dazzle: Dazzle,
    pub(crate) counters: Counters,
    pub(crate) profile: Box<Profile>,
}

/// Counts that let a client tell a cue or a projectile that it has shown from one that it hasn't.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counters {
    pub(crate) equips: u32,
    pub(crate) uses: u32,
    pub(crate) throws: u32,
}

impl Player {
    pub(crate) fn new(id: PlayerId, account: Account, catalog: &Catalog, rules: &Rules) -> Self {
        let status = Status {
            body: None,
            alive: true,
            aim: Vec3::X,
            hand: None,
            dazzle: Dazzle::default(),
            counters: Counters::default(),
            profile: Box::default(),
        };
        let mut player = Self {
            id,
            account,
            status,
            inventory: Inventory::default(),
            outfit: Box::default(),
            linger: None,
            rewind: Millis(0),
            opened: None,
        };
        player.resize_pages(catalog, rules);
        player
    }

    /// Their seat.
    pub fn id(&self) -> PlayerId {
        self.id
    }

    /// Their lasting identity.
    pub fn account(&self) -> Account {
        self.account
    }

    /// Their body, while they are online.
    pub fn body(&self) -> Option<BodyId> {
        self.status.body
    }

    /// The body that they left behind on going offline, for as long as [`Rules::linger`] keeps it in the world.
    pub fn lingering_body(&self) -> Option<BodyId> {
        self.linger.map(|linger| linger.body)
    }

    /// False from their death until they respawn.
    pub fn is_alive(&self) -> bool {
        self.status.alive
    }

    /// The unit vector that they look along.
    pub fn aim(&self) -> Vec3 {
        self.status.aim
    }

    /// What they hold.
    pub fn hand(&self) -> Option<&Hand> {
        self.status.hand.as_ref()
    }

    /// What they carry. A held item stays in its cell.
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    /// The chest that they have open, and what it holds.
    pub fn open_storage(&self) -> Option<&OpenStorage> {
        self.opened.as_deref()
    }

    /// What they wear.
    pub fn outfit(&self) -> &Outfit {
        &self.outfit
    }

    /// What the game has said about them.
    pub fn profile(&self) -> &Profile {
        &self.status.profile
    }

    /// What flashbangs have done to them.
    pub fn dazzle(&self) -> Dazzle {
        self.status.dazzle
    }

    /// How far in the past they see other characters, as last [submitted](crate::Command::Rewind). On a client it is 0.
    pub fn rewind(&self) -> Millis {
        self.rewind
    }

    /// The product of the effects that their clothes and held item have on walking speed.
    pub fn speed_multiplier(&self, catalog: &Catalog) -> f32 {
        let held = self.hand().map_or(1.0, |hand| catalog[hand.item()].held_speed_multiplier);
        self.outfit.speed_multiplier(catalog) * held
    }

    /// Their body and where its feet are, if they are in a state to act.
    pub(crate) fn locate(&self, geometry: &dyn Geometry) -> Result<(BodyId, Vec3), Refusal> {
        let body = self.body().ok_or(Refusal::Absent)?;
        if !self.is_alive() {
            return Err(Refusal::Dead);
        }
        Ok((body, geometry.pose(body).ok_or(Refusal::Absent)?.position))
    }

    /// It needs nothing from the host, and the dead may look around.
    pub(crate) fn set_aim(&mut self, direction: Vec3) -> Result<(), Refusal> {
        self.body().ok_or(Refusal::Absent)?;
        self.status.aim = direction.try_normalize().ok_or(Refusal::BadAim)?;
        Ok(())
    }

    pub(crate) fn carried(&self, which: Which) -> Result<&Carried, Refusal> {
        let found = match which {
            Which::Stack(stack) => self.inventory.get(stack),
            Which::Item(item) => self.held().filter(|held| held.stack.item.id == item).or(self.inventory.find(item)),
        };
        found.ok_or(Refusal::NotCarried)
    }

    pub(crate) fn held(&self) -> Option<&Carried> {
        self.inventory.get(self.hand()?.stack())
    }

    /// Empties the hand, whatever it is doing.
    pub(crate) fn put_away(&mut self, reason: PutAwayReason, journal: &mut Journal) {
        let Some(hand) = self.status.hand.take() else { return };
        let (player, item) = (self.id, hand.item());
        if hand.is_busy() {
            journal.emit(Event::UseCancelled { player, item });
        }
        journal.emit(Event::PutAway { player, item, reason });
        journal.mark_changed(Change::Status(player));
    }

    /// Sizes the pages to the outfit, and returns the stacks that this displaces.
    pub(crate) fn resize_pages(&mut self, catalog: &Catalog, rules: &Rules) -> Vec<Stack> {
        let outfit = &self.outfit;
        self.inventory.resize(rules, |page: Page| {
            let Some(slot) = page.slot() else { return rules.hands };
            let garment = outfit[slot].as_ref().and_then(|garment| catalog[garment.item.id].garment());
            garment.map_or(GridSize::default(), |garment| garment.storage)
        })
    }
}
