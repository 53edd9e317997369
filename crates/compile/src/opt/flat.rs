//! The flat list of gates that passes rewrite.

use std::ops::Neg;
use std::slice;

use qgibbs_circuit::ir::{Angle, Gate, Kind, Qubit};
use rustc_hash::FxHashMap;

use super::synth::Axis;

/// A multiple of a parameter below this is what rounding left of a sum.
const NOISE: f64 = 1e-14;

/// An angle, times the value of the unbound term number `term` if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Turn {
    pub(crate) angle: Angle,
    pub(crate) term: Option<u32>,
}

impl From<Angle> for Turn {
    fn from(angle: Angle) -> Self {
        Self { angle, term: None }
    }
}

impl Neg for Turn {
    type Output = Self;
    fn neg(self) -> Self {
        Self { angle: -self.angle, ..self }
    }
}

impl Turn {
    /// The rotation by this turn, up to a phase; `None` if it does nothing.
    #[inline]
    pub(crate) fn gate(self, axis: Axis, qubit: Qubit) -> Option<Flat> {
        match self.term {
            None => axis.gate(self.angle, qubit).map(Flat::Fixed),
            Some(_) if self.is_zero() => None,
            Some(term) => Some(Flat::Open { qubit, axis, factor: self.angle, term }),
        }
    }

    /// The sum, unless the two differ in their term.
    #[inline]
    pub(crate) fn plus(self, other: Self) -> Option<Self> {
        (self.term == other.term).then_some(Self { angle: self.angle + other.angle, ..self })
    }

    /// The number of quarter turns, if the rotation is a Clifford gate.
    #[inline]
    pub(crate) fn quarters(self) -> Option<u8> {
        match self.term {
            Some(_) => (self.angle.half_turns().abs() < NOISE).then_some(0),
            None => self.angle.eighths().filter(|eighths| eighths % 2 == 0).map(|even| even / 2),
        }
    }

    #[inline]
    pub(crate) fn is_zero(self) -> bool {
        self.quarters() == Some(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flat {
    Fixed(Gate),
    /// A rotation by a multiple of an unbound term. It has no matrix.
    Open {
        qubit: Qubit,
        axis: Axis,
        factor: Angle,
        term: u32,
    },
}

impl From<Gate> for Flat {
    fn from(gate: Gate) -> Self {
        Self::Fixed(gate)
    }
}

/// A one-qubit gate as e^(i·`phase`) times rotations about Pauli axes.
pub(crate) struct Rotations {
    pub(crate) phase: Angle,
    turns: [(Axis, Turn); 3],
    count: usize,
}

impl Rotations {
    #[inline]
    fn new<const N: usize>(phase: Angle, given: [(Axis, Turn); N]) -> Self {
        Self { phase, turns: std::array::from_fn(|slot| given[slot.min(N - 1)]), count: N }
    }

    /// Rz(`last`)·R(`turn`)·Rz(`first`). Around whole or half turns the outer two meet.
    fn around(phase: Angle, first: Angle, (axis, turn): (Axis, Angle), last: Angle) -> Self {
        let (z, middle) = (|angle: Angle| (Axis::Z, angle.into()), (axis, turn.into()));
        match turn.eighths() {
            Some(0) => Self::new(phase, [middle, z(last + first)]),
            Some(4) => Self::new(phase, [middle, z(last - first)]),
            _ => Self::new(phase, [z(first), middle, z(last)]),
        }
    }

    /// In the order in which they act.
    #[inline]
    pub(crate) fn turns(&self) -> &[(Axis, Turn)] {
        &self.turns[..self.count]
    }
}

impl Flat {
    #[inline]
    pub(crate) fn of(kind: Kind, qubits: &[Qubit]) -> Self {
        Gate::fixed(kind, qubits).into()
    }

    #[inline]
    pub(crate) fn cx(control: Qubit, target: Qubit) -> Self {
        Gate::cx(control, target).into()
    }

    #[inline]
    pub(crate) fn fixed(&self) -> Option<&Gate> {
        if let Self::Fixed(gate) = self { Some(gate) } else { None }
    }

    #[inline]
    pub(crate) fn is(&self, kind: Kind) -> bool {
        matches!(self, Self::Fixed(gate) if gate.kind == kind)
    }

    #[inline]
    pub(crate) fn qubits(&self) -> &[Qubit] {
        match self {
            Self::Fixed(gate) => gate.qubits(),
            Self::Open { qubit, .. } => slice::from_ref(qubit),
        }
    }

    #[inline]
    pub(crate) fn target(&self) -> Qubit {
        match self {
            Self::Fixed(gate) => gate.target(),
            Self::Open { qubit, .. } => *qubit,
        }
    }

    #[inline]
    pub(crate) fn mapped(mut self, mut rename: impl FnMut(Qubit) -> Qubit) -> Self {
        match &mut self {
            Self::Fixed(gate) => *gate = gate.mapped(rename),
            Self::Open { qubit, .. } => *qubit = rename(*qubit),
        }
        self
    }

    /// The axis and turn of a gate that is one rotation, up to a phase.
    #[inline]
    pub(crate) fn rotation(&self) -> Option<(Axis, Turn)> {
        match *self {
            Self::Fixed(ref gate) => Axis::of(gate).map(|(axis, angle)| (axis, angle.into())),
            Self::Open { axis, factor, term, .. } => {
                Some((axis, Turn { angle: factor, term: Some(term) }))
            }
        }
    }

    /// Takes apart a one-qubit gate.
    #[inline]
    pub(crate) fn rotations(&self) -> Rotations {
        use Kind::*;
        let (zero, right) = (Angle::ZERO, Angle::HALF_PI);
        let parts = self.fixed().map(|gate| (gate.kind, gate.angles()));
        match (self.rotation(), parts) {
            (Some(only), None | Some((Rx | Ry | Rz, _))) => Rotations::new(zero, [only]),
            (Some(only), _) => Rotations::new(only.1.angle * 0.5, [only]),
            (_, Some((H, _))) => {
                Rotations::new(right, [(Axis::Z, Angle::PI.into()), (Axis::Y, right.into())])
            }
            (_, Some((U, &[theta, phi, lambda]))) => {
                Rotations::around((phi + lambda) * 0.5, lambda, (Axis::Y, theta), phi)
            }
            (_, Some((Prx, &[theta, phi]))) => Rotations::around(zero, -phi, (Axis::X, theta), phi),
            (_, Some((Gpi, &[phi]))) => Rotations::around(right, -phi, (Axis::X, Angle::PI), phi),
            (_, Some((Gpi2, &[phi]))) => Rotations::around(zero, -phi, (Axis::X, right), phi),
            _ => unreachable!("{self:?} acts on several qubits"),
        }
    }

    /// The rotations of a CX or one-qubit gate that are no Clifford gates.
    #[inline]
    pub(crate) fn hard_rotations(&self) -> usize {
        if self.qubits().len() > 1 || self.is(Kind::H) {
            return 0;
        }
        self.rotations().turns().iter().filter(|(_, turn)| turn.quarters().is_none()).count()
    }

    /// The inverse of a CX or one-qubit gate.
    pub(crate) fn inverse(self) -> Self {
        match self {
            Self::Fixed(gate) => gate.inverse().expect("only an iSWAP has none").into(),
            Self::Open { qubit, axis, factor, term } => {
                Self::Open { qubit, axis, factor: -factor, term }
            }
        }
    }

    /// The two-qubit gates that it counts as.
    #[inline]
    pub(crate) fn two_qubit_gates(&self) -> usize {
        match self.fixed().map(|gate| gate.kind) {
            Some(Kind::Ccx) => 6,
            Some(kind) if kind.is_composite() => 3,
            _ => self.qubits().len() - 1,
        }
    }
}

/// One more than the highest qubit in use.
pub(crate) fn width(gates: &[Flat]) -> usize {
    gates.iter().flat_map(Flat::qubits).fold(0, |width, &qubit| width.max(qubit as usize + 1))
}

pub(crate) fn two_qubit_count(gates: &[Flat]) -> usize {
    gates.iter().map(Flat::two_qubit_gates).sum()
}

/// The gates as CX and one-qubit gates, apart from those of the kind to `keep`.
pub(crate) fn lower(gates: &[Flat], keep: Option<Kind>) -> Vec<Flat> {
    let mut lowered = Vec::with_capacity(gates.len());
    for gate in gates {
        match gate.fixed().filter(|gate| Some(gate.kind) != keep).and_then(Gate::definition) {
            Some(parts) => lowered.extend(parts.into_iter().map(Flat::Fixed)),
            None => lowered.push(*gate),
        }
    }
    lowered
}

/// The gates with their qubits numbered from 0, so that a pass's tables stay small, and the qubit
/// that each number stands for.
pub(crate) fn compacted(gates: impl Iterator<Item = Flat>) -> (Vec<Flat>, Vec<Qubit>) {
    let (mut numbers, mut used) = (FxHashMap::default(), Vec::new());
    let mut number = |qubit: Qubit| {
        *numbers.entry(qubit).or_insert_with(|| {
            used.push(qubit);
            used.len() as Qubit - 1
        })
    };
    (gates.map(|gate| gate.mapped(&mut number)).collect(), used)
}
