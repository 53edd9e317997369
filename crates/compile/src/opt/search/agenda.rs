//! The rotations that a sweep has yet to apply, and which of them may come next.

use crate::opt::frame::Label;
use crate::opt::rotations::{Conflicts, PauliCircuit};

/// Most labels that are looked up are no rotation's, and in so sparse a table find an empty slot.
const SLOTS_PER_ROTATION: usize = 16;

/// The rotations about one string.
struct Group {
    label: Label,
    members: Vec<u32>,
    taken: usize,
}

pub(super) struct Agenda {
    /// One more than a group's number, at or after the low bits of its label, which are random.
    slots: Vec<u16>,
    groups: Vec<Group>,
    conflicts: Conflicts,
    pending: Vec<u64>,
    /// The words of `pending` outside this range are 0.
    open: std::ops::Range<usize>,
    backward: bool,
}

impl Agenda {
    pub(super) fn new(circuit: &PauliCircuit) -> Self {
        let rotations = circuit.rotations.len();
        let mut agenda = Self {
            slots: vec![0; (SLOTS_PER_ROTATION * rotations).next_power_of_two()],
            groups: Vec::new(),
            conflicts: Conflicts::of(circuit),
            pending: vec![0; rotations.div_ceil(64)],
            open: 0..0,
            backward: false,
        };
        for (index, (pauli, _)) in (0..).zip(&circuit.rotations) {
            let slot = agenda.slot(pauli.label);
            if agenda.slots[slot] == 0 {
                agenda.groups.push(Group { label: pauli.label, members: Vec::new(), taken: 0 });
                agenda.slots[slot] = agenda.groups.len().try_into().expect("a piece is short");
            }
            agenda.groups[usize::from(agenda.slots[slot]) - 1].members.push(index);
        }
        agenda
    }

    /// The slot of the group with this label, or the empty one where it belongs.
    #[inline(always)]
    fn slot(&self, label: Label) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = label as usize & mask;
        while self.slots[slot] != 0 && self.groups[usize::from(self.slots[slot]) - 1].label != label
        {
            slot = (slot + 1) & mask;
        }
        slot
    }

    pub(super) fn restart(&mut self, backward: bool) {
        (self.backward, self.open) = (backward, 0..self.pending.len());
        self.pending.fill(0);
        for group in &mut self.groups {
            group.taken = 0;
            group
                .members
                .iter()
                .for_each(|&member| self.pending[member as usize / 64] |= 1 << (member % 64));
        }
    }

    #[inline(always)]
    pub(super) fn is_pending(&self, rotation: u32) -> bool {
        self.pending[rotation as usize / 64] >> (rotation % 64) & 1 == 1
    }

    /// Strikes off a rotation about `label`, if one may come now.
    #[inline(always)]
    pub(super) fn take(&mut self, label: Label) -> Option<u32> {
        let group = usize::from(self.slots[self.slot(label)]).checked_sub(1)?;
        let Group { members, taken, .. } = &mut self.groups[group];
        let left = members.len().checked_sub(*taken + 1)?;
        let rotation = members[if self.backward { left } else { *taken }];
        let (word, bit) = (rotation as usize / 64, 1u64 << (rotation % 64));
        let (near, far) = match self.backward {
            true => (!(bit - 1), word + 1..self.open.end),
            false => (bit - 1, self.open.start..word),
        };
        let conflicts = self.conflicts.with(rotation as usize);
        let others = self.pending[far.clone()].iter().zip(&conflicts[far]);
        if self.pending[word] & conflicts[word] & near != 0
            || others.fold(0, |any, (pending, conflicts)| any | pending & conflicts) != 0
        {
            return None;
        }
        *taken += 1;
        self.pending[word] ^= bit;
        if self.pending[word] == 0 {
            let is_open = |word: &usize| self.pending[*word] != 0;
            let (first, last) = (self.open.clone().find(is_open), self.open.clone().rfind(is_open));
            self.open = first.unwrap_or(0)..last.map_or(0, |last| last + 1);
        }
        Some(rotation)
    }
}
