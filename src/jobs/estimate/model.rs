//! The load of one Gibbs sample from sizes alone. Real circuits are built for a small random
//! table, and their counts are scaled: lookups by the table's bits, arithmetic by its columns.

use std::f64::consts::FRAC_PI_2;

use qgibbs_circuit::ir::{Program, Role, Tally};
use qgibbs_compile::export::Pipeline;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::game::payoff::{Payoff, Query, Strategy};
use qgibbs_support::error::Result;
use qgibbs_support::random;
use qgibbs_table::Features;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::load::{Gates, Load};
use super::sweep::{TableSize, added_qubits};
use crate::jobs::engine::Unrouted;
use crate::quantum::gibbs::{self, QsvtPasses, QsvtSizes, Sampler, Settings};

const MODEL_ROWS: usize = 1024;
const MODEL_COLUMNS: usize = 16;
/// Keeps the model's scores within what a circuit can sum.
const MODEL_SCORE: f64 = 1e17;

/// Maximum finding takes about this many times √N passes.
const SEARCH_PASSES: f64 = 12.0;

/// The largest table on which `corrective` is run in place of one that is not given.
const RANDOM_TABLE: TableSize = TableSize { rows: 256.0, features: 128.0 };
/// Its first features are shifted by this much towards their row's class.
const SIGNAL: [f64; 8] = [0.5; 8];

/// A problem on normally distributed features, as large as `size` or smaller, and its size.
pub(super) fn random_problem(
    size: TableSize,
    intercept: bool,
    lambda: f64,
) -> Result<(TableSize, SvmProblem)> {
    let (rows, features) =
        (size.rows.min(RANDOM_TABLE.rows), size.features.min(RANDOM_TABLE.features));
    let positive: Vec<bool> = (0..rows as usize).map(|row| row % 2 == 0).collect();
    let mut rng = random::stream(0, 0);
    let column = |feature: usize| {
        let shift = SIGNAL.get(feature).copied().unwrap_or(0.0);
        let entry =
            |&up: &bool| rng.sample::<f64, _>(StandardNormal) + if up { shift } else { -shift };
        positive.iter().map(entry).collect()
    };
    let x = Features::new(positive.len(), (0..features as usize).map(column).collect());
    Ok((TableSize { rows, features }, SvmProblem::new(x.into(), &positive, intercept, lambda)?))
}

/// A player's query halfway through a game.
#[derive(Clone, Copy, Debug)]
pub(super) struct QuerySize {
    pub(super) rows: usize,
    pub(super) mirrored: bool,
    pub(super) columns: usize,
    pub(super) bits: u32,
    /// The sum of the opponent's weights, each move adding 1.
    pub(super) moves: f64,
    /// η‖x‖₁ times the largest entry.
    pub(super) beta: f64,
}

impl QuerySize {
    fn outcomes(&self) -> f64 {
        self.rows as f64 * if self.mirrored { 2.0 } else { 1.0 }
    }

    fn support(&self) -> f64 {
        self.moves.clamp(1.0, self.columns as f64)
    }

    /// A one-round sampler over `columns` random columns with this query's weights and scores.
    fn circuit(&self, columns: usize, settings: &Settings) -> Result<Program> {
        let (rows, mut rng) = (self.rows.min(MODEL_ROWS), random::stream(0, 0));
        let largest = (1i32 << (self.bits.min(30) - 1)) - 1;
        let entries = (0..rows * columns).map(|_| rng.random_range(-largest..=largest)).collect();
        let top_score = (self.moves * f64::from(largest)).clamp(1.0, MODEL_SCORE);
        let weight = (top_score / f64::from(largest) / self.support().max(columns as f64)).max(1.0);
        let mut strategy = Strategy::empty(columns);
        (0..columns).for_each(|column| {
            strategy.add(column, (weight * rng.random_range(0.5..1.5)).ceil() as i64)
        });
        // The bonus widens the score register to what the whole support would need.
        let bonus =
            if rows > 1 && settings.sampler == Sampler::Oracle { top_score as i64 } else { 0 };
        let step = if bonus > 0 { self.beta } else { 1.0 } / top_score;
        let payoff = Payoff::new(rows, entries, self.mirrored);
        let query = Query { strategy: &strategy, step, bonus };
        match settings.sampler {
            Sampler::Direct => Ok(gibbs::standalone(payoff, &query, settings, false)?.0),
            _ => gibbs::one_round(payoff, &query, settings),
        }
    }

    /// One sample where a single outcome holds most of the weight, and a circuit like its own.
    /// Maximum finding is left out for `oracle`, whose ceiling is reused.
    pub(super) fn sample(&self, settings: &Settings, export: &Pipeline) -> Result<(Load, Program)> {
        let Self { rows, mirrored, columns, bits, beta, .. } = *self;
        let (bits, tolerance) = (bits as usize, settings.tolerance);
        let sizes = QsvtSizes { rows, mirrored, columns, bits, beta, ceiling: beta, tolerance };
        let passes = (settings.sampler == Sampler::Qsvt).then(|| sizes.passes()).transpose()?;
        let longer = rows as f64 / rows.min(MODEL_ROWS) as f64;
        // What the real circuit has beside the model's qubits, or with `passes` beside its lookup's.
        let reserved = match &passes {
            Some(passes) => passes.qubits + (longer * columns as f64).log2().ceil() as u32,
            None => added_qubits(longer, settings.sampler),
        };
        let sampler = if passes.is_some() { Sampler::Oracle } else { settings.sampler };
        let model = Settings { sampler, ..narrowed(settings, reserved) };
        let mut unrouted = Unrouted::new(export);
        let program = self.circuit(MODEL_COLUMNS, &model)?;
        let written = unrouted.written(&program)?;
        let small = Load::of(&written).as_deep_as(&written);
        let load = match (passes, sampler) {
            (Some(passes), _) => {
                let lookups =
                    program.blocks().into_iter().filter(|block| block.role() == Role::Lookup);
                let workspace = lookups.map(|block| block.ancillas().count()).max().unwrap_or(0);
                let load = self.qsvt(&passes, small.inside * (longer / small.queries));
                Load { qubits: workspace as u32, ..load }
            }
            (_, Sampler::Direct) => Load { outside: small.outside * longer, ..small },
            _ => {
                // The wider circuit may happen to have fewer gates of some kind.
                let doubled =
                    Load::of(&unrouted.counted(&self.circuit(2 * MODEL_COLUMNS, &model)?)?);
                let more_columns = (doubled + small * -1.0).clamped();
                let three_passes = (small
                    + more_columns * (self.support() / MODEL_COLUMNS as f64 - 1.0))
                    .clamped();
                let all = three_passes * (FRAC_PI_2 * self.outcomes().sqrt() / 3.0);
                Load { inside: all.inside * longer, ..all }
            }
        };
        let load = Load { runs: 1.0, qubits: load.qubits + reserved, ..load };
        Ok((load.deepened_from(&small), program))
    }

    /// `lookup` is what one column's lookup takes; a two-index query reads every column.
    fn qsvt(&self, passes: &QsvtPasses, lookup: Gates) -> Load {
        let pass = |tally: &Tally| Load {
            queries: tally.queries as f64,
            inside: lookup * (self.columns as f64 * tally.queries as f64),
            outside: Gates::of(tally),
            ..Load::default()
        };
        let sampling = pass(&passes.sampling) * (FRAC_PI_2 / passes.least_chance.sqrt());
        sampling + pass(&passes.searching) * (SEARCH_PASSES * self.outcomes().sqrt())
    }
}

/// The settings for a model circuit that leaves `reserved` of the qubits free.
pub(super) fn narrowed(settings: &Settings, reserved: u32) -> Settings {
    let limit = settings.qubit_limit().saturating_sub(reserved as usize).max(1);
    Settings { max_qubits: Some(limit), ..*settings }
}
