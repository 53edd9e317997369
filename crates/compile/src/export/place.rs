//! Puts a whole program on a device.

use qgibbs_circuit::count::count;
use qgibbs_circuit::ir::Program;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};

use super::lending::{lend_ancillas, without_opening_resets};
use super::parking::Parking;
use super::prepared::Framing;
use super::{Fit, Pipeline, Placement, Prepared, rules};
use crate::device::{Device, Instruction};
use crate::pipeline::onto_device;

/// A device's file spells out every gate. This bounds the time and memory that takes.
const MAX_TWO_QUBIT_GATES: u128 = 500_000;

pub(super) fn place(pipeline: &Pipeline, device: &Device, program: &Program) -> Result<Prepared> {
    let logical = count(program)?;
    let gates = logical.two_qubit_gates.saturating_add(logical.conditional_two_qubit_gates);
    if gates > MAX_TWO_QUBIT_GATES {
        return Err(Error::limit(format!(
            "the circuit has {gates} two-qubit gates, and the limit for routing is \
             {MAX_TWO_QUBIT_GATES}"
        ))
        .with_help(message!(
            "no device runs so many; leave out ",
            parameter("device"),
            " to count or export it"
        )));
    }
    let mut warnings = Warnings::default();
    let resets = (0..device.qubits()).any(|qubit| device.site(qubit).offers(Instruction::Reset));
    let fresh = if device.dynamic && resets { None } else { without_opening_resets(program) };
    if fresh.is_some() && !pipeline.optimize.zero_input {
        warnings.push(format!(
            "{} has no reset and starts its qubits at 0, so the opening resets are left out",
            device.name
        ));
    }
    let program = fresh.as_ref().unwrap_or(program);
    let device = &*rules::able_part(program, device, pipeline.optimize.dynamic)?;
    let mut parking = Parking::of(program, device, pipeline.initial_layout.as_deref())?;
    let own = parking.own as usize;
    if pipeline.optimize.level > 0 {
        lend_ancillas(&mut parking, device);
    }
    let given = parking.initial_layout.as_deref();
    let (form, starts) = onto_device(&parking.program, device, given, &pipeline.job())?;
    let [initial_layout, final_layout] =
        [&starts, &form.permutation].map(|layout| parking.restored(layout[..own].to_vec()));

    let prepared = Prepared::of(form, pipeline.dialect)?;
    let (routed, cost) = (&prepared.program, prepared.cost.clone().apportioned_as(&logical));
    let fit = Fit::of(routed.main.ops(), cost.depth, device);

    rules::check(routed, device, pipeline.dialect, &mut warnings)?;
    warnings.extend(device.caveat.iter().map(|caveat| message!(&*device.name, ": ", caveat)));
    warnings.extend(fit.warning(program, cost.two_qubit_gates, device));
    let placement = Placement {
        device: device.name.clone(),
        initial_layout,
        final_layout: final_layout.clone(),
        fit,
        parts_apportioned: logical.by_part.other < logical.two_qubit_gates,
    };
    let (permutation, placement) = (final_layout, Some(placement));
    let parked = parking.moves(device).map(|moves| (parking.program, moves));
    let framing = Framing { fresh, parked };
    Ok(Prepared { cost, warnings, permutation, placement, framing, ..prepared })
}
