//! A binary quadratic model in memory.
//!
//! A state is one `bool` a variable: `true` is x = 1 or s = +1, `false` is x = 0 or s = −1.

mod label;
mod notes;

use indexmap::IndexMap;
pub use label::{Label, keys_of};

pub use notes::Notes;
use qgibbs_support::error::{Result, ensure};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// Sums and squares of biases up to this size stay finite.
const MAX_BIAS: f64 = 1e100;

/// The two values that a variable takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "UPPERCASE")]
pub enum Vartype {
    /// 0 and 1
    Binary,
    /// -1 and +1
    Spin,
}

impl Vartype {
    pub fn value(self, set: bool) -> i8 {
        match (self, set) {
            (_, true) => 1,
            (Self::Binary, false) => 0,
            (Self::Spin, false) => -1,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Binary => "BINARY",
            Self::Spin => "SPIN",
        }
    }
}

/// Two variables' indices and the bias on their product.
pub type Interaction = (u32, u32, f64);

/// The energy offset + Σ linear·v + Σ quadratic·v·v over labelled two-valued variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Bqm {
    pub(crate) labels: Vec<Label>,
    pub(crate) vartype: Vartype,
    pub(crate) linear: Vec<f64>,
    pub(crate) quadratic: Vec<Interaction>,
    pub(crate) offset: f64,
    /// These travel with the model in its text files.
    pub(crate) notes: Notes,
}

impl Bqm {
    /// Checks a model. As in dimod, repeated pairs add up and a variable's square is folded away.
    pub fn new(
        labels: Vec<Label>,
        vartype: Vartype,
        mut linear: Vec<f64>,
        mut quadratic: Vec<Interaction>,
        mut offset: f64,
    ) -> Result<Self> {
        let count = labels.len();
        ensure!(linear.len() == count, "{count} variables have {} linear biases", linear.len());
        check_distinct(&labels)?;
        check_bias(offset, || "the offset".into())?;
        for (label, &bias) in labels.iter().zip(&linear) {
            check_bias(bias, || format!("the bias of `{label}`"))?;
        }
        for (i, j, bias) in &mut quadratic {
            (*i, *j) = ((*i).min(*j), (*i).max(*j));
            ensure!(
                (*j as usize) < count,
                "an interaction has the index {j}, but there are only {count} variables"
            );
            let (first, second) = (&labels[*i as usize], &labels[*j as usize]);
            check_bias(*bias, || format!("the bias between `{first}` and `{second}`"))?;
            match vartype {
                Vartype::Binary if i == j => linear[*i as usize] += *bias,
                Vartype::Spin if i == j => offset += *bias,
                _ => {}
            }
        }
        quadratic.retain(|(i, j, _)| i != j);
        quadratic.sort_by_key(|&(i, j, _)| (i, j));
        quadratic.dedup_by(|next, kept| {
            let same = (next.0, next.1) == (kept.0, kept.1);
            if same {
                kept.2 += next.2;
            }
            same
        });
        Ok(Self { labels, vartype, linear, quadratic, offset, notes: Notes::default() })
    }

    pub fn with_notes(self, notes: Notes) -> Self {
        Self { notes, ..self }
    }

    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// Says that only states with exactly `k` variables set are answers.
    pub fn with_cardinality(mut self, k: usize) -> Result<Self> {
        let count = self.variables();
        ensure!((1..=count).contains(&k), "k is {k}, but must be from 1 to the {count} variables");
        self.notes.set("k", &k);
        Ok(self)
    }

    /// The k of a selection.
    pub fn cardinality(&self) -> Option<usize> {
        self.notes.get("k").filter(|k| (1..=self.variables()).contains(k))
    }

    pub fn variables(&self) -> usize {
        self.labels.len()
    }

    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    pub fn vartype(&self) -> Vartype {
        self.vartype
    }

    pub fn linear(&self) -> &[f64] {
        &self.linear
    }

    /// Each pair once, with the lower index first, in ascending order.
    pub fn quadratic(&self) -> &[Interaction] {
        &self.quadratic
    }

    pub fn offset(&self) -> f64 {
        self.offset
    }

    pub fn energy(&self, state: &[bool]) -> f64 {
        let values: Vec<f64> = state.iter().map(|&set| self.vartype.value(set).into()).collect();
        let linear: f64 = self.linear.iter().zip(&values).map(|(bias, value)| bias * value).sum();
        let product = |&(i, j, bias): &Interaction| bias * values[i as usize] * values[j as usize];
        self.offset + linear + self.quadratic.iter().map(product).sum::<f64>()
    }

    /// The sum of the sizes of the terms in `state`'s energy, which bounds its rounding.
    pub(crate) fn magnitude(&self, state: &[bool]) -> f64 {
        let counts = |variable: usize| self.vartype.value(state[variable]) != 0;
        let linear = self.linear.iter().enumerate().filter(|it| counts(it.0)).map(|it| *it.1);
        let pairs =
            self.quadratic.iter().filter(|it| counts(it.0 as usize) && counts(it.1 as usize));
        linear.chain(pairs.map(|it| it.2)).chain([self.offset]).map(f64::abs).sum()
    }

    /// The model that gives every state the same energy, through s = 2x − 1.
    pub fn to_vartype(&self, vartype: Vartype) -> Self {
        let mut model = Self { vartype, ..self.clone() };
        // An old variable is slope × new + shift.
        let (slope, shift) = match (self.vartype, vartype) {
            (Vartype::Binary, Vartype::Spin) => (0.5, 0.5),
            (Vartype::Spin, Vartype::Binary) => (2.0, -1.0),
            _ => return model,
        };
        for bias in &mut model.linear {
            model.offset += *bias * shift;
            *bias *= slope;
        }
        for (i, j, bias) in &mut model.quadratic {
            model.offset += *bias * shift * shift;
            model.linear[*i as usize] += *bias * slope * shift;
            model.linear[*j as usize] += *bias * slope * shift;
            *bias *= slope * slope;
        }
        model
    }

    /// For each variable, the others that it interacts with, ascending, and the biases.
    pub fn neighbours(&self) -> Vec<Vec<(u32, f64)>> {
        let mut rows = vec![Vec::new(); self.variables()];
        for &(i, j, bias) in &self.quadratic {
            rows[i as usize].push((j, bias));
            rows[j as usize].push((i, bias));
        }
        rows
    }

    /// A state from label to value.
    pub(crate) fn named_values(&self, state: &[bool]) -> IndexMap<String, i8> {
        let values = state.iter().map(|&set| self.vartype.value(set));
        keys_of(&self.labels).into_iter().zip(values).collect()
    }
}

pub(crate) fn check_distinct(labels: &[Label]) -> Result<()> {
    let mut seen = FxHashSet::default();
    for label in labels {
        ensure!(seen.insert(label), "duplicate label `{label}`: each variable needs its own");
    }
    Ok(())
}

fn check_bias(bias: f64, name: impl Fn() -> String) -> Result<()> {
    ensure!(bias.is_finite(), "{} is {bias}, not a finite number", name());
    ensure!(bias.abs() <= MAX_BIAS, "{} is {bias:e}, past the limit of {MAX_BIAS:e}", name());
    Ok(())
}
