//! Whether a routed circuit can work on its device, estimated from the device's error rates.

use qgibbs_circuit::ir::{BitRole, Kind, Op, Program};
use qgibbs_support::{Message, message, setting};
use serde::Serialize;

use super::rules::broadcasts;
use crate::device::{Device, Vendor};

/// Below this chance of a run without error, the result is called noise.
const NOISE_LEVEL: f64 = 0.1;

#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    pub depth: u128,
    /// One run, with every operation as early as it can be.
    pub seconds: f64,
    /// The chance that no gate and no readout goes wrong.
    pub estimated_success: f64,
    /// The same, and that no qubit dephases while it waits.
    pub estimated_success_with_idling: f64,
    /// Whether the error rates are the machine's own, and not nominal ones.
    pub calibrated: bool,
    /// On IBM's machines, the share that it takes of a job's room for broadcasts of measured bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broadcast_share: Option<f64>,
    /// −ln of `estimated_success`, which itself may round to 0.
    #[serde(skip)]
    loss: f64,
}

impl Fit {
    /// `ops` are the device's own. Both arms of an `if` are charged.
    pub(super) fn of(ops: &[Op], depth: u128, device: &Device) -> Self {
        // An IonQ trap runs one gate at a time.
        let is_serial = device.gates.vendor() == Vendor::Ionq;
        // When each qubit is next free. Until its first gate it rests in |0⟩ and comes to no harm.
        let mut free_at = vec![None::<f64>; device.qubits() as usize];
        let (mut loss, mut idle_loss, mut seconds, mut gates_end) = (0.0, 0.0, 0.0f64, 0.0);
        let mut visit = |op: &Op| {
            let Some((error, duration)) = error_and_duration(op, device) else { return };
            let qubits = op.own_qubits();
            let start = (qubits.iter().filter_map(|&qubit| free_at[qubit as usize]))
                .fold(if is_serial { gates_end } else { 0.0 }, f64::max);
            for &qubit in qubits {
                let waited =
                    start - free_at[qubit as usize].replace(start + duration).unwrap_or(start);
                let waited = waited + if matches!(op, Op::Delay { .. }) { duration } else { 0.0 };
                idle_loss += waited / (2.0 * device.site(qubit).t2_seconds);
            }
            loss -= (1.0 - error).max(f64::MIN_POSITIVE).ln();
            seconds = seconds.max(start + duration);
            if matches!(op, Op::Gate(_) | Op::Unbound(_)) {
                gates_end = seconds;
            }
        };
        ops.iter().for_each(|op| op.for_each_nested(&mut visit));
        Self {
            depth,
            seconds,
            estimated_success: (-loss).exp(),
            estimated_success_with_idling: (-loss - idle_loss).exp(),
            calibrated: device.calibrated,
            broadcast_share: (device.gates.vendor() == Vendor::Ibm)
                .then(|| broadcasts(ops).1)
                .filter(|&share| share > 0.0),
            loss,
        }
    }

    /// Says that the result would be noise, if so, and what would fit. `logical` is the circuit
    /// before routing, and `gates` its two-qubit gates after.
    pub(super) fn warning(
        &self,
        logical: &Program,
        gates: u128,
        device: &Device,
    ) -> Option<Message> {
        if self.estimated_success >= NOISE_LEVEL {
            return None;
        }
        let fitting = (gates as f64 * -NOISE_LEVEL.ln() / self.loss).floor();
        let is_sampler = logical.bits.iter().any(|register| register.role == BitRole::Accept);
        let remedy = match (logical.main.tally().queries > 0, is_sampler) {
            (true, true) => {
                message!("fewer rows, entries of fewer bits, or ", setting("sampler", "direct"))
            }
            (true, false) => "a table with fewer entries or fewer bits".into(),
            (false, _) => "fewer qubits, or a device with lower error rates".into(),
        };
        let finding = format!(
            "on {} the result would be mostly noise: the estimated chance of a run without error \
             is {}. It reaches {NOISE_LEVEL} at about {fitting} two-qubit gates, and this circuit \
             has {gates}; try ",
            device.name,
            Self::chance(self.estimated_success),
        );
        Some(message!(finding, remedy))
    }

    /// A probability to two significant digits.
    pub fn chance(probability: f64) -> String {
        match probability {
            0.1.. => format!("{probability:.2}"),
            0.01.. => format!("{probability:.3}"),
            1e-99.. => format!("{probability:.1e}"),
            _ => "below 1e-99".into(),
        }
    }
}

fn error_and_duration(op: &Op, device: &Device) -> Option<(f64, f64)> {
    let durations = &device.durations;
    match (op, op.own_qubits()) {
        (Op::Gate(gate), _) if gate.kind == Kind::Rz => None,
        (Op::Unbound(unbound), _) if unbound.kind() == Kind::Rz => None,
        (Op::Delay { duration, .. }, _) => Some((0.0, duration.seconds()?)),
        (Op::Gate(_) | Op::Unbound(_), &[qubit]) => {
            Some((device.site(qubit).gate_error, durations.one_qubit))
        }
        (Op::Gate(_) | Op::Unbound(_), &[a, b]) => {
            Some((device.coupler(a, b)?.error, durations.two_qubit))
        }
        (Op::Measure { .. } | Op::Reset(_), &[qubit]) => {
            Some((device.site(qubit).mean_readout_error(), durations.readout))
        }
        _ => None,
    }
}
