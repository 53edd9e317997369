//! What the solvers ask of a sampler. It builds circuits, hands them to a [`Backend`], and decides
//! which to run next from earlier measurements alone.

use qgibbs_learn::game::corrective::Round;
use qgibbs_learn::game::payoff::Query;
use qgibbs_support::error::Result;
use qgibbs_support::random::Rng;

use crate::quantum::backend::Backend;

/// Draws the Gibbs samples of one game.
pub(crate) trait GibbsSampler {
    /// Runs circuits until one gives an accepted sample.
    fn sample(&mut self, query: &Query, backend: &mut dyn Backend, rng: &mut Rng) -> Result<usize>;
}

/// Answers the rounds of one `corrective` run.
pub(crate) trait FeatureSampler {
    /// A feature that a circuit measured and accepted, or None once the search is given up.
    fn propose(
        &mut self,
        round: &Round,
        backend: &mut dyn Backend,
        rng: &mut Rng,
    ) -> Result<Option<usize>>;
}
