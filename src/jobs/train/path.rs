//! Choosing λ by cross-validation, along a path from the largest down.

use qgibbs_learn::split::Split;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parallel, parameter};
use qgibbs_table::{Dataset, Standardizer};
use serde::{Deserialize, Serialize};

use super::folds::Fold;
use super::options::{LambdaSearch, TrainOptions};
use super::problems::Problems;

/// The round numbers of a decade, in tenths, from the largest down.
const STEPS: [u32; 6] = [70, 50, 30, 20, 15, 10];
/// The path spans this many decades, unless a whole one brings no gain.
const DECADES: i32 = 3;
/// This many more may lie above those, where only the columns in large units have weight.
const DECADES_OF_UNITS: i32 = 9;
/// An accuracy this near the largest class's share has learnt nothing.
const NO_GAIN: f64 = 0.005;
/// The best of a dozen useless models lies this many standard errors above that share one time in
/// twenty.
const LUCKY_ERRORS: f64 = 2.6;

/// How one λ did, as means over the folds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PathPoint {
    pub(crate) lambda: f64,
    /// On held-out rows, counted by their row and class weights.
    pub(crate) accuracy: f64,
    pub(crate) standard_error: f64,
    /// The features with weight for some class.
    pub(crate) features: f64,
}

impl LambdaSearch {
    /// The λ with the best accuracy, the largest of equals, and the path. `data` has all its
    /// features, as each fold selects its own.
    pub(super) fn run(
        &self,
        data: &Dataset,
        options: &TrainOptions,
        progress: &dyn Progress,
        warnings: &mut Warnings,
    ) -> Result<(f64, Vec<PathPoint>)> {
        let (mut lambdas, start) = match &self.lambdas {
            Some(given) => (given.clone(), 0.0),
            None => default_path(data, options)?,
        };
        lambdas.sort_by(|a, b| b.total_cmp(a));
        lambdas.dedup();
        let splits = self.folds.splits(data, options.engine.seed)?;
        let fold =
            |(train, test): &Split| Fold::new(data.split_rows(train, test), options, progress);
        let mut folds = parallel::map(&splits, fold).into_iter().collect::<Result<Vec<Fold>>>()?;
        let class_weights = options.class_weight.of_classes(data)?;
        let totals =
            data.class_totals().into_iter().zip(&class_weights).map(|(total, w)| total * w);
        let commonest = totals.clone().fold(0.0, f64::max) / totals.sum::<f64>();
        let has_learnt = |point: PathPoint| point.accuracy >= commonest + NO_GAIN;

        let (mut path, mut best, mut idle) = (Vec::<PathPoint>::new(), 0, 0);
        for &lambda in &lambdas {
            let status = format!("cross-validating λ = {lambda}");
            progress.report(path.len() as f64 / lambdas.len() as f64, &status);
            let grade = |fold: &mut Fold| {
                fold.set_lambda(lambda);
                let model = fold.solve(progress);
                (model.weighted_accuracy(&fold.test, &class_weights), model.features_used())
            };
            let point = PathPoint::new(lambda, &parallel::map(&mut folds, grade));
            if progress.interrupted() {
                return Err(Error::interrupted());
            }
            path.push(point);
            idle += usize::from(has_learnt(path[best]) && lambda < start);
            if point.accuracy > path[best].accuracy + 1e-12 {
                (best, idle) = (path.len() - 1, 0);
            }
            if idle >= STEPS.len() && self.lambdas.is_none() {
                break;
            }
        }
        let chosen = path[best].lambda;
        let luck = LUCKY_ERRORS * (commonest * (1.0 - commonest) / data.rows() as f64).sqrt();
        if path[best].accuracy
            < commonest + luck.clamp(NO_GAIN, NO_GAIN.max((1.0 - commonest) / 2.0))
        {
            warnings.push(message!(
                "no ",
                parameter("lambda"),
                format!(
                    " predicts held-out rows clearly better than always naming the commonest \
                     class, which scores {:.1}%",
                    100.0 * commonest
                )
            ));
        } else if best > 0 && best + 1 == lambdas.len() {
            warnings.push(message!(
                "{chosen} is the smallest ",
                parameter("lambda"),
                " tried; a smaller may do better"
            ));
        }
        Ok((chosen, path))
    }
}

impl PathPoint {
    /// `grades` are each fold's accuracy and number of features.
    fn new(lambda: f64, grades: &[(f64, usize)]) -> Self {
        // A fold whose test rows all lack weight has no accuracy.
        let accuracies = grades.iter().map(|grade| grade.0).filter(|accuracy| !accuracy.is_nan());
        let count = (accuracies.clone().count() as f64).max(1.0);
        let accuracy = accuracies.clone().sum::<f64>() / count;
        let squares: f64 = accuracies.map(|each| (each - accuracy).powi(2)).sum();
        let standard_error = (squares / (count * (count - 1.0)).max(1.0)).sqrt();
        let features = grades.iter().map(|grade| grade.1 as f64).sum::<f64>() / grades.len() as f64;
        Self { lambda, accuracy, standard_error, features }
    }
}

/// The values to try, and the one below which a typical feature can have weight. A feature's score
/// is at most about its deviation, so without standardizing that may lie far below the first.
fn default_path(data: &Dataset, options: &TrainOptions) -> Result<(Vec<f64>, f64)> {
    let top = Some(Problems::new(data, options)?.first_lambda()).filter(|top| top.is_normal());
    let top = top.unwrap_or(1.0);
    let mut start = top;
    if !options.standardize {
        let mut scales = Standardizer::fit(data.features()).scales;
        scales.sort_by(f64::total_cmp);
        let typical = scales.get(scales.len() / 2).copied().unwrap_or(top);
        start = typical.clamp(top / 10f64.powi(DECADES_OF_UNITS), top);
    }
    let decades = (i32::MIN..=top.log10().floor() as i32).rev();
    // Parsing gives the number that a user gets by typing it.
    let numbers = decades.flat_map(|decade| {
        STEPS.into_iter().filter_map(move |step| format!("{step}e{}", decade - 1).parse().ok())
    });
    let end = start / 10f64.powi(DECADES);
    let below = numbers.filter(|&lambda: &f64| lambda < top);
    Ok((below.take_while(|&lambda| lambda >= end && lambda > 0.0).collect(), start))
}
