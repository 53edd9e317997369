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

use rand::RngExt;

use super::gates::width;
use crate::circuit::ir::Gate;
use crate::support::random::Rng;
use network::{put_together, take_apart};
use path::PathFinder;
use sweep::Sweep;
use window::Window;

/// The chance, in the first sweep, that a window may grow by a gate. It falls steadily to 0.
const HEAT: f64 = 0.02;

/// The share of the sweeps after which no window grows any more.
const COOLING: f64 = 0.9;

/// The most gates in a window is drawn from this range. One more must fit the atlas.
const WINDOW_GATES: std::ops::Range<usize> = 4..atlas::MAX_STEPS;

/// Rewrites a circuit of CX and one-qubit gates that fits a frame, with no more CX than it has.
pub(super) fn search(gates: &[Gate], sweeps: usize, rng: &mut Rng) -> Vec<Gate> {
    if width(gates) < 3 {
        return gates.to_vec();
    }
    let (task, wires) = take_apart(gates);
    let mut walker = Walker {
        sweep: Sweep::new(&task, wires),
        window: Window::default(),
        finder: PathFinder::new(),
    };
    let (mut fewest, mut best) = (walker.sweep.gates_ahead, None);
    for done in 0..sweeps {
        walker.run(HEAT * (1.0 - done as f64 / sweeps as f64 / COOLING).max(0.0), rng);
        if walker.sweep.gates_behind <= fewest {
            (fewest, best) = (walker.sweep.gates_behind, Some(walker.sweep.network()));
        }
        walker.sweep.turn_around();
    }
    best.map_or_else(|| gates.to_vec(), |wires| put_together(&task, wires))
}

struct Walker {
    sweep: Sweep,
    window: Window,
    finder: PathFinder,
}

impl Walker {
    /// One sweep, in which a window may grow by a gate with probability `heat`.
    fn run(&mut self, heat: f64, rng: &mut Rng) {
        while self.sweep.gates_ahead > 0 {
            let wire = rng.random_range(0..self.sweep.ahead.len());
            let mut gate = self.sweep.ready_gate(wire, rng);
            self.window.gather(&self.sweep, gate, rng.random_range(WINDOW_GATES), rng);
            if self.reroute(heat, rng) {
                self.window.replace(&mut self.sweep, &self.finder.moves);
                if self.sweep.gates_ahead == 0 {
                    break;
                }
                gate = self.sweep.ready_gate(gate[0].0, rng);
            }
            self.sweep.pass(gate);
        }
    }

    fn reroute(&mut self, heat: f64, rng: &mut Rng) -> bool {
        let gates = self.window.gates;
        if gates < 2 {
            return false;
        }
        let end = self.window.end();
        self.finder.set_rotations(self.window.rotations.iter().map(|&(axis, _)| axis));
        if rng.random_bool(heat) {
            return self.finder.find(end, gates + 1, rng);
        }
        self.finder.find(end, gates - 1, rng) || self.finder.find(end, gates, rng)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::backend::opt::gates::{Size, lower};
    use crate::backend::opt::testing::{any_circuit, equivalent};
    use crate::support::random::stream;
    use crate::support::testing::cases;

    #[test]
    fn a_parity_that_is_on_a_wire_anyway_serves_its_rotation() {
        let (cx, t) = (Gate::cx, Gate::fixed(crate::circuit::ir::Kind::T, &[2]));
        // The first three gates visit the parity that the fourth leaves on wire 1.
        let gates = [cx(1, 2), t, cx(1, 2), cx(2, 1), cx(1, 0)];
        assert_eq!(Size::of(&search(&gates, 4, &mut stream(0, 0))).two_qubit, 2);
    }

    proptest! {
        #![proptest_config(cases(128))]

        #[test]
        fn the_unitary_is_kept_with_no_more_cx(gates in any_circuit(), seed: u64) {
            let lowered = lower(&gates, &[]);
            let found = search(&lowered, 7, &mut stream(seed, 0));
            prop_assert!(equivalent(&gates, &found));
            prop_assert!(Size::of(&found).two_qubit <= Size::of(&lowered).two_qubit);
        }
    }
}
