//! QAOA's circuit: the start, the cost layers and the mixers.

use qgibbs_anneal::bqm::{Bqm, Vartype};
use qgibbs_circuit::ir::{Angle, Builder, Expression, Kind, Op, Program, Qubit};
use qgibbs_support::error::Result;
use qgibbs_support::numbers::upper_median;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::quantum::blocks::dicke;
use crate::quantum::measured;

/// The layer exp(iβ·mixer) exp(−iγ·energy), in radians.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Layer {
    pub(crate) gamma: f64,
    pub(crate) beta: f64,
}

/// The Ising model whose phases a circuit applies.
#[derive(Clone, Debug)]
pub(crate) struct Ansatz {
    pub(super) phases: Bqm,
    /// How many variables are set, if the circuit keeps that fixed.
    pub(super) ones: Option<usize>,
    /// Whether every pair is mixed as it meets in the swap network, which then costs no more CX.
    /// A mixer between fixed neighbours spreads too slowly for a few layers.
    pub(super) mixes_all_pairs: bool,
}

impl Ansatz {
    pub(crate) fn new(model: &Bqm, ones: Option<usize>) -> Result<Self> {
        let (spins, n) = (model.to_vartype(Vartype::Spin), model.variables());
        let (mut fields, mut couplings) = (spins.linear().to_vec(), spins.quadratic().to_vec());
        if ones.is_some() {
            // With the number of ones fixed, whatever all fields or all pairs share is a constant.
            // That removes a k-of-n penalty.
            let field = upper_median(fields.clone()).unwrap_or(0.0);
            fields.iter_mut().for_each(|value| *value -= field);
            if couplings.len() == n * (n - 1) / 2 {
                let shared =
                    upper_median(couplings.iter().map(|&(.., value)| value)).unwrap_or(0.0);
                couplings.iter_mut().for_each(|(.., value)| *value -= shared);
            }
        }
        let is_dense = 4 * couplings.len() >= n * (n - 1);
        Ok(Self {
            mixes_all_pairs: ones.is_some() && is_dense,
            phases: Bqm::new(spins.labels().to_vec(), Vartype::Spin, fields, couplings, 0.0)?,
            ones,
        })
    }

    /// Whether the circuit is a swap network even where none is asked for.
    pub(crate) fn always_swaps(&self) -> bool {
        self.mixes_all_pairs
    }

    /// The scale of β, which shrinks as each qubit is mixed with more others.
    pub(super) fn mixing_unit(&self) -> f64 {
        if self.mixes_all_pairs { 2.0 / self.phases.variables() as f64 } else { 1.0 }
    }

    /// The root mean square of the field on a spin, which sets the scale of γ.
    pub(super) fn scale(&self) -> f64 {
        let fields: f64 = self.phases.linear().iter().map(|h| h * h).sum();
        let pairs: f64 = self.phases.quadratic().iter().map(|(.., j)| 2.0 * j * j).sum();
        Some(((fields + pairs) / self.phases.variables() as f64).sqrt())
            .filter(|&scale| scale > 0.0)
            .unwrap_or(1.0)
    }

    /// Measures variable i into bit i of `sample`. With `swap_network`, every gate is between
    /// neighbours on a line, and each layer reverses the order of the variables on it.
    pub(crate) fn circuit(&self, layers: &[Layer], swap_network: bool) -> Program {
        let known = |radians| Expression::from(Angle::from_radians(radians));
        let angles = layers.iter().map(|layer| [known(layer.gamma), known(layer.beta)]);
        self.circuit_at(&Vec::from_iter(angles), swap_network)
    }

    /// The same with the parameters `beta_1`, `beta_2`, …, `gamma_1`, `gamma_2`, …, an order that
    /// Qiskit's sorting by name keeps.
    pub(crate) fn open_circuit(&self, layers: u32, swap_network: bool) -> Program {
        let angles = (0..layers).map(|layer| [layers + layer, layer].map(Expression::parameter));
        let digits = layers.to_string().len();
        let names = ["beta", "gamma"]
            .into_iter()
            .flat_map(|stem| (1..=layers).map(move |layer| format!("{stem}_{layer:0digits$}")));
        Program {
            parameters: names.collect(),
            ..self.circuit_at(&Vec::from_iter(angles), swap_network)
        }
    }

    /// Each layer is its γ and its β.
    fn circuit_at(&self, layers: &[[Expression; 2]], swap_network: bool) -> Program {
        let mut builder = Builder::default();
        // `wires[i]` is the qubit that holds variable i.
        let mut wires = builder.register("q", self.phases.variables());
        match self.ones {
            Some(ones) => dicke::prepare(&mut builder, &wires, ones),
            None => builder.each(Kind::H, &wires),
        }
        // The start is symmetric, so it can stand in the order that ends with variable i on qubit i.
        if (swap_network || self.mixes_all_pairs) && layers.len() % 2 == 1 {
            wires.reverse();
        }
        for [gamma, beta] in layers {
            for (&field, &wire) in self.phases.linear().iter().zip(&wires) {
                turn(&mut builder, Kind::Rz, gamma, -2.0 * field, wire);
            }
            if self.mixes_all_pairs {
                self.meet_by_swapping(&mut wires, |pair, coupling| {
                    couple_mix_and_swap(&mut builder, pair, (gamma, coupling), beta);
                });
            } else {
                self.couple_all(&mut builder, &mut wires, gamma, swap_network);
                self.mix(&mut builder, &wires, beta);
            }
        }
        measured(builder, &[("sample", &wires)])
    }

    fn couple_all(
        &self,
        builder: &mut Builder,
        wires: &mut [Qubit],
        gamma: &Expression,
        swap: bool,
    ) {
        let mut apply = |pair, coupling: f64| couple(builder, pair, (gamma, coupling), swap);
        if swap {
            return self.meet_by_swapping(wires, apply);
        }
        for &(i, j, coupling) in self.phases.quadratic() {
            apply([wires[i as usize], wires[j as usize]], coupling);
        }
    }

    /// In n rounds of swapping alternate neighbours, every pair meets once. `swap` gets the
    /// two qubits and their coupling.
    fn meet_by_swapping(&self, wires: &mut [Qubit], mut swap: impl FnMut([Qubit; 2], f64)) {
        let couplings: FxHashMap<_, _> =
            self.phases.quadratic().iter().map(|&(i, j, value)| ((i, j), value)).collect();
        let mut held: Vec<u32> = (0..wires.len() as u32).collect();
        held.sort_by_key(|&variable| wires[variable as usize]);
        for round in 0..held.len() {
            for left in (round % 2..held.len() - 1).step_by(2) {
                let (a, b) = (held[left], held[left + 1]);
                let coupling = couplings.get(&(a.min(b), a.max(b))).copied().unwrap_or(0.0);
                swap([left as Qubit, left as Qubit + 1], coupling);
                held.swap(left, left + 1);
            }
        }
        wires.reverse();
    }

    /// exp(iβX) on each qubit, or exp(iβ(XX + YY)) along the line, which keeps the number of ones.
    fn mix(&self, builder: &mut Builder, wires: &[Qubit], beta: &Expression) {
        if self.ones.is_none() {
            return wires.iter().for_each(|&wire| turn(builder, Kind::Rx, beta, -2.0, wire));
        }
        for pair in wires.chunks_exact(2).chain(wires[1..].chunks_exact(2)) {
            builder.within(
                |builder| {
                    builder.each(Kind::Sx, pair);
                    builder.cx(pair[0], pair[1]);
                },
                |builder| {
                    turn(builder, Kind::Rx, beta, -2.0, pair[0]);
                    turn(builder, Kind::Rz, beta, -2.0, pair[1]);
                },
            );
        }
    }
}

/// A rotation by `factor` times `angle`, unless that is 0.
fn turn(builder: &mut Builder, kind: Kind, angle: &Expression, factor: f64, qubit: Qubit) {
    let angle = angle.clone() * factor;
    if !angle.as_constant().is_some_and(Angle::is_zero) {
        builder.push(Op::rotation(kind, &[qubit], angle));
    }
}

/// γ and a coupling J.
type Strength<'a> = (&'a Expression, f64);

/// exp(−iγJ·ZZ) in 2 CX, or in 3 with a swap.
fn couple(builder: &mut Builder, [a, b]: [Qubit; 2], (gamma, coupling): Strength, swap: bool) {
    if gamma.clone() * coupling != Expression::default() || swap {
        builder.cx(a, b);
        turn(builder, Kind::Rz, gamma, 2.0 * coupling, b);
        if swap {
            builder.cx(b, a);
        }
        builder.cx(a, b);
    }
}

/// exp(−iγJ·ZZ + iβ(XX + YY)) and a swap, in 3 CX.
fn couple_mix_and_swap(
    builder: &mut Builder,
    [a, b]: [Qubit; 2],
    (gamma, coupling): Strength,
    beta: &Expression,
) {
    builder.rotate(Kind::Rz, -Angle::HALF_PI, b);
    builder.cx(b, a);
    turn(builder, Kind::Rz, gamma, 2.0 * coupling, a);
    turn(builder, Kind::Ry, beta, 2.0, b);
    builder.cx(a, b);
    turn(builder, Kind::Ry, beta, -2.0, b);
    builder.cx(b, a);
    builder.rotate(Kind::Rz, Angle::HALF_PI, a);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_anneal::bqm::Label;
    use qgibbs_circuit::ir::Role;
    use qgibbs_circuit::ir::model::{gates_of, same_up_to_phase, unitary};
    use qgibbs_simulate as sim;
    use qgibbs_testing::cases;

    use super::*;

    proptest! {
        #![proptest_config(cases(24))]

        #[test]
        fn three_cx_do_what_coupling_mixing_and_swapping_do(strength in -2.0..2.0f64, beta in -2.0..2.0f64) {
            let model = Bqm::new(Label::range(2), Vartype::Spin, vec![0.0; 2], Vec::new(), 0.0).unwrap();
            let (mut apart, mut together) = (Builder::default(), Builder::default());
            let wires = apart.register("q", 2);
            let [gamma, beta] = [1.0, beta].map(|angle| Expression::from(Angle::from_radians(angle)));
            let strength = (&gamma, strength);
            couple(&mut apart, [0, 1], strength, true);
            Ansatz::new(&model, Some(1)).unwrap().mix(&mut apart, &wires, &beta);
            together.register("q", 2);
            couple_mix_and_swap(&mut together, [0, 1], strength, &beta);
            let [apart, together] = [apart, together].map(|built| unitary(2, &gates_of(&built.finish("pair", Role::Plain))));
            prop_assert!(same_up_to_phase(&apart, &together));
        }

        #[test]
        fn the_swap_network_measures_the_same_and_keeps_k(
            n in 1..7u32,
            biases in prop::collection::vec(-2.0..2.0f64, 49),
            angles in prop::collection::vec((0.0..1.0f64, 0.0..1.0f64), 1..4),
            ones in prop::option::of(0..7usize),
            reach in 1..7u32,
        ) {
            let pairs = (0..n).flat_map(|i| (i.saturating_sub(reach)..i).map(move |j| (j, i))).zip(&biases[7..]).map(|((i, j), &b)| (i, j, b));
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
