//! The plugins of a scenario.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use bandolier::{Event, Hooks, PlayerId, Tick};
use bandolier_plugins::{DryRun, Note, NoteKind, Source};
use bandolier_world::Game;
use bandolier_world::scenario::{Chat, Script};
use serde_json::json;

use super::Audience;
use crate::exit::Reported;
use crate::output::{self, printable};
use crate::story::sentence::{Sentence, Tone};

#[derive(clap::Args)]
pub(super) struct PluginArgs {
    /// Run each `.luau` file in this folder as a plugin. If one fails, the scenario plays on and the status is 1
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,

    /// The time of day in UTC at which plugins see the scenario start
    #[arg(long, value_name = "TIME", default_value = "2025-01-01 12:00:00", value_parser = clock, requires = "plugins")]
    clock: SystemTime,
}

fn clock(text: &str) -> Result<SystemTime, &'static str> {
    let forms = [text.to_owned(), format!("{text}:00"), format!("2025-01-01 {text}:00")];
    let time = forms.iter().find_map(|form| humantime::parse_rfc3339_weak(form).ok());
    time.ok_or("expected a time such as 18:30 or \"2025-01-01 18:30\"")
}

pub(super) struct Plugins {
    /// Until they start, which under a link is when everyone has joined.
    sources: Option<Vec<Source>>,
    running: Option<DryRun>,
    clock: SystemTime,
    seed: u32,
    has_failed: bool,
    has_warned_of_chat: bool,
    no_hooks: (),
}

impl Plugins {
    pub(super) fn read(args: &PluginArgs, seed: u64) -> Result<Self> {
        let sources = args.plugins.as_deref().map(Source::read_folder).transpose()?;
        for warning in args.plugins.iter().flat_map(|folder| Source::stray_files(folder)) {
            output::note(format_args!("warning: {warning}"));
        }
        if let (Some(folder), Some([])) = (&args.plugins, sources.as_deref()) {
            output::note(format_args!("warning: {} has no `.luau` files", printable(&folder.to_string_lossy())));
        }
        Ok(Self {
            sources,
            running: None,
            clock: args.clock,
            seed: seed as u32,
            has_failed: false,
            has_warned_of_chat: false,
            no_hooks: (),
        })
    }

    /// Loads them, unless that has been done.
    pub(super) fn start(&mut self, game: &mut Game, script: &Script) -> Result<()> {
        if let Some(sources) = self.sources.take() {
            self.running = Some(DryRun::new(game, script.names(), sources, self.clock, self.seed)?);
        }
        Ok(())
    }

    pub(super) fn hooks(&mut self) -> &mut dyn Hooks {
        match &mut self.running {
            Some(running) => running,
            None => &mut self.no_hooks,
        }
    }

    /// Their turn after a tick that the audience has seen. Returns the players whom they have kicked.
    pub(super) fn turn(
        &mut self,
        (tick, events): (Tick, &[Event]),
        game: &mut Game,
        script: &mut Script,
        audience: &mut Audience,
    ) -> Result<Vec<PlayerId>> {
        let (chat, mut kicked) = (script.take_chat(), Vec::new());
        let Some(running) = &mut self.running else {
            if !chat.is_empty() && !std::mem::replace(&mut self.has_warned_of_chat, true) {
                audience.note("warning: a `chat` step does nothing without `--plugins DIR`")?;
            }
            return Ok(kicked);
        };
        running.turn(game, script.names(), tick, events);
        let mut notes = running.take_notes().into_iter().map(Ok).collect::<Vec<_>>();
        for line in chat.into_iter().filter(|line| game.body(line.player).is_some()).collect::<Vec<_>>() {
            if let Some(command) = line.text.trim().strip_prefix('/') {
                running.command(game, script.names(), line.player, command, line.is_admin);
            }
            notes.extend([Err(line)].into_iter().chain(running.take_notes().into_iter().map(Ok)));
        }
        for note in notes {
            match note {
                Ok(note) => {
                    self.has_failed |= note.kind == NoteKind::Failed;
                    if let NoteKind::Kicked(player) = note.kind {
                        kicked.push(player);
                    }
                    audience.hear_plugin(tick, note)?;
                }
                Err(line) => audience.hear_player(tick, line)?,
            }
        }
        Ok(kicked)
    }

    pub(super) fn finish(self) -> Result<()> {
        if self.has_failed { Err(Reported.into()) } else { Ok(()) }
    }
}

impl Audience {
    fn hear_plugin(&mut self, tick: Tick, Note { plugin, kind, text, .. }: Note) -> Result<()> {
        let (event, to, verb) = match kind {
            NoteKind::Said => ("said", None, "says"),
            NoteKind::Told(player) => ("said", Some(self.labels.player(player)), "tells"),
            NoteKind::Kicked(player) => ("kicked", Some(self.labels.player(player)), "kicks"),
            NoteKind::Logged => {
                return Ok(self.note(format_args!("{:.2} s: {}.luau: {text}", tick.seconds(), printable(&plugin)))?);
            }
            NoteKind::Failed => return Ok(self.note(format_args!("error: {text} (at {:.2} s)", tick.seconds()))?),
            _ => return Ok(()),
        };
        let Some(timeline) = &mut self.timeline else {
            let line = json!({ "tick": tick, "event": event, "plugin": plugin, "player": to, "text": text });
            return Ok(self.out.json_line(&line)?);
        };
        let subject = if plugin.is_empty() { "the server".to_owned() } else { format!("{plugin}.luau") };
        let text = format!("{verb}{}: {text}", to.map(|to| format!(" {to}")).unwrap_or_default());
        let sentence = Sentence { subject, text, detail: String::new(), tone: Tone::Plain };
        Ok(timeline.write_sentence(tick, sentence, &mut self.out)?)
    }

    fn hear_player(&mut self, tick: Tick, line: Chat) -> Result<()> {
        let Some(timeline) = &mut self.timeline else { return Ok(()) };
        let (subject, text) = (self.labels.player(line.player).to_owned(), format!("types: {}", line.text));
        let sentence = Sentence { subject, text, detail: String::new(), tone: Tone::Plain };
        Ok(timeline.write_sentence(tick, sentence, &mut self.out)?)
    }

    /// Writes to standard error, in its place among the results if the two go to one terminal.
    fn note(&mut self, line: impl std::fmt::Display) -> std::io::Result<()> {
        std::io::Write::flush(&mut self.out)?;
        output::note(line);
        Ok(())
    }
}
