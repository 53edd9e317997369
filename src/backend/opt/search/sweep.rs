//! Moves a cut through the network, one gate at a time, in a random order that the wires allow.
//!
//! Each rotation is applied at the first frame that allows it. The sweep before left it at the last
//! such frame, so those still pending ahead are exactly the ones that the gates ahead must serve.

use rand::RngExt;

use super::agenda::Agenda;
use super::network::{Element, Task, Wires};
use crate::backend::opt::frame::{Frame, Label};
use crate::support::random::Rng;

/// How many elements of a wire are looked at, from the cut on.
const HORIZON: usize = 32;

/// A gate, as the wire of each end and its depth there: the number of elements before it.
pub(super) type Place = [(usize, usize); 2];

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
    pub(super) gates_behind: usize,
}

impl Sweep {
    pub(super) fn new(task: &Task, wires: Wires) -> Self {
        let ends = [Frame::new(wires.len()).planes(), task.end.planes()];
        let gate_ends = || wires.iter().flatten().filter(|element| element.partner.is_some());
        let mut sweep = Self {
            behind: vec![Vec::new(); wires.len()],
            planes: Vec::new(),
            ends,
            agenda: Agenda::new(task),
            backward: false,
            next_id: gate_ends().map(|element| element.id + 1).max().unwrap_or(0),
            gates_ahead: gate_ends().count() / 2,
            gates_behind: 0,
            ahead: wires,
        };
        sweep.begin();
        sweep
    }

    fn begin(&mut self) {
        self.planes.clone_from(&self.ends[usize::from(self.backward)]);
        self.agenda.restart(self.backward);
        (0..self.planes.len()).for_each(|wire| self.settle(wire));
    }

    /// Starts back from the end that the sweep has reached.
    pub(super) fn turn_around(&mut self) {
        std::mem::swap(&mut self.ahead, &mut self.behind);
        self.behind.iter_mut().for_each(Vec::clear);
        (self.gates_ahead, self.gates_behind) = (self.gates_behind, 0);
        self.backward = !self.backward;
        self.begin();
    }

    /// The network, once the sweep has reached an end.
    pub(super) fn network(&self) -> Wires {
        let mut wires = self.behind.clone();
        if !self.backward {
            wires.iter_mut().for_each(|wire| wire.reverse());
        }
        wires
    }

    pub(super) fn fresh_id(&mut self) -> u32 {
        self.next_id = self.next_id.wrapping_add(1);
        self.next_id
    }

    pub(super) fn element(&self, (wire, depth): (usize, usize)) -> Element {
        self.ahead[wire][self.ahead[wire].len() - 1 - depth]
    }

    /// The elements that can move to the cut on `wire`, with their depths, once those at the
    /// depths in `gone` have.
    pub(super) fn front(&self, wire: usize, gone: u32) -> impl Iterator<Item = (usize, &Element)> {
        let mut axis = None;
        let elements = self.ahead[wire].iter().rev().take(HORIZON).enumerate();
        elements
            .filter(move |(depth, element)| gone >> depth & 1 == 0 && self.is_live(element))
            .take_while(move |(_, element)| *axis.get_or_insert(element.axis) == element.axis)
    }

    /// The depth of the gate `id` if it is in the front of `wire`.
    pub(super) fn depth_of(&self, id: u32, wire: usize, gone: u32) -> Option<usize> {
        let mut front = self.front(wire, gone);
        front.find(|(_, end)| end.id == id && end.partner.is_some()).map(|(depth, _)| depth)
    }

    fn is_live(&self, element: &Element) -> bool {
        element.partner.is_some() || self.agenda.is_pending(element.id)
    }

    /// A gate that can come next, found by following what `wire` waits for. One must be left.
    pub(super) fn ready_gate(&mut self, mut wire: usize, rng: &mut Rng) -> Place {
        while self.next_on(wire).is_none() {
            wire = (wire + 1) % self.ahead.len();
        }
        let pick = rng.random_range(0..self.front(wire, 0).count());
        let mut depth = self.front(wire, 0).nth(pick).map_or(0, |(depth, _)| depth);
        loop {
            let end = self.element((wire, depth));
            let partner = end.partner.expect("rotations at the cut are applied at once").into();
            self.next_on(partner);
            if let Some(other) = self.depth_of(end.id, partner, 0) {
                return [(wire, depth), (partner, other)];
            }
            (wire, depth) = (partner, 0);
        }
    }

    fn next_on(&mut self, wire: usize) -> Option<Element> {
        while !self.is_live(self.ahead[wire].last()?) {
            self.ahead[wire].pop();
        }
        self.ahead[wire].last().copied()
    }

    /// Moves the cut past a ready gate.
    pub(super) fn pass(&mut self, gate: Place) {
        let ends = gate.map(|(wire, depth)| {
            let position = self.ahead[wire].len() - 1 - depth;
            self.ahead[wire].remove(position)
        });
        for (side, (wire, _)) in gate.into_iter().enumerate() {
            self.planes[wire] = turned(self.planes[wire], ends[side].axis, ends[1 - side].axis);
            self.behind[wire].push(ends[side]);
            self.settle(wire);
        }
        (self.gates_ahead, self.gates_behind) = (self.gates_ahead - 1, self.gates_behind + 1);
    }

    /// Applies the rotations that `wire` allows. One can only free another on the same wire.
    fn settle(&mut self, wire: usize) {
        let [u, v] = self.planes[wire];
        let mut misses = 0;
        for axis in [v, u ^ v, u].into_iter().cycle() {
            misses += 1;
            while let Some(id) = self.agenda.take(axis) {
                self.behind[wire].push(Element { axis, partner: None, id });
                misses = 1;
            }
            if misses == 3 {
                break;
            }
        }
    }
}

/// A wire's operators after a gate that has the axis `kept` on it and `gained` at its other end.
pub(super) fn turned<T>([u, v]: [T; 2], kept: T, gained: T) -> [T; 2]
where
    T: Copy + PartialEq + std::ops::BitXor<Output = T>,
{
    [kept, if u == kept { v } else { u } ^ gained]
}
