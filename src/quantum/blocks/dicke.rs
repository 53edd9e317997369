//! Dicke states: the even superposition of all strings with k ones, made between neighbours.
//!
//! The first m qubits hold a sorted string 0…01…1 with j ones. With chance j/m a 1 stays last;
//! otherwise the 0 beside the ones moves through them to the end. Either way the first m − 1
//! qubits are sorted again.

use qgibbs_circuit::ir::{Angle, Builder, Kind, Qubit};

use super::multiplexor;

pub(crate) fn prepare(builder: &mut Builder, register: &[Qubit], ones: usize) {
    // The gates grow with the number of ones, so the rarer value stands in for them.
    if 2 * ones > register.len() {
        prepare(builder, register, register.len() - ones);
        return builder.each(Kind::X, register);
    }
    builder.each(Kind::X, &register[register.len() - ones..]);
    for length in (2..=register.len()).rev() {
        let most = ones.min(length - 1);
        for count in (1..=most).rev() {
            let (zero, one) = (register[length - 1 - count], register[length - count]);
            let partly = Angle::from_radians(-2.0 * (count as f64 / length as f64).sqrt().acos());
            builder.within(
                |builder| builder.cx(one, zero),
                |builder| {
                    if count == most {
                        return multiplexor::rotate(
                            builder,
                            Kind::Ry,
                            &[zero],
                            &[Angle::ZERO, partly],
                            one,
                        );
                    }
                    // A 1 on the left shows that the 0 is already on its way.
                    let angles = [Angle::ZERO, partly, Angle::ZERO, -Angle::PI];
                    multiplexor::rotate(
                        builder,
                        Kind::Ry,
                        &[zero, register[length - 2 - count]],
                        &angles,
                        one,
                    );
                },
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{block, image};
    use super::*;

    #[test]
    fn every_string_with_k_ones_has_the_same_amplitude() {
        for (n, k) in (1..=7).flat_map(|n| (0..=n).map(move |k| (n, k))) {
            let state = image(&block([n], |builder, [register]| prepare(builder, register, k)), 0);
            let strings = (0..1u32 << n).filter(|bits| bits.count_ones() as usize == k).count();
            assert_eq!(state.len(), strings, "{k} of {n}");
            for (bits, amplitude) in &state {
                assert_eq!(bits.iter().filter(|&&bit| bit).count(), k);
                assert!((amplitude - state[0].1).norm() < 1e-9, "{k} of {n}");
            }
        }
    }
}
