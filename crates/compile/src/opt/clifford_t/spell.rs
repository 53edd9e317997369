//! Writes a program in H, S, T, their inverses, the Paulis, CX and CZ.

use qgibbs_circuit::ir::{Angle, Gate, Kind, Op, Program, Qubit, multiply};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parameter};
use rustc_hash::FxHashMap;

use super::cliffords::{Clifford, matrix, rotation};
use super::gate_runs::with_runs_replaced;
use super::grid::{self, FINEST};
use crate::opt::flat::Flat;
use crate::opt::rewrite::Rewrite;
use crate::opt::synth::{Axis, Difference, IDENTITY};

/// The most gates that synthesis may add to a program's text, which is about 1 GB of them.
const MOST_GATES: usize = 20_000_000;

fn is_native(gate: &Gate) -> bool {
    use Kind::*;
    matches!(gate.kind, H | S | Sdg | T | Tdg | X | Y | Z | Cx | Cz)
}

/// Holds each wire's Clifford gates back for as long as they can wait, so that they merge.
#[derive(Default)]
struct Speller {
    written: Rewrite,
    waiting: FxHashMap<Qubit, Clifford>,
}

impl Speller {
    fn gate(&mut self, gate: Gate) {
        match *gate.qubits() {
            [qubit] => {
                let parts = Flat::Fixed(gate).rotations();
                self.written.add_phase(parts.phase);
                parts.turns().iter().for_each(|&(axis, turn)| self.turn(qubit, axis, turn.angle));
            }
            [control, target] if is_native(&gate) => {
                let flip = if gate.kind == Kind::Cx { Axis::X } else { Axis::Z };
                for (qubit, axis) in [(control, Axis::Z), (target, flip)] {
                    self.release(qubit, axis, |image| image == (axis, false));
                }
                self.written.gates.push(gate.into());
            }
            _ => gate.definition().into_iter().flatten().for_each(|part| self.gate(part)),
        }
    }

    fn turn(&mut self, qubit: Qubit, axis: Axis, angle: Angle) {
        let hard = match angle.eighths() {
            Some(eighths) => Angle::QUARTER_PI * [0.0, 1.0, 0.0, -1.0][usize::from(eighths % 4)],
            None => angle,
        };
        if hard != Angle::ZERO {
            let is_negated = self.release(qubit, axis, |image| image.0 == Axis::Z).image(axis).1;
            self.written.turn(Axis::Z, if is_negated { -hard } else { hard }.into(), qubit);
        }
        let (waiting, (later, own_phase)) =
            (self.waiting.entry(qubit).or_default(), Clifford::turn(axis, angle - hard));
        let (both, phase) = waiting.then(later);
        *waiting = both;
        self.written.add_phase(own_phase + phase);
    }

    /// Writes as little of what waits on `qubit` as [`Clifford::split`] allows, and returns the rest.
    fn release(
        &mut self,
        qubit: Qubit,
        axis: Axis,
        fits: impl Fn((Axis, bool)) -> bool,
    ) -> Clifford {
        let waiting = self.waiting.entry(qubit).or_default();
        let (start, (rest, phase)) = waiting.split(axis, fits);
        *waiting = rest;
        self.written.add_phase(phase);
        self.written.gates.extend(start.word().iter().map(|&kind| Flat::of(kind, &[qubit])));
        rest
    }

    fn finish(mut self) -> Rewrite {
        let mut waiting = Vec::from_iter(self.waiting);
        waiting.sort_unstable_by_key(|&(qubit, _)| qubit);
        for (qubit, rest) in waiting {
            self.written.gates.extend(rest.word().iter().map(|&kind| Flat::of(kind, &[qubit])));
        }
        self.written
    }
}

/// The same unitary in those gates, and Rz for each angle that is no multiple of π/4; `None` if it
/// has no others.
pub(crate) fn spelled(program: &Program) -> Option<Program> {
    with_runs_replaced(program, |gates| {
        (!gates.iter().all(is_native)).then(|| {
            let mut speller = Speller::default();
            gates.iter().for_each(|&gate| speller.gate(gate));
            speller.finish().ops()
        })
    })
}

/// Gates on qubit 0 within `error` of Rz(`angle`), with their true distance.
fn approximation(angle: Angle, error: f64) -> Option<Rewrite> {
    // A multiple of π/4 that is near enough needs no search, and covers every large error.
    let nearest = Angle::QUARTER_PI * (4.0 * angle.wrapped().half_turns()).round();
    checked([Gate::rotation(Kind::Rz, nearest, 0)], angle, error).or_else(|| {
        let word = grid::word(angle.wrapped().radians(), error);
        checked(word.into_iter().map(|kind| Gate::fixed(kind, &[0])), angle, error)
    })
}

/// `gates` spelled anew and multiplied out, if they are within `error` of Rz(`angle`).
fn checked(gates: impl IntoIterator<Item = Gate>, angle: Angle, error: f64) -> Option<Rewrite> {
    let mut speller = Speller::default();
    gates.into_iter().for_each(|gate| speller.gate(gate));
    let (gates, wanted) = (speller.finish().gates, rotation(Axis::Z, angle));
    let matrices = gates.iter().filter_map(Flat::fixed).map(|&gate| matrix(gate));
    let found = matrices.fold(IDENTITY, |so_far, gate| multiply(&gate, &so_far));
    let Difference { phase, distance } =
        Difference::between(wanted.as_flattened(), found.as_flattened());
    // Both singular values of the difference are the same.
    let distance = distance / std::f64::consts::SQRT_2;
    (distance <= error).then_some(Rewrite { gates, phase, error: distance })
}

/// A [`spelled`] program with each Rz replaced where it stands, and how far that moves the whole,
/// which is at most `error`. It is `None` if there is no Rz.
pub(crate) fn synthesized(program: &Program, error: f64) -> Result<Option<(Program, f64)>> {
    let rotations = program.main.tally().rotations;
    let each = error / rotations.max(1) as f64;
    let too_fine = |reason: String| {
        Error::limit(reason).with_help(message!("allow a larger ", parameter("synthesis_error")))
    };
    let key =
        |gate: &Gate| (gate.kind == Kind::Rz).then(|| gate.angles()[0].half_turns().to_bits());
    let mut uses: FxHashMap<u64, usize> = FxHashMap::default();
    for op in program.blocks().into_iter().flat_map(|block| block.ops()) {
        op.for_each_nested(&mut |op| {
            if let Op::Gate(gate) = op {
                key(gate).into_iter().for_each(|key| *uses.entry(key).or_default() += 1);
            }
        });
    }
    if uses.is_empty() {
        return Ok(None);
    }
    if each < FINEST {
        return Err(too_fine(format!(
            "{rotations} rotations that share an error of {error:e} get {each:.1e} each, and the \
             least that one is synthesized to is {FINEST:e}"
        )));
    }
    // Each of the 3·log₂(1/error) T gates comes with 1.4 others.
    let length = uses.values().sum::<usize>() as f64 * 7.2 * -libm::log2(each);
    if length > MOST_GATES as f64 {
        return Err(too_fine(format!(
            "the rotations would take about {length:.1e} gates, and the limit is {MOST_GATES}"
        )));
    }
    let find = |(&key, _): (&u64, _)| {
        let angle = Angle::from_half_turns(f64::from_bits(key));
        let failure = || too_fine(format!("no gates were found for rz({})", angle.radians()));
        Ok((key, approximation(angle, each).ok_or_else(failure)?))
    };
    let words: FxHashMap<u64, Rewrite> = uses.iter().map(find).collect::<Result<_>>()?;
    let worst = words.values().map(|word| word.error).fold(0.0, f64::max);
    let new = with_runs_replaced(program, |gates| {
        gates.iter().find_map(key)?;
        let mut written = Rewrite::default();
        for gate in gates {
            match key(gate) {
                Some(key) => written.append(words[&key].clone(), gate.qubits()),
                None => written.gates.push((*gate).into()),
            }
        }
        Some(written.ops())
    });
    Ok(new.map(|new| (new, worst * rotations as f64)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;
    use rayon::prelude::*;

    use super::*;

    fn t_count(radians: f64, error: f64) -> f64 {
        let word = approximation(Angle::from_radians(radians), error).unwrap();
        word.gates.iter().map(Flat::hard_rotations).sum::<usize>() as f64
    }

    #[test]
    fn angles_whose_grids_are_flat_take_a_third_more() {
        for error in [1e-3, 1e-7, FINEST] {
            for radians in [3.0 * error, 2.0 * 0.75f64.atan(), 0.5f64.atan(), error.sqrt()] {
                assert!(t_count(radians, error) <= -4.0 * error.log2() + 8.0);
            }
        }
        assert_eq!(t_count(1e-4, 1e-3), 0.0);
        assert_eq!(t_count(0.786, 1e-3), 1.0);
    }

    #[test]
    fn the_gates_depend_on_no_other_rotation_and_no_thread() {
        let gates = |number: u32| {
            let error = [1e-2, 1e-5, 1e-9][number as usize % 3];
            let word = approximation(Angle::from_radians(0.37 * f64::from(number)), error).unwrap();
            Vec::from_iter(word.gates.iter().filter_map(Flat::fixed).copied())
        };
        let together: Vec<_> = (0..12).into_par_iter().rev().map(gates).collect();
        assert!((0..12).map(gates).eq(together.into_iter().rev()));
    }

    proptest! {
        #![proptest_config(cases(32))]

        #[test]
        fn a_rotation_takes_three_t_gates_a_bit(radians in -7.0..7.0, bits in 0.0..39.0f64) {
            prop_assert!(t_count(radians, (-bits).exp2()) <= 3.0 * bits + 10.0);
        }
    }
}
