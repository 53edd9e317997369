//! A lookup as multiplexed rotations: (b + 1)N − 2 CX at most, and no ancilla.

use qgibbs_circuit::ir::{Angle, Builder, Kind, Qubit};

use super::super::multiplexor;

pub(super) fn write(builder: &mut Builder, values: &[u64], address: &[Qubit], data: &[Qubit]) {
    for (bit, &target) in data.iter().enumerate() {
        let flips: Vec<Angle> =
            values.iter().map(|value| Angle::PI * (value >> bit & 1) as f64).collect();
        builder.gate(Kind::H, &[target]);
        multiplexor::rotate(builder, Kind::Rz, address, &flips, target);
        builder.gate(Kind::H, &[target]);
    }
    // Each half-turn is −iX, so every flipped bit leaves a factor −i to repay.
    let owed: Vec<Angle> =
        values.iter().map(|value| Angle::HALF_PI * value.count_ones().into()).collect();
    multiplexor::diagonal(builder, address, &owed);
}
