//! Tunes QAOA's angles on the simulator.
//!
//! The aim is the mean of exp(−E/T), with T a quarter of the spread of the energies at the start, which
//! favours the few lowest states more than the mean energy does.

use qgibbs_anneal::bqm::{Bqm, Label, Vartype};
use qgibbs_simulate as sim;
use qgibbs_support::error::Result;
use qgibbs_support::parallel;
use qgibbs_support::progress::Progress;
use serde::Serialize;

use super::ansatz::{Ansatz, Layer};

/// Larger models are tuned on this many of their variables.
const MOST_TUNED: usize = 14;
/// Up to this size, the finished circuit is simulated once.
const MOST_EVALUATED: usize = 20;
const MOST_POLLS: usize = 48;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Performance {
    pub(crate) angles: Vec<Layer>,
    /// How many variables the angles were tuned on.
    pub(crate) tuned_on: usize,
    /// The model's mean energy over noiseless samples; this and the next two need a simulation.
    pub(crate) energy: Option<f64>,
    /// The chance that a sample has the least energy that the circuit can reach.
    pub(crate) optimum_probability: Option<f64>,
    /// The same for a sample of the starting state.
    pub(crate) guessing_probability: Option<f64>,
}

/// The energy under `model` and the probability of each state that the circuit can measure.
fn spectrum(ansatz: &Ansatz, layers: &[Layer], model: &Bqm) -> Result<Vec<(f64, f64)>> {
    let states = sim::amplitudes(&ansatz.circuit(layers, false))?.into_iter();
    let states = states.filter(|(_, amplitude)| amplitude.norm_sqr() > 1e-20);
    Ok(states.map(|(bits, amplitude)| (model.energy(&bits), amplitude.norm_sqr())).collect())
}

fn mean(spectrum: &[(f64, f64)], value: impl Fn(f64) -> f64) -> f64 {
    spectrum.iter().map(|&(energy, probability)| value(energy) * probability).sum()
}

fn lowest(spectrum: &[(f64, f64)]) -> f64 {
    spectrum.iter().map(|&(energy, _)| energy).fold(f64::INFINITY, f64::min)
}

pub(crate) fn tune(
    ansatz: &Ansatz,
    model: &Bqm,
    layers: usize,
    progress: &dyn Progress,
) -> Result<Performance> {
    let part = connected_part(ansatz)?;
    let angles = search(&part, layers, progress)?;
    let rescaled = |layer: &Layer| Layer {
        gamma: layer.gamma * part.scale() / ansatz.scale(),
        beta: layer.beta * ansatz.mixing_unit() / part.mixing_unit(),
    };
    let angles: Vec<Layer> = angles.iter().map(rescaled).collect();
    let tuned_on = part.phases.variables();
    let mut outcome = Performance {
        angles,
        tuned_on,
        energy: None,
        optimum_probability: None,
        guessing_probability: None,
    };
    if model.variables() <= MOST_EVALUATED {
        let (start, end) =
            (spectrum(ansatz, &[], model)?, spectrum(ansatz, &outcome.angles, model)?);
        let least = lowest(&start);
        let tolerance = 1e-9 * least.abs().max(ansatz.scale());
        let is_least = |energy: f64| f64::from(energy - least <= tolerance);
        outcome.energy = Some(mean(&end, |energy| energy));
        outcome.optimum_probability = Some(mean(&end, is_least));
        outcome.guessing_probability = Some(mean(&start, is_least));
    }
    Ok(outcome)
}

/// The best of some linear ramps, refined by moving one angle at a time.
fn search(ansatz: &Ansatz, layers: usize, progress: &dyn Progress) -> Result<Vec<Layer>> {
    let start = spectrum(ansatz, &[], &ansatz.phases)?;
    let (least, centre) = (lowest(&start), mean(&start, |energy| energy));
    let temperature =
        (mean(&start, |energy| (energy - centre).powi(2)).sqrt() / 4.0).max(f64::MIN_POSITIVE);
    // A point lists each layer's γ and β, in the ansatz's units.
    let layers_at = |point: &[f64]| -> Vec<Layer> {
        point
            .chunks(2)
            .map(|pair| Layer {
                gamma: pair[0] / ansatz.scale(),
                beta: pair[1] * ansatz.mixing_unit(),
            })
            .collect()
    };
    let best_of = |points: Vec<Vec<f64>>| -> Result<(f64, Vec<f64>)> {
        let scored = parallel::map(points, |point| {
            let spectrum = spectrum(ansatz, &layers_at(&point), &ansatz.phases)?;
            Ok((mean(&spectrum, |energy| ((least - energy) / temperature).exp()), point))
        });
        let scored: Vec<(f64, Vec<f64>)> = scored.into_iter().collect::<Result<_>>()?;
        Ok(scored.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are points"))
    };
    let ramp = |gamma: f64, beta: f64| -> Vec<f64> {
        let along = (0..layers).map(|layer| (layer as f64 + 0.5) / layers as f64);
        along.flat_map(|along| [gamma * along, beta * (1.0 - along)]).collect()
    };
    let ramps = [0.3, 0.6, 1.0, 1.6]
        .into_iter()
        .flat_map(|gamma| [0.3, 0.6, 1.0].map(|beta| ramp(gamma, beta)));
    let (mut best, mut stride) = (best_of(ramps.collect())?, 0.16);
    for poll in 0..MOST_POLLS {
        if stride < 0.005 || progress.interrupted() {
            break;
        }
        progress.report(poll as f64 / MOST_POLLS as f64, "tuning the angles");
        let moved = |choice: usize| {
            let mut point = best.1.clone();
            point[choice / 2] += [stride, -stride][choice % 2];
            point
        };
        let polled = best_of((0..4 * layers).map(moved).collect())?;
        if polled.0 > best.0 * (1.0 + 1e-4) { best = polled } else { stride /= 2.0 }
    }
    Ok(layers_at(&best.1))
}

/// The model itself if it is small, or else its first variables in breadth-first order.
fn connected_part(ansatz: &Ansatz) -> Result<Ansatz> {
    let (model, n) = (&ansatz.phases, ansatz.phases.variables());
    if n <= MOST_TUNED {
        return Ok(ansatz.clone());
    }
    let (neighbours, mut kept) = (model.neighbours(), Vec::new());
    while kept.len() < MOST_TUNED {
        let near = kept
            .iter()
            .flat_map(|&variable: &u32| &neighbours[variable as usize])
            .map(|&(other, _)| other);
        let next = near.chain(0..n as u32).find(|variable| !kept.contains(variable));
        kept.extend(next);
    }
    let place =
        |variable: u32| kept.iter().position(|&other| other == variable).map(|at| at as u32);
    let couplings =
        model.quadratic().iter().filter_map(|&(i, j, value)| Some((place(i)?, place(j)?, value)));
    let fields = kept.iter().map(|&variable| model.linear()[variable as usize]).collect();
    let phases =
        Bqm::new(Label::range(MOST_TUNED), Vartype::Spin, fields, couplings.collect(), 0.0)?;
    Ok(Ansatz {
        phases,
        mixes_all_pairs: ansatz.mixes_all_pairs,
        ones: ansatz.ones.map(|ones| (ones * MOST_TUNED / n).clamp(1, MOST_TUNED - 1)),
    })
}
