//! The optimizer. It lowers two-qubit gates or their depth, and keeps the unitary up to a phase.

mod approximate;
mod blocks;
mod borrow;
mod cancel;
mod couplers;
mod dynamic;
mod fold;
mod frame;
mod fuse;
#[cfg(test)]
mod fuzz;
mod gates;
mod greedy;
mod levels;
mod objective;
mod pairs;
mod parities;
mod passes;
mod permute;
mod pieces;
mod rotations;
mod schedule;
mod search;
mod stages;
pub mod synth;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod turn;
mod two_qubit;
mod unbound;
mod values;
mod zero_input;

use std::cell::Cell;

use blocks::optimize_blocks;
pub use blocks::reversible;
use couplers::Couplers;
use levels::{Effort, Settings};
pub use objective::Objective;
use permute::rename_for_swaps;
use qgibbs_circuit::count::{Cost, count};
use qgibbs_circuit::ir::{Op, Program, Qubit, flatten};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter, setting};
use rayon::prelude::*;
use stages::{rewrite_outermost, rewrite_stages};
use two_qubit::{Swaps, resynthesize};

pub const MAX_LEVEL: u8 = 3;

/// A program of up to this many operations, once expanded, is optimized as a whole.
const FLATTENED_STEPS: usize = 50_000;

/// The most operations that a program may be written with. Each takes about 1 kB while it is worked on.
const MAX_WRITTEN: usize = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptimizeOptions {
    /// 0 changes nothing, 1 runs the quick passes, 2 adds resynthesis and a search, and 3 gives
    /// those more time.
    pub level: u8,
    /// `None` stands for `Success` on a device and for `Gates` without one.
    pub objective: Option<Objective>,
    /// Rotations by fewer radians than this are dropped.
    pub approximate: f64,
    /// Assumes that every qubit starts at 0.
    pub zero_input: bool,
    /// Lets qubits end on other wires than they began on, which makes swaps free.
    pub allow_permutation: bool,
    /// Uncomputes by measurement where the result is known to be 0.
    pub dynamic: bool,
    /// Keeps every block that has a role as a block, and moves no gate across its boundary.
    pub keep_blocks: bool,
    pub seed: u64,
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self {
            level: 2,
            objective: None,
            approximate: 0.0,
            zero_input: false,
            allow_permutation: false,
            dynamic: false,
            keep_blocks: false,
            seed: 0,
        }
    }
}

impl OptimizeOptions {
    pub fn check(&self) -> Result<()> {
        ensure!(self.level <= MAX_LEVEL, "the level must be from 0 to {MAX_LEVEL}");
        ensure!(
            (0.0..=std::f64::consts::PI).contains(&self.approximate),
            message!(parameter("approximate"), " must be an angle from 0 to π radians")
        );
        Ok(())
    }

    /// Those for the outermost gates of a program that is written with `gates` two-qubit gates.
    fn settings(&self, gates: u128, keeps_pairs: bool) -> Settings {
        let objective = self.objective.unwrap_or(Objective::Gates);
        // A bill adds up the gates of its blocks, whose depths say little of the whole.
        let minds_depth = !(self.keep_blocks && objective == Objective::Gates);
        Settings {
            effort: Effort::new(self.level, gates),
            objective,
            depth_weight: if minds_depth { objective.depth_weight() } else { 0.0 },
            keeps_pairs,
            free_swaps: self.allow_permutation,
            from_zero: self.zero_input,
            gates_to_beat: 1.0,
            seed: self.seed,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Optimized {
    pub program: Program,
    /// Position `i` holds the wire on which the input's qubit `i` ends. Measurements follow it.
    pub permutation: Vec<Qubit>,
    /// The most by which `approximate` moved any final state, as a distance between unit vectors.
    pub error_bound: f64,
}

/// The passes over a whole program, in their order. Each does nothing unless the options ask.
#[derive(Clone, Copy, Debug)]
enum ProgramPass {
    BorrowIdleQubits,
    Flatten,
    Approximate,
    StartFromZero,
    RenameForSwaps,
    UncomputeByMeasurement,
    /// Runs the [`passes::Pass`]es on every stretch of gates.
    Improve {
        keeps_pairs: bool,
    },
}

const MOST_PARITY_GATES: u128 = 40_000;

const PREPARATION: [ProgramPass; 6] = {
    use ProgramPass::*;
    [BorrowIdleQubits, Flatten, Approximate, StartFromZero, RenameForSwaps, UncomputeByMeasurement]
};

impl Optimized {
    fn prepared(program: &Program, options: &OptimizeOptions) -> Result<Self> {
        options.check()?;
        if options.level > 0 && !options.keep_blocks && written(program) > MAX_WRITTEN {
            return Err(Error::limit(format!(
                "the circuit is written with {} operations, and the limit for optimizing is {MAX_WRITTEN}",
                written(program)
            ))
            .with_help(message!("write repeated parts as gate definitions or loops, or use ", setting("level", "0"))));
        }
        Ok(Self::after_all(program, &PREPARATION, options))
    }

    fn after_all(program: &Program, passes: &[ProgramPass], options: &OptimizeOptions) -> Self {
        let permutation = (0..program.qubits()).collect();
        let start = Self { program: program.clone(), permutation, error_bound: 0.0 };
        passes.iter().fold(start, |so_far, &pass| so_far.after(pass, options))
    }

    /// The program optimized from its [`parities`], if those fold into fewer gates than `self` has.
    fn rival(&self, program: &Program, options: &OptimizeOptions) -> Option<Self> {
        let is_wanted = options.level > 1 && !options.keep_blocks && !program.physical;
        let gates = |program: &Program| program.main.tally().two_qubit;
        let spelt = is_wanted.then(|| parities::as_parities(program))?;
        let spelt = spelt.filter(|spelt| gates(spelt) <= MOST_PARITY_GATES)?;
        let improve = ProgramPass::Improve { keeps_pairs: false };
        let folded = Self::after_all(&spelt, &PREPARATION[1..], options)
            .after(improve, &OptimizeOptions { level: 1, ..*options });
        (gates(&folded.program) < gates(&self.program)).then(|| folded.after(improve, options))
    }

    fn after(mut self, pass: ProgramPass, options: &OptimizeOptions) -> Self {
        use ProgramPass::*;
        let program = &self.program;
        // A circuit on a device's own qubits must keep to its couplers.
        let may_move = options.allow_permutation && !program.physical;
        let opens_blocks = options.level > 0 && !options.keep_blocks;
        self.program = match pass {
            BorrowIdleQubits if opens_blocks && !program.physical => {
                borrow::borrow_idle_qubits(program, options.zero_input)
            }
            Flatten if opens_blocks || (options.zero_input && !options.keep_blocks) => {
                flattened(program)
            }
            Approximate if options.approximate > 0.0 => {
                let (program, error) =
                    approximate::drop_small_rotations(program, options.approximate);
                self.error_bound = error;
                program
            }
            StartFromZero if options.zero_input => zero_input::start_from_zero(program),
            RenameForSwaps if may_move => {
                let ops = rewrite_outermost(program.main.ops().to_vec(), &|gates| {
                    resynthesize(gates, Swaps::Whole)
                });
                with_ops(program, rename_for_swaps(ops, &mut self.permutation))
            }
            UncomputeByMeasurement if options.dynamic => dynamic::uncompute_by_measurement(program),
            Improve { keeps_pairs } if options.level > 0 => {
                let options = OptimizeOptions { allow_permutation: may_move, ..*options };
                let keeps_pairs = keeps_pairs || program.physical;
                program.with_main(optimize_blocks(
                    program,
                    &options,
                    keeps_pairs,
                    &mut self.permutation,
                ))
            }
            _ => return self,
        };
        #[cfg(test)]
        self.program.verify().unwrap_or_else(|fault| panic!("after {pass:?}: {fault}"));
        self
    }
}

/// An equivalent program with no more two-qubit gates, or for `Depth` no more layers of them.
pub fn optimize(program: &Program, options: &OptimizeOptions) -> Result<Optimized> {
    let prepared = Optimized::prepared(program, options)?;
    let rival = prepared.rival(program, options);
    let usual = prepared.after(ProgramPass::Improve { keeps_pairs: false }, options);
    let Some(rival) = rival else { return Ok(usual) };
    let size = |form: &Optimized| {
        let Cost { two_qubit_gates: gates, two_qubit_depth: depth, .. } = count(&form.program)?;
        Ok(if options.objective == Some(Objective::Depth) {
            [depth, gates]
        } else {
            [gates, depth]
        })
    };
    let sizes: [Result<_>; 2] = [&usual, &rival].map(size);
    Ok(if matches!(sizes, [Ok(usual), Ok(rival)] if rival < usual) { rival } else { usual })
}

/// Forms of one program for a router to choose among, since the shortest need not route best: as
/// written, after the quick passes, searched on its own pairs of qubits, and as [`optimize`] has it.
pub fn candidates(program: &Program, options: &OptimizeOptions) -> Result<Vec<Optimized>> {
    let prepared = Optimized::prepared(program, options)?;
    let wanted = [(0, false), (1, false), (options.level, true), (options.level, false)];
    let form = |&(level, keeps_pairs): &(u8, bool)| {
        prepared
            .clone()
            .after(ProgramPass::Improve { keeps_pairs }, &OptimizeOptions { level, ..*options })
    };
    let mut forms: Vec<_> =
        wanted[..[1, 2, 4, 4][usize::from(options.level)]].par_iter().map(form).collect();
    let fewest = forms.iter().map(|form| form.program.main.tally().two_qubit).min();
    let rival = prepared.rival(program, options);
    forms.extend(rival.filter(|form| Some(form.program.main.tally().two_qubit) < fewest));
    Ok(forms)
}

/// The program synthesized anew with every two-qubit gate on one of `couplers`, which must connect
/// its qubits. `None` below level 2, if it has gates after a measurement or the like, or if it
/// takes well over `bound` two-qubit gates.
pub fn on_couplers(
    program: &Program,
    couplers: &[[Qubit; 2]],
    bound: usize,
    options: &OptimizeOptions,
) -> Option<Optimized> {
    let options = OptimizeOptions { allow_permutation: false, keep_blocks: false, ..*options };
    let mut prepared = Optimized::prepared(program, &options).ok().filter(|_| options.level > 1)?;
    let (main, couplers) = (&prepared.program.main, Couplers::new(couplers.iter().copied()));
    let is_flat =
        |op: &Op| !matches!(op, Op::Call(_)) && op.bodies().iter().all(|body| body.is_empty());
    let settings = options.settings(main.tally().two_qubit, true);
    let suits = Cell::new(main.ops().iter().all(is_flat) && !has_late_pair(main.ops()));
    let ops = rewrite_stages(main.ops().to_vec(), &|stage, gates| {
        if stage > 0 || !suits.get() {
            return gates.to_vec();
        }
        let found = levels::improve_on(gates, &couplers, bound, &settings);
        suits.set(found.is_some());
        found.unwrap_or_default()
    });
    prepared.program =
        with_ops(&prepared.program, rename_for_swaps(ops, &mut prepared.permutation));
    suits.get().then_some(prepared)
}

/// Whether a gate on several qubits follows something that gates may not cross.
fn has_late_pair(ops: &[Op]) -> bool {
    let is_late = Cell::new(false);
    rewrite_stages(ops.to_vec(), &|stage, gates| {
        is_late
            .set(is_late.get() || (stage > 0 && gates.iter().any(|gate| gate.qubits().len() > 1)));
        Vec::new()
    });
    is_late.get()
}

/// Routed operations with the same effect, no worse by the objective, and with two-qubit gates
/// only on pairs of qubits that had one. Swaps come back as CX.
pub fn improve_routed(ops: Vec<Op>, options: &OptimizeOptions) -> Vec<Op> {
    let gates = qgibbs_circuit::ir::Tally::of_ops(&ops).two_qubit;
    let settings =
        Settings { free_swaps: false, from_zero: false, ..options.settings(gates, true) };
    if options.level == 0 {
        ops
    } else {
        stages::rewrite(ops, &|gates| levels::improve(gates, &settings))
    }
}

/// The operations in the program's text.
fn written(program: &Program) -> usize {
    let mut written = 0;
    for op in program.blocks().into_iter().flat_map(|block| block.ops()) {
        op.for_each_nested(&mut |_| written += 1);
    }
    written
}

/// The program as one list of gates, unless that is both long and much longer than its text.
fn flattened(program: &Program) -> Program {
    let budget = (4 * written(program)).clamp(FLATTENED_STEPS, MAX_WRITTEN);
    let flat = flatten(program.main.ops(), program.qubits(), budget);
    flat.map_or_else(|_| program.clone(), |ops| with_ops(program, ops))
}

fn with_ops(program: &Program, ops: Vec<Op>) -> Program {
    program.with_main(program.main.with_ops(ops))
}
