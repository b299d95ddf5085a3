//! Files that a command is asked to write.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};

/// Parses the path of a file to write. It refuses to replace a file of another type, because whoever takes the option
/// for a plain flag puts their input there.
pub(crate) fn parser(extension: &'static str) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        if !path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)) && holds_other_text(&path) {
            return Err(format!("this would overwrite a file that is not .{extension}: name the file to write"));
        }
        Ok(path)
    })
}

/// Whether a file has something in it other than markup, such as an earlier picture or page.
fn holds_other_text(path: &Path) -> bool {
    let mut first = [0];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok() && first != *b"<"
}

pub(crate) fn write(path: &Path, page: &impl askama::Template) -> Result<()> {
    fs::write(path, page.render()?).with_context(|| format!("can't write {}", path.display()))
}
