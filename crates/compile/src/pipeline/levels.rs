//! The passes that each level runs on the gates of a program.

use super::list::Entry::{All, Best, Need, Run, Then, Try, Until};
use super::list::List;
use crate::opt::passes::Pass::*;
use crate::opt::settings::Effort;

/// A list of passes, and how long those that search may run.
#[derive(Clone, Copy)]
pub(super) struct Stage(pub(super) List, pub(super) Effort);

/// The stages of one level. Each runs on what [`SIMPLIFY`] leaves.
pub(super) struct Level {
    /// For a target on which any two qubits may share a gate.
    pub(super) all_to_all: Stage,
    /// The forms for the router to choose among, since the shortest need not route best. Those after
    /// the first count only if they differ from the circuit and from each other.
    pub(super) forms: &'static [Stage],
    /// A form that needs no routing, for where routing has added many gates.
    pub(super) on_couplers: Stage,
    /// For the routed circuit, whose gates must stay on their couplers.
    pub(super) routed: Stage,
}

pub(super) const LEVELS: [Level; 4] = [
    Level { all_to_all: NOTHING, forms: &[NOTHING], on_couplers: NOTHING, routed: NOTHING },
    Level {
        all_to_all: Stage(QUICK, BRIEF),
        forms: &[Stage(FOLDED, BRIEF)],
        on_couplers: NOTHING,
        routed: Stage(&[Run(Fold), All(FINISH)], BRIEF),
    },
    Level {
        all_to_all: Stage(CHOSEN, USUAL),
        forms: &[Stage(FOLDED, BRIEF), Stage(SEARCHED, BRIEF), Stage(SYNTHESIZED, BRIEF)],
        on_couplers: Stage(ON_COUPLERS, USUAL),
        routed: Stage(POLISH, ROUTED),
    },
    Level {
        all_to_all: Stage(RACED, LONG),
        forms: &[NOTHING, Stage(QUICK, LONG), Stage(ON_PAIRS, LONG), Stage(RACED, LONG)],
        on_couplers: Stage(ON_COUPLERS, LONG),
        routed: Stage(POLISH, LONG),
    },
];

/// The default level on a calibrated device. That circuit is meant to run, and each gate then costs
/// success, so more forms are routed.
pub(super) const CALIBRATED: Level = Level {
    forms: &[
        NOTHING,
        Stage(QUICK, BRIEF),
        Stage(SEARCHED, BRIEF),
        Stage(ON_PAIRS, BRIEF),
        Stage(CHOSEN, USUAL),
    ],
    ..LEVELS[2]
};

pub(super) const NOTHING: Stage = Stage(&[], BRIEF);

/// Two dozen sweeps find nine tenths of what hundreds do.
const USUAL: Effort = Effort { sweeps: [24.0, 600.0], work: 1.0, gates_per_rotation: 1.0 };
/// Enough to show whether a form gains much.
const BRIEF: Effort = Effort { sweeps: [16.0, 16.0], work: 0.5, ..USUAL };
/// Swaps leave much to find in a circuit of any length, and this takes about as long as routing it.
const ROUTED: Effort = Effort { sweeps: [50.0, 100.0], ..USUAL };
const LONG: Effort = Effort { sweeps: [400.0, 4000.0], work: 12.0, gates_per_rotation: 0.25 };

/// These find partners at any distance, so they see a long circuit whole.
pub(super) const SIMPLIFY: List = &[All(CANCEL), Run(PairToffolis)];
pub(super) const CANCEL: List = &[Run(Round), Run(Cancel)];

/// Rotations about one string merge, and the gates that led to the vanished ones then cancel.
pub(super) const MERGE: List = &[Run(Fold), Run(Cancel)];

/// Small rotations that add up to a large one are merged first, and so kept. The proof compares
/// the circuit before and after `Approximate` gate by gate, so both must be written alike.
pub(super) const APPROXIMATE: List =
    &[Run(Restate), Run(Cancel), Then(Approximate, &[Run(Cancel)])];

const QUICK: List = &[Try(0.0, &[All(FOLD), All(FINISH)]), Run(Fuse)];

const ON_PAIRS: List = &[
    Try(0.0, &[All(FOLD), Try(SHALLOWER, &[Run(Schedule)]), Run(SearchOnPairs), All(FINISH)]),
    Run(Fuse),
];

/// A search from the circuit as it is, and from each other form that looks much better.
const CHOSEN: List = &[
    Try(
        0.0,
        &[
            All(FOLD),
            Until(
                OUT_OF_REACH,
                &[
                    &[Try(BEYOND_THE_SEARCH, &[Need(PauliRotations), All(SEARCH)])],
                    &[Run(CliffordBlocks), Until(OUT_OF_REACH, &[SCHEDULED, SEARCH])],
                ],
            ),
        ],
    ),
    Run(Fuse),
];

const SEARCH: List = &[Run(Search), All(FINISH)];

/// Gates that commute may share more CX in a row or side by side.
const SCHEDULED: List = &[Try(MUCH_SHALLOWER, &[Need(Schedule), All(SEARCH)])];

/// A search from each form, and one more from the best result.
const RACED: List = &[
    Best(&[
        FINISH,
        &[
            All(FOLD),
            Best(&[
                &[Run(CliffordBlocks), Best(&[SEARCH, &[Need(Schedule), All(SEARCH)]])],
                &[Try(-WITHIN_REACH, &[Need(PauliRotations), Run(Search)]), All(FINISH)],
            ]),
        ],
    ]),
    Try(0.0, SEARCH),
    Run(Fuse),
];

/// Whole Toffolis and the circuit's own pairs route best, so a form has to be much shorter.
const FOLDED: List = &[Try(WORTH_ROUTING, FOLD)];
const SEARCHED: List =
    &[All(FOLDED), Try(WORTH_ROUTING, &[Run(Fold), Run(Cancel), Run(SearchOnPairs)])];
const SYNTHESIZED: List = &[Try(WORTH_NEW_PAIRS, &[Run(Fold), Run(Cancel), Need(PauliRotations)])];

const POLISH: List = &[Run(Fold), Run(Cancel), Run(SearchOnPairs), All(FINISH)];

const ON_COUPLERS: List = &[Run(Fold), Run(OnCouplers)];

/// Multiplying out turns T gates into rotations that no longer merge, so before folding it has to pay well.
const FOLD: List =
    &[Try(BEYOND_FOLDING, &[Need(TwoQubitRuns), Run(Fuse)]), All(MERGE), Run(ThreeQubitRuns)];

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

/// The search seldom saves this share, so a form that has done so needs no rival.
const OUT_OF_REACH: f64 = 0.3;

/// Where gates count most, this is a sixth of the depth. Less makes too like a form to search again.
const MUCH_SHALLOWER: f64 = 0.02;

/// What a form must gain to make up for Toffolis that are taken apart, and for gates on new pairs.
const WORTH_ROUTING: f64 = 0.4;
const WORTH_NEW_PAIRS: f64 = 0.3;

/// A long search can make up for a synthesis that is this much worse.
const WITHIN_REACH: f64 = 0.08;

/// Scheduling parts gates that could share CX, so before the search it has to gain this much.
const SHALLOWER: f64 = 0.15;
