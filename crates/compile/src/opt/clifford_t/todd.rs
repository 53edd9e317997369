//! TODD: fewer parities with the same cubic form (arXiv:1712.01557, arXiv:2407.08695).
//!
//! T gates on two lists of parities differ by a Clifford gate exactly if the sums of p⊗p⊗p over the
//! lists agree modulo 2. Adding `z` to an even number of parities keeps that sum if their squares
//! p⊗p add up to z⊗c + c⊗z for some `c`. Where two parities differ by `z` and just one of them is
//! shifted, they become equal and cancel.

use fixedbitset::FixedBitSet;
use qgibbs_support::numbers::ones;
use qgibbs_support::random::Rng;
use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

/// The variables that a parity adds up, one a bit.
pub(super) type Parity = u64;

/// A linear hash of a symmetric matrix. It has twice the bits of the most hashes that are compared
/// at once, so a false dependence has a chance of 2⁻⁶⁴; the caller checks the result exactly.
type Hash = u128;

/// The shifts with a gain that are compared before the best is taken. More seldom find a better.
const SHIFTS_COMPARED: usize = 8;

/// Parities with the cubic form of `parities`, and no more of them. It stops early once `work`,
/// counted in operations on words, is spent.
pub(super) fn reduce(parities: &[Parity], work: &mut u64, rng: &mut Rng) -> Vec<Parity> {
    let mut parities = without_pairs(parities.to_vec());
    while *work > 0
        && let Some(Shift { by, members, .. }) = best_shift(&parities, work, rng)
    {
        // The zero parity makes the number of members even.
        parities.push(0);
        members.ones().for_each(|member| parities[member] ^= by);
        parities = without_pairs(parities);
    }
    parities
}

/// Two T gates on one parity make a Clifford gate, and one on no variable does nothing.
fn without_pairs(mut parities: Vec<Parity>) -> Vec<Parity> {
    parities.sort_unstable();
    let odd = parities.chunk_by(|a, b| a == b).filter(|run| run.len() % 2 == 1 && run[0] != 0);
    odd.map(|run| run[0]).collect()
}

struct Shift {
    by: Parity,
    /// Positions in the list, where the one past its end stands for the zero parity.
    members: FixedBitSet,
    gain: isize,
}

fn best_shift(parities: &[Parity], work: &mut u64, rng: &mut Rng) -> Option<Shift> {
    let squares = Squares::of(parities, rng);
    let (count, variables) = (parities.len(), squares.variables);
    let cost = count * count * (variables * variables / 128 + 16);
    *work = work.saturating_sub(cost as u64);
    let mut pairs_by_shift: FxHashMap<Parity, Vec<[usize; 2]>> = FxHashMap::default();
    for (i, &first) in parities.iter().enumerate() {
        for (j, &second) in parities.iter().chain(&[0]).enumerate().skip(i + 1) {
            pairs_by_shift.entry(first ^ second).or_default().push([i, j]);
        }
    }
    let mut shifts: Vec<_> = pairs_by_shift.into_iter().collect();
    shifts.shuffle(rng);
    shifts.sort_by_key(|(_, pairs)| std::cmp::Reverse(pairs.len()));
    let gains = shifts.iter().map_while(|(by, pairs)| {
        *work = work.checked_sub((variables * variables) as u64).unwrap_or(0);
        (*work > 0)
            .then(|| best_members(*by, pairs, squares.allowed_sets(*by, pairs[0]), count, rng))
    });
    gains.flatten().take(SHIFTS_COMPARED).min_by_key(|shift| -shift.gain)
}

/// The sum of `allowed` sets that splits the most of `pairs`, as far as a climb from a random one
/// finds it; `None` if that gains nothing.
fn best_members(
    by: Parity,
    pairs: &[[usize; 2]],
    mut allowed: Vec<FixedBitSet>,
    zero: usize,
    rng: &mut Rng,
) -> Option<Shift> {
    let splits = |set: &FixedBitSet, &[i, j]: &[usize; 2]| set[i] != set[j];
    if !allowed.iter().any(|set| pairs.iter().any(|pair| splits(set, pair))) {
        return None;
    }
    let is_present = pairs.iter().any(|pair| pair[1] == zero);
    let gain = |set: &FixedBitSet| {
        let split = pairs.iter().filter(|pair| splits(set, pair));
        split.map(|pair| if pair[1] == zero { 1 } else { 2 }).sum::<isize>()
            - isize::from(set[zero] && !is_present)
    };
    allowed.shuffle(rng);
    let mut best = Shift { by, members: FixedBitSet::with_capacity(zero + 1), gain: 0 };
    for set in allowed.iter().chain(&allowed) {
        let members = &best.members ^ set;
        if gain(&members) > best.gain {
            best = Shift { by, gain: gain(&members), members };
        }
    }
    (best.gain > 0).then_some(best)
}

/// The span of the parities' squares, in which to look for z⊗c + c⊗z.
struct Squares {
    variables: usize,
    /// The sets of parities whose squares add up to 0.
    null_sets: Vec<FixedBitSet>,
    /// For each entry of a symmetric matrix, the parities whose squares clear it, if any do.
    clearing: Vec<Option<FixedBitSet>>,
    /// For parity `p` and unit vector `c`, the hash of what the squares leave of p⊗c + c⊗p.
    left: Vec<Vec<Hash>>,
}

/// The position of an entry in the lower triangle of a symmetric matrix.
fn entry(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

impl Squares {
    fn of(parities: &[Parity], rng: &mut Rng) -> Self {
        let used = parities.iter().fold(0, |used, parity| used | parity);
        let variables = (Parity::BITS - used.leading_zeros()) as usize;
        let entries = entry(variables, 0);
        // In reduced echelon form: a pivot, a sum of squares, and the parities that make it.
        let mut rows: Vec<(usize, FixedBitSet, FixedBitSet)> = Vec::new();
        let mut null_sets = Vec::new();
        for (index, &parity) in parities.iter().enumerate() {
            let mut sum = FixedBitSet::with_capacity(entries);
            sum.extend(ones(parity).flat_map(|a| ones(parity).map(move |b| entry(a, b))));
            let mut set: FixedBitSet = [index, parities.len()].into_iter().collect();
            for (pivot, other_sum, other_set) in &rows {
                if sum[*pivot] {
                    sum ^= other_sum;
                    set ^= other_set;
                }
            }
            let Some(pivot) = sum.minimum() else {
                null_sets.push(set);
                continue;
            };
            for (_, other_sum, other_set) in rows.iter_mut().filter(|row| row.1[pivot]) {
                *other_sum ^= &sum;
                *other_set ^= &set;
            }
            rows.push((pivot, sum, set));
        }
        let mut hashes: Vec<Hash> = (0..entries).map(|_| rng.random()).collect();
        let mut clearing = vec![None; entries];
        for (pivot, sum, set) in rows {
            hashes[pivot] ^= sum.ones().fold(0, |hash, entry| hash ^ hashes[entry]);
            clearing[pivot] = Some(set);
        }
        let hash = |parity: Parity, c: usize| {
            ones(parity & !(1 << c)).fold(0, |hash, a| hash ^ hashes[entry(a, c)])
        };
        let left = parities.iter().chain(&[0]);
        let left = left.map(|&parity| (0..variables).map(|c| hash(parity, c)).collect()).collect();
        Self { variables, null_sets, clearing, left }
    }

    /// Sets that span those which may be shifted `by` the difference of parities `i` and `j`.
    fn allowed_sets(&self, by: Parity, [i, j]: [usize; 2]) -> Vec<FixedBitSet> {
        let mut allowed = self.null_sets.clone();
        let mut basis: Vec<(Hash, Hash, Parity)> = Vec::with_capacity(self.variables);
        // c and c + z give one matrix, so one variable of z can stay out of c.
        for variable in (0..self.variables).filter(|&c| c != by.trailing_zeros() as usize) {
            let (mut hash, mut c) =
                (self.left[i][variable] ^ self.left[j][variable], 1 << variable);
            for &(pivot, other_hash, other_c) in &basis {
                let is_held = hash & pivot != 0;
                hash ^= if is_held { other_hash } else { 0 };
                c ^= if is_held { other_c } else { 0 };
            }
            match hash {
                0 => allowed.push(self.set_making(by, c)),
                _ => basis.push((hash & hash.wrapping_neg(), hash, c)),
            }
        }
        allowed
    }

    /// The parities whose squares add up to z⊗c + c⊗z.
    fn set_making(&self, z: Parity, c: Parity) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.left.len());
        for a in ones(z) {
            let entries = ones(c & !(1 << a)).map(|b| &self.clearing[entry(a, b)]);
            entries.flatten().for_each(|clearing| set ^= clearing);
        }
        set
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_support::random::stream;
    use qgibbs_testing::cases;

    use super::*;

    fn reduced(parities: &[Parity]) -> Vec<Parity> {
        reduce(parities, &mut { u64::MAX }, &mut stream(0, 0))
    }

    #[test]
    fn known_optima_are_found() {
        assert!(reduced(&Vec::from_iter(1..16)).is_empty());
        assert_eq!(reduced(&Vec::from_iter(1..15)), [15]);
        // Two Toffolis on separate qubits take 13 (arXiv:1606.01904).
        assert_eq!(reduced(&Vec::from_iter((1..8).flat_map(|p| [p, p << 3]))).len(), 13);
    }

    proptest! {
        #![proptest_config(cases(128))]

        #[test]
        fn the_cubic_form_is_kept(parities in prop::collection::vec(0..128u64, 0..60)) {
            let form = |parities: &[Parity]| -> Vec<bool> {
                let triples = (0..128u64).filter(|triple| (1..=3).contains(&triple.count_ones()));
                triples.map(|t| parities.iter().filter(|&p| p & t == t).count() % 2 == 1).collect()
            };
            let fewer = reduced(&parities);
            prop_assert!(fewer.len() <= parities.len());
            prop_assert_eq!(form(&fewer), form(&parities));
        }
    }
}
