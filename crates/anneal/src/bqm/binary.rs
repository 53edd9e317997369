//! dimod's binary file, which Leap's hybrid solvers take. It has no place for `info`.

use std::io::{self, Write};

use qgibbs_support::error::{Error, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::json::parse_json;
use crate::model::{Bqm, Label, Vartype};

pub(super) const MAGIC: &[u8] = b"DIMODBQM";
const LABELS_MAGIC: &[u8] = b"VARS";
const ALIGNMENT: usize = 64;

#[derive(Deserialize)]
struct BqmHeader {
    dtype: String,
    itype: String,
    ntype: String,
    shape: (usize, usize),
    vartype: Vartype,
    /// The labels in version 1; in version 2, whether a section of them follows.
    variables: Value,
}

/// The part of the file that is not yet read.
pub(super) struct Rest<'a>(pub(super) &'a [u8]);

impl<'a> Rest<'a> {
    pub(super) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| Error::input("the file is truncated"))
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("N bytes were taken"))
    }

    pub(super) fn index(&mut self, kind: &str) -> Result<u64> {
        Ok(match kind {
            "int32" | "uint32" => u32::from_le_bytes(self.array()?).into(),
            "int64" | "uint64" => u64::from_le_bytes(self.array()?),
            _ => bail!("indices of type {kind} are not supported"),
        })
    }

    pub(super) fn bias(&mut self, kind: &str) -> Result<f64> {
        Ok(match kind {
            "float32" => f32::from_le_bytes(self.array()?).into(),
            "float64" => f64::from_le_bytes(self.array()?),
            _ => bail!("biases of type {kind} are not supported"),
        })
    }

    /// JSON that follows its own length.
    pub(super) fn section<T: serde::de::DeserializeOwned>(&mut self, what: &str) -> Result<T> {
        let length = u32::from_le_bytes(self.array()?);
        parse_json(&String::from_utf8_lossy(self.take(length as usize)?), what)
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<Bqm> {
    let mut rest = Rest(&bytes[MAGIC.len()..]);
    let [major, minor] = rest.array()?;
    ensure!(
        major <= 2,
        "version {major}.{minor} of dimod's binary file is newer than qgibbs reads"
    );
    let header: BqmHeader = rest.section("the header of a BQM")?;
    let (variables, interactions) = header.shape;
    let offset = rest.bias(&header.dtype)?;
    // Nothing is reserved from the header's counts, which a damaged file may exaggerate.
    let (mut starts, mut linear, mut quadratic) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..variables {
        starts.push(rest.index(&header.ntype)?);
        linear.push(rest.bias(&header.dtype)?);
    }
    starts.push((interactions as u64).saturating_mul(2));
    ensure!(starts[0] == 0 && starts.is_sorted(), "the index of the neighbour lists is damaged");
    for (variable, span) in (0..).zip(starts.windows(2)) {
        for _ in span[0]..span[1] {
            let (other, bias) = (rest.index(&header.itype)?, rest.bias(&header.dtype)?);
            ensure!(
                other < variables as u64,
                "an interaction has the index {other}, but there are only {variables} variables"
            );
            if other < u64::from(variable) {
                quadratic.push((other as u32, variable, bias));
            }
        }
    }
    ensure!(quadratic.len() == interactions, "the neighbour lists disagree with the header");
    let labels = match &header.variables {
        Value::Bool(false) => Label::range(variables),
        Value::Bool(true) => {
            ensure!(rest.take(4)? == LABELS_MAGIC, "the section of labels is missing");
            rest.section("a list of labels")?
        }
        listed => parse_json(&listed.to_string(), "a list of labels")?,
    };
    Bqm::new(labels, header.vartype, linear, quadratic, offset)
}

pub(super) fn write(model: &Bqm, file: &mut dyn Write) -> io::Result<()> {
    let labelled = model.labels != Label::range(model.variables());
    let header = format!(
        "{{\"dtype\": \"float64\", \"itype\": \"int32\", \"ntype\": \"int32\", \
         \"shape\": [{}, {}], \"type\": \"BinaryQuadraticModel\", \"variables\": {labelled}, \
         \"vartype\": \"{}\"}}\n",
        model.variables(),
        model.quadratic.len(),
        model.vartype.name()
    );
    write_section(file, &[MAGIC, &[2, 0]].concat(), header.as_bytes())?;
    file.write_all(&model.offset.to_le_bytes())?;
    let neighbours = model.neighbours();
    let mut record = |index: u32, bias: f64| {
        file.write_all(&index.to_le_bytes()).and_then(|()| file.write_all(&bias.to_le_bytes()))
    };
    let mut start = 0;
    for (row, &bias) in neighbours.iter().zip(&model.linear) {
        record(start, bias)?;
        start += row.len() as u32;
    }
    for &(other, bias) in neighbours.iter().flatten() {
        record(other, bias)?;
    }
    if labelled {
        let labels: Vec<_> = model.labels.iter().map(ascii_json).collect();
        write_section(file, LABELS_MAGIC, format!("[{}]", labels.join(", ")).as_bytes())?;
    }
    Ok(())
}

/// `magic`, a length and `data`, padded with spaces.
pub(super) fn write_section(file: &mut dyn Write, magic: &[u8], data: &[u8]) -> io::Result<()> {
    write_wide_section(file, magic, size_of::<u32>(), data)
}

/// A section whose length takes `width` bytes.
pub(super) fn write_wide_section(
    file: &mut dyn Write,
    magic: &[u8],
    width: usize,
    data: &[u8],
) -> io::Result<()> {
    let before = magic.len() + width;
    let length = (before + data.len()).next_multiple_of(ALIGNMENT) - before;
    file.write_all(magic)?;
    file.write_all(&(length as u64).to_le_bytes()[..width])?;
    file.write_all(data)?;
    file.write_all(&[b' '; ALIGNMENT][..length - data.len()])
}

/// JSON with every other character escaped, for dimod decodes these files as ASCII.
pub(super) fn ascii_json(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string(value).expect("labels and notes are plain JSON");
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}
