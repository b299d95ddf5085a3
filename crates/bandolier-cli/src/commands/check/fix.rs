//! `check --fix`: the only code that writes to an item file.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bandolier::items::{Diagnostic, Loader, Repair};
use tempfile::NamedTempFile;

/// One fix can uncover another, as in `Range = 2,5`. This bounds the work on a file that has thousands.
const MOST_PASSES: usize = 100;

pub(super) fn certain_repair(diagnostic: &Diagnostic) -> Option<&Repair> {
    diagnostic.repairs.iter().find(|repair| repair.is_certain)
}

/// Applies the repairs that have one meaning, and returns how many there were. No other byte changes.
pub(super) fn file(loader: Loader, path: &Path) -> Result<usize> {
    let bytes = fs::read(path)?;
    let mut text = bandolier_dat::decode(&bytes).into_owned();
    if encoded_like(&bytes, &text) != bytes {
        bail!("it is not valid UTF-8 or UTF-16, and its other letters would be lost; save it as UTF-8 first");
    }
    let mut applied = 0;
    for _ in 0..MOST_PASSES {
        match apply(&loader.inspect(path, &text).diagnostics, &mut text) {
            0 => break,
            count => applied += count,
        }
    }
    if applied > 0 {
        replace(path, &encoded_like(&bytes, &text))?;
    }
    Ok(applied)
}

/// From the end, so that the spans stay true. Of two repairs that touch, one waits for the next pass.
fn apply(diagnostics: &[Diagnostic], text: &mut String) -> usize {
    let mut repairs: Vec<_> = diagnostics.iter().filter_map(certain_repair).collect();
    repairs.sort_by_key(|repair| repair.span.start);
    let (mut untouched, mut count) = (text.len() + 1, 0);
    for repair in repairs.into_iter().rev() {
        if repair.span.end < untouched {
            text.replace_range(repair.span.clone(), &repair.text);
            (untouched, count) = (repair.span.start, count + 1);
        }
    }
    count
}

/// `text` in the encoding of `original`, with its byte order mark.
fn encoded_like(original: &[u8], text: &str) -> Vec<u8> {
    let units = || [0xfeff].into_iter().chain(text.encode_utf16());
    match original {
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.as_bytes().to_vec(),
    }
}

/// By renaming, so that a full disk or a crash leaves the old file whole. A link keeps pointing at the file.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = path.canonicalize()?;
    let permissions = path.metadata()?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut draft = NamedTempFile::new_in(path.parent().context("it is in no folder")?)?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(permissions)?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
