//! The exit status: 0 done, 1 the input has errors, 2 bad usage.
//!
//! A command returns `anyhow::Result<()>`. Any error is printed and gives 1; a `clap::Error` gives 2.

use std::fmt;
use std::process::ExitCode;

use bandolier::items::FindError;

use crate::item_args::WHERE_ITEMS_COME_FROM;
use crate::output::{self, printable};

/// The input has errors, and the command has already printed them.
#[derive(Debug)]
pub(crate) struct Reported;

impl fmt::Display for Reported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the input has errors")
    }
}

impl std::error::Error for Reported {}

pub(crate) fn status(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        output::note(usage.to_string().trim_end());
        return ExitCode::from(2);
    }
    if !error.is::<Reported>() {
        let message = format!("error: {error:#}");
        message.lines().for_each(|line| output::note(printable(line)));
    }
    if matches!(error.downcast_ref(), Some(FindError::Unknown { suggestions, .. }) if suggestions.is_empty()) {
        output::note(WHERE_ITEMS_COME_FROM);
    }
    ExitCode::FAILURE
}
