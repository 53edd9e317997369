//! From a circuit to a machine: devices, the optimizer, the router, simulators and export.

pub(crate) mod device;
pub(crate) mod export;
pub(crate) mod opt;
pub(crate) mod route;
pub(crate) mod sim;
