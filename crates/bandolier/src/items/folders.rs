//! Finds item files on disk. This is the only I/O in the crate, and the rules never call it.

pub(super) mod listing;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};

use self::listing::{Listing, is_item_file_name};
use super::builder::Builder;
use super::diagnostic::quoted;
use super::load::{self, fault};
use super::source::{ENGLISH, SourceFile, VOCABULARY, unreadable};
use super::{Diagnostic, ItemSource, Severity};

/// Stops a search that was pointed at a whole disk.
const MAX_FOLDERS: usize = 200_000;

/// Its sets hold real paths, with the links among their folders resolved.
pub(super) struct Search {
    pub(super) builder: Builder,
    named_files: BTreeSet<PathBuf>,
    seen_folders: BTreeSet<PathBuf>,
    seen_files: BTreeSet<PathBuf>,
}

fn real_path(file: &Path) -> PathBuf {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned()).join(file.file_name().unwrap_or_default())
}

/// The first few kilobytes of a file that is too large to be an item's.
fn start_of(path: &Path) -> String {
    let mut bytes = Vec::new();
    // A file that can't be read has no start.
    _ = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut bytes));
    bandolier_dat::decode(&bytes).into_owned()
}

impl Search {
    /// Reads the vocabularies in and above `paths`, so that each holds for all of them.
    pub(super) fn new(builder: Builder, paths: &[PathBuf]) -> Self {
        let named_files = paths.iter().filter(|path| !path.is_dir()).map(|path| real_path(path)).collect();
        let mut search = Self { builder, named_files, seen_folders: BTreeSet::new(), seen_files: BTreeSet::new() };
        let real_paths: Vec<_> =
            paths.iter().map(|path| path.canonicalize().unwrap_or_else(|_| real_path(path))).collect();
        for folder in BTreeSet::from_iter(real_paths.iter().flat_map(|path| path.ancestors())) {
            let path = folder.join(VOCABULARY);
            if path.is_file() && search.vocabulary(&path).is_break() {
                break;
            }
        }
        search
    }

    /// Loads a file, or a folder with all that is under it. Breaks at a limit.
    pub(super) fn path(&mut self, path: &Path) -> ControlFlow<()> {
        if path.is_dir() { self.tree(path) } else { self.named_file(path) }
    }

    fn vocabulary(&mut self, path: &Path) -> ControlFlow<()> {
        if let Some(source) = self.read(path, real_path(path), None)? {
            self.builder.add(source);
        }
        Continue(())
    }

    fn tree(&mut self, root: &Path) -> ControlFlow<()> {
        let shown = root.display().to_string();
        let mut pending = vec![root.to_owned()];
        let mut has_files = false;
        while let Some(folder) = pending.pop() {
            let real_folder = folder.canonicalize().unwrap_or_else(|_| folder.clone());
            if !self.seen_folders.insert(real_folder.clone()) {
                has_files |= folder == root;
                continue;
            }
            if self.seen_folders.len() > MAX_FOLDERS {
                let cause = format!("the search stopped at its limit of {MAX_FOLDERS} folders");
                let fix = "name the folder that holds the items";
                self.builder.report([Diagnostic::error(&shown, "over-limit", cause, fix)]);
                return Break(());
            }
            match Listing::read(&folder, real_folder) {
                Ok(listing) => {
                    has_files |= listing.files.iter().any(|file| is_item_file_name(file));
                    self.folder(&listing)?;
                    pending.extend(listing.folders.into_iter().rev());
                }
                Err(error) => self.builder.report([unreadable(&folder, &error)]),
            }
        }
        if !has_files {
            let (cause, fix) =
                ("there are no item files here", "put each item in its own folder, like `Frag/Frag.dat`");
            self.builder.report([Diagnostic::warning(&shown, "no-items", cause, fix)]);
        }
        Continue(())
    }

    fn folder(&mut self, listing: &Listing) -> ControlFlow<()> {
        for (path, error) in &listing.unreadable {
            // Without an extension it may have been a folder of items, or anything else.
            let severity = if is_item_file_name(path) { Severity::Error } else { Severity::Warning };
            self.builder.report([Diagnostic { severity, ..unreadable(path, error) }]);
        }
        if let Some(path) = listing.files.iter().find(|file| file.ends_with(VOCABULARY)) {
            self.vocabulary(path)?;
        }
        let (items, english) = (listing.item_files(), listing.file(ENGLISH));
        for path in &items {
            if let Some(source) = self.read(path, listing.real_path_of(path), english)? {
                self.builder.add(source);
            }
        }
        for path in &listing.files {
            let is_stray = if items.is_empty() {
                is_item_file_name(path) || listing.is_named_after_folder(path)
            } else {
                is_item_file_name(path) && english != Some(path) && items.binary_search(&path.as_path()).is_err()
            };
            if is_stray && !self.named_files.contains(&listing.real_path_of(path)) {
                self.stray_file(path, listing, items.first().copied())?;
            }
        }
        Continue(())
    }

    /// Reports a file that its name keeps from loading. Translations and art pass in silence.
    fn stray_file(&mut self, path: &Path, listing: &Listing, item: Option<&Path>) -> ControlFlow<()> {
        let is_suspect = item.is_none() && is_item_file_name(path);
        if !is_suspect
            && !SourceFile::read(path).is_ok_and(|file| load::is_meant_as_item(&file, self.builder.vocabulary()))
        {
            return Continue(());
        }
        let Some(source) = self.read(path, listing.real_path_of(path), None)? else { return Continue(()) };
        let (folder, stem) = (listing.name(), source.file.file_name().split('.').next().unwrap_or_default());
        let usual = quoted(&format!("{folder}.dat"));
        let (reason, fix) = match item.and_then(Path::file_name) {
            Some(item) => (
                format!("this folder's item is {}", quoted(&item.to_string_lossy())),
                "give it a folder of its own".into(),
            ),
            None if stem == folder => ("an item file's name ends in `.dat`".into(), format!("rename it {usual}")),
            None => (
                format!("an item file is named after its folder, {}", quoted(&folder)),
                format!("rename it {usual}, or move it to a folder {}", quoted(stem)),
            ),
        };
        self.builder.add_stray(&source, fault("misnamed-file", format!("this is not loaded, because {reason}"), fix));
        Continue(())
    }

    /// A file that the caller named is loaded whatever its folder is called, unless it is display text or TOML.
    fn named_file(&mut self, path: &Path) -> ControlFlow<()> {
        if path.ends_with(VOCABULARY) {
            return self.vocabulary(path);
        }
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let (cause, fix) =
                ("a TOML file is a scenario or rules, and not an item", "name a `.dat` file or a folder");
            self.builder.report([Diagnostic::error(&path.display().to_string(), "unreadable", cause, fix)]);
            return Continue(());
        }
        let english = Some(path.with_file_name(ENGLISH)).filter(|english| english != path && english.is_file());
        match self.read(path, real_path(path), english.as_deref())? {
            Some(source) if load::is_display_text(&source.file, self.builder.vocabulary()) => {
                self.builder.report(source.check_syntax())
            }
            Some(source) => self.builder.add(source),
            None => {}
        }
        Continue(())
    }

    fn read(&mut self, path: &Path, real_path: PathBuf, english: Option<&Path>) -> ControlFlow<(), Option<ItemSource>> {
        if !self.seen_files.insert(real_path.clone()) {
            return Continue(None);
        }
        let mut file = match SourceFile::read(path) {
            Ok(file) if !load::is_foreign(&file, self.builder.vocabulary()) => file,
            Err(error) if error.code != "over-limit" || !load::has_other_syntax(&start_of(path)) => {
                self.builder.report([*error]);
                return Continue(None);
            }
            _ => {
                self.builder.other_assets += 1;
                return Continue(None);
            }
        };
        if file.folder_name().is_none() && file.file_name().eq_ignore_ascii_case("Asset.dat") {
            // The item takes its folder's name, which `./Asset.dat` doesn't show.
            file.path = real_path.display().to_string();
        }
        let read = |path: &Path| SourceFile::read(path).map_err(|error| self.builder.report([*error])).ok();
        let source = ItemSource { file, english: english.and_then(read) };
        if self.builder.admits(&source) { Continue(Some(source)) } else { Break(()) }
    }
}
