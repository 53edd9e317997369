//! Learning from tables: the sparse SVM's LPs and games, kernel SVMs, feature selection, splits,
//! metrics and saved models.
//!
//! It may use `qgibbs-table`, `qgibbs-anneal` and `qgibbs-support`, and knows no circuit.

pub mod evaluate;
pub mod game;
pub mod metrics;
pub mod model;
pub mod select;
pub mod split;
pub mod svm;
#[cfg(test)]
mod testing;
