//! The qubits or bits that a name stands for.

use std::rc::Rc;

use super::fault::{Located, refuse};
use crate::ir::WIDEST_NUMBER;

/// Qubits or bits, by number.
#[derive(Clone)]
pub(super) enum Wires {
    /// Unlike a register of one, this pairs with every member of a register.
    One(u32),
    Span {
        start: u32,
        size: u32,
    },
    List(Rc<[u32]>),
}

impl Wires {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Span { size, .. } => *size as usize,
            Self::List(list) => list.len(),
        }
    }

    /// Whether these are more bits than a number holds.
    pub(super) fn is_too_wide(&self) -> bool {
        self.len() > WIDEST_NUMBER
    }

    /// The first wire, as one that is no register.
    pub(super) fn lone(&self) -> Self {
        Self::One(self.nth(0))
    }

    /// The wire for round `round` of a statement on whole registers.
    #[inline]
    pub(super) fn nth(&self, round: usize) -> u32 {
        match self {
            Self::One(wire) => *wire,
            Self::Span { start, .. } => start + round as u32,
            Self::List(list) => list[round],
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        (0..self.len()).map(|round| self.nth(round))
    }

    /// A negative index counts from the end.
    #[inline]
    pub(super) fn at<'a>(&self, index: i128, at: &'a str) -> Located<'a, u32> {
        let size = self.len() as i128;
        if !(-size..size).contains(&index) {
            refuse!(at, "index {index} is out of range for `{at}`, of size {size}");
        }
        Ok(self.nth(if index < 0 { index + size } else { index } as usize))
    }
}
