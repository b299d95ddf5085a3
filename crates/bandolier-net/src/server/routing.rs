//! Delivers each event to its [`Audience`], which the rules decide.

use bandolier::{Audience, Engine, Event, Place};

use super::peer::{Dirty, Peers};
use super::regions::Reach;
use super::replicate::Replicator;
use crate::Replica;
use crate::wire::messages::{EventOrder, Record};

/// A noise is sent this many times as far as it carries for the rules, so that a game can let its sound die away.
const EARSHOT: f32 = 4.0;

impl<R: Replica> Replicator<R> {
    pub(super) fn route(&mut self, order: &mut EventOrder, event: &Event, engine: &Engine, peers: &mut Peers<R>) {
        let tick = self.regions.tick;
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
                if let Some(region) = region {
                    self.regions.record::<()>(region, &Record::Event(order, public));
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
}
