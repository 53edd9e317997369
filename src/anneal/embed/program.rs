//! Spreads a model over its chains and scales it into an annealer's ranges.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::clique;
use super::embedding::{self, Embedding};
use super::graph::{Limits, WorkingGraph};
use crate::anneal::bqm::{Bqm, Interaction, Label, Vartype};
use crate::support::error::{Result, bail, ensure};
use crate::support::files;
use crate::support::warning::Warnings;

/// The prefactor of Ocean's uniform torque compensation, which is not exactly √2.
const TORQUE_PREFACTOR: f64 = 1.414;

#[derive(Clone, Debug)]
pub(crate) struct EmbedOptions {
    /// Chains to use in place of a clique embedding.
    pub(crate) embedding: Option<Embedding>,
    /// In the units of the model's Ising form; by default from torque compensation.
    pub(crate) chain_strength: Option<f64>,
    /// Whether couplings may use the annealer's extended range.
    pub(crate) extended_j: bool,
    /// The least difference between two scaled biases that the annealer is taken to resolve.
    pub(crate) precision: f64,
    pub(crate) seed: u64,
}

impl Default for EmbedOptions {
    fn default() -> Self {
        Self { embedding: None, chain_strength: None, extended_j: false, precision: 0.01, seed: 0 }
    }
}

/// Serialized, this is the embedding file, and also the `info` of the embedded model.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Embedded {
    format: &'static str,
    version: u64,
    pub(crate) topology: String,
    pub(crate) working_qubits: usize,
    pub(crate) working_couplers: usize,
    pub(crate) physical_qubits: usize,
    pub(crate) longest_chain: usize,
    /// Before scaling.
    pub(crate) chain_strength: f64,
    /// With unbroken chains, the embedded model's energy is this times the model's.
    pub(crate) scale: f64,
    pub(crate) embedding: Embedding,
    /// An Ising model over qubit indices.
    #[serde(skip)]
    pub(crate) model: Bqm,
    #[serde(skip)]
    pub(crate) warnings: Warnings,
}

impl Embedded {
    pub(crate) fn save_embedding(&self, path: &Path) -> Result<()> {
        files::write_with(path, |file| {
            serde_json::to_writer(&mut *file, self)?;
            writeln!(file)
        })
    }
}

pub(crate) fn embed(model: &Bqm, graph: &WorkingGraph, options: &EmbedOptions) -> Result<Embedded> {
    ensure!(model.variables() > 0, "the model has no variables");
    ensure!(
        options.chain_strength.is_none_or(|strength| strength > 0.0 && strength.is_finite()),
        "⟦chain_strength⟧ must be a positive number"
    );
    ensure!((0.0..=1.0).contains(&options.precision), "⟦precision⟧ must be between 0 and 1");
    let chains = match &options.embedding {
        Some(given) => given.chains(model)?,
        None => clique::find(model, graph, options.seed)?,
    };
    embedding::check_chains(model, &chains, graph)?;
    let ising = model.to_vartype(Vartype::Spin);
    let chain_strength = options.chain_strength.unwrap_or_else(|| torque_compensation(&ising));
    let mut physical = Physical::spread(&ising, &chains, graph, chain_strength)?;
    let j_range = if options.extended_j { graph.extended_j_range } else { graph.j_range };
    let scale = physical.scale_into(graph, j_range);
    let warnings = precision_warning(&ising, scale, options.precision).into_iter().collect();
    let (working_qubits, working_couplers) = graph.size();
    let labels = physical.qubits.iter().map(|&qubit| Label::from(qubit)).collect();
    let mut embedded = Embedded {
        format: embedding::FORMAT,
        version: embedding::VERSION,
        topology: graph.lattice.to_string(),
        working_qubits,
        working_couplers,
        physical_qubits: physical.qubits.len(),
        longest_chain: chains.iter().map(Vec::len).max().unwrap_or(0),
        chain_strength,
        scale,
        embedding: Embedding::new(model, &chains),
        model: Bqm::new(
            labels,
            Vartype::Spin,
            physical.fields,
            physical.couplings,
            physical.offset,
        )?,
        warnings,
    };
    embedded.model = embedded.model.clone().with_notes(crate::anneal::bqm::Notes::of(&embedded));
    Ok(embedded)
}

/// 1.414 × rms(J) × √(mean degree). Without couplings any positive strength holds a chain.
fn torque_compensation(ising: &Bqm) -> f64 {
    let squares: f64 = ising.quadratic().iter().map(|term| term.2 * term.2).sum();
    let strength = TORQUE_PREFACTOR * (2.0 * squares / ising.variables() as f64).sqrt();
    if strength > 0.0 { strength } else { 1.0 }
}

/// The model on qubits. Couplings index `qubits`, which ascend.
struct Physical {
    qubits: Vec<usize>,
    fields: Vec<f64>,
    couplings: Vec<Interaction>,
    offset: f64,
}

impl Physical {
    /// Shares each bias evenly among the qubits or couplers that stand for it.
    fn spread(
        ising: &Bqm,
        chains: &[Vec<usize>],
        graph: &WorkingGraph,
        strength: f64,
    ) -> Result<Self> {
        let owners = embedding::owners(chains);
        let mut qubits = chains.concat();
        qubits.sort_unstable();
        let (mut couplings, mut between) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for (place, &qubit) in qubits.iter().enumerate() {
            let used =
                graph.neighbours(qubit).filter_map(|other| qubits.binary_search(&other).ok());
            for other in used.filter(|&other| other > place) {
                let (a, b) = (owners[&qubit] as u32, owners[&qubits[other]] as u32);
                if a == b {
                    couplings.push((place as u32, other as u32, -strength));
                } else {
                    between
                        .entry((a.min(b), a.max(b)))
                        .or_default()
                        .push((place as u32, other as u32));
                }
            }
        }
        let offset = ising.offset() + strength * couplings.len() as f64;
        for &(a, b, bias) in ising.quadratic() {
            let Some(couplers) = between.get(&(a, b)) else {
                let [a, b] = [a, b].map(|variable| &ising.labels()[variable as usize]);
                bail!("no coupler of {} joins the chains of `{a}` and `{b}`", graph.lattice);
            };
            couplings.extend(couplers.iter().map(|&(i, j)| (i, j, bias / couplers.len() as f64)));
        }
        let field =
            |qubit: &usize| ising.linear()[owners[qubit]] / chains[owners[qubit]].len() as f64;
        Ok(Self { fields: qubits.iter().map(field).collect(), qubits, couplings, offset })
    }

    /// Multiplies everything by the largest factor that keeps it in range, and returns that.
    fn scale_into(&mut self, graph: &WorkingGraph, j_range: Limits) -> f64 {
        // Summing each sign apart bounds any group of a qubit's couplers, however they are grouped.
        let mut sums = vec![[0.0; 2]; self.qubits.len()];
        for &(i, j, bias) in &self.couplings {
            sums[i as usize][usize::from(bias > 0.0)] += bias;
            sums[j as usize][usize::from(bias > 0.0)] += bias;
        }
        let load = |bias: f64, (least, most): Limits| (bias / least).max(bias / most);
        let loads = (self.fields.iter().map(|&field| load(field, graph.h_range)))
            .chain(self.couplings.iter().map(|term| load(term.2, j_range)))
            .chain(sums.iter().flatten().map(|&sum| load(sum, graph.summed_j_range)));
        let heaviest = loads.fold(0.0, f64::max);
        let scale = if heaviest.is_normal() { 1.0 / heaviest } else { 1.0 };
        // Rounding must not carry a bias past its limit.
        let scaled = |bias: f64, (least, most): Limits| (bias * scale).clamp(least, most);
        self.fields.iter_mut().for_each(|field| *field = scaled(*field, graph.h_range));
        self.couplings.iter_mut().for_each(|term| term.2 = scaled(term.2, j_range));
        self.offset *= scale;
        scale
    }
}

/// Under a penalty, what tells good states from bad is how the biases differ, not their size.
fn precision_warning(ising: &Bqm, scale: f64, precision: f64) -> Option<String> {
    let couplings = ising.quadratic().iter().map(|term| term.2).collect();
    let faults =
        [("couplings", couplings), ("fields", ising.linear().to_vec())].map(|(name, biases)| {
            let mut values: Vec<f64> = biases.iter().map(|bias| bias * scale).collect();
            let lost =
                values.iter().filter(|value| (1e-12..precision).contains(&value.abs())).count();
            values.sort_by(f64::total_cmp);
            values.dedup_by(|a, b| *a - *b < 1e-12);
            let spread = values.get(values.len() * 3 / 4)? - values[values.len() / 4];
            if values.len() > 1 && spread < precision {
                Some(format!("the middle half of the {name} differ by only {spread:.1e}"))
            } else {
                (10 * lost > biases.len())
                    .then(|| format!("{lost} of {} {name} are smaller", biases.len()))
            }
        });
    let faults: Vec<String> = faults.into_iter().flatten().collect();
    (!faults.is_empty()).then(|| {
        format!(
            "after scaling, differences fall below the annealer's assumed precision of \
             {precision}: {}; take many reads and use `decode ⟦polish⟧`",
            faults.join(", and ")
        )
    })
}
