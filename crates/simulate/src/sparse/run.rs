//! A run of gates on one target, which is one 2×2 matrix for each value of its controls.

use num_complex::Complex64;
use qgibbs_circuit::ir::{Gate, Kind, Matrix2, Qubit, multiply};

use super::keys::{Numbering, bit};

const ONE: Complex64 = Complex64::ONE;
const ZERO: Complex64 = Complex64::ZERO;
pub const IDENTITY: Matrix2 = [[ONE, ZERO], [ZERO, ONE]];

/// Controls are positions in [`Run::controls`].
#[derive(Clone, Copy, Debug)]
enum Step {
    Turn(Matrix2),
    /// X under both controls, which are the same for a CX.
    Flip(usize, usize),
    Sign(usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    pub(super) controls: Vec<Qubit>,
    steps: Vec<Step>,
    /// Whether it has been found to branch, whatever one-qubit gate follows it.
    pub(super) branches: bool,
}

/// An operation that has been put off.
pub enum Pending {
    Turn(Qubit, Matrix2),
    Gate(Gate),
}

impl Run {
    pub(super) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(super) fn turn(&mut self, matrix: Matrix2) {
        self.steps.push(Step::Turn(matrix));
    }

    /// Adds a CZ, CX or Toffoli with these `controls`.
    pub(super) fn controlled(&mut self, kind: Kind, controls: &[Qubit]) {
        let [a, b] = [controls[0], controls[controls.len() - 1]].map(|control| {
            self.controls.iter().position(|&known| known == control).unwrap_or_else(|| {
                self.controls.push(control);
                self.controls.len() - 1
            })
        });
        self.branches = false;
        self.steps.push(if kind == Kind::Cz { Step::Sign(a) } else { Step::Flip(a, b) });
    }

    pub(super) fn operations(&self, target: Qubit) -> impl Iterator<Item = Pending> {
        let controls = &self.controls;
        self.steps.iter().map(move |step| match *step {
            Step::Turn(matrix) => Pending::Turn(target, matrix),
            Step::Flip(a, b) if a == b => Pending::Gate(Gate::cx(controls[a], target)),
            Step::Flip(a, b) => {
                Pending::Gate(Gate::fixed(Kind::Ccx, &[controls[a], controls[b], target]))
            }
            Step::Sign(a) => Pending::Gate(Gate::fixed(Kind::Cz, &[controls[a], target])),
        })
    }

    /// The run's matrix for each of `patterns`, which are values of its controls.
    pub(super) fn matrices(&self, patterns: &Numbering) -> Vec<Matrix2> {
        let mut matrices = vec![IDENTITY; patterns.len()];
        let mut steps = &self.steps[..];
        while !steps.is_empty() {
            let (length, axis) = [Axis::Y, Axis::Z]
                .map(|axis| (steps.iter().take_while(|step| axis.admits(step)).count(), axis))
                .into_iter()
                .fold((0, Axis::Y), |best, next| if next.0 > best.0 { next } else { best });
            let (stretch, rest) = steps.split_at(length.max(1));
            let controls = self.controls.len();
            let tabulate = length >= 8
                && controls < 24
                && (controls << controls) < 2 * length * patterns.len();
            let table = tabulate.then(|| Multiplexer::new(stretch, axis, controls));
            for (number, matrix) in matrices.iter_mut().enumerate() {
                let pattern = patterns.key(number);
                match &table {
                    Some(table) => *matrix = multiply(&table.matrix(pattern[0] as usize), matrix),
                    None => stretch.iter().for_each(|step| step.apply(pattern, matrix)),
                }
            }
            steps = rest;
        }
        matrices
    }
}

impl Step {
    #[inline]
    fn apply(&self, pattern: &[u64], matrix: &mut Matrix2) {
        match *self {
            Self::Turn(ref turn) => *matrix = multiply(turn, matrix),
            Self::Flip(a, b) if bit(pattern, a) && bit(pattern, b) => matrix.swap(0, 1),
            Self::Sign(a) if bit(pattern, a) => matrix[1] = matrix[1].map(|entry| -entry),
            _ => {}
        }
    }
}

/// An axis of rotation that X reverses.
#[derive(Clone, Copy)]
enum Axis {
    Y,
    Z,
}

impl Axis {
    fn admits(self, step: &Step) -> bool {
        match (step, self) {
            (Step::Turn([[a, b], [c, d]]), Self::Y) => a == d && *b == -c,
            (Step::Turn([[_, b], [c, _]]), Self::Z) => *b == ZERO && *c == ZERO,
            (Step::Flip(a, b), _) => a == b,
            (Step::Sign(_), _) => false,
        }
    }
}

/// Rotations about one axis between CX gates. They commute, and a CX only swaps the eigenvalues
/// of those after it, so a Walsh–Hadamard transform multiplies them out for all patterns at once.
struct Multiplexer {
    axis: Axis,
    eigenvalues: Vec<[Complex64; 2]>,
    /// The controls whose parity flips the target in the end.
    flips: usize,
}

impl Multiplexer {
    fn new(steps: &[Step], axis: Axis, controls: usize) -> Self {
        let times = |a: [Complex64; 2], b: [Complex64; 2]| [a[0] * b[0], a[1] * b[1]];
        let (mut eigenvalues, mut flips) = (vec![[ONE; 2]; 1 << controls], 0);
        for step in steps {
            match *step {
                Step::Turn([[a, _], [c, d]]) => {
                    let turn = match axis {
                        Axis::Y => [a - Complex64::I * c, a + Complex64::I * c],
                        Axis::Z => [a, d],
                    };
                    eigenvalues[flips] = times(eigenvalues[flips], turn);
                }
                Step::Flip(control, _) | Step::Sign(control) => flips ^= 1 << control,
            }
        }
        for control in 0..controls {
            for halves in eigenvalues.chunks_exact_mut(2 << control) {
                let (zeros, ones) = halves.split_at_mut(1 << control);
                for (zero, one) in zeros.iter_mut().zip(ones) {
                    (*zero, *one) = (times(*zero, *one), times(*zero, [one[1], one[0]]));
                }
            }
        }
        Self { axis, eigenvalues, flips }
    }

    fn matrix(&self, pattern: usize) -> Matrix2 {
        let [first, second] = self.eigenvalues[pattern];
        let mut matrix = match self.axis {
            Axis::Y => {
                let (cos, sin) = ((first + second) / 2.0, Complex64::I * (first - second) / 2.0);
                [[cos, -sin], [sin, cos]]
            }
            Axis::Z => [[first, ZERO], [ZERO, second]],
        };
        if (pattern & self.flips).count_ones() % 2 == 1 {
            matrix.swap(0, 1);
        }
        matrix
    }
}
