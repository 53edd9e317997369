//! Keeps a command's outputs off each other and off the files that it reads.

use std::fs;
use std::path::{Path, PathBuf};

use super::output::Destination;
use crate::error::{Error, Result};

/// Fails now, so that a long job is not wasted, if an output could not be written later or would
/// replace another output or one of `inputs`. Inputs that name no file are passed over.
pub fn check_outputs(
    outputs: &[&Option<PathBuf>],
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let mut taken: Vec<_> = inputs.into_iter().filter_map(|path| place_of(path.as_ref())).collect();
    for path in outputs.iter().copied().flatten() {
        // A device or a pipe takes any number of writers.
        let Destination::File(place) = Destination::of(path)? else { continue };
        tempfile::tempfile_in(super::folder_of(&place))
            .map_err(|cause| Error::io("write", path, cause.kind()))?;
        if taken.contains(&place) {
            return Err(Error::io("write", path, "the command already reads or writes that file"));
        }
        taken.push(place);
    }
    Ok(())
}

/// The canonical path of an input, which for `-` is the file that the shell has opened.
fn place_of(input: &Path) -> Option<PathBuf> {
    fs::canonicalize(if super::is_standard(input) { Path::new("/dev/stdin") } else { input }).ok()
}
