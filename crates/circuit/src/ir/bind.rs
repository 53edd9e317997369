//! Gives a circuit's parameters their values.

use indexmap::IndexMap;
use qgibbs_support::error::{Error, Result, ensure, nearest_name};
use rustc_hash::FxHashMap;

use super::{BlockRef, Call, Op, Program};

impl Program {
    /// The circuit with parameter `i` set to `values[i]`.
    pub fn bound(&self, values: &[f64]) -> Result<Self> {
        let (wanted, given) = (self.parameters.len(), values.len());
        ensure!(
            wanted == given,
            "the circuit has {wanted} parameters, and {given} values are given"
        );
        let mut done: FxHashMap<u64, BlockRef> = FxHashMap::default();
        let mut finite = true;
        for block in self.blocks().into_iter().filter(|_| wanted > 0) {
            let ops = bound_ops(block.ops().to_vec(), values, &done, &mut finite);
            let phase = block.phase().at(values);
            finite &= phase.radians().is_finite();
            done.insert(block.id(), block.rebuilt(ops, phase.into()));
        }
        ensure!(finite, "with these values, an angle is not a finite number");
        let main = done.remove(&self.main.id()).unwrap_or_else(|| self.main.clone());
        Ok(Self { parameters: [].into(), ..self.with_main(main) })
    }

    /// The value of each parameter, from pairs of a name and a value.
    pub fn values_by_name(&self, named: &[(String, f64)]) -> Result<Vec<f64>> {
        let mut values: IndexMap<&str, Option<f64>> =
            self.parameters.iter().map(|name| (name.as_str(), None)).collect();
        for (name, value) in named {
            let Some(slot) = values.get_mut(name.as_str()) else {
                let error = Error::input(format!("the circuit has no parameter `{name}`"));
                return Err(match nearest_name(name, values.keys().copied()) {
                    Some(nearest) => error.with_help(format!("did you mean `{nearest}`?")),
                    None => error,
                });
            };
            ensure!(slot.replace(*value).is_none(), "the parameter `{name}` is given twice");
        }
        let missing = |name| Error::input(format!("the parameter `{name}` is given no value"));
        values.into_iter().map(|(name, value)| value.ok_or_else(|| missing(name))).collect()
    }

    /// Refuses a circuit with open angles, for a job that needs numbers.
    pub fn require_bound(&self) -> Result<()> {
        const MOST_NAMED: usize = 4;
        if self.main.tally().unbound == 0 {
            return Ok(());
        }
        let named = self.parameters.iter().take(MOST_NAMED).map(|name| format!("`{name}`"));
        let more = if self.parameters.len() > MOST_NAMED { ", …" } else { "" };
        let named = named.collect::<Vec<_>>().join(", ");
        Err(Error::input(format!("the circuit has parameters without values: {named}{more}"))
            .with_help("`qgibbs bind` gives them values, as `bind` does in Python"))
    }
}

fn bound_ops(
    ops: Vec<Op>,
    values: &[f64],
    done: &FxHashMap<u64, BlockRef>,
    finite: &mut bool,
) -> Vec<Op> {
    let bind = |op| match op {
        Op::Unbound(unbound) => {
            let angle = unbound.angle.at(values);
            *finite &= angle.radians().is_finite();
            Op::Gate(unbound.at(angle))
        }
        Op::Call(call) => {
            let block = done.get(&call.block.id()).unwrap_or(&call.block).clone();
            Op::Call(Call { block, ..call })
        }
        op => op.map_bodies(|body| bound_ops(body, values, done, finite)),
    };
    ops.into_iter().map(bind).collect()
}

#[cfg(test)]
mod tests {
    use super::super::model::{gates_of, unitary};
    use super::super::{Angle, Expression, Kind};
    use super::*;

    #[test]
    fn each_kind_equals_its_z_form_and_is_undone_by_its_inverse() {
        use Kind::*;
        let matrix = |ops: Vec<Op>| {
            let empty = Program { parameters: ["t".into()].into(), ..Program::from_gates(2, []) };
            let bound = empty.with_main(empty.main.with_ops(ops)).bound(&[0.7]).unwrap();
            unitary(2, &gates_of(&bound.main))
        };
        let same = |a, b| matrix(a).iter().zip(matrix(b)).all(|(a, b)| (a - b).norm() < 1e-12);
        for kind in [Rx, Ry, Rz, Rzz, Prx, Gpi] {
            let angle = Expression::parameter(0) * 3.0 + Angle::QUARTER_PI;
            let op = Op::rotation(kind, &[1, 0][..kind.arity()], angle);
            let Op::Unbound(unbound) = &op else { panic!("it has a parameter") };
            assert!(same(vec![op.clone()], unbound.in_z_basis()), "{kind:?}");
            assert!(same(vec![op.clone(), Op::Unbound(unbound.inverse().into())], vec![]));
        }
    }
}
