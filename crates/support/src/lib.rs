//! What every part needs: errors and warnings, files, progress, threads and seeded random streams.
//!
//! It uses no other crate of the workspace, and never prints.

pub mod error;
pub mod files;
pub mod memory;
pub mod message;
pub mod named;
pub mod numbers;
pub mod parallel;
pub mod progress;
pub mod random;
pub mod warning;

pub use message::{Message, parameter, setting};
