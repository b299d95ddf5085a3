//! One plugin's virtual machine.
//!
//! Each call runs in a coroutine. One that fails keeps its stack, so even a script that has run out of memory
//! has a line to be named by. The script reaches the server through one function, which lives only as long as the call.

mod meter;

use std::cell::Cell;
use std::sync::LazyLock;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Error, Function, IntoLuaMulti, Lua, MultiValue, Table, Thread, Value, VmState};

pub(crate) use self::meter::{Meter, Usage};
use crate::value;

/// What errors call the prelude.
const PRELUDE_NAME: &str = "bandolier";
/// Of the stack, from the top. The plugin's own code is always among the first few.
const FRAMES_SEARCHED: usize = 12;
const MAX_ERROR_CHARS: usize = 1000;

static PRELUDE: LazyLock<mlua::Result<Vec<u8>>> =
    LazyLock::new(|| Compiler::new().compile(include_str!("sandbox/prelude.luau")));

/// The number of a function of `bandolier`, from 1, and its arguments. Number 0 brings a name that it doesn't have.
pub(crate) type Request = (usize, Value, Value, Value, Value);

pub(crate) struct Sandbox {
    pub(crate) lua: Lua,
    pub(crate) meter: Meter,
    file: String,
    max_bytes: usize,
    bridge: Table,
    /// The coroutine of the last call, if that ended well. A new one for each call would keep the collector busy.
    idle: Cell<Option<Thread>>,
    /// `debug.info`, which the script has not.
    frame_info: Function,
}

/// Why a call did not end as it should.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    /// With the file and line.
    pub(crate) message: String,
    pub(crate) line: Option<usize>,
    /// Whether it passed a limit, which costs the server more than a plain error does.
    pub(crate) is_overrun: bool,
}

impl Sandbox {
    /// `functions` are the names that `bandolier` has, in the order of their numbers.
    pub(crate) fn new(file: &str, functions: &[&str], max_bytes: usize, seed: Option<u32>) -> mlua::Result<Self> {
        let lua = Lua::new();
        let (bridge, frame_info) = (lua.create_table()?, lua.globals().get::<Table>("debug")?.get("info")?);
        let prelude = lua.load(PRELUDE.as_deref().map_err(Error::clone)?).set_mode(ChunkMode::Binary);
        prelude.set_name(format!("={PRELUDE_NAME}")).call::<()>((&bridge, functions))?;
        if let Some(seed) = seed {
            lua.globals().get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(seed.cast_signed())?;
        }
        lua.sandbox(true)?;

        let meter = Meter::default();
        let counter = meter.clone();
        lua.set_interrupt(move |lua| {
            counter.step(|| running_line(lua)).map(|()| VmState::Continue).map_err(Error::RuntimeError)
        });
        Ok(Self { lua, meter, file: file.to_owned(), max_bytes, bridge, idle: Cell::new(None), frame_info })
    }

    /// Only ever from text: Luau trusts bytecode.
    pub(crate) fn compile(&self, code: &str) -> Result<Function, String> {
        let chunk = self.lua.load(code).set_mode(ChunkMode::Text).set_name(format!("={}", self.file));
        chunk.into_function().map_err(|error| {
            let text = text_of(&error);
            let (line, cause) = self.locate(&text);
            self.at(line, cause)
        })
    }

    /// Runs a function of the script within `limit`, with `serve` to answer its calls. Returns its first two results.
    pub(crate) fn call(
        &self,
        function: &Function,
        argument: impl IntoLuaMulti,
        limit: Usage,
        serve: &mut dyn FnMut(&Lua, Request) -> mlua::Result<MultiValue>,
    ) -> (Result<(Value, Value), Failure>, Usage) {
        let idle = self.idle.take().filter(|thread| thread.reset(function.clone()).is_ok());
        let thread = match idle.map_or_else(|| self.lua.create_thread(function.clone()), Ok) {
            Ok(thread) => thread,
            Err(error) => return (Err(self.blame(function, &text_of(&error))), Usage::default()),
        };
        self.meter.start(limit);
        let outcome = self.lua.scope(|scope| {
            let bridge = scope.create_function_mut(|lua, request| self.unlimited(|| serve(lua, request)))?;
            self.bridge.raw_set(1, bridge)?;
            // The limit holds only while the script runs, so that nothing done for it afterwards can fail.
            self.lua.set_memory_limit(self.max_bytes)?;
            let outcome = thread.resume::<(Value, Value)>(argument);
            self.lua.set_memory_limit(0)?;
            outcome
        });
        let (used, overrun) = self.meter.stop();
        let outcome = self.judge(outcome, overrun, &thread, function);
        self.idle.set(outcome.is_ok().then_some(thread));
        (outcome, used)
    }

    /// Under a memory limit, mlua makes a protected call for each key and value that it puts in a table. So an answer is
    /// built without one, unless the script is over it already: it can pass the limit by one answer at most.
    fn unlimited<T>(&self, answer: impl FnOnce() -> mlua::Result<T>) -> mlua::Result<T> {
        if !self.is_over_memory() {
            self.lua.set_memory_limit(0)?;
        }
        let answer = answer();
        self.lua.set_memory_limit(self.max_bytes)?;
        answer
    }

    /// A failure at the line where a function starts.
    pub(crate) fn blame(&self, function: &Function, cause: &str) -> Failure {
        let line = function.info().line_defined;
        Failure { message: self.at(line, cause), line, is_overrun: false }
    }

    fn judge(
        &self,
        outcome: mlua::Result<(Value, Value)>,
        overrun: Option<(String, Option<usize>)>,
        thread: &Thread,
        function: &Function,
    ) -> Result<(Value, Value), Failure> {
        let fail = |line: Option<usize>, cause: &str, is_overrun| {
            let line = line.or_else(|| self.stopped_line(thread)).or(function.info().line_defined);
            Err(Failure { message: self.at(line, cause), line, is_overrun })
        };
        let out_of_memory = || format!("it needs more than {} MB of memory", self.max_bytes >> 20);
        match (outcome, overrun) {
            (_, Some((cause, line))) => fail(line, &cause, true),
            (Err(error), _) if is_out_of_memory(&error) => {
                let failure = fail(None, &out_of_memory(), true);
                // Its stack may be all that holds the memory.
                _ = thread.reset(function.clone());
                _ = self.lua.gc_collect();
                failure
            }
            (Err(error), _) => {
                let text = text_of(&error);
                let (line, cause) = self.locate(&text);
                fail(line, cause, false)
            }
            (Ok(_), _) if thread.is_resumable() => fail(None, "a handler can't yield: use `bandolier.after`", false),
            // What it is given is made outside the limit, and it may have kept that.
            (Ok(_), _) if self.is_over_memory() && (self.lua.gc_collect().is_err() || self.is_over_memory()) => {
                fail(None, &out_of_memory(), true)
            }
            (Ok(results), _) => Ok(results),
        }
    }

    /// Takes the places off the front of Luau's message, and returns the last line that was the plugin's own.
    fn locate<'a>(&self, mut text: &'a str) -> (Option<usize>, &'a str) {
        let split = |text: &'a str, file: &str| {
            let (line, cause) = text.strip_prefix(file)?.strip_prefix(':')?.split_once(": ")?;
            Some((line.parse::<usize>().ok()?, cause))
        };
        let mut line = None;
        loop {
            match (split(text, &self.file), split(text, PRELUDE_NAME)) {
                (Some((own, cause)), _) => (line, text) = (Some(own), cause),
                (None, Some((_, cause))) => text = cause,
                (None, None) => return (line, text),
            }
        }
    }

    fn is_over_memory(&self) -> bool {
        self.lua.used_memory() > self.max_bytes
    }

    fn stopped_line(&self, thread: &Thread) -> Option<usize> {
        (0..FRAMES_SEARCHED).find_map(|level| {
            let (source, line) = self.frame_info.call::<(String, usize)>((thread, level, "sl")).ok()?;
            (source != PRELUDE_NAME && source != "[C]").then_some(line)
        })
    }

    fn at(&self, line: Option<usize>, cause: &str) -> String {
        let line = line.map(|line| format!(":{}", line.max(1))).unwrap_or_default();
        format!("{}{line}: {}", self.file, value::line(cause.as_bytes(), MAX_ERROR_CHARS))
    }
}

fn running_line(lua: &Lua) -> Option<usize> {
    (0..FRAMES_SEARCHED).find_map(|level| {
        lua.inspect_stack(level, |frame| {
            frame.current_line().filter(|_| frame.source().short_src.as_deref() != Some(PRELUDE_NAME))
        })?
    })
}

fn is_out_of_memory(error: &Error) -> bool {
    match error {
        Error::CallbackError { cause, .. } => is_out_of_memory(cause),
        other => matches!(other, Error::MemoryError(_)),
    }
}

fn text_of(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } => text_of(cause),
        Error::RuntimeError(message) | Error::SyntaxError { message, .. } => {
            message.split("\nstack traceback:").next().unwrap_or_default().to_owned()
        }
        other => other.to_string(),
    }
}
