//! A command's result in both its forms, and how results and errors are printed.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use qgibbs_circuit::count::{Cost, Parts};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::files;
use serde::Serialize;
use tabwriter::TabWriter;

use super::spelling::{as_flag, escaped};

pub(super) const AFTER_SYNTHESIS: &str = "T with rotations (estimate)";

pub(super) struct Output {
    report: String,
    json: String,
    is_data: bool,
    code: ExitCode,
}

impl Output {
    /// Pass `json` as a struct, not a `serde_json::Value`, which cannot hold counts past 2^64.
    pub(super) fn new(report: impl Into<String>, json: &impl Serialize) -> Result<Self> {
        let json = serde_json::to_string_pretty(json)
            .map_err(|cause| Error::internal(format!("cannot write JSON: {cause}")))?;
        Ok(Self { report: report.into(), json, is_data: false, code: ExitCode::SUCCESS })
    }

    pub(super) fn into_json(self) -> String {
        self.json
    }

    /// Marks the report as a file's content, which reaches a pipe or a file unchanged.
    pub(super) fn data(self) -> Self {
        Self { is_data: true, ..self }
    }

    /// Makes the command exit with 1 unless its check `passed`.
    pub(super) fn checked(self, passed: bool) -> Self {
        if passed { self } else { Self { code: ExitCode::FAILURE, ..self } }
    }

    /// Makes it exit with 3 if it ended short of its gap, at a limit that the user did not set.
    pub(super) fn unfinished(self, is_unfinished: bool) -> Self {
        if is_unfinished { Self { code: 3.into(), ..self } } else { self }
    }

    pub(super) fn print(&self, json: bool) -> Result<ExitCode> {
        let text = if json { &self.json } else { &self.report };
        let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let mut stdout = io::stdout().lock();
        let is_raw = self.is_data && !stdout.is_terminal();
        let text = if is_raw { text.clone() } else { escaped(text) };
        match write!(stdout, "{text}{end}").and_then(|()| stdout.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::io("write", Path::new("standard output"), cause))
            }
            _ => Ok(self.code),
        }
    }
}

pub(super) fn print_error(error: &Error) {
    let (message, advice) = error.spelled(as_flag);
    let mut text = match error.excerpt() {
        Some((source, span)) => {
            let underlined = Snippet::source(source).annotation(AnnotationKind::Primary.span(span));
            Renderer::plain().render(&[Level::ERROR.primary_title(&message).element(underlined)])
        }
        None => format!("error: {message}"),
    };
    text.extend(advice.map(|advice| format!("\n  help: {advice}")));
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{}", escaped(&text));
}

/// A readable report: labels in one column, values in the next.
#[derive(Default)]
pub(super) struct Report(String);

impl Report {
    pub(super) fn row(&mut self, label: impl Display, value: impl Display) -> &mut Self {
        self.line(format!("{:<27} {value}", label.to_string()))
    }

    pub(super) fn line(&mut self, text: impl Display) -> &mut Self {
        self.0 += text.to_string().trim_end();
        self.0.push('\n');
        self
    }

    /// Lines of cells between tabs, set in columns.
    pub(super) fn table(&mut self, header: &str, rows: impl Iterator<Item = String>) -> &mut Self {
        let text = rows.fold(header.to_owned(), |text, row| text + "\n" + &row);
        let mut table = TabWriter::new(Vec::new());
        let written = table.write_all(text.as_bytes()).ok().and_then(|()| table.into_inner().ok());
        String::from_utf8_lossy(&written.expect("memory takes any write"))
            .lines()
            .fold(self, Self::line)
    }

    /// The rows of a gate bill, leaving out those that are zero and say nothing.
    pub(super) fn cost(&mut self, cost: &Cost) -> &mut Self {
        self.row("qubits", cost.qubits).row("two-qubit gates", grouped(cost.two_qubit_gates));
        self.parts(&cost.by_part).unless_zero([
            ("conditional two-qubit gates", cost.conditional_two_qubit_gates),
            ("oracle queries", cost.oracle_queries),
            ("Toffoli gates", cost.toffoli_gates),
            ("T gates", cost.t_gates),
        ]);
        self.parts(&cost.t_by_part).unless_zero([
            ("other rotations", cost.rotations),
            (AFTER_SYNTHESIS, if cost.rotations > 0 { cost.t_gates_after_synthesis() } else { 0 }),
            ("circuit runs", if cost.circuit_runs > 1 { cost.circuit_runs } else { 0 }),
        ]);
        let bound = if cost.depth_is_bound { " (upper bound)" } else { "" };
        self.row("depth", format!("{}{bound}", grouped(cost.depth)))
            .row("two-qubit depth", format!("{}{bound}", grouped(cost.two_qubit_depth)));
        if cost.t_gates > 0 {
            self.row("T depth", format!("{}{bound}", grouped(cost.t_depth)));
        }
        self
    }

    fn unless_zero<const N: usize>(&mut self, rows: [(impl Display, u128); N]) -> &mut Self {
        let shown = rows.into_iter().filter(|(_, count)| *count > 0);
        shown.fold(self, |report, (label, count)| report.row(label, grouped(count)))
    }

    /// The parts of a count, if it has any but the rest.
    fn parts(&mut self, parts: &Parts) -> &mut Self {
        if parts.named().iter().map(|(_, gates)| gates).sum::<u128>() == parts.other {
            return self;
        }
        self.unless_zero(parts.named().map(|(part, gates)| (format!("  {part}"), gates)))
    }
}

impl From<Report> for String {
    fn from(report: Report) -> Self {
        report.0
    }
}

/// A count with commas between its thousands.
pub(super) fn grouped(count: u128) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// The flag of commands that can also write their report as a web page.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct PageArgs {
    /// Also write a self-contained HTML page with charts
    #[arg(long, value_name = "FILE.html")]
    pub(super) report: Option<PathBuf>,
}

impl PageArgs {
    /// Writes the page that `render` makes of the plain report, if one was asked for.
    pub(super) fn write(
        &self,
        report: &Report,
        render: impl FnOnce(&str) -> Result<String>,
    ) -> Result<()> {
        self.report.as_deref().map_or(Ok(()), |path| files::write(path, render(&report.0)?))
    }
}
