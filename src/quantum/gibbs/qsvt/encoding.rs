//! The block encoding of the scores, at one query of the entry oracle.
//!
//! A stored entry is a sum over its bits, so a score is a weighted sum of signs: one for each
//! column and bit, and a few for constants. The encoding prepares the weights, applies the signs
//! and undoes the preparation. The column comes from the QCRAM tree. The bit is a single 1 in the
//! oracle's own data register, to which the query returns that bit of the entry as a sign.
//!
//! The result is its own inverse. It encodes each outcome's value only up to a sign, which neither
//! an even polynomial nor the estimate of a squared amplitude can see.

use qgibbs_circuit::ir::{Angle, BlockRef, Builder, Kind, Qubit, Role};
use qgibbs_learn::game::payoff::{Payoff, Query};
use qgibbs_support::error::Result;

use crate::quantum::blocks::kickback::between_hadamards;
use crate::quantum::blocks::qcram::Qcram;
use crate::quantum::blocks::{address_bits, controlled, entry_oracle, multiplexor, selected};
use crate::quantum::settings::Settings;

/// A part of the encoded value that needs no query. Each takes one qubit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Term {
    /// The same for every outcome.
    Constant,
    /// Negated for mirror images.
    Mirrored,
    /// Negated for the last row.
    Last,
}

/// The sizes of an encoding's registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) rows: usize,
    pub(super) mirrored: bool,
    pub(super) columns: usize,
    pub(super) bits: usize,
    terms: usize,
}

pub(super) struct Wires {
    /// The address, then the sign if the payoff is mirrored.
    pub(super) index: Vec<Qubit>,
    column: Vec<Qubit>,
    data: Vec<Qubit>,
    terms: Vec<Qubit>,
    /// The AND tree over the flags, which is at 0 while the encoding runs.
    pub(super) work: Vec<Qubit>,
}

impl Shape {
    pub(super) fn declare(&self, builder: &mut Builder) -> Wires {
        Wires {
            index: builder.register("q", address_bits(self.rows) + usize::from(self.mirrored)),
            column: builder.register("column", address_bits(self.columns)),
            data: builder.register("data", self.bits),
            terms: builder.register("terms", self.terms),
            work: builder.register("work", address_bits(self.columns)),
        }
    }

    pub(super) fn flags(&self) -> usize {
        address_bits(self.columns) + 1
    }
}

impl Wires {
    pub(super) fn all(&self) -> Vec<Qubit> {
        [&self.index[..], &self.column, &self.data, &self.terms, &self.work].concat()
    }

    /// The qubits that are all 0 exactly within the encoded block. One term stands for the rest
    /// and the data, since only one of them is ever set.
    pub(super) fn flags(&self) -> Vec<Qubit> {
        [&self.column, &self.terms[..1]].concat()
    }

    /// Computes whether every flag is 0 into [`Wires::inside`].
    pub(super) fn enter(&self, builder: &mut Builder) {
        builder.each(Kind::X, &self.flags());
        let queue = [self.flags(), self.work.clone()].concat();
        for (pair, &and) in queue.chunks(2).zip(&self.work) {
            builder.gate(Kind::And, &[pair[0], pair[1], and]);
        }
    }

    pub(super) fn inside(&self) -> Qubit {
        self.work[self.work.len() - 1]
    }

    /// Calls `block`, whose ancillas are the idle work qubits as far as those go.
    pub(super) fn call(&self, builder: &mut Builder, block: &BlockRef, arguments: &[&[Qubit]]) {
        let given = arguments.concat();
        let lent = self.work.len().min(block.width() as usize - given.len());
        builder.call(block, &[&given, &self.work[..lent]]);
    }
}

/// A query's scores as `centre` + a weighted sum of signs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weights {
    /// Twice the centre, which is a whole number.
    pub(super) double_centre: i128,
    pub(super) data: f64,
    pub(super) mirrored: f64,
    pub(super) last: f64,
}

impl Weights {
    /// No score is further than this from the centre.
    pub(super) fn radius(&self) -> f64 {
        self.data + self.mirrored.abs() + self.last.abs()
    }

    /// The centre, less `score`.
    pub(super) fn above(&self, score: i64) -> f64 {
        (self.double_centre - 2 * i128::from(score)) as f64 / 2.0
    }
}

/// What the encoding of one query is built from.
pub(super) struct Parts {
    pub(super) rows: usize,
    pub(super) mirrored: bool,
    pub(super) columns: usize,
    pub(super) bits: usize,
    /// The entry oracle as a phase oracle.
    pub(super) query: BlockRef,
    /// The QCRAM tree's state.
    pub(super) state: BlockRef,
    /// Whether each column's weight is negative; empty if none is.
    pub(super) negative: Vec<bool>,
    pub(super) weights: Weights,
}

impl Parts {
    /// Encodes (`step`·(score − centre) + the sum of `constants`)/β, where β is `step`·radius plus
    /// the magnitudes of `constants`, of which there is at least one.
    pub(super) fn encode(&self, step: f64, constants: &[f64]) -> (Shape, BlockRef) {
        let Self { rows, mirrored, columns, bits, weights, .. } = *self;
        let varying = [(Term::Mirrored, weights.mirrored), (Term::Last, weights.last)];
        let varying = varying.into_iter().filter(|(_, weight)| *weight != 0.0);
        let terms: Vec<(Term, f64)> = (constants.iter().map(|&weight| (Term::Constant, weight)))
            .chain(varying.map(|(term, weight)| (term, step * weight)))
            .collect();
        let shape = Shape { rows, mirrored, columns, bits, terms: terms.len() };
        let lowest_bit = step * weights.data / ((bits as f64).exp2() - 1.0);
        let shares: Vec<f64> = (terms.iter().map(|(_, weight)| weight.abs()))
            .chain((0..bits).map(|bit| lowest_bit * (bit as f64).exp2()))
            .collect();

        let mut builder = Builder::default();
        let wires = shape.declare(&mut builder);
        builder.within(
            |builder| {
                builder.call(&self.state, &[&wires.column]);
                spread_one(builder, &[&wires.terms[..], &wires.data].concat(), &shares);
            },
            |builder| self.apply_signs(builder, &wires, &terms),
        );
        (shape, builder.finish("block_encoding", Role::Plain))
    }

    /// The query negates where a bit is 1, so every sign is the opposite of its term's. A mirror
    /// image flips them all once more, which leaves the query's as they are.
    fn apply_signs(&self, builder: &mut Builder, wires: &Wires, terms: &[(Term, f64)]) {
        let (address, sign) = wires.index.split_at(address_bits(self.rows));
        wires.call(builder, &self.query, &[address, &wires.column, &wires.data]);
        for (&(term, weight), &qubit) in terms.iter().zip(&wires.terms) {
            if weight > 0.0 {
                builder.gate(Kind::Z, &[qubit]);
            }
            if let (&[sign], false) = (sign, term == Term::Mirrored) {
                builder.gate(Kind::Cz, &[sign, qubit]);
            }
            if term == Term::Last {
                // No other address in range has all the 1s of the last.
                let ones = selected(address, self.rows as u64 - 1);
                controlled::negate_if_all(builder, &ones.chain([qubit]).collect::<Vec<_>>());
            }
        }
        if !self.negative.is_empty() {
            let mut phases = vec![Angle::ZERO; 2 << wires.column.len()];
            let signs = phases.iter_mut().zip(&self.negative);
            signs.filter(|(_, negative)| **negative).for_each(|(phase, _)| *phase = Angle::PI);
            // The parity of the terms is 0 exactly where the data hold the 1.
            builder.within(
                |builder| wires.terms[1..].iter().for_each(|&q| builder.cx(q, wires.terms[0])),
                |builder| multiplexor::diagonal(builder, &wires.flags(), &phases),
            );
        }
    }
}

/// Takes |0…0⟩ to a single 1, on each qubit with a probability in proportion to its share.
/// Each step turns |10⟩ towards |01⟩ and leaves |00⟩ alone, so undoing them keeps a single 1.
fn spread_one(builder: &mut Builder, register: &[Qubit], shares: &[f64]) {
    builder.gate(Kind::X, &register[..1]);
    for (at, pair) in register.windows(2).enumerate() {
        let later: f64 = shares[at + 1..].iter().sum();
        let angle = Angle::from_radians(later.sqrt().atan2(shares[at].sqrt()));
        builder.gate(Kind::H, &pair[..1]);
        builder.cx(pair[0], pair[1]);
        pair.iter().for_each(|&qubit| builder.rotate(Kind::Ry, angle, qubit));
        builder.cx(pair[0], pair[1]);
        builder.gate(Kind::H, &pair[..1]);
    }
}

/// Follows a strategy as it grows.
pub(super) struct Encoder {
    pub(super) parts: Parts,
    /// What the oracle takes off every entry.
    offset: i64,
    tree: Qcram,
    bonus: i64,
}

impl Encoder {
    /// `others` is the number of qubits that the widest circuit holds beside the oracle's.
    pub(super) fn new(payoff: &Payoff, settings: &Settings, others: usize) -> Result<Self> {
        let (rows, columns) = (payoff.rows(), payoff.columns());
        let address = address_bits(rows) + address_bits(columns);
        // Below the bare width, the finished circuit is refused, with its whole width named.
        let bare = address + payoff.encoding().bits;
        let room = settings.qubit_limit().saturating_sub(others).max(bare);
        let oracle = entry_oracle::for_payoff(payoff, room, settings.metric)?;
        let block = if settings.optimize {
            qgibbs_compile::opt::reversible(&oracle.block)
        } else {
            oracle.block
        };
        let data: Vec<Qubit> = (address as Qubit..).take(oracle.bits).collect();
        let tree = Qcram::new(columns);
        let parts = Parts {
            rows,
            mirrored: payoff.is_mirrored(),
            columns,
            bits: oracle.bits,
            query: between_hadamards(&block, &data),
            state: tree.state(),
            negative: Vec::new(),
            weights: Weights::default(),
        };
        Ok(Self { parts, offset: oracle.offset, tree, bonus: 0 })
    }

    /// Catches up with `query`, and returns the most that any score can have moved.
    pub(super) fn load(&mut self, query: &Query) -> f64 {
        let (parts, support) = (&mut self.parts, query.strategy.support());
        let (mut moved, mut sum) = (0, 0);
        for &(column, weight) in support {
            let sign = if parts.negative.get(column) == Some(&true) { -1 } else { 1 };
            let change = i128::from(weight).abs_diff(sign * self.tree.weight(column) as i128);
            if change != 0 {
                self.tree.set(column, weight.unsigned_abs());
            }
            (moved, sum) = (moved + change, sum + i128::from(weight));
        }
        if moved != 0 {
            parts.state = self.tree.state();
            parts.negative.clear();
            for &(column, _) in support.iter().filter(|(_, weight)| *weight < 0) {
                parts.negative.resize(parts.columns, false);
                parts.negative[column] = true;
            }
        }
        // Entries lie within span/2 of their middle.
        let span = (1i128 << parts.bits) - 1;
        let double_middle = 2 * i128::from(self.offset) + span;
        let (shared, mirrored) = if parts.mirrored { (0, sum) } else { (sum, 0) };
        parts.weights = Weights {
            double_centre: double_middle * shared + i128::from(query.bonus),
            data: span as f64 / 2.0 * self.tree.total() as f64,
            mirrored: (double_middle * mirrored) as f64 / 2.0,
            last: -query.bonus as f64 / 2.0,
        };
        let old_bonus = std::mem::replace(&mut self.bonus, query.bonus);
        let largest_entry = (double_middle.abs() + span) as f64 / 2.0;
        largest_entry * moved as f64 + query.bonus.abs_diff(old_bonus) as f64
    }
}
