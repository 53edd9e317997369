//! A few gates on three wires just ahead of the cut, and their replacement by another path.

use qgibbs_support::random::Rng;

use super::atlas::{PAIRS, Short};
use super::path::{Move, below, draw};
use super::sweep::{Place, Sweep};
use super::wire::{Element, HORIZON, Operator, View, lowest};
use crate::opt::couplers::Couplers;

/// A wire's operators in terms of those at the cut, one a byte after a 0.
#[derive(Clone, Copy, Default)]
struct Basis(u32);

impl Basis {
    fn at_the_cut(slot: usize) -> Self {
        Self(0x0302_0100 << (2 * slot))
    }

    #[inline(always)]
    fn short(self, operator: Operator) -> Short {
        (self.0 >> (8 * operator)) as u8
    }

    #[inline(always)]
    fn operator(self, short: Short) -> Operator {
        u8::from(short != self.short(2)) | u8::from(short != self.short(1)) << 1
    }

    /// Passes, or takes back, a gate that commutes with `kept` and with `gained` at its other end.
    #[inline(always)]
    fn turn(&mut self, kept: Operator, gained: Short) {
        self.0 ^= u32::from(gained) * (0x0101_0100 ^ 1 << (8 * kept));
    }
}

/// One wire of a window. Its sets are of depths.
#[derive(Clone, Copy, Default)]
struct Lane {
    wire: usize,
    view: View,
    rotations: u32,
    /// The gates to each other lane.
    gates_to: [u32; 3],
    /// The elements that the window holds, and the gates that can follow those.
    gone: u32,
    front: u32,
    /// The operators after those elements.
    basis: Basis,
}

#[derive(Default)]
pub(super) struct Window {
    lanes: [Lane; 3],
    /// The string of each rotation, and its number.
    pub(super) rotations: Vec<(Short, u16)>,
    pub(super) gates: usize,
}

impl Window {
    /// Grows from the ready gate `first`, at random, to at most `most` gates.
    #[inline(always)]
    pub(super) fn gather(
        &mut self,
        sweep: &Sweep,
        first: Place,
        most: usize,
        couplers: Option<&Couplers>,
        rng: &mut Rng,
    ) {
        let [(a, _), (b, _)] = first;
        self.rotations.clear();
        self.gates = 0;
        self.join(0, a, sweep.tracks[a].ahead.view());
        self.join(1, b, sweep.tracks[b].ahead.view());
        self.take(sweep, 0, 1);
        if !self.reach_a_third(sweep, most, rng) {
            let beside = couplers.map(|all| all.of(if below(2, rng) == 0 { a } else { b }));
            let mut wire = beside.map_or(a, |beside| beside[below(beside.len(), rng)] as usize);
            while wire == a || wire == b {
                wire = below(sweep.tracks.len(), rng);
            }
            self.lanes[2] = Lane { wire, basis: Basis::at_the_cut(2), ..Lane::default() };
            return;
        }
        while self.gates < most {
            let bit = |pair: usize| u32::from(self.is_ready(PAIRS[pair].0, PAIRS[pair].1)) << pair;
            let mut ready = bit(0) | bit(1) | bit(2);
            if ready == 0 {
                break;
            }
            let (one, other) = PAIRS[draw(&mut ready, rng)];
            self.take(sweep, one, other);
        }
    }

    /// Takes gates at random until one leads to a third wire, and says whether one did.
    #[inline(always)]
    fn reach_a_third(&mut self, sweep: &Sweep, most: usize, rng: &mut Rng) -> bool {
        'longer: while self.gates < most {
            let [first, second, _] = &self.lanes;
            let mut untried = first.front | (second.front & !second.gates_to[0]) << HORIZON;
            while untried != 0 {
                let drawn = draw(&mut untried, rng);
                let (slot, depth) = (drawn / HORIZON, drawn % HORIZON);
                let wire = self.lanes[slot].wire;
                let partner = sweep.tracks[wire].ahead.at(depth).partner();
                if partner != self.lanes[1].wire {
                    let view = sweep.tracks[partner].ahead.view();
                    if lowest(view.gates_to(wire)) & view.front(0) != 0 {
                        self.join(2, partner, view);
                        self.take(sweep, slot, 2);
                        return true;
                    }
                } else if self.is_ready(0, 1) {
                    self.take(sweep, 0, 1);
                    continue 'longer;
                }
            }
            break;
        }
        false
    }

    #[inline(always)]
    fn join(&mut self, slot: usize, wire: usize, view: View) {
        let (rotations, basis) = (view.rotations(), Basis::at_the_cut(slot));
        self.lanes[slot] = Lane { wire, view, rotations, basis, ..Lane::default() };
        for other in 0..slot {
            self.lanes[slot].gates_to[other] = view.gates_to(self.lanes[other].wire);
            self.lanes[other].gates_to[slot] = self.lanes[other].view.gates_to(wire);
        }
    }

    /// On lane `own`, the next gate to lane `other`.
    #[inline(always)]
    fn next_gate(&self, own: usize, other: usize) -> u32 {
        lowest(self.lanes[own].gates_to[other] & !self.lanes[own].gone)
    }

    #[inline(always)]
    fn is_ready(&self, one: usize, other: usize) -> bool {
        let is_in_front = |a: usize, b: usize| self.next_gate(a, b) & self.lanes[a].front != 0;
        is_in_front(one, other) & is_in_front(other, one)
    }

    /// Takes in the next gate between two lanes, and the rotations that follow it.
    #[inline(always)]
    fn take(&mut self, sweep: &Sweep, one: usize, other: usize) {
        let end = |own: usize, other: usize| {
            let (gate, lane) = (self.next_gate(own, other), &self.lanes[own]);
            let operator = lane.view.operator(gate.trailing_zeros());
            (gate, operator, lane.basis.short(operator))
        };
        let (first, second) = (end(one, other), end(other, one));
        self.advance(sweep, one, first, second.2);
        self.advance(sweep, other, second, first.2);
        self.gates += 1;
    }

    #[inline(always)]
    fn advance(&mut self, sweep: &Sweep, slot: usize, end: (u32, Operator, Short), gained: Short) {
        let lane = &mut self.lanes[slot];
        lane.basis.turn(end.1, gained);
        lane.gone |= end.0;
        lane.front = lane.view.front(lane.gone);
        while lane.front & lane.rotations != 0 {
            let depth = (lane.front & lane.rotations).trailing_zeros() as usize;
            let rotation = sweep.tracks[lane.wire].ahead.at(depth);
            self.rotations.push((lane.basis.short(rotation.operator()), rotation.value()));
            lane.gone |= 1 << depth;
            lane.front = lane.view.front(lane.gone);
        }
    }

    /// Bit `k` is set if the wires of `PAIRS[k]` may share a gate.
    #[inline(always)]
    pub(super) fn open_pairs(&self, couplers: Option<&Couplers>) -> usize {
        let Some(couplers) = couplers else { return 0b111 };
        let is_open = |&pair: &usize| {
            couplers.joins(self.lanes[PAIRS[pair].0].wire, self.lanes[PAIRS[pair].1].wire)
        };
        (0..3).filter(is_open).map(|pair| 1 << pair).sum()
    }

    /// The longest path through the window's wires as they are.
    #[inline(always)]
    pub(super) fn layers(&self, sweep: &Sweep) -> u16 {
        let tracks = self.lanes.iter().map(|lane| &sweep.tracks[lane.wire]);
        tracks.fold(0, |most, track| most.max(track.clock + track.ahead.at(0).value()))
    }

    /// The same with `moves`, last one first, in the place of the window's elements, after which
    /// the wires have these `tails`.
    #[inline(always)]
    pub(super) fn layers_with(&self, sweep: &Sweep, moves: &[Move], mut tails: [u16; 3]) -> u16 {
        for step in moves {
            if let Move::Link([(a, _), (b, _)]) = *step {
                prepend_gate(&mut tails, a.into(), b.into());
            }
        }
        let lengths = self.lanes.iter().zip(tails);
        lengths.fold(0, |most, (lane, tail)| most.max(sweep.tracks[lane.wire].clock + tail))
    }

    #[inline(always)]
    pub(super) fn tails_after(&self, sweep: &Sweep) -> [u16; 3] {
        let tail = |lane: &Lane| sweep.tracks[lane.wire].ahead.tail(lane.gone);
        [tail(&self.lanes[0]), tail(&self.lanes[1]), tail(&self.lanes[2])]
    }

    /// Two operators of each of the first two wires after the window, which fix its frame.
    #[inline(always)]
    pub(super) fn end(&self) -> [[Short; 2]; 2] {
        let two = |lane: &Lane| [lane.basis.short(1), lane.basis.short(2)];
        [two(&self.lanes[0]), two(&self.lanes[1])]
    }

    /// Puts `moves`, last one first, in the place of the window's elements.
    #[inline(always)]
    pub(super) fn replace(&mut self, sweep: &mut Sweep, moves: &[Move], mut tails: [u16; 3]) {
        self.lanes.iter().for_each(|lane| sweep.tracks[lane.wire].ahead.remove_all(lane.gone));
        sweep.gates_ahead -= self.gates;
        for step in moves {
            match *step {
                Move::Rotation { index, wire } => {
                    let (short, number) = self.rotations[usize::from(index)];
                    let lane = &self.lanes[usize::from(wire)];
                    let rotation = Element::rotation(lane.basis.operator(short), number);
                    sweep.tracks[lane.wire].ahead.push(rotation);
                    sweep.homes[usize::from(number)] = lane.wire as u8;
                }
                Move::Link([a, b]) => {
                    let tail = prepend_gate(&mut tails, a.0.into(), b.0.into());
                    let mut put = |(slot, short): (u8, Short), (other, gained): (u8, Short)| {
                        let partner = self.lanes[usize::from(other)].wire;
                        let lane = &mut self.lanes[usize::from(slot)];
                        let operator = lane.basis.operator(short);
                        sweep.tracks[lane.wire]
                            .ahead
                            .push(Element::gate_end(operator, partner, tail));
                        lane.basis.turn(operator, gained);
                    };
                    put(a, b);
                    put(b, a);
                    sweep.gates_ahead += 1;
                }
            }
        }
        for (slot, lane) in self.lanes.iter().enumerate() {
            let numbers = &mut sweep.tracks[lane.wire].numbers;
            let old = |new: Operator| numbers[usize::from(lane.basis.short(new) >> (2 * slot) & 3)];
            *numbers = [0, old(1), old(2), old(3)];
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
