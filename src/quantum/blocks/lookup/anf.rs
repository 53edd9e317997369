//! A lookup from its algebraic normal form: each data bit is an XOR of products of address bits.
//!
//! The address is split in two. Products of the low bits are kept in ancillas, with shared XORs
//! of them. A data qubit is then turned to the X basis, where its flip is a sign, and a walk over
//! the products of that qubit with high bits signs each by its parity of low products.

use qgibbs_circuit::ir::{BlockRef, Builder, Kind, Qubit};
use qgibbs_support::parallel;
use qgibbs_support::random;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::super::{selected, xor_constant};
use super::forms::{self, Rewrite, Uses};
use super::table::Table;
use crate::quantum::metric::Metric;

/// Small tables are tried under many orders and polarities of the address, up to this many bits
/// of table in all.
const SEARCH_BITS: usize = 1 << 15;
const MOST_TRIALS: usize = 128;

/// Replaces each entry by the coefficient of the product that its address names.
/// A coefficient depends only on entries at or below its address, so any length will do.
pub(super) fn moebius_transform(values: &mut [u64]) {
    let mut stride = 1;
    while stride < values.len() {
        for run in values.chunks_mut(2 * stride).filter(|run| run.len() > stride) {
            let (low, high) = run.split_at_mut(stride);
            high.iter_mut().zip(low).for_each(|(high, low)| *high ^= *low);
        }
        stride *= 2;
    }
}

pub(super) fn cheapest(table: &Table, ancillas: usize, metric: Metric) -> Option<BlockRef> {
    let (n, controls) = (table.entries().ilog2() as usize, usize::from(table.controlled));
    let trials = (SEARCH_BITS / (table.entries() * table.bits)).clamp(1, MOST_TRIALS);
    let widest_split = n.min((n + table.bits.ilog2() as usize) / 2 + 1);
    // A control is the last of the high bits, or else of the low ones, where every product has it.
    let splits = (0..=controls).flat_map(|low_controls| {
        let products = move |low: usize| (1 << low) - 1 - low * (1 - low_controls);
        let fits =
            move |&low: &usize| products(low) + n - low + controls - low_controls <= ancillas;
        (1..=widest_split).rev().filter(fits).take(3).map(move |low| (low, low_controls))
    });
    let splits: Vec<(usize, usize)> = splits.collect();
    let jobs = (0..trials).flat_map(|trial| splits.iter().map(move |&split| (trial, split)));
    let built = parallel::map(jobs, |(trial, (low, low_controls))| {
        let (mut order, mut polarity) = (Vec::from_iter(0..n as Qubit), 0);
        if trial > 0 {
            let mut rng = random::stream(0, trial as u64);
            order.shuffle(&mut rng);
            polarity = rng.random_range(0..table.entries() as u64);
        }
        if table.controlled {
            order.insert(if low_controls == 1 { low } else { n }, n as Qubit);
        }
        let original =
            |renamed| selected(&order, renamed).map(|bit| 1 << bit).sum::<u64>() ^ polarity;
        let entries = (0..table.values.len() as u64).map(|i| table.values[original(i) as usize]);
        table.block(|builder, address, data| {
            let wires: Vec<Qubit> = order.iter().map(|&bit| address[bit as usize]).collect();
            builder.within(
                |builder| xor_constant(builder, None, polarity, address),
                |builder| {
                    write(builder, entries.collect(), &wires, low + low_controls, data, ancillas)
                },
            );
        })
    });
    built.into_iter().min_by_key(|block| metric.rank(block))
}

fn write(
    builder: &mut Builder,
    mut terms: Vec<u64>,
    address: &[Qubit],
    low: usize,
    data: &[Qubit],
    ancillas: usize,
) {
    moebius_transform(&mut terms);
    let (low_bits, high_bits) = address.split_at(low);
    // Parity number `high · b + bit` is the cofactor of the high product `high` in data bit `bit`.
    let parities = data.len() << high_bits.len();
    let mut uses: Vec<Uses> = vec![vec![0; parities.div_ceil(64)]; 1 << low];
    for (product, &coefficients) in terms.iter().enumerate() {
        for bit in (0..data.len()).filter(|bit| coefficients >> bit & 1 == 1) {
            let parity = (product >> low) * data.len() + bit;
            uses[product % (1 << low)][parity / 64] |= 1 << (parity % 64);
        }
    }
    let constant = std::mem::replace(&mut uses[0], vec![0; parities.div_ceil(64)]);
    let products = needed_products(&uses);
    let rewrites = forms::share(&mut uses, ancillas - products.len() - high_bits.len());
    builder.with_ancillas(products.len() + uses.len() - (1 << low), |builder, spare| {
        let mut wires = vec![Qubit::MAX; 1 << low];
        low_bits.iter().enumerate().for_each(|(bit, &qubit)| wires[1 << bit] = qubit);
        products.iter().zip(spare).for_each(|(&product, &qubit)| wires[product] = qubit);
        wires.extend(&spare[products.len()..]);
        let cofactor = |parity: usize| {
            let used = |uses: &Uses| uses[parity / 64] >> (parity % 64) & 1 == 1;
            let signals = uses.iter().zip(&wires).filter(|(uses, _)| used(uses));
            Cofactor {
                signals: signals.map(|(_, &wire)| wire).collect(),
                constant: used(&constant),
            }
        };
        builder.within(
            |builder| compute_signals(builder, &products, &rewrites, &wires, 1 << low),
            |builder| {
                for (bit, &target) in data.iter().enumerate() {
                    let cofactors: Vec<_> =
                        (bit..parities).step_by(data.len()).map(cofactor).collect();
                    flip(builder, &cofactors, high_bits, target);
                }
            },
        );
    });
}

/// The products of two or more bits that are used, and those they are made from, ascending.
fn needed_products(uses: &[Uses]) -> Vec<usize> {
    let mut needed: Vec<bool> = uses.iter().map(|uses| forms::count(uses) > 0).collect();
    for product in (1..uses.len()).rev() {
        needed[product & (product - 1)] |= needed[product];
    }
    (0..uses.len()).filter(|&product| needed[product] && product.count_ones() > 1).collect()
}

/// ANDs `wires[product]` from its lowest bit and the product of its other bits.
pub(super) fn compute_product(builder: &mut Builder, wires: &[Qubit], product: usize) {
    let rest = product & (product - 1);
    builder.gate(Kind::And, &[wires[product - rest], wires[rest], wires[product]]);
}

fn compute_signals(
    builder: &mut Builder,
    products: &[usize],
    rewrites: &[Rewrite],
    wires: &[Qubit],
    mut next_fresh: usize,
) {
    products.iter().for_each(|&product| compute_product(builder, wires, product));
    for &rewrite in rewrites {
        match rewrite {
            Rewrite::InPlace { source, target } => builder.cx(wires[source], wires[target]),
            Rewrite::Fresh(a, b) => {
                builder.cx(wires[a], wires[next_fresh]);
                builder.cx(wires[b], wires[next_fresh]);
                next_fresh += 1;
            }
        }
    }
}

/// The XOR of some signals, and of 1 if `constant`.
struct Cofactor {
    signals: Vec<Qubit>,
    constant: bool,
}

impl Cofactor {
    fn is_zero(&self) -> bool {
        self.signals.is_empty() && !self.constant
    }
}

/// `target ^=` the sum, over products of `high_bits`, of the product times its cofactor.
fn flip(builder: &mut Builder, cofactors: &[Cofactor], high_bits: &[Qubit], target: Qubit) {
    cofactors[0].signals.iter().for_each(|&signal| builder.cx(signal, target));
    xor_constant(builder, None, cofactors[0].constant.into(), &[target]);
    if !cofactors[1..].iter().all(Cofactor::is_zero) {
        builder.gate(Kind::H, &[target]);
        sign_multiples(builder, cofactors, high_bits, target);
        builder.gate(Kind::H, &[target]);
    }
}

/// Signs each product of `parent` with one or more of `high_bits` by that product's cofactor.
fn sign_multiples(
    builder: &mut Builder,
    cofactors: &[Cofactor],
    high_bits: &[Qubit],
    parent: Qubit,
) {
    let subtree = |bit: usize| &cofactors[1 << bit..2 << bit];
    let factors = (0..high_bits.len()).filter(|&bit| !subtree(bit).iter().all(Cofactor::is_zero));
    let factors: Vec<usize> = factors.collect();
    let Some(&last) = factors.last() else { return };
    builder.with_ancillas(1, |builder, child| {
        let (child, mut previous) = (child[0], None);
        for &bit in &factors {
            let factor = high_bits[bit];
            match previous.replace(factor) {
                None => builder.gate(Kind::And, &[factor, parent, child]),
                // The child is 0 wherever the parent is, so the Margolus gate signs nothing.
                Some(previous) => builder.within(
                    |builder| builder.cx(previous, factor),
                    |builder| builder.gate(Kind::Margolus, &[factor, parent, child]),
                ),
            }
            let own = &subtree(bit)[0];
            own.signals.iter().for_each(|&signal| builder.gate(Kind::Cz, &[signal, child]));
            if own.constant {
                builder.gate(Kind::Z, &[child]);
            }
            sign_multiples(builder, subtree(bit), &high_bits[..bit], child);
        }
        builder.gate(Kind::Unand, &[high_bits[last], parent, child]);
    });
}
