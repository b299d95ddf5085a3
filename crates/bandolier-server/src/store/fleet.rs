//! What a store does only for a world of a fleet: opening it, and the rows of players who come and go.

use bandolier::{Engine, PlayerId};

use super::link::{Link, Passage};
use super::mirror::Mirror;
use super::{Failure, Kept, Sink, Store, WorldError, WorldOptions, check_rules, load};
use crate::Simulation;
use crate::backend::{Acquired, Backend, FORMAT};
use crate::rows::{Key, Rows, StackRow, capture, waiting};
use crate::travel::{Away, CarriedKind, Ticket, Traveller};

impl<G: Simulation> Store<G> {
    /// Takes the lease of a fleet's world, and [loads](Simulation::load) `game` from it. A new one is made from `game`.
    ///
    /// `backend` is a `bandolier_fleet::DatabaseWorld`. Saves are as a file's. Only a [`Service`](crate::Service) keeps
    /// each account in one world, and stops when the lease is lost; a loop of your own sees
    /// [`unsaved`](Self::unsaved) grow.
    ///
    /// # Errors
    ///
    /// As for [`open_game`](Self::open_game), and if the database can't be reached.
    pub fn open_in(backend: impl Backend + 'static, game: &mut G, options: WorldOptions) -> Result<Self, WorldError> {
        Ok(Self::start_in(Box::new(backend), game, options)?)
    }

    fn start_in(mut backend: Box<dyn Backend>, game: &mut G, options: WorldOptions) -> Result<Self, Failure> {
        options.rules.iter().chain([game.engine().rules()]).try_for_each(check_rules)?;
        let Acquired { image, residents } = backend.acquire(G::NAME).map_err(WorldError::from)?;
        let mut link = Box::new(Link::start(backend, residents)?);
        let (is_new, is_current) = (image.is_none(), image.as_ref().is_some_and(|image| image.format == FORMAT));
        let mirror = match image {
            Some(image) => Mirror::of_image(&image),
            None => Mirror::of_snapshot(&capture::snapshot(game, &options.names)),
        }?;
        let transaction = mirror.db.unchecked_transaction()?;
        let (kept, changes) = load(&transaction, game, options)?;
        transaction.commit()?;
        link.adopt(mirror, !is_current)?;

        let (now, names, path) = (game.engine().now(), kept.settings.names(), link.world.clone().into());
        Ok(Self { changes, sink: Sink::Fleet(link), gathered: now, committed: now, path, is_new, names, kept })
    }

    pub(crate) fn link(&self) -> Option<&Link> {
        if let Sink::Fleet(link) = &self.sink { Some(link) } else { None }
    }

    pub(crate) fn link_mut(&mut self) -> Option<&mut Link> {
        if let Sink::Fleet(link) = &mut self.sink { Some(link) } else { None }
    }

    /// Has the next save take all that is a player's to another world. The caller empties their seat before that save.
    pub(crate) fn send_off(&mut self, game: &G, player: PlayerId, kinds: &[CarriedKind], ticket: &Ticket) {
        let (Sink::Fleet(link), kept) = (&mut self.sink, &mut self.kept) else { return };
        let mut rows = capture::rows(game, &[Key::Player(player), Key::Belongings(player)], &mut kept.records);
        rows.stacks.extend(kept.waiting_for(&[player], game.engine()));
        kept.waiting.stacks.retain(|row| row.place.player() != Some(player));
        let traveller = Traveller::pack(rows, &kept.settings, &mut kept.records, kinds, ticket);
        // Text always has a form in JSON.
        _ = kept.records.put(&player, &Away(ticket.to.clone()));
        link.extras.passages.push(Passage::Departure(Box::new(traveller), ticket.to.clone()));
        link.extras.rewaiting.push(player);
    }

    /// Seats a player who has come, and has the next save hold both their things and the end of their parcel.
    pub(crate) fn take_in(&mut self, game: &mut G, traveller: &Traveller, serial: u64, is_back: bool) -> PlayerId {
        let (player, waiting) = traveller.arrive(game, is_back);
        let (Sink::Fleet(link), kept) = (&mut self.sink, &mut self.kept) else { return player };
        kept.waiting.stacks.extend(waiting);
        kept.records.remove::<Away>(&player);
        for row in traveller.records(player) {
            kept.records.add_row(row);
        }
        link.extras.item_names.extend(traveller.add_item_names(&mut kept.settings));
        link.extras.passages.push(Passage::Arrival(traveller.account(), serial));
        link.extras.rewaiting.push(player);
        player
    }
}

impl Kept {
    /// The stacks that wait for these players, here or in the engine.
    pub(super) fn waiting_for(&self, players: &[PlayerId], engine: &Engine) -> Vec<StackRow> {
        if players.is_empty() {
            return Vec::new();
        }
        let mut in_engine = Rows::empty(self.waiting.clock.clone());
        waiting::capture(engine, &mut in_engine);
        let is_theirs = |row: &&StackRow| row.place.player().is_some_and(|player| players.contains(&player));
        self.waiting.stacks.iter().chain(&in_engine.stacks).filter(is_theirs).cloned().collect()
    }
}
