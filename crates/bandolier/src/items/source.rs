//! The text of an item's files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bandolier_dat::{MAX_BYTES, MistakeKind};
use serde::{Deserialize, Serialize};

use super::Diagnostic;

/// The files of one item, as text. Servers send these to their clients, and recordings embed them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemSource {
    pub(super) file: SourceFile,
    pub(super) english: Option<SourceFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SourceFile {
    pub(super) path: String,
    pub(super) text: String,
}

pub(super) const ENGLISH: &str = "English.dat";
pub(super) const VOCABULARY: &str = "vocabulary.toml";

impl ItemSource {
    /// An item file's text. `path` is shown in diagnostics, and its file name is the item's internal name.
    pub fn new(path: impl Into<String>, text: impl AsRef<str>) -> Self {
        Self { file: SourceFile::new(path.into(), text.as_ref().as_bytes()), english: None }
    }

    /// Adds the text of the `English.dat` beside it, which gives the display name and description.
    #[must_use]
    pub fn with_english(self, text: impl AsRef<str>) -> Self {
        let folder = &self.file.path[..self.file.path.len() - self.file.file_name().len()];
        Self { english: Some(SourceFile::new(format!("{folder}{ENGLISH}"), text.as_ref().as_bytes())), ..self }
    }

    /// Reads and decodes one file, without its `English.dat`.
    ///
    /// # Errors
    ///
    /// If the file can't be read or is too large.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Box<Diagnostic>> {
        Ok(Self { file: SourceFile::read(path.as_ref())?, english: None })
    }

    /// The item file's path, as diagnostics show it.
    pub fn path(&self) -> &str {
        &self.file.path
    }

    /// The item file's text.
    pub fn text(&self) -> &str {
        &self.file.text
    }

    /// The text of its `English.dat`.
    pub fn english(&self) -> Option<&str> {
        self.english.as_ref().map(|file| file.text.as_str())
    }

    pub(super) fn is_vocabulary(&self) -> bool {
        self.file.file_name() == VOCABULARY
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &SourceFile> {
        [&self.file].into_iter().chain(&self.english)
    }

    /// The internal name: the file's, or the folder's for an `Asset.dat`.
    pub(super) fn name(&self) -> &str {
        match self.file.folder_name() {
            Some(folder) if self.file.file_name().eq_ignore_ascii_case("Asset.dat") => folder,
            _ => self.file.stem(),
        }
    }
}

impl SourceFile {
    fn new(path: String, bytes: &[u8]) -> Self {
        Self { path, text: bandolier_dat::decode(bytes).into_owned() }
    }

    pub(super) fn read(path: &Path) -> Result<Self, Box<Diagnostic>> {
        let shown = path.display().to_string();
        let mut bytes = Vec::with_capacity(2048);
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, &error))?;
        if bytes.len() > MAX_BYTES {
            let kind = MistakeKind::TooLarge;
            return Err(Diagnostic::error(&shown, kind.code(), kind.to_string(), kind.fix()).into());
        }
        Ok(Self::new(shown, &bytes))
    }

    // A path may come from a server on another system, so both separators count everywhere.
    pub(super) fn parts_from_end(&self) -> impl Iterator<Item = &str> {
        self.path.rsplit(['/', '\\'])
    }

    pub(super) fn file_name(&self) -> &str {
        self.parts_from_end().next().unwrap_or_default()
    }

    pub(super) fn stem(&self) -> &str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    pub(super) fn folder_name(&self) -> Option<&str> {
        self.parts_from_end().nth(1).filter(|name| !matches!(*name, "" | "." | ".."))
    }
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = format!("this can't be read: {error}");
    Diagnostic::error(&path.display().to_string(), "unreadable", cause, "check the path and its permissions")
}
