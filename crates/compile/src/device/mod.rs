//! Quantum devices: their qubits, couplers, native gates and error rates.

mod braket;
mod catalog;
mod cost;
mod file;
mod gate_set;
mod ibm;
mod instruction;
mod lattice;
mod model;
mod noise;
mod nominal;
mod parts;

use std::path::{Path, PathBuf};

pub use catalog::{FAMILIES, built_in};
pub use gate_set::{Entangler, GateSet, Vendor};
pub(crate) use instruction::{Basis, Instruction};
pub use model::{Device, Listing, Summary};
pub use parts::{Coupler, Durations, Site};
use qgibbs_support::error::{Result, ensure};

/// The name of the logical all-to-all machine whose gates are Clifford+T. It is no [`Device`].
pub const CLIFFORD_T: &str = "clifford-t";

impl Device {
    /// A built-in device by name, or one from a file of ours, Braket's capabilities, IBM's files
    /// or their folder. The first two kinds may also be given as JSON text.
    pub fn load(name: &str) -> Result<Self> {
        if name.starts_with('{') {
            return file::from_text(name);
        }
        ensure!(
            name != CLIFFORD_T,
            "{CLIFFORD_T} is a logical machine that circuits are compiled for; it has no couplers \
             or error rates"
        );
        let path = Path::new(name);
        // A folder that happens to share a built-in name must not hide it.
        match (catalog::named(name), path.exists()) {
            (Ok(device), _) if !path.is_file() => Ok(device),
            (Err(error), false) if path.extension().is_none() && !name.contains('/') => Err(error),
            _ => file::read(path),
        }
    }

    /// The files that [`Device::load`] may read for `name`.
    pub fn files(name: &str) -> Vec<PathBuf> {
        ibm::files_at(Path::new(name))
    }
}
