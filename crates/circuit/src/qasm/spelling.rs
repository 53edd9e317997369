//! What each dialect calls each gate, and the definitions that supply those it lacks.

use super::Dialect;
use crate::ir::Kind;

/// Starts the comments that carry what OpenQASM cannot say, such as a block's part of the bill.
pub(super) const NOTE: &str = "// qgibbs: ";

/// A gate that an exported file defines for itself.
pub(super) struct Helper {
    pub(super) kind: Kind,
    pub(super) name: &'static str,
    /// The definition after the name, valid in both versions but for `sx`. Its parameters are in
    /// alphabetical order, because Qiskit's version 3 reader binds them in that order.
    pub(super) text: &'static str,
}

impl Helper {
    pub(super) fn text_in(&self, dialect: Dialect) -> String {
        match dialect {
            Dialect::Qasm2 => self.text.replace(" sx ", " rx(pi/2) "),
            // The one definition that is off by a phase, which only this dialect can put right.
            Dialect::Qasm3 if self.kind == Kind::Ecr => self.text.replace('{', "{ gphase(-pi/4);"),
            _ => self.text.into(),
        }
    }
}

pub(super) const HELPERS: [Helper; 9] = [
    Helper {
        kind: Kind::Margolus,
        name: "margolus",
        text: " a, b, c { ry(pi/4) c; cx b, c; ry(pi/4) c; cx a, c; ry(-pi/4) c; cx b, c; \
               ry(-pi/4) c; }",
    },
    Helper { kind: Kind::Ecr, name: "ecr", text: " a, b { s a; sx b; cx a, b; x a; }" },
    Helper {
        kind: Kind::Prx,
        name: "prx",
        text: "(angle0, phi) a { rz(-phi) a; rx(angle0) a; rz(phi) a; }",
    },
    Helper { kind: Kind::Gpi, name: "gpi", text: "(phi) a { rz(-phi) a; x a; rz(phi) a; }" },
    Helper {
        kind: Kind::Gpi2,
        name: "gpi2",
        text: "(phi) a { rz(-phi) a; rx(pi/2) a; rz(phi) a; }",
    },
    // Qiskit writes this body as `iswap` and counts it as 2 CX, so a device's own needs another name.
    Helper {
        kind: Kind::ISwap,
        name: "native_iswap",
        text: " a, b { s a; s b; h a; cx a, b; cx b, a; h b; }",
    },
    Helper { kind: Kind::Rzz, name: "zz", text: "(theta) a, b { cx a, b; rz(theta) b; cx a, b; }" },
    Helper {
        kind: Kind::Ms,
        name: "ms",
        text: "(phi0, phi1, theta) a, b { rz(-phi0) a; rz(-phi1) b; cx a, b; rx(theta) a; \
               cx a, b; rz(phi0) a; rz(phi1) b; }",
    },
    Helper { kind: Kind::Sx, name: "sx", text: " a { rx(pi/2) a; }" },
];

#[derive(Clone, Copy)]
pub(super) enum Spelling {
    /// A gate that the dialect knows.
    Known(&'static str),
    /// The helper at this index.
    Defined(usize),
    /// The gates of its definition, one by one.
    Expanded,
}

/// On a device, each gate keeps a name of its own, so that the file has only the device's gates.
pub(super) fn spelling(kind: Kind, dialect: Dialect, physical: bool) -> Spelling {
    use Dialect::*;
    use Kind::*;
    Spelling::Known(match (kind, dialect) {
        (Cx, Braket) => "cnot",
        (Ccx, Braket) => "ccnot",
        (Sdg, Braket) => "si",
        (Tdg, Braket) => "ti",
        (Sx, Braket) => "v",
        (Sxdg, Braket) => "vi",
        (Phase, Braket) => "phaseshift",
        (Prx, Braket) => "prx",
        (Gpi, Braket) => "gpi",
        (Gpi2, Braket) => "gpi2",
        (Ecr, Braket) => "ecr",
        (ISwap, Braket) => "iswap",
        (Rzz, Braket) => "zz",
        (Ms, Braket) => "ms",
        (Margolus | And | Unand, Braket) | (Swap, Qasm2) => return Spelling::Expanded,
        (Prx, Quantinuum) => "U1q",
        (Rz, Quantinuum) => "Rz",
        (Rzz, Quantinuum) => "RZZ",
        (Sx, Qasm2) if physical => return Spelling::Defined(HELPERS.len() - 1),
        (Sx, Qasm2) => "rx(pi/2)",
        (Sxdg, Qasm2) => "rx(-pi/2)",
        (Sxdg, Qasm3) => "inv @ sx",
        (Phase, Qasm3) => "p",
        (U, Qasm3 | Braket) => "U",
        (X, _) => "x",
        (Y, _) => "y",
        (Z, _) => "z",
        (H, _) => "h",
        (S, _) => "s",
        (Sdg, _) => "sdg",
        (T, _) => "t",
        (Tdg, _) => "tdg",
        (Sx, _) => "sx",
        (Sxdg, _) => "sxdg",
        (Rx, _) => "rx",
        (Ry, _) => "ry",
        (Rz, _) => "rz",
        (Phase, _) => "u1",
        (U, _) => "u3",
        (Cx, _) => "cx",
        (Cz, _) => "cz",
        (Swap, _) => "swap",
        (Ccx, _) => "ccx",
        (Margolus | And | Unand, _) => return Spelling::Defined(0),
        (Prx | Gpi | Gpi2 | Ecr | ISwap | Rzz | Ms, _) => {
            let helper = HELPERS.iter().position(|helper| helper.kind == kind);
            return Spelling::Defined(helper.expect("every native gate has a helper"));
        }
    })
}
