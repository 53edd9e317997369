//! Commands: count, draw and bind.

use std::num::ParseFloatError;
use std::path::PathBuf;

use qgibbs_circuit::count::{Cost, count};
use qgibbs_circuit::draw;
use qgibbs_circuit::qasm::{self, Dialect};
use qgibbs_compile::export::Placement;
use qgibbs_support::error::{Result, bail};
use qgibbs_support::files;
use qgibbs_support::{message, parameter};
use serde::Serialize;

use super::circuit_args::DeviceArgs;
use super::output::Report;
use super::{Output, Session};
use crate::cli::spelling::named;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Count the gates of an OpenQASM file, without expanding its definitions and loops
    #[command(after_help = "Example:\n  qgibbs count fixtures/qasm/adder.qasm")]
    Count(CountArgs),
    /// Draw an OpenQASM file as text or SVG, with its blocks as boxes
    #[command(after_help = "Example:\n  qgibbs draw fixtures/qasm/adder.qasm --expand 1")]
    Draw(DrawArgs),
    /// Give a compiled circuit's parameters their values, and change nothing else
    #[command(
        after_help = "Example:\n  qgibbs bind fixtures/qasm/qiskit_param.qasm --values theta=0.4 -o bound.qasm"
    )]
    Bind(BindArgs),
}

#[derive(clap::Args)]
pub(super) struct CountArgs {
    /// OpenQASM 2 or 3, or - for standard input. With --device it is counted as `optimize` would
    /// write it for that device
    file: PathBuf,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(clap::Args)]
pub(super) struct DrawArgs {
    /// OpenQASM 2 or 3, or - for standard input
    file: PathBuf,
    /// Write the drawing to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: svg for an output file named *.svg, or else text]
    #[arg(long, value_parser = named::<draw::Format>())]
    format: Option<draw::Format>,
    /// Draw this gate definition in place of the whole circuit
    #[arg(long, value_name = "NAME")]
    block: Option<String>,
    /// Open this many levels of blocks
    #[arg(long, value_name = "LEVELS", default_value_t = 0)]
    expand: u32,
    /// With more qubits than this, neighbours in a register share a wire
    #[arg(long, value_name = "N", default_value_t = draw::DrawOptions::default().max_wires)]
    #[arg(value_parser = up_to(1000))]
    max_wires: usize,
    /// Stop after this many operations
    #[arg(long, value_name = "N", default_value_t = draw::DrawOptions::default().max_operations)]
    #[arg(value_parser = up_to(10_000))]
    max_operations: usize,
    /// Fold the drawing at this many characters
    #[arg(long, value_name = "N", default_value_t = draw::DrawOptions::default().width)]
    width: usize,
}

#[derive(clap::Args)]
pub(super) struct BindArgs {
    /// OpenQASM 3 with `input` parameters, or - for standard input
    file: PathBuf,
    /// In radians: NAME=VALUE for each parameter, or the values alone in the file's order
    #[arg(long, value_name = "NAME=VALUE,..", required = true, value_delimiter = ',')]
    #[arg(allow_hyphen_values = true, value_parser = binding)]
    values: Vec<(Option<String>, f64)>,
    /// Write the circuit to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The dialect of OpenQASM to write, or QIR [default: the file's own]
    #[arg(long, value_name = "DIALECT", value_parser = named::<Dialect>())]
    format: Option<Dialect>,
}

fn binding(text: &str) -> Result<(Option<String>, f64), ParseFloatError> {
    let (name, value) = text
        .split_once('=')
        .map_or((None, text), |(name, value)| (Some(name.trim().into()), value));
    Ok((name, value.trim().parse()?))
}

fn up_to(most: u64) -> clap::builder::RangedU64ValueParser<usize> {
    (1..=most).into()
}

#[derive(Serialize)]
struct Counted {
    cost: Cost,
    #[serde(flatten)]
    placement: Option<Placement>,
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::Count(arguments) => arguments.run(session),
            Self::Draw(arguments) => arguments.run(session),
            Self::Bind(arguments) => arguments.run(session),
        }
    }
}

impl CountArgs {
    fn run(self, session: &Session) -> Result<Output> {
        let pipeline = self.device.request(session).pipeline()?;
        let program = qasm::read(&self.file)?;
        let counted = if pipeline.target().is_some() {
            let prepared = pipeline.prepare(&program)?;
            session.warn_all(&prepared.warnings);
            Counted { cost: prepared.cost, placement: prepared.placement }
        } else {
            Counted { cost: count(&program)?, placement: None }
        };
        let mut report = Report::default();
        report.cost(&counted.cost).placement(counted.placement.as_ref());
        Output::new(report, &counted)
    }
}

#[derive(Serialize)]
struct Bound {
    cost: Cost,
    #[serde(skip_serializing_if = "Option::is_none")]
    qasm: Option<String>,
}

impl BindArgs {
    fn run(self, session: &Session) -> Result<Output> {
        let (program, includes) = qasm::read_with_includes(&self.file)?;
        files::check_outputs(&[&self.output], includes.iter().chain([&self.file]))?;
        let named: Vec<_> =
            self.values.iter().filter_map(|(name, value)| Some((name.clone()?, *value))).collect();
        let values = match named.len() {
            0 => self.values.iter().map(|(_, value)| *value).collect(),
            count if count == self.values.len() => program.values_by_name(&named)?,
            _ => bail!(message!(parameter("values"), " must name every parameter or none")),
        };
        let dialect = self.format.or(program.source).unwrap_or_default();
        let bound = qasm::adapted(&program.bound(&values)?, dialect);
        let (text, cost) = (qasm::write(&bound, dialect)?, count(&bound)?);
        session.warn_all(qasm::remarks(&bound, dialect));
        let Some(path) = self.output else {
            return Output::new(text.trim_end(), &Bound { cost, qasm: Some(text.clone()) });
        };
        session.catch_interrupts();
        files::write(&path, text)?;
        Output::new(format!("wrote {}", path.display()), &Bound { cost, qasm: None })
    }
}

impl DrawArgs {
    fn run(self, session: &Session) -> Result<Output> {
        let (program, includes) = qasm::read_with_includes(&self.file)?;
        files::check_outputs(&[&self.output], includes.iter().chain([&self.file]))?;
        let Self { output, format, block, expand, max_wires, max_operations, width, .. } = self;
        let extension = output.as_ref().and_then(|path| path.extension());
        let named_svg = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        let format = format.or(named_svg.then_some(draw::Format::Svg)).unwrap_or_default();
        let options = draw::DrawOptions { format, block, expand, max_wires, max_operations, width };
        let drawn = draw::draw(&program, &options)?;
        if drawn.truncated {
            session.warn(format!(
                "only the first {max_operations} operations are drawn; see --max-operations"
            ));
        }
        let Some(path) = output else { return Output::new(&drawn.drawing, &drawn) };
        files::write(&path, &drawn.drawing)?;
        Output::new(format!("wrote {}", path.display()), &drawn)
    }
}
