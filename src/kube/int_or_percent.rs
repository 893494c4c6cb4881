//! A number of Pods, written as a count or a percentage.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error};

use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntOrPercent {
    Count(usize),
    Percent(usize),
}

#[derive(Clone, Copy)]
pub enum Rounding {
    Up,
    Down,
}

impl IntOrPercent {
    pub const ZERO: IntOrPercent = IntOrPercent::Count(0);
    pub const EXPECTED: &str = "must be a whole number from 0, or digits followed by `%`";

    pub fn parse(value: &Value) -> Option<IntOrPercent> {
        let small = |number: i32| usize::try_from(number).ok();
        match value {
            Value::Int(count) => small(i32::try_from(*count).ok()?).map(IntOrPercent::Count),
            Value::Str(text) => {
                let digits =
                    text.strip_suffix('%').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
                small(digits.parse().ok()?).map(IntOrPercent::Percent)
            }
            _ => None,
        }
    }

    pub fn of(self, total: usize, rounding: Rounding) -> usize {
        match (self, rounding) {
            (IntOrPercent::Count(count), _) => count,
            (IntOrPercent::Percent(percent), Rounding::Up) => percent.saturating_mul(total).div_ceil(100),
            (IntOrPercent::Percent(percent), Rounding::Down) => percent.saturating_mul(total) / 100,
        }
    }

    pub fn is_zero(self) -> bool {
        matches!(self, IntOrPercent::Count(0) | IntOrPercent::Percent(0))
    }

    pub fn is_above_100_percent(self) -> bool {
        matches!(self, IntOrPercent::Percent(101..))
    }

    /// As a Kruise partition: rounding alone never holds back all of several Pods (`CalculatePartitionReplicas`).
    pub fn partition_of(self, total: usize) -> usize {
        let held = self.of(total, Rounding::Up);
        let spares_one = matches!(self, IntOrPercent::Percent(percent) if percent != 100) && held == total && total > 1;
        if spares_one { total - 1 } else { held.min(total) }
    }
}

impl<'de> Deserialize<'de> for IntOrPercent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<IntOrPercent, D::Error> {
        let value = Value::deserialize(deserializer)?;
        IntOrPercent::parse(&value).ok_or_else(|| D::Error::custom(format!("it {}", IntOrPercent::EXPECTED)))
    }
}

impl fmt::Display for IntOrPercent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            IntOrPercent::Count(count) => write!(f, "{count}"),
            IntOrPercent::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}
