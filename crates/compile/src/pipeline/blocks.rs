//! Runs a list of passes on a program. A very long one is cut into pieces, which run in parallel and
//! are proved as they are made, so that their steps need not be kept.

use std::sync::Arc;

use qgibbs_circuit::count::DepthCache;
use qgibbs_circuit::ir::{Op, Program};
use qgibbs_prove::{Lemma, prove_piece};
use qgibbs_support::parallel;

use super::form::{Form, Job};
use super::list::Entry;
pub(super) use super::outline::Mode;
use super::outline::{Rewritten, may_replace};
use super::trail::{Change, Moves, Record, Trail};
use crate::opt::settings::Settings;

/// Up to this many operations, all steps of a program fit in a few hundred megabytes.
const WHOLE_OPERATIONS: usize = 100_000;

/// A piece of this many operations stays in the processor's cache, and its cuts cost next to nothing.
const PIECE_OPERATIONS: usize = 1 << 13;

/// The pieces of a wide circuit are longer, so that each is still many layers deep.
const OPERATIONS_PER_QUBIT: usize = 64;

/// The operations in each piece, if the program is one to cut.
pub(super) fn piece_length(program: &Program) -> Option<usize> {
    let length = PIECE_OPERATIONS.max(OPERATIONS_PER_QUBIT * program.qubits() as usize);
    let is_long = program.main.ops().len() > WHOLE_OPERATIONS.max(length);
    (is_long && program.blocks().len() == 1).then_some(length)
}

pub(super) fn rewrite(
    mut form: Form,
    list: &[Entry],
    mode: Mode,
    job: &Job,
    settings: Settings,
) -> Form {
    if list.is_empty() {
        return form;
    }
    let program = &form.program;
    let done = match piece_length(program).filter(|_| mode.in_pieces) {
        Some(length) => in_pieces(program, length, list, mode, job, settings),
        None => Rewritten::of(program, list, mode, job, settings),
    };
    form.take(done);
    form
}

impl Form {
    pub(super) fn take(&mut self, done: Rewritten) {
        #[cfg(test)]
        done.program.verify().unwrap();
        (self.program, self.error) = (done.program, self.error + done.error);
        self.trail.0.extend(done.records.into_iter().flatten());
    }
}

/// Rewrites a program without calls `length` operations at a time.
pub(super) fn in_pieces(
    program: &Program,
    length: usize,
    list: &[Entry],
    mode: Mode,
    job: &Job,
    settings: Settings,
) -> Rewritten {
    let all_gates = usize::try_from(program.main.tally().two_qubit).unwrap_or(usize::MAX);
    let own = Settings { all_gates, from_zero: false, ..settings };
    let blank = Program::from_gates(program.qubits(), []).main;
    let inputs: Vec<Program> = (program.main.ops().chunks(length))
        .map(|ops| program.with_main(blank.with_ops(ops.to_vec())))
        .collect();
    let run = |input: &Program| {
        let mut piece = Rewritten::of(input, list, mode, job, own);
        let lemma = match job.proves_pieces {
            true => {
                let trail = Trail(piece.records.drain(..).flatten().collect());
                Some(prove_piece(input, &Vec::from_iter(trail.links()))?)
            }
            false => None,
        };
        Some((piece, lemma))
    };
    let Some((pieces, lemmas)): Option<(Vec<Rewritten>, Vec<Option<Lemma>>)> =
        parallel::map(&inputs, run).into_iter().collect()
    else {
        // The proof of the whole will name the pass that is at fault.
        let job = Job { proves_pieces: false, ..*job };
        return in_pieces(program, length, list, mode, &job, settings);
    };
    let result = joined(program, pieces.iter().map(|piece| piece.program.clone()).collect());
    let mains = [&program.main, &result.main];
    if mode.is_guarded && !may_replace(mains, settings.cost, job, &mut DepthCache::default()) {
        return Rewritten { program: program.clone(), error: 0.0, records: Vec::new() };
    }
    let records = match lemmas.into_iter().collect::<Option<Vec<Lemma>>>() {
        Some(lemmas) => {
            let lemma = Lemma::joined(&lemmas, mains).map(Arc::new);
            let change = Change { lemma, ..Change::to(result.clone(), Moves::None) };
            vec![Some(Record { pass: "pieces", seconds: 0.0, change: Some(change) })]
        }
        None => joined_records(program, inputs, &pieces, settings.cost.free_swaps),
    };
    Rewritten { program: result, error: pieces.iter().map(|piece| piece.error).sum(), records }
}

/// `program` with the operations of `pieces` in the place of its own.
fn joined(program: &Program, pieces: Vec<Program>) -> Program {
    let mut ops = Vec::with_capacity(pieces.iter().map(|piece| piece.main.ops().len() + 1).sum());
    for piece in pieces {
        ops.extend_from_slice(piece.main.ops());
        ops.push(Op::phase(piece.main.phase().clone()));
    }
    program.with_main(program.main.with_ops(ops))
}

/// The record of each pass on all pieces together.
fn joined_records(
    program: &Program,
    inputs: Vec<Program>,
    pieces: &[Rewritten],
    free_swaps: bool,
) -> Vec<Option<Record>> {
    let mut latest = Vec::from_iter(inputs.into_iter().map(|input| Change::to(input, Moves::None)));
    let record = |position: usize| {
        let mut all: Option<Record> = None;
        let mut has_changed = false;
        for (piece, latest) in pieces.iter().zip(&mut latest) {
            let Some(Record { pass, seconds, change }) = &piece.records[position] else { continue };
            all.get_or_insert(Record { pass, seconds: 0.0, change: None }).seconds += seconds;
            if let Some(change) = change {
                (*latest, has_changed) = (change.clone(), true);
            }
        }
        let (program, latest) = (program.clone(), latest.clone());
        let whole = move || joined(&program, latest.iter().map(|own| (own.program)()).collect());
        let change = has_changed.then(|| Change { free_swaps, ..Change::by(whole) });
        Some(Record { change, ..all? })
    };
    (0..pieces.first().map_or(0, |piece| piece.records.len())).map(record).collect()
}
