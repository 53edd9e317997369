//! Whether two circuits are the same up to a global phase.

mod body;
mod miter;
mod result;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::circuit::ir::{Gate, Op, Program, Qubit};
use crate::support::error::{Error, ErrorKind, Result, ensure};
use body::{Body, drop_shared_start, same_ops};
use miter::Miter;
use result::Counterexample;
pub(crate) use result::{Evidence, Verdict, Verification};
use search::search;

/// For each qubit of the first circuit, the second circuit's qubit on which it starts and ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// Empty if no qubit starts on another number.
    pub(crate) initial: Vec<Qubit>,
    /// Empty if no qubit moves.
    pub(crate) r#final: Vec<Qubit>,
}

impl Layout {
    /// The layouts, or else the permutation, in what `optimize --json` printed.
    pub(crate) fn read(path: &std::path::Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Printed {
            initial_layout: Option<Vec<Qubit>>,
            final_layout: Option<Vec<Qubit>>,
            permutation: Option<Vec<Qubit>>,
            after: Option<serde::de::IgnoredAny>,
        }
        let printed: Printed =
            crate::support::files::read_json(path, "the JSON output of `optimize`")?;
        let (initial, ends) =
            (printed.initial_layout, printed.final_layout.or(printed.permutation));
        ensure!(
            initial.is_some() || ends.is_some() || printed.after.is_some(),
            "{} has no `initial_layout`, `final_layout` or `permutation`",
            path.display()
        );
        Ok(Self { initial: initial.unwrap_or_default(), r#final: ends.unwrap_or_default() })
    }

    /// Both lists written out for `qubits` qubits.
    fn completed(&self, qubits: u32) -> Result<Self> {
        let or = |list: &[Qubit], other| if list.is_empty() { other } else { list.to_vec() };
        let initial = or(&self.initial, (0..qubits).collect());
        let layout = Self { r#final: or(&self.r#final, initial.clone()), initial };
        for (name, list) in [("initial", &layout.initial), ("final", &layout.r#final)] {
            ensure!(
                list.len() == qubits as usize,
                "the {name} layout lists {} qubits, and the first circuit has {qubits}",
                list.len()
            );
            let mut seen = BTreeSet::new();
            if let Some(twice) = list.iter().find(|&qubit| !seen.insert(qubit)) {
                return Err(Error::input(format!("the {name} layout lists qubit {twice} twice")));
            }
        }
        Ok(layout)
    }

    fn is_identity(&self) -> bool {
        self.initial == self.r#final && (0..).zip(&self.initial).all(|(qubit, &at)| qubit == at)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct VerifyOptions {
    pub(crate) layout: Layout,
    /// How many qubits take any input, the rest starting at 0. By default, all that both have.
    pub(crate) inputs: Option<u32>,
    /// The distance between two outputs above which they differ.
    pub(crate) tolerance: f64,
    /// Scales the work that a test may take.
    pub(crate) effort: f64,
    pub(crate) memory_gib: f64,
    pub(crate) seed: u64,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        let (layout, memory_gib) = (Layout::default(), super::DEFAULT_MEMORY_GIB);
        Self { layout, inputs: None, tolerance: 1e-7, effort: 1.0, memory_gib, seed: 0 }
    }
}

pub(crate) fn verify(
    first: &Program,
    second: &Program,
    options: &VerifyOptions,
) -> Result<Verification> {
    let VerifyOptions { tolerance, effort, .. } = *options;
    ensure!((1e-9..=0.1).contains(&tolerance), "the tolerance must lie between 1e-9 and 0.1");
    ensure!((0.01..=1e4).contains(&effort), "the effort must lie between 0.01 and 10000");
    let layout = options.layout.completed(first.qubits())?;
    let widths = [first.qubits(), second.qubits()];
    let shared = if layout.is_identity() { widths[0].min(widths[1]) } else { widths[0] };
    let inputs = options.inputs.unwrap_or(shared);
    ensure!(inputs <= shared, "the circuits share {shared} qubits, fewer than {inputs} inputs");
    let bodies = [first, second].map(Body::of);
    let all_free = widths == [inputs; 2];

    let mut verification = if let Some(bit) = differently_measured(&bodies, &layout) {
        Verification::of(Evidence::Measurements, 0, Some(Counterexample::Measurement { bit }))
    } else if layout.is_identity()
        && same_ops(bodies[0].block.ops(), bodies[1].block.ops(), &mut Default::default())
    {
        Verification::of(Evidence::SameGates, 0, None)
    } else if bodies.iter().any(Body::is_unitary) {
        let whole = || {
            let blocks = bodies.each_ref().map(|body| &body.block);
            let bits = first.bit_count().max(second.bit_count());
            search(&Miter::new(blocks, &layout, inputs as usize, bits, tolerance), options)
        };
        match bodies.each_ref().map(Body::gates) {
            [Some(a), Some(b)] if all_free && layout.is_identity() => {
                compare_unshared([a, b], first, &layout, options, whole)?
            }
            _ => whole()?,
        }
    } else {
        compare_distributions([first, second], tolerance)?
    };
    if !all_free {
        verification.notes.push(format!("{inputs} qubits take any input; the others start at 0"));
    }
    if bodies[0].measured.is_empty() != bodies[1].measured.is_empty() {
        verification.notes.push("only one circuit ends in measurements, which are ignored".into());
    }
    Ok(verification)
}

/// A bit that the circuits' final measurements take from different qubits, if both have any.
fn differently_measured([first, second]: &[Body; 2], layout: &Layout) -> Option<u32> {
    if first.measured.is_empty() || second.measured.is_empty() {
        return None;
    }
    // In a dynamic circuit, a bit may also be written in mid-circuit.
    let complete = first.is_unitary() && second.is_unitary();
    first.measured.keys().chain(second.measured.keys()).copied().find(|bit| {
        match (first.measured.get(bit), second.measured.get(bit)) {
            (Some(&qubit), Some(&other)) => layout.r#final[qubit as usize] != other,
            _ => complete,
        }
    })
}

/// Compares what is left between the gates that both circuits start and end with.
fn compare_unshared(
    mut lists: [Vec<Gate>; 2],
    program: &Program,
    layout: &Layout,
    options: &VerifyOptions,
    whole: impl Fn() -> Result<Verification>,
) -> Result<Verification> {
    let dropped = [(); 2].map(|()| {
        let dropped = drop_shared_start(&mut lists, program.qubits());
        lists.iter_mut().for_each(|gates| gates.reverse());
        dropped
    });
    if lists.iter().all(Vec::is_empty) {
        return Ok(Verification::of(Evidence::SameGates, 0, None));
    }
    let rest = lists.map(|gates| program.main.with_ops(gates.into_iter().map(Op::Gate).collect()));
    let miter = Miter::new(rest.each_ref(), layout, layout.initial.len(), 0, options.tolerance);
    let mut verification = search(&miter, options)?;
    if let [start, end] = dropped
        && start + end > 0
    {
        if verification.verdict != Verdict::Equivalent {
            let whole = whole()?;
            if whole.verdict == Verdict::Different || verification.verdict == Verdict::Unknown {
                return Ok(whole);
            }
        }
        verification.notes.push(format!(
            "this is for the part between the {start} gates that both circuits start with and \
             the {end} that they end with"
        ));
    }
    Ok(verification)
}

/// Two circuits that both measure on the way have no inverse, so only a difference can be shown.
fn compare_distributions(programs: [&Program; 2], tolerance: f64) -> Result<Verification> {
    let reason = "both circuits measure, reset or branch in mid-circuit";
    let comparable = programs[0].bit_count() == programs[1].bit_count()
        && programs.iter().all(|program| program.main.tally().measurements > 0);
    let listed = programs.into_iter().filter(|_| comparable).map(super::probabilities).collect();
    let listed: Vec<_> = match listed {
        Err::<_, Error>(error) if error.kind() == ErrorKind::Limit => Vec::new(),
        other => other?,
    };
    let [first, second] = &listed[..] else { return Ok(Verification::unknown(reason.into())) };
    let differing = first.keys().chain(second.keys()).find_map(|bits| {
        let probabilities = [first, second].map(|all| all.get(bits).copied().unwrap_or(0.0));
        ((probabilities[0] - probabilities[1]).abs() > tolerance)
            .then(|| Counterexample::Outcome { bits: bits.clone(), probabilities })
    });
    Ok(match differing {
        Some(_) => Verification::of(Evidence::Distribution, 1, differing),
        None => Verification {
            method: Evidence::Distribution,
            states_tested: 1,
            ..Verification::unknown(format!("{reason}; from all zeros, their outcomes agree"))
        },
    })
}
