//! Layouts to start from.

use std::cmp::Reverse;

use petgraph::unionfind::UnionFind;
use qgibbs_support::random::Rng;
use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::graph::CouplingGraph;
use super::problem::Problem;
use super::qubits::{Layout, Numbered, PerQubit, Physical, Virtual};

/// The most that a step of annealing may lengthen the ties at first, in a qubit's typical pull.
/// Below half of this, chains freeze with folds in them.
const HEAT: f32 = 4.0;
/// How many regions an annealed layout chooses its first from.
const REGIONS: usize = 6;
/// A qubit with this many times the partners of another travels to it, and not the other way round.
const HUB: usize = 3;
/// Over the number of qubits, this damps a chain's second mode critically, so only its first lasts.
const FRICTION: f32 = 20.0;

/// The most compact of `tries` balls of `count` qubits. It is connected.
fn compact_region(
    graph: &CouplingGraph,
    count: usize,
    tries: usize,
    rng: &mut Rng,
) -> Vec<Physical> {
    let mut qubits: Vec<Physical> = graph.qubits().collect();
    qubits.shuffle(rng);
    let ball = |&centre: &Physical| {
        let mut ball = qubits.clone();
        ball.sort_by_key(|&qubit| graph.distance(centre, qubit));
        ball.truncate(count);
        ball
    };
    let spread = |ball: &Vec<Physical>| -> u64 {
        let sample = ball.iter().step_by(count.div_ceil(64).max(1));
        sample.flat_map(|&a| ball.iter().map(move |&b| u64::from(graph.distance(a, b)))).sum()
    };
    qubits.iter().take(tries).map(ball).min_by_key(spread).unwrap_or_default()
}

/// A layout with no gaps on the most compact part of the device, with partners close.
pub(crate) fn compact_layout(graph: &CouplingGraph, problem: &Problem, rng: &mut Rng) -> Layout {
    /// Enough to find the best centre on a lattice, and to settle a layout within it.
    const TRIES: usize = 64;
    const STEPS_PER_QUBIT: usize = 300;
    let region = Layout::new(graph.len(), compact_region(graph, problem.width, TRIES, rng));
    let couplers = couplers_within(graph, &region).unwrap_or_default();
    let couplers = couplers.into_iter().map(|pair| pair.map(|qubit| Physical(qubit.0))).collect();
    let (part, steps) =
        (CouplingGraph::new(problem.width, couplers), STEPS_PER_QUBIT * problem.width);
    let within = InteractionGraph::of(problem).annealed(&part, steps, rng);
    Layout::new(graph.len(), within.places().iter().map(|place| region.place(Virtual(place.0))))
}

/// The pairs of qubits that `layout` puts on a coupler, if they connect all its qubits.
pub(crate) fn couplers_within(graph: &CouplingGraph, layout: &Layout) -> Option<Vec<[Virtual; 2]>> {
    let held = |&[p, q]: &[Physical; 2]| Some([layout.holder(p)?, layout.holder(q)?]);
    let couplers: Vec<[Virtual; 2]> = graph.couplers().iter().filter_map(held).collect();
    let mut groups = UnionFind::new(layout.places().len());
    let joins = couplers.iter().filter(|[a, b]| groups.union(a.index(), b.index())).count();
    (joins + 1 == layout.places().len()).then_some(couplers)
}

/// For each qubit, its partners and how much it matters to start near each.
#[derive(Clone)]
pub(super) struct InteractionGraph {
    partners: PerQubit<Virtual, Vec<(Virtual, f32)>>,
    /// The qubits that have partners, in the order in which they first meet one.
    arrivals: Vec<Virtual>,
}

impl InteractionGraph {
    pub(super) fn of(problem: &Problem) -> Self {
        Self::of_meetings(problem.width, problem.jobs.iter().map(|job| job.meeting()))
    }

    /// The same for a circuit in which a qubit with far more partners than they have travels to
    /// them. Each of those is then tied to the one before it, and not to the traveller.
    pub(super) fn with_travellers(&self, problem: &Problem) -> Self {
        let mut stand_ins: PerQubit<Virtual, Virtual> = Virtual::all(problem.width).collect();
        let degree = |qubit: Virtual| self.partners[qubit].len();
        let meetings = problem.jobs.iter().filter_map(|job| {
            let &host = job.meeting().iter().min_by_key(|&&qubit| degree(qubit))?;
            let visit = |&qubit: &Virtual| match degree(qubit) > HUB * degree(host).max(2) {
                true => std::mem::replace(&mut stand_ins[qubit], host),
                false => qubit,
            };
            let mut qubits: Vec<Virtual> = job.meeting().iter().map(visit).collect();
            qubits.sort_unstable();
            qubits.dedup();
            Some(qubits).filter(|qubits| qubits.len() > 1)
        });
        Self::of_meetings(problem.width, meetings)
    }

    /// The qubits that have partners, in their order along the graph's longest extent: the
    /// Fiedler vector, by averaging over neighbours with momentum.
    pub(super) fn by_position(&self) -> Vec<Virtual> {
        let (count, size) = (self.arrivals.len(), self.partners.values().len());
        let (mut positions, mut speeds) =
            (PerQubit::filled(size, 0.0f32), PerQubit::filled(size, 0.0f32));
        self.arrivals.iter().enumerate().for_each(|(rank, &qubit)| positions[qubit] = rank as f32);
        let masses: PerQubit<Virtual, f32> =
            self.partners.values().iter().map(|ties| ties.iter().map(|tie| tie.1).sum()).collect();
        let momentum = 1.0 - FRICTION / (count as f32 + FRICTION);
        for _ in 0..3 * count {
            for &qubit in &self.arrivals {
                let pull: f32 = self.partners[qubit]
                    .iter()
                    .map(|&(other, weight)| weight * positions[other])
                    .sum();
                speeds[qubit] =
                    momentum * speeds[qubit] + 0.5 * (pull / masses[qubit] - positions[qubit]);
            }
            self.arrivals.iter().for_each(|&qubit| positions[qubit] += speeds[qubit]);
        }
        let mut order = self.arrivals.clone();
        order.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
        order
    }

    fn of_meetings(width: usize, meetings: impl Iterator<Item = impl AsRef<[Virtual]>>) -> Self {
        let mut sums = PerQubit::filled(width, FxHashMap::<Virtual, f32>::default());
        let mut arrivals = Vec::new();
        for meeting in meetings {
            let qubits = meeting.as_ref();
            for &qubit in qubits {
                arrivals.extend(sums[qubit].is_empty().then_some(qubit));
                for &other in qubits.iter().filter(|&&other| other != qubit) {
                    *sums[qubit].entry(other).or_default() += 1.0;
                }
            }
        }
        // A pair that meets often need be brought together only a few times.
        let damped =
            |sums: &FxHashMap<Virtual, f32>| sums.iter().map(|(&q, sum)| (q, sum.sqrt())).collect();
        Self { partners: sums.values().iter().map(damped).collect(), arrivals }
    }

    pub(super) fn arrivals(&self) -> &[Virtual] {
        &self.arrivals
    }

    /// The qubits that have partners, each followed by its strongest partner that is left. For a
    /// line or a ring that is its own order. Also tells whether the last meets the first.
    pub(super) fn chain(&self) -> (Vec<Virtual>, bool) {
        let mut waiting = PerQubit::filled(self.partners.values().len(), None);
        self.arrivals
            .iter()
            .enumerate()
            .for_each(|(rank, &qubit)| waiting[qubit] = Some(Reverse(rank)));
        let mut chain: Vec<Virtual> = Vec::new();
        while chain.len() < self.arrivals.len() {
            let partners = chain.last().map_or(&[][..], |&last| &self.partners[last]);
            let left = partners.iter().filter(|(qubit, _)| waiting[*qubit].is_some());
            let strongest =
                left.max_by(|a, b| a.1.total_cmp(&b.1).then(waiting[a.0].cmp(&waiting[b.0])));
            let loneliest = || {
                let left = self.arrivals.iter().copied().filter(|&qubit| waiting[qubit].is_some());
                left.min_by_key(|&qubit| self.partners[qubit].len())
            };
            let Some(next) = strongest.map(|partner| partner.0).or_else(loneliest) else { break };
            waiting[next] = None;
            chain.push(next);
        }
        let closes = chain.len() > 3
            && self.partners[chain[0]].iter().any(|partner| chain.last() == Some(&partner.0));
        (chain, closes)
    }

    /// The mean number of partners of the qubits that have any.
    pub(super) fn mean_degree(&self) -> f32 {
        let ends: usize = self.partners.values().iter().map(Vec::len).sum();
        ends as f32 / self.arrivals.len().max(1) as f32
    }

    /// A layout that keeps partners close, by `steps` of simulated annealing.
    pub(super) fn annealed(&self, graph: &CouplingGraph, steps: usize, rng: &mut Rng) -> Layout {
        let width = self.partners.values().len();
        let mut region = compact_region(graph, width, REGIONS, rng);
        region.shuffle(rng);
        let mut layout = Layout::new(graph.len(), region);
        // How much longer the ties of the qubit on `from` get if it trades places with `to`.
        let rise = |layout: &Layout, from: Physical, to: Physical| -> f32 {
            let Some(qubit) = layout.holder(from) else { return 0.0 };
            let mut rise = 0.0;
            for &(partner, weight) in &self.partners[qubit] {
                let place = layout.place(partner);
                if place != to {
                    rise += weight
                        * (f32::from(graph.distance(to, place))
                            - f32::from(graph.distance(from, place)));
                }
            }
            rise
        };
        let squares: f32 =
            self.partners.values().iter().flatten().map(|partner| partner.1.powi(2)).sum();
        let heat = HEAT * (squares / self.arrivals.len().max(1) as f32).sqrt();
        for step in 0..steps {
            // One draw serves the step's four choices.
            let draw: u64 = rng.random();
            let pick =
                |slot: u32, count: usize| (usize::from((draw >> (16 * slot)) as u16) * count) >> 16;
            let Some(&qubit) = self.arrivals.get(pick(0, self.arrivals.len())) else { break };
            let partners = &self.partners[qubit];
            let near = graph.links(layout.place(partners[pick(1, partners.len())].0));
            let (from, to) = (layout.place(qubit), near[pick(2, near.len())].to);
            let temperature = heat * (1.0 - step as f32 / steps as f32);
            let allowed = temperature * f32::from((draw >> 48) as u16) / f32::from(u16::MAX);
            if from != to && rise(&layout, from, to) + rise(&layout, to, from) <= allowed {
                layout.exchange([from, to]);
            }
        }
        layout
    }
}
