//! Lookups, Gibbs samplers and Grover searches, from their specs.

use std::collections::BTreeSet;

use qgibbs_circuit::ir::{BlockRef, Builder, Program, Role};
use qgibbs_compile::export::Pipeline;
use qgibbs_learn::game::payoff::Query;
use qgibbs_support::error::{Result, bail, ensure};
use qgibbs_support::{message, parameter, random};

use super::choose::{Construction, cheapest};
use super::compiled::Compiled;
use super::numbers::{Ordered, check_table};
use super::spec::{GibbsSpec, LookupSpec, Marks};
use super::{oracle, rounding};
use crate::jobs::metric::metric;
use crate::quantum::amplify::{peak_rounds, success_after};
use crate::quantum::blocks::lookup::{self, Method, Table};
use crate::quantum::blocks::{address_bits, declare_like};
use crate::quantum::gibbs::{self, Settings};
use crate::quantum::grover;
use crate::quantum::search::Schedule;

const LARGEST_SEARCH: usize = 1 << 62;
const COUNTED: &str = "the iterations and the success probability come from a classical count of the answers; the schedule needs none";
const UNCOUNTED: &str =
    "the oracle is too large to count its answers, so this is the longest circuit of the schedule";

/// How a circuit is built. The command line, Rust and Python each fill this in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BuildOptions {
    /// Its qubit limit holds for every kind of circuit.
    pub(crate) settings: Settings,
    pub(crate) method: Method,
    pub(crate) controlled: bool,
    pub(crate) coherent: bool,
    /// By default, those that bring success to its first peak.
    pub(crate) iterations: Option<u64>,
}

impl BuildOptions {
    /// Refuses an option that is set, and is for another kind of circuit.
    pub(crate) fn check_for(&self, kind: &str) -> Result<()> {
        let usual = Settings::default();
        let options = [
            ("method", self.method != Method::Auto, "lookup"),
            ("controlled", self.controlled, "lookup"),
            ("sampler", self.settings.sampler != usual.sampler, "gibbs"),
            ("tolerance", self.settings.tolerance != usual.tolerance, "gibbs"),
            ("coherent", self.coherent, "gibbs"),
            ("iterations", self.iterations.is_some(), "grover"),
        ];
        for (name, is_set, owner) in options {
            ensure!(
                !is_set || owner == kind,
                message!(parameter(name), " is only for a {owner} circuit")
            );
        }
        Ok(())
    }
}

pub(crate) fn lookup(
    spec: &LookupSpec,
    options: &BuildOptions,
    pipeline: &Pipeline,
) -> Result<Compiled> {
    options.check_for("lookup")?;
    let table = &Table::new(&spec.words()?, spec.bits).with_control(options.controlled);
    let methods = options.method.constructions();
    let construction = |&method: &Method| -> Construction {
        Box::new(move |width| {
            let block = lookup::cheapest(table, method, width, metric(pipeline))?;
            let mut builder = Builder::default();
            let qubits = declare_like(&mut builder, &block);
            builder.call(&block, &[&qubits]);
            Ok((Program::new(builder.finish("main", Role::Plain), Vec::new()), 1.0))
        })
    };
    let constructions: Vec<Construction> = methods.iter().map(construction).collect();
    let (compiled, _, chosen) = cheapest(&constructions, options.settings.max_qubits, pipeline)?;
    Ok(Compiled { method: Some(methods[chosen]), ..compiled })
}

pub(crate) fn gibbs(
    spec: &GibbsSpec,
    options: &BuildOptions,
    pipeline: &Pipeline,
) -> Result<Compiled> {
    let settings = options.settings;
    options.check_for("gibbs")?;
    settings.check()?;
    let scores = rounding::whole_scores(spec, settings.tolerance)?;
    let query = Query { strategy: &scores.strategy, step: scores.step, bonus: 0 };
    let build = |width| {
        let tolerance = settings.tolerance - scores.error;
        let narrowed =
            Settings { max_qubits: Some(width), tolerance, metric: metric(pipeline), ..settings };
        let built = gibbs::standalone(scores.payoff.clone(), &query, &narrowed, options.coherent)?;
        narrowed.check_width(&built.0).map(|()| built)
    };
    let mut pipeline = pipeline.clone();
    pipeline.optimize.level *= u8::from(settings.optimize);
    let (compiled, success, _) = cheapest(&[Box::new(build)], settings.max_qubits, &pipeline)?;
    let sampler = settings.sampler;
    Ok(Compiled {
        sampler: Some(sampler),
        note: sampler.caveat(),
        success_probability: Some(success),
        ..compiled
    })
}

pub(crate) fn grover(
    marks: &Marks,
    options: &BuildOptions,
    pipeline: &Pipeline,
) -> Result<Compiled> {
    options.check_for("grover")?;
    if let Marks::Listed { size, .. } | Marks::Oracle { size, .. } = marks {
        ensure!((1..=LARGEST_SEARCH).contains(size), "`size` must be from 1 to 2^62, not {size}");
    }
    match marks {
        Marks::Listed { size, marked } => {
            if let Some(at) = marked.iter().position(|item| item >= size) {
                bail!("marked[{at}] is {}, and the items run from 0 to {}", marked[at], size - 1);
            }
            check_table(marked.len(), address_bits(*size))?;
            let marked = Vec::from_iter(BTreeSet::from_iter(marked.iter().copied()));
            let oracle = |width| grover::phase_oracle(*size, &marked, width, metric(pipeline));
            amplified(*size, Some(marked.len()), options, pipeline, oracle)
        }
        Marks::Oracle { size, circuit } => {
            let block = oracle::block(circuit, *size)?;
            scheduled(*size, oracle::count_marks(&block, *size)?, options, pipeline, |_| {
                Ok(block.clone())
            })
        }
        Marks::AtLeast { values, threshold } => {
            let ordered = Ordered::new(values)?;
            let (table, bound) =
                (Table::new(&ordered.words, ordered.bits), ordered.bound(threshold));
            let answers = ordered.words.iter().filter(|&&word| u128::from(word) >= bound).count();
            scheduled(values.len(), Some(answers), options, pipeline, |width| {
                let lookup = lookup::cheapest(&table, Method::Auto, width, metric(pipeline))?;
                Ok(grover::threshold_oracle(&lookup, values.len(), ordered.bits, bound))
            })
        }
    }
}

/// [`amplified`] for a spec that does not say how many answers there are. Unless the iterations are
/// given, it comes with the randomized schedule that finds an answer without knowing that.
fn scheduled(
    size: usize,
    answers: Option<usize>,
    options: &BuildOptions,
    pipeline: &Pipeline,
    oracle: impl Fn(usize) -> Result<BlockRef>,
) -> Result<Compiled> {
    if options.iterations.is_some() {
        return amplified(size, answers, options, pipeline, oracle);
    }
    let schedule = Schedule::new(size).rounds(&mut random::stream(pipeline.seed, 0));
    let iterations = schedule.iter().copied().max().filter(|_| answers.is_none());
    let compiled =
        amplified(size, answers, &BuildOptions { iterations, ..*options }, pipeline, oracle)?;
    Ok(Compiled {
        schedule,
        note: Some(if answers.is_some() { COUNTED } else { UNCOUNTED }),
        ..compiled
    })
}

/// `oracle` gives the block that negates the `answers` under a qubit limit.
pub(super) fn amplified(
    size: usize,
    answers: Option<usize>,
    options: &BuildOptions,
    pipeline: &Pipeline,
    oracle: impl Fn(usize) -> Result<BlockRef>,
) -> Result<Compiled> {
    let initial = answers.map(|answers| answers as f64 / size as f64);
    let Some(rounds) = options.iterations.or(initial.filter(|&share| share > 0.0).map(peak_rounds))
    else {
        bail!("nothing is marked, so the search would find nothing");
    };
    let build =
        |width: usize| Ok((grover::fitting_circuit(size, &oracle(width)?, rounds, width)?, 1.0));
    let (compiled, ..) = cheapest(&[Box::new(build)], options.settings.max_qubits, pipeline)?;
    // Past this, rounding in the angle of one iteration adds up to a visible error.
    let initial = initial.filter(|initial| rounds as f64 * initial.sqrt() < 1e9);
    let success_probability = initial.map(|initial| success_after(initial, rounds));
    Ok(Compiled { iterations: Some(rounds), success_probability, ..compiled })
}
