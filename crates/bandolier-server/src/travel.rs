//! A player between two worlds, and what their going and coming does to a game. Servers and replays both run this.

use bandolier::items::Guid;
use bandolier::{Account, PlayerId, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::maintenance::moved_to;
use crate::rows::json::ProfileJson;
use crate::rows::{PlayerRow, RecordRow, Rows, Settings, Snapshot, StackRow, restore_stacks};
use crate::store::{Failure, file};
use crate::{Arrival, Record, Records, Simulation, WorldError};

/// A traveller's seat in their parcel.
const ONLY_SEAT: PlayerId = PlayerId(0);

/// The key of a record that can [travel with a player](crate::Service::carry): a [`PlayerId`] or an [`Account`].
pub trait PlayerKey: Serialize + DeserializeOwned + Ord + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        const IS_SEAT: bool;
    }
}

impl PlayerKey for PlayerId {}
impl PlayerKey for Account {}

impl sealed::Sealed for PlayerId {
    const IS_SEAT: bool = true;
}

impl sealed::Sealed for Account {
    const IS_SEAT: bool = false;
}

/// A kind of record that travels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CarriedKind {
    pub(crate) kind: &'static str,
    is_by_seat: bool,
}

impl CarriedKind {
    pub(crate) fn of<R: Record<Key: PlayerKey>>() -> Self {
        Self { kind: R::KIND, is_by_seat: <R::Key as sealed::Sealed>::IS_SEAT }
    }

    pub(crate) fn key(self, player: PlayerId, account: Account) -> String {
        if self.is_by_seat { key_of(&player) } else { key_of(&account) }
    }
}

fn key_of(key: &impl PlayerKey) -> String {
    serde_json::to_string(key).expect("a seat and an account should have a form in JSON")
}

/// On the seat of a player who is not in this world: the name of the one that they left for.
#[derive(Serialize, Deserialize)]
pub(crate) struct Away(pub(crate) String);

impl Record for Away {
    const KIND: &'static str = "bandolier.away";
    type Key = PlayerId;
}

/// In a parcel, its way.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) exit: Option<Vec3>,
}

impl Record for Ticket {
    const KIND: &'static str = "bandolier.ticket";
    type Key = ();
}

/// A world with one seat, which holds all that its player takes along.
pub(crate) struct Traveller(Snapshot);

impl Traveller {
    /// `rows` are one player's. Their records of these kinds are taken out of `records`.
    pub(crate) fn pack(
        rows: Rows,
        settings: &Settings,
        records: &mut Records,
        kinds: &[CarriedKind],
        ticket: &Ticket,
    ) -> Self {
        let mut own = Records::default();
        // A point that is not finite is refused before this.
        _ = own.put(&(), ticket);
        let (mut carried, mut packed) = (own.rows(), Rows::empty(rows.clock));
        for row in rows.players {
            for kind in kinds {
                let (here, there) = (kind.key(row.seat, row.account), kind.key(ONLY_SEAT, row.account));
                let found = records.rows_under(kind.kind, &here).into_iter();
                carried.extend(found.map(|row| RecordRow { key: there.clone(), ..row }));
                records.remove_under(kind.kind, &here);
            }
            packed.players.push(PlayerRow { seat: ONLY_SEAT, ..row });
        }
        packed.stacks = reseated(&rows.stacks, ONLY_SEAT);

        let is_carried =
            |name: &&(Guid, String)| packed.stacks.iter().flat_map(StackRow::tally).any(|it| it.0 == name.0);
        let settings = Settings {
            game: settings.game.clone(),
            rules: settings.rules.clone(),
            economy_key: None,
            item_names: settings.item_names.iter().filter(is_carried).cloned().collect(),
            body_names: Vec::new(),
        };
        Self(Snapshot { settings, rows: packed, records: carried })
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>, Failure> {
        file::to_bytes(&self.0)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, Failure> {
        let snapshot = file::from_bytes(bytes)?;
        let Rows { players, stacks, .. } = &snapshot.rows;
        if players.len() != 1 || stacks.iter().any(|row| row.place.player().is_none()) {
            return Err(WorldError::Damaged("it is not one player's".to_owned()).into());
        }
        Ok(Self(snapshot))
    }

    pub(crate) fn account(&self) -> Account {
        self.player().account
    }

    pub(crate) fn ticket(&self) -> Ticket {
        let own = self.0.records.iter().filter(|row| row.kind == Ticket::KIND).cloned();
        Records::from_rows(own.collect()).get(&()).unwrap_or_default()
    }

    /// The game's own records, for a world in which they have this seat.
    pub(crate) fn records(&self, seat: PlayerId) -> impl Iterator<Item = RecordRow> {
        let (there, here) = (key_of(&ONLY_SEAT), key_of(&seat));
        let carried = self.0.records.iter().filter(|row| row.kind != Ticket::KIND).cloned();
        carried.map(move |row| if row.key == there { RecordRow { key: here.clone(), ..row } } else { row })
    }

    /// Adds the names of items that a world has never had, and returns those.
    pub(crate) fn add_item_names(&self, settings: &mut Settings) -> Vec<(Guid, String)> {
        let is_new = |name: &&(Guid, String)| settings.item_names.iter().all(|known| known.0 != name.0);
        let new: Vec<_> = self.0.settings.item_names.iter().filter(is_new).cloned().collect();
        settings.item_names.extend_from_slice(&new);
        new
    }

    /// Seats them in a game, offline, as a save would. Returns their seat, and the stacks that have to wait.
    ///
    /// One who `is_back` never reached the other world, and stands where they stood.
    pub(crate) fn arrive(&self, game: &mut impl Simulation, is_back: bool) -> (PlayerId, Vec<StackRow>) {
        let PlayerRow { account, ref name, body, ref profile, .. } = *self.player();
        let (player, catalog) = (game.engine_mut().enroll(account), game.engine().catalog().clone());
        let at = if is_back { body.map(|body| body.position) } else { self.ticket().exit };
        let records = &mut Records::from_rows(self.records(player).collect());
        // They may have left this world dead. Whether they are dead now is in their body's health.
        game.engine_mut().respawn(player);
        game.arrive(Arrival { player, account, name, body, at, records });

        let engine = game.engine_mut();
        profile.as_ref().map_or(&ProfileJson::default(), |json| &json.0).restore(engine, player);
        let is_retired =
            |row: &StackRow| row.tally().any(|it| catalog.by_guid(it.0).is_some_and(|id| catalog[id].retired));
        let (retired, stacks): (Vec<_>, Vec<_>) =
            reseated(&self.0.rows.stacks, player).into_iter().partition(is_retired);
        let mut waiting = restore_stacks::restore(engine, &stacks, &mut Default::default(), &catalog);
        waiting.extend(retired.into_iter().map(|row| StackRow { waiting: true, ..row }));
        (player, waiting)
    }

    /// The same for a world at rest. No game is there to find them a place, so without an exit they are at its origin.
    pub(crate) fn add_to(&self, world: &mut Snapshot) {
        let players = &mut world.rows.players;
        let known = players.iter().position(|row| row.account == self.account());
        let seat = PlayerId(known.unwrap_or(players.len()) as u32);
        let mut row = PlayerRow { seat, ..self.player().clone() };
        let last_here = known.and_then(|index| players[index].body).map(|body| body.position);
        if let Some(body) = &mut row.body {
            (body.position, body.velocity) = (self.ticket().exit.or(last_here).unwrap_or_default(), Vec3::ZERO);
        }
        match known {
            Some(index) => players[index] = row,
            None => players.push(row),
        }
        world.rows.stacks.extend(reseated(&self.0.rows.stacks, seat));
        self.add_item_names(&mut world.settings);

        let mut records = Records::from_rows(std::mem::take(&mut world.records));
        records.remove::<Away>(&seat);
        for row in self.records(seat) {
            records.add_row(row);
        }
        world.records = records.rows();
    }

    fn player(&self) -> &PlayerRow {
        &self.0.rows.players[0]
    }
}

/// Empties the seat of a player who has been packed.
pub(crate) fn depart(game: &mut impl Simulation, player: PlayerId) {
    if game.engine().player(player).is_some() {
        game.depart(player);
        game.engine_mut().empty_seat(player);
    }
}

fn reseated(stacks: &[StackRow], seat: PlayerId) -> Vec<StackRow> {
    stacks.iter().map(|row| StackRow { place: moved_to(row.place, seat), ..row.clone() }).collect()
}
