//! Resource quantities such as `250m` and `1.5Gi`.

use std::fmt;

use crate::value::Value;

/// The kind of suffix, which a quantity keeps through arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Family {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    pub nanos: i128,
    family: Family,
}

const ONE: i128 = 1_000_000_000;
const THOUSANDTH: i128 = 1_000_000;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// A quantity as written.
struct Spelling<'a> {
    is_negative: bool,
    /// Without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    family: Family,
    /// Of 1024 in the binary family, else of 10.
    power: i32,
}

impl<'a> Spelling<'a> {
    fn parse(text: &'a str) -> Option<Spelling<'a>> {
        let digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let place = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).map(|place| place as i32);
        let (family, power) = match (place(&DECIMAL_SUFFIXES), place(&BINARY_SUFFIXES)) {
            (Some(place), _) => (Family::Decimal, 3 * place - 9),
            (_, Some(place)) => (Family::Binary, place),
            _ => (Family::Exponent, suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into()),
        };
        let has_digits = !whole.is_empty() || !fraction.is_empty();
        let is_negative = text.starts_with('-');
        let whole = whole.trim_start_matches('0');
        has_digits.then_some(Spelling { is_negative, whole, fraction, family, power })
    }

    fn quantity(&self) -> Option<Quantity> {
        let fraction = self.fraction.trim_end_matches('0');
        let mut digits = self.whole.bytes().chain(fraction.bytes());
        let number = digits.try_fold(0i128, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?;
        let is_binary = self.family == Family::Binary;
        let number = if is_binary { number.checked_mul(1 << (10 * self.power))? } else { number };
        let scale = 9 + if is_binary { 0 } else { self.power } - i32::try_from(fraction.len()).ok()?;
        let nanos = match 10i128.checked_pow(scale.unsigned_abs()) {
            _ if number == 0 => 0,
            factor if scale >= 0 => number.checked_mul(factor?)?,
            divisor => divisor.map_or(1, |divisor| (number - 1) / divisor + 1),
        };
        let nanos = if is_binary { nanos.min(i128::from(i64::MAX) * ONE) } else { nanos };
        let family = if is_binary && nanos > 0 && nanos < ONE { Family::Decimal } else { self.family };
        Some(Quantity { nanos: if self.is_negative { -nanos } else { nanos }, family })
    }

    /// Whether Kubernetes takes this spelling for canonical and prints it as it is, even though it may not be.
    fn is_kept(&self) -> bool {
        let digits = [self.whole, self.fraction].concat();
        if self.family == Family::Binary {
            let is_short = self.whole.len() as i32 + 3 * self.power <= 14;
            return self.fraction.is_empty() && is_short && digits.parse::<u64>().is_ok_and(|n| !n.is_multiple_of(8));
        }
        let scale = self.power - self.fraction.len().min(64) as i32;
        !self.whole.is_empty() && digits.len() <= 18 && !digits.ends_with("000") && scale % 3 == 0 && scale >= -9
    }
}

fn with_text<T>(value: &Value, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    match value {
        Value::Str(text) => read(text.trim()),
        Value::Int(_) | Value::Float(_) => read(&value.to_string()),
        _ => None,
    }
}

impl Quantity {
    pub const EXPECTED: &str = "a quantity such as `250m` or `64Mi`";

    pub fn parse(text: &str) -> Option<Quantity> {
        Spelling::parse(text)?.quantity()
    }

    pub fn of(value: &Value) -> Option<Quantity> {
        with_text(value, Quantity::parse)
    }

    /// The text that Kubernetes stores for a quantity.
    pub fn stored(value: &Value) -> Option<String> {
        with_text(value, |text| {
            let spelling = Spelling::parse(text)?;
            let quantity = spelling.quantity()?;
            Some(if spelling.is_kept() { text.into() } else { quantity.to_string() })
        })
    }

    /// The text stored for a container's request or limit, which is rounded up to a thousandth.
    pub fn stored_resource(value: &Value) -> Option<String> {
        let exact = Quantity::of(value)?;
        let rounded = exact.rounded();
        if rounded.nanos == exact.nanos { Quantity::stored(value) } else { Some(rounded.to_string()) }
    }

    /// Away from zero, to a thousandth.
    pub fn rounded(self) -> Quantity {
        self.with_thousandths(self.thousandths())
    }

    pub fn thousandths(self) -> i128 {
        self.nanos / THOUSANDTH + (self.nanos % THOUSANDTH).signum()
    }

    pub fn with_thousandths(self, thousandths: i128) -> Quantity {
        Quantity { nanos: thousandths.saturating_mul(THOUSANDTH), ..self }
    }

    pub fn plus(self, other: Quantity) -> Quantity {
        let family = if self.nanos == 0 { other.family } else { self.family };
        Quantity { nanos: self.nanos.saturating_add(other.nanos), family }
    }

    pub fn negated(self) -> Quantity {
        Quantity { nanos: self.nanos.saturating_neg(), ..self }
    }
}

/// The canonical form.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reduce = |mut number: i128, base: i128, most: usize| {
            let mut steps = 0;
            while steps < most && number % base == 0 {
                (number, steps) = (number / base, steps + 1);
            }
            (number, steps)
        };
        match self.family {
            _ if self.nanos == 0 => f.write_str("0"),
            Family::Binary if self.nanos % ONE == 0 && (self.nanos / ONE).abs() >= 1024 => {
                let (number, steps) = reduce(self.nanos / ONE, 1024, BINARY_SUFFIXES.len() - 1);
                write!(f, "{number}{}", BINARY_SUFFIXES[steps])
            }
            Family::Exponent => match reduce(self.nanos, 1000, usize::MAX) {
                (number, 3) => write!(f, "{number}"),
                (number, steps) => write!(f, "{number}e{}", 3 * steps as i32 - 9),
            },
            _ => {
                let (number, steps) = reduce(self.nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
                write!(f, "{number}{}", DECIMAL_SUFFIXES[steps])
            }
        }
    }
}
