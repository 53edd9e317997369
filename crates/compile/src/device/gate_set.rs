//! The native gates of each vendor.

use qgibbs_circuit::ir::Kind;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GateSet {
    IbmCz,
    IbmEcr,
    IbmCx,
    Iqm,
    RigettiCz,
    RigettiIswap,
    IonqMs,
    IonqZz,
    Quantinuum,
    /// The same gates, on a machine that takes QIR and no OpenQASM.
    QuantinuumQir,
}

/// The vendor decides the one-qubit gates and the dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Ibm,
    Iqm,
    Rigetti,
    Ionq,
    Quantinuum,
}

/// A coupler's two-qubit gate. `Ms` and `Zz` take an angle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Entangler {
    Cz,
    Ecr,
    Cx,
    ISwap,
    Ms,
    #[serde(rename = "rzz")]
    #[strum(serialize = "rzz")]
    Zz,
}

impl Entangler {
    pub fn kind(self) -> Kind {
        match self {
            Self::Cz => Kind::Cz,
            Self::Ecr => Kind::Ecr,
            Self::Cx => Kind::Cx,
            Self::ISwap => Kind::ISwap,
            Self::Ms => Kind::Ms,
            Self::Zz => Kind::Rzz,
        }
    }

    /// Whether one-qubit gates alone turn it into a CZ.
    pub fn is_like_cz(self) -> bool {
        matches!(self, Self::Cz | Self::Ecr | Self::Cx)
    }
}

impl GateSet {
    fn facts(self) -> (Vendor, Entangler, &'static str) {
        match self {
            Self::IbmCz => (Vendor::Ibm, Entangler::Cz, "cz rz sx x"),
            Self::IbmEcr => (Vendor::Ibm, Entangler::Ecr, "ecr rz sx x"),
            Self::IbmCx => (Vendor::Ibm, Entangler::Cx, "cx rz sx x"),
            Self::Iqm => (Vendor::Iqm, Entangler::Cz, "cz prx"),
            Self::RigettiCz => (Vendor::Rigetti, Entangler::Cz, "cz rx rz"),
            Self::RigettiIswap => (Vendor::Rigetti, Entangler::ISwap, "iswap rx rz"),
            Self::IonqMs => (Vendor::Ionq, Entangler::Ms, "ms gpi gpi2"),
            Self::IonqZz => (Vendor::Ionq, Entangler::Zz, "zz gpi gpi2"),
            Self::Quantinuum | Self::QuantinuumQir => {
                (Vendor::Quantinuum, Entangler::Zz, "RZZ U1q Rz")
            }
        }
    }

    pub fn vendor(self) -> Vendor {
        self.facts().0
    }

    pub fn entangler(self) -> Entangler {
        self.facts().1
    }

    /// Whether `kind` is one of its native gates.
    pub fn offers(self, kind: Kind) -> bool {
        let pulses: &[Kind] = match self.vendor() {
            Vendor::Ibm => &[Kind::Rz, Kind::Sx, Kind::X],
            Vendor::Iqm => &[Kind::Prx],
            Vendor::Rigetti => &[Kind::Rx, Kind::Rz],
            Vendor::Ionq => &[Kind::Gpi, Kind::Gpi2],
            Vendor::Quantinuum => &[Kind::Prx, Kind::Rz],
        };
        kind == self.entangler().kind() || pulses.contains(&kind)
    }

    /// The gates' names in the vendor's dialect, the two-qubit gate first.
    pub fn native_gates(self) -> &'static str {
        self.facts().2
    }

    pub(super) fn entangler_name(self) -> &'static str {
        self.native_gates().split(' ').next().unwrap_or_default()
    }
}
