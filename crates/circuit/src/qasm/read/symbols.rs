//! The names of registers, constants and variables, and their scopes.

use std::cell::Cell;
use std::rc::Rc;

use qgibbs_support::error::{Error, nearest_name};
use rustc_hash::FxHashMap;

use super::fault::{Fault, Located, refuse};
use super::value::Value;
use super::wires::Wires;
use crate::ir::{BitRegister, BitRole, MOST_WIRES, Register};

pub(super) type VariableId = usize;

#[derive(Clone)]
pub(super) enum Symbol<'a> {
    Qubits(Wires),
    Bits(Wires),
    /// A constant, an input, a counter or an argument.
    Value(Value<'a>),
    Variable(VariableId),
}

struct Local<'a> {
    symbol: Symbol<'a>,
    used: Cell<bool>,
}

/// The names within one gate or subroutine, or within the braces of the main program.
#[derive(Default)]
pub(super) struct Frame<'a> {
    /// The qubit arguments, in a gate's body.
    pub(super) arguments: Option<Rc<FxHashMap<&'a str, u32>>>,
    in_subroutine: bool,
    locals: FxHashMap<&'a str, Local<'a>>,
    /// What each local hides, in the order of their declaration.
    hidden: Vec<(&'a str, Option<Local<'a>>)>,
}

impl<'a> Frame<'a> {
    pub(super) fn of_subroutine() -> Self {
        Self { in_subroutine: true, ..Self::default() }
    }

    pub(super) fn bind(&mut self, name: &'a str, symbol: Symbol<'a>) {
        let hidden = self.locals.insert(name, Local { symbol, used: Cell::new(false) });
        self.hidden.push((name, hidden));
    }

    pub(super) fn was_used(&self, name: &str) -> bool {
        self.locals.get(name).is_some_and(|local| local.used.get())
    }

    pub(super) fn mark(&self) -> usize {
        self.hidden.len()
    }

    /// Forgets the locals that were bound since `mark`.
    pub(super) fn unwind(&mut self, mark: usize) {
        for (name, hidden) in self.hidden.drain(mark..).rev() {
            match hidden {
                Some(local) => self.locals.insert(name, local),
                None => self.locals.remove(name),
            };
        }
    }
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    globals: FxHashMap<&'a str, Symbol<'a>>,
    pub(super) frame: Frame<'a>,
    pub(super) qubit_registers: Vec<Register>,
    pub(super) bit_registers: Vec<BitRegister>,
    /// Declared qubits, or one more than the highest physical one.
    pub(super) qubits: u32,
    pub(super) bits: u32,
    pub(super) physical: bool,
}

impl<'a> Symbols<'a> {
    #[inline]
    pub(super) fn get(&self, name: &str) -> Option<&Symbol<'a>> {
        if let Some(local) = self.frame.locals.get(name) {
            local.used.set(true);
            return Some(&local.symbol);
        }
        let in_gate = self.frame.arguments.is_some();
        self.globals.get(name).filter(|symbol| match symbol {
            Symbol::Value(_) => true,
            Symbol::Variable(_) => !self.frame.in_subroutine,
            Symbol::Qubits(_) => !in_gate,
            Symbol::Bits(_) => !in_gate && !self.frame.in_subroutine,
        })
    }

    pub(super) fn is_global(&self, name: &str) -> bool {
        !self.frame.locals.contains_key(name)
    }

    pub(super) fn undeclared(&self, name: &'a str) -> Fault<'a> {
        if self.frame.arguments.is_some() {
            return Fault::new(name, Error::input(format!("this gate has no argument `{name}`")));
        }
        if self.globals.contains_key(name) {
            let message = format!("a subroutine sees `{name}` only if it is passed as an argument");
            return Fault::new(name, Error::input(message));
        }
        let fault = Fault::new(name, Error::input(format!("`{name}` is not declared")));
        let mut known: Vec<&str> = self.globals.keys().copied().collect();
        known.sort_unstable();
        with_suggestion(fault, known)
    }

    pub(super) fn declare_global(&mut self, name: &'a str, symbol: Symbol<'a>) -> Located<'a> {
        if name.starts_with('$') || self.globals.insert(name, symbol).is_some() {
            refuse!(name, "`{name}` is already declared");
        }
        Ok(())
    }

    /// Adds a register of `size`, or a lone qubit or bit, to the program.
    pub(super) fn allot(
        &mut self,
        quantum: bool,
        name: &'a str,
        size: Option<i128>,
    ) -> Located<'a, Wires> {
        let (total, noun) = match quantum {
            true if self.physical => return Err(mixed(name)),
            true => (&mut self.qubits, "qubits"),
            false => (&mut self.bits, "bits"),
        };
        let (start, count) = (*total, size.unwrap_or(1));
        if count < 0 {
            refuse!(name, "the size of `{name}` is negative");
        }
        if count > (MOST_WIRES - start).into() {
            return Err(too_many(name, noun));
        }
        *total += count as u32;
        match (count as u32, name.to_owned()) {
            (0, _) => {}
            (size, name) if quantum => {
                self.qubit_registers.push(Register { name, size, clean: false })
            }
            (size, name) => self.bit_registers.push(BitRegister::new(name, size)),
        }
        Ok(size.map_or(Wires::One(start), |size| Wires::Span { start, size: size as u32 }))
    }

    pub(super) fn allot_variable(&mut self, name: &'a str, width: u32) -> Located<'a, Wires> {
        let bits = self.allot(false, name, Some(width.into()))?;
        if width > 0 {
            self.mark_last_as_variable();
        }
        Ok(bits)
    }

    pub(super) fn mark_last_as_variable(&mut self) {
        if let Some(register) = self.bit_registers.last_mut() {
            register.role = BitRole::Variable;
        }
    }

    /// Makes the program one on physical qubits, at least `count` of them.
    pub(super) fn reach_physical(&mut self, count: Option<u32>, at: &'a str) -> Located<'a, u32> {
        let count =
            count.filter(|&count| count <= MOST_WIRES).ok_or_else(|| too_many(at, "qubits"))?;
        if !self.qubit_registers.is_empty() {
            return Err(mixed(at));
        }
        (self.physical, self.qubits) = (true, self.qubits.max(count));
        Ok(count)
    }
}

/// Adds "did you mean" advice if one of `known` is close to the name at fault.
pub(super) fn with_suggestion<'a>(fault: Fault<'a>, known: Vec<&str>) -> Fault<'a> {
    let close = |name: &&str| name.len().abs_diff(fault.at.len()) <= 2 && name.len() <= 64;
    let typed = fault.at.to_lowercase();
    let candidates = known.into_iter().filter(close).filter(|name| {
        strsim::damerau_levenshtein(&typed, &name.to_lowercase()) <= typed.len().div_ceil(4)
    });
    match nearest_name(fault.at, candidates) {
        Some(name) => fault.with_help(format!("did you mean `{name}`?")),
        None => fault,
    }
}

fn mixed(at: &str) -> Fault<'_> {
    Fault::new(at, Error::input("physical qubits, such as `$0`, cannot mix with declared ones"))
}

fn too_many<'a>(at: &'a str, noun: &str) -> Fault<'a> {
    Fault::limit(at, format!("`{at}` takes the circuit past {MOST_WIRES} {noun}, the limit"))
}
