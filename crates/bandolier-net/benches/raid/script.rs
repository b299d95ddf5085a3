//! What each player does, as the datagrams that their client would send.
//!
//! Real clients would each keep a copy of their surroundings, and that work would swamp the machine.

use bandolier::{Command, Vec3};
use bandolier_world::Steer;
use glam::Vec2;

use crate::scene::Scene;

/// Ticks between two presses. A fuse is 126, so each player has two grenades alive.
const CYCLE: u64 = 60;
/// The tick of a cycle just after its use has ended.
const SWITCH: u64 = 52;
/// One cycle in this many changes hats instead of throwing.
const CYCLES_PER_HAT: u64 = 20;
/// Frames in each datagram, as with a round trip of 100 ms.
const REPEATS: usize = 6;
const SELECTIONS_PER_FRAME: usize = 32;
const FIRST_SELECTION: u64 = 30;
/// The first player plunges on this frame, when everyone else has reached a steady load.
pub(crate) const WARM_UP: u64 = 250;

#[derive(Default)]
pub(crate) struct Script {
    /// The last frames, one after the other, and their lengths.
    recent: Vec<u8>,
    lengths: [usize; REPEATS],
    frames: u64,
    pub(crate) messages_read: u64,
}

impl Script {
    /// Makes the next frame, for a player whose feet are at `feet`.
    pub(crate) fn advance(&mut self, seat: usize, feet: Vec3, scene: &Scene) -> (Steer, Vec<Command>) {
        let (inward, distance) = (scene.centers[seat] - feet).with_y(0.0).normalize_and_length();
        let mut heading = inward.cross(Vec3::Y) + inward * (distance - scene.layout.orbit(seat)).clamp(-1.0, 1.0);
        // The aim never rests, so every frame carries one. Some throws clear the outer wall and some hit it.
        let pitch = 0.2 + 0.15 * (self.frames as f32 * 0.05 + seat as f32).sin();
        let mut commands = vec![Command::Aim(inward + Vec3::Y * pitch)];
        if seat == 0 && !scene.charges.is_empty() {
            commands = self.demolition(scene);
        } else if scene.layout.is_doomed(seat) {
            (heading, commands) = (Vec3::ZERO, vec![Command::Aim(inward * pitch / 10.0 - Vec3::Y)]);
            commands.extend(self.folly(seat, scene));
        } else {
            commands.extend(self.routine(seat, scene));
        }

        let steer = Steer::walk(Vec2::new(heading.x, heading.z).normalize_or_zero());
        // A request is a command under variant 0.
        let requests: Vec<_> = commands.iter().map(|command| (0u8, command)).collect();
        let length = &mut self.lengths[self.frames as usize % REPEATS];
        self.recent.drain(..*length);
        let kept = self.recent.len();
        *length = postcard::to_io(&(steer, requests), &mut self.recent).expect("a frame should encode").len() - kept;
        self.frames += 1;
        (steer, commands)
    }

    pub(crate) fn write_datagram(&self, bytes: &mut Vec<u8>) {
        let header = (self.frames.saturating_sub(REPEATS as u64), self.messages_read);
        postcard::to_io(&header, bytes).expect("a header should encode").extend_from_slice(&self.recent);
    }

    fn routine(&self, seat: usize, scene: &Scene) -> Option<Command> {
        // Players are spread evenly over the ticks of a cycle and over the cycles between two hats.
        let clock = self.frames + seat as u64 * 7 % (CYCLE * CYCLES_PER_HAT);
        let (cycle, first_cycle) = (clock / CYCLE, (clock - self.frames) / CYCLE);
        match clock % CYCLE {
            0 if cycle > first_cycle + 1 => Some(Command::Primary),
            SWITCH if cycle > first_cycle + 1 && (cycle + 1) % CYCLES_PER_HAT == 0 => {
                let swaps = (cycle + 1) / CYCLES_PER_HAT - (first_cycle + 2) / CYCLES_PER_HAT;
                Some(Command::Equip(scene.hats[swaps as usize % 2].into()))
            }
            SWITCH if cycle == first_cycle + 1 || cycle % CYCLES_PER_HAT == 0 => {
                Some(Command::Equip(scene.grenade.into()))
            }
            _ => None,
        }
    }

    /// Death empties the hand, so each cycle draws a grenade anew.
    fn folly(&self, seat: usize, scene: &Scene) -> Option<Command> {
        match (self.frames + seat as u64 * 7) % CYCLE {
            0 => Some(Command::Secondary),
            SWITCH => Some(Command::Equip(scene.grenade.into())),
            _ => None,
        }
    }

    fn demolition(&self, scene: &Scene) -> Vec<Command> {
        match self.frames {
            0 => vec![Command::Equip(scene.detonator.into())],
            WARM_UP => vec![Command::Primary],
            frame => {
                let batch = frame.checked_sub(FIRST_SELECTION);
                let charges = batch.and_then(|batch| scene.charges.chunks(SELECTIONS_PER_FRAME).nth(batch as usize));
                charges.unwrap_or_default().iter().copied().map(Command::Select).collect()
            }
        }
    }
}
