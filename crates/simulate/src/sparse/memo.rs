//! What long tapes did to the basis states they last met, so that a repeat costs a table look-up.

use std::sync::Arc;

use qgibbs_circuit::ir::Qubit;

use super::kernel;
use super::keys::Numbering;
use super::rows::Rows;
use super::stored::Stored;
use super::tape::Tape;

const TAPES_REMEMBERED: usize = 4;

/// A tape permutes basis states, so input number `i` and output number `i` belong together.
struct Memo {
    tape: Arc<Tape>,
    inputs: Numbering,
    outputs: Numbering,
    eighths: Vec<u8>,
}

/// The most recently used comes last.
#[derive(Default)]
pub struct Memos(Vec<Memo>);

impl Memos {
    /// Runs `tape`, whose slot `i` is `qubits[i]`. If it finds a qubit set that it expects at 0,
    /// it returns `false` and leaves the state as it was.
    pub(super) fn run(
        &mut self,
        state: &mut Stored,
        tape: &Arc<Tape>,
        qubits: &[Qubit],
        inverse: bool,
    ) -> bool {
        let states = state.len();
        // A look-up costs about as much for one state as 30 instructions do for a whole tile.
        if tape.steps < 30 * states.clamp(64, 1024) as u64 {
            let calm = kernel::run(&mut state.rows, tape, qubits, inverse);
            if !calm {
                kernel::run(&mut state.rows, tape, qubits, !inverse);
            }
            return calm;
        }
        let known = self.0.iter().position(|memo| Arc::ptr_eq(&memo.tape, tape));
        let known = known.map(|position| self.0.remove(position));
        let mut memo =
            known.filter(|memo| memo.eighths.len() <= (4 * states).max(1 << 16)).unwrap_or(Memo {
                tape: tape.clone(),
                inputs: Numbering::new(qubits.len()),
                outputs: Numbering::new(qubits.len()),
                eighths: Vec::new(),
            });
        let calm = memo.run(state, qubits, inverse);
        if calm {
            self.0.push(memo);
            self.0.drain(..self.0.len().saturating_sub(TAPES_REMEMBERED));
        }
        calm
    }
}

impl Memo {
    fn run(&mut self, state: &mut Stored, qubits: &[Qubit], inverse: bool) -> bool {
        let (from, to) = match inverse {
            false => (&mut self.inputs, &mut self.outputs),
            true => (&mut self.outputs, &mut self.inputs),
        };
        let directed = |eighths: u8| if inverse { (8 - eighths) % 8 } else { eighths };
        let known = from.len();
        let numbers = from.number(&state.rows.keys(qubits));
        if from.len() > known {
            let slots: Vec<Qubit> = (0..qubits.len() as Qubit).collect();
            let mut fresh = Rows::zeros(slots.len() as u32, from.len() - known);
            fresh.write(&slots, |state, part| from.key(known + state)[part]);
            if !kernel::run(&mut fresh, &self.tape, &slots, inverse) {
                return false;
            }
            to.number(&fresh.keys(&slots));
            self.eighths.extend(fresh.take_phases().into_iter().flatten().map(directed));
            self.eighths.resize(from.len(), 0);
        }
        state.rows.write(qubits, |state, part| to.key(numbers[state] as usize)[part]);
        state.turn(numbers.iter().map(|&number| directed(self.eighths[number as usize])));
        true
    }
}
