//! From a table to a model and a bill.
