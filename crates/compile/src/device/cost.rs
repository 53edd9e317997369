//! How a device ranks circuits.

use qgibbs_support::numbers::upper_median;

use super::gate_set::Vendor;
use super::model::Device;
use crate::opt::cost::{Cost, Objective};

/// The least that a layer costs, in gates: fewer gates are not worth any depth.
const LEAST_LAYER_PRICE: f64 = 0.05;

impl Device {
    /// The cost of a circuit of `width` qubits: its two-qubit gates, and a price for each layer.
    pub(crate) fn cost(&self, objective: Objective, width: usize) -> Cost {
        // Four times the gates that a layer can hold.
        let most = 2.0 * width.max(1) as f64;
        let layer_price = match objective {
            Objective::Gates | Objective::T => LEAST_LAYER_PRICE,
            Objective::Depth => most,
            // An IonQ trap runs one gate at a time, whatever the layers are.
            Objective::Success if self.gates.vendor() == Vendor::Ionq => LEAST_LAYER_PRICE,
            Objective::Success => {
                let times = self.usable_qubits().into_iter().map(|q| self.site(q).t2_seconds);
                let t2_seconds = upper_median(times).expect("a device has a living qubit");
                let layer_seconds = self.durations.two_qubit + self.durations.one_qubit;
                let dephasing = layer_seconds / (2.0 * t2_seconds);
                // A qubit waits only between its first gate and its last, so about half of them do.
                (width as f64 / 2.0 * dephasing / self.gate_loss()).clamp(LEAST_LAYER_PRICE, most)
            }
        };
        Cost { layer_price, depth_weight: 0.0, ..Cost::new(objective) }
    }

    /// The typical error of a two-qubit gate and a pulse on each of its qubits.
    pub(crate) fn gate_loss(&self) -> f64 {
        let summary = self.summary();
        (summary.two_qubit_error + 2.0 * summary.one_qubit_error).max(1e-9)
    }
}
