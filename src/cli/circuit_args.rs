//! The flags of commands that write a circuit.

use super::Session;
use super::output::Report;
use crate::device::Device;
use crate::error::Result;
use crate::export::{Pipeline, Placement};
use crate::opt;
use crate::qasm::Dialect;

#[derive(clap::Args)]
pub(super) struct DeviceArgs {
    /// A device that `qgibbs devices` lists, a device file, or IBM's conf_*.json or its folder
    #[arg(long, value_name = "NAME|FILE")]
    device: Option<String>,
}

impl DeviceArgs {
    pub(super) fn load(&self) -> Result<Option<Device>> {
        self.device.as_deref().map(Device::load).transpose()
    }
}

#[derive(clap::Args)]
pub(super) struct CircuitArgs {
    /// The dialect of OpenQASM to write [default: the device's own, or else qasm3]
    #[arg(long, value_name = "DIALECT")]
    format: Option<Dialect>,
    #[command(flatten)]
    device: DeviceArgs,
    /// Allow uncomputation by mid-circuit measurement, which takes fewer gates
    #[arg(long)]
    dynamic: bool,
}

impl CircuitArgs {
    pub(super) fn pipeline(&self, session: &Session) -> Result<Pipeline> {
        Ok(Pipeline {
            dialect: self.format.unwrap_or_default(),
            device: self.device.load()?,
            optimize: opt::Options { dynamic: self.dynamic, ..opt::Options::default() },
            seed: session.seed,
        })
    }
}

impl Report {
    /// The rows that say where a circuit lies on its device, if it has one, and how it will fare.
    pub(super) fn placement(&mut self, placement: Option<&Placement>) -> &mut Self {
        let Some(placement) = placement else { return self };
        self.row("device", &placement.device)
    }
}
