//! `--rules`, which every command that runs the rules takes.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use bandolier::Rules;
use bandolier_dat::pasted_character_hint;

use crate::text_file;

const MAX_FILE_BYTES: usize = 1 << 20;

/// Add it to a command with `#[command(flatten)]`.
#[derive(clap::Args)]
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

/// `standard`, `classic` or `custom`.
pub(crate) fn name(rules: &Rules) -> &'static str {
    ["standard", "classic"].into_iter().find(|name| Rules::preset(name).as_ref() == Some(rules)).unwrap_or("custom")
}
