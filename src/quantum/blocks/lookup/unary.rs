//! Unary iteration: a walk down the address tree, with one AND for each inner node.

use qgibbs_circuit::ir::{Builder, Kind, Qubit};

use super::super::xor_constant;

pub(super) fn write(builder: &mut Builder, values: &[u64], address: &[Qubit], data: &[Qubit]) {
    iterate(builder, None, address, values, &mut |builder, control, value| {
        xor_constant(builder, control, *value, data);
    });
}

/// Calls `visit` for each entry that is not its default, with a qubit that is 1 only at its
/// address and under `control`. A run of equal entries is visited once.
pub(super) fn iterate<T: Default + PartialEq>(
    builder: &mut Builder,
    control: Option<Qubit>,
    address: &[Qubit],
    entries: &[T],
    visit: &mut impl FnMut(&mut Builder, Option<Qubit>, &T),
) {
    if entries.iter().all(|entry| *entry == entries[0]) {
        if entries[0] != T::default() {
            visit(builder, control, &entries[0]);
        }
        return;
    }
    let (&top, lower) = address.split_last().expect("entries that differ have an address bit");
    let (zero_half, one_half) = entries.split_at(entries.len() / 2);
    match control {
        None => {
            builder.gate(Kind::X, &[top]);
            iterate(builder, Some(top), lower, zero_half, visit);
            builder.gate(Kind::X, &[top]);
            iterate(builder, Some(top), lower, one_half, visit);
        }
        Some(control) => builder.with_ancillas(1, |builder, branch| {
            builder.gate(Kind::X, &[top]);
            builder.gate(Kind::And, &[top, control, branch[0]]);
            builder.gate(Kind::X, &[top]);
            iterate(builder, Some(branch[0]), lower, zero_half, visit);
            builder.cx(control, branch[0]);
            iterate(builder, Some(branch[0]), lower, one_half, visit);
            builder.gate(Kind::Unand, &[top, control, branch[0]]);
        }),
    }
}
