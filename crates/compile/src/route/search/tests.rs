//! Each kind of plan against a plain model of what may run when and where.

use proptest::prelude::*;
use qgibbs_support::random::stream;
use qgibbs_testing::cases;

use super::lines::Lines;
use super::network::{self, Reversal};
use super::*;

const PRICES: Prices = Prices { cz: 1, swap: 3, shift: 2 };
const ZZ: Adjacency = Adjacency::Pair { with_swap: 1, bridgeable: true };

fn grid(rows: usize, columns: usize) -> CouplingGraph {
    let size = rows * columns;
    let across = (0..size).filter(|k| (k + 1) % columns != 0).map(|k| [k, k + 1]);
    let down = (0..size - columns).map(|k| [k, k + columns]);
    CouplingGraph::new(size, across.chain(down).map(|pair| pair.map(Physical::at)).collect())
}

/// Gates on pairs, each of which may start a new era on its first qubit. A qubit paired with
/// itself is measured.
fn problem(width: usize, gates: &[(usize, usize, bool)]) -> Problem {
    let (mut problem, mut eras) = (Problem::new(width, PRICES), vec![0; width]);
    for (index, &(a, b, is_new_era)) in (0..).zip(gates) {
        eras[a] += u32::from(is_new_era || a == b);
        if a == b {
            problem.push(
                Adjacency::Anywhere,
                0,
                &[(Virtual::at(a), eras[a]), (problem.classical_lane(), index)],
            );
            eras[a] += 1;
        } else {
            problem.push(ZZ, 2, &[a, b].map(|qubit| (Virtual::at(qubit), eras[qubit])));
        }
    }
    problem
}

fn check_order(problem: &Problem, order: &[u32]) {
    let mut done = vec![false; problem.jobs.len()];
    for &job in order {
        for turn in problem.turns(&problem.jobs[job as usize]) {
            let earlier = &problem.lanes[turn.lane][..turn.era_start as usize];
            assert!(earlier.iter().all(|queued| done[queued.job as usize]));
        }
        assert!(!std::mem::replace(&mut done[job as usize], true));
    }
    assert!(done.iter().all(|&done| done));
}

fn check(graph: &CouplingGraph, problem: &Problem, plan: &Plan) {
    let mut layout = plan.initial_layout();
    for step in &plan.moves {
        let distance = match (*step, step.job().map(|job| problem.jobs[job as usize].meeting())) {
            (Move::Swap([p, q]), _) => {
                layout.exchange([p, q]);
                graph.distance(p, q)
            }
            (Move::Bridge(_, via), Some(&[a, b])) => {
                graph.distance(layout.place(a), via) * graph.distance(via, layout.place(b))
            }
            (_, Some(&[a, b])) => graph.distance(layout.place(a), layout.place(b)),
            _ => 1,
        };
        assert_eq!(distance, 1);
    }
    assert_eq!(layout.places(), plan.end.places());
    check_order(problem, &plan.moves.iter().filter_map(|step| step.job()).collect::<Vec<_>>());
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn every_sweep_runs_each_job_once_in_order_on_neighbours(
        gates in prop::collection::vec((0..9usize, 0..9usize, prop::bool::weighted(0.3)), 0..150),
        rows in prop::sample::select(&[1usize, 3][..]),
        is_pinned: bool,
    ) {
        let (graph, mut problem, rng) = (grid(rows, 12 / rows), problem(9, &gates), &mut stream(0, 0));
        problem.is_pinned = is_pinned;
        let line = Lines::find(&graph, 9, false, rng).line;
        let start = Layout::new(graph.len(), line.iter().copied());
        let mut plans = vec![
            serial::sweep(&graph, &problem, &start, serial::Order::Nearest, 2, 0.5),
            serial::sweep(&graph, &problem, &start, serial::Order::Written, 3, 0.5),
            parallel::sweep(&graph, &problem, &start, 3, 0.5, 50, rng),
        ];
        plans.extend([Reversal::Brick, Reversal::Bubble].into_iter().filter_map(|reversal| network::sweep(&problem, &start, &line, reversal)));
        for plan in &plans {
            check(&graph, &problem, plan);
            prop_assert!(!is_pinned || plan.initial_layout().places() == start.places());
        }
        let (order, depth) = shallow_order(&problem).or_given(&problem);
        check_order(&problem, &order);
        prop_assert!(depth <= problem.depth);
    }
}

#[test]
fn a_ladder_is_ordered_rung_by_rung_whichever_side_comes_first() {
    let sides =
        [0, 20].into_iter().flat_map(|first| (first + 1..first + 20).map(|k| (k - 1, k, true)));
    let gates: Vec<_> = sides.chain((0..20).map(|k| (k, k + 20, true))).collect();
    let order = seeding::InteractionGraph::of(&problem(40, &gates)).by_position();
    let rungs: Vec<usize> = order.iter().map(|qubit| qubit.index() % 20).collect();
    assert!(rungs.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1), "{rungs:?}");
}

#[test]
fn a_commuting_chain_takes_two_layers_of_gates() {
    let chain = problem(30, &(1..30).map(|k| (k - 1, k, false)).collect::<Vec<_>>());
    assert_eq!((chain.depth, shallow_order(&chain).depth), (58, 4));
}

#[test]
fn a_chain_moves_onto_the_one_quiet_line() {
    let (graph, rng) = (grid(8, 8), &mut stream(0, 0));
    let [start, quiet] = [(); 2].map(|()| Lines::find(&graph, 30, false, rng).line);
    let is_quiet = |&[p, q]: &[Physical; 2]| quiet.windows(2).any(|w| w == [p, q] || w == [q, p]);
    let coupler: Vec<f64> =
        graph.couplers().iter().map(|pair| if is_quiet(pair) { 1.0 } else { 50.0 }).collect();
    let nothing = qubits::PerQubit::filled(graph.len(), 0.0);
    let loss = |line: &[Physical]| -> f64 {
        assert!(line.iter().enumerate().all(|(rank, qubit)| !line[..rank].contains(qubit)));
        assert!(line.len() == 30 && line.windows(2).all(|w| graph.distance(w[0], w[1]) == 1));
        line.windows(2).map(|w| coupler[graph.step(w[0], w[1]).coupler as usize]).sum()
    };
    let losses = Losses { pulse: nothing.clone(), readout: nothing, coupler: coupler.clone() };
    let links = losses.per_link(1.0, 0.0, 0.0);
    assert!(loss(&snake::quietest_line(&start, &graph, &links, 20_000, rng)) < loss(&start));

    let mut pattern = Pattern::new(30, 0..30);
    (1..30).for_each(|k| pattern.join(k - 1, k, 1.0));
    let (found, _) =
        quietest(&pattern, &Vec::from_iter(start.into_iter().map(Some)), &graph, &losses, 128);
    assert_eq!(loss(&Vec::from_iter(found.into_iter().flatten())), 29.0);
}

#[test]
fn a_ring_grows_to_its_length_on_the_quiet_couplers() {
    let (graph, rng) = (grid(8, 8), &mut stream(0, 0));
    let [start, quiet] = [12, 26].map(|length| Lines::find(&graph, length, true, rng).ring);
    let closed = |ring: &[Physical]| [ring, &ring[..1]].concat();
    let nothing = qubits::PerQubit::filled(graph.len(), 0.0);
    let mut links = losses::LinkLosses { on_site: nothing, on_coupler: vec![2.0; 2 * 8 * 7] };
    for pair in closed(&quiet).windows(2) {
        links.on_coupler[graph.step(pair[0], pair[1]).coupler as usize] = 1.0;
    }
    let found = ring::quietest_ring(&start, 26, &graph, &links, 200_000, rng);
    assert!(found.iter().enumerate().all(|(rank, qubit)| !found[..rank].contains(qubit)));
    assert!(closed(&found).windows(2).all(|pair| graph.distance(pair[0], pair[1]) == 1));
    assert_eq!((found.len(), links.along(&closed(&found), &graph).sum::<f64>()), (26, 26.0));
}
