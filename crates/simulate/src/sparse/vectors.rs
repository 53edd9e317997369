//! The sparse state seen as one vector over some qubits for each value of the others.

use qgibbs_circuit::ir::Qubit;

use super::keys::{Keys, Numbering};
use super::stored::Stored;
use super::subspace::Vectors;
use super::{Full, Sparse};

impl Sparse {
    /// The sum of `vectors` on the first `width` qubits, each with its label on further ones.
    pub fn tagged(width: u32, vectors: &Vectors) -> Self {
        let qubits = width + vectors.count().next_power_of_two().ilog2();
        let mut state =
            Self::new(qubits, &Keys::zeros(qubits as usize, 1), vec![Default::default()]);
        let tags: Vec<Qubit> = (width..qubits).collect();
        state.store(&(0..width).collect::<Vec<_>>(), vectors, &tags, |label, _| label.into());
        state
    }

    /// The reverse of [`Self::tagged`].
    pub fn untagged(&mut self, width: u32) -> Result<Vectors, Full> {
        let all: Vec<Qubit> = (0..self.qubits()).collect();
        self.expose(&all)?;
        let (own, tags) = all.split_at(width as usize);
        let labels = self.read_stored(tags).0.iter().map(|key| key[0] as u32).collect();
        let (keys, amplitudes) = self.read_stored(own);
        Ok(Vectors { keys, labels, amplitudes: amplitudes.to_vec() })
    }

    /// Applies to `qubits` the linear map `change`, unless that gives up.
    pub fn transform(
        &mut self,
        qubits: &[Qubit],
        change: impl FnOnce(&Vectors) -> Option<Vectors>,
    ) -> Result<bool, Full> {
        qubits.iter().try_for_each(|&qubit| self.release(qubit))?;
        let rows = &self.settled(qubits)?.rows;
        let others: Vec<Qubit> = rows.varying().filter(|qubit| !qubits.contains(qubit)).collect();
        let mut values = Numbering::new(others.len());
        let labels = values.number(&rows.keys(&others));
        let (keys, amplitudes) = self.read_stored(qubits);
        let Some(changed) = change(&Vectors { keys, labels, amplitudes: amplitudes.to_vec() })
            .filter(|changed| changed.labels.len() / 2 <= self.capacity)
        else {
            return Ok(false);
        };
        self.work += 100 * (self.stored.len() + changed.labels.len()) as u64;
        self.store(qubits, &changed, &others, |label, part| values.key(label as usize)[part]);
        self.opened.retain(|qubit| !qubits.contains(qubit));
        Ok(true)
    }

    /// Replaces the stored states. `word_of(label, part)` is a word of the value of `others`.
    fn store(
        &mut self,
        qubits: &[Qubit],
        vectors: &Vectors,
        others: &[Qubit],
        word_of: impl Fn(u32, usize) -> u64,
    ) {
        let mut rows = self.stored.rows.resized(vectors.labels.len());
        rows.write(qubits, |state, part| vectors.keys.get(state)[part]);
        rows.write(others, |state, part| word_of(vectors.labels[state], part));
        self.stored = Stored { rows, amplitudes: vectors.amplitudes.clone() };
        self.peak = self.peak.max(self.stored.len());
    }
}
