//! Layout, routing and translation to a device's own gates.
//!
//! The routed circuit equals the input, up to a phase, from its initial layout to its final one,
//! provided that the device's other qubits start at |0⟩. They end there too.

mod calibration;
mod dag;
mod dynamic;
mod native;
mod prices;
mod replay;
mod runs;
mod search;
#[cfg(test)]
mod tests;

use dag::{Dag, Fusion};
use qgibbs_circuit::ir::{Op, Qubit, Tally};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::random::stream;
use rayon::prelude::*;
use replay::{MappedCircuit, wire};
use search::{
    CouplingGraph, Entry, Layout, Numbered, Physical, Problem, Tournament, Virtual, embed,
};

use crate::device::{Device, Entangler};
use crate::opt::Objective;

/// How many plans are written out, optimized again and compared.
const FINALISTS: usize = 4;
/// Long circuits have fewer, with about this many gates in all.
const FINALIST_GATES: i32 = 40_000;
/// For `success`, a plan that costs this share more still wins if its qubits are better.
const COST_OF_QUALITY: f32 = 0.03;

#[derive(Clone, Copy)]
pub struct RouteOptions<'a> {
    pub objective: Objective,
    /// From 0 to 3, each of which searches longer.
    pub effort: u8,
    pub seed: u64,
    /// A different usable qubit of the device for each of the circuit's.
    pub initial_layout: Option<&'a [Qubit]>,
}

pub struct Routed {
    /// Native gates on the device's qubits.
    pub ops: Vec<Op>,
    /// Which of the forms it is.
    pub form: usize,
    /// The device's qubit for each qubit of that form, at the start and at the end.
    pub initial_layout: Vec<Qubit>,
    pub final_layout: Vec<Qubit>,
}

/// Routes equivalent forms of one circuit, and keeps the best.
pub struct Router<'a> {
    device: &'a Device,
    /// The device's own number for each physical qubit.
    qubits: Vec<Qubit>,
    graph: CouplingGraph,
    width: usize,
    options: RouteOptions<'a>,
    pinned: Option<Layout>,
    layer_price: f32,
    finalists: Vec<Finalist>,
    /// The first form and the fewest two-qubit gates of any, unless the device is all-to-all.
    as_written: Option<Problem>,
    unrouted_gates: i32,
}

/// A compact, connected part of the device with a place for each of the circuit's qubits.
pub struct Region {
    /// By the circuit's qubits.
    pub couplers: Vec<[Qubit; 2]>,
    pub gates_to_beat: usize,
    layout: Layout,
}

/// One form of the circuit, ready to be routed.
struct Candidate {
    form: usize,
    dag: Dag,
    measurements: Vec<Op>,
}

/// A candidate on physical qubits, with its layouts by the form's qubits.
struct Finalist {
    form: usize,
    body: Scheduled,
    measurements: Vec<Op>,
    start: Vec<Physical>,
    end: Vec<Physical>,
}

/// A circuit with an order for its nodes, and its two-qubit gates and their depth in that order.
struct Scheduled {
    dag: Dag,
    order: Vec<u32>,
    gates: i32,
    depth: i32,
}

impl<'a> Router<'a> {
    /// The device must have `width` usable qubits.
    pub fn new(device: &'a Device, width: u32, options: RouteOptions<'a>) -> Self {
        let (qubits, width) = (device.usable_qubits(), width as usize);
        let physical = |qubit: &Qubit| qubits.binary_search(qubit).ok().map(Physical::at);
        let pairs = device.working_couplers().map(|coupler| coupler.qubits);
        let couplers = pairs.filter_map(|[a, b]| Some([physical(&a)?, physical(&b)?]));
        let graph = CouplingGraph::new(qubits.len(), couplers.collect());
        let pinned = options
            .initial_layout
            .map(|given| Layout::new(graph.len(), given.iter().filter_map(physical)));
        let layer_price = prices::layer_price(options.objective, width, device);
        Self {
            device,
            qubits,
            graph,
            width,
            options,
            pinned,
            layer_price,
            finalists: Vec::new(),
            as_written: None,
            unrouted_gates: 0,
        }
    }

    fn entangler(&self) -> Entangler {
        self.device.gates.entangler()
    }

    /// Routes `forms`, which are flat and are numbered from 0.
    pub fn route(&mut self, forms: Vec<Vec<Op>>) -> Result<()> {
        let is_free = self.device.is_all_to_all();
        // Each form with its swaps made by renaming, and as written if that differs.
        let read = |(form, ops)| -> Result<_> {
            let (body, measurements) = dynamic::split_final_measurements(ops);
            ensure!(
                self.device.dynamic || Tally::of_ops(&body).is_unitary(),
                "the circuit has a reset, an `if`, an assignment or a measurement before its end, and {} runs none of those",
                self.device.name
            );
            let candidate = |fusion| Candidate {
                form,
                dag: Dag::of(&body, self.width, fusion),
                measurements: measurements.clone(),
            };
            let renaming = candidate(Fusion::Renaming);
            let as_written =
                (renaming.dag.has_renamed && !is_free).then(|| candidate(Fusion::Whole));
            Ok((renaming, as_written))
        };
        let (mut candidates, as_written): (Vec<_>, Vec<_>) =
            forms.into_par_iter().enumerate().map(read).collect::<Result<_>>()?;
        let searched = candidates.len();
        candidates.extend(as_written.into_iter().flatten());
        let problem = |candidate: &Candidate| {
            let mut problem = prices::problem_of(&candidate.dag, self.entangler());
            problem.is_pinned = self.pinned.is_some();
            problem
        };
        let problems: Vec<Problem> =
            candidates.par_iter().filter(|_| !is_free).map(problem).collect();
        self.finalists = if is_free {
            let start = self.pinned.clone().unwrap_or_else(|| self.identity(self.width));
            let lay = |candidate: &Candidate| {
                self.finish(
                    candidate,
                    replay::in_place(&candidate.dag, start.clone(), &self.graph, self.entangler()),
                )
            };
            candidates.par_iter().map(lay).collect()
        } else {
            let lay = |entry: &Entry| {
                let candidate = &candidates[entry.problem];
                self.finish(
                    candidate,
                    replay::replay(&candidate.dag, &entry.plan, &self.graph, self.entangler()),
                )
            };
            self.best_entries(&problems, searched).par_iter().map(lay).collect()
        };
        self.unrouted_gates = problems.iter().map(|problem| problem.gates).min().unwrap_or(0);
        self.as_written = problems.into_iter().next();
        Ok(())
    }

    /// Where the circuit could be synthesized anew, if swaps have taken enough for that to pay.
    pub fn region(&self) -> Option<Region> {
        let gates = self.cheapest().body.gates;
        let problem = self.as_written.as_ref().filter(|_| 4 * gates > 5 * self.unrouted_gates)?;
        let layout = match &self.pinned {
            Some(given) => given.clone(),
            None => search::compact_layout(&self.graph, problem, &mut stream(self.options.seed, 0)),
        };
        let couplers = search::couplers_within(&self.graph, &layout)?;
        let couplers = couplers.iter().map(|pair| pair.map(|qubit| qubit.0.into())).collect();
        Some(Region { couplers, gates_to_beat: gates as usize, layout })
    }

    /// Lets one more form compete, whose two-qubit gates all lie on the couplers of `region`.
    pub fn admit(&mut self, form: usize, ops: Vec<Op>, region: Region) {
        let (body, measurements) = dynamic::split_final_measurements(ops);
        let candidate =
            Candidate { form, dag: Dag::of(&body, self.width, Fusion::Whole), measurements };
        let mapped = replay::in_place(&candidate.dag, region.layout, &self.graph, self.entangler());
        self.finalists.push(self.finish(&candidate, mapped));
    }

    /// Lets the best route so far compete again after `improve`, which must keep to its couplers.
    pub fn polish(&mut self, improve: impl FnOnce(Vec<Op>) -> Vec<Op>) {
        let best = self.cheapest();
        // Without swaps, it is a form that has been optimized already.
        if self.as_written.is_none() || best.body.gates <= self.unrouted_gates {
            return;
        }
        let body = self.settled(&improve(self.spelt_out(&best.body.dag)));
        let (measurements, start, end) =
            (best.measurements.clone(), best.start.clone(), best.end.clone());
        self.finalists.push(Finalist { form: best.form, body, measurements, start, end });
    }

    fn identity(&self, width: usize) -> Layout {
        Layout::new(self.graph.len(), Physical::all(width))
    }

    fn best_entries(&self, problems: &[Problem], searched: usize) -> Vec<Entry> {
        let RouteOptions { effort, seed, .. } = self.options;
        let (graph, layer_price, pinned) = (&self.graph, self.layer_price, self.pinned.as_ref());
        let mut entries =
            Tournament { graph, effort, seed, layer_price, pinned }.run(problems, searched);
        entries.dedup_by_key(|entry| (entry.problem, entry.plan.gates, entry.plan.depth));
        entries.truncate(
            ((FINALIST_GATES / (entries[0].plan.gates + 1)) as usize).clamp(1, FINALISTS),
        );
        entries
    }

    fn spelt_out(&self, dag: &Dag) -> Vec<Op> {
        replay::in_place(dag, self.identity(self.graph.len()), &self.graph, self.entangler()).ops
    }

    /// Merges swaps into their neighbours, cancels what routing has brought together, and orders
    /// the gates that commute.
    fn settled(&self, ops: &[Op]) -> Scheduled {
        /// Each round undoes one more layer of gates that mirror each other.
        const MOST_ROUNDS: usize = 6;
        let (size, entangler) = (self.graph.len(), self.entangler());
        let mut dag = Dag::of(ops, size, Fusion::Shorten);
        for _ in 1..MOST_ROUNDS {
            if dag.has_merged {
                dag = Dag::of(&self.spelt_out(&dag), size, Fusion::Shorten);
            }
        }
        if !entangler.is_like_cz() {
            dag = Dag::of(&self.spelt_out(&dag), size, native::fusion_for(entangler));
        }
        let problem = prices::problem_of(&dag, entangler);
        let (order, depth) = search::shallow_order(&problem);
        Scheduled { dag, order, gates: problem.gates, depth }
    }

    fn finish(&self, candidate: &Candidate, mapped: MappedCircuit) -> Finalist {
        let exits = candidate.dag.exits.iter();
        let end: Vec<Physical> =
            exits.map(|&exit| mapped.end.place(Virtual::at(exit as usize))).collect();
        let measurements = candidate
            .measurements
            .iter()
            .map(|op| op.renamed(|qubit| wire(end[qubit as usize])))
            .collect();
        let start = mapped.start.places().to_vec();
        Finalist { form: candidate.form, body: self.settled(&mapped.ops), measurements, start, end }
    }

    /// In two-qubit gates.
    fn idling(&self, finalist: &Finalist) -> f32 {
        self.layer_price * finalist.body.depth as f32
    }

    fn cost(&self, finalist: &Finalist) -> f32 {
        finalist.body.gates as f32 + self.idling(finalist)
    }

    fn cheapest(&self) -> &Finalist {
        let cheapest = self.finalists.iter().min_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
        cheapest.expect("every form has a route")
    }

    /// The best finalist, and the qubit to which each of its own moves.
    fn choose(&self) -> (&Finalist, Vec<Physical>) {
        let cheapest = self.cheapest();
        let unmoved = (cheapest, self.graph.qubits().collect());
        if !self.device.calibrated || self.pinned.is_some() {
            return unmoved;
        }
        let slack =
            if self.options.objective == Objective::Success { COST_OF_QUALITY } else { 0.0 };
        let losses = calibration::losses(self.device, &self.graph, &self.qubits);
        let gate_loss = prices::gate_loss(self.device);
        let close = self
            .finalists
            .par_iter()
            .filter(|finalist| self.cost(finalist) <= self.cost(cheapest) * (1.0 + slack));
        let embedded = close.map(|finalist| {
            let held = finalist.start.iter().chain(&finalist.end).copied();
            let pattern =
                calibration::pattern(&finalist.body.dag, &finalist.measurements, held, self.device);
            let found = embed::quietest(&pattern, &self.graph, &losses);
            (found.loss + gate_loss * f64::from(self.idling(finalist)), (finalist, found.places))
        });
        let embedded: Vec<_> = embedded.collect();
        embedded.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(unmoved, |best| best.1)
    }

    /// The best route, in the device's own gates.
    pub fn translated(&self) -> Routed {
        let (finalist, places) = self.choose();
        let qubits: Vec<Qubit> = places.iter().map(|place| self.qubits[place.index()]).collect();
        let mut ops = native::translate(
            &finalist.body.dag,
            finalist.body.order.iter().copied(),
            &qubits,
            self.device,
        );
        ops.extend(finalist.measurements.iter().map(|op| op.renamed(|wire| qubits[wire as usize])));
        let layout =
            |places: &[Physical]| places.iter().map(|place| qubits[place.index()]).collect();
        Routed {
            ops,
            form: finalist.form,
            initial_layout: layout(&finalist.start),
            final_layout: layout(&finalist.end),
        }
    }
}
