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
use crate::ir::Gate;
use crate::random::Rng;
use network::{put_together, take_apart};
use path::PathFinder;
use sweep::Sweep;
use window::Window;

pub(super) fn tune(name: &'static str, default: f64) -> f64 {
    thread_local!(static SEEN: std::cell::RefCell<Vec<(usize, f64)>> = Default::default());
    SEEN.with_borrow_mut(|seen| {
        if let Some(found) = seen.iter().find(|entry| entry.0 == name.as_ptr() as usize) {
            return found.1;
        }
        let value = std::env::var(name).map_or(default, |text| text.parse().unwrap());
        seen.push((name.as_ptr() as usize, value));
        value
    })
}

/// Rewrites a circuit of CX and one-qubit gates that fits a frame, with no more CX than it has.
pub(super) fn search(gates: &[Gate], sweeps: usize, rng: &mut Rng) -> Vec<Gate> {
    if width(gates) < 3 {
        return gates.to_vec();
    }
    let sweeps = (tune("MORE", 1.0) * sweeps as f64) as usize;
    let (task, wires) = take_apart(gates);
    let mut walker = Walker {
        sweep: Sweep::new(&task, wires),
        window: Window::default(),
        finder: PathFinder::new(),
    };
    let (mut fewest, mut best) = (walker.sweep.gates_ahead, None);
    for done in 0..sweeps {
        let left = (1.0 - (done as f64 / sweeps as f64) / tune("COOL", 0.9)).max(0.0);
        let heat = if left > 0.0 { tune("HEAT", 0.02) * left + tune("LOW", 0.0) } else { 0.0 };
        walker.run(heat, rng);
        if tune("TRACE", 0.0) > 0.0 && done % (sweeps / 10) == 0 {
            eprint!("{} ", walker.sweep.gates_behind);
        }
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
            for _ in 0..tune("LAZY", 0.0) as usize {
                let Some(third) = self.sweep.third_wire(gate, rng) else { break };
                gate = self.sweep.ready_gate(third, rng);
            }
            let most = rng.random_range(tune("MIN", 4.0) as usize..=tune("MAX", 8.0) as usize);
            self.window.gather(&self.sweep, gate, most, rng);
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
        let (end, allowance) = (self.window.end(), tune("ALLOW", 40.0) as usize);
        self.finder.set_rotations(self.window.rotations.iter().map(|&(axis, _)| axis));
        if rng.random_bool(heat) {
            return self.finder.find(end, gates + 1, allowance, rng);
        }
        (rng.random_bool(tune("DOWN", 1.0)) && self.finder.find(end, gates - 1, allowance, rng))
            || self.finder.find(end, gates, allowance, rng)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::ir::testing::cases;
    use crate::opt::gates::{Size, lower};
    use crate::opt::testing::{any_circuit, equivalent};
    use crate::random::stream;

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
