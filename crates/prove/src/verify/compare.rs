//! The order of the tests where no rule proves the whole circuits, and what their findings add up to.

use std::collections::BTreeSet;

use qgibbs_circuit::ir::{Bit, Gate, Op};
use qgibbs_support::error::Result;

use super::body::{Body, drop_shared_start};
use super::experiment::{Experiment, Finding};
use super::options::VerifyOptions;
use super::pair::Pair;
use super::result::{Counterexample, Evidence, Verdict, Verification};
use super::search::search;
use crate::rules::same_ops;

/// The share of the effort for the whole circuits, where their unshared part has used up its own.
const SECOND_TRY: f64 = 0.25;

impl Pair<'_> {
    /// Compares the circuits without their final measurements. Two that both measure or reset on
    /// the way have no inverse, and get `None` unless their operations are the same.
    fn compare_bodies(&self) -> Result<Option<Verification>> {
        let blocks = self.bodies.each_ref().map(|body| &body.block);
        let in_place = self.layout.is_identity();
        if in_place && same_ops(blocks[0].ops(), blocks[1].ops(), &mut Default::default()) {
            return Ok(Some(Verification::of(Evidence::SameGates, 0, None)));
        }
        let has_final = self.bodies.iter().any(|body| !body.measured.is_empty());
        if let Some(proved) = has_final.then(|| self.by_rules(blocks)).flatten() {
            return Ok(Some(proved));
        }
        if !self.bodies.iter().any(Body::is_unitary) {
            return Ok(None);
        }
        // Multi-controlled gates are far easier to follow whole.
        let nested = self.programs.map(|program| Body::of(program, 0));
        let is_alike = nested.iter().zip(&self.bodies).all(|(a, b)| a.measured == b.measured);
        let simplest = if is_alike { nested.each_ref().map(|body| &body.block) } else { blocks };
        if let Some(decided) = self.by_logic(simplest)? {
            return Ok(Some(decided));
        }
        let whole = |share: f64| {
            let options =
                VerifyOptions { effort: share * self.options.effort, ..self.options.clone() };
            search(&self.miter(blocks), &options)
        };
        match self.bodies.each_ref().map(Body::gates) {
            [Some(a), Some(b)] if self.all_free() && in_place => {
                self.compare_unshared([a, b], whole).map(Some)
            }
            _ => whole(1.0).map(Some),
        }
    }

    /// Compares what is left between the gates that both circuits start and end with. `whole`
    /// compares all of them, with a share of the effort.
    fn compare_unshared(
        &self,
        mut lists: [Vec<Gate>; 2],
        whole: impl Fn(f64) -> Result<Verification>,
    ) -> Result<Verification> {
        let dropped = [(); 2].map(|()| {
            let dropped = drop_shared_start(&mut lists, self.inputs);
            lists.iter_mut().for_each(|gates| gates.reverse());
            dropped
        });
        if lists.iter().all(Vec::is_empty) {
            return Ok(Verification::of(Evidence::SameGates, 0, None));
        }
        let main = &self.programs[0].main;
        let rest = lists.map(|gates| main.with_ops(gates.into_iter().map(Op::Gate).collect()));
        let by_logic = if dropped == [0; 2] { None } else { self.by_logic(rest.each_ref())? };
        let mut verification =
            by_logic.map_or_else(|| search(&self.miter(rest.each_ref()), self.options), Ok)?;
        if let [start, end] = dropped
            && start + end > 0
        {
            // The whole is no more likely to show a difference on a random state than its part is.
            let is_tested = verification.method == Evidence::RandomState
                && verification.counterexample.is_none();
            if verification.verdict != Verdict::Equivalent && !is_tested {
                let is_open = verification.verdict == Verdict::Unknown;
                let whole = whole(if is_open { SECOND_TRY } else { 1.0 })?;
                let is_better =
                    whole.verdict != Verdict::Unknown || verification.states_tested == 0;
                if whole.verdict == Verdict::Different || is_open && is_better {
                    return Ok(whole);
                }
            }
            verification.notes.push(format!(
                "this is for the part between the {start} gates that both circuits start with \
                 and the {end} that they end with"
            ));
        }
        Ok(verification)
    }

    /// At most one circuit has outcomes, so the states that they leave decide.
    pub(super) fn compare_unmeasured(&self, results: &[BTreeSet<Bit>; 2]) -> Result<Verification> {
        let verification = match self.compare_bodies()? {
            Some(found)
                if found.verdict != Verdict::Unknown
                    || self.bodies.iter().all(Body::is_unitary) =>
            {
                found
            }
            sampled => {
                let miter = self.miter(self.bodies.each_ref().map(|body| &body.block));
                let experiment = Experiment::new(&miter, Vec::new(), &[], self.options)?;
                match experiment.run(None)? {
                    (Finding::StatesDiffer(example) | Finding::OutcomesDiffer(example), tried) => {
                        Verification::of(Evidence::Distribution, tried, Some(example))
                    }
                    (Finding::Same, tried) => Verification::of(Evidence::Distribution, tried, None),
                    (Finding::Undecided, tried) => {
                        sampled.filter(|_| tried == 0).unwrap_or(Verification::undecided(tried))
                    }
                }
            }
        };
        let has_outcomes = [0, 1].map(|side| {
            self.programs[side].main.tally().measurements > 0
                && (!results[side].is_empty() || self.has_lone_outcomes(side, results))
        });
        Ok(match has_outcomes {
            [false, false] => verification,
            [false, true] => verification.without_measurements_of("A"),
            [true, false] => verification.without_measurements_of("B"),
            // One has outcomes only in bits that the other lacks.
            [true, true] => {
                verification.without_measurements_of(if results[0].is_empty() { "A" } else { "B" })
            }
        })
    }

    /// A bit that does not end up measured from the same qubit in both circuits.
    fn differently_measured(&self) -> Option<Bit> {
        let [first, second] = self.bodies.each_ref().map(|body| &body.measured);
        let moved = |bit: &Bit| first.get(bit).map(|&qubit| self.layout.r#final[qubit as usize]);
        first
            .keys()
            .chain(second.keys())
            .copied()
            .find(|bit| moved(bit) != second.get(bit).copied())
    }

    /// Both circuits have outcomes. They differ only where an input shows those to differ.
    pub(super) fn compare_measured(&self, results: &[BTreeSet<Bit>; 2]) -> Result<Verification> {
        let unitary = self.bodies.iter().all(Body::is_unitary);
        let misplaced = self.differently_measured();
        let all_final = (self.bodies.iter().zip(results))
            .all(|(body, bits)| bits.iter().all(|bit| body.measured.contains_key(bit)));
        let gates = self.compare_bodies()?;
        match (&gates, misplaced) {
            (Some(same), None)
                if same.verdict == Verdict::Equivalent
                    && (all_final
                        || matches!(same.method, Evidence::SameGates | Evidence::Proof)) =>
            {
                return Ok(same.clone());
            }
            // One unitary can end in any basis state, so no two of its qubits always agree.
            (Some(same), Some(bit))
                if same.verdict == Verdict::Equivalent && unitary && self.all_free() =>
            {
                let example = Counterexample::Measurement { bit };
                return Ok(Verification::of(Evidence::Measurements, 0, Some(example)));
            }
            // No outcome shows what a whole random state does not.
            (Some(open), None)
                if unitary
                    && (open.verdict, open.method) == (Verdict::Unknown, Evidence::RandomState) =>
            {
                return Ok(open.clone());
            }
            _ => {}
        }

        // A circuit that opens with a reset is written for a start at 0, where that does nothing.
        let starts = &self.layout.initial;
        let resets = |input: usize| {
            [(0, input as u32), (1, starts[input])]
                .map(|(side, qubit)| self.bodies[side].opening_resets.contains(&qubit))
        };
        let at_zero: Vec<usize> =
            (0..self.inputs as usize).filter(|&input| resets(input) != [false; 2]).collect();
        let resets_agree = at_zero.iter().all(|&input| resets(input) == [true; 2]);

        let miter = self.miter(self.programs.map(|program| &program.main));
        let bits = results[0].union(&results[1]).copied().collect();
        let example = gates.as_ref().and_then(|gates| gates.counterexample.as_ref());
        let (finding, tried) =
            Experiment::new(&miter, bits, &at_zero, self.options)?.run(example)?;
        let agree = "the outcomes agree on every input tried";
        let differs_unseen = example.is_some() || matches!(finding, Finding::StatesDiffer(_));
        let doubt = match (finding, example) {
            (Finding::OutcomesDiffer(example), _) => {
                return Ok(Verification::of(Evidence::Distribution, tried, Some(example)));
            }
            _ if tried == 0 => match (gates.as_ref(), example) {
                (_, Some(example)) => format!(
                    "the gates differ ({example}), but their outcomes are too costly to compare"
                ),
                (Some(gates), None) if gates.verdict == Verdict::Unknown => {
                    return Ok(gates.clone());
                }
                _ => return Ok(Verification::undecided(0)),
            },
            _ if !resets_agree => {
                format!("{agree}, with the qubits at 0 that only one circuit resets first")
            }
            (_, Some(example)) if unitary && misplaced.is_none() => {
                format!("{agree}, but the gates before the measurements differ: {example}")
            }
            (Finding::StatesDiffer(_), _) => {
                format!("{agree}, but the qubits are left in different states")
            }
            (Finding::Same, _) => return Ok(Verification::of(Evidence::Distribution, tried, None)),
            (Finding::Undecided, _) => return Ok(Verification::undecided(tried)),
        };
        Ok(Verification { differs_unseen, ..Verification::unknown_after(tried, doubt) })
    }
}
