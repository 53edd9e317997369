//! The geometry of Pegasus and Zephyr.
//!
//! Qubits are segments laid end to end along vertical and horizontal lines. Couplers join
//! qubits that follow each other on a line, that cross, or that overlap on twin lines.

use std::fmt::{self, Display};
use std::ops::Range;

use crate::support::error::{Result, bail, ensure};

const MAX_SIZE: usize = 32;
/// Where Pegasus's vertical and horizontal lines start, for each four of twelve.
const PEGASUS_OFFSETS: [[usize; 3]; 2] = [[2, 10, 6], [6, 2, 10]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lattice {
    Pegasus(usize),
    Zephyr(usize),
}

#[derive(Clone)]
pub(super) struct Line {
    /// Its coordinate across the lines of its own direction.
    pub(super) position: usize,
    /// The coordinate along it at which its first qubit starts.
    pub(super) offset: usize,
    span: usize,
    /// Ocean's indices of its qubits.
    pub(super) qubits: Range<usize>,
}

impl Line {
    pub(super) fn qubit_at(&self, coordinate: usize) -> Option<usize> {
        let qubit = self.qubits.start + coordinate.checked_sub(self.offset)? / self.span;
        self.qubits.contains(&qubit).then_some(qubit)
    }
}

impl Lattice {
    pub(super) fn new(family: &str, size: usize) -> Result<Self> {
        let (lattice, least) = match family.to_lowercase().as_str() {
            "pegasus" => (Self::Pegasus(size), 2),
            "zephyr" => (Self::Zephyr(size), 1),
            _ => bail!("the topology `{family}` is not pegasus or zephyr"),
        };
        ensure!(
            (least..=MAX_SIZE).contains(&size),
            "{family} takes sizes from {least} to {MAX_SIZE}"
        );
        Ok(lattice)
    }

    /// The smallest few lattices of each family that have an index for `qubit`.
    pub(super) fn holding(qubit: usize) -> impl Iterator<Item = Self> {
        [Self::Pegasus, Self::Zephyr].into_iter().flat_map(move |family| {
            (1..=MAX_SIZE).map(family).filter(move |lattice| qubit < lattice.indices()).take(2)
        })
    }

    /// The lines in one direction, and the qubits on each.
    fn shape(self) -> (usize, usize) {
        match self {
            Self::Pegasus(size) => (12 * size, size - 1),
            Self::Zephyr(size) => (8 * (2 * size + 1), size),
        }
    }

    /// One more than the highest index of a qubit.
    pub(super) fn indices(self) -> usize {
        2 * self.shape().0 * self.shape().1
    }

    /// The vertical lines for `direction` 0 and the horizontal ones for 1, by position.
    pub(super) fn lines(self, direction: usize) -> Vec<Line> {
        let (count, length) = self.shape();
        let line = |line: usize| {
            let (position, offset, span) = match self {
                Self::Pegasus(_) => (line, PEGASUS_OFFSETS[direction][line % 12 / 4], 12),
                Self::Zephyr(_) => (line / 8, line % 2, 2),
            };
            let first = (direction * count + line) * length;
            Line { position, offset, span, qubits: first..first + length }
        };
        (0..count).map(line).collect()
    }

    /// The couplers between a vertical and a horizontal qubit.
    pub(super) fn crossings(self) -> Vec<(usize, usize)> {
        let (verticals, horizontals) = (self.lines(0), self.lines(1));
        let cross = |a: &Line, b: &Line| Some((a.qubit_at(b.position)?, b.qubit_at(a.position)?));
        verticals.iter().flat_map(|a| horizontals.iter().filter_map(move |b| cross(a, b))).collect()
    }

    /// Every coupler, lower index first, ascending. A qubit that crosses none is left out.
    pub(super) fn couplers(self) -> Vec<(usize, usize)> {
        let mut couplers = self.crossings();
        let mut crosses = vec![false; self.indices()];
        couplers.iter().for_each(|&(a, b)| (crosses[a], crosses[b]) = (true, true));
        for twins in [self.lines(0), self.lines(1)].concat().chunks(2) {
            for line in twins {
                couplers.extend(line.qubits.clone().skip(1).map(|qubit| (qubit - 1, qubit)));
            }
            let coordinates = 0..twins[0].offset + twins[0].span * twins[0].qubits.len();
            couplers.extend(
                coordinates.filter_map(|at| twins[0].qubit_at(at).zip(twins[1].qubit_at(at))),
            );
        }
        couplers.retain(|&(a, b)| crosses[a] && crosses[b]);
        couplers.sort_unstable();
        couplers.dedup();
        couplers
    }
}

impl Display for Lattice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pegasus(size) => write!(f, "pegasus:{size}"),
            Self::Zephyr(size) => write!(f, "zephyr:{size}"),
        }
    }
}
