//! Gathers the gates of a flat circuit into runs on one pair of qubits, and prices such runs.

use std::f64::consts::FRAC_PI_4;

use crate::backend::device::Entangler;
use crate::circuit::ir::{Gate, Kind, Op, Qubit};

pub(super) enum Piece {
    /// Gates within two qubits, with nothing else on either in between.
    Run([Qubit; 2], Vec<Gate>),
    Single(Op),
}

/// The pieces of `ops` in an order that keeps their meaning. Of the three-qubit gates, only
/// Toffolis stay whole.
pub(super) fn gather(ops: &[Op], width: usize) -> Vec<Piece> {
    let mut runs = Runs { pieces: Vec::new(), open: vec![None; width] };
    for op in ops {
        match op {
            Op::Gate(gate) if gate.kind.arity() == 3 && gate.kind != Kind::Ccx => {
                gate.definition().into_iter().flatten().for_each(|gate| runs.push(gate.into()));
            }
            _ => runs.push(op.clone()),
        }
    }
    runs.pieces
}

struct Runs {
    pieces: Vec<Piece>,
    /// For each qubit, the run that its last operation belongs to.
    open: Vec<Option<usize>>,
}

impl Runs {
    fn push(&mut self, op: Op) {
        if let Op::Gate(gate) = op {
            let run = self.open[gate.target() as usize];
            if gate.qubits().iter().all(|&qubit| self.open[qubit as usize] == run)
                && let Some(Piece::Run(_, gates)) = run.map(|run| &mut self.pieces[run])
            {
                return gates.push(gate);
            }
            if let &[a, b] = gate.qubits() {
                [a, b].iter().for_each(|&q| self.open[q as usize] = Some(self.pieces.len()));
                return self.pieces.push(Piece::Run([a, b], vec![gate]));
            }
        }
        op.for_each_nested(&mut |op| {
            op.own_qubits().iter().for_each(|&qubit| self.open[qubit as usize] = None);
        });
        self.pieces.push(Piece::Single(op));
    }
}

/// The Weyl coordinates, up to sign and order, of the same interaction followed by a swap.
pub(super) fn mirrored(coordinates: [f64; 3]) -> [f64; 3] {
    coordinates.map(|value| FRAC_PI_4 - value.abs())
}

/// How many of a device's two-qubit gates an interaction takes.
pub(super) fn price(coordinates: [f64; 3], entangler: Entangler) -> i32 {
    let axes = coordinates.iter().filter(|&&value| value != 0.0).count() as i32;
    let is_cz = axes == 1 && coordinates.iter().any(|value| value.abs() == FRAC_PI_4);
    match entangler {
        Entangler::Ms | Entangler::Zz => axes,
        Entangler::ISwap if price(mirrored(coordinates), Entangler::Cz) == 1 => 1,
        _ if is_cz && entangler.is_like_cz() => 1,
        _ if axes == 1 => 2,
        _ => axes,
    }
}
