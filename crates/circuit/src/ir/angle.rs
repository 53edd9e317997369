//! Rotation angles, kept in units of π.

use std::f64::consts::PI;
use std::ops::{Add, Mul, Neg, Sub};

/// An angle in half-turns. Binary fractions of π are exact in this unit, and so are their sums,
/// which makes cancellation and T counts exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Angle(f64);

/// Half-turns below which a difference is taken for rounding noise.
const NOISE: f64 = 1e-12;

impl Angle {
    pub const ZERO: Self = Self(0.0);
    pub const QUARTER_PI: Self = Self(0.25);
    pub const HALF_PI: Self = Self(0.5);
    pub const PI: Self = Self(1.0);

    pub const fn from_half_turns(half_turns: f64) -> Self {
        Self(half_turns)
    }

    pub fn from_radians(radians: f64) -> Self {
        Self(radians / PI)
    }

    pub fn half_turns(self) -> f64 {
        self.0
    }

    pub fn radians(self) -> f64 {
        self.0 * PI
    }

    /// The same angle in (−π, π]. For `rx`, `ry` and `rz` this may change the global phase.
    #[inline]
    pub fn wrapped(self) -> Self {
        if -1.0 < self.0 && self.0 <= 1.0 {
            return self;
        }
        Self(self.0 - 2.0 * ((self.0 - 1.0) / 2.0).ceil())
    }

    /// The angle as 0 to 7 eighths of a turn (multiples of π/4), if it is one.
    #[inline]
    pub fn eighths(self) -> Option<u8> {
        // Casting rounds without a call into the maths library, on which every pass would wait.
        let nearest = (self.0 * 4.0 + 0.5f64.copysign(self.0)) as i64;
        ((self.0 - nearest as f64 / 4.0).abs() < NOISE).then_some(nearest as u8 & 7)
    }

    /// The angle in (−π, π], and exactly a multiple of π/4 if it is within rounding noise of one.
    #[inline]
    pub fn tidied(self) -> Self {
        self.eighths().map_or(self, |eighths| Self::QUARTER_PI * eighths.into()).wrapped()
    }

    /// Whether this is a whole number of turns.
    pub fn is_zero(self) -> bool {
        self.eighths() == Some(0)
    }
}

impl Add for Angle {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Angle {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Neg for Angle {
    type Output = Self;
    fn neg(self) -> Self {
        // Subtracting keeps zero positive, so it never prints as "-0".
        Self(0.0 - self.0)
    }
}

impl Mul<f64> for Angle {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor)
    }
}

/// The shortest form of `value` with digits on both sides of the point, as strict readers demand.
pub(crate) fn decimal(value: f64) -> String {
    let text = format!("{value:?}");
    if text.contains('.') { text } else { text.replace('e', ".0e") }
}
