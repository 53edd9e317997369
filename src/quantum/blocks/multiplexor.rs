//! Multiplexed rotations: one angle for each value of the controls, at one CX an angle.
//!
//! A rotation made while the target holds its XOR with some controls turns one way or the other
//! by their parity, so the Walsh transform of the angles gives the rotation for each parity, and a
//! Gray code visits every parity with one CX a step.

use qgibbs_circuit::ir::{Angle, Builder, Kind, Qubit};

use super::selected;

/// Rotates `target` about `axis` (`Ry` or `Rz`) by `angles[value of controls]`.
pub(crate) fn rotate(
    builder: &mut Builder,
    axis: Kind,
    controls: &[Qubit],
    angles: &[Angle],
    target: Qubit,
) {
    visit_parities(builder, axis, controls, angles, target, 0);
}

/// Takes `target` from |0⟩ to `Ry(angles[value of controls])`|0⟩, with one CX less than [`rotate`].
pub(crate) fn load(builder: &mut Builder, controls: &[Qubit], angles: &[Angle], target: Qubit) {
    if angles.iter().all(|&angle| angle == angles[0]) {
        return builder.rotate(Kind::Ry, angles[0], target);
    }
    // Leaving out the last CX flips the target where the top control is 1; Ry(π − θ) offsets that.
    let top = angles.len() / 2;
    let offset =
        |(value, &angle): (usize, &Angle)| if value < top { angle } else { Angle::PI - angle };
    let angles: Vec<Angle> = angles.iter().enumerate().map(offset).collect();
    visit_parities(builder, Kind::Ry, controls, &angles, target, top);
}

/// Multiplies each basis state of `register` by e^{i·phases[value]}.
pub(crate) fn diagonal(builder: &mut Builder, register: &[Qubit], phases: &[Angle]) {
    if let [controls @ .., target] = register {
        let (low, high) = phases.split_at(phases.len() / 2);
        let pairs = || low.iter().zip(high);
        let differences: Vec<Angle> = pairs().map(|(&low, &high)| high - low).collect();
        rotate(builder, Kind::Rz, controls, &differences, *target);
        diagonal(
            builder,
            controls,
            &pairs().map(|(&low, &high)| (low + high) * 0.5).collect::<Vec<_>>(),
        );
    } else {
        builder.add_phase(phases[0]);
    }
}

fn visit_parities(
    builder: &mut Builder,
    axis: Kind,
    controls: &[Qubit],
    angles: &[Angle],
    target: Qubit,
    last_parity: usize,
) {
    assert_eq!(angles.len(), 1 << controls.len());
    let spectrum = walsh_transform(angles);
    let mut held = 0;
    let mut hold = |builder: &mut Builder, parity: usize| {
        selected(controls, (held ^ parity) as u64).for_each(|control| builder.cx(control, target));
        held = parity;
    };
    for parity in (0..angles.len()).map(|step| step ^ step >> 1) {
        if !spectrum[parity].is_zero() {
            hold(builder, parity);
            builder.rotate(axis, spectrum[parity], target);
        } else if !(spectrum[parity] * 0.5).is_zero() {
            // A whole turn is −1.
            builder.add_phase(Angle::PI);
        }
    }
    hold(builder, last_parity);
}

fn walsh_transform(angles: &[Angle]) -> Vec<Angle> {
    let mut spectrum = angles.to_vec();
    for stride in (0..angles.len().ilog2()).map(|bit| 1 << bit) {
        for run in spectrum.chunks_mut(2 * stride) {
            let (low, high) = run.split_at_mut(stride);
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = ((*low + *high) * 0.5, (*low - *high) * 0.5);
            }
        }
    }
    spectrum
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;
    use proptest::prelude::*;
    use qgibbs_circuit::ir::Gate;
    use qgibbs_circuit::ir::model::{same, state_after, unitary_of};
    use qgibbs_testing::cases;

    use super::super::testing::block;
    use super::*;

    fn any_angles() -> impl Strategy<Value = Vec<Angle>> {
        let angle = prop_oneof![Just(0.0), Just(0.5), -1.0..1.0].prop_map(Angle::from_half_turns);
        (0..4usize).prop_flat_map(move |k| prop::collection::vec(angle.clone(), 1 << k))
    }

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn each_control_value_gets_its_rotation(angles in any_angles(), about_y: bool) {
            let (k, axis) = (angles.len().ilog2(), if about_y { Kind::Ry } else { Kind::Rz });
            let full = block([k as usize, 1], |builder, [c, t]| rotate(builder, axis, c, &angles, t[0]));
            let model: Vec<Complex64> = (0..2 << k).flat_map(|input| {
                state_after(k + 1, &[Gate::rotation(axis, angles[input % (1 << k)], k)], input)
            }).collect();
            prop_assert!(same(&unitary_of(&full), &model));
            if about_y {
                let short = block([k as usize, 1], |builder, [c, t]| load(builder, c, &angles, t[0]));
                let from_zero = ..model.len() / 2;
                prop_assert!(same(&unitary_of(&short)[from_zero], &model[from_zero]));
                prop_assert!(short.tally().two_qubit < 1 << k);
            }
        }

        #[test]
        fn diagonals_give_each_state_its_phase(phases in any_angles()) {
            let k = phases.len().ilog2();
            let phases: Vec<Angle> = phases.into_iter().map(|phase| phase * 4.0).collect();
            let matrix = unitary_of(&block([k as usize], |builder, [r]| diagonal(builder, r, &phases)));
            let found: Vec<_> = matrix.into_iter().step_by((1 << k) + 1).collect();
            let model: Vec<_> = phases.iter().map(|phase| Complex64::cis(phase.radians())).collect();
            prop_assert!(same(&found, &model));
        }
    }
}
