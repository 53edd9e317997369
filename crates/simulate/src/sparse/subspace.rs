//! A subspace that a block maps to itself, and the block's matrix on it.
//!
//! A block that is applied again and again often keeps the state within a few dimensions for each
//! value of the qubits that it only reads. Its gates are then simulated once on a basis of those
//! dimensions, and every further call is a small matrix product.

use num_complex::Complex64;

use super::keys::{Keys, Numbering, bit};
use super::stored::NEGLIGIBLE;

/// The most basis vectors of one sector. Past it, the gates themselves are no slower.
const MOST_DIMENSIONS: usize = 8;
/// The most times that new basis vectors are simulated for one input.
const MOST_ROUNDS: usize = 10;
/// The basis states that show which qubits a block leaves as they are.
const PROBES: usize = 4;
const MOST_COORDINATES: usize = 1 << 24;

/// Sparse vectors over a block's qubits. Entry `i` belongs to the vector `labels[i]`.
pub struct Vectors {
    pub(super) keys: Keys,
    pub(super) labels: Vec<u32>,
    pub(super) amplitudes: Vec<Complex64>,
}

impl Vectors {
    fn empty(qubits: usize) -> Self {
        Self { keys: Keys::zeros(qubits, 0), labels: Vec::new(), amplitudes: Vec::new() }
    }

    fn push(&mut self, key: &[u64], label: u32, amplitude: Complex64) {
        self.keys.push(key);
        self.labels.push(label);
        self.amplitudes.push(amplitude);
    }

    /// One more than the largest label.
    pub(super) fn count(&self) -> usize {
        self.labels.iter().max().map_or(0, |&label| label as usize + 1)
    }
}

/// Simulates the block's gates on each vector, or gives up.
pub(super) type Propagate<'a> = dyn FnMut(&Vectors) -> Option<Vectors> + 'a;

/// What is done to the state, in the block's own qubits.
pub enum Move {
    Call { inverse: bool },
    Diagonal { qubit: usize, entries: [Complex64; 2] },
    Repeat { times: u64, body: Vec<Move> },
}

/// The basis states that agree on the classical qubits.
#[derive(Default)]
struct Sector {
    states: Vec<u32>,
    basis: Vec<usize>,
}

struct BasisVector {
    sector: usize,
    /// By the sector's states. Those met later have 0.
    entries: Vec<Complex64>,
}

/// The part of vector `label` that lies along basis vector `along`.
struct Component {
    label: usize,
    along: usize,
    value: Complex64,
}

pub struct Subspace {
    qubits: usize,
    /// The qubits on which each basis vector has one value. Any choice is correct.
    classical: Vec<u64>,
    states: Numbering,
    /// Each state's sector, and its place there.
    homes: Vec<(u32, u32)>,
    sector_keys: Numbering,
    sectors: Vec<Sector>,
    /// Orthonormal.
    basis: Vec<BasisVector>,
    /// The images of the first `simulated` basis vectors.
    matrix: Vec<Component>,
    simulated: usize,
}

impl Subspace {
    /// An empty subspace. Its classical qubits are `turned`, which diagonal gates will act on, and
    /// those that the block leaves alone in a few of the states of `sample`.
    pub fn new(
        qubits: usize,
        turned: &[usize],
        sample: &Vectors,
        propagate: &mut Propagate,
    ) -> Option<Self> {
        let mut probes = Vectors::empty(qubits);
        let spacing = sample.keys.len().div_ceil(PROBES);
        for (label, key) in (0..).zip(sample.keys.iter().step_by(spacing)) {
            probes.push(key, label, Complex64::ONE);
        }
        let images = propagate(&probes)?;
        let mut classical = vec![u64::MAX; probes.keys.get(0).len()];
        for (key, &label) in images.keys.iter().zip(&images.labels) {
            let changes = key.iter().zip(probes.keys.get(label as usize));
            classical.iter_mut().zip(changes).for_each(|(mask, (new, old))| *mask &= !(new ^ old));
        }
        turned.iter().for_each(|&qubit| classical[qubit / 64] |= 1 << (qubit % 64));
        Some(Self {
            qubits,
            classical,
            states: Numbering::new(qubits),
            homes: Vec::new(),
            sector_keys: Numbering::new(qubits),
            sectors: Vec::new(),
            basis: Vec::new(),
            matrix: Vec::new(),
            simulated: 0,
        })
    }

    /// What `moves` make of each of `vectors`, unless that takes too many dimensions.
    pub fn evolve(
        &mut self,
        vectors: &Vectors,
        moves: &[Move],
        propagate: &mut Propagate,
    ) -> Option<Vectors> {
        let components = self.decompose(vectors)?;
        self.close(propagate)?;
        let (size, count) = (self.basis.len(), vectors.count());
        if size == 0 || size * count > MOST_COORDINATES {
            return None;
        }
        let mut coordinates = vec![Complex64::ZERO; size * count];
        components.iter().for_each(|part| coordinates[part.label * size + part.along] = part.value);
        let mut spare = coordinates.clone();
        self.play(moves, &mut coordinates, &mut spare);
        let mut evolved = Vectors::empty(self.qubits);
        for (label, coordinates) in (0..).zip(coordinates.chunks(size)) {
            for sector in &self.sectors {
                self.expand(sector, |along| coordinates[along], label, &mut evolved);
            }
        }
        Some(evolved)
    }

    /// `coordinates` holds one vector after another, and `spare` is as long.
    fn play(&self, moves: &[Move], coordinates: &mut Vec<Complex64>, spare: &mut Vec<Complex64>) {
        let size = self.basis.len();
        for step in moves {
            match *step {
                Move::Call { inverse } => {
                    spare.fill(Complex64::ZERO);
                    for (new, old) in spare.chunks_mut(size).zip(coordinates.chunks(size)) {
                        // A unitary that keeps a subspace is undone there by its adjoint.
                        for &Component { label, along, value } in &self.matrix {
                            match inverse {
                                false => new[along] += value * old[label],
                                true => new[label] += value.conj() * old[along],
                            }
                        }
                    }
                    std::mem::swap(coordinates, spare);
                }
                Move::Diagonal { qubit, entries } => {
                    for (along, vector) in self.basis.iter().enumerate() {
                        let value = bit(self.sector_keys.key(vector.sector), qubit);
                        let column = coordinates[along..].iter_mut().step_by(size);
                        column.for_each(|coordinate| *coordinate *= entries[usize::from(value)]);
                    }
                }
                Move::Repeat { times, ref body } => {
                    (0..times).for_each(|_| self.play(body, coordinates, spare));
                }
            }
        }
    }

    /// Simulates the newest basis vectors until their images add none.
    fn close(&mut self, propagate: &mut Propagate) -> Option<()> {
        for _ in 0..MOST_ROUNDS {
            let fresh = self.simulated..self.basis.len();
            if fresh.is_empty() {
                return Some(());
            }
            let mut vectors = Vectors::empty(self.qubits);
            for number in fresh.clone() {
                let (sector, unit) =
                    (self.basis[number].sector, |along| f64::from(along == number).into());
                self.expand(&self.sectors[sector], unit, number as u32, &mut vectors);
            }
            let images = self.decompose(&propagate(&vectors)?)?;
            self.matrix.extend(images);
            self.simulated = fresh.end;
        }
        None
    }

    /// Adds to `vectors` the part in `sector` of the vector with these coordinates.
    fn expand(
        &self,
        sector: &Sector,
        coordinate: impl Fn(usize) -> Complex64,
        label: u32,
        vectors: &mut Vectors,
    ) {
        if sector.basis.iter().all(|&along| coordinate(along).norm_sqr() < NEGLIGIBLE) {
            return;
        }
        let mut sum = vec![Complex64::ZERO; sector.states.len()];
        for &along in &sector.basis {
            add_multiple(&mut sum, &self.basis[along].entries, coordinate(along));
        }
        for (&state, amplitude) in sector.states.iter().zip(sum) {
            if amplitude.norm_sqr() >= NEGLIGIBLE {
                vectors.push(self.states.key(state as usize), label, amplitude);
            }
        }
    }

    /// The sector and place of each of `keys`.
    fn locate(&mut self, keys: &Keys) -> Vec<(u32, u32)> {
        let states = self.states.number(keys);
        for state in self.homes.len()..self.states.len() {
            let words = self.states.key(state).iter().zip(&self.classical);
            let key: Vec<u64> = words.map(|(word, mask)| word & mask).collect();
            let sector = self.sector_keys.number_one(&key);
            self.sectors.resize_with(self.sector_keys.len(), Sector::default);
            self.homes.push((sector as u32, self.sectors[sector].states.len() as u32));
            self.sectors[sector].states.push(state as u32);
        }
        states.into_iter().map(|state| self.homes[state as usize]).collect()
    }

    /// Writes `vectors` in the basis, which grows by whatever it lacks for that.
    fn decompose(&mut self, vectors: &Vectors) -> Option<Vec<Component>> {
        let homes = self.locate(&vectors.keys);
        let piece =
            |entry: usize| u64::from(vectors.labels[entry]) << 32 | u64::from(homes[entry].0);
        let mut order: Vec<(u64, usize)> = (0..homes.len()).map(|at| (piece(at), at)).collect();
        order.sort_unstable();
        let mut components = Vec::new();
        for entries in order.chunk_by(|a, b| a.0 == b.0) {
            let first = entries[0].1;
            let (label, sector) = (vectors.labels[first] as usize, homes[first].0 as usize);
            let mut rest = vec![Complex64::ZERO; self.sectors[sector].states.len()];
            for &(_, entry) in entries {
                rest[homes[entry].1 as usize] = vectors.amplitudes[entry];
            }
            let values = self.project(sector, rest)?;
            let parts = self.sectors[sector].basis.iter().zip(values);
            components.extend(parts.map(|(&along, value)| Component { label, along, value }));
        }
        Some(components)
    }

    /// The coordinates of `rest` in its sector's basis, by Gram–Schmidt.
    fn project(&mut self, sector: usize, mut rest: Vec<Complex64>) -> Option<Vec<Complex64>> {
        let known = &self.sectors[sector].basis;
        let mut values = vec![Complex64::ZERO; known.len()];
        let mut weight = 0.0;
        // A second sweep takes out what rounding left of the first.
        for _ in 0..2 {
            for (value, &along) in values.iter_mut().zip(known) {
                let entries = &self.basis[along].entries;
                let overlap: Complex64 = entries.iter().zip(&rest).map(|(a, b)| a.conj() * b).sum();
                add_multiple(&mut rest, entries, -overlap);
                *value += overlap;
            }
            weight = rest.iter().map(Complex64::norm_sqr).sum();
            // Each entry may have been dropped as noise before.
            if weight < NEGLIGIBLE * rest.len() as f64 {
                return Some(values);
            }
        }
        if known.len() >= MOST_DIMENSIONS {
            return None;
        }
        let norm = f64::sqrt(weight);
        rest.iter_mut().for_each(|entry| *entry /= norm);
        self.sectors[sector].basis.push(self.basis.len());
        self.basis.push(BasisVector { sector, entries: rest });
        values.push(norm.into());
        Some(values)
    }
}

fn add_multiple(sum: &mut [Complex64], entries: &[Complex64], factor: Complex64) {
    sum.iter_mut().zip(entries).for_each(|(sum, entry)| *sum += factor * entry);
}
