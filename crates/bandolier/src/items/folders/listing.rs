//! What is directly in one folder, and which of its files are items.

use std::path::{Path, PathBuf};
use std::{fs, io};

use bandolier_dat::keys_match;

/// Each list is sorted.
pub(in crate::items) struct Listing {
    path: PathBuf,
    real_path: PathBuf,
    pub(in crate::items) files: Vec<PathBuf>,
    pub(in crate::items) folders: Vec<PathBuf>,
    /// Broken links, pipes and devices that may have been meant to hold items.
    pub(super) unreadable: Vec<(PathBuf, io::Error)>,
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted))
}

/// Includes `Frag.dat.txt`: Notepad adds `.txt` to a name, and Explorer then hides it.
pub(in crate::items) fn is_item_file_name(path: &Path) -> bool {
    let name = if has_extension(path, "txt") { Path::new(path.file_stem().unwrap_or_default()) } else { path };
    has_extension(name, "dat") || has_extension(name, "asset")
}

impl Listing {
    pub(in crate::items) fn read(path: &Path, real_path: PathBuf) -> io::Result<Self> {
        let (files, folders, unreadable) = Default::default();
        let mut listing = Self { path: path.to_owned(), real_path, files, folders, unreadable };
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            match if kind.is_symlink() { fs::metadata(&path).map(|target| target.file_type()) } else { Ok(kind) } {
                Ok(kind) if kind.is_dir() => listing.folders.push(path),
                Ok(kind) if kind.is_file() => listing.files.push(path),
                // Reading a pipe or a device may never end.
                Ok(_) if is_item_file_name(&path) => {
                    listing.unreadable.push((path, io::Error::other("it is not an ordinary file")));
                }
                Err(error) if is_item_file_name(&path) || path.extension().is_none() => {
                    listing.unreadable.push((path, error));
                }
                _ => {}
            }
        }
        listing.files.sort();
        listing.folders.sort();
        listing.unreadable.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(listing)
    }

    /// The name by which the folder was reached, which for a link is not its target's.
    pub(super) fn name(&self) -> String {
        self.path.file_name().or(self.real_path.file_name()).unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn real_path_of(&self, file: &Path) -> PathBuf {
        self.real_path.join(file.file_name().unwrap_or_default())
    }

    /// The file called `name`, or failing that one that differs only in letter case.
    pub(super) fn file(&self, name: &str) -> Option<&Path> {
        let named = |same: fn(&str, &str) -> bool| {
            self.files.iter().find(|file| file.file_name().is_some_and(|found| same(&found.to_string_lossy(), name)))
        };
        named(str::eq).or_else(|| named(keys_match)).map(PathBuf::as_path)
    }

    /// The files that are loaded.
    pub(super) fn item_files(&self) -> Vec<&Path> {
        let name = self.name();
        let real_name = self.real_path.file_name().unwrap_or_default().to_string_lossy();
        let candidates =
            [format!("{name}.asset"), format!("{name}.dat"), "Asset.dat".to_owned(), format!("{real_name}.dat")];
        match candidates.iter().find_map(|candidate| self.file(candidate)) {
            Some(only) => vec![only],
            None => self.files.iter().map(PathBuf::as_path).filter(|file| has_extension(file, "asset")).collect(),
        }
    }

    /// With any extension, or none.
    pub(super) fn is_named_after_folder(&self, file: &Path) -> bool {
        file.file_prefix().is_some_and(|it| keys_match(&it.to_string_lossy(), &self.name()))
    }
}
