//! What a game is lent in order to write its own state.

use bandolier::{BodyId, PlayerId, Vec3};

use crate::rows::{Key, PlayerRow};
use crate::{Record, RecordError, Records};

/// One save in the making. It knows what has changed, so it costs in proportion to that.
///
/// A record that can't be written is logged, and its earlier value stays.
#[derive(Debug)]
pub struct Save<'a> {
    pub(crate) keys: &'a [Key],
    pub(crate) players: &'a mut [PlayerRow],
    pub(crate) records: &'a mut Records,
    pub(crate) is_first: bool,
}

/// A player's body, as the world file keeps it for every game. `bandolier world` shows its position and health.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerBody {
    /// The point between the feet.
    pub position: Vec3,
    /// Metres a second.
    pub velocity: Vec3,
    /// Whether it stands on something.
    pub grounded: bool,
    /// At 0 the player is dead. The engine that is loaded has everyone alive, so respawn them as they join.
    pub health: u32,
    /// The most health that it can have.
    pub max_health: u32,
}

impl PlayerBody {
    /// A body at rest, whose most health is what it has.
    pub fn new(position: Vec3, health: u32) -> Self {
        Self { position, velocity: Vec3::ZERO, grounded: true, health, max_health: health }
    }
}

impl Save<'_> {
    /// Asks for the body of each player who has moved or changed, online or not. `None` is for one who never had any.
    pub fn players(&mut self, mut body_of: impl FnMut(PlayerId) -> Option<PlayerBody>) {
        for row in &mut *self.players {
            row.body = body_of(row.seat);
        }
    }

    /// Asks for a record of each other body that has moved, changed or gone. `None` removes the record.
    ///
    /// A buildable needs one only for what it has beyond its item, pose and health.
    pub fn bodies<R: Record<Key = BodyId>>(&mut self, mut record_of: impl FnMut(BodyId) -> Option<R>) {
        for key in self.keys {
            let Key::Body(body) = key else { continue };
            match record_of(*body) {
                Some(record) => self.put(body, &record),
                None => self.records.remove::<R>(body),
            }
        }
    }

    /// Writes any other record. One that is as it was costs its encoding and no write.
    pub fn put<R: Record>(&mut self, key: &R::Key, record: &R) {
        let outcome = self.records.put(key, record);
        self.report(outcome);
    }

    /// Writes bytes under a name, as [`Records::put_blob`] does.
    pub fn put_blob(&mut self, name: &str, bytes: impl Into<std::sync::Arc<[u8]>>) {
        let outcome = self.records.put_blob(name, bytes);
        self.report(outcome);
    }

    /// All the records, to read or remove.
    pub fn records(&mut self) -> &mut Records {
        self.records
    }

    /// Whether nothing has been saved yet, as in a new world or a recording. Write what never changes then.
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    fn report(&mut self, outcome: Result<(), RecordError>) {
        if let Err(error) = outcome {
            self.records.report_once(error);
        }
    }
}
