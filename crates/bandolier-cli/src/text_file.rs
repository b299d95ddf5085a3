//! Reading a text file that a person wrote.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Reads UTF-8, or what a byte order mark says. A file of more than `max_bytes` is refused without reading the rest.
pub(crate) fn read(path: &Path, max_bytes: usize) -> Result<String> {
    let (shown, mut bytes) = (path.display(), Vec::new());
    let read = File::open(path).and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("can't read {shown}"))?;
    ensure!(bytes.len() <= max_bytes, "{shown} is over the limit of {} KiB", max_bytes >> 10);
    let text = bandolier_dat::decode(&bytes);
    let bad_line = text.lines().position(|line| line.contains(['\0', char::REPLACEMENT_CHARACTER]));
    bad_line.map_or_else(
        || Ok(text.to_string()),
        |index| Err(anyhow::anyhow!("{shown}:{}: this is not UTF-8 text; save the file as UTF-8", index + 1)),
    )
}
