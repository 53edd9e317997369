//! Where a parallel sweep stands, with the gain of every swap kept up to date.
//!
//! Each job near the front *ties* its two qubits, the more strongly the sooner it can run. The
//! *strain* is the weighted length of all ties, and a swap's gain is what it takes off the strain.

use super::graph::CouplingGraph;
use super::plan::Move;
use super::problem::{Adjacency, Job, Problem, Turn};
use super::qubits::{Layout, Numbered, PerQubit, Physical, Virtual, hash_of_job};

/// A lane's jobs are out of sight this many places after the first that is not done.
const SIGHT: u32 = 16;
/// The weight of a job that can run now, and the length of a tie that one swap would close.
pub(super) const UNIT: i32 = 64;
/// A tie's weight, by how many jobs must come first on the later of its two lanes.
const WEIGHTS: [i32; 4] = [UNIT, 20, 6, 2];
/// Length grows with this power of distance, so that the farthest pairs set off first.
const STIFFNESS: f32 = 1.06;

/// What stays the same through a sweep.
pub(super) struct Field<'a> {
    pub graph: &'a CouplingGraph,
    pub problem: &'a Problem,
    /// The length of a tie by its distance.
    lengths: Vec<i32>,
}

impl<'a> Field<'a> {
    pub(super) fn new(graph: &'a CouplingGraph, problem: &'a Problem) -> Self {
        let length =
            |distance: usize| UNIT as f32 * (distance.saturating_sub(1) as f32).powf(STIFFNESS);
        Self {
            graph,
            problem,
            lengths: (0..=graph.len()).map(|distance| length(distance) as i32).collect(),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// The first job not done, and a bit for each job done from there on.
    first: u32,
    done: u32,
    finished: u32,
    /// The era of the last job done.
    era_start: u32,
}

#[derive(Clone)]
pub(super) struct Front {
    pub layout: Layout,
    lanes: PerQubit<Virtual, Progress>,
    /// When each qubit is next free, in two-qubit gates; `UNTOUCHED` before its first.
    clocks: PerQubit<Physical, i32>,
    /// For each coupler, a job into which a swap can merge: all that has followed commutes with it.
    last_jobs: Vec<Option<u32>>,
    pub gains: Vec<i32>,
    pub totals: Totals,
}

const UNTOUCHED: i32 = -1;

#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    /// The gates that swaps have added.
    pub added: i32,
    pub depth: i32,
    pub jobs_done: u32,
    pub strain: i64,
    /// The sum of the ties' weights.
    pub tied: i32,
    /// Identifies the layout and the set of jobs done.
    pub hash: u64,
}

/// Collects the moves of the one path that is written out.
pub(super) struct Record {
    pub moves: Vec<Option<Move>>,
    /// Where each job is in `moves`.
    positions: Vec<usize>,
}

impl Record {
    pub(super) fn new(problem: &Problem) -> Self {
        Self { moves: Vec::new(), positions: vec![0; problem.jobs.len()] }
    }
}

impl Front {
    /// Runs all that can run on `layout`.
    pub(super) fn new(field: &Field, layout: &Layout, mut record: Option<&mut Record>) -> Self {
        let (couplers, lanes) = (field.graph.couplers().len(), field.problem.width + 1);
        let mut front = Self {
            layout: layout.clone(),
            lanes: PerQubit::filled(lanes, Progress::default()),
            clocks: PerQubit::filled(
                field.graph.len(),
                if field.problem.is_pinned { 0 } else { UNTOUCHED },
            ),
            last_jobs: vec![None; couplers],
            gains: vec![0; couplers],
            totals: Totals::default(),
        };
        let all: Vec<Virtual> = Virtual::all(lanes).collect();
        front.tie_all(field, &all, 1);
        front.run_ready(field, &mut all.clone(), &mut record);
        front
    }

    pub(super) fn is_done(&self, field: &Field) -> bool {
        self.totals.jobs_done as usize == field.problem.jobs.len()
    }

    /// When the circuit's qubits are next free, on average.
    pub(super) fn mean_clock(&self) -> f64 {
        let places = self.layout.places();
        places.iter().map(|&place| f64::from(self.clocks[place])).sum::<f64>() / places.len() as f64
    }

    /// What a swap would add in gates, and when it would start.
    #[inline(always)]
    pub(super) fn price_and_start(&self, field: &Field, coupler: usize) -> (i32, i32) {
        let pair @ [p, q] = field.graph.couplers()[coupler];
        let start = self.clocks[p].max(self.clocks[q]);
        let merged = self.last_jobs[coupler].map(|job| &field.problem.jobs[job as usize]);
        match merged {
            _ if start == UNTOUCHED => (0, start),
            Some(&Job { adjacency: Adjacency::Pair { with_swap, .. }, .. }) => (with_swap, start),
            _ => (field.problem.prices.of_swap(&self.layout, pair), start),
        }
    }

    /// Swaps across a coupler, and runs all that can run then. `awake` is room to work in.
    pub(super) fn swap(
        &mut self,
        field: &Field,
        coupler: usize,
        awake: &mut Vec<Virtual>,
        mut record: Option<&mut Record>,
    ) {
        let pair = field.graph.couplers()[coupler];
        let (price, start) = self.price_and_start(field, coupler);
        if let Some(record) = &mut record {
            if let Some(job) = self.last_jobs[coupler] {
                let run = record.moves[record.positions[job as usize]].take();
                record.moves.push(run);
            }
            record.moves.push(Some(if start == UNTOUCHED {
                Move::Relabel(pair)
            } else {
                Move::Swap(pair)
            }));
        }
        if start != UNTOUCHED {
            self.totals.added += price;
            self.occupy(pair, (start + price).max(0));
            self.seal(field, pair[0]);
            self.seal(field, pair[1]);
        }
        awake.extend(self.layout.holder(pair[0]));
        awake.extend(self.layout.holder(pair[1]));
        self.tie_all(field, awake, -1);
        self.totals.hash ^= self.layout.hash_of_exchange(pair);
        self.layout.exchange(pair);
        self.tie_all(field, awake, 1);
        self.run_ready(field, awake, &mut record);
    }

    /// The job that can run now with the fewest swaps, and the earliest such.
    pub(super) fn nearest_job(&self, field: &Field) -> Option<u32> {
        let lanes = Virtual::all(field.problem.width);
        let seen = lanes.flat_map(|lane| self.current(field, lane));
        let rank = |job: &Job| {
            let (p, q) = (self.layout.place(job.qubits[0]), self.layout.place(job.qubits[1]));
            (field.graph.distance(p, q), self.clocks[p].max(self.clocks[q]))
        };
        seen.filter(|&job| self.is_ready(field, job))
            .min_by_key(|&job| rank(&field.problem.jobs[job as usize]))
    }

    /// The next swap that brings the qubits of `job` together, by moving whichever is free first.
    pub(super) fn step_towards(&self, field: &Field, job: u32) -> Option<usize> {
        let qubits = field.problem.jobs[job as usize].qubits;
        let (p, q) = (self.layout.place(qubits[0]), self.layout.place(qubits[1]));
        let steps = field.graph.steps(p, q).chain(field.graph.steps(q, p));
        let couplers =
            steps.map(|link| link.coupler as usize).filter(|_| field.graph.distance(p, q) > 1);
        couplers.min_by_key(|&coupler| {
            let (price, start) = self.price_and_start(field, coupler);
            (price * UNIT * UNIT / 4 - self.gains[coupler], start)
        })
    }

    /// The jobs in sight on a lane that are not done and lie in its present era.
    #[inline]
    fn current<'a>(&self, field: &Field<'a>, lane: Virtual) -> impl Iterator<Item = u32> + use<'a> {
        let Progress { first, done, finished, .. } = self.lanes[lane];
        let coming = field.problem.lanes[lane][first as usize..].iter().zip(0..SIGHT);
        let present = coming.take_while(move |(queued, _)| queued.era_start <= finished);
        present.filter(move |(_, offset)| done >> offset & 1 == 0).map(|(queued, _)| queued.job)
    }

    #[inline]
    fn is_ready(&self, field: &Field, job: u32) -> bool {
        field.problem.turns(&field.problem.jobs[job as usize]).iter().all(|turn| {
            let lane = &self.lanes[turn.lane];
            turn.era_start <= lane.finished && turn.position < lane.first + SIGHT
        })
    }

    /// Runs the jobs on the `awake` lanes that need no swap, and those that this frees in turn.
    fn run_ready(
        &mut self,
        field: &Field,
        awake: &mut Vec<Virtual>,
        record: &mut Option<&mut Record>,
    ) {
        while let Some(lane) = awake.pop() {
            let runnable = self.current(field, lane).find(|&index| {
                let job = &field.problem.jobs[index as usize];
                let place = |side: usize| self.layout.place(job.qubits[side]);
                (job.adjacency == Adjacency::Anywhere
                    || field.graph.distance(place(0), place(1)) == 1)
                    && self.is_ready(field, index)
            });
            let Some(index) = runnable else { continue };
            if let Some(record) = record {
                record.positions[index as usize] = record.moves.len();
                record.moves.push(Some(Move::Run(index)));
            }
            let (job, others) = (&field.problem.jobs[index as usize], awake.len());
            let turns = field.problem.turns(job);
            awake.extend(turns.iter().map(|turn| turn.lane));
            self.tie_all(field, &awake[others..], -1);
            turns.iter().for_each(|turn| self.advance(field, turn));
            self.tie_all(field, &awake[others..], 1);
            self.totals.jobs_done += 1;
            self.totals.hash ^= hash_of_job(index);
            if job.adjacency != Adjacency::Anywhere {
                let (p, q) = (self.layout.place(job.qubits[0]), self.layout.place(job.qubits[1]));
                self.occupy([p, q], self.clocks[p].max(self.clocks[q]).max(0) + job.gates);
                // With more lanes, it could not be put off until the swap.
                let last_job = (turns.len() == 2).then_some(index);
                self.last_jobs[field.graph.step(p, q).coupler as usize] = last_job;
            }
        }
    }

    #[inline]
    fn advance(&mut self, field: &Field, turn: &Turn) {
        let lane = &mut self.lanes[turn.lane];
        lane.done |= 1 << (turn.position - lane.first);
        let passed = lane.done.trailing_ones();
        (lane.first, lane.done) = (lane.first + passed, lane.done >> passed);
        lane.finished += 1;
        let is_new_era = std::mem::replace(&mut lane.era_start, turn.era_start) != turn.era_start;
        if turn.lane != field.problem.classical_lane() {
            let place = self.layout.place(turn.lane);
            self.clocks[place] = self.clocks[place].max(0);
            if is_new_era {
                self.seal(field, place);
            }
        }
    }

    #[inline(always)]
    fn occupy(&mut self, [p, q]: [Physical; 2], until: i32) {
        (self.clocks[p], self.clocks[q]) = (until, until);
        self.totals.depth = self.totals.depth.max(until);
    }

    /// No swap can merge any more into what has run on `qubit`.
    #[inline(always)]
    fn seal(&mut self, field: &Field, qubit: Physical) {
        for link in field.graph.links(qubit) {
            self.last_jobs[link.coupler as usize] = None;
        }
    }

    /// Adds each tie of `lanes` once, or takes it away if `sign` is −1.
    fn tie_all(&mut self, field: &Field, lanes: &[Virtual], sign: i32) {
        for (index, &lane) in lanes.iter().enumerate() {
            let own = self.lanes[lane];
            let queue = &field.problem.lanes[lane];
            for offset in 0..SIGHT.min(queue.len() as u32 - own.first) {
                let queued = &queue[(own.first + offset) as usize];
                let rank = queued.era_start.saturating_sub(own.finished) as usize;
                if rank >= WEIGHTS.len() {
                    break;
                }
                let Some(turn) = queued.partner else { continue };
                let other = &self.lanes[turn.lane];
                let rank = rank.max(turn.era_start.saturating_sub(other.finished) as usize);
                if own.done >> offset & 1 == 0
                    && rank < WEIGHTS.len()
                    && turn.position < other.first + SIGHT
                    && !lanes[..index].contains(&turn.lane)
                {
                    let (p, q) = (self.layout.place(lane), self.layout.place(turn.lane));
                    self.tie(field, p, q, sign * WEIGHTS[rank]);
                }
            }
        }
    }

    #[inline(always)]
    fn tie(&mut self, field: &Field, p: Physical, q: Physical, weight: i32) {
        let length = |a, b| field.lengths[usize::from(field.graph.distance(a, b))];
        let now = length(p, q);
        self.totals.strain += i64::from(weight * now);
        self.totals.tied += weight;
        for link in field.graph.links(p) {
            self.gains[link.coupler as usize] += weight * (now - length(q, link.to));
        }
        for link in field.graph.links(q) {
            self.gains[link.coupler as usize] += weight * (now - length(p, link.to));
        }
    }
}
