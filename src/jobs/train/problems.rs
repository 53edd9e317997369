//! The linear programs that a table poses.

use std::sync::Arc;

use super::TrainOptions;
use crate::game::lp::SvmProblem;
use crate::support::error::Result;
use crate::table::{Dataset, Standardizer};

/// Weights in the features' own units, and an intercept.
pub(super) type OwnUnits = (Vec<f64>, f64);

/// The program of each class against the rest, or of the second of two against the first.
#[derive(Clone, Debug)]
pub(super) struct Problems {
    pub(super) each: Vec<SvmProblem>,
    scaler: Standardizer,
}

impl Problems {
    pub(super) fn new(data: &Dataset, options: &TrainOptions) -> Result<Self> {
        let classes = data.target().classes()?;
        let (scaler, x) = if options.standardize {
            let scaler = Standardizer::fit(data.features());
            let x = Arc::new(scaler.transform(data.features()));
            (scaler, x)
        } else {
            (Standardizer::identity(data.features().width()), data.shared_features())
        };
        let problem = |class: usize| {
            let positive: Vec<bool> = classes.indices.iter().map(|&index| index == class).collect();
            SvmProblem::new(x.clone(), &positive, options.intercept, options.lambda)
        };
        let each = (usize::from(classes.labels.len() == 2)..classes.labels.len()).map(problem);
        Ok(Self { each: each.collect::<Result<_>>()?, scaler })
    }

    pub(super) fn to_own_units(&self, beta: &[f64]) -> OwnUnits {
        let (weights, constant) = beta.split_at(self.scaler.scales.len());
        self.scaler.to_own_units(weights, constant.first().copied().unwrap_or(0.0))
    }
}
