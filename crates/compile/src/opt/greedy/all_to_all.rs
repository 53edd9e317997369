//! What a row costs, and where gates may go, when every pair of wires is coupled.

use qgibbs_support::random::Rng;
use rand::seq::SliceRandom;

use super::board::{Board, Changes, LazyChanges, Site, rank};
use super::descent::{Descent, Taker, Wiring};

#[derive(Clone)]
pub(super) struct AllToAll {
    /// The row that must end on wire 0, if the rows from it on must each end on their own wire.
    first_homed: Option<usize>,
    context: Vec<u8>,
    marked: [usize; 2],
    /// Whether the last rows are a state's stabilizers, and no pairs.
    is_state: bool,
}

/// Two anticommuting sites take three gates to clear, and any other site one. A pair that does not
/// anticommute at its home takes one gate more to get there, or three if it is absent.
fn site_cost(is_home: bool, site: Site) -> f32 {
    [[0.0, 1.0, 1.5], [3.0, 2.0, 1.5]][usize::from(is_home)][rank(site)]
}

impl AllToAll {
    pub(super) fn new(board: &Board, first_homed: Option<usize>, is_state: bool) -> Self {
        Self { first_homed, context: vec![0; board.rows()], marked: [0; 2], is_state }
    }

    fn home(&self, row: usize) -> Option<usize> {
        row.checked_sub(self.first_homed?)
    }
}

impl Wiring for AllToAll {
    fn write_end_row(descent: &mut Descent<Self>) {
        let position = descent.finish_one(descent.rows.len());
        let wire = descent.retire(position);
        // A stabilizer times one that is done is as good, and no longer lies on that wire.
        for other in descent.rows.iter_mut().filter(|_| descent.wiring.is_state) {
            descent.board.sites[wire][other.index] = 0;
            other.cost = descent.wiring.cost(&descent.board, other.index);
        }
    }

    fn changes(&self) -> &'static Changes {
        static CHANGES: LazyChanges = LazyChanges::new(|| {
            Changes::of(|homes, sites| {
                site_cost(homes[0], sites[0]) + site_cost(homes[1], sites[1])
            })
        });
        &CHANGES
    }

    fn cost(&self, board: &Board, row: usize) -> f32 {
        let sites = board.sites.iter().enumerate();
        let total: f32 =
            sites.map(|(wire, sites)| site_cost(self.home(row) == Some(wire), sites[row])).sum();
        // The last site stays, be it a string's or a pair's.
        (total - 1.0).floor()
    }

    fn context(&mut self, _: &Board, wires: [usize; 2]) -> &[u8] {
        if let Some(first) = self.first_homed {
            self.marked.iter().for_each(|&row| self.context[row] = 0);
            self.marked = wires.map(|wire| first + wire);
            (self.context[self.marked[0]], self.context[self.marked[1]]) = (1, 2);
        }
        &self.context
    }

    fn context_of(&self, wires: [usize; 2], row: usize) -> u8 {
        self.home(row)
            .map_or(0, |home| u8::from(home == wires[0]) | u8::from(home == wires[1]) << 1)
    }

    fn offer(&self, board: &Board, row: usize, early: bool, rng: &mut Rng, take: Taker<Self>) {
        let mut wires: Vec<usize> = board.support(row).collect();
        wires.extend(self.home(row).filter(|&home| board.sites[home][row] == 0));
        wires.shuffle(rng);
        if early {
            wires.sort_by_key(|&wire| board.clock[wire]);
        }
        let pairs =
            (1..wires.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later]));
        pairs.map(|pair| pair.map(|index| wires[index])).all(|pair| take(self, pair));
    }
}
