//! A device as a graph of qubits and couplers, and its summary.

use std::borrow::Cow;

use petgraph::unionfind::UnionFind;
use qgibbs_support::Message;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::numbers::upper_median;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::gate_set::{Entangler, GateSet, Vendor};
use super::instruction::{Basis, Instruction};
use super::parts::{Coupler, Durations, Site};

/// The router keeps a table of all distances, which grows with the square of this.
const MAX_QUBITS: u32 = 2048;

#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pub name: String,
    pub gates: GateSet,
    /// Whether it can measure in mid-circuit and branch on the result.
    pub dynamic: bool,
    /// Whether `rx` takes only the angles from 0 to π, and so none that is unbound.
    pub(crate) rx_is_bounded: bool,
    /// Whether the error rates are a machine's own, and not nominal ones for its kind.
    pub calibrated: bool,
    /// In seconds.
    pub durations: Durations,
    /// What a user should know before relying on this description.
    pub caveat: Option<Message>,
    /// Its entry in the catalogue, if it is a built-in machine.
    pub listing: Option<Listing>,
    pub(super) sites: Vec<Site>,
    pub(super) couplers: Vec<Coupler>,
    /// Positions in `couplers`, by lower and higher qubit.
    pub(super) by_pair: FxHashMap<[u32; 2], usize>,
}

/// What the catalogue knows of a machine, and from where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub processor: String,
    #[serde(default)]
    pub retired: bool,
    /// The day on which the entry was compared with `source`.
    pub checked: String,
    pub source: String,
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
    /// A device with nominal durations. A pair may be listed once for each gate and direction.
    pub(super) fn new(
        name: &str,
        gates: GateSet,
        sites: Vec<Site>,
        listed: Vec<Coupler>,
    ) -> Result<Self> {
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
            rx_is_bounded: false,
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
    pub(crate) fn entangler(&self) -> Entangler {
        let is_usual = |has: fn(&Coupler) -> bool| {
            2 * self.working_couplers().filter(|c| has(c)).count() > self.working_couplers().count()
        };
        if is_usual(|coupler| coupler.rzz.is_some()) {
            Entangler::Zz
        } else if is_usual(|coupler| coupler.gate == Entangler::ISwap) {
            Entangler::ISwap
        } else {
            self.gates.entangler()
        }
    }

    /// Panics if `qubit` is dead for want of gates.
    pub(crate) fn basis(&self, qubit: u32) -> Basis {
        match self.gates.vendor() {
            Vendor::Ibm => self.site(qubit).instructions.basis().expect("no dead qubit is used"),
            Vendor::Iqm => Basis::R,
            Vendor::Rigetti => Basis::Zx,
            Vendor::Ionq => Basis::Gpi,
            Vendor::Quantinuum => Basis::Zr,
        }
    }

    /// The same device without the qubits that lack one of the instructions `needed`.
    pub(crate) fn restricted_to(&self, needed: &[Instruction]) -> Cow<'_, Self> {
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
            let optional = Instruction::OPTIONAL.into_iter().map(|(instruction, _)| instruction);
            let extra = optional.filter(|&each| self.sites.iter().any(|site| site.offers(each)));
            for name in gates.map(<&str>::from).chain(extra.map(<&str>::from)) {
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
            one_qubit_error: upper_median(sites().map(|site| site.gate_error)).unwrap_or(0.0),
            two_qubit_error: upper_median(self.working_couplers().map(|c| c.error)).unwrap_or(0.0),
            readout_error: upper_median(sites().map(Site::mean_readout_error)).unwrap_or(0.0),
            listing: self.listing.clone(),
        }
    }
}

pub(super) fn check_size(qubits: u64) -> Result<()> {
    ensure!(qubits > 0, "a device needs at least one qubit");
    if qubits > MAX_QUBITS.into() {
        let message = format!("the device has {qubits} qubits, and the limit is {MAX_QUBITS}");
        return Err(Error::limit(message));
    }
    Ok(())
}
