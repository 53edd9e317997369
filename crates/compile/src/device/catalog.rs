//! The built-in devices: lattices with a vendor's gates and nominal error rates.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parameter};
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::lattice::Lattice;
use super::{Coupler, Device, GateSet, Vendor, check_size};

const NAMES: [&str; 10] = [
    "ibm-torino",
    "ibm-fez",
    "ibm-miami",
    "ibm-eagle",
    "iqm-garnet",
    "rigetti-ankaa",
    "rigetti-cepheus",
    "ionq-aria",
    "ionq-forte",
    "quantinuum-h2",
];

/// The forms of the lattices of any size. Each may be followed by `:GATES`.
pub const FAMILIES: [&str; 4] = ["line:N", "grid:ROWSxCOLUMNS", "heavy-hex:ROWSxCOLUMNS", "full:N"];

pub fn built_in() -> Result<Vec<Device>> {
    NAMES.into_iter().map(named).collect()
}

/// The device that `typed` names, with or without its vendor, in any case and with `_` for `-`.
pub(super) fn named(typed: &str) -> Result<Device> {
    let plain = typed.to_lowercase().replace('_', "-");
    if let Some((family, rest)) = plain.split_once(':') {
        return of_family(&plain, family, rest).ok_or_else(|| unknown(typed))?;
    }
    let short = plain.trim_start_matches("fake").trim_start_matches('-');
    let short = short.strip_suffix("-1-108q").unwrap_or(short);
    let answers = |name: &&str| *name == short || name.split('-').any(|word| word == short);
    let name = NAMES.into_iter().find(answers).ok_or_else(|| unknown(typed))?;
    let rows = |count, columns| vec![0..columns; count];
    let (lattice, gates) = match name {
        "ibm-torino" => (Lattice::heavy_hex(&rows(7, 15), 0, true), GateSet::IbmCz),
        "ibm-fez" => (Lattice::heavy_hex(&rows(8, 16), 3, false), GateSet::IbmCz),
        "ibm-miami" => (Lattice::grid(12, 10), GateSet::IbmCz),
        "ibm-eagle" => {
            let mut rows = rows(7, 15);
            (rows[0], rows[6]) = (0..14, 1..15);
            (Lattice::heavy_hex(&rows, 0, false), GateSet::IbmEcr)
        }
        "iqm-garnet" => (Lattice::square([1..3, 0..5, 0..5, 0..5, 1..4]), GateSet::Iqm),
        "rigetti-ankaa" => (Lattice::grid(12, 7), GateSet::RigettiIswap),
        "rigetti-cepheus" => (Lattice::grid(12, 9), GateSet::RigettiCz),
        "ionq-aria" => (Lattice::complete(25), GateSet::IonqMs),
        "ionq-forte" => (Lattice::complete(36), GateSet::IonqZz),
        _ => (Lattice::complete(56), GateSet::Quantinuum),
    };
    let mut device = nominal(name, lattice, gates)?;
    device.dynamic &= name != "ibm-miami";
    if name == "rigetti-cepheus" {
        // Braket offers 107 of Cepheus-1-108Q's qubits.
        device.sites[8].dead = true;
    }
    device.caveat = match name {
        "rigetti-ankaa" => {
            Some(message!("Ankaa-3 is retired; Rigetti's machine on Braket is rigetti-cepheus"))
        }
        "ionq-aria" => {
            Some(message!("both Arias are retired; IonQ's machines on Braket are ionq-forte"))
        }
        "ibm-eagle" => Some(message!(
            "IBM is retiring its Eagles, and each has its own ECR directions and dead \
             couplers, so it will refuse this file; give ",
            parameter("device"),
            " its conf_*.json and props_*.json"
        )),
        _ if gates.vendor() == Vendor::Ibm => Some(message!(
            "the error rates are nominal and no coupler is marked dead; for a real run give ",
            parameter("device"),
            " the machine's conf_*.json and props_*.json"
        )),
        _ if gates.vendor() == Vendor::Rigetti => Some(message!(
            "the error rates are nominal and couplers fail from day to day; for a real \
             run give ",
            parameter("device"),
            " the machine's capabilities from Braket"
        )),
        _ => None,
    };
    Ok(device)
}

/// `None` if there is no such family, or its size is not written as the family's is.
fn of_family(name: &str, family: &str, rest: &str) -> Option<Result<Device>> {
    let (size, gates) = rest.split_once(':').unwrap_or((rest, "ibm-cz"));
    let sides: Vec<u32> = size.split('x').map(|side| side.parse().ok()).collect::<Option<_>>()?;
    if let Err(error) =
        check_size(sides.iter().fold(1u64, |n, &side| n.saturating_mul(side.into())))
    {
        return Some(Err(error));
    }
    let lattice = match (family, &sides[..]) {
        ("line", &[qubits]) => Lattice::grid(1, qubits),
        ("full", &[qubits]) => Lattice::complete(qubits),
        ("grid", &[rows, columns]) => Lattice::grid(rows, columns),
        ("heavy-hex", &[rows, columns]) => {
            Lattice::heavy_hex(&vec![0..columns; rows as usize], 0, false)
        }
        _ => return None,
    };
    let gates = GateSet::deserialize(gates.into_deserializer())
        .map_err(|cause: serde::de::value::Error| Error::input(format!("gate set: {cause}")));
    Some(gates.and_then(|gates| nominal(name, lattice, gates)).map_err(|e| e.within(name)))
}

fn nominal(name: &str, lattice: Lattice, gates: GateSet) -> Result<Device> {
    let rates = gates.vendor().nominal();
    // IQM numbers its qubits from 1.
    let first = u32::from(gates.vendor() == Vendor::Iqm);
    let mut sites = vec![rates.site; (first + lattice.qubits) as usize];
    sites[0].dead = first > 0;
    let couplers = lattice.pairs.into_iter().map(|pair| Coupler {
        qubits: pair.map(|qubit| first + qubit),
        error: rates.two_qubit_error,
    });
    let dynamic = matches!(gates.vendor(), Vendor::Ibm | Vendor::Quantinuum);
    Ok(Device { dynamic, ..Device::new(name, gates, sites, couplers.collect())? })
}

fn unknown(typed: &str) -> Error {
    Error::input(format!("there is no device or file called `{typed}`")).with_help(format!(
        "the built-in devices are {}, and {}; for any other machine give IBM's conf_*.json \
         or Braket's capabilities",
        NAMES.join(", "),
        FAMILIES.join(", ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lattices_have_their_machines_sizes() {
        let size = |device: &Device| (device.summary().qubits, device.summary().couplers);
        let sizes: Vec<_> = built_in().unwrap().iter().map(size).collect();
        assert_eq!(
            sizes[..6],
            [(133, 150), (156, 176), (120, 218), (127, 144), (20, 30), (84, 149)]
        );
    }

    #[test]
    fn names_are_read_as_vendors_spell_them() {
        for typed in ["torino", "ibm_torino", "FakeTorino", "fake_torino"] {
            assert_eq!(named(typed).unwrap().name, "ibm-torino");
        }
        assert_eq!(named("Cepheus-1-108Q").unwrap().usable_qubits().len(), 107);
        assert_eq!(named("grid:2x3:iqm").unwrap().usable_qubits(), [1, 2, 3, 4, 5, 6]);
        for typed in ["", "line:0", "line:2x2", "grid:99999x99999", "line:3:cnot", "ring:4"] {
            assert!(named(typed).is_err(), "{typed}");
        }
    }
}
