//! The stages that every target shares: lowering a program, and simplifying its gates.

use qgibbs_circuit::ir::Program;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};

use super::blocks::{Mode, piece_length, rewrite};
use super::form::{Form, Job};
use super::levels::{APPROXIMATE, CANCEL, MERGE, NOTHING, SIMPLIFY, Stage};
use super::list::Entry;
use super::trail::Moves;
use crate::opt::borrow::borrow_idle_qubits;
use crate::opt::dynamic::uncompute_by_measurement;
use crate::opt::parities::as_parities;
use crate::opt::passes::Pass;
use crate::opt::permute::without_swaps;
use crate::opt::zero_input::start_from_zero;

/// A program is optimized as one list of gates if it expands to at most this many operations, or to
/// this many times its text.
const FLATTENED_STEPS: usize = 50_000;
const FLATTENED_GROWTH: usize = 4;

/// The most operations that a program may be written with. It bounds the memory.
const MAX_WRITTEN: usize = 5_000_000;

/// Parities are tried while they take this many CX before folding, which is done in milliseconds.
const MOST_PARITY_GATES: u128 = 40_000;

/// The passes on whole programs. Each does nothing unless the options ask.
#[derive(Clone, Copy, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum ProgramPass {
    Parities,
    Borrow,
    Flatten,
    ZeroInput,
    Uncompute,
    RenameSwaps,
}

impl Form {
    pub(super) fn then(self, pass: ProgramPass, job: &Job) -> Self {
        use ProgramPass::*;
        let (options, is_physical) = (job.options, self.program.physical);
        let opens_blocks = options.level > 0 && !options.keep_blocks;
        let is_wanted = match pass {
            Parities => options.level > 1 && opens_blocks && !is_physical,
            Borrow => options.level > 0 && !is_physical,
            Flatten => opens_blocks || (options.zero_input && !options.keep_blocks),
            ZeroInput => options.zero_input,
            Uncompute => options.dynamic,
            RenameSwaps => options.allow_permutation && !is_physical,
        };
        if !is_wanted {
            return self;
        }
        self.after(job, pass.into(), |program| {
            let new = match pass {
                Parities => as_parities(program)
                    .filter(|new| new.main.tally().two_qubit <= MOST_PARITY_GATES)?,
                Borrow => borrow_idle_qubits(program, options.zero_input),
                Flatten => flattened(program)?,
                ZeroInput => start_from_zero(program),
                Uncompute => uncompute_by_measurement(program),
                RenameSwaps => {
                    let (main, ends) = without_swaps(&program.main)?;
                    return Some((program.with_main(main), Moves::Permuted(ends)));
                }
            };
            (new.main.id() != program.main.id()).then_some((new, Moves::None))
        })
    }

    /// Runs passes that do not search.
    pub(super) fn gates(self, list: &[Entry], mode: Mode, job: &Job) -> Self {
        let settings = job.settings(&self.program, NOTHING.1);
        rewrite(self, list, mode, job, settings)
    }

    /// Runs a stage, and turns the swaps that it leaves into a renaming.
    pub(super) fn improved(self, Stage(list, effort): Stage, job: &Job) -> Self {
        if list.is_empty() {
            return self;
        }
        let settings = job.settings(&self.program, effort);
        rewrite(self, list, Mode::PIECES, job, settings).then(ProgramPass::RenameSwaps, job)
    }

    fn simplified(self, job: &Job) -> Self {
        use ProgramPass::*;
        let mut form = self.then(Flatten, job).then(ZeroInput, job).then(Uncompute, job);
        if job.options.approximate > 0.0 {
            form = form.gates(APPROXIMATE, Mode::ALWAYS, job);
        }
        if job.options.allow_permutation {
            form = form
                .gates(&[Entry::Run(Pass::FindSwaps)], Mode::ALWAYS, job)
                .then(RenameSwaps, job);
        }
        if job.options.level == 0 {
            return form;
        }
        if piece_length(&form.program).is_some() {
            // That leaves so few changes to the whole that their proof takes little memory.
            form = form.gates(CANCEL, Mode::PIECES, job);
        }
        form.gates(SIMPLIFY, Mode::WHOLE, job)
    }
}

/// The program lowered to plain gates, and after [`SIMPLIFY`].
pub(super) fn simplify(program: &Program, job: &Job) -> Result<Form> {
    let options = job.options;
    options.check()?;
    if options.level > 0 && !options.keep_blocks && written(program) > MAX_WRITTEN {
        return Err(Error::limit(format!(
            "the circuit is written with {} operations, and the limit for optimizing is {MAX_WRITTEN}",
            written(program)
        ))
        .with_help(message!("write repeated parts as gate definitions or loops, or use ", setting("level", "0"))));
    }
    let borrowing = Form::new(program).then(ProgramPass::Borrow, job).simplified(job);
    let parities = Form::new(program).then(ProgramPass::Parities, job);
    if parities.program.main.id() == program.main.id() {
        return Ok(borrowing);
    }
    // Only folding shows how many parities the gates share. Whole Toffolis route best, so the other
    // form stays as it is.
    let parities = parities.simplified(job).gates(MERGE, Mode::WHOLE, job);
    let rival = borrowing.clone().gates(MERGE, Mode::WHOLE, job);
    let gates = |form: &Form| form.program.main.tally().two_qubit;
    Ok(if gates(&parities) < gates(&rival) { parities } else { borrowing })
}

/// The operations in the program's text.
fn written(program: &Program) -> usize {
    let mut written = 0;
    for op in program.blocks().into_iter().flat_map(|block| block.ops()) {
        op.for_each_nested(&mut |_| written += 1);
    }
    written
}

/// The program as one list of gates, unless it is one, or that is both long and much longer than its text.
fn flattened(program: &Program) -> Option<Program> {
    let budget = (FLATTENED_GROWTH * written(program)).clamp(FLATTENED_STEPS, MAX_WRITTEN);
    (!is_flat(program))
        .then(|| program.main.flattened(budget).ok().map(|main| program.with_main(main)))?
}

pub(super) fn is_flat(program: &Program) -> bool {
    use qgibbs_circuit::ir::Op::{Call, Repeat, Within};
    let mut is_flat = true;
    for op in program.main.ops() {
        op.for_each_nested(&mut |op| is_flat &= !matches!(op, Call(_) | Repeat { .. } | Within(_)));
    }
    is_flat
}
