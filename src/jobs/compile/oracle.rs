//! A user's own circuit as the oracle of a search.

use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, BlockRef, Builder, Kind, Program, Role};
use qgibbs_simulate as sim;
use qgibbs_support::error::{ErrorKind, Result, ensure};

use crate::quantum::blocks::address_bits;
use crate::quantum::number;

/// An oracle is simulated on every index if its steps times the indices are at most this many.
const MOST_SIMULATED: u128 = 1 << 28;
const MOST_SIMULATED_BITS: usize = 18;
/// Far above the simulator's rounding, and above that of angles which a file gives to 8 digits.
const PHASE_TOLERANCE: f64 = 1e-5;

/// `circuit` as a block on (index, ancillas).
pub(super) fn block(circuit: &Program, size: usize) -> Result<BlockRef> {
    let (bits, qubits, tally) = (address_bits(size), circuit.qubits(), circuit.main.tally());
    ensure!(
        qubits as usize >= bits,
        "`oracle` has {qubits} qubits, and an index of {size} items takes {bits}"
    );
    ensure!(tally.is_unitary(), "`oracle` must have no measurement, reset or `if`");
    ensure!(circuit.parameters.is_empty(), "`oracle` has parameters without values");
    let mut builder = Builder::default();
    let index = builder.register("index", bits);
    builder.call(&circuit.main.relabelled("user_oracle", Role::Plain), &[&index]);
    // Each call is a query, unless the circuit counts its own.
    Ok(builder.finish("mark", if tally.queries > 0 { Role::Plain } else { Role::Lookup }))
}

/// Which of the `size` items `oracle` negates, or None if it is too large to simulate. It is
/// refused if it does anything else to them.
pub(super) fn answers(oracle: &BlockRef, size: usize) -> Result<Option<Vec<bool>>> {
    let bits = address_bits(size);
    if bits > MOST_SIMULATED_BITS || oracle.tally().steps > MOST_SIMULATED >> bits {
        return Ok(None);
    }
    // With unrelated phases on its qubits, the state shows an oracle that moves amplitude about.
    let turns: Vec<f64> = (0..bits).map(|bit| (bit as f64 + 2.0).ln().sqrt()).collect();
    let mut builder = Builder::default();
    let qubits = builder.register("q", oracle.width() as usize);
    for (&qubit, &turn) in qubits.iter().zip(&turns) {
        builder.gate(Kind::H, &[qubit]);
        builder.rotate(Kind::Phase, Angle::from_radians(turn), qubit);
    }
    builder.extend(oracle.ops().iter().cloned());
    let states =
        match sim::amplitudes(&Program::new(builder.finish("main", Role::Plain), Vec::new())) {
            Err(error) if error.kind() == ErrorKind::Limit => return Ok(None),
            states => states?,
        };
    let mut factors = vec![Complex64::ZERO; size];
    for (state, amplitude) in states.iter().filter(|(state, _)| !state[bits..].contains(&true)) {
        let turned: f64 = turns.iter().zip(state).map(|(turn, &bit)| turn * f64::from(bit)).sum();
        if let Some(factor) = factors.get_mut(number(&state[..bits]) as usize) {
            *factor = amplitude * Complex64::from_polar((bits as f64 / 2.0).exp2(), -turned);
        }
    }
    let is = |factor: &Complex64, wanted: Complex64| (factor - wanted).norm() < PHASE_TOLERANCE;
    let first = Complex64::cis(factors[0].arg());
    ensure!(
        factors.iter().all(|factor| is(factor, first) || is(factor, -first)),
        "`oracle` is no phase oracle: it must negate the marked values of its first {bits} qubits, and leave the others' and every later qubit as they were"
    );
    let unlike_first = factors.iter().filter(|factor| is(factor, -first)).count();
    // Where a global phase hides which sign marks, it is the rarer one.
    let is_first_marked =
        is(&first, -Complex64::ONE) || !is(&first, Complex64::ONE) && 2 * unlike_first > size;
    Ok(Some(factors.iter().map(|factor| is(factor, first) == is_first_marked).collect()))
}
