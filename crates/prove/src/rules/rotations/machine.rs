//! A circuit as a stack of rotations and then a Clifford gate, which grows by one run at a time.

use std::f64::consts::{FRAC_PI_2, PI};

use qgibbs_circuit::ir::Qubit;
use smallvec::SmallVec;

use super::pauli::{Axis, Frame, Pauli, X, Y, Z, Zeros};
use super::runs::Step;
use super::stack::{Kind, Place, Stack};
use super::window::Orthogonal;
use crate::rules::claim::{ROUNDING, SLIGHT, symbolic_distance};

/// Half-turns below which an angle is a rounding error, and is dropped at once.
const NOISE: f64 = 2e-14;

/// Each angle is split into quarter turns and a rest of about an eighth of a turn at most. The cut
/// lies this far off the eighth, so that rounding never moves a T gate to its other side.
const OFF_CENTRE: f64 = 0.013_271_828;

/// Half-turns by which a rotation is `SLIGHT` from the identity.
pub(super) const SLIGHT_TURN: f64 = SLIGHT / FRAC_PI_2;

/// Two rotations whose half-turns have a smaller product are taken to commute. Beside a tiny angle,
/// the other Euler angles of a gate are known only so well.
const SLIGHT_PRODUCT: f64 = 1e-14;

/// A rotation this near the identity is dropped and never passed, since it would be in the way again.
const CRUMB: f64 = 1e-12;

/// It stands for `frame` times the terms of `stack` from the top down, on states with `zeros`.
pub(super) struct Machine {
    pub(super) frame: Frame,
    pub(super) stack: Stack,
    pub(super) zeros: Zeros,
    /// A bound on how far what it stands for has been moved.
    pub(super) distance: f64,
    /// Rotations by fewer half-turns are dropped where they are in the way.
    pub(super) slight: f64,
    /// The rotations that were left on the stack by gates, and are still there.
    pub(super) added: usize,
    /// The terms below this place were there before the first gate.
    pub(super) base: Place,
    small: Vec<Place>,
}

/// Two coordinates of a window's matrix, and the operator that turns one into the other.
type Plane = ([usize; 2], Pauli);

impl Machine {
    pub(super) fn new(frame: Frame, stack: Stack, zeros: Zeros, slight: f64) -> Self {
        let base = stack.top();
        Self { frame, stack, zeros, distance: 0.0, slight, added: 0, base, small: Vec::new() }
    }

    fn set_live(&mut self, place: Place, live: bool) {
        self.stack.set_live(place, live);
        if place >= self.base {
            self.added = if live { self.added + 1 } else { self.added - 1 };
        }
    }

    /// Whether the term can come to the top. It passes rotations with which it all but commutes, and
    /// slight ones in its way are dropped.
    pub(super) fn frees(&mut self, place: Place) -> bool {
        let term = self.stack.term(place);
        let own = if term.kind == Kind::Number { term.amount.abs() } else { f64::INFINITY };
        let slight = if self.slight > 0.0 { self.slight.max(SLIGHT_PRODUCT / own) } else { 0.0 };
        self.small.clear();
        let is_free = self.stack.is_free(place, slight, &mut self.small);
        while let Some(small) = self.small.pop().filter(|_| is_free) {
            let other = FRAC_PI_2 * self.stack.term(small).amount.abs();
            // Exchanging two rotations moves the state by at most twice the product of their sines.
            if other > CRUMB && other * own < FRAC_PI_2 * SLIGHT_PRODUCT {
                self.distance += PI * own * other;
            } else {
                self.distance += other;
                self.set_live(small, false);
            }
        }
        is_free
    }

    /// Takes off all terms that can join one about `string`, and returns the sum of their amounts.
    fn gather(&mut self, string: &Pauli, kind: Kind) -> f64 {
        let mut sum = 0.0;
        while let Some(place) = self.stack.find(&string.words, kind)
            && self.frees(place)
        {
            sum += self.stack.term(place).amount;
            self.distance += ROUNDING;
            self.set_live(place, false);
        }
        sum
    }

    fn push(&mut self, string: &Pauli, kind: Kind, amount: f64) {
        self.stack.push(&string.words, kind, amount);
        self.added += 1;
    }

    /// The string of a wire's operator, less what does nothing to the state.
    pub(super) fn string(&mut self, wire: Qubit, axis: Axis) -> Pauli {
        let mut string = self.frame.pauli(wire, axis);
        self.zeros.pass(&mut string);
        string
    }

    /// Takes any step but a fence.
    #[inline]
    pub(super) fn step(&mut self, step: Step) {
        match step {
            Step::Turn(wire, axis, half_turns) => self.turn(wire, axis, half_turns),
            Step::Symbol(wire, symbol, factor) => {
                let (string, kind) = (self.string(wire, Z), Kind::Symbol(symbol));
                let sum = string.sign() * factor + self.gather(&string, kind);
                match symbolic_distance(sum, factor) {
                    _ if string.words.is_empty() => {}
                    Some(distance) => self.distance += distance,
                    None => self.push(&string, kind, sum),
                }
            }
            Step::Hadamard(wire) => self.frame.hadamard(wire),
            Step::Cx(wires) => self.frame.cx(wires),
            Step::Cz(wires) => self.frame.cz(wires),
            Step::Swap([a, b]) => self.frame.0.swap(a as usize, b as usize),
            Step::Fence(_) => unreachable!("a fence is a run of its own"),
        }
    }

    fn turn(&mut self, wire: Qubit, axis: Axis, half_turns: f64) {
        let half_turns = if half_turns.abs() > 2.0 { half_turns % 2.0 } else { half_turns };
        let (mut quarters, mut rest) = split(half_turns);
        if rest.abs() >= NOISE {
            let string = self.string(wire, axis);
            // A rotation about the identity is a phase.
            if string.words.is_empty() {
                return;
            }
            let sign = string.sign();
            (quarters, rest) = split(sign * half_turns + self.gather(&string, Kind::Number));
            quarters *= sign as i32;
            if rest.abs() >= NOISE {
                self.push(&string, Kind::Number, std::mem::take(&mut rest));
            }
        }
        self.distance += FRAC_PI_2 * rest.abs();
        self.frame.turn(wire, axis, (quarters & 3) as u8);
    }

    /// How many rotations that matter lie at `from` or above.
    pub(super) fn rotations_from(&self, from: Place) -> usize {
        let matters = |&place: &Place| {
            self.stack.is_live(place) && self.stack.term(place).amount.abs() >= SLIGHT_TURN
        };
        (from..self.stack.top()).filter(matters).count()
    }

    /// Multiplies out the rotations at the top that act on `wires` alone, if that makes fewer of
    /// them. Those from `fresh` up are all tried.
    pub(super) fn multiply_out(&mut self, wires: [Qubit; 2], fresh: Place) {
        let is_plain = wires.map(|wire| {
            self.frame.0[wire as usize].iter().all(|row| self.zeros.first_flipped(row).is_none())
        });
        match is_plain {
            [true, true] if wires[0] != wires[1] => self.window(&wires, fresh),
            [true, _] => self.window(&wires[..1], fresh),
            [_, true] => self.window(&wires[1..], fresh),
            _ => {}
        }
    }

    /// The operator of each plane of the window's matrix, and the number of its coordinates.
    fn planes(&self, wires: &[Qubit]) -> (SmallVec<[Plane; 15]>, usize) {
        // Operators that all anticommute, one for each coordinate but the last.
        let mut spokes: SmallVec<[Pauli; 5]> =
            [X, Y].into_iter().map(|axis| self.frame.pauli(wires[0], axis)).collect();
        if let Some(&second) = wires.get(1) {
            let z = self.frame.pauli(wires[0], Z);
            spokes.extend([X, Y, Z].map(|axis| z.times(&self.frame.pauli(second, axis), 0)));
        }
        let (last, mut planes) = (spokes.len(), SmallVec::new());
        for (j, spoke) in spokes.iter().enumerate() {
            planes.extend((0..j).map(|i| ([i, j], spokes[i].times(spoke, 3))));
            planes.push(([j, last], spoke.clone()));
        }
        (planes, last + 1)
    }

    fn window(&mut self, wires: &[Qubit], fresh: Place) {
        let (mut planes, size) = self.planes(wires);
        planes.iter_mut().for_each(|(_, string)| self.zeros.strip(string));
        let mut next: SmallVec<[Option<Place>; 15]> =
            planes.iter().map(|(_, string)| self.stack.find(&string.words, Kind::Number)).collect();
        self.stack.work += 10 * planes.len() as u64;

        // The inverse of the product of the terms that are taken, and the best point to stop.
        let (mut inverse, mut taken) = (Orthogonal::identity(size), SmallVec::<[Place; 32]>::new());
        let (mut best, mut most_saved, mut is_clifford) = (None, 0, false);
        loop {
            let mut order: SmallVec<[(Place, usize); 15]> =
                next.iter().enumerate().filter_map(|(at, place)| Some(((*place)?, at))).collect();
            order.sort_unstable_by(|a, b| b.cmp(a));
            let free = order.into_iter().find(|&(at, _)| !self.stack.is_live(at) || self.frees(at));
            let Some((place, plane)) = free.filter(|free| !is_clifford || free.0 >= fresh) else {
                break;
            };
            next[plane] = self.stack.next_below(place);
            // It may have been dropped as slight since it was found.
            if !self.stack.is_live(place) {
                continue;
            }
            let (coordinates, string) = &planes[plane];
            inverse.turn((*coordinates, -string.sign() * self.stack.term(place).amount));
            self.set_live(place, false);
            taken.push(place);
            self.stack.work += 30;
            let left = inverse.rotations();
            is_clifford = left == 0;
            // A matrix with no zeros says nothing of where its rotations belong.
            if left < planes.len() && taken.len() > left + most_saved {
                (best, most_saved) = (Some((inverse, taken.len())), taken.len() - left);
            }
        }
        let found = best.and_then(|(inverse, count)| Some((inverse.undoing(count)?, count)));
        let kept = found.as_ref().map_or(0, |found| found.1);
        taken[kept..].iter().for_each(|&place| self.set_live(place, true));
        let Some((undoing, count)) = found else { return };

        self.distance += undoing.distance + PI * ROUNDING * count as f64;
        let at = |plane: [usize; 2]| planes.iter().position(|own| own.0 == plane);
        let at = |plane| at(plane).expect("every plane is listed");
        for (plane, half_turns) in undoing.rotations {
            let string = &planes[at(plane)].1;
            self.push(string, Kind::Number, string.sign() * half_turns);
        }
        if !undoing.cliffords.is_empty() {
            // The frame needs the whole strings, with their factors on qubits at 0.
            let (whole, _) = self.planes(wires);
            for &(plane, quarters) in undoing.cliffords.iter().rev() {
                self.frame.absorb(&whole[at(plane)].1, quarters, wires);
            }
        }
    }
}

/// An angle of a few turns at most, as quarter turns and the half-turns that are left.
#[inline]
fn split(half_turns: f64) -> (i32, f64) {
    const SHIFT: i32 = 1 << 20;
    let quarters = (2.0 * (half_turns - OFF_CENTRE) + 0.5 + f64::from(SHIFT)) as i32 - SHIFT;
    (quarters, half_turns - 0.5 * f64::from(quarters))
}
