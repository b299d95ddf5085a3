//! Plugins' commands, from chat and the console.

use bandolier::PlayerId;
use bandolier_server::{Call, Caller};
use mlua::Value;
use serde_json::{Map, json};

use super::Runtime;
use crate::host::{Host, World};
use crate::plugin::Command;
use crate::{api, value};

/// One use of a command.
pub(crate) struct CommandLine<'a> {
    pub(crate) name: &'a str,
    pub(crate) call: &'a Call,
    pub(crate) is_admin: bool,
}

impl Runtime {
    /// Each with its name and its plugin's.
    pub(crate) fn commands(&self) -> impl Iterator<Item = (&str, &str, &Command)> {
        self.plugins.iter().flat_map(|plugin| {
            plugin.state.handlers.commands.iter().map(|(name, command)| (name.as_str(), &*plugin.state.name, command))
        })
    }

    pub(crate) fn is_servers_command(&self, name: &str) -> bool {
        self.shared.command_owners.get(name) == Some(&None)
    }

    /// A line for each command that the caller may give.
    pub(crate) fn help(&self, is_admin: bool) -> String {
        let allowed = self.commands().filter(|(.., command)| is_admin || command.is_for_everyone);
        let lines = Vec::from_iter(allowed.map(|(name, _, Command { usage, help, .. })| {
            format!("{}  {help}", format!("{name} {usage}").trim_end()).trim_end().to_owned()
        }));
        if lines.is_empty() { "no plugin has a command for you".to_owned() } else { lines.join("\n") }
    }

    /// Returns the answer.
    pub(crate) fn run_command(&mut self, host: &mut dyn Host, line: CommandLine<'_>) -> Result<String, String> {
        self.follow(host);
        let answer = self.answer(host, line);
        self.flush(host);
        answer
    }

    fn answer(&mut self, host: &mut dyn Host, line: CommandLine<'_>) -> Result<String, String> {
        let CommandLine { name, call, is_admin } = line;
        let found = self.plugins.iter_mut().find_map(|plugin| {
            let command = plugin.state.handlers.commands.get(name).filter(|it| is_admin || it.is_for_everyone)?;
            Some((command.handler.clone(), plugin))
        });
        let (handler, plugin) = found.ok_or_else(|| format!("there is no command `{name}`: try help"))?;
        let player: Option<PlayerId> = if let Caller::Player(player) = call.caller() { Some(player) } else { None };
        let fields = Map::from_iter(
            [
                ("player", json!(player.map(|player| self.shared.roster.label(player)))),
                ("is_admin", json!(is_admin)),
                ("arguments", json!(call.arguments())),
                ("text", json!(call.text())),
            ]
            .map(|(key, value)| (key.to_owned(), value)),
        );
        let outcome =
            plugin.try_run(&handler, Some(&fields), &mut self.shared, World::BetweenTicks(host), |returned| {
                match returned.values.0 {
                    Value::Nil => Ok(String::new()),
                    Value::String(text) => Ok(api::chat_lines(&text.as_bytes()).join("\n")),
                    other => Err(format!("a command returns text or nothing, not {}", value::describe(&other))),
                }
            });
        outcome.map_err(|failure| {
            let answer = if is_admin { failure.message.clone() } else { format!("`{name}` failed: the log says why") };
            // Otherwise any player who found a command's weak spot could switch off a plugin that guards others' bases.
            if failure.is_overrun {
                plugin.fail(failure, &mut self.shared)
            } else {
                plugin.report(failure, &mut self.shared)
            }
            answer
        })
    }
}
