//! The widest hyperplane between two classes, from the nearest points of their convex hulls.
//!
//! This is Wolfe's method for the point nearest the origin, in the hull of all differences of a
//! positive and a negative row. It ends after finitely many steps, however thin the margin is.

use nalgebra::{DMatrix, DVector};

/// Each step factors a matrix of up to this size squared.
pub(super) const MAX_WIDTH: usize = 250;

/// The difference of two rows, and its share in the current point.
struct Corner {
    rows: [usize; 2],
    point: DVector<f64>,
    share: f64,
}

/// Each row's signed multiplier and the intercept, or `None` if the hulls meet.
pub(super) fn separate(points: &[&[f64]], signs: &[i8]) -> Option<(Vec<f64>, f64)> {
    let points = DMatrix::from_fn(points[0].len(), points.len(), |j, row| points[row][j]);
    // The positive row that reaches least far along `direction`, and the negative one that
    // reaches furthest.
    let extremes = |direction: &DVector<f64>| {
        let reach = points.tr_mul(direction);
        let extreme = |sign: i8| {
            let depth = |row: usize| f64::from(sign) * reach[row];
            let rows = (0..signs.len()).filter(|&row| signs[row] == sign);
            rows.min_by(|&a, &b| depth(a).total_cmp(&depth(b)))
        };
        let rows = [extreme(1)?, extreme(-1)?];
        Some((rows, rows.map(|row| reach[row])))
    };
    let corner = |rows: [usize; 2], share| Corner {
        rows,
        point: points.column(rows[0]) - points.column(rows[1]),
        share,
    };
    let mut corners = vec![corner(extremes(&DVector::zeros(points.nrows()))?.0, 1.0)];
    let mut previous = f64::INFINITY;
    loop {
        let nearest: DVector<f64> = corners.iter().map(|corner| &corner.point * corner.share).sum();
        let squared = nearest.norm_squared();
        let (rows, [low, high]) = extremes(&nearest)?;
        let stalled = squared >= previous || corners.len() > points.nrows();
        if stalled || low - high >= squared * (1.0 - 1e-9) {
            // Where the hulls meet, rounding leaves a tiny point that separates nothing.
            if low - high <= squared / 2.0 {
                return None;
            }
            let mut multipliers = vec![0.0; signs.len()];
            for Corner { rows, share, .. } in corners {
                multipliers[rows[0]] += 2.0 * share / (low - high);
                multipliers[rows[1]] -= 2.0 * share / (low - high);
            }
            return Some((multipliers, -(low + high) / (low - high)));
        }
        previous = squared;
        corners.push(corner(rows, 0.0));
        descend(&mut corners);
    }
}

/// Moves the shares to the nearest point of the corners' hull, dropping corners that reach zero.
fn descend(corners: &mut Vec<Corner>) {
    while let Some(goal) = nearest_in_flat(corners) {
        let blocked = corners.iter().zip(&goal).enumerate().filter(|(_, (_, goal))| **goal < 0.0);
        let stop = blocked.map(|(place, (c, goal))| (c.share / (c.share - goal), place));
        let stop = stop.min_by(|a, b| a.0.total_cmp(&b.0));
        let step = stop.map_or(1.0, |(step, _)| step);
        corners.iter_mut().zip(goal).for_each(|(c, goal)| c.share += step * (goal - c.share));
        let Some((_, place)) = stop else { return };
        corners.remove(place);
    }
}

/// The shares, of any sign, that give the nearest point of the flat through the corners.
fn nearest_in_flat(corners: &[Corner]) -> Option<Vec<f64>> {
    let (first, others) = corners.split_first()?;
    if others.is_empty() {
        return Some(vec![1.0]);
    }
    let edges: Vec<_> = others.iter().map(|corner| &corner.point - &first.point).collect();
    let factors = DMatrix::from_columns(&edges).qr();
    let mut target = -&first.point;
    factors.q_tr_mul(&mut target);
    let shares = factors.r().solve_upper_triangular(&target.rows(0, edges.len()))?;
    let shares: Vec<f64> = [1.0 - shares.sum()].iter().chain(&shares).copied().collect();
    shares.iter().all(|share| share.is_finite()).then_some(shares)
}
