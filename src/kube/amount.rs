//! A number of Pods, written as a count or a percentage.

use std::fmt;

use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Count(usize),
    Percent(usize),
}

#[derive(Clone, Copy)]
pub enum Rounding {
    Up,
    Down,
}

impl Amount {
    pub const EXPECTED: &str = "must be a whole number from 0, or digits followed by `%`";

    pub fn parse(value: &Value) -> Option<Amount> {
        let small = |number: i32| usize::try_from(number).ok();
        match value {
            Value::Int(count) => small(i32::try_from(*count).ok()?).map(Amount::Count),
            Value::Str(text) => {
                let digits =
                    text.strip_suffix('%').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
                small(digits.parse().ok()?).map(Amount::Percent)
            }
            _ => None,
        }
    }

    pub fn of(self, total: usize, rounding: Rounding) -> usize {
        match (self, rounding) {
            (Amount::Count(count), _) => count,
            (Amount::Percent(percent), Rounding::Up) => percent.saturating_mul(total).div_ceil(100),
            (Amount::Percent(percent), Rounding::Down) => percent.saturating_mul(total) / 100,
        }
    }

    /// As a Kruise partition: rounding alone never holds back all of several Pods.
    pub fn partition_of(self, total: usize) -> usize {
        let held = self.of(total, Rounding::Up);
        let spares_one = matches!(self, Amount::Percent(percent) if percent != 100) && held == total && total > 1;
        if spares_one { total - 1 } else { held.min(total) }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Amount::Count(count) => write!(f, "{count}"),
            Amount::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}
