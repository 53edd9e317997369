//! The rules of the proof, applied to two circuits with no hints.

use qgibbs_circuit::ir::BlockRef;
use qgibbs_support::error::Result;
use qgibbs_support::random::stream;

use super::miter::Judge;
use super::pair::Pair;
use super::result::{Evidence, Verification};
use super::search::{Allowance, within_limits};
use crate::layout::Moves;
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
