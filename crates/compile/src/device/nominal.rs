//! Round figures typical of each vendor's machines.

use super::gate_set::Vendor;
use super::instruction::Instructions;
use super::parts::{Durations, Site};

/// Stand-ins for a calibration: the right order of magnitude, and no more.
pub(super) struct Nominal {
    pub(super) site: Site,
    pub(super) two_qubit_error: f64,
    pub(super) durations: Durations,
}

impl Vendor {
    pub(super) fn nominal(self) -> Nominal {
        let ([gate_error, two_qubit_error, misread], [one_qubit, two_qubit, readout], t2_seconds) =
            match self {
                Self::Ibm => ([3e-4, 5e-3, 2e-2], [32e-9, 80e-9, 1.5e-6], 140e-6),
                Self::Iqm => ([1e-3, 7e-3, 3e-2], [20e-9, 40e-9, 1e-6], 20e-6),
                Self::Rigetti => ([1e-3, 1e-2, 4e-2], [40e-9, 80e-9, 1e-6], 20e-6),
                Self::Ionq => ([5e-4, 6e-3, 5e-3], [130e-6, 600e-6, 300e-6], 1.0),
                Self::Quantinuum => ([3e-5, 1.5e-3, 1.5e-3], [50e-6, 2e-3, 500e-6], 10.0),
            };
        Nominal {
            site: Site {
                gate_error,
                readout_error: [misread; 2],
                t2_seconds,
                dead: false,
                instructions: Instructions::USUAL,
            },
            two_qubit_error,
            durations: Durations { one_qubit, two_qubit, readout },
        }
    }
}
