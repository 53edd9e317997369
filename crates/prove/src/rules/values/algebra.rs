//! Boolean functions as sums of unknowns, where each product of two sums is a further unknown.
//!
//! Equal sums are equal functions. Unequal ones may be too, which only costs a proof.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// The exclusive or of some unknowns, 64 a word and with no empty word. Unknown 0 is the constant 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Value(SmallVec<[(u32, u64); 2]>);

impl Value {
    fn unknown(number: usize) -> Self {
        Self(smallvec![((number / 64) as u32, 1 << (number % 64))])
    }

    pub(super) fn constant(is_one: bool) -> Self {
        if is_one { Self::unknown(0) } else { Self::default() }
    }

    pub(super) fn as_constant(&self) -> Option<bool> {
        match self.0[..] {
            [] => Some(false),
            [(0, 1)] => Some(true),
            _ => None,
        }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn words(&self) -> &[(u32, u64)] {
        &self.0
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let (mut sum, mut first, mut second) = (SmallVec::new(), self.words(), other.words());
        while let ([a, after_a @ ..], [b, after_b @ ..]) = (first, second) {
            let word = if a.0 == b.0 { (a.0, a.1 ^ b.1) } else { *a.min(b) };
            if word.1 != 0 {
                sum.push(word);
            }
            if a.0 <= b.0 {
                first = after_a;
            }
            if b.0 <= a.0 {
                second = after_b;
            }
        }
        sum.extend_from_slice(first);
        sum.extend_from_slice(second);
        Self(sum)
    }

    pub(super) fn negated(&self) -> Self {
        self.plus(&Self::constant(true))
    }

    /// The sum without its constant, and that constant.
    pub(super) fn split(&self) -> (Self, bool) {
        let has_one = self.0.first().is_some_and(|&(at, word)| at == 0 && word & 1 == 1);
        (if has_one { self.negated() } else { self.clone() }, has_one)
    }
}

#[derive(Default)]
pub(super) struct Algebra {
    unknowns: usize,
    products: FxHashMap<[Value; 2], Value>,
}

impl Algebra {
    pub(super) fn fresh(&mut self) -> Value {
        self.unknowns += 1;
        Value::unknown(self.unknowns)
    }

    pub(super) fn product(&mut self, a: &Value, b: &Value) -> Value {
        let ((p, p_has_one), (q, q_has_one)) = (a.split(), b.split());
        let mut product = Value::constant(p_has_one && q_has_one);
        for (part, _) in [(&q, p_has_one), (&p, q_has_one)].into_iter().filter(|part| part.1) {
            product = product.plus(part);
        }
        let [low, high] = if p <= q { [p, q] } else { [q, p] };
        if low.is_zero() || low == high {
            return product.plus(&low);
        }
        // With s = low + high, low·high = low·s + low. Of the three, the two least are multiplied.
        let sum = low.plus(&high);
        let factors = if high < sum {
            [low, high]
        } else {
            product = product.plus(&low);
            if low < sum { [low, sum] } else { [sum, low] }
        };
        let unknowns = &mut self.unknowns;
        product.plus(self.products.entry(factors).or_insert_with(|| {
            *unknowns += 1;
            Value::unknown(*unknowns)
        }))
    }
}
