//! Parquet files, whose columns keep their types.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use bytes::Bytes;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type as physical;
use parquet::file::reader::{FileReader, SerializedFileReader};
use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;

use super::arrow_types::{ArrowType, arrow_types};
use crate::table::Origin;
use crate::{Column, Scale, Table, check_size, dates};

pub(super) fn is_parquet(bytes: &[u8]) -> bool {
    // A column of text may be called PAR1, but no text has such a byte after it.
    bytes.starts_with(b"PAR1")
        && bytes.get(4).is_some_and(|byte| *byte < b' ' && !byte.is_ascii_whitespace())
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("this is not a Parquet file that can be read: {cause}"))
}

/// The `parquet` crate panics on some damaged files, which must be an error and print nothing.
pub(super) fn parse(name: &str, bytes: Vec<u8>, warnings: &mut Warnings) -> Result<Table> {
    thread_local!(static IS_PARSING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |about| {
            if !IS_PARSING.get() {
                usual(about);
            }
        }));
    });
    IS_PARSING.set(true);
    let table = panic::catch_unwind(AssertUnwindSafe(|| read_table(name, bytes, warnings)));
    IS_PARSING.set(false);
    table.unwrap_or_else(|_| Err(unreadable("it is damaged")))
}

fn read_table(name: &str, bytes: Vec<u8>, warnings: &mut Warnings) -> Result<Table> {
    let file = SerializedFileReader::new(Bytes::from(bytes)).map_err(unreadable)?;
    let about = file.metadata().file_metadata();
    let (rows, schema) =
        (usize::try_from(about.num_rows()).map_err(unreadable)?, about.schema_descr());
    check_size(rows, schema.num_columns().max(1))?;
    check_room(8 * rows * (schema.num_columns() + 8), || format!("a table of {rows} rows"))?;
    let stored =
        about.key_value_metadata().into_iter().flatten().find(|it| it.key == "ARROW:schema");
    let types = stored.and_then(|it| arrow_types(it.value.as_deref()?)).unwrap_or_default();

    let (mut columns, mut index) = (Vec::new(), None);
    for (place, described) in schema.columns().iter().enumerate() {
        let name = described.path().parts().join(".");
        if described.max_rep_level() > 0 {
            warnings.push_once(format!(
                "left out column '{}', which holds lists",
                described.path().parts()[0]
            ));
            continue;
        }
        let arrow = types.get(&name).copied();
        let column = Leaf { file: &file, place, rows }.read(&name, arrow)?;
        if name.starts_with("__index_level_") {
            index = Some(column);
        } else if arrow == Some(ArrowType::Categories) {
            columns.push(column.into_categories());
        } else {
            columns.push(column);
        }
    }
    let mut table = Table::with_lines(name, columns, (1..=rows).collect(), Origin::Parquet)?;
    table.margins.index = index;
    Ok(table)
}

/// One column of a file.
struct Leaf<'a> {
    file: &'a SerializedFileReader<Bytes>,
    place: usize,
    rows: usize,
}

impl Leaf<'_> {
    /// What `convert` makes of each cell that is not null.
    fn cells<T: physical::DataType, V>(
        &self,
        convert: impl Fn(T::T) -> V,
    ) -> Result<Vec<Option<V>>> {
        let present =
            self.file.metadata().file_metadata().schema_descr().column(self.place).max_def_level();
        let mut cells = Vec::with_capacity(self.rows);
        for group in 0..self.file.num_row_groups() {
            let group = self.file.get_row_group(group).map_err(unreadable)?;
            let reader = group.get_column_reader(self.place).map_err(unreadable)?;
            let (mut levels, mut values) = (Vec::new(), Vec::new());
            let (count, ..) = get_typed_column_reader::<T>(reader)
                .read_records(self.rows - cells.len(), Some(&mut levels), None, &mut values)
                .map_err(unreadable)?;
            // A column that allows no nulls has no levels.
            levels.resize(count, present);
            let mut values = values.into_iter().map(&convert);
            cells.extend(
                levels.iter().map(|&level| if level == present { values.next() } else { None }),
            );
        }
        ensure!(cells.len() == self.rows, unreadable("a column is cut short").to_string());
        Ok(cells)
    }

    fn read(&self, name: &str, arrow: Option<ArrowType>) -> Result<Column> {
        let described = self.file.metadata().file_metadata().schema_descr().column(self.place);
        let (logical, converted) = (described.logical_type_ref(), described.converted_type());
        let a_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1e3,
            TimeUnit::MICROS => 1e6,
            TimeUnit::NANOS => 1e9,
        };
        // What the stored numbers measure, and how many of them make a second or, for a number, 1.
        let (scale, unit) = match (arrow, logical, converted) {
            (Some(ArrowType::Duration { ticks_a_second }), ..) => (Scale::Duration, ticks_a_second),
            (_, Some(LogicalType::Time(time)), _) => (Scale::Duration, a_second(&time.unit)),
            (_, Some(LogicalType::Timestamp(time)), _) => (Scale::Date, a_second(&time.unit)),
            (.., ConvertedType::TIMESTAMP_MILLIS) => (Scale::Date, 1e3),
            (.., ConvertedType::TIMESTAMP_MICROS) => (Scale::Date, 1e6),
            (.., ConvertedType::DATE) => (Scale::Date, 1.0 / dates::SECONDS_A_DAY),
            (.., ConvertedType::DECIMAL) => (Scale::Number, 10_f64.powi(described.type_scale())),
            _ if described.physical_type() == Type::INT96 => (Scale::Date, 1e6),
            _ => (Scale::Number, 1.0),
        };
        let is_unsigned = matches!(converted, ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let is_decimal = converted == ConvertedType::DECIMAL;
        let numbers = match described.physical_type() {
            Type::BOOLEAN => self.cells::<physical::BoolType, _>(f64::from)?,
            Type::FLOAT => self.cells::<physical::FloatType, _>(f64::from)?,
            Type::DOUBLE => self.cells::<physical::DoubleType, _>(|value| value)?,
            Type::INT32 if is_unsigned => {
                self.cells::<physical::Int32Type, _>(|it| f64::from(it as u32))?
            }
            Type::INT32 => self.cells::<physical::Int32Type, _>(f64::from)?,
            Type::INT96 => self.cells::<physical::Int96Type, _>(|it| it.to_micros() as f64)?,
            Type::INT64 => {
                let widen =
                    |it: i64| if is_unsigned { i128::from(it as u64) } else { i128::from(it) };
                let whole = self.cells::<physical::Int64Type, _>(widen)?;
                // Codes that are too long for a float would merge with their neighbours.
                let is_long = whole.iter().flatten().any(|it| it.abs() > 1 << f64::MANTISSA_DIGITS);
                if is_long && (scale, unit) == (Scale::Number, 1.0) {
                    let digits =
                        whole.iter().map(|it| it.map_or(String::new(), |it| it.to_string()));
                    return Ok(Column::text(name, digits));
                }
                whole.iter().map(|it| it.map(|it| it as f64)).collect()
            }
            Type::BYTE_ARRAY if is_decimal => {
                self.cells::<physical::ByteArrayType, _>(|it| big_endian(it.data()))?
            }
            Type::BYTE_ARRAY => {
                let text =
                    |it: physical::ByteArray| String::from_utf8_lossy(it.data()).into_owned();
                let texts = self.cells::<physical::ByteArrayType, _>(text)?;
                return Ok(Column::strings(name, texts.into_iter().map(Option::unwrap_or_default)));
            }
            Type::FIXED_LEN_BYTE_ARRAY if is_decimal => {
                self.cells::<physical::FixedLenByteArrayType, _>(|it| big_endian(it.data()))?
            }
            Type::FIXED_LEN_BYTE_ARRAY if logical == Some(&LogicalType::Float16) => {
                bail!("column '{name}' holds 16-bit floats; save it with 32 or 64 bits")
            }
            Type::FIXED_LEN_BYTE_ARRAY => {
                let hex = |it: physical::FixedLenByteArray| {
                    it.data().iter().fold("0x".to_owned(), |text, byte| format!("{text}{byte:02x}"))
                };
                let codes = self.cells::<physical::FixedLenByteArrayType, _>(hex)?;
                return Ok(Column::strings(name, codes.into_iter().map(Option::unwrap_or_default)));
            }
        };
        let values = numbers.into_iter().map(|it| it.unwrap_or(f64::NAN) / unit).collect();
        Ok(match scale {
            Scale::Number => Column::numbers(name, values),
            _ => Column::seconds(name, scale, values),
        })
    }
}

/// A whole number in two's complement.
fn big_endian(bytes: &[u8]) -> f64 {
    let sign = bytes.first().map_or(0, |&first| i128::from(first as i8 >> 7));
    bytes.iter().fold(sign, |sum, &byte| sum << 8 | i128::from(byte)) as f64
}
