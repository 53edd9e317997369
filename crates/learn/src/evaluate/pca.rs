//! Principal components of the standardized features.

use nalgebra::{DMatrix, DVector};
use qgibbs_support::error::Result;
use qgibbs_table::{Column, Conventions, Dataset, Features, Roles, Standardizer, Table, Target};

/// The decomposition's time grows with the cube of the table's shorter side.
pub(super) const MAX_SIDE: usize = 1000;
/// A component with less of the variance than this is rounding, which scaling would blow up.
const NEGLIGIBLE: f64 = 1e-12;

pub(super) struct Components {
    standardizer: Standardizer,
    /// Unit directions with their share of the variance, the largest first.
    axes: Vec<(DVector<f64>, f64)>,
}

impl Components {
    /// The first `count` components, unless the table is too large.
    pub(super) fn fit(features: &Features, count: usize) -> Option<Self> {
        if features.rows().min(features.width()) > MAX_SIDE {
            return None;
        }
        let standardizer = Standardizer::fit(features);
        let x = matrix(&standardizer, features);
        // XXᵀ has the eigenvalues of XᵀX, and for a wide table is far smaller.
        let wide = x.ncols() > x.nrows();
        let gram = if wide { x.transpose().tr_mul(&x.transpose()) } else { x.tr_mul(&x) };
        let total = gram.trace();
        let eigen = gram.symmetric_eigen();
        let mut order: Vec<usize> = (0..eigen.eigenvalues.len()).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let axis = |index: usize| {
            let vector = eigen.eigenvectors.column(index).into_owned();
            (
                if wide { x.tr_mul(&vector).normalize() } else { vector },
                eigen.eigenvalues[index] / total,
            )
        };
        let axes = order.into_iter().take(count).map(axis).filter(|it| it.1 > NEGLIGIBLE).collect();
        Some(Self { standardizer, axes })
    }

    pub(super) fn explained_variance(&self, count: usize) -> f64 {
        self.axes.iter().take(count).map(|axis| axis.1).sum()
    }

    /// `count` columns; those past the table's rank are zero.
    pub(super) fn project(&self, features: &Features, count: usize) -> Features {
        let x = matrix(&self.standardizer, features);
        let along = |index: usize| match self.axes.get(index) {
            Some((axis, _)) => (&x * axis).as_slice().to_vec(),
            None => vec![0.0; features.rows()],
        };
        Features::new(features.rows(), (0..count).map(along).collect())
    }
}

fn matrix(standardizer: &Standardizer, features: &Features) -> DMatrix<f64> {
    let values = standardizer.transform(features).columns().collect::<Vec<_>>().concat();
    DMatrix::from_vec(features.rows(), features.width(), values)
}

/// A data set of `components` that predicts `target`.
pub(super) fn with_target(
    components: &Features,
    target: &Target,
    regression: bool,
) -> Result<Dataset> {
    let name = String::from("target");
    let mut roles = Roles { target: Some(name.clone()), ..Roles::default() };
    let mut columns = vec![match target.numbers().filter(|_| regression) {
        Some(values) => Column::numbers(&name, values.to_vec()),
        None => {
            roles.categorical.push(name.clone());
            Column::text(&name, (0..components.rows()).map(|row| target.label(row)))
        }
    }];
    let numbered = components.columns().enumerate();
    columns.extend(
        numbered.map(|(index, values)| Column::numbers(format!("pc{index}"), values.to_vec())),
    );
    let table = Table::new("principal components", columns)?;
    Dataset::from_table(&table, &roles, Conventions::default(), &mut Default::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_two_unrelated_columns_make_two_components_in_a_tall_or_wide_table() {
        let (a, b) = (vec![1.0, 1.0, -1.0, -1.0], vec![7.0, 3.0, 7.0, 3.0]);
        for copies in [1, 3] {
            let features =
                Features::new(4, [vec![a.clone(); 2 * copies], vec![b.clone(); copies]].concat());
            let components = Components::fit(&features, 3).unwrap();
            assert!((components.explained_variance(1) - 2.0 / 3.0).abs() < 1e-12);
            assert!((components.explained_variance(3) - 1.0).abs() < 1e-12);
            let projected = components.project(&features, 3);
            assert!((projected.column(0)[0].powi(2) - 2.0 * copies as f64).abs() < 1e-9);
            assert_eq!(*projected.column(2), [0.0; 4]);
        }
    }
}
