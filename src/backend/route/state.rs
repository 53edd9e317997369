//! Where a sweep stands: the layout, the jobs done and what the next swaps would cost.

use super::fabric::{CouplingGraph, Site};
use super::problem::{Job, Prices, Problem, Shape, WINDOW};
use super::triple;

#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Swap([Site; 2]),
    /// Exchanges two sites that nothing has touched yet, by changing the initial layout.
    Relabel([Site; 2]),
    Run(u32),
    /// Runs a job across the site between its qubits.
    Bridge(u32, Site),
    /// Runs a job by one of [`triple::networks`].
    Triple(u32, u8),
}

const VACANT: u16 = u16::MAX;

/// The last thing that happened on a site.
#[derive(Clone, Copy, PartialEq)]
enum Past {
    Untouched,
    Other,
    /// A gate with this partner, into which a swap would merge at this price.
    Gate(Site, i8),
}

#[derive(Default)]
pub(super) struct State {
    sites: Vec<Site>,
    holders: Vec<u16>,
    past: Vec<Past>,
    /// The first job not done, and a bit for each job done from there on.
    first: u32,
    done: u64,
    /// Identifies the layout and the set of jobs done.
    hash: u64,
    pub(super) cost: i32,
    pub(super) last_move: Option<u32>,
}

pub(super) struct Undo {
    sites: [Site; 2],
    past: [Past; 2],
    cost: i32,
}

#[inline]
fn scatter(value: u64) -> u64 {
    let product = (value + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (product ^ product >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

impl State {
    pub(super) fn new(site_count: usize, layout: &[Site]) -> Self {
        let mut holders = vec![VACANT; site_count];
        layout.iter().zip(0..).for_each(|(&site, wire)| holders[usize::from(site)] = wire);
        let past = vec![Past::Untouched; site_count];
        Self { sites: layout.to_vec(), holders, past, ..Self::default() }
    }

    /// Becomes a copy of `other` without allocating.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.sites.clone_from(&other.sites);
        self.holders.clone_from(&other.holders);
        self.past.clone_from(&other.past);
        (self.first, self.done, self.hash) = (other.first, other.done, other.hash);
        (self.cost, self.last_move) = (other.cost, other.last_move);
    }

    pub(super) fn layout(&self) -> &[Site] {
        &self.sites
    }

    #[inline]
    pub(super) fn site(&self, wire: u16) -> Site {
        self.sites[usize::from(wire)]
    }

    #[inline]
    pub(super) fn holder(&self, site: Site) -> Option<u16> {
        Some(self.holders[usize::from(site)]).filter(|&wire| wire != VACANT)
    }

    /// Whether `site` holds none of the circuit's qubits, and so is at |0⟩.
    #[inline]
    pub(super) fn is_vacant(&self, site: Site) -> bool {
        self.holders[usize::from(site)] == VACANT
    }

    /// The jobs of the window that are not done, in order.
    #[inline]
    pub(super) fn pending(&self, problem: &Problem) -> impl Iterator<Item = u32> + use<> {
        let span = (problem.jobs.len() - self.first as usize).min(WINDOW);
        let (first, mut left) = (self.first, !self.done & u64::MAX >> (WINDOW - span));
        std::iter::from_fn(move || {
            let offset = (left != 0).then(|| left.trailing_zeros())?;
            left &= left - 1;
            Some(first + offset)
        })
    }

    #[inline]
    pub(super) fn is_ready(&self, index: u32, job: &Job) -> bool {
        job.waits_for.unbounded_shr(WINDOW as u32 - (index - self.first)) & !self.done == 0
    }

    #[inline]
    pub(super) fn hash_after(&self, job: u32) -> u64 {
        self.hash ^ scatter(1 << 32 | u64::from(job))
    }

    /// Exchanges what two sites hold, and nothing else.
    #[inline]
    pub(super) fn exchange(&mut self, [p, q]: [Site; 2]) {
        self.holders.swap(p.into(), q.into());
        for site in [p, q] {
            let wire = self.holders[usize::from(site)];
            if wire != VACANT {
                self.sites[usize::from(wire)] = site;
                let key = u64::from(wire) << 16;
                self.hash ^= scatter(key | u64::from(p)) ^ scatter(key | u64::from(q));
            }
        }
    }

    /// Swaps two neighbouring sites and pays for it.
    #[inline]
    pub(super) fn swap(&mut self, sites @ [p, q]: [Site; 2], prices: &Prices) -> (Move, Undo) {
        let past = [self.past[usize::from(p)], self.past[usize::from(q)]];
        let undo = Undo { sites, past, cost: self.cost };
        self.exchange(sites);
        self.cost += match past {
            [Past::Untouched, Past::Untouched] => return (Move::Relabel(sites), undo),
            [Past::Gate(a, price), Past::Gate(b, _)] if [a, b] == [q, p] => price.into(),
            _ if self.is_vacant(p) || self.is_vacant(q) => prices.shift,
            _ => prices.swap,
        };
        self.touch(&sites);
        (Move::Swap(sites), undo)
    }

    #[inline]
    pub(super) fn undo(&mut self, Undo { sites, past, cost }: Undo) {
        self.exchange(sites);
        [self.past[usize::from(sites[0])], self.past[usize::from(sites[1])]] = past;
        self.cost = cost;
    }

    fn touch(&mut self, sites: &[Site]) {
        sites.iter().for_each(|&site| self.past[usize::from(site)] = Past::Other);
    }

    /// Makes a move whose price the search has already worked out.
    pub(super) fn play(&mut self, step: Move, fabric: &CouplingGraph, problem: &Problem) {
        let index = match step {
            Move::Relabel(sites) => return self.exchange(sites),
            Move::Swap(sites) => {
                self.touch(&sites);
                return self.exchange(sites);
            }
            Move::Run(index) | Move::Bridge(index, _) | Move::Triple(index, _) => index,
        };
        let job = &problem.jobs[index as usize];
        let sites @ [p, q, _] = job.wires.map(|wire| self.site(wire));
        self.touch(&sites);
        match (step, job.shape) {
            (Move::Bridge(_, via), _) => self.touch(&[via]),
            (Move::Triple(_, network), _) => {
                let path = triple::path(fabric, sites);
                for &k in triple::networks()[usize::from(network)].swaps {
                    self.exchange([path[k], path[k + 1]]);
                }
            }
            (_, Shape::Pair { with_swap, .. }) => {
                self.past[usize::from(p)] = Past::Gate(q, with_swap as i8);
                self.past[usize::from(q)] = Past::Gate(p, with_swap as i8);
            }
            _ => {}
        }
        self.hash = self.hash_after(index);
        self.done |= 1 << (index - self.first);
        let finished = self.done.trailing_ones();
        self.first += finished;
        self.done = self.done.unbounded_shr(finished);
    }
}
