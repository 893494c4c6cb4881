//! Strategic merge patches as kustomize applies them (kyaml's `merge2`).
//!
//! Unlike kubectl, it puts the items that a patch names first, which moves what a later JSON patch addresses.

use crate::kube::strategic::merge_key;
use crate::value::Value;

const DIRECTIVE: &str = "$patch";

#[derive(Clone, Copy, PartialEq)]
pub enum Lists {
    MergeByKey,
    /// kustomize has no schema for a custom kind, so it knows no keys.
    Replace,
}

pub fn deletes(patch: &Value) -> bool {
    patch[DIRECTIVE].str() == "delete"
}

pub fn apply(base: &Value, patch: &Value, lists: Lists) -> Value {
    let mut merged = if patch[DIRECTIVE].str() == "replace" { Value::Null } else { base.clone() };
    merged.entries_mut();
    for (key, change) in patch.entries().iter().filter(|(key, _)| !key.starts_with('$')) {
        if change.is_null() || deletes(change) {
            merged.remove(key);
            continue;
        }
        let new = match (change, merge_key(key)) {
            (Value::Map(_), _) => apply(&merged[key], change, lists),
            (Value::List(changes), Some(id)) if lists == Lists::MergeByKey => {
                merge_list(merged[key].items(), changes, id)
            }
            _ => change.clone(),
        };
        merged.set(key, new);
    }
    merged
}

fn merge_list(base: &[Value], changes: &[Value], id: &str) -> Value {
    // An item that is only a directive is about the whole list.
    let (directives, changes): (Vec<&Value>, Vec<&Value>) = changes.iter().partition(|change| !change.has(id));
    let base =
        if directives.iter().any(|item| matches!(item[DIRECTIVE].str(), "replace" | "delete")) { &[] } else { base };
    let mut merged = Vec::new();
    for change in changes.iter().filter(|change| !deletes(change)) {
        let old = base.iter().find(|item| item[id] == change[id]);
        merged.push(apply(old.unwrap_or(&Value::Null), change, Lists::MergeByKey));
    }
    merged.extend(base.iter().filter(|item| changes.iter().all(|change| change[id] != item[id])).cloned());
    merged.into()
}
