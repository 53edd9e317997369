//! The passes that each level runs on a stretch of plain gates, and the choice among their results.

use super::couplers::Couplers;
use super::gates::two_qubit_count;
use super::greedy::{Goal, Trials, synthesize};
use super::knob;
use super::objective::{Objective, Size};
use super::passes::{Pass, SYNTHESIZED_ROTATIONS, is_rotation};
use super::permute::swaps_last;
use super::search::Patience;
use super::turn::is_clifford;
use super::two_qubit::{Swaps, resynthesize};
use crate::circuit::ir::Gate;

/// A form is searched if its score is within this of the best form's.
const WORTH_SEARCHING: f64 = 0.12;

/// How much work each gate gets. It counts steps, not time, so results repeat on any machine.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// A multiple of the default level's work; 0 for the quick passes alone.
    pub(super) scale: f64,
    /// The two-qubit gates that the whole program is written with, which share the work.
    pub(super) gates: f64,
}

impl Effort {
    pub(super) fn new(level: u8, gates: u128) -> Self {
        Self { scale: [0.0, 0.0, 1.0, 12.0][usize::from(level)], gates: gates.max(1) as f64 }
    }

    /// That of the search on a piece with `gates` two-qubit gates.
    pub(super) fn patience(self, gates: usize) -> Patience {
        let (gates, share) = (gates as f64, gates as f64 / self.gates);
        let without_gain =
            knob("FLOOR", 20_000.0).min(60_000.0 * share).min(knob("SQ", 64.0) * gates * gates);
        Patience {
            steps: self.scale * without_gain,
            steps_per_share: self.scale * knob("EARN", 1e6).max(300.0 * gates),
            most_sweeps: (self.scale * (3e6 / self.gates).clamp(2.0, knob("MOST", 600.0))) as usize,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub(super) effort: Effort,
    pub(super) objective: Objective,
    pub(super) depth_weight: f64,
    /// Whether two-qubit gates must stay on pairs of qubits that already have one.
    pub(super) keeps_pairs: bool,
    /// Whether `Swap` gates cost nothing, because the caller turns them into a renaming.
    pub(super) free_swaps: bool,
    /// Whether all qubits are at 0 before the gates.
    pub(super) from_zero: bool,
    /// The share of a piece's gates that its synthesis must come near, to stand a chance.
    pub(super) gates_to_beat: f64,
    pub(super) seed: u64,
}

impl Settings {
    pub(super) fn goal(&self) -> Goal<'static> {
        if self.free_swaps { Goal::Permuted } else { Goal::Unitary }
    }

    /// Those of the synthesis of piece number `piece`.
    pub(super) fn trials(&self, piece: usize) -> Trials {
        let Effort { scale, gates } = self.effort;
        Trials {
            gates: (scale * knob("TRIALG", 8000.0) * (8000.0 / gates).min(1.0)) as usize,
            most: (scale * knob("TRIALS", 48.0)).ceil() as usize,
            depth_weight: self.depth_weight,
            seed: self.seed.wrapping_add(piece as u64),
        }
    }
}

/// One way to write the circuit: gates that count, and then swaps that are free.
#[derive(Clone)]
struct Form {
    gates: Vec<Gate>,
    swaps: Vec<Gate>,
    size: Size,
}

impl Form {
    fn new(gates: Vec<Gate>, settings: &Settings) -> Self {
        let (gates, swaps) =
            if settings.free_swaps { swaps_last(gates) } else { (gates, Vec::new()) };
        Self { size: Size::of(&gates), gates, swaps }
    }

    fn with_gates(&self, mut gates: Vec<Gate>, settings: &Settings) -> Self {
        gates.extend_from_slice(&self.swaps);
        Self::new(gates, settings)
    }

    fn after(&self, passes: &[Pass], settings: &Settings) -> Self {
        self.with_gates(Pass::run_all(passes, &self.gates, settings), settings)
    }

    fn score(&self, settings: &Settings) -> f64 {
        self.size.score(settings.depth_weight)
    }

    /// Shrinks runs on two qubits until no more fall together, a few times at most, and schedules.
    fn polished(&self, settings: &Settings) -> Self {
        let mut gates = Pass::Cancel.run(&self.gates, settings);
        for _ in 0..4 {
            let shrunk = Pass::TwoQubitRuns.run(&gates, settings);
            if two_qubit_count(&shrunk) == two_qubit_count(&gates) {
                break;
            }
            gates = Pass::run_all(&[Pass::Fuse, Pass::Cancel], &shrunk, settings);
        }
        if settings.free_swaps && !settings.keeps_pairs {
            gates = resynthesize(&gates, Swaps::Any);
        }
        self.with_gates(gates, settings).after(&[Pass::Schedule, Pass::Fuse], settings)
    }

    fn into_gates(mut self) -> Vec<Gate> {
        self.gates.append(&mut self.swaps);
        self.gates
    }
}

/// The best form so far, among those that are no worse than the input in what is to be lowered.
struct Contest<'a> {
    settings: &'a Settings,
    input: Size,
    best: Form,
}

impl Contest<'_> {
    fn enter(&mut self, form: Form) {
        let is_allowed = match self.settings.objective {
            Objective::Gates | Objective::Success => form.size.two_qubit <= self.input.two_qubit,
            Objective::Depth => form.size.depth <= self.input.depth,
        };
        let rank = |form: &Form| (form.score(self.settings), form.size.all);
        if is_allowed && rank(&form) < rank(&self.best) {
            self.best = form;
        }
    }
}

/// An equivalent circuit that is no worse by the objective.
pub(super) fn improve(gates: &[Gate], settings: &Settings) -> Vec<Gate> {
    let tidy = Form::new(Pass::Cancel.run(gates, settings), settings);
    let mut contest =
        Contest { settings, input: Size::of(gates), best: tidy.after(&[Pass::Fuse], settings) };
    if tidy.size.two_qubit < 2 {
        return contest.best.into_gates();
    }
    let paired = tidy.after(&[Pass::PairToffolis], settings);
    let folded = paired.after(&[Pass::Fold, Pass::Cancel], settings);
    // Folding can move a rotation into a run on two qubits that would otherwise have shrunk.
    contest.enter(paired.after(&[Pass::Lower], settings).polished(settings));
    contest.enter(folded.polished(settings));
    if settings.effort.scale > 0.0 {
        let starts = starting_forms(folded, &contest.best, settings);
        let best = starts.iter().map(|form| form.score(settings)).fold(f64::INFINITY, f64::min);
        let margin = knob("WORTH", WORTH_SEARCHING) * settings.depth_weight.max(1.0);
        for form in starts.iter().filter(|form| form.score(settings) <= best + margin) {
            contest.enter(form.after(&[Pass::Search], settings).polished(settings));
        }
    }
    contest.best.into_gates()
}

/// The forms that a search may start from: the input's own structure, and one synthesized anew.
fn starting_forms(folded: Form, polished: &Form, settings: &Settings) -> Vec<Form> {
    // Polishing turns T gates into rotations that no longer merge, so it has to have paid well.
    let share = polished.size.two_qubit as f64 / folded.size.two_qubit.max(1) as f64;
    let own = if share < 0.85 { polished } else { &folded }
        .after(&[Pass::Lower, Pass::Schedule], settings);
    if settings.keeps_pairs {
        return vec![own];
    }
    let room = if settings.objective == Objective::Depth { 1.5 } else { 1.0 };
    let anew = folded.after(
        &[Pass::PauliRotations],
        &Settings { gates_to_beat: share.min(1.0) * room, ..*settings },
    );
    let is_new = anew.size != folded.size;
    let own = if folded.gates.iter().all(is_clifford) {
        own
    } else {
        own.after(&[Pass::CliffordBlocks], settings)
    };
    std::iter::once(own).chain(is_new.then_some(anew)).collect()
}

/// The gates synthesized anew on `couplers`, with swaps at the end that are to become a renaming.
/// `None` if that takes well over `bound` two-qubit gates.
pub(super) fn improve_on(
    gates: &[Gate],
    couplers: &Couplers,
    bound: usize,
    settings: &Settings,
) -> Option<Vec<Gate>> {
    let settings = &Settings { free_swaps: true, keeps_pairs: true, ..*settings };
    let folded = Pass::run_all(&[Pass::Cancel, Pass::PairToffolis, Pass::Fold], gates, settings);
    if folded.iter().map(is_rotation).sum::<usize>() > SYNTHESIZED_ROTATIONS {
        return None;
    }
    let anew = synthesize(&folded, Goal::Coupled(couplers), bound, settings.trials(0))?;
    Some(Form::new(anew, settings).after(&[Pass::Search], settings).polished(settings).into_gates())
}
