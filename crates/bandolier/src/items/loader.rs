//! Loading item files from disk, with options; and checking one file as an editor has it.

use std::path::Path;

use super::builder::Builder;
use super::folders::Search;
use super::source::SourceFile;
use super::{Catalog, Diagnostic, ItemDef, KeyHelp, load};

impl Catalog {
    /// Loads item files, and folders with all that is under them. What can't be loaded is reported and left out.
    ///
    /// Paths are taken in the order given and folders in the order of their names, so the same files always get the
    /// same ids. Links are followed, and no folder is read twice. A [`Loader`] has more options.
    pub fn load(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> (Self, Vec<Diagnostic>) {
        let Loaded { catalog, diagnostics, .. } = Loader::new().load(paths);
        (catalog, diagnostics)
    }
}

/// How to read item files.
///
/// ```no_run
/// # use bandolier::items::Loader;
/// let loaded = Loader::new().overrides(true).load(["Items", "Mods/Heavier_Grenades"]);
/// println!("{} items, {} diagnostics", loaded.catalog.len(), loaded.diagnostics.len());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Loader {
    unturned: bool,
    overrides: bool,
}

/// What [`Loader::load`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The items that loaded.
    pub catalog: Catalog,
    /// What is wrong with the files.
    pub diagnostics: Vec<Diagnostic>,
    /// How many files were something else: effects, vehicles, translations, Unity's own files and the like.
    pub other_assets: usize,
}

impl Loaded {
    /// The catalog, or the first error. A reload wants all of the files or none: a typo must not retire an item.
    pub fn without_errors(self) -> Result<Catalog, Box<Diagnostic>> {
        let error = self.diagnostics.into_iter().find(Diagnostic::is_error);
        error.map_or(Ok(self.catalog), |error| Err(error.into()))
    }
}

/// What [`Loader::inspect`] found in one file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inspection {
    /// The item, if the file is one and has a valid `Type`, even where an error keeps it from loading.
    pub def: Option<ItemDef>,
    /// What is wrong with it.
    pub diagnostics: Vec<Diagnostic>,
    /// The keys that work on it, whether it has them or not.
    pub keys: Vec<KeyHelp>,
}

impl Loader {
    /// With every option off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also warns of what loads here, but Unturned would refuse or misread: IDs, GUIDs, classes and unknown keys.
    #[must_use]
    pub fn unturned(self, unturned: bool) -> Self {
        Self { unturned, ..self }
    }

    /// Lets an item replace one from an earlier path that has its `ID` or `GUID`. Within one path that is still an error.
    #[must_use]
    pub fn overrides(self, overrides: bool) -> Self {
        Self { overrides, ..self }
    }

    /// As [`Catalog::load`]. A `vocabulary.toml` counts if it is in or above one of the paths.
    pub fn load(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Loaded {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let mut search = Search::new(self.builder(), &paths);
        for path in &paths {
            if self.overrides {
                search.builder.allow_overrides();
            }
            if search.path(path).is_break() {
                break;
            }
        }
        let other_assets = search.builder.other_assets;
        let (catalog, diagnostics) = search.builder.finish();
        Loaded { catalog, diagnostics, other_assets }
    }

    /// Checks `text` as the content of the file at `path`, which need not be saved. The spans of the diagnostics are
    /// in `text`.
    ///
    /// Only the vocabularies above `path` are read from disk, so clashes with other items are not found.
    pub fn inspect(&self, path: impl AsRef<Path>, text: &str) -> Inspection {
        let path = path.as_ref();
        let search = Search::new(self.builder(), &[path.to_owned()]);
        let file = SourceFile { path: path.display().to_string(), text: text.to_owned() };
        load::inspect(file, &search.builder.context())
    }

    fn builder(&self) -> Builder {
        let mut builder = Builder::default();
        builder.unturned = self.unturned;
        builder
    }
}
