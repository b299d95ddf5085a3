//! From sources to a [`Catalog`], one file at a time and within the limits.

use std::collections::{BTreeMap, BTreeSet};

use super::diagnostic::shortened;
use super::load::{self, Context, Detail};
use super::update::retired_def;
use super::vocabulary::Vocabulary;
use super::{Catalog, Diagnostic, ItemId, ItemSource, Setting};

impl Catalog {
    /// The most item files that one catalog reads.
    pub const MAX_ITEMS: usize = 65_536;

    /// The most bytes of paths and text that one catalog reads: 32 MiB.
    pub const MAX_BYTES: usize = 32 << 20;

    /// Builds a catalog with no I/O. A source that can't be loaded is reported and left out.
    ///
    /// A source named `vocabulary.toml` declares a game's own keys and types for the sources after it. The sources may
    /// come from a stranger: nothing past [`Self::MAX_ITEMS`] or [`Self::MAX_BYTES`] is read.
    pub fn from_sources(sources: impl IntoIterator<Item = ItemSource>) -> (Self, Vec<Diagnostic>) {
        let mut builder = Builder::default();
        for source in sources {
            if !builder.admits(&source) {
                break;
            }
            builder.add(source);
        }
        builder.finish()
    }

    /// What is wrong with the files of one item. It reads their text again, so call it once for each item in use.
    pub fn warnings(&self, id: ItemId) -> Vec<Diagnostic> {
        let diagnostics = self.read_again(id).map(|loaded| loaded.diagnostics).unwrap_or_default();
        diagnostics.into_iter().map(|diagnostic| Diagnostic { item: Some(id), ..diagnostic }).collect()
    }

    /// Every key that applies to one item, with the value that it ended up with.
    pub fn settings(&self, id: ItemId) -> Vec<Setting> {
        self.read_again(id).map(|loaded| loaded.settings).unwrap_or_default()
    }

    fn read_again(&self, id: ItemId) -> Option<load::Outcome> {
        let context = Context { catalog: self, rivals: ItemId(0)..id, detail: Detail::Everything, unturned: false };
        Some(load::item(self.source(id).filter(|_| !self[id].retired)?, &context))
    }
}

/// A catalog in the making.
#[derive(Default)]
pub(super) struct Builder {
    catalog: Catalog,
    diagnostics: Vec<Diagnostic>,
    files: usize,
    bytes: usize,
    /// So many of the first items give way to a later one with their ID or GUID.
    overridable: u32,
    overridden: BTreeSet<ItemId>,
    pub(super) unturned: bool,
    pub(super) other_assets: usize,
}

impl Builder {
    /// Past this many, only the first error of each file is kept.
    const MAX_DIAGNOSTICS: usize = 10_000;
    const MAX_PATH_BYTES: usize = 4096;

    /// Counts a source against the limits. After a refusal, which is reported, the caller stops.
    pub(super) fn admits(&mut self, source: &ItemSource) -> bool {
        self.files += 1;
        self.bytes += source.files().map(|file| file.path.len() + file.text.len()).sum::<usize>();
        let limit = if self.files > Catalog::MAX_ITEMS {
            format!("{} item files", Catalog::MAX_ITEMS)
        } else if self.bytes > Catalog::MAX_BYTES {
            format!("{} MiB of item files", Catalog::MAX_BYTES >> 20)
        } else if source.files().any(|file| file.path.len() > Self::MAX_PATH_BYTES) {
            format!("{} bytes in a path", Self::MAX_PATH_BYTES)
        } else {
            return true;
        };
        let cause = format!("this is past the limit of {limit}, so neither it nor any later file is loaded");
        self.diagnostics.push(Diagnostic::error(&shortened(source.path()), "over-limit", cause, "load fewer items"));
        false
    }

    /// Lets the items from now on replace those so far.
    pub(super) fn allow_overrides(&mut self) {
        self.overridable = self.catalog.len() as u32;
    }

    pub(super) fn add(&mut self, source: ItemSource) {
        if source.is_vocabulary() {
            if let Err(error) = self.catalog.push_vocabulary(source) {
                self.report([*error]);
            }
            return;
        }
        if let Some(def) = retired_def(&source.file).filter(|def| self.catalog.place_of(def.guid).is_none()) {
            self.catalog.push(def, source);
            return;
        }
        let load::Outcome { def, diagnostics, is_other_asset, .. } = load::item(&source, &self.context());
        self.other_assets += usize::from(is_other_asset);
        let item = def.map(|def| {
            self.overridden.extend(self.catalog.by_guid(def.guid));
            self.overridden.extend(def.legacy_id.and_then(|id| self.catalog.by_legacy_id(id)));
            self.catalog.push(def, source)
        });
        self.report(diagnostics.into_iter().map(|diagnostic| Diagnostic { item, ..diagnostic }));
    }

    /// Reports on a file that is not loaded because of its name.
    pub(super) fn add_stray(&mut self, source: &ItemSource, misnamed: load::Fault) {
        let context = Context { rivals: ItemId(0)..ItemId(0), ..self.context() };
        let outcome = load::stray_file(&source.file, Some(misnamed), &context);
        self.other_assets += usize::from(outcome.is_other_asset);
        self.report(outcome.diagnostics);
    }

    pub(super) fn vocabulary(&self) -> &Vocabulary {
        self.catalog.vocabulary()
    }

    pub(super) fn context(&self) -> Context<'_> {
        let rivals = ItemId(self.overridable)..ItemId(self.catalog.len() as u32);
        Context { catalog: &self.catalog, rivals, detail: self.detail(), unturned: self.unturned }
    }

    fn detail(&self) -> Detail {
        if self.diagnostics.len() < Self::MAX_DIAGNOSTICS { Detail::Everything } else { Detail::FirstError }
    }

    pub(super) fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        let before = self.detail();
        self.diagnostics.extend(diagnostics);
        if let Some(last) = self.diagnostics.last().filter(|_| self.detail() != before) {
            let cause =
                format!("after {} diagnostics, only the first error of each file is listed", Self::MAX_DIAGNOSTICS);
            self.diagnostics.push(Diagnostic::warning(&last.path, "over-limit", cause, "fix these and check again"));
        }
    }

    pub(super) fn finish(self) -> (Catalog, Vec<Diagnostic>) {
        let Self { catalog, mut diagnostics, overridden, .. } = self;
        if overridden.is_empty() {
            return (catalog, diagnostics);
        }
        // Built afresh, as a client will build it from the sources that are left.
        let vocabularies = catalog.sources().iter().filter(|source| source.is_vocabulary());
        let items = catalog.iter().filter(|(id, _)| !overridden.contains(id)).filter_map(|(id, _)| catalog.source(id));
        let (kept, _) = Catalog::from_sources(vocabularies.chain(items).cloned());
        let by_path: BTreeMap<_, _> = kept.iter().filter_map(|(id, _)| Some((kept.source(id)?.path(), id))).collect();
        for diagnostic in &mut diagnostics {
            diagnostic.item = diagnostic.item.and_then(|id| by_path.get(catalog.source(id)?.path()).copied());
        }
        (kept, diagnostics)
    }
}
