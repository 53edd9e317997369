//! The inverse of the basis, kept as the edges that leave a vertex.

use crate::game::lp::kernels::{add_multiple, dot};

/// For one row on the margin, the change of the basic weights that raises its margin by 1 and
/// holds the other rows on theirs.
#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub(super) row: usize,
    pub(super) direction: Vec<f64>,
    pub(super) length: f64,
}

impl Edge {
    pub(super) fn new(row: usize, direction: Vec<f64>) -> Self {
        Self { row, length: dot(&direction, &direction).sqrt(), direction }
    }

    /// Takes away as much of `pivot`'s direction as this one has of its `normal`.
    pub(super) fn eliminate(&mut self, share: f64, pivot: &[f64]) {
        if share != 0.0 {
            add_multiple(&mut self.direction, -share, pivot);
            self.length = dot(&self.direction, &self.direction).sqrt();
        }
    }

    /// Makes room for one more basic feature, without doubling the memory.
    pub(super) fn widen(&mut self) {
        if self.direction.len() == self.direction.capacity() {
            self.direction.reserve_exact(16 + self.direction.len() / 8);
        }
        self.direction.push(0.0);
    }
}

/// The sum of `edges`, each times the factor of its row.
pub(super) fn combine(edges: &[Edge], factor: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut sum = vec![0.0; edges.len()];
    for edge in edges {
        let factor = factor(edge.row);
        if factor != 0.0 {
            add_multiple(&mut sum, factor, &edge.direction);
        }
    }
    sum
}

/// Gauss–Jordan elimination on the square matrix whose `rows` have the given `entries`; `None` if
/// it is singular.
pub(super) fn invert(rows: &[usize], entries: impl Fn(usize) -> Vec<f64>) -> Option<Vec<Edge>> {
    let unit = |place| (0..rows.len()).map(|other| f64::from(other == place)).collect();
    let mut edges: Vec<Edge> = (0..rows.len()).map(|place| Edge::new(0, unit(place))).collect();
    for (done, &row) in rows.iter().enumerate() {
        let normal = entries(row);
        let mut shares: Vec<f64> = edges.iter().map(|edge| dot(&edge.direction, &normal)).collect();
        let size = |&place: &usize| shares[place].abs();
        let best = (done..rows.len()).max_by(|a, b| size(a).total_cmp(&size(b)))?;
        edges.swap(done, best);
        shares.swap(done, best);
        let pivot: Vec<f64> = edges[done].direction.iter().map(|x| x / shares[done]).collect();
        if !pivot.iter().all(|x| x.is_finite()) {
            return None;
        }
        edges.iter_mut().zip(shares).for_each(|(edge, share)| edge.eliminate(share, &pivot));
        edges[done] = Edge::new(row, pivot);
    }
    Some(edges)
}
