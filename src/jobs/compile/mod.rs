//! From a spec to a circuit that is ready to write.

mod qaoa;
mod search;
mod spec;

pub(crate) use qaoa::{Qaoa, QaoaOptions, qaoa};
use qgibbs_circuit::count::Cost;
use qgibbs_circuit::ir::{BlockRef, Builder, Program, Role};
use qgibbs_compile::export::{Pipeline, Placement, Prepared};
use qgibbs_compile::opt;
use qgibbs_learn::game::payoff::Query;
use qgibbs_support::error::{Result, ensure};
pub(crate) use search::search;
use serde::Serialize;
pub(crate) use spec::{GibbsSpec, GroverSpec, LookupSpec};

use super::metric::metric;
use crate::quantum::amplify::{peak_rounds, success_after};
use crate::quantum::blocks::declare_like;
use crate::quantum::blocks::lookup::{self, Method};
use crate::quantum::gibbs::{self, Sampler, Settings};
use crate::quantum::grover;

/// A circuit and what is reported about it.
#[derive(Debug, Serialize)]
pub(crate) struct Compiled {
    pub(crate) cost: Cost,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) method: Option<Method>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sampler: Option<Sampler>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) iterations: Option<u64>,
    /// Of a noiseless run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) success_probability: Option<f64>,
    /// For a feature search, the feature that each value of `index` stands for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) features: Vec<String>,
    #[serde(flatten)]
    pub(crate) qaoa: Option<Qaoa>,
    #[serde(flatten)]
    pub(crate) placement: Option<Placement>,
    #[serde(skip)]
    pub(crate) circuit: Prepared,
}

impl Compiled {
    /// Blocks stay whole, so that queries can be counted and a lookup swapped for another.
    pub(crate) fn new(program: &Program, pipeline: &Pipeline) -> Result<Self> {
        program.verify()?;
        let optimize = opt::OptimizeOptions { keep_blocks: true, ..pipeline.optimize };
        let circuit = Pipeline { optimize, ..pipeline.clone() }.prepare(program)?;
        Ok(Self {
            cost: circuit.cost.clone(),
            method: None,
            sampler: None,
            note: None,
            iterations: None,
            success_probability: None,
            features: Vec::new(),
            qaoa: None,
            placement: circuit.placement.clone(),
            circuit,
        })
    }
}

/// The qubit limits to build under. On a device, wide circuits route badly, so narrower ones
/// than the limit are tried as well.
fn widths(max_qubits: Option<usize>, pipeline: &Pipeline) -> Vec<usize> {
    let widest = super::engine::qubit_limit(pipeline, max_qubits);
    let narrower = [96, 64, 48, 32, 24, 20, 16, 12, 8].into_iter();
    std::iter::once(widest)
        .chain(narrower.filter(|&width| pipeline.device.is_some() && width < widest))
        .collect()
}

/// Circuits that are built with more than this many times the fewest gates are not exported.
fn contention(pipeline: &Pipeline) -> f64 {
    if pipeline.device.is_some() { 2.0 } else { 1.15 }
}

/// The candidate that is exported with the lowest `price`, each being a circuit and a tag.
/// `build` gives the candidates under one qubit limit, and must succeed under the widest.
fn cheapest<T>(
    max_qubits: Option<usize>,
    pipeline: &Pipeline,
    build: impl Fn(usize) -> Result<Vec<(Program, T)>>,
    price: impl Fn(u128, &T) -> f64,
) -> Result<(Compiled, T)> {
    let widths = widths(max_qubits, pipeline);
    let mut candidates = build(widths[0])?;
    candidates.extend(widths[1..].iter().map_while(|&width| build(width).ok()).flatten());
    let shape = |program: &Program| (program.main.tally().two_qubit, program.qubits());
    candidates.sort_by_key(|(program, _)| shape(program));
    candidates.dedup_by_key(|(program, _)| shape(program));
    let built = |(program, tag): &(Program, T)| price(shape(program).0, tag);
    let bar = contention(pipeline) * candidates.iter().map(built).fold(f64::INFINITY, f64::min);
    candidates.retain(|candidate| built(candidate) <= bar);

    let exported =
        candidates.into_iter().map(|(program, tag)| Ok((Compiled::new(&program, pipeline)?, tag)));
    let paid = |result: &Result<(Compiled, T)>| {
        result
            .as_ref()
            .map_or(f64::INFINITY, |(compiled, tag)| price(compiled.cost.two_qubit_gates, tag))
    };
    exported.min_by(|a, b| paid(a).total_cmp(&paid(b))).expect("a build gives a candidate")
}

pub(crate) fn lookup(
    spec: &LookupSpec,
    method: Method,
    max_qubits: Option<usize>,
    pipeline: &Pipeline,
) -> Result<Compiled> {
    spec.check()?;
    let build = |width| {
        let blocks = lookup::candidates(
            &lookup::Table::new(&spec.values, spec.bits),
            method,
            width,
            metric(pipeline),
        )?
        .into_iter();
        let programs = blocks.map(|(method, block)| {
            let mut builder = Builder::default();
            let qubits = declare_like(&mut builder, &block);
            builder.call(&block, &[&qubits]);
            (Program::new(builder.finish("main", Role::Plain), Vec::new()), method)
        });
        Ok(programs.collect())
    };
    let (compiled, method) = cheapest(max_qubits, pipeline, build, |gates, _| gates as f64)?;
    Ok(Compiled { method: Some(method), ..compiled })
}

pub(crate) fn gibbs(
    spec: &GibbsSpec,
    settings: &Settings,
    pipeline: &Pipeline,
) -> Result<Compiled> {
    settings.check()?;
    let (payoff, strategy) = spec.game()?;
    let query = Query { strategy: &strategy, step: spec.step.abs(), bonus: 0 };
    let build = |width| {
        let narrowed = Settings { max_qubits: Some(width), metric: metric(pipeline), ..*settings };
        let (program, success) = gibbs::standalone(payoff.clone(), &query, &narrowed, false)?;
        narrowed.check_width(&program)?;
        Ok(vec![(program, success)])
    };
    let level = if settings.optimize { pipeline.optimize.level } else { 0 };
    let pipeline = Pipeline {
        optimize: opt::OptimizeOptions { level, ..pipeline.optimize },
        ..pipeline.clone()
    };
    let (compiled, success) =
        cheapest(settings.max_qubits, &pipeline, build, |gates, success| gates as f64 / success)?;
    let sampler = settings.sampler;
    Ok(Compiled {
        sampler: Some(sampler),
        note: sampler.caveat(),
        success_probability: Some(success),
        ..compiled
    })
}

pub(crate) fn grover(
    spec: &GroverSpec,
    iterations: Option<u64>,
    max_qubits: Option<usize>,
    pipeline: &Pipeline,
) -> Result<Compiled> {
    let marked = spec.distinct_marks()?;
    ensure!(
        !marked.is_empty() || iterations.is_some(),
        "nothing is marked, so the search would find nothing"
    );
    let oracle = |width| grover::phase_oracle(spec.size, &marked, width, metric(pipeline));
    amplified_search(spec.size, marked.len(), iterations, max_qubits, pipeline, oracle)
}

/// With `iterations` left out, the circuit takes those that bring success to its first peak.
fn amplified_search(
    size: usize,
    marked: usize,
    iterations: Option<u64>,
    max_qubits: Option<usize>,
    pipeline: &Pipeline,
    oracle: impl Fn(usize) -> Result<BlockRef>,
) -> Result<Compiled> {
    let initial = marked as f64 / size as f64;
    let rounds = iterations.unwrap_or_else(|| peak_rounds(initial));
    let build = |width: usize| {
        let program = grover::circuit(size, &oracle(width)?, rounds);
        let qubits = program.qubits() as usize;
        ensure!(qubits <= width, "the search takes {qubits} qubits, past the limit of {width}");
        Ok(vec![(program, ())])
    };
    let (compiled, ()) = cheapest(max_qubits, pipeline, build, |gates, ()| gates as f64)?;
    // Past this, rounding in the angle of one iteration adds up to a visible error.
    let success_probability =
        (rounds as f64 * initial.sqrt() < 1e9).then(|| success_after(initial, rounds));
    Ok(Compiled { iterations: Some(rounds), success_probability, ..compiled })
}
