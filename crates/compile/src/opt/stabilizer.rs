//! The global phase that resynthesis loses, from an exact simulation of the Clifford gates.
//!
//! A state is kept as ω·C·H^v·|s⟩, where C is made of CX, CZ and S and so fixes |0…0⟩ (the CH form
//! of Bravyi et al., arXiv:1808.00128).

use qgibbs_circuit::ir::{Angle, Kind};

use super::flat::{Flat, width};
use super::synth::Axis;

/// The phase φ for which `before` is e^(iφ) times `after`. Both are CX, swaps and one-qubit gates
/// with the same Pauli rotations. `None` if their Clifford gates make different states of |0…0⟩.
pub(super) fn phase_between(before: &[Flat], after: &[Flat]) -> Option<Angle> {
    let mut state = State::zero(width(before).max(width(after)));
    let mut phase = Angle::ZERO;
    before.iter().for_each(|gate| phase = (phase + state.apply(gate, 1)).wrapped());
    after.iter().rev().for_each(|gate| phase = (phase - state.apply(gate, -1)).wrapped());
    let is_back = state.sites.iter().all(|site| site.s | site.v == 0);
    is_back.then(|| (phase + Angle::QUARTER_PI * (state.eighths & 7) as f64).wrapped())
}

/// 64 columns of one wire's C†XC = i^power·X^f·Z^m and C†ZC = Z^g.
#[derive(Clone, Copy, Default)]
struct Word {
    f: u64,
    m: u64,
    g: u64,
}

/// 64 qubits of H^v·|s⟩.
#[derive(Clone, Copy, Default)]
struct Sites {
    s: u64,
    v: u64,
}

struct State {
    /// By 64 columns and then by wire, since the costly steps visit a few columns of every wire.
    words: Vec<Vec<Word>>,
    powers: Vec<u64>,
    sites: Vec<Sites>,
    /// ω, in eighths of a turn.
    eighths: i64,
    /// Working space: where two basis states differ, and three parities of each wire.
    flips: Vec<u64>,
    sums: Vec<Word>,
}

fn parity(word: u64) -> u64 {
    u64::from(word.count_ones() & 1)
}

impl State {
    fn zero(qubits: usize) -> Self {
        let (length, blank) = (qubits.div_ceil(64), vec![Word::default(); qubits]);
        let mut words = vec![blank.clone(); length];
        for qubit in 0..qubits {
            words[qubit / 64][qubit] = Word { f: 1 << (qubit % 64), m: 0, g: 1 << (qubit % 64) };
        }
        let (sites, flips) = (vec![Sites::default(); length], vec![0; length]);
        Self { words, powers: vec![0; qubits], sites, eighths: 0, flips, sums: blank }
    }

    /// Applies the Clifford part of `gate`, or with a `direction` of −1 undoes it, and returns the
    /// phase of the gate beside that part and its other rotations.
    fn apply(&mut self, gate: &Flat, direction: i64) -> Angle {
        if let &[a, b] = gate.qubits() {
            let links = if gate.is(Kind::Swap) { &[[a, b], [b, a], [a, b]][..] } else { &[[a, b]] };
            links.iter().for_each(|&[control, target]| self.cx(control as usize, target as usize));
            return Angle::ZERO;
        }
        let parts = gate.rotations();
        let (mut phase, turns) = (parts.phase, parts.turns());
        for place in 0..turns.len() {
            let (axis, turn) = turns[if direction > 0 { place } else { turns.len() - 1 - place }];
            if turn.term.is_some() {
                continue;
            }
            // Each whole turn is a sign, which both circuits must leave out of their rotations.
            let angle = turn.angle.tidied();
            phase = phase + (turn.angle - angle) * 0.5;
            if turn.quarters().is_some() {
                let quarters = (2.0 * angle.half_turns()) as i64;
                self.turn(gate.target() as usize, axis, direction * quarters);
            }
        }
        phase
    }

    fn cx(&mut self, control: usize, target: usize) {
        let mut crossings = 0;
        for words in &mut self.words {
            let (from, to) = (words[control], words[target]);
            crossings ^= from.m & to.f;
            (words[control].f, words[control].m) = (from.f ^ to.f, from.m ^ to.m);
            words[target].g ^= from.g;
        }
        self.powers[control] =
            (self.powers[control] + self.powers[target] + 2 * parity(crossings)) & 3;
    }

    fn turn(&mut self, wire: usize, axis: Axis, quarters: i64) {
        match axis {
            _ if quarters == 0 => {}
            Axis::Z => {
                if quarters & 1 == 1 {
                    self.words.iter_mut().for_each(|words| words[wire].m ^= words[wire].g);
                }
                self.powers[wire] = (self.powers[wire] as i64 - quarters) as u64 & 3;
                self.eighths -= quarters;
            }
            Axis::Y => [(Axis::Z, -1), (Axis::X, quarters), (Axis::Z, 1)]
                .into_iter()
                .for_each(|(axis, quarters)| self.turn(wire, axis, quarters)),
            // Rx(±π) is ∓iX, and Rx(±π/2) is (1 ∓ iX)/√2.
            Axis::X => {
                let power = self.flip(wire) - quarters.signum();
                if quarters & 1 == 1 {
                    return self.superpose(power & 3);
                }
                self.sites.iter_mut().zip(&self.flips).for_each(|(sites, flips)| sites.s ^= flips);
                self.eighths += 2 * power;
            }
        }
    }

    /// Notes which bits of s an X on `wire` flips, and returns the power of i that it brings.
    fn flip(&mut self, wire: usize) -> i64 {
        let mut sign = 0;
        for ((words, &Sites { s, v }), flips) in
            self.words.iter().zip(&self.sites).zip(&mut self.flips)
        {
            let Word { f, m, .. } = words[wire];
            *flips = m & v | f & !v;
            sign ^= m & !v & s ^ f & v & (s ^ m);
        }
        (self.powers[wire] + 2 * parity(sign)) as i64
    }

    /// Puts (|s⟩ + i^`power`·|s with its flips⟩)/√2 in the place of |s⟩.
    fn superpose(&mut self, mut power: i64) {
        // The pivot is a flipped site, and one without a Hadamard if there is any.
        let find = |wanted: fn(u64, u64) -> u64| {
            let sets =
                self.flips.iter().zip(&self.sites).map(|(&flips, sites)| wanted(flips, sites.v));
            sets.enumerate()
                .find(|(_, set)| *set != 0)
                .map(|(word, set)| (word, set.trailing_zeros()))
        };
        let Some((word, bit)) = find(|flips, v| flips & !v).or_else(|| find(|flips, _| flips))
        else {
            self.eighths += 2 - power;
            return;
        };
        if self.sites[word].s >> bit & 1 == 1 {
            self.sites.iter_mut().zip(&self.flips).for_each(|(sites, flips)| sites.s ^= flips);
            (self.eighths, power) = (self.eighths + 2 * power, -power & 3);
        }
        self.flips[word] ^= 1 << bit;
        let has_hadamard = self.sites[word].v >> bit & 1 == 1;
        if self.flips.iter().any(|&flips| flips != 0) {
            self.gather(word, bit, has_hadamard);
        }
        let (is_odd, mut is_set) = (power & 1 == 1, power > 1);
        if is_odd {
            for (own, power) in self.words[word].iter_mut().zip(&mut self.powers) {
                own.m ^= own.f & 1 << bit;
                *power = power.wrapping_sub(own.f >> bit & 1) & 3;
            }
        }
        if is_odd && has_hadamard {
            (self.eighths, is_set) = (self.eighths + 2 - power, !is_set);
        } else {
            self.sites[word].v ^= 1 << bit;
        }
        self.sites[word].s |= u64::from(is_set) << bit;
    }

    /// Takes into C the gates that spread a flip of the pivot to the other flipped sites: CX from
    /// it to those without a Hadamard and CZ to the others, or CX onto it if it has one itself.
    fn gather(&mut self, word: usize, bit: u32, has_hadamard: bool) {
        self.sums.fill(Word::default());
        let spread = |column: u64| (column >> bit & 1).wrapping_neg();
        for at in (0..self.flips.len()).filter(|&at| self.flips[at] != 0) {
            let (bare, turned) =
                (self.flips[at] & !self.sites[at].v, self.flips[at] & self.sites[at].v);
            for wire in 0..self.sums.len() {
                let pivot = self.words[word][wire];
                let (own, sum) = (&mut self.words[at][wire], &mut self.sums[wire]);
                sum.f ^= own.f & turned;
                if has_hadamard {
                    own.m ^= spread(pivot.m) & turned;
                    own.g ^= spread(pivot.g) & turned;
                } else {
                    (sum.m, sum.g) = (sum.m ^ own.m & bare, sum.g ^ own.g & bare);
                    own.f ^= spread(pivot.f) & bare;
                    own.m ^= spread(pivot.f) & turned;
                }
            }
        }
        for ((own, sum), power) in self.words[word].iter_mut().zip(&self.sums).zip(&mut self.powers)
        {
            let crossings = parity(sum.f);
            if has_hadamard {
                own.f ^= crossings << bit;
            } else {
                own.m ^= (crossings ^ parity(sum.m)) << bit;
                own.g ^= parity(sum.g) << bit;
                *power ^= (crossings & own.f >> bit) << 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::Gate;
    use qgibbs_circuit::ir::model::state_after;
    use qgibbs_testing::{any_gate, cases};

    use super::*;
    use crate::opt::cost::{Cost, Objective};
    use crate::opt::greedy::{Goal, Trials, synthesize};

    const KINDS: [Kind; 9] = {
        use Kind::*;
        [H, S, Sx, Sxdg, X, Y, Cx, Cx, Cx]
    };

    proptest! {
        #![proptest_config(cases(128))]

        #[test]
        fn the_phase_is_that_between_the_states_at_any_width(gates in prop::collection::vec(any_gate(&KINDS, 5), 0..60)) {
            let before: Vec<Flat> = gates.iter().copied().chain([Gate::cx(0, 4)]).map(Flat::Fixed).collect();
            let trials = Trials { gates: 0, most: 1, cost: Cost::new(Objective::Gates), seed: 0 };
            let after = synthesize(&before, Goal::State, 1000, trials).unwrap();
            let spread = |gates: &[Flat]| Vec::from_iter(gates.iter().map(|gate| gate.mapped(|qubit| 37 * qubit)));
            let phase = phase_between(&spread(&before), &spread(&after)).unwrap();
            let state = |gates: &[Flat]| state_after(5, &Vec::from_iter(gates.iter().filter_map(Flat::fixed).copied()), 0);
            let factor = num_complex::Complex64::cis(phase.radians());
            prop_assert!(state(&before).iter().zip(state(&after)).all(|(a, b)| (a - b * factor).norm() < 1e-9));
        }
    }
}
