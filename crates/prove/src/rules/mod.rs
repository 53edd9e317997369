//! The exact rules by which one circuit is shown to equal another, and the order to try them in.
//!
//! Each rule either bounds the distance between the two, or is stuck. Being stuck says nothing.

mod claim;
mod fences;
mod logic;
mod order;
mod prover;
mod rotations;
mod skeleton;
mod slices;
#[cfg(test)]
mod tests;
mod values;
mod windows;

pub use claim::Change;
pub(crate) use claim::{Outcome, Pair, Stuck};
pub(crate) use fences::same_ops;
pub(crate) use logic::Logic;
pub(crate) use prover::{Given, Prover};
use rotations::Style;
use values::Knowledge;

#[derive(Clone, Copy)]
enum Rule {
    Identities,
    Skeleton,
    Slices,
    Rotations(Style),
    Values(Knowledge),
    Runs,
    Cubic,
    Logic,
}

impl Prover<'_> {
    /// Tries each rule that may apply.
    pub(crate) fn equal(&mut self, pair: &Pair) -> Outcome {
        use Knowledge::{Blind, States, Zeros};
        use Rule::{Cubic, Identities, Logic, Rotations, Runs, Skeleton, Slices, Values};
        use Style::{Backward, BothWindows, Plain, Windows};
        let gates = [Windows, BothWindows, Backward, Plain].map(Rotations);
        let values = [Blind, Zeros, States].map(Values);
        let rules = match self.change {
            _ if self.is_hasty => vec![Skeleton, Slices, Rotations(Windows)],
            Change::Values => [&[Skeleton, Slices][..], &values, &gates, &[Logic]].concat(),
            Change::Runs => [&[Runs][..], &gates].concat(),
            Change::Cubic => [&[Identities, Skeleton][..], &gates, &[Cubic]].concat(),
            _ => [&[Skeleton, Slices][..], &gates, &[Runs, Cubic], &values, &[Logic]].concat(),
        };
        let has_zeros = pair.zero.contains(&true);
        for rule in rules {
            let outcome = match rule {
                Skeleton if self.change == Change::Approximation => self.by_any_order(pair),
                Skeleton => self.by_skeleton(pair),
                Slices => self.by_slices(pair),
                Rotations(Backward) if !has_zeros => continue,
                Rotations(style) => self.by_rotations(pair, style),
                Values(knowledge) => self.by_values(pair, knowledge),
                Runs => self.by_windows(pair),
                Cubic => self.by_cubic_form(pair),
                Identities => self.by_identities(pair),
                Logic if self.change == Change::Gates => continue,
                Logic => self.by_logic(pair).and_then(|found| found.distance()),
            };
            if outcome != Err(Stuck::Open) {
                return outcome;
            }
        }
        Err(Stuck::Open)
    }
}
