//! Files and folders that hold unfinished output, and that must not outlive the process.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, TempDir};

static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file or folder that is removed when it is dropped, or by [`remove_temporaries`].
pub struct Temporary<T> {
    // Fields drop in order, so it is listed for as long as it exists.
    entry: T,
    listing: Listing,
}

struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        live().retain(|path| *path != self.0);
    }
}

impl<T: AsRef<Path>> Temporary<T> {
    fn listed(create: impl FnOnce() -> io::Result<T>) -> io::Result<Self> {
        let mut live = live();
        let entry = create()?;
        live.push(entry.as_ref().to_owned());
        Ok(Self { listing: Listing(entry.as_ref().to_owned()), entry })
    }

    pub fn path(&self) -> &Path {
        &self.listing.0
    }
}

impl Temporary<TempDir> {
    pub fn folder_in(parent: &Path) -> io::Result<Self> {
        Self::listed(|| tempfile::tempdir_in(parent))
    }
}

impl Temporary<NamedTempFile> {
    /// It has the mode of any new file, not tempfile's private one.
    pub(super) fn file_in(parent: &Path) -> io::Result<Self> {
        Self::listed(|| tempfile::Builder::new().make_in(parent, |name| File::create_new(name)))
    }

    pub(super) fn as_file(&self) -> &File {
        self.entry.as_file()
    }

    pub(super) fn rename_to(self, target: &Path) -> io::Result<()> {
        self.entry.persist(target).map(drop).map_err(|failure| failure.error)
    }
}

/// Removes all unfinished output and lets no more be started, for a process that is about to end.
pub fn remove_temporaries() {
    let live = live();
    for path in live.iter() {
        // Another thread may add a file while a folder is being emptied.
        let _ = (0..100).find(|_| {
            fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).is_ok() || !path.exists()
        });
    }
    std::mem::forget(live);
}
