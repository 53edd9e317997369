//! Runs the built program as a user would. All its tests share one binary, which links once.

mod annealing;
mod common;
mod compile;
mod devices;
mod estimate;
mod manual;
mod optimize;
mod paper;
mod qasm;
mod simulate;
mod tables;
mod train;
