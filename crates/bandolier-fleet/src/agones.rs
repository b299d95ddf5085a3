//! A server's side of Agones, over the REST routes of the SDK server in its pod.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bandolier_server::Monitor;
use serde::Deserialize;
use serde_json::json;

/// Between two reports, and two looks at the server's record. Agones wants a heartbeat every 5 s by default.
const PERIOD: Duration = Duration::from_millis(500);
const CALL_TIMEOUT: Duration = Duration::from_secs(2);
/// A game that hasn't ticked for this long has hung. The last save takes less.
const HUNG_AFTER: Duration = Duration::from_secs(15);
/// Agones ends the pod soon after `/shutdown`. Older versions would start a process again that had exited before that.
const SIGTERM_WAIT: Duration = Duration::from_secs(5);

/// Keeps Agones told of one server: that it is healthy, ready, in use and how full, and at last that it has ended.
///
/// ```no_run
/// # use bandolier_fleet::{Agones, Database};
/// # use bandolier_server::{Service, ServiceConfig, stop_on_signals};
/// # fn serve(game: bandolier_world::Game, url: &str) -> Result<(), Box<dyn std::error::Error>> {
/// let stop = stop_on_signals()?;
/// let agones = Agones::from_env()?.ok_or("this is not an Agones pod")?;
/// let Some(name) = agones.wait_for_world(stop) else { return Ok(()) };
/// let mut config = ServiceConfig::new("");
/// (config.listen, config.advertise) = ("0.0.0.0:27415".parse()?, agones.wait_for_address(stop));
/// let mut service = Service::open_in(Database::connect(url)?.into_world(&name)?, game, config)?;
/// agones.watch(service.monitor());
/// let outcome = service.run(stop);
/// agones.shut_down(stop);
/// # Ok(outcome?) }
/// ```
#[derive(Debug)]
pub struct Agones {
    sdk: Sdk,
    orders: mpsc::Sender<Order>,
    reporter: JoinHandle<()>,
}

/// Why Agones can't be told anything.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AgonesError {
    /// The variable holds this, which is no port.
    #[error("{variable} should be a port, not {0:?}", variable = Agones::PORT_VARIABLE)]
    BadPort(String),
    /// Its thread can't be started.
    #[error("can't start reporting to Agones: {0}")]
    Thread(#[from] std::io::Error),
}

#[derive(Debug)]
enum Order {
    BeReady,
    Watch(Monitor),
}

impl Agones {
    /// Agones sets this in each game's container.
    pub const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
    /// The annotation that names the world which a server is to open.
    pub const WORLD_ANNOTATION: &str = "bandolier/world";

    /// Starts the heartbeat, if the [variable](Self::PORT_VARIABLE) is set. Call it before anything slow.
    pub fn from_env() -> Result<Option<Self>, AgonesError> {
        let Some(port) = std::env::var_os(Self::PORT_VARIABLE).filter(|port| !port.is_empty()) else { return Ok(None) };
        let port = port.to_string_lossy();
        Self::on_port(port.trim().parse().map_err(|_| AgonesError::BadPort(port.into_owned()))?).map(Some)
    }

    /// The same, for an SDK server on this port of loopback. It need not be listening yet.
    pub fn on_port(port: u16) -> Result<Self, AgonesError> {
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(CALL_TIMEOUT));
        let (sdk, (orders, queue)) = (Sdk { agent: config.build().into(), port }, mpsc::channel());
        let reporter = Reporter::new(sdk.clone());
        let reporter = thread::Builder::new().name("agones".to_owned()).spawn(move || reporter.run(&queue))?;
        Ok(Self { sdk, orders, reporter })
    }

    /// The world that the [annotation](Self::WORLD_ANNOTATION) names, or `None` once `stop` is set.
    ///
    /// A server that has none says that it is ready, and waits to be allocated with one.
    pub fn wait_for_world(&self, stop: &AtomicBool) -> Option<String> {
        let mut is_waiting = false;
        self.wait(stop, |mut record| {
            let world = record.object_meta.annotations.as_mut().and_then(|all| all.remove(Self::WORLD_ANNOTATION));
            if world.is_none() && !std::mem::replace(&mut is_waiting, true) {
                tracing::info!("waiting to be allocated with the annotation {}", Self::WORLD_ANNOTATION);
                _ = self.orders.send(Order::BeReady);
            }
            world
        })
    }

    /// What players dial: the node's address, with the port named `game` or else the first. `None` once `stop` is set.
    pub fn wait_for_address(&self, stop: &AtomicBool) -> Option<String> {
        self.wait(stop, |record| {
            let (host, ports) = (record.status.address, record.status.ports.unwrap_or_default());
            let port = ports.iter().find(|port| port.name == "game").or(ports.first())?.port;
            (!host.is_empty())
                .then(|| if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") })
        })
    }

    /// Says that the server is ready, and keeps the counter `players`. The first player allocates it, so that no scale-down
    /// takes it. From now on the heartbeat stops if the game does.
    pub fn watch(&self, monitor: Monitor) {
        _ = self.orders.send(Order::Watch(monitor));
        _ = self.orders.send(Order::BeReady);
    }

    /// Asks for the pod to be deleted, and waits a few seconds for the signal that sets `stop`. Call it once all is saved.
    pub fn shut_down(self, stop: &AtomicBool) {
        drop(self.orders);
        _ = self.reporter.join();
        if let Err(error) = self.sdk.post("shutdown") {
            return tracing::warn!("Agones was not told of the shutdown: {error}");
        }
        let start = Instant::now();
        while !stop.load(Ordering::Relaxed) && start.elapsed() < SIGTERM_WAIT {
            thread::sleep(PERIOD / 10);
        }
    }

    fn wait<T>(&self, stop: &AtomicBool, mut find: impl FnMut(Record) -> Option<T>) -> Option<T> {
        let mut complaints = Complaints::default();
        while !stop.load(Ordering::Relaxed) {
            if let Some(found) = complaints.note("the server's record", self.sdk.record()).and_then(&mut find) {
                return Some(found);
            }
            thread::sleep(PERIOD / 2);
        }
        None
    }
}

/// What Agones has been told so far. Whatever failed is tried again in the next round.
struct Reporter {
    sdk: Sdk,
    monitor: Option<Monitor>,
    wants_ready: bool,
    is_ready: bool,
    is_allocated: bool,
    count: Option<usize>,
    complaints: Complaints,
}

impl Reporter {
    fn new(sdk: Sdk) -> Self {
        let (monitor, wants_ready, is_ready, is_allocated, count, complaints) = Default::default();
        Self { sdk, monitor, wants_ready, is_ready, is_allocated, count, complaints }
    }

    fn run(mut self, orders: &mpsc::Receiver<Order>) {
        loop {
            self.report();
            match orders.recv_timeout(PERIOD) {
                Ok(Order::BeReady) => self.wants_ready = true,
                Ok(Order::Watch(monitor)) => self.monitor = Some(monitor),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn report(&mut self) {
        let Self { sdk, complaints, .. } = self;
        let status = self.monitor.as_ref().map(Monitor::status);
        let is_hung = status.as_ref().is_some_and(|status| status.updated.elapsed() > HUNG_AFTER);
        if is_hung || complaints.note("the heartbeat", sdk.post("health")).is_none() {
            return;
        }
        if self.wants_ready && !self.is_ready {
            // To say so of a server that has been allocated would put it back in the pool.
            let is_taken = |record: Record| ["Allocated", "Reserved"].contains(&record.status.state.as_str());
            let outcome = sdk.record().and_then(|record| if is_taken(record) { Ok(()) } else { sdk.post("ready") });
            self.is_ready = complaints.note("being ready", outcome).is_some();
        }
        let Some(status) = status.filter(|_| self.is_ready) else { return };
        let count = status.players.len();
        if count > 0 && !self.is_allocated {
            self.is_allocated = complaints.note("allocation", sdk.post("allocate")).is_some();
        }
        if self.count != Some(count) {
            let outcome = sdk.set_players(count, status.max_players);
            self.count = complaints.note("the counter `players`, which the spec must declare", outcome).map(|()| count);
        }
    }
}

/// What has failed, so that each is logged once until it has worked again.
#[derive(Default)]
struct Complaints(Vec<&'static str>);

impl Complaints {
    fn note<T>(&mut self, what: &'static str, outcome: Result<T, CallError>) -> Option<T> {
        match &outcome {
            Ok(_) => self.0.retain(|&other| other != what),
            Err(_) if self.0.contains(&what) => {}
            Err(error) => {
                tracing::warn!("a call to Agones about {what} failed, and will be repeated: {error}");
                self.0.push(what);
            }
        }
        outcome.ok()
    }
}

type CallError = Box<dyn std::error::Error>;

#[derive(Clone, Debug)]
struct Sdk {
    agent: ureq::Agent,
    port: u16,
}

/// The parts of a `GameServer` that matter here. An empty list or map may be `null`.
#[derive(Deserialize)]
struct Record {
    object_meta: Meta,
    status: State,
}

#[derive(Deserialize)]
struct Meta {
    annotations: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct State {
    state: String,
    address: String,
    ports: Option<Vec<Port>>,
}

#[derive(Deserialize)]
struct Port {
    name: String,
    port: u16,
}

impl Sdk {
    fn url(&self, route: &str) -> String {
        format!("http://127.0.0.1:{}/{route}", self.port)
    }

    fn post(&self, route: &str) -> Result<(), CallError> {
        self.agent.post(self.url(route)).content_type("application/json").send("{}")?.body_mut().read_to_vec()?;
        Ok(())
    }

    /// Setting the count outright is safe to repeat.
    fn set_players(&self, count: usize, capacity: usize) -> Result<(), CallError> {
        let body = json!({ "count": count.to_string(), "capacity": capacity.to_string() }).to_string();
        let request = self.agent.patch(self.url("v1beta1/counters/players")).content_type("application/json");
        request.send(body)?.body_mut().read_to_vec()?;
        Ok(())
    }

    fn record(&self) -> Result<Record, CallError> {
        Ok(serde_json::from_slice(&self.agent.get(self.url("gameserver")).call()?.body_mut().read_to_vec()?)?)
    }
}
