//! Moves a cut through the network, one gate at a time, in a random order that the wires allow.
//!
//! Each rotation is applied at the first frame that allows it. The sweep before left it at the last
//! such frame, so those still pending ahead are exactly the ones that the gates ahead must serve.

use qgibbs_support::random::Rng;

use super::agenda::Agenda;
use super::network::{Element, Wires};
use super::path::draw;
use crate::opt::frame::{Frame, Label, ones};
use crate::opt::rotations::PauliCircuit;

/// How many elements of a wire are looked at, from the cut on.
const HORIZON: usize = 32;

/// A gate, as the wire of each end and its depth there: the number of elements before it.
pub(super) type Place = [(usize, usize); 2];

/// The network between two sweeps.
#[derive(Clone)]
pub(super) struct Snapshot {
    ahead: Wires,
    backward: bool,
    pub(super) gates: usize,
    pub(super) layers: u16,
}

impl Snapshot {
    pub(super) fn into_wires(mut self) -> Wires {
        if self.backward {
            self.ahead.iter_mut().for_each(|wire| wire.reverse());
        }
        self.ahead
    }
}

pub(super) struct Sweep {
    /// The elements still to pass, the next one last. Rotations that are done linger among them.
    pub(super) ahead: Wires,
    behind: Wires,
    /// Two of each wire's three operators at the cut.
    pub(super) planes: Vec<[Label; 2]>,
    /// The same at the start and at the end of the circuit.
    ends: [Vec<[Label; 2]>; 2],
    agenda: Agenda,
    backward: bool,
    next_id: u32,
    pub(super) gates_ahead: usize,
    gates_behind: usize,
    /// The layers of gates behind the cut, on each wire.
    pub(super) clock: Vec<u16>,
    /// The depth that the sweep before found.
    pub(super) layers: u16,
}

impl Sweep {
    pub(super) fn new(circuit: &PauliCircuit, wires: Wires) -> Self {
        let ends = [Frame::new(wires.len()).planes(), circuit.end.planes()];
        let gate_ends = || wires.iter().flatten().filter(|element| element.partner().is_some());
        let mut sweep = Self {
            behind: vec![Vec::new(); wires.len()],
            planes: Vec::new(),
            ends,
            agenda: Agenda::new(circuit),
            backward: false,
            next_id: gate_ends().map(|element| element.id + 1).max().unwrap_or(0),
            gates_ahead: gate_ends().count() / 2,
            gates_behind: 0,
            clock: vec![0; wires.len()],
            layers: 0,
            ahead: wires,
        };
        sweep.begin();
        sweep
    }

    fn begin(&mut self) {
        self.planes.clone_from(&self.ends[usize::from(self.backward)]);
        self.agenda.restart(self.backward);
        self.clock.fill(0);
        self.behind.iter_mut().for_each(Vec::clear);
        (0..self.planes.len()).for_each(|wire| self.settle(wire, 0));
    }

    /// Starts back from the end that the sweep has reached.
    pub(super) fn turn_around(&mut self) {
        std::mem::swap(&mut self.ahead, &mut self.behind);
        self.layers = self.clock.iter().copied().max().unwrap_or(0);
        (self.gates_ahead, self.gates_behind) = (self.gates_behind, 0);
        self.backward = !self.backward;
        self.begin();
    }

    /// The network, once the sweep has turned around.
    pub(super) fn snapshot(&self) -> Snapshot {
        let Self { backward, gates_ahead: gates, layers, .. } = *self;
        Snapshot { ahead: self.ahead.clone(), backward, gates, layers }
    }

    pub(super) fn restore(&mut self, snapshot: &Snapshot) {
        self.ahead.clone_from(&snapshot.ahead);
        (self.backward, self.gates_ahead, self.layers) =
            (snapshot.backward, snapshot.gates, snapshot.layers);
        self.begin();
    }

    /// The layers ahead on `wire`, not counting the elements at the depths in `gone`.
    #[inline(always)]
    pub(super) fn tail(&self, wire: usize, gone: u32) -> u16 {
        let elements = &self.ahead[wire];
        for depth in gone.trailing_ones() as usize..elements.len() {
            let element = &elements[elements.len() - 1 - depth];
            if element.partner().is_some() && (depth >= HORIZON || gone >> depth & 1 == 0) {
                return element.tail;
            }
        }
        0
    }

    pub(super) fn fresh_id(&mut self) -> u32 {
        self.next_id = self.next_id.wrapping_add(1);
        self.next_id
    }

    #[inline(always)]
    pub(super) fn element(&self, (wire, depth): (usize, usize)) -> Element {
        self.ahead[wire][self.ahead[wire].len() - 1 - depth]
    }

    /// The gates and the rotations that can move to the cut on `wire` once the elements at the
    /// depths in `gone` have, each as a set of depths.
    #[inline(always)]
    pub(super) fn front(&self, wire: usize, gone: u32) -> [u32; 2] {
        let (elements, mut axis, mut sets) = (&self.ahead[wire], None, [0; 2]);
        for depth in gone.trailing_ones() as usize..elements.len().min(HORIZON) {
            let element = &elements[elements.len() - 1 - depth];
            if gone >> depth & 1 == 0 && self.is_live(element) {
                if *axis.get_or_insert(element.axis) != element.axis {
                    break;
                }
                sets[usize::from(element.partner().is_none())] |= 1 << depth;
            }
        }
        sets
    }

    /// The depth of the gate `id`, if it is among the set `gates` of `wire`.
    #[inline(always)]
    pub(super) fn depth_of(&self, id: u32, wire: usize, gates: u32) -> Option<usize> {
        ones(gates.into()).find(|&depth| self.element((wire, depth)).id == id)
    }

    #[inline(always)]
    fn is_live(&self, element: &Element) -> bool {
        element.partner().is_some() || self.agenda.is_pending(element.id)
    }

    /// A gate that can come next, found by following what `wire` waits for. One must be left.
    /// It overtakes others that it commutes with, unless that makes a path longer than `limit`.
    pub(super) fn ready_gate(
        &mut self,
        mut wire: usize,
        limit: Option<u16>,
        rng: &mut Rng,
    ) -> Place {
        while self.next_on(wire).is_none() {
            wire = if wire + 1 == self.ahead.len() { 0 } else { wire + 1 };
        }
        let mut depth = draw(&mut self.front(wire, 0)[0], rng);
        loop {
            let end = self.element((wire, depth));
            let partner = end.partner().expect("rotations at the cut are applied at once");
            self.next_on(partner);
            let done = self.clock[wire].max(self.clock[partner]) + 1;
            let delays = |wire: usize, depth: usize| {
                depth > 0 && limit.is_some_and(|limit| done + self.tail(wire, 0) > limit)
            };
            match self
                .depth_of(end.id, partner, self.front(partner, 0)[0])
                .filter(|&other| !delays(partner, other))
            {
                Some(_) if delays(wire, depth) => depth = 0,
                Some(other) => return [(wire, depth), (partner, other)],
                None => (wire, depth) = (partner, 0),
            }
        }
    }

    #[inline(always)]
    fn next_on(&mut self, wire: usize) -> Option<Element> {
        while !self.is_live(self.ahead[wire].last()?) {
            self.ahead[wire].pop();
        }
        self.ahead[wire].last().copied()
    }

    #[inline(always)]
    fn remove(&mut self, (wire, depth): (usize, usize)) -> Element {
        let elements = &mut self.ahead[wire];
        let mut moving = elements.pop().expect("the element is there");
        elements
            .iter_mut()
            .rev()
            .take(depth)
            .for_each(|element| std::mem::swap(element, &mut moving));
        moving
    }

    /// Takes the elements at the depths in `gone` off `wire`.
    #[inline(always)]
    pub(super) fn remove_all(&mut self, wire: usize, gone: u32) {
        let (elements, span) = (&mut self.ahead[wire], (u32::BITS - gone.leading_zeros()) as usize);
        let (length, mut kept) = (elements.len(), elements.len() - span);
        for depth in (gone.trailing_ones() as usize..span).rev() {
            elements[kept] = elements[length - 1 - depth];
            kept += usize::from(gone >> depth & 1 == 0);
        }
        elements.truncate(kept);
    }

    /// Moves the cut past a ready gate.
    pub(super) fn pass(&mut self, gate: Place) {
        let ends = [self.remove(gate[0]), self.remove(gate[1])];
        let tail = self.clock[gate[0].0].max(self.clock[gate[1].0]) + 1;
        for (side, (wire, _)) in gate.into_iter().enumerate() {
            self.planes[wire] = turned(self.planes[wire], ends[side].axis, ends[1 - side].axis);
            self.clock[wire] = tail;
            self.behind[wire].push(ends[side].with_tail(tail));
            self.settle(wire, 1);
        }
        (self.gates_ahead, self.gates_behind) = (self.gates_ahead - 1, self.gates_behind + 1);
    }

    /// Applies the rotations that `wire` allows. One can only free another on the same wire. With
    /// `misses` at 1, its first operator is known to have none.
    #[inline(always)]
    fn settle(&mut self, wire: usize, mut misses: u8) {
        let [mut last, mut axis] = self.planes[wire];
        while misses < 3 {
            misses += 1;
            while let Some(id) = self.agenda.take(axis) {
                self.behind[wire].push(Element::rotation(axis, id));
                misses = 1;
            }
            (last, axis) = (axis, axis ^ last);
        }
    }
}

/// A wire's operators after a gate that has the axis `kept` on it and `gained` at its other end.
#[inline(always)]
pub(super) fn turned<T>([u, v]: [T; 2], kept: T, gained: T) -> [T; 2]
where
    T: Copy + PartialEq + std::ops::BitXor<Output = T>,
{
    [kept, if u == kept { v } else { u } ^ gained]
}
