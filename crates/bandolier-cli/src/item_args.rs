//! `--items DIR`, which every command that uses items takes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use bandolier::items::{Catalog, Diagnostic, ItemId, Loaded, Loader};

use crate::diagnostics;

/// What to try when an item is unknown.
pub(crate) const WHERE_ITEMS_COME_FROM: &str =
    "help: `--items DIR` loads your own items, in place of the starter pack unless you add `--starter`";

/// Add it to a command with `#[command(flatten)]`.
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct ItemArgs {
    /// Load the item files in this folder in place of the starter pack (repeatable)
    #[arg(long = "items", value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// Keep the starter pack beside the --items, for walls and clothes to try them on
    #[arg(long)]
    starter: bool,

    /// Let an item in a later --items folder replace an earlier one that has its ID or GUID
    #[arg(long = "override")]
    overrides: bool,
}

impl ItemArgs {
    /// Loads the catalog, and says which files were left out of it. The faults of the items that did load wait for
    /// [`warn_about`], so that a command shows only those that bear on its result.
    pub(crate) fn load(&self) -> Result<Arc<Catalog>> {
        Ok(self.load_and_count_faulty()?.0)
    }

    /// The same, and how many of the items that did load have warnings.
    pub(crate) fn load_and_count_faulty(&self) -> Result<(Arc<Catalog>, usize)> {
        if self.folders.is_empty() {
            return Ok((Arc::new(Catalog::starter()), 0));
        }
        for folder in &self.folders {
            if let Err(error) = folder.metadata() {
                bail!("can't read the items in {}: {error}", folder.display());
            }
        }
        let Loaded { catalog, diagnostics: faults, .. } = Loader::new().overrides(self.overrides).load(&self.folders);
        // A warning about a file that was left out is often the reason why.
        let is_left_out = |fault: &&Diagnostic| {
            let skips = matches!(fault.code, "misnamed-file" | "not-an-item" | "no-items" | "unreadable");
            fault.item.is_none() && (fault.is_error() || skips)
        };
        let left_out: BTreeSet<_> = faults.iter().filter(is_left_out).map(|fault| &fault.path).collect();
        diagnostics::print(faults.iter().filter(|fault| left_out.contains(&fault.path)));
        if catalog.is_empty() {
            let folders: Vec<_> = self.folders.iter().map(|folder| folder.display().to_string()).collect();
            bail!("no items were loaded from {}: an item is a file like Frag/Frag.dat", folders.join(", "));
        }
        let faulty: BTreeSet<_> = faults.iter().filter_map(|fault| fault.item).collect();
        Ok((Arc::new(if self.starter { catalog.with_starter_pack() } else { catalog }), faulty.len()))
    }

    /// Loads the catalog for a game that is running. It prints nothing, and any error in any file refuses them all.
    pub(crate) fn load_strictly(&self) -> Result<Catalog> {
        if self.folders.is_empty() {
            return Ok(Catalog::starter());
        }
        let catalog = Loader::new().overrides(self.overrides).load(&self.folders).without_errors()?;
        if catalog.is_empty() {
            bail!("there are no items in the folders");
        }
        Ok(if self.starter { catalog.with_starter_pack() } else { catalog })
    }

    pub(crate) fn folders(&self) -> &[PathBuf] {
        &self.folders
    }
}

/// Prints the warnings of the items that a command uses, once each.
pub(crate) fn warn_about(catalog: &Catalog, items: impl IntoIterator<Item = ItemId>) {
    for item in BTreeSet::from_iter(items) {
        diagnostics::print(&catalog.warnings(item));
    }
}
