//! The named values that callers choose among. They are apart from the core's own, which may grow
//! or change without a promise.

use qgibbs_anneal::bqm;
use qgibbs_circuit::qasm;
use qgibbs_compile::opt;
use qgibbs_learn::select;

use crate::jobs::engine;
use crate::quantum::gibbs;

/// Declares a public enum, and its conversion to the core's variants of the same names.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident: $core:ty { $($(#[$about:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }

        impl $name {
            pub(super) fn core(self) -> $core {
                match self {
                    $(Self::$variant => <$core>::$variant,)*
                }
            }
        }
    };
}

choice! {
    /// How a Sparse SVM's linear program is solved.
    Solver: qgibbs_learn::game::Solver {
        /// Circuits sample features, and each is answered with the best model on those found.
        Corrective,
        /// A game of many small steps, in which circuits sample features.
        Saddle,
        /// The published bisection over games, in which circuits sample for both players.
        Paper,
        /// The simplex method, with no circuit.
        Exact,
    }
}

choice! {
    /// How a circuit draws a Gibbs sample.
    Sampler: gibbs::Sampler {
        /// It computes every score through lookups, and amplifies the high ones.
        Oracle,
        /// The paper's singular value transformation.
        Qsvt,
        /// It loads a distribution that was computed classically.
        Direct,
    }
}

choice! {
    /// What runs the circuits of a training run.
    Engine: engine::Engine {
        /// The simulator where that is quick, and else emulation.
        Auto,
        /// The simulator.
        Gates,
        /// Each outcome is drawn from its exact distribution; the same circuits are counted.
        Emulated,
    }
}

choice! {
    /// What the optimizer and the router lower.
    Objective: opt::Objective {
        /// The number of two-qubit gates.
        Gates,
        /// The layers of two-qubit gates.
        Depth,
        /// The chance of an error, from gates and from waiting.
        Success,
    }
}

choice! {
    /// A vendor's form of OpenQASM.
    Dialect: qasm::Dialect {
        /// Version 3, as Qiskit reads it.
        Qasm3,
        /// Strict version 2.
        Qasm2,
        /// Amazon Braket's version 3.
        Braket,
        /// Version 2 with Quantinuum's gates.
        Quantinuum,
    }
}

choice! {
    /// What makes one subset of features better than another.
    Criterion: select::Criterion {
        /// The most mutual and conditional mutual information.
        Miqubo,
        /// The most mutual information, each feature on its own.
        Mi,
        /// The most joint mutual information of its pairs.
        Jmi,
        /// Minimum redundancy, maximum relevance.
        Mrmr,
    }
}

choice! {
    /// A file format for a binary quadratic model.
    BqmFormat: bqm::BqmFormat {
        /// dimod's JSON, over 0 and 1.
        BqmJson,
        /// dimod's JSON, over spins.
        IsingJson,
        /// dimod's binary file.
        Bqm,
        /// Lines of `i j bias`.
        Coo,
        /// The LP format.
        Lp,
        /// dimod's constrained model, with the number of features as a constraint.
        Cqm,
    }
}
