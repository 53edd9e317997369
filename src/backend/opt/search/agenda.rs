//! The rotations that a sweep has yet to apply, and which of them may come next.

use rustc_hash::FxHashMap;

use super::network::Task;
use crate::backend::opt::frame::{Label, anticommute};

pub(super) struct Agenda {
    /// Where the rotations about each string are listed in `groups`.
    group_of: FxHashMap<Label, usize>,
    groups: Vec<Vec<u32>>,
    taken: Vec<usize>,
    /// For each direction and rotation, the set of those that must come first.
    blockers: [Vec<u64>; 2],
    pending: Vec<u64>,
    backward: bool,
}

impl Agenda {
    pub(super) fn new(task: &Task) -> Self {
        let words = task.rotations.len().div_ceil(64);
        let mut blockers = [(); 2].map(|()| vec![0; words * task.rotations.len()]);
        let (mut group_of, mut groups) = (FxHashMap::default(), Vec::new());
        for (later, &(label, _)) in task.rotations.iter().enumerate() {
            let group = *group_of.entry(label).or_insert(groups.len());
            groups.resize(group_of.len(), Vec::new());
            groups[group].push(later as u32);
            for earlier in
                (0..later).filter(|&earlier| anticommute(task.rotations[earlier].0, label))
            {
                blockers[0][later * words + earlier / 64] |= 1 << (earlier % 64);
                blockers[1][earlier * words + later / 64] |= 1 << (later % 64);
            }
        }
        let taken = vec![0; groups.len()];
        Self { group_of, groups, taken, blockers, pending: vec![0; words], backward: false }
    }

    pub(super) fn restart(&mut self, backward: bool) {
        self.backward = backward;
        self.taken.fill(0);
        self.pending.fill(u64::MAX);
    }

    pub(super) fn is_pending(&self, rotation: u32) -> bool {
        self.pending[rotation as usize / 64] >> (rotation % 64) & 1 == 1
    }

    /// Strikes off a rotation about `label`, if one may come now.
    pub(super) fn take(&mut self, label: Label) -> Option<u32> {
        let group = *self.group_of.get(&label)?;
        let (members, taken) = (&self.groups[group], self.taken[group]);
        let left = members.len().checked_sub(taken + 1)?;
        let rotation = members[if self.backward { left } else { taken }];
        let start = rotation as usize * self.pending.len();
        let blockers = &self.blockers[usize::from(self.backward)][start..];
        if self.pending.iter().zip(blockers).any(|(pending, blockers)| pending & blockers != 0) {
            return None;
        }
        self.taken[group] += 1;
        self.pending[rotation as usize / 64] ^= 1 << (rotation % 64);
        Some(rotation)
    }
}
