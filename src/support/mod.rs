//! What every part needs: errors and warnings, files, progress and seeded random streams.

pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod memory;
pub(crate) mod message;
pub(crate) mod named;
pub(crate) mod progress;
pub(crate) mod random;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod warning;
