//! Solves t†t = ξ in Z[ω], wherever the norm of ξ is easy to factor.

use super::ring::Cyclotomic;

/// Below this, a number times a digit of 26 bits leaves room for a sum.
const LARGEST_NORM: u128 = 1 << 100;
const DIGIT_BITS: u32 = 26;

/// Pollard's method finds factors up to about the square of this. Trying the next candidate is
/// quicker than looking further.
const RHO_STEPS: usize = 2048;

/// Half of all numbers are not squares modulo a prime, so one of this many is.
const SMALL_NUMBERS: u128 = 64;

/// `None` if there is no such t, or it is hard to find. `xi` is real.
pub(super) fn solve(xi: Cyclotomic) -> Option<Cyclotomic> {
    if xi == Cyclotomic::ZERO {
        return Some(xi);
    }
    let (mut root, mut rest) = (Cyclotomic::ONE, xi);
    loop {
        let norm = u128::try_from(rest.real_norm()).ok()?;
        (rest.0[0] > 0 && (1..LARGEST_NORM).contains(&norm)).then_some(())?;
        // Units bring the rest and its mirror image to one size, which floats need.
        for sign in [1, -1] {
            let (unit, inverse) = (Cyclotomic::real(sign, 1), Cyclotomic::real(-sign, 1));
            while (1..rest.0[0]).contains(&(rest * inverse * inverse).0[0]) {
                (root, rest) = (root * unit, rest * inverse * inverse);
            }
        }
        if norm == 1 {
            return (root * root.conj() == xi).then_some(root);
        }
        let factor = rest.gcd(factor_of(prime_factor(norm)?)?)?;
        let (quotient, remainder) = rest.divided(factor * factor.conj());
        (remainder == Cyclotomic::ZERO && quotient.real_norm() < norm as i128).then_some(())?;
        (root, rest) = (root * factor, quotient);
    }
}

/// A number whose product with its conjugate is `prime`, up to a unit, or else `prime` itself.
fn factor_of(prime: u128) -> Option<Cyclotomic> {
    let whole = |number: u128| Cyclotomic::real(number as i128, 0);
    let multiple = match prime % 8 {
        2 => Cyclotomic::ONE + Cyclotomic::OMEGA,
        7 => Cyclotomic::ZERO,
        3 => whole(power(prime - 2, (prime + 1) / 4, prime)) + Cyclotomic::I * Cyclotomic::ROOT_TWO,
        _ => {
            let mut roots = (2..SMALL_NUMBERS).map(|base| power(base, prime / 4, prime));
            whole(roots.find(|&root| product(root, root, prime) == prime - 1)?) + Cyclotomic::I
        }
    };
    whole(prime).gcd(multiple)
}

fn product(a: u128, b: u128, modulus: u128) -> u128 {
    let by_digits = || {
        let digits = (0..4).rev().map(|place| (b >> (place * DIGIT_BITS)) % (1 << DIGIT_BITS));
        digits.fold(0, |sum, digit| ((sum << DIGIT_BITS) + a * digit) % modulus)
    };
    a.checked_mul(b).map_or_else(by_digits, |product| product % modulus)
}

fn power(base: u128, exponent: u128, modulus: u128) -> u128 {
    (0..u128::BITS - exponent.leading_zeros()).rev().fold(1, |so_far, bit| {
        let square = product(so_far, so_far, modulus);
        if exponent >> bit & 1 == 1 { product(square, base, modulus) } else { square }
    })
}

/// A factor that passes Fermat's test. A false prime only loses a solution.
fn prime_factor(number: u128) -> Option<u128> {
    if let Some(small) = (2..SMALL_NUMBERS).find(|&small| number.is_multiple_of(small)) {
        return Some(small);
    }
    if [2, 3].iter().all(|&base| power(base, number - 1, number) == 1) {
        return Some(number);
    }
    let next = |x: u128| (product(x, x, number) + 1) % number;
    let (mut slow, mut fast) = (2, 2);
    let factor = (0..RHO_STEPS).find_map(|_| {
        (slow, fast) = (next(slow), next(next(fast)));
        let (mut a, mut b) = (number, slow.abs_diff(fast));
        while b != 0 {
            (a, b) = (b, a % b);
        }
        (a > 1).then_some(a)
    })?;
    (factor < number).then(|| prime_factor(factor))?
}
