//! Puts a whole program on a device.

use rayon::prelude::*;

use super::{Fit, Pipeline, Placement, Prepared};
use crate::backend::device::Device;
use crate::backend::opt;
use crate::backend::route::{Routed, route};
use crate::circuit::count::{Cost, Parts, count};
use crate::circuit::ir::{Block, Op, Program, Qubit, Register, Role, flatten};
use crate::circuit::qasm::Dialect;
use crate::support::error::{Error, Result};
use crate::support::warning::Warnings;

/// A device's file spells out every gate. These bound the time and memory that takes.
const MAX_TWO_QUBIT_GATES: u128 = 500_000;
const MAX_STEPS: usize = 4_000_000;

/// The optimizer's search knows no couplers and seldom survives routing, so on a sparse device it
/// runs one level lower, unless the circuit has at most this many two-qubit gates.
const ALWAYS_SEARCHED: u128 = 100;

pub(super) fn place(pipeline: &Pipeline, device: &Device, program: &Program) -> Result<Prepared> {
    let logical = count(program)?;
    let gates = logical.two_qubit_gates.saturating_add(logical.conditional_two_qubit_gates);
    if gates > MAX_TWO_QUBIT_GATES {
        return Err(Error::limit(format!(
            "the circuit has {gates} two-qubit gates, and the limit for routing is \
             {MAX_TWO_QUBIT_GATES}"
        ))
        .with_help("no device runs so many; leave out ⟦device⟧ to count or export it"));
    }
    let (narrow, parked) = park_idle_qubits(program, device)?;
    let (Routed { ops, mut initial_layout, mut final_layout, .. }, form) =
        best_route(pipeline, device, &narrow)?;
    for (qubit, spare) in parked {
        initial_layout.insert(qubit, spare);
        final_layout.insert(qubit, spare);
    }

    let mut used = initial_layout.clone();
    ops.iter().for_each(|op| op.for_each_nested(&mut |op| used.extend(op.own_qubits())));
    used.sort_unstable();
    used.dedup();
    let size = used.last().map_or(0, |last| last + 1);
    let registers = vec![Register { name: "q".into(), size, clean: false }];
    let main = Block::new(program.main.name(), Role::Plain, registers, ops);
    let routed = Program { physical: true, ..form.program.with_main(main) };
    let cost = apportioned(Cost { qubits: used.len() as u32, ..count(&routed)? }, &logical);
    let fit = Fit::of(routed.main.ops(), cost.depth, device);

    let mut warnings = Warnings::default();
    warnings.extend(device.caveat.iter().map(|caveat| format!("{}: {caveat}", device.name)));
    if pipeline.dialect != Dialect::of(device) {
        warnings.push(format!(
            "the provider of {} takes another dialect; leave out ⟦format⟧ to write that",
            device.name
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
    program: &Program,
) -> Result<(Routed, opt::Optimized)> {
    let level = pipeline.optimize.level;
    let form = |level| {
        let options = opt::OptimizeOptions {
            level,
            allow_permutation: true,
            keep_blocks: false,
            seed: pipeline.seed,
            ..pipeline.optimize
        };
        let form = opt::optimize(program, &options)?;
        Ok((flatten(form.program.main.ops(), program.qubits(), MAX_STEPS)?, form))
    };
    let is_short = program.main.tally().two_qubit <= ALWAYS_SEARCHED;
    let highest = if is_short || device.is_all_to_all() { level } else { level.saturating_sub(1) };
    let mut levels = vec![0, level.min(1), highest.max(level.min(1))];
    levels.dedup();
    let (forms, mut optimized): (Vec<_>, Vec<_>) =
        levels.into_par_iter().map(form).collect::<Result<_>>()?;
    let mut routed = route(forms, program.qubits(), device, level, pipeline.seed)?;
    let form = optimized.swap_remove(routed.form);
    let ends = form.permutation.iter().map(|&wire| routed.final_layout[wire as usize]);
    routed.final_layout = ends.collect();
    Ok((routed, form))
}

pub(super) fn too_wide(qubits: u32, device: &Device) -> Error {
    let summary = device.summary();
    let (name, all, usable) = (&summary.name, summary.qubits, summary.usable_qubits);
    let room = match usable < all {
        true => format!("working couplers connect only {usable} of the {all} of {name}"),
        false => format!("{name} has {all}"),
    };
    Error::input(format!("the circuit needs {qubits} qubits, and {room}"))
        .with_help("`qgibbs devices` lists larger devices; `compile` takes ⟦max_qubits⟧")
}

/// `program` without as many of its idle qubits as the device's usable part has no room for, and
/// each of those, in order, with the cut-off qubit of the device that stands for it.
fn park_idle_qubits(program: &Program, device: &Device) -> Result<(Program, Vec<(usize, Qubit)>)> {
    let (width, usable) = (program.qubits(), device.usable_qubits());
    if width as usize <= usable.len() {
        return Ok((program.clone(), Vec::new()));
    }
    if width > device.qubits() {
        return Err(too_wide(width, device));
    }
    let mut ops = flatten(program.main.ops(), width, MAX_STEPS)?;
    ops.retain(|op| !matches!(op, Op::Barrier(_)));
    let mut idle = vec![true; width as usize];
    for op in &ops {
        op.for_each_nested(&mut |op| {
            op.own_qubits().iter().for_each(|&q| idle[q as usize] = false)
        });
    }
    let spare = (0..device.qubits()).filter(|qubit| usable.binary_search(qubit).is_err());
    let excess = width as usize - usable.len();
    let parked: Vec<_> =
        (0..idle.len()).filter(|&qubit| idle[qubit]).zip(spare).take(excess).collect();
    if parked.len() < excess {
        return Err(too_wide(width - parked.len() as u32, device));
    }
    let close_up = |qubit| qubit - parked.partition_point(|gap| gap.0 < qubit as usize) as Qubit;
    let ops = ops.iter().map(|op| op.renamed(close_up)).collect();
    let main = Program::from_gates(usable.len() as u32, []).main.with_ops(ops);
    Ok((program.with_main(main), parked))
}

/// `routed` with the queries and Toffolis of `logical`, and its gates split in the same shares.
fn apportioned(routed: Cost, logical: &Cost) -> Cost {
    let total = routed.two_qubit_gates;
    let share = |part: u128| (part * total).checked_div(logical.two_qubit_gates).unwrap_or(0);
    let Parts { lookups, arithmetic, reflections, maximum_finding, .. } = logical.by_part;
    let [lookups, arithmetic, reflections] = [lookups, arithmetic, reflections].map(share);
    let other = total - lookups - arithmetic - reflections;
    Cost {
        two_qubit_gates_outside_oracles: total - lookups,
        oracle_queries: logical.oracle_queries,
        toffoli_gates: logical.toffoli_gates,
        by_part: Parts { lookups, arithmetic, reflections, maximum_finding, other },
        ..routed
    }
}
