//! The paper's solver on any linear program or zero-sum game.

mod bounds;
mod program;
mod run;
mod standard;
mod zero_sum;

pub(crate) use program::{ProgramSummary, Status, solve_program};
pub(crate) use run::{Run, SolveOptions};
pub(crate) use zero_sum::{GameSummary, solve_game_for};
