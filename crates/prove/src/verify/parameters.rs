//! Pairs the unbound parameters of two circuits, and looks for values at which the two differ.

use std::collections::BTreeMap;

use qgibbs_circuit::ir::{BlockRef, Call, Expression, Op, Program, Term};
use qgibbs_support::error::{Result, bail};
use qgibbs_support::random::stream;
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::options::VerifyOptions;
use super::result::{Verdict, Verification};

/// The further points lie within these distances of 0. The last is more than a turn.
const REACHES: [f64; 5] = [1.0, 1.0, 3.0, 7.0, 7.0];

/// The two circuits with one list of parameters, so that equal numbers mean equal names.
pub(super) fn aligned(programs: [&Program; 2]) -> Result<[Program; 2]> {
    let [first, second] = programs.map(|program| &program.parameters);
    if first == second || programs.iter().all(|program| program.main.tally().unbound == 0) {
        return Ok(programs.map(Program::clone));
    }
    let mut numbers: FxHashMap<&String, u32> = first.iter().zip(0..).collect();
    let own: Vec<&String> = second.iter().filter(|name| !numbers.contains_key(name)).collect();
    if let Some(b) = own.first()
        && let Some(a) = first.iter().find(|name| !second.contains(name))
    {
        bail!("parameters are matched by name, but only A has `{a}` and only B has `{b}`");
    }
    numbers.extend(own.iter().copied().zip(first.len() as u32..));
    let parameters: std::sync::Arc<[String]> = first.iter().chain(own).cloned().collect();
    let numbers: Vec<u32> = second.iter().map(|name| numbers[name]).collect();
    let mut done: FxHashMap<u64, BlockRef> = FxHashMap::default();
    for block in programs[1].blocks() {
        let ops = block.ops().iter().map(|op| renumbered(op.clone(), &numbers, &done)).collect();
        done.insert(block.id(), block.with_ops(ops));
    }
    let second = programs[1].with_main(done[&programs[1].main.id()].clone());
    Ok([programs[0].clone(), second].map(|own| Program { parameters: parameters.clone(), ..own }))
}

fn renumbered(op: Op, numbers: &[u32], done: &FxHashMap<u64, BlockRef>) -> Op {
    fn expression(old: &Expression, numbers: &[u32]) -> Expression {
        let term = |(term, factor): &(Term, f64)| match term {
            Term::Parameter(index) => Expression::parameter(numbers[*index as usize]) * *factor,
            Term::Function(function, arguments) => {
                let arguments = arguments.iter().map(|argument| expression(argument, numbers));
                Expression::apply(*function, arguments.collect()) * *factor
            }
        };
        old.terms().iter().map(term).fold(old.constant().into(), |sum, term| sum + term)
    }
    match op {
        Op::Unbound(own) => Op::rotation(own.kind(), own.qubits(), expression(&own.angle, numbers)),
        Op::Call(call) => Op::Call(Call { block: done[&call.block.id()].clone(), ..call }),
        op => {
            op.map_bodies(|body| body.into_iter().map(|op| renumbered(op, numbers, done)).collect())
        }
    }
}

/// Gives each parameter a random value, by its name. Smooth angles that differ anywhere differ at
/// almost every such point. Roots and inverse functions have kinks, so further points are tried.
pub(super) fn at_random_parameters(
    programs: [&Program; 2],
    options: &VerifyOptions,
    verify: fn(&Program, &Program, &VerifyOptions) -> Result<Verification>,
) -> Result<Verification> {
    let [first, second] = programs.map(|program| &program.parameters);
    let mut rng = stream(options.seed, u64::MAX - 2);
    let mut draw = |low: f64, high: f64| -> BTreeMap<String, f64> {
        let names = first.iter().chain(second.iter());
        names.map(|name| (name.clone(), rng.random_range(low..high))).collect()
    };
    let bound = |values: &BTreeMap<String, f64>| {
        programs.map(|program| {
            program.bound(&program.parameters.iter().map(|name| values[name]).collect::<Vec<_>>())
        })
    };
    // Every function that an angle may hold is defined between 0 and 1.
    let mut values = draw(0.1, 0.9);
    let [a, b] = bound(&values);
    let mut verification = verify(&a?, &b?, options)?;

    // Each point comes with its negation, so every parameter takes both signs. Together they get
    // the effort of the first.
    let points = REACHES.into_iter().map(|reach| draw(-reach, reach)).flat_map(|point| {
        [point.iter().map(|(name, value)| (name.clone(), -value)).collect(), point]
    });
    let effort = (options.effort / (2 * REACHES.len()) as f64).max(0.01);
    let quick = VerifyOptions { effort, ..options.clone() };
    for point in points {
        if verification.verdict == Verdict::Different || verification.differs_unseen {
            break;
        }
        let [Ok(a), Ok(b)] = bound(&point) else { continue };
        let found = verify(&a, &b, &quick)?;
        if found.verdict == Verdict::Different || found.differs_unseen {
            (verification, values) = (found, point);
        }
    }
    if verification.verdict == Verdict::Equivalent {
        let reason = "the circuits agree at the values tried, but no rule proves it for all values";
        verification = Verification::unknown(reason.into());
    }
    verification
        .notes
        .push("this is for random values of the parameters, which the JSON lists".into());
    verification.parameters = values;
    Ok(verification)
}
