//! Gathers the gates of a flat circuit into runs on one pair of qubits.

use qgibbs_circuit::ir::{Gate, Kind, Op, Qubit};

pub(super) enum Piece {
    /// Gates within two qubits, with nothing else on either in between.
    Run([Qubit; 2], Vec<Gate>),
    Single(Op),
}

/// The pieces of `ops` in an order that keeps their meaning. Of the three-qubit gates, only
/// Toffolis stay whole. With `join_open`, unbound Z⊗Z rotations that are spelt out become whole.
pub(super) fn gather(ops: &[Op], width: usize, join_open: bool) -> Vec<Piece> {
    let joins = join_open && ops.iter().any(|op| matches!(op, Op::Unbound(_)));
    let joined = joins.then(|| with_open_zz(ops, width));
    let mut runs = Runs { pieces: Vec::new(), open: vec![None; width] };
    for op in joined.as_deref().unwrap_or(ops) {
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

/// `ops` with each unbound Z rotation between two equal CX as the one Z⊗Z rotation that it is.
fn with_open_zz(ops: &[Op], width: usize) -> Vec<Op> {
    let mut kept: Vec<Option<Op>> = Vec::with_capacity(ops.len());
    // For each qubit, its last operation and the one before that.
    let mut recent = vec![[None::<usize>; 2]; width];
    for op in ops {
        if let (Op::Gate(gate @ Gate { kind: Kind::Cx, .. }), &[a, b]) = (op, op.own_qubits())
            && let [Some(middle), Some(first)] = recent[b as usize]
            && recent[a as usize][0] == Some(first)
            && matches!(&kept[first], Some(Op::Gate(earlier)) if earlier == gate)
            && let Some(Op::Unbound(turn)) = &kept[middle]
            && turn.kind() == Kind::Rz
        {
            kept[first] = Some(Op::rotation(Kind::Rzz, &[a, b], turn.angle.clone()));
            kept[middle] = None;
            continue;
        }
        op.for_each_nested(&mut |op| {
            for &qubit in op.own_qubits() {
                recent[qubit as usize] = [Some(kept.len()), recent[qubit as usize][0]];
            }
        });
        kept.push(Some(op.clone()));
    }
    kept.into_iter().flatten().collect()
}
