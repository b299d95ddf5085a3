//! The client's recent input frames, kept to be sent again and to be predicted again.

use std::collections::VecDeque;

use bandolier::Command;

use crate::wire;
use crate::wire::inputs::{Input, InputHeader, MAX_FRAME_INPUTS, Sequence, ViewTime};
use crate::{MAX_DATAGRAM, Replica};

/// Sixteen seconds, which is longer than the server waits for a message to be read before it gives up on a client.
const KEPT_FRAMES: usize = 800;

#[derive(Debug)]
pub(super) struct Frame<R: Replica> {
    pub(super) steer: R::Steer,
    inputs: Vec<Input>,
    /// What scaled the player's speed; `None` while they were dead and didn't move.
    pub(super) speed: Option<f32>,
    /// The predicted motion after it.
    pub(super) motion: Option<R::Motion>,
}

impl<R: Replica> Frame<R> {
    pub(super) fn commands(&self) -> impl Iterator<Item = Command> {
        self.inputs.iter().filter_map(|input| if let Input::Command(it) = input { Some(*it) } else { None })
    }
}

#[derive(Debug)]
pub(super) struct Frames<R: Replica> {
    frames: VecDeque<Frame<R>>,
    first: Sequence,
    /// The first frame that the server is not known to have.
    acknowledged: Sequence,
    pending: VecDeque<Input>,
    /// As the latest frame has it.
    view: Option<ViewTime>,
}

impl<R: Replica> Frames<R> {
    pub(super) fn new() -> Self {
        Self {
            frames: VecDeque::new(),
            first: Sequence(0),
            acknowledged: Sequence(0),
            pending: VecDeque::new(),
            view: None,
        }
    }

    /// The sequence that the next frame gets.
    pub(super) fn next(&self) -> Sequence {
        Sequence(self.first.0 + self.frames.len() as u64)
    }

    pub(super) fn queue(&mut self, input: Input) {
        if input.is_aim() && self.pending.back().is_some_and(Input::is_aim) {
            self.pending.pop_back();
        }
        self.pending.push_back(input);
    }

    /// Whether every input has been put in a frame that the server has applied.
    pub(super) fn is_drained(&self, applied: Sequence) -> bool {
        self.pending.is_empty()
            && self.since(applied).all(|frame| frame.inputs.iter().all(|it| matches!(it, Input::View(_))))
    }

    /// Starts a frame with the oldest pending inputs, unless the server has been out of reach for too long.
    ///
    /// `shown` is the server's tick at which the player sees others, once that is known.
    pub(super) fn push(&mut self, steer: R::Steer, speed: Option<f32>, shown: Option<f64>) -> Option<&mut Frame<R>> {
        if self.frames.len() == KEPT_FRAMES {
            if self.first >= self.acknowledged {
                return None;
            }
            self.frames.pop_front();
            self.first = self.first.next();
        }
        let view = shown.map(|shown| ViewTime::new(shown, self.next()));
        let mut inputs = Vec::new();
        if std::mem::replace(&mut self.view, view) != view {
            inputs.extend(view.map(Input::View));
        }
        inputs.extend(self.pending.drain(..self.pending.len().min(MAX_FRAME_INPUTS - inputs.len())));
        self.frames.push_back(Frame { steer, inputs, speed, motion: None });
        self.frames.back_mut()
    }

    pub(super) fn acknowledge(&mut self, received: Sequence) {
        self.acknowledged = self.acknowledged.max(received.min(self.next()));
    }

    /// The frame just before this sequence.
    pub(super) fn before(&mut self, sequence: Sequence) -> Option<&mut Frame<R>> {
        self.frames.get_mut(sequence.since(self.first).checked_sub(1)?)
    }

    fn since(&self, sequence: Sequence) -> impl Iterator<Item = &Frame<R>> {
        self.frames.iter().skip(sequence.since(self.first))
    }

    pub(super) fn since_mut(&mut self, sequence: Sequence) -> impl Iterator<Item = &mut Frame<R>> {
        self.frames.iter_mut().skip(sequence.since(self.first))
    }

    /// Writes as many unacknowledged frames as fit, oldest first: the server takes none out of order.
    pub(super) fn write(&self, messages_read: u64, bytes: &mut Vec<u8>) {
        bytes.clear();
        wire::write(bytes, &InputHeader { first: self.acknowledged, messages_read });
        for frame in self.since(self.acknowledged) {
            let before = bytes.len();
            wire::write(bytes, &(frame.steer, frame.inputs.len() as u8));
            for input in &frame.inputs {
                wire::write(bytes, input);
            }
            if bytes.len() > MAX_DATAGRAM {
                return bytes.truncate(before);
            }
        }
    }
}
