//! Uses the fact that a device's qubits start at 0.

use qgibbs_circuit::ir::{Block, Op, Program, Qubit, Register, Role};

use super::parking::Parking;
use crate::device::Device;

/// A gate on fewer qubits gains less from an ancilla than routing to it costs.
const NARROWEST_BORROWER: u32 = 5;

/// Adds unused qubits of the device as clean ancillas after the program's own: one for each
/// multi-controlled gate that could run at the same time.
pub(super) fn lend_ancillas(parking: &mut Parking, device: &Device) {
    let (main, usable) = (&parking.program.main, device.usable_qubits());
    let blocks = parking.program.blocks().into_iter();
    let gates = blocks.filter(|block| matches!(block.role(), Role::MultiControlled(_)));
    let widest = gates.map(|block| block.width()).max().unwrap_or(0);
    if widest < NARROWEST_BORROWER || parking.program.physical {
        return;
    }
    let mut size = (main.width() / widest).min(usable.len() as u32 - main.width());
    if let Some(layout) = &mut parking.initial_layout {
        let place = |_: &u32| free_neighbour(layout, device).map(|at| layout.push(at)).is_some();
        size = (0..size).take_while(place).count() as u32;
    }
    if size > 0 {
        let name = (0..).map(|number| format!("lent{number}"));
        let mut name = name.filter(|name| main.registers().iter().all(|old| old.name != *name));
        let lent = Register { name: name.next().unwrap_or_default(), size, clean: true };
        let registers = [main.registers(), &[lent]].concat();
        let main = Block::new(main.name(), main.role(), registers, main.ops().to_vec());
        parking.program = parking.program.with_main(main);
    }
}

/// An unused qubit beside the earliest one of `layout` that has any.
fn free_neighbour(layout: &[Qubit], device: &Device) -> Option<Qubit> {
    if device.is_all_to_all() {
        return device.usable_qubits().into_iter().find(|qubit| !layout.contains(qubit));
    }
    let pairs = device.working_couplers().map(|coupler| coupler.qubits);
    let leaving = pairs.flat_map(|[a, b]| [[a, b], [b, a]]).filter(|[_, to]| !layout.contains(to));
    let ranked =
        leaving.filter_map(|[from, to]| Some((layout.iter().position(|&q| q == from)?, to)));
    ranked.min().map(|(_, to)| to)
}

/// The program without the resets of qubits that nothing has touched, if it has any.
pub(super) fn without_opening_resets(program: &Program) -> Option<Program> {
    let mut is_fresh = vec![true; program.qubits() as usize];
    let mut ops = program.main.ops().to_vec();
    ops.retain(|op| match op {
        Op::Reset(qubit) => !is_fresh[*qubit as usize],
        Op::Barrier(_) => true,
        _ => {
            op.for_each_nested(&mut |op| {
                op.own_qubits().iter().for_each(|&qubit| is_fresh[qubit as usize] = false);
            });
            true
        }
    });
    (ops.len() < program.main.ops().len()).then(|| program.with_main(program.main.with_ops(ops)))
}
