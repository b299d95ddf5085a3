//! Delivers each event to its [`Audience`], which the rules decide.

use bandolier::{Audience, Engine, Event, Place};

use super::peer::{Dirty, Peers};
use super::regions::Reach;
use super::replicate::Replicator;
use crate::Replica;
use crate::wire::brief::{EventPair, Launches};
use crate::wire::messages::{EventOrder, Record};

/// A noise is sent this many times as far as it carries for the rules, so that a game can let its sound die away.
const EARSHOT: f32 = 4.0;

impl<R: Replica> Replicator<R> {
    /// Delivers the tick's event with this index.
    pub(super) fn route(&mut self, order: &mut EventOrder, index: usize, engine: &Engine, peers: &mut Peers<R>) {
        let (tick, event) = (self.regions.tick, &engine.events()[index]);
        let locate = |place| match place {
            Place::Point(point) => self.regions.existing_at(point),
            Place::Body(body) => self.bodies.region_of(body),
            Place::Player(player) => {
                let player = engine.player(player)?;
                self.bodies.region_of(player.body().or(player.lingering_body())?)
            }
        };
        match event.audience() {
            Audience::Involved { player, victim } => {
                let victim = victim.and_then(|body| engine.player_of_body(body));
                for player in victim.into_iter().chain(player.filter(|&player| Some(player) != victim)) {
                    let Some(peer) = peers.of_player_mut(player) else { continue };
                    peer.queue_event(tick, *order, event.clone());
                    if matches!(event, Event::Refused { .. }) {
                        peer.dirty = peer.dirty.max(Dirty::Status);
                    }
                }
            }
            Audience::Witnesses(place) => {
                let (region, order) = (locate(place), order.next_public());
                let public = event.public();
                if let Some(actor) = event.actor().and_then(|player| peers.of_player_mut(player))
                    && actor.view.is_some_and(|view| !region.is_some_and(|it| view.sees(self.regions.name(it))))
                {
                    actor.queue_event(tick, order, public.clone());
                }
                if let Some((region, record)) = region.zip(self.record_of(order, public, engine.events(), index)) {
                    self.regions.record(region, &record);
                    if let Some(launches) = Launches::new(self.flight_steps.left_to_launch(index)) {
                        self.regions.record::<()>(region, &Record::Launched(launches));
                    }
                }
            }
            Audience::Onlookers(player) => {
                // The actor may not have predicted it, and must not miss it.
                if let Some(actor) = peers.of_player_mut(player) {
                    actor.queue_event(tick, *order, event.clone());
                }
                if let Some(region) = locate(Place::Player(player)) {
                    self.regions.cue(region, event, Reach::AllBut(player));
                }
            }
            Audience::Listeners { at, radius } => {
                if let Some(region) = locate(Place::Point(at)) {
                    self.regions.cue(region, event, Reach::Within(radius * EARSHOT, at));
                }
            }
            Audience::Nobody => {}
        }
    }

    /// The shortest record of a public event, or none if that of the next event covers it.
    fn record_of(&self, order: EventOrder, public: Event, events: &[Event], index: usize) -> Option<Record<()>> {
        if let Event::Thrown { projectile, .. } = public
            && let Some(release) = self.flight_steps.get(projectile).release
        {
            return Some(Record::Thrown(order, release));
        }
        if let Some(pair) = events[..index].last().and_then(|last| EventPair::new(last, &events[index])) {
            return Some(Record::Events(order, pair));
        }
        let is_covered = events.get(index + 1).is_some_and(|next| EventPair::new(&events[index], next).is_some());
        (!is_covered).then_some(Record::Event(order, public))
    }
}
