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

/// Words that people try first and that no spelling would lead from, each with ours.
const OTHER_WORDS: &[(&str, &str)] = &[
    ("death", "died"),
    ("kill", "died"),
    ("killed", "died"),
    ("connected", "joined"),
    ("disconnected", "left"),
    ("leave", "left"),
    ("quit", "left"),
    ("spawn", "respawned"),
    ("explosion", "exploded"),
    ("hit", "damaged"),
    ("build", "place"),
    ("join", "login"),
    ("announce", "say"),
    ("broadcast", "say"),
    ("message", "tell"),
];

/// The end of a sentence about a word that is not among `known`.
pub(crate) fn hint<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let (word, known) = (word.to_lowercase(), Vec::from_iter(known));
    let distance = |it| if OTHER_WORDS.contains(&(&word, it)) { 0 } else { strsim::osa_distance(&word, it) };
    let distances = known.iter().map(|&it| (distance(it), it));
    match distances.min().filter(|&(distance, _)| distance <= 2) {
        Some((_, nearest)) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("there are {}", known.join(", ")),
    }
}
