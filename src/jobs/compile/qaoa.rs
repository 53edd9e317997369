//! A binary quadratic model as a QAOA circuit.

use qgibbs_anneal::bqm::{Bqm, keys_of};
use qgibbs_compile::export::Pipeline;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::{message, parameter};

use super::choose::price;
use super::compiled::{Compiled, Qaoa};
use crate::quantum::qaoa::{self, Ansatz};

const MOST_LAYERS: usize = 16;
const MOST_VARIABLES: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct QaoaOptions {
    pub(crate) layers: usize,
    /// How many variables every sample has set.
    pub(crate) ones: Option<usize>,
    /// Whether the angles stay parameters. The tuned ones are still reported, as a start.
    pub(crate) open_angles: bool,
}

pub(crate) fn qaoa(
    model: &Bqm,
    QaoaOptions { layers, ones, open_angles }: QaoaOptions,
    pipeline: &Pipeline,
    progress: &dyn Progress,
) -> Result<Compiled> {
    let n = model.variables();
    ensure!(n > 0, "the model has no variables");
    ensure!(
        (1..=MOST_LAYERS).contains(&layers),
        message!(parameter("layers"), " must be from 1 to {MOST_LAYERS}, not {layers}")
    );
    ensure!(
        ones.is_none_or(|ones| (1..=n).contains(&ones)),
        message!(parameter("k"), " must be from 1 to the model's {n} variables")
    );
    if n > MOST_VARIABLES {
        return Err(Error::limit(format!(
            "the model has {n} variables, past QAOA's limit of {MOST_VARIABLES}"
        )));
    }
    let ansatz = Ansatz::new(model, ones)?;
    let outcome = qaoa::tune(&ansatz, model, layers, progress)?;
    let circuit = |swap_network| match open_angles {
        true => ansatz.open_circuit(layers as u32, swap_network),
        false => ansatz.circuit(&outcome.angles, swap_network),
    };
    let (mut compiled, mut swap_network) =
        (Compiled::new(&circuit(false), pipeline)?, ansatz.always_swaps());
    if !swap_network && pipeline.device.as_ref().is_some_and(|device| !device.is_all_to_all()) {
        let swapped = Compiled::new(&circuit(true), pipeline)?;
        if price(&swapped.cost, pipeline) < price(&compiled.cost, pipeline) {
            (compiled, swap_network) = (swapped, true);
        }
    }
    if outcome.optimum_probability < outcome.guessing_probability.map(|chance| 0.99 * chance) {
        let advice = message!(
            "the circuit finds the optimum less often than guessing does; add ",
            parameter("layers")
        );
        compiled.circuit.warnings.push(advice);
    }
    let parameters = compiled.circuit.program.parameters.to_vec();
    Ok(Compiled {
        qaoa: Some(Qaoa { outcome, variables: keys_of(model.labels()), swap_network, parameters }),
        ..compiled
    })
}
