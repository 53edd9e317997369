//! Whether selected features help a model: an SVM's test score over repeated splits.
//!
//! Medians, levels, bins, selection, principal components and scaling all come from a split's
//! training rows alone.

mod pca;
mod summary;

use pca::Components;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::{Progress, Tasks};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parallel, parameter};
use qgibbs_table::{Dataset, Features};
use serde::Serialize;
pub use summary::{Difference, Scores, Stability};

use crate::metrics::baseline_accuracy;
use crate::select::{self, Criterion, Selection, Subset, Survey};
use crate::split;
use crate::svm::{self, Metric};

const MAX_SPLITS: usize = 10_000;
/// The other criteria get this much less for their proofs, which cost more than the search and
/// seldom change its answer.
const RIVALS_BUDGET_DIVISOR: u64 = 100;
/// Splits that choose less than this share of the printed features again get a warning.
const STABLE_OVERLAP: f64 = 0.7;

#[derive(Clone, Debug)]
pub struct EvaluateOptions {
    pub splits: usize,
    pub test_size: f64,
    /// Its kind is set from the target: ε-SVR for a measurement, C-SVC for classes.
    pub svm: svm::SvmRequest,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self { splits: 10, test_size: 0.2, svm: svm::SvmRequest::default() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub metric: Metric,
    pub splits: usize,
    pub test_size: f64,
    /// The Gini coefficient of I(X;Y): 0 if all features tell as much, near 1 if one tells all.
    pub mi_concentration: f64,
    /// Always answering the training rows' mean, or their commonest class.
    pub chance: Scores,
    pub all_features: Scores,
    pub by_k: Vec<ScoresAtSize>,
    #[serde(skip)]
    pub warnings: Warnings,
}

#[derive(Clone, Debug, Serialize)]
pub struct ScoresAtSize {
    pub k: usize,
    /// Of the criterion that was asked for.
    pub stability: Stability,
    pub miqubo: Scores,
    pub mi: Scores,
    pub jmi: Scores,
    pub mrmr: Scores,
    /// Absent for a table too large to decompose.
    pub pca: Option<Scores>,
    /// The mean share of the standardized features' variance in the k components.
    pub explained_variance: Option<f64>,
    /// The share of the summed I(X;Y) that the k highest-ranked features hold.
    pub mi_share: f64,
    pub miqubo_minus_mi: Difference,
    pub miqubo_minus_jmi: Difference,
    pub miqubo_minus_mrmr: Difference,
    pub miqubo_minus_pca: Option<Difference>,
    pub miqubo_minus_all: Difference,
}

impl ScoresAtSize {
    pub fn of(&self, criterion: Criterion) -> &Scores {
        match criterion {
            Criterion::Miqubo => &self.miqubo,
            Criterion::Mi => &self.mi,
            Criterion::Jmi => &self.jmi,
            Criterion::Mrmr => &self.mrmr,
        }
    }
}

/// One split's test scores; the lists have an entry for each k.
struct Trial {
    chance: f64,
    all_features: f64,
    /// Of MIQUBO, ranking, JMI and mRMR.
    selections: Vec<[f64; 4]>,
    /// What the criterion that was asked for chose.
    chosen: Vec<Subset>,
    /// Scores with their explained variance.
    pca: Option<Vec<(f64, f64)>>,
}

/// Repeats `selecting` on each split. `whole` is its result on all of `data`.
pub fn evaluate(
    data: &Dataset,
    whole: &Selection,
    selecting: &select::SelectOptions,
    options: &EvaluateOptions,
    progress: &dyn Progress,
) -> Result<Evaluation> {
    ensure!(
        (2..=MAX_SPLITS).contains(&options.splits),
        message!(parameter("splits"), " must be from 2 to {MAX_SPLITS}")
    );
    let regression = data.target().is_continuous();
    let kind = if regression { svm::SvmKind::EpsilonSvr } else { svm::SvmKind::CSvc };
    let mut request = svm::SvmRequest { kind, ..options.svm };
    if selecting.paper {
        // The published machine, as far as its parameters apply.
        request.gamma =
            request.gamma.or((request.kernel != svm::KernelName::Linear).then_some(1.0));
        request.tube = request.tube.or(regression.then_some(0.001));
    }
    let machine = request.resolve()?;
    let sizes = whole.by_k.iter().map(|choice| choice.k).collect();
    let selecting = select::SelectOptions { sizes, ..selecting.clone() };
    let tally = Tasks::new(options.splits * (1 + whole.by_k.len()), "evaluating splits", progress);
    let run = |(train, test): &split::Split| {
        if progress.interrupted() {
            return Err(Error::interrupted());
        }
        let ((train, test), rows) = (data.split_rows(train, test), data.rows());
        Split { train: &train, test: &test, rows, machine: &machine, tally: &tally }
            .trial(&selecting)
    };
    let splits = split::hold_outs(data, options.splits, options.test_size, selecting.seed)?;
    let trials: Vec<Trial> = parallel::map(&splits, run).into_iter().collect::<Result<_>>()?;

    let scores = |score: &dyn Fn(&Trial) -> f64| Scores::new(trials.iter().map(score).collect());
    let all_features = scores(&|trial| trial.all_features);
    let mut information: Vec<f64> = whole.information.iter().map(|bits| bits.max(0.0)).collect();
    information.sort_by(|a, b| b.total_cmp(a));
    let total = information.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let compare = |(place, choice): (usize, &select::Choice)| {
        let [miqubo, mi, jmi, mrmr] =
            [0, 1, 2, 3].map(|way| scores(&|trial| trial.selections[place][way]));
        let both: Option<(Vec<f64>, Vec<f64>)> =
            trials.iter().map(|trial| Some(trial.pca.as_ref()?[place])).collect();
        let (pca, explained) = both.map(|(a, b)| (Scores::new(a), Scores::new(b).mean)).unzip();
        let minus = |other: &Scores| Difference::new(&miqubo, other, options.test_size);
        ScoresAtSize {
            k: choice.k,
            stability: Stability::new(&choice.subset, trials.iter().map(|it| &it.chosen[place])),
            explained_variance: explained,
            mi_share: information[..choice.k].iter().sum::<f64>() / total,
            miqubo_minus_mi: minus(&mi),
            miqubo_minus_jmi: minus(&jmi),
            miqubo_minus_mrmr: minus(&mrmr),
            miqubo_minus_pca: pca.as_ref().map(minus),
            miqubo_minus_all: minus(&all_features),
            miqubo,
            mi,
            jmi,
            mrmr,
            pca,
        }
    };
    let by_k: Vec<ScoresAtSize> = whole.by_k.iter().enumerate().map(compare).collect();
    let overlap = by_k[by_k.len() - 1].stability.overlap;
    let unstable = (overlap < STABLE_OVERLAP).then(|| {
        format!(
            "the choice is unstable: on average a split chose only {:.0}% of the printed features, \
             so the test scores are the method's and not those features'",
            100.0 * overlap
        )
    });
    let skipped = trials[0]
        .pca
        .is_none()
        .then(|| format!("PCA is left out, because both rows and features pass {}", pca::MAX_SIDE));
    Ok(Evaluation {
        metric: if regression { Metric::R2 } else { Metric::Accuracy },
        splits: options.splits,
        test_size: options.test_size,
        mi_concentration: summary::gini(&information),
        chance: scores(&|trial| trial.chance),
        all_features,
        by_k,
        warnings: unstable.into_iter().chain(skipped).collect(),
    })
}

struct Split<'a> {
    train: &'a Dataset,
    test: &'a Dataset,
    /// The rows of the whole table.
    rows: usize,
    machine: &'a svm::SvmOptions,
    tally: &'a Tasks<'a>,
}

impl Split<'_> {
    fn trial(&self, selecting: &select::SelectOptions) -> Result<Trial> {
        let survey = Survey::new(self.train, selecting, self.rows)?;
        let choose = |criterion| {
            let divisor = if criterion == selecting.method { 1 } else { RIVALS_BUDGET_DIVISOR };
            let measured = survey.measure(criterion, self.tally);
            survey.choose(&measured, selecting.budget / divisor, self.tally)
        };
        let (miqubo, jmi, mrmr) =
            (choose(Criterion::Miqubo)?, choose(Criterion::Jmi)?, choose(Criterion::Mrmr)?);
        let components = Components::fit(self.train.features(), miqubo[miqubo.len() - 1].k);
        let all_features = self.score(self.train, self.test.features())?;
        ensure!(
            all_features.is_finite(),
            message!("a split's test rows are too few to score; raise ", parameter("test_size"))
        );
        self.tally.advance();
        let (mut selections, mut chosen, mut pca) = (Vec::new(), Vec::new(), Vec::new());
        for ((choice, jmi), mrmr) in miqubo.iter().zip(&jmi).zip(&mrmr) {
            let subsets = [&choice.subset, &choice.ranking, &jmi.subset, &mrmr.subset];
            let mut scores = [0.0; 4];
            for (way, subset) in subsets.iter().enumerate() {
                scores[way] =
                    match subsets[..way].iter().position(|it| it.indices == subset.indices) {
                        Some(same) => scores[same],
                        None => self.score_of(&survey.features_of(subset))?,
                    };
            }
            selections.push(scores);
            chosen.push(match selecting.method {
                Criterion::Miqubo => choice.subset.clone(),
                Criterion::Mi => choice.ranking.clone(),
                Criterion::Jmi => jmi.subset.clone(),
                Criterion::Mrmr => mrmr.subset.clone(),
            });
            if let Some(components) = &components {
                let [train, test] =
                    [self.train, self.test].map(|it| components.project(it.features(), choice.k));
                let train = pca::with_target(&train, self.train.target(), self.regresses())?;
                pca.push((self.score(&train, &test)?, components.explained_variance(choice.k)));
            }
            self.tally.advance();
        }
        let pca = components.map(|_| pca);
        Ok(Trial { chance: self.chance(), all_features, selections, chosen, pca })
    }

    fn regresses(&self) -> bool {
        self.machine.kind == svm::SvmKind::EpsilonSvr
    }

    fn score_of(&self, features: &[usize]) -> Result<f64> {
        self.score(
            &self.train.select_features(features),
            self.test.select_features(features).features(),
        )
    }

    fn score(&self, train: &Dataset, test: &Features) -> Result<f64> {
        if self.tally.interrupted() {
            return Err(Error::interrupted());
        }
        let model = svm::fit(train, self.machine, self.tally)?.model;
        Ok(model.grade(&model.predict(test), self.test.target()).unwrap_or(f64::NAN))
    }

    fn chance(&self) -> f64 {
        let (train, test) = (self.train.target(), self.test.target());
        if let Some((known, unseen)) =
            train.numbers().zip(test.numbers()).filter(|_| self.regresses())
        {
            let error =
                |guess: f64| unseen.iter().map(|value| (value - guess).powi(2)).sum::<f64>();
            return 1.0 - error(summary::mean(known)) / error(summary::mean(unseen));
        }
        baseline_accuracy(self.train, self.test)
    }
}
