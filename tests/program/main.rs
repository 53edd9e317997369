//! Runs the built program as a user would. All its tests share one binary, which links once.

mod annealing;
mod common;
mod compile;
mod conditions;
mod controls;
mod corrective;
mod defaults;
mod devices;
mod estimate;
mod fault_tolerance;
mod fitting;
mod hardware;
mod inputs;
mod limits;
mod manual;
mod optimize;
mod outputs;
mod paper;
mod qasm;
mod simulate;
mod tables;
mod train;
mod vendors;
mod verify;
