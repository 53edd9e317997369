//! From a table to a Sparse SVM, its certificate and its gate count.
//!
//! A [`TrainRequest`] resolves to [`TrainOptions`], with which a table becomes a [`Training`]. A
//! solver then finds a certificate for each of its problems, and those make the [`Trained`] model.

mod calibrate;
mod class_weight;
mod finish;
mod folds;
mod options;
mod path;
mod pipeline;
mod problems;
mod request;
mod selection;
mod solve;
mod summary;
mod warnings;

pub(crate) use class_weight::ClassWeight;
pub(crate) use finish::Trained;
pub(crate) use options::{Folds, JobOptions, Lambda, LambdaSearch, TrainOptions};
pub(crate) use path::PathPoint;
pub(crate) use pipeline::{Choices, Training};
pub(crate) use request::TrainRequest;
pub(crate) use selection::Selection;
pub(crate) use solve::Solved;
pub(crate) use summary::{Fit, Selected, Summary};
