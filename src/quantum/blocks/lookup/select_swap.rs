//! Select-swap: load a run of entries side by side, swap the wanted one forward, copy and undo.

use qgibbs_circuit::ir::{BlockRef, Builder, Kind, Qubit};

use super::super::xor_constant;
use super::table::Table;
use super::unary;

/// Lookups whose runs are near √(N/b) long, where the Toffolis are fewest, or as long as fit.
pub(super) fn variants(table: &Table, ancillas: usize) -> Vec<BlockRef> {
    let n = table.values.len().ilog2() as usize;
    let balanced = ((table.entries() / table.bits).max(1).ilog2() as usize / 2 + 1).min(n);
    let fits = |&low: &usize| (table.bits << low) + (n - low).saturating_sub(1) <= ancillas;
    let runs = (1..=balanced).rev().filter(fits).take(2);
    runs.map(|low| table.block(|b, address, data| write(b, &table.values, low, address, data)))
        .collect()
}

fn write(builder: &mut Builder, values: &[u64], low: usize, address: &[Qubit], data: &[Qubit]) {
    let runs: Vec<&[u64]> = values.chunks(1 << low).collect();
    builder.with_ancillas(data.len() << low, |builder, slots| {
        let load_and_swap = |builder: &mut Builder| {
            unary::iterate(builder, None, &address[low..], &runs, &mut |builder, control, run| {
                for (&value, slot) in run.iter().zip(slots.chunks(data.len())) {
                    xor_constant(builder, control, value, slot);
                }
            });
            for bit in (0..low).rev() {
                let (front, back) = slots.split_at(data.len() << bit);
                for (&front, &back) in front.iter().zip(back) {
                    // Half a controlled swap, up to a sign: what is left in `back` is never read.
                    builder.cx(front, back);
                    builder.gate(Kind::Margolus, &[address[bit], back, front]);
                }
            }
        };
        builder.within(load_and_swap, |builder| {
            slots.iter().zip(data).for_each(|(&slot, &target)| builder.cx(slot, target));
        });
    });
}
