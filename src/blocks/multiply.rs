//! Multiply-add by a classical constant: one shifted addition for each signed digit.

use rustc_hash::FxHashMap;

use super::adder;
use crate::ir::{BlockRef, Builder, Role};

/// Makes `target += factor · value` blocks of one shape, which share their adders.
#[derive(Debug)]
pub(crate) struct Multiplier {
    value_bits: usize,
    target_bits: usize,
    /// The adder into the target's bits from each position up.
    adders: Vec<BlockRef>,
    made: FxHashMap<i64, BlockRef>,
}

/// Weights only grow in a game, so old factors are forgotten once this many are kept.
const KEPT_FACTORS: usize = 1 << 12;

impl Multiplier {
    /// Each adder goes through `polish`, which must keep its meaning.
    pub(crate) fn new(
        value_bits: usize,
        target_bits: usize,
        polish: fn(&BlockRef) -> BlockRef,
    ) -> Self {
        let adders = (0..target_bits).map(|shift| {
            let mut builder = Builder::default();
            let value = builder.register("value", value_bits);
            let target = builder.register("target", target_bits - shift);
            adder::add(&mut builder, &value, &target);
            polish(
                &builder.finish(format!("add_{value_bits}_to_{}", target.len()), Role::Arithmetic),
            )
        });
        Self { value_bits, target_bits, adders: adders.collect(), made: FxHashMap::default() }
    }

    pub(crate) fn target_bits(&self) -> usize {
        self.target_bits
    }

    /// The block on (value, target). The value is unsigned and the sum wraps around.
    pub(crate) fn times(&mut self, factor: i64) -> BlockRef {
        if let Some(block) = self.made.get(&factor) {
            return block.clone();
        }
        let mut builder = Builder::default();
        let value = builder.register("value", self.value_bits);
        let target = builder.register("target", self.target_bits);
        for (shift, negative) in signed_digits(factor).take_while(|(at, _)| *at < target.len()) {
            let add = |builder: &mut Builder| {
                builder.call(&self.adders[shift], &[&value, &target[shift..]]);
            };
            if negative { builder.inverted(add) } else { add(&mut builder) }
        }
        let verb = if factor < 0 { "subtract" } else { "add" };
        let name = format!("{verb}_times_{}", factor.unsigned_abs());
        if self.made.len() == KEPT_FACTORS {
            self.made.clear();
        }
        self.made.entry(factor).or_insert(builder.finish(name, Role::Arithmetic)).clone()
    }
}

/// The non-adjacent form, as (position, negative): the fewest digits of ±1, lowest first.
fn signed_digits(factor: i64) -> impl Iterator<Item = (usize, bool)> {
    let mut rest = i128::from(factor);
    std::iter::from_fn(move || {
        let position = (rest != 0).then(|| rest.trailing_zeros())?;
        let negative = rest >> position & 3 == 3;
        rest -= if negative { -1 } else { 1 } << position;
        Some((position as usize, negative))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::testing::assert_permutes;
    use super::*;
    use crate::ir::testing::cases;

    #[test]
    fn a_run_of_ones_takes_two_additions() {
        assert_eq!(Multiplier::new(4, 16, BlockRef::clone).times(0b1111_1111).ops().len(), 2);
    }

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn multiply_adds(n in 1..10usize, w in 1..24usize, factor in -5000..5000i64, inputs: [u64; 4]) {
            let block = Multiplier::new(n, w, BlockRef::clone).times(factor);
            assert_permutes(&block, inputs.map(|input| u128::from(input) % (1 << (n + w))), |input| {
                let (value, target) = (input % (1 << n), input >> n);
                let sum = target as i128 + i128::from(factor) * value as i128;
                value | (sum.rem_euclid(1 << w) as u128) << n
            });
        }
    }
}
