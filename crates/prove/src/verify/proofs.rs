//! The rules of the proof, applied to two circuits with no hints or by way of a certificate.

use qgibbs_circuit::ir::{BlockRef, Program};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::random::stream;
use qgibbs_support::{message, parameter};

use super::bits::ByName;
use super::miter::Judge;
use super::parameters::aligned;
use super::search::{Allowance, within_limits};
use super::{Evidence, Pair, Verification, VerifyOptions, check};
use crate::certificate::Certificate;
use crate::chain::{Chain, Inputs, Link};
use crate::layout::{Layout, Moves};
use crate::rules::{self, Change, Given, Logic, Prover};

/// The work that one try of the rules may take at effort 1, in about a nanosecond.
const WORK: f64 = 7e8;

impl Pair<'_> {
    /// Shows `judge` the claim, and then the same with the circuits exchanged, until it has found.
    fn either_way<T>(
        &self,
        blocks: [&BlockRef; 2],
        judge: impl Fn(&mut Prover, &rules::Pair, bool) -> Option<T>,
    ) -> Option<T> {
        let zero: Vec<bool> = (0..blocks[0].width()).map(|qubit| qubit >= self.inputs).collect();
        let (given, moves) = (Given::of(self.programs), Moves::of(&self.layout)?);
        let pair = rules::Pair::new(blocks.map(|own| own.ops()), blocks[1].width(), &moves, &zero);
        let mut work = (WORK * self.options.effort) as u64;
        [pair.swapped(), pair].iter().rev().enumerate().find_map(|(side, pair)| {
            let mut prover =
                Prover::new(&given, Change::Gates, self.programs[side].bit_count(), work);
            let found = judge(&mut prover, pair, side == 1);
            work = prover.work;
            found
        })
    }

    fn accepted(&self, distance: f64) -> Option<Verification> {
        (distance <= self.options.tolerance)
            .then(|| Verification::proved(Evidence::Proof, distance))
    }

    pub(super) fn by_rules(&self, blocks: [&BlockRef; 2]) -> Option<Verification> {
        self.either_way(blocks, |prover, pair, _| self.accepted(prover.equal(pair).ok()?))
    }

    /// A proof for the circuits with all their measurements, as they are written or else flat.
    pub(super) fn prove_whole(&self, most_flat_steps: usize) -> Option<Verification> {
        let mains = self.programs.map(|program| &program.main);
        if self.layout.is_identity()
            && rules::same_ops(mains[0].ops(), mains[1].ops(), &mut Default::default())
        {
            return Some(Verification::of(Evidence::SameGates, 0, None));
        }
        self.by_rules(mains).or_else(|| {
            let [a, b] = crate::chain::flattened(mains, most_flat_steps)?;
            self.by_rules([&a, &b])
        })
    }

    /// The verdict of the rule for reversible logic. The simulator confirms a difference.
    pub(super) fn by_logic(&self, blocks: [&BlockRef; 2]) -> Result<Option<Verification>> {
        let found = self.either_way(blocks, |prover, pair, is_swapped| {
            Some((prover.by_logic(pair).ok()?, is_swapped))
        });
        let (suspects, is_swapped) = match found {
            None => return Ok(None),
            Some((Logic::Within(distance), _)) => return Ok(self.accepted(distance)),
            Some((Logic::Suspects(suspects), is_swapped)) => (suspects, is_swapped),
        };
        let miter = self.miter(blocks);
        let Allowance { budget, sparse, .. } = Allowance::of(&miter, self.options)?;
        if miter.is_past(budget) {
            return Ok(None);
        }
        let place =
            |qubit: usize| if is_swapped { self.layout.initial[qubit] as usize } else { qubit };
        let on_inputs = |all: &Vec<bool>| miter.inputs.iter().map(|&at| all[place(at)]).collect();
        let mut batch: Vec<Vec<bool>> = suspects.iter().map(on_inputs).collect();
        batch.sort_unstable();
        batch.dedup();
        let mut rng = stream(self.options.seed, 0);
        let Some(returned) = within_limits(miter.run_batch(&batch, sparse, &mut rng))? else {
            return Ok(None);
        };
        let example =
            miter.judge(&batch, &returned, &mut Judge::new(self.options.tolerance), sparse);
        Ok(example.map(|found| Verification::of(Evidence::Logic, batch.len() as u64, Some(found))))
    }
}

/// Checks every step from `first` through the circuits of `certificate` to `second`. The verdict is
/// never `different`: a certificate that proves nothing says nothing.
pub fn verify_certificate(
    first: &Program,
    second: &Program,
    certificate: &Certificate,
    options: &VerifyOptions,
) -> Result<Verification> {
    check(options)?;
    ensure!(
        options.layout == Layout::default(),
        message!(parameter("certificate"), " holds the layouts, so no others can be given")
    );
    ensure!(
        certificate.inputs != Inputs::AllZero || options.inputs.unwrap_or(0) == 0,
        message!(
            "the certificate is for the input of all zeros, so ",
            parameter("inputs"),
            " must be 0"
        )
    );
    let [first, second] = &aligned([first, second])?;
    if let Some(by_name) = ByName::of([first, second]) {
        let reason =
            format!("the circuits declare their bits in different orders: {}", by_name.note());
        return Ok(Verification::unknown(reason));
    }
    let circuits = certificate.circuits(first)?;
    let steps =
        certificate.steps.iter().map(|step| (&*step.pass, step.change, step.layout.clone()));
    let links: Vec<Link> = (steps.chain([("write", Change::Structure, Layout::default())]))
        .zip(circuits.iter().chain([second]))
        .map(|((pass, change, layout), own)| Link {
            pass,
            change,
            layout,
            lemma: None,
            circuit: Box::new(|| own.clone()),
        })
        .collect();

    let mut zero = certificate.inputs.zeros(first);
    zero.iter_mut().skip(options.inputs.unwrap_or(u32::MAX) as usize).for_each(|zero| *zero = true);
    let inputs = zero.iter().filter(|&&zero| !zero).count() as u32;
    let mut chain = Chain::new(first, zero, false, options.effort);
    for link in &links {
        if let Err(failure) = chain.follow(std::slice::from_ref(link)) {
            let reason = format!("the certificate does not prove it: {}", failure.reason);
            return Ok(Verification::unknown(reason));
        }
    }
    if chain.distance > options.tolerance {
        let reason = format!(
            "the certificate proves a distance of at most {:.2e}, which is above the tolerance",
            chain.distance
        );
        return Ok(Verification {
            distance: Some(chain.distance),
            ..Verification::unknown(reason)
        });
    }
    let mut verification = Verification::proved(Evidence::Certificate, chain.distance);
    if inputs < first.qubits() {
        verification.notes.push(format!("{inputs} qubits take any input; the others start at 0"));
    }
    verification.layout = Some(chain.layout(first.qubits())).filter(|own| !own.is_identity());
    Ok(verification)
}
