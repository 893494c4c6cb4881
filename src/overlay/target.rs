//! Which objects a patch or replacement is for.

use regex::Regex;
use serde::Deserialize;

use super::resource::Resource;
use crate::kube::{Selector, pod};
use crate::value::{Value, object};

/// Whatever is `None` matches anything.
#[derive(Default)]
pub struct Target {
    group: Option<Pattern>,
    version: Option<Pattern>,
    kind: Option<Pattern>,
    name: Option<Pattern>,
    namespace: Option<Pattern>,
    labels: Selector,
    annotations: Selector,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    group: String,
    version: String,
    kind: String,
    name: String,
    namespace: String,
    label_selector: String,
    annotation_selector: String,
}

/// kustomize takes each field of a target for a regular expression, and nearly all are plain names.
enum Pattern {
    Exact(String),
    Regex(Regex),
}

impl Pattern {
    fn of(text: &str) -> Option<Pattern> {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let regex = if is_plain { None } else { Regex::new(&format!("^(?:{text})$")).ok() };
        regex.map(Pattern::Regex).or_else(|| Pattern::exact(text))
    }

    fn exact(text: &str) -> Option<Pattern> {
        (!text.is_empty()).then(|| Pattern::Exact(text.into()))
    }
}

fn matches(pattern: &Option<Pattern>, text: &str) -> bool {
    match pattern {
        None => true,
        Some(Pattern::Exact(exact)) => exact == text,
        Some(Pattern::Regex(regex)) => regex.is_match(text),
    }
}

impl Target {
    pub fn of_selector(written: &Value) -> Option<Target> {
        let fields: Fields = written.decode().ok()?;
        Some(Target {
            group: Pattern::of(&fields.group),
            version: Pattern::of(&fields.version),
            kind: Pattern::of(&fields.kind),
            name: Pattern::of(&fields.name),
            namespace: Pattern::of(&fields.namespace),
            labels: parse_selector(&fields.label_selector)?,
            annotations: parse_selector(&fields.annotation_selector)?,
        })
    }

    /// A strategic merge patch without a target names its object in its own header.
    pub fn of_object(patch: &Value) -> Target {
        Target {
            group: Some(Pattern::Exact(pod::group(patch["apiVersion"].str()).into())),
            kind: Pattern::exact(patch["kind"].str()),
            name: Pattern::exact(patch["metadata"].name()),
            namespace: Pattern::exact(patch["metadata"]["namespace"].str()),
            ..Target::default()
        }
    }

    /// An object also answers to the names and namespaces that it had before.
    pub fn selects(&self, resource: &Resource) -> bool {
        let object = &resource.value;
        let api_version = object["apiVersion"].str();
        let identities = || resource.earlier.iter().chain([&object["metadata"]]);
        matches(&self.kind, object["kind"].str())
            && matches(&self.group, pod::group(api_version))
            && matches(&self.version, api_version.rsplit('/').next().unwrap_or_default())
            && identities().any(|metadata| matches(&self.name, metadata.name()))
            && identities().any(|metadata| matches(&self.namespace, metadata["namespace"].str_or("default")))
            && self.labels.matches(pod::labels(object))
            && self.annotations.matches(pod::annotations(object))
    }
}

/// A selector as `kubectl -l` takes it, such as `app=web,tier in (a, b),!canary`.
fn parse_selector(text: &str) -> Option<Selector> {
    let mut terms = vec![String::new()];
    let mut is_in_set = false;
    for character in text.chars() {
        is_in_set = character == '(' || (is_in_set && character != ')');
        if character == ',' && !is_in_set { terms.push(String::new()) } else { terms.last_mut()?.push(character) }
    }
    let expressions: Value =
        terms.iter().map(|term| term.trim()).filter(|term| !term.is_empty()).map(requirement).collect();
    Selector::of(&object! { "matchExpressions" => expressions })
}

fn requirement(term: &str) -> Value {
    for (sign, operator) in [("!=", "NotIn"), ("==", "In"), ("=", "In"), (" notin", "NotIn"), (" in", "In")] {
        if let Some((key, values)) = term.split_once(sign) {
            let values: Value =
                values.trim_matches([' ', '(', ')']).split(',').map(|value| Value::from(value.trim())).collect();
            return object! { "key" => key.trim(), "operator" => operator, "values" => values };
        }
    }
    match term.strip_prefix('!') {
        Some(key) => object! { "key" => key.trim(), "operator" => "DoesNotExist" },
        None => object! { "key" => term, "operator" => "Exists" },
    }
}
