//! The table of commands, which standard input, remote consoles and chat all share.

mod call;
pub(crate) mod groups;
mod items;
mod people;
mod server;

use std::fmt;
use std::sync::Arc;

use bandolier::Reload;
use bandolier::support::printable;

pub(super) use self::call::Answer;
pub use self::call::{Call, Caller};
pub(super) use self::groups::Invitations;
pub(super) use self::server::Countdown;
use super::Service;
use crate::Simulation;
use crate::store::courier::DATABASE_AWAY;

type Handler<G> = dyn Fn(&mut Service<G>, &mut Call) -> Result<String, String> + Send + Sync;

/// A command of the console. Admins can also give it in chat, after a `/`.
///
/// ```
/// use bandolier_server::{ConsoleCommand, Service};
///
/// fn add_time(service: &mut Service) {
///     let time = ConsoleCommand::new("time", "", "how long this world has run", |service: &mut Service, _| {
///         Ok(format!("{:.0} seconds", service.game().engine.now().seconds()))
///     });
///     service.add_command(time.for_everyone());
/// }
/// ```
pub struct ConsoleCommand<G: Simulation> {
    name: String,
    arguments: String,
    help: String,
    is_for_everyone: bool,
    run: Arc<Handler<G>>,
}

impl<G: Simulation> ConsoleCommand<G> {
    /// A command for the owner and admins. `arguments` is shown by `help`, as in `PLAYER [COUNT]`.
    ///
    /// Either outcome of `run` is the answer. [`Call::usage`] is the error for arguments that make no sense.
    pub fn new(
        name: &str,
        arguments: &str,
        help: &str,
        run: impl Fn(&mut Service<G>, &mut Call) -> Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        let (name, arguments, help) = (name.to_lowercase(), arguments.to_owned(), help.to_owned());
        Self { name, arguments, help, is_for_everyone: false, run: Arc::new(run) }
    }

    /// The same command, which any player may give.
    #[must_use]
    pub fn for_everyone(self) -> Self {
        Self { is_for_everyone: true, ..self }
    }

    fn usage(&self) -> String {
        format!("{} {}", self.name, self.arguments).trim_end().to_owned()
    }
}

impl<G: Simulation> fmt::Debug for ConsoleCommand<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ConsoleCommand").field(&self.usage()).finish()
    }
}

pub(super) fn built_in<G: Simulation>() -> Vec<ConsoleCommand<G>> {
    let transfer = super::fleet::transfer_command();
    let help = ConsoleCommand::new("help", "", "these commands", help).for_everyone();
    [server::commands(), items::commands(), people::commands(), groups::commands(), vec![transfer, help]]
        .into_iter()
        .flatten()
        .collect()
}

impl<G: Simulation> Service<G> {
    /// Adds a command, or replaces the one of the same name.
    pub fn add_command(&mut self, command: ConsoleCommand<G>) {
        self.remove_command(&command.name);
        self.commands.push(command);
    }

    /// Removes the command of this name, if there is one.
    pub fn remove_command(&mut self, name: &str) {
        let name = name.to_lowercase();
        self.commands.retain(|known| known.name != name);
    }

    /// The name of every command.
    pub fn command_names(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().map(|command| command.name.as_str())
    }

    /// Runs one line of the console at once, and returns the answer, which is safe to print. Try `help`.
    ///
    /// Slow work, such as a backup, goes on in another thread and is logged when it ends.
    pub fn run_command(&mut self, line: &str) -> String {
        self.call(Caller::Console, line, None).without_waiting()
    }

    /// `loaded` is what the asking thread has read for a `reload`.
    pub(super) fn call(&mut self, caller: Caller, line: &str, loaded: Option<Result<Reload, String>>) -> Answer {
        let (name, mut call) = Call::parse(caller, line);
        let is_admin = self.is_admin(caller);
        let Some(command) = self.commands.iter().find(|it| it.name == name && (is_admin || it.is_for_everyone)) else {
            return Answer::new(Err(format!("there is no command `{name}`: try help")), None);
        };
        if !self.can_keep_changes() && !["list", "stop"].contains(&name.as_str()) {
            return Answer::new(Err(DATABASE_AWAY.to_owned()), None);
        }
        let (run, is_audited) = (command.run.clone(), !command.is_for_everyone);
        (call.usage, call.loaded) = (command.usage(), loaded);
        let outcome = run(self, &mut call);
        if is_audited && outcome.is_ok() && !call.is_query {
            let (by, line) = (self.describe(caller), printable(line.trim()));
            tracing::info!("{by} ran: {line}");
            if let Some(recorder) = &mut self.recorder {
                recorder.note_command(&by, &line);
            }
        }
        Answer::new(outcome, call.slow_work)
    }

    fn describe(&self, caller: Caller) -> String {
        match caller {
            Caller::Console => "the console".to_owned(),
            Caller::Remote(address) => format!("the remote console at {address}"),
            Caller::Player(player) => self.label_with_account(player),
        }
    }
}

fn help<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let is_admin = service.is_admin(call.caller());
    let commands: Vec<_> = service.commands.iter().filter(|it| is_admin || it.is_for_everyone).collect();
    let width = commands.iter().map(|command| command.usage().chars().count()).max().unwrap_or(0);
    let lines: String = commands.iter().map(|it| format!("{:width$}  {}\n", it.usage(), it.help)).collect();
    Ok(lines
        + "A PLAYER is a seat such as #3, or a name, in double quotes if it has a space. A TIME is like 90s, 2h or 7d.")
}
