//! A selector for exactly the workloads that have a copy.

use std::collections::BTreeSet;

use super::survey::Workload;
use crate::value::{Text, Value, object};

pub struct Selection {
    pub selector: Value,
    /// The label that those workloads must gain.
    pub new_label: Option<Text>,
}

impl Selection {
    pub fn new_label(container: &str) -> Selection {
        let label = format!("sidecar.podgraft.dev/{container}");
        Selection {
            selector: object! { "matchLabels" => object! { &*label => "true" } },
            new_label: Some(label.into()),
        }
    }

    /// By the label with the fewest values that they all have, and that no other workload has with any of those values.
    pub fn existing(workloads: &[Workload]) -> Option<Selection> {
        let templates = |has_copy: bool| {
            workloads
                .iter()
                .flat_map(|workload| &workload.labels)
                .filter(move |(_, has)| *has == has_copy)
                .map(|(labels, _)| labels)
        };
        let mut candidates: Vec<(&str, BTreeSet<&str>)> = Vec::new();
        for (key, _) in templates(true).next()?.entries() {
            let Some(values) = templates(true).map(|labels| labels[key].as_str()).collect::<Option<BTreeSet<&str>>>()
            else {
                continue;
            };
            if templates(false).all(|labels| labels[key].as_str().is_none_or(|value| !values.contains(value))) {
                candidates.push((key, values));
            }
        }
        let (key, values) = candidates.into_iter().min_by_key(|(_, values)| values.len())?;
        let selector = match Vec::from_iter(values).as_slice() {
            [only] => object! { "matchLabels" => object! { key => *only } },
            several => {
                let values: Value = several.iter().copied().map(Value::from).collect();
                object! { "matchExpressions" => vec![object! { "key" => key, "operator" => "In", "values" => values }] }
            }
        };
        Some(Selection { selector, new_label: None })
    }
}
