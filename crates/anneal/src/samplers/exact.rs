//! The energy of every state.

use std::sync::Mutex;

use qgibbs_support::error::{Error, Result};
use qgibbs_support::progress::{Progress, Tasks};
use qgibbs_support::{message, parallel, setting};

use super::ising::{Ising, spin};

const MAX_VARIABLES: usize = 32;
/// The energies of this many variables' states are made together and stay in the cache.
const BLOCK_BITS: usize = 11;
const TASK_BITS: usize = 8;

/// Variable i is bit i of `index`.
pub(super) fn state_of(index: u64, variables: usize) -> Vec<bool> {
    (0..variables).map(|i| index >> i & 1 == 1).collect()
}

/// Fills `sums` with `base` + Σ fields·spins for each setting of the spins.
fn fill_linear(sums: &mut [f64], base: f64, fields: &[f64]) {
    sums[0] = base - fields.iter().sum::<f64>();
    for (bit, field) in fields.iter().enumerate() {
        let (down, up) = sums.split_at_mut(1 << bit);
        up.iter_mut().zip(down).for_each(|(up, down)| *up = *down + 2.0 * field);
    }
}

/// The energy of each state of the first `bits` variables, as if there were no others.
pub(super) fn energies(model: &Ising, bits: usize) -> Vec<f64> {
    let mut energies = vec![0.0; 1 << bits];
    for bit in 0..bits {
        let mut couplings = vec![0.0; bit];
        for &(j, bias) in model.neighbours[bit].iter().filter(|entry| (entry.0 as usize) < bit) {
            couplings[j as usize] = bias;
        }
        let (down, up) = energies.split_at_mut(1 << bit);
        fill_linear(up, model.fields[bit], &couplings);
        for (down, up) in down.iter_mut().zip(up) {
            (*down, *up) = (*down - *up, *down + *up);
        }
    }
    energies
}

/// The `count` states of lowest energy.
pub(super) fn lowest_states(
    model: &Ising,
    count: usize,
    progress: &dyn Progress,
) -> Result<Vec<Vec<bool>>> {
    let size = model.len();
    if size > MAX_VARIABLES {
        let message = format!("exact search takes at most {MAX_VARIABLES} variables, not {size}");
        return Err(Error::limit(message).with_help(message!("use ", setting("sampler", "hybrid"))));
    }
    let low = size.min(BLOCK_BITS);
    let task_bits = (size - low).min(TASK_BITS);
    let blocks_per_task = 1u64 << (size - low - task_bits);
    let inner = energies(model, low);
    let tally = Tasks::new(1 << task_bits, "trying every state", progress);
    let keep_lowest = |found: &mut Vec<(f64, u64)>| {
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        found.truncate(count);
    };
    let lowest = Mutex::new(Vec::new());
    let search = |task: u64| {
        let (mut found, mut cutoff) = (Vec::new(), f64::INFINITY);
        let mut outer = vec![0.0; 1 << low];
        let blocks = task * blocks_per_task..(task + 1) * blocks_per_task;
        for first in blocks.map(|block| block << low).take_while(|_| !progress.interrupted()) {
            let (base, fields) = fix_high_variables(model, low, first);
            fill_linear(&mut outer, base, &fields);
            for (index, energy) in (first..).zip(inner.iter().zip(&outer).map(|(a, b)| a + b)) {
                if energy < cutoff {
                    found.push((energy, index));
                }
            }
            if found.len() >= 2 * count {
                keep_lowest(&mut found);
                cutoff = found[count - 1].0;
            }
        }
        let mut lowest = lowest.lock().expect("no task panics");
        lowest.extend(found);
        keep_lowest(&mut lowest);
        tally.advance();
    };
    parallel::map(0..1u64 << task_bits, search);
    let found = lowest.into_inner().expect("no task panics");
    Ok(found.into_iter().map(|(_, index)| state_of(index, size)).collect())
}

/// The energy of the variables from `low` up, set as in `index`, and their fields on the rest.
fn fix_high_variables(model: &Ising, low: usize, index: u64) -> (f64, Vec<f64>) {
    let value = |i: usize| spin(index >> i & 1 == 1);
    let (mut energy, mut fields) = (0.0, vec![0.0; low]);
    for i in low..model.len() {
        energy += model.fields[i] * value(i);
        for &(j, bias) in model.neighbours[i].iter().take_while(|entry| (entry.0 as usize) < i) {
            match fields.get_mut(j as usize) {
                Some(field) => *field += bias * value(i),
                None => energy += bias * value(i) * value(j as usize),
            }
        }
    }
    (energy, fields)
}
