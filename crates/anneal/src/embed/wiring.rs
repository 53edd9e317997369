//! Spreads a model over its chains, and scales it into an annealer's ranges.

use qgibbs_support::error::{Result, bail};
use rustc_hash::FxHashMap;

use super::chains::{Chains, owners};
use super::graph::{Limits, WorkingGraph};
use crate::model::{Bqm, Interaction, Vartype};

/// The qubits and couplers of one copy of a model. All but `qubits` count by places in it.
pub(super) struct Wiring {
    /// Ascending.
    pub(super) qubits: Vec<usize>,
    pub(super) chains: Chains,
    within_chains: Vec<(u32, u32)>,
    /// For two variables, the lower first, the couplers from its chain to the other's.
    between_chains: FxHashMap<(u32, u32), Vec<(u32, u32)>>,
}

/// An Ising model over the places of a [`Wiring`].
#[derive(Default)]
pub(super) struct QubitModel {
    pub(super) fields: Vec<f64>,
    pub(super) couplings: Vec<Interaction>,
    pub(super) offset: f64,
}

impl Wiring {
    /// Fails unless every interaction of `model` has a coupler.
    pub(super) fn new(model: &Bqm, chains: &Chains, graph: &WorkingGraph) -> Result<Self> {
        let (owners, mut qubits) = (owners(chains), chains.concat());
        qubits.sort_unstable();
        let mut places = vec![Vec::new(); chains.len()];
        let (mut within_chains, mut between_chains) =
            (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for (place, qubit) in qubits.iter().enumerate() {
            places[owners[qubit]].push(place);
            for other in
                graph.neighbours(*qubit).iter().filter_map(|it| qubits.binary_search(it).ok())
            {
                let (a, b) = (owners[qubit] as u32, owners[&qubits[other]] as u32);
                if a < b {
                    between_chains.entry((a, b)).or_default().push((place as u32, other as u32));
                } else if a == b && place < other {
                    within_chains.push((place as u32, other as u32));
                }
            }
        }
        if let Some(&(a, b, _)) =
            model.quadratic().iter().find(|it| !between_chains.contains_key(&(it.0, it.1)))
        {
            let [a, b] = [a, b].map(|variable| &model.labels()[variable as usize]);
            bail!("no coupler of {} joins the chains of `{a}` and `{b}`", graph.lattice);
        }
        Ok(Self { qubits, chains: places, within_chains, between_chains })
    }

    pub(super) fn has_chains(&self) -> bool {
        !self.within_chains.is_empty()
    }

    /// Shares each bias of the model's `form` evenly among the qubits or couplers that stand for it.
    ///
    /// Over 0 and 1, a coupling acts only while its variables are set. As spins, that puts J on the
    /// fields of its own two qubits, so a chain is pulled apart only by the few that are set.
    pub(super) fn spread(&self, ising: &Bqm, form: Vartype, chain_strength: f64) -> QubitModel {
        let (mut shared, mut fields) = (ising.linear().to_vec(), vec![0.0; self.qubits.len()]);
        let mut couplings: Vec<_> =
            self.within_chains.iter().map(|&(i, j)| (i, j, -chain_strength)).collect();
        let offset = ising.offset() + chain_strength * couplings.len() as f64;
        for &(a, b, bias) in ising.quadratic() {
            let couplers = &self.between_chains[&(a, b)];
            let share = bias / couplers.len() as f64;
            for &(i, j) in couplers {
                couplings.push((i, j, share));
                if form == Vartype::Binary {
                    for (variable, place) in [(a, i), (b, j)] {
                        shared[variable as usize] -= share;
                        fields[place as usize] += share;
                    }
                }
            }
        }
        for (chain, shared) in self.chains.iter().zip(shared) {
            chain.iter().for_each(|&place| fields[place] += shared / chain.len() as f64);
        }
        QubitModel { fields, couplings, offset }
    }
}

impl QubitModel {
    /// Adds `other`, whose places then follow these.
    pub(super) fn append(&mut self, other: Self) {
        let first = self.fields.len() as u32;
        self.couplings
            .extend(other.couplings.iter().map(|&(i, j, bias)| (first + i, first + j, bias)));
        self.fields.extend(other.fields);
        self.offset += other.offset;
    }

    /// Multiplies everything by the largest factor that keeps it in range, and returns that.
    /// `qubits` holds the qubit at each place.
    pub(super) fn scale_into(
        &mut self,
        qubits: &[usize],
        graph: &WorkingGraph,
        j_range: Limits,
    ) -> f64 {
        // Summing each sign apart keeps a group in range whichever of its couplings are left out.
        let mut sums = vec![[[0.0; 2]; 2]; self.fields.len()];
        for &(i, j, bias) in &self.couplings {
            for (own, other) in [(i as usize, j as usize), (j as usize, i as usize)] {
                let group = graph.coupling_group(qubits[own], qubits[other]);
                sums[own][group][usize::from(bias > 0.0)] += bias;
            }
        }
        let load = |bias: f64, (least, most): Limits| (bias / least).max(bias / most);
        let loads = (self.fields.iter().map(|&field| load(field, graph.h_range)))
            .chain(self.couplings.iter().map(|term| load(term.2, j_range)))
            .chain(sums.iter().flatten().flatten().map(|&sum| load(sum, graph.summed_j_range)));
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
