//! A table's binned features, which every criterion measures and chooses from.

use qgibbs_anneal::subset::{self, Objective, TOLERANCE};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use qgibbs_table::Dataset;
use rayon::prelude::*;

use super::binning::{Binned, Binner};
use super::information::InformationEstimator;
use super::{Choice, Criterion, SelectOptions, Subset, check, review};

pub struct Survey<'a> {
    data: &'a Dataset,
    options: &'a SelectOptions,
    pub(super) bins: usize,
    binned: Vec<Binned>,
    estimator: InformationEstimator,
    /// I(X;Y) of every feature.
    pub(super) information: Vec<f64>,
    /// The features that preselection keeps, ascending.
    pub(super) candidates: Vec<usize>,
    /// Places in `candidates`, the most informative first.
    ranking: Vec<usize>,
}

impl<'a> Survey<'a> {
    pub fn new(data: &'a Dataset, options: &'a SelectOptions) -> Result<Self> {
        let features = data.feature_names().len();
        check(options, features)?;
        let binner = Binner::new(options.bins, options.binning, data.target(), data.rows())?;
        let target = binner.bin_target(data.target())?;
        let binned: Vec<_> = (0..features)
            .into_par_iter()
            .map(|feature| binner.bin(&data.column(feature)))
            .collect();
        let estimator = InformationEstimator::new(&target, options.miller_madow);
        let information = estimator.with_target(&binned);

        let mut ranked: Vec<usize> = (0..features).collect();
        ranked.sort_by(|&a, &b| information[b].total_cmp(&information[a]));
        ranked.truncate(options.preselect);
        let mut candidates = ranked.clone();
        candidates.sort_unstable();
        let ranking = ranked.iter().map(|&it| candidates.partition_point(|&c| c < it)).collect();
        let bins = binner.bins;
        Ok(Self { data, options, bins, binned, estimator, information, candidates, ranking })
    }

    pub(super) fn target_entropy(&self) -> f64 {
        self.estimator.target_entropy()
    }

    pub(super) fn preselected(&self) -> Option<usize> {
        Some(self.candidates.len()).filter(|&kept| kept < self.binned.len())
    }

    /// The candidates' own information, and the worth of their pairs under `criterion`.
    pub fn measure(&self, criterion: Criterion, progress: &dyn Progress) -> Objective {
        let (columns, linear): (Vec<_>, Vec<_>) =
            self.candidates.iter().map(|&it| (&self.binned[it], self.information[it])).unzip();
        Objective::new(self.estimator.pairs(&columns, criterion, progress), linear)
    }

    /// The best subset of each size, the smallest first.
    pub fn choose(
        &self,
        criterion: Criterion,
        measured: &Objective,
        progress: &dyn Progress,
    ) -> Result<Vec<Choice>> {
        progress.report(1.0, "searching subsets");
        let choose = |&k: &usize| {
            let (objective, ranked) = (criterion.at_size(measured, k), &self.ranking[..k]);
            let found = subset::search(&objective, ranked, self.options.seed, progress);
            let (best, upper_bound) =
                subset::prove(&objective, found, self.options.budget, progress);
            let chosen = if criterion == Criterion::Mi { ranked } else { &best };
            let [subset, ranking] = [chosen, ranked].map(|it| self.subset(&objective, it));
            let proven_optimal =
                self.preselected().is_none() && upper_bound <= subset.score + TOLERANCE;
            Choice { k, subset, proven_optimal, upper_bound, ranking }
        };
        let mut by_k: Vec<Choice> = self.options.sizes.par_iter().map(choose).collect();
        by_k.sort_by_key(|choice| choice.k);
        if progress.interrupted() { Err(Error::interrupted()) } else { Ok(by_k) }
    }

    fn subset(&self, objective: &Objective, places: &[usize]) -> Subset {
        let mut indices: Vec<usize> = places.iter().map(|&place| self.candidates[place]).collect();
        indices
            .sort_by(|&a, &b| self.information[b].total_cmp(&self.information[a]).then(a.cmp(&b)));
        let features = indices.iter().map(|&it| self.data.feature_names()[it].clone()).collect();
        Subset { features, indices, score: objective.score(places) }
    }

    /// Doubts about the table's columns, and about those that were `chosen`.
    pub(super) fn review(&self, chosen: &Subset) -> Warnings {
        let Self { data, binned, information, options, .. } = self;
        let mut warnings =
            review::columns(data, binned, information, self.target_entropy(), options);
        warnings.extend(self.preselected().map(|kept| {
            message!(
                format!(
                    "preselection kept the {kept} of {} features with the most mutual \
             information, so a feature that helps only beside another may be missed; ",
                    binned.len()
                ),
                parameter("preselect"),
                " changes that"
            )
        }));
        warnings.extend(review::chosen(data.feature_names(), binned, &chosen.indices));
        warnings
    }
}
