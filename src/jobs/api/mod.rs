//! What Rust callers see of the jobs.

mod program;
