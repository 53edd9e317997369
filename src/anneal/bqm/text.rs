//! The COO and LP text formats.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use crate::support::named::Named;
use rustc_hash::FxHashSet;

use super::binary::ascii_json;
use super::{Bqm, Label, Vartype, parse_json};
use crate::support::error::{Error, Result, ensure};

/// COO has no labels, offset or notes, so they go in comments, which dimod passes over.
pub(super) fn write_coo(model: &Bqm, file: &mut dyn Write) -> io::Result<()> {
    // dimod would take the word for its own header, wherever in a comment it stood.
    let harmless = |json: String| json.replace("vartype", "v\\u0061rtype");
    writeln!(file, "# vartype={}\n# offset={}", model.vartype.name(), model.offset)?;
    // Whole-number labels are the indices themselves, so that samples come back under them.
    let numbers: Option<Vec<u64>> = (model.labels.iter())
        .map(|label| if let Label::Number(number) = label { number.as_u64() } else { None })
        .collect();
    if numbers.is_none() {
        writeln!(file, "# labels={}", harmless(ascii_json(&model.labels)))?;
    }
    let indices = numbers.unwrap_or_else(|| (0..model.variables() as u64).collect());
    if !model.info.is_empty() {
        writeln!(file, "# info={}", harmless(ascii_json(&model.info)))?;
    }
    writeln!(file, "# terms={}", model.variables() + model.quadratic.len())?;
    // Rust never prints an exponent, and dimod silently drops a line that has one.
    for (i, bias) in indices.iter().zip(&model.linear) {
        writeln!(file, "{i} {i} {bias}")?;
    }
    for &(i, j, bias) in &model.quadratic {
        writeln!(file, "{} {} {bias}", indices[i as usize], indices[j as usize])?;
    }
    Ok(())
}

pub(super) fn read_coo(text: &str, vartype: Option<Vartype>) -> Result<Bqm> {
    let mut notes = BTreeMap::new();
    let mut terms = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if let Some(comment) = line.strip_prefix('#') {
            notes.extend(comment.split_once(['=', ':']).map(|(key, it)| (key.trim(), it.trim())));
        } else if !line.is_empty() {
            terms.push(parse_term(line).ok_or_else(|| {
                let start: String = line.chars().take(40).collect();
                Error::input(format!("line {number} is not `index index bias`: {start}"))
                    .with_help("a model is read from dimod's JSON, its binary file or COO text")
            })?);
        }
    }
    if let Some(promised) = notes.get("terms").and_then(|count| count.parse::<usize>().ok()) {
        ensure!(
            terms.len() >= promised && text.ends_with('\n'),
            "the file is truncated: it ends before the last of its {promised} terms does"
        );
    }
    let vartype = match notes.get("vartype") {
        Some(name) => Vartype::from_name("vartype", name)
            .map_err(|_| Error::input(format!("the vartype `{name}` is not BINARY or SPIN")))?,
        None => vartype.ok_or_else(|| {
            Error::input("the COO file does not say whether its variables are BINARY or SPIN")
                .with_help("pass ⟦vartype⟧, or start the file with `# vartype=BINARY`")
        })?,
    };
    ensure!(!terms.is_empty() || notes.get("terms") == Some(&"0"), "the file has no terms");
    let offset = notes.get("offset").map_or(Ok(0.0), |offset| {
        offset.parse().map_err(|_| Error::input(format!("the offset `{offset}` is not a number")))
    })?;
    let (labels, indices): (Vec<Label>, Vec<usize>) = match notes.get("labels") {
        Some(labels) => {
            parse_json::<Vec<_>>(labels, "a list of labels")?.into_iter().zip(0..).unzip()
        }
        None => {
            let used: BTreeSet<usize> = terms.iter().flat_map(|&(i, j, _)| [i, j]).collect();
            used.into_iter().map(|index| (Label::from(index), index)).unzip()
        }
    };
    let position = |index: usize| {
        indices.binary_search(&index).map_err(|_| {
            Error::input(format!("the index {index} is past the {} labels", indices.len()))
        })
    };
    let (mut linear, mut quadratic) = (vec![0.0; labels.len()], Vec::new());
    for (i, j, bias) in terms {
        match (position(i)?, position(j)?) {
            (i, j) if i == j => linear[i] += bias,
            (i, j) => quadratic.push((i as u32, j as u32, bias)),
        }
    }
    let info = notes.get("info").and_then(|info| serde_json::from_str(info).ok());
    Ok(Bqm {
        info: info.unwrap_or_default(),
        ..Bqm::new(labels, vartype, linear, quadratic, offset)?
    })
}

fn parse_term(line: &str) -> Option<(usize, usize, f64)> {
    let mut words = line.split_whitespace();
    let term =
        (words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    words.next().is_none().then_some(term)
}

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

pub(super) fn write_lp(model: &Bqm, file: &mut dyn Write) -> io::Result<()> {
    let names = lp_names(&model.labels);
    for (name, label) in names.iter().zip(&model.labels) {
        if *name != label.to_string() {
            writeln!(file, "\\ {name} stands for {}", ascii_json(label))?;
        }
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
