//! A whole circuit: a main block and its classical bits.

use rustc_hash::FxHashSet;

use super::{Block, BlockRef, Gate, Op, Register, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BitRegister {
    pub(crate) name: String,
    pub(crate) size: u32,
}

/// A quantum circuit, with its subroutines and loops kept as such. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) main: BlockRef,
    pub(crate) bits: Vec<BitRegister>,
    /// Whether qubit `n` is a device's own qubit `$n`.
    pub(crate) physical: bool,
}

impl Program {
    pub(crate) fn new(main: BlockRef, bits: Vec<BitRegister>) -> Self {
        Self { main, bits, physical: false }
    }

    /// A program of `gates` on one register `q`, with no measurement.
    pub(crate) fn from_gates(qubits: u32, gates: impl IntoIterator<Item = Gate>) -> Self {
        let register = Register { name: "q".into(), size: qubits, clean: false };
        let ops = gates.into_iter().map(Op::Gate).collect();
        Self::new(Block::new("main", Role::Plain, vec![register], ops), Vec::new())
    }

    /// The same registers around another main block.
    pub(crate) fn with_main(&self, main: BlockRef) -> Self {
        Self { main, ..self.clone() }
    }

    /// The number of qubits.
    pub fn qubits(&self) -> u32 {
        self.main.width()
    }

    pub(crate) fn bit_count(&self) -> u32 {
        self.bits.iter().map(|register| register.size).sum()
    }

    /// Every block in use, once, callees before their callers and the main block last.
    pub(crate) fn blocks(&self) -> Vec<&BlockRef> {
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
