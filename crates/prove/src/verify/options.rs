//! What `verify` is asked, beside the two circuits.

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter};

use crate::layout::Layout;

#[derive(Clone, Debug)]
pub struct VerifyOptions {
    pub layout: Layout,
    /// How many qubits take any input, the rest starting at 0. By default, all that both have.
    pub inputs: Option<u32>,
    /// The distance between two outputs above which they differ.
    pub tolerance: f64,
    /// Scales the work that a test may take.
    pub effort: f64,
    pub memory_gib: f64,
    pub seed: u64,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        let (layout, memory_gib) = (Layout::default(), qgibbs_simulate::DEFAULT_MEMORY_GIB);
        Self { layout, inputs: None, tolerance: 1e-7, effort: 1.0, memory_gib, seed: 0 }
    }
}

pub(super) fn check(&VerifyOptions { tolerance, effort, .. }: &VerifyOptions) -> Result<()> {
    ensure!(
        (1e-9..=0.1).contains(&tolerance),
        message!(parameter("tolerance"), " must lie between 1e-9 and 0.1")
    );
    ensure!(
        (0.01..=1e4).contains(&effort),
        message!(parameter("effort"), " must lie between 0.01 and 10000")
    );
    Ok(())
}
