//! The passes that each level runs on a stretch of plain gates, and the choice among their results.

use qgibbs_circuit::ir::Gate;

use super::couplers::Couplers;
use super::gates::two_qubit_count;
use super::greedy::{Goal, Trials, synthesize};
use super::objective::{Objective, Size};
use super::passes::{Pass, SYNTHESIZED_ROTATIONS, is_rotation};
use super::permute::swaps_last;
use super::search::Patience;
use super::two_qubit::{Swaps, resynthesize};

/// The default level's [`Patience`] with a piece of some size.
const FIRST_STEPS: f64 = 8000.0;
const STEPS_AFTER_A_GAIN: f64 = 30_000.0;
const STEPS_PER_SHARE: f64 = 700_000.0;
const MOST_SWEEPS: f64 = 400.0;

/// The default level's [`Trials`] on a program of up to `TRIAL_GATES` gates.
const TRIAL_GATES: f64 = 8000.0;
const MOST_TRIALS: f64 = 48.0;

/// What a search can add to the lead of a form, in score. It seldom saves much on one that was
/// synthesized anew or scheduled, and often a quarter of the input's own.
const SMALL_GAIN: f64 = 0.05;
const LARGE_GAIN: f64 = 0.3;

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
        // A small piece has few forms to try, and many pieces share one allowance.
        let most = (40.0 * gates * gates).min(120_000.0 * share);
        Patience {
            steps: self.scale * FIRST_STEPS.min(most / 4.0),
            steps_after_a_gain: self.scale * STEPS_AFTER_A_GAIN.min(most),
            steps_per_share: self.scale * STEPS_PER_SHARE.max(300.0 * gates),
            most_sweeps: (self.scale * (3e6 / self.gates).clamp(2.0, MOST_SWEEPS)) as usize,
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
            gates: (scale * TRIAL_GATES * (TRIAL_GATES / gates).min(1.0)) as usize,
            most: (scale * MOST_TRIALS).ceil() as usize,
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

    /// Searches from each form that stands a chance: the input's own structure in two orders, and
    /// one that is synthesized anew.
    fn search_from(&mut self, folded: &Form) {
        let settings = self.settings;
        // Polishing turns T gates into rotations that no longer merge, so it has to have paid well.
        let share = self.best.size.two_qubit as f64 / folded.size.two_qubit.max(1) as f64;
        let mut own = match share < 0.85 {
            true => self.best.after(&[Pass::Lower], settings),
            false => folded.after(&[Pass::Fold], settings),
        };
        let rotations: usize = folded.gates.iter().map(is_rotation).sum();
        if !settings.keeps_pairs && rotations > 0 {
            own = own.after(&[Pass::CliffordBlocks], settings);
        }
        // Where each CX already serves several rotations, no new circuit can do with fewer.
        let anew = (!settings.keeps_pairs && rotations <= 2 * folded.size.two_qubit).then(|| {
            let room = if settings.objective == Objective::Depth { 1.5 } else { 1.0 };
            folded.after(
                &[Pass::PauliRotations],
                &Settings { gates_to_beat: share.min(1.0) * room, ..*settings },
            )
        });
        let anew = anew.filter(|anew| anew.size != folded.size);
        // Gates that commute share more CX in a row than side by side, so both orders get a chance.
        let scheduled = Some(own.after(&[Pass::Schedule], settings))
            .filter(|scheduled| 6 * scheduled.size.depth < 5 * own.size.depth);
        let mut lead = anew.as_ref().map_or(f64::INFINITY, |anew| anew.score(settings));
        for (form, gain) in [(Some(own), LARGE_GAIN), (scheduled, SMALL_GAIN), (anew, SMALL_GAIN)] {
            lead = lead.min(self.best.score(settings));
            let reach = lead + gain * settings.depth_weight.max(1.0);
            if let Some(form) = form.filter(|form| form.score(settings) <= reach) {
                self.enter(form.after(&[Pass::Search], settings).polished(settings));
            }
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
        contest.search_from(&folded);
    }
    contest.best.into_gates()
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
