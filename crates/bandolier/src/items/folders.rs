//! Finds item files on disk. This is the only I/O in the crate, and the rules never call it.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};
use std::{fs, io};

use bandolier_dat::keys_match;

use super::catalog::Builder;
use super::source::{ENGLISH, SourceFile, unreadable};
use super::{Catalog, Diagnostic, ItemSource, load};

/// Stops a search that was pointed at a whole disk.
const MAX_FOLDERS: usize = 200_000;

impl Catalog {
    /// Loads item files, and folders with all that is under them. What can't be loaded is reported and left out.
    ///
    /// Paths are taken in the order given and folders in the order of their names, so the same files always get the
    /// same ids. Links are followed, and nothing is read twice.
    pub fn load(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> (Self, Vec<Diagnostic>) {
        let mut search = Search::default();
        let _stopped_at_limit = paths.into_iter().try_for_each(|path| search.path(path.as_ref()));
        search.builder.finish()
    }
}

#[derive(Default)]
struct Search {
    builder: Builder,
    /// Real paths, with links resolved.
    seen_folders: BTreeSet<PathBuf>,
    seen_files: BTreeSet<PathBuf>,
}

/// What is directly in one folder, sorted.
struct Listing {
    real_path: PathBuf,
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Search {
    fn path(&mut self, path: &Path) -> ControlFlow<()> {
        if !path.is_dir() {
            return self.named_file(path);
        }
        let mut pending = vec![path.to_owned()];
        let mut has_files = false;
        while let Some(folder) = pending.pop() {
            if self.seen_folders.len() == MAX_FOLDERS {
                let cause = format!("the search stopped at its limit of {MAX_FOLDERS} folders");
                let fix = "name the folder that holds the items";
                self.builder.report([Diagnostic::error(&path.display().to_string(), "over-limit", cause, fix)]);
                return Break(());
            }
            match Listing::read(&folder) {
                Ok(listing) if self.seen_folders.insert(listing.real_path.clone()) => {
                    has_files |= listing.dat_files().chain(listing.with_extension("asset")).next().is_some();
                    self.folder(&listing)?;
                    pending.extend(listing.folders.into_iter().rev());
                }
                Ok(_) => has_files |= folder == path,
                Err(error) => self.builder.report([unreadable(&folder, &error)]),
            }
        }
        if !has_files {
            let (cause, fix) =
                ("there are no item files here", "put each item in its own folder, like `Frag/Frag.dat`");
            self.builder.report([Diagnostic::warning(&path.display().to_string(), "no-items", cause, fix)]);
        }
        Continue(())
    }

    fn folder(&mut self, listing: &Listing) -> ControlFlow<()> {
        let items = listing.item_files();
        for path in &items {
            if let Some(source) = self.read(path, &listing.real_path, listing.file(ENGLISH))? {
                self.builder.add(source);
            }
        }
        if items.is_empty() {
            for path in listing.dat_files() {
                if let Some(source) = self.read(path, &listing.real_path, None)? {
                    self.builder.add_stray(&source, &listing.name());
                }
            }
        }
        Continue(())
    }

    /// A file that the caller named is loaded whatever its folder is called, unless it is display text.
    fn named_file(&mut self, path: &Path) -> ControlFlow<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let real_folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let english = Some(path.with_file_name(ENGLISH)).filter(|english| english != path && english.is_file());
        match self.read(path, &real_folder, english.as_deref())? {
            Some(source) if load::is_display_text(&source.file) => self.builder.report(source.check_syntax()),
            Some(source) => self.builder.add(source),
            None => {}
        }
        Continue(())
    }

    fn read(&mut self, path: &Path, real_folder: &Path, english: Option<&Path>) -> ControlFlow<(), Option<ItemSource>> {
        let real_path = real_folder.join(path.file_name().unwrap_or_default());
        if !self.seen_files.insert(real_path.clone()) {
            return Continue(None);
        }
        let mut read = |path: &Path| SourceFile::read(path).map_err(|error| self.builder.report([*error])).ok();
        let Some(mut file) = read(path) else { return Continue(None) };
        if file.folder_name().is_none() && file.file_name().eq_ignore_ascii_case("Asset.dat") {
            // The item takes its folder's name, which `./Asset.dat` doesn't show.
            file.path = real_path.display().to_string();
        }
        let source = ItemSource { file, english: english.and_then(read) };
        if self.builder.admits(&source) { Continue(Some(source)) } else { Break(()) }
    }
}

impl Listing {
    fn read(folder: &Path) -> io::Result<Self> {
        let mut listing = Self { real_path: folder.canonicalize()?, files: Vec::new(), folders: Vec::new() };
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            let kind =
                if kind.is_symlink() { fs::metadata(&path).map_or(kind, |target| target.file_type()) } else { kind };
            // Pipes and devices are left out, as reading one may never end. A broken link stays, to be reported.
            if kind.is_dir() {
                listing.folders.push(path);
            } else if kind.is_file() || kind.is_symlink() {
                listing.files.push(path);
            }
        }
        listing.files.sort();
        listing.folders.sort();
        Ok(listing)
    }

    /// The name by which the folder was reached, which for a link is not its target's.
    fn name(&self) -> String {
        let as_reached = self.files.first().and_then(|file| file.parent()?.file_name());
        as_reached.or(self.real_path.file_name()).unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The file called `name`, or failing that one that differs only in letter case.
    fn file(&self, name: &str) -> Option<&Path> {
        let named = |same: fn(&str, &str) -> bool| {
            self.files.iter().find(|file| file.file_name().is_some_and(|found| same(&found.to_string_lossy(), name)))
        };
        named(str::eq).or_else(|| named(keys_match)).map(PathBuf::as_path)
    }

    fn with_extension(&self, wanted: &str) -> impl Iterator<Item = &Path> {
        let matches = move |file: &&Path| file.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
        self.files.iter().map(PathBuf::as_path).filter(matches)
    }

    /// Includes `Frag.dat.txt`: Notepad adds `.txt` to a name, and Explorer then hides it.
    fn dat_files(&self) -> impl Iterator<Item = &Path> {
        let is_hidden_dat = |path: &&Path| path.with_extension("").extension().is_some_and(|inner| inner == "dat");
        self.with_extension("dat").chain(self.with_extension("txt").filter(is_hidden_dat))
    }

    fn item_files(&self) -> Vec<&Path> {
        let name = self.name();
        let real_name = self.real_path.file_name().unwrap_or_default().to_string_lossy();
        let candidates =
            [format!("{name}.asset"), format!("{name}.dat"), "Asset.dat".to_owned(), format!("{real_name}.dat")];
        match candidates.iter().find_map(|candidate| self.file(candidate)) {
            Some(only) => vec![only],
            None => self.with_extension("asset").collect(),
        }
    }
}
