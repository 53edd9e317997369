//! Kernel SVMs.
