//! The rotations that a sweep has yet to apply, and which of them may come next.

use crate::opt::frame::Label;
use crate::opt::rotations::{Conflicts, PauliCircuit};

/// Most labels that are looked up are no rotation's, and in so sparse a table find an empty slot.
const SLOTS_PER_ROTATION: usize = 16;

/// Ends a list of rotations.
const NONE: u16 = u16::MAX;

pub(super) struct Agenda {
    labels: Vec<Label>,
    /// By the low bits of a label, which are random, the first pending rotation that has them.
    slots: Vec<u16>,
    /// For each pending rotation, the next one in its slot.
    next: Vec<u16>,
    conflicts: Conflicts,
    pending: Vec<u64>,
    /// The words of `pending` outside this range are 0.
    open: std::ops::Range<usize>,
    backward: bool,
}

impl Agenda {
    pub(super) fn new(circuit: &PauliCircuit) -> Self {
        let rotations = circuit.rotations.len();
        assert!(rotations < NONE.into(), "a piece is short");
        Self {
            labels: circuit.rotations.iter().map(|(pauli, _)| pauli.label).collect(),
            slots: vec![NONE; (SLOTS_PER_ROTATION * rotations).next_power_of_two()],
            next: vec![NONE; rotations],
            conflicts: Conflicts::of(circuit),
            pending: vec![0; rotations.div_ceil(64)],
            open: 0..0,
            backward: false,
        }
    }

    #[inline(always)]
    fn slot(&self, label: Label) -> usize {
        label as usize & (self.slots.len() - 1)
    }

    pub(super) fn restart(&mut self, backward: bool) {
        (self.backward, self.open) = (backward, 0..self.pending.len());
        self.slots.fill(NONE);
        let count = self.labels.len();
        for rotation in (0..count).map(|done| if backward { done } else { count - 1 - done }) {
            let slot = self.slot(self.labels[rotation]);
            self.next[rotation] = std::mem::replace(&mut self.slots[slot], rotation as u16);
            self.pending[rotation / 64] |= 1 << (rotation % 64);
        }
    }

    /// Whether there may be a pending rotation about `label`.
    #[inline(always)]
    pub(super) fn may_have(&self, label: Label) -> bool {
        self.slots[self.slot(label)] != NONE
    }

    /// A rotation about `label` that may come now.
    #[inline(always)]
    pub(super) fn due(&self, label: Label) -> Option<u16> {
        let mut rotation = usize::from(self.slots[self.slot(label)]);
        while *self.labels.get(rotation)? != label {
            rotation = self.next[rotation].into();
        }
        let (word, bit) = (rotation / 64, 1u64 << (rotation % 64));
        let (near, far) = match self.backward {
            true => (!(bit - 1), word + 1..self.open.end),
            false => (bit - 1, self.open.start..word),
        };
        let conflicts = self.conflicts.with(rotation);
        let others = self.pending[far.clone()].iter().zip(&conflicts[far]);
        let is_free = self.pending[word] & conflicts[word] & near == 0
            && others.fold(0, |any, (pending, conflicts)| any | pending & conflicts) == 0;
        is_free.then_some(rotation as u16)
    }

    /// Strikes off a pending rotation.
    #[inline(always)]
    pub(super) fn strike(&mut self, rotation: u16) {
        let own = usize::from(rotation);
        let (slot, after) = (self.slot(self.labels[own]), self.next[own]);
        let mut link = &mut self.slots[slot];
        while *link != rotation {
            let earlier = usize::from(*link);
            link = &mut self.next[earlier];
        }
        *link = after;
        self.pending[own / 64] ^= 1 << (own % 64);
        if self.pending[own / 64] == 0 {
            let is_open = |word: &usize| self.pending[*word] != 0;
            let (first, last) = (self.open.clone().find(is_open), self.open.clone().rfind(is_open));
            self.open = first.unwrap_or(0)..last.map_or(0, |last| last + 1);
        }
    }
}
