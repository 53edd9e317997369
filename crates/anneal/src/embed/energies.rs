//! Whether samples are a model's own, by the energies that their sampler recorded.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parameter};

use super::chains::{Chains, vote};
use super::embedding::Embedding;
use crate::bqm::{Sample, SampleSet};
use crate::model::Bqm;

/// Some samplers add in single precision, which misses by this share of the terms' sizes.
const ROUNDING: f64 = 1e-6;
/// Another model shows in the first few samples.
const SAMPLES_CHECKED: usize = 64;

/// Refuses `answers` whose energies are another model's. `copies` are places in them.
pub(super) fn check(
    model: &Bqm,
    answers: &SampleSet,
    copies: &[Chains],
    embedding: Option<&Embedding>,
) -> Result<()> {
    // dimod wants an energy even for states that were written by hand, and those get zeros.
    if answers.samples.iter().all(|answer| answer.energy == 0.0) {
        return Ok(());
    }
    let k = model.cardinality();
    // A COO file has no offset, nor do `sample_ising` and `sample_qubo` take one.
    let (scale, offsets, is_softened) = match embedding.map(|it| it.scaling) {
        None => (1.0, [model.offset(), model.to_vartype(answers.vartype).offset()], false),
        Some(Some(it)) => (it.scale, [it.offset; 2], it.softened_penalty.is_some()),
        Some(None) => return Ok(()),
    };
    // A softened penalty or a constraint changes the energies of other sizes than k.
    let comparable = |needs_k: bool| {
        let has_k = |state: &[bool]| Some(state.iter().filter(|&&set| set).count()) == k;
        let states = |answer: &Sample| {
            let votes = copies.iter().map(|chains| vote(chains, &answer.state));
            votes
                .map(|(state, broken)| {
                    (broken == 0.0 && (!needs_k || has_k(&state))).then_some(state)
                })
                .collect::<Option<Vec<_>>>()
        };
        let feasible = answers.samples.iter().filter(|answer| answer.is_feasible != Some(false));
        let found = feasible.filter_map(|answer| Some((answer.energy, states(answer)?)));
        found.take(SAMPLES_CHECKED).collect::<Vec<_>>()
    };
    let mut checked = comparable(k.is_some() || is_softened);
    if checked.is_empty() && !is_softened {
        checked = comparable(false);
    }
    for (recorded, states) in checked {
        let total = |of: fn(&Bqm, &[bool]) -> f64| {
            scale * states.iter().map(|it| of(model, it)).sum::<f64>()
        };
        let (energy, magnitude) = (total(Bqm::energy), total(Bqm::magnitude));
        let allowed = ROUNDING * (magnitude + offsets[1].abs());
        if ![0.0, offsets[0], offsets[1]].iter().any(|it| (recorded + it - energy).abs() <= allowed)
        {
            let advice = match embedding {
                None => message!("decode them with the model that was sampled"),
                Some(_) => message!(
                    "give the model that was embedded, and as ",
                    parameter("embedding"),
                    " what `embed` made of it for these samples"
                ),
            };
            return Err(Error::input(format!(
                "the samples' energies are not this model's: one is recorded as {recorded:.6}, and \
                 the model gives it {energy:.6}"
            ))
            .with_help(advice));
        }
    }
    Ok(())
}
