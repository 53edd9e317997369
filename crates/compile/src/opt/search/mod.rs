//! Resynthesis by local search.
//!
//! The circuit is a path through Clifford frames, one two-qubit gate a step, on which each rotation
//! must lie on a single wire at some point. Sweeps run to and fro and reroute that path on three
//! wires at a time: by a shorter way if there is one, else by an equal one, and now and then by a
//! longer one. A rotation is tied to no place, so any parity that is on a wire anyway serves it.

mod agenda;
mod atlas;
mod budget;
mod bytes;
mod network;
mod path;
mod sweep;
mod window;
mod wire;

use budget::Budget;
use network::Network;
use path::{PathFinder, below};
use petgraph::unionfind::UnionFind;
use qgibbs_circuit::ir::Qubit;
use qgibbs_support::random::Rng;
use rand::RngExt;
use sweep::{Snapshot, Sweep};
use window::Window;
pub(super) use wire::MOST_WIRES;

use super::cost::{Cost, Objective};
use super::couplers::Couplers;
use super::flat::{Flat, width};
use super::settings::Settings;

/// The chance, in a long round's first sweep, that a window may grow by a gate. It falls steadily to
/// 0. A round of fewer than `LONG_ROUND` sweeps could not repair so much, and starts cooler.
const HEAT: f64 = 0.03;
const LONG_ROUND: f64 = 40.0;

/// The share of a round's sweeps after which no window grows any more.
const COOLING: f64 = 0.9;

/// The most gates in a window is drawn from this range. One more must fit the atlas.
const WINDOW_GATES: std::ops::Range<usize> = 4..atlas::MAX_STEPS;

/// The share of sweeps that is added to win back depth.
const COLD_SHARE: f64 = 0.125;

/// A saved gate may cost at most this many layers on a longest path.
const MOST_DELAY: f64 = 2.0;

/// Paths within this share of the longest may not grow either, so that the longest can shrink.
const NEARLY_LONGEST: f64 = 0.0625;

/// From this weight of depth on, no window may ever lengthen the longest paths.
const GUARDED_WEIGHT: f64 = 0.5;

/// With this many rotations for each gate and wire, no other path serves them all.
const RIGID_ROTATIONS: usize = 4;

/// Rewrites CX and one-qubit gates, up to a phase and on `couplers` if given; `None` for no gain.
pub(super) fn search(
    gates: &[Flat],
    settings: &Settings,
    couplers: Option<&Couplers>,
    rng: &mut Rng,
) -> Option<Vec<Flat>> {
    let cost = settings.cost;
    if width(gates) < 3
        || (cost.objective != Objective::Depth && is_one_run_an_edge_of_a_tree(gates))
    {
        return None;
    }
    let (circuit, network) = Network::of(gates);
    let links = network.gates();
    if circuit.rotations.len() > RIGID_ROTATIONS * (links + network.wires.len()) {
        return None;
    }
    let mut sweep = Sweep::new(&circuit, network);
    sweep.begin();
    while sweep.gates_ahead > 0 {
        sweep.pass(sweep.ready_gate(below(sweep.tracks.len(), rng), Some(0), rng));
    }
    sweep.turn_around();
    let (window, finder) = (Window::default(), PathFinder::new());
    let best = sweep.snapshot();
    let mut walker = Walker { sweep, window, finder, couplers, cost, best };
    let start = walker.best_score();
    walker.walk(Budget::new(links, circuit.rotations.len(), width(gates), settings), rng);
    (walker.best_score() < start).then(|| walker.best.into_network().into_gates(&circuit))?
}

/// Whether each run on a pair joins qubits that nothing has joined before. All that crosses that
/// edge is then this one run, and multiplying it out leaves the fewest gates.
fn is_one_run_an_edge_of_a_tree(gates: &[Flat]) -> bool {
    let (mut joined, mut partners) = (UnionFind::new(width(gates)), vec![None; width(gates)]);
    let mut pairs = gates.iter().filter_map(|gate| <[Qubit; 2]>::try_from(gate.qubits()).ok());
    pairs.all(|[a, b]| {
        let before = [partners[a as usize].replace(b), partners[b as usize].replace(a)];
        before == [Some(b), Some(a)] || joined.union(a, b)
    })
}

struct Walker<'a> {
    sweep: Sweep,
    window: Window,
    finder: PathFinder,
    couplers: Option<&'a Couplers>,
    cost: Cost,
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
    fn walk(&mut self, budget: Budget, rng: &mut Rng) {
        let (start, gates) = (self.best_score(), self.best.gates);
        if self.cost.depth_weight < GUARDED_WEIGHT {
            let first = self.best.clone();
            let spent = self.anneal_while_it_pays(budget, false, rng);
            if self.sweep.gates_ahead > gates {
                // Heat has only done harm, as it does to a network with the fewest gates already.
                self.sweep.restore(&first);
            }
            let saved = self.cost.of(gates, 0) - self.cost.of(self.sweep.gates_ahead, 0);
            if self.cost.depth_weight == 0.0 {
                return;
            }
            (0..(spent * COLD_SHARE).ceil() as usize).for_each(|_| self.run(0.0, true, rng));
            if start - self.best_score() >= saved / 2.0 || !budget.may_repeat {
                return;
            }
            self.sweep.restore(&self.best);
        }
        self.anneal_while_it_pays(budget, true, rng);
    }

    /// Returns the sweeps that it took.
    fn anneal_while_it_pays(&mut self, budget: Budget, guarded: bool, rng: &mut Rng) -> f64 {
        let progress = |this: &Self| match guarded {
            true => this.best_score() / this.cost.scale(),
            false => this.cost.of(this.sweep.gates_ahead, 0),
        };
        let (start, trial) = (progress(self), budget.trial());
        self.anneal(trial, guarded, rng);
        let rest = budget.rest(start - progress(self));
        self.anneal(rest, guarded, rng);
        trial + rest
    }

    fn anneal(&mut self, sweeps: f64, guarded: bool, rng: &mut Rng) {
        let heat = HEAT * (sweeps / LONG_ROUND).min(1.0);
        for done in 1..=sweeps as usize {
            self.run(heat * (1.0 - done as f64 / sweeps / COOLING).max(0.0), guarded, rng);
        }
    }

    /// One sweep, in which a window may grow by a gate with probability `heat`.
    fn run(&mut self, heat: f64, guarded: bool, rng: &mut Rng) {
        let limit = guarded.then(|| (f64::from(self.sweep.layers) * (1.0 - NEARLY_LONGEST)) as u16);
        self.sweep.begin();
        while self.sweep.gates_ahead > 0 {
            let wire = below(self.sweep.tracks.len(), rng);
            let mut gate = self.sweep.ready_gate(wire, limit, rng);
            let most = WINDOW_GATES.start + below(WINDOW_GATES.len(), rng);
            self.window.gather(&self.sweep, gate, most, self.couplers, rng);
            if let Some(tails) = self.reroute(heat, limit, rng) {
                self.window.replace(&mut self.sweep, &self.finder.moves, tails);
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

    /// Looks for another way through the window that lengthens no path beyond `limit`, and returns
    /// the layers that follow the window on its wires.
    fn reroute(&mut self, heat: f64, limit: Option<u16>, rng: &mut Rng) -> Option<[u16; 3]> {
        let Self { sweep, window, finder, cost, .. } = self;
        if window.gates < 2 {
            return None;
        }
        let end = finder.node(window.end());
        finder.set_pairs(window.open_pairs(self.couplers));
        finder.set_rotations(window.rotations.iter().map(|&(axis, _)| axis));
        let mut fits = |gates: usize, slack: u16, rng: &mut Rng| {
            finder.find(end, gates, rng).then_some(())?;
            let Some(limit) = limit else { return Some([0; 3]) };
            let tails = window.tails_after(sweep);
            let layers = window.layers_with(sweep, &finder.moves, tails);
            (layers <= limit + slack || layers <= window.layers(sweep) + slack).then_some(tails)
        };
        if rng.random::<f64>() < heat {
            return fits(window.gates + 1, 0, rng);
        }
        // A saved gate is worth this many layers.
        let worth = f64::from(sweep.layers) / (cost.depth_weight * self.best.gates as f64);
        fits(window.gates - 1, worth.min(MOST_DELAY) as u16, rng)
            .or_else(|| fits(window.gates, 0, rng))
    }
}

#[cfg(test)]
mod tests {
    use qgibbs_circuit::ir::Kind;
    use qgibbs_support::random::stream;

    use super::*;
    use crate::opt::flat::two_qubit_count;
    use crate::opt::testing::settings;

    #[test]
    fn a_parity_that_is_on_a_wire_anyway_serves_its_rotation() {
        let (cx, t) = (Flat::cx, Flat::of(Kind::T, &[2]));
        // The first three gates visit the parity that the fourth leaves on wire 1.
        let gates = [cx(1, 2), t, cx(1, 2), cx(2, 1), cx(1, 0), cx(0, 2)];
        let mut settings = settings();
        settings.effort.work = 4.0;
        assert!(is_one_run_an_edge_of_a_tree(&gates[..5]) && !is_one_run_an_edge_of_a_tree(&gates));
        let found = search(&gates, &settings, None, &mut stream(0, 0));
        assert_eq!(two_qubit_count(&found.unwrap()), 3);
    }
}
