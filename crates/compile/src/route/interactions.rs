//! What one gate on two qubits costs, in a device's two-qubit gates.

use std::f64::consts::FRAC_PI_4;

use qgibbs_circuit::ir::Kind;

use crate::device::Entangler;

/// The CX in the definition of a gate on one or two qubits.
pub(super) fn in_cx(kind: Kind) -> usize {
    match kind {
        Kind::Cx | Kind::Cz | Kind::Ecr => 1,
        Kind::Swap => 3,
        kind => 2 * (kind.arity() - 1),
    }
}

/// The Weyl coordinates, up to sign and order, of the same interaction followed by a swap.
pub(super) fn mirrored(coordinates: [f64; 3]) -> [f64; 3] {
    coordinates.map(|value| FRAC_PI_4 - value.abs())
}

/// How many of a device's two-qubit gates an interaction takes.
pub(super) fn price(coordinates: [f64; 3], entangler: Entangler) -> i32 {
    let axes = coordinates.iter().filter(|&&value| value != 0.0).count() as i32;
    let is_cz = axes == 1 && coordinates.iter().any(|value| value.abs() == FRAC_PI_4);
    match entangler {
        Entangler::Ms | Entangler::Zz => axes,
        Entangler::ISwap if price(mirrored(coordinates), Entangler::Cz) == 1 => 1,
        _ if is_cz && entangler.is_like_cz() => 1,
        _ if axes == 1 => 2,
        _ => axes,
    }
}
