//! Strategic merge patches of Pod templates and containers, as `kubectl patch` applies them.

use std::collections::{HashMap, HashSet};

use crate::value::{At, Path, Value};

const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const ELEMENT_ORDER: &str = "$setElementOrder/";
const DELETE_FROM_LIST: &str = "$deleteFromPrimitiveList/";

/// Why a patch cannot be applied.
#[derive(Debug)]
pub struct PatchError {
    /// In the patch.
    pub path: Path,
    pub message: String,
}

/// The field that identifies an item of this list. A patch replaces any other list as a whole.
pub fn merge_key(list: &str) -> Option<&'static str> {
    match list {
        "containers"
        | "initContainers"
        | "ephemeralContainers"
        | "env"
        | "volumes"
        | "imagePullSecrets"
        | "resourceClaims"
        | "schedulingGates" => Some("name"),
        "volumeMounts" => Some("mountPath"),
        "volumeDevices" => Some("devicePath"),
        "ports" => Some("containerPort"),
        "hostAliases" => Some("ip"),
        "topologySpreadConstraints" => Some("topologyKey"),
        _ => None,
    }
}

pub fn merge(base: &Value, patch: &Value) -> Result<Value, PatchError> {
    merge_map(base, patch, At::Root)
}

fn refuse<T>(at: At, message: impl Into<String>) -> Result<T, PatchError> {
    Err(PatchError { path: at.into(), message: message.into() })
}

fn merge_map(base: &Value, patch: &Value, at: At) -> Result<Value, PatchError> {
    if !patch.is_map() {
        return refuse(at, format!("expected a mapping, found {}", patch.type_name()));
    }
    let kept = match patch[DIRECTIVE].str() {
        "" => base.entries(),
        "replace" => &[],
        "delete" => return Ok(Value::from_entries(Vec::new())),
        other => return refuse(at.key(DIRECTIVE), format!("`{DIRECTIVE}` must be replace or delete, not `{other}`")),
    };
    let mut merged = Value::from_entries(kept.to_vec());
    if let Some(retained) = patch.get(RETAIN_KEYS) {
        merged.entries_mut().retain(|(key, _)| retained.items().iter().any(|name| name.str() == key));
    }
    for (key, change) in patch.entries() {
        if key == DIRECTIVE || key == RETAIN_KEYS || key.starts_with(ELEMENT_ORDER) {
            continue;
        }
        if let Some(list) = key.strip_prefix(DELETE_FROM_LIST) {
            if let Some(items) = merged.get_mut(list) {
                items.items_mut().retain(|item| !change.items().contains(item));
            }
            continue;
        }
        let new = match (change, merge_key(key)) {
            (Value::Null, _) => {
                merged.remove(key);
                continue;
            }
            (Value::Map(_), _) => merge_map(&merged[key], change, at.key(key))?,
            (Value::List(changes), Some(id)) => merge_list(merged[key].items(), changes, id, at.key(key))?,
            _ => change.clone(),
        };
        merged.set(key, new);
    }
    for (key, order) in patch.entries() {
        let Some(list) = key.strip_prefix(ELEMENT_ORDER) else { continue };
        if let (Some(id), Some(items)) = (merge_key(list), merged.get_mut(list)) {
            *items = in_order(items.items().to_vec(), order.items(), base[list].items(), id);
        }
    }
    Ok(merged)
}

/// Each item's position by its merge key. The first of several counts.
fn positions(items: &[Value], id: &str) -> HashMap<String, usize> {
    items.iter().enumerate().rev().map(|(position, item)| (item[id].to_string(), position)).collect()
}

fn merge_list(base: &[Value], changes: &[Value], id: &str, list: At) -> Result<Value, PatchError> {
    let is_replacement = |change: &Value| change[DIRECTIVE].str() == "replace";
    if changes.iter().any(is_replacement) {
        return Ok(changes.iter().filter(|change| !change.has(DIRECTIVE)).cloned().collect());
    }
    let mut merged = base.to_vec();
    let mut places = positions(base, id);
    let mut deleted = HashSet::new();
    for (index, change) in changes.iter().enumerate() {
        let at = list.index(index);
        if !change.has(id) {
            return refuse(at, format!("this entry needs a `{id}`, which says what it merges with"));
        }
        if change[DIRECTIVE].str() == "delete" {
            deleted.insert(change[id].to_string());
            continue;
        }
        let place = *places.entry(change[id].to_string()).or_insert(merged.len());
        if place == merged.len() {
            merged.push(Value::Null);
        }
        merged[place] = merge_map(&merged[place], change, at)?;
    }
    merged.retain(|item| !deleted.contains(&item[id].to_string()));
    Ok(in_order(merged, changes, base, id))
}

/// The items that `order` lists keep its order. Any other stays ahead of those that it was ahead of in `base`, which
/// puts a new item before the old ones (apimachinery's `normalizeElementOrder`).
fn in_order(items: Vec<Value>, order: &[Value], base: &[Value], id: &str) -> Value {
    let wanted = positions(order, id);
    let before = positions(base, id);
    let key = |item: &Value| item[id].to_string();
    let (mut listed, others): (Vec<Value>, Vec<Value>) =
        items.into_iter().partition(|item| wanted.contains_key(&key(item)));
    listed.sort_by_cached_key(|item| wanted.get(&key(item)).copied());

    let mut others = others.into_iter().peekable();
    let mut ordered = Vec::new();
    for item in listed {
        let place = before.get(&key(&item));
        let was_ahead = |other: &Value| before.get(&key(other)).zip(place).is_some_and(|(other, place)| other < place);
        while let Some(other) = others.next_if(was_ahead) {
            ordered.push(other);
        }
        ordered.push(item);
    }
    ordered.extend(others);
    ordered.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Value {
        Value::from_json(&text.replace('\'', "\"")).unwrap()
    }

    #[test]
    fn lists_merge_by_their_key_and_directives_are_obeyed() {
        let base = json("{'env':[{'name':'a','value':'1'},{'name':'b'}],'args':['x'],'r':{'k':1,'l':2}}");
        for (patch, field, expected) in [
            ("{'env':[{'name':'b','value':'2'}]}", "env", "[{'name':'a','value':'1'},{'name':'b','value':'2'}]"),
            ("{'env':[{'name':'c'}]}", "env", "[{'name':'c'},{'name':'a','value':'1'},{'name':'b'}]"),
            ("{'env':[{'name':'a','$patch':'delete'}]}", "env", "[{'name':'b'}]"),
            ("{'env':[{'name':'c'},{'$patch':'replace'}]}", "env", "[{'name':'c'}]"),
            ("{'$setElementOrder/env':[{'name':'b'},{'name':'a'}]}", "env", "[{'name':'b'},{'name':'a','value':'1'}]"),
            ("{'args':['y']}", "args", "['y']"),
            ("{'r':{'k':null,'m':3}}", "r", "{'l':2,'m':3}"),
            ("{'r':{'$patch':'replace','m':3}}", "r", "{'m':3}"),
            ("{'r':{'$retainKeys':['l']}}", "r", "{'l':2}"),
        ] {
            assert_eq!(merge(&base, &json(patch)).unwrap()[field], json(expected), "{patch}");
        }
    }

    #[test]
    fn a_bad_patch_is_refused_with_its_place() {
        for (patch, path) in [("{'env':[{'value':'1'}]}", "env[0]"), ("{'r':{'$patch':'x'}}", "r.$patch"), ("[]", "")] {
            assert_eq!(merge(&Value::Null, &json(patch)).unwrap_err().path.to_string(), path);
        }
    }
}
