//! The gate set: shapes, inverses and definitions in CX and one-qubit gates.

use std::sync::LazyLock;

use super::Angle;

/// A qubit's position within the block that uses it.
pub type Qubit = u32;

/// What a gate does. Controls come first and the target last. σ(φ) is cos φ·X + sin φ·Y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    X,
    Y,
    Z,
    H,
    S,
    Sdg,
    T,
    Tdg,
    Sx,
    Sxdg,
    Rx,
    Ry,
    Rz,
    /// diag(1, e^{iλ}).
    Phase,
    /// Qiskit's U(θ, φ, λ).
    U,
    Cx,
    Cz,
    Swap,
    Ccx,
    /// A Toffoli on (a, b, target) that also negates |a=1, b=0, target=1⟩; its own inverse.
    /// It takes 3 CX, and `b` controls the outer two.
    Margolus,
    /// A `Margolus` whose target is promised to start at 0, where it equals a Toffoli.
    And,
    /// A `Margolus` whose target is promised to end at 0.
    Unand,
    /// exp(−iθσ(φ)/2), with angles (θ, φ).
    Prx,
    /// σ(φ).
    Gpi,
    /// exp(−iπσ(φ)/4).
    Gpi2,
    /// IBM's echoed cross-resonance gate.
    Ecr,
    ISwap,
    /// exp(−iθ Z⊗Z/2), as a device's own gate.
    Rzz,
    /// exp(−iθ σ(a)⊗σ(b)/2), with angles (a, b, θ).
    Ms,
}

impl Kind {
    pub const ALL: [Self; 29] = {
        use Kind::*;
        [
            X, Y, Z, H, S, Sdg, T, Tdg, Sx, Sxdg, Rx, Ry, Rz, Phase, U, Cx, Cz, Swap, Ccx,
            Margolus, And, Unand, Prx, Gpi, Gpi2, Ecr, ISwap, Rzz, Ms,
        ]
    };

    pub const fn arity(self) -> usize {
        use Kind::*;
        match self {
            Ccx | Margolus | And | Unand => 3,
            Cx | Cz | Swap | Ecr | ISwap | Rzz | Ms => 2,
            _ => 1,
        }
    }

    pub const fn angle_count(self) -> usize {
        use Kind::*;
        match self {
            U | Ms => 3,
            Prx => 2,
            Rx | Ry | Rz | Phase | Gpi | Gpi2 | Rzz => 1,
            _ => 0,
        }
    }

    /// Whether no device runs this gate, so that it is counted as its definition.
    pub const fn is_composite(self) -> bool {
        self.arity() == 3 || matches!(self, Self::Swap)
    }
}

/// One gate. Unused qubit and angle slots are zero, so `==` compares meanings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    pub kind: Kind,
    qubits: [Qubit; 3],
    angles: [Angle; 3],
}

impl Gate {
    /// Panics unless `qubits` and `angles` have the lengths that `kind` takes.
    #[inline]
    pub fn new(kind: Kind, qubits: &[Qubit], angles: &[Angle]) -> Self {
        let mut gate = Self { kind, qubits: [0; 3], angles: [Angle::ZERO; 3] };
        gate.qubits[..kind.arity()].copy_from_slice(qubits);
        gate.angles[..kind.angle_count()].copy_from_slice(angles);
        gate
    }

    /// A gate without angles.
    #[inline]
    pub fn fixed(kind: Kind, qubits: &[Qubit]) -> Self {
        Self::new(kind, qubits, &[])
    }

    /// A one-qubit gate with one angle.
    #[inline]
    pub fn rotation(kind: Kind, angle: Angle, qubit: Qubit) -> Self {
        Self::new(kind, &[qubit], &[angle])
    }

    #[inline]
    pub fn cx(control: Qubit, target: Qubit) -> Self {
        Self::fixed(Kind::Cx, &[control, target])
    }

    #[inline]
    pub fn qubits(&self) -> &[Qubit] {
        &self.qubits[..self.kind.arity()]
    }

    #[inline]
    pub fn angles(&self) -> &[Angle] {
        &self.angles[..self.kind.angle_count()]
    }

    /// The last qubit.
    #[inline]
    pub fn target(&self) -> Qubit {
        self.qubits[self.kind.arity() - 1]
    }

    /// The same gate with each qubit renamed.
    #[inline]
    pub fn mapped(mut self, mut rename: impl FnMut(Qubit) -> Qubit) -> Self {
        for qubit in &mut self.qubits[..self.kind.arity()] {
            *qubit = rename(*qubit);
        }
        self
    }

    /// The exact inverse. Only `ISwap` has none in the gate set: see [`Gate::for_each_inverse`].
    #[inline]
    pub fn inverse(mut self) -> Option<Self> {
        use Kind::*;
        let [a, b, c] = self.angles;
        match self.kind {
            X | Y | Z | H | Cx | Cz | Swap | Ccx | Margolus | Gpi | Ecr => {}
            S => self.kind = Sdg,
            Sdg => self.kind = S,
            T => self.kind = Tdg,
            Tdg => self.kind = T,
            Sx => self.kind = Sxdg,
            Sxdg => self.kind = Sx,
            And => self.kind = Unand,
            Unand => self.kind = And,
            Rx | Ry | Rz | Phase | Prx | Rzz => self.angles[0] = -a,
            U => self.angles = [-a, -c, -b],
            Gpi2 => self.angles[0] = (a + Angle::PI).wrapped(),
            Ms => self.angles[0] = (a + Angle::PI).wrapped(),
            ISwap => return None,
        }
        Some(self)
    }

    /// Emits gates that undo this one.
    #[inline]
    pub fn for_each_inverse(self, mut emit: impl FnMut(Self)) {
        match self.inverse() {
            Some(inverse) => emit(inverse),
            None => {
                let z = Self::fixed(Kind::Z, &self.qubits[..1]);
                [z, self, z].into_iter().for_each(emit);
            }
        }
    }

    /// Visits the gates that this one is counted as: itself, or if it is composite its definition.
    #[inline]
    pub fn for_each_counted(self, mut visit: impl FnMut(Self)) {
        static DEFINITIONS: LazyLock<[Vec<Gate>; 3]> = LazyLock::new(|| {
            [Kind::Swap, Kind::Ccx, Kind::Margolus].map(|kind| {
                Gate::fixed(kind, &[0, 1, 2][..kind.arity()]).definition().unwrap_or_default()
            })
        });
        let parts = match self.kind {
            Kind::Swap => &DEFINITIONS[0],
            Kind::Ccx => &DEFINITIONS[1],
            Kind::Margolus | Kind::And | Kind::Unand => &DEFINITIONS[2],
            _ => return visit(self),
        };
        parts.iter().for_each(|part| visit(part.mapped(|slot| self.qubits[slot as usize])));
    }

    /// The gate in CX and one-qubit gates, phase included; `None` if it is one already.
    pub fn definition(&self) -> Option<Vec<Self>> {
        use Kind::*;
        let [a, b, c] = self.qubits;
        let on = |kind, qubit| Self::fixed(kind, &[qubit]);
        let (cx, turn) = (Self::cx, Self::rotation);
        Some(match self.kind {
            Cz => vec![on(H, b), cx(a, b), on(H, b)],
            Swap => vec![cx(a, b), cx(b, a), cx(a, b)],
            Ccx => vec![
                on(H, c),
                cx(b, c),
                on(Tdg, c),
                cx(a, c),
                on(T, c),
                cx(b, c),
                on(Tdg, c),
                cx(a, c),
                on(T, b),
                on(T, c),
                on(H, c),
                cx(a, b),
                on(T, a),
                on(Tdg, b),
                cx(a, b),
            ],
            Margolus | And | Unand => {
                let (up, down) = (turn(Ry, Angle::QUARTER_PI, c), turn(Ry, -Angle::QUARTER_PI, c));
                vec![up, cx(b, c), up, cx(a, c), down, cx(b, c), down]
            }
            Ecr => vec![turn(Rz, Angle::HALF_PI, a), on(Sx, b), cx(a, b), on(X, a)],
            ISwap => vec![on(S, a), on(S, b), on(H, a), cx(a, b), cx(b, a), on(H, b)],
            Rzz => vec![cx(a, b), turn(Rz, self.angles[0], b), cx(a, b)],
            Ms => {
                let [first, second, theta] = self.angles;
                vec![
                    turn(Rz, -first, a),
                    turn(Rz, -second, b),
                    cx(a, b),
                    turn(Rx, theta, a),
                    cx(a, b),
                    turn(Rz, first, a),
                    turn(Rz, second, b),
                ]
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::model::{same, unitary};
    use super::*;

    fn samples() -> impl Iterator<Item = Gate> {
        let angles = [0.3, -1.1, 0.7].map(Angle::from_radians);
        Kind::ALL.into_iter().map(move |kind| {
            Gate::new(kind, &[2, 0, 1][..kind.arity()], &angles[..kind.angle_count()])
        })
    }

    #[test]
    fn gates_stay_small() {
        assert_eq!(size_of::<Gate>(), 40);
    }

    #[test]
    fn definitions_match_matrices() {
        for gate in samples() {
            if let Some(definition) = gate.definition() {
                assert!(same(&unitary(3, &[gate]), &unitary(3, &definition)), "{gate:?}");
            }
        }
    }

    #[test]
    fn inverses_undo_gates() {
        for gate in samples() {
            let mut gates = vec![gate];
            gate.for_each_inverse(|inverse| gates.push(inverse));
            assert!(same(&unitary(3, &gates), &unitary(3, &[])), "{gate:?}");
        }
    }
}
