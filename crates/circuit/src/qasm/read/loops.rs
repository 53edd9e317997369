//! Branches and loops.

use super::body::Body;
use super::fault::{Fault, Located, refuse};
use super::number::Number;
use super::reader::{Jump, Reader};
use super::symbols::Symbol;
use super::syntax::{Expression, Loop, Operator, Selection, Statement};
use super::value::Value;
use crate::ir::{Formula, Op};

/// The steps that each round of a `while` is charged, so that an endless one is soon refused.
const WHILE_ROUND: usize = 32;

type Case<'a> = (Vec<Expression<'a>>, Vec<Statement<'a>>);

impl<'a> Reader<'a> {
    pub(super) fn conditional(
        &mut self,
        test: &Expression<'a>,
        arms: [&[Statement<'a>]; 2],
        at: &'a str,
    ) -> Located<'a, Body> {
        match self.evaluate(test)?.condition(test.at)?.formula {
            Formula::Constant(holds) => self.scoped(arms[usize::from(holds == 0)], at),
            condition => {
                let (then, otherwise) = (self.arm(arms[0], at)?, self.arm(arms[1], at)?);
                self.branch(condition, then, otherwise, at)
            }
        }
    }

    /// Statements that run only for some outcomes of measurements.
    fn arm(&mut self, statements: &[Statement<'a>], at: &'a str) -> Located<'a, Body> {
        self.branches += 1;
        let body = self.scoped(statements, at)?;
        self.branches -= 1;
        match self.jump {
            Some((_, jump)) => Err(Fault::unsupported(
                jump,
                &format!("jumps that depend on measurements (`{jump}`)"),
            )),
            None => Ok(body),
        }
    }

    fn branch(
        &mut self,
        condition: Formula,
        then: Body,
        otherwise: Body,
        at: &'a str,
    ) -> Located<'a, Body> {
        self.spend(2, at)?;
        let mut body = Body::default();
        body.deepen(then.depth.max(otherwise.depth) + 1, at)?;
        body.ops = Op::branch(condition, then.ops, otherwise.ops);
        Ok(body)
    }

    pub(super) fn switch(
        &mut self,
        subject: &Expression<'a>,
        cases: &[Case<'a>],
        at: &'a str,
    ) -> Located<'a, Body> {
        let subject = self.evaluate(subject)?;
        let (mut tested, mut rest) = (Vec::new(), &[][..]);
        'cases: for (values, statements) in cases {
            if values.is_empty() {
                rest = statements;
            }
            for value in values {
                let equal =
                    subject.clone().combine(Operator::Equal, self.evaluate(value)?, value.at)?;
                match equal.condition(value.at)?.formula {
                    Formula::Constant(0) => {}
                    Formula::Constant(_) => {
                        rest = statements;
                        break 'cases;
                    }
                    condition => tested.push((condition, statements)),
                }
            }
        }
        let mut rest = if tested.is_empty() { self.scoped(rest, at)? } else { self.arm(rest, at)? };
        for (condition, statements) in tested.into_iter().rev() {
            let then = self.arm(statements, at)?;
            rest = self.branch(condition, then, rest, at)?;
        }
        Ok(rest)
    }

    /// Takes a `break` or `continue` that ended a round, and says whether the loop is over.
    fn leaves_loop(&mut self) -> bool {
        match self.jump.take_if(|(jump, _)| !matches!(jump, Jump::Return(_))) {
            Some((jump, _)) => matches!(jump, Jump::Break),
            None => self.jump.is_some(),
        }
    }

    pub(super) fn unrolled_while(
        &mut self,
        test: &Expression<'a>,
        statements: &[Statement<'a>],
        at: &'a str,
        out: &mut Body,
    ) -> Located<'a> {
        loop {
            self.spend(WHILE_ROUND, at)?;
            let effects = self.effects.ops.len();
            match self.evaluate(test)?.condition(test.at)?.formula {
                Formula::Constant(holds) if self.effects.ops.len() == effects => {
                    if holds == 0 {
                        return Ok(());
                    }
                }
                _ => {
                    return Err(Fault::unsupported(
                        at,
                        "loops that depend on measurements (`while`)",
                    ));
                }
            }
            out.append(self.scoped(statements, at)?, at)?;
            if self.leaves_loop() {
                return Ok(());
            }
        }
    }

    /// A loop stays a loop unless its body reads the counter or changes a known variable.
    pub(super) fn counted_loop(&mut self, counted: &Loop<'a>, out: &mut Body) -> Located<'a> {
        let Loop { of_type, counter, values, body: statements } = counted;
        let of_type = of_type.as_ref().map(|named| self.type_of(named)).transpose()?;
        let (mut listed, mut range) = (Vec::new(), None);
        match values {
            Selection::Range(bounds) => range = Some(self.progression(bounds, None, counter)?),
            Selection::Set(members) => {
                self.spend(members.len(), counter)?;
                listed =
                    members.iter().map(|member| self.evaluate(member)).collect::<Located<_>>()?;
            }
            Selection::One(only) => refuse!(only.at, "a loop's range is written as in `[0:9]`"),
        }
        if listed.iter().any(Value::is_measured) {
            return Err(Fault::unsupported(counter, "loops over measured bits"));
        }
        let count = range.as_ref().map_or(listed.len() as u64, |range| range.count);
        for round in 0..count {
            let mut value = match &range {
                Some(range) => Value::Number(Number::Integer(range.nth(round))),
                None => listed[round as usize].clone(),
            };
            if let Some(of_type) = of_type {
                value = of_type.cast(value, counter)?;
            }
            let (mark, changes) = (self.symbols.frame.mark(), self.changes);
            self.symbols.frame.bind(counter, Symbol::Value(value));
            let body = self.scoped(statements, counter)?;
            let varies =
                round > 0 || self.symbols.frame.was_used(counter) || self.changes > changes;
            self.symbols.frame.unwind(mark);
            if self.leaves_loop() {
                return out.append(body, counter);
            }
            if !varies {
                return out.append(body.repeated(count, counter)?, counter);
            }
            if round == 0 {
                self.spend(usize::try_from(count).unwrap_or(usize::MAX), counter)?;
            }
            out.append(body, counter)?;
        }
        Ok(())
    }
}
