//! What the API server fills into containers and volumes.

use super::{Quantity, image};
use crate::value::{Value, object};

/// The defaults of the mapping found under `field` inside `parent`. A list's items count as found under its field.
fn defaults(value: &Value, field: &str, parent: &str) -> Vec<(&'static str, Value)> {
    match (field, parent) {
        ("containers" | "initContainers", _) => vec![
            ("terminationMessagePath", "/dev/termination-log".into()),
            ("terminationMessagePolicy", "File".into()),
            ("imagePullPolicy", image::default_pull_policy(value["image"].str()).into()),
        ],
        ("livenessProbe" | "readinessProbe" | "startupProbe", _) => vec![
            ("timeoutSeconds", 1.into()),
            ("periodSeconds", 10.into()),
            ("successThreshold", 1.into()),
            ("failureThreshold", 3.into()),
        ],
        ("httpGet", _) => vec![("path", "/".into()), ("scheme", "HTTP".into())],
        ("ports", _) => vec![("protocol", "TCP".into())],
        ("fieldRef", _) => vec![("apiVersion", "v1".into())],
        ("serviceAccountToken", _) => vec![("expirationSeconds", 3600.into())],
        ("secret" | "configMap" | "downwardAPI" | "projected", "volumes") => vec![("defaultMode", 420.into())],
        ("hostPath", _) => vec![("type", "".into())],
        ("volumes", _) if value.entries().iter().all(|(key, source)| key == "name" || source.is_null()) => {
            vec![("emptyDir", object! {})]
        }
        _ => Vec::new(),
    }
}

/// Fields for which zero is a setting rather than an absence.
fn zero_is_set(key: &str) -> bool {
    matches!(key, "defaultMode" | "expirationSeconds")
}

/// Fills in the defaults of what is found under `field`, and of everything in it but the fields in `skip`.
pub fn fill(value: &mut Value, field: &str, skip: &[&str]) {
    fill_within(value, field, "", skip);
}

fn fill_within(value: &mut Value, field: &str, parent: &str, skip: &[&str]) {
    if value.is_list() {
        for item in value.items_mut().make_mut() {
            fill_within(item, field, parent, skip);
        }
    } else if value.is_map() && !skip.contains(&field) {
        for (key, default) in defaults(value, field, parent) {
            if value[key].is_null() || (value[key].is_zero() && !zero_is_set(key)) {
                value.set(key, default);
            }
        }
        for (key, child) in value.entries_mut().make_mut() {
            fill_within(child, key, field, skip);
        }
    }
}

/// Rounds a container's requests and limits up to a thousandth.
pub fn round_resources(container: &mut Value) {
    for bound in ["limits", "requests"] {
        for (_, amount) in container.at("resources").at(bound).entries_mut().make_mut() {
            *amount = Quantity::stored_resource(amount).map_or(Value::Null, Value::from);
        }
    }
}

/// The value as a person would write it: without defaults, nulls, empty lists or empty `resources`.
pub fn strip(value: &Value, field: &str) -> Value {
    strip_within(value, field, "")
}

fn strip_within(value: &Value, field: &str, parent: &str) -> Value {
    match value {
        Value::List(items) => items.iter().map(|item| strip_within(item, field, parent)).collect(),
        Value::Map(entries) => {
            let defaults = defaults(value, field, parent);
            let is_noise = |key: &str, child: &Value| {
                child.is_null()
                    || (child.is_zero()
                        && (child.is_list() || key == "resources" || (field, key) == ("grpc", "service")))
                    || (key == "divisor" && child.str() == "0")
                    || defaults.iter().any(|(name, default)| *name == key && default == child)
            };
            let kept = entries.iter().filter(|(key, child)| !is_noise(key, child));
            kept.map(|(key, child)| (key.clone(), strip_within(child, key, field))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// Whether a cluster would store two values, found under `field` inside `parent`, alike.
pub fn are_alike(a: &Value, b: &Value, field: &str, parent: &str) -> bool {
    fn same(a: &Value, b: &Value, field: &str, parent: &str) -> bool {
        match (a, b) {
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same(a, b, field, parent))
            }
            (Value::Map(_), Value::Map(_)) => {
                a.entries().iter().chain(b.entries()).all(|(key, _)| same(&a[key], &b[key], key, field))
            }
            // The API server leaves out empty strings, and `false` where it is the default.
            (Value::Null, other) | (other, Value::Null) => {
                other.is_null() || other.as_str() == Some("") || (field == "readOnly" && other.is_zero())
            }
            _ if matches!(parent, "limits" | "requests") || matches!(field, "sizeLimit" | "divisor") => {
                a == b || Quantity::of(a).zip(Quantity::of(b)).is_some_and(|(a, b)| a.thousandths() == b.thousandths())
            }
            _ => a == b,
        }
    }
    a == b || same(&strip_within(a, field, parent), &strip_within(b, field, parent), field, parent)
}
