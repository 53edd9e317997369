//! Synthesis from scratch of a circuit that is taken as Pauli rotations and a Clifford gate.
//!
//! Every two-qubit gate that is written turns all the strings that are left. A rotation is written
//! once its string lies on one wire, and the Clifford gate is done once each qubit's X and Z do.
//! So no gate is ever spent on undoing the last rotation's ladder.

mod all_to_all;
mod board;
mod descent;
mod leaves;
mod tree;

use all_to_all::AllToAll;
use board::Board;
use descent::{Descent, Style, Wiring};
use qgibbs_circuit::ir::Kind;
use qgibbs_support::parallel;
use qgibbs_support::random::{Rng, stream};
use tree::Tree;

use super::cost::Cost;
use super::couplers::Couplers;
use super::flat::{Flat, width};
use super::frame::Label;
use super::permute::swaps_home;
use super::rotations::{GateWriter, PauliCircuit, Step};
use super::settings::Settings;

/// Further trials are run only if the first comes within this factor of the gates to beat.
const PROMISING: f64 = 1.2;

/// About how many rows times pairs of wires are weighed for one gate.
const PAIR_WORK: usize = 3072;

/// Fewer pairs leave no choice, and more find no better gate.
const PAIRS: [usize; 2] = [4, 128];

/// About how many rotations are due soon enough to be weighed.
const VOTING_ROTATIONS: usize = 128;

/// The most times that the trials which fall behind are replaced.
const CULLS: usize = 64;

/// What the new circuit must share with the old one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Goal<'a> {
    Unitary,
    /// The unitary, with swaps at the end that cost nothing.
    Permuted,
    /// The same, with all other gates on these couplers.
    Coupled(&'a Couplers),
    /// The state that it makes of |0…0⟩.
    State,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Trials {
    /// The two-qubit gates that all trials together may write, which fixes how many run.
    pub(super) gates: usize,
    pub(super) most: usize,
    pub(super) cost: Cost,
    pub(super) seed: u64,
}

impl Trials {
    /// At the default level, those of a program of up to as many gates write this many in all.
    const GATES: f64 = 8000.0;
    const MOST: f64 = 48.0;

    /// Those of piece number `piece`.
    pub(super) fn new(settings: &Settings, piece: usize) -> Self {
        let share = (Self::GATES / settings.all_gates.max(1) as f64).min(1.0);
        Self {
            gates: (settings.effort.work * Self::GATES * share) as usize,
            most: (settings.effort.work * Self::MOST).ceil() as usize,
            cost: settings.cost,
            seed: settings.seed.wrapping_add(piece as u64),
        }
    }
}

/// The best of several trials on CX and one-qubit gates; `None` if they need far more than `bound`.
pub(super) fn synthesize(
    gates: &[Flat],
    goal: Goal,
    bound: usize,
    trials: Trials,
) -> Option<Vec<Flat>> {
    let qubits = match goal {
        Goal::Coupled(couplers) => couplers.qubits().max(width(gates)),
        _ => width(gates),
    };
    if qubits < 2 {
        return None;
    }
    // A state is taken apart from its end, where only its stabilizers need be brought to one wire.
    let circuit = match goal {
        Goal::State => PauliCircuit::of(&inverse(gates), qubits, drop),
        _ => PauliCircuit::of(gates, qubits, drop),
    };
    let rotations = circuit.rotations.iter().map(|(string, _)| [Some(string), None]);
    let is_state = matches!(goal, Goal::State);
    let ends = circuit
        .end
        .wires()
        .iter()
        .map(|[x, z]| if is_state { [Some(z), None] } else { [Some(x), Some(z)] });
    let board = Board::new(qubits, &rotations.chain(ends).collect::<Vec<_>>());
    let race = Race {
        circuit: &circuit,
        board: &board,
        bound: (bound as f64 * PROMISING) as usize,
        trials,
    };
    let (steps, ends) = match goal {
        Goal::Coupled(couplers) => race.run(|rng| Tree::new(&board, couplers, rng)),
        _ => {
            let first_homed = matches!(goal, Goal::Unitary).then_some(circuit.rotations.len());
            race.run(|_| Some(AllToAll::new(&board, first_homed, is_state)))
        }
    }?;
    let mut writer = GateWriter::new(&circuit);
    steps.into_iter().try_for_each(|step| writer.step(step))?;
    if is_state {
        return Some(inverse(&writer.finish_at_zero(ends.into_iter().map(|(_, axis)| axis))?));
    }
    let mut wires = vec![0; qubits];
    (0..).zip(ends).for_each(|(wire, (qubit, _))| wires[qubit] = wire);
    Some([writer.finish(wires.iter().copied())?, swaps_home(wires)].concat())
}

/// The inverse up to a phase, with the very same rotations. A gate's own inverse may take others,
/// and the phase is found only between circuits that share theirs.
fn inverse(gates: &[Flat]) -> Vec<Flat> {
    let mut undone = Vec::with_capacity(gates.len());
    for gate in gates.iter().rev() {
        if gate.is(Kind::Cx) || gate.is(Kind::H) {
            undone.push(gate.inverse());
        } else {
            let parts = gate.rotations();
            let turns = parts.turns().iter().rev();
            undone.extend(turns.filter_map(|&(axis, turn)| (-turn).gate(axis, gate.target())));
        }
    }
    undone
}

/// The steps of a trial, and for each wire the qubit that ends there and its first string's label.
type Finished = (Vec<Step>, Vec<(usize, Label)>);

struct Race<'a> {
    circuit: &'a PauliCircuit,
    board: &'a Board,
    bound: usize,
    trials: Trials,
}

impl Race<'_> {
    /// One trial runs alone. If it shows promise, a field of others runs side by side, in which
    /// those that fall behind keep being replaced by copies of the leaders.
    fn run<W: Wiring>(&self, wiring: impl Fn(&mut Rng) -> Option<W>) -> Option<Finished> {
        let Trials { gates, most, cost, seed } = self.trials;
        let depth_weight = cost.depth_weight;
        // Each pair is weighed against every row, so wide circuits try fewer.
        let pairs = (PAIR_WORK / self.board.rows().min(self.circuit.qubits() + VOTING_ROTATIONS))
            .clamp(PAIRS[0], PAIRS[1]);
        let start = |number: usize| {
            let mut rng = stream(seed, number as u64);
            let (style, wiring) =
                (Style::draw(number, depth_weight, pairs, &mut rng), wiring(&mut rng)?);
            Some(Descent::new(self.circuit, self.board.clone(), wiring, style, rng))
        };
        let mut first = start(0)?;
        for _ in 0..self.board.rows() {
            first.advance();
            (!first.is_hopeless(self.bound)).then_some(())?;
        }
        let layers =
            |trial: &Descent<W>| trial.board.clock.iter().copied().max().unwrap_or(0) as usize;
        let layer_price =
            (depth_weight * first.board.gates as f64 / layers(&first).max(1) as f64) as f32;
        let merit = |trial: &Descent<W>| {
            let clocks = &trial.board.clock;
            trial.outlook(&first.style)
                + layer_price * clocks.iter().sum::<u32>() as f32 / clocks.len() as f32
        };
        let mut field: Vec<_> =
            (1..(gates / first.board.gates.max(1)).min(most)).filter_map(start).collect();
        let (stride, mut left) = (self.board.rows().div_ceil(CULLS), self.board.rows());
        while left > 0 && !field.is_empty() {
            parallel::map(&mut field, |trial| (0..stride.min(left)).for_each(|_| trial.advance()));
            left = left.saturating_sub(stride);
            if left > 0 {
                cull(&mut field, merit);
            }
        }
        let rating = |trial: &Descent<W>| cost.of(trial.board.gates, layers(trial));
        let best =
            field.into_iter().chain([first]).min_by(|a, b| rating(a).total_cmp(&rating(b)))?;
        Some((best.board.steps, best.ends.into_iter().collect::<Option<_>>()?))
    }
}

/// Puts the worse half of the trials where the best quarter are. Each keeps its own style and luck.
fn cull<W: Wiring>(field: &mut [Descent<W>], merit: impl Fn(&Descent<W>) -> f32) {
    let mut ranks: Vec<(f32, usize)> = field.iter().map(merit).zip(0..).collect();
    ranks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let leaders = ranks[..ranks.len().div_ceil(4)].iter().cycle();
    for (&(_, behind), &(_, ahead)) in ranks[ranks.len().div_ceil(2)..].iter().zip(leaders) {
        let (style, rng) = (field[behind].style, field[behind].rng.clone());
        field[behind] = field[ahead].clone();
        (field[behind].style, field[behind].rng) = (style, rng);
    }
}
