//! Events as aligned lines for a terminal.

use std::io::{self, Write};
use std::time::SystemTime;

use anstream::{AutoStream, ColorChoice};
use bandolier::Tick;
use clap::builder::styling::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::labels::Labels;
use super::sentence::{Sentence, Tone};
use crate::output::printable;

/// The column of subjects fits most item names, and grows only so far for a long label.
const SUBJECT_WIDTHS: (usize, usize) = (16, 24);
const TEXT_WIDTH: usize = 30;

/// Writes to standard output's taste: in colour only if that is a terminal.
pub(crate) struct Timeline {
    verbose: bool,
    coloured: bool,
    subject_width: usize,
    last_shown: Option<Tick>,
    folded: usize,
    time_of_day: Option<SystemTime>,
}

impl Timeline {
    /// Unless `verbose`, bookkeeping is counted and not shown.
    pub(crate) fn new(labels: &Labels, verbose: bool) -> Self {
        let widest = labels.all().map(|label| printable(label).width()).max().unwrap_or(0);
        Self {
            verbose,
            coloured: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            subject_width: widest.clamp(SUBJECT_WIDTHS.0, SUBJECT_WIDTHS.1),
            last_shown: None,
            folded: 0,
            time_of_day: None,
        }
    }

    /// Shown for the lines that follow, in place of the time into the match.
    pub(crate) fn set_time_of_day(&mut self, time: Option<SystemTime>) {
        self.time_of_day = time;
    }

    /// How many events were not shown.
    pub(crate) fn folded(&self) -> usize {
        self.folded
    }

    pub(crate) fn write_sentence(&mut self, tick: Tick, sentence: Sentence, out: &mut impl Write) -> io::Result<()> {
        let Sentence { subject, text, detail, tone } = sentence;
        if tone == Tone::Minor && !self.verbose {
            self.folded += 1;
            return Ok(());
        }
        let (dim, style) = (self.style(Tone::Minor), self.style(tone));
        let time = self.time_of_day.map(|time| humantime::format_rfc3339_seconds(time).to_string());
        let (time, width) = time.map_or_else(|| (format!("{:7.2} s", tick.seconds()), 9), |time| (time, 20));
        if self.last_shown.is_none() {
            writeln!(out, "{dim}{:>width$} {:>6}{dim:#}", "time", "tick")?;
        }
        let is_new_tick = self.last_shown.replace(tick) != Some(tick);
        let when = if is_new_tick { format!("{time} {:6}", tick.0) } else { " ".repeat(width + 7) };
        let subject = padded(&subject, self.subject_width);
        if detail.is_empty() {
            return writeln!(out, "{dim}{when}{dim:#}  {style}{subject}  {}{style:#}", printable(&text));
        }
        let (text, detail) = (padded(&text, TEXT_WIDTH), printable(&detail));
        writeln!(out, "{dim}{when}{dim:#}  {style}{subject}  {text}{style:#}  {dim}{detail}{dim:#}")
    }

    fn style(&self, tone: Tone) -> Style {
        match tone {
            _ if !self.coloured => Style::new(),
            Tone::Minor => Style::new().dimmed(),
            Tone::Plain => Style::new(),
            Tone::Refusal => AnsiColor::Magenta.on_default(),
            Tone::Blast => AnsiColor::Yellow.on_default().bold(),
            Tone::Harm => AnsiColor::Red.on_default(),
            Tone::Loss => AnsiColor::Red.on_default().bold(),
        }
    }
}

fn padded(text: &str, width: usize) -> String {
    let text = printable(text);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}
