//! Quantum algorithms.
