//! Layout, routing and translation to a device's own gates.
//!
//! A routed circuit equals its input, global phase included, from its initial layout to its final
//! one, provided that the device's other qubits start at |0⟩. They end there too.
//!
//! | Step | What it does |
//! |---|---|
//! | `gather` | Multiplies out each run of gates on one pair, and turns swaps into renamings |
//! | `route` | Lays the same gates on couplers, with swaps and bridges between them |
//! | `merge-swaps` | Merges swaps into their neighbours, and orders the gates that commute |
//! | `translate` | Moves to the quietest qubits, and writes each gate in the device's own |

mod calibration;
mod dag;
mod dynamic;
mod interactions;
mod machine;
mod merge;
mod native;
mod prices;
mod pulses;
mod replay;
mod residue;
mod routed;
mod runs;
mod search;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use dag::{Dag, Fusion};
use machine::Machine;
use qgibbs_circuit::ir::{Op, Program, Qubit, Tally};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::parallel;
use qgibbs_support::random::stream;
use replay::Mapped;
pub(crate) use routed::Routed;
use routed::{Form, Scheduled};
use search::{Effort, Entry, Layout, Plan, Problem, Search};

use crate::device::{Device, Entangler};
use crate::opt::cost::{Cost, Objective, Size};

/// The route that is kept moves by a search this many times as wide as the one that ranked it.
const LAST_MOVE: usize = 8;

/// Improving a route seldom saves this much more of it than of another.
const WITHIN_REACH: f64 = 0.15;

/// Error rates drift between the calibration and the run, so a part's own rate counts this much,
/// and the device's typical one the rest.
const TRUST: f64 = 0.5;

/// With this loss, not one of the ten million shots that a job may have runs without error. Quieter
/// qubits are then worth only so many more gates.
const HOPELESS_LOSS: f64 = 16.0;
const GATES_FOR_NO_CHANCE: f64 = 0.02;

#[derive(Clone, Copy)]
pub(crate) struct RouteOptions<'a> {
    pub objective: Objective,
    /// From 0 to 3, each of which searches longer.
    pub effort: u8,
    pub seed: u64,
    /// A different usable qubit of the device for each of the circuit's.
    pub initial_layout: Option<&'a [Qubit]>,
}

/// Lays circuits of one width on one device.
pub(crate) struct Router<'a> {
    device: &'a Device,
    entangler: Entangler,
    /// Whether routes are ranked by the errors of the qubits that they can have.
    weighs_errors: bool,
    whole: Machine,
    /// The device without its poorest couplers, if the circuit can spare them.
    quiet: Option<Machine>,
    width: usize,
    effort: Effort,
    seed: u64,
    pinned: Option<Layout>,
    pub cost: Cost,
}

/// A compact, connected part of the device with a place for each of the circuit's qubits.
pub(crate) struct Region {
    /// By the circuit's qubits.
    pub couplers: Vec<[Qubit; 2]>,
    /// The device's qubit for each of the circuit's.
    pub layout: Vec<Qubit>,
}

impl<'a> Router<'a> {
    /// The device must have `width` usable qubits.
    pub(crate) fn new(device: &'a Device, width: u32, options: RouteOptions<'a>) -> Self {
        let (whole, width) = (Machine::of(device), width as usize);
        let pinned = options.initial_layout.map(|given| whole.layout(given));
        let weighs_errors =
            device.calibrated && pinned.is_none() && options.objective == Objective::Success;
        Self {
            device,
            entangler: device.entangler(),
            weighs_errors,
            quiet: weighs_errors.then(|| Machine::quiet_part(device, width)).flatten(),
            whole,
            width,
            effort: Effort::of_level(options.effort, device.calibrated),
            seed: options.seed,
            pinned,
            cost: device.cost(options.objective, width),
        }
    }

    /// The [`Router::shortlist`] of the routes of `forms`, which are flat and equivalent.
    pub(crate) fn route(&self, forms: &[Program]) -> Result<Vec<Routed>> {
        let gather = |(index, program)| self.gather(index, program, Fusion::Renaming);
        let forms: Vec<Form> =
            parallel::map(forms.iter().enumerate(), gather).into_iter().collect::<Result<_>>()?;
        let mut found: Vec<Routed> = Vec::new();
        if self.device.is_all_to_all() {
            let first = &self.whole.qubits[..self.width];
            let start = self.pinned.clone().unwrap_or_else(|| self.whole.layout(first));
            found = parallel::map(&forms, |form| self.in_place(form, &start));
        } else {
            let problems = parallel::map(&forms, |form| self.problem(form));
            for machine in self.quiet.iter().chain([&self.whole]) {
                let fewest = problems.iter().map(|problem| problem.gates as usize).min();
                if !found.iter().any(|routed| Some(routed.two_qubit_gates()) <= fewest) {
                    found.extend(self.on_couplers(&forms, &problems, machine)?);
                }
            }
        }
        let kept = self.shortlist(&Vec::from_iter(&found));
        Ok(kept.into_iter().map(|at| found[at].clone()).collect())
    }

    /// The positions of the routes that are worth improving: the cheapest, and where errors count,
    /// the best of the others by those.
    pub(crate) fn shortlist(&self, routes: &[&Routed]) -> Vec<usize> {
        let prices = Vec::from_iter(routes.iter().map(|routed| self.cost.price(routed.size)));
        let cheapest = least(0..routes.len(), |at| prices[at]).expect("there is a route");
        if !self.weighs_errors || routes.len() == 1 {
            return vec![cheapest];
        }
        let costs = parallel::map(routes, |routed| self.with_loss(routed.size, self.loss(routed)));
        let is_rival = |&at: &usize| {
            costs[at] != costs[cheapest]
                && costs[at] < costs[cheapest] + WITHIN_REACH * prices[cheapest]
        };
        [cheapest]
            .into_iter()
            .chain(least((0..routes.len()).filter(is_rival), |at| costs[at]))
            .collect()
    }

    /// The position of the best of a shortlist, once its routes have been improved.
    pub(crate) fn best(&self, routes: &[&Routed]) -> usize {
        if routes.len() < 2 {
            return 0;
        }
        let sizes = Vec::from_iter(routes.iter().map(|routed| self.size(&routed.program)));
        let losses = parallel::map(routes, |routed| self.loss(routed));
        let fewest = sizes.iter().map(|size| size.two_qubit).min().unwrap_or(0) as f64;
        let has_a_chance = losses.iter().any(|&loss| loss < HOPELESS_LOSS);
        let affordable = (0..routes.len()).filter(|&at| {
            has_a_chance || sizes[at].two_qubit as f64 <= fewest * (1.0 + GATES_FOR_NO_CHANCE)
        });
        least(affordable, |at| self.with_loss(sizes[at], losses[at])).unwrap_or(0)
    }

    /// −ln of the chance of a run without error, on the qubits where `routed` fits best.
    fn loss(&self, routed: &Routed) -> f64 {
        let (scheduled, measurements) = self.scheduled(routed);
        self.quietest(routed, &scheduled, &measurements, self.effort.embeddings).1
    }

    /// The price of a route whose gates count by their errors.
    fn with_loss(&self, size: Size, loss: f64) -> f64 {
        self.cost.price(size) + TRUST * (loss / self.device.gate_loss() - size.two_qubit as f64)
    }

    fn on_couplers(
        &self,
        forms: &[Form],
        problems: &[Problem],
        machine: &Machine,
    ) -> Result<Vec<Routed>> {
        let (search, mut found) = (self.search(machine), Vec::new());
        let without_swaps = |form: &Form, problem: &Problem| {
            Some(self.follow(form, &search.embed(problem)?, machine))
        };
        for (form, problem) in forms.iter().zip(problems) {
            found.extend(without_swaps(form, problem));
            // A circuit that was written for these couplers may fit only with its own swaps.
            if form.dag.has_renamed {
                let written = self.gather(form.index, &form.program, Fusion::Whole)?;
                found.extend(without_swaps(&written, &self.problem(&written)));
            }
        }
        let costs = found.iter().map(|routed| self.cost.price(routed.size) as f32);
        let entries = search.run(problems, costs.fold(f32::INFINITY, f32::min));
        let lay = |entry: &Entry| self.follow(&forms[entry.problem], &entry.plan, machine);
        found.extend(parallel::map(&entries, lay));
        Ok(found)
    }

    /// `form`, whose two-qubit gates all lie on the couplers of `region`, laid there as number `index`.
    pub(crate) fn lay(&self, index: usize, form: &Program, region: &Region) -> Result<Routed> {
        let form = self.gather(index, form, Fusion::Whole)?;
        Ok(self.in_place(&form, &self.whole.layout(&region.layout)))
    }

    /// Where `form` could be synthesized anew; `None` if every pair is coupled, or if a given
    /// layout is in pieces.
    pub(crate) fn region(&self, form: &Program) -> Option<Region> {
        (!self.device.is_all_to_all()).then_some(())?;
        let machine = self.quiet.as_ref().unwrap_or(&self.whole);
        let layout = self.pinned.clone().unwrap_or_else(|| {
            let problem = prices::meetings_of(form.main.ops(), self.width);
            search::compact_layout(&machine.graph, &problem, &mut stream(self.seed, 0))
        });
        let couplers = search::couplers_within(&machine.graph, &layout)?;
        let couplers = couplers.iter().map(|pair| pair.map(|qubit| qubit.0.into())).collect();
        Some(Region { couplers, layout: machine.names(layout.places()) })
    }

    /// A routed program's size in the device's two-qubit gates.
    pub(crate) fn size(&self, program: &Program) -> Size {
        prices::size_of(program.main.ops(), program.qubits() as usize, self.entangler)
    }

    /// `routed` in the device's own gates, on the qubits with the least error that its shape fits.
    pub(crate) fn translate(&self, routed: &Routed) -> Routed {
        let (scheduled, measurements) = self.scheduled(routed);
        let places = match self.device.calibrated && self.pinned.is_none() {
            true => {
                self.quietest(routed, &scheduled, &measurements, LAST_MOVE * self.effort.embeddings)
                    .0
            }
            false => (0..self.device.qubits()).collect(),
        };
        let mut native = native::translate(&scheduled.dag, &scheduled.order, &places, self.device);
        native.ops.extend(measurements.iter().map(|op| op.renamed(|wire| places[wire as usize])));
        routed.translated(native, &scheduled, places)
    }

    /// The graph of `routed`, and its final measurements.
    fn scheduled(&self, routed: &Routed) -> (Arc<Scheduled>, Vec<Op>) {
        routed.scheduled().unwrap_or_else(|| {
            let (body, measurements) = dynamic::split_final_measurements(routed.program.main.ops());
            (Arc::new(self.merged(&body)), measurements)
        })
    }

    fn quietest(
        &self,
        routed: &Routed,
        graph: &Scheduled,
        measurements: &[Op],
        width: usize,
    ) -> (Vec<Qubit>, f64) {
        let held = routed.initial_layout.iter().chain(&routed.final_layout).copied();
        let pattern = calibration::pattern(&graph.dag, measurements, held, self.entangler);
        calibration::quietest_places(&pattern, self.device, &self.whole, width)
    }

    fn gather(&self, index: usize, program: &Program, fusion: Fusion) -> Result<Form> {
        let (body, measurements) = dynamic::split_final_measurements(program.main.ops());
        ensure!(
            self.device.dynamic || Tally::of_ops(&body).is_unitary(),
            "the circuit has a reset, an `if`, an assignment or a measurement before its end, and {} runs none of those",
            self.device.name
        );
        let dag = Arc::new(Dag::of(&body, self.width, fusion));
        Ok(Form { index, program: program.clone(), dag, measurements })
    }

    fn problem(&self, form: &Form) -> Problem {
        let mut problem = prices::problem_of(&form.dag, self.entangler);
        problem.is_pinned = self.pinned.is_some();
        problem
    }

    fn search<'s>(&'s self, machine: &'s Machine) -> Search<'s> {
        let (effort, seed, layer_price) = (self.effort, self.seed, self.cost.layer_price as f32);
        let (losses, pinned) =
            (self.weighs_errors.then_some(&machine.losses), self.pinned.as_ref());
        Search { graph: &machine.graph, effort, seed, layer_price, losses, pinned }
    }

    fn in_place(&self, form: &Form, start: &Layout) -> Routed {
        self.follow(form, &Plan::without_swaps(&self.problem(form), start.clone()), &self.whole)
    }

    fn follow(&self, form: &Form, plan: &Plan, machine: &Machine) -> Routed {
        let Mapped { written, start, end } =
            replay::replay(&form.dag, plan, machine, self.entangler);
        let layouts = [machine.names(start.places()), machine.names(end.places())];
        let merged = self.merged(&written.ops);
        Routed::of(form, written, merged, layouts, self.device.qubits())
    }

    fn merged(&self, ops: &[Op]) -> Scheduled {
        merge::merged(ops, self.device.qubits() as usize, self.entangler, self.cost)
    }
}

fn least(positions: impl Iterator<Item = usize>, key: impl Fn(usize) -> f64) -> Option<usize> {
    positions.min_by(|&a, &b| key(a).total_cmp(&key(b)))
}
