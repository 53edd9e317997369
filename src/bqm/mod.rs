//! Binary quadratic models and their files.
