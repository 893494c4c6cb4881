//! Label selectors.

use std::collections::HashMap;
use std::fmt;

use super::names;
use crate::value::{Path, Text, Value};

/// Matches when all its requirements do, so an empty one matches everything.
#[derive(Clone, Debug, Default)]
pub struct Selector {
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub key: Text,
    operator: Operator,
    values: Vec<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    /// Never matches; [`Selector::faults`] reports it.
    Unknown,
}

impl Operator {
    fn of(expression: &Value) -> Operator {
        match expression["operator"].str() {
            "In" => Operator::In,
            "NotIn" => Operator::NotIn,
            "Exists" => Operator::Exists,
            "DoesNotExist" => Operator::DoesNotExist,
            _ => Operator::Unknown,
        }
    }
}

impl Selector {
    /// From `matchLabels` and `matchExpressions`; `None` if the value is null.
    pub fn of(value: &Value) -> Option<Selector> {
        let mut selector = Selector::from_labels(&value["matchLabels"]);
        selector.requirements.extend(value["matchExpressions"].items().iter().map(|expression| Requirement {
            key: expression["key"].str().into(),
            operator: Operator::of(expression),
            values: expression["values"].items().iter().map(|value| value.str().into()).collect(),
        }));
        (!value.is_null()).then_some(selector)
    }

    pub fn from_labels(labels: &Value) -> Selector {
        let equal = |(key, value): &(Text, Value)| Requirement {
            key: key.clone(),
            operator: Operator::In,
            values: vec![value.str().into()],
        };
        Selector { requirements: labels.entries().iter().map(equal).collect() }
    }

    pub fn matches(&self, labels: &Value) -> bool {
        self.first_miss(labels).is_none()
    }

    pub fn first_miss(&self, labels: &Value) -> Option<&Requirement> {
        self.requirements.iter().find(|requirement| !requirement.matches(labels))
    }

    /// The keys of which it asks for just one value and nothing else, each with that value.
    pub fn equalities(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut mentions: HashMap<&str, usize> = HashMap::new();
        for requirement in &self.requirements {
            *mentions.entry(&requirement.key).or_default() += 1;
        }
        self.requirements.iter().filter_map(move |Requirement { key, operator, values }| match values.as_slice() {
            [value] if *operator == Operator::In && mentions[key.as_str()] == 1 => Some((key.as_str(), value.as_str())),
            _ => None,
        })
    }

    pub fn mentions(&self, key: &str) -> bool {
        self.requirements.iter().any(|requirement| requirement.key == key)
    }

    /// Whether it lists the values that `key` may have.
    pub fn enumerates(&self, key: &str) -> bool {
        self.requirements.iter().any(|requirement| requirement.key == key && requirement.operator == Operator::In)
    }

    /// Kruise's `isDisjoint`, for selectors that cannot match one Pod. It wrongly counts `Exists` on a key that the other
    /// selector does not mention.
    pub fn is_disjoint_for_kruise(&self, other: &Selector) -> bool {
        self.rules_out(other) || other.rules_out(self)
    }

    fn rules_out(&self, other: &Selector) -> bool {
        other.requirements.iter().any(|theirs| {
            let ours =
                |operator| self.requirements.iter().filter(move |r| r.key == theirs.key && r.operator == operator);
            let takes_any = ours(Operator::Exists).next().is_some();
            let listed: Vec<&Text> = ours(Operator::In).flat_map(|requirement| &requirement.values).collect();
            let is_known = takes_any || !listed.is_empty();
            match theirs.operator {
                Operator::In => is_known && !takes_any && !listed.iter().any(|value| theirs.values.contains(value)),
                Operator::NotIn => is_known && !takes_any && listed.iter().all(|value| theirs.values.contains(value)),
                Operator::Exists => !is_known,
                Operator::DoesNotExist => is_known,
                Operator::Unknown => false,
            }
        })
    }

    /// What is malformed in a selector, and where.
    pub fn faults(value: &Value) -> Vec<(Path, String)> {
        let mut faults = Vec::new();
        let mut check = |path: Path, key: &str, values: &[Value]| {
            if !names::is_label_key(key) {
                faults.push((path.clone(), format!("`{key}` is not a valid label key: {}", names::QUALIFIED)));
            }
            for value in values.iter().map(Value::str).filter(|value| !names::is_label_value(value)) {
                faults.push((path.clone(), format!("`{value}` is not a valid label value: {}", names::LABEL_VALUE)));
            }
        };
        for (key, value) in value["matchLabels"].entries() {
            check(Path::dotted("matchLabels").key(key), key, std::slice::from_ref(value));
        }
        let expressions = value["matchExpressions"].items().iter().enumerate();
        let path = |index| Path::dotted("matchExpressions").index(index);
        for (index, expression) in expressions.clone() {
            check(path(index), expression["key"].str(), expression["values"].items());
        }
        faults.extend(expressions.filter_map(|(index, expression)| {
            let (field, message) = match (Operator::of(expression), expression["values"].has_children()) {
                (Operator::Unknown, _) => ("operator", "the operator must be In, NotIn, Exists or DoesNotExist"),
                (Operator::In | Operator::NotIn, false) => ("values", "In and NotIn need at least one value"),
                (Operator::Exists | Operator::DoesNotExist, true) => {
                    ("values", "Exists and DoesNotExist take no values")
                }
                _ => return None,
            };
            Some((path(index).key(field), message.to_owned()))
        }));
        faults
    }
}

impl Requirement {
    /// Whether it looks at a label's value, and not only at whether the label is there.
    pub fn reads_value(&self) -> bool {
        matches!(self.operator, Operator::In | Operator::NotIn)
    }

    pub fn matches(&self, labels: &Value) -> bool {
        let label = labels.get(&self.key);
        let is_listed = || label.is_some_and(|label| self.values.iter().any(|value| value == label.str()));
        match self.operator {
            Operator::In => is_listed(),
            Operator::NotIn => !is_listed(),
            Operator::Exists => label.is_some(),
            Operator::DoesNotExist => label.is_none(),
            Operator::Unknown => false,
        }
    }
}

/// As kubectl's `--selector` takes it.
impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = &self.key;
        match (self.operator, self.values.as_slice()) {
            (Operator::In, [value]) => write!(f, "{key}={value}"),
            (Operator::In, values) => write!(f, "{key} in ({})", values.join(",")),
            (Operator::NotIn, values) => write!(f, "{key} notin ({})", values.join(",")),
            (Operator::Exists, _) => write!(f, "{key}"),
            (Operator::DoesNotExist, _) => write!(f, "!{key}"),
            (Operator::Unknown, _) => write!(f, "{key} with an unknown operator"),
        }
    }
}
