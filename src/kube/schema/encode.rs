//! A value as Go's encoder would write the struct that it decodes into.

use super::{Field, KubeVersion, fields};
use crate::kube::Quantity;
use crate::value::{Entry, Value};

/// Fields go in struct order and map keys in byte order. Fields newer than `kube_version` are left out, and in the current one
/// unknown ones are kept.
pub fn encode(value: &Value, kind: &str, kube_version: KubeVersion) -> Value {
    if let Some(item) = kind.strip_prefix("[]") {
        return if value.is_list() {
            value.items().iter().map(|v| encode(v, item, kube_version)).collect()
        } else {
            Value::Null
        };
    }
    if let Some(member) = kind.strip_prefix("map:") {
        let members: Value =
            value.entries().iter().map(|(key, v)| (key.clone(), encode(v, member, kube_version))).collect();
        return if value.is_map() { members.sorted() } else { Value::Null };
    }
    if let Some(known) = fields(kind) {
        let is_unknown = |(key, child): &&Entry| !child.is_null() && known.iter().all(|field| field.name != key);
        let unknown =
            value.entries().iter().filter(|_| kube_version == KubeVersion::Current).filter(is_unknown).cloned();
        return known
            .iter()
            .filter_map(|field| encode_field(&value[field.name], field, kube_version))
            .chain(unknown)
            .collect();
    }
    match (kind, value) {
        ("string", Value::Null) => "".into(),
        ("bool", Value::Null) => false.into(),
        ("int32" | "int64" | "IntOrString", Value::Null) => 0.into(),
        ("Quantity", Value::Null) => "0".into(),
        ("Quantity", _) => Quantity::stored(value).map_or_else(|| value.clone(), Value::from),
        _ => value.clone(),
    }
}

fn encode_field(value: &Value, field: &Field, kube_version: KubeVersion) -> Option<Entry> {
    let is_omitted = if field.is_pointer { value.is_null() } else { value.is_zero() };
    if field.since > kube_version || (is_omitted && !field.is_always_encoded) {
        return None;
    }
    Some((
        field.name.into(),
        if field.is_pointer && is_omitted { Value::Null } else { encode(value, field.kind, kube_version) },
    ))
}
