//! Streams a block's operations in execution order, expanding calls, loops and `within`.

use qgibbs_support::error::{Error, Result};

use super::{Assignment, Bit, Branch, Duration, Gate, Op, Qubit, Unbound};

/// One step of a flat walk, on the outermost block's qubits.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    Gate(Gate),
    Unbound(&'a Unbound),
    Measure {
        qubit: Qubit,
        bit: Bit,
    },
    Reset(Qubit),
    Barrier(&'a [Qubit]),
    Delay {
        qubit: Qubit,
        duration: Duration,
    },
    Assign(&'a Assignment),
    /// The visitor decides which arms to [`walk`], and passes `binding` on to them.
    If {
        branch: &'a Branch,
        binding: &'a [Qubit],
    },
}

/// Visits each step of `ops`, whose qubit `i` is `binding[i]`, until `visit` fails.
/// Check `Tally::steps` first: a short program can have more steps than can be visited.
pub fn walk<E>(
    ops: &[Op],
    binding: &[Qubit],
    visit: &mut impl FnMut(Step) -> Result<(), E>,
) -> Result<(), E> {
    walk_directed(ops, binding, false, visit)
}

fn walk_directed<E>(
    ops: &[Op],
    binding: &[Qubit],
    inverse: bool,
    visit: &mut impl FnMut(Step) -> Result<(), E>,
) -> Result<(), E> {
    let bind = |qubit: Qubit| binding[qubit as usize];
    let bind_all = |qubits: &[Qubit]| qubits.iter().copied().map(bind).collect::<Vec<_>>();
    for position in 0..ops.len() {
        match &ops[if inverse { ops.len() - 1 - position } else { position }] {
            Op::Gate(gate) if inverse => {
                let mut outcome = Ok(());
                gate.mapped(bind).for_each_inverse(|gate| {
                    if outcome.is_ok() {
                        outcome = visit(Step::Gate(gate));
                    }
                });
                outcome?;
            }
            Op::Gate(gate) => visit(Step::Gate(gate.mapped(bind)))?,
            Op::Unbound(unbound) => {
                let mut unbound = if inverse { unbound.inverse() } else { (**unbound).clone() };
                unbound.rename(bind);
                visit(Step::Unbound(&unbound))?;
            }
            // Empty blocks and loops can nest to astronomic counts of nothing.
            Op::Call(call) if call.block.tally().steps == 0 => {}
            Op::Call(call) => {
                let callee = bind_all(&call.qubits);
                walk_directed(call.block.ops(), &callee, inverse != call.inverse, visit)?;
            }
            Op::Repeat { body, .. } if super::Tally::of_ops(body).steps == 0 => {}
            Op::Repeat { times, body } => {
                for _ in 0..*times {
                    walk_directed(body, binding, inverse, visit)?;
                }
            }
            Op::Within(within) => {
                walk_directed(&within.compute, binding, false, visit)?;
                walk_directed(&within.act, binding, inverse, visit)?;
                walk_directed(&within.compute, binding, true, visit)?;
            }
            Op::Measure { qubit, bit } => visit(Step::Measure { qubit: bind(*qubit), bit: *bit })?,
            Op::Reset(qubit) => visit(Step::Reset(bind(*qubit)))?,
            Op::Barrier(qubits) => visit(Step::Barrier(&bind_all(qubits)))?,
            &Op::Delay { qubit, duration } => visit(Step::Delay { qubit: bind(qubit), duration })?,
            Op::Assign(assignment) => visit(Step::Assign(assignment))?,
            Op::If(branch) => visit(Step::If { branch, binding })?,
        }
    }
    Ok(())
}

/// Expands `ops`, on `width` qubits, so that no call, loop or `within` is left.
/// It is refused, by counting first, if that makes more than `budget` steps.
pub fn flatten(ops: &[Op], width: u32, budget: usize) -> Result<Vec<Op>> {
    fn expand(ops: &[Op], binding: &[Qubit], flat: &mut Vec<Op>) {
        let Ok(()) = walk::<std::convert::Infallible>(ops, binding, &mut |step| {
            flat.push(match step {
                Step::Gate(gate) => Op::Gate(gate),
                Step::Measure { qubit, bit } => Op::Measure { qubit, bit },
                Step::Reset(qubit) => Op::Reset(qubit),
                Step::Barrier(qubits) => Op::Barrier(qubits.into()),
                Step::Unbound(unbound) => Op::Unbound(Box::new(unbound.clone())),
                Step::Delay { qubit, duration } => Op::Delay { qubit, duration },
                Step::Assign(assignment) => Op::Assign(Box::new(assignment.clone())),
                Step::If { branch, binding } => {
                    let (mut then, mut otherwise) = (Vec::new(), Vec::new());
                    expand(&branch.then, binding, &mut then);
                    expand(&branch.otherwise, binding, &mut otherwise);
                    Op::If(Box::new(Branch {
                        condition: branch.condition.clone(),
                        then,
                        otherwise,
                    }))
                }
            });
            Ok(())
        });
    }
    let steps = super::Tally::of_ops(ops).steps;
    if steps > budget as u128 {
        return Err(Error::limit(format!(
            "the circuit expands to {steps} operations, and the limit for this job is {budget}"
        )));
    }
    let mut flat = Vec::with_capacity(steps as usize);
    expand(ops, &(0..width).collect::<Vec<_>>(), &mut flat);
    Ok(flat)
}
