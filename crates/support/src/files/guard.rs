//! Keeps a command's outputs off each other and off the files that it reads.

use std::fs;
use std::io::Read;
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

/// Fails if a model or a report would get a table's name, which a slip of the hand makes likely.
pub fn check_not_a_table(outputs: &[&Option<PathBuf>]) -> Result<()> {
    const ENDINGS: &str =
        "csv tsv tab psv xlsx xlsm xlsb xls ods arff svm libsvm svmlight parquet pq gz";
    // These may name a table or anything else, so only a new file or one of ours may have them.
    const LOOSE_ENDINGS: &str = "txt dat data";
    for path in outputs.iter().copied().flatten() {
        let ending = path.extension().unwrap_or_default();
        let is_among = |list: &str| list.split(' ').any(|it| ending.eq_ignore_ascii_case(it));
        let holds_other_text = || {
            let mut first = [0];
            let read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut first));
            read.is_ok() && !b"{<".contains(&first[0])
        };
        if is_among(ENDINGS) || is_among(LOOSE_ENDINGS) && path.is_file() && holds_other_text() {
            return Err(Error::io("write", path, "that is the name of a table")
                .with_help("a model's name ends in .json, and a report's in .html"));
        }
    }
    Ok(())
}

/// The canonical path of an input, which for `-` is the file that the shell has opened.
fn place_of(input: &Path) -> Option<PathBuf> {
    fs::canonicalize(if super::is_standard(input) { Path::new("/dev/stdin") } else { input }).ok()
}
