//! The rows near the margin. While pivots are short, the others of a tall table cannot cross it, so
//! they are left as they are until the next refresh, which mends any that did.

use qgibbs_table::FeatureView;

use super::RestrictedLp;
use crate::game::lp::kernels::{add_columns, largest};

/// A window holds one row in this many.
const SHARE: usize = 8;
/// With fewer basic features, or fewer rows for each, a window saves less than it costs.
const FEWEST_FEATURES: usize = 10;
const FEWEST_ROWS_A_FEATURE: usize = 4 * SHARE;
/// A window closes once one of its rows has moved this many times its width.
const MOST_DRIFT: f64 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Window {
    pub(super) rows: Vec<usize>,
    /// No other row was this close to the margin when the window opened.
    width: f64,
    /// How far each row has moved since.
    drift: Vec<f64>,
    /// For each member that has been basic, its entries in these rows.
    columns: Vec<Vec<f64>>,
}

impl Window {
    /// Notes a slide of `step` at `rates`, and tells whether the window still serves.
    pub(super) fn survives(&mut self, step: f64, rates: &[f64]) -> bool {
        self.drift.iter_mut().zip(rates).for_each(|(drift, rate)| *drift += step * rate);
        largest(&self.drift) <= MOST_DRIFT * self.width
    }
}

impl RestrictedLp {
    /// A window, if pivots that move the margins by up to `movement` would stay in it for long.
    pub(super) fn open_window(&self, movement: f64) -> Option<Window> {
        let (rows, features) = (self.problem.rows, self.basis.len());
        let is_tall = features >= FEWEST_FEATURES && rows >= FEWEST_ROWS_A_FEATURE * features;
        let is_dense = |feature| matches!(self.problem.view(feature), FeatureView::Dense(_));
        if !is_tall || !self.basic_members().all(|member| is_dense(member.feature)) {
            return None;
        }
        if self.shortfalls.iter().filter(|gap| gap.abs() < movement).count() > rows / SHARE {
            return None;
        }
        let mut distances: Vec<f64> = self.shortfalls.iter().map(|gap| gap.abs()).collect();
        let width = *distances.select_nth_unstable_by(rows / SHARE, f64::total_cmp).1;
        let rows: Vec<usize> =
            (0..rows).filter(|&row| self.shortfalls[row].abs() <= width).collect();
        let (drift, columns) = (vec![0.0; rows.len()], vec![Vec::new(); self.members.len()]);
        Some(Window { rows, width, drift, columns })
    }

    /// How fast each of the window's margins moves along `direction`.
    pub(super) fn rates_in(&self, window: &mut Window, direction: &[f64]) -> Vec<f64> {
        for (basic, member) in self.basis.iter().zip(self.basic_members()) {
            let column = &mut window.columns[basic.member];
            if column.is_empty() {
                let (values, signs) = (self.problem.view(member.feature), self.problem.signs());
                let entry = |&row: &usize| member.unit * signs[row] * values.get(row);
                column.extend(window.rows.iter().map(entry));
            }
        }
        let mut rates = vec![0.0; window.rows.len()];
        let columns =
            self.basis.iter().map(|basic| FeatureView::Dense(&window.columns[basic.member]));
        add_columns(&mut rates, direction.iter().copied().zip(columns));
        rates
    }
}
