//! Chooses among constructions by what they cost once they are exported.
//!
//! The optimizer and the router can reverse the order of two circuits, so the counts as built only
//! decide which are worth exporting.

use qgibbs_circuit::count::Cost;
use qgibbs_circuit::ir::Program;
use qgibbs_compile::export::Pipeline;
use qgibbs_support::error::Result;
use qgibbs_support::parallel;

use super::compiled::Compiled;
use crate::jobs::engine::qubit_limit;
use crate::jobs::metric::metric;
use crate::quantum::metric::Metric;

/// Wide circuits route badly, so on a device the widest under each of these limits is exported.
const COARSE_LIMITS: [usize; 9] = [96, 64, 48, 32, 24, 20, 16, 12, 8];
/// Up to here every limit is tried, since one qubit can decide what fits.
const DENSE_LIMIT: usize = 32;
/// The two-qubit gates, as built, of all the narrower circuits that are exported besides. They take
/// the optimizer about a second.
const EXTRA_GATES: u128 = 16_000;
/// The optimizer can rewrite a circuit of so few gates from the ground up, so each is exported.
const FEW_GATES: u128 = 200;

/// One way to build a circuit under a qubit limit. It gives the circuit's chance of success too.
pub(super) type Construction<'a> = Box<dyn Fn(usize) -> Result<(Program, f64)> + 'a>;

struct Candidate {
    construction: usize,
    program: Program,
    success: f64,
    /// As built, for each success.
    price: f64,
    /// 0 for the widest of its construction, 1 for the widest under a coarse limit, and else 2.
    standing: u8,
}

impl Candidate {
    fn gates(&self) -> u128 {
        self.program.main.tally().two_qubit
    }
}

/// The most by which exporting is expected to change the ratio of two prices. Optimizing takes up
/// to a third off; routing or uncomputing by measurement can halve or double a price.
fn contention(pipeline: &Pipeline) -> f64 {
    if pipeline.device.is_some() || metric(pipeline) == Metric::TGates { 2.2 } else { 1.6 }
}

/// The circuits of one construction under ever tighter limits, while they stay in contention.
fn narrowing(
    number: usize,
    build: &Construction,
    widest: usize,
    pipeline: &Pipeline,
) -> Result<Vec<Candidate>> {
    let candidate = |(program, success): (Program, f64), standing| {
        let price = metric(pipeline).of(&program.main) as f64 / success;
        Candidate { construction: number, program, success, price, standing }
    };
    let mut found = vec![candidate(build(widest)?, 0)];
    while let [first, ..] = &found[..]
        && (pipeline.device.is_some() || first.gates() <= EXTRA_GATES)
    {
        let width = found[found.len() - 1].program.qubits() as usize;
        let coarse = COARSE_LIMITS.into_iter().find(|&limit| limit < width).unwrap_or(0);
        let is_dense = width <= DENSE_LIMIT && first.gates() <= EXTRA_GATES;
        let Ok(built) = build(if is_dense { width - 1 } else { coarse }) else { break };
        let standing = if built.0.qubits() as usize <= coarse { 1 } else { 2 };
        let next = candidate(built, standing);
        if next.gates() > FEW_GATES && next.price > contention(pipeline) * first.price {
            break;
        }
        found.push(next);
    }
    Ok(found)
}

/// The circuit that is cheapest for each success, that chance, and the position of its construction.
/// Each construction must keep to its limit. If none fits, the error is the first one's.
pub(super) fn cheapest(
    constructions: &[Construction],
    max_qubits: Option<usize>,
    pipeline: &Pipeline,
) -> Result<(Compiled, f64, usize)> {
    let widest = qubit_limit(pipeline, max_qubits);
    let narrowed = constructions
        .iter()
        .enumerate()
        .map(|(number, build)| narrowing(number, build, widest, pipeline));
    let (built, failed): (Vec<_>, Vec<_>) = narrowed.partition(Result::is_ok);
    if let Some(error) = failed.into_iter().find_map(Result::err).filter(|_| built.is_empty()) {
        return Err(error);
    }
    let mut candidates: Vec<Candidate> = built.into_iter().flatten().flatten().collect();
    let bar =
        contention(pipeline) * candidates.iter().map(|c| c.price).fold(f64::INFINITY, f64::min);
    candidates.retain(|candidate| candidate.price <= bar || candidate.gates() <= FEW_GATES);
    candidates.sort_by(|a, b| a.standing.cmp(&b.standing).then(a.price.total_cmp(&b.price)));
    let mut spent = 0u128;
    candidates.retain(|candidate| {
        let is_due = candidate.standing <= u8::from(pipeline.device.is_some());
        spent = spent.saturating_add(if is_due { 0 } else { candidate.gates() });
        is_due || spent <= EXTRA_GATES
    });

    // Only the winner is proved. The other metric settles a tie, and then the qubits.
    let trial = Pipeline { no_proof: true, explain: false, ..pipeline.clone() };
    let paid = |Candidate { program, success, .. }: &Candidate| match Compiled::new(program, &trial)
    {
        Ok(Compiled { cost, .. }) => {
            let t_gates = Metric::TGates.of_counts(0, cost.t_gates, cost.rotations);
            (price(&cost, pipeline) as f64 / success, cost.two_qubit_gates, t_gates, cost.qubits)
        }
        Err(_) => (f64::INFINITY, 0, 0, 0),
    };
    let prices = parallel::map(candidates.iter().filter(|_| candidates.len() > 1), paid);
    let winner = (0..prices.len())
        .reduce(|best, next| if prices[next] < prices[best] { next } else { best });
    let Candidate { program, success, construction, .. } = &candidates[winner.unwrap_or(0)];
    Ok((Compiled::new(program, pipeline)?, *success, *construction))
}

/// An exported circuit's cost, as the pipeline's target counts it.
pub(super) fn price(cost: &Cost, pipeline: &Pipeline) -> u128 {
    metric(pipeline).of_counts(cost.two_qubit_gates, cost.t_gates, cost.rotations)
}
