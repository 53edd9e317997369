//! How much the rows of each class count.

use std::str::FromStr;

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter};
use qgibbs_table::Dataset;

/// The most labels that a message lists.
const CLASSES_NAMED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum ClassWeight {
    #[default]
    Uniform,
    /// Every class counts as much as any other, however few its rows.
    Balanced,
    /// Labels and their weights; the other classes weigh 1.
    Given(Vec<(String, f64)>),
}

/// `balanced`, or `LABEL=W,...`, in which a label may hold `=` and `,`.
impl FromStr for ClassWeight {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("balanced") {
            return Ok(Self::Balanced);
        }
        let (mut pairs, mut pending) = (Vec::new(), String::new());
        for piece in text.split_inclusive(',') {
            pending += piece;
            if let Some((label, weight)) = pending.trim_end_matches(',').rsplit_once('=')
                && let Ok(weight) = weight.trim().parse()
            {
                pairs.push((label.trim().to_owned(), weight));
                pending.clear();
            }
        }
        ensure!(
            !pairs.is_empty() && pending.trim().is_empty(),
            "expected 'balanced' or LABEL=WEIGHT pairs, such as yes=3,no=1"
        );
        Ok(Self::Given(pairs))
    }
}

impl ClassWeight {
    pub(super) fn check(&self) -> Result<()> {
        if let Self::Given(pairs) = self {
            for (_, weight) in pairs {
                ensure!(
                    *weight >= 0.0 || weight.is_nan(),
                    message!(parameter("class_weight"), " {weight} is negative")
                );
                ensure!(
                    *weight <= 1e100,
                    message!(parameter("class_weight"), " {weight} is not a number up to 1e100")
                );
            }
        }
        Ok(())
    }

    /// The weight of each of `data`'s classes.
    pub(super) fn of_classes(&self, data: &Dataset) -> Result<Vec<f64>> {
        let labels = data.target().labels();
        match self {
            Self::Uniform => Ok(vec![1.0; labels.len()]),
            Self::Balanced => {
                let totals = data.class_totals();
                let even = totals.iter().sum::<f64>() / totals.len() as f64;
                Ok(totals
                    .iter()
                    .map(|&total| if total > 0.0 { even / total } else { 1.0 })
                    .collect())
            }
            Self::Given(pairs) => {
                let mut weights = vec![None; labels.len()];
                for (label, weight) in pairs {
                    let class = data.target().class_of(label).ok_or_else(|| {
                        let known = labels[..labels.len().min(CLASSES_NAMED)].join("', '");
                        Error::input(message!(
                            "there is no class '{label}' for ",
                            parameter("class_weight")
                        ))
                        .with_help(format!("the target has classes such as '{known}'"))
                    })?;
                    let is_first = weights[class].replace(*weight).is_none();
                    ensure!(
                        is_first,
                        message!(parameter("class_weight"), " names the class '{label}' twice")
                    );
                }
                Ok(weights.into_iter().map(|weight| weight.unwrap_or(1.0)).collect())
            }
        }
    }

    /// `data` with each row's weight times that of its class.
    pub(super) fn apply(&self, data: &Dataset) -> Result<Dataset> {
        if *self == Self::Uniform {
            return Ok(data.clone());
        }
        data.weighted(data.weights_by_class(&self.of_classes(data)?), "class_weight")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_may_hold_the_separators() {
        let pairs = [("<=50K", 1.0), ("Paris, TX", 2.5), ("-1", 3.0)];
        let expected = ClassWeight::Given(pairs.map(|(label, w)| (label.to_owned(), w)).to_vec());
        assert_eq!("<=50K=1,Paris, TX = 2.5, -1=3".parse::<ClassWeight>().unwrap(), expected);
        assert!(["", "yes", "yes=3,no", "a=1,5"].iter().all(|t| t.parse::<ClassWeight>().is_err()));
    }
}
