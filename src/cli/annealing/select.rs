//! The `select` command.

use std::path::PathBuf;
use std::str::FromStr;

use qgibbs_anneal::bqm::BqmFormat;
use qgibbs_learn::evaluate::{Evaluation, evaluate};
use qgibbs_learn::select::{
    self, Binning, Bins, Choice, Criterion, Penalty, SelectOptions, Selection,
};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::files;
use serde::Serialize;

use super::{NAMES_SHOWN, Output, Report, Session, model_output};
use crate::cli::output::PageArgs;
use crate::cli::spelling::named;
use crate::cli::table_args::TableArgs;

/// No table has use for more sizes, and a slip such as 1..99999999999 must not fill the memory.
const MAX_SIZES: usize = 10_000;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    /// How many features to choose: 5, a range such as 1..10, or a list such as 2,4,8
    #[arg(short, long, value_name = "K")]
    k: Sizes,
    #[arg(long, default_value_t, value_parser = named::<Criterion>())]
    method: Criterion,
    /// Bins for each numeric column, and for a measured target: `auto` takes 2 to 10, as the rows allow [default: auto]
    #[arg(long, value_name = "N|auto")]
    bins: Option<Bins>,
    /// [default: quantile]
    #[arg(long, value_parser = named::<Binning>())]
    binning: Option<Binning>,
    /// Do not subtract from each information what it would be by chance
    #[arg(long)]
    uncorrected: bool,
    /// Correct by Miller and Madow's rule, in place of the exact mean under shuffling
    #[arg(long, conflicts_with = "uncorrected")]
    miller_madow: bool,
    /// The published method: --uncorrected, ten bins of equal width, copies allowed; with --evaluate, gamma = C = 1 and tube 0.001
    #[arg(long)]
    paper: bool,
    /// Choose k columns, where otherwise each level of a category is a feature
    #[arg(long)]
    whole_columns: bool,
    /// Of more features than this, consider only those with the most mutual information
    #[arg(long, default_value_t = SelectOptions::PRESELECT, value_name = "N")]
    preselect: usize,
    /// P in the QUBO's P(|x| − k)²: a number, `proven`, or `dwave` for D-Wave's usual one
    #[arg(long, default_value = "proven", value_name = "P", allow_negative_numbers = true)]
    penalty: Penalty,
    /// Matrix entries that the proof of optimality may read for each k
    #[arg(long, default_value_t = SelectOptions::BUDGET, value_name = "N")]
    budget: u64,
    /// Write the QUBO
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form of that file [default: by its ending .json, .bqm, .cqm, .coo or .lp]
    #[arg(long, requires = "output", value_parser = named::<BqmFormat>())]
    format: Option<BqmFormat>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    evaluation: super::evaluate::Args,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    selection: &'a Selection,
    #[serde(skip_serializing_if = "Option::is_none")]
    evaluation: Option<Evaluation>,
}

#[derive(Clone)]
struct Sizes(Vec<usize>);

impl FromStr for Sizes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| {
            text.trim()
                .parse::<usize>()
                .map_err(|_| "give a whole number, a range or a list: 5, 1..10, 2,4,8")
        };
        let mut sizes = Vec::new();
        for part in text.split(',') {
            let ends = ["..=", "..", "-"].iter().find_map(|dots| part.split_once(dots));
            let (first, last) = ends.unwrap_or((part, part));
            let (first, last) = (number(first)?, number(last)?);
            if first > last {
                return Err("a range starts with its smaller number");
            }
            sizes.extend((first..last).take(MAX_SIZES).chain([last]));
        }
        sizes.sort_unstable();
        sizes.dedup();
        Ok(Self(sizes))
    }
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        ensure!(
            self.output.is_none() || self.k.0.len() == 1,
            "a QUBO is for one k, so -o cannot go with several"
        );
        files::check_outputs(&[&self.output, &self.page.report], self.table.files())?;
        let output = model_output(&self.output, self.format, BqmFormat::BqmJson, session)?;
        files::check_not_a_table(&[&self.page.report])?;
        let (data, evaluating) = (self.table.load(session)?, self.evaluation.options());
        ensure!(
            evaluating.is_some() || data.groups().is_none() && data.order().is_none(),
            "--group and --split-by shape the splits of --evaluate, and need it"
        );
        let options = SelectOptions {
            sizes: self.k.0,
            method: self.method,
            bins: self.bins,
            binning: self.binning,
            uncorrected: self.uncorrected,
            paper: self.paper,
            whole_columns: self.whole_columns,
            miller_madow: self.miller_madow,
            preselect: self.preselect,
            penalty: self.penalty,
            budget: self.budget,
            seed: session.seed,
        };
        session.catch_interrupts();
        let selection = select::select(&data, &options, session)?;
        session.warn_all(&selection.warnings);
        let mut report = report(&selection);
        let evaluation = evaluating
            .map(|evaluating| evaluate(&data, &selection, &options, &evaluating, session))
            .transpose()?;
        if let Some(evaluation) = &evaluation {
            session.warn_all(&evaluation.warnings);
            super::evaluate::add_to(&mut report, evaluation);
        }
        if let Some((path, format)) = output {
            selection.write(path, format)?;
        }
        self.page.write(&report, |text| {
            crate::cli::pages::selection(&selection, evaluation.as_ref(), &session.warnings(), text)
        })?;
        Output::new(report, &Json { selection: &selection, evaluation })
    }
}

fn report(selection: &Selection) -> Report {
    let mut report = Report::default();
    let choice = &selection.choice;
    if selection.by_k.len() == 1 {
        side_by_side(&mut report, selection);
    } else {
        table_by_k(&mut report, selection);
    }
    report.line("");
    let score = format!("{:.4}, {}", choice.subset.score, optimality(selection, choice));
    report.row(format!("score at k = {}", choice.k), score);
    if selection.settings.method != Criterion::Mi {
        report.row("score of plain MI ranking", format!("{:.4}", choice.ranking.score));
    }
    let (candidates, features) = (selection.candidates.len(), selection.information.len());
    let how = match selection.settings.preselected {
        Some(_) => ", preselected by MI",
        None if candidates < features => "; the others are copies",
        None => "",
    };
    report.row("candidates", format!("{candidates} of {features} features{how}"));
    report.row("bins", selection.settings.bins);
    report.row(
        "information",
        match (selection.settings.corrected, selection.settings.miller_madow) {
            (true, _) => "corrected for chance",
            (_, true) => "corrected by Miller and Madow's rule",
            _ => "uncorrected",
        },
    );
    report.row("entropy of the target", format!("{:.4} bits", selection.target_entropy));
    report.row("penalty in the QUBO", format!("{:.4}", selection.settings.penalty));
    if choice.k > 1 {
        report.line(
            "A score adds up every pair, so it is not the information that the subset holds.",
        );
    }
    report
}

fn optimality(selection: &Selection, choice: &Choice) -> String {
    let among = if selection.settings.preselected.is_some() { " of the candidates" } else { "" };
    if !choice.at_chance.is_empty() {
        format!(
            "{} of {} chosen features cannot be told from chance",
            choice.at_chance.len(),
            choice.k
        )
    } else if choice.proven_optimal {
        "proven optimal".into()
    } else if choice.upper_bound <= choice.subset.score {
        format!("the best{among}")
    } else {
        format!("not proven optimal; no subset{among} passes {:.4}", choice.upper_bound)
    }
}

/// The chosen features with their own information, and plain ranking's beside them.
fn side_by_side(report: &mut Report, selection: &Selection) {
    let Choice { subset, ranking, k, .. } = &selection.choice;
    let cells = |features: &[String], indices: &[usize], place: usize| {
        format!("{:.4}\t{}", selection.information[indices[place]], features[place])
    };
    let chosen = |place| cells(&subset.features, &subset.indices, place);
    if selection.settings.method == Criterion::Mi {
        report.table("MI\tchosen feature", (0..*k).map(chosen));
    } else {
        let both =
            |place| chosen(place) + "\t" + &cells(&ranking.features, &ranking.indices, place);
        report.table("MI\tchosen feature\tMI\tplain MI ranking", (0..*k).map(both));
    }
}

/// A row for each feature that is ever chosen, by its rank, and a column for each k.
fn table_by_k(report: &mut Report, selection: &Selection) {
    let information = &selection.information;
    let mut rows: Vec<(usize, &String)> = selection
        .by_k
        .iter()
        .flat_map(|it| it.subset.indices.iter().copied().zip(&it.subset.features))
        .collect();
    rows.sort_by(|a, b| information[b.0].total_cmp(&information[a.0]).then(a.0.cmp(&b.0)));
    rows.dedup();
    if selection.by_k.len() <= NAMES_SHOWN {
        let columns = |cell: &dyn Fn(&Choice) -> String| {
            selection.by_k.iter().map(cell).collect::<Vec<_>>().join("\t")
        };
        let header = format!("rank\tMI\tfeature\tk:\t{}", columns(&|it| it.k.to_string()));
        let rows = rows.into_iter().map(|(feature, name)| {
            let rank =
                1 + information.iter().filter(|&&other| other > information[feature]).count();
            let marks =
                columns(&|it| if it.subset.indices.contains(&feature) { "x" } else { "." }.into());
            format!("{rank}\t{:.4}\t{name}\t\t{marks}", information[feature])
        });
        report.table(&header, rows).line("");
    }
    let scores = selection.by_k.iter().map(|choice| {
        let (k, score, ranking) = (choice.k, choice.subset.score, choice.ranking.score);
        format!("{k}\t{score:.4}\t{ranking:.4}\t{}", optimality(selection, choice))
    });
    report.table("k\tscore\tranking\t", scores);
}
