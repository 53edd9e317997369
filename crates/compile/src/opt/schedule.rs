//! Reorders commuting gates so that they run side by side.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use qgibbs_circuit::ir::{Gate, Kind, Qubit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cancel::commuting_axis;
use super::gates::{two_qubit_gates, width};
use super::objective::Size;
use super::synth::Axis;

/// The most jobs that may overtake each other on one wire, which keeps the pass linear.
const GROUP_JOBS: usize = 64;

/// The same gates in an order that is no deeper.
pub(super) fn schedule(gates: &[Gate]) -> Vec<Gate> {
    let reordered = Scheduler::new(gates).run();
    if Size::of(&reordered).depth < Size::of(gates).depth { reordered } else { gates.to_vec() }
}

/// Gates that move as one: a single gate, or a run on one pair from its first CX to its last.
/// So a ZZ rotation commutes with its like, though its two CX do not.
fn jobs(gates: &[Gate]) -> Vec<Vec<Gate>> {
    let mut jobs: Vec<Vec<Gate>> = Vec::new();
    // For each wire, its last job if that can grow, and the one-qubit gates since.
    let mut last: Vec<(Option<usize>, Vec<Gate>)> = vec![(None, Vec::new()); width(gates)];
    for gate in gates {
        let job_on = |qubit| last[qubit as usize].0;
        let open = match *gate.qubits() {
            [qubit] => {
                last[qubit as usize].1.push(*gate);
                continue;
            }
            [a, b] if gate.kind == Kind::Cx && job_on(a) == job_on(b) => job_on(a),
            _ => None,
        };
        let job = open.unwrap_or_else(|| {
            for &qubit in gate.qubits() {
                jobs.extend(last[qubit as usize].1.drain(..).map(|gate| vec![gate]));
            }
            jobs.push(Vec::new());
            jobs.len() - 1
        });
        for &qubit in gate.qubits() {
            jobs[job].append(&mut last[qubit as usize].1);
        }
        jobs[job].push(*gate);
        // A job that commutes is closed, lest it swallow the rotations that follow and lose that.
        let closed = gate.kind != Kind::Cx || (open.is_some() && axis_of(&jobs[job], 0).is_some());
        for &qubit in gate.qubits() {
            last[qubit as usize].0 = (!closed && jobs[job].len() < GROUP_JOBS).then_some(job);
        }
    }
    jobs.extend(last.into_iter().flat_map(|(_, rest)| rest).map(|gate| vec![gate]));
    jobs
}

/// The Pauli operator on its first gate's qubit number `slot` that a job commutes with.
fn axis_of(job: &[Gate], slot: usize) -> Option<Axis> {
    if let [gate] = job {
        return commuting_axis(gate, slot);
    }
    let side = |qubit| usize::from(qubit != job[0].qubits()[0]);
    // CX spreads a Z from its target to its control and an X the other way, with no sign.
    [(Axis::Z, 1), (Axis::X, 0)].into_iter().find_map(|(axis, source)| {
        let start = [slot == 0, slot == 1];
        let mut present = start;
        for gate in job {
            match *gate.qubits() {
                [qubit] if present[side(qubit)] && commuting_axis(gate, 0) != Some(axis) => {
                    return None;
                }
                [_] => {}
                ref pair => present[side(pair[1 - source])] ^= present[side(pair[source])],
            }
        }
        (present == start).then_some(axis)
    })
}

/// Jobs that follow each other on a wire and commute there.
#[derive(Default)]
struct Group {
    waiting: Vec<usize>,
    axis: Option<Axis>,
    /// The layers that its waiting jobs take.
    load: usize,
    next: Option<usize>,
    /// A lower bound on the layers from its start to the end of the circuit.
    tail: usize,
}

struct Job {
    gates: Vec<Gate>,
    layers: usize,
    /// Its group on each qubit of its first gate.
    groups: [usize; 3],
}

impl Job {
    fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.gates[0].qubits().iter().map(|&wire| wire as usize).zip(self.groups)
    }
}

/// List scheduling: whenever wires fall free, the jobs with the most work behind them start first.
struct Scheduler {
    jobs: Vec<Job>,
    groups: Vec<Group>,
    /// The group that each wire is working through.
    current: Vec<Option<usize>>,
}

impl Scheduler {
    fn new(gates: &[Gate]) -> Self {
        let mut this =
            Self { jobs: Vec::new(), groups: Vec::new(), current: vec![None; width(gates)] };
        let mut latest = this.current.clone();
        for gates in jobs(gates) {
            let layers = gates.iter().map(two_qubit_gates).sum();
            let mut groups = [0; 3];
            for (slot, &wire) in gates[0].qubits().iter().enumerate() {
                groups[slot] = this.join(wire as usize, axis_of(&gates, slot), &mut latest);
                this.groups[groups[slot]].waiting.push(this.jobs.len());
                this.groups[groups[slot]].load += layers;
            }
            this.jobs.push(Job { gates, layers, groups });
        }
        for job in this.jobs.iter().rev() {
            let after = job.places().map(|(_, group)| this.after(group)).max().unwrap_or(0);
            for (_, group) in job.places() {
                let own = this.groups[group].load + this.after(group);
                this.groups[group].tail = this.groups[group].tail.max(own).max(job.layers + after);
            }
        }
        this
    }

    /// The group in which the next job on `wire` belongs.
    fn join(&mut self, wire: usize, axis: Option<Axis>, latest: &mut [Option<usize>]) -> usize {
        let fresh = self.groups.len();
        match latest[wire].map(|group| (group, &mut self.groups[group])) {
            Some((index, group))
                if axis.is_some() && group.axis == axis && group.waiting.len() < GROUP_JOBS =>
            {
                return index;
            }
            Some((_, group)) => group.next = Some(fresh),
            None => self.current[wire] = Some(fresh),
        }
        self.groups.push(Group { axis, ..Group::default() });
        *latest[wire].insert(fresh)
    }

    fn after(&self, group: usize) -> usize {
        self.groups[group].next.map_or(0, |next| self.groups[next].tail)
    }

    fn run(mut self) -> Vec<Gate> {
        let mut free_at = vec![0; self.current.len()];
        let mut events: BinaryHeap<_> = (0..free_at.len()).map(|wire| Reverse((0, wire))).collect();
        let (mut ordered, mut ready) = (Vec::new(), Vec::new());
        while let Some(&Reverse((now, _))) = events.peek() {
            let can_start = |this: &Self, free_at: &[usize], job: usize| {
                let mut places = this.jobs[job].places();
                places
                    .all(|(wire, group)| free_at[wire] <= now && this.current[wire] == Some(group))
            };
            while let Some(&Reverse((time, wire))) = events.peek()
                && time == now
            {
                events.pop();
                let waiting = self.current[wire].iter().flat_map(|&g| &self.groups[g].waiting);
                let startable = waiting.filter(|&&job| can_start(&self, &free_at, job));
                ready.extend(startable.map(|&job| (self.urgency(job), job)));
            }
            ready.sort_unstable();
            ready.dedup();
            // One-qubit gates take no time, and may free other jobs for this same moment.
            let instant = ready.first().is_some_and(|&(_, job)| self.jobs[job].layers == 0);
            if !instant {
                self.prefer_a_full_matching(&mut ready);
            }
            for (_, job) in ready.drain(..) {
                if instant && self.jobs[job].layers > 0 {
                    events.extend(
                        self.jobs[job].places().map(|(wire, _)| Reverse((now, wire))).take(1),
                    );
                } else if can_start(&self, &free_at, job) {
                    ordered.extend_from_slice(&self.jobs[job].gates);
                    for (wire, group) in self.jobs[job].places() {
                        let group = &mut self.groups[group];
                        group.waiting.retain(|&other| other != job);
                        group.load -= self.jobs[job].layers;
                        if group.waiting.is_empty() {
                            self.current[wire] = group.next;
                        }
                        free_at[wire] = now + self.jobs[job].layers;
                        events.push(Reverse((free_at[wire], wire)));
                    }
                }
            }
        }
        ordered
    }

    /// Puts first a set of jobs on disjoint pairs that leaves as few urgent wires idle as it can.
    fn prefer_a_full_matching<T>(&self, ready: &mut [(T, usize)]) {
        let pair = |job: usize| <[Qubit; 2]>::try_from(self.jobs[job].gates[0].qubits()).ok();
        if ready.len() > 2 {
            let mates = matching(&Vec::from_iter(ready.iter().filter_map(|&(_, job)| pair(job))));
            ready
                .sort_by_key(|&(_, job)| pair(job).is_some_and(|[a, b]| mates.get(&a) != Some(&b)));
        }
    }

    /// Sorts first the jobs that take no time, and then those whose wires have most left to do.
    fn urgency(&self, job: usize) -> (bool, Reverse<[usize; 2]>) {
        let left =
            self.jobs[job].places().map(|(_, group)| self.groups[group].load + self.after(group));
        let (most, sum) = left.fold((0, 0), |(most, sum), left| (left.max(most), sum + left));
        (self.jobs[job].layers > 0, Reverse([most, sum]))
    }
}

/// Each wire's mate. Pairs are taken in their order, and then traded along alternating paths.
fn matching(pairs: &[[Qubit; 2]]) -> FxHashMap<Qubit, Qubit> {
    /// The most wires that one search for a path visits.
    const REACH: usize = 256;
    let (mut mates, mut options) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
    for &[a, b] in pairs {
        options.entry(a).or_default().push(b);
        options.entry(b).or_default().push(a);
        if !mates.contains_key(&a) && !mates.contains_key(&b) {
            mates.extend([(a, b), (b, a)]);
        }
    }
    let mut tried = FxHashSet::default();
    for &idle in pairs.as_flattened() {
        if mates.contains_key(&idle) || !tried.insert(idle) {
            continue;
        }
        // Each entry is a wire that would need a new mate, and the entry that takes its old one.
        let (mut queue, mut seen) = (vec![(idle, 0)], FxHashSet::from_iter([idle]));
        let mut found = None;
        for next in 0..REACH {
            let Some(&(wire, _)) = queue.get(next).filter(|_| found.is_none()) else { break };
            for &other in
                options[&wire].iter().filter(|&other| !seen.contains(other)).collect::<Vec<_>>()
            {
                match mates.get(&other) {
                    None => found = Some((next, other)),
                    Some(&mate) if seen.insert(other) && seen.insert(mate) => {
                        queue.push((mate, next))
                    }
                    Some(_) => {}
                }
            }
        }
        while let Some((entry, mate)) = found {
            let (wire, taker) = queue[entry];
            mates.insert(mate, wire);
            found = mates.insert(wire, mate).map(|old| (taker, old));
        }
    }
    mates
}

#[cfg(test)]
mod tests {
    use qgibbs_circuit::ir::Angle;

    use super::*;

    #[test]
    fn a_chain_of_zz_rotations_takes_two_rounds() {
        let zz = |a| {
            let turn = Gate::rotation(Kind::Rz, Angle::from_radians(0.3), a + 1);
            [Gate::cx(a, a + 1), turn, Gate::cx(a, a + 1)]
        };
        let chain: Vec<Gate> = (0..20).flat_map(zz).collect();
        assert_eq!([&chain, &schedule(&chain)].map(|gates| Size::of(gates).depth), [40, 4]);
    }
}
