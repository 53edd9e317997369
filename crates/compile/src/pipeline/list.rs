//! A list of passes, and running one on a stretch of gates.

use std::time::Instant;

use qgibbs_circuit::ir::Kind;

use crate::opt::cost::Size;
use crate::opt::flat::Flat;
use crate::opt::passes::Pass;
use crate::opt::rewrite::Rewrite;
use crate::opt::settings::Settings;

pub(super) type List = &'static [Entry];

#[derive(Clone, Copy)]
pub(super) enum Entry {
    Run(Pass),
    /// The list that it stands in is of no use unless this pass changes something.
    Need(Pass),
    All(List),
    /// Runs the list only if the pass changes anything.
    Then(Pass, List),
    /// Runs the list, and takes it back unless the score falls by this much.
    Try(f64, List),
    /// Runs each list, and keeps the best result.
    Best(&'static [List]),
    /// The same, but stops at a list that lowers the score by this much.
    Until(f64, &'static [List]),
}

/// The passes of a list, in the order in which they may run.
pub(super) fn passes(list: &[Entry]) -> Vec<Pass> {
    let of = |entry: &Entry| match *entry {
        Entry::Run(pass) | Entry::Need(pass) => vec![pass],
        Entry::Then(pass, list) => [vec![pass], passes(list)].concat(),
        Entry::All(list) | Entry::Try(_, list) => passes(list),
        Entry::Best(lists) | Entry::Until(_, lists) => {
            lists.iter().copied().flat_map(passes).collect()
        }
    };
    list.iter().flat_map(of).collect()
}

fn length(list: &[Entry]) -> usize {
    let of = |entry: &Entry| match *entry {
        Entry::Run(_) | Entry::Need(_) => 1,
        Entry::Then(_, list) => 1 + length(list),
        Entry::All(list) | Entry::Try(_, list) => length(list),
        Entry::Best(lists) | Entry::Until(_, lists) => lists.iter().copied().map(length).sum(),
    };
    list.iter().map(of).sum()
}

/// A stretch after the pass at `position` of [`passes`], with the phase and the error so far.
pub(super) struct Link {
    pub(super) position: usize,
    pub(super) rewrite: Rewrite,
    pub(super) size: Size,
}

/// The way of one stretch through a list.
pub(super) struct Chain<'a> {
    input: &'a [Flat],
    pub(super) input_size: Size,
    settings: Settings<'a>,
    skipped: &'a [Pass],
    pub(super) links: Vec<Link>,
    /// The position of each pass that ran, and its seconds.
    pub(super) times: Vec<(usize, f64)>,
}

impl<'a> Chain<'a> {
    pub(super) fn of(
        input: &'a [Flat],
        list: &[Entry],
        settings: Settings<'a>,
        skipped: &'a [Pass],
    ) -> Self {
        let (links, times) = Default::default();
        let mut chain =
            Self { input, input_size: settings.cost.size(input), settings, skipped, links, times };
        chain.run(list, 0, settings.wanted_gain);
        chain
    }

    pub(super) fn size(&self) -> Size {
        self.links.last().map_or(self.input_size, |link| link.size)
    }

    fn run(&mut self, list: &[Entry], mut position: usize, wanted_gain: f64) {
        let start = self.links.len();
        for entry in list {
            match *entry {
                Entry::Run(pass) => _ = self.apply(pass, position, wanted_gain),
                Entry::Need(pass) => {
                    if !self.apply(pass, position, wanted_gain) {
                        return self.links.truncate(start);
                    }
                }
                Entry::All(list) => self.run(list, position, wanted_gain),
                Entry::Then(pass, list) => {
                    if self.apply(pass, position, wanted_gain) {
                        self.run(list, position + 1, 0.0);
                    }
                }
                Entry::Try(gain, list) => self.choose(&[list], position, gain, f64::INFINITY),
                Entry::Best(lists) => self.choose(lists, position, 0.0, f64::INFINITY),
                Entry::Until(enough, lists) => self.choose(lists, position, 0.0, enough),
            }
            position += length(std::slice::from_ref(entry));
        }
    }

    /// Keeps the best result of `lists`, among those that lower the score by `gain` and have no more
    /// of what is capped than the input. Fewer gates of any kind break a tie. A fall by
    /// `enough` ends the choice.
    fn choose(&mut self, lists: &[List], mut position: usize, gain: f64, enough: f64) {
        let (cost, start, size) = (self.settings.cost, self.links.len(), self.size());
        let cap = cost.capped(size).max(cost.capped(self.input_size));
        let start_score = cost.score(size);
        let mut best = ((start_score - gain * cost.scale(), size.all), Vec::new());
        for list in lists {
            self.run(list, position, gain * cost.scale());
            let (size, links) = (self.size(), self.links.split_off(start));
            if cost.capped(size) <= cap && (cost.score(size), size.all) < best.0 {
                best = ((cost.score(size), size.all), links);
            }
            if best.0.0 <= start_score - enough * cost.scale() {
                break;
            }
            position += length(list);
        }
        self.links.extend(best.1);
    }

    /// Whether the pass changes anything.
    fn apply(&mut self, pass: Pass, position: usize, wanted_gain: f64) -> bool {
        if self.skipped.contains(&pass) {
            return false;
        }
        let (start, cost) = (Instant::now(), self.settings.cost);
        let last = self.links.last().map(|link| &link.rewrite);
        let gates = last.map_or(self.input, |last| &last.gates);
        // Free swaps at the end are none of the pass's business.
        let free =
            gates.iter().rev().take_while(|gate| cost.free_swaps && gate.is(Kind::Swap)).count();
        let (gates, swaps) = gates.split_at(gates.len() - free);
        let link = pass.run(gates, self.size(), &Settings { wanted_gain, ..self.settings }).map(
            |mut rewrite| {
                rewrite.gates.extend_from_slice(swaps);
                let rewrite = rewrite.after(last.unwrap_or(&Rewrite::default()));
                Link { position, size: cost.size(&rewrite.gates), rewrite }
            },
        );
        self.times.push((position, start.elapsed().as_secs_f64()));
        link.map(|link| self.links.push(link)).is_some()
    }
}
