//! The sampling circuit: a polynomial of the encoded scores, amplified.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use qgibbs_circuit::ir::{Angle, BlockRef, Builder, Gate, Kind, Op, Program, Qubit, Role};

use super::encoding::{Shape, Wires};
use crate::quantum::amplify::Start;
use crate::quantum::blocks::{address_bits, controlled};
use crate::quantum::measured;

/// The angles of a sequence, which change none of its two-qubit gates.
#[derive(Clone, Copy)]
pub(super) enum Phases<'a> {
    Solved(&'a [f64]),
    /// Only the gates of this degree are wanted, to be counted.
    StandIn(u64),
}

/// One pass: it leaves the polynomial of each outcome's value as the amplitude of flags at 0.
pub(super) struct Sequence {
    shape: Shape,
    pub(super) block: BlockRef,
}

fn declare(shape: &Shape, builder: &mut Builder) -> (Wires, Qubit) {
    (shape.declare(builder), builder.register("part", 1)[0])
}

impl Sequence {
    /// A qubit `part` in |+⟩ runs the phases with both signs, which gives the sequence and its
    /// conjugate; their difference is the imaginary part.
    pub(super) fn new(shape: Shape, encoding: &BlockRef, phases: Phases) -> Self {
        let enter = |builder: &mut Builder, wires: &Wires, part| {
            wires.enter(builder);
            builder.cx(wires.inside(), part);
        };
        let mut builder = Builder::default();
        let (wires, part) = declare(&shape, &mut builder);
        builder.inverted(|builder| enter(builder, &wires, part));
        builder.call(encoding, &[&wires.all()]);
        enter(&mut builder, &wires, part);
        let advance = builder.finish("signal", Role::Plain);

        let mut builder = Builder::default();
        let (wires, part) = declare(&shape, &mut builder);
        let turn = |phase: f64| Gate::rotation(Kind::Rz, Angle::from_radians(2.0 * phase), part);
        let advance = builder.record(|builder| builder.call(&advance, &[&wires.all(), &[part]]));
        // The encoding is a reflection, where the phases are meant for a rotation. A quarter turn
        // on each side of it makes up the difference.
        let step = |builder: &mut Builder, phase: f64| {
            builder.extend(advance.iter().cloned().chain([Op::Gate(turn(phase))]));
        };
        builder.gate(Kind::H, &[part]);
        enter(&mut builder, &wires, part);
        match phases {
            Phases::Solved([first, inner @ .., last]) => {
                builder.push(turn(first - FRAC_PI_4));
                inner.iter().for_each(|phase| step(&mut builder, phase - FRAC_PI_2));
                step(&mut builder, last - FRAC_PI_4);
            }
            Phases::Solved(_) => unreachable!("the degree is at least 2"),
            Phases::StandIn(degree) => {
                builder.push(turn(1.0));
                builder.repeat(degree, |builder| step(builder, 1.0));
            }
        }
        builder.inverted(|builder| enter(builder, &wires, part));
        builder.gate(Kind::H, &[part]);
        builder.gate(Kind::X, &[part]);
        Self { shape, block: builder.finish("polynomial", Role::Plain) }
    }

    /// Measures `index` and `accept`.
    pub(super) fn amplified(&self, rounds: u64) -> Program {
        let Shape { rows, mirrored, .. } = self.shape;
        let mut builder = Builder::default();
        let flags = builder.register("flags", self.shape.flags() + 1);
        controlled::negate_value(&mut builder, &flags, 0);
        let mark = builder.finish("mark_accepted", Role::Reflection);
        let start = Start::uniform(rows, address_bits(rows), mirrored.into(), flags.len());

        let mut builder = Builder::default();
        let (wires, part) = declare(&self.shape, &mut builder);
        let accept = builder.register("flag", 1);
        let flags = [wires.flags(), vec![part]].concat();
        let pass = |builder: &mut Builder| builder.call(&self.block, &[&wires.all(), &[part]]);
        let idle = [&wires.work[..], &accept].concat();
        start.amplify_on(&mut builder, &wires.index, &flags, &idle, rounds, |builder| {
            builder.within(pass, |builder| wires.call(builder, &mark, &[&flags]));
        });
        pass(&mut builder);
        wires.enter(&mut builder);
        builder.gate(Kind::X, &[part]);
        builder.gate(Kind::And, &[wires.inside(), part, accept[0]]);
        measured(builder, &[("index", &wires.index), ("accept", &accept)])
    }
}
