//! pytket's outcomes: tuples sorted by register name, or a whole `BackendResult.to_dict()`.

use qgibbs_circuit::ir::Bit;
use qgibbs_support::error::{Error, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::readout::{Counts, Readout, add_up, bit_string};

#[derive(Deserialize)]
struct BackendResult {
    /// The register and the index of each column.
    bits: Vec<(String, [u32; 1])>,
    shots: Option<Packed>,
    #[serde(default)]
    counts: Vec<Tally>,
}

/// Rows of bits, each byte holding its first bit highest.
#[derive(Deserialize)]
struct Packed {
    array: Vec<Vec<u8>>,
}

#[derive(Deserialize)]
struct Tally {
    outcome: Packed,
    count: u64,
}

impl Readout<'_> {
    /// Each of the circuit's bits with its register's name and its index there.
    fn named_bits(&self) -> impl Iterator<Item = ((&str, u32), Bit)> {
        let names =
            self.registers.iter().flat_map(|r| (0..r.size).map(|index| (r.name.as_str(), index)));
        names.zip(0..)
    }

    /// An outcome from a key of `get_counts()`, such as `(1, 0)` or `(np.uint8(1), np.uint8(0))`.
    pub(super) fn tuple(&self, key: &str) -> Result<Vec<bool>> {
        let plain: String = key.split(',').flat_map(|item| item.rsplit('(').next()).collect();
        let values = bit_string(&plain)?;
        let mut order: Vec<_> = self.named_bits().collect();
        order.sort_unstable();
        if values.len() == self.sources.len() {
            order.retain(|(_, bit)| self.sources.contains_key(bit));
        }
        let (found, width) = (values.len(), self.width());
        ensure!(found == order.len(), "`{key}` has {found} bits, and the circuit {width}");
        let mut bits = vec![false; width];
        order.iter().zip(values).for_each(|(&(_, bit), value)| bits[bit as usize] = value);
        Ok(bits)
    }

    pub(super) fn pytket_result(&self, json: &Value) -> Result<Counts> {
        let result = BackendResult::deserialize(json)
            .map_err(|cause| Error::input(format!("this is not a result of pytket: {cause}")))?;
        let column = |((name, index), bit): ((&str, u32), Bit)| {
            let found = result.bits.iter().position(|(other, at)| other == name && *at == [index]);
            ensure!(
                found.is_some() || !self.sources.contains_key(&bit),
                "the circuit measures into {name}[{index}], and the result has no such bit"
            );
            Ok(found)
        };
        let columns = self.named_bits().map(column).collect::<Result<Vec<_>>>()?;
        let outcome = |row: &Vec<u8>| {
            ensure!(row.len() == result.bits.len().div_ceil(8), "a shot does not hold every bit");
            let is_set = |column: usize| row[column / 8] << (column % 8) & 0x80 != 0;
            Ok(columns.iter().map(|column| column.is_some_and(is_set)).collect())
        };
        let tallies: Vec<(&Packed, u64)> = match &result.shots {
            Some(shots) => vec![(shots, 1)],
            None => result.counts.iter().map(|tally| (&tally.outcome, tally.count)).collect(),
        };
        let rows = tallies
            .into_iter()
            .flat_map(|(rows, count)| rows.array.iter().map(move |row| (row, count)));
        add_up(rows.map(|(row, count)| Ok((outcome(row)?, count))))
    }
}
