//! The stages for a device: place and route, and translate.

use std::time::Instant;

use qgibbs_circuit::ir::{Program, Qubit};
use qgibbs_support::error::Result;
use qgibbs_support::parallel;

use super::blocks::{Mode, rewrite};
use super::form::{Form, Job};
use super::levels::{CALIBRATED, LEVELS, Level, NOTHING, Stage};
use super::list::Entry;
use super::stages::{ProgramPass, is_flat, simplify};
use super::trail::{Change, Moves, Record, Trail};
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
    /// The passes that each of its rivals lists too.
    shared: Trail,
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
    let level = match options.level {
        2 if device.calibrated => &CALIBRATED,
        level => &LEVELS[usize::from(level)],
    };
    let job = &Job { options, ..*job };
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
    let (mut rivals, unrouted) = route(&simple, stages, &router, job)?;
    let gates = rivals[0].routed.two_qubit_gates();
    if gates as f64 > ROUTING_OVERHEAD * unrouted as f64 {
        add_on_couplers(&mut rivals, &simple, &router, level, job)?;
        let kept = router.shortlist(&routes(&rivals));
        rivals = keep(rivals, &kept);
    }
    if !device.is_all_to_all() {
        rivals = parallel::map(rivals, |placed| placed.polished(&router, level, job));
    }
    let best = router.best(&routes(&rivals));
    let placed = keep(rivals, &[best]).swap_remove(0);
    let start = Instant::now();
    let Placed { mut form, routed, .. } =
        Placed::new(placed.form, router.translate(&placed.routed), "translate", start, job);
    form.permutation.iter_mut().for_each(|wire| *wire = routed.final_layout[*wire as usize]);
    form.error += routed.error_bound;
    Ok((form, routed.initial_layout))
}

/// The best routes of any of the level's forms, cheapest first, and the fewest two-qubit gates that any has unrouted.
fn route(
    simple: &Form,
    stages: &[Stage],
    router: &Router,
    job: &Job,
) -> Result<(Vec<Placed>, u128)> {
    let mut forms: Vec<Form> = parallel::map(stages, |&stage| simple.clone().improved(stage, job));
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
    let forms = forms.into_iter().map(|form| flattened(form, job)).collect::<Result<Vec<_>>>()?;
    let programs = Vec::from_iter(forms.iter().map(|form| form.program.clone()));
    let fewest = programs.iter().map(|program| program.main.tally().two_qubit).min().unwrap_or(0);
    let start = Instant::now();
    let routes = router.route(&programs)?;
    let place = |routed: Routed| {
        let mut form = forms[routed.form].clone();
        let others = forms.iter().enumerate().filter(|other| other.0 != routed.form);
        for other in others.map(|other| other.1).chain(&dropped) {
            form.trail.add_dropped(&other.trail, &simple.trail);
        }
        let placed = Placed::new(form, routed, "route", start, job);
        Placed { shared: placed.form.trail.clone(), ..placed }
    };
    Ok((routes.into_iter().map(place).collect(), fewest))
}

fn routes(rivals: &[Placed]) -> Vec<&Routed> {
    rivals.iter().map(|placed| &placed.routed).collect()
}

/// Those of `rivals` at the positions `kept`. Each lists the others' own passes as dropped.
fn keep(rivals: Vec<Placed>, kept: &[usize]) -> Vec<Placed> {
    let (mut stay, mut gone) = (Vec::new(), Vec::new());
    for (at, placed) in rivals.into_iter().enumerate() {
        if kept.contains(&at) { &mut stay } else { &mut gone }.push(placed);
    }
    for Placed { form, shared, .. } in &mut stay {
        gone.iter().for_each(|other| form.trail.add_dropped(&other.form.trail, &other.shared));
        *shared = form.trail.clone();
    }
    stay
}

/// Adds `simple` synthesized anew on a compact part of the device, if that succeeds.
fn add_on_couplers(
    rivals: &mut Vec<Placed>,
    simple: &Form,
    router: &Router,
    level: &Level,
    job: &Job,
) -> Result<()> {
    let may_move =
        !level.on_couplers.0.is_empty() && is_flat(&simple.program) && !simple.program.physical;
    let Some(region) = may_move.then(|| router.region(&simple.program)).flatten() else {
        return Ok(());
    };
    let (couplers, bound) =
        (Couplers::new(region.couplers.iter().copied()), rivals[0].routed.two_qubit_gates());
    let form = on_couplers(simple.clone(), &couplers, bound, level, job);
    if couplers.hold(form.program.main.ops()) {
        let start = Instant::now();
        let routed = router.lay(0, &form.program, &region)?;
        let placed = Placed::new(form, routed, "route", start, job);
        rivals.push(Placed { shared: simple.trail.clone(), ..placed });
    } else {
        rivals
            .iter_mut()
            .for_each(|placed| placed.form.trail.add_dropped(&form.trail, &simple.trail));
    }
    Ok(())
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
        Self { form, routed, shared: Trail::default() }
    }

    /// This, or better, after the level's passes on routed circuits.
    fn polished(mut self, router: &Router, level: &Level, job: &Job) -> Self {
        let size = router.size(&self.form.program);
        let settings = Settings {
            cost: router.cost.near(size),
            ..job.settings(&self.form.program, level.routed.1)
        };
        let mode = Mode { is_guarded: false, in_pieces: true };
        let form = rewrite(self.form.clone(), level.routed.0, mode, job, settings);
        if router.cost.score(router.size(&form.program)) < router.cost.score(size) {
            return Self { routed: self.routed.with_program(form.program.clone()), form, ..self };
        }
        let before = self.form.trail.clone();
        self.form.trail.add_dropped(&form.trail, &before);
        self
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
