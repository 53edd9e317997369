//! Even polynomials and the phase factors that make a quantum signal processing sequence of them.
//!
//! With W = exp(i·X·arccos y), the sequence is e^(iφ₀Z)·W·e^(iφ₁Z)·…·W·e^(iφ_d Z). Its phases are
//! symmetric, and the imaginary part of its top left entry is the polynomial. To first order that
//! part's Chebyshev coefficients are twice the phases, which gives the fixed-point iteration of
//! Dong, Lin, Ni and Wang: add half of each coefficient's error to its phase.

use std::f64::consts::PI;
use std::sync::{Arc, LazyLock, Mutex};

use qgibbs_support::error::{Error, Result};
use qgibbs_support::parallel;
use rustc_hash::FxHashMap;

use super::bump;

/// Points that are worked on together, in vector registers and the first cache.
const LANES: usize = 64;
type Lanes = [f64; LANES];
const MOST_ITERATIONS: usize = 400;
/// Bounds the memory of the cache, at 24 bytes for two degrees.
const MOST_CACHED: usize = 1024;

/// The polynomial that meets `bump::height(beta·y)` at the Chebyshev nodes.
#[derive(Debug)]
pub(super) struct Polynomial {
    /// Of T₀, T₂, T₄ and so on.
    coefficients: Vec<f64>,
    /// One more than the degree.
    pub(super) phases: Vec<f64>,
}

impl Polynomial {
    /// Games ask for the same few polynomials again and again, so they are kept.
    pub(super) fn cached(beta: f64, degree: u64) -> Result<Arc<Self>> {
        type Cache = FxHashMap<(u64, u64), Arc<Polynomial>>;
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let cache = || CACHE.lock().expect("nothing panics while holding it");
        let key = (beta.to_bits(), degree);
        if let Some(found) = cache().get(&key) {
            return Ok(found.clone());
        }
        let solved = Arc::new(Self::solve(beta, degree as usize)?);
        let mut cache = cache();
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        cache.insert(key, solved.clone());
        Ok(solved)
    }

    fn solve(beta: f64, degree: usize) -> Result<Self> {
        let terms = degree / 2 + 1;
        let groups: Vec<Nodes> =
            (0..terms).step_by(LANES).map(|first| Nodes::new(first, terms, beta)).collect();
        // Rounding errors grow with the length of the product.
        let goal = 1e-14 + 4e-16 * degree as f64;
        // Phases are listed from the middle outwards, as the coefficients that they set are.
        let (mut half, mut coefficients) = (vec![0.0; terms], None);
        for _ in 0..MOST_ITERATIONS {
            let shares = parallel::map(&groups, |nodes| error_terms(nodes, &half));
            let error = |k: usize| shares.iter().map(|share| share[k]).sum::<f64>() / terms as f64;
            let errors: Vec<f64> = (0..terms).map(error).collect();
            // Phases of 0 give the polynomial 0, so the first error is the whole.
            let whole = || (0..terms).map(|k| errors[k] * if k == 0 { 1.0 } else { 2.0 }).collect();
            let coefficients: &Vec<f64> = coefficients.get_or_insert_with(whole);
            if errors.iter().map(|error| error.abs()).sum::<f64>() < goal {
                let phases = half[1..].iter().rev().chain(&half).copied().collect();
                return Ok(Self { coefficients: coefficients.clone(), phases });
            }
            half.iter_mut().zip(errors).for_each(|(phase, error)| *phase += error);
        }
        Err(Error::internal(format!("the phase factors of degree {degree} did not converge")))
    }

    /// The polynomial at each of `points`.
    pub(super) fn values(&self, points: &[f64]) -> Vec<f64> {
        let group = |points: &[f64]| {
            let lanes = std::array::from_fn(|lane| points.get(lane).copied().unwrap_or(0.0));
            clenshaw(&self.coefficients, &lanes).into_iter().take(points.len())
        };
        points.chunks(LANES).flat_map(group).collect()
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn clenshaw(coefficients: &[f64], points: &Lanes) -> Lanes {
    let doubled = points.map(|y| 2.0 * y * y - 1.0);
    let (mut last, mut before) = ([0.0; LANES], [0.0; LANES]);
    for coefficient in coefficients.iter().rev() {
        for lane in 0..LANES {
            let next = coefficient + 2.0 * doubled[lane] * last[lane] - before[lane];
            (last[lane], before[lane]) = (next, last[lane]);
        }
    }
    std::array::from_fn(|lane| last[lane] - doubled[lane] * before[lane])
}

/// Some of the positive Chebyshev nodes y = cos θ.
struct Nodes {
    cos: Lanes,
    sin: Lanes,
    target: Lanes,
    /// The lanes in use.
    count: usize,
}

impl Nodes {
    fn new(first: usize, terms: usize, beta: f64) -> Self {
        let angles: Lanes =
            std::array::from_fn(|lane| PI * ((first + lane) as f64 + 0.5) / (2 * terms) as f64);
        let cos = angles.map(f64::cos);
        let target = cos.map(|y| bump::height(beta * y));
        Self { cos, sin: angles.map(f64::sin), target, count: LANES.min(terms - first) }
    }
}

/// For each k, the sum over `nodes` of (target − sequence)·cos 2kθ.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn error_terms(nodes: &Nodes, half: &[f64]) -> Vec<f64> {
    let Nodes { cos, sin, target, count } = nodes;
    // (a, b) is the top row of the product's first half, whose transpose is the second.
    let [mut a_re, mut a_im, mut b_re, mut b_im] = [1.0, 0.0, 0.0, 0.0].map(|part| [part; LANES]);
    for phase in half[1..].iter().rev() {
        let (s, c) = phase.sin_cos();
        for lane in 0..LANES {
            let a = (a_re[lane] * c - a_im[lane] * s, a_im[lane] * c + a_re[lane] * s);
            let b = (b_re[lane] * c + b_im[lane] * s, b_im[lane] * c - b_re[lane] * s);
            a_re[lane] = a.0 * cos[lane] - b.1 * sin[lane];
            a_im[lane] = a.1 * cos[lane] + b.0 * sin[lane];
            b_re[lane] = b.0 * cos[lane] - a.1 * sin[lane];
            b_im[lane] = b.1 * cos[lane] + a.0 * sin[lane];
        }
    }
    let (s, c) = half[0].sin_cos();
    let (mut re, mut im) = ([0.0; LANES], [0.0; LANES]);
    for lane in 0..*count {
        let (a, b) = ((a_re[lane], a_im[lane]), (b_re[lane], b_im[lane]));
        let squares = a.0 * a.0 - a.1 * a.1 - b.0 * b.0 + b.1 * b.1;
        re[lane] = target[lane] - 2.0 * (a.0 * a.1 + b.0 * b.1) * c - squares * s;
    }
    // Turning each error by 2θ a step leaves error·cos 2kθ as its real part.
    let turn_cos: Lanes = std::array::from_fn(|lane| 1.0 - 2.0 * sin[lane] * sin[lane]);
    let turn_sin: Lanes = std::array::from_fn(|lane| 2.0 * sin[lane] * cos[lane]);
    let mut sums = Vec::with_capacity(half.len());
    for _ in half {
        let mut partial = [0.0; 8];
        for eight in re.as_chunks::<8>().0 {
            partial = std::array::from_fn(|lane| partial[lane] + eight[lane]);
        }
        sums.push(partial.iter().sum());
        for lane in 0..LANES {
            (re[lane], im[lane]) = (
                re[lane] * turn_cos[lane] - im[lane] * turn_sin[lane],
                im[lane] * turn_cos[lane] + re[lane] * turn_sin[lane],
            );
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use nalgebra::Matrix2;
    use num_complex::Complex64;
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;

    fn multiplied_out(phases: &[f64], y: f64) -> f64 {
        let (zero, off) = (Complex64::ZERO, Complex64::I * (1.0 - y * y).sqrt());
        let signal = Matrix2::new(y.into(), off, off, y.into());
        let turn =
            |&phase: &f64| Matrix2::new(Complex64::cis(phase), zero, zero, Complex64::cis(-phase));
        phases.iter().map(turn).reduce(|product, turn| product * signal * turn).unwrap()[(0, 0)].im
    }

    /// The degree, after checking the sequence against the polynomial and that against the bump.
    fn check(beta: f64, tolerance: f64, chance: f64) -> u64 {
        let degree = bump::degree(beta, tolerance, chance);
        let polynomial = Polynomial::solve(beta, degree as usize).unwrap();
        assert_eq!(polynomial.phases.len() as u64, degree + 1);
        // Cubes crowd the points near 0, where the bump is.
        let points: Vec<f64> = (-40..=40).map(|point| (f64::from(point) / 40.0).powi(3)).collect();
        for (&y, value) in points.iter().zip(polynomial.values(&points)) {
            assert!((multiplied_out(&polynomial.phases, y) - value).abs() < 1e-10, "at {y}");
            let error = (value - bump::height(beta * y)).abs();
            assert!(error <= tolerance / 2.0 * chance.sqrt(), "{error} at {y}");
        }
        degree
    }

    #[test]
    fn phases_are_found_past_degree_one_thousand() {
        assert!(check(400.0, 0.01, 1e-3) > 1000);
    }

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn the_degree_is_enough(size in -2.0..4.0f64, digits in 0.1..9.0f64, nats in 0.2..10.0f64) {
            check(size.exp(), 10f64.powf(-digits), (-nats).exp());
        }
    }
}
