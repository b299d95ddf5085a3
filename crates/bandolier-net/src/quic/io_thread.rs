//! The thread on which an [`Endpoint`] runs, so that the game needs no async runtime and never waits for a socket.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::Error;
use super::endpoint::{Endpoint, Handler};
use super::socket::ReceiveBatch;
use crate::{ConnectionId, Goodbye};

/// With this many connections the thread rests between passes. Waking for each packet would cost more than the packet.
const CROWD: usize = 32;
/// The most that this delays a packet: a quarter of a tick.
const REST: Duration = Duration::from_millis(5);
const WAKER: mio::Token = mio::Token(usize::MAX);

type Task<H> = Box<dyn FnOnce(&mut Endpoint<H>) + Send + Sync>;

/// What another thread asks of an endpoint. A connection that has ended ignores it, and reports its end by itself.
pub(super) enum Command<H> {
    Message(ConnectionId, Bytes),
    Datagram(ConnectionId, Bytes),
    Close(ConnectionId, Goodbye),
    Run(Task<H>),
    Batch(Vec<Self>),
    Stop(Stop),
}

/// Closes every connection. The thread ends once all peers have heard of it, or its patience is over.
pub(super) struct Stop {
    reason: Goodbye,
    patience: Duration,
    /// It is dropped when the first packets have left.
    has_sent: Option<mpsc::Sender<()>>,
}

/// Passes commands to the thread, for as long as that runs.
pub(super) struct Commands<H> {
    queue: mpsc::Sender<Command<H>>,
    waker: mio::Waker,
    /// Whether the thread may be waiting for packets. Otherwise it finds new commands without a system call.
    is_waiting: Arc<AtomicBool>,
    thread: Thread,
}

pub(super) struct IoThread<H> {
    pub(super) commands: Arc<Commands<H>>,
    running: Option<JoinHandle<()>>,
}

impl<H: Handler> IoThread<H> {
    pub(super) fn spawn(prepare: impl FnOnce(&mut Endpoint<H>) -> io::Result<()>) -> Result<Self, Error> {
        let spawn = || {
            let (poll, (queue, commands), is_waiting) =
                (mio::Poll::new()?, mpsc::channel(), Arc::<AtomicBool>::default());
            let waker = mio::Waker::new(poll.registry(), WAKER)?;
            let mut endpoint = Endpoint::new(poll.registry().try_clone()?);
            prepare(&mut endpoint)?;
            let driver = Driver { endpoint, poll, commands, is_waiting: is_waiting.clone(), stop: None };
            let running = thread::Builder::new().name("quic".into()).spawn(|| driver.run())?;
            let commands = Arc::new(Commands { queue, waker, is_waiting, thread: running.thread().clone() });
            Ok(Self { commands, running: Some(running) })
        };
        spawn().map_err(|cause| Error::System { cause })
    }

    /// Closes every connection, and waits at most `hand_over` for the first packets that say so to leave.
    ///
    /// Returns the thread, which ends within `patience`, unless it has been stopped before.
    pub(super) fn stop(&mut self, reason: Goodbye, hand_over: Duration, patience: Duration) -> Option<JoinHandle<()>> {
        let (thread, (has_sent, sent)) = (self.running.take()?, mpsc::channel());
        self.commands.send_now(Command::Stop(Stop { reason, patience, has_sent: Some(has_sent) }));
        _ = sent.recv_timeout(hand_over);
        Some(thread)
    }
}

impl<H> Commands<H> {
    /// The thread may finish a rest first.
    pub(super) fn send(&self, command: Command<H>) {
        _ = self.queue.send(command);
        if self.is_waiting.swap(false, Ordering::SeqCst) {
            _ = self.waker.wake();
        }
    }

    /// It cuts a rest short.
    pub(super) fn send_now(&self, command: Command<H>) {
        self.send(command);
        self.thread.unpark();
    }
}

struct Driver<H> {
    endpoint: Endpoint<H>,
    poll: mio::Poll,
    commands: mpsc::Receiver<Command<H>>,
    is_waiting: Arc<AtomicBool>,
    /// With the time at which the thread ends.
    stop: Option<(Stop, Instant)>,
}

impl<H: Handler> Driver<H> {
    fn run(mut self) {
        let (mut batch, mut events) = (ReceiveBatch::new(), mio::Events::with_capacity(8));
        loop {
            // Packets come first, so that what is sent acknowledges them.
            let is_drained = self.endpoint.receive(&mut batch);
            self.take_commands();
            self.endpoint.flush();
            if let Some((stop, end)) = &mut self.stop {
                stop.has_sent = None;
                let now = Instant::now();
                if self.endpoint.len() == 0 || now >= *end {
                    self.endpoint.close_all(|_, link| link.close(&stop.reason, now));
                    return self.endpoint.flush();
                }
            }
            if is_drained {
                self.wait(&mut events);
            }
        }
    }

    fn wait(&mut self, events: &mut mio::Events) {
        if self.endpoint.len() >= CROWD {
            thread::park_timeout(REST);
        }
        // A command that is sent after this swap wakes the thread, and one that was sent before it is seen below.
        self.is_waiting.swap(true, Ordering::SeqCst);
        if !self.take_commands() {
            let now = Instant::now();
            let deadline = self.endpoint.deadline(now).into_iter().chain(self.stop.as_ref().map(|stop| stop.1)).min();
            // It fails only if a signal interrupts it.
            _ = self.poll.poll(events, deadline.map(|deadline| deadline.saturating_duration_since(now)));
        }
        self.is_waiting.store(false, Ordering::SeqCst);
    }

    /// Returns whether there were any.
    fn take_commands(&mut self) -> bool {
        let (now, mut has_taken) = (Instant::now(), false);
        while let Ok(command) = self.commands.try_recv() {
            self.apply(command, now);
            has_taken = true;
        }
        has_taken
    }

    fn apply(&mut self, command: Command<H>, now: Instant) {
        match command {
            Command::Message(id, bytes) => {
                if let Some((_, link)) = self.endpoint.get_mut(id) {
                    link.send_message(bytes);
                }
            }
            Command::Datagram(id, bytes) => {
                if let Some((_, link)) = self.endpoint.get_mut(id) {
                    link.send_datagram(bytes, now);
                }
            }
            Command::Close(id, reason) => {
                if let Some((handler, link)) = self.endpoint.get_mut(id) {
                    handler.close(link, &reason, now);
                }
            }
            Command::Run(run) if self.stop.is_none() => run(&mut self.endpoint),
            Command::Run(_) => {}
            Command::Batch(commands) => {
                for command in commands {
                    self.apply(command, now);
                }
            }
            Command::Stop(stop) => {
                self.endpoint.close_all(|handler, link| handler.close(link, &stop.reason, now));
                let end = now + stop.patience;
                self.stop = Some((stop, end));
            }
        }
    }
}

impl<H> std::fmt::Debug for IoThread<H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IoThread").finish_non_exhaustive()
    }
}
