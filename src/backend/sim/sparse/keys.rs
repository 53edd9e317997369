//! Basis states as packed keys, one after another: the form in which they can be compared.

#[derive(Clone, Debug)]
pub(in crate::backend::sim) struct Keys {
    words: usize,
    data: Vec<u64>,
}

impl Keys {
    /// `count` keys of `bits` zeros.
    pub(in crate::backend::sim) fn zeros(bits: usize, count: usize) -> Self {
        let words = bits.div_ceil(64).max(1);
        Self { words, data: vec![0; words * count] }
    }

    pub(in crate::backend::sim) fn len(&self) -> usize {
        self.data.len() / self.words
    }

    #[inline]
    pub(in crate::backend::sim) fn get(&self, index: usize) -> &[u64] {
        &self.data[index * self.words..][..self.words]
    }

    #[inline]
    pub(in crate::backend::sim) fn get_mut(&mut self, index: usize) -> &mut [u64] {
        &mut self.data[index * self.words..][..self.words]
    }

    pub(in crate::backend::sim) fn iter(&self) -> impl Iterator<Item = &[u64]> {
        self.data.chunks_exact(self.words)
    }
}

#[inline]
pub(in crate::backend::sim) fn bit(words: &[u64], position: usize) -> bool {
    words[position / 64] >> (position % 64) & 1 == 1
}

#[inline]
pub(in crate::backend::sim) fn set_bit(words: &mut [u64], position: usize, value: bool) {
    words[position / 64] |= u64::from(value) << (position % 64);
}

/// Numbers distinct keys in the order of their first appearance.
pub(super) struct Numbering {
    keys: Keys,
    count: usize,
    /// An open-addressed table of numbers. Keys stay packed, so that none is allocated alone.
    table: Vec<u32>,
}

const EMPTY: u32 = u32::MAX;

impl Numbering {
    pub(super) fn new(bits: usize) -> Self {
        Self { keys: Keys::zeros(bits, 0), count: 0, table: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn key(&self, number: usize) -> &[u64] {
        self.keys.get(number)
    }

    /// The number of each of `keys`; those not seen before take the next free ones.
    pub(super) fn number(&mut self, keys: &Keys) -> Vec<u32> {
        let room = (2 * (self.count + keys.len())).next_power_of_two();
        if self.table.len() < room {
            self.table = vec![EMPTY; room];
            for number in 0..self.count {
                let slot = self.slot(self.keys.get(number));
                self.table[slot] = number as u32;
            }
        }
        self.keys.data.reserve(keys.data.len());
        let numbers = keys.iter().map(|key| {
            let slot = self.slot(key);
            if self.table[slot] == EMPTY {
                self.table[slot] = self.count as u32;
                self.keys.data.extend(key.iter().copied());
                self.count += 1;
            }
            self.table[slot]
        });
        numbers.collect()
    }

    /// The slot that holds `key`, or the empty one where it belongs.
    #[inline]
    fn slot(&self, key: &[u64]) -> usize {
        let mix = |hash: u64, word: &u64| {
            (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let mut slot = (key.iter().fold(0, mix) >> (64 - self.table.len().ilog2())) as usize;
        while self.table[slot] != EMPTY
            && self.key(self.table[slot] as usize).iter().zip(key).any(|(a, b)| a != b)
        {
            slot = (slot + 1) & (self.table.len() - 1);
        }
        slot
    }
}
