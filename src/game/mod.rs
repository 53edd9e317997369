//! Zero-sum game solvers.
