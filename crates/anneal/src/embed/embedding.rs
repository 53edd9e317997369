//! Which qubits stand for each variable, and the files that say so.

use std::path::Path;

use indexmap::IndexMap;
use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::files;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::chains::Chains;
use super::graph::WorkingGraph;
use crate::bqm::parse_json;
use crate::model::{Bqm, keys_of};

pub(super) const FORMAT: &str = "qgibbs-embedding";
pub(super) const VERSION: u64 = 1;

/// From a variable's label, as Python prints it, to its chain of qubits.
type ChainsByLabel = IndexMap<String, Vec<usize>>;

/// The chains of each copy of a model.
#[derive(Clone, Debug, Serialize)]
pub struct Embedding {
    #[serde(rename = "embedding")]
    first: ChainsByLabel,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_copies: Vec<ChainsByLabel>,
    /// Known where the file belongs to one embedded model.
    #[serde(skip)]
    pub(super) scaling: Option<Scaling>,
}

/// How an embedded model's energies follow from those of the model.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Scaling {
    pub(super) scale: f64,
    pub(super) offset: f64,
    pub(super) softened_penalty: Option<f64>,
}

impl Embedding {
    pub(super) fn new(model: &Bqm, copies: &[Chains]) -> Self {
        let keys = keys_of(model.labels());
        let by_label = |chains: &Chains| keys.iter().cloned().zip(chains.iter().cloned()).collect();
        Self {
            first: by_label(&copies[0]),
            other_copies: copies[1..].iter().map(by_label).collect(),
            scaling: None,
        }
    }

    /// Reads our own file, the output of `embed --json`, an embedded model or Ocean's plain object.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path)?).map_err(|error| error.within(path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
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
            .find(|chains| chains.is_object())
            .filter(|chains| chains.as_object().into_iter().flatten().all(|it| it.1.is_array()))
            .ok_or_else(|| {
                Error::input("there is no embedding in this file").with_help(
                    "give a file that `embed` wrote, or a JSON object from each label to its qubits",
                )
            })?;
        let read = |chains: &Value| {
            ChainsByLabel::deserialize(chains).map_err(|cause| {
                Error::input(format!("a chain is not a list of qubit indices: {cause}"))
            })
        };
        let others = outer["other_copies"].as_array().filter(|_| outer["version"].is_u64());
        let other_copies = others.into_iter().flatten().map(read).collect::<Result<_>>()?;
        Ok(Self { first: read(chains)?, other_copies, scaling: Scaling::deserialize(outer).ok() })
    }

    /// For each copy, the chains of `model`'s variables in order: none empty, and no qubit twice.
    pub(super) fn copies(&self, model: &Bqm) -> Result<Vec<Chains>> {
        let (keys, mut taken) = (keys_of(model.labels()), FxHashSet::default());
        let mut chain = |copy: &ChainsByLabel, key: &String| {
            let Some(chain) = copy.get(key) else {
                bail!("the embedding has no chain for `{key}`, so it is for another model");
            };
            ensure!(!chain.is_empty(), "the chain of `{key}` is empty");
            for &qubit in chain {
                ensure!(taken.insert(qubit), "the embedding uses qubit {qubit} twice");
            }
            Ok(chain.clone())
        };
        let copies = [&self.first].into_iter().chain(&self.other_copies);
        copies.map(|copy| keys.iter().map(|key| chain(copy, key)).collect()).collect()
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
            frontier.extend(graph.neighbours(qubit).iter().filter(|&next| unreached.remove(next)));
        }
        ensure!(
            unreached.is_empty(),
            "the chain of `{label}` is not connected on {}",
            graph.lattice
        );
    }
    Ok(())
}
