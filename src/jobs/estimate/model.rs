//! The load of one Gibbs sample from sizes alone. Real circuits are built for a small random
//! table, and their counts are scaled: lookups by the table's bits, arithmetic by its columns.

use std::f64::consts::FRAC_PI_2;

use qgibbs_circuit::count::DepthCache;
use qgibbs_circuit::ir::{Program, Tally};
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::game::payoff::{Payoff, Query, Strategy};
use qgibbs_support::error::Result;
use qgibbs_support::random;
use qgibbs_table::Features;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::load::{Gates, Load};
use super::sweep::TableSize;
use crate::quantum::gibbs::{self, QsvtSizes, Sampler, Settings};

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
    pub(super) fn sample(&self, settings: &Settings) -> Result<(Load, Program)> {
        let model = Settings {
            sampler: if settings.sampler == Sampler::Direct {
                Sampler::Direct
            } else {
                Sampler::Oracle
            },
            ..*settings
        };
        let program = self.circuit(MODEL_COLUMNS, &model)?;
        let depth = DepthCache::default().bound(&program.main).layers as f64;
        let (small, longer) =
            (Load::of(&program), self.rows as f64 / self.rows.min(MODEL_ROWS) as f64);
        let wider = longer.log2().ceil() as u32;
        let mut load = match settings.sampler {
            Sampler::Direct => {
                Load { outside: small.outside * longer, qubits: small.qubits + wider, ..small }
            }
            Sampler::Oracle => {
                // The wider circuit may happen to have fewer gates of some kind.
                let doubled = Load::of(&self.circuit(2 * MODEL_COLUMNS, &model)?);
                let more_columns = (doubled + small * -1.0).clamped();
                let three_passes = (small
                    + more_columns * (self.support() / MODEL_COLUMNS as f64 - 1.0))
                    .clamped();
                let all = three_passes * (FRAC_PI_2 * self.outcomes().sqrt() / 3.0);
                let qubits = if wider > 0 { settings.qubit_limit() as u32 } else { small.qubits };
                Load { inside: all.inside * longer, qubits, ..all }
            }
            Sampler::Qsvt => self.qsvt(settings, small.inside * (longer / small.queries))?,
        };
        (load.runs, load.measurements) = (1.0, small.measurements);
        let gates = |load: &Load| load.two_qubit_gates().max(1.0);
        Ok((Load { depth: depth * gates(&load) / gates(&small), ..load }, program))
    }

    /// `lookup` is what one column's lookup takes; a two-index query reads every column.
    fn qsvt(&self, settings: &Settings, lookup: Gates) -> Result<Load> {
        let Self { rows, mirrored, columns, bits, beta, .. } = *self;
        let (bits, tolerance) = (bits as usize, settings.tolerance);
        let passes =
            QsvtSizes { rows, mirrored, columns, bits, beta, ceiling: beta, tolerance }.passes()?;
        let pass = |tally: &Tally| Load {
            qubits: settings.qubit_limit() as u32,
            queries: tally.queries as f64,
            inside: lookup * (columns as f64 * tally.queries as f64),
            outside: Gates::of(tally),
            ..Load::default()
        };
        let sampling = pass(&passes.sampling) * (FRAC_PI_2 / passes.least_chance.sqrt());
        Ok(sampling + pass(&passes.searching) * (SEARCH_PASSES * self.outcomes().sqrt()))
    }
}
