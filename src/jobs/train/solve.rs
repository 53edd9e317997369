//! Hands each class's problem to the solver that was asked for.

use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::game::{Certificate, Rules, Samplers, corrective, paper, saddle};
use qgibbs_support::error::Result;
use qgibbs_support::progress::Progress;
use rayon::prelude::*;

use super::{Solver, TrainOptions, Training};
use crate::jobs::engine::Bill;

impl Training {
    /// A certificate for each problem, and the bill if circuits ran.
    pub(super) fn solve(
        &self,
        progress: &dyn Progress,
    ) -> Result<(Vec<Certificate>, Option<Bill>)> {
        let (options, problems) = (self.options(), self.problems());
        if options.solver == Solver::Exact {
            let solve = |problem| Certificate::exact(problem, progress);
            return Ok((problems.par_iter().map(solve).collect(), None));
        }
        let game = |samplers: &dyn Samplers| {
            problems.iter().map(|problem| options.play(problem, progress, samplers)).collect()
        };
        let (certificates, bill) = options.engine.play(game, progress)?;
        Ok((certificates, Some(bill)))
    }
}

impl TrainOptions {
    pub(crate) fn play(
        &self,
        problem: &SvmProblem,
        progress: &dyn Progress,
        samplers: &dyn Samplers,
    ) -> Result<Certificate> {
        let (epsilon, max_iterations) = (self.epsilon(), self.iteration_limit());
        let rules = Rules { epsilon, max_iterations, seed: self.engine.seed, progress };
        match self.solver {
            Solver::Exact => Ok(Certificate::exact(problem, progress)),
            // There is nothing to sample, and no weights are the optimum.
            _ if problem.is_blank() => Ok(Certificate::exact(problem, progress)),
            Solver::Corrective => {
                let problem = &problem.merged();
                let mut sampler = samplers.open_rounds(problem);
                corrective::play(problem, &rules, |round| sampler(round).map(Vec::from_iter))
            }
            Solver::Saddle => saddle::play(problem, &rules, samplers),
            Solver::Paper => paper::play(problem, self.radius, &rules, samplers),
        }
    }
}
