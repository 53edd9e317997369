//! The `svm` command.

use std::path::PathBuf;

use serde::Serialize;

use crate::anneal::bqm::{Format, SampleSet};
use crate::anneal::samplers;
use crate::cli::output::{Report, grouped};
use crate::cli::spelling::named;
use crate::cli::table_args::TableArgs;
use crate::cli::{Output, Session};
use crate::learn::svm::{self, Coding, Fitted, Hyperplane, KernelName, Kind, Qubo, SvmOptions};
use crate::support::error::Result;
use crate::support::files;
use crate::table::model::Kernel;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Arguments {
    #[arg(long, default_value_t, value_parser = named::<Kind>())]
    kind: Kind,
    #[arg(long, default_value_t, value_parser = named::<KernelName>())]
    kernel: KernelName,
    /// The price of a row inside the margin or outside the tube
    #[arg(long, default_value_t = SvmOptions::default().c)]
    c: f64,
    /// For rbf and poly [default: 1 / (features × their variance)]
    #[arg(long, value_name = "G")]
    gamma: Option<f64>,
    /// For poly
    #[arg(long, value_name = "D", default_value_t = SvmOptions::default().degree)]
    degree: u8,
    /// For poly
    #[arg(long, value_name = "R", default_value_t = SvmOptions::default().coef0)]
    coef0: f64,
    /// For epsilon-svr, in standard deviations of the target
    #[arg(long, value_name = "E", default_value_t = SvmOptions::default().tube)]
    tube: f64,
    /// For nu-svr
    #[arg(long, value_name = "V", default_value_t = SvmOptions::default().nu)]
    nu: f64,
    /// How far from optimal the solver may stop
    #[arg(long, value_name = "T", default_value_t = SvmOptions::default().tolerance)]
    tolerance: f64,
    /// Keep the features, a regression's target and --tube in their own units
    #[arg(long)]
    no_standardize: bool,
    /// Hold out this share of the rows, and grade the model on them
    #[arg(long, value_name = "F")]
    test_size: Option<f64>,
    /// Save the model for `predict`
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    qubo: QuboArguments,
    #[command(flatten)]
    table: TableArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Annealing options")]
#[command(group(clap::ArgGroup::new("annealed").args(["qubo", "samples"]).multiple(true)))]
struct QuboArguments {
    /// Write the dual as a binary quadratic model, and train by annealing it
    #[arg(long, value_name = "FILE")]
    qubo: Option<PathBuf>,
    /// Train from this dimod SampleSet of the QUBO, in place of annealing here
    #[arg(long, value_name = "FILE")]
    samples: Option<PathBuf>,
    /// The QUBO file's form [default: by its ending, or bqm-json]
    #[arg(long, requires = "qubo", value_parser = named::<Format>())]
    format: Option<Format>,
    /// Binary digits to a multiplier
    #[arg(long, value_name = "N", default_value_t = Coding::default().bits, requires = "annealed")]
    bits: u8,
    /// The weight of the constraint (Σαy)² [default: half the kernel's mean diagonal]
    #[arg(long, value_name = "P", requires = "annealed")]
    penalty: Option<f64>,
    /// Annealing runs, of which the best is kept
    #[arg(long, value_name = "N", requires = "qubo", conflicts_with = "samples")]
    reads: Option<usize>,
    /// Passes over the variables in one run
    #[arg(long, value_name = "N", requires = "qubo", conflicts_with = "samples")]
    sweeps: Option<usize>,
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    fitted: &'a Fitted,
    #[serde(skip_serializing_if = "Option::is_none")]
    qubo: Option<&'a Qubo<'a>>,
}

impl Arguments {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        let Self { kind, kernel, c, gamma, degree, coef0, tube, nu, tolerance, .. } = self;
        let standardize = !self.no_standardize;
        let options =
            SvmOptions { kind, kernel, c, gamma, degree, coef0, tube, nu, standardize, tolerance };
        files::check_outputs(&[&self.model, &self.qubo.qubo], &[&self.table.data])?;
        let data = self.table.load(session)?;
        let (data, test) = match self.test_size {
            Some(size) => {
                data.split(size, session.seed).map(|(train, test)| (train, Some(test)))?
            }
            None => (data, None),
        };

        let coding = Coding { bits: self.qubo.bits, penalty: self.qubo.penalty };
        let annealed = self.qubo.qubo.is_some() || self.qubo.samples.is_some();
        let mut qubo = annealed.then(|| Qubo::new(&data, &options, coding)).transpose()?;
        let mut fitted = match &mut qubo {
            Some(qubo) => self.qubo.train(qubo, c, session)?,
            None => svm::fit(&data, &options, session)?,
        };
        if let Some(test) = &test {
            fitted.grade("test", test);
        }
        if !fitted.converged {
            session.warn(
                "the solver stopped at its limit of steps; standardize the features or lower --c",
            );
        }

        session.catch_interrupts();
        if let (Some(qubo), Some(path)) = (&qubo, &self.qubo.qubo) {
            qubo.model
                .write(path, self.qubo.format.unwrap_or(Format::of_path(path, Format::BqmJson)))?;
        }
        if let Some(path) = &self.model {
            fitted.model.save(path)?;
        }
        let summary = Summary { fitted: &fitted, qubo: qubo.as_ref() };
        Output::new(summary.report(data.rows()), &summary)
    }
}

impl QuboArguments {
    fn train(&self, qubo: &mut Qubo, c: f64, session: &Session) -> Result<Fitted> {
        if qubo.largest_multiplier < c {
            session.warn(format!(
                "with {} bits the multipliers reach only {:.3}, which acts as C; more --bits reach further",
                qubo.bits, qubo.largest_multiplier
            ));
        }
        if let Some(path) = &self.samples {
            let samples = SampleSet::read(path)?;
            let fitted = qubo.decode(&samples).map_err(|error| error.within(path.display()))?;
            if !qubo.explains(&samples) {
                session.warn("the samples' energies are not this QUBO's, so the model is probably wrong; pass the table, --seed and the flags that the QUBO was built with");
            }
            return Ok(fitted);
        }
        let options = samplers::AnnealOptions {
            sampler: samplers::Sampler::Sa,
            reads: self.reads,
            sweeps: self.sweeps,
            seed: session.seed,
            ..samplers::AnnealOptions::default()
        };
        qubo.decode(&samplers::sample(&qubo.model, &options, session)?.samples)
    }
}

impl Summary<'_> {
    fn report(&self, rows: usize) -> Report {
        let Fitted { kernel, classes, support_vectors, grades, hyperplane, pairs, .. } =
            self.fitted;
        let mut report = Report::default();
        match kernel {
            Kernel::Linear => report.row("kernel", "linear"),
            Kernel::Rbf { gamma } => report.row("kernel", format!("rbf, gamma {}", short(*gamma))),
            Kernel::Poly { gamma, degree, coef0 } => report.row(
                "kernel",
                format!("poly, degree {degree}, gamma {}, coef0 {coef0}", short(*gamma)),
            ),
        };
        if !classes.is_empty() {
            report.row("classes", classes.join(", "));
        }
        if let Some(Qubo { variables, bits, energy, .. }) = self.qubo {
            report.row("QUBO variables", format!("{} ({bits} a row)", grouped(*variables as u128)));
            report.row("lowest energy found", energy.map(short).unwrap_or_default());
        }
        report.row("support vectors", format!("{support_vectors} of {rows} rows"));
        for (name, grade) in grades {
            let grade = grade.as_f64().unwrap_or(f64::NAN);
            match name.strip_suffix("_r2") {
                Some(set) => report.row(format!("{set} R²"), format!("{grade:.4}")),
                None => report.row(name.replace('_', " "), format!("{:.1}%", 100.0 * grade)),
            };
        }
        for pair in pairs {
            let ([first, second], margin) = (&pair.classes, pair.hyperplane.margin);
            let margin = margin.map_or("none".into(), short);
            report.row("margin", format!("{margin} between {first} and {second}"));
        }
        if let Some(Hyperplane { margin, weights, intercept }) = hyperplane {
            const SHOWN: usize = 30;
            if let Some(margin) = margin {
                report.row("margin", short(*margin));
            }
            report.row("intercept", short(*intercept)).line("weights, in the data's own units");
            for (name, weight) in weights.iter().take(SHOWN) {
                report.row(format!("  {name}"), weight.as_f64().map(short).unwrap_or_default());
            }
            if weights.len() > SHOWN {
                report.line(format!("  and {} more, which --json lists", weights.len() - SHOWN));
            }
        }
        report
    }
}

/// Five significant digits.
fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    format!("{rounded:?}")
}
