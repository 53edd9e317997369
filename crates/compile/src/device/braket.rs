//! A device's capabilities as Amazon Braket gives them: `AwsDevice.properties.json()`.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use qgibbs_support::error::{Error, Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::gate_set::GateSet;
use super::lattice::Lattice;
use super::model::{Device, check_size};
use super::parts::{Coupler, Durations, Site, in_seconds};

/// Rigetti reports a coupler that failed its calibration with this fidelity.
const FAILED_FIDELITY: f64 = 0.5;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Capabilities {
    paradigm: Paradigm,
    standardized: Option<Calibration>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paradigm {
    qubit_count: u32,
    native_gate_set: Vec<String>,
    connectivity: Connectivity,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connectivity {
    fully_connected: bool,
    #[serde(default)]
    connectivity_graph: BTreeMap<String, Vec<String>>,
}

/// Figures for each qubit and pair, or on an ion trap one for the whole machine.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Calibration {
    one_qubit_properties: Option<BTreeMap<String, QubitFigures>>,
    two_qubit_properties: Option<BTreeMap<String, PairFigures>>,
    #[serde(rename = "T2")]
    t2: Option<Time>,
    single_qubit_fidelity: Fidelities,
    two_qubit_gate_fidelity: Fidelities,
    readout_fidelity: Fidelities,
    single_qubit_gate_duration: Option<Time>,
    two_qubit_gate_duration: Option<Time>,
    readout_duration: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct QubitFigures {
    #[serde(rename = "T2")]
    t2: Option<Time>,
    one_qubit_fidelity: Fidelities,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PairFigures {
    two_qubit_gate_fidelity: Fidelities,
}

#[derive(Deserialize)]
struct Time {
    value: f64,
    unit: String,
}

#[derive(Default, Deserialize)]
struct Fidelities(Option<Vec<Fidelity>>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fidelity {
    fidelity: f64,
    gate_name: Option<String>,
    fidelity_type: Option<FidelityType>,
}

#[derive(Deserialize)]
struct FidelityType {
    name: String,
}

fn seconds(time: Option<&Time>) -> Option<f64> {
    time.filter(|time| time.value > 0.0).map(|time| in_seconds(time.value, &time.unit))
}

impl Fidelities {
    fn find(&self, wanted: impl Fn(&Fidelity) -> bool) -> Option<f64> {
        self.0.iter().flatten().find(|entry| wanted(entry)).map(|e| e.fidelity.clamp(0.0, 1.0))
    }

    fn of_type(&self, name: &str) -> Option<f64> {
        self.find(|entry| entry.fidelity_type.as_ref().is_some_and(|kind| kind.name == name))
    }

    /// The error of `gate`, or of whichever gate is meant where none is named.
    fn error_of(&self, gate: &str) -> Option<f64> {
        let is_gate = |entry: &Fidelity| {
            entry.gate_name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(gate))
        };
        self.find(is_gate)
            .map(|fidelity| if fidelity > FAILED_FIDELITY { 1.0 - fidelity } else { 1.0 })
    }
}

impl QubitFigures {
    fn over(&self, usual: Site) -> Site {
        let figures = &self.one_qubit_fidelity;
        let gate = figures
            .of_type("SIMULTANEOUS_RANDOMIZED_BENCHMARKING")
            .or_else(|| figures.of_type("RANDOMIZED_BENCHMARKING"));
        let misread =
            figures.of_type("READOUT").map_or(usual.readout_error[0], |right| 1.0 - right);
        Site {
            gate_error: gate.map_or(usual.gate_error, |fidelity| 1.0 - fidelity),
            // These two entries hold error rates, though under the key `fidelity`.
            readout_error: ["READOUT_ERROR_0_TO_1", "READOUT_ERROR_1_TO_0"]
                .map(|name| figures.of_type(name).unwrap_or(misread)),
            t2_seconds: seconds(self.t2.as_ref()).unwrap_or(usual.t2_seconds),
            dead: gate.is_some_and(|fidelity| fidelity <= FAILED_FIDELITY),
            ..usual
        }
    }
}

pub(super) fn is_capabilities(json: &Value) -> bool {
    json.get("braketSchemaHeader").is_some() || json.get("paradigm").is_some()
}

/// The first of our gate sets whose gates the device all lists.
fn gate_set(native: &[String]) -> Result<GateSet> {
    use GateSet::{IonqMs, IonqZz, Iqm, RigettiCz, RigettiIswap};
    let lists = |gate: &str| native.iter().any(|listed| listed.eq_ignore_ascii_case(gate));
    let sets = [Iqm, RigettiCz, RigettiIswap, IonqZz, IonqMs];
    match sets.into_iter().find(|set| set.native_gates().split(' ').all(lists)) {
        Some(set) => Ok(set),
        None => bail!(
            "the device's native gates are {}, and qgibbs writes one of {}",
            native.join(" "),
            sets.map(GateSet::native_gates).join(", ")
        ),
    }
}

impl Paradigm {
    fn pairs(&self) -> Result<Vec<[u32; 2]>> {
        if self.connectivity.fully_connected {
            return Ok(Lattice::complete(self.qubit_count).pairs);
        }
        let number = |name: &String| {
            name.parse::<u32>()
                .map_err(|_| Error::input(format!("'{name}' is not a qubit's number")))
        };
        let mut pairs = Vec::new();
        for (qubit, neighbours) in &self.connectivity.connectivity_graph {
            for neighbour in neighbours {
                let (a, b) = (number(qubit)?, number(neighbour)?);
                pairs.push([a.min(b), a.max(b)]);
            }
        }
        pairs.sort_unstable();
        Ok(pairs)
    }
}

pub(super) fn read(json: Value) -> Result<Device> {
    // The header reads "braket.device_schema.iqm.iqm_device_capabilities".
    let vendor =
        json["braketSchemaHeader"]["name"].as_str().and_then(|name| name.split('.').nth(2));
    let vendor = vendor.unwrap_or("braket").to_owned();
    let model = json["provider"]["specs"]["name"].as_str().map(str::to_owned);
    let Capabilities { paradigm, standardized } =
        serde_json::from_value(json).map_err(|cause| {
            Error::input(format!(
                "these are not the capabilities of a gate-based Braket QPU: {cause}"
            ))
        })?;
    let name = model.unwrap_or_else(|| format!("{vendor}-{}q", paradigm.qubit_count));
    check_size(paradigm.qubit_count.into())?;
    let (gates, pairs) = (gate_set(&paradigm.native_gate_set)?, paradigm.pairs()?);
    let qubits = pairs.iter().map(|pair| u64::from(pair[1]) + 1).max().unwrap_or(1);
    check_size(qubits)?;

    let (calibrated, figures) = (standardized.is_some(), standardized.unwrap_or_default());
    let (nominal, entangler) = (gates.vendor().nominal(), gates.entangler_name());
    let misread = figures.readout_fidelity.error_of("");
    let usual = Site {
        gate_error: figures.single_qubit_fidelity.error_of("").unwrap_or(nominal.site.gate_error),
        readout_error: misread.map_or(nominal.site.readout_error, |error| [error; 2]),
        t2_seconds: seconds(figures.t2.as_ref()).unwrap_or(nominal.site.t2_seconds),
        ..nominal.site
    };
    let in_use = largest_group(qubits as usize, &pairs);
    let site = |qubit: usize| {
        let own = figures.one_qubit_properties.as_ref().and_then(|all| all.get(&qubit.to_string()));
        let site = own.map_or(usual, |own| own.over(usual));
        Site { dead: site.dead || !in_use[qubit], ..site }
    };
    let coupler = |&[a, b]: &[u32; 2]| {
        let error = match figures.two_qubit_properties.as_ref().filter(|all| !all.is_empty()) {
            // A coupler that a calibration leaves out was not working when it was made.
            Some(all) => (all.get(&format!("{a}-{b}")).or_else(|| all.get(&format!("{b}-{a}"))))
                .and_then(|own| own.two_qubit_gate_fidelity.error_of(entangler))
                .unwrap_or(1.0),
            None => figures
                .two_qubit_gate_fidelity
                .error_of(entangler)
                .unwrap_or(nominal.two_qubit_error),
        };
        Coupler::new([a, b], gates.entangler(), error)
    };
    let durations = Durations {
        one_qubit: seconds(figures.single_qubit_gate_duration.as_ref())
            .unwrap_or(nominal.durations.one_qubit),
        two_qubit: seconds(figures.two_qubit_gate_duration.as_ref())
            .unwrap_or(nominal.durations.two_qubit),
        readout: seconds(figures.readout_duration.as_ref()).unwrap_or(nominal.durations.readout),
    };
    let (sites, couplers) =
        ((0..in_use.len()).map(site).collect(), pairs.iter().map(coupler).collect());
    Ok(Device { calibrated, durations, ..Device::new(&name, gates, sites, couplers)? })
}

/// Whether each qubit is in the largest connected group. Braket leaves out numbers that are not
/// in use, and may list qubits that are cut off.
fn largest_group(qubits: usize, pairs: &[[u32; 2]]) -> Vec<bool> {
    let mut groups = UnionFind::new(qubits);
    pairs.iter().for_each(|&[a, b]| _ = groups.union(a, b));
    let labels: Vec<u32> = groups.into_labeling();
    let largest = labels.iter().max_by_key(|&label| labels.iter().filter(|&l| l == label).count());
    labels.iter().map(|label| Some(label) == largest).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn capabilities(gates: &[&str]) -> Value {
        let pair = |fidelity| {
            json!({"twoQubitGateFidelity": [
            {"gateName": "Two_Qubit_Clifford", "fidelity": 0.9},
            {"gateName": "CZ", "fidelity": fidelity}]})
        };
        json!({
            "braketSchemaHeader": {"name": "braket.device_schema.iqm.iqm_device_capabilities"},
            "paradigm": {"qubitCount": 6, "nativeGateSet": gates, "connectivity": {
                "fullyConnected": false,
                "connectivityGraph": {"1": ["2"], "2": ["1", "3"], "3": ["4"], "7": ["8"]}}},
            "standardized": {
                "oneQubitProperties": {"2": {"T2": {"value": 8.0, "unit": "us"}, "oneQubitFidelity": [
                    {"fidelityType": {"name": "READOUT"}, "fidelity": 0.75},
                    {"fidelityType": {"name": "READOUT_ERROR_1_TO_0"}, "fidelity": 0.125}]}},
                "twoQubitProperties": {"2-1": pair(0.875), "2-3": pair(0.75), "3-4": pair(0.5)}}
        })
    }

    #[test]
    fn failed_and_cut_off_parts_are_left_out() {
        let device = read(capabilities(&["cz", "prx", "barrier"])).unwrap();
        assert_eq!((device.name.as_str(), device.gates), ("iqm-6q", GateSet::Iqm));
        assert_eq!(device.usable_qubits(), [1, 2, 3]);
        assert_eq!(device.coupler(1, 2).unwrap().error, 0.125);
        assert_eq!(
            (device.site(2).readout_error, device.site(2).t2_seconds),
            ([0.25, 0.125], 8e-6)
        );
    }

    #[test]
    fn other_native_gates_are_named() {
        let error = read(capabilities(&["xx", "prx"])).unwrap_err().to_string();
        assert!(error.starts_with("the device's native gates are xx prx"), "{error}");
    }
}
