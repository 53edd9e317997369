//! The synthetic problems of "Quantum Sparse Support Vector Machines" (Saeedi and Arodz).

use qgibbs_support::error::{Result, ensure};
use qgibbs_support::random::{Rng, stream};
use qgibbs_support::{message, parameter};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::Serialize;

use super::{Column, Table, check_size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Gaussian classes that differ in 1 + 8 ln p features (Definition 2, Theorem 3)
    Subgaussian,
    /// The four corners of XOR, where the best weights are zero
    Xor,
    /// Every sample once in each class, so that R = m and r = 1
    Paired,
    /// Bits whose count the optimum reveals (Theorem 1)
    Majority,
    /// All ones, but for a few features of the negative class (section 5.2)
    Search,
}

/// What is left out takes the kind's own default.
#[derive(Clone, Copy, Debug, Default)]
pub struct GenerateOptions {
    pub rows: Option<usize>,
    pub features: Option<usize>,
    /// Subgaussian and search: how many features tell the classes apart.
    pub informative: Option<usize>,
    /// Subgaussian: the class means of an informative feature are ±`separation`.
    pub separation: Option<f64>,
    /// Subgaussian: no sample lies further than this on the wrong side of the true boundary.
    pub truncation: Option<f64>,
    /// Majority: how many of the m/2 bits are ones.
    pub ones: Option<usize>,
    pub seed: u64,
}

/// A table with features `x1`, `x2`, ... and a target `y` of −1 and 1, and the truth behind it.
#[derive(Debug, Serialize)]
pub struct Generated {
    pub kind: Kind,
    pub rows: usize,
    pub features: usize,
    /// The features that tell the classes apart.
    pub informative: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ones: Option<usize>,
    #[serde(skip)]
    pub table: Table,
}

impl Generated {
    pub fn dataset(&self) -> Result<super::Dataset> {
        use super::{Conventions, Dataset, Roles};
        let roles = Roles { target: Some("y".into()), ..Roles::default() };
        Dataset::from_table(&self.table, &roles, Conventions::default(), &mut Default::default())
    }
}

/// Lemma 6 needs a mean of 1 + √(8 ln p), which this gives from p = 27 on.
const SEPARATION: f64 = 1.25;

pub fn generate(kind: Kind, options: &GenerateOptions) -> Result<Generated> {
    let (rows, features) = sizes(kind, options)?;
    let mut rng = stream(options.seed, 0);
    let mut y: Vec<f64> = (0..rows).map(|row| if row % 2 == 0 { 1.0 } else { -1.0 }).collect();
    let (mut informative, mut ones) = (Vec::new(), None);
    let log = (features as f64).ln();
    let mut choose = |default: f64, rng: &mut Rng| {
        let count = options.informative.unwrap_or((default as usize).clamp(1, features));
        ensure!(
            (1..=features).contains(&count),
            message!(parameter("informative"), " must be from 1 to {features}")
        );
        informative = rand::seq::index::sample(rng, features, count).into_vec();
        informative.sort_unstable();
        Ok(informative.clone())
    };
    let x = match kind {
        Kind::Subgaussian => {
            let chosen = choose(1.0 + 8.0 * log, &mut rng)?;
            let separation = options.separation.unwrap_or(SEPARATION);
            let truncation = options.truncation.unwrap_or((8.0 * log).max(1.0));
            ensure!(
                separation > 0.0 && separation <= 1e6,
                message!(parameter("separation"), " must be above 0 and at most 1e6")
            );
            ensure!(truncation > 0.0, message!(parameter("truncation"), " must be above 0"));
            let mut x = noise(rows, features, 1, &mut rng);
            separate(&mut x, &y, &chosen, separation, truncation, &mut rng);
            x
        }
        Kind::Paired => noise(rows, features, 2, &mut rng),
        Kind::Xor => {
            // Further features are the same at all four corners, so they cannot help either.
            let mut x = noise(rows, features, 4, &mut rng);
            x[0] = (0..rows).map(|row| if row % 4 < 2 { 1.0 } else { -1.0 }).collect();
            x[1] = x[0].iter().zip(&y).map(|(first, y)| first * y).collect();
            informative = vec![0, 1];
            x
        }
        Kind::Majority => {
            let bits = rows / 2;
            let count = options.ones.unwrap_or_else(|| rng.random_range(1..bits));
            ensure!(
                count <= bits,
                message!(parameter("ones"), " must be at most {bits}, half of the rows")
            );
            y = (0..rows).map(|row| if row < bits { -1.0 } else { 1.0 }).collect();
            let mut x = vec![vec![0.0; rows]; features];
            x[0].clone_from(&y);
            rand::seq::index::sample(&mut rng, bits, count).iter().for_each(|row| x[0][row] = 1.0);
            (informative, ones) = (vec![0], Some(count));
            x
        }
        Kind::Search => {
            let mut x = vec![vec![1.0; rows]; features];
            choose(log, &mut rng)?.iter().for_each(|&feature| x[feature].clone_from(&y));
            x
        }
    };
    let name = |feature: usize| format!("x{}", feature + 1);
    let columns = x.into_iter().enumerate().map(|(feature, mut values)| {
        values.iter_mut().for_each(|value| *value = (*value * 1e6).round() / 1e6 + 0.0);
        Column::numbers(name(feature), values)
    });
    let table =
        Table::new("the generated table", columns.chain([Column::numbers("y", y)]).collect())?;
    let informative = informative.into_iter().map(name).collect();
    Ok(Generated { kind, rows, features, informative, ones, table })
}

/// Rows and features, once it is sure that the options suit `kind`.
fn sizes(kind: Kind, options: &GenerateOptions) -> Result<(usize, usize)> {
    let (rows, features, least_rows, group) = match kind {
        Kind::Subgaussian => (options.features.unwrap_or(64).max(2), 64, 2, 1),
        Kind::Xor => (4, 2, 4, 4),
        Kind::Paired => (16, 4, 2, 2),
        Kind::Majority => (16, 1, 4, 1),
        Kind::Search => (4, 16, 2, 1),
    };
    let (rows, features) = (options.rows.unwrap_or(rows), options.features.unwrap_or(features));
    let least_features = if kind == Kind::Xor { 2 } else { 1 };
    ensure!(
        rows >= least_rows,
        message!(parameter("rows"), " must be at least {least_rows} for this kind")
    );
    ensure!(
        rows % group == 0,
        message!(parameter("rows"), " must be a multiple of {group} for this kind")
    );
    ensure!(
        features >= least_features,
        message!(parameter("features"), " must be at least {least_features} for this kind")
    );
    let gaussian = kind == Kind::Subgaussian;
    for (flag, given, applies, kinds) in [
        (
            parameter("informative"),
            options.informative.is_some(),
            gaussian || kind == Kind::Search,
            "subgaussian and search",
        ),
        (parameter("separation"), options.separation.is_some(), gaussian, "subgaussian"),
        (parameter("truncation"), options.truncation.is_some(), gaussian, "subgaussian"),
        (parameter("ones"), options.ones.is_some(), kind == Kind::Majority, "majority"),
    ] {
        ensure!(applies || !given, message!(flag, " applies only to {kinds}"));
    }
    check_size(rows, features.saturating_add(1))?;
    Ok((rows, features))
}

/// Standard normal columns in which each value stands `repeats` times.
fn noise(rows: usize, features: usize, repeats: usize, rng: &mut Rng) -> Vec<Vec<f64>> {
    let column = |_| {
        let draws = (0..rows / repeats).map(|_| rng.sample::<f64, _>(StandardNormal));
        draws.flat_map(|draw| std::iter::repeat_n(draw, repeats)).collect()
    };
    (0..features).map(column).collect()
}

/// Moves the classes apart along a random sign for each of the `chosen` features.
fn separate(
    x: &mut [Vec<f64>],
    y: &[f64],
    chosen: &[usize],
    separation: f64,
    truncation: f64,
    rng: &mut Rng,
) {
    let norm = (chosen.len() as f64).sqrt();
    let signs: Vec<f64> = chosen.iter().map(|_| if rng.random() { 1.0 } else { -1.0 }).collect();
    for (row, &y) in y.iter().enumerate() {
        let along =
            chosen.iter().zip(&signs).map(|(&j, sign)| y * sign * x[j][row]).sum::<f64>() / norm;
        // Mirroring the far tail, where redrawing would not, keeps the density under the normal one.
        let mirror =
            if separation * norm + along < -truncation { -2.0 * along / norm } else { 0.0 };
        for (&feature, sign) in chosen.iter().zip(&signs) {
            x[feature][row] += y * sign * (separation + mirror);
        }
    }
}
