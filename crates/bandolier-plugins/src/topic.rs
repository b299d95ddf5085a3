//! The names that a plugin can listen for. They come from the rules' own lists, so a new event or attempt is among them.

use std::sync::LazyLock;

use bandolier::Attempt;
use bandolier_server::json;

/// `on` takes this for every event.
const ANY_EVENT: &str = "*";

static EVENTS: LazyLock<Vec<&str>> = LazyLock::new(|| [ANY_EVENT].into_iter().chain(json::event_names()).collect());
static QUESTIONS: LazyLock<Vec<&str>> =
    LazyLock::new(|| ["login", "damage", "projectile"].into_iter().chain(Attempt::NAMES.iter().copied()).collect());

/// A kind of event, or a kind of question that `before` answers. It counts from 0, events first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Topic(pub(crate) usize);

impl Topic {
    pub(crate) const ANY_EVENT: Self = Self(0);

    pub(crate) fn count() -> usize {
        EVENTS.len() + QUESTIONS.len()
    }

    pub(crate) fn event(name: &str) -> Option<Self> {
        EVENTS.iter().position(|&known| known == name).map(Self)
    }

    pub(crate) fn question(name: &str) -> Option<Self> {
        QUESTIONS.iter().position(|&known| known == name).map(|index| Self(EVENTS.len() + index))
    }

    pub(crate) fn events() -> &'static [&'static str] {
        &EVENTS[1..]
    }

    pub(crate) fn questions() -> &'static [&'static str] {
        &QUESTIONS
    }
}

/// The end of a sentence about a word that is not among `known`.
pub(crate) fn hint<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distances = known.iter().map(|it| (strsim::osa_distance(&word.to_lowercase(), it), it));
    match distances.min().filter(|&(distance, _)| distance <= 2) {
        Some((_, nearest)) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("there are {}", known.join(", ")),
    }
}
