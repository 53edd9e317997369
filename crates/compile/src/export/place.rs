//! Puts a whole program on a device.

use qgibbs_circuit::count::count;
use qgibbs_circuit::ir::{Block, Program, Register, Role, flatten};
use qgibbs_circuit::qasm::{self};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};

use super::lending::{lend_ancillas, without_opening_resets};
use super::parking::Parking;
use super::{Fit, Pipeline, Placement, Prepared, rules};
use crate::device::Device;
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
    let fresh = if device.dynamic { None } else { without_opening_resets(program) };
    if fresh.is_some() && !pipeline.optimize.zero_input {
        warnings.push(format!(
            "{} has no reset and starts its qubits at 0, so the opening resets are left out",
            device.name
        ));
    }
    let program = fresh.as_ref().unwrap_or(program);
    let mut parking = Parking::of(program, device, pipeline.initial_layout.as_deref())?;
    let own = parking.program.qubits() as usize;
    if pipeline.optimize.level > 0 {
        lend_ancillas(&mut parking, device);
    }
    let (Routed { ops, initial_layout, final_layout, .. }, form) =
        best_route(pipeline, device, &parking)?;
    let [initial_layout, final_layout] =
        [initial_layout, final_layout].map(|layout| parking.restored(layout[..own].to_vec()));

    let mut used = [&initial_layout[..], &final_layout].concat();
    ops.iter().for_each(|op| op.for_each_nested(&mut |op| used.extend(op.own_qubits())));
    used.sort_unstable();
    used.dedup();
    let size = used.last().map_or(0, |last| last + 1);
    let registers = vec![Register { name: "q".into(), size, clean: false }];
    let main = Block::new(program.main.name(), Role::Plain, registers, ops);
    let routed = Program { physical: true, ..form.program.with_main(main) };
    let routed = qasm::adapted(&routed, pipeline.dialect);
    let mut cost = count(&routed)?.apportioned_as(&logical);
    cost.qubits = used.len() as u32;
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
    let error_bound = form.error_bound;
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
    let flat =
        |form: &opt::Optimized| flatten(form.program.main.ops(), program.qubits(), MAX_STEPS);
    let mut forms = opt::candidates(program, &options)?;
    let initial_layout = parking.initial_layout.as_deref();
    let routing = RouteOptions { objective, effort: options.level, seed, initial_layout };
    let mut router = Router::new(device, program.qubits(), routing);
    router.route(forms.iter().map(flat).collect::<Result<_>>()?)?;
    if let Some(region) = router.region()
        && let Some(form) =
            opt::on_couplers(program, &region.couplers, region.gates_to_beat, &options)
    {
        router.admit(forms.len(), flat(&form)?, region);
        forms.push(form);
    }
    router.polish(|ops| opt::improve_routed(ops, &options));
    let mut routed = router.translated();
    let form = forms.swap_remove(routed.form);
    let ends = form.permutation.iter().map(|&wire| routed.final_layout[wire as usize]);
    routed.final_layout = ends.collect();
    Ok((routed, form))
}
