//! From a table to the linear programs: the held-out rows, the features and λ.

use qgibbs_learn::game::Solver;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::split;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::Dataset;
use serde::{Deserialize, Serialize};

use super::options::{Lambda, TrainOptions};
use super::path::PathPoint;
use super::problems::Problems;
use super::selection::Selection;

/// What the tables and circuits of a game take for each cell of the data, zero or not.
const CIRCUIT_BYTES_A_CELL: usize = 150;
const MOST_CORRECTIVE_CELLS: usize = 20_000_000;
/// What each class's problem, certificate and weights take, however sparse the table.
const BYTES_A_CLASS_AND_FEATURE: usize = 24;
const BYTES_A_CLASS_AND_ROW: usize = 64;

/// All that is decided before the solver starts. A run folder keeps it, so that the run goes on as
/// it began even if a later release would decide otherwise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Choices {
    /// Ascending, and counted from 0.
    pub(crate) test_rows: Vec<usize>,
    pub(crate) selection: Option<Selection>,
    /// One for each problem, or one for all.
    pub(crate) lambdas: Vec<f64>,
    /// The cross-validation that chose λ.
    pub(crate) path: Option<Vec<PathPoint>>,
}

#[derive(Clone)]
pub(super) struct Rows {
    pub(super) train: Dataset,
    pub(super) test: Option<Dataset>,
}

impl Rows {
    fn new(data: &Dataset, test_rows: &[usize]) -> Self {
        let (test, train): (Vec<usize>, Vec<usize>) =
            (0..data.rows()).partition(|row| test_rows.binary_search(row).is_ok());
        if test.is_empty() || train.is_empty() {
            return Self { train: data.clone(), test: None };
        }
        let (train, test) = data.split_rows(&train, &test);
        let (train, test) = train.without_unseen_levels(Some(test));
        Self { train, test }
    }

    fn narrowed(&self, selection: Option<&Selection>) -> Self {
        let Some(selection) = selection else { return self.clone() };
        let narrow = |data: &Dataset| selection.narrow(data);
        Self { train: narrow(&self.train), test: self.test.as_ref().map(narrow) }
    }
}

/// A table that is ready for a solver. It follows from the data, the options and the seed alone.
pub(crate) struct Training {
    pub(super) options: TrainOptions,
    pub(super) choices: Choices,
    /// With every feature.
    pub(super) whole: Rows,
    /// With the features that were selected.
    pub(super) rows: Rows,
    pub(super) problems: Problems,
    pub(super) warnings: Warnings,
}

impl Training {
    /// Holds out the test rows, selects features, chooses λ and standardizes, as far as `options` ask.
    pub(crate) fn new(
        data: &Dataset,
        options: &TrainOptions,
        progress: &dyn Progress,
    ) -> Result<Self> {
        check_table(data, options)?;
        let (mut choices, mut warnings) = (Choices::default(), Warnings::default());
        if let Some(size) = options.test_size {
            choices.test_rows = split::hold_out_rows(data, size, options.engine.seed)?.1;
        }
        let whole = Rows::new(data, &choices.test_rows);
        let select = |k| Selection::new(k, &whole.train, options, progress, &mut warnings);
        choices.selection = options.select.map(select).transpose()?;
        let mut training = Self::on_rows(whole, options.clone(), choices)?;
        if let Lambda::Search(search) = &options.lambda {
            let (lambda, path) =
                search.run(&training.whole.train, options, progress, &mut warnings)?;
            training.set_lambdas(vec![lambda]);
            training.choices.path = Some(path);
        }
        Ok(Self { warnings, ..training })
    }

    /// The training that made these `choices` in an earlier call.
    pub(crate) fn resumed(data: &Dataset, options: TrainOptions, choices: Choices) -> Result<Self> {
        check_table(data, &options)?;
        Self::on_rows(Rows::new(data, &choices.test_rows), options, choices)
    }

    /// Without any λ in `choices`, the problems keep those that `options` give them.
    pub(super) fn on_rows(whole: Rows, options: TrainOptions, choices: Choices) -> Result<Self> {
        let rows = whole.narrowed(choices.selection.as_ref());
        check_room_for_circuits(&rows.train, &options)?;
        check_room_for_classes(&rows.train, &options)?;
        let problems = Problems::new(&rows.train, &options)?;
        let lambdas = match choices.lambdas.is_empty() {
            true => problems.each.iter().map(|problem| problem.lambda).collect(),
            false => choices.lambdas.clone(),
        };
        let warnings = Warnings::default();
        let mut training = Self { options, choices, whole, rows, problems, warnings };
        training.set_lambdas(lambdas);
        Ok(training)
    }

    fn set_lambdas(&mut self, lambdas: Vec<f64>) {
        let problems = self.problems.each.iter_mut();
        problems.zip(lambdas.iter().cycle()).for_each(|(problem, &lambda)| problem.lambda = lambda);
        self.choices.lambdas = lambdas;
    }

    pub(crate) fn options(&self) -> &TrainOptions {
        &self.options
    }

    pub(crate) fn choices(&self) -> &Choices {
        &self.choices
    }

    /// The training rows, with the features that were selected.
    pub(crate) fn data(&self) -> &Dataset {
        &self.rows.train
    }

    /// What preparing the table gave cause for; [`Self::finish`] passes these on.
    pub(crate) fn warnings(&self) -> &Warnings {
        &self.warnings
    }

    /// One for each class against the rest, or one for the second of two classes.
    pub(crate) fn problems(&self) -> &[SvmProblem] {
        &self.problems.each
    }

    /// The positive class of each problem.
    pub(crate) fn classes(&self) -> &[String] {
        let labels = self.data().target().labels();
        &labels[labels.len() - self.problems().len()..]
    }

    pub(crate) fn feature_names(&self) -> &[String] {
        self.data().feature_names()
    }
}

fn check_table(data: &Dataset, options: &TrainOptions) -> Result<()> {
    data.target().classes()?;
    let splits = options.test_size.is_some()
        || options.probability
        || matches!(options.lambda, Lambda::Search(_));
    for (name, is_given) in
        [("group", data.groups().is_some()), ("split_by", data.order().is_some())]
    {
        ensure!(
            splits || !is_given,
            message!(
                parameter(name),
                " says how rows are held out, so it needs ",
                parameter("test_size"),
                ", ",
                setting("lambda", "auto"),
                " or ",
                parameter("probability")
            )
        );
    }
    Ok(())
}

fn check_room_for_classes(data: &Dataset, options: &TrainOptions) -> Result<()> {
    let (classes, features) = (data.target().labels().len(), data.features().width());
    let fits = if classes == 2 { 1 } else { classes };
    let copies =
        if let Lambda::Search(search) = &options.lambda { search.folds.count() } else { 1 };
    let bytes = BYTES_A_CLASS_AND_FEATURE * features + BYTES_A_CLASS_AND_ROW * data.rows();
    check_room(bytes.saturating_mul(fits.saturating_mul(copies)), || {
        format!("training {classes} classes on {} rows by {features} features", data.rows())
    })
}

fn check_room_for_circuits(data: &Dataset, options: &TrainOptions) -> Result<()> {
    let (rows, features) = (data.rows(), data.features().width());
    let verdict = match options.solver {
        Solver::Exact => Ok(()),
        Solver::Corrective if rows.saturating_mul(features) > MOST_CORRECTIVE_CELLS => {
            Err(Error::limit(format!(
                "{rows} rows by {features} features is too large for circuits, past the limit of \
                 20 million cells that keeps them within memory"
            )))
        }
        _ => data.features().check_dense_job(CIRCUIT_BYTES_A_CELL, "building circuits"),
    };
    verdict.map_err(|error| {
        error.with_help(message!(
            "circuits look up every cell; ",
            setting("solver", "exact"),
            " needs only those that are stored"
        ))
    })
}
