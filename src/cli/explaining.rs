//! The flags that show and choose the optimizer's passes.

use clap::builder::PossibleValuesParser;
use qgibbs_compile::export::Pipeline;
use qgibbs_compile::pipeline::{PassReport, optional_passes};

use super::output::{Report, grouped};

#[derive(clap::Args)]
pub(super) struct PassArgs {
    /// List each pass with the cost after it and its time
    #[arg(long)]
    explain: bool,
    /// Leave out these passes, by the names that --explain gives
    #[arg(long, value_name = "PASS,..", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(optional_passes()))]
    skip: Vec<String>,
}

impl PassArgs {
    pub(super) fn applied(self, pipeline: Pipeline) -> Pipeline {
        Pipeline { explain: self.explain, skip: self.skip, ..pipeline }
    }
}

impl Report {
    /// The table of `--explain`. A pass that changed nothing, or was taken back, shows only its time.
    pub(super) fn passes(&mut self, passes: Option<&[PassReport]>) -> &mut Self {
        let Some(passes) = passes else { return self };
        let row = |pass: &PassReport| {
            let cost = [pass.two_qubit_gates, pass.two_qubit_depth, pass.t_gates, pass.rotations];
            let cost = cost.map(|count| if pass.changed { grouped(count) } else { "-".into() });
            format!("{}\t{}\t{:.2}", pass.name, cost.join("\t"), pass.seconds * 1e3)
        };
        let header = "pass\ttwo-qubit gates\ttheir depth\tT gates\tother rotations\tms";
        self.line("").table(header, passes.iter().map(row)).line("")
    }
}
