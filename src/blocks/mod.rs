//! Arithmetic, lookups and state preparation.
