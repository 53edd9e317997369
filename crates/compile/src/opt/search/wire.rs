//! The gates and rotations on one wire, and the next few of them as sets of bits.

use super::bytes::{low_bytes, matching, with_bit};

/// One of a wire's three operators: 1 or 2, or 3 for their product. A gate commutes with one of
/// them, and multiplies the other two by its operator at the other end. They keep their numbers.
pub(super) type Operator = u8;

/// How many elements of a wire are looked at, from the cut on. They fill one vector register.
pub(super) const HORIZON: usize = 16;

/// A wire's number fits in a byte, beside the mark of a rotation.
pub(crate) const MOST_WIRES: usize = NO_PARTNER as usize;
const NO_PARTNER: u8 = u8::MAX;

/// A rotation, or one end of a two-qubit Clifford gate. It commutes with one operator of its wire,
/// and so with its neighbours that have the same. The gates between two wires are in one order on both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Element(u32);

impl Element {
    /// What lies past the end of a wire.
    const BLANK: Self = Self(NO_PARTNER as u32);

    #[inline(always)]
    pub(super) fn rotation(operator: Operator, number: u16) -> Self {
        Self::gate_end(operator, NO_PARTNER.into(), number)
    }

    #[inline(always)]
    pub(super) fn gate_end(operator: Operator, partner: usize, tail: u16) -> Self {
        Self(partner as u32 | u32::from(operator) << 8 | u32::from(tail) << 16)
    }

    #[inline(always)]
    pub(super) fn operator(self) -> Operator {
        (self.0 >> 8) as u8 & 3
    }

    /// The wire of a gate's other end.
    #[inline(always)]
    pub(super) fn partner(self) -> usize {
        (self.0 as u8).into()
    }

    #[inline(always)]
    pub(super) fn is_gate(self) -> bool {
        self.0 as u8 != NO_PARTNER
    }

    #[inline(always)]
    pub(super) fn is_rotation(self) -> bool {
        !self.is_gate() & (self != Self::BLANK)
    }

    /// A rotation's number, or the layers from a gate to the end that the sweep is heading for.
    #[inline(always)]
    pub(super) fn value(self) -> u16 {
        (self.0 >> 16) as u16
    }
}

/// A stack of elements on top of [`HORIZON`] blanks. An element's depth is the number above it.
#[derive(Clone)]
pub(super) struct Wire(Vec<u32>);

impl Default for Wire {
    fn default() -> Self {
        Self(vec![Element::BLANK.0; HORIZON])
    }
}

impl Wire {
    pub(super) fn elements(&self) -> impl Iterator<Item = Element> {
        self.0[HORIZON..].iter().copied().map(Element)
    }

    pub(super) fn reverse(&mut self) {
        self.0[HORIZON..].reverse();
    }

    pub(super) fn copy(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, element: Element) {
        self.0.push(element.0);
    }

    #[inline(always)]
    pub(super) fn at(&self, depth: usize) -> Element {
        Element(self.0[self.0.len() - 1 - depth])
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, depth: usize) -> Element {
        let mut moving = self.0.pop().expect("the element is there");
        self.0.iter_mut().rev().take(depth).for_each(|own| std::mem::swap(own, &mut moving));
        Element(moving)
    }

    pub(super) fn remove_rotation(&mut self, number: u16) {
        let is_it = |&own: &u32| !Element(own).is_gate() & (Element(own).value() == number);
        self.0.remove(self.0.iter().rposition(is_it).expect("the rotation is on this wire"));
    }

    /// Takes off the elements at the depths in `gone`.
    #[inline(always)]
    pub(super) fn remove_all(&mut self, gone: u32) {
        let (length, span) = (self.0.len(), (u32::BITS - gone.leading_zeros()) as usize);
        let mut kept = length - span;
        for depth in (gone.trailing_ones() as usize..span).rev() {
            self.0[kept] = self.0[length - 1 - depth];
            kept += usize::from(gone >> depth & 1 == 0);
        }
        self.0.truncate(kept);
    }

    /// The layers that are left, not counting the elements at the depths in `gone`.
    #[inline(always)]
    pub(super) fn tail(&self, gone: u32) -> u16 {
        let counts = |&depth: &usize| {
            self.at(depth).is_gate() && (depth >= HORIZON || gone >> depth & 1 == 0)
        };
        let first = (gone.trailing_ones() as usize..self.0.len() - HORIZON).find(counts);
        first.map_or(0, |depth| self.at(depth).value())
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View {
        let [partners, operators] = low_bytes(self.0.last_chunk().expect("the blanks stay"));
        View { partners, operators: [with_bit(operators, 0), with_bit(operators, 1)] }
    }
}

/// The elements of a wire within the horizon. Its sets are of their depths.
#[derive(Clone, Copy, Default)]
pub(super) struct View {
    partners: [u8; HORIZON],
    /// Those that have the low and the high bit of their operator set.
    operators: [u32; 2],
}

impl View {
    /// The gates whose other end is on `wire`.
    #[inline(always)]
    pub(super) fn gates_to(&self, wire: usize) -> u32 {
        matching(self.partners, wire as u8)
    }

    #[inline(always)]
    pub(super) fn rotations(&self) -> u32 {
        self.gates_to(NO_PARTNER.into())
    }

    #[inline(always)]
    pub(super) fn operator(&self, depth: u32) -> Operator {
        (self.operators[0] >> depth & 1 | (self.operators[1] >> depth & 1) << 1) as u8
    }

    /// The elements that can move to the cut once those in `gone` have.
    #[inline(always)]
    pub(super) fn front(&self, gone: u32) -> u32 {
        let [low, high] = self.operators;
        let (left, first) = ((low | high) & !gone, gone.trailing_ones());
        let differs = |bits: u32| bits ^ (bits >> first & 1).wrapping_neg();
        left & lowest(left & (differs(low) | differs(high))).wrapping_sub(1)
    }
}

/// The least member of a set, as a set.
#[inline(always)]
pub(super) fn lowest(set: u32) -> u32 {
    set & set.wrapping_neg()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_tells_the_partners_and_what_commutes_to_the_front() {
        let mut wire = Wire::default();
        let gates =
            [(2, 9), (1, 254), (3, 9), (3, 0)].map(|(own, to)| Element::gate_end(own, to, 7));
        [&gates[..], &[Element::rotation(3, 0)]]
            .concat()
            .into_iter()
            .for_each(|own| wire.push(own));
        let view = wire.view();
        assert_eq!(
            [9, 254, 0, 1].map(|partner| view.gates_to(partner)),
            [0b10100, 0b1000, 0b10, 0]
        );
        assert_eq!(
            [0, 0b010, 0b111, 0b11111].map(|gone| view.front(gone)),
            [0b111, 0b101, 0b1000, 0]
        );
    }
}
