//! A two-class SVM's dual as a binary quadratic model, and the way back from its samples.
//!
//! Each multiplier is αᵢ = step·Σₖ 2ᵏ aᵢₖ, and the energy is
//! ½ Σ αᵢαⱼyᵢyⱼK(i, j) − Σ αᵢ + penalty·(Σ αᵢyᵢ)².

use ndarray::Array2;
use qgibbs_anneal::bqm::{Bqm, Label, SampleSet, Vartype};
use qgibbs_anneal::embed::{self, Mending};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::Dataset;
use serde::Serialize;

use super::dual::Solved;
use super::fitted::FittedSvm;
use super::options::{SvmKind, SvmOptions};
use super::problem::KernelProblem;
use crate::model::{Points, Scorer};

/// Every two variables interact, so this many make 8 million interactions.
const MAX_VARIABLES: usize = 4000;

#[derive(Clone, Copy, Debug)]
pub struct Coding {
    /// Binary digits to a multiplier.
    pub bits: u8,
    /// The weight of (Σαy)²; by default half the kernel's mean on its diagonal.
    pub penalty: Option<f64>,
}

impl Default for Coding {
    fn default() -> Self {
        Self { bits: 3, penalty: None }
    }
}

/// The QUBO of an SVM, and the lowest energy among its samples.
#[derive(Debug, Serialize)]
pub struct SampledQubo {
    pub variables: usize,
    pub bits: usize,
    pub penalty: f64,
    /// C, or less where the bits are too few to reach C in useful steps.
    pub largest_multiplier: f64,
    pub energy: f64,
    #[serde(skip)]
    pub model: Bqm,
}

pub struct Qubo<'a> {
    pub model: Bqm,
    bits: usize,
    penalty: f64,
    largest_multiplier: f64,
    training: KernelProblem<'a>,
    signs: Vec<f64>,
    kernel_matrix: Array2<f64>,
}

impl<'a> Qubo<'a> {
    pub fn new(data: &'a Dataset, options: &'a SvmOptions, coding: Coding) -> Result<Self> {
        let (rows, bits) = (data.rows(), usize::from(coding.bits));
        ensure!(
            options.kind == SvmKind::CSvc,
            message!("a QUBO is built only for ", setting("kind", "c-svc"))
        );
        ensure!(
            (1..=16).contains(&bits),
            message!(parameter("bits"), " must be from 1 to 16, not {bits}")
        );
        let variables = rows * bits;
        if variables > MAX_VARIABLES {
            return Err(Error::limit(format!(
                "the QUBO is too large: {rows} rows of {bits} bits make {variables} variables, \
                 all coupled, and the limit is {MAX_VARIABLES}"
            ))
            .with_help(message!(
                "use fewer rows or fewer ",
                parameter("bits"),
                "; ",
                parameter("test_size"),
                " holds rows out"
            )));
        }
        let classes = data.target().classes()?;
        let count = classes.labels.len();
        ensure!(count == 2, "a QUBO separates two classes, but the target has {count}");
        let signs: Vec<f64> =
            classes.indices.iter().map(|&class| 2.0 * class as f64 - 1.0).collect();

        let training = KernelProblem::new(data, options)?;
        let size = training.dual((0..rows).collect()).kernel_size();
        let penalty = coding.penalty.unwrap_or(size / 2.0);
        ensure!(
            penalty >= 0.0 && penalty.is_finite(),
            message!(parameter("penalty"), " must be 0 or more, not {penalty}")
        );
        // With coarser steps than this, setting any one bit would overshoot the margin.
        let steps = f64::from((1_u32 << bits) - 1);
        let largest_multiplier = options.c.min(steps / (2.0 * size));

        let points = Points::new(data.feature_names().len(), training.points.iter());
        let mut kernel_matrix = Array2::zeros([rows; 2]);
        for (point, row) in training.points.iter().zip(kernel_matrix.rows_mut()) {
            training.kernel.row(point, &points, 0, row.into_slice().expect("rows are contiguous"));
        }
        let worth =
            |variable: usize| largest_multiplier / steps * f64::from(1 << (variable % bits));
        let product = |u: usize, v: usize| {
            let (i, j) = (u / bits, v / bits);
            worth(u) * worth(v) * signs[i] * signs[j] * (kernel_matrix[[i, j]] + 2.0 * penalty)
        };
        let linear = (0..variables).map(|u| product(u, u) / 2.0 - worth(u)).collect();
        let pairs = (0..variables).flat_map(|u| (u + 1..variables).map(move |v| (u, v)));
        let quadratic = pairs.map(|(u, v)| (u as u32, v as u32, product(u, v))).collect();
        let labels = (0..variables).map(|u| Label::from(format!("a{}_{}", u / bits, u % bits)));
        let model = Bqm::new(labels.collect(), Vartype::Binary, linear, quadratic, 0.0)?;
        Ok(Self { bits, penalty, largest_multiplier, model, training, signs, kernel_matrix })
    }

    /// The SVM of the sample that has the lowest energy in this model.
    pub fn decode(self, samples: &SampleSet) -> Result<(FittedSvm, SampledQubo)> {
        let decoded = embed::decode(&self.model, samples, None, Mending::None);
        let advice = message!(
            "pass the table, ",
            parameter("seed"),
            " and the flags that the QUBO was built with"
        );
        let samples = decoded.map_err(|error| error.with_help(advice))?.samples;
        let best = samples.lowest();

        let step = self.largest_multiplier / f64::from((1_u32 << self.bits) - 1);
        let count =
            |digits: &[bool]| digits.iter().rfold(0.0, |sum, &bit| 2.0 * sum + f64::from(bit));
        let rows = best.state.chunks(self.bits).zip(&self.signs);
        let weights: Vec<f64> = rows.map(|(digits, sign)| sign * step * count(digits)).collect();
        let intercept = self.best_intercept(&weights);
        let scorer = Scorer::new(weights.into_iter().enumerate(), intercept);
        let fitted = FittedSvm::new(&self.training, vec![Solved { scorer, converged: true }])?;
        let Self { model, bits, penalty, largest_multiplier, .. } = self;
        let (variables, energy) = (model.variables(), best.energy);
        Ok((fitted, SampledQubo { variables, bits, penalty, largest_multiplier, energy, model }))
    }

    /// The intercept with the least hinge loss. Rounded multipliers meet no margin exactly, so the
    /// usual average over the rows on the margin would be noise.
    fn best_intercept(&self, weights: &[f64]) -> f64 {
        let scores = self.kernel_matrix.dot(&ndarray::aview1(weights));
        let mut kinks: Vec<f64> =
            self.signs.iter().zip(scores).map(|(sign, it)| sign - it).collect();
        kinks.sort_by(f64::total_cmp);
        // The loss starts with a slope of minus the positive rows, and each kink adds one.
        let positives = self.signs.iter().filter(|&&sign| sign > 0.0).count();
        kinks[positives - 1].midpoint(kinks[positives])
    }
}
