//! Which classical bits of two circuits are each other's.

use qgibbs_circuit::ir::{Bit, BitRegister, BlockRef, Formula, Op, Program};
use rustc_hash::{FxHashMap, FxHashSet};

/// Two circuits with their registers in such an order that namesakes have the same bits.
pub(super) struct ByName {
    pub(super) programs: [Program; 2],
    /// Whether the names leave no doubt. If each circuit has a register that the other lacks, the
    /// order of the declarations may be what was meant.
    pub(super) is_sure: bool,
}

impl ByName {
    /// `None` where the declarations' order pairs the bits as it should.
    pub(super) fn of(programs: [&Program; 2]) -> Option<Self> {
        let [first, second] = programs.map(|program| &program.bits);
        let places: FxHashMap<_, _> =
            second.iter().zip(0..).map(|(bits, place)| ((&bits.name, bits.size), place)).collect();
        let namesake = |(place, bits): (usize, &BitRegister)| {
            Some([place, *places.get(&(&bits.name, bits.size))?])
        };
        let shared: Vec<[usize; 2]> = first.iter().enumerate().filter_map(namesake).collect();
        let is_sure = shared.len() == first.len().min(second.len());
        let is_respelled = |(a, b): (&BitRegister, &BitRegister)| {
            a.size == b.size && stem(&a.name) == stem(&b.name)
        };
        if !is_sure && first.iter().zip(second).all(is_respelled) {
            return None;
        }
        let orders = [0, 1].map(|side| {
            let mut order: Vec<usize> = shared.iter().map(|pair| pair[side]).collect();
            let taken: FxHashSet<usize> = order.iter().copied().collect();
            order.extend((0..programs[side].bits.len()).filter(|place| !taken.contains(place)));
            // With as many bits on both sides, one may have joined the other's registers.
            if programs[0].bit_count() != programs[1].bit_count() {
                let written = written_registers(programs[side]);
                order[shared.len()..].sort_by_key(|&place| !written[place]);
            }
            order
        });
        let numbers = [0, 1].map(|side| new_numbers(&programs[side].bits, &orders[side]));
        if numbers[0].iter().zip(&numbers[1]).all(|(a, b)| a == b) {
            return None;
        }
        let programs = [0, 1].map(|side| {
            let program = programs[side];
            let mut renumbering =
                Renumbering { numbers: &numbers[side], done: FxHashMap::default() };
            let bits = orders[side].iter().map(|&place| program.bits[place].clone()).collect();
            Program { bits, ..program.with_main(renumbering.block(&program.main)) }
        });
        Some(Self { programs, is_sure })
    }

    pub(super) fn note(&self) -> String {
        let [a, b] = self.programs.each_ref().map(|program| {
            program.bits.iter().map(|bits| &*bits.name).collect::<Vec<_>>().join(", ")
        });
        format!(
            "registers are matched by name, with their bits in the order {a} for A and {b} for B"
        )
    }
}

/// A name without what an export changes to make it legal and unique: its case, its signs, an `n`
/// before it, a version after it and a long end.
fn stem(name: &str) -> String {
    let versioned = name.rsplit_once("_v").filter(|(_, version)| version.parse::<u32>().is_ok());
    let stem = versioned.map_or(name, |(stem, _)| stem);
    let letters = stem.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase());
    letters.skip_while(|&c| c == 'n').take(16).collect()
}

/// Each register's first bit.
fn starts(registers: &[BitRegister]) -> Vec<Bit> {
    let mut next = 0;
    registers
        .iter()
        .map(|bits| {
            next += bits.size;
            next - bits.size
        })
        .collect()
}

fn written_registers(program: &Program) -> Vec<bool> {
    let (starts, mut written) = (starts(&program.bits), vec![false; program.bits.len()]);
    for op in program.blocks().into_iter().flat_map(|block| block.ops()) {
        op.for_each_nested(&mut |op| {
            for bit in op.bits_written() {
                written[starts.partition_point(|start| start <= bit) - 1] = true;
            }
        });
    }
    written
}

/// Each bit's number once the registers stand in `order`.
fn new_numbers(registers: &[BitRegister], order: &[usize]) -> Vec<Bit> {
    let starts = starts(registers);
    let old: Vec<Bit> =
        order.iter().flat_map(|&at| starts[at]..starts[at] + registers[at].size).collect();
    let mut numbers = vec![0; old.len()];
    (0..).zip(old).for_each(|(new, old)| numbers[old as usize] = new);
    numbers
}

struct Renumbering<'a> {
    numbers: &'a [Bit],
    done: FxHashMap<u64, BlockRef>,
}

impl Renumbering<'_> {
    fn bit(&self, bit: &Bit) -> Bit {
        self.numbers[*bit as usize]
    }

    fn block(&mut self, block: &BlockRef) -> BlockRef {
        if !self.done.contains_key(&block.id()) {
            let renumbered = block.with_ops(self.ops(block.ops().to_vec()));
            self.done.insert(block.id(), renumbered);
        }
        self.done[&block.id()].clone()
    }

    fn ops(&mut self, ops: Vec<Op>) -> Vec<Op> {
        let renumbered = |mut op: Op| {
            match &mut op {
                Op::Measure { bit, .. } => *bit = self.bit(bit),
                Op::If(branch) => branch.condition = self.formula(&branch.condition),
                Op::Assign(assignment) => {
                    assignment.bits.iter_mut().for_each(|bit| *bit = self.bit(bit));
                    assignment.value = self.formula(&assignment.value);
                }
                Op::Call(call) => call.block = self.block(&call.block),
                _ => {}
            }
            op.map_bodies(|body| self.ops(body))
        };
        ops.into_iter().map(renumbered).collect()
    }

    fn formula(&self, formula: &Formula) -> Formula {
        match formula {
            Formula::Constant(_) => formula.clone(),
            Formula::Bits(bits) => Formula::Bits(bits.iter().map(|bit| self.bit(bit)).collect()),
            Formula::AllOf(tests) => {
                let mut tests: Vec<_> =
                    tests.iter().map(|(bit, value)| (self.bit(bit), *value)).collect();
                tests.sort_unstable();
                Formula::AllOf(tests.into())
            }
            Formula::Not(operand) => Formula::Not(self.formula(operand).into()),
            Formula::Binary(operator, sides) => {
                Formula::Binary(*operator, sides.each_ref().map(|side| self.formula(side)).into())
            }
        }
    }
}
