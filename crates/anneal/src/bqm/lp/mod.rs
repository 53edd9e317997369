//! The LP text of CPLEX, Gurobi and dimod, for models over binary variables.

mod read;
mod tokens;

use std::io::{self, Write};

pub(super) use read::read;
use rustc_hash::FxHashSet;
pub(super) use tokens::is_lp;
use tokens::{NOTES, STANDS_FOR};

use super::binary::ascii_json;
use crate::model::{Bqm, Label};

/// Words that LP readers take for something other than a variable.
const LP_KEYWORDS: [&str; 26] = [
    "bin", "binaries", "binary", "bound", "bounds", "free", "gen", "general", "generals", "max",
    "maximise", "maximize", "maximum", "min", "minimise", "minimize", "minimum", "obj", "s1", "s2",
    "semi", "semis", "sos", "st", "subject", "such",
];
/// Starts that LP readers take for a number or a keyword.
const LP_PREFIXES: [&str; 4] = ["e", "inf", "int", "nan"];
const MAX_LP_NAME: usize = 200;

/// The distinct name that each label has in an LP file, where only some characters may stand.
pub(crate) fn lp_names(labels: &[Label]) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let name_of = |(index, label): (usize, &Label)| {
        let allowed = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let mut name: String = label.to_string().chars().take(MAX_LP_NAME).map(allowed).collect();
        let lower = name.to_lowercase();
        if !lower.starts_with(|c: char| !c.is_ascii_digit())
            || LP_KEYWORDS.contains(&lower.as_str())
            || LP_PREFIXES.iter().any(|prefix| lower.starts_with(prefix))
        {
            name.insert(0, '_');
        }
        while !taken.insert(name.clone()) {
            name += &format!("_{index}");
        }
        name
    };
    labels.iter().enumerate().map(name_of).collect()
}

pub(super) fn write(model: &Bqm, file: &mut dyn Write) -> io::Result<()> {
    let names = lp_names(&model.labels);
    for (name, label) in names.iter().zip(&model.labels) {
        if *name != label.to_string() {
            writeln!(file, "\\ {name}{STANDS_FOR}{}", ascii_json(label))?;
        }
    }
    if !model.notes.is_empty() {
        writeln!(file, "\\ {NOTES}{}", ascii_json(&model.notes))?;
    }
    let signed = |bias: f64| format!("{} {:?}", if bias < 0.0 { '-' } else { '+' }, bias.abs());
    writeln!(file, "Minimize\n obj:")?;
    for (name, &bias) in names.iter().zip(&model.linear) {
        writeln!(file, " {} {name}", signed(bias))?;
    }
    if !model.quadratic.is_empty() {
        writeln!(file, " + [")?;
        for &(i, j, bias) in &model.quadratic {
            writeln!(
                file,
                " {} {} * {}",
                signed(2.0 * bias),
                names[i as usize],
                names[j as usize]
            )?;
        }
        writeln!(file, " ]/2")?;
    }
    writeln!(file, " {}\nSubject To\nBinary", signed(model.offset))?;
    names.iter().try_for_each(|name| writeln!(file, " {name}"))?;
    writeln!(file, "End")
}
