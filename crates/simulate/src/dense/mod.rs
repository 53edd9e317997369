//! The dense state: every amplitude, updated in as few passes over memory as can be.
//!
//! A pass picks the qubits of one cache-sized block, and applies to each block every waiting
//! operation that needs no other qubit.

mod fuse;
mod kernel;

use fuse::{Fused, Fuser};
use kernel::{Action, Chunk, Kernel, LANE_QUBITS, LANES};
use num_complex::Complex64;
use qgibbs_circuit::ir::{Gate, Matrix2, Qubit};
use rayon::prelude::*;

/// A block of this many qubits takes 256 KiB.
const BLOCK_QUBITS: usize = 14;
/// The lowest index bits are in every block, so that memory moves in pages of 1 KiB.
const PAGE_QUBITS: usize = 6;
const PAGE_CHUNKS: usize = 1 << (PAGE_QUBITS - LANE_QUBITS);
const MOST_WAITING: usize = 4096;

pub struct Dense {
    chunks: Vec<Chunk>,
    /// The index bit of each qubit, idle ones that fill up the first page included.
    position: Vec<usize>,
    waiting: Fuser,
}

impl Dense {
    /// The state with the listed amplitudes; `None` if the system refuses the memory.
    pub fn new(qubits: u32, amplitudes: impl Iterator<Item = (usize, Complex64)>) -> Option<Self> {
        let qubits = (qubits as usize).max(PAGE_QUBITS);
        let (mut chunks, count) = (Vec::new(), 1 << (qubits - LANE_QUBITS));
        chunks.try_reserve_exact(count).ok()?;
        chunks.par_extend(rayon::iter::repeat_n(Chunk::default(), count).with_min_len(1 << 12));
        for (index, amplitude) in amplitudes {
            let chunk: &mut Chunk = &mut chunks[index / LANES];
            (chunk.re[index % LANES], chunk.im[index % LANES]) = (amplitude.re, amplitude.im);
        }
        Some(Self { chunks, position: (0..qubits).collect(), waiting: Fuser::new(qubits) })
    }

    pub fn turn(&mut self, qubit: Qubit, matrix: &Matrix2) {
        self.waiting.turn(qubit, matrix);
    }

    pub fn gate(&mut self, gate: &Gate) {
        self.waiting.gate(gate);
        if self.waiting.len() >= MOST_WAITING {
            self.settle();
        }
    }

    /// Applies the waiting operations, as anything that reads the state must first.
    pub fn settle(&mut self) {
        let mut waiting = self.waiting.take();
        while !waiting.is_empty() {
            let (block_bits, chosen) = self.choose_block(&mut waiting);
            let kernels = self.kernels(block_bits, chosen);
            self.pass(block_bits >> LANE_QUBITS, &kernels);
        }
    }

    /// Takes from `waiting` what one pass can do, and returns the index bits of its blocks.
    fn choose_block(&self, waiting: &mut Vec<Fused>) -> (usize, Vec<Fused>) {
        let (mut block_bits, mut held_up) = ((1usize << PAGE_QUBITS) - 1, 0);
        let fits = |fused: &mut Fused| {
            let bits: usize = fused.qubits.iter().map(|&q| 1 << self.position[q as usize]).sum();
            let fits =
                bits & held_up == 0 && (block_bits | bits).count_ones() as usize <= BLOCK_QUBITS;
            *if fits { &mut block_bits } else { &mut held_up } |= bits;
            fits
        };
        let chosen = waiting.extract_if(.., fits).collect();
        while (block_bits.count_ones() as usize) < BLOCK_QUBITS.min(self.position.len()) {
            block_bits |= block_bits + 1;
        }
        (block_bits, chosen)
    }

    /// The kernels for `chosen`. A qubit that is needed leaves the lanes first, in exchange for
    /// the one whose next use is farthest off.
    fn kernels(&mut self, block_bits: usize, chosen: Vec<Fused>) -> Vec<Kernel> {
        let local = |position: usize| {
            (block_bits & ((1 << position) - 1)).count_ones() as usize - LANE_QUBITS
        };
        let mut uses = vec![Vec::new(); self.position.len()];
        for (time, fused) in chosen.iter().enumerate().rev() {
            fused.qubits.iter().for_each(|&qubit| uses[qubit as usize].push(time));
        }
        let mut kernels = Vec::new();
        for Fused { action, qubits } in chosen {
            let mut bits = [0; 3];
            for (bit, &qubit) in bits.iter_mut().zip(&qubits) {
                let lane = self.position[qubit as usize];
                if lane < LANE_QUBITS {
                    let idlest = (0..self.position.len())
                        .filter(|&other| {
                            (block_bits & !(LANES - 1)) >> self.position[other] & 1 == 1
                        })
                        .max_by_key(|&other| uses[other].last().copied().unwrap_or(usize::MAX))
                        .expect("a block has more qubits than its lanes");
                    let bits = [local(self.position[idlest]); 3];
                    kernels.push(Kernel { action: Action::TradeLane(lane), bits });
                    self.position.swap(qubit as usize, idlest);
                }
                *bit = local(self.position[qubit as usize]);
            }
            qubits.iter().for_each(|&qubit| _ = uses[qubit as usize].pop());
            kernels.push(Kernel { action, bits });
        }
        kernels
    }

    /// Applies `kernels` to each block. `chunk_bits` are the bits of a chunk's index within one.
    fn pass(&mut self, chunk_bits: usize, kernels: &[Kernel]) {
        let apply = |block: &mut [Chunk]| kernels.iter().for_each(|k| kernel::apply(k, block));
        let block_len = 1 << chunk_bits.count_ones();
        if chunk_bits == block_len - 1 {
            return self.chunks.par_chunks_mut(block_len).for_each(apply);
        }
        // Pages a power of two apart would evict each other, so a block is copied together.
        let mut pages: Vec<_> = self.chunks.chunks_mut(PAGE_CHUNKS).collect();
        let (count, inner) = (pages.len(), chunk_bits / PAGE_CHUNKS);
        let mut by_block: Vec<&mut [Chunk]> = kernel::bases(count, inner)
            .flat_map(|base| kernel::bases(count, !inner & (count - 1)).map(move |at| base | at))
            .map(|page| std::mem::take(&mut pages[page]))
            .collect();
        by_block.par_chunks_mut(block_len / PAGE_CHUNKS).for_each_init(Vec::new, |block, pages| {
            block.clear();
            pages.iter().for_each(|page| block.extend_from_slice(page));
            apply(block);
            for (page, done) in pages.iter_mut().zip(block.chunks(PAGE_CHUNKS)) {
                page.copy_from_slice(done);
            }
        });
    }

    pub fn len(&self) -> usize {
        self.chunks.len() * LANES
    }

    #[inline]
    pub fn amplitude(&self, index: usize) -> Complex64 {
        self.chunks[index / LANES].get(index % LANES)
    }

    /// The value of `qubit` in the basis state with this `index`.
    #[inline]
    pub fn bit(&self, index: usize, qubit: Qubit) -> bool {
        index >> self.position[qubit as usize] & 1 == 1
    }

    /// The index bits of `qubits`.
    pub fn mask(&self, qubits: &[Qubit]) -> usize {
        qubits.iter().map(|&qubit| 1 << self.position[qubit as usize]).sum()
    }

    /// The probabilities of reading 0 and 1 from `qubit`.
    pub fn odds(&mut self, qubit: Qubit) -> [f64; 2] {
        self.settle();
        let position = self.position[qubit as usize];
        let mut sums = [[0.0; LANES]; 2];
        for (number, chunk) in self.chunks.iter().enumerate() {
            let sums = &mut sums[(number * LANES) >> position & 1];
            (0..LANES).for_each(|lane| sums[lane] += chunk.get(lane).norm_sqr());
        }
        let mut odds = [0.0; 2];
        for (half, sums) in sums.iter().enumerate() {
            (0..LANES).for_each(|lane| odds[half | lane >> position & 1] += sums[lane]);
        }
        odds
    }

    /// Keeps the states in which `qubit` is `value`, and multiplies them by `scale`.
    pub fn project(&mut self, qubit: Qubit, value: bool, scale: f64) {
        let mut projector = [[Complex64::ZERO; 2]; 2];
        projector[usize::from(value)][usize::from(value)] = scale.into();
        self.turn(qubit, &projector);
    }
}
