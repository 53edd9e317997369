//! The `oracle` sampler for one query, whose ceiling and rounds are worked out beforehand.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use qgibbs_circuit::ir::{Builder, Program};
use qgibbs_learn::game::payoff::{Encoding, ExactScores, Payoff, Query};
use qgibbs_support::error::Result;

use super::oracle::{Sampling, deficit_width, plan_subtraction};
use crate::quantum::amplify::{peak_rounds, success_after};
use crate::quantum::blocks::bit_length;
use crate::quantum::blocks::lookup::AddressDecoder;
use crate::quantum::score::amplify::{Amplifier, Scores};
use crate::quantum::score::load::Loader;
use crate::quantum::score::sum::{Addend, Adders, HeapSum, Load};
use crate::quantum::settings::Settings;

/// Dropped bits may give scores a standard deviation of this many tolerances, in nats. Independent
/// errors move a distribution by about 0.4 times their standard deviation.
const NOISE_TOLERANCES: f64 = 1.5;

/// One way to the deficits, and the chance of acceptance without amplification.
type Pass = (Sampling, Scores, f64);

/// The cheapest circuit for each accepted sample, and its chance of success.
pub(super) fn circuit(
    payoff: Payoff,
    query: &Query,
    settings: &Settings,
    coherent: bool,
) -> Result<(Program, f64)> {
    let mut exact = ExactScores::default();
    exact.update(&payoff, query);
    let narrow = in_one_register(&payoff, query, exact.scores(), settings)?;
    let wide = in_a_heap(&payoff, query, &exact.gibbs_weights(query.step), settings);
    let circuits = std::iter::once(narrow).chain(wide).flat_map(|(sampling, scores, initial)| {
        let measuring = |rounds| {
            (sampling.amplifier.measuring(&scores, rounds), success_after(initial, rounds))
        };
        match coherent {
            true => vec![(certain(&payoff, &sampling, &scores, initial), 1.0)],
            false => (0..=peak_rounds(initial)).map(measuring).collect(),
        }
    });
    let price =
        |(program, success): &(Program, f64)| settings.metric.of(&program.main) as f64 / success;
    Ok(circuits.min_by(|a, b| price(a).total_cmp(&price(b))).expect("no rounds is a choice"))
}

/// The coherent circuit, with all weights scaled down until a whole number of rounds accepts for certain.
fn certain(payoff: &Payoff, sampling: &Sampling, scores: &Scores, initial: f64) -> Program {
    let rounds = (FRAC_PI_4 / initial.min(1.0).sqrt().asin() - 0.5 - 1e-9).ceil().max(0.0);
    let scale = (FRAC_PI_2 / (2.0 * rounds + 1.0)).sin().powi(2) / initial;
    let (flags, weigh) = (sampling.window.flags(), sampling.window.block(scale.min(1.0)));
    Amplifier::new(payoff.rows(), payoff.is_mirrored(), flags, Some(weigh))
        .coherent(scores, rounds as u64)
}

fn extremes<T: Ord + Copy>(scores: &[T]) -> (T, T) {
    scores
        .iter()
        .fold((scores[0], scores[0]), |(least, most), &score| (least.min(score), most.max(score)))
}

/// Subtracts one column after another, as a game does.
fn in_one_register(
    payoff: &Payoff,
    query: &Query,
    scores: &[i64],
    settings: &Settings,
) -> Result<Pass> {
    let (least, ceiling) = extremes(scores);
    let width = deficit_width(ceiling.abs_diff(least).into(), false)?;
    let sampling = Sampling::new(payoff, width, false, query.step, settings);
    let mut circuit =
        plan_subtraction(payoff, &sampling, (width, query.strategy.support().len()), settings);
    let subtraction = circuit.subtraction(payoff, query, width)?;
    let mut builder = Builder::default();
    let wires = circuit.declare(&mut builder);
    let near = builder.register("near", sampling.window.near_qubits());
    circuit.write_deficit(&mut builder, &wires, &subtraction, ceiling);
    let total: f64 = scores.iter().map(|score| sampling.window.chance(ceiling - score)).sum();
    let deficits = sampling.scores(builder, &wires.deficit, &near);
    Ok((sampling, deficits, total / scores.len() as f64))
}

/// Holds every column at once, if they fit, without the bits that are too fine to move the
/// distribution from the `ideal` weights.
fn in_a_heap(payoff: &Payoff, query: &Query, ideal: &[f64], settings: &Settings) -> Option<Pass> {
    let Encoding { bits, offset } = payoff.encoding();
    let weighted = query.strategy.support().iter().filter(|(_, weight)| *weight != 0);
    let (columns, addends): (Vec<usize>, Vec<Addend>) = weighted
        .map(|&(column, weight)| (column, Addend { largest: (1 << bits) - 1, factor: -weight }))
        .unzip();
    let stored = |number: usize| {
        payoff.column(columns[number]).iter().map(move |&entry| (i64::from(entry) - offset) as u64)
    };
    let terms: usize = addends.iter().map(Addend::copies).sum();
    if payoff.is_mirrored() || query.bonus != 0 || terms > settings.qubit_limit() {
        return None;
    }
    // What is dropped follows from the weights and the step, unless this table's errors line up.
    let unit = NOISE_TOLERANCES * settings.tolerance / query.step / (terms as f64 / 12.0).sqrt();
    let within_tolerance = |dropped: usize| {
        let mut sums = vec![0; payoff.rows()];
        for (number, addend) in addends.iter().enumerate() {
            let products = stored(number).map(addend.truncated_products(dropped));
            sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
        }
        let (least, greatest) = extremes(&sums);
        let width = bit_length(greatest.abs_diff(least)).max(1);
        let sampling =
            Sampling::new(payoff, width, false, query.step * (dropped as f64).exp2(), settings);
        let chances: Vec<f64> =
            sums.iter().map(|sum| sampling.window.chance((sum - least) as i64)).collect();
        (total_variation(&chances, ideal) <= settings.tolerance).then(|| {
            let sum = HeapSum::whole(&addends, dropped, -least as u64, width, settings);
            (sampling, sum, chances.iter().sum::<f64>())
        })
    };
    let (sampling, sum, total) =
        (0..=(unit.log2() as usize).min(62)).rev().find_map(within_tolerance)?;
    let spare = settings.qubit_limit().checked_sub(sum.wires() + sampling.other_qubits)?;
    let decoder = AddressDecoder::cheapest(
        [payoff.rows(), bits, addends.len()],
        spare,
        settings.metric,
        false,
    )?;
    let loader = Loader::new(payoff.rows(), Some(decoder));

    let mut builder = Builder::default();
    let address = builder.register("q", loader.address_bits());
    let products = builder.register("products", loader.products());
    let wires = builder.register("sum", sum.wires());
    let near = builder.register("near", sampling.window.near_qubits());
    loader.decode(&mut builder, &address, &products);
    let load = |builder: &mut Builder, Load { number, data, .. }| {
        let values = stored(number).map(|stored| stored >> (bits - data.len())).collect();
        let lookup = loader.lookup(format!("lookup_{number}"), values, data.len());
        builder.call(&settings.polished(lookup), &[&address, &products, &data]);
    };
    let deficit = sum.write(&mut builder, &mut Adders::new(settings), &wires, load);
    let deficits = sampling.scores(builder, &deficit, &near);
    Some((sampling, deficits, total / ideal.len() as f64))
}

/// Between two distributions that are given by their weights.
pub(crate) fn total_variation(first: &[f64], second: &[f64]) -> f64 {
    let [first_total, second_total]: [f64; 2] = [first, second].map(|weights| weights.iter().sum());
    let gaps = first.iter().zip(second).map(|(a, b)| (a / first_total - b / second_total).abs());
    gaps.sum::<f64>() / 2.0
}
