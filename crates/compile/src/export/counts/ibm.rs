//! The results of IBM's primitives, which list the shots of each register apart.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;
use ndarray::{Array2, ArrayD, ShapeBuilder};
use qgibbs_circuit::ir::BitRegister;
use qgibbs_support::error::{Error, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::readout::{Counts, Readout, add_up, hex_bits};

/// A compressed array may unpack to no more than this.
const MAX_PACKED_BYTES: usize = 1 << 24;

/// A row for each shot, with bit 0 first.
type Shots = Array2<bool>;

impl Readout<'_> {
    /// Joins the shots that `shots_of` finds in `fields` for each register.
    pub(super) fn by_register(
        &self,
        fields: &Value,
        shots_of: fn(&Value, &BitRegister) -> Result<Shots>,
    ) -> Result<Counts> {
        let registers = self.registers.iter().map(|register| shots_of(fields, register));
        let registers = registers.collect::<Result<Vec<_>>>()?;
        let shots = registers.first().map_or(0, Shots::nrows);
        ensure!(
            registers.iter().all(|r| r.nrows() == shots),
            "the registers differ in their shots"
        );
        let outcome = |shot| registers.iter().flat_map(|r| r.row(shot)).copied().collect();
        add_up((0..shots).map(|shot| Ok((outcome(shot), 1))))
    }
}

fn missing(register: &BitRegister) -> Error {
    let BitRegister { name, size, .. } = register;
    Error::input(format!("it has no samples for the register `{name}` of {size} bits"))
}

fn damaged(register: &BitRegister) -> Error {
    Error::input(format!("the samples of `{}` are damaged", register.name))
}

fn too_large() -> Error {
    Error::limit(format!("the samples take over {MAX_PACKED_BYTES} bytes"))
        .with_help("save `result[0].join_data().get_counts()` as JSON")
}

fn unpack(encoded: &str, is_compressed: bool, register: &BitRegister) -> Result<Vec<u8>> {
    let decoded = BASE64_STANDARD.decode(encoded).map_err(|_| damaged(register))?;
    if !is_compressed {
        return Ok(decoded);
    }
    let mut bytes = Vec::new();
    let mut inflated = ZlibDecoder::new(&decoded[..]).take(MAX_PACKED_BYTES as u64 + 1);
    let size = inflated.read_to_end(&mut bytes).map_err(|_| damaged(register))?;
    if size > MAX_PACKED_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// As IBM's web API gives them.
pub(super) fn hex_shots(fields: &Value, register: &BitRegister) -> Result<Shots> {
    let samples = fields[&register.name]["samples"].as_array().ok_or_else(|| missing(register))?;
    let size = register.size as usize;
    let shots = samples.iter().map(|sample| hex_bits(sample.as_str().unwrap_or_default(), size));
    Shots::from_shape_vec((samples.len(), size), shots.collect::<Result<Vec<_>>>()?.concat())
        .map_err(|_| damaged(register))
}

/// As `RuntimeEncoder` saves them: a compressed NumPy file, in which each shot is a big-endian
/// number of whole bytes.
pub(super) fn numpy_shots(fields: &Value, register: &BitRegister) -> Result<Shots> {
    let (field, size) = (&fields[&register.name]["__value__"], register.size as usize);
    let encoded = field["array"]["__value__"].as_str().filter(|_| field["num_bits"] == size);
    let file = unpack(encoded.ok_or_else(|| missing(register))?, true, register)?;
    let array = npyz::NpyFile::new(&file[..]).map_err(|_| damaged(register))?;
    let (width, by_column) = (size.div_ceil(8).max(1), array.order() == npyz::Order::Fortran);
    let shots = array.shape().first().map_or(0, |&shots| shots as usize);
    ensure!(
        array.shape() == [shots as u64, width as u64] && shots <= file.len(),
        "the samples of `{}` are not those of one run",
        register.name
    );
    let bytes = array.into_vec::<u8>().map_err(|_| damaged(register))?;
    let bytes = Array2::from_shape_vec((shots, width).set_f(by_column), bytes)
        .map_err(|_| damaged(register))?;
    let bit =
        |(shot, bit): (usize, usize)| bytes[[shot, width - 1 - bit / 8]] >> (bit % 8) & 1 == 1;
    Ok(Shots::from_shape_fn((shots, size), bit))
}

/// An array of the Executor's result. Its last axis is the bits, packed lowest first.
#[derive(Deserialize)]
struct Tensor<'a> {
    data: &'a str,
    shape: Vec<usize>,
    dtype: &'a str,
}

fn tensor(field: &Value, register: &BitRegister) -> Result<ArrayD<bool>> {
    let Tensor { data, shape, dtype } =
        Tensor::deserialize(field).map_err(|_| missing(register))?;
    if dtype != "bool" || shape.last() != Some(&(register.size as usize)) {
        return Err(missing(register));
    }
    let size = shape.iter().fold(1_usize, |size, &axis| size.saturating_mul(axis));
    if size / 8 > MAX_PACKED_BYTES {
        return Err(too_large());
    }
    // Version 2 of the schema compresses its arrays, and the earlier ones do not.
    let bytes = unpack(data, true, register).or_else(|_| unpack(data, false, register))?;
    let bits = (0..size).map(|bit| bytes[bit / 8] >> (bit % 8) & 1 == 1);
    let bits = (bytes.len() == size.div_ceil(8)).then(|| bits.collect());
    bits.and_then(|bits| ArrayD::from_shape_vec(shape, bits).ok()).ok_or_else(|| damaged(register))
}

/// As the Executor returns them. Twirling adds an axis, and flips that must be undone.
pub(super) fn executor_shots(fields: &Value, register: &BitRegister) -> Result<Shots> {
    let mut bits = tensor(&fields[&register.name], register)?;
    if let Some(flips) = fields.get(format!("measurement_flips.{}", register.name)) {
        let flips = tensor(flips, register)?;
        bits ^= &flips.broadcast(bits.shape()).ok_or_else(|| damaged(register))?;
    }
    let size = register.size as usize;
    let shots = bits.len() / size.max(1);
    bits.into_shape_with_order((shots, size)).map_err(|_| damaged(register))
}
