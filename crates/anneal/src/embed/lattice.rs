//! The geometry of Pegasus and Zephyr.
//!
//! Qubits are segments laid end to end along vertical and horizontal lines. Couplers join
//! qubits that follow each other on a line, that cross, or that overlap on twin lines.

use std::fmt::{self, Display};
use std::ops::Range;

use qgibbs_support::error::{Result, bail, ensure};

const MAX_SIZE: usize = 32;
/// Where Pegasus's vertical and horizontal lines start, for each four of twelve.
const PEGASUS_OFFSETS: [[usize; 3]; 2] = [[2, 10, 6], [6, 2, 10]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lattice {
    Pegasus(usize),
    Zephyr(usize),
}

#[derive(Clone)]
pub(super) struct QubitLine {
    /// Its coordinate across the lines of its own direction.
    pub(super) position: usize,
    /// The coordinate along it at which its first qubit starts.
    pub(super) offset: usize,
    span: usize,
    /// Ocean's indices of its qubits.
    pub(super) qubits: Range<usize>,
}

/// A qubit's place: the lattice repeats from cell to cell, and each has one qubit of every kind.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) x: usize,
    pub(super) y: usize,
    pub(super) kind: usize,
}

impl QubitLine {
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

    /// The cells along each side.
    pub(super) fn cells(self) -> usize {
        self.shape().1 + 1
    }

    pub(super) fn qubits_per_cell(self) -> usize {
        match self {
            Self::Pegasus(_) => 24,
            Self::Zephyr(_) => 32,
        }
    }

    pub(super) fn site(self, qubit: usize) -> Site {
        let ((count, length), lines) = (self.shape(), self.qubits_per_cell() / 2);
        let (direction, line, along) =
            (qubit / length / count, qubit / length % count, qubit % length);
        let (x, y) = if direction == 0 { (line / lines, along) } else { (along, line / lines) };
        Site { x, y, kind: direction * lines + line % lines }
    }

    pub(super) fn qubit(self, Site { x, y, kind }: Site) -> Option<usize> {
        let ((count, length), lines) = (self.shape(), self.qubits_per_cell() / 2);
        let (across, along) = if kind < lines { (x, y) } else { (y, x) };
        let line = across * lines + kind % lines;
        (line < count && along < length).then_some((kind / lines * count + line) * length + along)
    }

    /// 0 for a vertical qubit, and 1 for a horizontal one.
    pub(super) fn direction(self, qubit: usize) -> usize {
        qubit / (self.indices() / 2)
    }

    /// The middle of a qubit, in cells.
    pub(super) fn centre(self, qubit: usize) -> [f64; 2] {
        let (count, length) = self.shape();
        let direction = self.direction(qubit);
        let QubitLine { position, offset, span, qubits } =
            self.line(direction, qubit / length % count);
        let along = (offset + span * (qubit - qubits.start)) as f64 + (span - 1) as f64 / 2.0;
        let [across, along] = [position as f64, along].map(|it| it / span as f64);
        if direction == 0 { [across, along] } else { [along, across] }
    }

    /// For each kind of qubit far from any edge, the cells across and down to each of its
    /// neighbours, and that one's kind.
    pub(super) fn steps(self) -> Vec<Vec<(isize, isize, usize)>> {
        const MIDDLE: usize = 3;
        let patch = match self {
            Self::Pegasus(_) => Self::Pegasus(2 * MIDDLE + 1),
            Self::Zephyr(_) => Self::Zephyr(2 * MIDDLE + 1),
        };
        let mut steps = vec![Vec::new(); self.qubits_per_cell()];
        for (from, to) in patch.couplers().into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
            let (from, to) = (patch.site(from), patch.site(to));
            if (from.x, from.y) == (MIDDLE, MIDDLE) {
                let [dx, dy] = [to.x, to.y].map(|it| it as isize - MIDDLE as isize);
                steps[from.kind].push((dx, dy, to.kind));
            }
        }
        steps
    }

    /// The vertical lines for `direction` 0 and the horizontal ones for 1, by position.
    pub(super) fn lines(self, direction: usize) -> Vec<QubitLine> {
        (0..self.shape().0).map(|line| self.line(direction, line)).collect()
    }

    fn line(self, direction: usize, line: usize) -> QubitLine {
        let (count, length) = self.shape();
        let (position, offset, span) = match self {
            Self::Pegasus(_) => (line, PEGASUS_OFFSETS[direction][line % 12 / 4], 12),
            Self::Zephyr(_) => (line / 8, line % 2, 2),
        };
        let first = (direction * count + line) * length;
        QubitLine { position, offset, span, qubits: first..first + length }
    }

    /// The couplers between a vertical and a horizontal qubit.
    pub(super) fn crossings(self) -> Vec<(usize, usize)> {
        let (verticals, horizontals) = (self.lines(0), self.lines(1));
        let cross =
            |a: &QubitLine, b: &QubitLine| Some((a.qubit_at(b.position)?, b.qubit_at(a.position)?));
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
