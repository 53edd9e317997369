//! Puts a whole program on a device.

use qgibbs_circuit::count::count;
use qgibbs_circuit::ir::Program;
use qgibbs_circuit::qasm::{self};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};

use super::lending::{lend_ancillas, without_opening_resets};
use super::parking::Parking;
use super::{Fit, Pipeline, Placement, Prepared, rules};
use crate::device::{Device, Instruction};
use crate::opt;
use crate::route::{RouteOptions, Routed, Router};

/// A device's file spells out every gate. These bound the time and memory that takes.
const MAX_TWO_QUBIT_GATES: u128 = 500_000;
pub(super) const MAX_STEPS: usize = 4_000_000;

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
    let own = parking.program.qubits() as usize;
    if pipeline.optimize.level > 0 {
        lend_ancillas(&mut parking, device);
    }
    let (Routed { program: routed, initial_layout, final_layout, error_bound, .. }, form) =
        best_route(pipeline, device, &parking)?;
    let [initial_layout, final_layout] =
        [initial_layout, final_layout].map(|layout| parking.restored(layout[..own].to_vec()));

    let routed = qasm::adapted(&routed, pipeline.dialect);
    let cost = count(&routed)?.apportioned_as(&logical);
    let fit = Fit::of(routed.main.ops(), cost.depth, device);

    rules::check(&routed, device, pipeline.dialect, &mut warnings)?;
    warnings.extend(device.caveat.iter().map(|caveat| message!(&*device.name, ": ", caveat)));
    if pipeline.dialect != device.dialect() {
        warnings.push(format!(
            "the provider of {} takes the {} dialect, not {}",
            device.name,
            device.dialect(),
            pipeline.dialect
        ));
    }
    warnings.extend(fit.warning(program, cost.two_qubit_gates, device));
    let placement = Placement {
        device: device.name.clone(),
        initial_layout,
        final_layout: final_layout.clone(),
        fit,
        parts_apportioned: logical.by_part.other < logical.two_qubit_gates,
    };
    let (permutation, placement, dialect) = (final_layout, Some(placement), pipeline.dialect);
    let error_bound = form.error_bound + error_bound;
    Ok(Prepared { program: routed, cost, warnings, permutation, error_bound, placement, dialect })
}

/// The circuit that is shortest before routing need not be shortest after it, since optimizing
/// breaks up Toffolis and joins distant qubits. So the router chooses among several forms.
fn best_route(
    pipeline: &Pipeline,
    device: &Device,
    parking: &Parking,
) -> Result<(Routed, opt::Optimized)> {
    let objective = pipeline.optimize.objective.unwrap_or(opt::Objective::Success);
    let (program, seed) = (&parking.program, pipeline.seed);
    let options = opt::OptimizeOptions {
        objective: Some(objective),
        allow_permutation: true,
        keep_blocks: false,
        seed,
        ..pipeline.optimize
    };
    let flat = |form: &opt::Optimized| -> Result<Program> {
        Ok(form.program.with_main(form.program.main.flattened(MAX_STEPS)?))
    };
    let mut forms = opt::candidates(program, &options)?;
    let initial_layout = parking.initial_layout.as_deref();
    let routing = RouteOptions { objective, effort: options.level, seed, initial_layout };
    let router = Router::new(device, program.qubits(), routing);
    let flats: Vec<Program> = forms.iter().map(flat).collect::<Result<_>>()?;
    let mut routed = router.route(&flats)?;
    let fewest = flats.iter().map(|form| form.main.tally().two_qubit).min().unwrap_or(0) as usize;
    let cheaper = |old: Routed, new: Routed| {
        if router.price(&new.program) < router.price(&old.program) { new } else { old }
    };
    if options.level > 1
        && 4 * routed.two_qubit_gates() > 5 * fewest
        && let Some(region) = router.region(&flats[0])
        && let Some(form) =
            opt::on_couplers(program, &region.couplers, routed.two_qubit_gates(), &options)
    {
        routed = cheaper(routed, router.lay(forms.len(), &flat(&form)?, &region)?);
        forms.push(form);
    }
    if !device.is_all_to_all() && routed.two_qubit_gates() > fewest {
        let main = &routed.program.main;
        let polished = main.with_ops(opt::improve_routed(main.ops().to_vec(), &options));
        let polished = routed.with_program(routed.program.with_main(polished));
        routed = cheaper(routed, polished);
    }
    let mut routed = router.translate(&routed);
    let form = forms.swap_remove(routed.form);
    let ends = form.permutation.iter().map(|&wire| routed.final_layout[wire as usize]);
    routed.final_layout = ends.collect();
    Ok((routed, form))
}
