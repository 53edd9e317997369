//! Chooses a model's chains, and repeats them across the chip.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::progress::{Progress, Silent};
use qgibbs_support::{message, parameter, setting};

use super::chains::{Chains, longest, qubit_count};
use super::graph::WorkingGraph;
use super::lattice::Site;
use super::options::Copies;
use super::{clique, minor};
use crate::model::{Bqm, Label};

/// A model with more of its pairs interacting than this share is left to the clique, if one fits.
const DENSE: f64 = 0.6;
/// No trimmed clique beats chains this short on average.
const SHORT_CHAIN: usize = 2;
/// Later copies find less room. One whose longest chain outgrows the first's by this factor
/// would break too often to be of use.
const MOST_STRETCH: f64 = 1.5;

/// The smaller of a minor embedding and a trimmed clique, or else about how many qubits the
/// former would need, if it was tried.
fn smallest(
    model: &Bqm,
    graph: &WorkingGraph,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Chains, Option<usize>> {
    let size = model.variables();
    let density = model.quadratic().len() as f64 / (size * (size - 1) / 2).max(1) as f64;
    let clique = || clique::find(model, graph, seed);
    if density > DENSE && size > 8 {
        return clique().ok_or(None);
    }
    match minor::find(model, graph, seed, progress) {
        Ok(chains) if qubit_count(&chains) <= SHORT_CHAIN * size => Ok(chains),
        Ok(chains) => {
            let cost = |it: &Chains| (qubit_count(it), longest(it));
            Ok(clique().filter(|clique| cost(clique) < cost(&chains)).unwrap_or(chains))
        }
        Err(needed) => clique().ok_or(Some(needed)),
    }
}

/// Each variable on the qubit of its own number, if the model was written for this chip.
fn as_labelled(model: &Bqm, graph: &WorkingGraph) -> Option<Chains> {
    let qubit = |label: &Label| match label {
        Label::Number(number) => usize::try_from(number.as_u64()?).ok().filter(|&q| graph.works(q)),
        _ => None,
    };
    let qubits: Vec<usize> = model.labels().iter().map(qubit).collect::<Option<_>>()?;
    let is_coupled =
        |&(a, b, _): &(u32, u32, f64)| graph.coupled(qubits[a as usize], qubits[b as usize]);
    model.quadratic().iter().all(is_coupled).then(|| qubits.iter().map(|&q| vec![q]).collect())
}

pub(super) fn find(
    model: &Bqm,
    graph: &WorkingGraph,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Chains> {
    let found =
        as_labelled(model, graph).map_or_else(|| smallest(model, graph, seed, progress), Ok);
    if progress.interrupted() {
        return Err(Error::interrupted());
    }
    found.map_err(|needed| {
        let (size, lattice, largest) = (model.variables(), graph.lattice, clique::largest_size(graph));
        let message = match needed {
            None => format!("a clique of {size} variables does not fit on {lattice}: the largest that fits has {largest}"),
            Some(needed) => format!(
                "no embedding of {size} variables and {} interactions was found on {lattice}: as this \
                 search lays them out, their chains take some {needed} of its {} qubits, and more \
                 to pass each other. Any model of up to {largest} variables fits",
                model.quadratic().len(),
                graph.size().0
            ),
        };
        Error::limit(message).with_help(message!("for a selection, keep {largest} features with `select ", parameter("preselect"), "`; otherwise choose a larger ", parameter("topology"), " or a hybrid solver, or give chains of your own as ", parameter("embedding")))
    })
}

/// Embeddings that share no qubit. `first` is shifted to every place where it fits, and what room
/// is left goes to embeddings of other shapes.
pub(super) fn copies(
    model: &Bqm,
    graph: &WorkingGraph,
    first: Chains,
    copies: Copies,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<Chains>> {
    let wanted = match copies {
        Copies::Count(1) => return Ok(vec![first]),
        Copies::Count(count) => count,
        Copies::Most => usize::MAX,
    };
    let most_length = (longest(&first) as f64 * MOST_STRETCH).ceil() as usize;
    let (mut free, mut placed, mut shape) = (graph.clone(), Vec::new(), Some(first));
    while let Some(chains) = shape.take().filter(|it| longest(it) <= most_length) {
        let (before, cells) = (free.clone(), graph.lattice.cells() as isize);
        for shift in (-cells..cells).flat_map(|x| (-cells..cells).map(move |y| (x, y))) {
            if placed.len() < wanted
                && let Some(copy) = shifted(&chains, &before, &free, shift)
            {
                free.remove(&copy.concat());
                placed.push(copy);
            }
        }
        progress.report(1.0 - free.size().0 as f64 / graph.size().0 as f64, "laying copies");
        if placed.len() < wanted && !progress.interrupted() {
            shape = smallest(model, &free, seed.wrapping_add(placed.len() as u64), &Silent).ok();
        }
    }
    if progress.interrupted() {
        return Err(Error::interrupted());
    }
    if copies != Copies::Most && placed.len() < wanted {
        let message =
            format!("{wanted} copies do not fit on {}: {} do", graph.lattice, placed.len());
        return Err(Error::limit(message)
            .with_help(message!(setting("copies", "max"), " takes as many as fit")));
    }
    Ok(placed)
}

/// `chains` moved by whole cells, if `free` has all the qubits and couplers there that they had
/// in `home`.
fn shifted(
    chains: &Chains,
    home: &WorkingGraph,
    free: &WorkingGraph,
    (dx, dy): (isize, isize),
) -> Option<Chains> {
    let moved = |qubit: usize| {
        let Site { x, y, kind } = home.lattice.site(qubit);
        let site = Site { x: x.checked_add_signed(dx)?, y: y.checked_add_signed(dy)?, kind };
        home.lattice.qubit(site).filter(|&it| free.works(it))
    };
    let copy: Chains = chains
        .iter()
        .map(|chain| chain.iter().map(|&it| moved(it)).collect())
        .collect::<Option<_>>()?;
    let mut used = chains.concat();
    used.sort_unstable();
    let is_kept = |&a: &usize| {
        let mut others = home.neighbours(a).iter().filter(|it| used.binary_search(it).is_ok());
        others.all(|&b| moved(a).zip(moved(b)).is_some_and(|(a, b)| free.coupled(a, b)))
    };
    used.iter().all(is_kept).then_some(copy)
}
