//! The passes that each level runs on a stretch of plain gates.

use super::cancel::cancel_and_merge;
use super::fuse::fuse;
use super::gates::{Size, lower};
use super::two_qubit::resynthesize;
use crate::ir::Gate;

pub(super) fn improve(gates: &[Gate]) -> Vec<Gate> {
    let tidy = cancel_and_merge(gates);
    let lowered = cancel_and_merge(&lower(&tidy, &[]));
    let lowered = fuse(&resynthesize(&lowered, false));
    std::cmp::min_by_key(fuse(&tidy), lowered, |gates| Size::of(gates))
}
