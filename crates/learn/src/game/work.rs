//! The classical work of a run.

use serde::Serialize;

use super::lp::RestrictedLp;

/// Classical work, in multiply-adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ClassicalWork {
    /// Done to solve the restricted master, to price columns and to bound the gap.
    pub checkpoint_operations: u128,
    /// The part of `checkpoint_operations` that is simplex pivots.
    pub simplex_operations: u128,
    /// Done beside the circuits, to sample rows.
    pub row_operations: u128,
    /// Not done: what drawing the circuits' samples on a classical computer would take.
    pub replaced_operations: u128,
    /// The different columns that `corrective` read because they were proposed.
    pub columns_read: u64,
    /// The passes over the whole table, for a dual bound or for classical pricing.
    pub full_checks: u64,
}

impl ClassicalWork {
    pub fn add(&mut self, other: &Self) {
        self.checkpoint_operations += other.checkpoint_operations;
        self.simplex_operations += other.simplex_operations;
        self.row_operations += other.row_operations;
        self.replaced_operations += other.replaced_operations;
        self.columns_read += other.columns_read;
        self.full_checks += other.full_checks;
    }

    /// The multiply-adds that were done.
    pub fn done(&self) -> u128 {
        self.checkpoint_operations + self.row_operations
    }

    /// Adds the work of `lp`, which is finished with.
    pub(super) fn add_pivots(&mut self, lp: &RestrictedLp) {
        self.simplex_operations += lp.operations();
        self.checkpoint_operations += lp.operations();
    }
}
