//! Resynthesis by local search.
//!
//! The circuit is a path through Clifford frames, one two-qubit gate a step, on which each rotation
//! must lie on a single wire at some point. Sweeps run to and fro and reroute that path on three
//! wires at a time: by a shorter way if there is one, else by an equal one, and now and then by a
//! longer one. A rotation is tied to no place, so any parity that is on a wire anyway serves it.

mod agenda;
mod atlas;
mod network;
mod path;
mod sweep;
mod window;

use network::{put_together, take_apart};
use path::PathFinder;
use qgibbs_support::random::Rng;
use rand::RngExt;
use sweep::{Snapshot, Sweep};
use window::Window;

use super::cost::Cost;
use super::couplers::Couplers;
use super::flat::{Flat, width};
use super::settings::Settings;

/// The chance, in a round's first sweep, that a window may grow by a gate. It falls steadily to 0.
const HEAT: f64 = 0.03;

/// The share of a round's sweeps after which no window grows any more.
const COOLING: f64 = 0.9;

/// The most gates in a window is drawn from this range. One more must fit the atlas.
const WINDOW_GATES: std::ops::Range<usize> = 4..atlas::MAX_STEPS;

/// The sweeps of the first round, and the most by which each later one multiplies them.
const FIRST_ROUND: usize = 2;
const GROWTH: usize = 4;

/// From this weight of depth on, no window may ever lengthen the longest paths.
const GUARDED_WEIGHT: f64 = 0.5;

/// With this many rotations for each gate and wire, no other path serves them all.
const RIGID_ROTATIONS: usize = 4;

/// How long a search may run. A step is a gate or two rotations passed by one sweep, so no clock is
/// read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    /// The steps that a search may take without any gain.
    pub(super) steps: f64,
    /// The further steps that it gets for its first gain.
    pub(super) steps_after_a_gain: f64,
    /// The further steps that a gain buys, for each share of the gates that it saves.
    pub(super) steps_per_share: f64,
    pub(super) most_sweeps: usize,
}

impl Patience {
    pub(super) fn new(settings: &Settings, gates: usize) -> Self {
        let (work, all) = (settings.work, settings.all_gates.max(1) as f64);
        let (gates, share) = (gates as f64, gates as f64 / all);
        // A small piece has few forms to try, and many pieces share one allowance.
        let most = (40.0 * gates * gates).min(120_000.0 * share);
        Self {
            steps: work * 8000f64.min(most / 4.0),
            steps_after_a_gain: work * 30_000f64.min(most),
            steps_per_share: work * 700_000f64.max(300.0 * gates),
            most_sweeps: (work * (3e6 / all).clamp(2.0, 400.0)) as usize,
        }
    }
}

/// Rewrites CX and one-qubit gates, up to a phase and on `couplers` if given; `None` for no gain.
pub(super) fn search(
    gates: &[Flat],
    cost: Cost,
    patience: Patience,
    couplers: Option<&Couplers>,
    rng: &mut Rng,
) -> Option<Vec<Flat>> {
    if width(gates) < 3 {
        return None;
    }
    let (circuit, wires) = take_apart(gates);
    let ends = wires.iter().flatten().filter(|element| element.partner().is_some()).count();
    if circuit.rotations.len() > RIGID_ROTATIONS * (ends / 2 + wires.len()) {
        return None;
    }
    let mut sweep = Sweep::new(&circuit, wires);
    while sweep.gates_ahead > 0 {
        let gate = sweep.ready_gate(rng.random_range(0..sweep.ahead.len()), Some(0), rng);
        sweep.pass(gate);
    }
    sweep.turn_around();
    let (window, finder) = (Window::default(), PathFinder::new());
    let best = sweep.snapshot();
    let mut walker =
        Walker { sweep, window, finder, couplers, cost, rotations: circuit.rotations.len(), best };
    let start = walker.best_score();
    walker.walk(patience, rng);
    (walker.best_score() < start).then(|| put_together(&circuit, walker.best.into_wires()))?
}

struct Walker<'a> {
    sweep: Sweep,
    window: Window,
    finder: PathFinder,
    couplers: Option<&'a Couplers>,
    cost: Cost,
    rotations: usize,
    best: Snapshot,
}

impl Walker<'_> {
    fn best_score(&self) -> f64 {
        self.cost.of(self.best.gates, self.best.layers.into())
    }

    fn score_now(&self) -> f64 {
        self.cost.of(self.sweep.gates_ahead, self.sweep.layers.into())
    }

    /// A walk that is blind to depth finds the most, so where gates matter most it comes first, and
    /// then cold sweeps win back what depth they can. If that spoils the gain, a guarded walk follows.
    fn walk(&mut self, patience: Patience, rng: &mut Rng) {
        let (start, gates) = (self.best_score(), self.best.gates);
        if self.cost.depth_weight < GUARDED_WEIGHT {
            let sweeps = self.run_while_it_pays(patience, false, rng);
            let saved = self.cost.of(gates, 0) - self.cost.of(self.sweep.gates_ahead, 0);
            if self.cost.depth_weight == 0.0 {
                return;
            }
            (0..sweeps.div_ceil(6)).for_each(|_| self.run(0.0, true, rng));
            if start - self.best_score() >= saved / 2.0 {
                return;
            }
            self.sweep.restore(&self.best);
        }
        self.run_while_it_pays(patience, true, rng);
    }

    /// Anneals in ever longer rounds, for as long as their gains buy the steps. Returns the sweeps.
    fn run_while_it_pays(&mut self, patience: Patience, guarded: bool, rng: &mut Rng) -> usize {
        let progress = |this: &Self| match guarded {
            true => this.score_now() / this.cost.scale(),
            false => this.cost.of(this.sweep.gates_ahead, 0),
        };
        let (mut record, mut credit) = (progress(self), patience.steps);
        let (mut sweeps, mut spent, mut bonus) = (FIRST_ROUND, 0, patience.steps_after_a_gain);
        while self.sweep.gates_ahead > 1 && sweeps >= FIRST_ROUND {
            for done in 1..=sweeps {
                let warmth = (1.0 - done as f64 / sweeps as f64 / COOLING).max(0.0);
                self.run(HEAT * warmth, guarded, rng);
            }
            let gain = (record - progress(self)).max(0.0);
            let steps = self.sweep.gates_ahead as f64 + self.rotations as f64 / 2.0;
            credit += if gain > 0.0 { std::mem::take(&mut bonus) } else { 0.0 };
            // Early gains are the easy ones, and must not pay for a long search that finds no more.
            let earned = (gain * patience.steps_per_share).min(16.0 * steps * sweeps as f64);
            (record, credit, spent) =
                (record - gain, credit + earned - steps * sweeps as f64, spent + sweeps);
            sweeps = (GROWTH * sweeps)
                .min((credit / steps) as usize)
                .min(patience.most_sweeps.saturating_sub(spent));
        }
        spent
    }

    /// One sweep, in which a window may grow by a gate with probability `heat`.
    fn run(&mut self, heat: f64, guarded: bool, rng: &mut Rng) {
        // Paths that are nearly the longest may not grow either, so that the longest can shrink.
        let limit = guarded.then(|| self.sweep.layers - self.sweep.layers.div_ceil(16));
        while self.sweep.gates_ahead > 0 {
            let wire = rng.random_range(0..self.sweep.ahead.len());
            let mut gate = self.sweep.ready_gate(wire, limit, rng);
            let most = rng.random_range(WINDOW_GATES);
            self.window.gather(&self.sweep, gate, most, self.couplers, rng);
            if self.reroute(heat, limit, rng) {
                self.window.replace(&mut self.sweep, &self.finder.moves);
                if self.sweep.gates_ahead == 0 {
                    break;
                }
                gate = self.sweep.ready_gate(gate[0].0, limit, rng);
            }
            self.sweep.pass(gate);
        }
        self.sweep.turn_around();
        if self.score_now() <= self.best_score() {
            self.best = self.sweep.snapshot();
        }
    }

    /// Looks for another way through the window that lengthens no path beyond `limit`.
    fn reroute(&mut self, heat: f64, limit: Option<u16>, rng: &mut Rng) -> bool {
        let Self { sweep, window, finder, cost, .. } = self;
        if window.gates < 2 {
            return false;
        }
        let end = window.end();
        finder.set_pairs(window.open_pairs(self.couplers));
        finder.set_rotations(window.rotations.iter().map(|&(axis, _)| axis));
        let longest = limit.map(|limit| limit.max(window.layers(sweep)));
        let mut fits = |gates: usize, slack: u16, rng: &mut Rng| {
            finder.find(end, gates, rng)
                && longest
                    .is_none_or(|most| window.layers_with(sweep, &finder.moves) <= most + slack)
        };
        if rng.random_bool(heat) {
            return fits(window.gates + 1, 0, rng);
        }
        // A saved gate is worth this many layers.
        let worth = f64::from(sweep.layers) / (cost.depth_weight * self.best.gates as f64);
        fits(window.gates - 1, worth.min(2.0) as u16, rng) || fits(window.gates, 0, rng)
    }
}

#[cfg(test)]
mod tests {
    use qgibbs_circuit::ir::Kind;
    use qgibbs_support::random::stream;

    use super::*;
    use crate::opt::cost::Objective;
    use crate::opt::flat::two_qubit_count;

    #[test]
    fn a_parity_that_is_on_a_wire_anyway_serves_its_rotation() {
        let (cx, t) = (Flat::cx, Flat::of(Kind::T, &[2]));
        // The first three gates visit the parity that the fourth leaves on wire 1.
        let gates = [cx(1, 2), t, cx(1, 2), cx(2, 1), cx(1, 0)];
        let patience = Patience {
            steps: 100.0,
            steps_after_a_gain: 0.0,
            steps_per_share: 0.0,
            most_sweeps: 6,
        };
        let found = search(&gates, Cost::new(Objective::Gates), patience, None, &mut stream(0, 0));
        assert_eq!(two_qubit_count(&found.unwrap()), 2);
    }
}
