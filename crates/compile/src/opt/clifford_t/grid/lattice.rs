//! The numbers of Z[ω] that can be the first entry of a unitary near a rotation.
//!
//! Over √2^k such a number lies in a thin sliver of the unit disc, and its mirror image anywhere in
//! the disc. The axes are stretched until both are round, and the lattice is then reduced (LLL), so
//! that the few points in them are those nearest to their centre.

use std::array::from_fn;
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::{Add, Mul};

use num_complex::Complex64;

use super::ring::Cyclotomic;

/// The steps tried to either side along each vector. Angles with a simple tangent have whole planes
/// of points, of which the middle is enough.
const REACH: i128 = 6;

/// The sliver is thinned by this factor at a time, so that floats can follow the reduction.
const THINNING: f64 = 16.0;
const MOST_REDUCTIONS: usize = 256;

/// The sum of two floats, for about 32 digits. The sliver is as thin as the error's square.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

const ROOT_OF_HALF: Wide = Wide(FRAC_1_SQRT_2, -4.833_646_656_726_457e-17);

impl Wide {
    fn sum(a: f64, b: f64) -> Self {
        let (sum, of_b) = (a + b, (a + b) - a);
        Self(sum, (a - (sum - of_b)) + (b - of_b))
    }

    fn of(whole: i128) -> Self {
        let high = whole as f64;
        Self(high, whole.wrapping_sub(high as i128) as f64)
    }
}

impl Add for Wide {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let Self(high, low) = Self::sum(self.0, other.0);
        Self::sum(high, low + self.1 + other.1)
    }
}

impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let high = self.0 * other.0;
        Self::sum(high, self.0.mul_add(other.0, -high) + self.0 * other.1 + self.1 * other.0)
    }
}

type Vector = [f64; 4];

fn dot(a: Vector, b: Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) struct Lattice {
    /// The cosine and sine of the entry that is wanted.
    direction: [Wide; 2],
    error: f64,
    basis: [Cyclotomic; 4],
    /// Where the basis lies, and its Gram–Schmidt vectors.
    places: [Vector; 4],
    upright: [Vector; 4],
}

impl Lattice {
    /// For unitaries within `error` of Rz(`radians`).
    pub(super) fn new(radians: f64, error: f64) -> Self {
        let [cos, sin] = [libm::cos, libm::sin].map(|part| Wide(part(-radians / 2.0), 0.0));
        let to_unit = Wide(1.5, 0.0) + Wide(-0.5, 0.0) * (cos * cos + sin * sin);
        let mut lattice = Self {
            direction: [cos * to_unit, sin * to_unit],
            error: 1.0,
            basis: from_fn(|own| Cyclotomic(from_fn(|power| (own == power).into()))),
            places: Default::default(),
            upright: Default::default(),
        };
        while lattice.error > error {
            lattice.error = error.max(lattice.error / THINNING);
            lattice.reduce();
        }
        lattice
    }

    /// The number's place from the middle of the sliver of a disc of `radius`, in units in which
    /// the sliver reaches `radius` to each side.
    fn place(&self, number: Cyclotomic, radius: Wide) -> Vector {
        let ([cos, sin], minus) = (self.direction, Wide(-1.0, 0.0));
        let [a, b, c, d] = number.0.map(Wide::of);
        let (odd_re, odd_im) = (ROOT_OF_HALF * (b + minus * d), ROOT_OF_HALF * (b + d));
        let (re, im) = (a + odd_re, c + odd_im);
        let along = (re * cos + im * sin + minus * radius).0 / (self.error * self.error / 4.0);
        let across = (im * cos + minus * re * sin).0 / self.error;
        [along + radius.0, across, (a + minus * odd_re).0, (c + minus * odd_im).0]
    }

    /// How many times the upright vector at `level` is in `place`.
    fn share(&self, place: Vector, level: usize) -> f64 {
        dot(place, self.upright[level]) / dot(self.upright[level], self.upright[level])
    }

    /// `number` and its `place`, moved by `steps` of the vector at `level`.
    fn moved(&self, (number, place): Point, level: usize, steps: f64) -> Point {
        let moved = number + self.basis[level] * Cyclotomic::real(steps as i128, 0);
        (moved, from_fn(|axis| place[axis] + steps * self.places[level][axis]))
    }

    /// The point moved as near to the origin as the first `levels` vectors take it.
    fn nearest(&self, point: Point, levels: usize) -> Point {
        (0..levels).rev().fold(point, |point, level| {
            self.moved(point, level, -self.share(point.1, level).round())
        })
    }

    fn reduce(&mut self) {
        for _ in 0..MOST_REDUCTIONS {
            for level in 0..4 {
                let place = |number| self.place(number, Wide(0.0, 0.0));
                let number = self.nearest((self.basis[level], place(self.basis[level])), level).0;
                let place = place(number);
                self.upright[level] = (0..level).fold(place, |rest, lower| {
                    let share = self.share(rest, lower);
                    from_fn(|axis| rest[axis] - share * self.upright[lower][axis])
                });
                (self.basis[level], self.places[level]) = (number, place);
            }
            let squares = self.upright.map(|vector| dot(vector, vector));
            let Some(level) = (1..4).find(|&level| 2.0 * squares[level] < squares[level - 1])
            else {
                return;
            };
            self.basis.swap(level - 1, level);
        }
    }

    /// Numbers that, over √2^`exponent`, lie beyond the sliver's straight edge. Some also lie
    /// outside the disc.
    pub(super) fn candidates(&self, exponent: u32) -> Vec<Cyclotomic> {
        let root = if exponent % 2 == 1 { ROOT_OF_HALF } else { Wide(1.0, 0.0) };
        let radius = Wide::of(1 << exponent.div_ceil(2)) * root;
        let wanted = Complex64::new(self.direction[0].0, self.direction[1].0) * radius.0;
        let placed = |number| (number, self.place(number, radius));
        // Each round gains as many digits as a float has.
        let start = placed(Cyclotomic::near([wanted, Complex64::ZERO]));
        let middle = (0..3).fold(start, |point, _| placed(self.nearest(point, 4).0));
        // A ball of three times the squared radius holds the sliver and the disc.
        let mut points = vec![(middle, 3.0 * radius.0 * radius.0)];
        for level in (0..4).rev() {
            let square = dot(self.upright[level], self.upright[level]);
            let around = |&(point, room): &(Point, f64)| {
                let share = self.share(point.1, level);
                (-REACH..=REACH).filter_map(move |offset| {
                    let steps = offset as f64 - share.round();
                    let room = room - (share + steps) * (share + steps) * square;
                    (room >= 0.0).then(|| (self.moved(point, level, steps), room))
                })
            };
            points = points.iter().flat_map(around).collect();
        }
        points.retain(|((_, place), _)| place[0].abs() <= radius.0 * (1.0 + f64::EPSILON));
        points.sort_by(|a, b| b.1.total_cmp(&a.1));
        points.into_iter().map(|((number, _), _)| number).collect()
    }
}

type Point = (Cyclotomic, Vector);
