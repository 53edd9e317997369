//! Whether two circuits do the same: the proof of each compiled circuit, its certificate, and
//! `verify` for any two.
//!
//! It may use the IR and the simulators, and never the compiler, of which it trusts nothing.

mod certificate;
mod chain;
mod layout;
mod lemma;
mod proof;
mod rules;
mod verify;

pub use certificate::Certificate;
pub use chain::{Inputs, Link};
pub use layout::Layout;
pub use lemma::Lemma;
pub use proof::{Proof, prove, prove_piece};
pub use rules::Change;
pub use verify::{Evidence, Verdict, Verification, VerifyOptions, verify, verify_certificate};
