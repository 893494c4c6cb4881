//! The priority and scatter rules of an update strategy, which CloneSets and Advanced StatefulSets share.

use std::cmp::Reverse;

use crate::kube::Selector;
use crate::kube::validate::Checker;
use crate::value::{At, Text, Value};

pub enum Priority {
    Weights(Vec<(i64, Selector)>),
    OrderedKeys(Vec<Text>),
}

/// Lower goes first.
pub type Rank = (usize, Reverse<i64>);

impl Priority {
    pub fn of(strategy: &Value) -> Priority {
        let weight = |term: &Value| {
            (term["weight"].int().unwrap_or(0), Selector::of(&term["matchSelector"]).unwrap_or_default())
        };
        match strategy["weightPriority"].items() {
            [] => Priority::OrderedKeys(
                strategy["orderPriority"].items().iter().map(|t| t["orderedKey"].str().into()).collect(),
            ),
            terms => Priority::Weights(terms.iter().map(weight).collect()),
        }
    }

    pub fn rank(&self, labels: &Value) -> Rank {
        match self {
            Priority::Weights(terms) => {
                let matching = terms.iter().filter(|(_, selector)| selector.matches(labels));
                (0, Reverse(matching.fold(0, |sum: i64, (weight, _)| sum.saturating_add(*weight))))
            }
            // Pods with none of the keys go first.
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
    let (priority, within) = (&strategy["priorityStrategy"], at.key("priorityStrategy"));
    if priority["weightPriority"].has_children() && priority["orderPriority"].has_children() {
        checker.fault(within, "use either `weightPriority` or `orderPriority`, not both");
    }
    for (index, term) in priority["weightPriority"].items().iter().enumerate() {
        let (list, selector) = (within.key("weightPriority"), &term["matchSelector"]);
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
    let (terms, list) = (strategy["scatterStrategy"].items(), at.key("scatterStrategy"));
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
