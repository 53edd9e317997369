//! Our own device file, and telling it from IBM's and Braket's.

use std::path::Path;

use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Coupler, Device, Durations, GateSet, Site, braket, check_size, ibm};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DeviceFile {
    version: u64,
    name: String,
    gates: GateSet,
    qubits: u32,
    /// Absent on an all-to-all device.
    couplers: Option<Vec<[u32; 2]>>,
    #[serde(default)]
    dead_qubits: Vec<u32>,
    #[serde(default)]
    dynamic: bool,
    calibrated: Option<bool>,
    one_qubit_error: Option<Values>,
    two_qubit_error: Option<Values>,
    readout_error: Option<Values>,
    t2_seconds: Option<Values>,
    one_qubit_seconds: Option<f64>,
    two_qubit_seconds: Option<f64>,
    readout_seconds: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a rate or time must be a number or a list of numbers")]
enum Values {
    Same(f64),
    Each(Vec<f64>),
}

impl Values {
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.collect();
        let first = *values.first()?;
        Some(if values.iter().all(|&v| v == first) {
            Self::Same(first)
        } else {
            Self::Each(values)
        })
    }
}

/// `count` values for the key `key`: rates from 0 to 1, or positive times.
fn expand(key: &str, given: Option<Values>, nominal: f64, count: usize) -> Result<Vec<f64>> {
    let values = match given.unwrap_or(Values::Same(nominal)) {
        Values::Same(value) => vec![value; count],
        Values::Each(values) => values,
    };
    ensure!(values.len() == count, "`{key}` has {} values and needs {count}", values.len());
    for &value in &values {
        if key.ends_with("_seconds") {
            ensure!(value > 0.0, "`{key}` must be above 0, and is {value}");
        } else {
            ensure!((0.0..=1.0).contains(&value), "`{key}` must be from 0 to 1, and is {value}");
        }
    }
    Ok(values)
}

pub(super) fn read(path: &Path) -> Result<Device> {
    if path.is_dir() {
        return ibm::read_folder(path);
    }
    let json: Value = files::read_json(path, "a device file")?;
    if json.get("backend_name").is_some() {
        return ibm::read(path, json);
    }
    parse(json).map_err(|error| error.within(path.display()))
}

pub(super) fn from_text(text: &str) -> Result<Device> {
    parse(serde_json::from_str(text).map_err(|e| Error::input(format!("not a device: {e}")))?)
}

fn parse(json: Value) -> Result<Device> {
    if braket::is_capabilities(&json) {
        return braket::read(json);
    }
    if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION) {
        bail!("the device file has version {version}, and this qgibbs reads up to {VERSION}");
    }
    let file: DeviceFile = serde_json::from_value(json).map_err(|cause| {
        Error::input(format!("not a device file: {cause}"))
            .with_help("`qgibbs devices line:3 -o device.json` writes one to start from")
    })?;
    check_size(file.qubits.into())?;
    let (count, nominal) = (file.qubits as usize, file.gates.vendor().nominal());
    let calibrated = file.calibrated.unwrap_or(file.two_qubit_error.is_some());
    let gate = expand("one_qubit_error", file.one_qubit_error, nominal.site.gate_error, count)?;
    let misread =
        expand("readout_error", file.readout_error, nominal.site.readout_error[0], count)?;
    let t2 = expand("t2_seconds", file.t2_seconds, nominal.site.t2_seconds, count)?;
    let mut sites: Vec<Site> = (0..count)
        .map(|q| Site {
            gate_error: gate[q],
            readout_error: [misread[q]; 2],
            t2_seconds: t2[q],
            dead: gate[q] >= 1.0,
        })
        .collect();
    for qubit in file.dead_qubits {
        ensure!(qubit < file.qubits, "the dead qubit {qubit} is past the last, {}", count - 1);
        sites[qubit as usize].dead = true;
    }
    let pairs =
        file.couplers.unwrap_or_else(|| super::lattice::Lattice::complete(file.qubits).pairs);
    let errors =
        expand("two_qubit_error", file.two_qubit_error, nominal.two_qubit_error, pairs.len())?;
    let couplers = pairs.into_iter().zip(errors).map(|(qubits, error)| Coupler { qubits, error });
    let time = |key, given: Option<f64>, nominal| expand(key, given.map(Values::Same), nominal, 1);
    let durations = Durations {
        one_qubit: time("one_qubit_seconds", file.one_qubit_seconds, nominal.durations.one_qubit)?
            [0],
        two_qubit: time("two_qubit_seconds", file.two_qubit_seconds, nominal.durations.two_qubit)?
            [0],
        readout: time("readout_seconds", file.readout_seconds, nominal.durations.readout)?[0],
    };
    let device = Device::new(&file.name, file.gates, sites, couplers.collect())?;
    Ok(Device { dynamic: file.dynamic, calibrated, durations, ..device })
}

impl Device {
    /// The device as a file of ours, one key a line. It keeps the mean of the two readout errors.
    pub fn to_json(&self) -> Result<String> {
        let each = |value: fn(&Site) -> f64| Values::of(self.sites.iter().map(value));
        let file = DeviceFile {
            version: VERSION,
            name: self.name.clone(),
            gates: self.gates,
            qubits: self.qubits(),
            couplers: Some(self.couplers.iter().map(|coupler| coupler.qubits).collect()),
            dead_qubits: (0..self.qubits()).filter(|&qubit| self.site(qubit).dead).collect(),
            dynamic: self.dynamic,
            calibrated: Some(self.calibrated),
            one_qubit_error: each(|site| site.gate_error),
            two_qubit_error: Values::of(self.couplers.iter().map(|coupler| coupler.error)),
            readout_error: each(Site::mean_readout_error),
            t2_seconds: each(|site| site.t2_seconds),
            one_qubit_seconds: Some(self.durations.one_qubit),
            two_qubit_seconds: Some(self.durations.two_qubit),
            readout_seconds: Some(self.durations.readout),
        };
        let Ok(Value::Object(keys)) = serde_json::to_value(file) else {
            return Err(Error::internal("cannot write the device as JSON"));
        };
        let lines: Vec<_> =
            keys.iter().map(|(key, value)| format!("  \"{key}\": {value}")).collect();
        Ok(format!("{{\n{}\n}}\n", lines.join(",\n")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_device_survives_being_saved() {
        for device in super::super::built_in().unwrap() {
            let saved = parse(serde_json::from_str(&device.to_json().unwrap()).unwrap()).unwrap();
            assert_eq!(saved, Device { caveat: None, ..device });
        }
    }
}
