//! The stages for a device: place and route, and translate.

use std::time::Instant;

use qgibbs_circuit::ir::{Program, Qubit};
use qgibbs_support::error::Result;
use rayon::prelude::*;

use super::blocks::{Mode, rewrite};
use super::form::{Form, Job};
use super::levels::{LEVELS, Level, NOTHING, Stage};
use super::list::Entry;
use super::stages::{ProgramPass, is_flat, simplify};
use super::trail::{Change, Moves, Record};
use crate::device::Device;
use crate::opt::couplers::Couplers;
use crate::opt::passes::Pass;
use crate::opt::settings::Settings;
use crate::opt::{Objective, OptimizeOptions};
use crate::route::{RouteOptions, Routed, Router};

/// A device's file spells out every gate. This bounds the time and memory that takes.
pub(crate) const MAX_STEPS: usize = 4_000_000;

/// Synthesis on the couplers stands a chance only where routing has multiplied the gates by this.
const ROUTING_OVERHEAD: f64 = 1.25;

/// A circuit on the device. The form's permutation is that from before routing.
struct Placed {
    form: Form,
    routed: Routed,
}

/// The program in the device's own gates, and the qubit of the device on which each of its own
/// starts. The form's permutation says where they end.
pub(crate) fn onto_device(
    program: &Program,
    device: &Device,
    initial_layout: Option<&[Qubit]>,
    job: &Job,
) -> Result<(Form, Vec<Qubit>)> {
    let objective = job.options.objective.unwrap_or(Objective::Success);
    let options = OptimizeOptions {
        objective: Some(objective),
        allow_permutation: true,
        keep_blocks: false,
        ..job.options
    };
    let (job, level) = (&Job { options, ..*job }, &LEVELS[usize::from(options.level)]);
    let mut simple = simplify(program, job)?;
    if options.level == 0 {
        simple = simple.gates(&[Entry::Run(Pass::Round)], Mode::ALWAYS, job);
    }
    let routing =
        RouteOptions { objective, effort: options.level, seed: options.seed, initial_layout };
    let router = Router::new(device, program.qubits(), routing);
    // Where every pair is coupled, the device's own gates may suit a form that is less optimized.
    let free = [NOTHING, LEVELS[usize::from(options.level.min(1))].all_to_all, level.all_to_all];
    let stages = if device.is_all_to_all() { &free } else { level.forms };
    let (mut placed, unrouted) = route(&simple, stages, &router, job)?;
    let overhead = placed.routed.two_qubit_gates() as f64 / unrouted as f64;
    if overhead > ROUTING_OVERHEAD {
        placed = placed.or_on_couplers(simple, &router, level, job)?;
    }
    if !device.is_all_to_all() {
        placed = placed.polished(&router, level, job);
    }
    let start = Instant::now();
    let Placed { mut form, routed } =
        Placed::new(placed.form, router.translate(&placed.routed), "translate", start, job);
    form.permutation.iter_mut().for_each(|wire| *wire = routed.final_layout[*wire as usize]);
    form.error += routed.error_bound;
    Ok((form, routed.initial_layout))
}

/// The best route of any of the level's forms, and the fewest two-qubit gates that any has unrouted.
fn route(simple: &Form, stages: &[Stage], router: &Router, job: &Job) -> Result<(Placed, u128)> {
    let mut forms: Vec<Form> =
        stages.par_iter().map(|&stage| simple.clone().improved(stage, job)).collect();
    let shape = |form: &Form| *form.program.main.tally();
    let mut dropped = Vec::new();
    for later in (1..forms.len()).rev() {
        if forms[..later]
            .iter()
            .chain([simple])
            .any(|earlier| shape(earlier) == shape(&forms[later]))
        {
            dropped.push(forms.remove(later));
        }
    }
    let mut forms =
        forms.into_iter().map(|form| flattened(form, job)).collect::<Result<Vec<_>>>()?;
    let programs = Vec::from_iter(forms.iter().map(|form| form.program.clone()));
    let fewest = programs.iter().map(|program| program.main.tally().two_qubit).min().unwrap_or(0);
    let start = Instant::now();
    let routed = router.route(&programs)?;
    let mut form = forms.swap_remove(routed.form);
    forms
        .iter()
        .chain(&dropped)
        .for_each(|other| form.trail.add_dropped(&other.trail, &simple.trail));
    Ok((Placed::new(form, routed, "route", start, job), fewest))
}

fn flattened(mut form: Form, job: &Job) -> Result<Form> {
    if !is_flat(&form.program) {
        let (start, main) = (Instant::now(), form.program.main.flattened(MAX_STEPS)?);
        form.record(
            job,
            ProgramPass::Flatten.into(),
            start,
            Some((form.program.with_main(main), Moves::None)),
        );
    }
    Ok(form)
}

impl Placed {
    /// Takes what the router made of `form` since `start`. Its time goes to its step `main`.
    fn new(mut form: Form, routed: Routed, main: &str, start: Instant, job: &Job) -> Self {
        let seconds = start.elapsed().as_secs_f64();
        for step in job.keeps_trail.then(|| routed.steps()).into_iter().flatten() {
            let moves = Moves::Placed { starts: step.initial_layout, ends: step.final_layout };
            let seconds = if step.pass == main { seconds } else { 0.0 };
            form.trail.0.push(Record {
                pass: step.pass,
                seconds,
                change: Some(Change::to(step.program, moves)),
            });
        }
        form.program = routed.program.clone();
        Self { form, routed }
    }

    /// The cheaper of the two. The passes of the other, after those of `common`, count as dropped.
    fn or(self, other: Self, common: &Form, router: &Router) -> Self {
        let is_better = other.form.program.main.id() != self.form.program.main.id()
            && router.price(&other.form.program) < router.price(&self.form.program);
        let (mut kept, dropped) = if is_better { (other, self) } else { (self, other) };
        kept.form.trail.add_dropped(&dropped.form.trail, &common.trail);
        kept
    }

    /// This, or `simple` synthesized anew on a compact part of the device.
    fn or_on_couplers(
        mut self,
        simple: Form,
        router: &Router,
        level: &Level,
        job: &Job,
    ) -> Result<Self> {
        let may_move =
            !level.on_couplers.0.is_empty() && is_flat(&simple.program) && !simple.program.physical;
        let Some(region) = may_move.then(|| router.region(&simple.program)).flatten() else {
            return Ok(self);
        };
        let couplers = Couplers::new(region.couplers.iter().copied());
        let form =
            on_couplers(simple.clone(), &couplers, self.routed.two_qubit_gates(), level, job);
        if !couplers.hold(form.program.main.ops()) {
            self.form.trail.add_dropped(&form.trail, &simple.trail);
            return Ok(self);
        }
        let start = Instant::now();
        let routed = router.lay(0, &form.program, &region)?;
        Ok(self.or(Self::new(form, routed, "route", start, job), &simple, router))
    }

    /// This, or better, after the level's passes on routed circuits.
    fn polished(self, router: &Router, level: &Level, job: &Job) -> Self {
        let settings = job.settings(&self.form.program, level.routed.1);
        let form = rewrite(
            self.form.clone(),
            level.routed.0,
            Mode { is_guarded: false, in_pieces: true },
            job,
            settings,
        );
        let (routed, common) = (self.routed.with_program(form.program.clone()), self.form.clone());
        self.or(Self { form, routed }, &common, router)
    }
}

/// The form after the level's synthesis on `couplers`, which gives up well past `bound` gates.
pub(super) fn on_couplers(
    form: Form,
    couplers: &Couplers,
    bound: usize,
    level: &Level,
    job: &Job,
) -> Form {
    let settings = Settings {
        keeps_pairs: true,
        region: Some((couplers, bound)),
        ..job.settings(&form.program, level.on_couplers.1)
    };
    rewrite(form, level.on_couplers.0, Mode::ALWAYS, job, settings)
        .then(ProgramPass::RenameSwaps, job)
}
