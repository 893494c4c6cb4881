//! The API types of policies, as a table: for checking what a user wrote, and for encoding it as Go would.

mod decode;
mod encode;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use decode::decode;
pub use encode::encode;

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

static TYPES: LazyLock<HashMap<&str, Vec<Field>>> = LazyLock::new(|| {
    let mut types: HashMap<&str, Vec<Field>> = HashMap::new();
    for line in include_str!("types.txt").lines().filter(|line| !line.starts_with('#')) {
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

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1;

    use super::*;

    /// Without this, a field that Kubernetes has gained would be dropped from policies as unknown.
    #[test]
    fn the_table_knows_every_field_of_current_kubernetes() {
        let schema = schemars::schema_for!((v1::Container, v1::Volume, v1::Affinity, v1::Toleration));
        let definitions = schema.get("$defs").unwrap().as_object().unwrap();
        let mut checked = 0;
        for (full_name, definition) in definitions {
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
