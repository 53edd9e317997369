//! The rule for long lists that differ only here and there: they are cut where both have the same
//! few operations, and the slices are compared one by one, in little memory.

use qgibbs_circuit::ir::Op;

use super::claim::{Change, Outcome, Pair, Stuck, holds};
use super::fences::same_ops;
use super::prover::Prover;
use super::rotations::Style;
use super::values::Knowledge;

/// Shorter lists are compared whole.
const LONG: usize = 1 << 16;

/// A slice of this many operations, or this many for each wire, stays in the processor's cache.
const SLICE: [usize; 2] = [2048, 16];

/// So many equal operations in a row mark the same place in both lists.
const MARK: usize = 8;

/// A cut may part two gates that have merged. So many later ones are tried in its place.
const TRIES: usize = 12;

impl Prover<'_> {
    pub(super) fn by_slices(&mut self, pair: &Pair) -> Outcome {
        holds(pair.ops[0].len() > LONG && pair.start == pair.end && pair.start.is_sorted())?;
        let length = SLICE[0].max(SLICE[1] * pair.width());
        let (mut rest, mut distance) = (pair.ops, 0.0);
        while let Some((ends, found)) = self.first_slices(rest, length, pair.width())? {
            (rest, distance) = ([0, 1].map(|side| &rest[side][ends[side]..]), distance + found);
        }
        holds(rest[0].len() < pair.ops[0].len())?;
        Ok(distance + self.equal(&Pair::in_place(rest, vec![false; pair.width()]))?)
    }

    /// Where two first slices end that do the same, and their distance.
    fn first_slices(
        &mut self,
        [first, second]: [&[Op]; 2],
        length: usize,
        width: usize,
    ) -> Result<Option<([usize; 2], f64)>, Stuck> {
        for end in (0..TRIES).map(|tried| length + tried * length / 8) {
            let Some(mark) = first.get(end..end + MARK) else { break };
            self.spend(10 * end as u64)?;
            // The second list is no longer, and the nearest place is the likeliest.
            let mut places = second.windows(MARK).take(end + 1);
            let Some(other) = places.rposition(|ops| same_ops(ops, mark, &mut Default::default()))
            else {
                continue;
            };
            let slices = Pair::in_place([&first[..end], &second[..other]], vec![false; width]);
            let outcome = match self.by_skeleton(&slices) {
                Err(Stuck::Open) if self.change == Change::Values => {
                    self.by_values(&slices, Knowledge::Blind)
                }
                Err(Stuck::Open) => self.by_rotations(&slices, Style::Windows),
                decided => decided,
            };
            if outcome != Err(Stuck::Open) {
                return Ok(Some(([end, other], outcome?)));
            }
        }
        Ok(None)
    }
}
