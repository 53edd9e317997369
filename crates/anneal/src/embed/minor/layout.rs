//! A first placement with the model's overall shape, which local moves cannot find.

use std::f64::consts::PI;

use qgibbs_support::random::Rng;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::hops::Hops;
use crate::embed::chains::Interactions;
use crate::embed::graph::WorkingGraph;

/// How often a long, thin model may be folded back on itself.
const FOLDS: [usize; 6] = [2, 3, 4, 6, 9, 13];
const ROTATIONS: usize = 8;
const QUBITS_PER_VARIABLE: f64 = 1.8;
const SMOOTHINGS: usize = 4;
const WALKS: usize = 8;

/// A variable or a qubit, and where it lies.
type Point = (usize, [f64; 2]);

/// A qubit for each variable: the best of several drawings of the model on the chip's middle.
pub(super) fn initial(
    source: &Interactions,
    graph: &WorkingGraph,
    hops: &Hops,
    rng: &mut Rng,
) -> Vec<usize> {
    let joined = connected(source);
    if joined.iter().all(|others| others.len() <= 2)
        && source.iter().any(|others| others.len() < 2)
        && let Some(qubit_of) = (0..WALKS).find_map(|_| walk(&joined, graph, rng))
    {
        return qubit_of;
    }
    let drawing = draw(&joined, rng);
    let rotations =
        (0..ROTATIONS).map(|step| rotated(&drawing, PI / 2.0 * step as f64 / ROTATIONS as f64));
    let mut qubits = middle(graph, (source.len() as f64 * QUBITS_PER_VARIABLE) as usize + 8);
    let placements =
        rotations.chain(FOLDS.map(|folds| folded(&drawing, folds))).map(|mut points| {
            let mut qubit_of = vec![0; source.len()];
            assign(&mut points, &mut qubits, 0, &mut qubit_of);
            qubit_of
        });
    let length = |qubit_of: &Vec<usize>| -> usize {
        let ends = source
            .iter()
            .zip(qubit_of)
            .flat_map(|(others, &a)| others.iter().map(move |&b| (a, b)));
        ends.map(|(a, b)| usize::from(hops.between(a, qubit_of[b]))).sum()
    };
    placements.min_by_key(length).expect("there are several drawings")
}

/// Lays a path along a walk that keeps to the qubits with the most free neighbours.
fn walk(path: &Interactions, graph: &WorkingGraph, rng: &mut Rng) -> Option<Vec<usize>> {
    let depths = distances(path, path.iter().position(|others| others.len() < 2)?);
    let (mut taken, mut steps) = (vec![false; graph.lattice.indices()], Vec::new());
    let mut next = graph.qubits().choose(rng);
    while steps.len() < path.len() {
        let qubit = next?;
        taken[qubit] = true;
        steps.push(qubit);
        let free = |qubit: usize| graph.neighbours(qubit).iter().copied().filter(|&it| !taken[it]);
        next = free(qubit).max_by_key(|&it| (free(it).count(), rng.random::<u8>()));
    }
    Some(depths.into_iter().map(|depth| steps[depth as usize]).collect())
}

/// Each coordinate is how much nearer a variable is to one of two far-apart variables than to the
/// other. The first runs along the model's length.
fn draw(source: &Interactions, rng: &mut Rng) -> Vec<Point> {
    let variables = 0..source.len();
    let farthest = |by: &dyn Fn(usize) -> f64| {
        variables.clone().max_by(|&a, &b| by(a).total_cmp(&by(b))).unwrap_or(0)
    };
    let from_any = distances(source, rng.random_range(variables.clone()));
    let west = distances(source, farthest(&|it| from_any[it]));
    let east = distances(source, farthest(&|it| west[it]));
    let central = distances(source, farthest(&|it| west[it].min(east[it])));
    let north = distances(source, farthest(&|it| central[it] - 2.0 * (west[it] - east[it]).abs()));
    let south = distances(source, farthest(&|it| north[it] - 2.0 * (west[it] - east[it]).abs()));
    let mut points: Vec<[f64; 2]> =
        variables.map(|it| [west[it] - east[it], north[it] - south[it]]).collect();
    // Averaging with the neighbours breaks the ties of whole-number distances.
    for _ in 0..SMOOTHINGS {
        let mean = |(others, own): (&Vec<usize>, &[f64; 2])| {
            [0, 1].map(|axis| {
                (own[axis] + others.iter().map(|&it| points[it][axis]).sum::<f64>())
                    / (1 + others.len()) as f64
            })
        };
        points = source.iter().zip(&points).map(mean).collect();
    }
    points.into_iter().enumerate().collect()
}

/// The model with its separate parts joined end to end.
fn connected(source: &Interactions) -> Interactions {
    let (mut joined, mut depths) = (source.clone(), vec![f64::NAN; source.len()]);
    let mut previous_end: Option<usize> = None;
    for start in 0..source.len() {
        if depths[start].is_nan()
            && let Some(end) = previous_end.replace(explore(source, start, &mut depths))
        {
            joined[end].push(start);
            joined[start].push(end);
        }
    }
    joined
}

fn distances(source: &Interactions, start: usize) -> Vec<f64> {
    let mut depths = vec![f64::NAN; source.len()];
    explore(source, start, &mut depths);
    depths
}

/// Fills in the unknown `depths` breadth first, and returns the deepest variable.
fn explore(source: &Interactions, start: usize, depths: &mut [f64]) -> usize {
    let (mut queue, mut next) = (vec![start], 0);
    depths[start] = 0.0;
    while let Some(&variable) = queue.get(next) {
        next += 1;
        for &other in &source[variable] {
            if depths[other].is_nan() {
                depths[other] = depths[variable] + 1.0;
                queue.push(other);
            }
        }
    }
    queue[next - 1]
}

fn rotated(drawing: &[Point], angle: f64) -> Vec<Point> {
    let (sin, cos) = angle.sin_cos();
    drawing.iter().map(|&(it, [x, y])| (it, [cos * x + sin * y, cos * y - sin * x])).collect()
}

/// The drawing as a snake of `folds` bands, each mirrored so that it joins the one before.
fn folded(drawing: &[Point], folds: usize) -> Vec<Point> {
    let mut points = drawing.to_vec();
    points.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    for (band, points) in points.chunks_mut(drawing.len().div_ceil(folds)).enumerate() {
        let (length, sign) = (points.len() as f64, if band % 2 == 0 { 1.0 } else { -1.0 });
        let slice = (length / folds as f64).sqrt().ceil() as usize;
        for (step, points) in points.chunks_mut(slice).enumerate() {
            points.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));
            for (across, point) in points.iter_mut().enumerate() {
                let [x, y] = [(step * slice) as f64 / length, (across as f64 + 0.5) / slice as f64];
                point.1 = [sign * (x - 0.5), band as f64 + sign * (y - 0.5)];
            }
        }
    }
    points
}

/// A square of `count` working qubits, around the middle of them all.
fn middle(graph: &WorkingGraph, count: usize) -> Vec<Point> {
    let mut qubits: Vec<Point> = graph.qubits().map(|it| (it, graph.lattice.centre(it))).collect();
    let mean =
        [0, 1].map(|axis| qubits.iter().map(|it| it.1[axis]).sum::<f64>() / qubits.len() as f64);
    let distance = |&(_, [x, y]): &Point| (x - mean[0]).abs().max((y - mean[1]).abs());
    qubits.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    qubits.truncate(count);
    qubits
}

/// Halves the variables and the qubits alike, across and down in turn.
fn assign(variables: &mut [Point], qubits: &mut [Point], axis: usize, qubit_of: &mut [usize]) {
    if let [(variable, _)] = *variables {
        qubit_of[variable] = qubits[0].0;
        return;
    }
    let half = variables.len() / 2;
    let share = qubits.len() * half / variables.len();
    let order = |a: &Point, b: &Point| a.1[axis].total_cmp(&b.1[axis]).then(a.0.cmp(&b.0));
    variables.select_nth_unstable_by(half, order);
    qubits.select_nth_unstable_by(share, order);
    let (variables, qubits) = (variables.split_at_mut(half), qubits.split_at_mut(share));
    assign(variables.0, qubits.0, 1 - axis, qubit_of);
    assign(variables.1, qubits.1, 1 - axis, qubit_of);
}
