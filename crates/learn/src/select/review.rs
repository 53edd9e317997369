//! Doubts about a table's columns, and about those that were chosen.

use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::Dataset;

use super::binning::Bins;
use super::options::Correction;
use super::survey::{Choice, Survey};
use super::variables::Variable;

const NAMES_SHOWN: usize = 6;

pub(super) fn review(data: &Dataset, survey: &Survey, choice: &Choice) -> Warnings {
    let Survey { options, variables, .. } = survey;
    let mut warnings = Warnings::default();
    let constant = variables.iter().filter(|it| it.binned.levels == 1);
    if let Some(names) = list(constant.map(|it| format!("'{}'", it.name))) {
        let advice = "constant features tell nothing; consider ";
        warnings.push(message!(advice, parameter("ignore"), ": {names}"));
    }
    // The two levels of a yes-or-no column mirror each other by design.
    let source = |variable: &Variable| data.source_column(variable.features.start);
    let copies = variables.iter().filter_map(|copy| {
        let first = &variables[copy.copy_of?];
        (copy.binned.levels > 1 && source(first) != source(copy))
            .then(|| format!("'{}' and '{}'", first.name, copy.name))
    });
    if let Some(pairs) = list(copies) {
        let effect = if options.paper {
            "the score may count both"
        } else {
            "only the first is a candidate"
        };
        warnings.push(format!("some features are copies of each other, and {effect}: {pairs}"));
    }
    if let Some(asked) = options.sizes.iter().max().filter(|&&asked| asked > choice.k) {
        let k = choice.k;
        warnings
            .push(format!("only {k} features are no copies, so {k} are chosen and not {asked}"));
    }
    let most_levels = variables.iter().map(|it| it.binned.levels).max().unwrap_or(0);
    let unguarded = options.bins() != Bins::Auto && options.correction() == Correction::None;
    if unguarded && most_levels > 2 && most_levels.pow(2) > data.rows() {
        warnings.push(message!(
            format!(
                "{} rows are few for pairs of {most_levels} bins, so uncorrected scores are \
                 inflated and favour many-valued features; consider ",
                data.rows()
            ),
            setting("bins", "auto")
        ));
    }
    if let Some(kept) = survey.preselected {
        warnings.push(message!(
            format!(
                "preselection kept the {kept} of {} features with the most mutual information, \
                 so a feature that helps only beside another may be missed; ",
                variables.len()
            ),
            parameter("preselect"),
            " changes that"
        ));
    }
    if let Some(names) = list(choice.at_chance.iter().map(|name| format!("'{name}'"))) {
        let (count, k, rows) = (choice.at_chance.len(), choice.k, data.rows());
        warnings.push(format!(
            "on {rows} rows, {count} of the {k} chosen features cannot be told from chance, alone \
             or beside another of them: {names}"
        ));
    }
    warnings
}

fn list(items: impl Iterator<Item = String>) -> Option<String> {
    let mut items: Vec<String> = items.collect();
    if items.len() > NAMES_SHOWN {
        let more = format!("and {} more", items.len() - NAMES_SHOWN);
        items.splice(NAMES_SHOWN.., [more]);
    }
    (!items.is_empty()).then(|| items.join(", "))
}
