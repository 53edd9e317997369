//! A kernel SVM's settings, and a user's request for them.

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter, setting};
use qgibbs_table::Features;
use serde::Serialize;

use crate::model::Kernel;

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
    pub(super) fn check(&self) -> Result<()> {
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

    pub(super) fn kernel_for(&self, x: &Features) -> Kernel {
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

/// [`SvmOptions`] as a user gave them: what is open takes its default, and nothing may be idle.
#[derive(Clone, Copy, Debug, Default)]
pub struct SvmRequest {
    pub kind: SvmKind,
    pub kernel: KernelName,
    pub c: Option<f64>,
    pub gamma: Option<f64>,
    pub degree: Option<u8>,
    pub coef0: Option<f64>,
    pub tube: Option<f64>,
    pub nu: Option<f64>,
    pub own_units: bool,
    pub tolerance: Option<f64>,
}

impl SvmRequest {
    pub fn resolve(&self) -> Result<SvmOptions> {
        let (Self { kind, kernel, gamma, .. }, usual) = (*self, SvmOptions::default());
        let (of_kind, of_kernel) = (message!("{kind}"), setting("kernel", kernel));
        for (name, is_given, applies, chosen) in [
            ("c", self.c.is_some(), kind != SvmKind::HardMargin, &of_kind),
            ("tube", self.tube.is_some(), kind == SvmKind::EpsilonSvr, &of_kind),
            ("nu", self.nu.is_some(), kind == SvmKind::NuSvr, &of_kind),
            ("gamma", gamma.is_some(), kernel != KernelName::Linear, &of_kernel),
            ("degree", self.degree.is_some(), kernel == KernelName::Poly, &of_kernel),
            ("coef0", self.coef0.is_some(), kernel == KernelName::Poly, &of_kernel),
        ] {
            ensure!(applies || !is_given, message!(parameter(name), " does not apply to ", chosen));
        }
        Ok(SvmOptions {
            kind,
            kernel,
            c: self.c.unwrap_or(usual.c),
            gamma,
            degree: self.degree.unwrap_or(usual.degree),
            coef0: self.coef0.unwrap_or(usual.coef0),
            tube: self.tube.unwrap_or(usual.tube),
            nu: self.nu.unwrap_or(usual.nu),
            standardize: !self.own_units,
            tolerance: self.tolerance.unwrap_or(usual.tolerance),
        })
    }
}
