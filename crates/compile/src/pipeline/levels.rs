//! The passes that each level runs on the gates of a program.

use super::list::Entry::{All, Best, Run, Then, Try};
use super::list::List;
use crate::opt::passes::Pass::*;

/// The lists of one level. Each runs on what [`SIMPLIFY`] leaves.
pub(super) struct Level {
    /// A multiple of the default level's work.
    pub(super) work: f64,
    /// For a target on which any two qubits may share a gate.
    pub(super) all_to_all: List,
    /// The forms for the router to choose among, since the shortest need not route best.
    pub(super) forms: &'static [List],
    /// A form that needs no routing, for where routing has added many gates.
    pub(super) on_couplers: List,
    /// For the routed circuit, whose gates must stay on their couplers.
    pub(super) routed: List,
}

pub(super) const LEVELS: [Level; 4] = [
    Level { work: 0.0, all_to_all: &[], forms: &[&[]], on_couplers: &[], routed: &[] },
    Level { work: 0.0, all_to_all: QUICK, forms: &[&[], QUICK], on_couplers: &[], routed: QUICK },
    Level {
        work: 1.0,
        all_to_all: CHOSEN,
        forms: &[&[], QUICK, ON_PAIRS, CHOSEN],
        on_couplers: ON_COUPLERS,
        routed: ON_PAIRS,
    },
    Level {
        work: 12.0,
        all_to_all: RACED,
        forms: &[&[], QUICK, ON_PAIRS, RACED],
        on_couplers: ON_COUPLERS,
        routed: ON_PAIRS,
    },
];

/// These find partners at any distance, so they see a long circuit whole.
pub(super) const SIMPLIFY: List = &[Run(Round), Run(Cancel), Run(PairToffolis)];

/// Small rotations that add up to a large one are merged first, and so kept.
pub(super) const APPROXIMATE: List = &[Run(Cancel), Then(Approximate, &[Run(Cancel)])];

const QUICK: List = &[Try(0.0, &[All(FOLD), All(FINISH)]), Run(Fuse)];

const ON_PAIRS: List = &[
    Try(0.0, &[All(FOLD), Try(SHALLOWER, &[Run(Schedule)]), Run(SearchOnPairs), All(FINISH)]),
    Run(Fuse),
];

/// One search, from the form that looks best.
const CHOSEN: List = &[
    Try(
        0.0,
        &[
            All(FOLD),
            Try(BEYOND_THE_SEARCH, &[Run(PauliRotations)]),
            Run(CliffordBlocks),
            Try(SHALLOWER, &[Run(Schedule)]),
            Run(Search),
            All(FINISH),
        ],
    ),
    Run(Fuse),
];

/// A search from each form. Gates that commute share more CX in a row than side by side, so both
/// orders get a chance.
const RACED: List = &[
    Best(&[
        &[All(FINISH)],
        &[
            All(FOLD),
            Best(&[
                &[
                    Run(CliffordBlocks),
                    Best(&[
                        &[Run(Search), All(FINISH)],
                        &[Then(Schedule, &[Run(Search), All(FINISH)])],
                    ]),
                ],
                &[Try(-WITHIN_REACH, &[Then(PauliRotations, &[Run(Search)])]), All(FINISH)],
            ]),
        ],
    ]),
    Run(Fuse),
];

const ON_COUPLERS: List = &[Run(Fold), Then(OnCouplers, &[Run(SearchOnPairs), All(FINISH)])];

/// Multiplying out turns T gates into rotations that no longer merge, so before folding it has to pay well.
const FOLD: List = &[
    Try(BEYOND_FOLDING, &[Then(TwoQubitRuns, &[Run(Fuse)])]),
    Run(Fold),
    Run(Cancel),
    Run(ThreeQubitRuns),
];

/// A run that shrinks to nothing lets the runs around it meet, so they are looked at again.
const FINISH: List = &[
    Run(Cancel),
    Then(TwoQubitRuns, &[All(TIDY), Then(TwoQubitRuns, &[All(TIDY), Then(TwoQubitRuns, TIDY)])]),
    Then(MirrorRuns, &[Run(SwapsLast)]),
    Run(Schedule),
    Run(Fuse),
];
const TIDY: List = &[Run(Fuse), Run(Cancel)];

/// Folding and the search seldom save this share of the gates of runs that can be multiplied out.
const BEYOND_FOLDING: f64 = 0.15;

/// The search often saves this share of a circuit's own gates, and little of newly synthesized ones.
const BEYOND_THE_SEARCH: f64 = 0.1;

/// A long search can make up for a synthesis that is this much worse.
const WITHIN_REACH: f64 = 0.08;

/// Scheduling parts gates that could share CX, so before the search it has to gain this much.
const SHALLOWER: f64 = 0.05;
