//! `--rules`, which every command that runs the rules takes.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use bandolier::Rules;
use bandolier_dat::pasted_character_hint;

use crate::text_file;

const MAX_FILE_BYTES: usize = 1 << 20;

/// Add it to a command with `#[command(flatten)]`.
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct RulesArgs {
    /// The rule set: `standard`, `classic` or a TOML file
    #[arg(long, value_name = "RULES")]
    rules: Option<PathBuf>,
}

impl RulesArgs {
    /// The rules that were asked for, or else the standard ones.
    pub(crate) fn load(&self) -> Result<Rules> {
        self.load_or(&Rules::standard())
    }

    /// The rules file, unless a preset or nothing was asked for.
    pub(crate) fn file(&self) -> Option<&PathBuf> {
        self.rules.as_ref().filter(|path| path.to_str().and_then(Rules::preset).is_none())
    }

    /// The rules that were asked for, if any were.
    pub(crate) fn given(&self) -> Result<Option<Rules>> {
        self.rules.as_ref().map(|_| self.load()).transpose()
    }

    /// The rules that were asked for, or else those of a scenario or a map.
    pub(crate) fn load_or(&self, otherwise: &Rules) -> Result<Rules> {
        let Some(path) = &self.rules else { return Ok(otherwise.clone()) };
        if let Some(preset) = path.to_str().and_then(Rules::preset) {
            return Ok(preset);
        }
        let shown = path.display();
        ensure!(path.exists(), "`--rules` takes `standard`, `classic` or a TOML file, and there is no file {shown}");
        let text = text_file::read(path, MAX_FILE_BYTES)?;
        Rules::from_toml(&text).map_err(|error| {
            let hint = pasted_character_hint(text.lines().nth(error.line - 1).unwrap_or_default());
            anyhow!("{shown}:{}: {}{hint}", error.line, error.message)
        })
    }
}

/// Such as `classic rules`, or `standard rules with pvp = false`.
pub(crate) fn describe(rules: &Rules) -> String {
    let own = rules.to_toml();
    let changes_from = |preset: Rules| {
        let preset = preset.to_toml();
        Vec::from_iter(own.lines().filter(|line| !preset.lines().any(|usual| usual == *line)))
    };
    let (standard, classic) = (changes_from(Rules::standard()), changes_from(Rules::classic()));
    let (name, changes) = if classic.len() < standard.len() { ("classic", classic) } else { ("standard", standard) };
    if changes.is_empty() { format!("{name} rules") } else { format!("{name} rules with {}", changes.join(", ")) }
}
