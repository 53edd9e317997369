//! Operations on a block of amplitudes that fits the cache.
//!
//! Eight amplitudes fill a [`Chunk`], and no operation aims at the three qubits that tell them
//! apart. All arithmetic is therefore lane by lane, which the compiler turns into SIMD.

use std::array::from_fn;

use multiversion::multiversion;
use num_complex::Complex64;

pub(super) const LANE_QUBITS: usize = 3;
pub(super) const LANES: usize = 1 << LANE_QUBITS;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Chunk {
    pub(super) re: [f64; LANES],
    pub(super) im: [f64; LANES],
}

pub(super) type Matrix<const N: usize> = [[Complex64; N]; N];

/// What an operation does to its qubits, of which the first is the lowest bit of a matrix index.
#[derive(Clone, Debug)]
pub(super) enum Action {
    One(Matrix<2>),
    Two(Box<Matrix<4>>),
    Toffoli,
    /// Trades the qubit for this one of the lane qubits.
    TradeLane(usize),
}

/// An action on bits of a chunk's index within its block.
pub(super) struct Kernel {
    pub(super) action: Action,
    pub(super) bits: [usize; 3],
}

#[multiversion(targets("x86_64+avx512f+avx512vl+fma", "x86_64+avx2+fma"))]
pub(super) fn apply(kernel: &Kernel, block: &mut [Chunk]) {
    let [a, b, c] = kernel.bits.map(|bit| 1 << bit);
    match &kernel.action {
        Action::One(matrix) => multiply(block, [0, a], matrix),
        Action::Two(matrix) => multiply(block, [0, a, b, a | b], matrix),
        Action::Toffoli => {
            for base in bases(block.len(), a | b | c) {
                block.swap(base | a | b, base | a | b | c);
            }
        }
        Action::TradeLane(0) => trade::<1>(block, a),
        Action::TradeLane(1) => trade::<2>(block, a),
        Action::TradeLane(_) => trade::<4>(block, a),
    }
}

/// The indices below `len` that have no bit of `mask`, in order.
#[inline(always)]
pub(super) fn bases(len: usize, mask: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), move |base| Some(((base | mask) + 1) & !mask))
        .take_while(move |&base| base < len)
}

impl Chunk {
    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Complex64 {
        Complex64::new(self.re[lane], self.im[lane])
    }

    #[inline(always)]
    fn times(&self, factor: Complex64) -> Self {
        Self {
            re: from_fn(|i| self.re[i].mul_add(factor.re, -self.im[i] * factor.im)),
            im: from_fn(|i| self.im[i].mul_add(factor.re, self.re[i] * factor.im)),
        }
    }

    #[inline(always)]
    fn add(&mut self, other: &Self, factor: Complex64) {
        for i in 0..LANES {
            self.re[i] =
                other.re[i].mul_add(factor.re, (-other.im[i]).mul_add(factor.im, self.re[i]));
            self.im[i] = other.im[i].mul_add(factor.re, other.re[i].mul_add(factor.im, self.im[i]));
        }
    }
}

#[inline(always)]
fn multiply<const N: usize>(block: &mut [Chunk], offsets: [usize; N], matrix: &Matrix<N>) {
    let (len, mask) = (block.len(), offsets[N - 1]);
    if (0..N).all(|row| (0..N).all(|column| row == column || matrix[row][column] == 0.0.into())) {
        for (entry, offset) in offsets.into_iter().enumerate() {
            let factor = matrix[entry][entry];
            if (factor - 1.0).norm_sqr() > 1e-31 {
                for base in bases(len, mask) {
                    block[base | offset] = block[base | offset].times(factor);
                }
            }
        }
        return;
    }
    for base in bases(len, mask) {
        let mut inputs = [Chunk::default(); N];
        for column in 0..N {
            inputs[column] = block[base | offsets[column]];
        }
        for row in 0..N {
            let mut sum = inputs[0].times(matrix[row][0]);
            for column in 1..N {
                sum.add(&inputs[column], matrix[row][column]);
            }
            block[base | offsets[row]] = sum;
        }
    }
}

#[inline(always)]
fn trade<const LANE: usize>(block: &mut [Chunk], offset: usize) {
    let traded = |low: [f64; LANES], high: [f64; LANES]| {
        let pick = |i: usize, lane: usize| if i & LANE == 0 { low[lane] } else { high[lane] };
        (from_fn(|i| pick(i, i & !LANE)), from_fn(|i| pick(i, i | LANE)))
    };
    for halves in block.chunks_exact_mut(2 * offset) {
        let (lows, highs) = halves.split_at_mut(offset);
        for (low, high) in lows.iter_mut().zip(highs) {
            (low.re, high.re) = traded(low.re, high.re);
            (low.im, high.im) = traded(low.im, high.im);
        }
    }
}
