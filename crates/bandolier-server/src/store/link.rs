//! A store's line to its fleet: the game's end of the thread in [`courier`](super::courier).

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{io, panic};

use bandolier::items::Guid;
use bandolier::{Account, PlayerId};
use bandolier_net::ConnectionId;

use super::courier::Courier;
use super::mirror::Mirror;
use super::writer::Job;
use super::{Failure, WorldError};
use crate::TransferError;
use crate::backend::{Backend, Location, Presence, Ruling};
use crate::travel::Traveller;

pub(crate) struct Link {
    pub(crate) world: String,
    /// Those that the world had when it was opened, for a service to take.
    pub(crate) residents: Vec<Account>,
    /// What the next save carries besides rows.
    pub(crate) extras: Extras,
    lease: Duration,
    /// Gone once the thread has ended.
    running: Option<(mpsc::Sender<Request>, JoinHandle<()>)>,
    /// The lock only lets a store be shared between threads.
    events: Mutex<mpsc::Receiver<LinkEvent>>,
    /// How many saves it has been given.
    sent: u64,
    shared: Shared,
}

#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) passages: Vec<Passage>,
    pub(crate) rulings: Vec<Ruling>,
    /// The players whose waiting rows the save replaces.
    pub(super) rewaiting: Vec<PlayerId>,
    pub(super) item_names: Vec<(Guid, String)>,
}

pub(crate) enum Passage {
    /// To the world of this name.
    Departure(Box<Traveller>, String),
    /// With the parcel's serial number.
    Arrival(Account, u64),
}

pub(super) enum Request {
    /// The world as it was loaded, and whether all of it has to be written. It counts as the first save.
    Adopt(Mirror, bool),
    Save(Job, Extras),
    Ask(Question),
}

pub(crate) enum Question {
    /// Where the account of this login is, and whether to claim one that is nowhere.
    Locate(ConnectionId, Account, bool),
    Reserve(Account, String),
}

/// It comes in the order in which the database said it, saves included. So whatever follows `Saved` knows of that save.
pub(crate) enum LinkEvent {
    Ruling(Ruling),
    /// Each comes once, with its serial number and its bytes.
    Parcel(Box<Traveller>, u64, Vec<u8>),
    Expected(Vec<Account>),
    /// The error is for the player. If the account is here, its parcel has come before.
    Located(ConnectionId, Account, Result<Location, &'static str>),
    Reserved(Account, Result<String, TransferError>),
    /// The departures and the keys of the rulings that a save held.
    Saved(Vec<Account>, Vec<String>),
}

#[derive(Clone)]
pub(super) struct Shared(Arc<Mutex<State>>);

pub(super) struct State {
    pub(super) presence: Presence,
    pub(super) committed: u64,
    /// When the last call was begun that renewed the lease. The database counts from a later moment.
    pub(super) renewed: Instant,
    /// Why the last call failed, if it did.
    pub(super) trouble: Option<String>,
    /// Why the thread has given up.
    pub(super) failure: Option<WorldError>,
}

impl Shared {
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Extras {
    pub(super) fn is_empty(&self) -> bool {
        self.passages.is_empty() && self.rulings.is_empty()
    }
}

impl Link {
    /// Keeps the lease that `backend` has just acquired, for however long the world takes to load.
    pub(super) fn start(backend: Box<dyn Backend>, residents: Vec<Account>) -> io::Result<Self> {
        let (world, lease) = (backend.world().to_owned(), backend.lease());
        let (presence, committed, trouble, failure) = Default::default();
        let state = State { presence, committed, renewed: Instant::now(), trouble, failure };
        let (shared, (requests, queue), (sender, events)) =
            (Shared(Arc::new(state.into())), mpsc::channel(), mpsc::channel());
        let courier = Courier::new(backend, shared.clone(), sender);
        let thread = thread::Builder::new().name("saves".to_owned()).spawn(move || courier.run(&queue))?;
        let (extras, running) = (Extras::default(), Some((requests, thread)));
        Ok(Self { world, residents, extras, lease, running, events: events.into(), sent: 0, shared })
    }

    /// Waits until the world has been written as it was loaded.
    pub(super) fn adopt(&mut self, mirror: Mirror, is_whole: bool) -> Result<(), Failure> {
        self.sent += 1;
        self.request(Request::Adopt(mirror, is_whole));
        while self.is_writing() {
            if self.running.as_ref().is_none_or(|(_, thread)| thread.is_finished()) {
                return self.finish();
            }
            thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }

    pub(super) fn send(&mut self, job: Job) {
        self.sent += 1;
        let extras = std::mem::take(&mut self.extras);
        self.request(Request::Save(job, extras));
    }

    pub(super) fn is_writing(&self) -> bool {
        self.shared.lock().committed != self.sent
    }

    pub(crate) fn ask(&self, question: Question) {
        self.request(Request::Ask(question));
    }

    pub(crate) fn poll_event(&mut self) -> Option<LinkEvent> {
        self.events.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }

    pub(crate) fn set_presence(&self, presence: Presence) {
        self.shared.lock().presence = presence;
    }

    pub(crate) fn is_reachable(&self) -> bool {
        self.shared.lock().trouble.is_none() && self.is_leased()
    }

    /// Whether the lease surely holds. If not, only the database can say whether it does.
    pub(crate) fn is_leased(&self) -> bool {
        let state = self.shared.lock();
        state.failure.is_none() && state.renewed.elapsed() < self.lease
    }

    /// Whether nothing will ever be saved again.
    pub(crate) fn has_failed(&self) -> bool {
        self.running.as_ref().is_none_or(|(_, thread)| thread.is_finished())
    }

    /// Waits until every save is written and the lease is given up, or the database has had its last chance.
    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        if let Some(Err(payload)) = self.stop() {
            panic::resume_unwind(payload);
        }
        self.shared.lock().failure.take().map_or(Ok(()), |error| Err(error.into()))
    }

    fn stop(&mut self) -> Option<thread::Result<()>> {
        let (requests, thread) = self.running.take()?;
        drop(requests);
        Some(thread.join())
    }

    /// If the thread has ended, `finish` says why.
    fn request(&self, request: Request) {
        if let Some((requests, _)) = &self.running {
            _ = requests.send(request);
        }
    }
}

impl Drop for Link {
    /// Waits for the thread, so that the world can be opened again at once.
    fn drop(&mut self) {
        self.stop();
    }
}
