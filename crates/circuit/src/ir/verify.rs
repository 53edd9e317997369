//! The verifier. In a sound program:
//!
//! 1. every qubit lies within its block, and no operation names one twice;
//! 2. a call passes exactly its callee's width;
//! 3. every bit lies within the program's bit registers;
//! 4. every angle is finite, and every parameter is declared;
//! 5. whatever is inverted (an inverse call, the compute part of a `within`) is unitary.
//!
//! That ancillas return to 0 depends on the state, so the simulator checks it.

use qgibbs_support::error::{Error, Result};

use super::{Block, Op, Program, Tally};

impl Program {
    /// Checks the invariants above and names the block and operation that break one.
    pub fn verify(&self) -> Result<()> {
        let bits = self.bit_count();
        for block in self.blocks() {
            let mut last_use = vec![0; block.width() as usize];
            let mut position = 0;
            let mut fault = (!block.phase().is_sound(self.parameters.len())).then(|| {
                located(block, 0, "the phase is not finite, or its parameter is not declared")
            });
            for op in block.ops() {
                op.for_each_nested(&mut |op| {
                    position += 1;
                    if fault.is_none() {
                        fault = qubit_fault(op, position, &mut last_use)
                            .or_else(|| other_fault(op, bits, self.parameters.len()))
                            .map(|fault| located(block, position, &fault));
                    }
                });
            }
            fault.map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}

fn located(block: &Block, position: usize, fault: &str) -> Error {
    Error::internal(format!("block `{}`, operation {position}: {fault}", block.name()))
}

fn qubit_fault(op: &Op, position: usize, last_use: &mut [usize]) -> Option<String> {
    let width = last_use.len();
    op.own_qubits().iter().find_map(|&qubit| match last_use.get_mut(qubit as usize) {
        None => Some(format!("qubit {qubit} is outside the block's {width}")),
        Some(last) => (std::mem::replace(last, position) == position)
            .then(|| format!("qubit {qubit} is named twice")),
    })
}

fn other_fault(op: &Op, bits: u32, parameters: usize) -> Option<String> {
    match op {
        Op::Gate(gate) if gate.angles().iter().any(|angle| !angle.radians().is_finite()) => {
            Some("an angle is not finite".into())
        }
        Op::Call(call) if call.qubits.len() != call.block.width() as usize => Some(format!(
            "`{}` takes {} qubits and is given {}",
            call.block.name(),
            call.block.width(),
            call.qubits.len()
        )),
        Op::Call(call) if call.inverse && !call.block.tally().is_unitary() => {
            Some(format!("`{}` is inverted but not unitary", call.block.name()))
        }
        Op::Within(within) if !Tally::of_ops(&within.compute).is_unitary() => {
            Some("the compute part of a `within` is not unitary".into())
        }
        Op::Unbound(unbound) if !unbound.angle.is_sound(parameters) => {
            Some("an angle is not finite, or its parameter is not declared".into())
        }
        _ => (op.bits_read().iter().chain(op.bits_written()))
            .find(|&&bit| bit >= bits)
            .map(|bit| format!("bit {bit} is not declared")),
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Angle, Call, Gate, Kind};
    use super::*;

    #[test]
    fn each_broken_invariant_is_located() {
        let sound = Program::from_gates(2, [Gate::cx(0, 1)]);
        sound.verify().unwrap();
        let resets = sound.main.with_ops(vec![Op::Reset(0)]);
        let faults = [
            Gate::cx(0, 2).into(),
            Gate::cx(1, 1).into(),
            Gate::rotation(Kind::Rz, Angle::from_radians(f64::NAN), 0).into(),
            Op::call(&sound.main, [0]),
            Op::Call(Call { block: resets, qubits: [0, 1].into(), inverse: true }),
            Op::Repeat { times: 2, body: vec![Op::Measure { qubit: 0, bit: 0 }] },
        ];
        let messages = faults.map(|op| {
            sound.with_main(sound.main.with_ops(vec![op])).verify().unwrap_err().to_string()
        });
        insta::assert_snapshot!(messages.join("\n"), @r"
        block `main`, operation 1: qubit 2 is outside the block's 2
        block `main`, operation 1: qubit 1 is named twice
        block `main`, operation 1: an angle is not finite
        block `main`, operation 1: `main` takes 2 qubits and is given 1
        block `main`, operation 1: `main` is inverted but not unitary
        block `main`, operation 2: bit 0 is not declared
        ");
    }
}
