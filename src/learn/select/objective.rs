//! The score of a subset, and a form of it with smaller pair terms.

/// A value for each feature and for each pair. The matrix is symmetric with a zero diagonal.
#[derive(Clone, Debug)]
pub(crate) struct Objective {
    pub(crate) linear: Vec<f64>,
    pairs: Vec<f64>,
    /// The cᵢ for which Wᵢⱼ − cᵢ − cⱼ has rows that sum to zero.
    centres: Vec<f64>,
}

impl Objective {
    pub(super) fn new(pairs: Vec<f64>, linear: Vec<f64>) -> Self {
        let size = linear.len() as f64;
        let sums: Vec<f64> = pairs.chunks(linear.len()).map(|row| row.iter().sum()).collect();
        let share = sums.iter().sum::<f64>() / (2.0 * (size - 1.0));
        let centre = |sum: &f64| if size > 2.0 { (sum - share) / (size - 2.0) } else { 0.0 };
        Self { linear, pairs, centres: sums.iter().map(centre).collect() }
    }

    pub(crate) fn len(&self) -> usize {
        self.linear.len()
    }

    /// Row `i` of W.
    pub(crate) fn row(&self, i: usize) -> &[f64] {
        &self.pairs[i * self.len()..][..self.len()]
    }

    pub(super) fn drop_pairs(&mut self) {
        self.pairs.fill(0.0);
        self.centres.fill(0.0);
    }

    pub(super) fn score(&self, subset: &[usize]) -> f64 {
        let mut subset = subset.to_vec();
        subset.sort_unstable();
        let with_earlier = |(place, &i): (usize, &usize)| {
            self.linear[i] + subset[..place].iter().map(|&j| self.row(i)[j]).sum::<f64>()
        };
        subset.iter().enumerate().map(with_earlier).sum()
    }

    /// With [`Self::centred_pair`], gives every subset of `k` the score that it had. What all of a
    /// feature's pairs have in common moves here, which tightens every bound drawn from pairs.
    pub(super) fn centred_linear(&self, i: usize, k: usize) -> f64 {
        self.linear[i] + (k - 1) as f64 * self.centres[i]
    }

    #[inline]
    pub(super) fn centred_pair(&self, i: usize, j: usize) -> f64 {
        self.pairs[i * self.len() + j] - self.centres[i] - self.centres[j]
    }

    /// The centred pairs of feature `i` with every other.
    pub(super) fn centred_row(&self, i: usize) -> Vec<f64> {
        (0..self.len()).filter(|&j| j != i).map(|j| self.centred_pair(i, j)).collect()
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
