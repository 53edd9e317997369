//! Pieces of a long circuit that are proved on their own, as they are made.

use qgibbs_circuit::ir::BlockRef;

use crate::rules::same_ops;

/// That one block does what another does, on any state. Only a proof makes one.
pub struct Lemma {
    pub(crate) blocks: [BlockRef; 2],
    pub(crate) distance: f64,
    /// The part of the distance that is from steps which approximate.
    pub(crate) approximated: f64,
}

impl Lemma {
    /// The same of two blocks whose operations are those of `pieces` laid end to end.
    pub fn joined(pieces: &[Self], blocks: [&BlockRef; 2]) -> Option<Self> {
        for (side, block) in blocks.into_iter().enumerate() {
            let mut rest = block.ops();
            for ops in pieces.iter().map(|piece| piece.blocks[side].ops()) {
                let own = rest.split_off(..ops.len())?;
                same_ops(own, ops, &mut Default::default()).then_some(())?;
            }
            rest.is_empty().then_some(())?;
        }
        let distance = pieces.iter().map(|piece| piece.distance).sum();
        let approximated = pieces.iter().map(|piece| piece.approximated).sum();
        Some(Self { blocks: blocks.map(BlockRef::clone), distance, approximated })
    }

    /// The distance between two blocks, if they are the ones that it is about.
    pub(crate) fn distance_between(&self, blocks: [&BlockRef; 2]) -> Option<f64> {
        self.blocks.iter().zip(blocks).all(|(a, b)| a.id() == b.id()).then_some(self.distance)
    }
}
