//! Fits a program's qubits to the usable part of a device, by parking idle ones outside it.

use qgibbs_circuit::ir::{Op, Program, Qubit, flatten, touched_qubits};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter};

use crate::device::Device;
use crate::pipeline::MAX_STEPS;

pub(super) struct Parking {
    /// The program, and the layout if one is given, without the parked qubits.
    pub(super) program: Program,
    pub(super) initial_layout: Option<Vec<Qubit>>,
    /// How many of its qubits are the input's.
    pub(super) own: Qubit,
    /// Each parked qubit, in order, with the dead or cut-off qubit of the device that stands for it.
    parked: Vec<(Qubit, Qubit)>,
}

impl Parking {
    /// Parks the qubits that `given` puts outside the usable part, or as many as it has no room for.
    pub(super) fn of(program: &Program, device: &Device, given: Option<&[Qubit]>) -> Result<Self> {
        let (width, usable) = (program.qubits(), device.usable_qubits());
        let is_usable = |qubit: &Qubit| usable.binary_search(qubit).is_ok();
        if width > device.qubits() {
            return Err(too_wide(width, device));
        }
        given.map_or(Ok(()), |layout| check_layout(layout, width, device))?;
        let initial_layout =
            given.map(|layout| layout.iter().copied().filter(is_usable).collect::<Vec<_>>());
        let room = initial_layout.as_ref().map_or(usable.len(), Vec::len);
        if width as usize <= room {
            return Ok(Self {
                program: program.clone(),
                initial_layout,
                own: width,
                parked: Vec::new(),
            });
        }
        let mut ops = flatten(program.main.ops(), width, MAX_STEPS)?;
        let busy: Vec<Op> =
            ops.iter().filter(|op| !matches!(op, Op::Barrier(_))).cloned().collect();
        let (busy, excess) = (touched_qubits(&busy), width as usize - room);
        let idle = (0..width).filter(|qubit| busy.binary_search(qubit).is_err());
        let parked: Vec<(Qubit, Qubit)> = match given {
            None => idle
                .zip((0..device.qubits()).filter(|qubit| !is_usable(qubit)))
                .take(excess)
                .collect(),
            Some(layout) => {
                if let Some(&qubit) =
                    busy.iter().find(|&&qubit| !is_usable(&layout[qubit as usize]))
                {
                    return Err(Error::input(message!(
                        parameter("initial_layout"),
                        format!(
                            " puts qubit {qubit} on qubit {} of {}, which is dead or has no working path \
             to the rest",
                            layout[qubit as usize], device.name
                        )
                    )));
                }
                idle.map(|qubit| (qubit, layout[qubit as usize]))
                    .filter(|(_, at)| !is_usable(at))
                    .collect()
            }
        };
        if parked.len() < excess {
            return Err(too_wide(width - parked.len() as u32, device));
        }
        let gaps = |qubit: Qubit| parked.binary_search_by_key(&qubit, |gap| gap.0);
        for op in &mut ops {
            if let Op::Barrier(qubits) = op {
                *qubits = qubits.iter().copied().filter(|&qubit| gaps(qubit).is_err()).collect();
            }
            op.rename(&mut |qubit| qubit - gaps(qubit).unwrap_or_else(|before| before) as Qubit);
        }
        ops.retain(|op| !matches!(op, Op::Barrier(qubits) if qubits.is_empty()));
        let main = Program::from_gates(room as u32, []).main.with_ops(ops);
        Ok(Self { program: program.with_main(main), initial_layout, own: room as Qubit, parked })
    }

    /// If any qubit is parked, two layouts: of the whole program in the narrower one, with the parked
    /// qubits on wires past the device's last, and from there to their places on the device.
    pub(super) fn moves(&self, device: &Device) -> Option<[Vec<Qubit>; 2]> {
        let (all, count) = (device.qubits(), self.parked.len() as Qubit);
        let (mut away, mut back) = (Vec::from_iter(0..self.own), Vec::from_iter(0..all + count));
        for (&(qubit, spare), wire) in self.parked.iter().zip(all..) {
            away.insert(qubit as usize, wire);
            back.swap(wire as usize, spare as usize);
        }
        (count > 0).then_some([away, back])
    }

    /// A layout of the narrower program as one of the whole.
    pub(super) fn restored(&self, mut layout: Vec<Qubit>) -> Vec<Qubit> {
        self.parked.iter().for_each(|&(qubit, spare)| layout.insert(qubit as usize, spare));
        layout
    }
}

fn check_layout(layout: &[Qubit], width: u32, device: &Device) -> Result<()> {
    ensure!(
        layout.len() == width as usize,
        message!(
            parameter("initial_layout"),
            format!(" lists {} qubits, and the circuit has {width}", layout.len())
        )
    );
    let mut is_taken = vec![false; device.qubits() as usize];
    for &qubit in layout {
        let last = device.qubits() - 1;
        ensure!(
            qubit <= last,
            message!(
                parameter("initial_layout"),
                format!(" names qubit {qubit}, and the last of {} is {last}", device.name)
            )
        );
        ensure!(
            !std::mem::replace(&mut is_taken[qubit as usize], true),
            message!(parameter("initial_layout"), " names qubit {qubit} twice")
        );
    }
    Ok(())
}

pub(super) fn too_wide(qubits: u32, device: &Device) -> Error {
    let summary = device.summary();
    let (name, all, usable) = (&summary.name, summary.qubits, summary.usable_qubits);
    let room = match usable < all {
        true => format!("working couplers connect only {usable} of the {all} of {name}"),
        false => format!("{name} has {all}"),
    };
    Error::input(format!("the circuit needs {qubits} qubits, and {room}")).with_help(message!(
        "`qgibbs devices` lists larger devices; `compile` takes ",
        parameter("max_qubits")
    ))
}
