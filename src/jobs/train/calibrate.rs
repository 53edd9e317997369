//! Platt scaling for any number of classes, on scores that each row got while it was held out.

use nalgebra::{DMatrix, DVector};
use qgibbs_learn::model::Calibration;
use qgibbs_support::error::Result;
use qgibbs_support::progress::{Progress, Tasks};
use qgibbs_support::warning::Warnings;
use qgibbs_table::Dataset;

use super::folds::Fold;
use super::options::{Folds, Lambda, LambdaSearch, TrainOptions};

const MOST_NEWTON_STEPS: usize = 100;
/// Makes the Hessian invertible, as adding a constant to every offset changes nothing.
const RIDGE: f64 = 1e-9;

struct HeldOutRow {
    scores: Vec<f64>,
    class: usize,
    /// Their sum is 1.
    weight: f64,
    /// The share of its own class, which Platt keeps below 1 so that the slope stays finite.
    target: f64,
}

/// `data` has all its features. Each fold selects its own, and chooses its own λ.
pub(super) fn calibrate(
    data: &Dataset,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Calibration> {
    let classes = data.target().labels().len();
    let mut counts = vec![0.0; classes];
    data.target().class_indices().iter().for_each(|&class| counts[class] += 1.0);
    let mut rows = Vec::new();
    let splits = Folds::default().splits(data, options.engine.seed)?;
    for (done, (train, test)) in splits.iter().enumerate() {
        progress.report(done as f64 / splits.len() as f64, "calibrating the probabilities");
        let (train, test) = data.split_rows(train, test);
        let mut fold = Fold::new((train.clone(), test), options, progress)?;
        if let Lambda::Search(search) = &options.lambda {
            // Splits that were given number the rows of the whole table, not those of a fold.
            let folds = Folds::Stratified(search.folds.count().max(2));
            let (inner, quiet) =
                (LambdaSearch { folds, ..search.clone() }, Tasks::new(1, "", progress));
            fold.set_lambda(inner.run(&train, options, &quiet, &mut Warnings::default())?.0);
        }
        let model = fold.solve(progress);
        let scores = model.map_scores(fold.test.features(), Calibration::class_scores);
        let labelled = scores.into_iter().zip(fold.test.target().class_indices());
        rows.extend(labelled.zip(fold.test.row_weights()).map(|((scores, &class), weight)| {
            let target = (counts[class] + 1.0) / (counts[class] + 2.0);
            HeldOutRow { scores, class, weight, target }
        }));
    }
    let total: f64 = rows.iter().map(|row| row.weight).sum();
    rows.iter_mut().for_each(|row| row.weight /= total);
    Ok(fit(rows, classes))
}

fn fit(mut rows: Vec<HeldOutRow>, classes: usize) -> Calibration {
    let fitted = minimize_log_loss(&rows, classes);
    if fitted.slope >= 0.0 {
        return fitted;
    }
    // Scores that point the wrong way are noise, and the classes' shares are all that is known.
    rows.iter_mut().for_each(|row| row.scores.fill(0.0));
    minimize_log_loss(&rows, classes)
}

impl HeldOutRow {
    fn target_of(&self, class: usize) -> f64 {
        let others = (self.scores.len() - 1) as f64;
        if class == self.class { self.target } else { (1.0 - self.target) / others }
    }

    fn loss(&self, calibration: &Calibration) -> f64 {
        let logs = calibration.log_probabilities(&self.scores).into_iter().enumerate();
        -self.weight * logs.map(|(class, log)| self.target_of(class) * log).sum::<f64>()
    }
}

/// Newton's method with halved steps, over the offsets and then the slope.
fn minimize_log_loss(rows: &[HeldOutRow], classes: usize) -> Calibration {
    let loss = |at: &Calibration| rows.iter().map(|row| row.loss(at)).sum::<f64>();
    let mut best = Calibration { slope: 0.0, offsets: vec![0.0; classes] };
    let mut lowest = loss(&best);
    for _ in 0..MOST_NEWTON_STEPS {
        let (gradient, hessian) = derivatives(rows, &best);
        let Some(step) = hessian.cholesky().map(|factors| factors.solve(&gradient)) else { break };
        let trials = (0..30).map(|halvings| {
            let moved = |value: f64, place: usize| value - step[place] / f64::from(1 << halvings);
            let offsets = best.offsets.iter().zip(0..).map(|(&b, class)| moved(b, class)).collect();
            Calibration { slope: moved(best.slope, classes), offsets }
        });
        let worthwhile = trials.take_while(|_| gradient.dot(&step) > 1e-15);
        let Some(better) = worthwhile.map(|at| (loss(&at), at)).find(|at| at.0 < lowest) else {
            break;
        };
        (lowest, best) = better;
    }
    best
}

fn derivatives(rows: &[HeldOutRow], at: &Calibration) -> (DVector<f64>, DMatrix<f64>) {
    let slope = at.offsets.len();
    let mut gradient = DVector::zeros(slope + 1);
    let mut hessian = DMatrix::from_diagonal_element(slope + 1, slope + 1, RIDGE);
    for row in rows {
        let shares: Vec<f64> =
            at.log_probabilities(&row.scores).into_iter().map(f64::exp).collect();
        let mean: f64 = shares.iter().zip(&row.scores).map(|(share, score)| share * score).sum();
        for (class, (&share, score)) in shares.iter().zip(&row.scores).enumerate() {
            let (error, mass) = (row.weight * (share - row.target_of(class)), row.weight * share);
            gradient[class] += error;
            gradient[slope] += error * score;
            // Cholesky reads the lower triangle alone.
            hessian[(class, class)] += mass;
            (class..slope).for_each(|other| hessian[(other, class)] -= mass * shares[other]);
            hessian[(slope, class)] += mass * (score - mean);
            hessian[(slope, slope)] += mass * (score - mean).powi(2);
        }
    }
    (gradient, hessian)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows on a grid of scores, whose classes come in exactly the shares that `truth` gives.
    fn rows_of(truth: &Calibration) -> Vec<HeldOutRow> {
        let grid = (0..25).map(|cell| vec![0.5, f64::from(cell % 5) - 2.0, f64::from(cell / 5)]);
        let rows = grid.flat_map(|scores| {
            let logs = truth.log_probabilities(&scores).into_iter().enumerate();
            logs.map(move |(class, log)| HeldOutRow {
                scores: scores.clone(),
                class,
                weight: log.exp() / 25.0,
                target: 1.0,
            })
        });
        rows.collect()
    }

    #[test]
    fn the_true_slope_and_offsets_are_recovered() {
        let fitted = fit(rows_of(&Calibration { slope: 1.7, offsets: vec![0.0, 0.4, -2.0] }), 3);
        let [first, second, third] = fitted.offsets[..] else { panic!() };
        let errors = [fitted.slope - 1.7, second - first - 0.4, third - first + 2.0];
        assert!(errors.iter().all(|error| error.abs() < 1e-5), "{fitted:?}");
    }

    #[test]
    fn scores_that_point_the_wrong_way_are_ignored() {
        assert_eq!(fit(rows_of(&Calibration { slope: -1.0, offsets: vec![0.0; 3] }), 3).slope, 0.0);
    }
}
