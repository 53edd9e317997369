//! Moves a cut through the network, one gate at a time, in a random order that the wires allow.
//!
//! Each rotation is applied at the first frame that allows it. The sweep before left it at the last
//! such frame, so those still pending ahead are exactly the ones that the gates ahead must serve.

use qgibbs_support::random::Rng;

use super::agenda::Agenda;
use super::network::{Network, Plane};
use super::path::draw;
use super::wire::{Element, Operator, Wire, lowest};
use crate::opt::rotations::PauliCircuit;

/// The first gate between two wires, as the wire of each end and its depth there.
pub(super) type Place = [(usize, usize); 2];

/// The network between two sweeps.
#[derive(Clone)]
pub(super) struct Snapshot {
    network: Network,
    backward: bool,
    pub(super) gates: usize,
    pub(super) layers: u16,
}

impl Snapshot {
    pub(super) fn into_network(mut self) -> Network {
        if self.backward {
            self.network.reverse();
        }
        self.network
    }
}

/// One wire, parted by the cut.
pub(super) struct Track {
    pub(super) ahead: Wire,
    behind: Wire,
    /// The operators at the cut, by their numbers behind it.
    plane: Plane,
    /// For each operator's number ahead, that behind. A new path may end in a one-qubit gate.
    pub(super) numbers: [Operator; 4],
    /// The layers of gates behind the cut.
    pub(super) clock: u16,
}

pub(super) struct Sweep {
    pub(super) tracks: Vec<Track>,
    /// The operators where the sweep began, and between two sweeps also where the last one did.
    ends: [Vec<Plane>; 2],
    agenda: Agenda,
    /// The wire on which each rotation lies.
    pub(super) homes: Vec<u8>,
    backward: bool,
    pub(super) gates_ahead: usize,
    gates_behind: usize,
    /// The depth that the sweep before found.
    pub(super) layers: u16,
}

impl Sweep {
    pub(super) fn new(circuit: &PauliCircuit, network: Network) -> Self {
        let track = |&plane: &Plane| {
            let (ahead, behind, numbers, clock) = Default::default();
            Track { ahead, behind, plane, numbers, clock }
        };
        let mut sweep = Self {
            tracks: network.ends[0].iter().map(track).collect(),
            ends: Default::default(),
            agenda: Agenda::new(circuit),
            homes: vec![0; circuit.rotations.len()],
            backward: false,
            gates_ahead: 0,
            gates_behind: 0,
            layers: 0,
        };
        sweep.restore(&Snapshot { gates: network.gates(), network, backward: false, layers: 0 });
        sweep
    }

    /// Applies the rotations that need no gate.
    pub(super) fn begin(&mut self) {
        self.agenda.restart(self.backward);
        for (track, &plane) in self.tracks.iter_mut().zip(&self.ends[0]) {
            (track.plane, track.numbers, track.clock) = (plane, [0, 1, 2, 3], 0);
        }
        (0..self.tracks.len()).for_each(|wire| self.settle(wire, 0));
    }

    /// Makes ready to start back from the end that the sweep has reached.
    pub(super) fn turn_around(&mut self) {
        self.ends.reverse();
        for (track, start) in self.tracks.iter_mut().zip(&mut self.ends[0]) {
            std::mem::swap(&mut track.ahead, &mut track.behind);
            *start = track.plane;
        }
        self.layers = self.tracks.iter().map(|track| track.clock).max().unwrap_or(0);
        (self.gates_ahead, self.gates_behind) = (self.gates_behind, 0);
        self.backward = !self.backward;
    }

    /// The network, once the sweep has turned around.
    pub(super) fn snapshot(&self) -> Snapshot {
        let Self { backward, gates_ahead: gates, layers, .. } = *self;
        let wires = self.tracks.iter().map(|track| track.ahead.clone()).collect();
        Snapshot { network: Network { wires, ends: self.ends.clone() }, backward, gates, layers }
    }

    pub(super) fn restore(&mut self, snapshot: &Snapshot) {
        for ((track, wire), home) in
            self.tracks.iter_mut().zip(&snapshot.network.wires).zip(0..=u8::MAX)
        {
            track.ahead.copy(wire);
            let rotations = wire.elements().filter(|element| element.is_rotation());
            rotations.for_each(|rotation| self.homes[usize::from(rotation.value())] = home);
        }
        self.ends.clone_from(&snapshot.network.ends);
        (self.backward, self.gates_ahead, self.layers) =
            (snapshot.backward, snapshot.gates, snapshot.layers);
    }

    /// A gate that can come next, found by following what `wire` waits for. One must be left.
    /// It overtakes others that it commutes with, unless that makes a path longer than `limit`.
    #[inline(always)]
    pub(super) fn ready_gate(&self, mut wire: usize, limit: Option<u16>, rng: &mut Rng) -> Place {
        while !self.tracks[wire].ahead.at(0).is_gate() {
            wire = if wire + 1 == self.tracks.len() { 0 } else { wire + 1 };
        }
        // No rotation is in front, for those are applied at once.
        let (own, view) = (&self.tracks[wire].ahead, self.tracks[wire].ahead.view());
        let drawn = own.at(draw(&mut view.front(0), rng)).partner();
        let mut depth = view.gates_to(drawn).trailing_zeros() as usize;
        loop {
            let partner = self.tracks[wire].ahead.at(depth).partner();
            let (own, theirs) = (&self.tracks[wire], &self.tracks[partner]);
            let done = own.clock.max(theirs.clock) + 1;
            let delays = |track: &Track, depth: usize| {
                limit.is_some_and(|limit| depth > 0 && done + track.ahead.at(0).value() > limit)
            };
            let view = theirs.ahead.view();
            let found = lowest(view.gates_to(wire)) & view.front(0);
            let other = found.trailing_zeros() as usize;
            if found == 0 || delays(theirs, other) {
                (wire, depth) = (partner, 0);
            } else if delays(own, depth) {
                depth = 0;
            } else {
                return [(wire, depth), (partner, other)];
            }
        }
    }

    /// Moves the cut past a ready gate.
    #[inline(always)]
    pub(super) fn pass(&mut self, [(a, first), (b, second)]: Place) {
        let [one, other] = self.tracks.get_disjoint_mut([a, b]).expect("a gate's wires differ");
        let take = |track: &mut Track, depth: usize| {
            let operator = track.numbers[usize::from(track.ahead.remove(depth).operator())];
            (operator, track.plane.label(operator))
        };
        let (ends, tail) =
            ([take(one, first), take(other, second)], one.clock.max(other.clock) + 1);
        let put = |track: &mut Track, side: usize, partner: usize| {
            track.plane.turn(ends[side].0, ends[1 - side].1);
            track.behind.push(Element::gate_end(ends[side].0, partner, tail));
            track.clock = tail;
        };
        put(one, 0, b);
        put(other, 1, a);
        self.settle(a, ends[0].0);
        self.settle(b, ends[1].0);
        (self.gates_ahead, self.gates_behind) = (self.gates_ahead - 1, self.gates_behind + 1);
    }

    /// Applies the rotations that `wire` allows. One can only free another on the same wire. None
    /// about the operator `idle` was free before.
    #[inline(always)]
    fn settle(&mut self, wire: usize, mut idle: Operator) {
        let track = &mut self.tracks[wire];
        // All that such a rotation waits for lies behind it.
        while track.ahead.at(0).is_rotation() {
            let rotation = track.ahead.remove(0);
            let operator = track.numbers[usize::from(rotation.operator())];
            self.agenda.strike(rotation.value());
            track.behind.push(Element::rotation(operator, rotation.value()));
            idle = 0;
        }
        let is_wanted =
            |own: Operator| (own != idle) & self.agenda.may_have(track.plane.label(own));
        if is_wanted(1) | is_wanted(2) | is_wanted(3) {
            self.fetch(wire, idle);
        }
    }

    /// Applies the rotations that `wire` allows, wherever they lie ahead.
    fn fetch(&mut self, wire: usize, idle: Operator) {
        let (mut operator, mut misses) = (idle, u8::from(idle != 0));
        while misses < 3 {
            (operator, misses) = (operator % 3 + 1, misses + 1);
            while let Some(number) = self.agenda.due(self.tracks[wire].plane.label(operator)) {
                self.agenda.strike(number);
                let home = std::mem::replace(&mut self.homes[usize::from(number)], wire as u8);
                self.tracks[usize::from(home)].ahead.remove_rotation(number);
                self.tracks[wire].behind.push(Element::rotation(operator, number));
                misses = 1;
            }
        }
    }
}
