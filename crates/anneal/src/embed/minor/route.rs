//! Grows placed variables into chains, by ripping each up and routing it again.
//!
//! Chains may share qubits at first, at a price that rises with each pass and with a qubit's
//! history of being fought over, as in McMurchie and Ebeling's PathFinder.

use qgibbs_support::progress::Progress;
use qgibbs_support::random::Rng;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::hops::Hops;
use super::search::{PathSearch, UNIT};
use crate::embed::chains::Interactions;
use crate::embed::graph::WorkingGraph;

const MAX_PASSES: usize = 300;
/// Passes without fewer shared qubits that end the negotiation; more once only a few are left.
const PATIENCE: usize = 25;
const FEW_SHARED: usize = 10;
/// After this many such passes, the partners of a chain that shares a qubit move too.
const STALLED: usize = 3;
/// Until the sharing is dear, every third pass reroutes all chains.
const FLUID_PASSES: usize = 40;
/// The price of sharing, in free qubits: at first, its growth with each pass, and at most.
const FIRST_PRESSURE: f64 = 0.5;
const PRESSURE_GROWTH: f64 = 1.1;
const MOST_PRESSURE: f64 = 8.0;
/// What a qubit's price gains for each pass that it ends shared.
const HISTORY_STEP: u32 = UNIT / 5;
const SHORTENING_PASSES: usize = 30;
/// The qubits that the searches of one stage may expand.
const MAX_WORK: usize = 8_000_000;
const ROOTS_TRIED: usize = 64;

pub(super) struct ChainRouter<'a> {
    source: &'a Interactions,
    graph: &'a WorkingGraph,
    hops: &'a Hops,
    chains: Vec<Vec<usize>>,
    /// The variables whose chains hold each qubit.
    owners: Vec<Vec<usize>>,
    history: Vec<u32>,
    /// The price of each other holder of a qubit, or `None` once sharing is over.
    pressure: Option<u32>,
    search: PathSearch<'a>,
    /// For the chain being pruned, its couplers to each variable's. Zero between uses.
    contacts: Vec<u32>,
    rng: &'a mut Rng,
}

impl<'a> ChainRouter<'a> {
    pub(super) fn new(
        source: &'a Interactions,
        graph: &'a WorkingGraph,
        hops: &'a Hops,
        qubit_of: &[usize],
        rng: &'a mut Rng,
    ) -> Self {
        let qubits = graph.lattice.indices();
        let mut router = Self {
            source,
            graph,
            hops,
            chains: vec![Vec::new(); source.len()],
            owners: vec![Vec::new(); qubits],
            history: vec![0; qubits],
            pressure: None,
            search: PathSearch::new(graph, hops),
            contacts: vec![0; source.len()],
            rng,
        };
        qubit_of.iter().enumerate().for_each(|(variable, &qubit)| router.take(variable, qubit));
        router
    }

    pub(super) fn into_chains(self) -> Vec<Vec<usize>> {
        self.chains
    }

    /// Whether every interaction got a coupler, with no qubit in two chains.
    pub(super) fn negotiate(&mut self, progress: &dyn Progress) -> bool {
        let (mut fewest, mut improved) = (usize::MAX, 0);
        for pass in 0..MAX_PASSES {
            let pressure = (FIRST_PRESSURE * PRESSURE_GROWTH.powi(pass as i32)).min(MOST_PRESSURE);
            self.pressure = Some((pressure * f64::from(UNIT)) as u32);
            for variable in self.shuffled() {
                let partner_shares = || self.source[variable].iter().any(|&it| self.shares(it));
                let is_due = match pass {
                    0 => !self.touches_all(variable),
                    _ if pass < FLUID_PASSES && pass % 3 == 0 && self.has_paths(variable) => true,
                    _ => self.shares(variable) || pass - improved > STALLED && partner_shares(),
                };
                if is_due && (self.search.work > MAX_WORK || !self.reroute(variable, u32::MAX)) {
                    return false;
                }
            }
            let mut shared = 0;
            for (history, _) in
                self.history.iter_mut().zip(&self.owners).filter(|it| it.1.len() > 1)
            {
                (*history, shared) = (*history + HISTORY_STEP, shared + 1);
            }
            if shared == 0 {
                return true;
            }
            if shared < fewest {
                (fewest, improved) = (shared, pass);
            }
            if pass - improved > PATIENCE * if fewest < FEW_SHARED { 4 } else { 1 }
                || progress.interrupted()
            {
                break;
            }
            progress.report(pass as f64 / MAX_PASSES as f64, "routing chains");
        }
        false
    }

    /// Reroutes through free qubits, keeping each change that makes the chains no dearer.
    pub(super) fn shorten(&mut self, progress: &dyn Progress) {
        (self.pressure, self.search.work) = (None, 0);
        self.history.fill(0);
        for pass in 0..SHORTENING_PASSES {
            let longest = self.chains.iter().map(Vec::len).max().unwrap_or(0);
            if longest == 1 || self.search.work > MAX_WORK || progress.interrupted() {
                break;
            }
            progress.report(pass as f64 / SHORTENING_PASSES as f64, "shortening chains");
            for variable in self.shuffled() {
                if self.has_paths(variable) {
                    self.try_rerouting(variable, longest);
                }
                // One of the longest gets more tries, and its partners may take some of it.
                for other in [&self.source[variable][..], &[variable]].concat().repeat(2) {
                    if self.chains[variable].len() == longest {
                        self.try_rerouting(other, longest);
                    }
                }
            }
        }
    }

    fn try_rerouting(&mut self, variable: usize, longest: usize) {
        let touched = || self.source[variable].iter().copied().chain([variable]);
        let before: Vec<(usize, Vec<usize>)> =
            touched().map(|it| (it, self.chains[it].clone())).collect();
        // Even chains are better, and one near the longest is worth several qubits to shorten.
        let cost = |length: usize| {
            length * (32 + length) + 200 * (length + 2).saturating_sub(longest.max(3)).pow(2)
        };
        let old_cost: usize = before.iter().map(|it| cost(it.1.len())).sum();
        let qubits = before.iter().map(|it| it.1.len()).sum::<usize>() as u32;
        let routed = self.reroute(variable, qubits + 2);
        if !routed
            || before.iter().map(|it| cost(self.chains[it.0].len())).sum::<usize>() > old_cost
        {
            for (variable, chain) in before {
                self.release_all(variable);
                chain.into_iter().for_each(|qubit| self.take(variable, qubit));
            }
        }
    }

    fn shuffled(&mut self) -> Vec<usize> {
        let mut variables: Vec<usize> = (0..self.source.len()).collect();
        variables.shuffle(self.rng);
        variables
    }

    fn touches_all(&self, variable: usize) -> bool {
        let beside = || self.chains[variable].iter().flat_map(|&it| self.graph.neighbours(it));
        self.source[variable]
            .iter()
            .all(|other| beside().any(|&it| self.owners[it].contains(other)))
    }

    fn shares(&self, variable: usize) -> bool {
        self.chains[variable].iter().any(|&it| self.owners[it].len() > 1)
    }

    fn has_paths(&self, variable: usize) -> bool {
        self.source[variable].iter().chain([&variable]).any(|&it| self.chains[it].len() > 1)
    }

    fn take(&mut self, variable: usize, qubit: usize) {
        self.chains[variable].push(qubit);
        self.owners[qubit].push(variable);
    }

    fn release(&mut self, variable: usize, qubit: usize) {
        self.chains[variable].retain(|&it| it != qubit);
        self.owners[qubit].retain(|&it| it != variable);
    }

    fn release_all(&mut self, variable: usize) -> Vec<usize> {
        let chain = std::mem::take(&mut self.chains[variable]);
        chain.iter().for_each(|&qubit| self.owners[qubit].retain(|&it| it != variable));
        chain
    }

    /// Lays a new chain for `variable`, which with those of its partners takes at most `most`
    /// qubits. After a failure the chains are not whole.
    fn reroute(&mut self, variable: usize, most: u32) -> bool {
        let old = self.release_all(variable);
        let mut partners = self.source[variable].clone();
        partners.iter().for_each(|&partner| self.prune(partner));
        let Some(root) = self.best_root(&old, &partners) else { return false };
        self.take(variable, root);
        partners.shuffle(self.rng);
        partners.sort_by_cached_key(|&partner| self.hops.gap(root, &self.chains[partner]));
        let theirs: usize = partners.iter().map(|&it| self.chains[it].len()).sum();
        let mut paths = Vec::with_capacity(partners.len());
        for &partner in &partners {
            let spare = most.saturating_sub((theirs + self.chains[variable].len()) as u32);
            let Self { search, chains, owners, history, pressure, rng, .. } = self;
            // A little noise picks among equal paths.
            let salt: usize = rng.random::<u32>() as usize | 1;
            let price_of = |qubit: usize| {
                Some(
                    price(&owners[qubit], history[qubit], *pressure)?
                        + ((qubit * salt) >> 20 & 3) as u32,
                )
            };
            let limit = spare.saturating_mul(UNIT + 4);
            let Some(path) = search.run(&chains[variable], &chains[partner], limit, price_of)
            else {
                return false;
            };
            path[1..].iter().for_each(|&qubit| self.take(variable, qubit));
            paths.push(path);
        }
        self.share_paths(variable, &partners, &paths);
        self.prune(variable);
        true
    }

    /// The qubit, in or beside the `old` chain, from which the partners seem cheapest to reach.
    fn best_root(&mut self, old: &[usize], partners: &[usize]) -> Option<usize> {
        let beside = old.iter().flat_map(|&it| self.graph.neighbours(it));
        let mut roots: Vec<usize> = old.iter().chain(beside).copied().collect();
        if roots.len() > ROOTS_TRIED {
            roots = roots.partial_shuffle(self.rng, ROOTS_TRIED).0.to_vec();
        }
        let estimate = |root: usize| {
            let own = price(&self.owners[root], self.history[root], self.pressure)?;
            let gaps: u32 =
                partners.iter().map(|&it| u32::from(self.hops.gap(root, &self.chains[it]))).sum();
            Some((own + gaps * UNIT + self.rng.random_range(0..UNIT + UNIT / 4), root))
        };
        roots.into_iter().filter_map(estimate).min().map(|best| best.1)
    }

    /// Hands the far end of each path to its partner, until the two chains are as long.
    fn share_paths(&mut self, variable: usize, partners: &[usize], paths: &[Vec<usize>]) {
        let mut ends: Vec<&[usize]> = paths.iter().map(|path| &path[1..]).collect();
        loop {
            let can_give = |&index: &usize| {
                let is_fork = |qubit: &usize| paths.iter().any(|path| path[0] == *qubit);
                ends[index]
                    .last()
                    .is_some_and(|qubit| !is_fork(qubit) && self.owners[*qubit].len() == 1)
            };
            let length = |&index: &usize| self.chains[partners[index]].len();
            let shortest = (0..paths.len()).filter(can_give).min_by_key(length);
            let Some(index) = shortest.filter(|it| length(it) + 1 < self.chains[variable].len())
            else {
                return;
            };
            let qubit = *ends[index].split_off_last().expect("the path has an end to give");
            self.release(variable, qubit);
            self.take(partners[index], qubit);
        }
    }

    /// Drops the end qubits of a chain that no interaction needs.
    fn prune(&mut self, variable: usize) {
        if self.chains[variable].len() < 2 {
            return;
        }
        // Only partners get a count, which starts at one so that it can be told from none.
        self.source[variable].iter().for_each(|&partner| self.contacts[partner] = 1);
        for place in 0..self.chains[variable].len() {
            self.count_contacts(variable, self.chains[variable][place], 1);
        }
        let mut place = 0;
        while self.chains[variable].len() > 1
            && let Some(&qubit) = self.chains[variable].get(place)
        {
            place += 1;
            let (inner, loses_one) = self.count_contacts(variable, qubit, -1);
            if inner == 1 && !loses_one {
                self.release(variable, qubit);
                place = 0;
            } else {
                self.count_contacts(variable, qubit, 1);
            }
        }
        self.source[variable].iter().for_each(|&partner| self.contacts[partner] = 0);
    }

    /// Adds `step` for each coupler from `qubit` to a partner. Returns its couplers within the
    /// chain, and whether some partner was left with none.
    #[inline]
    fn count_contacts(&mut self, variable: usize, qubit: usize, step: i32) -> (usize, bool) {
        let (mut inner, mut loses_one) = (0, false);
        for &owner in self.graph.neighbours(qubit).iter().flat_map(|&it| &self.owners[it]) {
            inner += usize::from(owner == variable);
            let count = &mut self.contacts[owner];
            if *count > 0 {
                *count = count.wrapping_add_signed(step);
                loses_one |= *count == 1;
            }
        }
        (inner, loses_one)
    }
}

/// `None` for a qubit that cannot be had.
#[inline]
fn price(owners: &[usize], history: u32, pressure: Option<u32>) -> Option<u32> {
    let sharing = if owners.is_empty() { 0 } else { pressure? * owners.len() as u32 };
    Some((UNIT + history).saturating_mul(UNIT + sharing) / UNIT)
}
