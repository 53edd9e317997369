//! The two circuits that are compared, with their layout, inputs and outcomes.

use std::collections::BTreeSet;

use qgibbs_circuit::ir::{Bit, BlockRef, Program};

use super::body::Body;
use super::miter::Miter;
use super::options::VerifyOptions;
use crate::layout::Layout;

pub(super) struct Pair<'a> {
    pub(super) programs: [&'a Program; 2],
    pub(super) bodies: [Body; 2],
    pub(super) layout: Layout,
    pub(super) inputs: u32,
    pub(super) options: &'a VerifyOptions,
}

impl Pair<'_> {
    pub(super) fn all_free(&self) -> bool {
        self.programs.map(Program::qubits) == [self.inputs; 2]
    }

    fn bit_count(&self) -> u32 {
        self.programs[0].bit_count().max(self.programs[1].bit_count())
    }

    /// The bits that each circuit writes, less its scratch bits: those that it writes only in
    /// mid-circuit and that the other does not even declare.
    pub(super) fn result_bits(&self) -> [BTreeSet<Bit>; 2] {
        [0, 1].map(|side| {
            let (body, declared) = (&self.bodies[side], self.programs[1 - side].bit_count());
            let shown = self.programs[side].outcome_bits();
            let bits = body.written.range(..declared).chain(body.measured.keys());
            bits.copied().filter(|&bit| shown.get(bit as usize) != Some(&false)).collect()
        })
    }

    /// Whether a circuit has scratch bits that nothing reads, and that so look like outcomes.
    pub(super) fn has_lone_outcomes(&self, side: usize, results: &[BTreeSet<Bit>; 2]) -> bool {
        let shown = self.programs[side].outcome_bits();
        self.bodies[side]
            .unread
            .difference(&results[side])
            .any(|&bit| shown.get(bit as usize) != Some(&false))
    }

    pub(super) fn miter(&self, blocks: [&BlockRef; 2]) -> Miter {
        Miter::new(blocks, &self.layout, self.inputs as usize, self.bit_count())
    }
}
