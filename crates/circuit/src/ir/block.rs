//! Blocks: named, immutable subroutines.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Angle, Op, Qubit, Tally};

pub type BlockRef = Arc<Block>;

/// The part of the bill that a block's gates go to, its callees' included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Leaves each callee its own role.
    #[default]
    Plain,
    /// One query of the user's data.
    Lookup,
    /// Address work that several lookups share: billed with them, but no query.
    Addressing,
    Arithmetic,
    Reflection,
    /// Exactly this gate on the last qubit, under the control of all the others. It is billed as
    /// `Plain`, and its body uses no other qubit, so a pass may put a cheaper one in its place.
    MultiControlled(Controlled),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Controlled {
    X,
    Phase(Angle),
    Rz(Angle),
}

/// A run of a block's qubits. Registers lie end to end in the order of their declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Register {
    pub name: String,
    pub size: u32,
    /// Whether these are ancillas, which the block must find at 0 and leave at 0.
    pub clean: bool,
}

#[derive(Debug)]
pub struct Block {
    id: u64,
    name: String,
    role: Role,
    registers: Vec<Register>,
    ops: Vec<Op>,
    tally: Tally,
}

impl Block {
    /// Names are free text and need not be unique: exporters make identifiers of them.
    pub fn new(
        name: impl Into<String>,
        role: Role,
        registers: Vec<Register>,
        ops: Vec<Op>,
    ) -> BlockRef {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let tally = Tally::of_ops(&ops).billed_as(role);
        Arc::new(Self { id, name: name.into(), role, registers, ops, tally })
    }

    /// A block with this one's name, role and registers, and another body.
    pub fn with_ops(&self, ops: Vec<Op>) -> BlockRef {
        Self::new(self.name.clone(), self.role, self.registers.clone(), ops)
    }

    /// A key for caches, never reused. It depends on thread timing, so no result may.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn registers(&self) -> &[Register] {
        &self.registers
    }

    pub fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// The totals of the fully expanded block, added up when it was made.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    pub fn width(&self) -> u32 {
        self.registers.iter().map(|register| register.size).sum()
    }

    /// The qubits of the clean registers.
    pub fn ancillas(&self) -> impl Iterator<Item = Qubit> {
        let spans = self.registers.iter().scan(0, |start, register| {
            *start += register.size;
            Some((register.clean, *start - register.size..*start))
        });
        spans.filter(|(clean, _)| *clean).flat_map(|(_, span)| span)
    }
}
