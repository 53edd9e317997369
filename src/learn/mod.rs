//! Classical learning: feature selection, kernel SVMs and their evaluation.

pub(crate) mod evaluate;
pub(crate) mod select;
pub(crate) mod svm;
