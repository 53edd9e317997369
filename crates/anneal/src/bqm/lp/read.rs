//! Reads an LP file whose variables are all binary or fixed.

use indexmap::IndexMap;
use qgibbs_support::error::{Error, Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::tokens::{Heading, NOTES, STANDS_FOR, Token, sections};
use crate::bqm::constrained::{LinearConstraint, penalized};
use crate::model::{Bqm, Interaction, Label, Vartype};

struct Domain {
    least: f64,
    most: f64,
    whole: bool,
    binary: bool,
}

#[derive(Default)]
struct Polynomial {
    constant: f64,
    linear: Vec<(usize, f64)>,
    quadratic: Vec<Interaction>,
}

/// A position among one section's tokens, and every variable met so far.
#[derive(Default)]
struct LpReader<'a> {
    tokens: Vec<(Token<'a>, usize)>,
    at: usize,
    variables: IndexMap<&'a str, Domain>,
}

/// A model to maximize is negated, since an energy is minimized.
pub(in crate::bqm) fn read(text: &str) -> Result<Bqm> {
    let (mut reader, mut objective, mut constraints) = (LpReader::default(), None, Vec::new());
    for (heading, tokens) in sections(text)? {
        (reader.tokens, reader.at) = (tokens, 0);
        if let Heading::Minimize | Heading::Maximize = heading {
            ensure!(objective.is_none(), "the LP file has two objectives");
            reader.row_name();
            objective =
                Some(reader.polynomial(if heading == Heading::Minimize { 1.0 } else { -1.0 })?);
        }
        while reader.peek(0).is_some() {
            match heading {
                Heading::Constraints => constraints.extend(reader.constraint()?),
                Heading::Bounds => reader.bound()?,
                Heading::Binary | Heading::General => {
                    let variable = reader.variable()?;
                    reader.variables[variable].whole = true;
                    reader.variables[variable].binary |= heading == Heading::Binary;
                }
                Heading::Unsupported => bail!("semi-continuous variables and SOS are not binary"),
                _ => return Err(reader.expected("`+`, `-` or the next section")),
            }
        }
    }
    let Some(objective) = objective else { bail!("the LP file has no objective") };
    let comments = || text.lines().filter_map(|line| Some(line.trim().strip_prefix('\\')?.trim()));
    let notes = comments().find_map(|it| serde_json::from_str(it.strip_prefix(NOTES)?).ok());
    let stands_for = comments().filter_map(|it| it.split_once(STANDS_FOR));
    let labels = stands_for.filter_map(|(name, it)| Some((name, serde_json::from_str(it).ok()?)));
    let places = Places::new(&reader.variables, labels.collect())?;
    let model = places.model(objective)?.with_notes(notes.unwrap_or_default());
    let constraints = constraints.into_iter().map(|it| places.constraint(it));
    penalized(model, &constraints.collect::<Vec<_>>())
}

impl<'a> LpReader<'a> {
    fn peek(&self, ahead: usize) -> Option<Token<'a>> {
        self.tokens.get(self.at + ahead).map(|token| token.0)
    }

    fn skip(&mut self, token: Token) -> bool {
        let found = self.peek(0) == Some(token);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Error {
        let line = self.tokens.get(self.at).or(self.tokens.last()).map_or(0, |token| token.1);
        let found = match self.peek(0) {
            Some(Token::Name(name)) => format!("`{}`", name.chars().take(40).collect::<String>()),
            Some(Token::Number(number)) => format!("`{number}`"),
            Some(Token::Sign(sign)) => format!("`{sign}`"),
            None => "the end of the section".into(),
        };
        Error::input(format!("line {line} has {found} where {what} should be"))
    }

    fn row_name(&mut self) -> Option<String> {
        let name = match (self.peek(0)?, self.peek(1)?) {
            (Token::Name(name), Token::Sign(':')) => name.to_owned(),
            (Token::Number(number), Token::Sign(':')) => number.to_string(),
            _ => return None,
        };
        self.at += 2;
        Some(name)
    }

    fn variable(&mut self) -> Result<usize> {
        let Some(Token::Name(name)) = self.peek(0) else { return Err(self.expected("a variable")) };
        self.at += 1;
        let entry = self.variables.entry(name);
        let index = entry.index();
        entry.or_insert(Domain { least: 0.0, most: f64::INFINITY, whole: false, binary: false });
        Ok(index)
    }

    /// The product of any signs here, or `None` if there are none.
    fn signs(&mut self) -> Option<f64> {
        let mut product = None;
        while let Some(Token::Sign(sign @ ('+' | '-'))) = self.peek(0) {
            product = Some(product.unwrap_or(1.0) * if sign == '-' { -1.0 } else { 1.0 });
            self.at += 1;
        }
        product
    }

    fn number(&mut self) -> Option<f64> {
        let Token::Number(number) = self.peek(0)? else { return None };
        self.at += 1;
        Some(number)
    }

    fn signed_number(&mut self) -> Result<f64> {
        Ok(self.signs().unwrap_or(1.0) * self.number().ok_or_else(|| self.expected("a number"))?)
    }

    fn comparison(&mut self) -> Option<char> {
        ['<', '>', '='].into_iter().find(|&sign| self.skip(Token::Sign(sign)))
    }

    /// Terms for as long as signs join them, each times `factor`.
    fn polynomial(&mut self, factor: f64) -> Result<Polynomial> {
        let mut sum = Polynomial::default();
        let mut sign = self.signs().or(self.peek(0).map(|_| 1.0));
        while let Some(factor) = sign.map(|sign| sign * factor) {
            if self.skip(Token::Sign('[')) {
                self.products(factor, &mut sum.quadratic)?;
            } else {
                match (self.number(), self.peek(0)) {
                    (Some(constant), None | Some(Token::Sign(_))) => {
                        sum.constant += factor * constant
                    }
                    (number, _) => {
                        sum.linear.push((self.variable()?, factor * number.unwrap_or(1.0)))
                    }
                }
            }
            sign = self.signs();
        }
        Ok(sum)
    }

    /// What follows a `[`, up to and with its `]/2`.
    fn products(&mut self, factor: f64, terms: &mut Vec<Interaction>) -> Result<()> {
        while !self.skip(Token::Sign(']')) {
            let bias = factor * self.signs().unwrap_or(1.0) * self.number().unwrap_or(1.0);
            let first = self.variable()?;
            let second = if self.skip(Token::Sign('*')) {
                self.variable()?
            } else if self.skip(Token::Sign('^')) && self.skip(Token::Number(2.0)) {
                first
            } else {
                return Err(self.expected("`*` or `^2`"));
            };
            terms.push((first as u32, second as u32, bias / 2.0));
        }
        if self.skip(Token::Sign('/')) && self.skip(Token::Number(2.0)) {
            return Ok(());
        }
        Err(self
            .expected("`/2`")
            .with_help("only the objective may be quadratic, as `[ 2 a * b ]/2`"))
    }

    /// `None` for one that only fixes a variable, which is how Pyomo writes a constant.
    fn constraint(&mut self) -> Result<Option<LinearConstraint>> {
        let line = self.tokens[self.at].1;
        let name = self.row_name().unwrap_or_else(|| format!("of line {line}"));
        let sum = self.polynomial(1.0)?;
        let sense = self.comparison().ok_or_else(|| self.expected("`=`, `<=` or `>=`"))?;
        let total = self.signed_number()? - sum.constant;
        let is_equality = sense == '=' && sum.quadratic.is_empty();
        if let (true, [(variable, 1.0)]) = (is_equality, &sum.linear[..]) {
            self.limit(*variable, '=', total);
            return Ok(None);
        }
        Ok(Some(LinearConstraint { name, is_equality, terms: sum.linear, total }))
    }

    fn bound(&mut self) -> Result<()> {
        let mut before = None;
        if !matches!(self.peek(0), Some(Token::Name(_))) {
            let value = self.signed_number()?;
            before = Some((self.comparison().ok_or_else(|| self.expected("`<=`"))?, value));
        }
        let variable = self.variable()?;
        match before {
            Some(('<', value)) => self.limit(variable, '>', value),
            Some(('>', value)) => self.limit(variable, '<', value),
            Some((sense, value)) => self.limit(variable, sense, value),
            None => {}
        }
        if let Some(sense) = self.comparison() {
            let value = self.signed_number()?;
            self.limit(variable, sense, value);
        } else if matches!(self.peek(0), Some(Token::Name(word)) if word.eq_ignore_ascii_case("free"))
        {
            self.at += 1;
            self.limit(variable, '>', f64::NEG_INFINITY);
        }
        Ok(())
    }

    fn limit(&mut self, variable: usize, sense: char, value: f64) {
        let domain = &mut self.variables[variable];
        if sense != '<' {
            domain.least = value;
        }
        if sense != '>' {
            domain.most = value;
        }
    }
}

/// What becomes of each of the file's variables.
struct Places {
    places: Vec<Place>,
    labels: Vec<Label>,
}

#[derive(Clone, Copy)]
enum Place {
    Variable(usize),
    Fixed(f64),
}

impl Places {
    fn new(
        variables: &IndexMap<&str, Domain>,
        mut renamed: FxHashMap<&str, Label>,
    ) -> Result<Self> {
        let (mut places, mut labels) = (Vec::new(), Vec::new());
        for (&name, domain) in variables {
            let Domain { mut least, mut most, whole, binary } = *domain;
            if binary {
                (least, most) = (least.max(0.0), most.min(1.0));
            }
            if whole {
                (least, most) = (least.ceil(), most.floor());
            }
            if least == most {
                places.push(Place::Fixed(least));
                continue;
            }
            if !whole || (least, most) != (0.0, 1.0) {
                return Err(Error::input(format!("the variable `{name}` is not binary"))
                    .with_help("list every variable under `Binary`"));
            }
            places.push(Place::Variable(labels.len()));
            labels.push(renamed.remove(name).unwrap_or_else(|| name.into()));
        }
        Ok(Self { places, labels })
    }

    fn model(&self, objective: Polynomial) -> Result<Bqm> {
        let (mut linear, mut quadratic) = (vec![0.0; self.labels.len()], Vec::new());
        let mut offset = objective.constant;
        let singles =
            objective.linear.iter().map(|&(i, bias)| (self.places[i], Place::Fixed(1.0), bias));
        let pairs = (objective.quadratic.iter())
            .map(|&(i, j, bias)| (self.places[i as usize], self.places[j as usize], bias));
        for (first, second, bias) in singles.chain(pairs) {
            match (first, second) {
                (Place::Variable(i), Place::Variable(j)) => {
                    quadratic.push((i as u32, j as u32, bias))
                }
                (Place::Variable(i), Place::Fixed(value))
                | (Place::Fixed(value), Place::Variable(i)) => {
                    linear[i] += bias * value;
                }
                (Place::Fixed(a), Place::Fixed(b)) => offset += bias * a * b,
            }
        }
        Bqm::new(self.labels.clone(), Vartype::Binary, linear, quadratic, offset)
    }

    fn constraint(&self, mut constraint: LinearConstraint) -> LinearConstraint {
        for (variable, weight) in std::mem::take(&mut constraint.terms) {
            match self.places[variable] {
                Place::Variable(i) => constraint.terms.push((i, weight)),
                Place::Fixed(value) => constraint.total -= weight * value,
            }
        }
        constraint
    }
}
