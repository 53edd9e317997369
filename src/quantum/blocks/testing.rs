//! Checks a block against an integer model, phases and clean ancillas included.

use num_complex::Complex64;
use qgibbs_circuit::ir::{BlockRef, Builder, Gate, Kind, Op, Program, Qubit, Role};
use qgibbs_simulate as sim;

/// A block with one register for each of `sizes`.
pub(crate) fn block<const N: usize>(
    sizes: [usize; N],
    body: impl FnOnce(&mut Builder, [&[Qubit]; N]),
) -> BlockRef {
    let mut builder = Builder::default();
    let registers = sizes.map(|size| builder.register("r", size));
    body(&mut builder, registers.each_ref().map(Vec::as_slice));
    builder.finish("tested", Role::Plain)
}

/// The state that `block` makes of the basis state whose lowest qubits hold `input`.
pub(crate) fn image(block: &BlockRef, input: u128) -> Vec<(Vec<bool>, Complex64)> {
    let qubits: Vec<Qubit> = (0..block.width()).collect();
    let ones = qubits.iter().take(128).filter(|&&qubit| input >> qubit & 1 == 1);
    let mut ops: Vec<Op> = ones.map(|&qubit| Gate::fixed(Kind::X, &[qubit]).into()).collect();
    ops.push(Op::call(block, qubits));
    let main = Program::from_gates(block.width(), []).main.with_ops(ops);
    let program = Program::new(main, Vec::new());
    program.verify().unwrap();
    let mut state = sim::amplitudes(&program).unwrap();
    state.retain(|(_, amplitude)| amplitude.norm() > 1e-9);
    state
}

pub(crate) fn number(bits: &[bool]) -> u128 {
    bits.iter().rev().fold(0, |number, &bit| number * 2 + u128::from(bit))
}

/// Asserts that `block` sends each input to `model(input)`, ancillas at 0, with one common phase.
pub(crate) fn assert_permutes(
    block: &BlockRef,
    inputs: impl IntoIterator<Item = u128>,
    model: impl Fn(u128) -> u128,
) {
    let mut common = None;
    for input in inputs {
        let state = image(block, input);
        assert_eq!(state.len(), 1, "input {input} ends in superposition");
        let (bits, amplitude) = &state[0];
        assert_eq!(number(bits), model(input), "input {input}");
        assert!((amplitude - *common.get_or_insert(*amplitude)).norm() < 1e-8, "phase at {input}");
    }
}

/// `program` as `--dynamic` exports it, with no other change.
pub(crate) fn with_measurement(program: &Program) -> Program {
    let mut pipeline = qgibbs_compile::export::Pipeline::default();
    (pipeline.optimize.level, pipeline.optimize.dynamic) = (0, true);
    pipeline.prepare(program).unwrap().program
}
