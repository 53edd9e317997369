//! The tapered phase register of amplitude estimation, and the distribution of its readings.
//!
//! An even superposition would misread by d bins with a chance of about 1/d², and maximum finding
//! would amplify just those errors. Amplitudes of sinᵖ make the chance fall as 1/d^(2p+1).

use std::f64::consts::PI;

use qgibbs_circuit::ir::{Angle, BlockRef, Builder, Role};

use crate::quantum::blocks::multiplexor;

/// A qubit's rotation depends on at most this many higher ones. Registers of up to 9 qubits get
/// exact amplitudes, and larger ones follow the taper in 256 pieces.
const CONTROLS: usize = 8;
/// Readings further than half this many bins from the truth have a chance below 10⁻⁸ in all.
pub(super) const BAND: usize = 32;

pub(super) struct Window {
    pub(super) bits: usize,
    power: usize,
    /// For each qubit, its rotation, on (that qubit, its controls). The highest goes first.
    pub(super) rotations: Vec<BlockRef>,
}

impl Window {
    /// The power grows with the outcomes, so that none of them is likely to be read far off.
    pub(super) fn new(bits: usize, outcomes: usize) -> Self {
        let power = (outcomes.max(2).ilog2() as usize).div_ceil(5) + 1;
        let rotation = |bit: usize| {
            let controls = CONTROLS.min(bits - 1 - bit);
            let (cells, half) = ((1 << controls) as f64, (bit as f64 - bits as f64).exp2());
            let points = 1usize << bit.min(CONTROLS - controls);
            let mass = |start: f64| -> f64 {
                let at = |point: usize| start + half * (point as f64 + 0.5) / points as f64;
                (0..points).map(|point| (PI * at(point)).sin().powi(2 * power as i32)).sum()
            };
            let split = |cell: usize| {
                let middle = (cell as f64 + 0.5) / cells;
                Angle::from_radians(2.0 * mass(middle).sqrt().atan2(mass(middle - half).sqrt()))
            };
            let angles: Vec<Angle> = (0..1 << controls).map(split).collect();
            let mut builder = Builder::default();
            let (target, higher) =
                (builder.register("target", 1), builder.register("higher", controls));
            multiplexor::load(&mut builder, &higher, &angles, target[0]);
            builder.finish(format!("taper_{bit}"), Role::Plain)
        };
        Self { bits, power, rotations: (0..bits).map(rotation).collect() }
    }

    pub(super) fn size(&self) -> i64 {
        1 << self.bits
    }

    /// The first of the bins around `truth`, where bin r is centred on r + ½, and their chances.
    pub(super) fn readings(&self, truth: f64) -> (i64, Vec<f64>) {
        let (size, band) = (self.size() as f64, BAND.min(self.size() as usize));
        let first = truth.floor() as i64 - band as i64 / 2;
        // The taper is a binomial sum of waves half a bin apart, and each gives a Dirichlet kernel.
        let offset = truth - first as f64 - 0.5 + self.power as f64 / 2.0;
        let whole = offset.round();
        let numerator = (PI * (offset - whole)).sin();
        let kernel = |shift: usize| {
            let (distance, nearest) = (offset - shift as f64, whole as i64 - shift as i64);
            let sign = if nearest % 2 == 0 { 1.0 } else { -1.0 };
            if distance == 0.0 { size } else { sign * numerator / (PI * distance / size).sin() }
        };
        let mut chances: Vec<f64> = (0..band + self.power).map(kernel).collect();
        for _ in 0..self.power {
            (1..chances.len()).for_each(|at| chances[at - 1] += chances[at]);
            chances.pop();
        }
        let total: f64 = chances.iter().map(|amplitude| amplitude * amplitude).sum();
        chances.iter_mut().for_each(|amplitude| *amplitude *= *amplitude / total);
        (first, chances)
    }
}
