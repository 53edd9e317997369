//! Real numbers that depend on parameters which are bound after compiling.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use super::Angle;

/// A position in [`Program::parameters`](super::Program).
pub(super) type ParameterIndex = u32;

/// A sum of coefficients this much smaller than its parts is rounding noise.
const NOISE: f64 = 1e-14;

/// A constant plus multiples of terms. Whatever is not linear is one opaque term, so that equal
/// products and functions still merge and cancel. As an angle, it is in radians.
#[derive(Clone, Debug, Default, PartialEq, PartialOrd)]
pub struct Expression {
    constant: Angle,
    /// In order, each once, and none with a coefficient of 0.
    terms: Vec<(Term, f64)>,
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Term {
    Parameter(ParameterIndex),
    Function(Function, Arc<[Expression]>),
}

/// `Product`, `Quotient` and `Power` take two arguments, and the others one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Function {
    Product,
    Quotient,
    Power,
    Sin,
    Cos,
    Tan,
    Arcsin,
    Arccos,
    Arctan,
    Exp,
    Log,
    Abs,
}

impl Function {
    pub fn arity(self) -> usize {
        if matches!(self, Self::Product | Self::Quotient | Self::Power) { 2 } else { 1 }
    }

    fn at(self, arguments: &[f64]) -> f64 {
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        match self {
            Self::Product => first * last,
            Self::Quotient => first / last,
            Self::Power => first.powf(last),
            Self::Sin => first.sin(),
            Self::Cos => first.cos(),
            Self::Tan => first.tan(),
            Self::Arcsin => first.asin(),
            Self::Arccos => first.acos(),
            Self::Arctan => first.atan(),
            Self::Exp => first.exp(),
            Self::Log => first.ln(),
            Self::Abs => first.abs(),
        }
    }
}

impl From<Angle> for Expression {
    fn from(constant: Angle) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl Expression {
    pub fn parameter(index: ParameterIndex) -> Self {
        Self { constant: Angle::ZERO, terms: vec![(Term::Parameter(index), 1.0)] }
    }

    /// `function` of `arguments`, kept linear where it is.
    pub fn apply(function: Function, arguments: Vec<Self>) -> Self {
        let known: Vec<_> = arguments.iter().map(|a| a.as_constant().map(Angle::radians)).collect();
        if let Some(known) = known.iter().copied().collect::<Option<Vec<f64>>>() {
            return Angle::from_radians(function.at(&known)).into();
        }
        match (function, &known[..]) {
            (Function::Product, &[Some(factor), _]) => arguments[1].clone() * factor,
            (Function::Product, &[_, Some(factor)]) => arguments[0].clone() * factor,
            (Function::Quotient, &[_, Some(divisor)]) => arguments[0].clone() * divisor.recip(),
            _ => Self {
                constant: Angle::ZERO,
                terms: vec![(Term::Function(function, arguments.into()), 1.0)],
            },
        }
    }

    pub fn constant(&self) -> Angle {
        self.constant
    }

    /// The same angle, give or take whole turns.
    pub fn wrapped(self) -> Self {
        Self { constant: self.constant.wrapped(), ..self }
    }

    /// This phase taken `times` times, give or take whole turns.
    pub fn repeated(self, times: u64) -> Self {
        // Each half of `times` converts to a float exactly, so binary fractions of π stay exact.
        let high = (self.clone() * (1u64 << 32) as f64).wrapped() * (times >> 32) as f64;
        (high.wrapped() + (self * f64::from(times as u32)).wrapped()).wrapped()
    }

    pub fn terms(&self) -> &[(Term, f64)] {
        &self.terms
    }

    /// Each multiple of a term, as an expression of its own.
    pub fn each_term(&self) -> impl Iterator<Item = Self> {
        self.terms.iter().map(|term| Self { constant: Angle::ZERO, terms: vec![term.clone()] })
    }

    /// Its value, if no parameter is left in it.
    pub fn as_constant(&self) -> Option<Angle> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Its value where parameter `i` is `values[i]`.
    pub fn at(&self, values: &[f64]) -> Angle {
        let term_at = |term: &Term| match term {
            Term::Parameter(index) => values[*index as usize],
            Term::Function(function, arguments) => {
                function.at(&Vec::from_iter(arguments.iter().map(|a| a.at(values).radians())))
            }
        };
        let radians = self.terms.iter().map(|(term, factor)| factor * term_at(term)).sum();
        self.constant + Angle::from_radians(radians)
    }

    /// Whether every number in it is finite and every parameter is below `parameters`.
    pub fn is_sound(&self, parameters: usize) -> bool {
        let is_sound = |term: &Term| match term {
            Term::Parameter(index) => (*index as usize) < parameters,
            Term::Function(_, arguments) => arguments.iter().all(|a| a.is_sound(parameters)),
        };
        self.constant.radians().is_finite()
            && self.terms.iter().all(|(term, factor)| factor.is_finite() && is_sound(term))
    }

    /// How many terms it has, those inside functions included.
    pub fn size(&self) -> usize {
        let size = |(term, _): &(Term, f64)| match term {
            Term::Parameter(_) => 1,
            Term::Function(_, arguments) => 1 + arguments.iter().map(Self::size).sum::<usize>(),
        };
        self.terms.iter().map(size).sum()
    }
}

impl Add for Expression {
    type Output = Self;
    fn add(mut self, other: Self) -> Self {
        self.constant = self.constant + other.constant;
        for (term, factor) in other.terms {
            let order = |known: &(Term, f64)| known.0.partial_cmp(&term).unwrap_or(Ordering::Less);
            match self.terms.binary_search_by(order) {
                Err(place) => self.terms.insert(place, (term, factor)),
                Ok(place) if (self.terms[place].1 + factor).abs() <= NOISE * factor.abs() => {
                    self.terms.remove(place);
                }
                Ok(place) => self.terms[place].1 += factor,
            }
        }
        self
    }
}

impl Add<Angle> for Expression {
    type Output = Self;
    fn add(self, angle: Angle) -> Self {
        Self { constant: self.constant + angle, ..self }
    }
}

impl Mul<f64> for Expression {
    type Output = Self;
    fn mul(mut self, scale: f64) -> Self {
        self.constant = self.constant * scale + Angle::ZERO;
        self.terms.iter_mut().for_each(|(_, factor)| *factor *= scale);
        self.terms.retain(|&(_, factor)| factor != 0.0);
        self
    }
}

impl Neg for Expression {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Sub for Expression {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}
