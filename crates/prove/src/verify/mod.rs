//! Whether two circuits are the same up to a global phase, and measure the same.

mod bits;
mod body;
mod experiment;
mod miter;
mod parameters;
mod proofs;
mod result;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use bits::ByName;
use body::{Body, drop_shared_start};
use experiment::{Experiment, Finding};
use miter::Miter;
use parameters::{aligned, verify_at_random_parameters};
pub use proofs::verify_certificate;
use qgibbs_circuit::ir::{Bit, BlockRef, Gate, Op, Program};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter};
use result::Counterexample;
pub use result::{Evidence, Verdict, Verification};
use search::search;

use crate::layout::Layout;
use crate::rules::same_ops;

/// At effort 1, larger programs keep their blocks, and are not searched for shared gates.
const MOST_FLAT_STEPS: f64 = 2e6;

#[derive(Clone, Debug)]
pub struct VerifyOptions {
    pub layout: Layout,
    /// How many qubits take any input, the rest starting at 0. By default, all that both have.
    pub inputs: Option<u32>,
    /// The distance between two outputs above which they differ.
    pub tolerance: f64,
    /// Scales the work that a test may take.
    pub effort: f64,
    pub memory_gib: f64,
    pub seed: u64,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        let (layout, memory_gib) = (Layout::default(), qgibbs_simulate::DEFAULT_MEMORY_GIB);
        Self { layout, inputs: None, tolerance: 1e-7, effort: 1.0, memory_gib, seed: 0 }
    }
}

fn check(&VerifyOptions { tolerance, effort, .. }: &VerifyOptions) -> Result<()> {
    ensure!(
        (1e-9..=0.1).contains(&tolerance),
        message!(parameter("tolerance"), " must lie between 1e-9 and 0.1")
    );
    ensure!(
        (0.01..=1e4).contains(&effort),
        message!(parameter("effort"), " must lie between 0.01 and 10000")
    );
    Ok(())
}

pub fn verify(first: &Program, second: &Program, options: &VerifyOptions) -> Result<Verification> {
    check(options)?;
    let [first, second] = &aligned([first, second])?;
    let Some(by_name) = ByName::of([first, second]) else {
        return verify_in_order(first, second, options);
    };
    let mut verification = verify_in_order(&by_name.programs[0], &by_name.programs[1], options)?;
    if !by_name.is_sure {
        let in_order = verify_in_order(first, second, options)?;
        if in_order.verdict != verification.verdict {
            let reason = format!(
                "the verdict is {} by the registers' names, and {} by the order of their declarations; give the registers the same names",
                verification.verdict_in_words(),
                in_order.verdict_in_words()
            );
            verification =
                Verification { warnings: verification.warnings, ..Verification::unknown(reason) };
        }
    }
    verification.notes.push(by_name.note());
    Ok(verification)
}

/// Pairs the bits by their numbers.
fn verify_in_order(
    first: &Program,
    second: &Program,
    options: &VerifyOptions,
) -> Result<Verification> {
    let layout = options.layout.completed(first.qubits())?;
    let widths = [first.qubits(), second.qubits()];
    let shared = if layout.is_identity() { widths[0].min(widths[1]) } else { widths[0] };
    let inputs = options.inputs.unwrap_or(shared);
    ensure!(inputs <= shared, "the circuits share {shared} qubits, fewer than {inputs} inputs");
    let programs = [first, second];
    let most_flat = (MOST_FLAT_STEPS * options.effort.clamp(0.1, 10.0)) as usize;
    let bodies = programs.map(|program| Body::of(program, most_flat));
    let pair = Pair { programs, bodies, layout, inputs, options };

    let results = pair.result_bits();
    let mut verification = if let Some(proved) = pair.prove_whole(most_flat) {
        proved
    } else if programs.iter().any(|program| program.main.tally().unbound > 0) {
        return verify_at_random_parameters(programs, options);
    } else if results.iter().any(BTreeSet::is_empty)
        || programs.iter().any(|program| program.main.tally().measurements == 0)
    {
        pair.compare_unmeasured(&results)?
    } else {
        let mut verification = pair.compare_measured(&results)?;
        for side in (0..2).filter(|&side| pair.has_lone_outcomes(side, &results)) {
            verification.exact &= verification.verdict == Verdict::Different;
            let name = ["A", "B"][side];
            verification.notes.push(format!("{name} also measures into bits that the other circuit lacks, and those are not compared"));
        }
        verification
    };
    if !pair.all_free() {
        verification.notes.push(format!("{inputs} qubits take any input; the others start at 0"));
    }
    if second.physical && !first.physical && options.layout.initial.is_empty() {
        let doubt = message!(
            "B is on a device's qubits, and no ",
            parameter("layout"),
            " says where A's qubits lie"
        );
        verification.warnings.push(doubt);
    }
    Ok(verification)
}

struct Pair<'a> {
    programs: [&'a Program; 2],
    bodies: [Body; 2],
    layout: Layout,
    inputs: u32,
    options: &'a VerifyOptions,
}

impl Pair<'_> {
    fn all_free(&self) -> bool {
        self.programs.map(Program::qubits) == [self.inputs; 2]
    }

    fn bit_count(&self) -> u32 {
        self.programs[0].bit_count().max(self.programs[1].bit_count())
    }

    /// The bits that each circuit writes, less its scratch bits: those that it writes only in
    /// mid-circuit and that the other does not even declare.
    fn result_bits(&self) -> [BTreeSet<Bit>; 2] {
        [0, 1].map(|side| {
            let (body, declared) = (&self.bodies[side], self.programs[1 - side].bit_count());
            let shown = self.programs[side].outcome_bits();
            let bits = body.written.range(..declared).chain(body.measured.keys());
            bits.copied().filter(|&bit| shown.get(bit as usize) != Some(&false)).collect()
        })
    }

    /// Whether a circuit has scratch bits that nothing reads, and that so look like outcomes.
    fn has_lone_outcomes(&self, side: usize, results: &[BTreeSet<Bit>; 2]) -> bool {
        let shown = self.programs[side].outcome_bits();
        self.bodies[side]
            .unread
            .difference(&results[side])
            .any(|&bit| shown.get(bit as usize) != Some(&false))
    }

    fn miter(&self, blocks: [&BlockRef; 2]) -> Miter {
        Miter::new(blocks, &self.layout, self.inputs as usize, self.bit_count())
    }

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
        let whole = || search(&self.miter(blocks), self.options);
        match self.bodies.each_ref().map(Body::gates) {
            [Some(a), Some(b)] if self.all_free() && in_place => {
                self.compare_unshared([a, b], whole).map(Some)
            }
            _ => whole().map(Some),
        }
    }

    /// Compares what is left between the gates that both circuits start and end with.
    fn compare_unshared(
        &self,
        mut lists: [Vec<Gate>; 2],
        whole: impl Fn() -> Result<Verification>,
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
            if verification.verdict != Verdict::Equivalent {
                let whole = whole()?;
                if whole.verdict == Verdict::Different || verification.verdict == Verdict::Unknown {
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
    fn compare_unmeasured(&self, results: &[BTreeSet<Bit>; 2]) -> Result<Verification> {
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
    fn compare_measured(&self, results: &[BTreeSet<Bit>; 2]) -> Result<Verification> {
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
