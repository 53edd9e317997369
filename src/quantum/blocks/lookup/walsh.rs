//! A lookup as multiplexed rotations: (b + 1)N − 2 CX at most, and no ancilla.
//!
//! A control doubles that, unless there is room for one ancilla, with which it takes 6 CX a data bit.

use qgibbs_circuit::ir::{Angle, BlockRef, Builder, Kind, Qubit};

use super::super::multiplexor;
use super::table::Table;

pub(super) fn variants(table: &Table, ancillas: usize) -> Vec<BlockRef> {
    let bare =
        table.block(|builder, address, data| write(builder, &table.values, address, None, data));
    let gated = (table.controlled && ancillas > 0).then(|| {
        table.block(|builder, address, data| {
            let (&control, address) = address.split_last().expect("the control is there");
            write(builder, &table.values[table.entries()..], address, Some(control), data);
        })
    });
    [bare].into_iter().chain(gated).collect()
}

fn write(
    builder: &mut Builder,
    values: &[u64],
    address: &[Qubit],
    control: Option<Qubit>,
    data: &[Qubit],
) {
    for (bit, &target) in data.iter().enumerate() {
        let flips: Vec<Angle> =
            values.iter().map(|value| Angle::PI * (value >> bit & 1) as f64).collect();
        let sign = |builder: &mut Builder, qubit| {
            multiplexor::rotate(builder, Kind::Rz, address, &flips, qubit)
        };
        builder.gate(Kind::H, &[target]);
        match control {
            None => sign(builder, target),
            Some(control) => builder.with_ancillas(1, |builder, both| {
                builder.within(
                    |builder| builder.gate(Kind::And, &[control, target, both[0]]),
                    |builder| sign(builder, both[0]),
                );
            }),
        }
        builder.gate(Kind::H, &[target]);
    }
    // Each half-turn is −iX, so every flipped bit leaves a factor −i to repay.
    let owed: Vec<Angle> =
        values.iter().map(|value| Angle::HALF_PI * value.count_ones().into()).collect();
    multiplexor::diagonal(builder, address, &owed);
}
