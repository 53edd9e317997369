//! From a spec to a circuit.
