//! The `anneal` command.

use std::path::PathBuf;

use qgibbs_anneal::samplers::{self, AnnealOptions, AnnealSchedule, Annealed, SamplerName};
use qgibbs_support::error::Result;
use qgibbs_support::files;

use super::{ModelArgs, Output, Report, Session, report_sample, rounded, warn_unless_json};
use crate::cli::spelling::named;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[arg(long, default_value_t, value_parser = named::<SamplerName>())]
    sampler: SamplerName,
    /// Samples to take [default: hybrid 1, sa 64, tabu 8, sqa 16, adiabatic 1000, exact 1]
    #[arg(long, value_name = "N")]
    reads: Option<usize>,
    /// Passes over the variables in one read [default: hybrid by size, sa 1000, tabu 100, sqa 300]
    #[arg(long, value_name = "N")]
    sweeps: Option<usize>,
    /// First and last inverse temperature of sa and hybrid [default: from the model]
    #[arg(long, value_name = "HOT,COLD", value_parser = parse_pair)]
    beta_range: Option<(f64, f64)>,
    /// Points TIME:S of H = s·H_I + (1−s)·H_F for sqa and adiabatic [default: 0:1,1:0]
    #[arg(long, value_name = "POINTS")]
    schedule: Option<AnnealSchedule>,
    /// Length of the adiabatic evolution, in ħ over the largest Ising bias [default: 20]
    #[arg(long, value_name = "T")]
    time: Option<f64>,
    /// Write the samples as a dimod SampleSet
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write plain values in the SampleSet, not 32 to a word
    #[arg(long, requires = "output")]
    unpacked: bool,
}

fn parse_pair(text: &str) -> Result<(f64, f64), &'static str> {
    let numbers =
        text.split_once(',').and_then(|(a, b)| a.trim().parse().ok().zip(b.trim().parse().ok()));
    numbers.ok_or("give two numbers with a comma between them")
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        files::check_outputs(&[&self.output], [&self.model.bqm])?;
        files::check_not_a_table(&[&self.output])?;
        warn_unless_json(&self.output, session);
        let model = self.model.load()?;
        let options = AnnealOptions {
            sampler: self.sampler,
            reads: self.reads,
            sweeps: self.sweeps,
            beta_range: self.beta_range,
            schedule: self.schedule,
            time: self.time,
            seed: session.seed,
        };
        session.catch_interrupts();
        let annealed = samplers::sample(&model, &options, session)?;
        if let Some(path) = &self.output {
            annealed.samples.write(path, !self.unpacked)?;
        }
        Output::new(report(&annealed), &annealed)
    }
}

fn report(annealed: &Annealed) -> Report {
    let mut report = Report::default();
    let standing = if annealed.proven_optimal { "the lowest there is" } else { "the lowest found" };
    report.row("energy", format!("{} ({standing})", rounded(annealed.energy)));
    report_sample(&mut report, &annealed.sample);
    report.row("reads at that energy", format!("{} of {}", annealed.hits, annealed.reads));
    if let Some(rounds) = &annealed.rounds {
        let wins = format!(
            "{}; improved by tabu {}, annealing {}, subproblems {}",
            rounds.rounds, rounds.tabu_wins, rounds.annealing_wins, rounds.subproblem_wins
        );
        report.row("rounds", wins);
        report.line(format!("No QPU was used: {} stands in for it.", rounds.qpu_stand_in));
    }
    if let Some(evolution) = &annealed.evolution {
        let chance =
            format!("{:.6} after time {}", evolution.ground_state_probability, evolution.time);
        report
            .row("ground-state probability", chance)
            .row("ground states", evolution.ground_states);
        let gap = evolution.least_gap.zip(evolution.least_gap_at);
        let gap = gap.map(|(gap, s)| format!("{gap:.6} at s = {s:.4}"));
        report.row("least gap", gap.as_deref().unwrap_or("not computed for so many ground states"));
        report.row(
            "unit of energy",
            format!("{} (the largest Ising bias)", rounded(evolution.energy_unit)),
        );
    }
    report
}
