//! Which of a recording's events to show.

use std::collections::BTreeSet;
use std::time::SystemTime;

use anyhow::Result;
use bandolier::{BodyId, Event, PlayerId, Subject, Tick, Vec3};
use bandolier_server::{Participant, RecordedCommand, Replay};

use crate::story::json;
use crate::story::labels::Labels;

/// Metres.
const DEFAULT_RADIUS: f32 = 10.0;

#[derive(clap::Args)]
pub(super) struct FilterArgs {
    /// Show only what this player did, and what was done to them: a name, or a seat such as '#3' (repeatable)
    #[arg(long, value_name = "PLAYER")]
    pub(super) player: Vec<String>,

    /// Show only what happened to things with this text in their label, such as `wall` or '#12'
    #[arg(long, value_name = "TEXT")]
    target: Option<String>,

    /// Show only what happened to this item, or was done with it
    #[arg(long, value_name = "ITEM")]
    item: Option<String>,

    /// Show only what happened in this last while, such as 12h, or from this time in UTC, such as '2026-03-01 22:00'
    #[arg(long, value_name = "TIME", value_parser = parse_since)]
    since: Option<SystemTime>,

    /// Show only what happened within R metres of a point [default R: 10]
    #[arg(long, value_name = "X,Y,Z[,R]", value_parser = parse_near, allow_hyphen_values = true)]
    near: Option<(Vec3, f32)>,
}

pub(super) struct Filter {
    /// In lower case, as is `target`.
    players: Vec<String>,
    /// Everyone who has had one of those names so far: a name is neither unique nor for good.
    seats: BTreeSet<PlayerId>,
    /// The bodies that they have had.
    bodies: BTreeSet<BodyId>,
    target: Option<String>,
    /// Its internal name.
    item: Option<String>,
    since: Option<SystemTime>,
    near: Option<(Vec3, f32)>,
}

impl Filter {
    pub(super) fn new(args: &FilterArgs, replay: &Replay) -> Result<Self> {
        let (catalog, (seats, bodies)) = (replay.catalog(), Default::default());
        let mut filter = Self {
            players: args.player.iter().map(|name| name.to_lowercase()).collect(),
            seats,
            bodies,
            target: args.target.as_deref().map(str::to_lowercase),
            item: args.item.as_ref().map(|item| catalog.find(item).map(|id| catalog[id].name.clone())).transpose()?,
            since: args.since,
            near: args.near,
        };
        for participant in replay.participants() {
            filter.consider(participant);
        }
        Ok(filter)
    }

    /// Of the players who were asked for.
    pub(super) fn seats(&self) -> impl Iterator<Item = PlayerId> {
        self.seats.iter().copied()
    }

    /// Whether the last tick is late enough. A recording with no time of day is from before any.
    pub(super) fn shows_tick(&self, replay: &Replay) -> bool {
        self.since.is_none_or(|since| replay.time().is_some_and(|time| time >= since))
    }

    /// A command has no place or target, but its words can name a player or an item.
    pub(super) fn shows_command(&self, command: &RecordedCommand) -> bool {
        let text = format!("{} {}", command.by, command.line).to_lowercase();
        let names_item = self.item.as_ref().is_none_or(|item| text.contains(&item.to_lowercase()));
        let names_player = self.players.is_empty() || self.players.iter().any(|player| text.contains(player));
        names_item && names_player && self.target.is_none() && self.near.is_none()
    }

    pub(super) fn observe(&mut self, replay: &Replay) {
        for event in replay.events() {
            if let Event::Joined { player, .. } = *event
                && let Some(joined) = replay.participant(player)
            {
                self.consider(joined);
            }
        }
    }

    fn consider(&mut self, Participant { player, name, body, .. }: &Participant) {
        let is_meant = |wanted: &String| match wanted.strip_prefix('#').and_then(|digits| digits.parse().ok()) {
            Some(seat) => *player == PlayerId(seat),
            None => name.to_lowercase() == *wanted,
        };
        if self.players.iter().any(is_meant) || self.seats.contains(player) {
            self.seats.insert(*player);
            self.bodies.extend(body);
        }
    }

    pub(super) fn shows(&self, event: &Event, position: Option<Vec3>, labels: &Labels) -> bool {
        let target = target_of(event);
        let is_involved = event.actor().is_some_and(|player| self.seats.contains(&player))
            || matches!(event.subject(), Some(Subject::Player(player)) if self.seats.contains(&player))
            || target.is_some_and(|body| self.bodies.contains(&body));
        let is_target = |text: &String| {
            let label = target.map(|body| labels.body(body).to_lowercase()).unwrap_or_default();
            // `#12` is not a part of `#120`.
            if text.starts_with('#') { label.ends_with(text) } else { label.contains(text) }
        };
        let is_item = |name: &String| json::event(Tick(0), event, labels).get("item").is_some_and(|item| item == name);
        (self.players.is_empty() || is_involved)
            && self.near.is_none_or(|(center, radius)| position.is_some_and(|it| it.distance(center) <= radius))
            && self.target.as_ref().is_none_or(is_target)
            && self.item.as_ref().is_none_or(is_item)
    }
}

/// The body that an event happened to, or that its projectile met.
fn target_of(event: &Event) -> Option<BodyId> {
    if let Some(Subject::Body(body)) = event.subject() { Some(body) } else { event.surface() }
}

fn parse_since(text: &str) -> Result<SystemTime, &'static str> {
    let ago =
        humantime::parse_duration(text).map(|it| SystemTime::now().checked_sub(it).unwrap_or(SystemTime::UNIX_EPOCH));
    // A date may lack its seconds, or its whole time.
    let date = || {
        ["", ":00", " 00:00:00"].iter().find_map(|rest| humantime::parse_rfc3339_weak(&format!("{text}{rest}")).ok())
    };
    ago.ok().or_else(date).ok_or("expected a while such as 12h, or a time in UTC such as '2026-03-01 22:00'")
}

fn parse_near(text: &str) -> Result<(Vec3, f32), &'static str> {
    let numbers =
        text.split(',').map(|part| part.trim_matches(['[', ']', ' ']).parse().ok().filter(|it: &f32| it.is_finite()));
    match numbers.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x, y, z]) => Ok((Vec3::new(x, y, z), DEFAULT_RADIUS)),
        Some(&[x, y, z, radius]) if radius >= 0.0 => Ok((Vec3::new(x, y, z), radius)),
        _ => Err("expected a point and perhaps a radius, such as 40,0,-12 or 40,0,-12,5"),
    }
}
