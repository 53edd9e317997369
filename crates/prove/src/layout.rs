//! Where the first circuit's qubits lie in the second.

use std::collections::BTreeSet;

use qgibbs_circuit::ir::Qubit;
use qgibbs_support::error::{Error, Result, ensure};
use serde::Deserialize;

/// For each qubit of the first circuit, the second circuit's qubit on which it starts and ends.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Empty if no qubit starts on another number.
    pub initial: Vec<Qubit>,
    /// Empty if no qubit moves.
    pub r#final: Vec<Qubit>,
}

impl Layout {
    /// The layouts, or else the permutation, in what `optimize --json` printed.
    pub fn read(path: &std::path::Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Printed {
            initial_layout: Option<Vec<Qubit>>,
            final_layout: Option<Vec<Qubit>>,
            permutation: Option<Vec<Qubit>>,
            after: Option<serde::de::IgnoredAny>,
        }
        let printed: Printed =
            qgibbs_support::files::read_json(path, "the JSON output of `optimize`")?;
        let (initial, ends) =
            (printed.initial_layout, printed.final_layout.or(printed.permutation));
        ensure!(
            initial.is_some() || ends.is_some() || printed.after.is_some(),
            "{} has no `initial_layout`, `final_layout` or `permutation`",
            path.display()
        );
        Ok(Self { initial: initial.unwrap_or_default(), r#final: ends.unwrap_or_default() })
    }

    /// Both lists written out for `qubits` qubits.
    pub(super) fn completed(&self, qubits: u32) -> Result<Self> {
        let or = |list: &[Qubit], other| if list.is_empty() { other } else { list.to_vec() };
        let initial = or(&self.initial, (0..qubits).collect());
        let layout = Self { r#final: or(&self.r#final, initial.clone()), initial };
        for (name, list) in [("initial", &layout.initial), ("final", &layout.r#final)] {
            ensure!(
                list.len() == qubits as usize,
                "the {name} layout lists {} qubits, and the first circuit has {qubits}",
                list.len()
            );
            let mut seen = BTreeSet::new();
            if let Some(twice) = list.iter().find(|&qubit| !seen.insert(qubit)) {
                return Err(Error::input(format!("the {name} layout lists qubit {twice} twice")));
            }
        }
        Ok(layout)
    }

    pub(super) fn is_identity(&self) -> bool {
        self.initial == self.r#final && (0..).zip(&self.initial).all(|(qubit, &at)| qubit == at)
    }
}
