//! A connected part of a device, numbered without gaps for the search.

use qgibbs_circuit::ir::Qubit;

use super::search::{CouplingGraph, Layout, Losses, Numbered, Physical};
use crate::device::{Coupler, Device};

/// A coupler is poor if it errs this many times as often as the median one: about the gates that
/// a way round it adds. The stricter limit is tried first.
const POOR_COUPLERS: [f64; 3] = [4.0, 8.0, 20.0];
/// A circuit needs this many qubits for each of its own to find a compact place among what is left.
const ROOM: f64 = 1.3;

pub(super) struct Machine {
    /// The device's own number for each physical qubit, in order.
    pub(super) qubits: Vec<Qubit>,
    pub(super) graph: CouplingGraph,
    pub(super) losses: Losses,
}

impl Machine {
    pub(super) fn of(device: &Device) -> Self {
        Self::joining(device, device.usable_qubits(), device.working_couplers())
    }

    fn joining<'a>(
        device: &Device,
        qubits: Vec<Qubit>,
        couplers: impl Iterator<Item = &'a Coupler>,
    ) -> Self {
        let loss = |error: f64| -(1.0 - error).max(1e-9).ln();
        let physical = |qubit: Qubit| qubits.binary_search(&qubit).ok().map(Physical::at);
        let within =
            |c: &Coupler| Some(([physical(c.qubits[0])?, physical(c.qubits[1])?], loss(c.error)));
        let (pairs, coupler) = couplers.filter_map(within).unzip();
        let sites = || qubits.iter().map(|&qubit| device.site(qubit));
        let losses = Losses {
            pulse: sites().map(|site| loss(site.gate_error)).collect(),
            readout: sites().map(|site| loss(site.mean_readout_error())).collect(),
            coupler,
        };
        Self { graph: CouplingGraph::new(qubits.len(), pairs), qubits, losses }
    }

    /// What is left without the poor couplers, if there are any and it has room for `width` qubits.
    pub(super) fn quiet_part(device: &Device, width: usize) -> Option<Self> {
        (!device.is_all_to_all()).then_some(())?;
        // Each gate comes with a pulse on each of its qubits.
        let error = |coupler: &Coupler| {
            coupler.error + coupler.qubits.iter().map(|&q| device.site(q).gate_error).sum::<f64>()
        };
        let (usual, usable) = (device.gate_loss(), device.usable_qubits());
        POOR_COUPLERS.into_iter().find_map(|factor| {
            let is_good = |coupler: &&Coupler| {
                error(coupler) <= factor * usual && usable.binary_search(&coupler.qubits[0]).is_ok()
            };
            let good = || device.working_couplers().filter(is_good);
            let qubits = device.largest_group(good());
            let pays = good().count() < device.working_couplers().count()
                && qubits.len() as f64 >= ROOM * width.max(1) as f64;
            pays.then(|| Self::joining(device, qubits, good()))
        })
    }

    pub(super) fn physical(&self, qubit: Qubit) -> Option<Physical> {
        self.qubits.binary_search(&qubit).ok().map(Physical::at)
    }

    /// `places` holds one of its qubits, by the device's number, for each of the circuit's.
    pub(super) fn layout(&self, places: &[Qubit]) -> Layout {
        Layout::new(self.graph.len(), places.iter().filter_map(|&qubit| self.physical(qubit)))
    }

    pub(super) fn name(&self, place: Physical) -> Qubit {
        self.qubits[place.index()]
    }

    pub(super) fn names(&self, places: &[Physical]) -> Vec<Qubit> {
        places.iter().map(|&place| self.name(place)).collect()
    }
}
