//! IBM's backend configuration and properties, as `conf_NAME.json` and `props_NAME.json`.

use std::path::{Path, PathBuf};

use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::files;
use qgibbs_support::numbers::upper_median;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::gate_set::{GateSet, Vendor};
use super::model::{Device, check_size};
use super::parts::{Coupler, Durations, in_seconds};

/// How the two files are told apart by name, as `[configuration, properties]`.
const NAMINGS: [[&str; 2]; 2] = [["configuration", "properties"], ["conf", "props"]];

#[derive(Deserialize)]
struct Configuration {
    backend_name: String,
    n_qubits: u32,
    basis_gates: Vec<String>,
    coupling_map: Option<Vec<[u32; 2]>>,
    #[serde(default)]
    supported_instructions: Vec<String>,
}

#[derive(Deserialize)]
struct Properties {
    backend_name: String,
    qubits: Vec<Vec<Record>>,
    gates: Vec<GateRecords>,
}

#[derive(Deserialize)]
struct GateRecords {
    gate: String,
    qubits: Vec<u32>,
    parameters: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    name: String,
    #[serde(default)]
    unit: String,
    value: Option<f64>,
}

/// The value of the record called `name`; a time is given in seconds.
fn value_of(records: &[Record], name: &str) -> Option<f64> {
    let record = records.iter().find(|record| record.name == name)?;
    record.value.map(|value| in_seconds(value, &record.unit))
}

fn rate_of(records: &[Record], name: &str) -> Option<f64> {
    value_of(records, name).map(|rate| rate.clamp(0.0, 1.0))
}

fn time_of(records: &[Record], name: &str) -> Option<f64> {
    value_of(records, name).filter(|&seconds| seconds > 0.0)
}

pub(super) fn read_folder(folder: &Path) -> Result<Device> {
    let path = configuration_in(folder)?;
    read(&path, files::read_json(&path, "an IBM configuration")?)
}

fn configuration_in(folder: &Path) -> Result<PathBuf> {
    let entries = std::fs::read_dir(folder).map_err(|cause| Error::io("read", folder, cause))?;
    let is_configuration = |name: &str| name.contains("conf") && name.ends_with(".json");
    let found: Vec<_> =
        entries.flatten().filter(|e| is_configuration(&e.file_name().to_string_lossy())).collect();
    let [only] = &found[..] else {
        bail!("{} must hold one conf_*.json file, and holds {}", folder.display(), found.len());
    };
    Ok(only.path())
}

/// Reads either file of the pair from `json`, and the other from beside `path` if it is there.
pub(super) fn read(path: &Path, json: Value) -> Result<Device> {
    let (configuration, properties) = if json.get("n_qubits").is_some() {
        (typed(path, json, "configuration")?, twin(path, 0, "an IBM properties file")?)
    } else {
        let configuration = twin(path, 1, "an IBM configuration")?.ok_or_else(|| {
            Error::input(format!("{} holds error rates but no coupling map", path.display()))
                .with_help("keep conf_NAME.json and props_NAME.json side by side")
        })?;
        (configuration, Some(typed(path, json, "properties file")?))
    };
    build(configuration, properties).map_err(|error| error.within(path.display()))
}

fn typed<T: DeserializeOwned>(path: &Path, json: Value, what: &str) -> Result<T> {
    serde_json::from_value(json)
        .map_err(|cause| Error::input(format!("{} is not an IBM {what}: {cause}", path.display())))
}

/// The other file of the pair, where `path` is the one in place `given` of a naming.
fn twin<T: DeserializeOwned>(path: &Path, given: usize, what: &str) -> Result<Option<T>> {
    twin_path(path, given).map(|twin| files::read_json(&twin, what)).transpose()
}

fn twin_path(path: &Path, given: usize) -> Option<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let names = NAMINGS.map(|words| name.replacen(words[given], words[1 - given], 1));
    let mut twins = names.into_iter().map(|name| path.with_file_name(name));
    twins.find(|twin| twin != path && twin.is_file())
}

/// The file at `path`, or the configuration in that folder, and the other file of its pair.
pub(super) fn files_at(path: &Path) -> Vec<PathBuf> {
    let first = configuration_in(path).unwrap_or_else(|_| path.into());
    [twin_path(&first, 0), twin_path(&first, 1), Some(first)].into_iter().flatten().collect()
}

fn build(configuration: Configuration, properties: Option<Properties>) -> Result<Device> {
    let Configuration { backend_name: name, n_qubits, basis_gates, .. } = &configuration;
    check_size((*n_qubits).into())?;
    let has = |gate: &str| basis_gates.iter().any(|known| known == gate);
    let sets = [("cz", GateSet::IbmCz), ("ecr", GateSet::IbmEcr), ("cx", GateSet::IbmCx)];
    let usable: Vec<_> = sets.into_iter().filter(|(gate, _)| has(gate)).collect();
    let (&[(entangler, gates)], true) = (&usable[..], has("rz") && has("sx") && has("x")) else {
        bail!(
            "{name} has the gates {}, and qgibbs needs rz, sx, x and just one of cz, ecr and cx",
            basis_gates.join(", ")
        );
    };
    let nominal = Vendor::Ibm.nominal();
    let mut sites = vec![nominal.site; *n_qubits as usize];
    let mut errors = FxHashMap::default();
    let mut durations = nominal.durations;
    if let Some(properties) = &properties {
        ensure!(
            properties.qubits.len() == sites.len(),
            "the properties are for the {} qubits of {}, and {name} has {n_qubits}",
            properties.qubits.len(),
            properties.backend_name
        );
        for (site, records) in sites.iter_mut().zip(&properties.qubits) {
            let mean = rate_of(records, "readout_error").unwrap_or(site.readout_error[0]);
            site.readout_error = ["prob_meas1_prep0", "prob_meas0_prep1"]
                .map(|name| rate_of(records, name).unwrap_or(mean));
            site.t2_seconds = time_of(records, "T2").unwrap_or(site.t2_seconds);
            site.dead = value_of(records, "operational") == Some(0.0);
        }
        let named = |gate| properties.gates.iter().filter(move |records| records.gate == gate);
        for records in named("sx").chain(named(entangler)) {
            let broken = value_of(&records.parameters, "operational") == Some(0.0);
            let error = if broken { Some(1.0) } else { rate_of(&records.parameters, "gate_error") };
            match (&records.qubits[..], error) {
                (&[qubit], Some(error)) if qubit < *n_qubits => {
                    sites[qubit as usize].gate_error = error;
                    sites[qubit as usize].dead |= error >= 1.0;
                }
                (&[a, b], Some(error)) => _ = errors.insert([a, b], error),
                _ => {}
            }
        }
        let length =
            |gate| upper_median(named(gate).filter_map(|r| time_of(&r.parameters, "gate_length")));
        let readouts = properties.qubits.iter().filter_map(|r| time_of(r, "readout_length"));
        durations = Durations {
            one_qubit: length("sx").unwrap_or(durations.one_qubit),
            two_qubit: length(entangler).unwrap_or(durations.two_qubit),
            readout: upper_median(readouts).unwrap_or(durations.readout),
        };
    }
    // A coupler that a calibration leaves out was not working when it was made.
    let unlisted = if errors.is_empty() { nominal.two_qubit_error } else { 1.0 };
    let couplers = configuration.coupling_map.iter().flatten().map(|&qubits| {
        Coupler::new(qubits, gates.entangler(), errors.get(&qubits).copied().unwrap_or(unlisted))
    });
    let caveat = "no props_*.json lies beside the configuration, so the error rates are nominal \
                  and no coupler is marked dead";
    Ok(Device {
        dynamic: configuration.supported_instructions.iter().any(|name| name == "if_else"),
        calibrated: properties.is_some(),
        caveat: properties.is_none().then(|| caveat.into()),
        durations,
        ..Device::new(name, gates, sites, couplers.collect())?
    })
}
