//! One matrix game in which both players draw Gibbs samples (Grigoriadis and Khachiyan).

use std::collections::VecDeque;

use qgibbs_support::error::Result;

use super::{PlayerSampler, Rules, Samplers};
use crate::game::payoff::{Payoff, Query, Strategy};

/// The step at iteration t is this over √t. The published constant, ½, is many times slower.
const STEP: f64 = 8.0;
/// The step is held for stretches, because each change has a sampler seek its ceiling anew.
const STEPS_A_DOUBLING: f64 = 2.0;
const READINGS_A_DOUBLING: usize = 16;
const SHORTEST_STRETCH: u64 = 16;
/// How many readings back each tapered average starts.
const WINDOWS: [usize; 2] = [READINGS_A_DOUBLING, 2 * READINGS_A_DOUBLING];

/// Both players' mixed strategies.
pub(super) struct MixedStrategies {
    pub(super) rows: Vec<f64>,
    pub(super) columns: Vec<f64>,
}

/// For each player and move, the sums of 1, t and t² over the times t at which it was made.
#[derive(Clone)]
struct Moments {
    iterations: u64,
    sums: [Vec<[f64; 3]>; 2],
}

pub(super) struct Duel<'a> {
    /// The maximizer's and the minimizer's.
    samplers: [PlayerSampler<'a>; 2],
    /// The integer that stands for a payoff of 1.
    scale: f64,
    moves: [Strategy; 2],
    now: Moments,
    /// The moments at the latest readings, the newest first.
    earlier: VecDeque<Moments>,
}

impl<'a> Duel<'a> {
    /// The maximizer picks a row of `payoff`, and the minimizer a column.
    pub(super) fn open(payoff: &Payoff, scale: f64, samplers: &'a dyn Samplers) -> Result<Self> {
        let samplers = [samplers.open(payoff.clone())?, samplers.open(payoff.for_opponent())?];
        let sizes = [payoff.rows(), payoff.columns()];
        Ok(Self {
            samplers,
            scale,
            moves: sizes.map(Strategy::empty),
            now: Moments { iterations: 0, sums: sizes.map(|size| vec![[0.0; 3]; size]) },
            earlier: VecDeque::new(),
        })
    }

    pub(super) fn iterations(&self) -> u64 {
        self.now.iterations
    }

    /// Plays until the next reading is due. `played` counts the iterations of all games.
    pub(super) fn advance(&mut self, played: &mut u64, gap: f64, rules: &Rules) -> Result<()> {
        self.earlier.push_front(self.now.clone());
        self.earlier.truncate(WINDOWS[1]);
        let start = self.now.iterations;
        let due = (start as f64 * (1.0 / READINGS_A_DOUBLING as f64).exp2()) as u64;
        let due = due.max(start + SHORTEST_STRETCH);
        let held = ((due as f64).log2() * STEPS_A_DOUBLING).ceil() / STEPS_A_DOUBLING;
        let step = STEP / (held / 2.0).exp2() / self.scale;
        while self.now.iterations < due && !rules.is_over(*played) {
            let [rows, columns] =
                self.moves.each_ref().map(|strategy| Query { strategy, step, bonus: 0 });
            let row = self.samplers[0](&columns)?;
            let column = self.samplers[1](&rows)?;
            let time = self.now.iterations as f64 + 0.5;
            for (player, choice) in [row, column].into_iter().enumerate() {
                self.moves[player].add(choice, 1);
                let [count, first, second] = &mut self.now.sums[player][choice];
                (*count, *first, *second) = (*count + 1.0, *first + time, *second + time * time);
            }
            self.now.iterations += 1;
            *played += 1;
            rules.tick(*played, gap);
        }
        Ok(())
    }

    /// The plain average of all moves, then averages of the later ones under a parabola.
    /// The players circle the equilibrium, and a taper cancels the unfinished turns at both ends.
    pub(super) fn averages(&self) -> Vec<MixedStrategies> {
        let mixture = |weights: &dyn Fn(usize) -> Vec<f64>| {
            let [rows, columns] = [0, 1].map(|player| {
                let weights = weights(player);
                let total: f64 = weights.iter().sum();
                weights.iter().map(|weight| weight / total).collect()
            });
            MixedStrategies { rows, columns }
        };
        if self.earlier.front().is_none_or(|last| last.iterations == self.now.iterations) {
            return Vec::new();
        }
        let tapered = WINDOWS.iter().filter_map(|back| self.earlier.get(back - 1)).map(|then| {
            let (start, end) = (then.iterations as f64, self.now.iterations as f64);
            let weight = |(now, then): (&[f64; 3], &[f64; 3])| {
                let [count, first, second] = [0, 1, 2].map(|power| now[power] - then[power]);
                ((start + end) * first - start * end * count - second).max(0.0)
            };
            mixture(&|player| {
                self.now.sums[player].iter().zip(&then.sums[player]).map(weight).collect()
            })
        });
        std::iter::once(mixture(&|player| self.moves[player].dense())).chain(tapered).collect()
    }
}
