//! The score of a subset, and a form of it with smaller pair terms.

use ndarray::{ArcArray2, Array2};

use crate::model::{Bqm, Vartype};

/// Scores closer than this count as equal.
pub const TOLERANCE: f64 = 1e-9;

/// A subset scores a constant, a value aᵢ for each member and a value Wᵢⱼ for each pair.
#[derive(Clone, Debug)]
pub struct Objective {
    pub linear: Vec<f64>,
    /// Symmetric, with a zero diagonal.
    pairs: ArcArray2<f64>,
    pub(super) constant: f64,
    /// The cᵢ for which Wᵢⱼ − cᵢ − cⱼ has rows that sum to zero.
    centres: Vec<f64>,
}

impl Objective {
    pub fn new(pairs: Array2<f64>, linear: Vec<f64>) -> Self {
        let size = linear.len() as f64;
        let sums: Vec<f64> = pairs.rows().into_iter().map(|row| row.iter().sum()).collect();
        let share = sums.iter().sum::<f64>() / (2.0 * (size - 1.0));
        let centre = |sum: &f64| if size > 2.0 { (sum - share) / (size - 2.0) } else { 0.0 };
        let centres = sums.iter().map(centre).collect();
        Self { linear, pairs: pairs.into_shared(), constant: 0.0, centres }
    }

    /// Minus the energy of `model`. Centring takes away any penalty on the size that it holds.
    pub(crate) fn of_model(model: &Bqm) -> Self {
        let model = model.to_vartype(Vartype::Binary);
        let mut pairs = Array2::zeros([model.variables(); 2]);
        for &(i, j, bias) in model.quadratic() {
            pairs[[i as usize, j as usize]] = -bias;
            pairs[[j as usize, i as usize]] = -bias;
        }
        let linear = model.linear().iter().map(|bias| -bias).collect();
        Self { constant: -model.offset(), ..Self::new(pairs, linear) }
    }

    pub(crate) fn len(&self) -> usize {
        self.linear.len()
    }

    /// Row `i` of W.
    pub fn row(&self, i: usize) -> &[f64] {
        self.pairs.row(i).to_slice().expect("the matrix is stored row by row")
    }

    pub fn without_pairs(&self) -> Self {
        Self::new(Array2::zeros(self.pairs.dim()), self.linear.clone())
    }

    pub fn without_linear(&self) -> Self {
        Self { linear: vec![0.0; self.len()], ..self.clone() }
    }

    pub fn score(&self, subset: &[usize]) -> f64 {
        let mut subset = subset.to_vec();
        subset.sort_unstable();
        let with_earlier = |(place, &i): (usize, &usize)| {
            self.linear[i] + subset[..place].iter().map(|&j| self.row(i)[j]).sum::<f64>()
        };
        self.constant + subset.iter().enumerate().map(with_earlier).sum::<f64>()
    }

    /// With [`Self::centred_pair`], gives every subset of `k` the score that it had. What all of a
    /// feature's pairs have in common moves here, which tightens every bound drawn from pairs.
    pub(crate) fn centred_linear(&self, i: usize, k: usize) -> f64 {
        self.linear[i] + (k - 1) as f64 * self.centres[i]
    }

    #[inline]
    pub(crate) fn centred_pair(&self, i: usize, j: usize) -> f64 {
        self.pairs[[i, j]] - self.centres[i] - self.centres[j]
    }

    /// The centred pairs of feature `i` with every other.
    pub(crate) fn centred_row(&self, i: usize) -> Vec<f64> {
        let others = self.row(i).iter().zip(&self.centres).enumerate().filter(|&(j, _)| j != i);
        others.map(|(_, (pair, centre))| pair - self.centres[i] - centre).collect()
    }
}

/// The value that has `rank` others above it. Those are left at the front of `values`.
pub(super) fn nth_largest(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1
}

/// The sums of the largest 0, 1, … `most` of `values`.
pub(super) fn top_sums(mut values: Vec<f64>, most: usize) -> Vec<f64> {
    if most < values.len() {
        nth_largest(&mut values, most);
        values.truncate(most);
    }
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    let sums = values.iter().scan(0.0, |sum, value| {
        *sum += value;
        Some(*sum)
    });
    [0.0].into_iter().chain(sums).collect()
}
