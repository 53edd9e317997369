//! From a circuit to a machine: devices, the optimizer, the router, simulators and export.

pub mod device;
pub mod export;
pub mod opt;
pub mod route;
