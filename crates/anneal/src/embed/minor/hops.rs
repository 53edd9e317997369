//! How many couplers lie between two qubits of a flawless, unbounded lattice.

use crate::embed::lattice::{Lattice, Site};

/// The lattice repeats, so one search from each qubit of one cell gives every distance.
pub(super) struct Hops {
    table: Vec<u8>,
    /// The entry for two qubits is at the first one's `row` plus the second one's `column`.
    row: Vec<u32>,
    column: Vec<u32>,
}

impl Hops {
    pub(super) fn new(lattice: Lattice) -> Self {
        let (reach, kinds) = (lattice.cells() - 1, lattice.qubits_per_cell());
        let side = 2 * reach + 1;
        let entry = |x: usize, y: usize, kind: usize| (x * side + y) * kinds + kind;
        let steps = lattice.steps();
        let mut table = vec![u8::MAX; kinds * side * side * kinds];
        let mut queue = Vec::new();
        for (kind, table) in table.chunks_mut(side * side * kinds).enumerate() {
            table[entry(reach, reach, kind)] = 0;
            queue.clear();
            queue.push((reach, reach, kind));
            let mut next = 0;
            while let Some(&(x, y, kind)) = queue.get(next) {
                next += 1;
                let hops = table[entry(x, y, kind)] + 1;
                for &(dx, dy, kind) in &steps[kind] {
                    let (x, y) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
                    if x < side && y < side && table[entry(x, y, kind)] == u8::MAX {
                        table[entry(x, y, kind)] = hops;
                        queue.push((x, y, kind));
                    }
                }
            }
        }
        let sites = || (0..lattice.indices()).map(|qubit| lattice.site(qubit));
        let row = |Site { x, y, kind }| {
            (kind * side * side * kinds + entry(reach - x, reach - y, 0)) as u32
        };
        let column = |Site { x, y, kind }| entry(x, y, kind) as u32;
        Self { table, row: sites().map(row).collect(), column: sites().map(column).collect() }
    }

    #[inline]
    pub(super) fn between(&self, a: usize, b: usize) -> u8 {
        self.table[(self.row[a] + self.column[b]) as usize]
    }

    /// The qubits that a path from `qubit` needs to come beside `chain`.
    #[inline]
    pub(super) fn gap(&self, qubit: usize, chain: &[usize]) -> u8 {
        let row = &self.table[self.row[qubit] as usize..];
        let nearest =
            chain.iter().fold(u8::MAX, |least, &it| least.min(row[self.column[it] as usize]));
        nearest.saturating_sub(1)
    }
}
