//! Turns pairs of Toffolis that see the same values into Margolus gates, of 3 CX each.
//!
//! A Margolus gate is a Toffoli and a sign that depends on its three values. The second gate of a
//! pair takes the sign back on every path, whatever lies between them and whatever the input is.

use qgibbs_circuit::ir::Kind;
use rustc_hash::FxHashMap;

use super::flat::{Flat, width};
use super::rewrite::Rewrite;
use super::synth::Axis;
use super::values::{Value, Values};

/// A Toffoli of any kind, as the circuit's values see it.
struct Toffoli {
    position: usize,
    controls: [Value; 2],
    /// The lower of the target's values before and after, which is the same for its inverse.
    target: Value,
    /// For each control, how many neighbours on the target wire share it. Where it is the outer
    /// control of both, two CX cancel once they are lowered.
    votes: [u8; 2],
}

impl Toffoli {
    fn slot_of(&self, control: Value) -> usize {
        usize::from(self.controls[1] == control)
    }
}

/// Each gate stays at its position.
pub(super) fn pair_toffolis(gates: &[Flat]) -> Option<Rewrite> {
    gates.iter().filter(|gate| gate.is(Kind::Ccx)).nth(1)?;
    let mut paired: Option<Vec<Flat>> = None;
    let mut waiting: FxHashMap<[Value; 3], Toffoli> = FxHashMap::default();
    for second in toffolis(gates).into_iter().filter(|found| gates[found.position].is(Kind::Ccx)) {
        let [a, b] = second.controls;
        let key = [a.min(b), a.max(b), second.target];
        let Some(first) = waiting.remove(&key) else {
            waiting.insert(key, second);
            continue;
        };
        let pair = [first, second];
        let votes = |control| pair.iter().map(|one| one.votes[one.slot_of(control)]).sum::<u8>();
        let outer = if votes(a) > votes(b) { a } else { b };
        for one in &pair {
            let (qubits, slot) = (gates[one.position].qubits(), one.slot_of(outer));
            paired.get_or_insert_with(|| gates.to_vec())[one.position] =
                Flat::of(Kind::Margolus, &[qubits[1 - slot], qubits[slot], qubits[2]]);
        }
    }
    paired.map(Rewrite::from)
}

fn toffolis(gates: &[Flat]) -> Vec<Toffoli> {
    let mut values = Values::unknown(width(gates));
    let mut found: Vec<Toffoli> = Vec::new();
    // For each wire, the Toffoli that has it as its target, if that is the last gate on it.
    let mut last_on: Vec<Option<usize>> = vec![None; width(gates)];
    for (position, gate) in gates.iter().enumerate() {
        let (before, previous) = (values.of(gate.target()), last_on[gate.target() as usize]);
        match gate {
            Flat::Fixed(gate) => values.apply(gate),
            Flat::Open { axis: Axis::Z, .. } => {}
            Flat::Open { qubit, .. } => values.forget(*qubit),
        }
        gate.qubits().iter().for_each(|&qubit| last_on[qubit as usize] = None);
        let &[a, b, target] = gate.qubits() else { continue };
        let (controls, mut votes) = ([values.of(a), values.of(b)], [0; 2]);
        if let Some(previous) = previous.map(|index| &mut found[index]) {
            for (mine, theirs) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let shared = u8::from(controls[mine] == previous.controls[theirs]);
                votes[mine] += shared;
                previous.votes[theirs] += shared;
            }
        }
        last_on[target as usize] = Some(found.len());
        found.push(Toffoli { position, controls, target: before.min(values.of(target)), votes });
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::flat::two_qubit_count;
    use crate::opt::testing::{any_flat_circuit, equal};

    #[test]
    fn a_pair_is_found_only_where_the_values_agree() {
        let ccx = |qubits: [u32; 3]| Flat::of(Kind::Ccx, &qubits);
        let around = |middle| {
            pair_toffolis(&[ccx([0, 1, 2]), middle, ccx([1, 0, 2])])
                .map(|new| two_qubit_count(&new.gates))
        };
        assert_eq!(around(Flat::cx(2, 3)), Some(7));
        assert_eq!(around(Flat::cx(3, 2)), None);
        assert_eq!(around(Flat::of(Kind::H, &[0])), None);
    }

    proptest! {
        #![proptest_config(cases(256))]

        #[test]
        fn the_unitary_is_kept(gates in any_flat_circuit()) {
            prop_assert!(equal(&gates, pair_toffolis(&gates)));
        }
    }
}
