//! Orders gates so that a sparse state stays sparse.
//!
//! Another compiler may interleave the gates of many Toffolis, so that the order in the file has
//! many qubits in superposition at once. Here a gate that would add amplitudes waits until no
//! other gate can run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use qgibbs_circuit::ir::Gate;
use qgibbs_support::error::Result;

pub(crate) trait Target {
    /// Applies `gate` unless that would add amplitudes.
    fn try_gate(&mut self, gate: &Gate) -> bool;

    /// Applies one of `gates`, which come earliest first, and returns its position.
    fn force_one(&mut self, gates: &[Gate]) -> Result<usize>;
}

/// Applies `gates`, on `qubits` qubits, in an order that keeps that of each qubit's own.
pub(crate) fn apply(gates: &[Gate], qubits: u32, target: &mut impl Target) -> Result<()> {
    const NONE: u32 = u32::MAX;
    let mut first = vec![NONE; qubits as usize];
    let mut followers = vec![[NONE; 3]; gates.len()];
    let mut awaited = vec![0u8; gates.len()];
    for (number, gate) in gates.iter().enumerate().rev() {
        for (follower, &qubit) in followers[number].iter_mut().zip(gate.qubits()) {
            *follower = std::mem::replace(&mut first[qubit as usize], number as u32);
            if let Some(count) = awaited.get_mut(*follower as usize) {
                *count += 1;
            }
        }
    }
    let mut ready: BinaryHeap<_> =
        (0..gates.len()).filter(|&number| awaited[number] == 0).map(Reverse).collect();
    let (mut put_off, mut advanced) = (Vec::new(), false);
    loop {
        let done = match ready.pop() {
            Some(Reverse(number)) if target.try_gate(&gates[number]) => number,
            Some(Reverse(number)) => {
                put_off.push(number);
                continue;
            }
            None if put_off.is_empty() => return Ok(()),
            None if std::mem::take(&mut advanced) => {
                ready.extend(put_off.drain(..).map(Reverse));
                continue;
            }
            None => {
                let candidates: Vec<Gate> = put_off.iter().map(|&number| gates[number]).collect();
                put_off.remove(target.force_one(&candidates)?)
            }
        };
        advanced = !put_off.is_empty();
        for follower in followers[done].into_iter().filter(|&follower| follower != NONE) {
            awaited[follower as usize] -= 1;
            if awaited[follower as usize] == 0 {
                ready.push(Reverse(follower as usize));
            }
        }
    }
}
