//! Keeping clients on the game's own items and rules.
//!
//! A [reload](bandolier::Engine::reload) keeps every item's id, and lists all that it moves as ordinary changes. So a
//! client needs only the new definitions, just ahead of that tick's update, and carries on with what it has.

use std::sync::Arc;

use bandolier::items::Catalog;
use bandolier::{Engine, Rules};

use super::{Goodbye, Outbox, Replicator, Server};
use crate::Authority;
use crate::wire::inputs::Sequence;
use crate::wire::messages::{Record, UpdateHeader};
use crate::wire::{self, setup};

/// The items and rules that clients have been given.
pub(super) struct Announced {
    catalog: Arc<Catalog>,
    rules: Rules,
}

impl Announced {
    pub(super) fn new(engine: &Engine) -> Self {
        Self { catalog: engine.catalog().clone(), rules: engine.rules().clone() }
    }
}

impl<A: Authority> Server<A> {
    pub(super) fn announce_reload(&mut self, game: &A, outbox: &mut dyn Outbox) {
        let engine = game.engine();
        if Arc::ptr_eq(&self.announced.catalog, engine.catalog()) && self.announced.rules == *engine.rules() {
            return;
        }
        let earlier = std::mem::replace(&mut self.announced, Announced::new(engine)).catalog;
        self.setup = setup::write(engine, &game.map()).into();
        self.mailbox.items = engine.catalog().len();
        if !engine.catalog().keeps_ids_of(&earlier) {
            // The game has swapped in another engine, so all that a client knows names the wrong items.
            self.replicator = Replicator::new(game, self.config.region_width());
            for (connection, _) in self.players().collect::<Vec<_>>() {
                self.disconnect(connection, Goodbye::Refused("its items have been replaced, so join again".to_owned()));
            }
            return;
        }
        let mut message =
            wire::encode(&(UpdateHeader { tick: engine.now(), applied: Sequence(0) }, Record::<()>::Reload));
        setup::write_changes(&mut message, &earlier, engine);
        let message: Arc<[u8]> = message.into();
        for peer in self.peers.iter_mut().filter(|peer| !self.unsent_welcomes.contains_key(&peer.connection)) {
            peer.messages_sent += 1;
            outbox.message(peer.connection, message.clone());
        }
    }
}
