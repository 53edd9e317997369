//! A request to embed a model.

use std::str::FromStr;

use super::embedding::Embedding;
use crate::model::Vartype;

/// How many copies of a model to lay side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copies {
    Count(usize),
    /// As many as fit.
    Most,
}

impl FromStr for Copies {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(count) if count > 0 => Ok(Self::Count(count)),
            _ if text == "max" => Ok(Self::Most),
            _ => Err("give a whole number from 1 up, or `max`"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct EmbedOptions {
    /// Chains to use in place of searching for some.
    pub embedding: Option<Embedding>,
    pub copies: Copies,
    /// Whether a noisy simulation chooses what these options leave open. Without it, the Ising
    /// form is spread, with its own penalty and with torque compensation.
    pub rehearse: bool,
    /// In the units of the model's Ising form.
    pub chain_strength: Option<f64>,
    /// The form of the model whose linear biases are shared evenly along each chain.
    pub spread: Option<Vartype>,
    /// Whether a selection keeps its penalty, and with it the energy of every state.
    pub keep_penalty: bool,
    /// Whether couplings may use the annealer's extended range.
    pub extended_j: bool,
    /// The deviation of the noise that the annealer is taken to add to each scaled bias.
    pub precision: f64,
    pub seed: u64,
}

impl Default for EmbedOptions {
    fn default() -> Self {
        Self {
            embedding: None,
            copies: Copies::Count(1),
            rehearse: true,
            chain_strength: None,
            spread: None,
            keep_penalty: false,
            extended_j: false,
            precision: 0.01,
            seed: 0,
        }
    }
}
