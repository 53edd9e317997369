//! The rotations that a sweep has yet to apply, and which of them may come next.

use rustc_hash::FxHashMap;

use crate::opt::frame::Label;
use crate::opt::rotations::{Conflicts, PauliCircuit};

pub(super) struct Agenda {
    /// Where the rotations about each string are listed in `groups`.
    group_of: FxHashMap<Label, usize>,
    groups: Vec<Vec<u32>>,
    taken: Vec<usize>,
    conflicts: Conflicts,
    pending: Vec<u64>,
    backward: bool,
}

impl Agenda {
    pub(super) fn new(circuit: &PauliCircuit) -> Self {
        let (mut group_of, mut groups) = (FxHashMap::default(), Vec::new());
        for (index, (pauli, _)) in (0..).zip(&circuit.rotations) {
            let group = *group_of.entry(pauli.label).or_insert(groups.len());
            groups.resize(group_of.len(), Vec::new());
            groups[group].push(index);
        }
        let (taken, pending) =
            (vec![0; groups.len()], vec![0; circuit.rotations.len().div_ceil(64)]);
        Self {
            group_of,
            groups,
            taken,
            conflicts: Conflicts::of(circuit),
            pending,
            backward: false,
        }
    }

    pub(super) fn restart(&mut self, backward: bool) {
        self.backward = backward;
        self.taken.fill(0);
        self.pending.fill(u64::MAX);
    }

    #[inline]
    pub(super) fn is_pending(&self, rotation: u32) -> bool {
        self.pending[rotation as usize / 64] >> (rotation % 64) & 1 == 1
    }

    /// Strikes off a rotation about `label`, if one may come now.
    pub(super) fn take(&mut self, label: Label) -> Option<u32> {
        let group = *self.group_of.get(&label)?;
        let (members, taken) = (&self.groups[group], self.taken[group]);
        let left = members.len().checked_sub(taken + 1)?;
        let rotation = members[if self.backward { left } else { taken }];
        let (word, bit) = (rotation as usize / 64, 1u64 << (rotation % 64));
        let (near, far) = match self.backward {
            true => (!(bit - 1), word + 1..self.pending.len()),
            false => (bit - 1, 0..word),
        };
        let conflicts = self.conflicts.with(rotation as usize);
        let others = self.pending[far.clone()].iter().zip(&conflicts[far]);
        if self.pending[word] & conflicts[word] & near != 0
            || others.fold(0, |any, (pending, conflicts)| any | pending & conflicts) != 0
        {
            return None;
        }
        self.taken[group] += 1;
        self.pending[word] ^= bit;
        Some(rotation)
    }
}
