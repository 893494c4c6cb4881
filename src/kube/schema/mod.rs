//! The API types of policies and workloads, as a table: for checking what a user wrote, and for encoding it as Go would.

mod decode;
mod encode;
mod hints;
mod json_schema;

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::value::Value;

pub use decode::{decode, decode_result, decode_unexpanded};
pub use encode::encode;
pub use json_schema::definitions;

pub use super::kruise_version::KubeVersion;

#[derive(Clone, Copy)]
struct Field {
    name: &'static str,
    /// Without the pointer's `*`.
    kind: &'static str,
    is_pointer: bool,
    is_always_encoded: bool,
    since: KubeVersion,
}

const TABLE: &str = include_str!("types.txt");

static TYPES: LazyLock<HashMap<&str, Vec<Field>>> = LazyLock::new(|| {
    let mut types: HashMap<&str, Vec<Field>> = HashMap::new();
    for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
        let Some((name, words)) = line.split_once(' ') else { continue };
        let expand = |word: &'static str| match word.strip_prefix("..") {
            Some(embedded) => types.get(embedded).cloned().unwrap_or_default(),
            None => Field::parse(word).into_iter().collect(),
        };
        let fields = words.split(' ').flat_map(expand).collect();
        types.insert(name, fields);
    }
    types
});

/// Reads the table ahead of its first use.
pub fn prepare() {
    LazyLock::force(&TYPES);
}

impl Field {
    fn parse(word: &'static str) -> Option<Field> {
        let (name, rest) = word.split_once(':')?;
        let (kind, since) = match rest.split_once('@') {
            Some((kind, "1.26")) => (kind, KubeVersion::V1_26),
            Some((kind, "1.28")) => (kind, KubeVersion::V1_28),
            Some((kind, "1.30")) => (kind, KubeVersion::V1_30),
            Some((kind, "1.32")) => (kind, KubeVersion::V1_32),
            Some((kind, _)) => (kind, KubeVersion::Current),
            None => (rest, KubeVersion::V1_22),
        };
        let is_pointer = kind.starts_with('*');
        let is_always_encoded = kind.ends_with('!');
        Some(Field { name, kind: kind.trim_matches(['*', '!']), is_pointer, is_always_encoded, since })
    }
}

fn fields(kind: &str) -> Option<&'static [Field]> {
    TYPES.get(kind).map(Vec::as_slice)
}

pub fn field_names(kind: &str) -> Vec<&'static str> {
    fields(kind).unwrap_or_default().iter().map(|field| field.name).collect()
}

/// The type that `value` is read as, where one of `kind` is wanted.
fn concrete<'a>(value: &Value, kind: &'a str) -> &'a str {
    if kind != "Object" || value["apiVersion"].str() != "v1" {
        return kind;
    }
    ["ConfigMap", "Secret", "Service"].into_iter().find(|known| *known == value["kind"].str()).unwrap_or(kind)
}

/// The type of what a mapping of type `kind` has under `key`.
pub fn field_type(mapping: &Value, kind: &'static str, key: &str) -> &'static str {
    let field = || fields(concrete(mapping, kind))?.iter().find(|field| field.name == key).map(|field| field.kind);
    kind.strip_prefix("map:").or_else(field).unwrap_or("any")
}

pub fn item_type(kind: &'static str) -> &'static str {
    kind.strip_prefix("[]").unwrap_or("any")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use k8s_openapi::api::core::v1;
    use k8s_openapi::api::{apps, batch};
    use serde_json::Value as Json;

    use super::*;

    fn add_references(schema: &Json, definitions: &serde_json::Map<String, Json>, used: &mut BTreeSet<String>) {
        if let Some(name) = schema.as_str().and_then(|text| text.strip_prefix("#/$defs/"))
            && used.insert(name.into())
        {
            add_references(&definitions[name], definitions, used);
        }
        let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
        for child in fields.chain(schema.as_array().into_iter().flatten()) {
            add_references(child, definitions, used);
        }
    }

    /// Without this, a field that Kubernetes has gained would be dropped from policies as unknown.
    #[test]
    fn the_table_knows_every_field_of_current_kubernetes() {
        let mut schema = schemars::schema_for!((
            v1::ReplicationControllerSpec,
            apps::v1::ReplicaSetSpec,
            apps::v1::DeploymentSpec,
            apps::v1::StatefulSetSpec,
            apps::v1::DaemonSetSpec,
            batch::v1::CronJobSpec
        ));
        // Nothing reads the status of a claim template, so the table takes any.
        let claim = "/$defs/io.k8s.api.core.v1.PersistentVolumeClaim/properties/status";
        schema.pointer_mut(claim).unwrap().take();
        let definitions = schema.get("$defs").unwrap().as_object().unwrap();
        let mut used = BTreeSet::new();
        add_references(schema.get("prefixItems").unwrap(), definitions, &mut used);
        let mut checked = 0;
        for (full_name, definition) in definitions.iter().filter(|(name, _)| used.contains(*name)) {
            let name = full_name.rsplit('.').next().unwrap();
            for field in definition.get("properties").and_then(|p| p.as_object()).into_iter().flat_map(|p| p.keys()) {
                assert!(fields(name).is_some_and(|known| known.iter().any(|f| f.name == field)), "{name}.{field}");
                checked += 1;
            }
        }
        assert!(checked > 300, "{checked}");
    }

    #[test]
    fn every_type_named_in_the_table_is_defined() {
        let scalars = ["string", "bool", "int32", "int64", "Quantity", "IntOrString", "Time", "any"];
        for field in TYPES.values().flatten() {
            let kind = field.kind.trim_start_matches("[]").trim_start_matches("map:");
            assert!(scalars.contains(&kind) || fields(kind).is_some(), "{}: {kind}", field.name);
        }
    }
}
