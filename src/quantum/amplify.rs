//! Amplitude amplification.

use std::f64::consts::FRAC_PI_4;

use qgibbs_circuit::ir::{BlockRef, Builder, Qubit, Role};
use qgibbs_support::random::{Rng, weighted_index};
use rand::RngExt;

use crate::quantum::blocks::{controlled, prepare};

/// An even superposition of an index, and the reflection about it.
#[derive(Clone, Debug)]
pub(crate) struct Start {
    prepare: BlockRef,
    reflect: BlockRef,
}

impl Start {
    /// The index is `address_bits` qubits that count up to `size`, then `free_bits` more.
    /// The reflection also covers `flags` qubits, which start at 0.
    pub(crate) fn uniform(
        size: usize,
        address_bits: usize,
        free_bits: usize,
        flags: usize,
    ) -> Self {
        let mut builder = Builder::default();
        let address = builder.register("address", address_bits);
        let free = builder.register("free", free_bits);
        prepare::uniform(&mut builder, &address, size);
        prepare::uniform(&mut builder, &free, 1 << free_bits);
        let prepare = builder.finish("prepare_index", Role::Plain);

        let mut builder = Builder::default();
        let index = builder.register("index", address_bits + free_bits);
        let all = [index.clone(), builder.register("flags", flags)].concat();
        builder.within(
            |builder| builder.inverted(|builder| builder.call(&prepare, &[&index])),
            |builder| controlled::negate_value(builder, &all, 0),
        );
        Self { reflect: builder.finish("reflect", Role::Reflection), prepare }
    }

    pub(crate) fn ancillas(&self) -> usize {
        self.reflect.ancillas().count()
    }

    /// Prepares the index, then runs `rounds` rounds of `mark`, which negates the wanted states,
    /// and the reflection.
    pub(crate) fn amplify(
        &self,
        builder: &mut Builder,
        index: &[Qubit],
        flags: &[Qubit],
        rounds: u64,
        mark: impl FnOnce(&mut Builder),
    ) {
        self.amplify_on(builder, index, flags, &[], rounds, mark);
    }

    /// [`Start::amplify`] with `idle` qubits, at 0 between rounds, as the reflection's ancillas.
    pub(crate) fn amplify_on(
        &self,
        builder: &mut Builder,
        index: &[Qubit],
        flags: &[Qubit],
        idle: &[Qubit],
        rounds: u64,
        mark: impl FnOnce(&mut Builder),
    ) {
        let idle = &idle[..idle.len().min(self.ancillas())];
        builder.call(&self.prepare, &[index]);
        if rounds > 0 {
            builder.repeat(rounds, |builder| {
                mark(builder);
                builder.call(&self.reflect, &[index, flags, idle]);
            });
        }
    }
}

/// The chance of success after `rounds` rounds, from a chance of `initial` without any.
pub(crate) fn success_after(initial: f64, rounds: u64) -> f64 {
    ((2.0 * rounds as f64 + 1.0) * initial.min(1.0).sqrt().asin()).sin().powi(2)
}

/// What an amplified circuit measures: an outcome, and whether it is a success. `chances` are each
/// outcome's before amplification, and `total` is their sum.
pub(crate) fn emulate(chances: &[f64], total: f64, rounds: u64, rng: &mut Rng) -> (usize, bool) {
    let size = chances.len() as f64;
    // Amplification moves weight between success and failure, and none within either.
    let success = rng.random_bool(success_after(total / size, rounds));
    let outcome = if success {
        weighted_index(chances.iter().copied(), total, rng)
    } else {
        weighted_index(chances.iter().map(|chance| 1.0 - chance), size - total, rng)
    };
    (outcome, success)
}

/// The rounds that bring a chance of `initial`, which is above 0, to its first peak.
pub(crate) fn peak_rounds(initial: f64) -> u64 {
    // At an initial ½ a round changes nothing; the nudge settles that tie on fewer gates.
    (FRAC_PI_4 / initial.min(1.0).sqrt().asin() - 1e-9).floor() as u64
}
