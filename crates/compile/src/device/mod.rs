//! Quantum devices: their qubits, couplers, native gates and error rates.

mod braket;
mod catalog;
mod file;
mod gate_set;
mod ibm;
mod instruction;
mod lattice;
mod noise;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub use catalog::{FAMILIES, Listing, built_in};
pub use gate_set::{Entangler, GateSet, Vendor};
pub use instruction::Instruction;
use instruction::Instructions;
use petgraph::unionfind::UnionFind;
use qgibbs_support::Message;
use qgibbs_support::error::{Error, Result, ensure};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// The name of the logical all-to-all machine whose gates are Clifford+T. It is no [`Device`].
pub const CLIFFORD_T: &str = "clifford-t";

/// The router keeps a table of all distances, which grows with the square of this.
const MAX_QUBITS: u32 = 2048;

/// One qubit's calibration. Gate errors are average infidelities, as vendors quote them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// The error of one pulse. Z rotations are done in software and have none.
    pub gate_error: f64,
    /// The chance of reading 1 from |0⟩, and of reading 0 from |1⟩.
    pub readout_error: [f64; 2],
    pub t2_seconds: f64,
    /// Whether the qubit is out of order, or its number is not in use.
    pub dead: bool,
    instructions: Instructions,
}

impl Site {
    pub fn offers(&self, instruction: Instruction) -> bool {
        self.instructions.contains(instruction)
    }

    pub fn mean_readout_error(&self) -> f64 {
        (self.readout_error[0] + self.readout_error[1]) / 2.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coupler {
    /// In the order in which `gate` takes them.
    pub qubits: [u32; 2],
    pub gate: Entangler,
    /// 1 marks a dead coupler.
    pub error: f64,
    /// The order of the qubits for a Z⊗Z rotation by up to a quarter turn, if it runs one.
    pub rzz: Option<[u32; 2]>,
}

impl Coupler {
    fn new(qubits: [u32; 2], gate: Entangler, error: f64) -> Self {
        Self { qubits, gate, error, rzz: (gate == Entangler::Zz).then_some(qubits) }
    }

    /// Takes in another gate or direction on the same pair. The best one that takes no angle leads.
    fn merge(&mut self, other: Self) {
        let rank = |c: &Self| (c.error >= 1.0, c.gate == Entangler::Zz, c.error);
        let [best, worse] = if rank(&other) < rank(self) { [other, *self] } else { [*self, other] };
        *self = Self { rzz: best.rzz.or(worse.rzz.filter(|_| worse.error < 1.0)), ..best };
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Durations {
    pub one_qubit: f64,
    pub two_qubit: f64,
    pub readout: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pub name: String,
    pub gates: GateSet,
    /// Whether it can measure in mid-circuit and branch on the result.
    pub dynamic: bool,
    /// Whether the error rates are a machine's own, and not nominal ones for its kind.
    pub calibrated: bool,
    /// In seconds.
    pub durations: Durations,
    /// What a user should know before relying on this description.
    pub caveat: Option<Message>,
    /// Its entry in the catalogue, if it is a built-in machine.
    pub listing: Option<Listing>,
    sites: Vec<Site>,
    couplers: Vec<Coupler>,
    /// Positions in `couplers`, by lower and higher qubit.
    by_pair: FxHashMap<[u32; 2], usize>,
}

/// A device in a few figures. Error rates are medians over the parts that work.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub qubits: usize,
    pub usable_qubits: usize,
    pub couplers: usize,
    pub dead_couplers: usize,
    pub all_to_all: bool,
    pub gates: GateSet,
    pub native_gates: String,
    pub dynamic: bool,
    pub calibrated: bool,
    pub one_qubit_error: f64,
    pub two_qubit_error: f64,
    pub readout_error: f64,
    #[serde(flatten)]
    pub listing: Option<Listing>,
}

impl Device {
    /// A built-in device by name, or one from a file of ours, Braket's capabilities, IBM's files
    /// or their folder. The first two kinds may also be given as JSON text.
    pub fn load(name: &str) -> Result<Self> {
        if name.starts_with('{') {
            return file::from_text(name);
        }
        ensure!(
            name != CLIFFORD_T,
            "{CLIFFORD_T} is a logical machine that circuits are compiled for; it has no couplers \
             or error rates"
        );
        let path = Path::new(name);
        // A folder that happens to share a built-in name must not hide it.
        match (catalog::named(name), path.exists()) {
            (Ok(device), _) if !path.is_file() => Ok(device),
            (Err(error), false) if path.extension().is_none() && !name.contains('/') => Err(error),
            _ => file::read(path),
        }
    }

    /// The files that [`Device::load`] may read for `name`.
    pub fn files(name: &str) -> Vec<PathBuf> {
        ibm::files_at(Path::new(name))
    }

    /// A device with nominal durations. A pair may be listed once for each gate and direction.
    fn new(name: &str, gates: GateSet, sites: Vec<Site>, listed: Vec<Coupler>) -> Result<Self> {
        check_size(sites.len() as u64)?;
        let (mut couplers, mut by_pair) = (Vec::<Coupler>::new(), FxHashMap::default());
        for coupler in listed {
            let [a, b] = coupler.qubits;
            ensure!(a != b, "a coupler joins qubit {a} to itself");
            ensure!(
                (a.max(b) as usize) < sites.len(),
                "the coupler {a}-{b} names a qubit past the last, {}",
                sites.len() - 1
            );
            let slot = *by_pair.entry([a.min(b), a.max(b)]).or_insert(couplers.len());
            match couplers.get_mut(slot) {
                None => couplers.push(coupler),
                Some(known) => known.merge(coupler),
            }
        }
        let device = Self {
            name: name.into(),
            gates,
            dynamic: false,
            calibrated: false,
            durations: gates.vendor().nominal().durations,
            caveat: None,
            listing: None,
            sites,
            couplers,
            by_pair,
        };
        device.check_connected()?;
        Ok(device)
    }

    fn check_connected(&self) -> Result<()> {
        let groups = self.groups(self.couplers.iter());
        let mut alive = self.living_qubits();
        let first = alive.next().ok_or_else(|| Error::input("every qubit is dead"))?;
        match alive.find(|&qubit| !groups.equiv(first, qubit)) {
            None => Ok(()),
            Some(apart) => Err(Error::input(format!(
                "the coupling map is disconnected: no path joins qubits {first} and {apart}"
            ))
            .with_help(
                "add the missing couplers, or list the qubits to leave out in `dead_qubits`",
            )),
        }
    }

    fn groups<'a>(&self, couplers: impl Iterator<Item = &'a Coupler>) -> UnionFind<u32> {
        let mut groups = UnionFind::new(self.sites.len());
        for coupler in couplers {
            groups.union(coupler.qubits[0], coupler.qubits[1]);
        }
        groups
    }

    /// One more than the highest qubit number.
    pub fn qubits(&self) -> u32 {
        self.sites.len() as u32
    }

    /// Panics unless `qubit` is below [`Device::qubits`].
    pub fn site(&self, qubit: u32) -> &Site {
        &self.sites[qubit as usize]
    }

    /// The coupler between two qubits, given in either order, even if it is dead.
    pub fn coupler(&self, a: u32, b: u32) -> Option<&Coupler> {
        self.by_pair.get(&[a.min(b), a.max(b)]).map(|&slot| &self.couplers[slot])
    }

    fn living_qubits(&self) -> impl Iterator<Item = u32> {
        (0..self.qubits()).filter(|&qubit| !self.site(qubit).dead)
    }

    pub fn working_couplers(&self) -> impl Iterator<Item = &Coupler> {
        self.couplers.iter().filter(|coupler| {
            coupler.error < 1.0 && coupler.qubits.iter().all(|&qubit| !self.site(qubit).dead)
        })
    }

    /// The largest set of qubits that working couplers connect, in order.
    pub fn usable_qubits(&self) -> Vec<u32> {
        self.largest_group(self.working_couplers())
    }

    /// The largest set of living qubits that `couplers` connect, in order.
    pub(crate) fn largest_group<'a>(
        &self,
        couplers: impl Iterator<Item = &'a Coupler>,
    ) -> Vec<u32> {
        let labels = self.groups(couplers).into_labeling();
        let mut sizes = vec![0; labels.len()];
        self.living_qubits().for_each(|qubit| sizes[labels[qubit as usize] as usize] += 1);
        let largest = (0..self.qubits()).max_by_key(|&label| sizes[label as usize]);
        self.living_qubits().filter(|&qubit| Some(labels[qubit as usize]) == largest).collect()
    }

    /// The two-qubit gate by which circuits are priced.
    pub fn entangler(&self) -> Entangler {
        let turning = self.working_couplers().filter(|coupler| coupler.rzz.is_some()).count();
        if 2 * turning > self.working_couplers().count() {
            Entangler::Zz
        } else {
            self.gates.entangler()
        }
    }

    /// The same device without the qubits that lack one of the instructions `needed`.
    pub fn restricted_to(&self, needed: &[Instruction]) -> Cow<'_, Self> {
        let lacks = |site: &Site| !needed.iter().all(|&instruction| site.offers(instruction));
        if !self.sites.iter().any(lacks) {
            return Cow::Borrowed(self);
        }
        let sites = self.sites.iter().map(|site| Site { dead: site.dead || lacks(site), ..*site });
        Cow::Owned(Self { sites: sites.collect(), ..self.clone() })
    }

    /// The names of the gates that it runs anywhere, in its vendor's dialect.
    fn native_gates(&self) -> String {
        let mut names: Vec<&str> = self.gates.native_gates().split(' ').collect();
        if self.gates.vendor() == Vendor::Ibm {
            let couplers = self.working_couplers();
            let gates =
                couplers.flat_map(|c| [Some(c.gate), c.rzz.map(|_| Entangler::Zz)]).flatten();
            let has_rx = self.sites.iter().any(|site| site.offers(Instruction::Rx));
            for name in gates.map(<&str>::from).chain(has_rx.then_some("rx")) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        names.join(" ")
    }

    /// Whether it is named as IBM's machines and their fake twins are.
    pub fn is_ibm_machine(&self) -> bool {
        ["ibm", "fake"].iter().any(|start| self.name.to_lowercase().starts_with(start))
    }

    pub fn is_all_to_all(&self) -> bool {
        let qubits = self.living_qubits().count();
        self.working_couplers().count() == qubits * qubits.saturating_sub(1) / 2
    }

    pub fn summary(&self) -> Summary {
        let sites = || self.living_qubits().map(|qubit| self.site(qubit));
        Summary {
            name: self.name.clone(),
            qubits: sites().count(),
            usable_qubits: self.usable_qubits().len(),
            couplers: self.couplers.len(),
            dead_couplers: self.couplers.len() - self.working_couplers().count(),
            all_to_all: self.is_all_to_all(),
            gates: self.gates,
            native_gates: self.native_gates(),
            dynamic: self.dynamic,
            calibrated: self.calibrated,
            one_qubit_error: median(sites().map(|site| site.gate_error)).unwrap_or(0.0),
            two_qubit_error: median(self.working_couplers().map(|c| c.error)).unwrap_or(0.0),
            readout_error: median(sites().map(Site::mean_readout_error)).unwrap_or(0.0),
            listing: self.listing.clone(),
        }
    }
}

fn check_size(qubits: u64) -> Result<()> {
    ensure!(qubits > 0, "a device needs at least one qubit");
    if qubits > MAX_QUBITS.into() {
        let message = format!("the device has {qubits} qubits, and the limit is {MAX_QUBITS}");
        return Err(Error::limit(message));
    }
    Ok(())
}

/// A time in `unit` as seconds; a figure with any other unit stays as it is.
fn in_seconds(value: f64, unit: &str) -> f64 {
    match unit.to_lowercase().as_str() {
        "ns" => value * 1e-9,
        "us" | "µs" => value * 1e-6,
        "ms" => value * 1e-3,
        _ => value,
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
