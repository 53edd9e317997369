//! The `embed` and `decode` commands.

use std::path::PathBuf;

use super::{ModelArgs, Output, Report, Session, report_sample, rounded};
use crate::anneal::bqm::{BqmFormat, SampleSet};
use crate::anneal::embed::{self, EmbedOptions, Embedding, WorkingGraph};
use crate::support::error::Result;
use crate::support::files;

#[derive(clap::Args)]
pub(in crate::cli) struct EmbedArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// pegasus:M, zephyr:M, or a JSON file of a solver's properties
    #[arg(long, default_value = "pegasus:16", value_name = "NAME|FILE")]
    topology: String,
    /// Qubits to avoid
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    dead_qubits: Vec<usize>,
    /// Use these chains, such as minorminer's, in place of a clique embedding
    #[arg(long, value_name = "FILE")]
    embedding: Option<PathBuf>,
    /// In the units of the model's Ising form [default: by torque compensation]
    #[arg(long, value_name = "J", allow_negative_numbers = true)]
    chain_strength: Option<f64>,
    /// Let couplings use the annealer's extended range, down to -2
    #[arg(long)]
    extended_j: bool,
    /// The least difference between scaled biases that the annealer resolves
    #[arg(long, default_value_t = EmbedOptions::default().precision, value_name = "J")]
    precision: f64,
    /// Write the Ising model over qubit indices; its JSON also holds the embedding
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the embedding alone
    #[arg(long, value_name = "FILE")]
    save_embedding: Option<PathBuf>,
}

impl EmbedArgs {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        files::check_outputs(
            &[&self.output, &self.save_embedding],
            &[&self.model.bqm, self.topology.as_ref()],
        )?;
        let model = self.model.load()?;
        let graph = WorkingGraph::load(&self.topology, &self.dead_qubits)?;
        let options = EmbedOptions {
            embedding: self.embedding.as_deref().map(Embedding::read).transpose()?,
            chain_strength: self.chain_strength,
            extended_j: self.extended_j,
            precision: self.precision,
            seed: session.seed,
        };
        let embedded = embed::embed(&model, &graph, &options)?;
        session.warn_all(&embedded.warnings);
        session.catch_interrupts();
        if let Some(path) = &self.output {
            embedded.model.write(
                path,
                BqmFormat::of_path(path, BqmFormat::IsingJson, &mut Default::default())?,
            )?;
        }
        if let Some(path) = &self.save_embedding {
            embedded.save_embedding(path)?;
        }
        let (qubits, couplers) = (embedded.working_qubits, embedded.working_couplers);
        let mut report = Report::default();
        report
            .row(
                "topology",
                format!("{}, {qubits} qubits and {couplers} couplers", embedded.topology),
            )
            .row("variables", model.variables())
            .row("physical qubits", embedded.physical_qubits)
            .row("longest chain", embedded.longest_chain)
            .row("chain strength", rounded(embedded.chain_strength))
            .row("every bias multiplied by", rounded(embedded.scale));
        Output::new(report, &embedded)
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct DecodeArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// A dimod SampleSet as JSON, over the model's variables or over qubits
    sampleset: PathBuf,
    /// For samples over qubits: any JSON that `embed` wrote, or Ocean's {label: [qubits]}
    #[arg(long, value_name = "FILE")]
    embedding: Option<PathBuf>,
    /// Take each sample down to a local minimum, which for a selection has k features
    #[arg(long)]
    polish: bool,
    /// Write the samples over the model's variables as a dimod SampleSet
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl DecodeArgs {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        files::check_outputs(&[&self.output], &[&self.model.bqm, &self.sampleset])?;
        let (model, answers) = (self.model.load()?, SampleSet::read(&self.sampleset)?);
        let embedding = self.embedding.as_deref().map(Embedding::read).transpose()?;
        let decoded = embed::decode(&model, &answers, embedding.as_ref(), self.polish)?;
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
        let polished = if decoded.polished { " (after classical polishing)" } else { "" };
        report.row("energy", format!("{}{polished}", rounded(decoded.energy)));
        report.row("reads with this sample", format!("{} of {}", decoded.hits, decoded.reads));
        if let Some(feasible) = decoded.feasible_reads {
            report.row("reads with k features", feasible);
        }
        report.row("broken chains", format!("{:.2}%", 100.0 * decoded.chain_break_fraction));
        Output::new(report, &decoded)
    }
}
