//! Reading input files, and writing output whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::support::error::{Error, Result};

/// Reads a file, or standard input where `path` is `-`.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let bytes = if path == Path::new("-") {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    bytes.map_err(|cause| Error::io("read", path, cause))
}

/// Decodes UTF-8, or the Unicode encoding that a byte-order mark names.
pub(crate) fn decode_text(path: &Path, bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::input(format!("{} is not UTF-8 text", path.display()))
            .with_help("save it again with the encoding UTF-8")),
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    decode_text(path, &read_bytes(path)?)
}

/// Reads JSON; `what` completes "PATH is not …", as "a lookup spec" does.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    serde_json::from_str(&read_text(path)?)
        .map_err(|cause| Error::input(format!("{} is not {what}: {cause}", path.display())))
}

/// The folder that holds `path`, where a temporary twin can be renamed onto it.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails now, so that a long job is not wasted, if an output could not be written later or would
/// replace an input or another output.
pub(crate) fn check_outputs(outputs: &[&Option<PathBuf>], inputs: &[&Path]) -> Result<()> {
    let mut taken: Vec<PathBuf> = inputs.iter().flat_map(fs::canonicalize).collect();
    for path in outputs.iter().copied().flatten() {
        let failed = |cause: io::Error| Error::io("write", path, cause.kind());
        let place = if path.is_dir() {
            return Err(Error::io("write", path, "it is a folder"));
        } else if path.is_file() {
            fs::canonicalize(path).map_err(failed)?
        } else if path.exists() {
            // A device or a pipe takes any number of writers.
            continue;
        } else {
            tempfile::tempfile_in(folder_of(path)).map_err(failed)?;
            let folder = fs::canonicalize(folder_of(path)).map_err(failed)?;
            folder.join(path.file_name().unwrap_or_default())
        };
        if taken.contains(&place) {
            return Err(Error::io("write", path, "the command already reads or writes that file"));
        }
        taken.push(place);
    }
    Ok(())
}

/// Writes `path` through a temporary file that replaces it only once it is complete.
pub(crate) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let buffered = |file: &fs::File| {
        let mut writer = BufWriter::new(file);
        fill(&mut writer)?;
        writer.flush()
    };
    let written = if path.exists() && !path.is_file() {
        // A device or a pipe must be written to, not replaced.
        fs::File::create(path).and_then(|file| buffered(&file))
    } else {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        tempfile::Builder::new()
            .make_in(folder_of(&target), |name| fs::File::create_new(name))
            .and_then(|twin| {
                buffered(twin.as_file())?;
                twin.persist(&target).map(drop).map_err(|failure| failure.error)
            })
    };
    written.map_err(|cause| Error::io("write", path, cause.kind()))
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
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
        assert_eq!(read_text(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
