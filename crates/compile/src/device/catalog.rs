//! The built-in devices: the machines of `machines.json`, and lattices of any size. All have
//! nominal error rates.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{Message, message, parameter};
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::gate_set::{GateSet, Vendor};
use super::instruction::Instruction;
use super::lattice::{Lattice, Shape};
use super::model::{Device, Listing, check_size};
use super::parts::Coupler;

/// The forms of the lattices of any size. Each may be followed by `:GATES`.
pub const FAMILIES: [&str; 4] = ["line:N", "grid:ROWSxCOLUMNS", "heavy-hex:ROWSxCOLUMNS", "full:N"];

/// Ends the name of a device with IBM's gates, to add its `rzz` and `rx`.
const FRACTIONAL: &str = ":fractional";

#[derive(Deserialize)]
struct Catalog {
    processors: BTreeMap<String, Processor>,
    /// The live ones come first, so that a vendor's bare name finds one of them.
    machines: Vec<Machine>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Processor {
    gates: GateSet,
    lattice: Shape,
    #[serde(default)]
    dynamic: bool,
    #[serde(default)]
    fractional: bool,
    #[serde(default)]
    unused_qubits: Vec<usize>,
}

#[derive(Deserialize)]
struct Machine {
    name: String,
    #[serde(flatten)]
    listing: Listing,
}

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    serde_json::from_str(include_str!("machines.json")).expect("a test loads every entry")
});

pub fn built_in() -> Result<Vec<Device>> {
    CATALOG.machines.iter().map(Machine::device).collect()
}

/// The device that `typed` names, with or without its vendor, in any case and with `_` for `-`.
pub(super) fn named(typed: &str) -> Result<Device> {
    let plain = typed.to_lowercase().replace('_', "-");
    if let Some(whole) = plain.strip_suffix(FRACTIONAL) {
        return with_fractional_gates(named(whole)?);
    }
    if let Some((family, rest)) = plain.split_once(':') {
        return of_family(&plain, family, rest).ok_or_else(|| unknown(typed))?;
    }
    let short = plain.trim_start_matches("fake").trim_start_matches('-');
    let short = short.strip_suffix("-1-108q").unwrap_or(short);
    CATALOG.find(short).ok_or_else(|| unknown(typed))?.device()
}

impl Catalog {
    fn find(&self, name: &str) -> Option<&Machine> {
        let answers = |known: &str| known == name || known.split('-').any(|word| word == name);
        self.machines.iter().find(|machine| answers(&machine.name))
    }
}

impl Machine {
    fn device(&self) -> Result<Device> {
        let processor = &CATALOG.processors[&self.listing.processor];
        let mut device = nominal(&self.name, processor.lattice.lattice(), processor.gates)?;
        processor.unused_qubits.iter().for_each(|&qubit| device.sites[qubit].dead = true);
        let (caveat, listing) = (self.caveat(processor.gates.vendor()), Some(self.listing.clone()));
        Ok(Device { dynamic: processor.dynamic, caveat, listing, ..device })
    }

    fn caveat(&self, vendor: Vendor) -> Option<Message> {
        if self.listing.retired {
            let live = &CATALOG.find(self.name.split('-').next()?)?.name;
            return Some(format!("it is retired and takes no jobs; {live} is in service").into());
        }
        let (fault, remedy) = match vendor {
            Vendor::Ibm => ("no coupler is marked dead", "conf_*.json and props_*.json"),
            Vendor::Rigetti => ("couplers fail from day to day", "capabilities from Braket"),
            _ => return None,
        };
        Some(message!(
            format!("the error rates are nominal and {fault}; for a real run give "),
            parameter("device"),
            format!(" the machine's {remedy}")
        ))
    }
}

fn with_fractional_gates(mut device: Device) -> Result<Device> {
    let processor = device.listing.as_ref().map(|listing| &CATALOG.processors[&listing.processor]);
    ensure!(
        processor.map_or(device.gates.vendor() == Vendor::Ibm, |processor| processor.fractional),
        "{} has no fractional gates; IBM's Herons have, such as ibm-fez",
        device.name
    );
    device.sites.iter_mut().for_each(|site| site.instructions.set(Instruction::Rx, true));
    device.couplers.iter_mut().for_each(|coupler| coupler.rzz = Some(coupler.qubits));
    device.name += FRACTIONAL;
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
    let coupler = |pair: [u32; 2]| {
        Coupler::new(pair.map(|qubit| first + qubit), gates.entangler(), rates.two_qubit_error)
    };
    let couplers = lattice.pairs.into_iter().map(coupler);
    let dynamic = matches!(gates.vendor(), Vendor::Ibm | Vendor::Quantinuum);
    Ok(Device { dynamic, ..Device::new(name, gates, sites, couplers.collect())? })
}

fn unknown(typed: &str) -> Error {
    let live = CATALOG.machines.iter().filter(|machine| !machine.listing.retired);
    let names: Vec<&str> = live.map(|machine| machine.name.as_str()).collect();
    Error::input(format!("there is no device or file called `{typed}`")).with_help(format!(
        "the built-in devices are {}, and {}; for any other machine give IBM's conf_*.json \
         or Braket's capabilities",
        names.join(", "),
        FAMILIES.join(", ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lattices_have_their_machines_sizes() {
        let size =
            |name| named(name).map(|device| device.summary()).map(|s| (s.qubits, s.couplers));
        let names = ["torino", "boston", "berlin", "eagle", "garnet", "emerald", "ankaa"];
        assert_eq!(
            names.map(|name| size(name).unwrap()),
            [(133, 150), (156, 176), (120, 218), (127, 144), (20, 30), (54, 90), (84, 149)]
        );
        let emerald = named("emerald").unwrap();
        for [a, b] in [[1, 5], [3, 9], [8, 16], [15, 23], [31, 39], [32, 40], [41, 47], [50, 54]] {
            assert!(emerald.coupler(a, b).is_some(), "{a} {b}");
        }
    }

    #[test]
    fn retired_machines_say_so_and_no_vendor_stands_for_one() {
        for device in built_in().unwrap() {
            let warns = device.caveat.is_some_and(|text| format!("{text:?}").contains("retired"));
            assert_eq!(warns, device.listing.unwrap().retired, "{}", device.name);
            let vendor = device.name.split('-').next().unwrap();
            assert!(!named(vendor).unwrap().listing.unwrap().retired, "{vendor}");
        }
    }

    #[test]
    fn names_are_read_as_vendors_spell_them() {
        for typed in ["torino", "ibm_torino", "FakeTorino", "fake_torino"] {
            assert_eq!(named(typed).unwrap().name, "ibm-torino");
        }
        assert_eq!(named("Cepheus-1-108Q").unwrap().usable_qubits().len(), 107);
        assert_eq!(named("grid:2x3:iqm").unwrap().usable_qubits(), [1, 2, 3, 4, 5, 6]);
        for typed in [
            "",
            "line:0",
            "line:2x2",
            "grid:99999x99999",
            "line:3:cnot",
            "ring:4",
            "miami:fractional",
        ] {
            assert!(named(typed).is_err(), "{typed}");
        }
    }
}
