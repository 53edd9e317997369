//! Layout, routing and translation to a device's own gates.
//!
//! The routed circuit equals the input, up to a phase, from its initial layout to its final one,
//! provided that the device's other qubits start at |0⟩. They end there too.

mod beam;
mod dynamic;
mod embed;
mod fabric;
mod native;
mod net;
mod problem;
mod replay;
mod runs;
mod seeding;
mod state;
#[cfg(test)]
mod tests;
mod trials;
mod triple;

use rayon::prelude::*;

use crate::backend::device::{Device, Entangler};
use crate::circuit::ir::{Op, Qubit, Tally};
use crate::support::error::{Result, ensure};
use embed::{Losses, Pattern};
use fabric::{CouplingGraph, Site};
use net::{Fusion, Net};
use replay::Laid;
use trials::Entry;

/// How many plans are written out, optimized again and compared.
const FINALISTS: usize = 4;
/// Long circuits have fewer, with about this many nodes in all.
const FINALIST_NODES: usize = 40_000;
/// On a calibrated device, a plan with this share more gates still wins if its qubits are better.
const GATES_FOR_QUALITY: f64 = 0.03;

pub(crate) struct Routed {
    /// Native gates on the device's qubits.
    pub(crate) ops: Vec<Op>,
    /// Which of the forms it is.
    pub(crate) form: usize,
    /// The device's qubit for each qubit of that form, at the start and at the end.
    pub(crate) initial_layout: Vec<Qubit>,
    pub(crate) final_layout: Vec<Qubit>,
}

/// One form of the circuit, ready to be routed.
struct Candidate {
    form: usize,
    net: Net,
    measurements: Vec<Op>,
}

/// A candidate on the fabric, with its layouts by the form's qubits.
struct Finalist {
    form: usize,
    laid: Laid,
    gates: i32,
}

/// Routes whichever of `forms`, flat circuits on `width` qubits, comes out shortest. The device
/// must have `width` usable qubits. Each `effort` from 0 to 3 searches longer.
pub(crate) fn route(
    forms: Vec<Vec<Op>>,
    width: u32,
    device: &Device,
    effort: u8,
    seed: u64,
) -> Result<Routed> {
    let (fabric, gate) = (CouplingGraph::of(device), device.gates.entangler());
    // Each form with its swaps made by renaming, and as written if that differs.
    let (mut candidates, mut as_written) = (Vec::new(), Vec::new());
    for (form, ops) in forms.into_iter().enumerate() {
        let (body, measurements) = dynamic::split_final_measurements(ops);
        ensure!(
            device.dynamic || Tally::of_ops(&body).is_unitary(),
            "the circuit has a reset, an `if` or a measurement before its end, and {} runs none of those",
            device.name
        );
        let body = dynamic::narrowed(&body, false)?;
        let candidate = |fusion| Candidate {
            form,
            net: Net::of(&body, width as usize, fusion),
            measurements: measurements.clone(),
        };
        let renaming = candidate(Fusion::Renaming);
        if renaming.net.has_renamed {
            as_written.push(candidate(Fusion::Whole));
        }
        candidates.push(renaming);
    }
    let finalists: Vec<Finalist> = if device.is_all_to_all() {
        let lay = |c: &Candidate| c.finish(replay::in_place(&c.net, &fabric), &fabric, gate);
        candidates.par_iter().map(lay).collect()
    } else {
        let searched = candidates.len();
        candidates.extend(as_written);
        let lay = |entry: &Entry| {
            let candidate = &candidates[entry.net];
            candidate.finish(replay::replay(&candidate.net, &entry.plan, &fabric), &fabric, gate)
        };
        let nets: Vec<&Net> = candidates.iter().map(|candidate| &candidate.net).collect();
        let entries = trials::best_plans(&nets, searched, &fabric, gate, effort, seed);
        let finalists = (FINALIST_NODES / (nets[0].nodes.len() + 1)).clamp(1, FINALISTS);
        entries.par_iter().take(finalists).map(lay).collect()
    };
    let (Finalist { form, laid, .. }, sites) = choose(finalists, &fabric, device);
    let qubit = |site: Site| fabric.qubit(sites[usize::from(site)]);
    let placed: Vec<Op> =
        laid.ops.iter().map(|op| op.renamed(|site| qubit(site as Site))).collect();
    let (body, measurements) = dynamic::split_final_measurements(placed);
    Ok(Routed {
        ops: [native::translate(&body, device), measurements].concat(),
        form,
        initial_layout: laid.start.into_iter().map(qubit).collect(),
        final_layout: laid.end.into_iter().map(qubit).collect(),
    })
}

impl Candidate {
    /// Merges swaps into their neighbours and cancels what routing has brought together.
    fn finish(&self, mut laid: Laid, fabric: &CouplingGraph, gate: Entangler) -> Finalist {
        /// Each round undoes one more layer of gates that mirror each other.
        const MOST_ROUNDS: usize = 6;
        let mut gates = i32::MAX;
        for _ in 0..MOST_ROUNDS {
            let net = Net::of(&laid.ops, fabric.len(), Fusion::Shorten);
            if net.pair_gates(Entangler::Cz) >= gates {
                break;
            }
            gates = net.pair_gates(Entangler::Cz);
            laid.ops = replay::in_place(&net, fabric).ops;
        }
        if !gate.is_like_cz() {
            gates = Net::of(&laid.ops, fabric.len(), Fusion::Whole).pair_gates(gate);
        }
        laid.end = self.net.exits.iter().map(|&wire| laid.end[wire as usize]).collect();
        let site = |qubit: Qubit| laid.end[qubit as usize].into();
        laid.ops.extend(self.measurements.iter().map(|op| op.renamed(site)));
        Finalist { form: self.form, laid, gates }
    }
}

/// The best finalist, and where each of its sites moves to.
fn choose(
    mut finalists: Vec<Finalist>,
    fabric: &CouplingGraph,
    device: &Device,
) -> (Finalist, Vec<Site>) {
    finalists.sort_by_key(|finalist| finalist.gates);
    if !device.calibrated {
        return (finalists.swap_remove(0), fabric.sites().collect());
    }
    let most_gates = f64::from(finalists[0].gates) * (1.0 + GATES_FOR_QUALITY);
    finalists.retain(|finalist| f64::from(finalist.gates) <= most_gates);
    let losses = Losses::of(device, fabric);
    let embedded = finalists.into_par_iter().map(|finalist| {
        let Laid { ops, start, end } = &finalist.laid;
        let mut pattern = Pattern::new(fabric.len(), start.iter().chain(end).copied());
        ops.iter().for_each(|op| pattern.add(op));
        (finalist, embed::quietest(&pattern, fabric, &losses))
    });
    let embedded: Vec<_> = embedded.collect();
    let best = embedded.into_iter().min_by(|a, b| a.1.loss.total_cmp(&b.1.loss));
    best.map(|(finalist, found)| (finalist, found.sites)).expect("the shortest is always kept")
}
