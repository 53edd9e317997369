//! The parts of a circuit that scores every outcome at once and samples by the scores.
//!
//! One pass runs them in order: [`load`] looks a table's lines up, [`sum`] adds them, and
//! [`accept`] turns the sum into flags. [`amplify`] repeats the pass and measures. A pass may leave
//! garbage and signs, since it is always undone or measured.

pub(super) mod accept;
pub(super) mod amplify;
pub(super) mod load;
pub(super) mod sum;
