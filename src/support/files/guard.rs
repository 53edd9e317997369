//! Keeps a command's outputs off each other and off every file that it reads.
//!
//! A device, an embedding or an included file may be opened at any depth of a job, before or after
//! the outputs are named. So each read is noted here, and whichever comes second is refused.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use super::output::Destination;
use crate::support::error::{Error, Result};

/// Canonical paths.
#[derive(Default)]
struct Files {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    in_place: Option<PathBuf>,
}

/// Empty in a library caller's process, which may well write a file that it read earlier.
static WATCHED: Mutex<Option<Files>> = Mutex::new(None);

fn watched<T>(use_files: impl FnOnce(&mut Option<Files>) -> T) -> T {
    use_files(&mut WATCHED.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The canonical path of an input, which for `-` is the file that the shell has opened.
fn place_of(input: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(if super::is_standard(input) { Path::new("/dev/stdin") } else { input })
}

fn clash(path: &Path) -> Error {
    Error::io("write", path, "the command already reads or writes that file")
}

/// Starts to note the files that this process reads. It is for a process that runs one command.
pub(crate) fn protect_inputs() {
    watched(|files| *files = Some(Files::default()));
}

/// Lets an output replace the input `path`.
pub(crate) fn allow_in_place(path: &Path) {
    watched(|files| files.get_or_insert_default().in_place = place_of(path).ok());
}

pub(super) fn note_input(path: &Path) -> Result<()> {
    watched(|files| {
        let (Some(files), Ok(place)) = (files, place_of(path)) else { return Ok(()) };
        if files.in_place.as_ref() == Some(&place) {
            return Ok(());
        }
        if files.outputs.contains(&place) {
            return Err(clash(path));
        }
        files.inputs.push(place);
        Ok(())
    })
}

/// Fails now, so that a long job is not wasted, if an output could not be written later or would
/// replace another output, one of `inputs` or a file that has been read.
pub(crate) fn check_outputs(outputs: &[&Option<PathBuf>], inputs: &[&Path]) -> Result<()> {
    inputs.iter().try_for_each(|path| note_input(path))?;
    for path in outputs.iter().copied().flatten() {
        // A device or a pipe takes any number of writers.
        let Destination::File(place) = Destination::of(path)? else { continue };
        tempfile::tempfile_in(super::folder_of(&place))
            .map_err(|cause| Error::io("write", path, cause.kind()))?;
        watched(|files| {
            let files = files.get_or_insert_default();
            if files.inputs.contains(&place) || files.outputs.contains(&place) {
                return Err(clash(path));
            }
            files.outputs.push(place);
            Ok(())
        })?;
    }
    Ok(())
}
