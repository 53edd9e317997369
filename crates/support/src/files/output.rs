//! Writes a file whole or not at all, and a pipe or a device as it comes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Temporary, folder_of};
use crate::error::{Error, Result};

/// Symbolic links are followed this far, as the kernel does.
const MAX_LINKS: usize = 40;

/// What an output's name stands for.
pub(super) enum Destination {
    /// A regular file, new or to be replaced, by its canonical path.
    File(PathBuf),
    /// The process's own standard output or error, wherever the shell has pointed it.
    Stdout,
    Stderr,
    /// A pipe, a device or another open descriptor.
    Stream,
}

impl Destination {
    pub(super) fn of(path: &Path) -> Result<Self> {
        let failed = |cause: io::Error| Error::io("write", path, cause.kind());
        if super::is_standard(path) {
            return Ok(Self::Stdout);
        }
        // `Path` drops the end of `new/` and `new/.`, which would make a file of them.
        if path
            .to_string_lossy()
            .rsplit(std::path::is_separator)
            .next()
            .is_some_and(|last| ["", ".", ".."].contains(&last))
        {
            return Err(Error::io("write", path, "it is a folder"));
        }
        let mut place = path.to_owned();
        for _ in 0..MAX_LINKS {
            let folder = fs::canonicalize(folder_of(&place)).map_err(failed)?;
            let name = place.file_name().unwrap_or_default();
            // /dev/stdout leads to the descriptor, and that on to whatever file it is open on.
            if folder == Path::new("/dev/fd")
                || folder.starts_with("/proc") && folder.ends_with("fd")
            {
                return Ok(match name.to_str() {
                    Some("1") => Self::Stdout,
                    Some("2") => Self::Stderr,
                    _ => Self::Stream,
                });
            }
            place = folder.join(name);
            let Ok(target) = fs::read_link(&place) else { break };
            place = folder.join(target);
        }
        match fs::metadata(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Self::File(place)),
            Err(cause) => Err(failed(cause)),
            Ok(found) if found.is_dir() => Err(Error::io("write", path, "it is a folder")),
            Ok(found) if !found.is_file() => Ok(Self::Stream),
            // Renaming would replace it all the same, so its protection is asked about here.
            Ok(found) if found.permissions().readonly() => {
                Err(Error::io("write", path, "it is write-protected"))
            }
            Ok(_) => {
                File::options().append(true).open(path).map(|_| Self::File(place)).map_err(failed)
            }
        }
    }
}

/// Writes a file through a temporary twin, which replaces it only once it is complete.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let buffered = |sink: &mut dyn Write| {
        let mut writer = BufWriter::new(sink);
        fill(&mut writer)?;
        writer.flush()
    };
    let written = match Destination::of(path)? {
        Destination::Stdout => buffered(&mut io::stdout().lock()),
        Destination::Stderr => buffered(&mut io::stderr().lock()),
        Destination::Stream => {
            File::options().append(true).open(path).and_then(|mut stream| buffered(&mut stream))
        }
        Destination::File(place) => Temporary::file_in(folder_of(&place)).and_then(|twin| {
            if let Ok(replaced) = fs::metadata(&place) {
                inherit(twin.as_file(), &replaced)?;
            }
            buffered(&mut twin.as_file())?;
            twin.rename_to(&place)
        }),
    };
    // A reader that has seen enough, as `head` has, is no failure.
    written.or_else(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        kind => Err(Error::io("write", path, kind)),
    })
}

/// Gives `twin` the mode of the file that it will replace and, where that is allowed, its owners.
fn inherit(twin: &File, replaced: &fs::Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ =
            fchown(twin, None, Some(replaced.gid())).and(fchown(twin, Some(replaced.uid()), None));
    }
    twin.set_permissions(replaced.permissions())
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| file.write_all(contents.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        write(&path, "old").unwrap();
        let failed = write_with(&path, |file| {
            file.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.unwrap_err().to_string().contains("out.txt"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
