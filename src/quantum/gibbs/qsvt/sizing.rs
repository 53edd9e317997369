//! What the sampler's passes cost, from sizes alone. They are built from the real blocks, around
//! an empty oracle and a loop with the gates of a full QCRAM tree.

use std::sync::Arc;

use qgibbs_circuit::ir::{Angle, Builder, Kind, Role, Tally};
use qgibbs_support::error::Result;

use super::bump;
use super::circuits::{chance_at_ceiling, on_grid};
use super::encoding::{Parts, Weights};
use super::estimation::{Estimator, phase_bits};
use super::sequence::{Phases, Sequence};
use super::window::Window;
use crate::quantum::blocks::address_bits;

/// A game with no negative weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    pub(crate) rows: usize,
    /// Whether each row also stands negated, and the last has a bonus, as in the `saddle` game.
    pub(crate) mirrored: bool,
    pub(crate) columns: usize,
    pub(crate) bits: usize,
    /// The step times the furthest that a score can be from its centre: about η·‖x‖₁·max|A|.
    pub(crate) beta: f64,
    /// The step times the ceiling's distance from that centre; at worst, `beta`.
    pub(crate) ceiling: f64,
    pub(crate) tolerance: f64,
}

/// A circuit of r rounds makes 2r + 1 passes. Each tally counts its queries and none of their gates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passes {
    pub(crate) sampling: Tally,
    pub(crate) searching: Tally,
    /// The width of the wider, without the ancillas of the queries.
    pub(crate) qubits: u32,

    /// The unamplified chance of success when one outcome, at the ceiling, has all the weight.
    pub(crate) least_chance: f64,
}

impl Sizes {
    pub(crate) fn passes(&self) -> Result<Passes> {
        let Self { rows, mirrored, columns, bits, beta, ceiling, tolerance } = *self;
        let (outcomes, levels) = (rows << usize::from(mirrored), address_bits(columns));
        let mut builder = Builder::default();
        builder.register("arguments", address_bits(rows) + levels + bits);
        let query = builder.finish("entry_oracle", Role::Lookup);

        let mut builder = Builder::default();
        let address = builder.register("address", levels);
        let turn = |builder: &mut Builder, qubit| {
            builder.rotate(Kind::Ry, Angle::from_radians(1.0), qubit);
        };
        for (controls, &target) in address.iter().enumerate() {
            turn(&mut builder, target);
            builder.repeat((1 << controls) - 1, |builder| {
                builder.cx(address[0], target);
                turn(builder, target);
            });
        }
        let state = builder.finish("qcram_state", Role::Plain);

        // Any weights that are not 0 give the same gates.
        let extra = if mirrored { 0.3 } else { 0.0 };
        let weights = Weights { double_centre: 0, data: 1.7, mirrored: extra, last: extra };
        let parts =
            Parts { rows, mirrored, columns, bits, query, state, negative: Vec::new(), weights };
        // This also refuses a β whose degree would overflow.
        let window = Window::new(phase_bits(beta)?, outcomes);
        let (_, degree) = on_grid(beta + ceiling + bump::gap(tolerance), outcomes, tolerance);
        let (shape, encoding) = parts.encode(1.0, &[-0.7, 0.1]);
        let sampling = Sequence::new(shape, &encoding, Phases::StandIn(degree)).block;

        let searching = Estimator::new(&parts, Arc::new(window)).block;
        Ok(Passes {
            sampling: *sampling.tally(),
            searching: *searching.tally(),
            qubits: sampling.width().max(searching.width()),
            least_chance: chance_at_ceiling(tolerance) / outcomes as f64,
        })
    }
}
