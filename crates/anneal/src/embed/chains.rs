//! The qubits that stand for each variable.

use rustc_hash::FxHashMap;

/// The qubits of each variable, in the model's order.
pub(super) type Chains = Vec<Vec<usize>>;

pub(super) fn longest(chains: &Chains) -> usize {
    chains.iter().map(Vec::len).max().unwrap_or(0)
}

pub(super) fn qubit_count(chains: &Chains) -> usize {
    chains.iter().map(Vec::len).sum()
}

/// The variable whose chain holds each qubit.
pub(super) fn owners(chains: &[Vec<usize>]) -> FxHashMap<usize, usize> {
    (0..)
        .zip(chains)
        .flat_map(|(owner, chain)| chain.iter().map(move |&qubit| (qubit, owner)))
        .collect()
}

/// For each variable, those that it interacts with.
pub(super) type Interactions = Vec<Vec<usize>>;

/// The state that `chains` of places in `answer` vote for, and the share of them that are broken.
/// A tie goes to 1, as in Ocean.
pub(super) fn vote(chains: &Chains, answer: &[bool]) -> (Vec<bool>, f64) {
    let ups = |chain: &Vec<usize>| chain.iter().filter(|&&place| answer[place]).count();
    let broken = chains.iter().filter(|chain| ups(chain) % chain.len() != 0).count();
    let state = chains.iter().map(|chain| 2 * ups(chain) >= chain.len()).collect();
    (state, broken as f64 / chains.len().max(1) as f64)
}
