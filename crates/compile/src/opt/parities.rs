//! Writes multi-controlled gates as a phase on each parity of their qubits. One such gate takes
//! 2ⁿ − 2 CX, but any number of them on the same qubits fold into as many.

use qgibbs_circuit::controls::{gray_rz, within};
use qgibbs_circuit::ir::{Angle, BlockRef, Controlled, Gate, Kind, Op, Program, Qubit, Role};
use rustc_hash::FxHashMap;

use super::inline::relink;

/// Narrower gates are built this way already, and wider ones have too many parities.
const WIDTHS: std::ops::RangeInclusive<u32> = 4..=9;

/// `None` if the program has no such gate.
pub(crate) fn as_parities(program: &Program) -> Option<Program> {
    let (mut done, mut has_any) = (FxHashMap::<u64, BlockRef>::default(), false);
    for block in program.blocks() {
        let ops = match block.role() {
            Role::MultiControlled(action) if WIDTHS.contains(&block.width()) => {
                has_any = true;
                let mut ops = spelt_out(action, &Vec::from_iter(0..block.width()));
                ops.push(Op::phase(-block.phase().clone()));
                ops
            }
            _ => relink(block.ops().to_vec(), &done),
        };
        done.insert(block.id(), block.with_ops(ops));
    }
    has_any.then(|| program.with_main(done[&program.main.id()].clone()))
}

fn spelt_out(action: Controlled, qubits: &[Qubit]) -> Vec<Op> {
    let last = qubits.len() - 1;
    let rz = |at: usize, angle: Angle| gray_rz(&qubits[..at], qubits[at], &angle.into());
    let phase = |angle: Angle| {
        let turns = (0..=last).flat_map(|at| rz(at, angle * 0.5f64.powi((last - at) as i32)));
        turns.chain([Op::phase(angle * 0.5f64.powi(qubits.len() as i32))]).collect()
    };
    match action {
        Controlled::X => {
            within(vec![Gate::fixed(Kind::H, &[qubits[last]]).into()], phase(Angle::PI))
        }
        Controlled::Phase(angle) => phase(angle),
        Controlled::Rz(angle) => rz(last, angle),
    }
}
