//! Kernel SVMs for classes and for numbers, on LIBSVM's solver.

mod dual;
mod fitted;
mod gram;
mod hard_margin;
mod hulls;
mod qubo;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicUsize, Ordering};

use dual::Dual;
pub use fitted::{FittedSvm, Hyperplane, Metric};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::{Dataset, Features, Standardizer};
pub use qubo::{Coding, Qubo, SampledQubo};
use rayon::prelude::*;
use serde::Serialize;

use crate::model::{Kernel, Scorer, class_pairs};

/// The solver's time grows with the square of the rows, or faster.
const MAX_ROWS: usize = 200_000;
/// Every two classes get a machine of their own.
const MAX_CLASSES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum SvmKind {
    /// Classes, with a soft margin
    #[default]
    CSvc,
    /// Classes, with no row inside the margin
    HardMargin,
    /// Numbers, where errors within the tube are free
    EpsilonSvr,
    /// Numbers, with a tube that leaves at most the share nu of the rows outside
    NuSvr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum KernelName {
    /// exp(-gamma |x - y|^2)
    #[default]
    Rbf,
    /// x.y
    Linear,
    /// (gamma x.y + coef0)^degree
    Poly,
}

/// The defaults are scikit-learn's, behind a `StandardScaler`.
#[derive(Clone, Debug)]
pub struct SvmOptions {
    pub kind: SvmKind,
    pub kernel: KernelName,
    pub c: f64,
    /// By default one over the features' number and their variance.
    pub gamma: Option<f64>,
    pub degree: u8,
    pub coef0: f64,
    pub tube: f64,
    pub nu: f64,
    /// Standardizes the features and, for a regression, the target.
    pub standardize: bool,
    /// How far from optimal the solver may stop, in units of the score.
    pub tolerance: f64,
}

impl Default for SvmOptions {
    fn default() -> Self {
        Self {
            kind: SvmKind::default(),
            kernel: KernelName::default(),
            c: 1.0,
            gamma: None,
            degree: 3,
            coef0: 0.0,
            tube: 0.1,
            nu: 0.5,
            standardize: true,
            tolerance: 1e-3,
        }
    }
}

impl SvmOptions {
    fn check(&self) -> Result<()> {
        let positive = [
            (parameter("c"), self.c),
            (parameter("gamma"), self.gamma.unwrap_or(1.0)),
            (parameter("tolerance"), self.tolerance),
        ];
        for (flag, value) in positive {
            ensure!(
                value > 0.0 && value <= 1e30,
                message!(flag, " must be above 0 and at most 1e30, not {value:?}")
            );
        }
        ensure!(
            self.tube >= 0.0 && self.tube.is_finite(),
            message!(parameter("tube"), format!(" must be 0 or more, not {}", self.tube))
        );
        ensure!(
            self.nu > 0.0 && self.nu <= 1.0,
            message!(parameter("nu"), format!(" must be above 0 and at most 1, not {}", self.nu))
        );
        ensure!(
            self.coef0.is_finite(),
            message!(parameter("coef0"), format!(" must be finite, not {}", self.coef0))
        );
        ensure!(self.degree > 0, message!(parameter("degree"), " must be 1 or more"));
        Ok(())
    }

    fn kernel_for(&self, x: &Features) -> Kernel {
        let gamma = self.gamma.unwrap_or_else(|| {
            let values = || x.columns().flat_map(|column| column.into_owned());
            let mean = values().sum::<f64>() / values().count() as f64;
            let spread = values().map(|x| (x - mean).powi(2)).sum::<f64>() / x.rows() as f64;
            if spread.is_normal() { 1.0 / spread } else { 1.0 }
        });
        match self.kernel {
            KernelName::Linear => Kernel::Linear,
            KernelName::Poly => Kernel::Poly { gamma, degree: self.degree, coef0: self.coef0 },
            KernelName::Rbf => Kernel::Rbf { gamma },
        }
    }
}

/// A dataset as the kernel sees it.
struct KernelProblem<'a> {
    data: &'a Dataset,
    options: &'a SvmOptions,
    standardizer: Standardizer,
    points: Vec<Vec<f64>>,
    kernel: Kernel,
}

impl<'a> KernelProblem<'a> {
    fn new(data: &'a Dataset, options: &'a SvmOptions) -> Result<Self> {
        options.check()?;
        if data.rows() > MAX_ROWS {
            let rows = data.rows();
            return Err(Error::limit(format!(
                "the kernel matrix of {rows} rows is too large: the limit is {MAX_ROWS} rows"
            ))
            .with_help("train on a sample of the rows"));
        }
        let standardizer = standardizer(data.features(), options);
        let x = standardizer.transform(data.features());
        let kernel = options.kernel_for(&x);
        let points: Vec<Vec<f64>> = (0..x.rows()).map(|row| x.row(row)).collect();
        // The solver keeps kernel values in single precision.
        ensure!(
            points.iter().all(|point| kernel.with_itself(point).abs() < 1e30),
            message!(
                "the kernel's values overflow; standardize the features, or lower ",
                parameter("gamma"),
                " or ",
                parameter("degree")
            )
        );
        Ok(Self { data, options, standardizer, points, kernel })
    }

    fn dual(&self, rows: Vec<usize>) -> Dual<'_> {
        Dual::new(&self.points, rows, self.kernel, self.options.tolerance)
    }

    /// One machine for each two classes, in parallel.
    fn classify(&self, progress: &dyn Progress) -> Result<Vec<Solved>> {
        let classes = self.data.target().classes()?;
        let count = classes.labels.len();
        if count > MAX_CLASSES {
            return Err(Error::limit(format!(
                "{count} classes are past the limit of {MAX_CLASSES}"
            )));
        }
        let (pairs, done): (Vec<_>, _) = (class_pairs(count).collect(), AtomicUsize::new(0));
        let machine = |&(first, second): &(usize, usize)| {
            if progress.interrupted() {
                return Err(Error::interrupted());
            }
            let in_pair = |row: &usize| [first, second].contains(&classes.indices[*row]);
            let rows: Vec<usize> = (0..self.points.len()).filter(in_pair).collect();
            let sign = |&row: &usize| if classes.indices[row] == second { 1 } else { -1 };
            let signs: Vec<i8> = rows.iter().map(sign).collect();
            let machine = if signs.iter().all(|&sign| sign == signs[0]) {
                // A subset of the rows may lack a class, which then loses all its votes.
                let intercept = signs.first().map_or(0.0, |&sign| sign.into());
                Solved { scorer: Scorer::new([], intercept), converged: true }
            } else if self.options.kind == SvmKind::HardMargin {
                let names = [first, second].map(|class| classes.labels[class].as_str());
                hard_margin::solve(&self.dual(rows), &signs, names)?
            } else {
                self.dual(rows).classify(&signs, self.options.c, &mut vec![0.0; signs.len()])
            };
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            progress.report(done as f64 / pairs.len() as f64, "pairs of classes");
            Ok(machine)
        };
        // Collecting first makes the error the first pair's, whichever thread meets one first.
        pairs.par_iter().map(machine).collect::<Vec<_>>().into_iter().collect()
    }

    /// A machine that scores in the target's own units.
    fn regress(&self) -> Result<Solved> {
        let target = self.data.target();
        let Some(values) = target.numbers() else {
            return Err(Error::input(format!(
                "a regression needs numbers, but the target '{}' holds labels such as '{}'",
                target.name(),
                target.label(0)
            ))
            .with_help(message!(setting("kind", "c-svc"), " predicts classes")));
        };
        let values = Features::new(values.len(), vec![values.to_vec()]);
        let units = standardizer(&values, self.options);
        let values = units.transform(&values);
        let SvmOptions { kind, c, tube, nu, .. } = *self.options;
        let dual = self.dual((0..self.points.len()).collect());
        let mut machine = match kind {
            SvmKind::NuSvr => dual.regress_by_share(&values.column(0), c, nu),
            _ => dual.regress_by_tube(&values.column(0), c, tube),
        };
        let Scorer { weights, intercept } = &mut machine.scorer;
        weights.iter_mut().for_each(|(_, weight)| *weight *= units.scales[0]);
        *intercept = *intercept * units.scales[0] + units.means[0];
        Ok(machine)
    }
}

fn standardizer(features: &Features, options: &SvmOptions) -> Standardizer {
    match options.standardize {
        true => Standardizer::fit(features),
        false => Standardizer::identity(features.width()),
    }
}

/// A scorer over the kernel's values at the training rows.
struct Solved {
    scorer: Scorer,
    converged: bool,
}

pub fn fit(data: &Dataset, options: &SvmOptions, progress: &dyn Progress) -> Result<FittedSvm> {
    let training = KernelProblem::new(data, options)?;
    let machines = match options.kind {
        SvmKind::CSvc | SvmKind::HardMargin => training.classify(progress)?,
        SvmKind::EpsilonSvr | SvmKind::NuSvr => vec![training.regress()?],
    };
    FittedSvm::new(&training, machines)
}
