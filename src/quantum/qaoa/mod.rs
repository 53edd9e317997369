//! QAOA for a binary quadratic model. Qubit i at 1 means that variable i is 1 or +1.

mod ansatz;
mod tune;

pub(crate) use ansatz::Ansatz;
pub(crate) use tune::{Performance, tune};
