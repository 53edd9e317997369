//! Runs TODD on the groups of commuting T rotations in a list of Pauli rotations.

use std::collections::BTreeMap;

use qgibbs_circuit::ir::Angle;
use qgibbs_support::numbers::ones;
use qgibbs_support::random::{Rng, stream};

use super::todd::{self, Parity};
use crate::opt::flat::Turn;
use crate::opt::frame::Pauli;

/// The shortest list of T gates that does nothing has 15, so fewer than 8 cannot be shortened.
const SMALLEST_GROUP: usize = 8;

/// A turn about a Pauli operator, sign included.
pub(super) type Rotation = (Pauli, Turn);

/// The old rotations equal e^(i·`phase`) times `rotations`.
#[derive(Default)]
pub(super) struct Reduction {
    pub(super) rotations: Vec<Rotation>,
    pub(super) phase: Angle,
    /// Layers of the old rotations and, marked `true`, the identities that merge them into the new.
    pub(super) padded: Vec<(Vec<Rotation>, bool)>,
}

/// The best of the `attempts` that `work` allows; `None` if none saves a T gate.
pub(super) fn reduce(
    rotations: &[Rotation],
    attempts: u64,
    mut work: u64,
    seed: u64,
) -> Option<Reduction> {
    let t_count = |list: &[Rotation]| list.iter().filter(|(_, turn)| is_t(*turn)).count();
    (t_count(rotations) >= SMALLEST_GROUP).then_some(())?;
    let directions = [layers(rotations.iter()), layers(rotations.iter().rev())];
    let found = (0..attempts).map_while(|attempt| {
        let is_backward = attempt % 2 == 1;
        (work > 0).then(|| {
            let layers = &directions[usize::from(is_backward)];
            let mut course = sweep(layers, &mut work, &mut stream(seed, attempt));
            if is_backward {
                course.rotations.reverse();
                course.padded.reverse();
            }
            course
        })
    });
    let best = found.min_by_key(|course| t_count(&course.rotations))?;
    (t_count(&best.rotations) < t_count(rotations)).then_some(best)
}

fn is_t(turn: Turn) -> bool {
    turn.term.is_none() && turn.angle.eighths().is_some_and(|eighths| eighths % 2 == 1)
}

/// Each rotation in the first layer after all those that it anticommutes with.
fn layers<'a>(rotations: impl Iterator<Item = &'a Rotation>) -> Vec<Vec<Rotation>> {
    let mut layers: Vec<Vec<Rotation>> = Vec::new();
    for rotation in rotations {
        let last_block = layers.iter().rposition(|layer| blocks(layer, &rotation.0));
        let place = last_block.map_or(0, |layer| layer + 1);
        layers.resize_with(layers.len().max(place + 1), Vec::new);
        layers[place].push(rotation.clone());
    }
    layers
}

fn blocks(layer: &[Rotation], pauli: &Pauli) -> bool {
    layer.iter().any(|(other, _)| other.anticommutes(pauli))
}

/// Reduces layer after layer, each with the earlier T rotations that can move as far.
fn sweep(layers: &[Vec<Rotation>], work: &mut u64, rng: &mut Rng) -> Reduction {
    let (mut course, mut group) = (Reduction::default(), Vec::<Rotation>::new());
    for layer in layers {
        course.rotations.extend(group.extract_if(.., |(pauli, _)| blocks(layer, pauli)));
        group.extend_from_slice(layer);
        course.padded.push((layer.clone(), false));
        course.rotations.extend(group.extract_if(.., |(_, turn)| !is_t(*turn)));
        let mut waiting = std::mem::take(&mut group);
        while waiting.len() >= SMALLEST_GROUP && *work > 0 {
            let mut polynomial = PhasePolynomial::default();
            let taken = Vec::from_iter(waiting.extract_if(.., |rotation| polynomial.add(rotation)));
            group.extend(polynomial.reduced(&mut course, work, rng).unwrap_or(taken));
        }
        group.append(&mut waiting);
    }
    course.rotations.append(&mut group);
    course
}

/// Commuting T rotations, as eighths of a turn on parities of independent operators.
#[derive(Default)]
struct PhasePolynomial {
    /// Each with a factor that no later one has.
    variables: Vec<((usize, usize), Pauli)>,
    terms: Vec<(Parity, u8)>,
    /// The sum of their angles, whose half is the phase where every variable is 0.
    total: Angle,
}

impl PhasePolynomial {
    /// Takes in a rotation, unless that needs more variables than a parity holds.
    fn add(&mut self, (pauli, turn): &Rotation) -> bool {
        let (mut rest, mut parity) = (pauli.clone(), 0);
        for (index, (pivot, variable)) in self.variables.iter().enumerate() {
            if rest.factors().any(|factor| factor == *pivot) {
                (rest, parity) = (rest.times(variable), parity | 1 << index);
            }
        }
        let pivot = rest.factors().next();
        let turn = match pivot {
            // What is left is the identity, with a sign.
            None => rest.signed(*turn),
            Some(_) if self.variables.len() == Parity::BITS as usize => return false,
            Some(pivot) => {
                parity |= 1 << self.variables.len();
                self.variables.push((pivot, rest));
                *turn
            }
        };
        self.terms.extend(turn.angle.eighths().map(|eighths| (parity, eighths)));
        self.total = self.total + turn.angle;
        true
    }

    /// Fewer T rotations, and the Clifford rotations that make up the difference. The identity and
    /// the phase that go with them are noted in `course`.
    fn reduced(
        mut self,
        course: &mut Reduction,
        work: &mut u64,
        rng: &mut Rng,
    ) -> Option<Vec<Rotation>> {
        let parities: Vec<Parity> = self.terms.iter().map(|term| term.0).collect();
        let fewer =
            Some(todd::reduce(&parities, work, rng)).filter(|new| new.len() < parities.len())?;
        let mut written: Vec<(Parity, u8)> = fewer.into_iter().map(|parity| (parity, 1)).collect();
        self.terms.extend(written.iter().map(|&(parity, _)| (parity, 7)));
        // `terms` now hold what is still to be written. S gates clear its products of two variables,
        // a variable at a time, and then it is linear.
        let count = self.variables.len();
        for a in 0..count {
            let partners =
                (a + 1..count).filter(|b| !self.eighths_on(1 << a | 1 << b).is_multiple_of(4));
            let parity = partners.fold(1 << a, |parity, b| parity | 1 << b);
            if parity != 1 << a {
                written.push((parity, 2));
                self.terms.push((parity, 6));
            }
            written.push((1 << a, self.eighths_on(1 << a)));
        }
        let mut changes: BTreeMap<Parity, u8> = BTreeMap::new();
        let undone =
            self.terms[..parities.len()].iter().map(|&(parity, eighths)| (parity, 8 - eighths));
        for (parity, eighths) in undone.chain(written.iter().copied()) {
            let sum = changes.entry(parity).or_default();
            *sum = (*sum + eighths) % 8;
        }
        course.padded.push((self.rotations(changes), true));
        let new = self.rotations(written);
        let more = new.iter().fold(-self.total, |sum, (_, turn)| sum + turn.angle);
        course.phase = (course.phase + more * 0.5).wrapped();
        Some(new)
    }

    fn rotations(&self, terms: impl IntoIterator<Item = (Parity, u8)>) -> Vec<Rotation> {
        let rotation = |(parity, eighths): (Parity, u8)| {
            let factors = ones(parity).map(|index| self.variables[index].1.clone());
            let pauli = factors.reduce(|product, factor| product.times(&factor))?;
            (eighths > 0).then(|| (pauli, (Angle::QUARTER_PI * eighths.into()).wrapped().into()))
        };
        terms.into_iter().filter_map(rotation).collect()
    }

    /// The sum, modulo 8, of the terms that hold all of `variables`.
    fn eighths_on(&self, variables: Parity) -> u8 {
        let holding = self.terms.iter().filter(|(parity, _)| parity & variables == variables);
        holding.fold(0, |sum, (_, eighths)| (sum + eighths) % 8)
    }
}
