//! Which blocks and loops a dialect keeps, and which it spells out.

use crate::ir::{Block, Dialect, Op, Program, Tally};

/// What a dialect does with the structure of a program.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) dialect: Dialect,
    /// Whether every call and loop is spelled out, as hardware requires.
    pub(super) flat: bool,
    pub(super) physical: bool,
}

impl Style {
    /// Loops of at most this many steps in all read better spelled out.
    const SHORT_LOOP: u128 = 8;

    pub(super) fn new(program: &Program, dialect: Dialect) -> Self {
        Self {
            dialect,
            flat: program.physical || matches!(dialect, Dialect::Braket | Dialect::Qir),
            physical: program.physical,
        }
    }

    pub(super) fn inlines(self, block: &Block) -> bool {
        self.flat || !fits_a_gate(block.tally()) || block.width() == 0
    }

    pub(super) fn loop_form(self, times: u64, body: &[Op]) -> LoopForm {
        let tally = Tally::of_ops(body);
        let plain = body.iter().all(|op| matches!(op, Op::Gate(_)));
        let short = plain && tally.steps * u128::from(times) <= Self::SHORT_LOOP;
        match () {
            () if tally.steps == 0 || times == 0 => LoopForm::Unrolled(0),
            () if self.flat || short || times == 1 => LoopForm::Unrolled(times),
            () if fits_a_gate(&tally) => LoopForm::Doubled,
            () if self.dialect == Dialect::Qasm3 => LoopForm::For,
            () => LoopForm::Unrolled(times),
        }
    }
}

/// A gate's body can neither measure nor see the file's inputs.
fn fits_a_gate(tally: &Tally) -> bool {
    tally.is_unitary() && tally.unbound == 0 && tally.delays == 0
}

pub(super) enum LoopForm {
    Unrolled(u64),
    /// Calls to definitions that run the body once, twice, four times and so on.
    Doubled,
    For,
}
