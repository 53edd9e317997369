//! What a game asks of a Gibbs sampler: an integer payoff table and a strategy to score it against.

use std::sync::Arc;

use ndarray::Array2;

/// An integer matrix whose rows a sampler draws, scored against weights on its columns.
#[derive(Clone, Debug)]
pub struct Payoff {
    /// Transposed, so that each column is one slice.
    entries: Array2<i32>,
    /// Whether each row also stands negated, as outcome `rows + row`, at no cost in lookups.
    mirrored: bool,
    /// The data behind a Sparse SVM's game, and whether this is the minimizer's side of it.
    svm: Option<(Arc<SvmTables>, bool)>,
}

/// The tables from which the entries of a Sparse SVM's game derive.
#[derive(Debug)]
pub struct SvmTables {
    /// The features, row after row, in the payoff's units.
    pub x: Vec<i32>,
    pub positive: Vec<bool>,
}

impl Payoff {
    /// `entries` come column after column.
    pub fn new(rows: usize, entries: Vec<i32>, mirrored: bool) -> Self {
        let entries = Array2::from_shape_vec((entries.len() / rows, rows), entries);
        Self { entries: entries.expect("the columns are whole"), mirrored, svm: None }
    }

    /// Marks this as the maximizer's side of the game that the `paper` solver makes of `tables`.
    pub(crate) fn derived_from(self, tables: SvmTables) -> Self {
        Self { svm: Some((Arc::new(tables), false)), ..self }
    }

    pub fn svm(&self) -> Option<(&SvmTables, bool)> {
        self.svm.as_ref().map(|(tables, opposed)| (&**tables, *opposed))
    }

    /// The negated transpose: what the player who picks columns wins.
    pub fn for_opponent(&self) -> Self {
        let svm = self.svm.clone().map(|(tables, opposed)| (tables, !opposed));
        Self {
            svm,
            ..Self::new(
                self.columns(),
                self.entries.t().iter().map(|entry| -entry).collect(),
                false,
            )
        }
    }

    pub fn rows(&self) -> usize {
        self.entries.ncols()
    }

    pub fn columns(&self) -> usize {
        self.entries.nrows()
    }

    pub fn is_mirrored(&self) -> bool {
        self.mirrored
    }

    pub fn outcomes(&self) -> usize {
        self.rows() << usize::from(self.mirrored)
    }

    pub fn column(&self, column: usize) -> &[i32] {
        self.entries.row(column).to_slice().expect("the layout is standard")
    }

    /// The least and the greatest entry.
    pub fn range(&self) -> (i64, i64) {
        let (least, greatest) = (self.entries.iter().min(), self.entries.iter().max());
        (least.map_or(0, |&entry| entry.into()), greatest.map_or(0, |&entry| entry.into()))
    }

    /// The offset depends only on the width where it can, so tables of one width share circuits.
    pub fn encoding(&self) -> Encoding {
        let (least, greatest) = self.range();
        let bits = (greatest - least).max(1).ilog2() as usize + 1;
        let holds = |offset: &i64| *offset <= least && greatest - offset < 1 << bits;
        Encoding { bits, offset: [0, -(1 << (bits - 1))].into_iter().find(holds).unwrap_or(least) }
    }
}

/// How a payoff's entries are stored: unsigned, as entry − offset.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub bits: usize,
    pub offset: i64,
}

/// Integer weights on the columns of a [`Payoff`].
#[derive(Clone, Debug)]
pub struct Strategy {
    /// (column, weight), in the order of first use, so that a new column only extends a circuit.
    support: Vec<(usize, i64)>,
    positions: Vec<Option<usize>>,
}

impl Strategy {
    pub fn empty(columns: usize) -> Self {
        Self { support: Vec::new(), positions: vec![None; columns] }
    }

    pub fn add(&mut self, column: usize, amount: i64) {
        let position = *self.positions[column].get_or_insert_with(|| {
            self.support.push((column, 0));
            self.support.len() - 1
        });
        self.support[position].1 += amount;
    }

    pub fn support(&self) -> &[(usize, i64)] {
        &self.support
    }

    /// The weight of every column.
    pub fn dense(&self) -> Vec<f64> {
        let weight =
            |position: &Option<usize>| position.map_or(0.0, |at| self.support[at].1 as f64);
        self.positions.iter().map(weight).collect()
    }
}

/// Asks for outcome i with probability ∝ exp(`step` · score i), where a row's score is its
/// entries times the strategy's weights. Successive queries of one payoff extend one strategy.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub strategy: &'a Strategy,
    /// At least 0.
    pub step: f64,
    /// Added to the score of the last row, and of its mirror image.
    pub bonus: i64,
}

/// Scores worked out classically. Only emulation and the `direct` sampler may look at them.
#[derive(Debug, Default)]
pub struct ExactScores {
    applied: Vec<i64>,
    sums: Vec<i64>,
    scores: Vec<i64>,
}

impl ExactScores {
    /// Catches up with `query`, in time that follows the weights that changed.
    pub fn update(&mut self, payoff: &Payoff, query: &Query) {
        let support = query.strategy.support();
        self.applied.resize(support.len(), 0);
        self.sums.resize(payoff.rows(), 0);
        for (&(column, weight), applied) in support.iter().zip(&mut self.applied) {
            let change = weight - std::mem::replace(applied, weight);
            if change != 0 {
                add_multiple(&mut self.sums, payoff.column(column), change);
            }
        }
        self.scores.clear();
        for sign in [1, -1].into_iter().take(1 + usize::from(payoff.mirrored)) {
            self.scores.extend(self.sums.iter().map(|sum| sign * sum));
            *self.scores.last_mut().expect("a payoff has rows") += query.bonus;
        }
    }

    pub fn scores(&self) -> &[i64] {
        &self.scores
    }

    /// Each outcome's Gibbs weight, the largest being 1.
    pub fn gibbs_weights(&self, step: f64) -> Vec<f64> {
        let best = self.scores.iter().copied().max().unwrap_or(0);
        self.scores.iter().map(|score| (step * (score - best) as f64).exp()).collect()
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_multiple(sums: &mut [i64], column: &[i32], factor: i64) {
    match i32::try_from(factor) {
        // A product of two 32-bit numbers has a vector instruction of its own.
        Ok(small) => {
            sums.iter_mut()
                .zip(column)
                .for_each(|(sum, &e)| *sum += i64::from(e) * i64::from(small));
        }
        Err(_) => sums.iter_mut().zip(column).for_each(|(sum, &e)| *sum += i64::from(e) * factor),
    }
}
