//! What a user asks of the optimizer.

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter};

use super::cost::Objective;

pub const MAX_LEVEL: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptimizeOptions {
    /// 0 changes nothing, 1 runs the quick passes, 2 adds resynthesis and a search, and 3 gives
    /// those more time.
    pub level: u8,
    /// `None` stands for `Success` on a device and for `Gates` without one.
    pub objective: Option<Objective>,
    /// Rotations by fewer radians than this are dropped.
    pub approximate: f64,
    /// If given, the result is written in Clifford+T gates, at most this far from the input.
    pub synthesis_error: Option<f64>,
    /// Assumes that every qubit starts at 0.
    pub zero_input: bool,
    /// Lets qubits end on other wires than they began on, which makes swaps free.
    pub allow_permutation: bool,
    /// Uncomputes by measurement where the result is known to be 0.
    pub dynamic: bool,
    /// Keeps every block that has a role as a block, and moves no gate across its boundary.
    pub keep_blocks: bool,
    pub seed: u64,
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self {
            level: 2,
            objective: None,
            approximate: 0.0,
            synthesis_error: None,
            zero_input: false,
            allow_permutation: false,
            dynamic: false,
            keep_blocks: false,
            seed: 0,
        }
    }
}

impl OptimizeOptions {
    pub fn check(&self) -> Result<()> {
        ensure!(self.level <= MAX_LEVEL, "the level must be from 0 to {MAX_LEVEL}");
        ensure!(
            (0.0..=std::f64::consts::PI).contains(&self.approximate),
            message!(parameter("approximate"), " must be an angle from 0 to π radians")
        );
        ensure!(
            self.synthesis_error.is_none_or(|error| error > 0.0 && error < 1.0),
            message!(parameter("synthesis_error"), " must lie between 0 and 1")
        );
        Ok(())
    }
}
