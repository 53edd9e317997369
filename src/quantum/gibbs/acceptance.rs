//! Turns a deficit d = ceiling − score into flags that are all 1 with probability exp(−ηd).
//!
//! The exponential factors over the bits of d, so a few bits go to each flag, and the CX count
//! grows with the number of bits, not with their 2ⁿ values. Bits too fine to matter are dropped,
//! and a deficit past the window gets exactly 0.

use std::ops::Range;

use qgibbs_circuit::ir::{Angle, BlockRef, Builder, Kind, Qubit, Role};

use crate::quantum::blocks::{controlled, multiplexor};

const MOST_CONTROLS_A_FLAG: usize = 6;
/// The share of the tolerance that goes to dropping fine bits; the rest goes to the far tail.
const ROUNDING_SHARE: f64 = 0.9;
/// How far, in nats, a tracked ceiling may be above the maximum with the tail still in tolerance.
const CEILING_HEADROOM: f64 = 4.0;

#[derive(Clone, Debug)]
pub(super) struct Acceptance {
    width: usize,
    /// Whether the deficit's top bit is a sign. A negative deficit leaves the last flag at 1.
    signed: bool,
    /// Deficits from 2^top up are past the window.
    top: usize,
    groups: Vec<Group>,
    rotate: BlockRef,
}

/// The deficit bits of one flag, and the chance that it is 1 for each of their values.
#[derive(Clone, Debug)]
struct Group {
    bits: Range<usize>,
    chances: Vec<f64>,
}

impl Acceptance {
    /// The precision follows from the tolerance and the number of outcomes, never from a score.
    pub(super) fn new(
        width: usize,
        signed: bool,
        step: f64,
        outcomes: usize,
        tolerance: f64,
    ) -> Self {
        let magnitude = width - usize::from(signed);
        let headroom = if signed { CEILING_HEADROOM } else { 0.0 };
        let tail = (outcomes as f64 / ((1.0 - ROUNDING_SHARE) * tolerance)).ln() + headroom;
        let nats = |bits: usize| step * (bits as f64).exp2();
        let top = (0..magnitude).find(|&bits| nats(bits) >= tail).unwrap_or(magnitude);
        // Weights off by a factor within e^x move a distribution by at most x/4.
        let harmless = |&bits: &usize| (nats(bits) - step) / 4.0 <= ROUNDING_SHARE * tolerance;
        let dropped = (0..=top).rev().find(harmless).unwrap_or(0);

        let guards = usize::from(top < magnitude) + usize::from(signed);
        let controls = top - dropped + guards;
        let flags = controls.div_ceil(MOST_CONTROLS_A_FLAG).max(1);
        let boundary = |flag: usize| (dropped + controls * flag / flags).min(top);
        let groups: Vec<Group> = (0..flags)
            .map(|flag| {
                let bits = boundary(flag)..boundary(flag + 1);
                let chance = |value: u32| (-nats(bits.start) * f64::from(value)).exp();
                Group { chances: (0..1 << bits.len()).map(chance).collect(), bits }
            })
            .collect();
        let rotate = rotation(&groups, width, top < magnitude, signed);
        Self { width, signed, top, groups, rotate }
    }

    pub(super) fn flags(&self) -> usize {
        self.groups.len()
    }

    /// The size of the `near` register: 1 if deficits can lie past the window, else 0.
    pub(super) fn near_qubits(&self) -> usize {
        usize::from(self.top < self.width - usize::from(self.signed))
    }

    /// Sets `near` where the deficit is within the window.
    pub(super) fn test_window(&self, builder: &mut Builder, deficit: &[Qubit], near: &[Qubit]) {
        if let &[near] = near {
            let beyond = &deficit[self.top..];
            builder.within(
                |builder| builder.each(Kind::X, beyond),
                |builder| controlled::flip_if_all(builder, beyond, near),
            );
        }
    }

    /// The block on (deficit, near, flags) that rotates the flags from 0.
    pub(super) fn rotation(&self) -> &BlockRef {
        &self.rotate
    }

    /// The chance that the circuit leaves every flag at 1.
    #[inline]
    pub(super) fn chance(&self, deficit: i64) -> f64 {
        if deficit >> self.top > 0 {
            return 0.0;
        }
        let read = &self.groups[..self.groups.len() - usize::from(deficit < 0)];
        let factor = |group: &Group| {
            group.chances[(deficit >> group.bits.start) as usize & (group.chances.len() - 1)]
        };
        read.iter().map(factor).product()
    }
}

fn rotation(groups: &[Group], width: usize, windowed: bool, signed: bool) -> BlockRef {
    let mut builder = Builder::default();
    let deficit = builder.register("deficit", width);
    let near = builder.register("near", windowed.into());
    let flags = builder.register("flags", groups.len());
    for (group, &flag) in groups.iter().zip(&flags) {
        let (mut controls, mut chances) =
            (deficit[group.bits.clone()].to_vec(), group.chances.clone());
        if Some(&flag) == flags.last() {
            if windowed {
                controls.extend(&near);
                chances = [vec![0.0; chances.len()], chances].concat();
            }
            if signed {
                controls.push(deficit[width - 1]);
                chances.resize(2 * chances.len(), 1.0);
            }
        }
        let angle = |chance: &f64| Angle::from_radians(2.0 * chance.sqrt().asin());
        multiplexor::load(
            &mut builder,
            &controls,
            &chances.iter().map(angle).collect::<Vec<_>>(),
            flag,
        );
    }
    builder.finish("rotate_flags", Role::Plain)
}
