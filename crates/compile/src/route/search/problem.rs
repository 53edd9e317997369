//! What the search needs to know of a circuit: which qubits must meet, and in what order.
//!
//! Each qubit has a *lane* that lists its jobs, and one more lane keeps the classical operations in
//! order. A lane is cut into *eras*, within which the jobs commute.

use std::ops::Range;

use super::qubits::{Layout, Numbered, PerQubit, Physical, Virtual};

/// The serial sweep runs no job this many places or more ahead of one that is not done.
pub(super) const WINDOW: usize = u64::BITS as usize;

/// Where a job's qubits must be for it to run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Adjacency {
    Anywhere,
    /// Two neighbours. `with_swap` is what a swap straight afterwards adds to the gate.
    Pair {
        with_swap: i32,
        bridgeable: bool,
    },
    /// Three qubits on a path.
    Triple,
}

pub(crate) struct Job {
    pub adjacency: Adjacency,
    /// In the device's two-qubit gates.
    pub gates: i32,
    /// Those of its first three lanes; a job with fewer repeats its last.
    pub qubits: [Virtual; 3],
    /// The top bit is set if the job just before must be done first, the next for the job before
    /// that, and so on.
    pub waits_for: u64,
    turns: Range<u32>,
}

impl Job {
    /// The qubits that must be brought together.
    pub(crate) fn meeting(&self) -> &[Virtual] {
        match self.adjacency {
            Adjacency::Anywhere => &[],
            Adjacency::Pair { .. } => &self.qubits[..2],
            Adjacency::Triple => &self.qubits,
        }
    }
}

/// A job's place in one lane.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub lane: Virtual,
    pub position: u32,
    /// How many of the lane's jobs lie in earlier eras.
    pub era_start: u32,
}

/// A job as one lane sees it.
#[derive(Clone, Copy)]
pub(crate) struct Queued {
    pub job: u32,
    pub era_start: u32,
    /// The turn of the qubit that this one must meet.
    pub partner: Option<Turn>,
}

/// In the device's two-qubit gates.
#[derive(Clone, Copy)]
pub(crate) struct Prices {
    pub cz: i32,
    pub swap: i32,
    /// A swap with a vacant qubit.
    pub shift: i32,
}

impl Prices {
    #[inline(always)]
    pub(crate) fn of_swap(&self, layout: &Layout, [p, q]: [Physical; 2]) -> i32 {
        if layout.is_vacant(p) || layout.is_vacant(q) { self.shift } else { self.swap }
    }
}

pub(crate) struct Problem {
    pub width: usize,
    pub jobs: Vec<Job>,
    pub lanes: PerQubit<Virtual, Vec<Queued>>,
    pub prices: Prices,
    /// Whether the initial layout is given, so that not even an untouched qubit moves for free.
    pub is_pinned: bool,
    /// The two-qubit gates of the jobs themselves, and their depth in the order given.
    pub gates: i32,
    pub depth: i32,
    turns: Vec<Turn>,
    /// For each lane, its last era and when its last job ends.
    ends: PerQubit<Virtual, (u32, i32)>,
}

impl Problem {
    pub(crate) fn new(width: usize, prices: Prices) -> Self {
        let (lanes, ends) =
            (PerQubit::filled(width + 1, Vec::new()), PerQubit::filled(width + 1, (0, 0)));
        Self {
            width,
            jobs: Vec::new(),
            lanes,
            prices,
            is_pinned: false,
            gates: 0,
            depth: 0,
            turns: Vec::new(),
            ends,
        }
    }

    pub(crate) fn classical_lane(&self) -> Virtual {
        Virtual::at(self.width)
    }

    /// Adds a job in the given era of each of its lanes. The qubits that must meet come first.
    pub(crate) fn push(&mut self, adjacency: Adjacency, gates: i32, eras: &[(Virtual, u32)]) {
        let (job, first_turn) = (self.jobs.len(), self.turns.len());
        let end = gates + eras.iter().map(|&(lane, _)| self.ends[lane].1).max().unwrap_or(0);
        let mut waits_for = 0;
        for &(lane, era) in eras {
            let queue = &self.lanes[lane];
            let position = queue.len() as u32;
            let same_era = queue.last().filter(|_| self.ends[lane].0 == era);
            let era_start = same_era.map_or(position, |last| last.era_start);
            let behind = queue[..era_start as usize].iter().rev().map(|q| job - q.job as usize);
            behind.take_while(|&by| by < WINDOW).for_each(|by| waits_for |= 1 << (WINDOW - by));
            self.turns.push(Turn { lane, position, era_start });
            self.ends[lane] = (era, end);
        }
        let turns = &self.turns[first_turn..];
        for (side, turn) in turns.iter().enumerate() {
            let meets = matches!(adjacency, Adjacency::Pair { .. }) && side < 2;
            let partner = meets.then(|| turns[1 - side]);
            self.lanes[turn.lane].push(Queued {
                job: job as u32,
                era_start: turn.era_start,
                partner,
            });
        }
        let qubits = [0, 1, 2].map(|k| eras[k.min(eras.len() - 1)].0);
        let turns = first_turn as u32..self.turns.len() as u32;
        self.jobs.push(Job { adjacency, gates, qubits, waits_for, turns });
        (self.gates, self.depth) = (self.gates + gates, self.depth.max(end));
    }

    #[inline(always)]
    pub(crate) fn turns(&self, job: &Job) -> &[Turn] {
        &self.turns[job.turns.start as usize..job.turns.end as usize]
    }

    /// The same jobs from last to first.
    pub(crate) fn reversed(&self) -> Self {
        let (mut reversed, mut eras) = (Self::new(self.width, self.prices), Vec::new());
        for job in self.jobs.iter().rev() {
            eras.clear();
            eras.extend(self.turns(job).iter().map(|turn| (turn.lane, turn.era_start)));
            reversed.push(job.adjacency, job.gates, &eras);
        }
        reversed
    }

    /// Whether it runs enough gates side by side for the parallel sweep, which knows no triples.
    pub(crate) fn is_wide(&self) -> bool {
        3 * self.gates > 5 * self.depth && !self.has_triples()
    }

    /// Whether a typical job commutes with several that come just before it on a lane.
    pub(crate) fn commutes_widely(&self) -> bool {
        let passed: u64 =
            self.turns.iter().map(|turn| u64::from(turn.position - turn.era_start)).sum();
        passed > 3 * self.turns.len() as u64
    }

    /// What no plan for the jobs in their order costs less than.
    pub(crate) fn least_loss(&self, layer_price: f32) -> f32 {
        // With iSWAP, a CZ and a swap together are half the price of the CZ alone.
        (self.gates as f32 + layer_price * self.depth as f32) / self.prices.cz as f32
    }

    pub(crate) fn has_triples(&self) -> bool {
        self.jobs.iter().any(|job| job.adjacency == Adjacency::Triple)
    }
}
