//! One plugin: its machine, what it has asked for, what it has used, and how it has been failing.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use bandolier::{PlayerId, Tick};
use mlua::{Function, IntoLuaMulti, Table, Value};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use crate::api::{self, Context};
use crate::host::World;
use crate::options::{Limits, Options};
use crate::runtime::Shared;
use crate::sandbox::{Failure, Sandbox, Usage};
use crate::store::Store;
use crate::topic::Topic;
use crate::{Note, NoteKind, Source, value};

/// A plugin that fails on this many ticks within [`FAILURE_WINDOW`] is switched off.
const MAX_FAILURES: usize = 10;
/// In ticks: a minute.
const FAILURE_WINDOW: u64 = 3000;
/// Of one tick's failures, those at this many places are logged.
const MAX_PLACES_LOGGED: usize = 20;
/// The file itself may take this many times the steps of a handler, to build its tables.
const LOADING_FACTOR: u64 = 10;
/// A plugin earns one part in this many of its `milliseconds` each tick: by default a quarter of the tick.
const TIME_REFILL_TICKS: u32 = 50;
/// A plugin may write this many lines at once to one reader, and earns another in [`LINE_COST`] ticks.
const LINE_BURST: u64 = 200;
const LINE_COST: u64 = 5;

pub(crate) struct Plugin {
    pub(crate) source: Source,
    /// `None` once it is switched off.
    sandbox: Option<Sandbox>,
    pub(crate) state: State,
    budget: Budget,
    failures: VecDeque<Tick>,
    /// Where it failed on the last of those ticks.
    failed_lines: Vec<Option<usize>>,
    has_warned_of_veto: bool,
    /// The questions that it had handlers for, which outlasts being switched off.
    guarded: Vec<bool>,
    pub(crate) last_failure: Option<String>,
    pub(crate) time_used: Duration,
}

/// All that the plugin's own calls can change.
pub(crate) struct State {
    pub(crate) name: String,
    pub(crate) options: Options,
    pub(crate) settings_file: String,
    pub(crate) has_read_settings: bool,
    pub(crate) is_loading: bool,
    pub(crate) store: Store,
    pub(crate) handlers: Handlers,
    /// For each reader, the tick by which all that was written to them is paid for. `None` is everyone, and the log.
    line_debts: FxHashMap<(Option<PlayerId>, bool), u64>,
    warned_at: Option<Tick>,
}

#[derive(Default)]
pub(crate) struct Handlers {
    by_topic: Vec<Vec<Function>>,
    pub(crate) commands: BTreeMap<String, Command>,
    /// By the item's name.
    pub(crate) uses: BTreeMap<String, Use>,
    /// By when each is due, and its number.
    pub(crate) timers: BTreeMap<(Tick, u64), Timer>,
    pub(crate) timers_due: FxHashMap<u64, Tick>,
    pub(crate) timers_made: u64,
}

pub(crate) struct Command {
    pub(crate) usage: String,
    pub(crate) help: String,
    pub(crate) is_for_everyone: bool,
    pub(crate) handler: Function,
}

pub(crate) struct Use {
    pub(crate) consumes: bool,
    pub(crate) handler: Function,
}

pub(crate) struct Timer {
    /// In ticks.
    pub(crate) period: Option<u64>,
    pub(crate) handler: Function,
}

/// What has been used on this tick. A call that starts gets its whole allowance, so no other can cut it off halfway.
#[derive(Default)]
struct Budget {
    tick: Tick,
    /// The time is a debt, which is paid off over the following ticks.
    used: Usage,
}

/// What a handler returned, and the table that it was given, which it may have edited.
pub(crate) struct Returned {
    pub(crate) values: (Value, Value),
    pub(crate) argument: Option<Table>,
}

impl Plugin {
    /// Runs the file. If that fails, nothing has changed: `store` is a copy, and the game can't be changed yet.
    pub(crate) fn load(
        source: Source,
        options: Options,
        store: Store,
        shared: &mut Shared,
        world: World<'_>,
    ) -> Result<Self, String> {
        let max_bytes = usize::from(options.limits.memory_megabytes.get()).saturating_mul(1 << 20);
        let sandbox = Sandbox::new(&source.file(), &api::names(), max_bytes, shared.seed);
        let sandbox = sandbox.map_err(|error| format!("{}: {error}", source.file()))?;
        let file = sandbox.compile(source.code.as_ref()?)?;
        let mut state = State {
            name: source.name.clone(),
            options,
            settings_file: source.settings_file(),
            has_read_settings: false,
            is_loading: true,
            store,
            handlers: Handlers { by_topic: vec![Vec::new(); Topic::count()], ..Handlers::default() },
            line_debts: FxHashMap::default(),
            warned_at: None,
        };
        let mut limit = allowance(&state.options.limits);
        (limit.steps, limit.time) = (limit.steps * LOADING_FACTOR, limit.time * 4);
        run(&sandbox, &file, (), limit, &mut state, shared, world).0.map_err(|failure| failure.message)?;
        if let Some(key) = state.options.any_setting().filter(|_| !state.has_read_settings) {
            return Err(format!("{}: `{key}` is not a setting, for the plugin has none", state.settings_file));
        }
        state.is_loading = false;
        Ok(Self {
            guarded: state.handlers.by_topic.iter().map(|handlers| !handlers.is_empty()).collect(),
            source,
            sandbox: Some(sandbox),
            state,
            budget: Budget::default(),
            failures: VecDeque::new(),
            failed_lines: Vec::new(),
            has_warned_of_veto: false,
            last_failure: None,
            time_used: Duration::ZERO,
        })
    }

    pub(crate) fn is_on(&self) -> bool {
        self.sandbox.is_some()
    }

    pub(crate) fn memory(&self) -> usize {
        self.sandbox.as_ref().map_or(0, |sandbox| sandbox.lua.used_memory())
    }

    pub(crate) fn handlers(&self, topic: Topic) -> &[Function] {
        self.state.handlers.by_topic.get(topic.0).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn guards(&self, topic: Topic) -> bool {
        self.guarded[topic.0]
    }

    /// What it has used up on this tick, if anything.
    pub(crate) fn exhausted(&mut self, now: Tick) -> Option<&'static str> {
        let (limit, Budget { tick, used }) = (allowance(&self.state.options.limits), &mut self.budget);
        if *tick != now {
            let ticks = now.0.saturating_sub(std::mem::replace(tick, now).0).min(u32::MAX.into()) as u32;
            *used =
                Usage { time: used.time.saturating_sub(limit.time / TIME_REFILL_TICKS * ticks), ..Usage::default() };
        }
        [
            ("steps", used.steps >= limit.steps),
            ("effects", used.effects >= limit.effects),
            ("time", used.time >= limit.time),
        ]
        .into_iter()
        .find_map(|(what, is_used_up)| is_used_up.then_some(what))
    }

    /// Runs a handler, and has `check` read its answer. The caller reports a failure, or [`run`](Self::run) does.
    pub(crate) fn try_run<T>(
        &mut self,
        handler: &Function,
        argument: Option<&Map<String, Json>>,
        shared: &mut Shared,
        world: World<'_>,
        check: impl FnOnce(Returned) -> Result<T, String>,
    ) -> Result<T, Failure> {
        if let (Some(what), Some(sandbox)) = (self.exhausted(shared.tick), &self.sandbox) {
            let cause = format!("this handler was skipped, because the plugin has used up its {what} for the tick");
            return Err(Failure { is_overrun: true, ..sandbox.blame(handler, &cause) });
        }
        self.call(handler, argument, shared, world, check)
    }

    /// Runs the handler of a use that has cost a player an item, whatever the plugin has used on this tick.
    pub(crate) fn finish_use(
        &mut self,
        handler: &Function,
        fields: &Map<String, Json>,
        shared: &mut Shared,
        world: World<'_>,
    ) {
        // This opens the tick's budget, so that the handler is charged to it.
        self.exhausted(shared.tick);
        let outcome = self.call(handler, Some(fields), shared, world, |returned| Ok(returned.is_veto()));
        self.conclude(handler, outcome, shared);
    }

    fn call<T>(
        &mut self,
        handler: &Function,
        argument: Option<&Map<String, Json>>,
        shared: &mut Shared,
        world: World<'_>,
        check: impl FnOnce(Returned) -> Result<T, String>,
    ) -> Result<T, Failure> {
        let Some(sandbox) = &self.sandbox else {
            let message = format!("{} is switched off", self.source.file());
            return Err(Failure { message, line: None, is_overrun: false });
        };
        let argument = argument.map(|fields| value::to_table(&sandbox.lua, fields)).transpose();
        let argument = argument.map_err(|error| sandbox.blame(handler, &error.to_string()))?;
        let limit = allowance(&self.state.options.limits);
        let (outcome, used) = run(sandbox, handler, argument.clone(), limit, &mut self.state, shared, world);
        let total = &mut self.budget.used;
        *total = Usage {
            steps: total.steps + used.steps,
            effects: total.effects + used.effects,
            time: total.time + used.time,
        };
        self.time_used += used.time;
        check(Returned { values: outcome?, argument }).map_err(|cause| sandbox.blame(handler, &cause))
    }

    /// Runs a handler whose answer doesn't matter.
    pub(crate) fn run(
        &mut self,
        handler: &Function,
        argument: Option<&Map<String, Json>>,
        shared: &mut Shared,
        world: World<'_>,
    ) {
        let is_event = argument.is_some();
        let outcome = self.try_run(handler, argument, shared, world, |returned| Ok(is_event && returned.is_veto()));
        self.conclude(handler, outcome, shared);
    }

    /// `outcome` is whether a handler tried to veto what has happened. That is no failure, since one that ends in
    /// `return bandolier.give(...)` looks the same.
    fn conclude(&mut self, handler: &Function, outcome: Result<bool, Failure>, shared: &mut Shared) {
        match outcome {
            Err(failure) => self.fail(failure, shared),
            Ok(true) if !std::mem::replace(&mut self.has_warned_of_veto, true) => {
                let line = handler.info().line_defined.unwrap_or(1);
                let text = format!("the handler at line {line} returned `false`, but only a `before` handler can veto");
                shared.note(&self.state.name, NoteKind::Logged, text);
            }
            Ok(_) => {}
        }
    }

    /// Logs a failure and counts it. One blast can call a faulty handler a hundred times, so only the first of a tick
    /// counts, and only the first at each line is logged.
    pub(crate) fn fail(&mut self, failure: Failure, shared: &mut Shared) {
        let now = shared.tick;
        if !self.is_on() {
            return;
        }
        if self.failures.back() == Some(&now) {
            return self.log_further(failure, shared);
        }
        self.failed_lines = vec![failure.line];
        self.failures.retain(|then| now.0.saturating_sub(then.0) < FAILURE_WINDOW);
        self.failures.push_back(now);
        shared.note(&self.state.name, NoteKind::Failed, failure.message.clone());
        self.last_failure = Some(failure.message);
        if self.failures.len() >= MAX_FAILURES {
            (self.state.handlers, self.sandbox, shared.are_claims_stale) = (Handlers::default(), None, true);
            let text = format!(
                "{} is SWITCHED OFF, because it failed {MAX_FAILURES} times in a minute. Saving it, or `plugins reload`, \
                 starts it again",
                self.source.file()
            );
            shared.note(&self.state.name, NoteKind::Failed, text);
        }
    }

    fn log_further(&mut self, failure: Failure, shared: &mut Shared) {
        if self.failed_lines.len() > MAX_PLACES_LOGGED || self.failed_lines.contains(&failure.line) {
            return;
        }
        self.failed_lines.push(failure.line);
        let text = if self.failed_lines.len() > MAX_PLACES_LOGGED {
            format!("{} has more failures on this tick than these {MAX_PLACES_LOGGED}", self.source.file())
        } else {
            failure.message
        };
        shared.note(&self.state.name, NoteKind::Failed, text);
    }

    /// Logs a failure without counting it.
    pub(crate) fn report(&mut self, failure: Failure, shared: &mut Shared) {
        self.state.write(NoteKind::Failed, failure.message.clone(), shared);
        self.last_failure = Some(failure.message);
    }
}

impl Returned {
    fn is_veto(&self) -> bool {
        matches!(self.values.0, Value::Boolean(false))
    }
}

impl State {
    /// Queues a line, unless its reader has had too many. A flood would fill the log, or cost players their connection.
    pub(crate) fn write(&mut self, kind: NoteKind, text: String, shared: &mut Shared) {
        let (now, reader) = (shared.tick, if let NoteKind::Told(player) = kind { Some(player) } else { None });
        let paid_by = self.line_debts.entry((reader, kind == NoteKind::Said)).or_default();
        if *paid_by < now.0 + LINE_BURST * LINE_COST {
            *paid_by = now.0.max(*paid_by) + LINE_COST;
            shared.notes.push(Note { plugin: self.name.clone(), kind, text });
        } else if self.warned_at.is_none_or(|then| now.0 >= then.0 + FAILURE_WINDOW) {
            self.warned_at = Some(now);
            shared.note(&self.name, NoteKind::Logged, "it writes too many lines, so some are dropped".to_owned());
        }
    }
}

impl Handlers {
    pub(crate) fn count(&self) -> usize {
        self.by_topic.iter().map(Vec::len).sum::<usize>() + self.commands.len() + self.uses.len()
    }

    pub(crate) fn add(&mut self, topic: Topic, handler: Function) {
        self.by_topic[topic.0].push(handler);
    }

    pub(crate) fn schedule(&mut self, number: u64, due: Tick, timer: Timer) {
        self.timers_due.insert(number, due);
        self.timers.insert((due, number), timer);
    }

    pub(crate) fn cancel(&mut self, number: u64) -> Option<Timer> {
        self.timers.remove(&(self.timers_due.remove(&number)?, number))
    }
}

fn allowance(limits: &Limits) -> Usage {
    let time = Duration::from_millis(limits.milliseconds.get().into());
    Usage { steps: limits.steps.get().into(), effects: limits.effects.get().into(), time }
}

fn run(
    sandbox: &Sandbox,
    function: &Function,
    argument: impl IntoLuaMulti,
    limit: Usage,
    plugin: &mut State,
    shared: &mut Shared,
    world: World<'_>,
) -> (Result<(Value, Value), Failure>, Usage) {
    let mut world = world;
    let mut context = Context { plugin, shared, world: world.reborrow(), lua: &sandbox.lua, meter: &sandbox.meter };
    sandbox.call(function, argument, limit, &mut |lua, request| api::serve(&mut context, lua, request))
}
