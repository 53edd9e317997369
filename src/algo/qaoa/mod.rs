//! QAOA for a binary quadratic model. Qubit i at 1 means that variable i is 1 or +1.

mod tune;

use rustc_hash::FxHashMap;

use super::measured;
use crate::blocks::dicke;
use crate::bqm::{Bqm, Vartype};
use crate::error::Result;
use crate::ir::{Angle, Builder, Kind, Program, Qubit};
pub(crate) use tune::{Layer, Outcome, tune};

/// The Ising model whose phases a circuit applies.
#[derive(Clone, Debug)]
pub(crate) struct Ansatz {
    phases: Bqm,
    /// How many variables are set, if the circuit keeps that fixed.
    ones: Option<usize>,
}

impl Ansatz {
    pub(crate) fn new(model: &Bqm, ones: Option<usize>) -> Result<Self> {
        let (spins, n) = (model.to_vartype(Vartype::Spin), model.variables());
        let (mut fields, mut couplings) = (spins.linear().to_vec(), spins.quadratic().to_vec());
        if ones.is_some() {
            // With the number of ones fixed, whatever all fields or all pairs share is a constant.
            // That removes a k-of-n penalty.
            let field = median(fields.clone());
            fields.iter_mut().for_each(|value| *value -= field);
            if couplings.len() == n * (n - 1) / 2 {
                let shared = median(couplings.iter().map(|&(.., value)| value).collect());
                couplings.iter_mut().for_each(|(.., value)| *value -= shared);
            }
        }
        Ok(Self {
            phases: Bqm::new(spins.labels().to_vec(), Vartype::Spin, fields, couplings, 0.0)?,
            ones,
        })
    }

    /// The root mean square of the field on a spin, which sets the scale of γ.
    fn scale(&self) -> f64 {
        let fields: f64 = self.phases.linear().iter().map(|h| h * h).sum();
        let pairs: f64 = self.phases.quadratic().iter().map(|(.., j)| 2.0 * j * j).sum();
        Some(((fields + pairs) / self.phases.variables() as f64).sqrt())
            .filter(|&scale| scale > 0.0)
            .unwrap_or(1.0)
    }

    /// Measures variable i into bit i of `sample`. With `swap_network`, every gate is between
    /// neighbours on a line, and each layer reverses the order of the variables on it.
    pub(crate) fn circuit(&self, layers: &[Layer], swap_network: bool) -> Program {
        let mut builder = Builder::default();
        // `wires[i]` is the qubit that holds variable i.
        let mut wires = builder.register("q", self.phases.variables());
        match self.ones {
            Some(ones) => dicke::prepare(&mut builder, &wires, ones),
            None => builder.each(Kind::H, &wires),
        }
        for &Layer { gamma, beta } in layers {
            for (&field, &wire) in self.phases.linear().iter().zip(&wires) {
                builder.rotate(Kind::Rz, Angle::from_radians(-2.0 * gamma * field), wire);
            }
            if swap_network {
                self.couple_by_swapping(&mut builder, &mut wires, gamma);
            } else {
                for &(i, j, coupling) in self.phases.quadratic() {
                    couple(
                        &mut builder,
                        [wires[i as usize], wires[j as usize]],
                        gamma * coupling,
                        false,
                    );
                }
            }
            self.mix(&mut builder, &wires, Angle::from_radians(-2.0 * beta));
        }
        measured(builder, &[("sample", &wires)])
    }

    /// In n rounds of swapping alternate neighbours, every pair meets once.
    fn couple_by_swapping(&self, builder: &mut Builder, wires: &mut [Qubit], gamma: f64) {
        let couplings: FxHashMap<_, _> =
            self.phases.quadratic().iter().map(|&(i, j, value)| ((i, j), value)).collect();
        let mut held: Vec<u32> = (0..wires.len() as u32).collect();
        held.sort_by_key(|&variable| wires[variable as usize]);
        for round in 0..held.len() {
            for left in (round % 2..held.len() - 1).step_by(2) {
                let (a, b) = (held[left], held[left + 1]);
                let coupling = couplings.get(&(a.min(b), a.max(b))).copied().unwrap_or(0.0);
                couple(builder, [left as Qubit, left as Qubit + 1], gamma * coupling, true);
                held.swap(left, left + 1);
            }
        }
        wires.reverse();
    }

    /// exp(iβX) on each qubit, or exp(iβ(XX + YY)) along the line, which keeps the number of ones.
    fn mix(&self, builder: &mut Builder, wires: &[Qubit], angle: Angle) {
        if self.ones.is_none() {
            return wires.iter().for_each(|&wire| builder.rotate(Kind::Rx, angle, wire));
        }
        for pair in wires.chunks_exact(2).chain(wires[1..].chunks_exact(2)) {
            builder.within(
                |builder| {
                    builder.each(Kind::Sx, pair);
                    builder.cx(pair[0], pair[1]);
                },
                |builder| {
                    builder.rotate(Kind::Rx, angle, pair[0]);
                    builder.rotate(Kind::Rz, angle, pair[1]);
                },
            );
        }
    }
}

/// exp(−i·strength·ZZ) in 2 CX, or in 3 with a swap.
fn couple(builder: &mut Builder, [a, b]: [Qubit; 2], strength: f64, swap: bool) {
    if strength != 0.0 || swap {
        builder.cx(a, b);
        builder.rotate(Kind::Rz, Angle::from_radians(2.0 * strength), b);
        if swap {
            builder.cx(b, a);
        }
        builder.cx(a, b);
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bqm::Label;
    use crate::ir::testing::cases;
    use crate::sim;

    proptest! {
        #![proptest_config(cases(24))]

        #[test]
        fn the_swap_network_measures_the_same_and_keeps_k(
            n in 1..7u32,
            biases in prop::collection::vec(-2.0..2.0f64, 49),
            angles in prop::collection::vec((0.0..1.0f64, 0.0..1.0f64), 1..4),
            ones in prop::option::of(0..7usize),
        ) {
            let pairs = (0..n).flat_map(|i| (0..i).map(move |j| (j, i))).zip(&biases[7..]).map(|((i, j), &b)| (i, j, b));
            let model = Bqm::new(Label::range(n as usize), Vartype::Binary, biases[..n as usize].to_vec(), pairs.collect(), 0.0).unwrap();
            let ones = ones.map(|ones| ones % (n as usize + 1));
            let layers: Vec<Layer> = angles.iter().map(|&(gamma, beta)| Layer { gamma, beta }).collect();
            let ansatz = Ansatz::new(&model, ones).unwrap();
            let [plain, swapped] = [false, true].map(|swap| sim::probabilities(&ansatz.circuit(&layers, swap)).unwrap());
            for (bits, probability) in plain.iter().filter(|(_, probability)| **probability > 1e-9) {
                prop_assert!((swapped[bits] - probability).abs() < 1e-9);
                prop_assert!(ones.is_none_or(|ones| bits.matches('1').count() == ones));
            }
        }
    }
}
