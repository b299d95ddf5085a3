//! Useables that a game adds: the trait, and the stages through which the engine runs one.

mod context;
mod plan;
mod registry;
mod signal;

use serde::{Deserialize, Serialize};

pub use self::context::UseContext;
pub(crate) use self::context::UseEffect;
pub use self::plan::{Objection, UsePlan};
pub use self::registry::Useables;
pub use self::signal::Signal;
use crate::hooks::Answer;
use crate::player::PlayerContext;
use crate::{Action, Attempt, Button, Refusal, Tick};

/// A game's own useable, registered with [`Engine::add_useable`](crate::Engine::add_useable).
///
/// The engine runs its equip phase, timers, cues and cancelling as for any other. A press asks it for a
/// [`plan`](Self::plan). It is then [sustained](Self::sustain) on each tick until it [commits](Self::commit), and the
/// hand stays locked from there to the end of the use. One value serves every player, so anything to remember belongs in
/// the item's state.
///
/// ```
/// use bandolier::{UseContext, Useable};
///
/// struct Whistle;
///
/// impl Useable for Whistle {
///     fn commit(&self, using: &mut UseContext<'_>) {
///         using.noise(48.0);
///     }
/// }
/// ```
pub trait Useable: Send + Sync {
    /// Whether its holder's client runs it too, so that its cues and signals show at once. By default it doesn't.
    ///
    /// A client runs a tick many times over, so a predicted useable must act through its [`UseContext`] alone, and
    /// decide by nothing else: no clock, randomness or counter of its own. The server still has the last word.
    fn is_predicted(&self) -> bool {
        false
    }

    /// Raise it when a predicted useable's behaviour changes. A client with another number is refused at login.
    fn version(&self) -> u32 {
        0
    }

    /// Accepts a press and says how the use runs, or refuses it.
    ///
    /// The default asks [`start`](Self::start) and [`commit_percent`](Self::commit_percent), and takes the item's
    /// `Use_Length`. Nothing else calls those two.
    fn plan(&self, using: &UseContext<'_>) -> Result<UsePlan, Objection> {
        self.start(using)?;
        Ok(UsePlan::new(using.def().use_length).commit_percent(self.commit_percent(using)))
    }

    /// Accepts or refuses a press. The default accepts the primary button.
    fn start(&self, using: &UseContext<'_>) -> Result<(), Refusal> {
        if using.button() == Button::Primary { Ok(()) } else { Err(Refusal::NoSuchAction) }
    }

    /// The share of `Use_Length` after which the use commits. Until then the player can cancel it at no cost.
    fn commit_percent(&self, _using: &UseContext<'_>) -> u8 {
        100
    }

    /// Runs on each tick from the press until the commit point. A cancel doesn't undo what this has done.
    fn sustain(&self, _using: &mut UseContext<'_>) {}

    /// Runs once, at the commit point.
    fn commit(&self, using: &mut UseContext<'_>);
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Using(Use),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Use {
    button: Button,
    pressed_at: Tick,
    pub(super) plan: UsePlan,
    pub(super) step: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Step {
    /// The plan's length has yet to start, because the button is down.
    Held,
    Started {
        commit_at: Tick,
        ends_at: Tick,
    },
    Committed {
        ends_at: Tick,
    },
}

/// What a useable asked to become of its use.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    Continue,
    Release,
    Cancel,
}

fn registered<'a>(cx: &PlayerContext<'a>) -> Option<&'a dyn Useable> {
    cx.setup.useables.of_item(cx.held_def())
}

pub(super) fn press(cx: &mut PlayerContext<'_>, button: Button) -> Result<(), Refusal> {
    let mut using = Use { button, pressed_at: cx.now, plan: UsePlan::new(cx.held_def().use_length), step: Step::Held };
    let live = registered(cx).map(|useable| match useable.plan(&UseContext::new(cx.reborrow(), using)) {
        Ok(plan) => Answer::UseStarted(plan),
        Err(objection) => Answer::Refused(objection),
    });
    let call = cx.side.open_call();
    using.plan = match cx.side.settle_call(call, live) {
        Some(Answer::UseStarted(plan)) => plan,
        Some(Answer::Refused(objection)) => return Err(cx.side.journal().object(objection)),
        _ => return Err(Refusal::NoSuchAction),
    };
    cx.attempt(Attempt::Use { item: cx.hand().item, button })?;
    if !using.plan.is_held {
        using.step = using.plan.first_step(cx.now);
    }
    cx.start_use(using.into());
    using.commit_if_due(cx);
    Ok(())
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        match self {
            Self::Idle => None,
            Self::Using(using) => Some(Action::Custom(using.button)),
        }
    }

    pub(super) fn tick(self, cx: &mut PlayerContext<'_>) {
        let Self::Using(using) = self else { return };
        match using.step {
            Step::Started { commit_at, .. } if cx.now >= commit_at => using.commit_if_due(cx),
            Step::Held | Step::Started { .. } => match using.call(cx, |useable, context| useable.sustain(context)) {
                Request::Cancel => cancel(cx),
                Request::Release if using.step == Step::Held => using.release(cx),
                Request::Release | Request::Continue => {}
            },
            Step::Committed { ends_at } if cx.now >= ends_at => {
                cx.end_use();
                draw_next_if_used_up(cx);
            }
            Step::Committed { .. } => {}
        }
    }
}

impl Use {
    pub(super) fn held_button(self) -> Option<Button> {
        (self.step == Step::Held).then_some(self.button)
    }

    pub(super) fn release(self, cx: &mut PlayerContext<'_>) {
        let released = Self { step: self.plan.first_step(cx.now), ..self };
        cx.release_into(released.into());
        released.commit_if_due(cx);
    }

    /// A press or a release calls this too, so that a commit at once comes before any later aim of the same tick.
    fn commit_if_due(self, cx: &mut PlayerContext<'_>) {
        let Step::Started { commit_at, ends_at } = self.step else { return };
        if cx.now < commit_at {
            return;
        }
        if self.call(cx, |useable, context| useable.commit(context)) == Request::Cancel {
            return cancel(cx);
        }
        let committed = Self { step: Step::Committed { ends_at }, ..self };
        cx.set_stage(committed.into());
        Stage::Using(committed).tick(cx);
    }

    /// Calls the held item's useable or, in a replay that lacks it, does what it did then.
    fn call(self, cx: &mut PlayerContext<'_>, method: fn(&dyn Useable, &mut UseContext<'_>)) -> Request {
        // The call takes its number before any hook that its effects lead to, live and in a replay alike.
        let (useable, call) = (registered(cx), cx.side.open_call());
        let mut context = UseContext::new(cx.reborrow(), self);
        if let Some(useable) = useable {
            method(useable, &mut context);
            let effects = std::mem::take(&mut context.effects);
            context.cx.side.settle_call(call, (!effects.is_empty()).then_some(Answer::UseEffects(effects)));
        } else if let Some(Answer::UseEffects(effects)) = context.cx.side.settle_call(call, None) {
            for effect in effects {
                context.replay(effect);
            }
        }
        context.request
    }
}

impl From<Use> for super::Stage {
    fn from(using: Use) -> Self {
        Self::Custom(Stage::Using(using))
    }
}

fn cancel(cx: &mut PlayerContext<'_>) {
    cx.cancel_use();
    draw_next_if_used_up(cx);
}

fn draw_next_if_used_up(cx: &mut PlayerContext<'_>) {
    if cx.player.held().is_none() {
        cx.draw_next();
    }
}
