//! A table's binned variables, which every criterion measures and chooses from.

use ndarray::Array2;
use qgibbs_anneal::subset::{self, Objective, TOLERANCE};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::parallel;
use qgibbs_support::progress::Progress;
use qgibbs_table::Dataset;
use serde::Serialize;

use super::binning::Binner;
use super::chance::discoveries;
use super::information::{InformationEstimator, Single};
use super::options::{Correction, Criterion, SelectOptions};
use super::variables::{Variable, variables};

#[derive(Clone, Debug, Serialize)]
pub struct Subset {
    /// Names, the one with the most mutual information first.
    pub features: Vec<String>,
    /// Their places among the features, or among the columns if whole ones are chosen.
    #[serde(skip)]
    pub indices: Vec<usize>,
    pub score: f64,
}

/// The features chosen at one size.
#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub k: usize,
    #[serde(flatten)]
    pub subset: Subset,
    /// The chosen features that cannot be told from noise, alone or beside another chosen one.
    pub at_chance: Vec<String>,
    /// Whether no k of the table's features score more.
    pub proven_optimal: bool,
    /// No k of the candidates score more than this.
    pub upper_bound: f64,
    /// What plain ranking by mutual information picks.
    pub ranking: Subset,
}

pub(crate) struct Survey<'a> {
    pub(super) options: &'a SelectOptions,
    pub(super) bins: usize,
    pub(super) variables: Vec<Variable>,
    pub(super) estimator: InformationEstimator,
    /// What each variable tells alone, and whether that is more than chance.
    pub(super) singles: Vec<Single>,
    informative: Vec<bool>,
    /// The variables that are no copies and that preselection keeps, ascending.
    pub(super) candidates: Vec<usize>,
    /// How many those are, if preselection left some out.
    pub(super) preselected: Option<usize>,
    /// Places in `candidates`, the most informative first.
    ranking: Vec<usize>,
}

/// The candidates under one criterion.
pub(crate) struct Measured {
    criterion: Criterion,
    pub(super) objective: Objective,
    /// For each that tells nothing alone, those beside which it tells more than chance.
    partners: Vec<Vec<usize>>,
}

impl<'a> Survey<'a> {
    /// Bins `data` as a table of `rows` rows, so that a part of a table is treated as the whole.
    pub(crate) fn new(data: &Dataset, options: &'a SelectOptions, rows: usize) -> Result<Self> {
        options.check()?;
        let correction = options.correction();
        let mut binner = Binner::new(options.bins(), options.binning(), data.target(), rows)?;
        if correction == Correction::Shuffled {
            binner.isolate_rare_classes(data.target());
        }
        let estimator = InformationEstimator::new(&binner.bin_target(data.target())?, correction);
        let variables = variables(data, &binner, options.whole_columns);
        options.check_sizes(variables.len())?;
        let singles = estimator.singles(&Vec::from_iter(variables.iter().map(|it| &it.binned)));
        let informative = discoveries(&Vec::from_iter(singles.iter().map(|it| it.evidence)));

        let is_eligible = |&it: &usize| options.paper || variables[it].copy_of.is_none();
        let mut ranked: Vec<usize> = (0..variables.len()).filter(is_eligible).collect();
        ranked.sort_by(|&a, &b| singles[b].information.total_cmp(&singles[a].information));
        let preselected = Some(options.preselect).filter(|&kept| kept < ranked.len());
        ranked.truncate(options.preselect);
        let mut candidates = ranked.clone();
        candidates.sort_unstable();
        let ranking = ranked.iter().map(|&it| candidates.partition_point(|&c| c < it)).collect();
        let bins = binner.bins;
        Ok(Self {
            options,
            bins,
            variables,
            estimator,
            singles,
            informative,
            candidates,
            preselected,
            ranking,
        })
    }

    /// The candidates' own information, and the worth of their pairs under `criterion`.
    pub(crate) fn measure(&self, criterion: Criterion, progress: &dyn Progress) -> Measured {
        let Self { candidates, variables, singles, informative, estimator, .. } = self;
        let columns: Vec<_> =
            candidates.iter().map(|&it| (&variables[it].binned, singles[it])).collect();
        let informative: Vec<bool> = candidates.iter().map(|&it| informative[it]).collect();
        let (mut pairs, partners) =
            estimator.pairs(&columns, &informative, criterion == Criterion::Mrmr, progress);
        let alone: Vec<f64> = columns.iter().map(|it| it.1.information).collect();
        match criterion {
            Criterion::Jmi => fill(&mut pairs, |_, _, together| together),
            Criterion::Mrmr => fill(&mut pairs, |i, j, shared| alone[i] + alone[j] - shared),
            // By the chain rule, I(Xⱼ;Y|Xᵢ) = I(Xᵢ,Xⱼ;Y) − I(Xᵢ;Y).
            _ if self.options.correction() != Correction::Shuffled => {
                fill(&mut pairs, |i, j, both| estimator.rounded(2.0 * both - alone[i] - alone[j]));
            }
            _ => {
                // Given noise, a feature tells all that it tells alone. Paying for that again would
                // make noise worth more than a second strong feature, so nothing is conditioned on it.
                let mut tells: Vec<bool> =
                    informative.iter().zip(&partners).map(|it| *it.0 || !it.1.is_empty()).collect();
                if !tells.contains(&true) {
                    tells = columns.iter().map(|it| it.0.levels > 1).collect();
                }
                let given =
                    |i: usize, both: f64| if tells[i] { (both - alone[i]).max(0.0) } else { 0.0 };
                fill(&mut pairs, |i, j, both| estimator.rounded(given(i, both) + given(j, both)));
            }
        }
        Measured { criterion, objective: Objective::new(pairs, alone), partners }
    }

    /// The best subset of each size, the smallest first. A size past the candidates takes them all.
    pub(crate) fn choose(
        &self,
        measured: &Measured,
        budget: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<Choice>> {
        progress.report(1.0, "searching subsets");
        let choose = |&k: &usize| {
            let (k, criterion) = (k.min(self.candidates.len()), measured.criterion);
            let (objective, ranked) =
                (criterion.at_size(&measured.objective, k), &self.ranking[..k]);
            let found = subset::search(&objective, ranked, self.options.seed, progress);
            let (best, upper_bound) = subset::prove(&objective, found, budget, progress);
            let chosen = if criterion == Criterion::Mi { ranked } else { &best };
            let at_chance = self.at_chance(measured, chosen);
            let [subset, ranking] = [chosen, ranked].map(|it| self.subset(&objective, it));
            let proven_optimal =
                self.preselected.is_none() && upper_bound <= subset.score + TOLERANCE;
            Choice { k, subset, at_chance, proven_optimal, upper_bound, ranking }
        };
        let mut by_k = parallel::map(&self.options.sizes, choose);
        by_k.sort_by_key(|choice| choice.k);
        if progress.interrupted() { Err(Error::interrupted()) } else { Ok(by_k) }
    }

    /// The places in the table of `subset`'s features.
    pub(crate) fn features_of(&self, subset: &Subset) -> Vec<usize> {
        subset.indices.iter().flat_map(|&it| self.variables[it].features.clone()).collect()
    }

    fn at_chance(&self, measured: &Measured, chosen: &[usize]) -> Vec<String> {
        let lonely =
            |&&place: &&usize| !measured.partners[place].iter().any(|it| chosen.contains(it));
        let variables = chosen.iter().filter(lonely).map(|&place| self.candidates[place]);
        self.named(variables.filter(|&it| !self.informative[it]).collect()).0
    }

    fn subset(&self, objective: &Objective, places: &[usize]) -> Subset {
        let (features, indices) =
            self.named(places.iter().map(|&it| self.candidates[it]).collect());
        Subset { features, indices, score: objective.score(places) }
    }

    /// The names and places of some variables, the one with the most information first.
    fn named(&self, mut indices: Vec<usize>) -> (Vec<String>, Vec<usize>) {
        let information = |variable: usize| self.singles[variable].information;
        indices.sort_by(|&a, &b| information(b).total_cmp(&information(a)).then(a.cmp(&b)));
        (indices.iter().map(|&it| self.variables[it].name.clone()).collect(), indices)
    }
}

/// Makes `matrix` symmetric, with the `worth` of each entry below its diagonal.
fn fill(matrix: &mut Array2<f64>, worth: impl Fn(usize, usize, f64) -> f64) {
    for i in 0..matrix.nrows() {
        for j in 0..i {
            let worth = worth(i, j, matrix[[i, j]]);
            (matrix[[i, j]], matrix[[j, i]]) = (worth, worth);
        }
    }
}
