//! Pairs off wires, so that few stay idle in a layer.

/// The most wires that one search for a path visits, which keeps a layer's time linear.
const REACH: usize = 256;

#[derive(Clone, Default)]
struct Wire {
    options: Vec<usize>,
    mate: Option<usize>,
    /// The number of the last search that came by.
    seen: usize,
}

pub(super) struct Matcher {
    wires: Vec<Wire>,
    /// The wires that have options, in the order of their first.
    offered: Vec<usize>,
    /// Each entry is a wire that would need a new mate, and the entry that takes its old one.
    queue: Vec<(usize, usize)>,
    searches: usize,
}

impl Matcher {
    pub(super) fn new(wires: usize) -> Self {
        Self {
            wires: vec![Wire::default(); wires],
            offered: Vec::new(),
            queue: Vec::new(),
            searches: 0,
        }
    }

    pub(super) fn has(&self, [a, b]: [usize; 2]) -> bool {
        self.wires[a].mate == Some(b)
    }

    /// Takes `pairs` in their order, and then trades them along alternating paths.
    pub(super) fn pair_off(&mut self, pairs: impl Iterator<Item = [usize; 2]>) {
        for wire in self.offered.drain(..) {
            self.wires[wire].options.clear();
            self.wires[wire].mate = None;
        }
        for [a, b] in pairs {
            let are_free = self.wires[a].mate.or(self.wires[b].mate).is_none();
            for (own, other) in [(a, b), (b, a)] {
                let wire = &mut self.wires[own];
                self.offered.extend(wire.options.is_empty().then_some(own));
                wire.options.push(other);
                wire.mate = wire.mate.or(are_free.then_some(other));
            }
        }
        let mut idle = self.offered.iter().filter(|&&wire| self.wires[wire].mate.is_none()).count();
        for place in 0..self.offered.len() {
            // A path joins two idle wires, and none ends at a wire from which none was found.
            if idle > 1 && self.wires[self.offered[place]].mate.is_none() {
                idle -= 1 + usize::from(self.augment(self.offered[place]));
            }
        }
    }

    /// Finds `idle` a mate, if a path leads from it to another idle wire.
    fn augment(&mut self, idle: usize) -> bool {
        let Self { wires, queue, searches, .. } = self;
        *searches += 1;
        wires[idle].seen = *searches;
        queue.clear();
        queue.push((idle, 0));
        let (mut found, mut next) = (None, 0);
        while found.is_none() && next < queue.len().min(REACH) {
            let wire = queue[next].0;
            for option in 0..wires[wire].options.len() {
                let other = wires[wire].options[option];
                match wires[other].mate {
                    _ if wires[other].seen == *searches => {}
                    None => found = Some((next, other)),
                    Some(mate) => {
                        (wires[other].seen, wires[mate].seen) = (*searches, *searches);
                        queue.push((mate, next));
                    }
                }
            }
            next += 1;
        }
        let has_found = found.is_some();
        while let Some((entry, mate)) = found {
            let (wire, taker) = queue[entry];
            wires[mate].mate = Some(wire);
            found = wires[wire].mate.replace(mate).map(|old| (taker, old));
        }
        has_found
    }
}
