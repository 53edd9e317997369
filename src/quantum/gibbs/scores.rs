//! The circuit that works out ceiling − score for every outcome at once, from lookups alone.
//!
//! Entries are stored unsigned, as entry − offset. Each lookup loads the XOR of its column with
//! the one before, so nothing is unloaded in between, and the last column and the address
//! products stay behind for the caller to undo or discard.

use std::sync::Arc;

use qgibbs_circuit::ir::{BlockRef, Builder, Op, Qubit, Role};
use qgibbs_learn::game::payoff::{Encoding, Payoff, Query};
use qgibbs_support::error::Result;

use crate::quantum::blocks::lookup::AddressDecoder;
use crate::quantum::blocks::{address_bits, controlled, selected, xor_constant};
use crate::quantum::score::load::{self, Loader};
use crate::quantum::score::sum::Multiplier;
use crate::quantum::settings::Settings;

/// Columns are summed in blocks of this many, so that a changed weight rebuilds only one.
const COLUMNS_A_BLOCK: usize = 8;

/// The qubits of a score circuit, in the order in which its blocks take them.
pub(super) struct DeficitWires {
    /// The address, then the sign if the payoff is mirrored.
    pub(super) index: Vec<Qubit>,
    pub(super) deficit: Vec<Qubit>,
    data: Vec<Qubit>,
    products: Vec<Qubit>,
}

impl DeficitWires {
    pub(super) fn all(&self) -> Vec<Qubit> {
        [&self.index[..], &self.deficit, &self.data, &self.products].concat()
    }
}

pub(super) struct ScoreCircuit {
    rows: usize,
    mirrored: bool,
    encoding: Encoding,
    loader: Loader,
    spare_qubits: usize,
    settings: Settings,
    /// One for each column of the support, with its arguments.
    lookups: Vec<BlockRef>,
    multiplier: Multiplier,
    /// The weights that `sums` were built for.
    weights: Vec<i64>,
    sums: Vec<BlockRef>,
    total: Option<BlockRef>,
}

/// One query's scores, as a circuit takes them off the deficit.
pub(super) struct Subtraction {
    /// On all wires.
    block: BlockRef,
    /// The sum of the strategy's weights.
    weight: i64,
    bonus: i64,
}

impl ScoreCircuit {
    /// `spare_qubits` are those left for lookups, and `lookups` is how many are expected.
    pub(super) fn new(
        payoff: &Payoff,
        lookups: usize,
        spare_qubits: usize,
        settings: &Settings,
    ) -> Self {
        let encoding = payoff.encoding();
        let decoder = AddressDecoder::cheapest(
            [payoff.rows(), encoding.bits, lookups],
            spare_qubits,
            settings.metric,
            true,
        );
        Self {
            rows: payoff.rows(),
            mirrored: payoff.is_mirrored(),
            encoding,
            loader: Loader::new(payoff.rows(), decoder),
            spare_qubits,
            settings: *settings,
            lookups: Vec::new(),
            multiplier: Multiplier::new(encoding.bits, 0, settings),
            weights: Vec::new(),
            sums: Vec::new(),
            total: None,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.multiplier.target_bits()
    }

    /// Declares this circuit's registers, with `q` as the index.
    pub(super) fn declare(&self, builder: &mut Builder) -> DeficitWires {
        DeficitWires {
            index: builder.register("q", address_bits(self.rows) + usize::from(self.mirrored)),
            deficit: builder.register("score", self.width()),
            data: builder.register("data", self.encoding.bits),
            products: builder.register("products", self.loader.products()),
        }
    }

    /// Builds what `query` changes, for a deficit of `width` bits. Most queries change only a few
    /// weights, and then the old blocks are copied with new callees.
    pub(super) fn subtraction(
        &mut self,
        payoff: &Payoff,
        query: &Query,
        width: usize,
    ) -> Result<Subtraction> {
        let support = query.strategy.support();
        let mut reshaped = self.total.is_none() || self.weights.len() < support.len();
        while self.lookups.len() < support.len() {
            let lookup = self.lookup(payoff, &support[..=self.lookups.len()])?;
            self.lookups.push(self.settings.polished(lookup));
        }
        if width != self.width() {
            self.multiplier.resize(width);
            self.sums.clear();
            reshaped = true;
        }
        for (number, columns) in support.chunks(COLUMNS_A_BLOCK).enumerate() {
            let first = number * COLUMNS_A_BLOCK;
            let built = self.weights.get(first..first + columns.len());
            match built.filter(|_| number < self.sums.len()) {
                Some(built) if built.iter().eq(columns.iter().map(|(_, weight)| weight)) => {}
                Some(built) => {
                    // A sum is a lookup and a multiplication for each column.
                    let mut ops = self.sums[number].ops().to_vec();
                    for ((pair, &old), &(_, new)) in ops.chunks_mut(2).zip(built).zip(columns) {
                        if let [_, Op::Call(call)] = pair
                            && old != new
                        {
                            call.block = self.multiplier.times(-new);
                        }
                    }
                    self.sums[number] = self.sums[number].with_ops(ops);
                }
                None => {
                    let sum = self.sum(first, columns);
                    self.sums.truncate(number);
                    self.sums.push(sum);
                }
            }
        }
        self.weights.clear();
        self.weights.extend(support.iter().map(|&(_, weight)| weight));
        let total = match self.total.take().filter(|_| !reshaped) {
            Some(total) => {
                let mut ops = total.ops().to_vec();
                for (op, sum) in ops.iter_mut().rev().zip(self.sums.iter().rev()) {
                    if let Op::Call(call) = op {
                        call.block = sum.clone();
                    }
                }
                total.with_ops(ops)
            }
            None => self.total(),
        };
        let weight = self.weights.iter().fold(0i64, |sum, &weight| sum.wrapping_add(weight));
        Ok(Subtraction { block: self.total.insert(total).clone(), weight, bonus: query.bonus })
    }

    /// Loads the last of `columns` over the one before it.
    fn lookup(&self, payoff: &Payoff, columns: &[(usize, i64)]) -> Result<BlockRef> {
        let mut values = vec![0; self.rows];
        for &(column, _) in columns.iter().rev().take(2) {
            for (value, &entry) in values.iter_mut().zip(payoff.column(column)) {
                *value ^= (i64::from(entry) - self.encoding.offset) as u64;
            }
        }
        let (name, bits) = (format!("lookup_{}", columns.len() - 1), self.encoding.bits);
        self.loader.best_lookup(name, (values, bits), self.spare_qubits, self.settings.metric)
    }

    fn sum(&mut self, first: usize, columns: &[(usize, i64)]) -> BlockRef {
        let mut builder = Builder::default();
        let wires = self.declare(&mut builder);
        let address = &wires.index[..address_bits(self.rows)];
        let reading: Arc<[Qubit]> = [address, &wires.products, &wires.data].concat().into();
        for (lookup, &(_, weight)) in self.lookups[first..].iter().zip(columns) {
            load::call(&mut builder, lookup, &reading);
            builder.call(&self.multiplier.times(-weight), &[&wires.data, &wires.deficit]);
        }
        builder.finish(format!("sum_from_{first}"), Role::Plain)
    }

    /// Subtracts the weighted stored entries, complemented under the sign, from the deficit.
    fn total(&self) -> BlockRef {
        let mut builder = Builder::default();
        let wires = self.declare(&mut builder);
        let (address, sign) = wires.index.split_at(address_bits(self.rows));
        self.loader.decode(&mut builder, address, &wires.products);
        if let &[sign] = sign {
            xor_constant(&mut builder, Some(sign), u64::MAX, &wires.data);
        }
        let all = wires.all();
        self.sums.iter().for_each(|sum| builder.call(sum, &[&all]));
        builder.finish("subtract_scores", Role::Plain)
    }

    /// Takes the deficit from 0 to `ceiling` − score.
    pub(super) fn write_deficit(
        &self,
        builder: &mut Builder,
        wires: &DeficitWires,
        subtraction: &Subtraction,
        ceiling: i64,
    ) {
        let Subtraction { block, weight, bonus } = subtraction;
        let (address, sign) = wires.index.split_at(address_bits(self.rows));
        // The starting value repays the offset that every stored entry lacks, and the bonus.
        let Encoding { bits, offset } = self.encoding;
        let start = |negated: bool, bonus: i64| {
            let lacking = if negated { (1 << bits) - 1 + offset } else { -offset };
            (ceiling - bonus).wrapping_add(lacking.wrapping_mul(*weight)) as u64
        };
        let by_sign = |bonus: i64| start(false, bonus) ^ start(true, bonus);
        xor_constant(builder, None, start(false, 0), &wires.deficit);
        if let &[sign] = sign {
            xor_constant(builder, Some(sign), by_sign(0), &wires.deficit);
        }
        if *bonus != 0 {
            // No other address in range has all the 1s of the last.
            let ones: Vec<Qubit> = selected(address, self.rows as u64 - 1).collect();
            controlled::with_and(builder, &ones, |builder, last| {
                let change = start(false, 0) ^ start(false, *bonus);
                xor_constant(builder, Some(last), change, &wires.deficit);
                if let &[sign] = sign {
                    controlled::with_and(builder, &[last, sign], |builder, both| {
                        xor_constant(
                            builder,
                            Some(both),
                            by_sign(0) ^ by_sign(*bonus),
                            &wires.deficit,
                        );
                    });
                }
            });
        }
        builder.call(block, &[&wires.all()]);
    }
}
