//! Turns a lookup into a phase oracle, by putting its data register between Hadamards.
//!
//! |a⟩|z⟩ → |a⟩|z ⊕ v⟩ becomes |a⟩|z⟩ → (−1)^(z·v)·|a⟩|z⟩. The Hadamards are pushed through the
//! gates, where they turn flips into signs and cancel. The two-qubit gates stay as many, and a
//! simulator is spared a superposition of every data value.

use qgibbs_circuit::ir::{BlockRef, Call, Gate, Kind, Op, Qubit, Within};
use rustc_hash::FxHashMap;

/// The unitary `block` with a Hadamard before and after it on each of `qubits`.
pub(crate) fn between_hadamards(block: &BlockRef, qubits: &[Qubit]) -> BlockRef {
    let framed = (0..block.width()).map(|qubit| qubits.contains(&qubit)).collect();
    Rewriter::default().block(block, framed)
}

#[derive(Default)]
struct Rewriter {
    done: FxHashMap<(u64, Vec<bool>), BlockRef>,
}

impl Rewriter {
    fn block(&mut self, block: &BlockRef, framed: Vec<bool>) -> BlockRef {
        if !framed.contains(&true) {
            return block.clone();
        }
        let key = (block.id(), framed);
        if !self.done.contains_key(&key) {
            let ops = self.ops(block.ops(), &key.1);
            self.done.insert(key.clone(), block.with_ops(ops));
        }
        self.done[&key].clone()
    }

    fn ops(&mut self, ops: &[Op], framed: &[bool]) -> Vec<Op> {
        // Whether each qubit is owed a Hadamard that is not yet written.
        let mut owed = framed.to_vec();
        let mut written = Vec::with_capacity(ops.len());
        for op in ops {
            match op {
                Op::Gate(gate) => push_through(*gate, framed, &mut owed, &mut written),
                Op::Call(call) => {
                    let inner = call.qubits.iter().map(|&qubit| owed[qubit as usize]).collect();
                    let block = self.block(&call.block, inner);
                    written.push(Op::Call(Call { block, ..call.clone() }));
                }
                Op::Repeat { times, body } => {
                    written.push(Op::Repeat { times: *times, body: self.ops(body, &owed) });
                }
                Op::Within(within) => {
                    let [compute, act] =
                        [&within.compute, &within.act].map(|body| self.ops(body, &owed));
                    written.push(Op::Within(Box::new(Within { compute, act })));
                }
                Op::Barrier(_) => written.push(op.clone()),
                _ => unreachable!("a lookup holds only gates"),
            }
        }
        let unsettled = (0..).zip(framed.iter().zip(owed)).filter(|(_, (a, b))| *a != b);
        written.extend(unsettled.map(|(qubit, _)| hadamard(qubit)));
        written
    }
}

fn hadamard(qubit: Qubit) -> Op {
    Gate::fixed(Kind::H, &[qubit]).into()
}

fn push_through(gate: Gate, framed: &[bool], owed: &mut [bool], written: &mut Vec<Op>) {
    let owes = |qubit: &Qubit| owed[*qubit as usize];
    let (qubits, target) = (gate.qubits(), gate.target());
    let controls_owe = qubits[..qubits.len() - 1].iter().any(owes);
    match (gate.kind, controls_owe, owes(&target)) {
        (Kind::H, _, owing) if owing || framed[target as usize] => owed[target as usize] = !owing,
        (Kind::X, _, true) => written.push(Gate::fixed(Kind::Z, qubits).into()),
        (Kind::Cx, false, true) => written.push(Gate::fixed(Kind::Cz, qubits).into()),
        (Kind::Cx, true, true) => written.push(Gate::cx(target, qubits[0]).into()),
        _ => {
            let owing: Vec<Qubit> = qubits.iter().copied().filter(owes).collect();
            written.extend(owing.iter().copied().map(hadamard));
            written.push(gate.into());
            // A second Hadamard, written and owed at once, puts later gates back in the frame.
            if gate.kind == Kind::Ccx {
                written.extend(owing.iter().copied().map(hadamard));
            } else {
                owing.iter().for_each(|&qubit| owed[qubit as usize] = false);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::Program;
    use qgibbs_circuit::ir::model::{gates_of, same_up_to_phase, unitary};
    use qgibbs_testing::any_gate;
    use qgibbs_testing::cases;

    use super::super::testing::block;
    use super::*;

    proptest! {
        #![proptest_config(cases(96))]

        #[test]
        fn pushing_hadamards_through_changes_nothing(
            [first, inner, last] in prop::array::uniform3(prop::collection::vec(
                any_gate(&[Kind::X, Kind::H, Kind::T, Kind::Cx, Kind::Cz, Kind::Ccx, Kind::Margolus], 4),
                1..8,
            )),
            framed in prop::sample::subsequence(vec![0, 1, 2, 3], 0..=4),
        ) {
            let callee = Program::from_gates(4, inner).main;
            let plain = block([4], |builder, _| {
                builder.extend(last.iter().copied().map(Op::Gate));
                builder.within(
                    |builder| builder.extend(first.into_iter().map(Op::Gate)),
                    |builder| builder.repeat(2, |builder| builder.call(&callee, &[&[2, 0, 3, 1]])),
                );
                builder.extend(last.into_iter().map(Op::Gate));
            });
            let hadamards: Vec<Gate> = framed.iter().map(|&q| Gate::fixed(Kind::H, &[q])).collect();
            let model = [hadamards.clone(), gates_of(&plain), hadamards].concat();
            let pushed = between_hadamards(&plain, &framed);
            prop_assert!(same_up_to_phase(&unitary(4, &gates_of(&pushed)), &unitary(4, &model)));
            prop_assert_eq!(pushed.tally().two_qubit, plain.tally().two_qubit);
        }
    }
}
