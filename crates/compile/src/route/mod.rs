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
mod machine;
mod native;
mod prices;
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
use qgibbs_support::random::stream;
use rayon::prelude::*;
use replay::Mapped;
use routed::{Form, Scheduled};
pub use routed::{Routed, Step};
use search::{Effort, Entry, Layout, Plan, Problem, Search};

use crate::device::{Device, Entangler};
use crate::opt::Objective;

/// Each round of merging undoes one more layer of gates that mirror each other.
const MOST_MERGING_ROUNDS: usize = 6;

#[derive(Clone, Copy)]
pub struct RouteOptions<'a> {
    pub objective: Objective,
    /// From 0 to 3, each of which searches longer.
    pub effort: u8,
    pub seed: u64,
    /// A different usable qubit of the device for each of the circuit's.
    pub initial_layout: Option<&'a [Qubit]>,
}

/// Lays circuits of one width on one device.
pub struct Router<'a> {
    device: &'a Device,
    entangler: Entangler,
    whole: Machine,
    /// The device without its poorest couplers, if the circuit can spare them.
    quiet: Option<Machine>,
    width: usize,
    effort: Effort,
    seed: u64,
    pinned: Option<Layout>,
    layer_price: f32,
}

/// A compact, connected part of the device with a place for each of the circuit's qubits.
pub struct Region {
    /// By the circuit's qubits.
    pub couplers: Vec<[Qubit; 2]>,
    /// The device's qubit for each of the circuit's.
    pub layout: Vec<Qubit>,
}

impl<'a> Router<'a> {
    /// The device must have `width` usable qubits.
    pub fn new(device: &'a Device, width: u32, options: RouteOptions<'a>) -> Self {
        let (whole, width) = (Machine::of(device), width as usize);
        let pinned = options.initial_layout.map(|given| whole.layout(given));
        let may_choose = pinned.is_none() && options.objective == Objective::Success;
        Self {
            device,
            entangler: device.entangler(),
            quiet: may_choose.then(|| Machine::quiet_part(device, width)).flatten(),
            whole,
            width,
            effort: Effort::of_level(options.effort),
            seed: options.seed,
            pinned,
            layer_price: prices::layer_price(options.objective, width, device),
        }
    }

    /// The best route of any of `forms`, which are flat and equivalent.
    pub fn route(&self, forms: &[Program]) -> Result<Routed> {
        let gather = |(index, program)| self.gather(index, program, Fusion::Renaming);
        let forms: Vec<Form> = forms.par_iter().enumerate().map(gather).collect::<Result<_>>()?;
        let found: Vec<Routed> = if self.device.is_all_to_all() {
            let first = &self.whole.qubits[..self.width];
            let start = self.pinned.clone().unwrap_or_else(|| self.whole.layout(first));
            forms.par_iter().map(|form| self.in_place(form, &start)).collect()
        } else {
            self.on_couplers(&forms)?
        };
        let cost = |routed: &Routed| routed.size.cost(self.layer_price);
        Ok(found.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there is a form"))
    }

    fn on_couplers(&self, forms: &[Form]) -> Result<Vec<Routed>> {
        let problems: Vec<Problem> = forms.par_iter().map(|form| self.problem(form)).collect();
        let mut found = Vec::new();
        for (form, problem) in forms.iter().zip(&problems) {
            found.extend(self.without_swaps(form, problem));
            // A circuit that was written for these couplers may fit only with its own swaps.
            if form.dag.has_renamed {
                let written = self.gather(form.index, &form.program, Fusion::Whole)?;
                found.extend(self.without_swaps(&written, &self.problem(&written)));
            }
        }
        let costs = found.iter().map(|routed| routed.size.cost(self.layer_price) as f32);
        let machine = self.quiet.as_ref().unwrap_or(&self.whole);
        let entries = self.search(machine).run(&problems, costs.fold(f32::INFINITY, f32::min));
        let lay = |entry: &Entry| self.follow(&forms[entry.problem], &entry.plan, machine);
        found.par_extend(entries.par_iter().map(lay));
        Ok(found)
    }

    /// `form`, whose two-qubit gates all lie on the couplers of `region`, laid there as number `index`.
    pub fn lay(&self, index: usize, form: &Program, region: &Region) -> Result<Routed> {
        let form = self.gather(index, form, Fusion::Whole)?;
        Ok(self.in_place(&form, &self.whole.layout(&region.layout)))
    }

    /// Where `form` could be synthesized anew; `None` if every pair is coupled, or if a given
    /// layout is in pieces.
    pub fn region(&self, form: &Program) -> Option<Region> {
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

    /// The device's two-qubit gates in a routed program, plus a price for each layer of them.
    pub fn price(&self, program: &Program) -> f64 {
        let (ops, width) = (program.main.ops(), program.qubits() as usize);
        prices::size_of(ops, width, self.entangler).cost(self.layer_price)
    }

    /// `routed` in the device's own gates, on the qubits with the least error that its shape fits.
    pub fn translate(&self, routed: &Routed) -> Routed {
        let (scheduled, measurements) = routed.scheduled().unwrap_or_else(|| {
            let (body, measurements) = dynamic::split_final_measurements(routed.program.main.ops());
            (Arc::new(self.merged(&body)), measurements)
        });
        let mut places: Vec<Qubit> = (0..self.device.qubits()).collect();
        if self.device.calibrated && self.pinned.is_none() {
            let held = routed.initial_layout.iter().chain(&routed.final_layout).copied();
            let pattern = calibration::pattern(&scheduled.dag, &measurements, held, self.entangler);
            calibration::move_to_quietest(
                &mut places,
                &pattern,
                self.device,
                &self.whole,
                self.effort,
            );
        }
        let mut native = native::translate(&scheduled.dag, &scheduled.order, &places, self.device);
        native.ops.extend(measurements.iter().map(|op| op.renamed(|wire| places[wire as usize])));
        routed.translated(native, &scheduled, places)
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
        let Self { effort, seed, layer_price, .. } = *self;
        Search { graph: &machine.graph, effort, seed, layer_price, pinned: self.pinned.as_ref() }
    }

    fn without_swaps(&self, form: &Form, problem: &Problem) -> Option<Routed> {
        let on = |machine| Some(self.follow(form, &self.search(machine).embed(problem)?, machine));
        self.quiet.iter().chain([&self.whole]).find_map(on)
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

    /// Merges swaps into their neighbours, cancels what routing has brought together, and orders
    /// the gates that commute.
    fn merged(&self, ops: &[Op]) -> Scheduled {
        let (width, entangler) = (self.device.qubits() as usize, self.entangler);
        let mut rounds = Vec::new();
        let mut dag = Dag::of(ops, width, Fusion::Shorten);
        let mut again = |dag: &Dag, fusion| {
            let written = replay::spell_out(dag, None, entangler);
            let mut next = Dag::of(&written.ops, width, fusion);
            next.residue.add(written.residue);
            rounds.push(written);
            next
        };
        for _ in 1..MOST_MERGING_ROUNDS {
            if dag.has_merged {
                dag = again(&dag, Fusion::Shorten);
            }
        }
        if !entangler.is_like_cz() {
            dag = again(&dag, Fusion::Whole);
        }
        let problem = prices::problem_of(&dag, entangler);
        let (order, depth) = search::shallow_order(&problem);
        Scheduled {
            dag,
            order,
            size: prices::Size { gates: problem.gates, depth },
            entangler,
            rounds,
        }
    }
}
