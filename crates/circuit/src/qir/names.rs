//! What the writer and the reader of QIR must spell alike.

use std::fmt::{self, Display};

use crate::ir::Kind::{self, *};

/// Starts the comments that carry what QIR cannot say.
pub(super) const NOTE: &str = "; qgibbs: ";
pub(super) const QIS: &str = "@__quantum__qis__";
pub(super) const RUNTIME: &str = "@__quantum__rt__";

/// The gates that Microsoft's tools, Quantinuum's and the QIR Alliance's runner all take.
pub(super) const GATES: [(Kind, &str); 15] = [
    (Cx, "cx__body"),
    (Cz, "cz__body"),
    (Ccx, "ccx__body"),
    (H, "h__body"),
    (X, "x__body"),
    (Y, "y__body"),
    (Z, "z__body"),
    (S, "s__body"),
    (Sdg, "s__adj"),
    (T, "t__body"),
    (Tdg, "t__adj"),
    (Rx, "rx__body"),
    (Ry, "ry__body"),
    (Rz, "rz__body"),
    (Rzz, "rzz__body"),
];

/// A qubit or a result by its type and number.
pub(super) struct Pointer(pub(super) &'static str, pub(super) u32);

impl Display for Pointer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "%{0}* inttoptr (i64 {1} to %{0}*)", self.0, self.1)
    }
}
