//! A game's own saved values.

mod record;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use bandolier::support::printable;

pub use self::record::{OldRecord, Record, RecordError};
use crate::rows::{RecordChanges, RecordRow, RecordValue};

/// The kind under which blobs are stored, by name.
pub(crate) const BLOB_KIND: &str = "bandolier.blob";

/// A game's own values, each under a kind and a key. They are written in the same transaction as the items.
///
/// All of them are in memory, and a save writes only those that changed.
///
/// A record that no longer decodes is never dropped, not even by a new one under its key. It *waits* in the file: it is
/// logged, `bandolier world` counts it, and it returns at the first start at which it decodes and its key is free. That
/// is settled when its kind is first used, which is why reading needs `&mut self`.
///
/// ```
/// use bandolier::PlayerId;
/// use bandolier_server::{Record, Records};
///
/// #[derive(Default, serde::Serialize, serde::Deserialize)]
/// struct Kills(u32);
///
/// impl Record for Kills {
///     const KIND: &str = "kills";
///     type Key = PlayerId;
/// }
///
/// let (mut records, ash) = (Records::default(), PlayerId(0));
/// records.update(&ash, |kills: &mut Kills| kills.0 += 1)?;
/// assert_eq!(records.get::<Kills>(&ash).map(|kills| kills.0), Some(1));
/// # Ok::<(), bandolier_server::RecordError>(())
/// ```
#[derive(Default)]
pub struct Records {
    kinds: BTreeMap<String, Kind>,
    /// The kinds that a game's `save` has failed to write.
    reported: BTreeSet<&'static str>,
}

#[derive(Default)]
struct Kind {
    live: BTreeMap<String, RecordValue>,
    waiting: Vec<(String, RecordValue)>,
    /// The keys that have changed since the last save, and whether the file has each.
    changed: BTreeMap<String, bool>,
    /// Whether the whole kind has to be written again.
    is_reshuffled: bool,
    is_checked: bool,
    /// The keys of records that have come from other worlds since it was checked.
    unchecked: Vec<String>,
}

impl Records {
    /// The most JSON in one record: 16 MiB.
    pub const MAX_BYTES: usize = 16 << 20;
    /// The most bytes in one blob: 512 MiB.
    pub const MAX_BLOB_BYTES: usize = 512 << 20;

    /// One record.
    pub fn get<R: Record>(&mut self, key: &R::Key) -> Option<R> {
        let key = serde_json::to_string(key).ok()?;
        decode(self.kind::<R>().live.get(&key)?).ok()
    }

    /// Every record of a kind, by key.
    pub fn all<R: Record>(&mut self) -> BTreeMap<R::Key, R> {
        self.kind::<R>().live.iter().filter_map(|(key, value)| decode_entry(key, value).ok()).collect()
    }

    /// Adds or replaces a record.
    ///
    /// # Errors
    ///
    /// If it is over [`MAX_BYTES`](Self::MAX_BYTES), or JSON can't hold it: a NaN, or a map whose keys are structs.
    pub fn put<R: Record>(&mut self, key: &R::Key, record: &R) -> Result<(), RecordError> {
        let error = |key: &str, cause: String| RecordError { kind: R::KIND, key: printable(key).into_owned(), cause };
        let key = serde_json::to_string(key).map_err(|cause| error("given", cause.to_string()))?;
        let json = serde_json::to_string(record).map_err(|cause| error(&key, cause.to_string()))?;
        if json.len() + key.len() > Self::MAX_BYTES {
            return Err(error(&key, format!("it is over {} MiB", Self::MAX_BYTES >> 20)));
        }
        // A number that is not finite is written as null, without complaint.
        let is_suspect = json.contains("null");
        let value = RecordValue { version: R::VERSION, bytes: json.into_bytes().into() };
        if is_suspect && let Err(cause) = decode::<R>(&value) {
            return Err(error(&key, format!("it would not read back, as with a NaN: {cause}")));
        }
        self.kind::<R>().set(key, Some(value));
        Ok(())
    }

    /// Changes a record, starting from the default if there is none, and returns it.
    ///
    /// # Errors
    ///
    /// As for [`put`](Self::put), and if the only record under this key waits: starting afresh would fork its value.
    pub fn update<R: Record + Default>(&mut self, key: &R::Key, edit: impl FnOnce(&mut R)) -> Result<R, RecordError> {
        let found = self.get(key);
        if found.is_none()
            && let Ok(key) = serde_json::to_string(key)
            && self.kind::<R>().waiting.iter().any(|(waiting, _)| *waiting == key)
        {
            let cause = "its saved value doesn't decode, and waits".to_owned();
            return Err(RecordError { kind: R::KIND, key: printable(&key).into_owned(), cause });
        }
        let mut record = found.unwrap_or_default();
        edit(&mut record);
        self.put(key, &record).map(|()| record)
    }

    /// Removes a record, if there is one.
    pub fn remove<R: Record>(&mut self, key: &R::Key) {
        if let Ok(key) = serde_json::to_string(key) {
            self.kind::<R>().set(key, None);
        }
    }

    /// The bytes under a name.
    pub fn blob(&self, name: &str) -> Option<Arc<[u8]>> {
        Some(self.kinds.get(BLOB_KIND)?.live.get(name)?.bytes.clone())
    }

    /// Adds or replaces bytes that are no use as JSON, such as a level. They are written whole whenever they change.
    ///
    /// # Errors
    ///
    /// If they are over [`MAX_BLOB_BYTES`](Self::MAX_BLOB_BYTES).
    pub fn put_blob(&mut self, name: &str, bytes: impl Into<Arc<[u8]>>) -> Result<(), RecordError> {
        let bytes = bytes.into();
        if bytes.len() > Self::MAX_BLOB_BYTES {
            let cause = format!("it is over {} MiB", Self::MAX_BLOB_BYTES >> 20);
            return Err(RecordError { kind: BLOB_KIND, key: printable(name).into_owned(), cause });
        }
        self.kinds
            .entry(BLOB_KIND.to_owned())
            .or_default()
            .set(name.to_owned(), Some(RecordValue { version: 1, bytes }));
        Ok(())
    }

    /// The records of a kind that wait, by their keys in JSON. Ask at the start, to refuse to run or to repair them.
    pub fn waiting_of<R: Record>(&mut self) -> impl ExactSizeIterator<Item = (&str, OldRecord<'_>)> {
        let waiting = self.kind::<R>().waiting.iter();
        waiting.map(|(key, value)| (key.as_str(), OldRecord { version: value.version, json: &value.bytes }))
    }

    /// Deletes the records of a kind that wait. Nothing else ever does.
    pub fn discard_waiting<R: Record>(&mut self) {
        let kind = self.kind::<R>();
        kind.is_reshuffled |= !std::mem::take(&mut kind.waiting).is_empty();
    }

    /// How many records wait because they don't decode. Those of a kind that is yet to be used may not be counted.
    pub fn waiting(&self) -> usize {
        self.kinds.values().map(|kind| kind.waiting.len()).sum()
    }

    pub(crate) fn from_rows(rows: Vec<RecordRow>) -> Self {
        let mut records = Self::default();
        for RecordRow { kind, key, value, waiting } in rows {
            let kind = records.kinds.entry(kind).or_default();
            if waiting || kind.live.contains_key(&key) {
                kind.waiting.push((key, value));
            } else {
                kind.live.insert(key, value);
            }
        }
        records
    }

    pub(crate) fn rows(&self) -> Vec<RecordRow> {
        self.kinds.iter().flat_map(|(name, kind)| kind.rows(name)).collect()
    }

    /// The records under one key in JSON, whatever their type, with those that wait.
    pub(crate) fn rows_under(&self, kind: &str, key: &str) -> Vec<RecordRow> {
        let Some(own) = self.kinds.get(kind) else { return Vec::new() };
        let waiting = own.waiting.iter().filter(|it| it.0 == key).map(|it| (&it.1, true));
        let all = own.live.get(key).map(|value| (value, false)).into_iter().chain(waiting);
        all.map(|(value, waiting)| RecordRow { kind: kind.into(), key: key.into(), value: value.clone(), waiting })
            .collect()
    }

    pub(crate) fn remove_under(&mut self, kind: &str, key: &str) {
        let Some(kind) = self.kinds.get_mut(kind) else { return };
        kind.set(key.to_owned(), None);
        kind.is_reshuffled |= kind.waiting.extract_if(.., |it| it.0 == key).count() > 0;
    }

    /// Adds or replaces a record that another world wrote. Whether it decodes here is found out when its kind is next used.
    pub(crate) fn add_row(&mut self, RecordRow { kind, key, value, waiting }: RecordRow) {
        let kind = self.kinds.entry(kind).or_default();
        if waiting {
            kind.waiting.push((key, value));
            (kind.is_reshuffled, kind.is_checked) = (true, false);
        } else {
            if kind.is_checked {
                kind.unchecked.push(key.clone());
            }
            kind.set(key, Some(value));
        }
    }

    /// Puts the records of `other` over these.
    pub(crate) fn overlay(&mut self, other: Self) {
        for (name, kind) in other.kinds {
            let own = self.kinds.entry(name).or_default();
            for (key, value) in kind.live {
                own.set(key, Some(value));
            }
        }
    }

    /// What to write. From here on it counts as saved.
    pub(crate) fn take_changes(&mut self) -> RecordChanges {
        let mut changes = RecordChanges::default();
        for (name, kind) in &mut self.kinds {
            let changed = std::mem::take(&mut kind.changed);
            if std::mem::take(&mut kind.is_reshuffled) {
                changes.cleared.push(name.clone());
                changes.written.extend(kind.rows(name));
                continue;
            }
            for key in changed.into_keys() {
                match kind.live.get(&key).cloned() {
                    Some(value) => changes.written.push(RecordRow { kind: name.clone(), key, value, waiting: false }),
                    None => changes.removed.push((name.clone(), key)),
                }
            }
        }
        changes
    }

    pub(crate) fn report_once(&mut self, error: RecordError) {
        if self.reported.insert(error.kind) {
            tracing::error!("{error}");
        }
    }

    fn kind<R: Record>(&mut self) -> &mut Kind {
        if !self.kinds.get(R::KIND).is_some_and(|kind| kind.is_checked) {
            self.kinds.entry(R::KIND.to_owned()).or_default().check::<R>();
        }
        let kind = self.kinds.get_mut(R::KIND).expect("the kind should have just been added");
        let is_broken = |key: String| kind.live.get(&key).is_some_and(|value| decode_entry::<R>(&key, value).is_err());
        if std::mem::take(&mut kind.unchecked).into_iter().any(is_broken) {
            kind.check::<R>();
        }
        kind
    }
}

impl Kind {
    fn set(&mut self, key: String, value: Option<RecordValue>) {
        if self.live.get(&key) == value.as_ref() {
            return;
        }
        let is_removed = value.is_none();
        let old = match value {
            Some(value) => self.live.insert(key.clone(), value),
            None => self.live.remove(&key),
        };
        let is_in_file = *self.changed.entry(key.clone()).or_insert(old.is_some());
        // What comes and goes between two saves takes no memory.
        if is_removed && !is_in_file {
            self.changed.remove(&key);
        }
    }

    /// Sets aside what doesn't decode, and brings back what now does.
    fn check<R: Record>(&mut self) {
        let fault = |key: &str, value: &RecordValue| decode_entry::<R>(key, value).err();
        let broken: Vec<_> = self.live.extract_if(.., |key, value| fault(key, value).is_some()).collect();
        self.is_reshuffled |= !broken.is_empty();
        for (key, value) in std::mem::take(&mut self.waiting) {
            if self.live.contains_key(&key) || fault(&key, &value).is_some() {
                self.waiting.push((key, value));
            } else {
                self.live.insert(key, value);
                self.is_reshuffled = true;
            }
        }
        self.waiting.extend(broken);
        self.is_checked = true;

        if let Some((key, value)) = self.waiting.last() {
            let cause = fault(key, value).unwrap_or_else(|| "a newer one has taken its place".to_owned());
            let example = format!("the one with the key {key}: {cause}");
            let (count, kind) = (self.waiting.len(), R::KIND);
            tracing::warn!("{count} of the records `{kind}` can't be used, and are kept; {}", printable(&example));
        }
    }

    fn rows(&self, name: &str) -> impl Iterator<Item = RecordRow> {
        let live = self.live.iter().map(|(key, value)| (key, value, false));
        let all = live.chain(self.waiting.iter().map(|(key, value)| (key, value, true)));
        all.map(|(key, value, waiting)| RecordRow {
            kind: name.to_owned(),
            key: key.clone(),
            value: value.clone(),
            waiting,
        })
    }
}

fn decode<R: Record>(value: &RecordValue) -> Result<R, String> {
    OldRecord { version: value.version, json: &value.bytes }.decode()
}

fn decode_entry<R: Record>(key: &str, value: &RecordValue) -> Result<(R::Key, R), String> {
    Ok((serde_json::from_str(key).map_err(|error| error.to_string())?, decode(value)?))
}

impl fmt::Debug for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.kinds.iter().map(|(name, kind)| (name, kind.live.len()))).finish()
    }
}
