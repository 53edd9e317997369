//! What one run of a program needs: the qubits that it touches, and its limits.

use std::sync::LazyLock;

use qgibbs_circuit::ir::{Block, Op, Program, Qubit};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::memory;
use qgibbs_support::progress::{Progress, Silent};

use super::NoisyDevice;
use super::machine::{Caches, IDLE, Machine, Reading};
use super::noise::{Choose, Noise};
use super::state::{GIB, Limits, MOST_STEPS, Method, State};

/// Tapes number their qubits in 16 bits.
const MOST_QUBITS: usize = 65_000;
/// About a day of one core.
const MOST_WORK: f64 = 1e14;
pub const DEFAULT_MEMORY_GIB: f64 = 4.0;
/// The rest is left for the program, the threads and the allocator's slack.
const SHARE_OF_ROOM: f64 = 0.75;

pub struct Plan<'a> {
    program: &'a Program,
    /// The program's qubit for each simulated one, and the reverse.
    touched: Vec<Qubit>,
    binding: Vec<Qubit>,
    limits: Limits,
    device: Option<&'a dyn NoisyDevice>,
    progress: &'a dyn Progress,
}

/// The qubits that `block` does anything to, in order.
pub fn touched_qubits(block: &Block) -> Vec<Qubit> {
    let mut touched = vec![false; block.width() as usize];
    for op in block.ops() {
        op.for_each_nested(&mut |op| {
            if !matches!(op, Op::Barrier(_)) {
                op.own_qubits().iter().for_each(|&qubit| touched[qubit as usize] = true);
            }
        });
    }
    (0..block.width()).filter(|&qubit| touched[qubit as usize]).collect()
}

/// The limits for `steps` operations on `qubits` qubits, unless those are too many already.
pub fn limits(qubits: usize, steps: u128, method: Method, gib: f64) -> Result<Limits> {
    if qubits > MOST_QUBITS {
        return Err(Error::limit(format!(
            "the circuit uses {qubits} qubits, and the simulator's limit is {MOST_QUBITS}"
        )));
    }
    if steps > MOST_STEPS {
        let steps = if steps == u128::MAX { "over 10^38".into() } else { steps.to_string() };
        return Err(Error::limit(format!(
            "the circuit expands to {steps} operations, and the simulator's limit is {MOST_STEPS}"
        )));
    }
    qgibbs_support::error::ensure!(
        gib > 0.0 && gib <= 1e6,
        "the memory limit must be above 0 and at most a million GiB, not {gib}"
    );
    let bytes = gib * GIB;
    Ok(Limits { method, bytes, granted: granted(bytes), stay_sparse: 16, steps, work: MOST_WORK })
}

/// `bytes`, or less if the process cannot have them. A sparse state grows in many allocations, and
/// one that fails would end the process.
fn granted(bytes: f64) -> f64 {
    // Asking the system takes longer than a small circuit does.
    static ROOM: LazyLock<Option<u64>> = LazyLock::new(memory::room);
    ROOM.map_or(bytes, |room| bytes.min(SHARE_OF_ROOM * room as f64))
}

impl<'a> Plan<'a> {
    pub fn new(
        program: &'a Program,
        method: Method,
        gib: f64,
        device: Option<&'a dyn NoisyDevice>,
    ) -> Result<Self> {
        program.require_bound()?;
        let touched = touched_qubits(&program.main);
        let limits = limits(touched.len(), program.main.tally().steps, method, gib)?;
        let mut binding = vec![IDLE; program.qubits() as usize];
        (0..).zip(&touched).for_each(|(simulated, &qubit)| binding[qubit as usize] = simulated);
        Ok(Self { program, touched, binding, limits, device, progress: &Silent })
    }

    /// The same plan, whose runs end with an error once `progress` is interrupted.
    pub(crate) fn stopped_by(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// The plan for a program built here. Only a sparse state checks ancillas, so it lasts longer.
    pub fn checking(program: &'a Program) -> Result<Self> {
        let mut plan = Self::new(program, Method::Auto, DEFAULT_MEMORY_GIB, None)?;
        plan.limits.stay_sparse = 1 << 14;
        Ok(plan)
    }

    pub fn noise(&self) -> Option<Noise<'_>> {
        self.device.map(|device| Noise { device, sites: &self.touched })
    }

    /// A reading of each of the program's qubits.
    pub fn all_qubits(&self) -> Vec<Reading> {
        let reading = |&at| if at == IDLE { Reading::Known(false) } else { Reading::Awaits(at) };
        self.binding.iter().map(reading).collect()
    }

    /// The state and the bits that the program leaves, before its last measurements.
    pub fn run(&self, caches: &mut Caches, choose: &mut Choose) -> Result<(State, Vec<Reading>)> {
        let state = State::zero(self.touched.len() as u32, self.limits)?;
        let mut machine = Machine::new(state, self.program.bit_count(), caches, choose);
        (machine.noise, machine.progress) = (self.noise(), self.progress);
        machine.run(&self.program.main, &self.binding, false)?;
        Ok((machine.state, machine.bits))
    }
}
