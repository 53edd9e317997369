//! dimod's SampleSet, and its JSON with packed or plain rows.

use std::path::Path;

use qgibbs_support::error::{Result, bail, ensure};
use qgibbs_support::files;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::parse_dimod;
use crate::model::{Bqm, Label, Notes, Vartype, check_distinct};

const WORD_BITS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub state: Vec<bool>,
    pub energy: f64,
    pub occurrences: u64,
    /// The share of broken chains, where Ocean's embedding composite recorded it.
    pub chain_break_fraction: Option<f64>,
    /// Whether it meets every constraint, where a constrained solver recorded that.
    pub is_feasible: Option<bool>,
}

/// At least one sample, over the variables `labels`.
#[derive(Clone, Debug, PartialEq)]
pub struct SampleSet {
    pub labels: Vec<Label>,
    pub vartype: Vartype,
    pub samples: Vec<Sample>,
    pub notes: Notes,
}

#[derive(Deserialize)]
struct SampleSetFields {
    sample_data: Array<Vec<Cell>>,
    sample_packed: Option<bool>,
    vectors: Vectors,
    variable_labels: Vec<Label>,
    variable_type: SampleType,
    info: Option<Notes>,
}

/// A constrained solver calls its samples integers or reals, even of binary variables.
#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum SampleType {
    Binary,
    Spin,
    #[serde(alias = "REAL", alias = "DISCRETE")]
    Integer,
}

#[derive(Deserialize)]
struct Vectors {
    energy: Array<f64>,
    num_occurrences: Option<Array<u64>>,
    chain_break_fraction: Option<Array<f64>>,
    is_feasible: Option<Array<bool>>,
}

#[derive(Deserialize)]
struct Array<T> {
    data: Vec<T>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a sample must hold numbers")]
enum Cell {
    Number(f64),
    Flag(bool),
}

impl SampleSet {
    /// The distinct `states` of `model` with their counts, lowest energy first.
    pub fn from_states(model: &Bqm, mut states: Vec<Vec<bool>>) -> Self {
        states.sort_unstable();
        let sample = |same: &[Vec<bool>]| Sample {
            state: same[0].clone(),
            energy: model.energy(&same[0]),
            occurrences: same.len() as u64,
            chain_break_fraction: None,
            is_feasible: None,
        };
        let mut samples: Vec<Sample> = states.chunk_by(|a, b| a == b).map(sample).collect();
        samples.sort_by(|a, b| a.energy.total_cmp(&b.energy));
        Self {
            labels: model.labels.clone(),
            vartype: model.vartype,
            samples,
            notes: Notes::default(),
        }
    }

    /// The first of the samples with the lowest energy.
    pub fn lowest(&self) -> &Sample {
        let lowest = self.samples.iter().min_by(|a, b| a.energy.total_cmp(&b.energy));
        lowest.expect("a sample set is never empty")
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path)?).map_err(|error| error.within(path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let body: SampleSetFields = parse_dimod(text, "SampleSet", "sampleset_schema")?;
        let (labels, rows) = (body.variable_labels, body.sample_data.data);
        let has_spins = || rows.iter().flatten().any(|&cell| cell == Cell::Number(-1.0));
        let (vartype, usually_packed) = match body.variable_type {
            SampleType::Binary => (Vartype::Binary, true),
            SampleType::Spin => (Vartype::Spin, true),
            SampleType::Integer => {
                (if has_spins() { Vartype::Spin } else { Vartype::Binary }, false)
            }
        };
        check_distinct(&labels)?;
        ensure!(!rows.is_empty(), "the sample set has no samples");
        let energies = body.vectors.energy.data;
        let counts = body.vectors.num_occurrences.map_or(vec![1; rows.len()], |array| array.data);
        let breaks = body.vectors.chain_break_fraction.map(|array| array.data);
        let feasible = body.vectors.is_feasible.map(|array| array.data);
        let optional = [breaks.as_ref().map(Vec::len), feasible.as_ref().map(Vec::len)];
        for length in
            [energies.len(), counts.len()].into_iter().chain(optional.into_iter().flatten())
        {
            ensure!(
                length == rows.len(),
                "{} samples have a vector of {length} values",
                rows.len()
            );
        }
        ensure!(counts.iter().any(|&count| count > 0), "no sample occurs even once");
        let packed = body.sample_packed.unwrap_or(usually_packed);
        let sample = |(at, row): (usize, &Vec<Cell>)| {
            let state = state_of(row, labels.len(), vartype, packed)
                .map_err(|error| error.within(format!("sample {}", at + 1)))?;
            let chain_break_fraction = breaks.as_ref().map(|breaks| breaks[at]);
            Ok(Sample {
                state,
                energy: energies[at],
                occurrences: counts[at],
                chain_break_fraction,
                is_feasible: feasible.as_ref().map(|feasible| feasible[at]),
            })
        };
        let samples = rows.iter().enumerate().map(sample).collect::<Result<_>>()?;
        Ok(Self { labels, vartype, samples, notes: body.info.unwrap_or_default() })
    }

    /// Writes the JSON, with 32 variables to a word if `packed`, as dimod does by default.
    pub fn write(&self, path: &Path, packed: bool) -> Result<()> {
        files::write_with(path, |file| {
            serde_json::to_writer(&mut *file, &self.serializable(packed))?;
            writeln!(file)
        })
    }

    pub fn serializable(&self, packed: bool) -> impl Serialize {
        // The rows stay out of `Value`, which takes 72 bytes a number.
        #[derive(Serialize)]
        struct SampleRows {
            #[serde(flatten)]
            heading: Value,
            data: Vec<Vec<i64>>,
        }
        #[derive(Serialize)]
        struct SampleSetFile {
            #[serde(flatten)]
            heading: Value,
            sample_data: SampleRows,
        }
        let array = |kind: &str, shape: &[usize]| json!({"type": "array", "data_type": kind, "shape": shape, "use_bytes": false});
        let vector = |kind: &str, value: fn(&Sample) -> Value| {
            let mut vector = array(kind, &[self.samples.len()]);
            vector["data"] = self.samples.iter().map(value).collect();
            vector
        };
        let word =
            |bits: &[bool]| bits.iter().rev().fold(0, |word, &bit| word << 1 | i64::from(bit));
        let row = |sample: &Sample| match packed {
            true => sample.state.chunks(WORD_BITS).map(word).collect(),
            false => sample.state.iter().map(|&set| self.vartype.value(set).into()).collect(),
        };
        let data: Vec<Vec<i64>> = self.samples.iter().map(row).collect();
        let rows = array(if packed { "uint32" } else { "int8" }, &[data.len(), data[0].len()]);
        let heading = json!({
            "type": "SampleSet",
            "version": {"sampleset_schema": "3.2.0"},
            "num_variables": self.labels.len(),
            "num_rows": self.samples.len(),
            "sample_type": "int8",
            "sample_packed": packed,
            "vectors": {
                "energy": vector("float64", |sample| sample.energy.into()),
                "num_occurrences": vector("int64", |sample| sample.occurrences.into()),
            },
            "variable_labels": self.labels,
            "variable_type": self.vartype,
            "info": self.notes,
        });
        SampleSetFile { heading, sample_data: SampleRows { heading: rows, data } }
    }
}

fn state_of(row: &[Cell], variables: usize, vartype: Vartype, packed: bool) -> Result<Vec<bool>> {
    let needed = if packed { variables.div_ceil(WORD_BITS) } else { variables };
    ensure!(row.len() == needed, "{variables} variables need {needed} values, not {}", row.len());
    let mut state = Vec::with_capacity(variables);
    for cell in row {
        let value = match *cell {
            Cell::Number(number) => number,
            Cell::Flag(flag) => flag.into(),
        };
        if packed {
            let word = value as u32;
            ensure!(f64::from(word) == value, "{value} is not a word of 32 packed variables");
            state.extend((0..WORD_BITS).map(|bit| word >> bit & 1 == 1));
        } else if value == 1.0 || value == f64::from(vartype.value(false)) {
            state.push(value == 1.0);
        } else {
            bail!("{value} is not a value of a {} variable", vartype.name());
        }
    }
    state.truncate(variables);
    Ok(state)
}
