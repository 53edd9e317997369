//! The pipeline for a fault-tolerant target, whose cost is T gates.

use std::time::Instant;

use qgibbs_circuit::ir::Program;
use qgibbs_support::error::Result;

use super::blocks::Mode;
use super::form::{Form, Job};
use super::levels::{LEVELS, Stage};
use super::list::Entry::{Run, Try};
use super::list::List;
use super::stages::simplify;
use super::trail::Moves;
use crate::opt::clifford_t::{reduce_t_count, spelled, synthesized};
use crate::opt::passes::Pass::*;

pub(super) const TODD: &str = "todd";

/// The steps that lead the prover to TODD's result, and whether each has its identities as calls.
const TODD_STEPS: [(&str, bool); 2] = [("add-identities", true), ("open-identities", false)];

/// The pass that a step of the trail belongs to.
pub(crate) fn pass_of(step: &str) -> &str {
    if TODD_STEPS.iter().any(|own| own.0 == step) { TODD } else { step }
}

/// Clifford gates that the first folding makes let more rotations meet in the second.
const FOLD: List = &[Run(Fold), Run(Cancel), Run(Fold), Run(Cancel)];

/// These keep every rotation, and lower the two-qubit gates between them.
const CLIFFORDS: List =
    &[Try(0.0, &[Run(PauliRotations)]), Try(0.0, &[Run(Search), Run(Cancel)]), Run(Schedule)];

/// Folding what TODD leaves gives it new groups once, and seldom twice.
const TODD_ROUNDS: u64 = 2;

/// An equivalent program with no more T gates and no more other rotations.
pub(super) fn with_fewer_t_gates(program: &Program, job: &Job) -> Result<Form> {
    // Parities save CX at the price of rotations, and pairing is tried below.
    let skip = [job.skip, &["parities".into(), <&str>::from(PairToffolis).into()]].concat();
    let simple = simplify(program, &Job { skip: &skip, ..*job })?;
    if job.options.level == 0 {
        return Ok(simple);
    }
    // A paired Toffoli has 4 T gates in place of 7, but the other 3 may be those that would merge.
    let paired = simple.clone().gates(&[Run(PairToffolis)], Mode::ALWAYS, job);
    let is_paired = paired.program.main.id() != simple.program.main.id();
    let mut forms = vec![simple.gates(FOLD, Mode::ALWAYS, job)];
    let paired = is_paired.then(|| paired.gates(FOLD, Mode::ALWAYS, job));
    forms.extend(paired.filter(|paired| paired.hard_gates() < forms[0].hard_gates()));
    if job.options.level == 1 {
        return Ok(forms.swap_remove(forms.len() - 1));
    }
    let Stage(_, effort) = LEVELS[usize::from(job.options.level)].all_to_all;
    let reduced = forms.into_iter().map(|form| form.reduced(effort.work, job));
    let best = reduced.min_by_key(Form::hard_gates).expect("there is a form");
    Ok(best.improved(Stage(CLIFFORDS, effort), job))
}

impl Form {
    fn hard_gates(&self) -> (u128, u128) {
        let tally = self.program.main.tally();
        (tally.rotations, tally.t_gates)
    }

    fn reduced(mut self, effort: f64, job: &Job) -> Self {
        // A circuit on a device's own qubits must keep to its couplers.
        let may_run = !job.skips(TODD) && !self.program.physical;
        for round in (0..TODD_ROUNDS).filter(|_| may_run) {
            let start = Instant::now();
            let found = reduce_t_count(&self.program, effort, job.options.seed.wrapping_add(round));
            let unmoved = |program| (program, Moves::None);
            if let Some(found) = found.as_ref().filter(|_| job.keeps_trail) {
                for (pass, as_calls) in TODD_STEPS {
                    self.record(job, pass, Instant::now(), found.padded(as_calls).map(unmoved));
                }
            }
            self.record(
                job,
                TODD,
                start,
                found.as_ref().and_then(|found| found.merged()).map(unmoved),
            );
            if found.is_none() {
                break;
            }
            self = self.gates(FOLD, Mode::ALWAYS, job);
        }
        self
    }

    /// In H, S, T, their inverses, the Paulis, CX and CZ, and within `error` of what it was.
    pub(super) fn in_clifford_t(mut self, error: f64, job: &Job) -> Result<Self> {
        self.program.require_bound()?;
        let start = Instant::now();
        self.record(job, "clifford-t", start, spelled(&self.program).map(|new| (new, Moves::None)));
        let start = Instant::now();
        let (new, distance) = synthesized(&self.program, error)?.unzip();
        self.record(job, "synthesize", start, new.map(|new| (new, Moves::None)));
        self.error += distance.unwrap_or(0.0);
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::model::{gates_of, same, unitary_of};
    use qgibbs_circuit::ir::{Angle, Gate, Kind, Op, Qubit};
    use qgibbs_testing::{cases, gates};

    use super::*;
    use crate::export::{Pipeline, Prepared};
    use crate::opt::{Objective, OptimizeOptions};

    const ERROR: f64 = 1e-4;

    /// Compiles and checks the gates, the proof, and the unitary with its phase.
    fn compiled(program: &Program, level: u8) -> Prepared {
        use Kind::*;
        let (objective, synthesis_error) = (Some(Objective::T), Some(ERROR));
        let optimize = OptimizeOptions { level, objective, synthesis_error, ..Default::default() };
        let found = Pipeline { optimize, ..Pipeline::default() }.prepare(program).unwrap();
        let gates = gates_of(&found.program.main);
        assert!(gates.iter().all(|gate| [H, S, Sdg, T, Tdg, X, Y, Z, Cx, Cz].contains(&gate.kind)));
        let proof = found.proof.as_ref().unwrap();
        assert!(found.warnings.is_empty(), "{:?}", found.warnings);
        assert!(found.error_bound <= ERROR, "{}", found.error_bound);
        assert!(proof.distance.unwrap() <= found.error_bound + 1e-9, "{proof:?}");
        let [before, after] = [program, &found.program].map(|own| unitary_of(&own.main));
        assert!(before.iter().zip(&after).all(|(a, b)| (a - b).norm() <= found.error_bound + 1e-9));
        if program.main.tally().rotations == 0 {
            assert!(same(&before, &after) && found.cost.t_gates <= program.main.tally().t_gates);
        }
        found
    }

    /// The gates as a block that runs twice, once of them inverted, within a loop.
    fn nested(qubits: u32, gates: Vec<Gate>, times: u64) -> Program {
        let inner = Program::from_gates(qubits, gates);
        let call = Op::call(&inner.main, Vec::from_iter(0..qubits));
        let undone = qgibbs_circuit::ir::inverse_ops(std::slice::from_ref(&call));
        let body = [vec![call, Gate::fixed(Kind::H, &[0]).into()], undone].concat();
        inner.with_main(inner.main.with_ops(vec![Op::Repeat { times, body }]))
    }

    /// An odd number of eighths of a turn about each of `parities`.
    fn phases(parities: &[u32], eighths: &[f64]) -> Vec<Gate> {
        let term = |&parity: &u32| {
            let wire: Qubit = parity.trailing_zeros();
            let gather =
                (wire + 1..5).filter(move |q| parity >> q & 1 == 1).map(move |q| Gate::cx(q, wire));
            let turn = Gate::rotation(Kind::Rz, Angle::QUARTER_PI * eighths[parity as usize], wire);
            gather.clone().chain([turn]).chain(gather)
        };
        parities.iter().flat_map(term).collect()
    }

    #[test]
    fn a_long_loop_stays_a_loop_and_is_proved() {
        let mut gates = phases(&Vec::from_iter(1..15), &[1.0; 32]);
        gates.push(Gate::rotation(Kind::Ry, Angle::from_radians(0.3), 0));
        let (objective, synthesis_error) = (Some(Objective::T), Some(ERROR));
        let optimize = OptimizeOptions { objective, synthesis_error, ..Default::default() };
        let pipeline = Pipeline { optimize, ..Pipeline::default() };
        let found = pipeline.prepare(&nested(5, gates.clone(), 10_000)).unwrap();
        assert!(found.proof.as_ref().unwrap().distance.unwrap() <= ERROR * 1.01);
        assert!(found.text().is_ok_and(|text| text.len() < 20_000));
        let refusal = pipeline.prepare(&nested(5, gates, 1 << 40)).unwrap_err();
        assert!(refusal.to_string().contains("the least that one is synthesized to"));
    }

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn any_circuit_is_written_in_clifford_t(gates in gates(&Kind::ALL[..20], 3, 12), level in 0..3u8) {
            compiled(&Program::from_gates(3, gates.clone()), level);
            compiled(&nested(3, gates, 2), level);
        }

        #[test]
        fn a_dense_phase_polynomial_shrinks(
            around in prop::array::uniform2(gates(&[Kind::H, Kind::S, Kind::T, Kind::Cx, Kind::Ccx], 5, 8)),
            parities in prop::sample::subsequence(Vec::from_iter(1..32u32), 24..31),
            eighths in prop::array::uniform32((-4..4).prop_map(|k| f64::from(2 * k + 1))),
        ) {
            let middle = phases(&parities, &eighths);
            prop_assert!(compiled(&Program::from_gates(5, middle.clone()), 2).cost.t_gates < 12);
            compiled(&Program::from_gates(5, [&around[0][..], &middle, &around[1]].concat()), 2);
        }
    }
}
