//! Angles as text that reads back to the same bits.

use std::fmt::{self, Display};

use crate::ir::{Angle, decimal};

/// The most bytes that an angle prints as.
pub(super) const LONGEST: usize = 31;
const LARGEST_NUMERATOR: f64 = (1 << 20) as f64;
/// For fractions that are not binary ones.
const LARGEST_DENOMINATOR: f64 = 1000.0;

impl Angle {
    /// The numerator and denominator of the angle as a fraction of π, if it is a simple one.
    pub(crate) fn as_fraction(self) -> Option<(i64, u64)> {
        let turns = self.half_turns();
        if turns == 0.0 {
            return Some((0, 1));
        }
        let bits = turns.abs().to_bits();
        let binary_places = 1075 - (bits >> 52) as i64 - i64::from(bits.trailing_zeros().min(52));
        let binary = (binary_places < 53).then(|| (1u64 << binary_places.max(0)) as f64);
        binary.into_iter().chain(convergent_denominators(turns.abs())).find_map(|denominator| {
            let numerator = (turns * denominator).round();
            (numerator.abs() <= LARGEST_NUMERATOR && numerator / denominator == turns)
                .then_some((numerator as i64, denominator as u64))
        })
    }
}

/// The small denominators of the continued fraction of `value`.
fn convergent_denominators(value: f64) -> impl Iterator<Item = f64> {
    std::iter::successors(Some((value, 0.0, 1.0)), |&(rest, before, last): &(f64, f64, f64)| {
        let rest = rest.fract().recip();
        Some((rest, last, rest.floor() * last + before))
    })
    .map(|(_, _, denominator)| denominator)
    .take_while(|&denominator| denominator <= LARGEST_DENOMINATOR)
}

/// Displays an angle as an OpenQASM expression.
pub(super) struct Literal(pub(super) Angle);

impl Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some((numerator, denominator)) = self.0.as_fraction() {
            match numerator {
                0 => out.write_str("0")?,
                1 => out.write_str("pi")?,
                -1 => out.write_str("-pi")?,
                _ => write!(out, "{numerator}*pi")?,
            }
            return if denominator == 1 { Ok(()) } else { write!(out, "/{denominator}") };
        }
        let radians = self.0.radians();
        let shortest = [radians, radians.next_down(), radians.next_up()]
            .into_iter()
            .filter(|&radians| Angle::from_radians(radians) == self.0)
            .map(decimal)
            .min_by_key(String::len);
        match shortest {
            Some(text) => out.write_str(&text),
            // Dividing by π skips some floats, so no number of radians gives this angle.
            None => write!(out, "{}*pi", decimal(self.0.half_turns())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_print_as_people_write_them() {
        let fractions = [0.0, 1.0, -0.75, 1.0 / 3.0, -7.0 / 12.0, 4.0, 0.5f64.powi(40)];
        let angles = fractions.map(Angle::from_half_turns).into_iter();
        let angles = angles.chain([0.1, -2.5, 7e-8, 1e21].map(Angle::from_radians));
        let printed: Vec<String> = angles.map(|angle| Literal(angle).to_string()).collect();
        insta::assert_snapshot!(
            printed.join(" "),
            @"0 pi -3*pi/4 pi/3 -7*pi/12 4*pi pi/1099511627776 0.1 -2.5 7.0e-8 1.0e21"
        );
    }
}
