//! A useable's answer to a press.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Step;
use crate::{Millis, Refusal, Tick};

/// How one use runs.
///
/// ```
/// # use bandolier::{Millis, UsePlan};
/// let shot = UsePlan::new(Millis(200)).commit_at_once().witnessed();
/// let reload = UsePlan::new(Millis(1500)).commit_percent(80);
/// let bow = UsePlan::new(Millis(400)).until_release().commit_at_once();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct UsePlan {
    pub(crate) length: Millis,
    /// `None` commits on the very tick that the length starts.
    commit_percent: Option<u8>,
    pub(crate) is_held: bool,
    pub(crate) is_witnessed: bool,
}

impl UsePlan {
    /// A use of this length, which commits as it ends.
    pub fn new(length: Millis) -> Self {
        Self { length, commit_percent: Some(100), is_held: false, is_witnessed: false }
    }

    /// Commits after this share of the length. Like any timer it takes at least one tick, even at 0.
    pub fn commit_percent(self, percent: u8) -> Self {
        Self { commit_percent: Some(percent), ..self }
    }

    /// Commits with the press itself, as a shot does, or with the release if the use waits for one.
    pub fn commit_at_once(self) -> Self {
        Self { commit_percent: None, ..self }
    }

    /// Lasts until the button is [released](crate::Command::Release), and only then starts on its length.
    pub fn until_release(self) -> Self {
        Self { is_held: true, ..self }
    }

    /// Makes sure that everyone who sees the player gets the use's [cue](crate::Event::UseStarted), once. Otherwise they
    /// can miss it, unless it lasts until a release.
    pub fn witnessed(self) -> Self {
        Self { is_witnessed: true, ..self }
    }

    pub(super) fn first_step(self, now: Tick) -> Step {
        let commit_at = self.commit_percent.map_or(now, |percent| now + self.length.percent(percent.min(100)).timer());
        Step::Started { commit_at, ends_at: now + self.length.timer() }
    }
}

/// Why a useable refuses a press: a [`Refusal`] of the rules, or words of its own. Make one with `into`.
///
/// Words reach the player as a [`Refusal::Vetoed`] with a [message](crate::Event::refusal_message), which is cut to
/// [`MAX_CHARS`](Self::MAX_CHARS).
///
/// ```
/// # use bandolier::{Objection, Refusal};
/// assert_eq!(Objection::from("the magazine is empty").to_string(), "the magazine is empty");
/// assert_eq!(Objection::from(Refusal::SafeZone).to_string(), "that isn't allowed in a safe zone");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Objection {
    pub(crate) reason: Refusal,
    pub(crate) message: Option<String>,
}

impl Objection {
    /// The most characters of a message that are kept.
    pub const MAX_CHARS: usize = 200;
}

impl From<Refusal> for Objection {
    fn from(reason: Refusal) -> Self {
        Self { reason, message: None }
    }
}

impl From<&str> for Objection {
    fn from(words: &str) -> Self {
        let message = (!words.trim().is_empty()).then(|| words.chars().take(Self::MAX_CHARS).collect());
        Self { reason: Refusal::Vetoed, message }
    }
}

impl From<String> for Objection {
    fn from(words: String) -> Self {
        words.as_str().into()
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.message {
            Some(message) => f.write_str(message),
            None => self.reason.fmt(f),
        }
    }
}

impl std::error::Error for Objection {}
