//! Writes one-qubit gates in the gates that each qubit has.

use qgibbs_circuit::ir::{Angle, Expression, Gate, Kind, Matrix2, Op, Qubit, multiply};

use super::dag::{HADAMARD, z_rotation};
use super::residue::Residue;
use crate::device::{Basis, Device, Instruction, Vendor};
use crate::opt::synth::{Euler, IDENTITY};

pub(super) struct Writer<'a> {
    pub(super) device: &'a Device,
    /// For each qubit, the one-qubit gates not yet written.
    pub(super) pending: Vec<Matrix2>,
    pub(super) ops: Vec<Op>,
    pub(super) residue: Residue,
}

impl Writer<'_> {
    pub(super) fn local(&mut self, qubit: Qubit, matrix: &Matrix2) {
        self.pending[qubit as usize] = multiply(matrix, &self.pending[qubit as usize]);
    }

    pub(super) fn fixed(&mut self, kind: Kind, qubit: Qubit) {
        self.turn(Gate::fixed(kind, &[qubit]));
    }

    fn turn(&mut self, gate: Gate) {
        self.local(gate.target(), &gate.matrix2().expect("it acts on one qubit"));
    }

    pub(super) fn write(&mut self, kind: Kind, qubits: &[Qubit], angles: &[Angle]) {
        self.ops.push(Gate::new(kind, qubits, angles).into());
    }

    /// A Z rotation by an expression, which takes in as much of the pending gates as it can. `next`
    /// is the matrix that follows it, if one does.
    pub(super) fn open_z(&mut self, qubit: Qubit, angle: Expression, next: Option<&Matrix2>) {
        let quarter =
            |matrix: &Matrix2| Some(Euler::of(matrix)).filter(|e| e.theta.eighths() == Some(2));
        let takes_rx =
            self.device.site(qubit).offers(Instruction::Rx) && !self.device.rx_is_bounded;
        let sides = next.filter(|_| takes_rx).and_then(quarter).and_then(|after| {
            Some([quarter(&self.pending[qubit as usize])?.phi, (after.lambda + Angle::PI).tidied()])
        });
        // Between two quarter turns it is one pulse about X in place of two.
        if let Some([before, after]) = sides {
            self.turn(Gate::rotation(Kind::Rz, -before, qubit));
            self.open_in_frame(Kind::Rx, qubit, angle + (before + after), Kind::H);
            return self.turn(Gate::rotation(Kind::Rz, -after, qubit));
        }
        let (kind, angle) = match self.device.basis(qubit) {
            Basis::Xy => return self.open_in_frame(Kind::Ry, qubit, angle, Kind::Sx),
            Basis::U => return self.open_in_frame(Kind::U, qubit, angle, Kind::Sx),
            // Any matrix is one pulse and then a turn about X, which the open one takes in.
            Basis::R => {
                let [[a, b], [c, d]] = multiply(&HADAMARD, &self.pending[qubit as usize]);
                let phase = (a * d - b * c).sqrt();
                let turn =
                    Angle::from_radians(2.0 * (-(a / phase).im).atan2((c / phase).re)).tidied();
                self.turn(Gate::rotation(Kind::Rz, -turn, qubit));
                return self.open_in_frame(Kind::Prx, qubit, angle + turn, Kind::H);
            }
            // Half turns about two axes of the equator.
            Basis::Gpi => {
                self.fixed(Kind::X, qubit);
                (Kind::Gpi, (angle + -self.absorbed_turn(qubit)) * 0.5)
            }
            Basis::Zx | Basis::Zy | Basis::Zr => (Kind::Rz, angle + self.absorbed_turn(qubit)),
        };
        self.ops.push(Op::rotation(kind, &[qubit], angle));
        self.pending[qubit as usize] = IDENTITY;
    }

    /// A Z rotation as one of `kind`, whose axis the gate `frame` takes to Z.
    fn open_in_frame(&mut self, kind: Kind, qubit: Qubit, angle: Expression, frame: Kind) {
        let frame = Gate::fixed(frame, &[qubit]);
        self.turn(frame.inverse().expect("a frame has an inverse"));
        self.flush(qubit);
        self.ops.push(Op::rotation(kind, &[qubit], angle));
        self.turn(frame);
    }

    /// Writes the pulses of `qubit`, and returns the `Rz` that the next gate must take in.
    fn absorbed_turn(&mut self, qubit: Qubit) -> Angle {
        let rest = self.pulses(qubit);
        self.residue.turn(rest * 0.5);
        rest
    }

    /// Writes the pending gates of `qubit` but for a last Z rotation, which stays pending and is
    /// returned: it passes through diagonal gates for nothing.
    pub(super) fn pulses(&mut self, qubit: Qubit) -> Angle {
        let Euler { theta, phi, lambda } = Euler::of(&self.pending[qubit as usize]);
        // The matrix is a turn by θ about this axis of the equator, and then Rz(φ + λ).
        let (axis, mut frame) = (Angle::HALF_PI - lambda, Angle::ZERO);
        let (basis, from) = (self.device.basis(qubit), self.ops.len());
        let is_free = matches!(basis, Basis::R | Basis::Zr);
        match theta.eighths() {
            Some(0) => {}
            _ if basis == Basis::U => {
                self.write(Kind::U, &[qubit], &[theta, phi, lambda]);
                frame = -(phi + lambda);
            }
            _ if basis == Basis::Xy => {
                self.about_x_and_y(qubit, self.pending[qubit as usize]);
                frame = -(phi + lambda);
            }
            _ if basis == Basis::Zy => {
                self.rz(qubit, lambda);
                self.write(Kind::Ry, &[qubit], &[theta]);
                frame = -lambda;
            }
            // A half turn takes in the Z rotation, which moves its axis half as far.
            Some(4) if is_free || basis == Basis::Gpi => {
                let axis = (axis + (phi + lambda) * 0.5).tidied();
                match is_free {
                    true => self.write(Kind::Prx, &[qubit], &[Angle::PI, axis]),
                    false => self.write(Kind::Gpi, &[qubit], &[axis]),
                }
                frame = -(phi + lambda);
            }
            _ if is_free => self.write(Kind::Prx, &[qubit], &[theta, axis.tidied()]),
            Some(2) => frame = self.pulse(qubit, Angle::HALF_PI, -axis) + axis,
            Some(4) => frame = self.pulse(qubit, Angle::PI, Angle::ZERO) + axis * 2.0,
            _ if self.device.site(qubit).offers(Instruction::Rx) => {
                frame = self.pulse(qubit, theta, -axis) + axis;
            }
            _ => {
                frame = self.pulse(qubit, Angle::HALF_PI, Angle::HALF_PI - axis);
                frame = self.pulse(qubit, Angle::HALF_PI, frame + theta + Angle::PI);
                frame = frame + Angle::HALF_PI + axis;
            }
        }
        let rest = (frame + phi + lambda).tidied();
        self.settle(qubit, from, z_rotation(rest));
        rest
    }

    /// Takes the gates from position `from` on, and then `left`, for what was pending on `qubit`.
    fn settle(&mut self, qubit: Qubit, from: usize, left: Matrix2) {
        let matrix = |op: &Op| if let Op::Gate(gate) = op { gate.matrix2() } else { None };
        let written = self.ops[from..].iter().filter_map(matrix);
        let made = written.rev().fold(left, |after, before| multiply(&after, &before));
        let meant = std::mem::replace(&mut self.pending[qubit as usize], left);
        self.residue.replace(&meant, &made);
    }

    /// Performs Rz(`frame`) and then Rx(`turn`), and returns the Z rotation still owed.
    fn pulse(&mut self, qubit: Qubit, turn: Angle, frame: Angle) -> Angle {
        let (vendor, half) = (self.device.gates.vendor(), turn == Angle::HALF_PI);
        if vendor == Vendor::Ionq {
            self.write(if half { Kind::Gpi2 } else { Kind::Gpi }, &[qubit], &[(-frame).tidied()]);
            return frame;
        }
        self.rz(qubit, frame);
        let has = |instruction| self.device.site(qubit).offers(instruction);
        match vendor {
            Vendor::Ibm if half && has(Instruction::Sx) => self.write(Kind::Sx, &[qubit], &[]),
            Vendor::Ibm if turn == Angle::PI && has(Instruction::X) => {
                self.write(Kind::X, &[qubit], &[])
            }
            Vendor::Ibm if !has(Instruction::Rx) => {
                (0..2).for_each(|_| self.write(Kind::Sx, &[qubit], &[]))
            }
            _ => self.write(Kind::Rx, &[qubit], &[turn]),
        }
        Angle::ZERO
    }

    /// Hadamards exchange Z and X and negate Y, so Euler's angles between two are those about X and Y.
    fn about_x_and_y(&mut self, qubit: Qubit, matrix: Matrix2) {
        let Euler { theta, phi, lambda } =
            Euler::of(&multiply(&HADAMARD, &multiply(&matrix, &HADAMARD)));
        for (kind, angle) in [(Kind::Rx, lambda), (Kind::Ry, -theta), (Kind::Rx, phi)] {
            if !angle.is_zero() {
                self.write(kind, &[qubit], &[angle]);
            }
        }
    }

    fn rz(&mut self, qubit: Qubit, angle: Angle) {
        // Without a Z gate, two half turns about different axes make one.
        let axes = [Angle::ZERO, angle.tidied() * 0.5];
        match self.device.basis(qubit) {
            _ if angle.is_zero() => {}
            Basis::U => self.write(Kind::U, &[qubit], &[Angle::ZERO, Angle::ZERO, angle.tidied()]),
            Basis::Xy => self.about_x_and_y(qubit, z_rotation(angle)),
            Basis::R => axes.iter().for_each(|&a| self.write(Kind::Prx, &[qubit], &[Angle::PI, a])),
            Basis::Gpi => axes.iter().for_each(|&axis| self.write(Kind::Gpi, &[qubit], &[axis])),
            _ => self.write(Kind::Rz, &[qubit], &[angle.tidied()]),
        }
    }

    pub(super) fn flush(&mut self, qubit: Qubit) {
        if self.pending[qubit as usize] == IDENTITY {
            return;
        }
        let (rest, from) = (self.pulses(qubit), self.ops.len());
        self.rz(qubit, rest);
        self.settle(qubit, from, IDENTITY);
    }
}
