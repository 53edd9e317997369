//! The `qsvt` sampler: block-encode the scores, apply a polynomial near exp(η(score − ceiling)/2),
//! and amplify. Its ceiling comes from amplitude estimation inside maximum finding.

mod bump;
mod ceiling;
mod circuits;
mod encoding;
mod estimation;
mod phases;
mod pricing;
mod sequence;
mod sizing;
mod window;

pub(super) use ceiling::EstimatedCeiling;
pub(super) use circuits::standalone;
pub(super) use pricing::QsvtPricing;
pub(crate) use sizing::{Passes, Sizes};
