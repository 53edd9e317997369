//! From a circuit to a machine: devices, the optimizer's passes and their pipeline, the router, and
//! export. It may use the circuit, simulate and prove crates, and knows no front end.

pub mod device;
pub mod export;
pub mod opt;
pub mod pipeline;
mod route;
