//! The one-qubit instructions that may differ from one qubit of a device to the next.

use serde::{Deserialize, Serialize};

/// The pulses are those of IBM's gate sets. Other vendors' are the same on every qubit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Instruction {
    Rz,
    Sx,
    X,
    /// IBM's fractional gate, which takes any angle.
    Rx,
    Measure,
    Reset,
    Delay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Instructions(u8);

impl Instructions {
    /// All but `rx`, which a user must ask IBM for.
    pub(super) const USUAL: Self = Self(!(1 << Instruction::Rx as u8));

    pub(super) fn contains(self, instruction: Instruction) -> bool {
        self.0 >> instruction as u8 & 1 == 1
    }

    pub(super) fn set(&mut self, instruction: Instruction, is_offered: bool) {
        self.0 = self.0 & !(1 << instruction as u8) | u8::from(is_offered) << instruction as u8;
    }

    /// Whether they make every one-qubit gate.
    pub(super) fn are_universal(self) -> bool {
        use Instruction::*;
        self.contains(Rz) && (self.contains(Sx) || self.contains(Rx))
    }
}
