//! The way back: a device's counts, decoded and compared with what the circuit should give.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::path::Path;

use qgibbs_circuit::ir::{BitRegister, BitRole, Program};
use qgibbs_circuit::qasm;
use qgibbs_simulate as sim;
use qgibbs_support::error::{Error, ErrorKind, Result, ensure};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use serde::Serialize;

use super::counts::{BitOrder, Counts, Readout};

#[derive(Clone, Debug, Serialize)]
pub struct Results {
    pub bit_order: BitOrder,
    pub shots: u64,
    /// The shots with `accept` = 1, where the circuit has that register.
    pub accepted_shots: Option<u64>,
    /// The outcomes of the shots that count, most frequent first.
    pub samples: Vec<Sample>,
    /// `None` if the circuit is too large to simulate, or no shot counts.
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<Expectation>,
    #[serde(skip)]
    pub warnings: Warnings,
}

#[derive(Clone, Debug, Serialize)]
pub struct Sample {
    /// Every bit of the circuit, bit 0 rightmost.
    pub bits: String,
    /// Each register of up to 128 bits as a number, `accept` aside.
    pub values: BTreeMap<String, u128>,
    pub count: u64,
    pub frequency: f64,
    pub ideal: Option<f64>,
}

/// The mean of a product of Z over the shots that count; `None` if none does.
#[derive(Clone, Debug, Serialize)]
pub struct Expectation {
    pub observable: String,
    pub value: Option<f64>,
    /// From sampling alone.
    pub standard_error: Option<f64>,
    pub ideal: Option<f64>,
}

/// Total variation distances from the ideal distribution of the shots that count.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub total_variation: f64,
    /// About what a perfect device would show with as many shots.
    pub total_variation_from_sampling: f64,
    /// What uniformly random bits would show with endless shots.
    pub total_variation_of_noise: f64,
    pub hellinger_fidelity: f64,
    pub ideal_acceptance: Option<f64>,
}

/// Decodes the file `counts` by the file `circuit` that was run. Without `order`, plain bit strings
/// are read as the vendor of the circuit's dialect writes them.
pub fn read_results(
    circuit: &Path,
    counts: &Path,
    order: Option<BitOrder>,
    observables: &[String],
) -> Result<Results> {
    let program = qasm::read(circuit)?;
    let readout = Readout::of(&program, order).map_err(|error| error.within(circuit.display()))?;
    Results::of(&program, &readout, readout.read_file(counts)?, observables)
}

impl Results {
    /// Decodes the counts that `readout` has read. An observable has an I or a Z for each bit.
    pub fn of(
        program: &Program,
        readout: &Readout,
        (found, bit_order): (Counts, BitOrder),
        observables: &[String],
    ) -> Result<Self> {
        ensure!(found.values().any(|&count| count > 0), "the counts hold no shots");
        let with_places = |text: &String| Ok((text.to_uppercase(), z_places(program, text)?));
        let observables = observables.iter().map(with_places).collect::<Result<_>>()?;
        let found = found.iter().map(|(bits, &count)| (sim::bit_string(bits), count)).collect();
        decode(program, found, readout.measured_bits(), bit_order, observables)
    }
}

/// The places of an outcome's text at which `observable` has a Z. It may leave `accept` out.
fn z_places(program: &Program, observable: &str) -> Result<Vec<usize>> {
    let fault = |what: String| {
        Error::input(message!(parameter("observable"), " '", observable, "' ", what))
    };
    if !observable.chars().all(|letter| "IZiz".contains(letter)) {
        return Err(fault("has letters other than I and Z".into()).with_help(
            "counts are in the Z basis; for X or Y, turn the qubit before measuring it",
        ));
    }
    let flags = program.outcome_registers().flat_map(|r| vec![is_flag(r); r.size as usize]);
    let flags = Vec::from_iter(flags);
    let with_flag = observable.len() == flags.len();
    let places = flags.iter().rev().enumerate().filter(|(_, is_flag)| with_flag || !**is_flag);
    let places = Vec::from_iter(places.map(|(place, _)| place));
    if places.len() != observable.len() {
        let (letters, bits) = (observable.len(), places.len());
        return Err(fault(format!("has {letters} letters, and the circuit has {bits} bits")));
    }
    let letters = places.into_iter().zip(observable.chars());
    Ok(letters.filter(|(_, letter)| "Zz".contains(*letter)).map(|(place, _)| place).collect())
}

/// The mean of (−1)^(the bits at `places`) over outcomes with these probabilities.
fn mean_sign<'a>(places: &[usize], outcomes: impl Iterator<Item = (&'a String, f64)>) -> f64 {
    let ones = |bits: &str| places.iter().filter(|&&place| bits.as_bytes()[place] == b'1').count();
    outcomes
        .map(|(bits, share)| if ones(bits) % 2 == 0 { share } else { -share })
        .sum::<f64>()
        .clamp(-1.0, 1.0)
}

/// Each register with its part of `bits`, in which bit 0 is rightmost.
fn fields<'a>(
    program: &'a Program,
    bits: &'a str,
) -> impl Iterator<Item = (&'a BitRegister, &'a str)> {
    program.outcome_registers().scan(bits, |rest, register| {
        let (higher, own) = rest.split_at(rest.len() - register.size as usize);
        *rest = higher;
        Some((register, own))
    })
}

fn is_flag(register: &BitRegister) -> bool {
    register.role == BitRole::Accept
}

fn decode(
    program: &Program,
    mut counts: Vec<(String, u64)>,
    measured_bits: usize,
    bit_order: BitOrder,
    observables: Vec<(String, Vec<usize>)>,
) -> Result<Results> {
    let has_flag = program.bits.iter().any(is_flag);
    let is_kept = |bits: &str| fields(program, bits).all(|(r, value)| !is_flag(r) || value == "1");
    let total =
        |counts: &[(String, u64)]| counts.iter().fold(0u64, |sum, c| sum.saturating_add(c.1));
    let shots = total(&counts);
    counts.retain(|(bits, count)| *count > 0 && is_kept(bits));
    counts.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    let kept = total(&counts);

    let mut warnings = Warnings::from_iter((kept == 0).then_some("no shot has `accept` = 1"));
    let mut ideal = match sim::probabilities(program) {
        Ok(ideal) => ideal,
        Err(error) if error.kind() == ErrorKind::Limit => {
            warnings.push(message!(
                "there is no ideal distribution to compare with: ",
                error.message()
            ));
            BTreeMap::new()
        }
        Err(error) => return Err(error),
    };
    ideal.retain(|bits, _| is_kept(bits));
    let acceptance: f64 = ideal.values().sum();
    ideal.values_mut().for_each(|probability| *probability /= acceptance);
    let is_known = acceptance > 0.0;

    let sample = |(bits, count): (String, u64)| {
        let numbers = fields(program, &bits).filter(|(r, _)| !is_flag(r) && r.size <= u128::BITS);
        let values = numbers
            .filter_map(|(r, own)| Some((r.name.clone(), u128::from_str_radix(own, 2).ok()?)));
        let ideal = is_known.then(|| ideal.get(&bits).copied().unwrap_or(0.0));
        Sample {
            values: values.collect(),
            count,
            frequency: count as f64 / kept as f64,
            ideal,
            bits,
        }
    };
    let samples: Vec<Sample> = counts.into_iter().map(sample).collect();
    let comparison = (is_known && kept > 0).then(|| {
        let pairs = || samples.iter().map(|sample| (sample.frequency, sample.ideal.unwrap_or(0.0)));
        let uniform = 0.5f64.powi(measured_bits as i32 - i32::from(has_flag));
        // Half the mean absolute deviation of a frequency: normal for common outcomes, and the
        // probability itself for those too rare to come up.
        let scatter = |&p: &f64| (p * (1.0 - p).max(0.0) / (TAU * kept as f64)).sqrt().min(p);
        Comparison {
            total_variation: pairs().map(|(seen, due)| (seen - due).max(0.0)).sum(),
            total_variation_from_sampling: ideal.values().map(scatter).sum(),
            total_variation_of_noise: ideal.values().map(|due| (due - uniform).max(0.0)).sum(),
            hellinger_fidelity: pairs().map(|(seen, due)| (seen * due).sqrt()).sum::<f64>().powi(2),
            ideal_acceptance: has_flag.then_some(acceptance),
        }
    });
    let expectation = |(observable, places): (String, Vec<usize>)| {
        let seen = samples.iter().map(|sample| (&sample.bits, sample.frequency));
        let value = (kept > 0).then(|| mean_sign(&places, seen));
        Expectation {
            observable,
            value,
            standard_error: value.map(|mean| ((1.0 - mean * mean) / kept as f64).sqrt()),
            ideal: is_known.then(|| mean_sign(&places, ideal.iter().map(|(bits, &p)| (bits, p)))),
        }
    };
    let expectations = observables.into_iter().map(expectation).collect();
    let accepted_shots = has_flag.then_some(kept);
    Ok(Results { bit_order, shots, accepted_shots, samples, comparison, expectations, warnings })
}
