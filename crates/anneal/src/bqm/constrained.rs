//! dimod's constrained model, which Leap's hybrid CQM solver takes, with k as its one constraint.
//!
//! The file is a header and then a zip archive of the variables and of each expression.

use std::io::{self, Cursor, Read, Write};

use qgibbs_support::error::{Error, Result, bail, ensure};
use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::binary::{Rest, ascii_json, write_section, write_wide_section};
use super::json::parse_json;
use crate::model::{Bqm, Interaction, Label, Vartype};
use crate::subset::{Objective, Penalty, SizePenalty};

pub(super) const MAGIC: &[u8] = b"DIMODCQM";
const EXPRESSION_MAGIC: &[u8] = b"DIMODEXPR";
const VERSION: [u8; 2] = [2, 0];
const LABELS: &str = "variable_labels.json";
const MAX_ENTRY_BYTES: u64 = 1 << 30;
/// A penalty couples every two variables. A sparse model may grow to this many interactions.
const MAX_ADDED_INTERACTIONS: usize = 8_000_000;

/// Σ weight·x compared with `total`.
pub(super) struct LinearConstraint {
    pub(super) name: String,
    pub(super) is_equality: bool,
    pub(super) terms: Vec<(usize, f64)>,
    pub(super) total: f64,
}

impl LinearConstraint {
    /// k, if this says that exactly k of all `variables` are set.
    fn cardinality(&self, variables: usize) -> Option<usize> {
        let mut weights = vec![0.0; variables];
        for &(variable, weight) in &self.terms {
            *weights.get_mut(variable)? += weight;
        }
        let k = self.total / weights.first()?;
        let counts = self.is_equality && weights.iter().all(|&weight| weight == weights[0]);
        (counts && k.fract() == 0.0 && k >= 1.0).then_some(k as usize)
    }
}

/// `model` with the proven penalty in place of a constraint that k variables be set.
pub(super) fn penalized(model: Bqm, constraints: &[LinearConstraint]) -> Result<Bqm> {
    let Some(last) = constraints.last() else { return Ok(model) };
    let size = model.variables();
    let Some(k) = last.cardinality(size).filter(|_| constraints.len() == 1) else {
        return Err(Error::input(format!(
            "the constraint {} is not supported: a QUBO has none, and a selection only one, that \
             all its variables add up to k",
            last.name
        ))
        .with_help("dimod's `cqm_to_bqm` turns other constraints into penalties"));
    };
    let model = model.with_cardinality(k)?;
    if size * (size - 1) / 2 > MAX_ADDED_INTERACTIONS.max(2 * model.quadratic.len()) {
        return Err(Error::limit(format!(
            "as a penalty, the constraint would couple every two of {size} variables, which is \
             past the limit of {MAX_ADDED_INTERACTIONS} interactions"
        )));
    }
    let objective = Objective::of_model(&model);
    SizePenalty::new(&objective, k, Penalty::Proven, &mut Default::default())
        .model(&objective, model.labels)
}

/// The objective or a constraint's left side, over the whole model's indices.
struct Expression {
    offset: f64,
    linear: Vec<(usize, f64)>,
    quadratic: Vec<Interaction>,
}

#[derive(Deserialize)]
struct ExpressionHeader {
    dtype: String,
    itype: String,
    shape: (usize, usize),
}

#[derive(Deserialize)]
struct CqmHeader {
    num_variables: usize,
}

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8]) -> Result<Bqm> {
    let mut rest = Rest(&bytes[MAGIC.len()..]);
    let [major, minor] = rest.array()?;
    ensure!(
        major == VERSION[0],
        "version {major}.{minor} of dimod's CQM file is not 2, which qgibbs reads"
    );
    let size = rest.section::<CqmHeader>("the header of a CQM")?.num_variables;
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let types = entry(&mut archive, "varinfo")?;
    let mut types = section(&mut Rest(&types), b"VTYP", "uint32")?;
    for index in 0..size {
        // A type, of which 0 is BINARY, and two bounds.
        ensure!(types.take(17)?[0] == 0, "variable {index} of the CQM is not BINARY");
    }
    let labels = match archive.index_for_name(LABELS) {
        Some(_) => {
            parse_json(&String::from_utf8_lossy(&entry(&mut archive, LABELS)?), "a list of labels")?
        }
        None => Label::range(size),
    };
    let objective = Expression::read(&entry(&mut archive, "objective")?, size)?;
    let mut linear = vec![0.0; size];
    objective.linear.iter().for_each(|&(variable, bias)| linear[variable] += bias);
    let model = Bqm::new(labels, Vartype::Binary, linear, objective.quadratic, objective.offset)?;

    let names: Vec<String> = (0..archive.len())
        .filter_map(|index| Some(archive.by_index_raw(index).ok()?.name_raw().to_vec()))
        .filter_map(|name| {
            Some(
                String::from_utf8(name)
                    .ok()?
                    .strip_prefix("constraints/")?
                    .strip_suffix("/lhs")?
                    .to_owned(),
            )
        })
        .collect();
    // A second constraint is reason enough to refuse the model.
    let constraints = names.into_iter().take(2).map(|name| constraint(&mut archive, name, size));
    penalized(model, &constraints.collect::<Result<Vec<_>>>()?)
}

fn constraint(archive: &mut Archive, name: String, size: usize) -> Result<LinearConstraint> {
    let path = |part: &str| format!("constraints/{name}/{part}");
    let sum = Expression::read(&entry(archive, &path("lhs"))?, size)?;
    let total = Rest(&entry(archive, &path("rhs"))?).bias("float64")? - sum.offset;
    let is_hard = archive.index_for_name(&path("weight")).is_none();
    let is_equality =
        entry(archive, &path("sense"))? == b"==" && sum.quadratic.is_empty() && is_hard;
    Ok(LinearConstraint { name, is_equality, terms: sum.linear, total })
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("the CQM file is truncated or damaged: {cause}"))
}

fn entry(archive: &mut Archive, name: &str) -> Result<Vec<u8>> {
    let file = archive.by_name(name).map_err(damaged)?;
    let (size, mut bytes) = (file.size(), Vec::new());
    if size > MAX_ENTRY_BYTES {
        return Err(Error::limit(format!("`{name}` in the CQM file is past the limit of 1 GiB")));
    }
    file.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}

fn section<'a>(rest: &mut Rest<'a>, magic: &[u8], length_type: &str) -> Result<Rest<'a>> {
    if rest.take(magic.len())? != magic {
        return Err(damaged(format!("the section {} is missing", magic.escape_ascii())));
    }
    let length = rest.index(length_type)?;
    Ok(Rest(rest.take(length as usize)?))
}

impl Expression {
    fn read(bytes: &[u8], size: usize) -> Result<Self> {
        let mut rest = Rest(bytes);
        rest.take(EXPRESSION_MAGIC.len() + VERSION.len())?;
        let ExpressionHeader { dtype, itype, shape } =
            rest.section("the header of an expression")?;
        let mut indices = section(&mut rest, b"INDX", "uint32")?;
        let offset = section(&mut rest, b"OFFS", "uint32")?.bias(&dtype)?;
        let mut biases = section(&mut rest, b"LINB", "uint32")?;
        let mut products = section(&mut rest, b"QUAD", "uint64")?;
        let (mut linear, mut quadratic) = (Vec::new(), Vec::new());
        for _ in 0..shape.0 {
            let index = indices.index(&itype)? as usize;
            ensure!(
                index < size,
                "a term has the index {index}, but there are only {size} variables"
            );
            linear.push((index, biases.bias(&dtype)?));
        }
        for _ in 0..shape.1 {
            let [i, j] = [products.index(&itype)?, products.index(&itype)?]
                .map(|it| linear.get(it as usize));
            let (Some(i), Some(j)) = (i, j) else {
                bail!("an interaction's index is no variable's")
            };
            quadratic.push((i.0 as u32, j.0 as u32, products.bias(&dtype)?));
        }
        Ok(Self { offset, linear, quadratic })
    }
}

/// `model` is over 0 and 1. Its k, if it has one, becomes the constraint `k`.
pub(super) fn write(model: &Bqm, file: &mut dyn Write) -> io::Result<()> {
    let (size, k) = (model.variables(), model.cardinality());
    let constraints = usize::from(k.is_some());
    let header = format!(
        "{{\"num_biases\": {}, \"num_constraints\": {constraints}, \"num_linear_biases_real\": 0, \
         \"num_quadratic_variables\": 0, \"num_quadratic_variables_real\": 0, \
         \"num_variables\": {size}, \"num_weighted_constraints\": 0}}\n",
        size * (1 + constraints) + model.quadratic.len()
    );
    let mut bytes = Cursor::new(Vec::new());
    write_section(&mut bytes, &[MAGIC, &VERSION].concat(), header.as_bytes())?;
    let mut archive = ZipWriter::new(bytes);
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    archive.start_file("varinfo", stored)?;
    let binary = [&[0][..], &0f64.to_le_bytes(), &1f64.to_le_bytes()].concat();
    write_section(&mut archive, b"VTYP", &binary.repeat(size))?;
    archive.start_file(LABELS, stored)?;
    archive.write_all(ascii_json(&model.labels).as_bytes())?;
    archive.start_file("objective", stored)?;
    write_expression(&mut archive, "ObjectiveView", model.offset, &model.linear, &model.quadratic)?;
    if let Some(k) = k {
        archive.start_file("constraints/\"k\"/lhs", stored)?;
        write_expression(&mut archive, "ConstraintView", 0.0, &vec![1.0; size], &[])?;
        archive.start_file("constraints/\"k\"/rhs", stored)?;
        archive.write_all(&(k as f64).to_le_bytes())?;
        archive.start_file("constraints/\"k\"/sense", stored)?;
        archive.write_all(b"==")?;
    }
    file.write_all(archive.finish()?.get_ref())
}

fn write_expression(
    file: &mut dyn Write,
    kind: &str,
    offset: f64,
    linear: &[f64],
    quadratic: &[Interaction],
) -> io::Result<()> {
    let header = format!(
        "{{\"dtype\": \"float64\", \"itype\": \"int32\", \"shape\": [{}, {}], \"type\": \"{kind}\"}}\n",
        linear.len(),
        quadratic.len()
    );
    write_section(file, &[EXPRESSION_MAGIC, &VERSION].concat(), header.as_bytes())?;
    let indices: Vec<u8> = (0..linear.len() as u32).flat_map(u32::to_le_bytes).collect();
    write_section(file, b"INDX", &indices)?;
    write_section(file, b"OFFS", &offset.to_le_bytes())?;
    let biases: Vec<u8> = linear.iter().flat_map(|bias| bias.to_le_bytes()).collect();
    write_section(file, b"LINB", &biases)?;
    // dimod lists each pair under its higher index, and appends them in that order.
    let mut pairs = quadratic.to_vec();
    pairs.sort_unstable_by_key(|&(i, j, _)| (j, i));
    let mut products = Vec::with_capacity(16 * pairs.len());
    for (i, j, bias) in pairs {
        products
            .extend(j.to_le_bytes().into_iter().chain(i.to_le_bytes()).chain(bias.to_le_bytes()));
    }
    write_wide_section(file, b"QUAD", size_of::<u64>(), &products)
}
