//! A whole circuit: a main block and its classical bits.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{
    Bit, Block, BlockRef, Dialect, Expression, Gate, Op, Qubit, Register, Role, Step, walk,
};

/// The most qubits, and the most bits, that a file may declare.
pub(crate) const MOST_WIRES: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitRegister {
    pub name: String,
    pub size: u32,
    pub role: BitRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitRole {
    Result,
    /// One bit that says whether a shot counts.
    Accept,
    /// Working space, which is no part of the result.
    Scratch,
    /// A classical variable. It is not measured out, so outcomes leave it out.
    Variable,
}

impl BitRegister {
    /// A file has only its name to say that a register is the accept flag.
    pub fn new(name: impl Into<String>, size: u32) -> Self {
        let name = name.into();
        let role = if name == "accept" && size == 1 { BitRole::Accept } else { BitRole::Result };
        Self { name, size, role }
    }

    pub fn scratch(name: impl Into<String>, size: u32) -> Self {
        Self { name: name.into(), size, role: BitRole::Scratch }
    }
}

/// A quantum circuit, with its subroutines and loops kept as such. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Program {
    pub main: BlockRef,
    pub bits: Vec<BitRegister>,
    /// Whether qubit `n` is a device's own qubit `$n`.
    pub physical: bool,
    /// The names of the parameters that its expressions count through.
    pub parameters: Arc<[String]>,
    /// The dialect of the file that it was read from.
    pub source: Option<Dialect>,
    /// What that file says and the circuit cannot hold, such as a pragma.
    pub dropped: Arc<[String]>,
}

impl Program {
    pub fn new(main: BlockRef, bits: Vec<BitRegister>) -> Self {
        Self {
            main,
            bits,
            physical: false,
            parameters: [].into(),
            source: None,
            dropped: [].into(),
        }
    }

    /// A program of `gates` on one register `q`, with no measurement.
    pub fn from_gates(qubits: u32, gates: impl IntoIterator<Item = Gate>) -> Self {
        let register = Register { name: "q".into(), size: qubits, clean: false };
        let ops = gates.into_iter().map(Op::Gate).collect();
        Self::new(Block::new("main", Role::Plain, vec![register], ops), Vec::new())
    }

    /// The same registers around another main block.
    pub fn with_main(&self, main: BlockRef) -> Self {
        Self { main, ..self.clone() }
    }

    /// The global phase: what the gates of a flat walk lack.
    pub fn phase(&self) -> &Expression {
        self.main.total_phase()
    }

    /// This circuit times e^(i·`phase`).
    pub fn with_added_phase(&self, phase: impl Into<Expression>) -> Self {
        self.with_main(self.main.with_added_phase(phase))
    }

    /// The number of qubits.
    pub fn qubits(&self) -> u32 {
        self.main.width()
    }

    pub fn bit_count(&self) -> u32 {
        self.bits.iter().map(|register| register.size).sum()
    }

    /// The registers that make up the circuit's outcome.
    pub fn outcome_registers(&self) -> impl Iterator<Item = &BitRegister> {
        self.bits.iter().filter(|register| register.role != BitRole::Variable)
    }

    /// Whether each bit is a part of the circuit's outcome.
    pub fn outcome_bits(&self) -> Vec<bool> {
        let shown = |bits: &BitRegister| vec![bits.role != BitRole::Variable; bits.size as usize];
        self.bits.iter().flat_map(shown).collect()
    }

    /// The measurements in the order of their bits, if they can all wait until the circuit's end.
    pub(crate) fn final_measurements(&self) -> Option<Vec<(Bit, Qubit)>> {
        let mut measured = vec![false; self.qubits() as usize];
        let mut measurements = Vec::new();
        let binding: Vec<Qubit> = (0..self.qubits()).collect();
        let walked = walk(self.main.ops(), &binding, &mut |step| match step {
            Step::Gate(gate) if !gate.qubits().iter().any(|&qubit| measured[qubit as usize]) => {
                Ok(())
            }
            Step::Measure { qubit, bit } if !measured[qubit as usize] => {
                measured[qubit as usize] = true;
                measurements.push((bit, qubit));
                Ok(())
            }
            Step::Unbound(turn) if !turn.qubits().iter().any(|&qubit| measured[qubit as usize]) => {
                Ok(())
            }
            Step::Barrier(_) | Step::Delay { .. } => Ok(()),
            _ => Err(()),
        });
        measurements.sort_unstable();
        (walked.is_ok() && measurements.is_sorted_by(|a, b| a.0 < b.0)).then_some(measurements)
    }

    /// Every block in use, once, callees before their callers and the main block last.
    pub fn blocks(&self) -> Vec<&BlockRef> {
        fn collect<'a>(
            block: &'a BlockRef,
            seen: &mut FxHashSet<u64>,
            order: &mut Vec<&'a BlockRef>,
        ) {
            if !seen.insert(block.id()) {
                return;
            }
            for op in block.ops() {
                op.for_each_nested(&mut |op| {
                    if let Op::Call(call) = op {
                        collect(&call.block, seen, order);
                    }
                });
            }
            order.push(block);
        }
        let mut order = Vec::new();
        collect(&self.main, &mut FxHashSet::default(), &mut order);
        order
    }
}
