//! Values such as `${REPLICAS}`, which another tool fills in after podgraft has run.

use crate::value::{At, Path, Value};

pub fn is_placeholder(value: &Value) -> bool {
    value.str().starts_with('$') || value.str().contains("${")
}

/// Whether a value is a placeholder, or holds one at any depth.
pub fn is_in(value: &Value) -> bool {
    is_placeholder(value) || value.items().iter().any(is_in) || value.entries().iter().any(|(_, child)| is_in(child))
}

/// `value` without the fields that hold a placeholder, whose paths are added to `found`.
///
/// An empty type or policy is dropped too, since Go reads it as the default.
pub fn strip(value: &Value, at: At, found: &mut Vec<Path>) -> Value {
    match value {
        Value::List(items) => {
            items.iter().enumerate().map(|(index, item)| strip(item, at.index(index), found)).collect()
        }
        Value::Map(entries) => {
            let mut kept = Vec::new();
            for (key, child) in entries.iter() {
                let is_enum = key == "type" || key.ends_with("Type") || key.ends_with("Policy");
                if is_placeholder(child) {
                    found.push(at.key(key).into());
                } else if !(is_enum && child.as_str() == Some("")) {
                    kept.push((key.clone(), strip(child, at.key(key), found)));
                }
            }
            Value::from_iter(kept)
        }
        scalar => scalar.clone(),
    }
}
