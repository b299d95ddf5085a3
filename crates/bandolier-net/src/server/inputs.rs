//! One client's inputs on the server: each frame is taken once, in order, and no faster than the server ticks.
//!
//! The queue is a jitter buffer. Each snapshot reports the fewest frames that it held lately, its *spare*, and the client
//! ticks a little faster or slower to keep that at a few.

use std::collections::VecDeque;

use bandolier::Command;

use super::token_bucket::TokenBucket;
use crate::Wire;
use crate::wire::inputs::{Input, MAX_FRAME_INPUTS, Sequence};
use crate::wire::{Malformed, Reader};

/// Frames beyond this many are not acknowledged, so the client keeps them.
const MAX_QUEUED: usize = 128;
/// Ticks over which the shortest queue is measured.
const SPARE_WINDOW: u8 = 64;
/// A queue is backed up once it is this long, or has not been shorter than [`STANDING_BACKLOG`] for a whole window.
const BACKLOG: u8 = 20;
const STANDING_BACKLOG: u8 = 8;
/// It stays so until it is this short, which is what a client aims for.
const DRAINED: u8 = 4;

#[derive(Debug)]
pub(super) struct InputQueue<Steer> {
    /// Each frame's steer, and how many of `inputs` are its.
    frames: VecDeque<(Steer, u8)>,
    inputs: VecDeque<Input>,
    applied: Sequence,
    spare: u8,
    window_least: u8,
    window_left: u8,
    backed_up: bool,
}

impl<Steer: Wire + Copy> InputQueue<Steer> {
    pub(super) fn new() -> Self {
        let (frames, inputs) = Default::default();
        let (window_least, window_left) = (u8::MAX, SPARE_WINDOW);
        Self { frames, inputs, applied: Sequence(0), spare: 1, window_least, window_left, backed_up: false }
    }

    /// Keeps the frames that continue the queue. Repeats, and any after a gap, are read and left.
    pub(super) fn receive(&mut self, first: Sequence, mut reader: Reader<'_>) -> Result<(), Malformed> {
        let mut sequence = first;
        while !reader.is_empty() {
            let steer = reader.read_sane(usize::MAX)?;
            let count: u8 = reader.read()?;
            if usize::from(count) > MAX_FRAME_INPUTS {
                return Err(Malformed);
            }
            let wanted = sequence.0 == self.applied.0 + self.frames.len() as u64 && self.frames.len() < MAX_QUEUED;
            for _ in 0..count {
                let input: Input = reader.read()?;
                if wanted {
                    self.inputs.push_back(input);
                }
            }
            if wanted {
                self.frames.push_back((steer, count));
            }
            sequence = sequence.next();
        }
        Ok(())
    }

    /// Drains a backlog of frames that only move and look, so that no press is lost. Returns the last of their
    /// aims, and of their view times.
    pub(super) fn skip_idle(&mut self) -> [Option<Input>; 2] {
        let mut last = [None; 2];
        while self.len() > DRAINED && self.inputs.iter().take(self.frames[0].1.into()).all(Input::is_idle) {
            for input in self.pop().into_iter().flat_map(|(_, inputs)| inputs) {
                last[usize::from(!input.is_aim())] = Some(input);
            }
        }
        last
    }

    pub(super) fn pop(&mut self) -> Option<(Steer, impl Iterator<Item = Input>)> {
        let (steer, count) = self.frames.pop_front()?;
        self.applied = self.applied.next();
        Some((steer, self.inputs.drain(..usize::from(count))))
    }

    /// Notes the queue's length before a tick takes from it.
    pub(super) fn measure(&mut self) {
        self.window_least = self.window_least.min(self.len());
        self.spare = self.spare.min(self.len());
        self.window_left -= 1;
        if self.window_left == 0 {
            self.spare = std::mem::replace(&mut self.window_least, u8::MAX);
            self.window_left = SPARE_WINDOW;
        }
        if self.len() <= DRAINED {
            self.backed_up = false;
        } else if self.len() >= BACKLOG || self.spare >= STANDING_BACKLOG {
            self.backed_up = true;
        }
    }

    /// Whether idle frames should be skipped, because stretching the client's ticks would take too long to drain it.
    pub(super) fn is_backed_up(&self) -> bool {
        self.backed_up
    }

    pub(super) fn len(&self) -> u8 {
        self.frames.len() as u8
    }

    pub(super) fn spare(&self) -> u8 {
        self.spare
    }

    pub(super) fn applied(&self) -> Sequence {
        self.applied
    }
}

/// A client's rate limit: 20 actions a second or 200 selections, and 100 actions or a full selection of charges at once.
pub(super) fn action_limit() -> TokenBucket {
    TokenBucket::full(1000, 4)
}

/// What an input costs out of the [`action_limit`].
pub(super) fn cost(input: &Input) -> u32 {
    match input {
        Input::Command(Command::Aim(_) | Command::Select(_) | Command::Deselect(_)) => 1,
        _ => 10,
    }
}
