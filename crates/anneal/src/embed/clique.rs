//! Embeds a complete graph as a triangle of L-shaped chains.
//!
//! From a corner, the nearest vertical line pairs with the farthest horizontal one, the second
//! nearest with the second farthest, and so on. Each chain runs from where its two lines cross
//! to the corner's edges, so every two chains cross. Dead qubits spoil some pairs of lines, and
//! the best order-keeping matching of the rest is a longest common subsequence.

use qgibbs_support::parallel;
use qgibbs_support::random::stream;
use rand::RngExt;

use super::chains::{Chains, longest, qubit_count};
use super::graph::WorkingGraph;
use super::staircase;
use super::track::{Ell, Track};
use super::trim::trim;
use crate::model::Bqm;

/// How many spare lines a triangle may pass over, in the order tried.
const SLACKS: [usize; 12] = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48];
/// Slacks tried in all once one has succeeded.
const SLACKS_AFTER_SUCCESS: usize = 3;
const CELLS_PER_SLACK: usize = 3_000_000;
const MAX_CORNERS: usize = 10_000;
/// The largest triangles start within this many lines of the lattice's edge.
const EDGE_LINES: usize = 16;
/// The best triangles are trimmed until this many qubits have been looked at.
const TRIMMED_QUBITS: usize = 30_000;
/// Staircases are tried on lattices with at most this many lines a side, since the work grows
/// with the cube, and over this many more lines than the largest triangle has chains.
const MAX_STAIRCASE_LINES: usize = 300;
const STAIRCASE_SPARES: [usize; 3] = [4, 6, 8];
/// The worth of one more chain, which outweighs any difference in lengths.
const CHAIN_WORTH: u64 = 1 << 32;

fn length(ell: &Ell) -> u64 {
    ell.iter().map(|(from, to)| u64::from(from.abs_diff(*to)) + 1).sum()
}

fn path(ell: &Ell) -> Vec<usize> {
    let steps = |&(from, to): &(u32, u32)| {
        (0..=from.abs_diff(to))
            .map(move |step| (if from < to { from + step } else { from - step }) as usize)
    };
    ell.iter().flat_map(steps).collect()
}

/// The lines of one direction in each order that a triangle may take them: from either side,
/// and among lines at one position, either offset first.
fn orders(graph: &WorkingGraph, direction: usize, usable: &[bool]) -> Vec<Vec<Track>> {
    let lines = graph.lattice.lines(direction);
    let coordinates = lines[lines.len() - 1].position + 1;
    let mut tracks: Vec<Track> =
        lines.iter().map(|line| Track::new(line, coordinates, usable, graph)).collect();
    let shared = tracks[0].position == tracks[1].position;
    let mut orders = Vec::new();
    for sign in [1, -1].into_iter().take(1 + usize::from(shared)) {
        tracks.sort_by_key(|track| (track.position, sign * track.offset as isize));
        orders.extend([tracks.clone(), tracks.iter().rev().cloned().collect()]);
    }
    orders
}

fn tracks(graph: &WorkingGraph) -> [Vec<Vec<Track>>; 2] {
    let mut usable: Vec<bool> =
        (0..graph.lattice.indices()).map(|qubit| graph.works(qubit)).collect();
    // A triangle relies on every crossing, so a dead one costs one of its qubits.
    for (a, b) in graph.lattice.crossings() {
        if usable[a] && usable[b] && !graph.coupled(a, b) {
            usable[if (a + b) % 2 == 0 { a } else { b }] = false;
        }
    }
    [0, 1].map(|direction| orders(graph, direction, &usable))
}

/// The most variables that fit however they interact.
pub fn largest_size(graph: &WorkingGraph) -> usize {
    largest(&tracks(graph)).len()
}

/// A chain for each variable of `model`, with the qubits that its interactions do not need gone.
pub(super) fn find(model: &Bqm, graph: &WorkingGraph, seed: u64) -> Option<Chains> {
    let (size, orders) = (model.variables(), tracks(graph));
    if size > orders[0][0].len() {
        return None;
    }
    let (mut triangles, mut successes) = (Vec::new(), 0);
    for slack in SLACKS.into_iter().filter(|slack| size + slack <= orders[0][0].len()) {
        triangles.extend(sampled_triangles(&orders, size, slack, seed));
        successes += usize::from(!triangles.is_empty());
        if successes == SLACKS_AFTER_SUCCESS {
            break;
        }
    }
    if triangles.is_empty() {
        triangles.push(shortest(Some(largest(&orders)).filter(|ells| ells.len() >= size)?, size));
    }
    let lengths = |triangle: &Vec<Ell>| triangle.iter().map(length).collect::<Vec<_>>();
    triangles.sort_by_cached_key(|it| {
        (it.iter().map(|ell| length(ell).pow(2)).sum::<u64>(), lengths(it))
    });
    // The lattice repeats, and with it most triangles.
    triangles.dedup_by_key(|triangle| lengths(triangle));
    triangles.truncate(1 + TRIMMED_QUBITS / lengths(&triangles[0]).iter().sum::<u64>() as usize);
    let trimmed = parallel::map(&triangles, |it| trim(it.iter().map(path).collect(), model, graph));
    trimmed.into_iter().min_by_key(|chains| (longest(chains), qubit_count(chains)))
}

/// The triangles of `size` chains at random corners, each over `slack` more lines than that.
fn sampled_triangles(
    orders: &[Vec<Vec<Track>>; 2],
    size: usize,
    slack: usize,
    seed: u64,
) -> Vec<Vec<Ell>> {
    let (window, mut rng) = (size + slack, stream(seed, slack as u64));
    let mut lines = |direction: usize| {
        let order = &orders[direction][rng.random_range(0..orders[direction].len())];
        &order[rng.random_range(0..=order.len() - window)..][..window]
    };
    let count = (CELLS_PER_SLACK / (window * (2 * slack + 1))).min(MAX_CORNERS);
    let corners: Vec<_> = (0..count).map(|_| (lines(0), lines(1))).collect();
    let found =
        parallel::map(&corners, |(verticals, horizontals)| triangle(verticals, horizontals, slack));
    found.into_iter().filter(|ells| ells.len() >= size).map(|ells| shortest(ells, size)).collect()
}

fn largest(orders: &[Vec<Vec<Track>>; 2]) -> Vec<Ell> {
    let (triangle, [verticals, horizontals]) =
        (largest_triangle(orders), orders.each_ref().map(|it| &it[0]));
    let sizes = STAIRCASE_SPARES.map(|spare| triangle.len() + spare);
    let sizes = sizes
        .into_iter()
        .filter(|&lines| lines <= verticals.len() && verticals.len() <= MAX_STAIRCASE_LINES);
    let staircases =
        parallel::map(sizes, |lines| staircase::largest(verticals, horizontals, lines));
    staircases.into_iter().chain([triangle]).max_by_key(Vec::len).unwrap_or_default()
}

fn largest_triangle(orders: &[Vec<Vec<Track>>; 2]) -> Vec<Ell> {
    let [verticals, horizontals] = orders.each_ref().map(|orders| {
        let starts = || (0..=EDGE_LINES).step_by(2);
        orders.iter().flat_map(|order| starts().map(|start| &order[start..])).collect::<Vec<_>>()
    });
    let across = |vertical: &[Track]| {
        let found =
            horizontals.iter().map(|it| triangle(vertical, it, vertical.len().max(it.len())));
        found.max_by_key(Vec::len)
    };
    parallel::map(verticals, across).into_iter().flatten().max_by_key(Vec::len).unwrap_or_default()
}

fn shortest(mut ells: Vec<Ell>, size: usize) -> Vec<Ell> {
    if ells.len() > size {
        ells.sort_by_key(length);
        ells.truncate(size);
    }
    ells
}

/// The most and shortest chains from the corner of the first two lines. QubitLine i pairs only with
/// lines within `slack` of the i-th farthest.
fn triangle(verticals: &[Track], horizontals: &[Track], slack: usize) -> Vec<Ell> {
    let (rows, columns, band) = (verticals.len(), horizontals.len(), 2 * slack + 3);
    let ell = |i: usize, j: usize| -> Option<Ell> {
        let (vertical, horizontal) = (&verticals[i - 1], &horizontals[columns - j]);
        Some([
            vertical.arm(horizontals[0].position, horizontal.position)?,
            horizontal.arm(vertical.position, verticals[0].position)?,
        ])
    };
    // The band has a margin of zeros on either side.
    let cell = |i: usize, j: usize| i * band + j + slack + 1 - i;
    let mut worth = vec![0; (rows + 1) * band];
    for i in 1..=rows {
        for j in i.saturating_sub(slack).max(1)..=(i + slack).min(columns) {
            let paired = ell(i, j)
                .map_or(0, |ell| worth[cell(i - 1, j - 1)] + CHAIN_WORTH - length(&ell).pow(2));
            worth[cell(i, j)] = paired.max(worth[cell(i - 1, j)]).max(worth[cell(i, j - 1)]);
        }
    }
    let (mut i, mut j, mut ells) = (rows, columns, Vec::new());
    while worth[cell(i, j)] > 0 {
        if worth[cell(i, j)] == worth[cell(i - 1, j)] {
            i -= 1;
        } else if worth[cell(i, j)] == worth[cell(i, j - 1)] {
            j -= 1;
        } else {
            ells.extend(ell(i, j));
            (i, j) = (i - 1, j - 1);
        }
    }
    ells
}
