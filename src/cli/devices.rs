//! Commands: devices, results.

use std::path::PathBuf;

use qgibbs_compile::device::{self, Device, Summary};
use qgibbs_compile::export::{BitOrder, Expectation, Results, read_results};
use qgibbs_support::error::Result;
use qgibbs_support::files;
use serde::Serialize;

use super::output::{Report, grouped};
use super::{Output, Session};
use crate::cli::spelling::named;

/// The report lists this many outcomes; `--json` has them all.
const OUTCOMES_SHOWN: usize = 16;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the built-in devices, or describe one device
    #[command(after_help = "Example:\n  qgibbs devices grid:3x4:iqm -o device.json")]
    Devices {
        /// A built-in device, a device file, Braket's capabilities, or IBM's conf_*.json or its folder
        #[arg(value_name = "NAME|FILE")]
        device: Option<String>,
        /// Write the device as a JSON file, to edit and give to --device
        #[arg(short, long, value_name = "FILE", requires = "device")]
        output: Option<PathBuf>,
    },
    /// Decode a device's counts and compare them with the ideal distribution
    #[command(after_help = "Example:\n  qgibbs results fixtures/devices/coin.qasm \
                            fixtures/devices/coin_counts.json")]
    Results {
        /// The OpenQASM or QIR file that was run
        circuit: PathBuf,
        /// Its counts or its whole result, as Qiskit, Braket or pytket saves them in JSON
        counts: PathBuf,
        /// How to read plain bit strings [default: by the circuit's dialect]
        #[arg(long, value_name = "ORDER", value_parser = named::<BitOrder>())]
        bit_order: Option<BitOrder>,
        /// Report the mean of a product of Z: an I or a Z for each bit, bit 0 rightmost
        #[arg(long, value_name = "ZZI,..", value_delimiter = ',')]
        observable: Vec<String>,
    },
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Devices { device: None, .. } => list(),
            Self::Devices { device: Some(name), output } => {
                files::check_outputs(&[&output], Device::files(&name))?;
                let device = Device::load(&name)?;
                session.warn_all(&device.caveat);
                if let Some(path) = output {
                    files::write(&path, device.to_json()?)?;
                }
                let summary = device.summary();
                Output::new(description(&summary), &summary)
            }
            Self::Results { circuit, counts, bit_order, observable } => {
                let results = read_results(&circuit, &counts, bit_order, &observable)?;
                session.warn_all(&results.warnings);
                Output::new(results_report(&results), &results)
            }
        }
    }
}

fn list() -> Result<Output> {
    #[derive(Serialize)]
    struct Catalog {
        devices: Vec<Summary>,
        families: [&'static str; 4],
    }
    let devices: Vec<Summary> = device::built_in()?.iter().map(Device::summary).collect();
    let mut report = Report::default();
    let rows = devices.iter().map(|device| {
        let Summary { name, qubits, native_gates, .. } = device;
        let couplers = if device.all_to_all { "all".into() } else { device.couplers.to_string() };
        let is_retired = device.listing.as_ref().is_some_and(|listing| listing.retired);
        let (dynamic, in_service) = (yes_or_no(device.dynamic), yes_or_no(!is_retired));
        format!("{name}\t{qubits}\t{couplers}\t{native_gates}\t{dynamic}\t{in_service}")
    });
    report
        .table("device\tqubits\tcouplers\tgates\tdynamic\tin service", rows)
        .line("")
        .line(format!("Any size: {}.", device::FAMILIES.join(", ")))
        .line("Add :GATES for other gates than IBM's CZ, as in grid:3x4:iqm.")
        .line("Add :fractional for IBM's rzz and rx, as in ibm-fez:fractional.")
        .line("Their error rates are nominal. For a machine's own, give IBM's or Braket's files.")
        .line("clifford-t is a logical machine of any size, whose cost is T gates.");
    Output::new(report, &Catalog { devices, families: device::FAMILIES })
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "no" }
}

fn description(device: &Summary) -> Report {
    let source = if device.calibrated { "median" } else { "nominal" };
    let rate = |error: f64| format!("{error:.1e} ({source})");
    let mut report = Report::default();
    report
        .row("device", &device.name)
        .row("qubits", format!("{} ({} usable together)", device.qubits, device.usable_qubits))
        .row("couplers", format!("{} ({} dead)", device.couplers, device.dead_couplers))
        .row("gates", &device.native_gates)
        .row("dynamic circuits", yes_or_no(device.dynamic))
        .row("one-qubit error", rate(device.one_qubit_error))
        .row("two-qubit error", rate(device.two_qubit_error))
        .row("readout error", rate(device.readout_error));
    if let Some(listing) = &device.listing {
        report
            .row("processor", &listing.processor)
            .row("source", format!("{}, on {}", listing.source, listing.checked));
    }
    report
}

fn results_report(results: &Results) -> Report {
    let mut report = Report::default();
    let order = match results.bit_order {
        BitOrder::Qiskit => "Qiskit's (bit 0 rightmost)",
        BitOrder::Braket => "Braket's (bit 0 leftmost)",
    };
    report.row("bit order read", order).row("shots", grouped(results.shots.into()));
    if let Some(accepted) = results.accepted_shots {
        let ideal = results.comparison.as_ref().and_then(|comparison| comparison.ideal_acceptance);
        let ideal = ideal.map_or(String::new(), |share| format!(", ideally {share:.3}"));
        let share = accepted as f64 / results.shots as f64;
        report.row("accepted", format!("{} ({share:.3}{ideal})", grouped(accepted.into())));
    }
    if let Some(comparison) = &results.comparison {
        report
            .row("total variation", format!("{:.3}", comparison.total_variation))
            .row(
                "  from sampling alone",
                format!("about {:.3}", comparison.total_variation_from_sampling),
            )
            .row("  of random bits", format!("{:.3}", comparison.total_variation_of_noise))
            .row("Hellinger fidelity", format!("{:.3}", comparison.hellinger_fidelity));
    }
    for Expectation { observable, value, standard_error, ideal } in &results.expectations {
        let ideal = ideal.map_or(String::new(), |ideal| format!(", ideally {ideal:.4}"));
        if let (Some(value), Some(error)) = (value, standard_error) {
            report.row(format!("mean of {observable}"), format!("{value:.4} ± {error:.4}{ideal}"));
        }
    }
    let rows = results.samples.iter().take(OUTCOMES_SHOWN).map(|sample| {
        let values: Vec<_> = sample.values.iter().map(|(name, n)| format!("{name}={n}")).collect();
        let outcome = if values.is_empty() { sample.bits.clone() } else { values.join(" ") };
        let ideal = sample.ideal.map_or(String::new(), |ideal| format!("{ideal:.4}"));
        format!("{outcome}\t{}\t{:.4}\t{ideal}", sample.count, sample.frequency)
    });
    report.line("").table("outcome\tcount\tfrequency\tideal", rows);
    if results.samples.len() > OUTCOMES_SHOWN {
        report.line(format!("and {} more", results.samples.len() - OUTCOMES_SHOWN));
    }
    report
}
