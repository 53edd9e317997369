//! Merges swaps into their neighbours, cancels what routing has brought together, and orders the
//! gates that commute.

use qgibbs_circuit::ir::Op;

use super::dag::{Dag, Fusion};
use super::prices::{problem_of, size};
use super::replay::{Written, spell_out};
use super::routed::Scheduled;
use super::search::shallow_order;
use crate::device::Entangler;
use crate::opt::cost::Cost;

/// Each round of merging undoes one more layer of gates that mirror each other.
const MOST_MERGING_ROUNDS: usize = 6;

pub(super) fn merged(ops: &[Op], width: usize, entangler: Entangler, cost: Cost) -> Scheduled {
    let mut rounds = Vec::new();
    let mut dag = Dag::of(ops, width, Fusion::Shorten);
    for _ in 1..MOST_MERGING_ROUNDS {
        if dag.has_merged {
            dag = again(&dag, None, Fusion::Shorten, entangler, &mut rounds);
        }
    }
    if !entangler.is_like_cz() {
        dag = again(&dag, None, Fusion::Whole, entangler, &mut rounds);
    }
    let (plain, joining) = scheduled(dag, entangler, rounds);
    // Trotter steps in alternate orders end and begin on the same pairs, whose gates then merge.
    let Some(order) = joining.filter(|_| entangler.is_like_cz()) else { return plain };
    let mut rounds = plain.rounds.clone();
    let dag = again(&plain.dag, Some(&order), Fusion::Shorten, entangler, &mut rounds);
    let joined = scheduled(dag, entangler, rounds).0;
    if cost.price(joined.size) < cost.price(plain.size) { joined } else { plain }
}

/// The graph of the gates of `dag`, which are added to `rounds`.
fn again(
    dag: &Dag,
    order: Option<&[u32]>,
    fusion: Fusion,
    entangler: Entangler,
    rounds: &mut Vec<Written>,
) -> Dag {
    let written = spell_out(dag, order, entangler);
    let mut next = Dag::of(&written.ops, dag.width(), fusion);
    next.residue.add(written.residue);
    rounds.push(written);
    next
}

/// `dag` in a shallow order, and an order in which more of its gates could merge, if one is found.
fn scheduled(
    dag: Dag,
    entangler: Entangler,
    rounds: Vec<Written>,
) -> (Scheduled, Option<Vec<u32>>) {
    let problem = problem_of(&dag, entangler);
    let schedule = shallow_order(&problem);
    let joining = schedule.joins.then(|| schedule.order.clone());
    let (order, depth) = schedule.or_given(&problem);
    (Scheduled { dag, order, size: size(problem.gates, depth), entangler, rounds }, joining)
}
