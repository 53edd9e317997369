//! Lowers the T count of a program by TODD, in steps that a proof can follow.
//!
//! Replacing a group of rotations is the same as adding the new ones and the inverses of the old,
//! which together do nothing, and then merging. The proof sees each such identity as a block.

use qgibbs_circuit::ir::{Block, Gate, Kind, Op, Program, Qubit, Register, Role};
use qgibbs_support::parallel;

use super::commuting::{Reduction, Rotation, reduce};
use super::gate_runs::with_runs_replaced;
use crate::opt::flat::{Flat, compacted, lower, width};
use crate::opt::pieces::{cut, picked};
use crate::opt::rewrite::Rewrite;
use crate::opt::rotations::PauliCircuit;
use crate::opt::synth::Axis;

/// Sorting a piece into layers is quadratic in its rotations, and a ladder is as long as it is wide.
const PIECE_QUBITS: usize = 256;
const PIECE_ROTATIONS: usize = 2048;

/// The operations on words that the default level spends on a whole program, in about a second.
const WORK: f64 = 4e8;

/// The random attempts of the default level. Most of the gain comes with the first two.
const ATTEMPTS: f64 = 8.0;

/// Gates on qubits numbered from 0, which stand for `qubits`.
struct Piece {
    gates: Vec<Flat>,
    qubits: Vec<Qubit>,
    reduction: Option<Reduction>,
}

/// A program and the pieces of each of its runs that has a gain.
pub(crate) struct Reduced {
    program: Program,
    runs: Vec<Option<Vec<Piece>>>,
}

/// `None` if no T gate is saved with `effort` times the default level's work.
pub(crate) fn reduce_t_count(program: &Program, effort: f64, seed: u64) -> Option<Reduced> {
    let mut all = 0;
    with_runs_replaced(program, |gates| {
        all += gates.iter().map(Gate::t_count).sum::<usize>();
        None
    });
    let reduced = |(gates, qubits): (Vec<Flat>, Vec<Qubit>)| {
        let own: usize = gates.iter().filter_map(Flat::fixed).map(Gate::t_count).sum();
        let work = (effort * WORK * own as f64 / all as f64) as u64;
        let rotations = PauliCircuit::of(&gates, width(&gates), drop).rotations;
        let signed = rotations.into_iter().map(|(pauli, turn)| (pauli.signed(turn), pauli));
        let rotations = Vec::from_iter(signed.map(|(turn, pauli)| (pauli, turn)));
        Piece {
            reduction: reduce(&rotations, (effort * ATTEMPTS) as u64, work, seed),
            gates,
            qubits,
        }
    };
    let mut runs = Vec::new();
    with_runs_replaced(program, |gates| {
        let mut pieces = Vec::new();
        if gates.iter().any(|gate| gate.t_count() > 0) {
            let gates = lower(&Vec::from_iter(gates.iter().copied().map(Flat::Fixed)), None);
            cut(&gates, PIECE_QUBITS, PIECE_ROTATIONS, Flat::hard_rotations, |piece| {
                pieces.push(compacted(picked(&gates, piece)));
            });
        }
        let pieces: Vec<Piece> = parallel::map(pieces, reduced);
        runs.push(pieces.iter().any(|piece| piece.reduction.is_some()).then_some(pieces));
        None
    });
    runs.iter().any(Option::is_some).then(|| Reduced { program: program.clone(), runs })
}

impl Reduced {
    /// The program with fewer T gates. Each rotation has a ladder of its own, so resynthesis should
    /// follow.
    pub(crate) fn merged(&self) -> Option<Program> {
        self.with_rotations(|reduction, _| {
            let mut written = ladders(&reduction.rotations);
            written.add_phase(reduction.phase);
            written.ops()
        })
    }

    /// The old rotations with the identities among them, as calls or else written out.
    pub(crate) fn padded(&self, as_calls: bool) -> Option<Program> {
        self.with_rotations(|reduction, size| {
            let part = |(rotations, is_identity): &(Vec<Rotation>, bool)| {
                let mut written = ladders(rotations);
                if *is_identity {
                    rotations.iter().for_each(|(_, turn)| written.add_phase(turn.angle * 0.5));
                }
                if !(*is_identity && as_calls) {
                    return written.ops();
                }
                let register = Register { name: "q".into(), size, clean: false };
                let block = Block::new("identity", Role::Plain, vec![register], written.ops());
                vec![Op::call(&block, Vec::from_iter(0..size))]
            };
            reduction.padded.iter().flat_map(part).collect()
        })
    }

    /// Each reduced piece as the rotations that `write` gives for its width, and its Clifford gates.
    fn with_rotations(&self, write: impl Fn(&Reduction, u32) -> Vec<Op>) -> Option<Program> {
        let piece = |Piece { gates, qubits, reduction }: &Piece| {
            let mut ops = match reduction {
                Some(reduction) => {
                    [write(reduction, qubits.len() as u32), cliffords(gates).ops()].concat()
                }
                None => Rewrite::from(gates.clone()).ops(),
            };
            ops.iter_mut().for_each(|op| op.rename(&mut |own| qubits[own as usize]));
            ops
        };
        let mut runs = self.runs.iter();
        with_runs_replaced(&self.program, |_| {
            Some(runs.next()?.as_ref()?.iter().flat_map(piece).collect())
        })
    }
}

/// Each rotation as gates that gather its string on one wire, turn that, and spread it again.
fn ladders(rotations: &[Rotation]) -> Rewrite {
    let mut written = Rewrite::default();
    for (pauli, turn) in rotations {
        let mut factors: Vec<_> = pauli.factors().collect();
        factors.sort_unstable();
        let (mut gather, wire) = (Vec::new(), factors[0].0 as Qubit);
        for halves in factors.chunk_by(|a, b| a.0 == b.0) {
            let qubit = halves[0].0 as Qubit;
            match halves {
                [(_, 0)] => gather.push(Flat::of(Kind::H, &[qubit])),
                [_, _] => gather.extend([Kind::Sdg, Kind::H].map(|kind| Flat::of(kind, &[qubit]))),
                _ => {}
            }
            gather.extend((qubit != wire).then(|| Flat::cx(qubit, wire)));
        }
        written.gates.extend_from_slice(&gather);
        written.turn(Axis::Z, pauli.signed(*turn), wire);
        written.gates.extend(gather.iter().rev().map(|gate| gate.inverse()));
    }
    written
}

/// What [`PauliCircuit::of`] takes into its frame, with the phases of the rotations that it does not.
fn cliffords(gates: &[Flat]) -> Rewrite {
    let mut written = Rewrite::with_capacity(gates.len());
    for gate in gates {
        if gate.hard_rotations() == 0 {
            written.gates.push(*gate);
            continue;
        }
        let parts = gate.rotations();
        written.add_phase(parts.phase);
        for &(axis, turn) in parts.turns().iter().filter(|(_, turn)| turn.quarters().is_some()) {
            written.turn(axis, turn, gate.target());
        }
    }
    written
}
