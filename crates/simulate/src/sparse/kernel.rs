//! Runs a tape on tiles of states, each small enough to stay in the first-level cache.

use std::array::from_fn;

use multiversion::multiversion;
use qgibbs_circuit::ir::Qubit;
use rayon::prelude::*;

use super::rows::{PHASE_ROWS, Rows};
use super::tape::{Code, Instruction, Tape};

/// Instructions times tiles from which threads pay.
const PARALLEL_WORK: u64 = 200_000;

/// One qubit's bits in `64 * W` states.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line<const W: usize>([u64; W]);

struct Flags<const W: usize> {
    phase: [Line<W>; PHASE_ROWS],
    alarm: Line<W>,
}

/// Runs `tape`, whose slot `i` is `qubits[i]`. Returns whether it found every qubit at 0 that it
/// expected to; either way the run in the other direction undoes this one.
pub(super) fn run(rows: &mut Rows, tape: &Tape, qubits: &[Qubit], inverse: bool) -> bool {
    match rows.words() {
        1 => run_tiles::<1>(rows, tape, qubits, inverse),
        2 => run_tiles::<2>(rows, tape, qubits, inverse),
        3..=8 => run_tiles::<4>(rows, tape, qubits, inverse),
        _ => run_tiles::<16>(rows, tape, qubits, inverse),
    }
}

fn run_tiles<const W: usize>(
    rows: &mut Rows,
    tape: &Tape,
    qubits: &[Qubit],
    inverse: bool,
) -> bool {
    let (words, first_phase) = (rows.words(), rows.qubits());
    let compute = |rows: &Rows, tile: usize| {
        // A short last tile repeats its last word.
        let load = |row| Line::<W>(from_fn(|i| rows.row(row)[(tile * W + i).min(words - 1)]));
        let mut lines = Vec::with_capacity(qubits.len() + tape.callee_slots);
        lines.extend(qubits.iter().copied().map(load));
        lines.resize(qubits.len() + tape.callee_slots, Line([0; W]));
        let phase = from_fn(|place| load(first_phase + place as u32));
        let mut flags = Flags { phase, alarm: Line([0; W]) };
        execute(tape, &mut lines, &mut flags, inverse);
        (lines, flags)
    };
    let mut calm = true;
    let mut store = |rows: &mut Rows, tile: usize, (lines, flags): (Vec<Line<W>>, Flags<W>)| {
        let phases = (first_phase..).zip(&flags.phase);
        for (row, line) in qubits.iter().copied().zip(&lines).chain(phases) {
            rows.row_mut(row)[tile * W..].iter_mut().zip(line.0).for_each(|(old, new)| *old = new);
        }
        calm &= flags.alarm.0 == [0; W];
    };
    let tiles = words.div_ceil(W);
    if tiles > 1 && tape.steps > 256 && tape.steps.saturating_mul(tiles as u64) > PARALLEL_WORK {
        let done: Vec<_> = (0..tiles).into_par_iter().map(|tile| compute(rows, tile)).collect();
        done.into_iter().enumerate().for_each(|(tile, result)| store(rows, tile, result));
    } else {
        for tile in 0..tiles {
            let result = compute(rows, tile);
            store(rows, tile, result);
        }
    }
    calm
}

/// `lines` holds the tape's slots, then room for its callees, which work on copies.
fn execute<const W: usize>(
    tape: &Tape,
    lines: &mut [Line<W>],
    flags: &mut Flags<W>,
    inverse: bool,
) {
    let (own, spare) = lines.split_at_mut(tape.qubits.len());
    let mut position = if inverse { tape.instructions.len() } else { 0 };
    let mut run_to = |end: usize, own: &mut [Line<W>], flags: &mut Flags<W>| {
        if position != end {
            let span = position.min(end)..position.max(end);
            run_instructions(&tape.instructions[span], own, flags, inverse);
            position = end;
        }
    };
    for turn in 0..tape.calls.len() {
        let call = &tape.calls[if inverse { tape.calls.len() - 1 - turn } else { turn }];
        run_to(call.position, own, flags);
        let slots = &tape.arguments[call.first_argument..][..call.tape.qubits.len()];
        spare.iter_mut().zip(slots).for_each(|(copy, &slot)| copy.0 = own[slot as usize].0);
        for _ in 0..call.times {
            execute(&call.tape, spare, flags, inverse != call.inverse);
        }
        spare.iter().zip(slots).for_each(|(copy, &slot)| own[slot as usize].0 = copy.0);
    }
    run_to(if inverse { 0 } else { tape.instructions.len() }, own, flags);
}

#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn run_instructions<const W: usize>(
    instructions: &[Instruction],
    lines: &mut [Line<W>],
    flags: &mut Flags<W>,
    inverse: bool,
) {
    if inverse {
        for instruction in instructions.iter().rev() {
            step::<W, true>(instruction, lines, flags);
        }
    } else {
        for instruction in instructions {
            step::<W, false>(instruction, lines, flags);
        }
    }
}

#[inline(always)]
fn step<const W: usize, const INVERSE: bool>(
    instruction: &Instruction,
    lines: &mut [Line<W>],
    flags: &mut Flags<W>,
) {
    macro_rules! each_word {
        ($i:ident => $body:expr) => {
            for $i in 0..W {
                $body;
            }
        };
    }
    let Flags { phase: [Line(ones), Line(twos), Line(signs)], alarm: Line(alarm) } = flags;
    let [first, second] = instruction.controls.map(usize::from);
    let (a, target) = (lines[first].0, usize::from(instruction.target));
    let mut t = lines[target].0;
    match (instruction.code, INVERSE) {
        (Code::Cx, _) => each_word!(i => t[i] ^= a[i]),
        (Code::X, _) => each_word!(i => t[i] = !t[i]),
        (Code::Ccx, _) => each_word!(i => t[i] ^= a[i] & lines[second].0[i]),
        (Code::Margolus, _) => each_word!(i => {
            signs[i] ^= a[i] & !lines[second].0[i] & t[i];
            t[i] ^= a[i] & lines[second].0[i];
        }),
        // The Margolus sign can only arise where the promise is broken.
        (Code::And, false) | (Code::Unand, true) => each_word!(i => {
            alarm[i] |= t[i];
            t[i] ^= a[i] & lines[second].0[i];
        }),
        (Code::Unand, false) | (Code::And, true) => each_word!(i => {
            t[i] ^= a[i] & lines[second].0[i];
            alarm[i] |= t[i];
        }),
        (Code::Cz, _) => each_word!(i => signs[i] ^= a[i] & t[i]),
        (Code::ExpectZero, _) => each_word!(i => alarm[i] |= t[i]),
        (Code::Phase(eighths), _) => {
            let eighths = u64::from(if INVERSE { 8 - eighths } else { eighths });
            let [one, two, four] = [0, 1, 2].map(|place| (eighths >> place & 1).wrapping_neg());
            each_word!(i => {
                let (carry, added) = (ones[i] & t[i] & one, t[i] & two);
                signs[i] ^= t[i] & four ^ twos[i] & added ^ carry & (twos[i] ^ added);
                twos[i] ^= added ^ carry;
                ones[i] ^= t[i] & one;
            });
        }
    }
    lines[target].0 = t;
}
