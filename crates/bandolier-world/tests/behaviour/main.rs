//! The rules, played through the public API on the ready-made world.

#[macro_use]
mod harness;

mod bags;
mod blasts;
mod cascade;
mod chaos;
mod charges;
mod clothing;
mod cooking;
mod custom;
mod custom_uses;
mod death;
mod event_facts;
mod flashes;
mod flight;
mod free_space;
mod ground;
mod hazards;
mod holding;
mod hooks;
mod invariants;
mod inventory;
mod item_edits;
mod items;
mod late_host;
mod levels;
mod lingering;
mod mannequins;
mod noise;
mod not_finite;
mod payloads;
mod placing;
mod pouches;
mod reference_numbers;
mod replaying;
mod rules_files;
mod same_bits;
mod saving;
mod scenarios;
mod searching;
mod sight;
mod skins;
mod storage;
mod throwing;
mod walking;
mod zones;

/// What nearly every test needs.
mod prelude {
    pub(crate) use bandolier::Command::{
        Aim, Deselect, Equip, PickUp, Primary, PutAway, Salvage, Secondary, Select, TakeOff,
    };
    pub(crate) use bandolier::items::Slot;
    pub(crate) use bandolier::*;
    pub(crate) use bandolier_world::{Block, Character, Input, Motion, SafeZone, Steer, World};
    pub(crate) use glam::{Vec2, vec3};

    pub(crate) use crate::harness::*;
    pub(crate) use crate::items::{CATALOG, item};
}
