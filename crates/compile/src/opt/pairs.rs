//! Turns pairs of Toffolis that see the same values into Margolus gates, of 3 CX each.
//!
//! A Margolus gate is a Toffoli and a sign that depends on its three values. The second gate of a
//! pair takes the sign back on every path, whatever lies between them and whatever the input is.

use qgibbs_circuit::ir::{Gate, Kind};
use rustc_hash::FxHashMap;

use super::gates::width;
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

pub(super) fn pair_toffolis(gates: &[Gate]) -> Vec<Gate> {
    let mut paired = gates.to_vec();
    if gates.iter().filter(|gate| gate.kind == Kind::Ccx).count() < 2 {
        return paired;
    }
    let mut waiting: FxHashMap<[Value; 3], Toffoli> = FxHashMap::default();
    for second in
        toffolis(gates).into_iter().filter(|found| gates[found.position].kind == Kind::Ccx)
    {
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
            paired[one.position] =
                Gate::fixed(Kind::Margolus, &[qubits[1 - slot], qubits[slot], qubits[2]]);
        }
    }
    paired
}

fn toffolis(gates: &[Gate]) -> Vec<Toffoli> {
    let mut values = Values::unknown(width(gates));
    let mut found: Vec<Toffoli> = Vec::new();
    // For each wire, the Toffoli that has it as its target, if that is the last gate on it.
    let mut last_on: Vec<Option<usize>> = vec![None; width(gates)];
    for (position, gate) in gates.iter().enumerate() {
        let (before, previous) = (values.of(gate.target()), last_on[gate.target() as usize]);
        values.apply(gate);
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
    use crate::opt::objective::Size;
    use crate::opt::testing::{any_circuit, exactly_equal};

    #[test]
    fn a_pair_is_found_only_where_the_values_agree() {
        let ccx = |qubits: [u32; 3]| Gate::fixed(Kind::Ccx, &qubits);
        let around =
            |middle| Size::of(&pair_toffolis(&[ccx([0, 1, 2]), middle, ccx([1, 0, 2])])).two_qubit;
        assert_eq!(around(Gate::cx(2, 3)), 7);
        assert_eq!(around(Gate::cx(3, 2)), 13);
        assert_eq!(around(Gate::fixed(Kind::H, &[0])), 12);
    }

    proptest! {
        #![proptest_config(cases(256))]

        #[test]
        fn the_unitary_is_kept_with_its_phase(gates in any_circuit()) {
            prop_assert!(exactly_equal(&gates, &pair_toffolis(&gates)));
        }
    }
}
