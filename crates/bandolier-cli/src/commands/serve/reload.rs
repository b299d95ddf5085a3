//! Where a running server gets its items and rules afresh, and `--watch`.

use std::io;
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use bandolier::Reload;
use bandolier::items::Watcher;
use bandolier_server::Console;

use super::Args;
use super::config::Config;
use crate::item_args::ItemArgs;
use crate::rules_args::RulesArgs;

pub(super) struct Files {
    items: ItemArgs,
    rules: RulesArgs,
    config: Option<PathBuf>,
}

impl Files {
    pub(super) fn of(args: &Args) -> Self {
        Self { items: args.items.clone(), rules: args.rules.clone(), config: args.config.clone() }
    }

    /// Of the config file, only the rules count. With no rules anywhere, the world keeps its own.
    pub(super) fn read(&self) -> Result<Reload> {
        let config = self.config.as_deref().map(Config::read).transpose()?;
        let rules = self.rules.given()?.or(config.and_then(|config| config.rules()));
        Ok(Reload::new(self.items.load_strictly()?).with_rules(rules))
    }

    pub(super) fn watcher(&self) -> Result<Watcher> {
        let paths: Vec<_> = self.items.folders().iter().chain(self.rules.file()).chain(&self.config).collect();
        ensure!(!paths.is_empty(), "`--watch` has nothing to watch: give `--items`, a `--rules` file or `--config`");
        Ok(Watcher::new(paths))
    }
}

/// Starts a thread that reloads after each change, until the server stops.
pub(super) fn watch(mut watcher: Watcher, console: Console) -> io::Result<()> {
    let run = move || {
        loop {
            let started = Instant::now();
            let has_changed = watcher.poll();
            // However large the folders, watching takes at most a quarter of a core.
            let pause = Watcher::PERIOD.max(started.elapsed() * 3);
            if has_changed {
                let Some(answer) = console.ask("reload") else { return };
                // The server has logged a reload that worked.
                if let Some(cause) = answer.strip_prefix("error: ") {
                    tracing::warn!("{cause}");
                }
            }
            thread::sleep(pause);
        }
    };
    thread::Builder::new().name("watch".to_owned()).spawn(run).map(drop)
}
