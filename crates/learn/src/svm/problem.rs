//! A table as a kernel sees it, and the machines that are solved on it.

use std::sync::atomic::{AtomicUsize, Ordering};

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::Progress;
use qgibbs_support::{message, parallel, parameter, setting};
use qgibbs_table::{Dataset, Features, Standardizer};

use super::dual::{Dual, Solved};
use super::hard_margin;
use super::options::{SvmKind, SvmOptions};
use crate::model::{Kernel, Scorer, class_pairs};

/// The solver's time grows with the square of the rows, or faster.
const MAX_ROWS: usize = 200_000;
/// Every two classes get a machine of their own.
const MAX_CLASSES: usize = 200;

pub(super) struct KernelProblem<'a> {
    pub(super) data: &'a Dataset,
    pub(super) options: &'a SvmOptions,
    pub(super) standardizer: Standardizer,
    pub(super) points: Vec<Vec<f64>>,
    pub(super) kernel: Kernel,
}

impl<'a> KernelProblem<'a> {
    pub(super) fn new(data: &'a Dataset, options: &'a SvmOptions) -> Result<Self> {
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

    pub(super) fn dual(&self, rows: Vec<usize>) -> Dual<'_> {
        Dual::new(&self.points, rows, self.kernel, self.options.tolerance)
    }

    /// One machine for each two classes, in parallel.
    pub(super) fn classify(&self, progress: &dyn Progress) -> Result<Vec<Solved>> {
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
        parallel::map(&pairs, machine).into_iter().collect()
    }

    /// A machine that scores in the target's own units.
    pub(super) fn regress(&self) -> Result<Solved> {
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
