//! The `embed` and `decode` commands.

use std::path::PathBuf;

use qgibbs_anneal::bqm::{Bqm, BqmFormat, SampleSet, Vartype};
use qgibbs_anneal::embed::{
    self, Copies, EmbedOptions, Embedded, Embedding, Mending, Rehearsal, WorkingGraph,
};
use qgibbs_support::error::Result;
use qgibbs_support::files;

use super::{
    ModelArgs, Output, Report, Session, model_output, report_sample, rounded, warn_unless_json,
};
use crate::cli::spelling::named;

/// A model that may choose k of its variables.
#[derive(clap::Args)]
#[group(skip)]
struct SelectionArgs {
    #[command(flatten)]
    file: ModelArgs,
    /// How many variables a selection sets [default: what the file says; a .bqm file cannot]
    #[arg(short, long, value_name = "K")]
    k: Option<usize>,
}

impl SelectionArgs {
    fn load(&self) -> Result<Bqm> {
        self.k.into_iter().try_fold(self.file.load()?, Bqm::with_cardinality)
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct EmbedArgs {
    #[command(flatten)]
    model: SelectionArgs,
    /// pegasus:M, zephyr:M, or a JSON file of a solver's properties
    #[arg(long, default_value = "pegasus:16", value_name = "NAME|FILE")]
    topology: String,
    /// Qubits to avoid
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    dead_qubits: Vec<usize>,
    /// Use these chains, such as minorminer's, in place of searching for some
    #[arg(long, value_name = "FILE")]
    embedding: Option<PathBuf>,
    /// Copies of the model side by side, each of which gives a read; `max` fills the chip
    #[arg(long, default_value = "1", default_missing_value = "max", num_args = 0..=1, value_name = "N|max")]
    copies: Copies,
    /// In the units of the model's Ising form [default: by rehearsal]
    #[arg(long, value_name = "J", allow_negative_numbers = true)]
    chain_strength: Option<f64>,
    /// The form whose linear biases are shared evenly along each chain [default: by rehearsal]
    #[arg(long, value_name = "FORM", value_parser = named::<Vartype>())]
    spread: Option<Vartype>,
    /// Keep a selection's own penalty, and with it the energy of every state
    #[arg(long)]
    keep_penalty: bool,
    /// Simulate nothing: keep the penalty, spread the spins and use torque compensation
    #[arg(long)]
    no_rehearsal: bool,
    /// Let couplings use the annealer's extended range, down to -2
    #[arg(long)]
    extended_j: bool,
    /// The noise that the annealer is taken to add to each scaled bias
    #[arg(long, default_value_t = EmbedOptions::default().precision, value_name = "J")]
    precision: f64,
    /// Write the Ising model over qubit indices; its JSON also holds the embedding
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form of that file [default: by its ending, with .json for ising-json]
    #[arg(long, requires = "output", value_parser = named::<BqmFormat>())]
    format: Option<BqmFormat>,
    /// Write the embedding alone
    #[arg(long, value_name = "FILE")]
    save_embedding: Option<PathBuf>,
}

impl EmbedArgs {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        files::check_outputs(
            &[&self.output, &self.save_embedding],
            self.embedding.iter().chain([&self.model.file.bqm, &PathBuf::from(&self.topology)]),
        )?;
        let output = model_output(&self.output, self.format, BqmFormat::IsingJson, session)?;
        files::check_not_a_table(&[&self.save_embedding])?;
        warn_unless_json(&self.save_embedding, session);
        let model = self.model.load()?;
        let graph = WorkingGraph::load(&self.topology, &self.dead_qubits)?;
        let options = EmbedOptions {
            embedding: self.embedding.as_deref().map(Embedding::read).transpose()?,
            copies: self.copies,
            rehearse: !self.no_rehearsal,
            chain_strength: self.chain_strength,
            spread: self.spread,
            keep_penalty: self.keep_penalty,
            extended_j: self.extended_j,
            precision: self.precision,
            seed: session.seed,
        };
        session.catch_interrupts();
        let embedded = embed::embed(&model, &graph, &options, session)?;
        session.warn_all(&embedded.warnings);
        if let Some((path, format)) = output {
            embedded.model.write(path, format)?;
        }
        if let Some(path) = &self.save_embedding {
            embedded.save_embedding(path)?;
        }
        let mut report = embedding_report(&model, &embedded);
        if let Some(rehearsal) = &embedded.rehearsal {
            add_rehearsal(&mut report, rehearsal, model.cardinality());
        }
        report.line("\nThe biases are already in range: submit them with auto_scale=False.");
        Output::new(report, &embedded)
    }
}

fn embedding_report(model: &Bqm, embedded: &Embedded) -> Report {
    let Embedded { topology, working_qubits, working_couplers, .. } = embedded;
    let mut report = Report::default();
    report
        .row(
            "topology",
            format!("{topology}, {working_qubits} qubits and {working_couplers} couplers"),
        )
        .row("variables", model.variables())
        .row("copies", embedded.copies)
        .row("physical qubits", embedded.physical_qubits)
        .row("longest chain", embedded.longest_chain)
        .row("chain strength", rounded(embedded.chain_strength))
        .row("biases spread as", embedded.spread);
    if let Some(penalty) = embedded.softened_penalty {
        report.row("softened penalty", rounded(penalty));
    }
    report.row("every bias multiplied by", rounded(embedded.scale));
    report
}

fn add_rehearsal(report: &mut Report, rehearsal: &Rehearsal, k: Option<usize>) {
    let Rehearsal { reads, noise, .. } = rehearsal;
    report.line(format!(
        "\nRehearsal: {reads} simulated reads, with noise of {noise} on every bias and no polish"
    ));
    report.row("broken chains", format!("{:.1}%", 100.0 * rehearsal.chain_break_fraction));
    if let Some(k) = k {
        report.row(
            format!("reads with {k} features"),
            format!("{:.0}%", 100.0 * rehearsal.feasible_share),
        );
    }
    report.row("energy of a guess", format!("{:.4}", rehearsal.guess));
    for (name, energy) in [("median read", rehearsal.median), ("best read", rehearsal.best)] {
        if let Some(energy) = energy {
            let gain = 100.0 * rehearsal.gain(energy);
            report.row(name, format!("{energy:.4}, {gain:.0}% of the way to the best known"));
        }
    }
    report.row("best known", format!("{:.4}", rehearsal.best_known));
}

#[derive(clap::Args)]
pub(in crate::cli) struct DecodeArgs {
    #[command(flatten)]
    model: SelectionArgs,
    /// A dimod SampleSet as JSON, over the model's variables or over qubits
    sampleset: PathBuf,
    /// For samples over qubits: any JSON that `embed` wrote, or Ocean's {label: [qubits]}
    #[arg(long, value_name = "FILE")]
    embedding: Option<PathBuf>,
    /// Bring each sample of a selection to k features, by the cheapest flips
    #[arg(long)]
    repair: bool,
    /// Take each sample down to a local minimum, which for a selection has k features
    #[arg(long)]
    polish: bool,
    /// Write the samples over the model's variables as a dimod SampleSet
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl DecodeArgs {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        files::check_outputs(
            &[&self.output],
            self.embedding.iter().chain([&self.model.file.bqm, &self.sampleset]),
        )?;
        files::check_not_a_table(&[&self.output])?;
        warn_unless_json(&self.output, session);
        let (model, answers) = (self.model.load()?, SampleSet::read(&self.sampleset)?);
        let embedding = self.embedding.as_deref().map(Embedding::read).transpose()?;
        let mending = match (self.polish, self.repair) {
            (true, _) => Mending::Polish,
            (false, true) => Mending::Repair,
            (false, false) => Mending::None,
        };
        let decoded = embed::decode(&model, &answers, embedding.as_ref(), mending)?;
        session.warn_all(&decoded.warnings);
        if let Some(path) = &self.output {
            session.catch_interrupts();
            decoded.samples.write(path, true)?;
        }
        let mut report = Report::default();
        match &decoded.features {
            Some(features) => drop(report.row("features", features.join(", "))),
            None => report_sample(&mut report, &decoded.sample),
        }
        let polished = if decoded.polished {
            " (after classical polishing)"
        } else if decoded.repaired {
            " (after classical repair)"
        } else {
            ""
        };
        report.row("energy", format!("{}{polished}", rounded(decoded.energy)));
        report.row("reads with this sample", format!("{} of {}", decoded.hits, decoded.reads));
        if let Some(feasible) = decoded.feasible_reads {
            report.row("reads with k features", feasible);
        }
        report.row("broken chains", format!("{:.2}%", 100.0 * decoded.chain_break_fraction));
        Output::new(report, &decoded)
    }
}
