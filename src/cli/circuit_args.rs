//! The flags of commands that write a circuit.
