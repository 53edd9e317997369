//! Which qubits stand for each variable, and the files that say so.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::graph::WorkingGraph;
use crate::anneal::bqm::{Bqm, keys_of, parse_json};
use crate::support::error::{Error, Result, bail, ensure};
use crate::support::files;

pub(super) const FORMAT: &str = "qgibbs-embedding";
pub(super) const VERSION: u64 = 1;

/// From a variable's label, as Python prints it, to its chain of qubits.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub(crate) struct Embedding(Map<String, Value>);

/// The variable whose chain holds each qubit.
pub(super) fn owners(chains: &[Vec<usize>]) -> FxHashMap<usize, usize> {
    (0..)
        .zip(chains)
        .flat_map(|(owner, chain)| chain.iter().map(move |&qubit| (qubit, owner)))
        .collect()
}

impl Embedding {
    pub(super) fn new(model: &Bqm, chains: &[Vec<usize>]) -> Self {
        Self(
            keys_of(model.labels())
                .into_iter()
                .zip(chains.iter().map(|it| it.clone().into()))
                .collect(),
        )
    }

    /// Reads our own file, the output of `embed --json`, an embedded model or Ocean's plain object.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path)?).map_err(|error| error.within(path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let whole: Value = parse_json(text, "an embedding")?;
        // A variable may be called `info`, `version` or `embedding`, but then its value is a list.
        let outer = if whole["info"].is_object() { &whole["info"] } else { &whole };
        if let Some(version) = outer["version"].as_u64() {
            ensure!(
                version <= VERSION,
                "the embedding has format version {version}, and this qgibbs reads up to {VERSION}; \
                 upgrade qgibbs"
            );
        }
        let chains = [&outer["embedding"], &outer["embedding_context"]["embedding"], &whole]
            .into_iter()
            .find_map(Value::as_object)
            .filter(|chains| chains.values().all(Value::is_array));
        chains.cloned().map(Self).ok_or_else(|| {
            Error::input("there is no embedding in this file").with_help(
                "give a file that `embed` wrote, or a JSON object from each label to its qubits",
            )
        })
    }

    /// The chains of `model`'s variables in order: none empty, and no qubit twice.
    pub(super) fn chains(&self, model: &Bqm) -> Result<Vec<Vec<usize>>> {
        let mut taken = FxHashSet::default();
        let chain = |key: String| {
            let Some(chain) = self.0.get(&key) else {
                bail!("the embedding has no chain for `{key}`, so it is for another model");
            };
            let chain = Vec::<usize>::deserialize(chain).map_err(|_| {
                Error::input(format!("the chain of `{key}` is not a list of qubit indices"))
            })?;
            ensure!(!chain.is_empty(), "the chain of `{key}` is empty");
            for &qubit in &chain {
                ensure!(taken.insert(qubit), "the embedding uses qubit {qubit} twice");
            }
            Ok(chain)
        };
        keys_of(model.labels()).into_iter().map(chain).collect()
    }
}

/// Checks that every chain is connected through working qubits and couplers.
pub(super) fn check_chains(model: &Bqm, chains: &[Vec<usize>], graph: &WorkingGraph) -> Result<()> {
    for (label, chain) in model.labels().iter().zip(chains) {
        if let Some(qubit) = chain.iter().find(|&&qubit| !graph.works(qubit)) {
            bail!(
                "the chain of `{label}` has qubit {qubit}, which is dead or not on {}",
                graph.lattice
            );
        }
        let mut unreached: FxHashSet<usize> = chain[1..].iter().copied().collect();
        let mut frontier = vec![chain[0]];
        while let Some(qubit) = frontier.pop() {
            frontier.extend(graph.neighbours(qubit).filter(|next| unreached.remove(next)));
        }
        ensure!(
            unreached.is_empty(),
            "the chain of `{label}` is not connected on {}",
            graph.lattice
        );
    }
    Ok(())
}
