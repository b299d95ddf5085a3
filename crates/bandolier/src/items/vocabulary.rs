//! The keys, types and useables that a game adds, as its `vocabulary.toml` files declare them.
//!
//! Such a file is a source of the catalog like any item file, so it reaches clients and recordings with the items
//! that need it.

use std::collections::{BTreeMap, BTreeSet};

use bandolier_dat::{Lines, pasted_character_hint};
use serde::Deserialize;

use super::Diagnostic;
use super::key_set::KeySet;
use super::source::SourceFile;

/// Of all vocabulary files together, with their paths.
const MAX_BYTES: usize = 256 << 10;
const MAX_FILES: usize = 64;

#[derive(Clone, Debug, Default)]
pub(super) struct Vocabulary {
    useables: BTreeSet<String>,
    common: KeySet<DeclaredKey>,
    /// By name, in lower case.
    types: BTreeMap<String, KeySet<DeclaredKey>>,
    /// The names of the types, as they were written.
    spellings: BTreeSet<String>,
    pub(super) files: usize,
    bytes: usize,
}

#[derive(Clone, Debug)]
pub(super) struct DeclaredKey {
    pub(super) name: String,
    pub(super) meaning: String,
}

/// Each key is given with its meaning.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Declarations {
    useables: Vec<String>,
    keys: BTreeMap<String, String>,
    types: BTreeMap<String, BTreeMap<String, String>>,
}

impl Vocabulary {
    /// Adds what a file declares, or nothing if it has an error.
    pub(super) fn add(&mut self, file: &SourceFile) -> Result<(), Box<Diagnostic>> {
        let bytes = self.bytes + file.path.len() + file.text.len();
        if bytes > MAX_BYTES || self.files == MAX_FILES {
            let cause = format!("this is past the limit of {MAX_FILES} vocabularies or {} KiB", MAX_BYTES >> 10);
            return Err(Diagnostic::error(&file.path, "over-limit", cause, "write a family of keys as `Name_*`").into());
        }
        let Declarations { useables, keys, types } =
            toml::from_str(&file.text).map_err(|error| invalid(file, &error))?;
        (self.bytes, self.files) = (bytes, self.files + 1);
        self.useables.extend(useables);
        declare(&mut self.common, keys);
        for (name, keys) in types {
            declare(self.types.entry(name.to_lowercase()).or_default(), keys);
            self.spellings.insert(name);
        }
        Ok(())
    }

    pub(super) fn useables(&self) -> impl Iterator<Item = &str> {
        self.useables.iter().map(String::as_str)
    }

    pub(super) fn types(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(String::as_str)
    }

    pub(super) fn has_type(&self, type_name: &str) -> bool {
        self.types.contains_key(&type_name.to_lowercase())
    }

    /// The declaration of `key`, if it holds for this type.
    pub(super) fn key(&self, type_name: &str, key: &str) -> Option<&DeclaredKey> {
        self.sets_of(type_name).find_map(|set| set.matches(key).first().copied())
    }

    pub(super) fn keys_of(&self, type_name: &str) -> impl Iterator<Item = &DeclaredKey> + use<'_> {
        self.sets_of(type_name).flat_map(KeySet::values)
    }

    /// The types that `key` is declared for, one by one.
    pub(super) fn types_with(&self, key: &str) -> impl Iterator<Item = &str> {
        self.types().filter(move |name| self.key(name, key).is_some())
    }

    fn sets_of(&self, type_name: &str) -> impl Iterator<Item = &KeySet<DeclaredKey>> + use<'_> {
        self.types.get(&type_name.to_lowercase()).into_iter().chain([&self.common])
    }
}

fn declare(set: &mut KeySet<DeclaredKey>, keys: BTreeMap<String, String>) {
    for (name, meaning) in keys {
        set.entry(&name.clone(), || DeclaredKey { name, meaning });
    }
}

fn invalid(file: &SourceFile, error: &toml::de::Error) -> Diagnostic {
    let (lines, at) = (Lines::new(&file.text), error.span().map_or(0, |span| span.start));
    let hint = pasted_character_hint(&file.text[lines.span_around(at)]);
    let cause = format!("this vocabulary is not read: {}{hint}", error.message());
    let fix = "write `useables = [\"Name\"]`, and `Key = \"its meaning\"` under `[keys]` or `[types.Name]`";
    Diagnostic { line: lines.line_of(at), ..Diagnostic::error(&file.path, "bad-vocabulary", cause, fix) }
}
