//! Runs a list of passes on every stretch of gates of a program, each block once.

use std::ops::Range;
use std::sync::Arc;

use qgibbs_circuit::count::DepthCache;
use qgibbs_circuit::ir::{BlockRef, Op, Program, Role};
use qgibbs_support::parallel;
use rustc_hash::FxHashMap;
use strum::VariantArray;

use super::form::Job;
use super::list::{Chain, Entry, Link, passes};
use super::trail::{Change, Record};
use crate::opt::Objective;
use crate::opt::cost::Cost;
use crate::opt::flat::two_qubit_count;
use crate::opt::inline::{inline, relink};
use crate::opt::passes::Pass;
use crate::opt::permute::without_swaps;
use crate::opt::settings::Settings;
use crate::opt::stretches::{Item, Place, Stretch, Stretches, runs_of_bodies};
use crate::opt::unbound::Terms;

/// Calls and loops of up to this many gates are written out, so that they meet their neighbours.
const INLINED_STEPS: u128 = 48;

/// How a list is applied.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    /// Whether small calls are written out first, and a block is then kept only if it is no worse.
    pub(super) is_guarded: bool,
    /// Whether a long program is cut into pieces, which run in parallel.
    pub(super) in_pieces: bool,
}

impl Mode {
    pub(super) const ALWAYS: Self = Self { is_guarded: false, in_pieces: false };
    pub(super) const WHOLE: Self = Self { is_guarded: true, in_pieces: false };
    pub(super) const PIECES: Self = Self { is_guarded: true, in_pieces: true };
}

struct Part {
    original: BlockRef,
    inlined: BlockRef,
    items: Vec<Item>,
    stretches: Range<usize>,
    is_rewritten: bool,
}

/// A program taken apart, with what the passes made of each stretch.
struct Outline {
    program: Program,
    parts: Vec<Part>,
    stretches: Stretches,
    chains: Vec<Vec<Link>>,
}

/// The new form of each block that has one.
type Done = FxHashMap<u64, BlockRef>;

/// A program after a list of passes.
pub(super) struct Rewritten {
    pub(super) program: Program,
    pub(super) error: f64,
    /// If the job keeps a trail: for inlining and then each pass of the list, its record if it ran.
    pub(super) records: Vec<Option<Record>>,
}

impl Rewritten {
    pub(super) fn of(
        program: &Program,
        list: &[Entry],
        mode: Mode,
        job: &Job,
        settings: Settings,
    ) -> Self {
        let mut outline = Outline::of(program, mode, job);
        let seconds = outline.run(list, mode, job, settings);
        let (program, error) = outline.choose(mode, job, settings);
        let records = match job.keeps_trail {
            true => {
                outline.into_records(&passes(list), &seconds, &program, settings.cost.free_swaps)
            }
            false => Vec::new(),
        };
        Self { program, error, records }
    }
}

/// Whether `new` has no more than `old` of what the cost caps, or with kept blocks less.
pub(super) fn may_replace(
    [old, new]: [&BlockRef; 2],
    cost: Cost,
    job: &Job,
    depths: &mut DepthCache,
) -> bool {
    let [before, after] = [old, new].map(|block| {
        let renamed = cost.free_swaps.then(|| without_swaps(block)).flatten();
        let block = renamed.as_ref().map_or(block, |(block, _)| block);
        let gates = block.tally().two_qubit.saturating_add(block.tally().conditional_two_qubit);
        match cost.objective {
            Objective::Depth => (depths.bound(block).two_qubit_layers, gates),
            Objective::Gates | Objective::Success | Objective::T => (gates, 0),
        }
    });
    after < before || (after == before && !job.options.keep_blocks)
}

impl Outline {
    fn of(program: &Program, mode: Mode, job: &Job) -> Self {
        let blocks = program.blocks();
        let unbound =
            blocks.iter().filter(|block| block.tally().unbound > 0).flat_map(|block| block.ops());
        let mut stretches = Stretches::new(Terms::of(unbound));
        let inlines = mode.is_guarded && !job.skips("inline");
        let part = |block: &BlockRef| {
            let inlined =
                if inlines { inline(block, Role::Plain, INLINED_STEPS) } else { block.clone() };
            let place = if block.id() == program.main.id() { Place::Opening } else { Place::Inner };
            let first = stretches.list.len();
            let items = stretches.split(inlined.ops(), place, 1.0);
            Part {
                original: block.clone(),
                inlined,
                items,
                stretches: first..stretches.list.len(),
                is_rewritten: false,
            }
        };
        let parts = blocks.into_iter().map(part).collect();
        Self { program: program.clone(), parts, stretches, chains: Vec::new() }
    }

    /// Runs the list on each stretch, and returns the seconds of each pass that ran.
    fn run(
        &mut self,
        list: &[Entry],
        mode: Mode,
        job: &Job,
        settings: Settings,
    ) -> Vec<Option<f64>> {
        let counts = Vec::from_iter(
            self.stretches.list.iter().map(|stretch| two_qubit_count(&stretch.gates)),
        );
        let skipped =
            Vec::from_iter(Pass::VARIANTS.iter().copied().filter(|&pass| job.skips(pass.into())));
        let settings =
            Settings { all_gates: settings.all_gates.max(counts.iter().sum()), ..settings };
        let run = |(stretch, &count): (&Stretch, &usize)| {
            let mut own = settings;
            own.cost.free_swaps &= stretch.place != Place::Inner;
            own.from_zero &= stretch.place == Place::Opening;
            // Qubits move on the couplers, which would leave any later two-qubit gate off them.
            own.region = own.region.filter(|_| {
                count == own.all_gates && own.cost.free_swaps && stretch.qubits.is_none()
            });
            let mut chain = Chain::of(&stretch.gates, list, own, &skipped);
            let gains = own.cost.score(chain.size()) < own.cost.score(chain.input_size);
            if job.options.keep_blocks && mode.is_guarded && !gains {
                chain.links.clear();
            }
            if !job.keeps_trail {
                chain.links.drain(..chain.links.len().saturating_sub(1));
            }
            (chain.links, chain.times)
        };
        let times: Vec<_>;
        (self.chains, times) =
            parallel::map(self.stretches.list.iter().zip(&counts), run).into_iter().unzip();
        let mut seconds = vec![None; passes(list).len()];
        for (position, spent) in times.into_iter().flatten() {
            *seconds[position].get_or_insert(0.0) += spent;
        }
        seconds
    }

    /// Settles which blocks are rewritten, and returns the program and the error that it has gained.
    fn choose(&mut self, mode: Mode, job: &Job, settings: Settings) -> (Program, f64) {
        let (mut done, mut depths) = (Done::default(), DepthCache::default());
        let mut errors: FxHashMap<u64, f64> = FxHashMap::default();
        for number in 0..self.parts.len() {
            let part = &self.parts[number];
            let mut cost = settings.cost;
            cost.free_swaps &= part.original.id() == self.program.main.id();
            let own = || {
                part.stretches
                    .clone()
                    .filter_map(|at| Some((&self.stretches.list[at], self.chains[at].last()?)))
            };
            let is_touched = own().next().is_some() || part.inlined.id() != part.original.id();
            let kept = relinked(&part.original, &done);
            let rewritten = is_touched.then(|| self.block(part, usize::MAX, &done)).filter(|new| {
                !mode.is_guarded || may_replace([&kept, new], cost, job, &mut depths)
            });
            let rounded: f64 = own()
                .filter(|_| rewritten.is_some())
                .map(|(stretch, link)| stretch.runs * link.rewrite.error)
                .sum();
            let (id, is_rewritten, block) =
                (part.original.id(), rewritten.is_some(), rewritten.unwrap_or(kept));
            let error = rounded
                + if errors.is_empty() { 0.0 } else { error_of_calls(block.ops(), &errors) };
            errors.extend((error > 0.0).then_some((block.id(), error)));
            done.extend((block.id() != id).then_some((id, block)));
            self.parts[number].is_rewritten = is_rewritten;
        }
        let program = self.with_main_of(&done);
        let error = errors.get(&program.main.id()).copied().unwrap_or(0.0);
        (program, error)
    }

    /// A block after the pass at `position`.
    fn block(&self, part: &Part, position: usize, done: &Done) -> BlockRef {
        let latest =
            |number: usize| self.chains[number].iter().rfind(|link| link.position <= position);
        let ops = self
            .stretches
            .assemble(&part.items, &|number| latest(number).map(|link| &link.rewrite));
        part.inlined.with_ops(relink(ops, done))
    }

    fn with_main_of(&self, done: &Done) -> Program {
        self.program
            .with_main(done.get(&self.program.main.id()).unwrap_or(&self.program.main).clone())
    }

    /// The program after the pass at `position`, or with none after inlining.
    fn program(&self, position: Option<usize>) -> Program {
        let mut done = Done::default();
        for part in &self.parts {
            let block = match position {
                _ if !part.is_rewritten => relinked(&part.original, &done),
                None => relinked(&part.inlined, &done),
                Some(position) => self.block(part, position, &done),
            };
            done.extend((block.id() != part.original.id()).then_some((part.original.id(), block)));
        }
        self.with_main_of(&done)
    }

    /// The records of the passes that led to `result`.
    fn into_records(
        self,
        names: &[Pass],
        seconds: &[Option<f64>],
        result: &Program,
        free_swaps: bool,
    ) -> Vec<Option<Record>> {
        let rewritten = || self.parts.iter().filter(|part| part.is_rewritten);
        let has_inlined = rewritten().any(|part| part.inlined.id() != part.original.id());
        let mut has_changed = vec![false; names.len()];
        for link in
            rewritten().flat_map(|part| self.chains[part.stretches.clone()].iter().flatten())
        {
            has_changed[link.position] = true;
        }
        let (last, outline) = (has_changed.iter().rposition(|&changed| changed), Arc::new(self));
        let change = |position: Option<usize>| {
            let (outline, result) = (outline.clone(), result.clone());
            let program =
                move || if position == last { result.clone() } else { outline.program(position) };
            Change { free_swaps, ..Change::by(program) }
        };
        let inlining = has_inlined.then(|| Record {
            pass: "inline",
            seconds: 0.0,
            change: Some(change(None)),
        });
        let record = |position: usize| {
            let change = has_changed[position].then(|| change(Some(position)));
            Some(Record { pass: names[position].into(), seconds: seconds[position]?, change })
        };
        std::iter::once(inlining).chain((0..names.len()).map(record)).collect()
    }
}

/// The block with its calls pointed at the new forms of their blocks.
fn relinked(block: &BlockRef, done: &Done) -> BlockRef {
    let mut calls_any = false;
    for op in block.ops().iter().filter(|_| !done.is_empty()) {
        op.for_each_nested(&mut |op| {
            calls_any |= matches!(op, Op::Call(call) if done.contains_key(&call.block.id()))
        });
    }
    if calls_any { block.with_ops(relink(block.ops().to_vec(), done)) } else { block.clone() }
}

/// Errors add up at worst.
fn error_of_calls(ops: &[Op], errors: &FxHashMap<u64, f64>) -> f64 {
    let of = |op: &Op| match op {
        Op::Call(call) => errors.get(&call.block.id()).copied().unwrap_or(0.0),
        _ => op
            .bodies()
            .into_iter()
            .zip(runs_of_bodies(op))
            .map(|(body, runs)| runs * error_of_calls(body, errors))
            .sum(),
    };
    ops.iter().map(of).sum()
}
