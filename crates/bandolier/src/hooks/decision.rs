//! What game code answered during a tick, kept so that a replay needs none of that code.
//!
//! The engine numbers its calls into game code from 0 in each tick, and notes each answer that is not the default. A
//! replay makes the same calls in the same order, so a number is enough to put an answer back in its place.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::useable::custom::UseEffect;
use crate::{Damage, Objection, Projectile, UsePlan};

/// One answer of a game's [`Hooks`](crate::Hooks) or [`Useable`](crate::Useable). See
/// [`Engine::decisions`](crate::Engine::decisions).
///
/// Its serde names are stored in recordings, and never change. Any value that deserialises is safe to follow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    call: u32,
    answer: Answer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Answer {
    Veto,
    /// The damage as a hook left it.
    Damage(Box<Damage>),
    /// The projectile as a hook left it.
    Projectile(Box<Projectile>),
    UseStarted(UsePlan),
    /// A useable's refusal, or a veto with words.
    Refused(Objection),
    UseEffects(Vec<UseEffect>),
}

#[derive(Default)]
pub(crate) struct DecisionLog {
    next_call: u32,
    to_follow: BTreeMap<u32, Answer>,
    this_tick: Vec<Decision>,
    pub(crate) last_tick: Vec<Decision>,
}

impl DecisionLog {
    pub(crate) fn follow(&mut self, decisions: Vec<Decision>) {
        self.to_follow = decisions.into_iter().map(|decision| (decision.call, decision.answer)).collect();
    }

    /// Counts a call, and returns the answer that stands: the one to follow, or else the `live` one. `None` is the default.
    pub(crate) fn decide(&mut self, live: Option<Answer>) -> Option<Answer> {
        let call = self.open_call();
        self.settle_call(call, live)
    }

    /// The first half of [`decide`](Self::decide), for a call that makes others before it has its answer.
    pub(crate) fn open_call(&mut self) -> u32 {
        let call = self.next_call;
        self.next_call = call.wrapping_add(1);
        call
    }

    pub(crate) fn settle_call(&mut self, call: u32, live: Option<Answer>) -> Option<Answer> {
        let answer = self.to_follow.remove(&call).or(live)?;
        self.this_tick.push(Decision { call, answer: answer.clone() });
        Some(answer)
    }

    pub(crate) fn end_tick(&mut self) {
        self.this_tick.sort_by_key(|decision| decision.call);
        self.last_tick = std::mem::take(&mut self.this_tick);
        self.to_follow.clear();
        self.next_call = 0;
    }
}
