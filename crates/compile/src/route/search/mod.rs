//! The search for a layout and swaps. It knows a circuit only as a [`Problem`], and no gates.

mod embed;
mod front;
mod graph;
mod lines;
mod losses;
mod network;
mod parallel;
mod plan;
mod problem;
mod qubits;
mod quietest;
mod ring;
mod schedule;
mod seeding;
mod serial;
mod snake;
mod state;
mod strategy;
#[cfg(test)]
mod tests;
pub(super) mod triple;

pub(super) use embed::Pattern;
pub(super) use graph::CouplingGraph;
pub(super) use losses::Losses;
pub(super) use plan::{Move, Plan};
pub(super) use problem::{Adjacency, Prices, Problem};
pub(super) use qubits::{Layout, Numbered, Physical, Virtual};
pub(super) use quietest::quietest;
pub(super) use schedule::shallow_order;
pub(super) use seeding::{compact_layout, couplers_within};
pub(super) use strategy::{Effort, Entry, Search};
