//! OpenQASM.
