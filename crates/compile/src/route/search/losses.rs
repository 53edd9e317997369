//! What a circuit loses on each part of a calibrated device.

use qgibbs_support::numbers::upper_median;

use super::embed::{Partial, Usage};
use super::graph::CouplingGraph;
use super::qubits::{PerQubit, Physical};

/// For each part of the device, −ln of the chance that one use of it goes right.
pub(crate) struct Losses {
    pub pulse: PerQubit<Physical, f64>,
    pub readout: PerQubit<Physical, f64>,
    pub coupler: Vec<f64>,
}

impl Losses {
    fn on_site(&self, usage: &Usage, place: Physical) -> f64 {
        usage.pulses * self.pulse[place] + usage.readouts * self.readout[place]
    }

    /// What a qubit loses on `place`, with its gates to the partners that `partial` has placed.
    pub(super) fn added(
        &self,
        partial: &Partial,
        usage: &Usage,
        place: Physical,
        graph: &CouplingGraph,
    ) -> f64 {
        let on_coupler = |&(partner, gates): &(usize, f64)| {
            let other = partial.places[partner]?;
            let link = graph.links(place).iter().find(|link| link.to == other)?;
            Some(gates * self.coupler[link.coupler as usize])
        };
        self.on_site(usage, place) + usage.edges.iter().filter_map(on_coupler).sum::<f64>()
    }

    /// For a line or ring with so many gates on each coupler, and pulses and readouts on each qubit.
    pub(super) fn per_link(&self, gates: f64, pulses: f64, readouts: f64) -> LinkLosses {
        let sites = self.pulse.values().iter().zip(self.readout.values());
        LinkLosses {
            on_site: sites.map(|(pulse, readout)| pulses * pulse + readouts * readout).collect(),
            on_coupler: self.coupler.iter().map(|loss| gates * loss).collect(),
        }
    }
}

/// What a line or ring that uses all its parts alike loses on each.
pub(super) struct LinkLosses {
    pub on_site: PerQubit<Physical, f64>,
    pub on_coupler: Vec<f64>,
}

impl LinkLosses {
    pub(super) fn between(&self, p: Physical, q: Physical, graph: &CouplingGraph) -> f64 {
        self.on_coupler[graph.step(p, q).coupler as usize]
    }

    /// For each coupler of `path`, its loss and that of the qubit before it.
    pub(super) fn along(
        &self,
        path: &[Physical],
        graph: &CouplingGraph,
    ) -> impl Iterator<Item = f64> {
        path.windows(2).map(|pair| self.on_site[pair[0]] + self.between(pair[0], pair[1], graph))
    }

    /// The median loss of a link of `path`, which has one.
    pub(super) fn usual(&self, path: &[Physical], graph: &CouplingGraph) -> f64 {
        upper_median(self.along(path, graph)).expect("the path has a link")
    }
}
