//! From a table to a Sparse SVM, its certificate and its bill.

mod selection;
mod summary;

pub(crate) use crate::game::Solver;
use crate::game::lp::SvmProblem;
use crate::game::{Certificate, Rules, Samplers, paper, saddle};
use crate::jobs::engine::{self, Bill};
use crate::support::error::{Result, ensure};
use crate::support::progress::Progress;
use crate::support::warning::Warnings;
use crate::table::model::Model;
use crate::table::{Dataset, Standardizer};
pub(crate) use selection::Selected;
pub(crate) use summary::{Fit, Summary};

#[derive(Clone, Debug)]
pub(crate) struct TrainOptions {
    /// The weight of ‖β‖₁ in the objective.
    pub(crate) lambda: f64,
    /// The certified gap at which a game stops.
    pub(crate) epsilon: f64,
    pub(crate) solver: Solver,
    /// For each class that is trained against the rest; by default, the solver's own limit.
    pub(crate) max_iterations: Option<u64>,
    /// R for the `paper` solver; by default it is found by doubling.
    pub(crate) radius: Option<f64>,
    pub(crate) intercept: bool,
    pub(crate) standardize: bool,
    /// Ends with an exact solve on the features that the game sampled.
    pub(crate) polish: bool,
    /// The share of rows held out for a test.
    pub(crate) test_size: Option<f64>,
    /// Trains on only this many features, which MIQUBO selects.
    pub(crate) select: Option<usize>,
    pub(crate) engine: engine::EngineOptions,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            lambda: 0.05,
            epsilon: 0.05,
            solver: Solver::Saddle,
            max_iterations: None,
            radius: None,
            intercept: true,
            standardize: true,
            polish: false,
            test_size: None,
            select: None,
            engine: engine::EngineOptions::default(),
        }
    }
}

impl TrainOptions {
    /// Fails on a wrong option; it needs no data, so it can come before reading any.
    pub(crate) fn check(&self) -> Result<()> {
        let lambda = self.lambda;
        ensure!(
            lambda > 0.0 && lambda.is_finite(),
            "⟦lambda⟧ must be a number above 0, not {lambda}"
        );
        self.solver.check(self.epsilon, self.max_iterations, self.radius)?;
        self.engine.check_for(self.solver)
    }

    /// The training rows and the test rows, if any are held out.
    pub(crate) fn split(&self, data: &Dataset) -> Result<Option<(Dataset, Dataset)>> {
        data.target().classes()?;
        self.test_size.map(|size| data.split(size, self.engine.seed)).transpose()
    }

    /// The program of each class against the rest, or of the second of two against the first.
    pub(crate) fn problems<'a>(
        &'a self,
        data: &'a Dataset,
    ) -> Result<(Standardizer, impl Iterator<Item = Result<(usize, SvmProblem)>> + Clone + 'a)>
    {
        let classes = data.target().classes()?;
        let scaler = if self.standardize {
            Standardizer::fit(data.features())
        } else {
            Standardizer::identity(data.feature_names().len())
        };
        let x = std::rc::Rc::new(scaler.transform(data.features()));
        let problem = move |class: usize| {
            let positive: Vec<bool> = classes.indices.iter().map(|&index| index == class).collect();
            Ok((class, SvmProblem::new(&x, &positive, self.intercept, self.lambda)?))
        };
        Ok((scaler, (usize::from(classes.labels.len() == 2)..classes.labels.len()).map(problem)))
    }

    pub(crate) fn play(
        &self,
        data: &Dataset,
        (class, problem): &(usize, SvmProblem),
        progress: &dyn Progress,
        samplers: &mut dyn Samplers,
    ) -> Result<Certificate> {
        let max_iterations = self.max_iterations.unwrap_or(self.solver.iteration_limit());
        let rules =
            Rules { epsilon: self.epsilon, max_iterations, seed: self.engine.seed, progress };
        if self.solver == Solver::Saddle {
            return saddle::play(problem, &rules, samplers);
        }
        let indices = data.target().classes()?.indices.iter();
        let positive: Vec<bool> = indices.map(|index| index == class).collect();
        paper::play(problem, &positive, self.radius, &rules, samplers)
    }
}

pub(crate) struct Trained {
    pub(crate) model: Model,
    pub(crate) summary: Summary,
    pub(crate) warnings: Warnings,
}

/// Trains on `data`. A run that is interrupted or out of iterations still returns its best model.
pub(crate) fn train(
    data: &Dataset,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Trained> {
    options.check()?;
    let split = options.split(data)?;
    let (data, test) = split.as_ref().map_or((data, None), |(train, test)| (train, Some(test)));
    match options.select {
        Some(k) => selection::fit_selected(k, data, test, options, progress),
        None => fit(data, test, options, progress),
    }
}

fn fit(
    data: &Dataset,
    test: Option<&Dataset>,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Trained> {
    let (scaler, problems) = options.problems(data)?;

    let (mut certificates, bill) = if options.solver == Solver::Exact {
        (
            problems
                .clone()
                .map(|entry| Ok(Certificate::new(&entry?.1)))
                .collect::<Result<Vec<_>>>()?,
            None,
        )
    } else {
        let game = |samplers: &mut dyn Samplers| {
            problems.clone().map(|entry| options.play(data, &entry?, progress, samplers)).collect()
        };
        let (certificates, bill): (Vec<Certificate>, Bill) =
            options.engine.play(game, || progress.interrupted())?;
        (certificates, Some(bill))
    };
    if options.solver == Solver::Exact || options.polish {
        for (certificate, entry) in certificates.iter_mut().zip(problems) {
            certificate.solve_exactly(&entry?.1, options.solver != Solver::Exact)?;
        }
    }

    let labels = &data.target().classes()?.labels;
    let scorers: Vec<(Vec<f64>, f64)> = certificates
        .iter()
        .map(|certificate| {
            let (weights, constant) = certificate.beta.split_at(data.feature_names().len());
            scaler.to_own_units(weights, constant.first().copied().unwrap_or(0.0))
        })
        .collect();
    let positives = &labels[labels.len() - certificates.len()..];
    let fits = positives.iter().zip(certificates).zip(&scorers);
    let fits = fits.map(|((class, certificate), scorer)| {
        Fit::new(class, certificate, scorer, data, options.epsilon)
    });
    let fits: Vec<Fit> = fits.collect();
    let model = Model::linear(data.encoding().clone(), labels.clone(), scorers);
    let summary = Summary::new(options, fits, bill, &model, data, test);
    let warnings = summary.warnings(options, progress.interrupted());
    Ok(Trained { model, summary, warnings })
}
