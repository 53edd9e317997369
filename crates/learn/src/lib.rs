//! Classical learning: feature selection, kernel SVMs and their evaluation.

pub mod evaluate;
pub mod game;
pub mod model;
pub mod select;
pub mod svm;
