//! Drops small rotations, and bounds the error.

use std::cell::Cell;

use qgibbs_circuit::ir::{BlockRef, Gate, Kind, Op, Program};
use rustc_hash::FxHashMap;

use super::blocks::relink;
use super::cancel::{cancel_and_merge, cancel_inverses};
use super::stages::rewrite_outermost;
use super::turn::is_unbound;

/// No two unitaries are further apart.
const FARTHEST: f64 = 2.0;

/// The program without its rotations by less than `radians`, and a bound on the distance between
/// the two unitaries in the operator norm, up to a global phase. Errors add up at worst.
pub(super) fn drop_small_rotations(program: &Program, radians: f64) -> (Program, f64) {
    let mut done: FxHashMap<u64, BlockRef> = FxHashMap::default();
    let mut errors: FxHashMap<u64, f64> = FxHashMap::default();
    for block in program.blocks() {
        let (ops, error) = trimmed(block.ops().to_vec(), radians, &errors);
        errors.insert(block.id(), error);
        done.insert(block.id(), block.with_ops(relink(ops, &done)));
    }
    let main = program.main.id();
    (program.with_main(done[&main].clone()), errors[&main])
}

fn trimmed(ops: Vec<Op>, radians: f64, errors: &FxHashMap<u64, f64>) -> (Vec<Op>, f64) {
    let error = Cell::new(0.0);
    let add = |more: f64| error.set((error.get() + more).min(FARTHEST));
    // Small rotations that add up to a large one are merged first, and so kept.
    let ops = rewrite_outermost(ops, &|gates| {
        let mut kept = cancel_and_merge(gates);
        kept.retain(|gate| {
            let angle = rotation_angle(gate).filter(|&angle| angle < radians);
            angle.map(|angle| add(2.0 * (angle / 4.0).sin())).is_none()
        });
        cancel_inverses(&kept)
    });
    let descend = |op: Op| {
        let runs = match &op {
            Op::Repeat { times, .. } => [*times as f64, 0.0],
            Op::Within(_) => [2.0, 1.0],
            _ => [1.0, 1.0],
        };
        if let Op::Call(call) = &op {
            add(errors[&call.block.id()]);
        }
        let mut runs = runs.into_iter();
        op.map_bodies(|body| {
            let (body, error) = trimmed(body, radians, errors);
            add(error * runs.next().unwrap_or(1.0));
            body
        })
    };
    (ops.into_iter().map(descend).collect(), error.get())
}

/// The radians, from 0 to π, by which a gate turns about its axis.
fn rotation_angle(gate: &Gate) -> Option<f64> {
    match (gate.kind, gate.angles()) {
        (Kind::Rzz | Kind::Ms, &[.., angle]) => Some(angle.wrapped().radians().abs()),
        _ if is_unbound(gate) => None,
        _ => {
            let [[a, b], [_, d]] = gate.matrix2()?;
            Some(2.0 * ((a - d).norm() / 2.0).hypot(b.norm()).atan2((a + d).norm() / 2.0))
        }
    }
}
