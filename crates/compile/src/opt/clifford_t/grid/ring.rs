//! The ring Z[ω] with ω = e^(iπ/4), in which the entries of Clifford+T unitaries lie.

use std::array::from_fn;
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::{Add, Mul, Sub};

use num_complex::Complex64;

/// Euclid's algorithm takes fewer steps than this on numbers of 128 bits.
const MOST_DIVISIONS: usize = 512;

/// The coefficients of 1, ω, ω² and ω³. Arithmetic wraps, so a result that fits is right even if
/// its terms do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cyclotomic(pub(super) [i128; 4]);

impl Add for Cyclotomic {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(from_fn(|power| self.0[power].wrapping_add(other.0[power])))
    }
}

impl Sub for Cyclotomic {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|power| self.0[power].wrapping_sub(other.0[power])))
    }
}

impl Mul for Cyclotomic {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let coefficient = |power: usize| {
            (0..4).fold(0i128, |sum, own| {
                let term = self.0[own].wrapping_mul(other.0[(4 + power - own) % 4]);
                if own <= power { sum.wrapping_add(term) } else { sum.wrapping_sub(term) }
            })
        };
        Self(from_fn(coefficient))
    }
}

impl Cyclotomic {
    pub(super) const ZERO: Self = Self([0; 4]);
    pub(super) const ONE: Self = Self::real(1, 0);
    pub(super) const ROOT_TWO: Self = Self::real(0, 1);
    pub(super) const OMEGA: Self = Self([0, 1, 0, 0]);
    pub(super) const I: Self = Self([0, 0, 1, 0]);

    /// `whole` + `roots`·√2.
    pub(super) const fn real(whole: i128, roots: i128) -> Self {
        Self([whole, roots, 0, -roots])
    }

    pub(super) fn conj(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a, d.wrapping_neg(), c.wrapping_neg(), b.wrapping_neg()])
    }

    /// The number with −√2 in place of √2.
    fn mirrored(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a, b.wrapping_neg(), c, d.wrapping_neg()])
    }

    /// A real number times its mirror image, which is an integer.
    pub(super) fn real_norm(self) -> i128 {
        (self * self.mirrored()).0[0]
    }

    pub(super) fn over_root_two(self) -> Option<Self> {
        let doubled = (self * Self::ROOT_TWO).0;
        doubled.iter().all(|part| part % 2 == 0).then(|| Self(doubled.map(|part| part / 2)))
    }

    /// The values of the number and of its mirror image.
    pub(super) fn values(self) -> [Complex64; 2] {
        let [a, b, c, d] = self.0.map(|part| part as f64);
        [FRAC_1_SQRT_2, -FRAC_1_SQRT_2].map(|r| Complex64::new(a + r * (b - d), c + r * (b + d)))
    }

    /// A number with about these [`Self::values`].
    pub(super) fn near([own, mirrored]: [Complex64; 2]) -> Self {
        let (even, odd) = ((own + mirrored) / 2.0, (own - mirrored) * (FRAC_1_SQRT_2 / 2.0));
        Self([even.re, odd.im + odd.re, even.im, odd.im - odd.re].map(|part| part.round() as i128))
    }

    /// The quotient and the remainder. A second round makes up for the digits that floats lack.
    pub(super) fn divided(self, divisor: Self) -> (Self, Self) {
        let below = divisor.values();
        (0..2).fold((Self::ZERO, self), |(quotient, rest), _| {
            let above = rest.values();
            let more = Self::near(from_fn(|side| above[side] / below[side]));
            (quotient + more, rest - more * divisor)
        })
    }

    pub(super) fn gcd(mut self, mut other: Self) -> Option<Self> {
        for _ in 0..MOST_DIVISIONS {
            if other == Self::ZERO {
                return Some(self);
            }
            (self, other) = (other, self.divided(other).1);
        }
        None
    }
}
