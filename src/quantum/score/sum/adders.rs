//! What the ways to sum have in common.

use qgibbs_circuit::ir::{BlockRef, Builder, Qubit, Role};
use rustc_hash::FxHashMap;

use crate::quantum::blocks::{adder, bit_length};
use crate::quantum::settings::Settings;

/// `factor` times an unsigned number of at most `largest`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Addend {
    pub(crate) largest: u64,
    pub(crate) factor: i64,
}

impl Addend {
    pub(super) fn bits(&self) -> usize {
        bit_length(self.largest.into())
    }
}

/// Asks for the highest bits of addend `number`'s own number on `data`.
pub(crate) struct Load {
    pub(crate) number: usize,
    /// The addend whose number `data` holds now. Otherwise it is at 0.
    pub(crate) over: Option<usize>,
    pub(crate) data: Vec<Qubit>,
}

/// The adders of a run, each made once.
pub(crate) struct Adders {
    settings: Settings,
    by_widths: FxHashMap<(usize, usize), BlockRef>,
}

impl Adders {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self { settings: *settings, by_widths: FxHashMap::default() }
    }

    /// The block on (value, target) that adds up to a sign.
    pub(super) fn of(&mut self, value_bits: usize, target_bits: usize) -> &BlockRef {
        self.by_widths.entry((value_bits, target_bits)).or_insert_with(|| {
            let mut builder = Builder::default();
            let value = builder.register("value", value_bits);
            let target = builder.register("target", target_bits);
            adder::add_up_to_sign(&mut builder, self.settings.metric, &value, &target);
            let name = format!("add_{value_bits}_to_{target_bits}");
            self.settings.polished(builder.finish(name, Role::Arithmetic))
        })
    }
}

/// The non-adjacent form, as (position, negative): the fewest digits of ±1, lowest first.
pub(super) fn signed_digits(factor: i64) -> impl Iterator<Item = (usize, bool)> {
    let mut rest = i128::from(factor);
    std::iter::from_fn(move || {
        let position = (rest != 0).then(|| rest.trailing_zeros())?;
        let negative = rest >> position & 3 == 3;
        rest -= if negative { -1 } else { 1 } << position;
        Some((position as usize, negative))
    })
}

/// Where a plan's `own` wires lie among those that it is written onto.
pub(super) fn placed(own: &[Qubit], wires: &[Qubit]) -> Vec<Qubit> {
    own.iter().map(|&wire| wires[wire as usize]).collect()
}
