//! A few gates on three wires just ahead of the cut, and their replacement by another path.

use rand::RngExt;

use super::atlas::{Atlas, Node, Short};
use super::network::Element;
use super::path::{MAX_ROTATIONS, Move};
use super::sweep::{Place, Sweep, turned};
use crate::backend::opt::frame::Label;
use crate::support::random::Rng;

#[derive(Default)]
pub(super) struct Window {
    wires: Vec<usize>,
    /// For each wire, the depths of the elements that the window holds.
    gone: [u32; 3],
    /// Each wire's operators after those elements, in full and in terms of those at the cut.
    planes: [[Label; 2]; 3],
    bases: [[Short; 2]; 3],
    pub(super) rotations: Vec<(Short, Element)>,
    pub(super) gates: usize,
    choices: Vec<Place>,
}

impl Window {
    /// Grows from the ready gate `first`, at random, to at most `most` gates.
    pub(super) fn gather(&mut self, sweep: &Sweep, first: Place, most: usize, rng: &mut Rng) {
        self.wires.clear();
        self.rotations.clear();
        (self.gone, self.gates, self.bases) = ([0; 3], 0, [[1, 2], [4, 8], [16, 32]]);
        self.take_gate(sweep, first);
        while self.gates < most && self.list_choices(sweep) {
            self.take_gate(sweep, self.choices[rng.random_range(0..self.choices.len())]);
        }
        while self.wires.len() < 3 {
            self.slot(sweep, rng.random_range(0..sweep.ahead.len()));
        }
    }

    pub(super) fn end(&self) -> Node {
        Atlas::get().node(self.bases)
    }

    /// The position of `wire` in the window, which it joins if it is new.
    fn slot(&mut self, sweep: &Sweep, wire: usize) -> usize {
        self.wires.iter().position(|&own| own == wire).unwrap_or_else(|| {
            self.planes[self.wires.len()] = sweep.planes[wire];
            self.wires.push(wire);
            self.wires.len() - 1
        })
    }

    fn short(&self, slot: usize, axis: Label) -> Short {
        let ([u, v], [short_u, short_v]) = (self.planes[slot], self.bases[slot]);
        (if axis == v { 0 } else { short_u }) ^ (if axis == u { 0 } else { short_v })
    }

    fn take_gate(&mut self, sweep: &Sweep, gate: Place) {
        let slots = gate.map(|(wire, _)| self.slot(sweep, wire));
        let axes = gate.map(|end| sweep.element(end).axis);
        let shorts = [0, 1].map(|side| self.short(slots[side], axes[side]));
        for (side, slot) in slots.into_iter().enumerate() {
            self.gone[slot] |= 1 << gate[side].1;
            self.planes[slot] = turned(self.planes[slot], axes[side], axes[1 - side]);
            self.bases[slot] = turned(self.bases[slot], shorts[side], shorts[1 - side]);
        }
        self.gates += 1;
    }

    /// Takes in the rotations that come next, and lists the gates that could follow them.
    fn list_choices(&mut self, sweep: &Sweep) -> bool {
        for slot in 0..self.wires.len() {
            while let Some((depth, &rotation)) = sweep
                .front(self.wires[slot], self.gone[slot])
                .find(|(_, next)| next.partner.is_none())
            {
                if self.rotations.len() == MAX_ROTATIONS {
                    return false;
                }
                self.gone[slot] |= 1 << depth;
                self.rotations.push((self.short(slot, rotation.axis), rotation));
            }
        }
        self.choices.clear();
        for (slot, &wire) in self.wires.iter().enumerate() {
            for (depth, end) in sweep.front(wire, self.gone[slot]) {
                let Some(partner) = end.partner.map(usize::from) else { continue };
                let gone = match self.wires.iter().position(|&own| own == partner) {
                    Some(other) if other > slot => self.gone[other],
                    None if self.wires.len() < 3 => 0,
                    _ => continue,
                };
                let other = sweep.depth_of(end.id, partner, gone);
                self.choices.extend(other.map(|other| [(wire, depth), (partner, other)]));
            }
        }
        !self.choices.is_empty()
    }

    /// Puts `moves`, last one first, in the place of the window's elements.
    pub(super) fn replace(&self, sweep: &mut Sweep, moves: &[Move]) {
        for (&wire, gone) in self.wires.iter().zip(self.gone) {
            let elements = &mut sweep.ahead[wire];
            let length = elements.len();
            let depths = 0..(u32::BITS - gone.leading_zeros()) as usize;
            for depth in depths.filter(|depth| gone >> depth & 1 == 1) {
                elements.remove(length - 1 - depth);
            }
        }
        sweep.gates_ahead -= self.gates;
        for step in moves {
            match *step {
                Move::Rotation { index, wire } => {
                    sweep.ahead[self.wires[wire]].push(self.rotations[index].1);
                }
                Move::Link([a, b]) => {
                    let id = sweep.fresh_id();
                    for ((slot, short), (other, _)) in [(a, b), (b, a)] {
                        let bits = (0..6).filter(|bit| short >> bit & 1 == 1);
                        let axis = bits
                            .fold(0, |axis, bit| axis ^ sweep.planes[self.wires[bit / 2]][bit % 2]);
                        let partner = Some(self.wires[other] as u8);
                        sweep.ahead[self.wires[slot]].push(Element { axis, partner, id });
                    }
                    sweep.gates_ahead += 1;
                }
            }
        }
    }
}
