//! The priority and scatter rules of an update strategy, which CloneSets and Advanced StatefulSets share.

use std::cmp::Reverse;

use serde::Deserialize;

use crate::kube::Selector;
use crate::kube::validate::Checker;
use crate::value::{At, Text, Value};

/// The part of an update strategy that reorders the Pods.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct UpdateOrder {
    #[serde(rename = "priorityStrategy")]
    pub priority: Priority,
    #[serde(rename = "scatterStrategy")]
    pub scatter: Vec<ScatterTerm>,
}

/// A label whose Pods are spread evenly through the rollout.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default)]
pub struct ScatterTerm {
    pub key: Text,
    pub value: Text,
}

#[derive(Clone, Default, Deserialize)]
#[serde(from = "WrittenPriority")]
pub enum Priority {
    #[default]
    None,
    Weights(Vec<(i64, Selector)>),
    OrderedKeys(Vec<Text>),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WrittenPriority {
    weight_priority: Vec<WeightTerm>,
    order_priority: Vec<OrderTerm>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WeightTerm {
    weight: i64,
    match_selector: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OrderTerm {
    ordered_key: Text,
}

impl From<WrittenPriority> for Priority {
    fn from(written: WrittenPriority) -> Priority {
        if !written.weight_priority.is_empty() {
            let weight = |term: &WeightTerm| (term.weight, Selector::of(&term.match_selector).unwrap_or_default());
            Priority::Weights(written.weight_priority.iter().map(weight).collect())
        } else if !written.order_priority.is_empty() {
            Priority::OrderedKeys(written.order_priority.into_iter().map(|term| term.ordered_key).collect())
        } else {
            Priority::None
        }
    }
}

/// Lower goes first.
pub type Rank = (usize, Reverse<i64>);

impl Priority {
    pub fn is_set(&self) -> bool {
        !matches!(self, Priority::None)
    }

    pub fn rank(&self, labels: &Value) -> Rank {
        match self {
            Priority::None => (0, Reverse(0)),
            Priority::Weights(terms) => {
                let matching = terms.iter().filter(|(_, selector)| selector.matches(labels));
                (0, Reverse(matching.fold(0, |sum: i64, (weight, _)| sum.saturating_add(*weight))))
            }
            // Pods with none of the keys go first (`getPodOrderPriority`), and within a key the larger trailing
            // number does (`getIntFromStringSuffix`).
            Priority::OrderedKeys(keys) => {
                keys.iter().position(|key| labels.get(key).is_some()).map_or((0, Reverse(0)), |level| {
                    let value = labels[&keys[level]].str();
                    let digits = &value[value.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
                    (level + 1, Reverse(digits.parse().unwrap_or(0)))
                })
            }
        }
    }
}

/// Checks `priorityStrategy` and `scatterStrategy` in `strategy`.
pub fn check_order(strategy: &Value, at: At, checker: &mut Checker) {
    let priority = &strategy["priorityStrategy"];
    let within = at.key("priorityStrategy");
    if priority["weightPriority"].has_children() && priority["orderPriority"].has_children() {
        checker.fault(within, "use either `weightPriority` or `orderPriority`, not both");
    }
    for (index, term) in priority["weightPriority"].items().iter().enumerate() {
        let list = within.key("weightPriority");
        let selector = &term["matchSelector"];
        if !(0..=100).contains(&term["weight"].int().unwrap_or(0)) {
            checker.fault(list.index(index).key("weight"), "`weight` must be from 0 to 100");
        }
        if Selector::of(selector).is_none_or(|s| s.requirements.is_empty()) || !Selector::faults(selector).is_empty() {
            checker.fault(
                list.index(index).key("matchSelector"),
                "`matchSelector` must be a valid selector that is not empty",
            );
        }
    }
    for (index, term) in priority["orderPriority"].items().iter().enumerate() {
        checker.required(term, within.key("orderPriority").index(index), &["orderedKey"]);
    }
    let terms = strategy["scatterStrategy"].items();
    let list = at.key("scatterStrategy");
    for (index, term) in terms.iter().enumerate() {
        checker.required(term, list.index(index), &["key"]);
        if terms[..index]
            .iter()
            .any(|earlier| ["key", "value"].iter().all(|part| earlier[part].str() == term[part].str()))
        {
            checker.fault(list.index(index), "this scatter term is listed twice");
        }
    }
}
