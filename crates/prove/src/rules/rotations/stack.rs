//! A product of rotations about Pauli strings, in which a term can leave from the top if it
//! commutes with all that lie above it.

use qgibbs_support::numbers::ones;
use rustc_hash::FxHashMap;

use super::pauli::{Word, anticommute};

/// A term's position, counted from the bottom. It never changes.
pub(super) type Place = u32;
const NOWHERE: Place = Place::MAX;

/// What a term's amount multiplies. Only terms of one kind merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Half a turn.
    Number,
    /// This unbound term of an expression.
    Symbol(u32),
    /// It is no rotation, but one of the operators on which this fence acts. Its amount is its sign.
    Fence(u32),
}

pub(super) struct Term {
    pub(super) kind: Kind,
    pub(super) amount: f64,
    words: [u32; 2],
    key: u64,
    /// The next term down with the same key.
    below: Place,
    /// A term above that it was once found not to commute with.
    blocker: Place,
}

/// The words that a block's summary tells apart. Wider strings share them, which costs only time.
const SUMMARY_WORDS: usize = 16;

#[derive(Default)]
pub(super) struct Stack {
    terms: Vec<Term>,
    words: Vec<Word>,
    /// For each term, its X and its Z factors with all words laid over each other.
    footprints: Vec<[u64; 2]>,
    /// For each block of 64 terms: which are still there, and all X and Z factors of any of them.
    live: Vec<u64>,
    summaries: Vec<[[u64; 2]; SUMMARY_WORDS]>,
    /// The blocks that have a term left.
    live_blocks: Vec<u64>,
    topmost: FxHashMap<u64, Place>,
    /// Terms and blocks looked at.
    pub(super) work: u64,
}

/// Equal keys hide terms from each other, so the top bits of a word must count as much as any.
fn key(words: &[Word], kind: Kind) -> u64 {
    let mix = |key: u64, part: u64| {
        let product = u128::from(key ^ part) * 0x9E37_79B9_7F4A_7C15;
        (product as u64 ^ (product >> 64) as u64).wrapping_add(0x243F_6A88_85A3_08D3)
    };
    let kind = match kind {
        Kind::Number => 0,
        Kind::Fence(_) => 1,
        Kind::Symbol(symbol) => 2 + u64::from(symbol),
    };
    words.iter().flat_map(|word| [word.at.into(), word.x, word.z]).fold(mix(0, kind), mix)
}

impl Stack {
    pub(super) fn with_capacity(terms: usize) -> Self {
        Self {
            terms: Vec::with_capacity(terms),
            footprints: Vec::with_capacity(terms),
            topmost: FxHashMap::with_capacity_and_hasher(terms, Default::default()),
            ..Self::default()
        }
    }

    /// The place that the next term will take.
    pub(super) fn top(&self) -> Place {
        self.terms.len() as Place
    }

    /// The length of all strings so far, those that have left too.
    pub(super) fn words(&self) -> usize {
        self.words.len()
    }

    pub(super) fn term(&self, place: Place) -> &Term {
        &self.terms[place as usize]
    }

    pub(super) fn string(&self, place: Place) -> &[Word] {
        let [start, end] = self.term(place).words;
        &self.words[start as usize..end as usize]
    }

    pub(super) fn is_live(&self, place: Place) -> bool {
        place != NOWHERE && self.live[place as usize / 64] >> (place % 64) & 1 == 1
    }

    pub(super) fn set_live(&mut self, place: Place, live: bool) {
        let (block, set) = (place as usize / 64, |word: &mut u64, bit: usize, value: bool| {
            *word = *word & !(1 << bit) | u64::from(value) << bit;
        });
        set(&mut self.live[block], place as usize % 64, live);
        set(&mut self.live_blocks[block / 64], block % 64, self.live[block] != 0);
    }

    /// The terms that are left, from the bottom up.
    pub(super) fn places(&self) -> impl DoubleEndedIterator<Item = Place> {
        (0..self.top()).filter(|&place| self.is_live(place))
    }

    pub(super) fn push(&mut self, string: &[Word], kind: Kind, amount: f64) -> Place {
        let (place, key, start) = (self.top(), key(string, kind), self.words.len() as u32);
        if place.is_multiple_of(64) {
            self.live.push(0);
            self.summaries.push([[0; 2]; SUMMARY_WORDS]);
            self.live_blocks.resize(self.live.len().div_ceil(64), 0);
        }
        let (summary, mut footprint) = (&mut self.summaries[place as usize / 64], [0; 2]);
        for word in string {
            for [x, z] in [&mut summary[word.at as usize % SUMMARY_WORDS], &mut footprint] {
                (*x, *z) = (*x | word.x, *z | word.z);
            }
        }
        self.words.extend_from_slice(string);
        self.work += 12 * string.len() as u64;
        let below = self.topmost.insert(key, place).unwrap_or(NOWHERE);
        let words = [start, self.words.len() as u32];
        self.terms.push(Term { kind, amount, words, key, below, blocker: NOWHERE });
        self.footprints.push(footprint);
        self.set_live(place, true);
        place
    }

    /// The topmost term of this string and kind, with all fences as one kind. Terms that have left
    /// from above it cannot be found again.
    pub(super) fn find(&mut self, string: &[Word], kind: Kind) -> Option<Place> {
        let topmost = self.topmost.get_mut(&key(string, kind))?;
        let is_live = |place: Place| self.live[place as usize / 64] >> (place % 64) & 1 == 1;
        while *topmost != NOWHERE && !is_live(*topmost) {
            *topmost = self.terms[*topmost as usize].below;
        }
        let place = Some(*topmost).filter(|&place| place != NOWHERE)?;
        let own = self.term(place).kind;
        let same_kind = own == kind || matches!((own, kind), (Kind::Fence(_), Kind::Fence(_)));
        (same_kind && self.string(place) == string).then_some(place)
    }

    /// The next term down that is like the one at `place`.
    pub(super) fn next_below(&self, place: Place) -> Option<Place> {
        let term = self.term(place);
        let mut below = term.below;
        while below != NOWHERE && !self.is_live(below) {
            below = self.term(below).below;
        }
        let is_like = |other: &Term| other.key == term.key && other.kind == term.kind;
        (below != NOWHERE && is_like(self.term(below)) && self.string(below) == self.string(place))
            .then_some(below)
    }

    /// Whether the term at `place` can come to the top, but for the rotations in its way that are
    /// added to `small`: those by less than `slight` half-turns.
    pub(super) fn is_free(&mut self, place: Place, slight: f64, small: &mut Vec<Place>) -> bool {
        if self.is_live(self.term(place).blocker) {
            return false;
        }
        let mut work = 1;
        let blocker = self.blocker(place, slight, small, &mut work);
        self.work += work;
        self.terms[place as usize].blocker = blocker.unwrap_or(NOWHERE);
        blocker.is_none()
    }

    fn blocker(
        &self,
        place: Place,
        slight: f64,
        small: &mut Vec<Place>,
        work: &mut u64,
    ) -> Option<Place> {
        let (string, [x, z]) = (self.string(place), self.footprints[place as usize]);
        let first = place as usize / 64;
        for group in first / 64..self.live_blocks.len() {
            let from = if group == first / 64 { first % 64 } else { 0 };
            for block in ones(self.live_blocks[group] >> from << from).map(|bit| 64 * group + bit) {
                *work += 1;
                let meets = |word: &Word| {
                    let [x, z] = self.summaries[block][word.at as usize % SUMMARY_WORDS];
                    word.x & z | word.z & x != 0
                };
                let above = if block == first { !1 << (place % 64) } else { !0 };
                if self.live[block] & above == 0 || !string.iter().any(meets) {
                    continue;
                }
                *work += u64::from(self.live[block].count_ones());
                for other in ones(self.live[block] & above).map(|bit| 64 * block + bit) {
                    let ([other_x, other_z], other) = (self.footprints[other], other as Place);
                    if x & other_z | z & other_x != 0 && anticommute(string, self.string(other)) {
                        let term = self.term(other);
                        if term.kind != Kind::Number || term.amount.abs() >= slight {
                            return Some(other);
                        }
                        small.push(other);
                    }
                }
            }
        }
        None
    }
}
