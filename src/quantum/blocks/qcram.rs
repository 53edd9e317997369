//! QCRAM: classical weights in a tree of partial sums, from which a circuit prepares their state.

use qgibbs_circuit::ir::{BlockRef, Builder, Role};

use super::{address_bits, prepare};

pub(crate) struct Qcram {
    /// Level 0 holds the weights, each later level the sums of pairs, and the last their total.
    /// Integer sums stay exact however many updates they take.
    levels: Vec<Vec<u128>>,
}

impl Qcram {
    /// A tree of `size` weights, all 0.
    pub(crate) fn new(size: usize) -> Self {
        Self { levels: (0..=address_bits(size)).rev().map(|bits| vec![0; 1 << bits]).collect() }
    }

    pub(crate) fn weight(&self, leaf: usize) -> u128 {
        self.levels[0][leaf]
    }

    pub(crate) fn total(&self) -> u128 {
        self.levels[self.levels.len() - 1][0]
    }

    /// Sets one weight, by writing one sum on each level.
    pub(crate) fn set(&mut self, leaf: usize, weight: u64) {
        let old = self.weight(leaf);
        for (height, sums) in self.levels.iter_mut().enumerate() {
            sums[leaf >> height] = sums[leaf >> height] - old + u128::from(weight);
        }
    }

    /// Takes |0…0⟩ to Σ √(weight j / total)·|j⟩, by one multiplexed rotation for each level.
    pub(crate) fn state(&self) -> BlockRef {
        let below_root = self.levels[..self.levels.len() - 1].iter();
        let levels: Vec<Vec<f64>> =
            below_root.map(|sums| sums.iter().map(|&sum| sum as f64).collect()).collect();
        let mut builder = Builder::default();
        let address = builder.register("address", levels.len());
        prepare::from_partial_sums(&mut builder, &address, levels.iter().map(Vec::as_slice));
        builder.finish("qcram_state", Role::Plain)
    }
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;
    use proptest::prelude::*;
    use qgibbs_circuit::ir::model::{gates_of, same_up_to_phase, state_after};
    use qgibbs_testing::cases;

    use super::*;

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn the_state_follows_every_update(
            size in 1..40usize,
            updates in prop::collection::vec((0..40usize, prop_oneof![Just(0), 0..1000u64]), 0..60),
        ) {
            let (mut tree, mut weights) = (Qcram::new(size), vec![0; 1 << address_bits(size)]);
            for (leaf, weight) in updates.into_iter().chain([(0, 7)]) {
                tree.set(leaf % size, weight);
                weights[leaf % size] = weight;
            }
            let total: u64 = weights.iter().sum();
            prop_assert_eq!(tree.total(), u128::from(total));
            let model: Vec<Complex64> =
                weights.iter().map(|&weight| (weight as f64 / total as f64).sqrt().into()).collect();
            let block = tree.state();
            prop_assert!(same_up_to_phase(&state_after(block.width(), &gates_of(&block), 0), &model));
        }
    }
}
