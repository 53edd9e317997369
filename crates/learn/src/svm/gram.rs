//! The kernel matrix as LIBSVM's solver asks for it: row by row, from a cache of bounded size.
//!
//! The crate's own matrices walk sparse vectors; these use the dense SIMD kernels.

use std::cell::Cell;

use libsvm_rs::cache::Cache;
use libsvm_rs::qmatrix::QMatrix;

use crate::model::{Kernel, Points};
use qgibbs_support::parallel;

const CACHE_BYTES: usize = 256 << 20;
/// Multiplications that are worth a task of their own.
const TASK_SIZE: usize = 1 << 18;

/// Cached rows of `signs[i]·signs[j]·K(i, j)`.
pub(super) struct Gram<'a> {
    kernel: Kernel,
    points: Points,
    signs: Vec<f32>,
    diagonal: Vec<f64>,
    cache: Cache,
    values: Vec<f64>,
    /// The solver does not say how many steps it took, but each step asks for rows.
    requests: &'a Cell<usize>,
}

impl<'a> Gram<'a> {
    pub(super) fn new(
        points: &[&[f64]],
        signs: &[i8],
        kernel: Kernel,
        requests: &'a Cell<usize>,
    ) -> Self {
        Self {
            kernel,
            points: Points::new(points[0].len(), points.iter()),
            signs: signs.iter().map(|&sign| sign.into()).collect(),
            diagonal: points.iter().map(|point| kernel.with_itself(point)).collect(),
            cache: Cache::new(points.len(), CACHE_BYTES),
            values: vec![0.0; points.len()],
            requests,
        }
    }
}

impl QMatrix for Gram<'_> {
    fn get_q(&mut self, i: usize, len: usize) -> &[f32] {
        self.requests.set(self.requests.get() + 1);
        let (row, start) = self.cache.get_data(i, len);
        if start < len {
            let (kernel, points, point) = (self.kernel, &self.points, self.points.get(i));
            let values = &mut self.values[start..len];
            let task = (TASK_SIZE / (point.len() + 16)).max(1).next_multiple_of(16);
            if values.len() < 2 * task {
                kernel.row(&point, points, start, values);
            } else {
                let tasks = values.chunks_mut(task).enumerate();
                parallel::map(tasks, |(n, values)| {
                    kernel.row(&point, points, start + n * task, values)
                });
            }
            for ((entry, value), sign) in
                row[start..len].iter_mut().zip(values).zip(&self.signs[start..])
            {
                *entry = *value as f32 * sign * self.signs[i];
            }
        }
        &row[..len]
    }

    fn get_qd(&self) -> &[f64] {
        &self.diagonal
    }

    fn swap_index(&mut self, i: usize, j: usize) {
        self.cache.swap_index(i, j);
        self.points.swap(i, j);
        self.signs.swap(i, j);
        self.diagonal.swap(i, j);
    }
}

/// A regression's matrix, where each point stands twice: above the tube, and negated below it.
pub(super) struct Doubled<'a> {
    gram: Gram<'a>,
    /// Each variable's point and sign.
    variables: Vec<(u32, f32)>,
    diagonal: Vec<f64>,
    row: Vec<f32>,
    /// The variable that `row` belongs to; the solver asks for each twice running.
    held: Option<usize>,
}

impl<'a> Doubled<'a> {
    pub(super) fn new(gram: Gram<'a>) -> Self {
        let points = 0..gram.diagonal.len() as u32;
        let variables = [1.0, -1.0].map(|sign| points.clone().map(move |point| (point, sign)));
        let variables = variables.into_iter().flatten().collect();
        Self { variables, diagonal: gram.diagonal.repeat(2), gram, row: Vec::new(), held: None }
    }
}

impl QMatrix for Doubled<'_> {
    fn get_q(&mut self, i: usize, len: usize) -> &[f32] {
        let (point, own_sign) = self.variables[i];
        let full = self.gram.get_q(point as usize, self.variables.len() / 2);
        if self.held.replace(i) != Some(i) || self.row.len() != len {
            let entry = |&(other, sign): &(u32, f32)| own_sign * sign * full[other as usize];
            self.row.clear();
            self.row.extend(self.variables[..len].iter().map(entry));
        }
        &self.row
    }

    fn get_qd(&self) -> &[f64] {
        &self.diagonal
    }

    fn swap_index(&mut self, i: usize, j: usize) {
        self.variables.swap(i, j);
        self.diagonal.swap(i, j);
        self.held = None;
    }
}
