//! How many sweeps a search takes.

use crate::opt::settings::{Effort, Settings};

/// A step is a gate or two rotations passed by one sweep. At the default level any program may take
/// the first number, about a tenth of a second, and none takes more than the second.
const STEPS: [f64; 2] = [300_000.0, 4_000_000.0];

/// The steps of a sweep for each gate of a Toffoli circuit, for which an effort's sweeps are meant.
const USUAL_STEPS: f64 = 1.4;

/// One long round finds more than several short ones. So a trial round takes this share of the
/// sweeps, and the rest follow at once: all of them if it lowered the score by `FULL_GAIN`, fewer if
/// by less, and none if not at all.
const TRIAL_SHARE: f64 = 0.125;
const FULL_GAIN: f64 = 0.002;

/// Where the trial gains this much, twice the sweeps of a long circuit still save over a per cent.
const RICH_GAIN: f64 = 0.15;

#[derive(Clone, Copy)]
pub(super) struct Budget {
    usual: f64,
    rich: f64,
    /// Whether there is time to take the sweeps twice.
    pub(super) may_repeat: bool,
}

impl Budget {
    /// That of a piece with so many two-qubit gates, rotations and wires.
    pub(super) fn new(gates: usize, rotations: usize, wires: usize, settings: &Settings) -> Self {
        let Effort { sweeps: [least, most], work, .. } = settings.effort;
        let (gates, all) = (gates as f64, USUAL_STEPS * settings.all_gates.max(1) as f64);
        let [short, long] = STEPS.map(|steps| work * steps / all);
        // A short or narrow piece has few forms to try.
        let most = most.min(long).min(work * gates * (wires - 2).pow(2) as f64);
        let crowding = (gates + rotations as f64 / 2.0) / (USUAL_STEPS * gates.max(1.0));
        let sweeps = |least: f64| short.max(least).min(most) / crowding.max(1.0);
        Self { usual: sweeps(least), rich: sweeps(2.0 * least), may_repeat: short > least }
    }

    /// A sweep goes one way, so a round has at least two.
    pub(super) fn trial(self) -> f64 {
        (TRIAL_SHARE * self.usual).max(2.0)
    }

    /// The sweeps that follow a trial which has lowered the score by `gain`.
    pub(super) fn rest(self, gain: f64) -> f64 {
        let share = |full: f64| (gain / full).clamp(0.0, 1.0);
        let sweeps = self.usual + (self.rich - self.usual) * share(RICH_GAIN);
        (sweeps - self.trial()).max(0.0) * share(FULL_GAIN).sqrt()
    }
}
