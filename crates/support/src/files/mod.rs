//! Reading input files, and writing output whole or not at all.

mod guard;
mod output;
mod temporary;

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
pub use guard::{check_not_a_table, check_outputs};
pub use output::{write, write_with};
use serde::de::DeserializeOwned;
pub use temporary::{Temporary, remove_temporaries};

use super::error::{Error, Result};
use super::memory::check_room;
use crate::{Message, message, parameter};

/// The most bytes of any input, which is read whole.
const MAX_BYTES: u64 = 2 << 30;

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads a file, or standard input where `path` is `-`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large = || Error::limit(format!("{} is past the limit of 2 GiB", path.display()));
    let failed = |cause: io::Error| Error::io("read", path, cause);
    let mut bytes = Vec::new();
    let source: Box<dyn Read> = if is_standard(path) {
        Box::new(io::stdin())
    } else {
        let file = fs::File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        if size > MAX_BYTES {
            return Err(too_large());
        }
        bytes.try_reserve_exact(size as usize).map_err(|cause| failed(cause.into()))?;
        // A binary file grows as much once it is parsed, so none is read in vain.
        check_room_to_decode(path, size as usize)?;
        Box::new(file)
    };
    let size = source.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    if size as u64 > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// A byte may become three, and the decoder aborts where it cannot have them.
fn check_room_to_decode(path: &Path, bytes: usize) -> Result<()> {
    check_room(bytes.saturating_mul(3), || format!("reading {}", path.display()))
}

/// A byte-order mark overrides `encoding`.
fn decode<'a>(
    path: &Path,
    bytes: &'a [u8],
    encoding: &'static Encoding,
    help: Message,
) -> Result<Cow<'a, str>> {
    check_room_to_decode(path, bytes.len())?;
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, used, true) => {
            Err(Error::input(format!("{} is not {} text", path.display(), used.name()))
                .with_help(help))
        }
    }
}

pub fn decode_text(path: &Path, bytes: &[u8]) -> Result<String> {
    decode(path, bytes, UTF_8, "save it again with the encoding UTF-8".into()).map(Cow::into_owned)
}

/// Decodes for a job that takes an encoding's `label`; without one, as UTF-8.
pub fn decode_as<'a>(path: &Path, bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>> {
    let label = label.unwrap_or("utf-8");
    let help = message!(
        "name the file's encoding with ",
        parameter("encoding"),
        ", such as windows-1252 or shift_jis"
    );
    let unknown =
        || Error::input(format!("there is no encoding called '{label}'")).with_help(&help);
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(unknown)?;
    decode(path, bytes, encoding, help)
}

pub fn read_text(path: &Path) -> Result<String> {
    decode_text(path, &read_bytes(path)?)
}

/// Reads JSON; `what` completes "PATH is not …", as "a lookup spec" does.
pub fn read_json<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T> {
    parse_json(path, &read_text(path)?, what)
}

pub fn parse_json<T: DeserializeOwned>(path: &Path, text: &str, what: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|cause| Error::input(format!("{} is not {what}: {cause}", path.display())))
}
