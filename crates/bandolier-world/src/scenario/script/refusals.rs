//! Tracing each refusal back to the step that caused it.

use std::collections::VecDeque;
use std::mem::discriminant;

use bandolier::{Command, Event, Limit, PlayerId};
use bandolier_dat::Lines;
use rustc_hash::FxHashMap;

use crate::scenario::format::Step;
use crate::{Game, Input};

/// A step, as its file has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepSource {
    /// The line of its `do`, counted from 1.
    pub line: usize,
    /// The value of its `do`.
    pub action: String,
    /// The item, body or slot that it names.
    pub target: Option<String>,
}

/// What lay behind one [`Event::Refused`] in a scenario.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RefusedStep {
    /// The step, unless something other than the script asked.
    pub step: Option<StepSource>,
    /// The number that was not kept to, if the reason is about one.
    pub limit: Option<Limit>,
}

impl StepSource {
    pub(super) fn new(step: &Step, text: &str, lines: &Lines<'_>) -> Self {
        let span = step.action.span();
        let action = text[span.clone()].trim_matches(['"', '\'']).to_owned();
        Self { line: lines.line_of(span.start), action, target: step.action.get_ref().target().map(str::to_owned) }
    }
}

#[derive(Debug, Default)]
pub(super) struct Tracer {
    /// Each player's commands that the game has yet to run. Over a link they take some ticks, and may be turned away.
    sent: FxHashMap<PlayerId, VecDeque<(Command, StepSource)>>,
    /// The press that started each player's latest use.
    using: FxHashMap<PlayerId, StepSource>,
    pub(super) refused: Vec<RefusedStep>,
}

impl Tracer {
    pub(super) fn note_sent(&mut self, player: PlayerId, command: Command, source: StepSource) {
        self.sent.entry(player).or_default().push_back((command, source));
    }

    /// Explains the refusals of the tick that just ran.
    pub(super) fn observe(&mut self, game: &Game) {
        let mut ran = FxHashMap::<PlayerId, Vec<(Command, StepSource)>>::default();
        for input in game.inputs() {
            if let Input::Command(player, command) = *input
                && let Some(sent) = self.sent.get_mut(&player)
                && let Some(index) = sent.iter().position(|(other, _)| is_same(other, &command))
            {
                ran.entry(player).or_default().extend(sent.drain(..=index).next_back());
            }
        }
        // Backwards, because of two equal commands in one tick it is the second that finds the hands busy.
        self.refused.clear();
        for detail in game.engine.refusals().iter().rev() {
            let step = match detail.command {
                Some(command) => ran.get_mut(&detail.player).and_then(|ran| {
                    let index = ran.iter().rposition(|(other, _)| is_same(other, &command))?;
                    Some(ran.remove(index).1)
                }),
                None => self.using.get(&detail.player).cloned(),
            };
            self.refused.push(RefusedStep { step, limit: detail.limit });
        }
        self.refused.reverse();

        for event in game.events() {
            if let Event::UseStarted { player, .. } = *event {
                let mut commands = ran.remove(&player).into_iter().flatten();
                let press = commands.find(|(command, _)| matches!(command, Command::Primary | Command::Secondary));
                self.using.extend(press.map(|(_, source)| (player, source)));
            }
        }
    }
}

/// A client merges and rounds aims, so any two of those count as the same.
fn is_same(a: &Command, b: &Command) -> bool {
    a == b || (matches!(a, Command::Aim(_)) && discriminant(a) == discriminant(b))
}
