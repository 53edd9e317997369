//! The qubits and bits that operands stand for.

use std::rc::Rc;

use super::fault::{Fault, Located, refuse};
use super::reader::Reader;
use super::symbols::Symbol;
use super::syntax::{Expression, Index, Operand, Selection};
use super::wires::Wires;
use crate::ir::MOST_WIRES;

/// Evenly spaced integers.
pub(super) struct Progression {
    start: i128,
    step: i128,
    pub(super) count: u64,
}

impl Progression {
    pub(super) fn nth(&self, position: u64) -> i128 {
        self.start + self.step * i128::from(position)
    }
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn qubits(&mut self, operand: &Operand<'a>) -> Located<'a, Wires> {
        match self.resolve(operand)? {
            Symbol::Qubits(qubits) => Ok(qubits),
            _ => refuse!(operand.name, "`{}` holds no qubits", operand.name),
        }
    }

    pub(super) fn bits(&mut self, operand: &Operand<'a>) -> Located<'a, Wires> {
        match self.resolve(operand)? {
            Symbol::Bits(bits) => Ok(bits),
            Symbol::Variable(variable) => {
                let bits = self.store(variable, operand.name)?;
                self.index(bits, operand)
            }
            _ => refuse!(operand.name, "`{}` holds no classical bits", operand.name),
        }
    }

    #[inline]
    pub(super) fn resolve(&mut self, operand: &Operand<'a>) -> Located<'a, Symbol<'a>> {
        let name = operand.name;
        let symbol = if let Some(arguments) = &self.symbols.frame.arguments {
            arguments.get(name).map(|&qubit| Symbol::Qubits(Wires::One(qubit)))
        } else if let Some(digits) = name.strip_prefix('$') {
            let count = digits.parse::<u32>().ok().and_then(|qubit| qubit.checked_add(1));
            Some(Symbol::Qubits(Wires::One(self.symbols.reach_physical(count, name)? - 1)))
        } else {
            self.symbols.get(name).cloned()
        };
        Ok(match symbol.ok_or_else(|| self.symbols.undeclared(name))? {
            Symbol::Qubits(wires) => Symbol::Qubits(self.index(wires, operand)?),
            Symbol::Bits(wires) => Symbol::Bits(self.index(wires, operand)?),
            other => other,
        })
    }

    #[inline]
    pub(super) fn index(&mut self, wires: Wires, operand: &Operand<'a>) -> Located<'a, Wires> {
        match &operand.index {
            Index::Whole => Ok(wires),
            Index::At(index) => wires.at((*index).into(), operand.name).map(Wires::One),
            Index::Selected(selection) => self.select(&wires, selection, operand.name),
        }
    }

    fn select(
        &mut self,
        wires: &Wires,
        selection: &Selection<'a>,
        name: &'a str,
    ) -> Located<'a, Wires> {
        let list: Located<Rc<[u32]>> = match selection {
            Selection::One(index) => return wires.at(self.whole(index)?, name).map(Wires::One),
            Selection::Set(indices) => {
                self.spend(indices.len(), name)?;
                indices.iter().map(|index| wires.at(self.whole(index)?, name)).collect()
            }
            Selection::Range(bounds) => {
                let range = self.progression(bounds, Some(wires.len() as i128), name)?;
                self.spend(range.count.min(MOST_WIRES.into()) as usize, name)?;
                (0..range.count).map(|position| wires.at(range.nth(position), name)).collect()
            }
        };
        list.map(Wires::List)
    }

    /// The values of a range, whose ends may be left out or negative if it slices `size` wires.
    pub(super) fn progression(
        &mut self,
        [start, step, last]: &[Option<Expression<'a>>; 3],
        size: Option<i128>,
        at: &'a str,
    ) -> Located<'a, Progression> {
        let step = step.as_ref().map_or(Ok(1), |step| self.whole(step))?;
        let mut end = |bound: &Option<Expression<'a>>, top: bool| match (bound, size) {
            (Some(bound), _) => self
                .whole(bound)
                .map(|value| if value < 0 { value + size.unwrap_or(0) } else { value }),
            (None, Some(size)) => Ok(if top { size - 1 } else { 0 }),
            (None, None) => refuse!(at, "a loop's range needs both its ends"),
        };
        let (start, last) = (end(start, step < 0)?, end(last, step > 0)?);
        if step == 0 {
            refuse!(at, "a range's step cannot be 0");
        }
        let empty = if step > 0 { last < start } else { last > start };
        let steps = last.checked_sub(start).and_then(|span| span.checked_div(step));
        let count =
            if empty { Some(0) } else { steps.and_then(|n| u64::try_from(n).ok()?.checked_add(1)) };
        match count {
            Some(count) => Ok(Progression { start, step, count }),
            None => Err(Fault::limit(at, "this range has 2^64 values or more, the limit".into())),
        }
    }
}
