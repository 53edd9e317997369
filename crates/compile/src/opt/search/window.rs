//! A few gates on three wires just ahead of the cut, and their replacement by another path.

use qgibbs_support::random::Rng;

use super::atlas::{Atlas, Node, PAIRS, Short};
use super::network::Element;
use super::path::{MAX_ROTATIONS, Move, below};
use super::sweep::{Place, Sweep, turned};
use crate::opt::couplers::Couplers;
use crate::opt::frame::{Label, ones};

#[derive(Default)]
pub(super) struct Window {
    wires: Vec<usize>,
    /// For each wire, the depths of the elements that the window holds.
    gone: [u32; 3],
    /// The depths of the gates that can follow those, where they have been worked out.
    fronts: [Option<u32>; 3],
    /// Each wire's operators after those elements, in full and in terms of those at the cut.
    planes: [[Label; 2]; 3],
    bases: [[Short; 2]; 3],
    pub(super) rotations: Vec<(Short, Element)>,
    pub(super) gates: usize,
    choices: Vec<Place>,
}

impl Window {
    /// Grows from the ready gate `first`, at random, to at most `most` gates.
    pub(super) fn gather(
        &mut self,
        sweep: &Sweep,
        first: Place,
        most: usize,
        couplers: Option<&Couplers>,
        rng: &mut Rng,
    ) {
        self.wires.clear();
        self.rotations.clear();
        self.fronts = [None; 3];
        (self.gone, self.gates, self.bases) = ([0; 3], 0, [[1, 2], [4, 8], [16, 32]]);
        self.take_gate(sweep, first);
        while self.gates < most && self.list_choices(sweep) {
            self.take_gate(sweep, self.choices[below(self.choices.len(), rng)]);
        }
        if let (Some(couplers), &[a, b]) = (couplers, &self.wires[..]) {
            let beside = couplers.of(if below(2, rng) == 0 { a } else { b });
            self.slot(sweep, beside[below(beside.len(), rng)] as usize);
        }
        while self.wires.len() < 3 {
            self.slot(sweep, below(sweep.ahead.len(), rng));
        }
    }

    /// Bit `k` is set if the wires of `PAIRS[k]` may share a gate.
    pub(super) fn open_pairs(&self, couplers: Option<&Couplers>) -> usize {
        let is_open = |&pair: &usize| {
            let (a, b) = PAIRS[pair];
            couplers.is_none_or(|couplers| couplers.joins(self.wires[a], self.wires[b]))
        };
        (0..3).filter(is_open).map(|pair| 1 << pair).sum()
    }

    /// The longest path through the window's wires as they are.
    #[inline(always)]
    pub(super) fn layers(&self, sweep: &Sweep) -> u16 {
        self.wires.iter().fold(0, |most, &wire| most.max(sweep.clock[wire] + sweep.tail(wire, 0)))
    }

    /// The same with `moves`, last one first, in the place of the window's elements, after which
    /// the wires have these `tails`.
    #[inline(always)]
    pub(super) fn layers_with(&self, sweep: &Sweep, moves: &[Move], mut tails: [u16; 3]) -> u16 {
        for step in moves {
            if let Move::Link([(a, _), (b, _)]) = *step {
                prepend_gate(&mut tails, a, b);
            }
        }
        self.wires
            .iter()
            .zip(tails)
            .fold(0, |most, (&wire, tail)| most.max(sweep.clock[wire] + tail))
    }

    #[inline(always)]
    pub(super) fn tails_after(&self, sweep: &Sweep) -> [u16; 3] {
        let tail = |slot: usize| sweep.tail(self.wires[slot], self.gone[slot]);
        [tail(0), tail(1), tail(2)]
    }

    pub(super) fn end(&self) -> Node {
        Atlas::get().node(self.bases)
    }

    /// The position of `wire` in the window, which it joins if it is new.
    #[inline(always)]
    fn slot(&mut self, sweep: &Sweep, wire: usize) -> usize {
        self.wires.iter().position(|&own| own == wire).unwrap_or_else(|| {
            self.planes[self.wires.len()] = sweep.planes[wire];
            self.wires.push(wire);
            self.wires.len() - 1
        })
    }

    #[inline(always)]
    fn short(&self, slot: usize, axis: Label) -> Short {
        let ([u, v], [short_u, short_v]) = (self.planes[slot], self.bases[slot]);
        (if axis == v { 0 } else { short_u }) ^ (if axis == u { 0 } else { short_v })
    }

    #[inline(always)]
    fn take_gate(&mut self, sweep: &Sweep, gate: Place) {
        let slots = [self.slot(sweep, gate[0].0), self.slot(sweep, gate[1].0)];
        let axes = [sweep.element(gate[0]).axis, sweep.element(gate[1]).axis];
        let shorts = [self.short(slots[0], axes[0]), self.short(slots[1], axes[1])];
        for (side, slot) in slots.into_iter().enumerate() {
            self.gone[slot] |= 1 << gate[side].1;
            self.fronts[slot] = None;
            self.planes[slot] = turned(self.planes[slot], axes[side], axes[1 - side]);
            self.bases[slot] = turned(self.bases[slot], shorts[side], shorts[1 - side]);
        }
        self.gates += 1;
    }

    /// Takes in the rotations that come next, and lists the gates that could follow them.
    #[inline(always)]
    fn list_choices(&mut self, sweep: &Sweep) -> bool {
        for slot in 0..self.wires.len() {
            while self.fronts[slot].is_none() {
                let [gates, rotations] = sweep.front(self.wires[slot], self.gone[slot]);
                for depth in ones(rotations.into()) {
                    if self.rotations.len() == MAX_ROTATIONS {
                        return false;
                    }
                    let rotation = sweep.element((self.wires[slot], depth));
                    self.gone[slot] |= 1 << depth;
                    self.rotations.push((self.short(slot, rotation.axis), rotation));
                }
                self.fronts[slot] = (gates != 0 || rotations == 0).then_some(gates);
            }
        }
        self.choices.clear();
        for (slot, &wire) in self.wires.iter().enumerate() {
            for depth in ones(self.fronts[slot].unwrap_or(0).into()) {
                let end = sweep.element((wire, depth));
                let Some(partner) = end.partner() else { continue };
                let gates = match self.wires.iter().position(|&own| own == partner) {
                    Some(other) if other > slot => self.fronts[other].unwrap_or(0),
                    None if self.wires.len() < 3 => sweep.front(partner, 0)[0],
                    _ => continue,
                };
                if let Some(other) = sweep.depth_of(end.id, partner, gates) {
                    self.choices.push([(wire, depth), (partner, other)]);
                }
            }
        }
        !self.choices.is_empty()
    }

    /// Puts `moves`, last one first, in the place of the window's elements.
    pub(super) fn replace(&self, sweep: &mut Sweep, moves: &[Move], mut tails: [u16; 3]) {
        self.wires.iter().zip(self.gone).for_each(|(&wire, gone)| sweep.remove_all(wire, gone));
        let planes =
            [sweep.planes[self.wires[0]], sweep.planes[self.wires[1]], sweep.planes[self.wires[2]]];
        let label = |short: Short| {
            let factors = planes.as_flattened().iter().enumerate();
            factors.fold(0, |label, (bit, factor)| {
                label ^ factor & Label::from(short >> bit & 1).wrapping_neg()
            })
        };
        sweep.gates_ahead -= self.gates;
        for step in moves {
            match *step {
                Move::Rotation { index, wire } => {
                    sweep.ahead[self.wires[wire]].push(self.rotations[index].1);
                }
                Move::Link([a, b]) => {
                    let (id, tail) = (sweep.fresh_id(), prepend_gate(&mut tails, a.0, b.0));
                    for ((slot, short), (other, _)) in [(a, b), (b, a)] {
                        let end = Element::gate_end(label(short), id, self.wires[other], tail);
                        sweep.ahead[self.wires[slot]].push(end);
                    }
                    sweep.gates_ahead += 1;
                }
            }
        }
    }
}

/// Puts a gate on slots `a` and `b` before what follows on them, and returns its tail.
#[inline(always)]
fn prepend_gate(tails: &mut [u16; 3], a: usize, b: usize) -> u16 {
    let tail = tails[a].max(tails[b]) + 1;
    (tails[a], tails[b]) = (tail, tail);
    tail
}
