//! The two types that Parquet lacks, from the Arrow schema that pandas and Polars store beside it.
//!
//! The schema is a FlatBuffer. Arrow's own crates would read it, at several times the build time
//! of the Parquet reader.

use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArrowType {
    Categories,
    Duration { ticks_a_second: f64 },
}

// Slots and tags of Arrow's Message.fbs and Schema.fbs.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_NAME: usize = 0;
const FIELD_TYPE_TAG: usize = 2;
const FIELD_TYPE: usize = 3;
const FIELD_DICTIONARY: usize = 4;
const DURATION_TAG: u8 = 18;
const DURATION_UNIT: usize = 0;
const MILLISECONDS: u8 = 1;

/// A place in a FlatBuffer.
#[derive(Clone, Copy)]
struct Place<'a>(&'a [u8], usize);

impl Place<'_> {
    fn bytes<const N: usize>(self, ahead: usize) -> Option<[u8; N]> {
        self.0.get(self.1 + ahead..)?.first_chunk().copied()
    }

    fn word(self) -> Option<usize> {
        Some(u32::from_le_bytes(self.bytes(0)?) as usize)
    }

    /// What the offset here points to.
    fn follow(self) -> Option<Self> {
        Some(Self(self.0, self.1.checked_add(self.word()?)?))
    }

    /// A field of the table that starts here, unless it has its default.
    fn slot(self, slot: usize) -> Option<Self> {
        let back = i32::from_le_bytes(self.bytes(0)?) as isize;
        let slots = Self(self.0, self.1.checked_add_signed(-back)?);
        let entry = |at| slots.bytes(at).map(|bytes| usize::from(u16::from_le_bytes(bytes)));
        let at = 4 + 2 * slot;
        let ahead = entry(at).filter(|&ahead| ahead > 0 && Some(at) < entry(0))?;
        Some(Self(self.0, self.1 + ahead))
    }

    fn byte(self, slot: usize) -> Option<u8> {
        Some(self.slot(slot)?.bytes::<1>(0)?[0])
    }
}

/// The columns of these types, by name.
pub(super) fn arrow_types(base64: &str) -> Option<FxHashMap<String, ArrowType>> {
    let bytes = BASE64_STANDARD.decode(base64).ok()?;
    // A mark and a length come first.
    let message = bytes.strip_prefix(&[0xFF; 4]).unwrap_or(&bytes).get(4..)?;
    let schema = Place(message, 0).follow()?.slot(MESSAGE_HEADER)?.follow()?;
    let fields = schema.slot(SCHEMA_FIELDS)?.follow()?;
    let mut types = FxHashMap::default();
    for index in 1..=fields.word()? {
        let field = Place(message, fields.1 + 4 * index).follow()?;
        let found = if field.slot(FIELD_DICTIONARY).is_some() {
            ArrowType::Categories
        } else if field.byte(FIELD_TYPE_TAG) == Some(DURATION_TAG) {
            let unit =
                field.slot(FIELD_TYPE)?.follow()?.byte(DURATION_UNIT).unwrap_or(MILLISECONDS);
            ArrowType::Duration { ticks_a_second: 1e3_f64.powi(unit.into()) }
        } else {
            continue;
        };
        let name = field.slot(FIELD_NAME)?.follow()?;
        let name = message.get(name.1 + 4..)?.get(..name.word()?)?;
        types.insert(String::from_utf8_lossy(name).into_owned(), found);
    }
    Some(types)
}
