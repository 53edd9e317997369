//! The syntax of both versions. Every name and place in the tree is a slice of the source.

mod classical;
mod expression;
mod statement;
mod token;

use token::Parsed;
pub(super) use token::{after, after_word};

use super::blanks::skip_blank;
use super::fault::{Fault, Located};
use crate::ir::Duration;

/// The deepest that braces and brackets nest.
const DEEPEST_NESTING: usize = 64;

/// What the parser must know of its surroundings.
#[derive(Clone, Copy)]
pub(super) struct Grammar {
    /// Version 2 has fewer keywords.
    pub(super) version_2: bool,
    /// In version 2's angles, `^` is a power and no division truncates.
    reals_only: bool,
    nesting: usize,
}

impl Grammar {
    pub(super) const fn new(version_2: bool) -> Self {
        Self { version_2, reals_only: version_2, nesting: 0 }
    }

    /// Takes the next statement off `input`, unless it is at its end.
    #[inline]
    pub(super) fn next<'a>(self, input: &mut &'a str) -> Located<'a, Option<Statement<'a>>> {
        let (rest, statement) = finished(self.statement_before(input, ""))?;
        *input = rest;
        Ok(statement)
    }

    /// Parses what follows the name of a gate in its definition.
    pub(super) fn definition_of<'a>(
        self,
        name: &'a str,
        text: &'a str,
    ) -> Located<'a, Definition<'a>> {
        Ok(finished(self.definition(name, text, false))?.1)
    }

    /// Takes an operand off `input`.
    pub(super) fn next_operand<'a>(self, input: &mut &'a str) -> Located<'a, Operand<'a>> {
        let (rest, operand) = finished(self.operand(input))?;
        *input = rest;
        Ok(operand)
    }

    /// The grammar of conditions and assignments, which both versions share.
    fn on_integers(self) -> Self {
        Self { reals_only: false, ..self }
    }

    fn deeper(self, input: &str) -> Result<Self, nom::Err<Fault<'_>>> {
        if self.nesting == DEEPEST_NESTING {
            let message = format!("this is nested more than {DEEPEST_NESTING} deep, the limit");
            return Err(nom::Err::Failure(Fault::limit(&skip_blank(input)[..0], message)));
        }
        Ok(Self { nesting: self.nesting + 1, ..self })
    }
}

fn finished<T>(parsed: Parsed<'_, T>) -> Located<'_, (&str, T)> {
    nom::Finish::finish(parsed)
}

pub(super) struct Statement<'a> {
    /// Its first word.
    pub(super) at: &'a str,
    pub(super) form: Form<'a>,
}

pub(super) enum Form<'a> {
    Apply(Application<'a>),
    Measure(Box<(Operand<'a>, Option<Operand<'a>>)>),
    Reset(Vec<Operand<'a>>),
    Barrier(Vec<Operand<'a>>),
    Delay(Box<Expression<'a>>, Vec<Operand<'a>>),
    If {
        test: Box<Expression<'a>>,
        then: Vec<Statement<'a>>,
        otherwise: Vec<Statement<'a>>,
    },
    /// A case without values is the default.
    Switch {
        subject: Expression<'a>,
        cases: Vec<(Vec<Expression<'a>>, Vec<Statement<'a>>)>,
    },
    For(Box<Loop<'a>>),
    While {
        test: Box<Expression<'a>>,
        body: Vec<Statement<'a>>,
    },
    Break,
    Continue,
    Return(Option<Expression<'a>>),
    /// Statements that share the scope around them.
    Group(Vec<Statement<'a>>),
    Version(&'a str),
    Include(&'a str),
    Register {
        quantum: bool,
        name: &'a str,
        size: Option<Expression<'a>>,
    },
    Variable(Box<Declaration<'a>>),
    /// The operator is that of a compound assignment, such as `+=`.
    Assign(Box<(Operand<'a>, Option<Operator>, Expression<'a>)>),
    Subroutine(Box<Subroutine<'a>>),
    Alias {
        name: &'a str,
        parts: Vec<Operand<'a>>,
    },
    Gate(Box<Definition<'a>>),
    /// The text of one of the writer's notes.
    Note,
    /// What follows the word `pragma`.
    Pragma(&'a str),
    /// Something that the circuit cannot hold, and that changes no outcome.
    Dropped(&'static str),
}

/// A classical type, or `qubit`, with the size in brackets after it.
pub(super) struct TypeName<'a> {
    pub(super) name: &'a str,
    pub(super) width: Option<Expression<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Qualifier {
    Mutable,
    Constant,
    Input,
}

pub(super) struct Declaration<'a> {
    pub(super) qualifier: Qualifier,
    pub(super) of_type: TypeName<'a>,
    pub(super) name: &'a str,
    pub(super) value: Option<Expression<'a>>,
}

pub(super) struct Loop<'a> {
    pub(super) of_type: Option<TypeName<'a>>,
    pub(super) counter: &'a str,
    pub(super) values: Selection<'a>,
    pub(super) body: Vec<Statement<'a>>,
}

pub(super) struct Subroutine<'a> {
    pub(super) name: &'a str,
    pub(super) formals: Vec<(TypeName<'a>, &'a str)>,
    pub(super) returns: Option<TypeName<'a>>,
    pub(super) body: Vec<Statement<'a>>,
}

pub(super) struct Application<'a> {
    pub(super) modifiers: Vec<Modifier<'a>>,
    pub(super) name: &'a str,
    pub(super) parameters: Vec<Expression<'a>>,
    pub(super) operands: Vec<Operand<'a>>,
}

pub(super) enum Modifier<'a> {
    Inverse,
    Power(Expression<'a>),
    Control { on: bool, count: Option<Expression<'a>> },
}

pub(super) struct Definition<'a> {
    pub(super) name: &'a str,
    pub(super) parameters: Vec<&'a str>,
    pub(super) arguments: Vec<&'a str>,
    /// `None` for an opaque gate.
    pub(super) body: Option<Vec<Statement<'a>>>,
}

pub(super) struct Operand<'a> {
    pub(super) name: &'a str,
    pub(super) index: Index<'a>,
}

impl<'a> Operand<'a> {
    pub(super) fn whole(name: &'a str) -> Self {
        Self { name, index: Index::Whole }
    }

    pub(super) fn is_whole(&self) -> bool {
        matches!(self.index, Index::Whole)
    }
}

pub(super) enum Index<'a> {
    Whole,
    /// A plain number, as nearly every index is.
    At(u32),
    Selected(Box<Selection<'a>>),
}

pub(super) enum Selection<'a> {
    One(Expression<'a>),
    /// The start, the step and the last value.
    Range([Option<Expression<'a>>; 3]),
    Set(Vec<Expression<'a>>),
}

/// An expression in postfix order, so that a long one needs no recursion.
pub(super) struct Expression<'a> {
    pub(super) at: &'a str,
    pub(super) terms: Vec<Term<'a>>,
}

pub(super) enum Term<'a> {
    Integer(i128),
    /// The digits of an integer too large for `Integer`, as a wide register's value can be.
    Digits(&'a str),
    Real(f64),
    /// Binary digits in quotes, and how many they are.
    BitString(i128, u32),
    Time(Duration),
    Name(&'a str),
    Indexed(Box<Operand<'a>>),
    Measure(Box<Operand<'a>>),
    Negate,
    Not,
    Complement,
    Binary(Operator),
    /// A function or a subroutine, of so many of the last values.
    Call(&'a str, usize),
    Cast(Box<TypeName<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Version 3's `/`, which truncates between integers.
    Quotient,
    Remainder,
    Power,
}
