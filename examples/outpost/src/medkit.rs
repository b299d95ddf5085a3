//! A medkit. It heals once the button has been held for its `Use_Length`, and letting go sooner costs nothing.

use bandolier::{Button, Millis, Objection, Refusal, Signal, UseContext, UsePlan, Useable};

pub(crate) const MEDKIT_FILE: &str = "Type Medical\nUseable Medkit\nSize_X 1\nSize_Y 1\nStack_Size 2\nShould_Drop_On_Death false\nUse_Length 2\nHealth 60";

/// The signal on which the game gives health back, since that is the game's and not the rules'.
pub(crate) const HEAL: &str = "heal";

/// The time that it takes to pack up afterwards.
const PACKING: Millis = Millis(300);

pub(crate) struct Medkit;

impl Useable for Medkit {
    fn is_predicted(&self) -> bool {
        true
    }

    fn plan(&self, using: &UseContext<'_>) -> Result<UsePlan, Objection> {
        if using.button() != Button::Primary {
            return Err(Refusal::NoSuchAction.into());
        }
        Ok(UsePlan::new(PACKING).until_release().commit_at_once())
    }

    fn sustain(&self, using: &mut UseContext<'_>) {
        if is_applied(using) {
            using.release();
        }
    }

    fn commit(&self, using: &mut UseContext<'_>) {
        if is_applied(using) {
            using.emit(Signal::new(HEAL).value(using.def().number("Health").unwrap_or(0.0)).witnessed());
            using.consume();
        } else {
            using.cancel();
        }
    }
}

fn is_applied(using: &UseContext<'_>) -> bool {
    using.elapsed() >= using.def().use_length.timer()
}
