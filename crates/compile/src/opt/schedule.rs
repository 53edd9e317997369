//! Reorders commuting gates so that they run side by side.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use qgibbs_circuit::ir::Kind;
use qgibbs_support::numbers::ones;

use super::cancel::commuting_axes;
use super::flat::{Flat, width};
use super::matching::Matcher;
use super::pieces::List;
use super::synth::Axis;

/// The most jobs that may overtake each other on one wire, which keeps the pass linear.
const GROUP_JOBS: usize = u64::BITS as usize;

/// The same gates in an order that is meant to be shallower than `depth`; `None` if none can be.
pub(super) fn schedule(gates: &[Flat], depth: usize) -> Option<Vec<Flat>> {
    let scheduler = Scheduler::new(gates);
    let bound = scheduler
        .wires
        .iter()
        .filter_map(|wire| wire.groups.first())
        .map(|group| group.tail)
        .max()?;
    // A gate on three qubits holds all of them here, and so counts for more than its depth.
    let may_gain = (bound as usize) < depth || gates.iter().any(|gate| gate.qubits().len() > 2);
    may_gain.then(|| scheduler.run(gates))
}

/// Gates that move as one: a single gate, or a run on one pair from its first CX to its last.
/// So a ZZ rotation commutes with its like, though its two CX do not.
struct Job {
    gates: List,
    length: u32,
    layers: u32,
    /// For each qubit of its first gate: the wire, the group there and its place in the group.
    places: [(u32, u32, u32); 3],
    arity: usize,
}

impl Job {
    fn places(&self) -> impl Iterator<Item = (usize, usize, u32)> + Clone + use<> {
        let places = self.places.into_iter().take(self.arity);
        places.map(|(wire, group, place)| (wire as usize, group as usize, place))
    }
}

fn jobs(gates: &[Flat], next: &mut [u32]) -> Vec<Job> {
    let alone = |position: usize| {
        let (gate, mut places) = (&gates[position], [(0, 0, 0); 3]);
        places.iter_mut().zip(gate.qubits()).for_each(|(place, &wire)| place.0 = wire);
        let (layers, arity) = (gate.two_qubit_gates() as u32, gate.qubits().len());
        Job { gates: List::of(position), length: 1, layers, places, arity }
    };
    let mut jobs: Vec<Job> = Vec::with_capacity(gates.len());
    // For each wire, its last job if that can grow, and the one-qubit gates since.
    let mut last: Vec<(Option<usize>, Vec<usize>)> = vec![(None, Vec::new()); width(gates)];
    for (position, gate) in gates.iter().enumerate() {
        let job_on = |qubit| last[qubit as usize].0;
        let open = match *gate.qubits() {
            [qubit] => {
                last[qubit as usize].1.push(position);
                continue;
            }
            [a, b] if gate.is(Kind::Cx) && job_on(a) == job_on(b) => job_on(a),
            _ => None,
        };
        let mut add = |position: usize| match open {
            Some(job) => {
                jobs[job].gates.append(List::of(position), next);
                jobs[job].length += 1;
                jobs[job].layers += gates[position].two_qubit_gates() as u32;
            }
            None => jobs.push(alone(position)),
        };
        gate.qubits().iter().for_each(|&qubit| last[qubit as usize].1.drain(..).for_each(&mut add));
        add(position);
        let job = open.unwrap_or(jobs.len() - 1);
        // A job that commutes is closed, lest it swallow the rotations that follow and lose that.
        let is_closed = !gate.is(Kind::Cx)
            || jobs[job].length as usize >= GROUP_JOBS
            || (open.is_some() && axis_of(&jobs[job], 0, gates, next).is_some());
        gate.qubits()
            .iter()
            .for_each(|&qubit| last[qubit as usize].0 = (!is_closed).then_some(job));
    }
    jobs.extend(last.into_iter().flat_map(|(_, rest)| rest).map(alone));
    jobs
}

/// The Pauli operator on its first gate's qubit number `slot` that a job commutes with.
fn axis_of(job: &Job, slot: usize, gates: &[Flat], next: &[u32]) -> Option<Axis> {
    let mut own = job.gates.iter(next).map(|position| &gates[position]);
    if job.length == 1 {
        return commuting_axes(own.next()?)[slot];
    }
    let side = |qubit| usize::from(qubit != job.places[0].0);
    // CX spreads a Z from its target to its control and an X the other way, with no sign.
    [(Axis::Z, 1), (Axis::X, 0)].into_iter().find_map(|(axis, source)| {
        let start = [slot == 0, slot == 1];
        let mut present = start;
        for gate in own.clone() {
            match *gate.qubits() {
                [qubit] if present[side(qubit)] && commuting_axes(gate)[0] != Some(axis) => {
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
struct Group {
    /// Where they begin among the wire's jobs, and the set of those that have yet to start.
    start: u32,
    waiting: u64,
    axis: Option<Axis>,
    /// The layers that its waiting jobs take.
    load: u32,
    /// A lower bound on the layers from its start to the end of the circuit.
    tail: u32,
}

#[derive(Default)]
struct Wire {
    jobs: Vec<u32>,
    groups: Vec<Group>,
    /// The group that it is working through.
    current: usize,
    free_at: u32,
}

impl Wire {
    fn after(&self, group: usize) -> u32 {
        self.groups.get(group + 1).map_or(0, |next| next.tail)
    }

    fn waiting(&self) -> impl Iterator<Item = usize> {
        let (start, set) =
            self.groups.get(self.current).map_or((0, 0), |group| (group.start, group.waiting));
        ones(set).map(move |place| self.jobs[start as usize + place] as usize)
    }
}

/// List scheduling: whenever wires fall free, the jobs with the most work behind them start first.
struct Scheduler {
    jobs: Vec<Job>,
    next: Vec<u32>,
    wires: Vec<Wire>,
}

impl Scheduler {
    fn new(gates: &[Flat]) -> Self {
        let mut next = List::table(gates.len());
        let mut jobs = jobs(gates, &mut next);
        let mut wires: Vec<Wire> =
            std::iter::repeat_with(Wire::default).take(width(gates)).collect();
        for (number, job) in (0..).zip(&mut jobs) {
            for slot in 0..job.arity {
                let (axis, wire) =
                    (axis_of(job, slot, gates, &next), &mut wires[job.places[slot].0 as usize]);
                let joins = |group: &Group| {
                    axis.is_some() && group.axis == axis && group.waiting != u64::MAX
                };
                if !wire.groups.last().is_some_and(joins) {
                    wire.groups.push(Group {
                        start: wire.jobs.len() as u32,
                        waiting: 0,
                        axis,
                        load: 0,
                        tail: 0,
                    });
                }
                let index = wire.groups.len() - 1;
                let group = &mut wire.groups[index];
                (job.places[slot].1, job.places[slot].2) =
                    (index as u32, group.waiting.trailing_ones());
                (group.waiting, group.load) = (group.waiting << 1 | 1, group.load + job.layers);
                wire.jobs.push(number);
            }
        }
        for job in jobs.iter().rev() {
            let after =
                job.places().map(|(wire, group, _)| wires[wire].after(group)).max().unwrap_or(0);
            for (wire, group, _) in job.places() {
                let (own_after, group) = (wires[wire].after(group), &mut wires[wire].groups[group]);
                group.tail = group.tail.max(group.load + own_after).max(job.layers + after);
            }
        }
        Self { jobs, next, wires }
    }

    fn run(mut self, gates: &[Flat]) -> Vec<Flat> {
        let mut events: BinaryHeap<_> =
            (0..self.wires.len()).map(|wire| Reverse((0, wire))).collect();
        let (mut ordered, mut matcher) =
            (Vec::with_capacity(gates.len()), Matcher::new(self.wires.len()));
        let (mut woken, mut ready) = (Vec::new(), Vec::new());
        while let Some(&Reverse((now, _))) = events.peek() {
            while let Some(&Reverse((time, wire))) = events.peek()
                && time == now
            {
                events.pop();
                woken.push(wire);
                // One-qubit gates take no time, and may free other jobs for this same moment.
                let instant = |this: &Self| {
                    this.wires[wire].waiting().find(|&job| this.jobs[job].layers == 0)
                };
                while let Some(job) = instant(&self) {
                    self.start(job, now, gates, &mut ordered);
                }
            }
            let waiting = woken.drain(..).flat_map(|wire| self.wires[wire].waiting());
            ready.extend(
                waiting.filter(|&job| self.can_start(job, now)).map(|job| (self.urgency(job), job)),
            );
            ready.sort_unstable();
            ready.dedup();
            if ready.len() > 2 {
                // A set of jobs on disjoint pairs that leaves few urgent wires idle goes first.
                let pair = |&(_, job): &(_, usize)| {
                    let Job { places: [a, b, _], arity, .. } = self.jobs[job];
                    (arity == 2).then_some([a.0 as usize, b.0 as usize])
                };
                matcher.pair_off(ready.iter().filter_map(pair));
                ready.sort_by_key(|entry| pair(entry).is_some_and(|pair| !matcher.has(pair)));
            }
            for (_, job) in ready.drain(..) {
                if self.can_start(job, now) {
                    self.start(job, now, gates, &mut ordered);
                    let job = &self.jobs[job];
                    events.extend(job.places().map(|(wire, ..)| Reverse((now + job.layers, wire))));
                }
            }
        }
        ordered
    }

    fn can_start(&self, job: usize, now: u32) -> bool {
        let is_ready = |wire: &Wire, group| wire.free_at <= now && wire.current == group;
        self.jobs[job].places().all(|(wire, group, _)| is_ready(&self.wires[wire], group))
    }

    fn start(&mut self, job: usize, now: u32, gates: &[Flat], ordered: &mut Vec<Flat>) {
        let job = &self.jobs[job];
        ordered.extend(job.gates.iter(&self.next).map(|position| gates[position]));
        for (wire, group, place) in job.places() {
            let wire = &mut self.wires[wire];
            let group = &mut wire.groups[group];
            (group.waiting, group.load) = (group.waiting ^ 1 << place, group.load - job.layers);
            wire.current += usize::from(group.waiting == 0);
            wire.free_at = now + job.layers;
        }
    }

    /// Sorts first the jobs whose wires have most left to do.
    fn urgency(&self, job: usize) -> Reverse<[u32; 2]> {
        let left = |(wire, group, _): (usize, usize, _)| {
            self.wires[wire].groups[group].load + self.wires[wire].after(group)
        };
        Reverse(
            self.jobs[job]
                .places()
                .map(left)
                .fold([0, 0], |[most, sum], left| [left.max(most), sum + left]),
        )
    }
}

#[cfg(test)]
mod tests {
    use qgibbs_circuit::ir::{Angle, Gate};

    use super::*;
    use crate::opt::cost::{Cost, Objective};

    #[test]
    fn a_chain_of_zz_rotations_takes_two_rounds() {
        let zz = |a| {
            let turn = Gate::rotation(Kind::Rz, Angle::from_radians(0.3), a + 1);
            [Flat::cx(a, a + 1), turn.into(), Flat::cx(a, a + 1)]
        };
        let chain: Vec<Flat> = (0..20).flat_map(zz).collect();
        let scheduled = schedule(&chain, 40).unwrap();
        assert_eq!(
            [&chain, &scheduled].map(|gates| Cost::new(Objective::Depth).size(gates).depth),
            [40, 4]
        );
        assert_eq!(schedule(&scheduled, 4), None);
    }
}
