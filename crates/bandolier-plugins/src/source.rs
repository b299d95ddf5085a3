//! Plugins' files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bandolier_dat::printable;

const MAX_FILE_BYTES: u64 = 512 << 10;
const MAX_PLUGINS: usize = 200;

/// One plugin's code and settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) name: String,
    /// Or why the file can't be read.
    pub(crate) code: Result<String, String>,
    pub(crate) settings: Result<String, String>,
}

/// Why plugins can't be started at all. A plugin's own faults are only logged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PluginError {
    /// The folder can't be listed, or has too many plugins.
    #[error("can't read the plugins in {}: {cause}", printable(&path.to_string_lossy()))]
    #[non_exhaustive]
    Folder {
        /// The folder.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A settings file has a mistake, or a plugin with `on_error = "refuse"` doesn't load. It names the file and line.
    #[error("{0}")]
    Required(String),
}

impl Source {
    /// A plugin with no settings. Its name keys its store, and errors call it `NAME.luau`.
    pub fn new(name: &str, code: &str) -> Self {
        Self { name: name.to_owned(), code: Ok(code.to_owned()), settings: Ok(String::new()) }
    }

    /// The same plugin, with this text for its `NAME.toml`.
    #[must_use]
    pub fn with_settings(self, toml: &str) -> Self {
        Self { settings: Ok(toml.to_owned()), ..self }
    }

    /// Each `.luau` file in a folder, with the `.toml` file of the same name. Hidden files and `.d.luau` are left out.
    ///
    /// # Errors
    ///
    /// If the folder can't be listed, or has more than 200. A file that can't be read is a plugin that doesn't load.
    pub fn read_folder(folder: &Path) -> Result<Vec<Self>, PluginError> {
        let error = |cause| PluginError::Folder { path: folder.to_owned(), cause };
        if folder.is_file() {
            return Err(error(io::Error::new(
                io::ErrorKind::NotADirectory,
                "it is a file: name the folder that it is in",
            )));
        }
        let files = files_in(folder).map_err(error)?;
        let mut sources = Vec::new();
        for path in &files {
            let Some(name) = stem(path, "luau").filter(|name| !name.ends_with(".d")) else { continue };
            if sources.len() == MAX_PLUGINS {
                return Err(error(io::Error::other(format!("there are more than {MAX_PLUGINS}"))));
            }
            let settings = files.iter().find(|file| stem(file, "toml").as_ref() == Some(&name));
            sources.push(Self { name, code: read(path), settings: settings.map_or(Ok(String::new()), |it| read(it)) });
        }
        Ok(sources)
    }

    /// A warning for each file in a folder that looks meant for a plugin, and that [`read_folder`](Self::read_folder)
    /// leaves out: `kits.lua`, `kits.luau.txt`, or settings with no plugin.
    pub fn stray_files(folder: &Path) -> Vec<String> {
        let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
        files.sort();
        let plugins: BTreeSet<_> = files.iter().filter_map(|path| stem(path, "luau")).collect();
        let warning = |path: &PathBuf| {
            let file = printable(&path.file_name()?.to_string_lossy()).into_owned();
            if stem(path, "lua").is_some() || stem(path, "txt").is_some_and(|name| name.ends_with(".luau")) {
                return Some(format!("{file} is not run: a plugin's name ends in `.luau`"));
            }
            let name = stem(path, "toml").filter(|name| !plugins.contains(name))?;
            Some(format!("{file} is not used: there is no {}.luau", printable(&name)))
        };
        files.iter().filter_map(warning).collect()
    }

    pub(crate) fn file(&self) -> String {
        format!("{}.luau", printable(&self.name))
    }

    pub(crate) fn settings_file(&self) -> String {
        format!("{}.toml", printable(&self.name))
    }
}

/// Each file's length and time of change, which differ whenever reading the folder again might give something new.
pub(crate) fn stamps(folder: &Path) -> Option<Vec<(PathBuf, u64, Option<SystemTime>)>> {
    let stamp = |path: PathBuf| path.metadata().ok().map(|about| (path, about.len(), about.modified().ok()));
    Some(files_in(folder).ok()?.into_iter().filter_map(stamp).collect())
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| stem(path, "luau").or(stem(path, "toml")).is_some() && path.is_file());
    files.sort();
    Ok(files)
}

/// The name of a file that has this extension and is not hidden, as an editor's lock file is.
fn stem(path: &Path, extension: &str) -> Option<String> {
    let stem = path.file_stem()?.to_string_lossy();
    (path.extension()?.eq_ignore_ascii_case(extension) && !stem.starts_with('.')).then(|| stem.into_owned())
}

/// UTF-8, or what a byte order mark says.
fn read(path: &Path) -> Result<String, String> {
    let (name, mut bytes) = (path.file_name().unwrap_or_default().to_string_lossy(), Vec::new());
    let name = printable(&name);
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("{name}: {error}"))? as u64 > MAX_FILE_BYTES {
        return Err(format!("{name}: it is over the limit of {} KiB", MAX_FILE_BYTES >> 10));
    }
    let text = bandolier_dat::decode(&bytes);
    match text.lines().position(|line| line.contains(['\0', char::REPLACEMENT_CHARACTER])) {
        Some(index) => Err(format!("{name}:{}: this is not UTF-8 text; save the file as UTF-8", index + 1)),
        None => Ok(text.to_string()),
    }
}
