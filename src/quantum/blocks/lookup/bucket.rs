//! Bucket-brigade QRAM: a tree of switches lights one leaf, and the memory is read off the leaves.
//!
//! Each address bit is first copied to all the switches of its level, so that a level switches
//! in one step and the depth is O(b log N).

use qgibbs_circuit::ir::{BlockRef, Builder, Kind, Qubit};

use super::super::xor_constant;
use super::table::Table;

/// A control decides whether any leaf is lit.
pub(super) fn block(table: &Table) -> BlockRef {
    let values = &table.values[table.values.len() - table.entries()..];
    table.block(|builder, address, data| {
        let (address, control) = address.split_at(values.len().ilog2() as usize);
        write(builder, values, control.first().copied(), address, data);
    })
}

fn write(
    builder: &mut Builder,
    values: &[u64],
    control: Option<Qubit>,
    address: &[Qubit],
    data: &[Qubit],
) {
    builder.with_ancillas(values.len(), |builder, leaves| {
        builder.with_ancillas(values.len() - 1 - address.len(), |builder, copies| {
            builder.within(
                |builder| {
                    xor_constant(builder, control, 1, leaves);
                    light_one_leaf(builder, address, copies, leaves);
                },
                |builder| {
                    for (bit, &target) in data.iter().enumerate() {
                        let holding =
                            leaves.iter().zip(values).filter(|(_, value)| *value >> bit & 1 == 1);
                        xor_all(
                            builder,
                            &holding.map(|(&leaf, _)| leaf).collect::<Vec<_>>(),
                            target,
                        );
                    }
                },
            );
        });
    });
}

fn light_one_leaf(
    builder: &mut Builder,
    address: &[Qubit],
    mut copies: &[Qubit],
    leaves: &[Qubit],
) {
    for (level, &bit) in address.iter().enumerate() {
        let nodes = 1 << level;
        let switches = [&[bit], &copies[..nodes - 1]].concat();
        copies = &copies[nodes - 1..];
        for copy in 1..nodes {
            builder.cx(switches[copy - (1 << copy.ilog2())], switches[copy]);
        }
        for (node, &switch) in switches.iter().enumerate() {
            builder.gate(Kind::And, &[switch, leaves[node], leaves[nodes + node]]);
            builder.cx(leaves[nodes + node], leaves[node]);
        }
    }
}

/// `target ^=` the parity of `sources`, folded in halves.
fn xor_all(builder: &mut Builder, sources: &[Qubit], target: Qubit) {
    let Some(&first) = sources.first() else { return };
    builder.within(
        |builder| {
            let mut left = sources;
            while left.len() > 1 {
                let (kept, folded) = left.split_at(left.len().div_ceil(2));
                folded.iter().zip(kept).for_each(|(&from, &to)| builder.cx(from, to));
                left = kept;
            }
        },
        |builder| builder.cx(first, target),
    );
}
