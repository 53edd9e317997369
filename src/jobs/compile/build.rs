//! Lookups and Gibbs samplers, from their specs.

use qgibbs_circuit::ir::{Builder, Program, Role};
use qgibbs_compile::export::Pipeline;
use qgibbs_learn::game::payoff::Query;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter};

use super::choose::{ALIKE, Construction, UNLIKE, cheapest};
use super::compiled::Compiled;
use super::rounding;
use super::spec::{GibbsSpec, LookupSpec};
use crate::jobs::metric::metric;
use crate::quantum::blocks::declare_like;
use crate::quantum::blocks::lookup::{self, Method, Table};
use crate::quantum::gibbs::{self, Settings};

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
    let (compiled, _, chosen) =
        cheapest(&constructions, ALIKE, options.settings.max_qubits, pipeline)?;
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
    let (compiled, success, _) =
        cheapest(&[Box::new(build)], UNLIKE, settings.max_qubits, &pipeline)?;
    let sampler = settings.sampler;
    Ok(Compiled {
        sampler: Some(sampler),
        note: sampler.caveat(),
        success_probability: Some(success),
        ..compiled
    })
}
