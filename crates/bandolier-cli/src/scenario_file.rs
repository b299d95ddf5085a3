//! A scenario or a map as a command gets it, with its mistakes shown on their lines.

use std::io;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Origin, Snippet};
use anyhow::Result;
use bandolier::Rules;
use bandolier::items::Catalog;
use bandolier_world::scenario::{Map, Scenario, ScenarioError, Script};

use crate::exit::Reported;
use crate::output::{self, printable};
use crate::{diagnostics, item_args, text_file};

/// A longer line is named but not shown.
const MAX_SHOWN_BYTES: usize = 1000;

pub(crate) struct ScenarioFile {
    /// Its path, or what it is if it is built in.
    pub(crate) title: String,
    pub(crate) scenario: Scenario,
}

impl ScenarioFile {
    /// Reads a scenario and the level files that it names, and prints the warnings about those.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut file = Self::read_without_level(path)?;
        let warnings = file.scenario.load_level(path.parent().unwrap_or(path));
        if Scenario::of_level_file(path).is_some() {
            // Its map was made up, so there is no line to show.
            for warning in warnings.map_err(|error| anyhow::Error::msg(error.cause))? {
                output::note(format_args!("warning: {}", warning.cause));
            }
        } else {
            for warning in warnings.map_err(|error| file.report(&error))? {
                show(Level::WARNING, &file.title, file.scenario.text(), &warning);
            }
        }
        Ok(file)
    }

    /// A glTF, GLB or OBJ file by itself is a map too.
    pub(crate) fn read_without_level(path: &Path) -> Result<Self> {
        let title = path.display().to_string();
        match Scenario::of_level_file(path) {
            Some(scenario) => Ok(Self { title, scenario }),
            None => Self::parse(title, &text_file::read(path, Scenario::MAX_BYTES)?),
        }
    }

    pub(crate) fn parse(title: String, text: &str) -> Result<Self> {
        let scenario = Scenario::parse(text).map_err(|error| report(&title, text, &error))?;
        Ok(Self { title, scenario })
    }

    pub(crate) fn built_in(title: &str, scenario: Scenario) -> Self {
        Self { title: title.to_owned(), scenario }
    }

    /// Builds the map alone, and prints the warnings about its items.
    pub(crate) fn build_map(&self, catalog: Arc<Catalog>, rules: Rules) -> Result<Map> {
        let map = self.scenario.build_map(catalog, rules).map_err(|error| self.report(&error))?;
        self.warn_about(&map);
        Ok(map)
    }

    /// Builds the map and the players, and prints the warnings about their items.
    pub(crate) fn stage(&self, catalog: Arc<Catalog>, rules: Rules) -> Result<(Map, Script)> {
        let (map, script) = self.scenario.stage(catalog, rules).map_err(|error| self.report(&error))?;
        self.warn_about(&map);
        Ok((map, script))
    }

    fn warn_about(&self, map: &Map) {
        item_args::warn_about(map.game.engine.catalog(), map.items.iter().copied());
        if !map.left_out.is_empty() {
            let (title, items) = (printable(&self.title), map.left_out.join(", "));
            output::note(format_args!(
                "warning: {title} goes without these items, which are missing or unfit: {items}"
            ));
        }
    }

    fn report(&self, error: &ScenarioError) -> Reported {
        report(&self.title, self.scenario.text(), error)
    }
}

fn report(title: &str, text: &str, error: &ScenarioError) -> Reported {
    show(Level::ERROR, title, text, error);
    if error.cause.starts_with("unknown item") && !error.cause.contains("did you mean") {
        output::note(item_args::WHERE_ITEMS_COME_FROM);
    }
    Reported
}

fn show(severity: Level<'_>, title: &str, text: &str, error: &ScenarioError) {
    let (path, heading) = (printable(title), severity.primary_title(&error.cause));
    let line = text.lines().nth(error.line - 1).filter(|line| line.len() <= MAX_SHOWN_BYTES && error.span.end > 0);
    let group = match line {
        Some(line) => {
            let start = line.char_indices().nth(error.column - 1).map_or(line.len(), |(index, _)| index);
            let end = line.floor_char_boundary(start + error.span.len());
            let [before, marked, after] = [&line[..start], &line[start..end], &line[end..]]
                .map(|part| printable(&part.replace('\t', " ")).into_owned());
            let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
            heading
                .element(Snippet::source(before + &marked + &after).line_start(error.line).path(path).annotation(mark))
        }
        None => heading.element(Origin::path(path).line(error.line).char_column(error.column)),
    };
    output::note(diagnostics::renderer_for(&io::stderr()).render(&[group]));
}
