//! The Gibbs weight of a score that passes the bar, by its excess over the bar.
//!
//! The weight rises exponentially to 1 at a ceiling 2^k above the bar, and stays there. It factors
//! over the bits of the excess, so a few bits go to each flag. A flag at 1 rejects.

use std::ops::Range;

use qgibbs_circuit::ir::{Angle, Builder, Qubit};

use crate::quantum::blocks::multiplexor;

/// How much more weight a score has at the ceiling than at the bar. A sharper ramp needs fewer
/// samples, but rejects so many more that the bill rises.
pub(super) const NATS: f64 = 2.0;
const MOST_BITS_A_FLAG: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Ramp {
    /// k.
    top: usize,
    /// Each flag's bits of the excess, and for each of their values the chance that it stays 0.
    groups: Vec<(Range<usize>, Vec<f64>)>,
}

impl Ramp {
    /// With no `top` bits, the weight is always 1.
    pub(super) fn new(top: usize, tolerance: f64) -> Self {
        let step = NATS / (top as f64).exp2();
        // Weights off by a factor within e^x move a distribution by at most x/4.
        let harmless = |&bits: &usize| step * ((bits as f64).exp2() - 1.0) / 4.0 <= tolerance;
        let dropped = (0..=top).rev().find(harmless).unwrap_or(0);
        let flags = (top - dropped).div_ceil(MOST_BITS_A_FLAG);
        let boundary = |flag: usize| dropped + (top - dropped) * flag / flags;
        let group = |flag: usize| {
            let bits = boundary(flag)..boundary(flag + 1);
            let chance = |short: u32| (-step * (bits.start as f64).exp2() * f64::from(short)).exp();
            let chances = (0..1 << bits.len()).rev().map(chance).collect();
            (bits, chances)
        };
        Self { top, groups: (0..flags).map(group).collect() }
    }

    pub(super) fn top(&self) -> usize {
        self.top
    }

    pub(super) fn flags(&self) -> usize {
        self.groups.len()
    }

    /// The chance that every flag stays 0.
    pub(super) fn chance(&self, excess: u64) -> f64 {
        let factor = |(bits, chances): &(Range<usize>, Vec<f64>)| {
            chances[(excess >> bits.start) as usize % chances.len()]
        };
        if excess >> self.top > 0 { 1.0 } else { self.groups.iter().map(factor).product() }
    }

    /// Rotates `flags` from 0 where `under` is 1, as it is between the bar and the ceiling.
    pub(super) fn rotate(
        &self,
        builder: &mut Builder,
        excess: &[Qubit],
        under: &[Qubit],
        flags: &[Qubit],
    ) {
        for ((bits, chances), &flag) in self.groups.iter().zip(flags) {
            let angle = |chance: &f64| Angle::from_radians(2.0 * chance.sqrt().acos());
            let mut angles = vec![Angle::ZERO; chances.len()];
            angles.extend(chances.iter().map(angle));
            multiplexor::load(builder, &[&excess[bits.clone()], under].concat(), &angles, flag);
        }
    }
}
