//! Where the first circuit's qubits lie in the second.

use std::collections::BTreeSet;

use qgibbs_circuit::ir::Qubit;
use qgibbs_support::error::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

/// For each qubit of the first circuit, the second circuit's qubit on which it starts and ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    pub(crate) fn completed(&self, qubits: u32) -> Result<Self> {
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

    pub(crate) fn is_identity(&self) -> bool {
        self.initial == self.r#final && (0..).zip(&self.initial).all(|(qubit, &at)| qubit == at)
    }
}

/// Where every wire starts and ends: two permutations, which leave all higher numbers in place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moves([Vec<Qubit>; 2]);

/// No circuit can be read or made that has a qubit with a higher number.
const MOST_WIRES: u32 = 1 << 24;

impl Moves {
    /// The qubits that `layout` does not list take the free wires in order. `None` if it lists a
    /// wire twice.
    pub(crate) fn of(layout: &Layout) -> Option<Self> {
        let ends = if layout.r#final.is_empty() { &layout.initial } else { &layout.r#final };
        let completed = |list: &Vec<Qubit>| {
            let highest = list.iter().max().map_or(0, |&highest| highest.saturating_add(1));
            let mut is_free = vec![true; (highest <= MOST_WIRES).then_some(highest)? as usize];
            let is_sound = list.iter().all(|&wire| std::mem::take(&mut is_free[wire as usize]));
            let free = (0..highest).filter(|&wire| is_free[wire as usize]);
            is_sound.then(|| list.iter().copied().chain(free).collect())
        };
        Some(Self([completed(&layout.initial)?, completed(ends)?]))
    }

    pub(crate) fn len(&self) -> usize {
        self.0[0].len().max(self.0[1].len())
    }

    /// The starts and the ends of the first `width` qubits.
    pub(crate) fn widened(&self, width: usize) -> [Vec<Qubit>; 2] {
        let wires = |list: &Vec<Qubit>| {
            list.iter().copied().chain(list.len() as Qubit..).take(width).collect()
        };
        self.0.each_ref().map(wires)
    }

    /// These moves and then `later`.
    pub(crate) fn then(&self, later: &Self) -> Self {
        let width = self.len().max(later.len());
        let (own, later) = (self.widened(width), later.widened(width));
        Self([0, 1].map(|side| own[side].iter().map(|&at| later[side][at as usize]).collect()))
    }

    pub(crate) fn layout(&self, qubits: usize) -> Layout {
        let [initial, r#final] = self.widened(qubits);
        Layout { initial, r#final }
    }
}
