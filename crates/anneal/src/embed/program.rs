//! Makes of a model what an annealer is programmed with.

use std::path::Path;

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::files;
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parameter};
use serde::Serialize;

use super::chains::{Chains, longest};
use super::embedding::{self, Embedding};
use super::graph::WorkingGraph;
use super::options::EmbedOptions;
use super::placement;
use super::rehearsal::{NoisyAnnealer, Rehearsal};
use super::tune::{ChainSettings, tune};
use super::wiring::{QubitModel, Wiring};
use crate::model::{Bqm, Label, Notes, Vartype};

/// Serialized, this is the embedding file, and also the `info` of the embedded model.
#[derive(Clone, Debug, Serialize)]
pub struct Embedded {
    format: &'static str,
    version: u64,
    pub topology: String,
    pub working_qubits: usize,
    pub working_couplers: usize,
    pub copies: usize,
    /// Of all copies.
    pub physical_qubits: usize,
    pub longest_chain: usize,
    /// Before scaling.
    pub chain_strength: f64,
    pub spread: Vartype,
    /// The P that stands in for a selection's own penalty.
    pub softened_penalty: Option<f64>,
    /// With unbroken chains, each copy adds this times the model's energy. Under a softened
    /// penalty that holds for the states with k features.
    pub scale: f64,
    /// The embedded model's. It ties a file to one run of `embed`, so reusable chains have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<f64>,
    pub rehearsal: Option<Rehearsal>,
    #[serde(flatten)]
    pub embedding: Embedding,
    /// An Ising model over qubit indices.
    #[serde(skip)]
    pub model: Bqm,
    #[serde(skip)]
    pub warnings: Warnings,
}

impl Embedded {
    pub fn save_embedding(&self, path: &Path) -> Result<()> {
        files::write_with(path, |file| {
            serde_json::to_writer(&mut *file, &Self { offset: None, ..self.clone() })?;
            writeln!(file)
        })
    }
}

pub fn embed(
    model: &Bqm,
    graph: &WorkingGraph,
    options: &EmbedOptions,
    progress: &dyn Progress,
) -> Result<Embedded> {
    ensure!(model.variables() > 0, "the model has no variables");
    ensure!(
        options.chain_strength.is_none_or(|strength| strength > 0.0 && strength <= 1e100),
        message!(parameter("chain_strength"), " must be a positive number")
    );
    ensure!(
        (0.0..=1.0).contains(&options.precision),
        message!(parameter("precision"), " must be between 0 and 1")
    );
    ensure!(
        !options.keep_penalty || model.cardinality().is_some(),
        message!(
            parameter("keep_penalty"),
            " is for a selection, and this model has no ",
            parameter("k")
        )
    );
    let copies = lay_out(model, graph, options, progress)?;
    let wirings: Vec<Wiring> =
        copies.iter().map(|chains| Wiring::new(model, chains, graph)).collect::<Result<_>>()?;
    let j_range = if options.extended_j { graph.extended_j_range } else { graph.j_range };
    let (settings, ising, rehearsal) = if options.rehearse {
        let annealer =
            NoisyAnnealer { model, wiring: &wirings[0], graph, j_range, noise: options.precision };
        let (settings, ising, rehearsal) = tune(&annealer, options, progress)?;
        (settings, ising, Some(rehearsal))
    } else {
        let ising = model.to_vartype(Vartype::Spin);
        (ChainSettings::unrehearsed(&ising, options), ising, None)
    };
    let mut whole = QubitModel::default();
    wirings
        .iter()
        .for_each(|it| whole.append(it.spread(&ising, settings.form, settings.chain_strength)));
    let qubits: Vec<usize> = wirings.iter().flat_map(|it| &it.qubits).copied().collect();
    let scale = whole.scale_into(&qubits, graph, j_range);
    let mut warnings: Warnings = rehearsal.iter().filter_map(Rehearsal::warning).collect();
    if settings.softening.is_none() {
        warnings.extend(precision_warning(&ising, scale, options.precision));
    }
    let (working_qubits, working_couplers) = graph.size();
    let labels: Vec<Label> = qubits.into_iter().map(Label::from).collect();
    let embedded = Embedded {
        format: embedding::FORMAT,
        version: embedding::VERSION,
        topology: graph.lattice.to_string(),
        working_qubits,
        working_couplers,
        copies: copies.len(),
        physical_qubits: labels.len(),
        longest_chain: copies.iter().map(longest).max().unwrap_or(0),
        chain_strength: settings.chain_strength,
        spread: settings.form,
        softened_penalty: settings.softening.map(|(penalty, _)| penalty),
        scale,
        offset: Some(whole.offset),
        rehearsal,
        embedding: Embedding::new(model, &copies),
        model: Bqm::new(labels, Vartype::Spin, whole.fields, whole.couplings, whole.offset)?,
        warnings,
    };
    let notes = Notes::of(&embedded);
    Ok(Embedded { model: embedded.model.with_notes(notes), ..embedded })
}

/// The chains of each copy.
fn lay_out(
    model: &Bqm,
    graph: &WorkingGraph,
    options: &EmbedOptions,
    progress: &dyn Progress,
) -> Result<Vec<Chains>> {
    let first = match &options.embedding {
        Some(given) => given.copies(model)?.swap_remove(0),
        None => placement::find(model, graph, options.seed, progress)?,
    };
    embedding::check_chains(model, &first, graph)?;
    placement::copies(model, graph, first, options.copies, options.seed, progress)
}

/// Under a penalty, what tells good states from bad is how the biases differ, not their size.
fn precision_warning(ising: &Bqm, scale: f64, precision: f64) -> Option<Message> {
    let couplings = ising.quadratic().iter().map(|term| term.2).collect();
    let faults =
        [("couplings", couplings), ("fields", ising.linear().to_vec())].map(|(name, biases)| {
            let mut values: Vec<f64> = biases.iter().map(|bias| bias * scale).collect();
            let lost =
                values.iter().filter(|value| (1e-12..precision).contains(&value.abs())).count();
            values.sort_by(f64::total_cmp);
            values.dedup_by(|a, b| *a - *b < 1e-12);
            let spread = values.get(values.len() * 3 / 4)? - values[values.len() / 4];
            if values.len() > 1 && spread < precision {
                Some(format!("the middle half of the {name} differ by only {spread:.1e}"))
            } else {
                (10 * lost > biases.len())
                    .then(|| format!("{lost} of {} {name} are smaller", biases.len()))
            }
        });
    let faults: Vec<String> = faults.into_iter().flatten().collect();
    (!faults.is_empty()).then(|| {
        message!(
            format!(
                "after scaling, differences fall below the annealer's assumed precision of \
             {precision}: {}; take many reads and use `decode ",
                faults.join(", and ")
            ),
            parameter("polish"),
            "`"
        )
    })
}
