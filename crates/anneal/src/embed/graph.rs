//! The qubits and couplers that work on one annealer, and the biases that they take.

use std::path::Path;

use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::files;
use serde::Deserialize;
use serde_json::Value;

use super::lattice::Lattice;
use crate::bqm::parse_json;

/// The least and the most that a bias may be.
pub(super) type Limits = (f64, f64);

#[derive(Clone)]
pub struct WorkingGraph {
    pub(super) lattice: Lattice,
    /// By Ocean's index: whether each qubit works, and the working ones that it is coupled to.
    works: Vec<bool>,
    neighbours: Vec<Vec<usize>>,
    pub(super) h_range: Limits,
    pub(super) j_range: Limits,
    pub(super) extended_j_range: Limits,
    /// For the sum of the couplings in one of a qubit's groups.
    pub(super) summed_j_range: Limits,
    has_two_groups: bool,
}

/// The part of a solver's `properties` that matters here.
#[derive(Default, Deserialize)]
#[serde(expecting = "an object")]
struct SolverProperties {
    topology: Option<Topology>,
    #[serde(alias = "nodes", alias = "nodelist")]
    qubits: Option<Vec<usize>>,
    #[serde(alias = "edges", alias = "edgelist")]
    couplers: Option<Vec<(usize, usize)>>,
    h_range: Option<Limits>,
    j_range: Option<Limits>,
    extended_j_range: Option<Limits>,
    per_qubit_coupling_range: Option<Limits>,
    per_group_coupling_range: Option<Limits>,
}

#[derive(Deserialize)]
struct Topology {
    #[serde(rename = "type")]
    family: String,
    shape: Vec<usize>,
}

impl WorkingGraph {
    /// `pegasus:16`, `zephyr:12`, or a JSON file of a solver's properties; less `dead` qubits.
    pub fn load(topology: &str, dead: &[usize]) -> Result<Self> {
        let path = Path::new(topology);
        if path.exists() || topology.contains(['.', '/', '\\']) {
            return Self::parse(&files::read_text(path)?, dead)
                .map_err(|error| error.within(topology));
        }
        let (family, size) = match topology.to_lowercase().split_once(':') {
            Some((family, size)) => (family.to_owned(), size.trim().parse().unwrap_or(0)),
            None if topology.eq_ignore_ascii_case("zephyr") => (topology.to_owned(), 12),
            None => (topology.to_owned(), 16),
        };
        let lattice = Lattice::new(&family, size).map_err(|error| {
            error.with_help("name one as pegasus:16 or zephyr:12, or give a file")
        })?;
        Self::new(lattice, SolverProperties::default(), dead)
    }

    /// The JSON of a solver's properties.
    pub fn parse(text: &str, dead: &[usize]) -> Result<Self> {
        let what = "a solver's properties";
        let whole: Value = parse_json(text, what)?;
        let properties = SolverProperties::deserialize(whole.get("properties").unwrap_or(&whole))
            .map_err(|cause| Error::input(format!("this is not {what}: {cause}")))?;
        Self::new(lattice_of(&properties)?, properties, dead)
    }

    fn new(lattice: Lattice, properties: SolverProperties, dead: &[usize]) -> Result<Self> {
        let ideal = lattice.couplers();
        let mut couplers = properties.couplers.unwrap_or_else(|| ideal.clone());
        couplers.iter_mut().for_each(|(a, b)| (*a, *b) = ((*a).min(*b), (*a).max(*b)));
        couplers.sort_unstable();
        couplers.dedup();
        if let Some((a, b)) = couplers.iter().find(|pair| ideal.binary_search(pair).is_err()) {
            bail!("{lattice} has no coupler between qubits {a} and {b}");
        }
        let listed = properties
            .qubits
            .unwrap_or_else(|| couplers.iter().flat_map(|&(a, b)| [a, b]).collect());
        let mut works = vec![false; lattice.indices()];
        for (qubits, state) in [(&listed[..], true), (dead, false)] {
            for &qubit in qubits {
                ensure!(qubit < works.len(), "{lattice} has no qubit {qubit}");
                works[qubit] = state;
            }
        }
        let mut neighbours = vec![Vec::new(); works.len()];
        for (a, b) in couplers.into_iter().filter(|&(a, b)| works[a] && works[b]) {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }

        let (h_range, summed) = match lattice {
            Lattice::Pegasus(_) => ((-4.0, 4.0), (-18.0, 15.0)),
            Lattice::Zephyr(_) => ((-6.0, 6.0), (-13.0, 10.0)),
        };
        let range = |name: &str, given: Option<Limits>, usual: Limits| {
            let (least, most) = given.unwrap_or(usual);
            ensure!(least < 0.0 && 0.0 < most, "{name} must run from below zero to above it");
            Ok((least, most))
        };
        let has_two_groups =
            matches!(lattice, Lattice::Zephyr(_)) && properties.per_qubit_coupling_range.is_none();
        let given_sum = properties.per_qubit_coupling_range.or(properties.per_group_coupling_range);
        let given_extended = properties.extended_j_range.or(properties.j_range);
        Ok(Self {
            lattice,
            works,
            neighbours,
            h_range: range("h_range", properties.h_range, h_range)?,
            j_range: range("j_range", properties.j_range, (-1.0, 1.0))?,
            extended_j_range: range("extended_j_range", given_extended, (-2.0, 1.0))?,
            summed_j_range: range("the summed coupling range", given_sum, summed)?,
            has_two_groups,
        })
    }

    pub(super) fn works(&self, qubit: usize) -> bool {
        self.works.get(qubit) == Some(&true)
    }

    pub(super) fn qubits(&self) -> impl Iterator<Item = usize> {
        (0..self.works.len()).filter(|&qubit| self.works[qubit])
    }

    #[inline]
    pub(super) fn neighbours(&self, qubit: usize) -> &[usize] {
        &self.neighbours[qubit]
    }

    pub(super) fn coupled(&self, a: usize, b: usize) -> bool {
        self.neighbours[a].contains(&b)
    }

    /// The group of `qubit`'s couplers that holds the one to `other`. On Zephyr each half of a
    /// qubit is a group; on Pegasus the whole is.
    pub(super) fn coupling_group(&self, qubit: usize, other: usize) -> usize {
        let along = 1 - self.lattice.direction(qubit);
        usize::from(
            self.has_two_groups
                && self.lattice.centre(other)[along] > self.lattice.centre(qubit)[along],
        )
    }

    /// The working qubits and couplers.
    pub(super) fn size(&self) -> (usize, usize) {
        (self.qubits().count(), self.neighbours.iter().map(Vec::len).sum::<usize>() / 2)
    }

    pub(super) fn remove(&mut self, qubits: &[usize]) {
        for &qubit in qubits {
            self.works[qubit] = false;
            for other in std::mem::take(&mut self.neighbours[qubit]) {
                self.neighbours[other].retain(|&it| it != qubit);
            }
        }
    }
}

/// The lattice that a file names, or else the one that has all of its couplers.
fn lattice_of(properties: &SolverProperties) -> Result<Lattice> {
    if let Some(Topology { family, shape }) = &properties.topology {
        let lattice = Lattice::new(family, shape.first().copied().unwrap_or(0))?;
        ensure!(
            matches!(lattice, Lattice::Pegasus(_)) || shape.get(1).is_none_or(|&tile| tile == 4),
            "only Zephyr graphs with the tile parameter 4 are supported"
        );
        return Ok(lattice);
    }
    let couplers = properties.couplers.as_deref().unwrap_or_default();
    let Some(highest) = couplers.iter().map(|&(a, b)| a.max(b)).max() else {
        bail!("the file has neither `topology` nor `couplers`");
    };
    let fits = |lattice: &Lattice| {
        let ideal = lattice.couplers();
        couplers.iter().all(|&(a, b)| ideal.binary_search(&(a.min(b), a.max(b))).is_ok())
    };
    Lattice::holding(highest).find(fits).ok_or_else(|| {
        Error::input("the couplers are not those of a Pegasus or Zephyr graph")
            .with_help("save the solver's `properties`, which name its topology, as JSON")
    })
}
