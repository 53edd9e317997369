//! One step of the simplex method: choose the steepest edge, slide down it, and change the basis.

use super::inverse::{Edge, combine};
use super::line_search::{Bend, Breakpoint, lowest_point};
use super::window::Window;
use super::{Basic, RestrictedLp};
use crate::game::lp::kernels::{dot, largest};

/// A rate this far below the direction's largest is no pivot.
const SMALLEST_PIVOT: f64 = 1e-10;

/// What leaves its bend.
enum Release {
    /// The row of the edge at this place leaves the margin, for this side.
    Row { place: usize, side: f64 },
    /// This member takes weight, the last of the direction.
    Member(usize),
}

/// A way down from the vertex.
struct Descent {
    release: Release,
    direction: Vec<f64>,
    /// How fast the objective falls.
    rate: f64,
}

/// How the basic weights move, and with them the margins of the `watched` rows, or of all.
struct Motion<'a> {
    direction: &'a [f64],
    watched: Option<&'a [usize]>,
    rates: &'a [f64],
}

impl Motion<'_> {
    #[inline]
    fn for_each_row(&self, mut visit: impl FnMut(usize, f64)) {
        match self.watched {
            Some(rows) => rows.iter().zip(self.rates).for_each(|(&row, &rate)| visit(row, rate)),
            None => self.rates.iter().enumerate().for_each(|(row, &rate)| visit(row, rate)),
        }
    }
}

/// How far a pivot went, and how fast the margins of the rows that it watched moved.
pub(super) struct Slide {
    pub(super) step: f64,
    pub(super) rates: Vec<f64>,
}

impl RestrictedLp {
    /// Watches the rows of `window`, or else all. `None` if there is no way down.
    pub(super) fn pivot(&mut self, window: Option<&mut Window>) -> Option<Slide> {
        let Descent { release, direction, rate } = self.steepest_descent()?;
        if let (&Release::Member(member), Some(&sign)) = (&release, direction.last()) {
            self.basis.push(Basic { member, sign, weight: 0.0 });
        }
        let (rates, watched) = match window {
            Some(window) => (self.rates_in(window, &direction), Some(&window.rows[..])),
            None => (self.margins_of(&direction), None),
        };
        self.operations += ((rates.len() + 4 * self.basis.len()) * self.basis.len()) as u128;
        let motion = Motion { direction: &direction, watched, rates: &rates };
        let Some((passed, stop)) = self.search(&motion, rate) else {
            self.basis.truncate(self.edges.len());
            return None;
        };

        motion.for_each_row(|row, rate| self.shortfalls[row] -= stop.step * rate);
        self.basis.iter_mut().zip(&direction).for_each(|(b, rate)| b.weight += stop.step * rate);
        let mut cap_changes = Vec::new();
        match release {
            Release::Row { place, side } => {
                let row = self.edges.swap_remove(place).row;
                self.sides[row] = side;
                cap_changes.extend((side > 0.0).then_some((row, 1.0)));
            }
            Release::Member(member) => {
                self.members[member].is_basic = true;
                self.edges.iter_mut().for_each(Edge::widen);
            }
        }
        for point in passed {
            match point.bend {
                Bend::Weight(place) => self.basis[place].sign *= -1.0,
                Bend::Row(row) => {
                    self.sides[row] *= -1.0;
                    cap_changes.push((row, self.sides[row]));
                }
            }
        }
        if let Bend::Row(row) = stop.bend {
            cap_changes.extend((self.sides[row] > 0.0).then_some((row, -1.0)));
            self.sides[row] = 0.0;
        }
        self.shift_capped_scores(&cap_changes);
        match stop.bend {
            Bend::Row(row) => self.hold_row(row, direction),
            Bend::Weight(place) => self.drop_weight(place, &direction),
        }
        Some(Slide { step: stop.step, rates })
    }

    fn steepest_descent(&mut self) -> Option<Descent> {
        let row = self.steepest_row();
        let member = self.best_member();
        let slope =
            |descent: &Descent| descent.rate / dot(&descent.direction, &descent.direction).sqrt();
        match (row, member) {
            // A member's edge is at least 1 long, so its rate bounds its slope.
            (Some(row), Some((_, _, rate))) if slope(&row) >= rate => Some(row),
            (row, member) => {
                let member = member.map(|(member, sign, rate)| self.descent_of(member, sign, rate));
                row.into_iter().chain(member).max_by(|a, b| slope(a).total_cmp(&slope(b)))
            }
        }
    }

    /// The steepest edge among the rows whose α is out of its bounds.
    fn steepest_row(&self) -> Option<Descent> {
        let (mut steepest, mut choice) = (self.noise, None);
        for (place, (edge, &price)) in self.edges.iter().zip(&self.prices).enumerate() {
            let excess = price - self.problem.caps()[edge.row];
            let (rate, side) = if price < 0.0 { (-price, -1.0) } else { (excess, 1.0) };
            if rate > steepest * edge.length {
                (steepest, choice) = (rate / edge.length, Some((place, side, rate)));
            }
        }
        let (place, side, rate) = choice?;
        let direction = self.edges[place].direction.iter().map(|x| -side * x).collect();
        Some(Descent { release: Release::Row { place, side }, direction, rate })
    }

    /// The member whose score passes its penalty by most, the score's sign, and that excess.
    fn best_member(&mut self) -> Option<(usize, f64, f64)> {
        self.load_prices();
        self.operations += ((self.members.len() - self.basis.len()) * self.edges.len()) as u128;
        let (mut most, mut choice) = (self.noise, None);
        for (index, member) in self.members.iter().enumerate().filter(|(_, m)| !m.is_basic) {
            let (score, penalty) =
                (member.capped_score + self.margin_score(member), self.penalty(member));
            let excess = score.abs() - penalty;
            if excess > most && excess > 1e-10 * penalty {
                (most, choice) = (excess, Some((index, score.signum(), excess)));
            }
        }
        choice
    }

    fn descent_of(&self, index: usize, sign: f64, rate: f64) -> Descent {
        let member = &self.members[index];
        let offset = |row| -sign * member.unit * self.problem.entry(row, member.feature);
        let mut direction = combine(&self.edges, offset);
        direction.push(sign);
        Descent { release: Release::Member(index), direction, rate }
    }

    /// The breakpoints that a slide passes, and the one where it stops. The objective at first
    /// falls at `descent`.
    fn search(&mut self, motion: &Motion, descent: f64) -> Option<(Vec<Breakpoint>, Breakpoint)> {
        let size = largest(motion.direction);
        for reach in [4.0 * self.stride / size, 100.0 * self.stride / size, f64::MAX] {
            let mut points = self.breakpoints(motion, reach, SMALLEST_PIVOT * size);
            if let Some(place) = lowest_point(&mut points, descent) {
                let stop = points[place];
                points.truncate(place);
                self.stride = (stop.step * size).max(self.stride.min(1.0) / 2.0);
                return Some((points, stop));
            }
        }
        None
    }

    /// Those up to a step of `reach`, among the rows and weights that move faster than `least`.
    fn breakpoints(&self, motion: &Motion, reach: f64, least: f64) -> Vec<Breakpoint> {
        let mut points = Vec::new();
        let mut offer = |distance: f64, speed: f64, price: f64, bend| {
            // One test that seldom holds comes first, which the processor predicts well.
            if distance <= reach * speed && speed > least {
                let step = distance.max(0.0) / speed;
                points.push(Breakpoint { step, rise: price * speed, bend });
            }
        };
        let caps = self.problem.caps();
        motion.for_each_row(|row, rate| {
            let side = self.sides[row];
            offer(side * self.shortfalls[row], side * rate, caps[row], Bend::Row(row));
        });
        for (place, (basic, rate)) in self.basis.iter().zip(motion.direction).enumerate() {
            let price = 2.0 * self.penalty(&self.members[basic.member]);
            offer(basic.sign * basic.weight, -basic.sign * rate, price, Bend::Weight(place));
        }
        points
    }

    /// Makes `row`, which a slide along `direction` brought to the margin, stay there.
    fn hold_row(&mut self, row: usize, mut direction: Vec<f64>) {
        let (normal, slopes) = (self.basic_entries(row), self.basic_slopes());
        let pivot = dot(&direction, &normal);
        direction.iter_mut().for_each(|x| *x /= pivot);
        self.prices.clear();
        for edge in &mut self.edges {
            edge.eliminate(dot(&edge.direction, &normal), &direction);
            self.prices.push(dot(&edge.direction, &slopes));
        }
        self.prices.push(dot(&direction, &slopes));
        self.edges.push(Edge::new(row, direction));
    }

    /// Takes the weight that a slide along `direction` brought to 0 out of the basis.
    fn drop_weight(&mut self, place: usize, direction: &[f64]) {
        self.members[self.basis.swap_remove(place).member].is_basic = false;
        let slopes = self.basic_slopes();
        self.prices.clear();
        for edge in &mut self.edges {
            edge.eliminate(edge.direction[place] / direction[place], direction);
            edge.direction.swap_remove(place);
            self.prices.push(dot(&edge.direction, &slopes));
        }
    }
}
