//! The flags of commands that write a circuit.

use std::path::PathBuf;

use qgibbs_circuit::ir::Qubit;
use qgibbs_circuit::qasm::Dialect;
use qgibbs_compile::device::Device;
use qgibbs_compile::export::{Fit, Placement};
use qgibbs_compile::opt;
use qgibbs_support::error::Result;

use super::Session;
use super::output::Report;
use crate::cli::spelling::named;
use crate::jobs::request::{CircuitRequest, Given};

#[derive(clap::Args)]
pub(super) struct DeviceArgs {
    /// A device that `qgibbs devices` lists, clifford-t, a device file, or IBM's conf_*.json or its folder
    #[arg(long, value_name = "NAME|FILE")]
    device: Option<String>,
}

impl DeviceArgs {
    pub(super) fn load(&self) -> Result<Option<Device>> {
        self.device.as_deref().map(Device::load).transpose()
    }

    /// A request for this device, with every other option at its default.
    pub(super) fn request(&self, session: &Session) -> CircuitRequest {
        let device = self.device.clone().map(Given::Name);
        CircuitRequest { device, seed: session.seed, ..CircuitRequest::default() }
    }

    /// The files that describe the device.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        self.device.iter().flat_map(|name| Device::files(name)).collect()
    }
}

#[derive(clap::Args)]
pub(super) struct CircuitArgs {
    /// The dialect of OpenQASM to write, or QIR [default: the device's own, or else qasm3]
    #[arg(long, value_name = "DIALECT", value_parser = named::<Dialect>())]
    format: Option<Dialect>,
    #[command(flatten)]
    pub(super) device: DeviceArgs,
    /// Allow uncomputation by mid-circuit measurement, which takes fewer gates
    #[arg(long)]
    dynamic: bool,
    /// What to lower [default: t on clifford-t, success on another device, or else gates]
    #[arg(long, value_parser = named::<opt::Objective>())]
    objective: Option<opt::Objective>,
    /// How far a whole circuit may move when clifford-t replaces its rotations [default: 0.001]
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    synthesis_error: Option<f64>,
}

impl CircuitArgs {
    pub(super) fn request(&self, session: &Session) -> CircuitRequest {
        CircuitRequest {
            format: self.format.map(Given::Value),
            dynamic: self.dynamic,
            objective: self.objective.map(Given::Value),
            synthesis_error: self.synthesis_error,
            ..self.device.request(session)
        }
    }
}

#[derive(clap::Args)]
pub(super) struct OptimizerArgs {
    /// 0 changes nothing, 1 runs the quick passes, 2 adds resynthesis and a search, 3 gives those 12 times the work
    #[arg(long, default_value_t = opt::OptimizeOptions::default().level)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=i64::from(opt::MAX_LEVEL)))]
    level: u8,
    /// Drop rotations by less than this, and report a bound on the error
    #[arg(long, value_name = "RADIANS", allow_negative_numbers = true)]
    approximate: Option<f64>,
    /// Assume that every qubit starts at 0, and keep only the state that the circuit then makes
    #[arg(long)]
    zero_input: bool,
    /// The device's qubit on which each of the circuit's starts [default: the best that is found]
    #[arg(long, value_name = "Q,..", value_delimiter = ',')]
    initial_layout: Option<Vec<Qubit>>,
}

impl OptimizerArgs {
    pub(super) fn applied(self, request: CircuitRequest) -> CircuitRequest {
        CircuitRequest {
            level: Some(self.level),
            approximate: self.approximate.unwrap_or(0.0),
            zero_input: self.zero_input,
            initial_layout: self.initial_layout,
            ..request
        }
    }
}

impl Report {
    /// The rows that say where a circuit lies on its device, if it has one, and how it will fare.
    pub(super) fn placement(&mut self, placement: Option<&Placement>) -> &mut Self {
        let Some(placement @ Placement { fit, .. }) = placement else { return self };
        let list = |layout: &[u32]| layout.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
        let rates = if fit.calibrated { "the device's" } else { "nominal" };
        let duration = match fit.seconds {
            1.0.. => format!("{:.1} s", fit.seconds),
            0.001.. => format!("{:.1} ms", fit.seconds * 1e3),
            _ => format!("{:.1} µs", fit.seconds * 1e6),
        };
        self.row("device", &placement.device)
            .row("initial layout", list(&placement.initial_layout))
            .row("final layout", list(&placement.final_layout))
            .row("estimated duration", duration)
            .row(
                "estimated success",
                format!("{} (from {rates} error rates)", Fit::chance(fit.estimated_success)),
            )
            .row("  with idle dephasing", Fit::chance(fit.estimated_success_with_idling));
        if let Some(share) = fit.broadcast_share {
            self.row("broadcasts", format!("{:.2}% of what one job may have", 100.0 * share));
        }
        if placement.parts_apportioned {
            self.line("The routed gates are split among the parts in their shares before routing.");
        }
        self
    }
}
