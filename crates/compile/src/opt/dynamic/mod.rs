//! Uncomputation by measurement, wherever a qubit is known to end at 0.
//!
//! That is known from the promise of an `Unand`, or proved by following values from ancillas and
//! resets. Nothing is assumed about the other qubits. A block that measures has no inverse, so
//! inverse calls and `within` get forward versions of their own.

mod effects;
mod measured;
mod unload;

use effects::{Effect, Effects, entry_values, follow_gate};
use measured::clear_and;
use qgibbs_circuit::ir::{
    Bit, BitRegister, Block, BlockRef, Call, Gate, Kind, Op, Program, Role, inverse_ops,
};
use rustc_hash::FxHashMap;
use unload::{Layout, unloader};

use super::pairs::pair_toffolis;
use super::stretches;
use super::values::{Value, Values};

/// The same program, with a last bit register `scratch` if it now measures more.
pub(crate) fn uncompute_by_measurement(program: &Program) -> Program {
    Uncomputer::default().apply(program)
}

/// Uncomputes by measurement in the circuits of a run, whose shared blocks it rewrites once.
/// Their `scratch` register may then be wider than they use.
#[derive(Default)]
pub struct Uncomputer(Rewriter);

impl Uncomputer {
    /// Past this many rewritten blocks it starts afresh, as most belong to circuits that are gone.
    const MOST_VERSIONS: usize = 4096;

    pub fn apply(&mut self, program: &Program) -> Program {
        let (rewriter, scratch) = (&mut self.0, program.bit_count());
        if rewriter.scratch != scratch || rewriter.versions.len() > Self::MOST_VERSIONS {
            *rewriter = Rewriter { scratch, ..Rewriter::default() };
        }
        let Some(main) = rewriter.block(&program.main, false) else { return program.clone() };
        let mut program = program.with_main(main);
        if rewriter.scratch_bits > 0 {
            program.bits.push(BitRegister::scratch("scratch", rewriter.scratch_bits));
        }
        program
    }
}

#[derive(Default)]
struct Rewriter {
    scratch: Bit,
    scratch_bits: u32,
    effects: Effects,
    /// By block and direction; `None` where there is nothing to gain.
    versions: FxHashMap<(u64, bool), Option<BlockRef>>,
    unloaders: FxHashMap<(u64, Layout), Option<BlockRef>>,
}

/// What is known while one block is rewritten.
struct Knowledge {
    values: Values,
    /// By lookup and the values that it left on its qubits, where it found its data at 0.
    loads: FxHashMap<(u64, Vec<Value>), Layout>,
    changed: bool,
}

impl Rewriter {
    fn block(&mut self, block: &BlockRef, inverse: bool) -> Option<BlockRef> {
        if let Some(version) = self.versions.get(&(block.id(), inverse)) {
            return version.clone();
        }
        let (ops, name) = match inverse {
            true => (inverse_ops(block.ops()), format!("undo_{}", block.name())),
            false => (block.ops().to_vec(), block.name().to_owned()),
        };
        let mut known =
            Knowledge { values: entry_values(block), loads: FxHashMap::default(), changed: false };
        let mut ops = self.ops(ops, &mut known);
        ops.push(Op::phase(block.phase().clone() * if inverse { -1.0 } else { 1.0 }));
        let version =
            known.changed.then(|| Block::new(name, block.role(), block.registers().to_vec(), ops));
        self.versions.insert((block.id(), inverse), version.clone());
        version
    }

    fn ops(&mut self, ops: Vec<Op>, known: &mut Knowledge) -> Vec<Op> {
        let mut rewritten = Vec::with_capacity(ops.len());
        // Measurements would come between the Toffolis of a pair, so those are found first.
        for op in stretches::rewritten(&written_out(ops), pair_toffolis) {
            match op {
                Op::Gate(gate) => self.gate(gate, known, &mut rewritten),
                Op::Call(call) => rewritten.push(Op::Call(self.call(call, known))),
                Op::Repeat { times, body } => {
                    self.effects.enter_loop(&body, &mut known.values);
                    rewritten.push(Op::Repeat { times, body: self.ops(body, known) });
                }
                op => {
                    self.effects.follow(&op, &mut known.values);
                    rewritten.push(op);
                }
            }
        }
        rewritten
    }

    fn gate(&mut self, gate: Gate, known: &mut Knowledge, rewritten: &mut Vec<Op>) {
        let before = known.values.of(gate.target());
        follow_gate(&gate, &mut known.values);
        match *gate.qubits() {
            [a, b, target] if known.values.of(target) == 0 => {
                rewritten.extend(clear_and([a, b, target], self.scratch));
                self.scratch_bits = self.scratch_bits.max(1);
            }
            _ if gate.kind == Kind::Ccx && before == 0 => {
                rewritten.push(Gate::fixed(Kind::And, gate.qubits()).into());
            }
            _ => return rewritten.push(gate.into()),
        }
        known.changed = true;
    }

    fn call(&mut self, call: Call, known: &mut Knowledge) -> Call {
        let version = self.block(&call.block, call.inverse);
        let all = |block: &BlockRef| {
            block.tally().two_qubit.saturating_add(block.tally().conditional_two_qubit)
        };
        let cost = all(version.as_ref().unwrap_or(&call.block));
        let unloader =
            self.follow_lookup(&call, known).filter(|(_, unloader)| all(unloader) < cost);
        if let Some((bits, _)) = unloader {
            self.scratch_bits = self.scratch_bits.max(bits);
        }
        match unloader.map(|(_, unloader)| unloader).or(version) {
            Some(block) => {
                known.changed = true;
                Call { block, inverse: false, ..call }
            }
            None => call,
        }
    }

    /// Follows a call. If it clears what the same lookup loaded, returns the scratch bits and the
    /// block that do so by measurement.
    fn follow_lookup(&mut self, call: &Call, known: &mut Knowledge) -> Option<(u32, BlockRef)> {
        let (id, before) = (call.block.id(), known.values.read(&call.qubits));
        self.effects.follow(&Op::Call(call.clone()), &mut known.values);
        if call.block.role() != Role::Lookup || !call.block.tally().is_unitary() {
            return None;
        }
        let effects = self.effects.of(&call.block);
        let with = |wanted: &dyn Fn(usize) -> bool| {
            (0..call.block.width()).filter(|&qubit| wanted(qubit as usize)).collect::<Vec<_>>()
        };
        let data = with(&|qubit| effects[qubit] != Effect::Kept);
        if data.iter().all(|&qubit| before[qubit as usize] == 0) {
            let layout = Layout { address: with(&|qubit| before[qubit] != 0), data };
            known.loads.insert((id, known.values.read(&call.qubits)), layout);
            return None;
        }
        let layout = known.loads.get(&(id, before))?;
        let build = || unloader(&call.block, layout, self.scratch);
        let block = self.unloaders.entry((id, layout.clone())).or_insert_with(build).clone()?;
        data.iter().for_each(|&qubit| known.values.set(call.qubits[qubit as usize], 0));
        Some((data.len() as u32 + 1, block))
    }
}

/// The operations with each `within` among them written as its three parts, and no idle loop.
fn written_out(ops: Vec<Op>) -> Vec<Op> {
    let mut flat = Vec::with_capacity(ops.len());
    for op in ops {
        match op {
            Op::Within(within) => {
                let undo = inverse_ops(&within.compute);
                flat.extend([within.compute, within.act, undo].into_iter().flat_map(written_out));
            }
            Op::Repeat { times: 0, .. } => {}
            op => flat.push(op),
        }
    }
    flat
}
