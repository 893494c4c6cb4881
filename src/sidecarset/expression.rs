//! The arithmetic of `resourcesExpr`, such as `max(cpu*50%, 50m)`.

use crate::kube::Quantity;
use crate::limits;

const UNITS: [&str; 11] = ["m", "k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi"];

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Number(f64),
    Quantity(Quantity),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("expected {expected} at character {position}")]
    Syntax { expected: &'static str, position: usize },
    #[error("`{0}` is not known here; the variable is `{1}`, and the functions are `max` and `min`")]
    UnknownName(String, String),
    #[error("two quantities cannot be multiplied")]
    QuantityProduct,
    #[error("it divides by a quantity or by zero")]
    BadDivisor,
    #[error("the result is negative")]
    Negative,
    #[error("a value is too large")]
    Overflow,
    #[error("it is nested more than {} levels deep", limits::EXPRESSION_DEPTH)]
    TooDeep,
}

impl Operand {
    /// A number counts as that many units, cut to thousandths.
    pub fn quantity(self) -> Quantity {
        match self {
            Operand::Number(number) => Quantity::default().with_thousandths((number * 1000.0) as i128),
            Operand::Quantity(quantity) => quantity,
        }
    }

    fn negated(self) -> Operand {
        match self {
            Operand::Number(number) => Operand::Number(-number),
            Operand::Quantity(quantity) => Operand::Quantity(quantity.negated()),
        }
    }

    fn combine(self, operator: char, other: Operand) -> Result<Operand, Error> {
        use Operand::{Number, Quantity};
        let scaled = |quantity: self::Quantity, scale: &dyn Fn(f64) -> f64| {
            Quantity(quantity.with_thousandths(scale(quantity.thousandths() as f64) as i128))
        };
        Ok(match (self, operator, other) {
            (_, '-', _) => return self.combine('+', other.negated()),
            (_, '/', Quantity(_) | Number(0.0)) => return Err(Error::BadDivisor),
            (Quantity(_), '*', Quantity(_)) => return Err(Error::QuantityProduct),
            (Number(a), '+', Number(b)) => Number(a + b),
            (Number(a), '*', Number(b)) => Number(a * b),
            (Number(a), '/', Number(b)) => Number(a / b),
            (Quantity(q), '*', Number(n)) | (Number(n), '*', Quantity(q)) => scaled(q, &|thousandths| thousandths * n),
            (Quantity(q), '/', Number(n)) => scaled(q, &|thousandths| thousandths / n),
            _ => Quantity(self.quantity().plus(other.quantity())),
        })
    }

    /// The larger or smaller of the two, and the first on a tie.
    fn extreme(self, other: Operand, wants_larger: bool) -> Operand {
        if let (Operand::Number(a), Operand::Number(b)) = (self, other) {
            return Operand::Number(if wants_larger { a.max(b) } else { a.min(b) });
        }
        let (a, b) = (self.quantity(), other.quantity());
        Operand::Quantity(if a.nanos == b.nanos || (a.nanos > b.nanos) == wants_larger { a } else { b })
    }
}

/// Kruise names the variable by looking for the lower-case word in the text, not by what is being computed.
pub fn variable_at_injection(text: &str) -> &'static str {
    if text.split(|c: char| !is_name_character(c)).any(|word| word == "memory") { "memory" } else { "cpu" }
}

pub fn evaluate(text: &str, variable: &str, value: Operand) -> Result<Operand, Error> {
    Evaluator { text, rest: text, variable, value, depth: 0, unreadable: None }.whole()
}

/// The first number in the text that silently reads as 0, such as `64MB`.
pub fn unreadable_number(text: &str, variable: &str) -> Option<String> {
    let mut evaluator =
        Evaluator { text, rest: text, variable, value: Operand::Number(1.0), depth: 0, unreadable: None };
    evaluator.whole().ok().and(evaluator.unreadable.map(String::from))
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

struct Evaluator<'a> {
    text: &'a str,
    rest: &'a str,
    variable: &'a str,
    value: Operand,
    depth: usize,
    unreadable: Option<&'a str>,
}

impl<'a> Evaluator<'a> {
    fn whole(&mut self) -> Result<Operand, Error> {
        let result = self.sum()?;
        match result {
            _ if !self.rest.trim().is_empty() => Err(self.expected("an operator")),
            Operand::Number(number) if number < 0.0 => Err(Error::Negative),
            Operand::Number(number) if number.is_nan() => Err(Error::Overflow),
            _ if result.quantity().nanos < 0 => Err(Error::Negative),
            _ if result.quantity().thousandths() > i64::MAX.into() => Err(Error::Overflow),
            _ => Ok(result),
        }
    }

    fn expected(&self, expected: &'static str) -> Error {
        Error::Syntax { expected, position: self.text.len() - self.rest.len() + 1 }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !accepts(character)).unwrap_or(self.rest.len()))
    }

    /// Takes the next character if it is one of `wanted`.
    fn adjacent(&mut self, wanted: &str) -> Option<char> {
        let found = self.rest.chars().next().filter(|character| wanted.contains(*character))?;
        self.take(found.len_utf8());
        Some(found)
    }

    fn symbol(&mut self, wanted: &str) -> Option<char> {
        self.take_while(char::is_whitespace);
        self.adjacent(wanted)
    }

    fn sum(&mut self) -> Result<Operand, Error> {
        self.chain("+-", |evaluator| evaluator.chain("*/", Evaluator::factor))
    }

    fn chain(&mut self, operators: &str, operand: fn(&mut Self) -> Result<Operand, Error>) -> Result<Operand, Error> {
        let mut result = operand(self)?;
        while let Some(operator) = self.symbol(operators) {
            result = result.combine(operator, operand(self)?)?;
        }
        Ok(result)
    }

    fn sum_before(&mut self, closer: &'static str) -> Result<Operand, Error> {
        let result = self.sum()?;
        self.symbol(closer.trim_matches('`')).map(|_| result).ok_or_else(|| self.expected(closer))
    }

    fn factor(&mut self) -> Result<Operand, Error> {
        self.depth += 1;
        let result = match self.symbol("(-") {
            _ if self.depth > limits::EXPRESSION_DEPTH => Err(Error::TooDeep),
            Some('(') => self.sum_before("`)`"),
            Some(_) => self.factor().map(Operand::negated),
            None if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') => self.literal(),
            None if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => self.name(),
            None => Err(self.expected("a number, a quantity or a name")),
        };
        self.depth -= 1;
        result
    }

    fn name(&mut self) -> Result<Operand, Error> {
        let name = self.take_while(is_name_character).to_ascii_lowercase();
        match (name.as_str(), self.symbol("(")) {
            ("max" | "min", Some(_)) => Ok(self.sum_before("`,`")?.extreme(self.sum_before("`)`")?, name == "max")),
            (name, None) if name == self.variable => Ok(self.value),
            _ => Err(Error::UnknownName(name, self.variable.into())),
        }
    }

    fn literal(&mut self) -> Result<Operand, Error> {
        let start = self.rest;
        let is_digit = |character: char| character.is_ascii_digit();
        self.take_while(is_digit);
        if self.adjacent(".").is_some() {
            self.take_while(is_digit);
        }
        // An `e` with no digits after it ends the literal, which is why `1Ei` is a syntax error rather than 0.
        let has_exponent = self.adjacent("eE").is_some();
        let is_cut_short = has_exponent && (self.adjacent("+-").is_none() & self.take_while(is_digit).is_empty());
        self.adjacent("%");
        let unit = if is_cut_short { "" } else { self.take_while(|character| character.is_ascii_alphabetic()) };
        let literal = &start[..start.len() - self.rest.len()];
        if UNITS.contains(&unit) && !literal.contains('%') {
            return Quantity::parse(literal).map(Operand::Quantity).ok_or_else(|| self.expected("a valid quantity"));
        }
        let (digits, divisor) = literal.strip_suffix('%').map_or((literal, 1.0), |digits| (digits, 100.0));
        let number = digits.parse::<f64>().unwrap_or_else(|_| {
            self.unreadable.get_or_insert(literal);
            0.0
        });
        Ok(Operand::Number(number / divisor))
    }
}
