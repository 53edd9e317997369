//! Schrödinger evolution under H = s·H_I + (1 − s)·H_F, with H_I = −ΣX and ħ = 1.
//!
//! H_F is the Ising form of the model divided by its largest bias, as an annealer would scale it.

use num_complex::Complex64;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::random::stream;
use qgibbs_support::{message, parameter, setting};
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use serde::Serialize;

use super::ising::Ising;
use super::options::AnnealOptions;
use super::schedule::AnnealSchedule;
use super::{exact, gap};

/// In ħ over the largest Ising bias.
const USUAL_TIME: f64 = 20.0;

const MAX_VARIABLES: usize = 16;
const MAX_TIME: f64 = 1e5;
/// With more ground states than this, the levels below the gap are too many to follow.
const MAX_GROUND_STATES: usize = 8;
/// The phase that the strongest local field may turn in one step.
const STEP_PHASE: f64 = 0.3;

#[derive(Clone, Debug, Serialize)]
pub struct Evolution {
    /// The chance that one measurement gives a state of lowest energy.
    pub ground_state_probability: f64,
    pub ground_states: usize,
    /// The least distance from the lowest level to the first that ends above the ground states.
    pub least_gap: Option<f64>,
    /// The s at which the gap is least.
    pub least_gap_at: Option<f64>,
    /// The model's energy that is 1 in H_F.
    pub energy_unit: f64,
    pub time: f64,
}

/// Evolves the uniform superposition and measures it `reads` times.
pub(super) fn run(
    model: &Ising,
    options: &AnnealOptions,
    reads: usize,
    progress: &dyn Progress,
) -> Result<(Vec<Vec<bool>>, Evolution)> {
    let (size, time, unit) = (model.len(), options.time.unwrap_or(USUAL_TIME), model.unit());
    if size > MAX_VARIABLES {
        let message =
            format!("adiabatic evolution takes at most {MAX_VARIABLES} variables, not {size}");
        return Err(Error::limit(message).with_help(message!("use ", setting("sampler", "sqa"))));
    }
    ensure!(
        (0.0..=MAX_TIME).contains(&time),
        message!(parameter("time"), " must be between 0 and {MAX_TIME}")
    );
    let energies: Vec<f64> = exact::energies(model, size).iter().map(|it| it / unit).collect();
    let local_field = |i: usize| {
        model.fields[i].abs() + model.neighbours[i].iter().map(|entry| entry.1.abs()).sum::<f64>()
    };
    let strongest = (0..size).map(local_field).fold(unit, f64::max) / unit;
    let steps = ((time * strongest / STEP_PHASE).ceil() as usize).max(100);
    let state =
        evolve(&energies, &options.schedule.clone().unwrap_or_default(), time, steps, progress);
    let chances: Vec<f64> = state.iter().map(Complex64::norm_sqr).collect();

    let ground = energies.iter().copied().fold(f64::INFINITY, f64::min) + model.tolerance / unit;
    let ground_chances: Vec<f64> = chances
        .iter()
        .zip(&energies)
        .filter(|pair| *pair.1 <= ground)
        .map(|pair| *pair.0)
        .collect();
    let ground_states = ground_chances.len();
    let least = (ground_states <= MAX_GROUND_STATES && ground_states < energies.len())
        .then(|| gap::least_gap(&energies, ground_states, progress));
    let evolution = Evolution {
        ground_state_probability: ground_chances.iter().sum::<f64>().min(1.0),
        ground_states,
        least_gap: least.map(|least| least.0),
        least_gap_at: least.map(|least| least.1),
        energy_unit: unit,
        time,
    };
    let outcomes =
        WeightedIndex::new(&chances).map_err(|cause| Error::internal(cause.to_string()))?;
    let measured = outcomes.sample_iter(stream(options.seed, 0)).take(reads);
    Ok((measured.map(|index| exact::state_of(index as u64, size)).collect(), evolution))
}

/// Yoshida's fourth-order product of three symmetric splittings a step.
fn evolve(
    energies: &[f64],
    schedule: &AnnealSchedule,
    time: f64,
    steps: usize,
    progress: &dyn Progress,
) -> Vec<Complex64> {
    let outer = 1.0 / (2.0 - 2f64.cbrt());
    let mut state = vec![Complex64::from((energies.len() as f64).sqrt().recip()); energies.len()];
    // Neighbouring half turns about X merge, so each is owed until the next phase is due.
    let (mut share, mut owed) = (0.0, 0.0);
    for _ in (0..steps).take_while(|_| !progress.interrupted()) {
        for length in [outer, 1.0 - 2.0 * outer, outer].map(|part| part / steps as f64) {
            let s = schedule.at(share + 0.5 * length);
            let half_turn = 0.5 * s * length * time;
            turn_about_x(&mut state, owed + half_turn);
            for (amplitude, energy) in state.iter_mut().zip(energies) {
                *amplitude *= Complex64::cis((s - 1.0) * length * time * energy);
            }
            (share, owed) = (share + length, half_turn);
        }
        progress.report(share, "evolving");
    }
    turn_about_x(&mut state, owed);
    state
}

/// Applies exp(i·angle·ΣX).
fn turn_about_x(state: &mut [Complex64], angle: f64) {
    let (sin, cos) = angle.sin_cos();
    let mix = |a: Complex64, b: Complex64| {
        Complex64::new(cos * a.re - sin * b.im, cos * a.im + sin * b.re)
    };
    for bit in 0..state.len().ilog2() {
        for pairs in state.chunks_exact_mut(2 << bit) {
            let (down, up) = pairs.split_at_mut(1 << bit);
            for (down, up) in down.iter_mut().zip(up) {
                (*down, *up) = (mix(*down, *up), mix(*up, *down));
            }
        }
    }
}
