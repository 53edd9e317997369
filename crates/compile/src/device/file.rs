//! Our own device file, and telling it from IBM's and Braket's.

use std::collections::BTreeMap;
use std::path::Path;

use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantArray;

use super::gate_set::{Entangler, GateSet, Vendor};
use super::instruction::{Instruction, Instructions};
use super::lattice::Lattice;
use super::model::{Device, check_size};
use super::parts::{Coupler, Durations, Site};
use super::{braket, ibm};

const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DeviceFile {
    version: u64,
    name: String,
    gates: GateSet,
    qubits: u32,
    /// Absent on an all-to-all device.
    couplers: Option<Vec<[u32; 2]>>,
    /// The gate of each entry of `couplers`, if they are not all that of `gates`.
    #[serde(skip_serializing_if = "Option::is_none")]
    coupler_gates: Option<Vec<Entangler>>,
    /// For each instruction that is not as usual, the qubits that have it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    qubits_with: BTreeMap<Instruction, Vec<u32>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    rx_is_bounded: bool,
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
            ..nominal.site
        })
        .collect();
    let is_ibm = file.gates.vendor() == Vendor::Ibm;
    for (&instruction, qubits) in &file.qubits_with {
        ensure!(
            is_ibm || !instruction.is_gate(),
            "`qubits_with` lists {instruction}, which needs IBM's gates"
        );
        sites.iter_mut().for_each(|site| site.instructions.set(instruction, false));
        for &qubit in qubits {
            ensure!(
                qubit < file.qubits,
                "qubit {qubit} in `qubits_with` is past the last, {}",
                count - 1
            );
            sites[qubit as usize].instructions.set(instruction, true);
        }
    }
    sites.iter_mut().for_each(|site| site.dead |= site.instructions.basis().is_none());
    for qubit in file.dead_qubits {
        ensure!(qubit < file.qubits, "the dead qubit {qubit} is past the last, {}", count - 1);
        sites[qubit as usize].dead = true;
    }
    let pairs = file.couplers.unwrap_or_else(|| Lattice::complete(file.qubits).pairs);
    let errors =
        expand("two_qubit_error", file.two_qubit_error, nominal.two_qubit_error, pairs.len())?;
    let usual = file.gates.entangler();
    let gates = file.coupler_gates.unwrap_or_else(|| vec![usual; pairs.len()]);
    ensure!(
        gates.len() == pairs.len(),
        "`coupler_gates` has {} values and needs {}",
        gates.len(),
        pairs.len()
    );
    let mixes = |gate: Entangler| is_ibm && gate != Entangler::Ms;
    ensure!(
        gates.iter().all(|&gate| gate == usual || mixes(gate)),
        "`coupler_gates` may mix only cz, ecr, cx, iswap and rzz, and only with IBM's gates"
    );
    let couplers = (0..pairs.len()).map(|at| Coupler::new(pairs[at], gates[at], errors[at]));
    let time = |key, given: Option<f64>, nominal| expand(key, given.map(Values::Same), nominal, 1);
    let durations = Durations {
        one_qubit: time("one_qubit_seconds", file.one_qubit_seconds, nominal.durations.one_qubit)?
            [0],
        two_qubit: time("two_qubit_seconds", file.two_qubit_seconds, nominal.durations.two_qubit)?
            [0],
        readout: time("readout_seconds", file.readout_seconds, nominal.durations.readout)?[0],
    };
    let device = Device::new(&file.name, file.gates, sites, couplers.collect())?;
    let DeviceFile { dynamic, rx_is_bounded, .. } = file;
    Ok(Device { dynamic, rx_is_bounded, calibrated, durations, ..device })
}

impl Device {
    /// The device as a file of ours, one key a line. It keeps the mean of the two readout errors.
    pub fn to_json(&self) -> Result<String> {
        let each = |value: fn(&Site) -> f64| Values::of(self.sites.iter().map(value));
        let beside = |coupler: &Coupler| {
            let pair = coupler.rzz.filter(|_| coupler.gate != Entangler::Zz)?;
            Some(Coupler::new(pair, Entangler::Zz, coupler.error))
        };
        let couplers: Vec<Coupler> =
            self.couplers.iter().copied().chain(self.couplers.iter().filter_map(beside)).collect();
        let is_mixed = couplers.iter().any(|coupler| coupler.gate != self.gates.entangler());
        let unusual = Instruction::VARIANTS.iter().copied().filter(|&instruction| {
            let usual = Instructions::USUAL.contains(instruction);
            self.sites.iter().any(|site| site.offers(instruction) != usual)
        });
        let having =
            |instruction| (0..self.qubits()).filter(move |&q| self.site(q).offers(instruction));
        let file = DeviceFile {
            version: VERSION,
            name: self.name.clone(),
            gates: self.gates,
            qubits: self.qubits(),
            couplers: Some(couplers.iter().map(|coupler| coupler.qubits).collect()),
            coupler_gates: is_mixed.then(|| couplers.iter().map(|coupler| coupler.gate).collect()),
            qubits_with: unusual.map(|each| (each, having(each).collect())).collect(),
            rx_is_bounded: self.rx_is_bounded,
            dead_qubits: (0..self.qubits()).filter(|&qubit| self.site(qubit).dead).collect(),
            dynamic: self.dynamic,
            calibrated: Some(self.calibrated),
            one_qubit_error: each(|site| site.gate_error),
            two_qubit_error: Values::of(couplers.iter().map(|coupler| coupler.error)),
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
        let fractional = Device::load("ibm-fez:fractional").unwrap();
        for device in crate::device::built_in().unwrap().into_iter().chain([fractional]) {
            let saved = parse(serde_json::from_str(&device.to_json().unwrap()).unwrap()).unwrap();
            assert_eq!(saved, Device { caveat: None, listing: None, ..device });
        }
    }
}
