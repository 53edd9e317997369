//! Turns a score into flags that are all 1 with its Gibbs weight.
//!
//! An exponential factors over the bits of its argument, so a few bits go to each flag, and the
//! gates grow with the number of bits, not with their 2ⁿ values. Bits too fine to matter are dropped.

use std::ops::Range;

use qgibbs_circuit::ir::{Angle, BlockRef, Builder, Kind, Qubit, Role};

use crate::quantum::blocks::lookup::{self, Table};
use crate::quantum::blocks::{comparator, controlled, multiplexor};
use crate::quantum::metric::Metric;
use crate::quantum::settings::Settings;

/// The most controls of a flag. Its 2ⁿ CX are weighed against the 12 that one more flag adds.
const WINDOW_CONTROLS: usize = 6;
const RAMP_CONTROLS: usize = 5;
/// For T gates: two controls take as few rotations a bit as one does, and half the flags.
const CONTROLS_FOR_T: usize = 2;
/// The share of a window's tolerance that goes to dropping fine bits; the rest goes to the far tail.
const ROUNDING_SHARE: f64 = 0.9;
/// How far, in nats, a tracked ceiling may be above the maximum with the tail still in tolerance.
const CEILING_HEADROOM: f64 = 4.0;
/// How much more weight a ramp gives at its ceiling than at its foot. A sharper one needs fewer
/// samples, but rejects so many more that the gate count rises.
pub(crate) const RAMP_NATS: f64 = 2.0;
/// Each coin doubles the state that the simulator holds. These serve the default tolerance.
const MOST_COINS: usize = 9;
/// On fewer qubits, coins would crowd out the sum.
const LEAST_QUBITS_FOR_COINS: usize = 128;

/// exp(−step·value) for a value below 2^`top`, as a factor for each group of its bits.
#[derive(Clone, Debug)]
struct Decay {
    top: usize,
    groups: Vec<(Range<usize>, Vec<f64>)>,
}

impl Decay {
    /// A group has at most `controls` bits, and the last leaves room for `guards` among them.
    fn new(step: f64, top: usize, tolerance: f64, controls: usize, guards: usize) -> Self {
        let nats = |bits: usize| step * (bits as f64).exp2();
        // Weights off by a factor within e^x move a distribution by at most x/4.
        let harmless = |&bits: &usize| (nats(bits) - step) / 4.0 <= tolerance;
        let dropped = (0..=top).rev().find(harmless).unwrap_or(0);
        let read = top - dropped + guards;
        let count = read.div_ceil(controls);
        let boundary = |group: usize| (dropped + read * group / count).min(top);
        let group = |group: usize| {
            let bits = boundary(group)..boundary(group + 1);
            let factor = |value: u32| (-nats(bits.start) * f64::from(value)).exp();
            let factors = (0..1 << bits.len()).map(factor).collect();
            (bits, factors)
        };
        Self { top, groups: (0..count).map(group).collect() }
    }

    /// The product of the first `groups` factors.
    #[inline]
    fn at(&self, value: i64, groups: usize) -> f64 {
        let factor = |(bits, factors): &(Range<usize>, Vec<f64>)| {
            factors[(value >> bits.start) as usize & (factors.len() - 1)]
        };
        self.groups[..groups].iter().map(factor).product()
    }
}

/// Takes `flag` from 0 to 1 with the chance that `controls` select.
fn rotate(builder: &mut Builder, controls: &[Qubit], chances: &[f64], flag: Qubit) {
    let angle = |chance: &f64| Angle::from_radians(2.0 * chance.sqrt().asin());
    multiplexor::load(builder, controls, &chances.iter().map(angle).collect::<Vec<_>>(), flag);
}

/// The weight exp(−step·d) of a deficit d = ceiling − score, and exactly 0 far below the ceiling.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    width: usize,
    /// Whether the deficit's top bit is a sign. A negative deficit leaves the last flag at 1.
    signed: bool,
    decay: Decay,
}

impl Window {
    /// The precision follows from the tolerance and the number of outcomes, never from a score.
    pub(crate) fn new(
        width: usize,
        signed: bool,
        step: f64,
        outcomes: usize,
        settings: &Settings,
    ) -> Self {
        let (magnitude, tolerance) = (width - usize::from(signed), settings.tolerance);
        let headroom = if signed { CEILING_HEADROOM } else { 0.0 };
        let tail = (outcomes as f64 / ((1.0 - ROUNDING_SHARE) * tolerance)).ln() + headroom;
        let top =
            (0..magnitude).find(|&bits| step * (bits as f64).exp2() >= tail).unwrap_or(magnitude);
        let guards = usize::from(top < magnitude) + usize::from(signed);
        let controls = match settings.metric {
            Metric::TwoQubitGates => WINDOW_CONTROLS,
            Metric::TGates => CONTROLS_FOR_T,
        };
        Self {
            width,
            signed,
            decay: Decay::new(step, top, ROUNDING_SHARE * tolerance, controls, guards),
        }
    }

    pub(crate) fn flags(&self) -> usize {
        self.decay.groups.len()
    }

    /// The size of the `near` register: 1 if deficits can lie past the window, else 0.
    pub(crate) fn near_qubits(&self) -> usize {
        usize::from(self.decay.top < self.width - usize::from(self.signed))
    }

    /// The block on (deficit, near) that sets `near` where the deficit is within the window.
    pub(crate) fn test(&self) -> BlockRef {
        let mut builder = Builder::default();
        let beyond = builder.register("deficit", self.width).split_off(self.decay.top);
        if let [near] = builder.register("near", self.near_qubits())[..] {
            builder.within(
                |builder| builder.each(Kind::X, &beyond),
                |builder| controlled::set_if_all(builder, &beyond, near),
            );
        }
        builder.finish("test_window", Role::Plain)
    }

    /// The block on (deficit, near, flags) that sets all flags with `scale` times the weight.
    pub(crate) fn block(&self, scale: f64) -> BlockRef {
        let mut builder = Builder::default();
        let deficit = builder.register("deficit", self.width);
        let near = builder.register("near", self.near_qubits());
        let flags = builder.register("flags", self.flags());
        for ((bits, factors), &flag) in self.decay.groups.iter().zip(&flags) {
            let (mut controls, mut chances) = (deficit[bits.clone()].to_vec(), factors.clone());
            if Some(&flag) == flags.last() {
                chances.iter_mut().for_each(|chance| *chance *= scale);
                controls.extend(&near);
                chances = [vec![0.0; chances.len() * near.len()], chances].concat();
                if self.signed {
                    controls.push(deficit[self.width - 1]);
                    chances.resize(2 * chances.len(), 1.0);
                }
            }
            rotate(&mut builder, &controls, &chances, flag);
        }
        builder.finish("rotate_flags", Role::Plain)
    }

    #[inline]
    pub(crate) fn chance(&self, deficit: i64) -> f64 {
        if deficit >> self.decay.top > 0 {
            return 0.0;
        }
        self.decay.at(deficit, self.flags() - usize::from(deficit < 0))
    }
}

/// The weight of a score by its excess over a threshold. It rises exponentially to 1 at an excess
/// of 2^`top`, and stays there.
#[derive(Clone, Debug)]
pub(crate) struct Ramp {
    /// Of the excess's complement.
    decay: Decay,
    /// If above 0, nothing is rotated. This many qubits in an even superposition are compared with
    /// a number that is looked up, which leaves the share that passes as an amplitude.
    coins: usize,
}

impl Ramp {
    pub(crate) fn new(top: usize, settings: &Settings) -> Self {
        let (step, tolerance) = (RAMP_NATS / (top as f64).exp2(), settings.tolerance);
        // One control of each flag is `under`.
        let controls = match settings.metric {
            Metric::TwoQubitGates => RAMP_CONTROLS - 1,
            Metric::TGates => CONTROLS_FOR_T,
        };
        let rotated = || Self { decay: Decay::new(step, top, tolerance, controls, 0), coins: 0 };
        if !Self::tosses_coins(settings) {
            return rotated();
        }
        // Half of the tolerance goes to the bits that are dropped, and half to rounding amplitudes.
        let mut decay = Decay::new(step, top, tolerance / 2.0, top.max(1), 0);
        let [(_, factors)] = &mut decay.groups[..] else { return Self { decay, coins: 0 } };
        let rounded = |factor: f64, coins: usize| {
            let sides = (coins as f64).exp2();
            ((factor.sqrt() * sides).round() / sides).powi(2)
        };
        let suffice = |&coins: &usize| {
            let errors = factors.iter().map(|&factor| (rounded(factor, coins) / factor).ln());
            let (least, most) = errors.fold((0.0, 0.0), |(l, m), e| (e.min(l), e.max(m)));
            (most - least) / 4.0 <= tolerance / 2.0
        };
        let Some(coins) = (1..=MOST_COINS).find(suffice) else { return rotated() };
        factors.iter_mut().for_each(|factor| *factor = rounded(*factor, coins));
        Self { decay, coins }
    }

    fn tosses_coins(settings: &Settings) -> bool {
        let finest = (-(MOST_COINS as f64)).exp2();
        settings.metric == Metric::TGates
            && settings.qubit_limit() >= LEAST_QUBITS_FOR_COINS
            && settings.tolerance >= finest
    }

    /// The most flags and ancillas of any ramp up to `top`.
    pub(crate) fn most_qubits(top: usize, settings: &Settings) -> (usize, usize) {
        match Self::tosses_coins(settings) {
            true => (MOST_COINS + 1, 2 * MOST_COINS + 1),
            false => (Self::new(top, settings).flags(), 0),
        }
    }

    pub(crate) fn top(&self) -> usize {
        self.decay.top
    }

    pub(crate) fn flags(&self) -> usize {
        self.decay.groups.len() + self.coins
    }

    /// The block on (the `top` bits of the excess, under, flags) that sets all flags with the
    /// weight. `under` is 1 between the threshold and the ceiling, and is absent with the flags.
    pub(crate) fn block(&self) -> BlockRef {
        let mut builder = Builder::default();
        let excess = builder.register("excess", self.top());
        let under = builder.register("under", self.flags().min(1));
        let flags = builder.register("flags", self.flags());
        let coins = &flags[self.decay.groups.len()..];
        for ((bits, factors), &flag) in self.decay.groups.iter().zip(&flags) {
            let controls = [&excess[bits.clone()], &under].concat();
            let mut chances = vec![1.0; factors.len()];
            chances.extend(factors.iter().rev());
            match coins {
                [] => rotate(&mut builder, &controls, &chances, flag),
                _ => toss(&mut builder, &controls, &chances, coins, flag),
            }
        }
        builder.finish("weigh_excess", Role::Plain)
    }

    pub(crate) fn chance(&self, excess: u64) -> f64 {
        if excess >> self.top() > 0 {
            1.0
        } else {
            self.decay.at(!excess as i64, self.decay.groups.len())
        }
    }
}

/// Takes `coins` and `flag` from all 0 to all 1 with the chance that `controls` select, whose root
/// is a multiple of 2^−coins (Sanders, Low, Scherer and Berry's state preparation).
fn toss(builder: &mut Builder, controls: &[Qubit], chances: &[f64], coins: &[Qubit], flag: Qubit) {
    let losing =
        |chance: &f64| ((1.0 - chance.sqrt()) * (coins.len() as f64).exp2()).round() as u64;
    let table = Table::new(&chances.iter().map(losing).collect::<Vec<_>>(), coins.len());
    let lookup = lookup::by_unary_iteration(&table).relabelled("losing_tosses", Role::Plain);
    builder.each(Kind::H, coins);
    builder.with_ancillas(coins.len(), |builder, losing| {
        builder.within(
            |builder| builder.call(&lookup, &[controls, losing]),
            |builder| comparator::less_than(builder, coins, losing, flag),
        );
    });
    builder.each(Kind::H, coins);
    builder.each(Kind::X, &[coins, &[flag]].concat());
}
