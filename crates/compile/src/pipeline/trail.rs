//! What a run leaves behind: the circuit after each pass, for the proof and for `--explain`.

use std::fmt;
use std::sync::Arc;

use qgibbs_circuit::count::count;
use qgibbs_circuit::ir::{Program, Qubit};
use qgibbs_prove::{self as prove, Layout, Lemma, Link};
use qgibbs_support::error::Result;
use serde::Serialize;

use crate::opt::permute::without_swaps;

/// The passes that led to a result, in their order.
#[derive(Clone, Debug, Default)]
pub struct Trail(pub(super) Vec<Record>);

#[derive(Clone)]
pub(super) struct Record {
    pub(super) pass: &'static str,
    pub(super) seconds: f64,
    /// `None` if the pass changed nothing, or its change was not kept.
    pub(super) change: Option<Change>,
}

#[derive(Clone)]
pub(super) struct Change {
    /// Puts the circuit together, which is worth it only if someone asks.
    pub(super) program: Arc<dyn Fn() -> Program + Send + Sync>,
    pub(super) moves: Moves,
    /// Whether the circuit's outermost swaps are to become a renaming.
    pub(super) free_swaps: bool,
    /// Its proof, if that was made along with it.
    pub(super) lemma: Option<Arc<Lemma>>,
}

impl Change {
    pub(super) fn to(program: Program, moves: Moves) -> Self {
        Self { moves, ..Self::by(move || program.clone()) }
    }

    pub(super) fn by(program: impl Fn() -> Program + Send + Sync + 'static) -> Self {
        Self { program: Arc::new(program), moves: Moves::None, free_swaps: false, lemma: None }
    }
}

/// Where the qubits of the circuit before a pass lie after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moves {
    None,
    /// Qubit `i` ends on the wire at position `i`.
    Permuted(Vec<Qubit>),
    /// Qubit `i` starts and ends on the wires at position `i`. All others start and end at 0.
    Placed {
        starts: Vec<Qubit>,
        ends: Vec<Qubit>,
    },
}

/// A pass that changed the circuit.
pub struct Step<'a> {
    pub pass: &'static str,
    pub moves: &'a Moves,
    change: &'a Change,
}

impl Step<'_> {
    /// The whole circuit after the pass, global phase included.
    pub fn program(&self) -> Program {
        (self.change.program)()
    }
}

/// A line of `--explain`.
#[derive(Clone, Debug, Serialize)]
pub struct PassReport {
    pub name: &'static str,
    /// Whether it changed the circuit, and the change was kept.
    pub changed: bool,
    pub two_qubit_gates: u128,
    pub two_qubit_depth: u128,
    pub t_gates: u128,
    pub rotations: u128,
    /// On all threads together.
    pub seconds: f64,
}

/// Which rule the prover tries first. A wrong answer here costs time, and never a proof.
fn change_of(pass: &str) -> prove::Change {
    match pass {
        "parities" | "pieces" | "borrow" | "flatten" | "inline" | "open-identities" => {
            prove::Change::Structure
        }
        "zero-input" | "uncompute" | "pair-toffolis" => prove::Change::Values,
        "three-qubit-runs" => prove::Change::Runs,
        "approximate" | "synthesize" => prove::Change::Approximation,
        "add-identities" => prove::Change::Cubic,
        _ => prove::Change::Gates,
    }
}

impl Trail {
    /// The steps as the prover takes them.
    pub(crate) fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.steps().map(|step| {
            let (initial, r#final) = match step.moves.clone() {
                Moves::None => Default::default(),
                Moves::Permuted(ends) => (Vec::new(), ends),
                Moves::Placed { starts, ends } => (starts, ends),
            };
            let (pass, layout) = (step.pass, Layout { initial, r#final });
            Link {
                pass,
                change: change_of(pass),
                layout,
                lemma: step.change.lemma.as_deref(),
                circuit: Box::new(move || step.program()),
            }
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.0.iter().filter_map(|record| {
            record.change.as_ref().map(|change| Step {
                pass: record.pass,
                moves: &change.moves,
                change,
            })
        })
    }

    /// Adds the passes that `other` ran after those of `common`, for a result that was not kept.
    pub(super) fn add_dropped(&mut self, other: &Self, common: &Self) {
        let own = other.0[common.0.len()..].iter();
        self.0.extend(own.map(|record| Record { change: None, ..*record }));
    }

    /// Each pass that ran on `input`, with the cost after it.
    pub fn explain(&self, input: &Program) -> Result<Vec<PassReport>> {
        let mut cost = count(input)?;
        let report = |record: &Record| {
            if let Some(change) = &record.change {
                let program = (change.program)();
                let renamed = change.free_swaps.then(|| without_swaps(&program.main)).flatten();
                cost =
                    count(&renamed.map_or(program.clone(), |(main, _)| program.with_main(main)))?;
            }
            Ok(PassReport {
                name: record.pass,
                changed: record.change.is_some(),
                two_qubit_gates: cost.two_qubit_gates,
                two_qubit_depth: cost.two_qubit_depth,
                t_gates: cost.t_gates,
                rotations: cost.rotations,
                seconds: record.seconds,
            })
        };
        self.0.iter().map(report).collect()
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.pass)
    }
}
