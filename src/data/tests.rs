//! Tests of reading and encoding.
