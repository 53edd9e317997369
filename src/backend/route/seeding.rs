//! Layouts to start from.

use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::fabric::{CouplingGraph, Site};
use super::problem::Problem;
use super::state::State;
use crate::support::random::Rng;

const STEPS_PER_WIRE: usize = 60;
/// The most that one step of annealing may lengthen the ties, at first.
const HEAT: f32 = 5.0;

/// The wires in a random order on the sites nearest to a random one.
fn huddle(fabric: &CouplingGraph, wires: usize, rng: &mut Rng) -> Vec<Site> {
    let centre = rng.random_range(fabric.sites());
    let mut sites: Vec<Site> = fabric.sites().collect();
    sites.shuffle(rng);
    sites.sort_by_key(|&site| fabric.distance(centre, site));
    sites.truncate(wires);
    sites.shuffle(rng);
    sites
}

/// For each wire, its partners and how much it matters to start near each.
pub(super) struct Ties(Vec<Vec<(u16, f32)>>);

impl Ties {
    /// Each gate counts `fading` times as much as the one before it on its wires.
    pub(super) fn of(problem: &Problem, fading: f32) -> Self {
        let mut weights = vec![1.0f32; problem.wires];
        let mut ties = vec![FxHashMap::<u16, f32>::default(); problem.wires];
        for job in &problem.jobs {
            let wires = job.meeting();
            let weight = wires.iter().map(|&wire| weights[usize::from(wire)]).fold(1.0, f32::min);
            for &wire in wires {
                weights[usize::from(wire)] = weight * fading;
                for &other in wires.iter().filter(|&&other| other != wire) {
                    *ties[usize::from(wire)].entry(other).or_default() += weight;
                }
            }
        }
        // A pair that meets often need be brought together only a few times.
        let damped =
            |ties: FxHashMap<u16, f32>| ties.into_iter().map(|(w, sum)| (w, sum.sqrt())).collect();
        Self(ties.into_iter().map(damped).collect())
    }

    /// A layout that keeps tied wires close, by simulated annealing.
    pub(super) fn annealed(&self, fabric: &CouplingGraph, rng: &mut Rng) -> Vec<Site> {
        let wires = self.0.len();
        let mut state = State::new(fabric.len(), &huddle(fabric, wires, rng));
        let strain = |state: &State, site: Site| -> f32 {
            let ties = state.holder(site).map_or(&[][..], |wire| &self.0[usize::from(wire)]);
            ties.iter()
                .map(|&(other, w)| w * f32::from(fabric.distance(site, state.site(other))))
                .sum()
        };
        let steps = STEPS_PER_WIRE * wires;
        for step in 0..steps {
            let wire = rng.random_range(0..wires);
            if self.0[wire].is_empty() {
                continue;
            }
            let partner = self.0[wire][rng.random_range(0..self.0[wire].len())].0;
            let near = fabric.neighbours(state.site(partner));
            let sites = [state.site(wire as u16), near[rng.random_range(0..near.len())]];
            if sites[0] == sites[1] {
                continue;
            }
            let before = strain(&state, sites[0]) + strain(&state, sites[1]);
            state.exchange(sites);
            let rise = strain(&state, sites[0]) + strain(&state, sites[1]) - before;
            let temperature = HEAT * (1.0 - step as f32 / steps as f32);
            if rise > temperature * rng.random::<f32>() {
                state.exchange(sites);
            }
        }
        state.layout().to_vec()
    }
}
