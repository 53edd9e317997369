//! The two kinds of qubit that routing relates, and the layout that relates them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A usable qubit of the device. These are numbered without gaps, which its own may not be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Physical(pub u16);

/// A qubit of the circuit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Virtual(pub u16);

pub(crate) trait Numbered: Copy {
    fn index(self) -> usize;
    fn at(index: usize) -> Self;

    fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..count).map(Self::at)
    }
}

impl Numbered for Physical {
    #[inline(always)]
    fn index(self) -> usize {
        self.0.into()
    }

    fn at(index: usize) -> Self {
        Self(index as u16)
    }
}

impl Numbered for Virtual {
    #[inline(always)]
    fn index(self) -> usize {
        self.0.into()
    }

    fn at(index: usize) -> Self {
        Self(index as u16)
    }
}

/// A value for each qubit of one kind.
#[derive(Clone, Debug)]
pub(crate) struct PerQubit<Q, T>(Vec<T>, PhantomData<Q>);

impl<Q: Numbered, T: Clone> PerQubit<Q, T> {
    pub(crate) fn filled(count: usize, value: T) -> Self {
        Self(vec![value; count], PhantomData)
    }

    pub(crate) fn values(&self) -> &[T] {
        &self.0
    }

    pub(crate) fn fill(&mut self, value: T) {
        self.0.fill(value);
    }

    /// Becomes a copy of `other` without allocating.
    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }
}

impl<Q, T> FromIterator<T> for PerQubit<Q, T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().collect(), PhantomData)
    }
}

impl<Q: Numbered, T> Index<Q> for PerQubit<Q, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, qubit: Q) -> &T {
        &self.0[qubit.index()]
    }
}

impl<Q: Numbered, T> IndexMut<Q> for PerQubit<Q, T> {
    #[inline(always)]
    fn index_mut(&mut self, qubit: Q) -> &mut T {
        &mut self.0[qubit.index()]
    }
}

/// Where each virtual qubit is. A physical qubit that holds none is *vacant*, and at |0⟩.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    places: PerQubit<Virtual, Physical>,
    holders: PerQubit<Physical, Option<Virtual>>,
}

impl Layout {
    /// `places` holds the physical qubit of each virtual one, in order.
    pub(crate) fn new(physical_count: usize, places: impl IntoIterator<Item = Physical>) -> Self {
        let places: PerQubit<Virtual, Physical> = places.into_iter().collect();
        let mut holders = PerQubit::filled(physical_count, None);
        for (index, &place) in places.values().iter().enumerate() {
            holders[place] = Some(Virtual::at(index));
        }
        Self { places, holders }
    }

    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.places.copy_from(&other.places);
        self.holders.copy_from(&other.holders);
    }

    pub(crate) fn places(&self) -> &[Physical] {
        self.places.values()
    }

    #[inline(always)]
    pub(crate) fn place(&self, qubit: Virtual) -> Physical {
        self.places[qubit]
    }

    #[inline(always)]
    pub(crate) fn holder(&self, place: Physical) -> Option<Virtual> {
        self.holders[place]
    }

    #[inline(always)]
    pub(crate) fn is_vacant(&self, place: Physical) -> bool {
        self.holders[place].is_none()
    }

    #[inline(always)]
    pub(crate) fn exchange(&mut self, [p, q]: [Physical; 2]) {
        let (from_p, from_q) = (self.holders[p], self.holders[q]);
        (self.holders[p], self.holders[q]) = (from_q, from_p);
        if let Some(qubit) = from_p {
            self.places[qubit] = q;
        }
        if let Some(qubit) = from_q {
            self.places[qubit] = p;
        }
    }

    /// What an exchange does to a hash that tells layouts apart.
    #[inline(always)]
    pub(crate) fn hash_of_exchange(&self, [p, q]: [Physical; 2]) -> u64 {
        let moved = |holder: Option<Virtual>| match holder {
            None => 0,
            Some(qubit) => {
                let key = u64::from(qubit.0) << 16;
                scatter(key | u64::from(p.0)) ^ scatter(key | u64::from(q.0))
            }
        };
        moved(self.holders[p]) ^ moved(self.holders[q])
    }
}

/// What finishing a job does to the same hash.
#[inline(always)]
pub(super) fn hash_of_job(job: u32) -> u64 {
    scatter(1 << 32 | u64::from(job))
}

#[inline(always)]
pub(super) fn scatter(value: u64) -> u64 {
    let product = (value + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (product ^ product >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}
