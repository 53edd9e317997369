//! The ratio test with bound flipping: an exact line search on a convex piecewise linear function.

/// What bends the objective along an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bend {
    /// The weight at this place in the basis passes 0.
    Weight(usize),
    /// This row's margin passes 1.
    Row(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Breakpoint {
    pub(super) step: f64,
    /// How much the slope rises here.
    pub(super) rise: f64,
    pub(super) bend: Bend,
}

/// The place of the breakpoint at which a `descent` > 0 is used up, with those that come earlier
/// moved before it. Only as many are sorted as need be.
pub(super) fn lowest_point(points: &mut [Breakpoint], descent: f64) -> Option<usize> {
    let order =
        |a: &Breakpoint, b: &Breakpoint| a.step.total_cmp(&b.step).then(a.bend.cmp(&b.bend));
    // A slope that is level but for rounding counts as level.
    let mut left = descent * (1.0 - 1e-9);
    let (mut start, mut end) = (0, points.len());
    while end - start > 16 {
        let half = (end - start) / 2;
        points[start..end].select_nth_unstable_by(half, order);
        let rise: f64 = points[start..start + half].iter().map(|point| point.rise).sum();
        if rise > left * (1.0 + 1e-12) {
            end = start + half;
        } else {
            (start, left) = (start + half, left - rise);
        }
    }
    points[start..end].sort_unstable_by(order);
    (start..end).find(|&place| {
        left -= points[place].rise;
        left <= 0.0
    })
}
