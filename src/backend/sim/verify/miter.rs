//! One circuit followed by the inverse of the other, which must return every input.

use std::f64::consts::PI;

use num_complex::Complex64;
use rand::RngExt;

use super::Layout;
use super::result::Counterexample;
use crate::backend::sim::bit_string;
use crate::backend::sim::machine::{Caches, Machine};
use crate::backend::sim::plan::{IDLE, touched_qubits};
use crate::backend::sim::sparse::{Keys, set_bit};
use crate::backend::sim::state::{Limits, State};
use crate::circuit::ir::{Angle, BlockRef, Gate, Kind, Qubit};
use crate::support::error::Result;
use crate::support::random::Rng;

/// A circuit on the miter's wires.
struct Side {
    block: BlockRef,
    binding: Vec<Qubit>,
    /// The wire on which each input enters.
    entry: Vec<Qubit>,
}

pub(super) struct Miter {
    sides: [Side; 2],
    /// The side that runs first. The other is unitary.
    forward: usize,
    pub(super) wires: u32,
    /// The first circuit's qubit for each input. Those that neither circuit touches are left out.
    pub(super) inputs: Vec<usize>,
    width: usize,
    bits: u32,
    tolerance: f64,
}

/// What became of a batch of basis states.
pub(super) struct Returned {
    /// For each input: its own amplitude in its output, and the norm of the rest.
    entries: Vec<(Complex64, f64)>,
    /// The work and the amplitudes that the batch took, if it stayed sparse.
    pub(super) effort: Option<(u64, usize)>,
}

/// An input, and the global phase that it was returned with.
pub(super) type Reference = Option<(Vec<bool>, Complex64)>;

impl Miter {
    pub(super) fn new(
        blocks: [&BlockRef; 2],
        layout: &Layout,
        inputs: usize,
        bits: u32,
        tolerance: f64,
    ) -> Self {
        let Layout { initial: starts, r#final: ends } = layout;
        let touched = blocks.map(|block| touched_qubits(block));
        let moved = starts.iter().zip(ends).filter(|(start, end)| start != end);
        let mut used: Vec<Qubit> = (touched[0].iter().map(|&qubit| ends[qubit as usize]))
            .chain(touched[1].iter().copied())
            .chain(moved.flat_map(|(&start, &end)| [start, end]))
            .collect();
        used.sort_unstable();
        used.dedup();
        let wire = |qubit: Qubit| used.binary_search(&qubit).map_or(IDLE, |wire| wire as Qubit);
        let inputs: Vec<usize> = (0..inputs).filter(|&input| wire(starts[input]) != IDLE).collect();
        let side = |block: &BlockRef, binding, entry: &[Qubit]| Side {
            block: block.clone(),
            binding,
            entry: inputs.iter().map(|&input| wire(entry[input])).collect(),
        };
        let sides = [
            side(blocks[0], ends.iter().copied().map(wire).collect(), ends),
            side(blocks[1], (0..blocks[1].width()).map(wire).collect(), starts),
        ];
        let forward = usize::from(blocks[0].tally().is_unitary());
        Self {
            sides,
            forward,
            wires: used.len() as u32,
            inputs,
            width: ends.len(),
            bits,
            tolerance,
        }
    }

    pub(super) fn steps(&self) -> u128 {
        self.sides[0].block.tally().steps.saturating_add(self.sides[1].block.tally().steps)
    }

    pub(super) fn is_unitary(&self) -> bool {
        self.sides[self.forward].block.tally().is_unitary()
    }

    fn run(&self, state: State, rng: &mut Rng) -> Result<State> {
        let (forward, backward) = (&self.sides[self.forward], &self.sides[1 - self.forward]);
        let (mut caches, mut choose) = (Caches::default(), |one| Ok(rng.random::<f64>() < one));
        let mut machine = Machine::new(state, self.bits, &mut caches, &mut choose);
        machine.run_unchecked(&forward.block, &forward.binding, false)?;
        machine.run_unchecked(&backward.block, &backward.binding, true)?;
        Ok(machine.state)
    }

    /// The superposition of `batch` on `side`'s entry, each input tagged with its number.
    fn tagged(&self, side: usize, batch: &[Vec<bool>], limits: Limits) -> Result<State> {
        let tag_bits = batch.len().next_power_of_two().ilog2();
        let mut keys = Keys::zeros((self.wires + tag_bits) as usize, batch.len());
        for (number, input) in batch.iter().enumerate() {
            let tag = (0..tag_bits).map(|place| (self.wires + place, number >> place & 1 == 1));
            for (wire, value) in
                self.sides[side].entry.iter().copied().zip(input.clone()).chain(tag)
            {
                set_bit(keys.get_mut(number), wire as usize, value);
            }
        }
        State::new(self.wires + tag_bits, &keys, limits)
    }

    /// Runs all of `batch` at once. The tags keep the inputs from interfering.
    pub(super) fn run_batch(
        &self,
        batch: &[Vec<bool>],
        limits: Limits,
        rng: &mut Rng,
    ) -> Result<Returned> {
        let mut state = self.run(self.tagged(self.forward, batch, limits)?, rng)?;
        let all: Vec<Qubit> = (0..state.qubits()).collect();
        let (listing, wires) = (state.listing(&all)?, self.wires as usize);
        let mut input_on = vec![None; wires];
        for (input, &wire) in self.sides[1 - self.forward].entry.iter().enumerate() {
            input_on[wire as usize] = Some(input);
        }
        let (mut entries, scale) = (vec![(Complex64::ZERO, 0.0); batch.len()], batch.len() as f64);
        for (at, amplitude) in listing.non_zero() {
            let tag = (wires..all.len())
                .rev()
                .fold(0, |tag, p| 2 * tag + usize::from(listing.bit(at, p)));
            let expected = |wire: usize| input_on[wire].is_some_and(|input| batch[tag][input]);
            if (0..wires).all(|wire| listing.bit(at, wire) == expected(wire)) {
                entries[tag].0 = amplitude * scale.sqrt();
            } else {
                entries[tag].1 += amplitude.norm_sqr() * scale;
            }
        }
        entries.iter_mut().for_each(|entry| entry.1 = f64::sqrt(entry.1));
        Ok(Returned { entries, effort: state.sparse().map(|sparse| (sparse.work, sparse.peak)) })
    }

    /// An input of `batch` that did not come back, or came back with another phase than the
    /// `reference`, which the first batch sets.
    pub(super) fn judge(
        &self,
        batch: &[Vec<bool>],
        returned: &Returned,
        reference: &mut Reference,
        limits: Limits,
    ) -> Option<Counterexample> {
        let entries = || batch.iter().zip(&returned.entries);
        if let Some((input, (kept, lost))) = entries().find(|(_, entry)| entry.1 > self.tolerance) {
            let outputs = self.output(0, input, limits).zip(self.output(1, input, limits));
            return Some(Counterexample::BasisState {
                input: self.text(input),
                distance: lost / lost.hypot(kept.norm()),
                outputs: outputs.map(Into::into),
            });
        }
        // Measurements give each run a phase of its own, and may wipe inputs out.
        if reference.is_none() || !self.is_unitary() {
            let (input, entry) = entries().find(|(_, entry)| entry.0.norm() > 0.5)?;
            *reference = Some((input.clone(), entry.0));
        }
        let (first, phase) = reference.as_ref()?;
        let (input, (own, _)) = entries().find(|(_, e)| (e.0 - phase).norm() > self.tolerance)?;
        let turn = if self.forward == 1 { own / phase } else { (own / phase).conj() };
        Some(Counterexample::Superposition {
            inputs: [self.text(first), self.text(input)],
            relative_phase: ((turn.norm() - 1.0).abs() <= self.tolerance).then(|| turn.arg()),
        })
    }

    fn text(&self, input: &[bool]) -> String {
        let mut bits = vec![false; self.width];
        self.inputs.iter().zip(input).for_each(|(&qubit, &value)| bits[qubit] = value);
        bit_string(&bits)
    }

    /// What one circuit makes of `input`, on its own qubits, if that is one basis state.
    fn output(&self, side: usize, input: &[bool], limits: Limits) -> Option<String> {
        let Side { block, binding, .. } = &self.sides[side];
        let state = self.tagged(side, &[input.to_vec()], limits).ok()?;
        let (mut caches, mut choose) = (Caches::default(), |one| Ok(one > 0.5));
        let mut machine = Machine::new(state, self.bits, &mut caches, &mut choose);
        machine.run_unchecked(block, binding, false).ok()?;
        let all: Vec<Qubit> = (0..self.wires).collect();
        let listing = machine.state.listing(&all).ok()?;
        let mut states = listing.non_zero();
        let (only, _) = states.next().filter(|_| states.next().is_none())?;
        let value = |&wire: &Qubit| wire != IDLE && listing.bit(only, wire as usize);
        Some(bit_string(&binding.iter().map(value).collect::<Vec<_>>()))
    }

    /// Runs a random product state. It overlaps every basis state about equally, so a difference
    /// anywhere moves it.
    pub(super) fn try_product_state(
        &self,
        limits: Limits,
        rng: &mut Rng,
    ) -> Result<Option<Counterexample>> {
        let angles: Vec<[f64; 2]> = (self.inputs.iter())
            .map(|_| [rng.random_range(1.3..1.85), rng.random_range(-PI..PI)])
            .collect();
        let preparation = |side: usize| {
            self.sides[side].entry.iter().zip(&angles).map(|(&wire, &[theta, phi])| {
                Gate::new(Kind::U, &[wire], &[theta, phi, 0.0].map(Angle::from_radians))
            })
        };
        let mut state = State::zero(self.wires, limits)?;
        preparation(self.forward).try_for_each(|gate| state.gate(&gate))?;
        let mut state = self.run(state, rng)?;
        preparation(1 - self.forward).filter_map(Gate::inverse).try_for_each(|g| state.gate(&g))?;
        let all: Vec<Qubit> = (0..self.wires).collect();
        let listing = state.listing(&all)?;
        let moved =
            listing.non_zero().filter(|&(at, _)| (0..all.len()).any(|w| listing.bit(at, w)));
        let distance = moved.map(|(_, amplitude)| amplitude.norm_sqr()).sum::<f64>().sqrt();
        Ok((distance > self.tolerance).then(|| {
            let mut all_angles = vec![[0.0; 2]; self.width];
            self.inputs.iter().zip(&angles).for_each(|(&qubit, &pair)| all_angles[qubit] = pair);
            Counterexample::ProductState { angles: all_angles, distance }
        }))
    }
}
