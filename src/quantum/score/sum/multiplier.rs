//! Multiply-add by a classical constant: one shifted addition for each signed digit.

use std::sync::Arc;

use qgibbs_circuit::ir::{Block, BlockRef, Builder, Call, Op, Qubit, Register, Role};
use rustc_hash::FxHashMap;

use super::adders::signed_digits;
use crate::quantum::blocks::adder;
use crate::quantum::settings::Settings;

/// Makes `target += factor · value` blocks of one shape, which share their adders.
/// All have the same registers, so one can take another's place in a call.
#[derive(Debug)]
pub(crate) struct Multiplier {
    value_bits: usize,
    settings: Settings,
    /// The adder into a target of 1 bit, of 2 bits, and so on.
    adders: Vec<BlockRef>,
    /// The call of the adder into the target's bits from each position up.
    additions: Vec<Call>,
    registers: Vec<Register>,
    made: FxHashMap<i64, BlockRef>,
}

/// Weights only grow in a game, so old factors are forgotten once this many are kept.
const KEPT_FACTORS: usize = 1 << 12;

impl Multiplier {
    pub(crate) fn new(value_bits: usize, target_bits: usize, settings: &Settings) -> Self {
        let (adders, additions, registers, made) = Default::default();
        let mut multiplier =
            Self { value_bits, settings: *settings, adders, additions, registers, made };
        multiplier.resize(target_bits);
        multiplier
    }

    /// Changes the width of the target, and keeps the adders made so far.
    pub(crate) fn resize(&mut self, target_bits: usize) {
        let value_bits = self.value_bits;
        let declare = |target_bits| {
            let mut builder = Builder::default();
            let value = builder.register("value", value_bits);
            let target = builder.register("target", target_bits);
            (builder, value, target)
        };
        for bits in self.adders.len() + 1..=target_bits {
            let (mut builder, value, target) = declare(bits);
            adder::add(&mut builder, self.settings.metric, &value, &target);
            let adder = builder.finish(format!("add_{value_bits}_to_{bits}"), Role::Arithmetic);
            self.adders.push(self.settings.polished(adder));
        }
        let adders = &self.adders[..target_bits];
        let (mut builder, value, target) = declare(target_bits);
        let most = adders.iter().map(|adder| adder.ancillas().count()).max().unwrap_or(0);
        let ancillas = builder.with_ancillas(most, |_, ancillas| ancillas.to_vec());
        let addition = |(shift, adder): (usize, &BlockRef)| {
            let qubits = [&value[..], &target[shift..], &ancillas].concat();
            let qubits: Arc<[Qubit]> = qubits[..adder.width() as usize].into();
            Call { block: adder.clone(), qubits, inverse: false }
        };
        self.additions = adders.iter().rev().enumerate().map(addition).collect();
        self.registers = builder.finish("", Role::Plain).registers().to_vec();
        self.made.clear();
    }

    pub(crate) fn target_bits(&self) -> usize {
        self.additions.len()
    }

    /// The block on (value, target). The value is unsigned and the sum wraps around.
    pub(crate) fn times(&mut self, factor: i64) -> BlockRef {
        if let Some(block) = self.made.get(&factor) {
            return block.clone();
        }
        let additions = signed_digits(factor).map_while(|(shift, inverse)| {
            Some(Op::Call(Call { inverse, ..self.additions.get(shift)?.clone() }))
        });
        let verb = if factor < 0 { "subtract" } else { "add" };
        let name = format!("{verb}_times_{}", factor.unsigned_abs());
        let block = Block::new(name, Role::Arithmetic, self.registers.clone(), additions.collect());
        if self.made.len() == KEPT_FACTORS {
            self.made.clear();
        }
        self.made.entry(factor).or_insert(block).clone()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::quantum::blocks::testing::assert_permutes;

    #[test]
    fn a_run_of_ones_takes_two_additions() {
        assert_eq!(Multiplier::new(4, 16, &Settings::default()).times(0b1111_1111).ops().len(), 2);
    }

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn multiply_adds(n in 1..10usize, w in 1..24usize, factor in -5000..5000i64, inputs: [u64; 4]) {
            let block = Multiplier::new(n, w, &Settings::default()).times(factor);
            assert_permutes(&block, inputs.map(|input| u128::from(input) % (1 << (n + w))), |input| {
                let (value, target) = (input % (1 << n), input >> n);
                let sum = target as i128 + i128::from(factor) * value as i128;
                value | (sum.rem_euclid(1 << w) as u128) << n
            });
        }
    }
}
