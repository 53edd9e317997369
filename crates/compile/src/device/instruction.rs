//! The one-qubit instructions that may differ from one qubit of a device to the next.

use qgibbs_circuit::ir::Kind;
use serde::{Deserialize, Serialize};

/// The gates go by Qiskit's names, and are for IBM's gate sets. Other vendors' are the same on every qubit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Instruction {
    Rz,
    Sx,
    X,
    /// By any angle, as IBM's fractional gate is.
    Rx,
    Ry,
    /// A rotation about any axis of the equator.
    R,
    U,
    Measure,
    Reset,
    Delay,
}

impl Instruction {
    /// The gates that a qubit has only where its device says so.
    pub(super) const OPTIONAL: [(Self, Kind); 4] =
        [(Self::Rx, Kind::Rx), (Self::Ry, Kind::Ry), (Self::R, Kind::Prx), (Self::U, Kind::U)];

    pub(super) fn is_gate(self) -> bool {
        self <= Self::U
    }
}

/// The gates of which a qubit's one-qubit gates are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// `rz`, and quarter turns or any turns about X.
    Zx,
    Zy,
    Xy,
    /// Any turns about any axis of the equator, with `rz` and without.
    Zr,
    R,
    /// IonQ's quarter and half turns about any axis of the equator.
    Gpi,
    U,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Instructions(u16);

impl Instructions {
    /// All but [`Instruction::OPTIONAL`].
    pub(super) const USUAL: Self = Self(!(0b1111 << Instruction::Rx as u16));

    pub(super) fn contains(self, instruction: Instruction) -> bool {
        self.0 >> instruction as u16 & 1 == 1
    }

    pub(super) fn set(&mut self, instruction: Instruction, is_offered: bool) {
        self.0 = self.0 & !(1 << instruction as u16) | u16::from(is_offered) << instruction as u16;
    }

    /// `None` unless they make every one-qubit gate.
    pub(super) fn basis(self) -> Option<Basis> {
        use Instruction::*;
        let bases: [(&[Instruction], Basis); 7] = [
            (&[Rz, Sx], Basis::Zx),
            (&[Rz, Rx], Basis::Zx),
            (&[Rz, R], Basis::Zr),
            (&[Rz, Ry], Basis::Zy),
            (&[U], Basis::U),
            (&[R], Basis::R),
            (&[Rx, Ry], Basis::Xy),
        ];
        let is_offered = |needed: &[Instruction]| needed.iter().all(|&each| self.contains(each));
        bases.into_iter().find(|(needed, _)| is_offered(needed)).map(|(_, basis)| basis)
    }
}
