//! Where a solver's samples come from.

use qgibbs_support::error::Result;

use super::corrective::Round;
use super::lp::SvmProblem;
use super::payoff::{Payoff, Query};

/// Draws one player's samples. Its queries extend one strategy.
pub type PlayerSampler<'a> = Box<dyn FnMut(&Query) -> Result<usize> + 'a>;

/// Answers the rounds of one `corrective` run with a feature, or with none if it finds none.
pub type RoundSampler<'a> = Box<dyn FnMut(&Round) -> Result<Option<usize>> + 'a>;

pub trait Samplers {
    fn open(&self, payoff: Payoff) -> Result<PlayerSampler<'_>>;

    fn open_rounds(&self, problem: &SvmProblem) -> RoundSampler<'_>;
}
