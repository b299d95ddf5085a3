//! The thread that talks to a fleet's database: saves first, then heartbeats, and then questions.
//!
//! All of it goes over one line, one call at a time. So no save overtakes another, and each answer is known to come
//! before or after each save.

use std::collections::VecDeque;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use bandolier::Account;
use rustc_hash::FxHashMap;

use super::link::{Extras, LinkEvent, Passage, Question, Request, Shared};
use super::live::{CLOSING_PATIENCE, REMINDER};
use super::mirror::Mirror;
use super::writer::Job;
use super::{Failure, WorldError, tables};
use crate::TransferError;
use crate::backend::{Backend, BackendError, Commit, Location, Move, Parcel, TableRows};
use crate::travel::Traveller;

/// Also how long a ban takes to reach other worlds, and how often a failed call is repeated.
const HEARTBEAT: Duration = Duration::from_millis(250);
/// A database that was itself down may still honour the lease. It is asked for this many times the lease's length.
const PATIENCE_IN_LEASES: u32 = 4;
/// Between two looks for the answer to a reservation.
const RESERVATION_PERIOD: Duration = Duration::from_millis(40);
/// A server that hasn't answered one in this time counts as down.
const RESERVATION_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) const DATABASE_AWAY: &str = "this server can't reach its database just now: try again in a moment";
const BAD_PARCEL: &str = "this server can't read what you brought along. It is safe: tell the server's owner";

pub(super) struct Courier {
    backend: Box<dyn Backend>,
    shared: Shared,
    events: mpsc::Sender<LinkEvent>,
    mirror: Option<Mirror>,
    commits: VecDeque<Commit>,
    last_number: u64,
    questions: VecDeque<Question>,
    /// Those that await another server's answer, with when each was made and when to look next, soonest first.
    reservations: VecDeque<(Account, Instant, Instant)>,
    /// Each parcel that has been seen and is still in the database: its serial number, and whether it could be read.
    delivered: FxHashMap<Account, (u64, bool)>,
    expected: Vec<Account>,
    next_heartbeat: Instant,
    /// While calls fail, when that was last logged.
    failing: Option<Instant>,
}

impl Courier {
    pub(super) fn new(backend: Box<dyn Backend>, shared: Shared, events: mpsc::Sender<LinkEvent>) -> Self {
        let (mirror, commits, last_number, questions, reservations, delivered, expected, failing) = Default::default();
        let next_heartbeat = Instant::now();
        Self {
            backend,
            shared,
            events,
            mirror,
            commits,
            last_number,
            questions,
            reservations,
            delivered,
            expected,
            next_heartbeat,
            failing,
        }
    }

    pub(super) fn run(mut self, queue: &mpsc::Receiver<Request>) {
        let outcome = self.serve(queue).and_then(|()| self.drain());
        // If this fails, the lease lapses by itself.
        if self.failing.is_none() {
            _ = self.backend.release();
        }
        self.shared.lock().failure = outcome.err().map(WorldError::from);
    }

    fn serve(&mut self, queue: &mpsc::Receiver<Request>) -> Result<(), Failure> {
        // The first comes before any save, so that a server never starts without the fleet's bans.
        let mut has_bulletin = false;
        loop {
            if Instant::now() >= self.next_heartbeat {
                has_bulletin |= self.heartbeat()?;
                if self.failing.is_some() && has_bulletin {
                    self.commit()?;
                }
            }
            let may_commit = has_bulletin && self.failing.is_none() && !self.commits.is_empty();
            if may_commit {
                self.commit()?;
            }
            if let Some(question) = self.questions.pop_front() {
                self.answer(question)?;
            }
            self.follow_reservation()?;

            let is_busy = may_commit || !self.questions.is_empty();
            let next = self.reservations.front().map_or(self.next_heartbeat, |it| it.2.min(self.next_heartbeat));
            let mut wait = next.saturating_duration_since(Instant::now()) * u32::from(!is_busy);
            loop {
                match queue.recv_timeout(std::mem::take(&mut wait)) {
                    Ok(request) => self.take(request)?,
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            }
        }
    }

    /// Writes the last saves.
    fn drain(&mut self) -> Result<(), Failure> {
        let start = Instant::now();
        while !self.commits.is_empty() {
            self.commit()?;
            let Some(trouble) = self.shared.lock().trouble.clone() else { continue };
            if start.elapsed() > CLOSING_PATIENCE {
                return Err(WorldError::from(BackendError::Unavailable(trouble)).into());
            }
            thread::sleep(HEARTBEAT);
        }
        Ok(())
    }

    fn take(&mut self, request: Request) -> Result<(), Failure> {
        match request {
            Request::Ask(question) => self.questions.push_back(question),
            Request::Adopt(mirror, is_whole) => {
                let tables = if is_whole { mirror.take_all() } else { mirror.take_changes() }?;
                self.mirror = Some(mirror);
                self.queue(is_whole, tables, Extras::default())?;
            }
            Request::Save(job, extras) => {
                let mirror = self.mirror.as_ref().expect("a world should be adopted before it is saved");
                mirror.write(|db| write(db, &job, &extras))?;
                self.queue(false, mirror.take_changes()?, extras)?;
            }
        }
        Ok(())
    }

    fn queue(&mut self, is_whole: bool, tables: Vec<TableRows>, extras: Extras) -> Result<(), Failure> {
        let encode = |passage| match passage {
            Passage::Departure(who, world) => who.to_bytes().map(|bytes| Move::Departure(who.account(), world, bytes)),
            Passage::Arrival(account, serial) => Ok(Move::Arrival(account, serial)),
        };
        let moves = extras.passages.into_iter().map(encode).collect::<Result<_, _>>()?;
        self.last_number += 1;
        self.commits.push_back(Commit { number: self.last_number, is_whole, tables, moves, rulings: extras.rulings });
        Ok(())
    }

    fn commit(&mut self) -> Result<(), Failure> {
        let Some(commit) = self.commits.pop_front() else { return Ok(()) };
        let start = Instant::now();
        let outcome = self.backend.commit(&commit);
        if self.note(outcome)?.is_none() {
            self.commits.push_front(commit);
            return Ok(());
        }
        let mut departed = Vec::new();
        for passage in commit.moves {
            match passage {
                Move::Departure(account, ..) => departed.push(account),
                Move::Arrival(account, _) => _ = self.delivered.remove(&account),
            }
        }
        if !departed.is_empty() || !commit.rulings.is_empty() {
            self.emit(LinkEvent::Saved(departed, commit.rulings.into_iter().map(|ruling| ruling.key).collect()));
        }
        self.note_recovery();
        let mut state = self.shared.lock();
        (state.committed, state.renewed) = (commit.number, start);
        Ok(())
    }

    /// Returns whether it was answered.
    fn heartbeat(&mut self) -> Result<bool, Failure> {
        let (start, presence) = (Instant::now(), self.shared.lock().presence.clone());
        let outcome = self.backend.heartbeat(&presence);
        self.next_heartbeat = Instant::now() + HEARTBEAT.min(self.backend.lease() / 4);
        let Some(bulletin) = self.note(outcome)? else { return Ok(false) };
        // A database that answers but takes no saves, as with a full disk, is no better than none.
        if self.failing.is_none() || self.commits.is_empty() {
            self.shared.lock().renewed = start;
        }
        if self.commits.is_empty() {
            self.note_recovery();
        }
        for ruling in bulletin.rulings {
            self.emit(LinkEvent::Ruling(ruling));
        }
        for parcel in bulletin.parcels {
            self.deliver(parcel);
        }
        if bulletin.expected != self.expected {
            self.expected.clone_from(&bulletin.expected);
            self.emit(LinkEvent::Expected(bulletin.expected));
        }
        Ok(true)
    }

    fn answer(&mut self, question: Question) -> Result<(), Failure> {
        let can_ask = self.failing.is_none();
        let event = match question {
            Question::Locate(connection, account, claim) => {
                let outcome = can_ask.then(|| self.backend.locate(account, claim));
                let location = match outcome.map(|outcome| self.note(outcome)).transpose()?.flatten() {
                    Some(Location::Here(Some(parcel))) => {
                        if self.deliver(parcel) {
                            Ok(Location::Here(None))
                        } else {
                            Err(BAD_PARCEL)
                        }
                    }
                    other => other.ok_or(DATABASE_AWAY),
                };
                LinkEvent::Located(connection, account, location)
            }
            Question::Reserve(account, world) => {
                let outcome = can_ask.then(|| self.backend.reserve(account, &world));
                let answer = outcome.map(|outcome| self.note(outcome)).transpose()?.flatten();
                let Err(error) = answer.unwrap_or(Err(TransferError::DatabaseAway)) else {
                    self.reservations.push_back((account, Instant::now(), Instant::now() + RESERVATION_PERIOD));
                    return Ok(());
                };
                LinkEvent::Reserved(account, Err(error))
            }
        };
        self.emit(event);
        Ok(())
    }

    fn follow_reservation(&mut self) -> Result<(), Failure> {
        let Some((account, made, _)) = self.reservations.pop_front_if(|it| it.2 <= Instant::now()) else {
            return Ok(());
        };
        let outcome = self.failing.is_none().then(|| self.backend.reservation(account));
        match outcome.map(|outcome| self.note(outcome)).transpose()?.flatten() {
            None => self.emit(LinkEvent::Reserved(account, Err(TransferError::DatabaseAway))),
            Some(Some(answer)) => self.emit(LinkEvent::Reserved(account, answer)),
            Some(None) if made.elapsed() > RESERVATION_TIMEOUT => {
                self.emit(LinkEvent::Reserved(account, Err(TransferError::Down)))
            }
            Some(None) => self.reservations.push_back((account, made, Instant::now() + RESERVATION_PERIOD)),
        }
        Ok(())
    }

    /// Hands a parcel to the game, unless it has been already. Returns whether it can be read.
    fn deliver(&mut self, Parcel { account, serial, bytes }: Parcel) -> bool {
        if let Some(&(_, is_readable)) = self.delivered.get(&account).filter(|known| known.0 == serial) {
            return is_readable;
        }
        let traveller = Traveller::from_bytes(&bytes).and_then(|it| match it.account() == account {
            true => Ok(it),
            false => Err(WorldError::Damaged("it is another account's".to_owned()).into()),
        });
        let is_readable = traveller.is_ok();
        match traveller {
            Ok(traveller) => self.emit(LinkEvent::Parcel(Box::new(traveller), serial, bytes)),
            Err(error) => tracing::error!(%account, "what a player brought stays in the database, because {error}"),
        }
        self.delivered.insert(account, (serial, is_readable));
        is_readable
    }

    /// `None` if the call may work later.
    fn note<T>(&mut self, outcome: Result<T, BackendError>) -> Result<Option<T>, Failure> {
        let trouble = match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(BackendError::Unavailable(trouble)) => trouble,
            Err(error) => return Err(WorldError::from(error).into()),
        };
        if self.failing.is_none_or(|logged| logged.elapsed() > REMINDER) {
            self.failing = Some(Instant::now());
            tracing::error!("can't save the world, and will keep trying: {trouble}");
        }
        let mut state = self.shared.lock();
        if state.renewed.elapsed() > self.backend.lease() * PATIENCE_IN_LEASES {
            return Err(WorldError::LeaseLost(format!("it could not be renewed: {trouble}")).into());
        }
        state.trouble = Some(trouble);
        Ok(None)
    }

    fn note_recovery(&mut self) {
        if self.failing.take().is_some() {
            self.shared.lock().trouble = None;
            tracing::info!("saving works again");
        }
    }

    fn emit(&self, event: LinkEvent) {
        _ = self.events.send(event);
    }
}

fn write(db: &rusqlite::Connection, job: &Job, extras: &Extras) -> rusqlite::Result<()> {
    for player in &extras.rewaiting {
        db.prepare_cached("DELETE FROM stacks WHERE player = ? AND waiting")?.execute([player.0])?;
    }
    // The world that they came from may have items that this one has never had.
    tables::write_item_names(db, &extras.item_names)?;
    job.write(db)
}
