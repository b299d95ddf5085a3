//! Tells a recording's events. A server's also say when, where and by which account, which makes them an audit trail.

use std::io::{self, Write};
use std::time::SystemTime;

use bandolier::{Event, Subject, Tick, Vec3};
use bandolier_server::{RecordedCommand, Replay};
use serde_json::json;

use super::filter::Filter;
use crate::story::json::{self, Object};
use crate::story::labels::Labels;
use crate::story::sentence::{Sentence, Tone};
use crate::story::timeline::Timeline;

pub(super) struct Teller {
    labels: Labels,
    /// `None` for JSON.
    timeline: Option<Timeline>,
}

impl Teller {
    pub(super) fn new(replay: &Replay, as_json: bool, verbose: bool) -> Self {
        let labels = Labels::of_replay(replay);
        Self { timeline: (!as_json).then(|| Timeline::new(&labels, verbose)), labels }
    }

    /// Call it after every tick.
    pub(super) fn tell(
        &mut self,
        tick: Tick,
        replay: &Replay,
        filter: &Filter,
        out: &mut impl Write,
    ) -> io::Result<()> {
        self.labels.observe_replay(replay);
        if !filter.shows_tick(replay) {
            return Ok(());
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.set_time_of_day(replay.time());
        }
        for RecordedCommand { by, line, .. } in replay.commands().iter().filter(|it| filter.shows_command(it)) {
            let Some(timeline) = &mut self.timeline else {
                let time = replay.time().map(shown);
                writeln!(out, "{}", json!({ "tick": tick, "event": "command", "by": by, "line": line, "time": time }))?;
                continue;
            };
            let (subject, text, detail) = ("command".to_owned(), line.clone(), format!("by {by}"));
            timeline.write_sentence(tick, Sentence { subject, text, detail, tone: Tone::Refusal }, out)?;
        }
        for event in replay.events() {
            let position = event.position().or_else(|| replay.place_of(event.actor()?));
            if !filter.shows(event, position, &self.labels) {
                continue;
            }
            match &mut self.timeline {
                Some(timeline) => {
                    timeline.write_sentence(tick, sentence(tick, event, position, replay, &self.labels), out)?
                }
                None => writeln!(out, "{}", json!(object(tick, event, position, replay, &self.labels)))?,
            }
        }
        Ok(())
    }
}

fn sentence(tick: Tick, event: &Event, position: Option<Vec3>, replay: &Replay, labels: &Labels) -> Sentence {
    let mut sentence = Sentence::of(tick, event, labels);
    if let (Some(_), Some(actor)) = (replay.time(), event.actor()) {
        let place =
            position.filter(|_| event.position().is_none()).map(|feet| format!(" at {feet:.0}")).unwrap_or_default();
        let separator = if sentence.detail.is_empty() { "" } else { "; " };
        sentence.detail += &format!("{separator}seat #{}{place}", actor.0);
    }
    sentence
}

fn object(tick: Tick, event: &Event, position: Option<Vec3>, replay: &Replay, labels: &Labels) -> Object {
    let mut object = json::event(tick, event, labels);
    let Some(time) = replay.time() else { return object };
    let actor = event.actor().and_then(|player| replay.participant(player));
    let stack = if let Some(Subject::Stack(stack)) = event.subject() { Some(stack.0) } else { None };
    let more = [
        ("time", json!(shown(time))),
        ("seat", json!(actor.map(|it| it.player.0))),
        ("account", json!(actor.map(|it| it.account))),
        ("position", json::short(json!(position))),
        ("stack", json!(stack)),
    ];
    for (key, value) in more.into_iter().filter(|(_, value)| !value.is_null()) {
        object.entry(key).or_insert(value);
    }
    object
}

fn shown(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}
