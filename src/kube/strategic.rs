//! Strategic merge patches of Pod templates and containers, as `kubectl patch` applies them.

use std::collections::{HashMap, HashSet};

use crate::value::{At, Path, Value, object};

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

/// A patch that [`merge`] turns `base` into `wanted` with. Both are mappings.
pub fn between(base: &Value, wanted: &Value) -> Value {
    let mut patch = object! {};
    for (key, new) in wanted.entries().iter().filter(|(key, new)| base[key] != *new) {
        let old = &base[key];
        let change = match merge_key(key) {
            _ if old.is_map() && new.is_map() => between(old, new),
            Some(id) if old.is_list() && new.is_list() => between_lists(old, new, id),
            _ => new.clone(),
        };
        patch.set(key, change);
    }
    for (key, _) in base.entries().iter().filter(|(key, _)| wanted.get(key).is_none()) {
        patch.set(key, Value::Null);
    }
    patch
}

fn between_lists(base: &Value, wanted: &Value, id: &str) -> Value {
    let old_places = positions(base.items(), id);
    let new_places = positions(wanted.items(), id);
    // Each entry's patch, and whether it has more than its key.
    let mut entries = Vec::new();
    for item in wanted.items() {
        let old = old_places.get(&item[id].to_string()).map(|place| &base.items()[*place]);
        let changes = between(old.unwrap_or(&Value::Null), item);
        let key = (id.into(), item[id].clone());
        entries.push((Value::from_iter([key].into_iter().chain(changes.entries().iter().cloned())), old != Some(item)));
    }
    for item in base.items().iter().filter(|item| !new_places.contains_key(&item[id].to_string())) {
        entries.push((object! { id => item[id].clone(), DIRECTIVE => "delete" }, true));
    }
    // Listing the unchanged entries too fixes the order. Repeated keys need the list replaced.
    let changed: Vec<Value> =
        entries.iter().filter(|(_, is_changed)| *is_changed).map(|(entry, _)| entry.clone()).collect();
    let all: Vec<Value> = entries.into_iter().map(|(entry, _)| entry).collect();
    let works =
        |patch: &Vec<Value>| merge_list(base.items(), patch, id, At::Root).is_ok_and(|merged| merged == *wanted);
    let replacement = || wanted.items().iter().cloned().chain([object! { DIRECTIVE => "replace" }]).collect();
    [changed, all].into_iter().find(works).map_or_else(replacement, Value::from)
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
        "delete" => return Ok(object! {}),
        other => return refuse(at.key(DIRECTIVE), format!("`{DIRECTIVE}` must be replace or delete, not `{other}`")),
    };
    let mut merged = Value::from_entries(kept.into());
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
            (Value::List(changes), Some(id)) if merged[key].is_list() => {
                merge_list(merged[key].items(), changes, id, at.key(key))?
            }
            (Value::List(changes), Some(id)) => new_list(changes, id, at.key(key))?,
            _ => change.clone(),
        };
        merged.set(key, new);
    }
    for (key, order) in patch.entries() {
        let Some(list) = key.strip_prefix(ELEMENT_ORDER) else { continue };
        if let (Some(id), Some(items)) = (merge_key(list), merged.get_mut(list)) {
            let mut ordered = order.items().iter();
            let mut changes = patch[list].items().iter().filter(|change| !change.has(DIRECTIVE));
            if order.has_children() && !changes.all(|change| ordered.any(|entry| entry[id] == change[id])) {
                return refuse(at.key(key), format!("this must list the entries of `{list}`, in their order"));
            }
            *items = in_order(items.items().to_vec(), order.items(), base[list].items(), id);
        }
    }
    Ok(merged)
}

/// Each item's position by its merge key. The first of several counts.
fn positions(items: &[Value], id: &str) -> HashMap<String, usize> {
    items.iter().enumerate().rev().map(|(position, item)| (item[id].to_string(), position)).collect()
}

/// With nothing to merge into, entries stay apart even if they share a key, as a port does for TCP and UDP.
fn new_list(changes: &[Value], id: &str, list: At) -> Result<Value, PatchError> {
    let mut items = Vec::new();
    for (index, change) in changes.iter().enumerate().filter(|(_, change)| !change.has(DIRECTIVE)) {
        key_of(change, id, list.index(index))?;
        items.push(merge_map(&Value::Null, change, list.index(index))?);
    }
    Ok(items.into())
}

fn key_of(change: &Value, id: &str, at: At) -> Result<String, PatchError> {
    if !change.has(id) {
        return refuse(at, format!("this entry needs a `{id}`, which says what it merges with"));
    }
    Ok(change[id].to_string())
}

/// Deletions come first wherever they stand, so deleting an entry and adding it again replaces it.
fn merge_list(base: &[Value], changes: &[Value], id: &str, list: At) -> Result<Value, PatchError> {
    let mut deleted = HashSet::new();
    let mut is_replaced = false;
    for (index, change) in changes.iter().enumerate().filter(|(_, change)| change.has(DIRECTIVE)) {
        let at = list.index(index);
        match change[DIRECTIVE].str() {
            "delete" => _ = deleted.insert(key_of(change, id, at)?),
            "replace" => is_replaced = true,
            other => {
                return refuse(at.key(DIRECTIVE), format!("`{DIRECTIVE}` must be replace or delete, not `{other}`"));
            }
        }
    }
    if is_replaced {
        let items = new_list(changes, id, list)?;
        return Ok(in_order(items.items().to_vec(), &[], items.items(), id));
    }

    let kept: Vec<Value> = base.iter().filter(|item| !deleted.contains(&item[id].to_string())).cloned().collect();
    let mut merged = kept.clone();
    let mut places = positions(&kept, id);
    let mut order = Vec::new();
    for (index, change) in changes.iter().enumerate().filter(|(_, change)| !change.has(DIRECTIVE)) {
        let at = list.index(index);
        let place = *places.entry(key_of(change, id, at)?).or_insert(merged.len());
        if place == merged.len() {
            merged.push(Value::Null);
        }
        merged[place] = merge_map(&merged[place], change, at)?;
        order.push(change.clone());
    }
    Ok(in_order(merged, &order, &kept, id))
}

/// The items that `order` lists keep its order. Any other stays ahead of those that it was ahead of in `base`, which
/// puts a new item before the old ones (apimachinery's `normalizeElementOrder`).
fn in_order(items: Vec<Value>, order: &[Value], base: &[Value], id: &str) -> Value {
    let wanted = positions(order, id);
    let before = positions(base, id);
    let key = |item: &Value| item[id].to_string();
    let (mut listed, mut others): (Vec<Value>, Vec<Value>) =
        items.into_iter().partition(|item| wanted.contains_key(&key(item)));
    listed.sort_by_cached_key(|item| wanted.get(&key(item)).copied());
    others.sort_by_cached_key(|item| before.get(&key(item)).copied().unwrap_or(usize::MAX));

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
            ("{'env':[{'name':'a','$patch':'delete'},{'name':'a'}]}", "env", "[{'name':'a'},{'name':'b'}]"),
            (
                "{'ports':[{'containerPort':53,'protocol':'UDP'},{'containerPort':53}]}",
                "ports",
                "[{'containerPort':53,'protocol':'UDP'},{'containerPort':53}]",
            ),
            ("{'args':['y']}", "args", "['y']"),
            ("{'r':{'k':null,'m':3}}", "r", "{'l':2,'m':3}"),
            ("{'r':{'$patch':'replace','m':3}}", "r", "{'m':3}"),
            ("{'r':{'$retainKeys':['l']}}", "r", "{'l':2}"),
        ] {
            assert_eq!(merge(&base, &json(patch)).unwrap()[field], json(expected), "{patch}");
        }
    }

    #[test]
    fn the_patch_between_two_values_leads_from_one_to_the_other() {
        let values = [
            "{}",
            "{'env':[{'name':'a','value':'1'},{'name':'b'}],'args':['x'],'r':{'k':1}}",
            "{'env':[{'name':'a','value':'2'},{'name':'b'},{'name':'c'}],'r':{'l':1}}",
            "{'env':[{'name':'b'},{'name':'a'}],'args':['y']}",
            "{'env':[{'name':'b'}]}",
        ]
        .map(json);
        for base in &values {
            for wanted in &values {
                assert_eq!(merge(base, &between(base, wanted)).unwrap(), *wanted);
            }
        }
        assert_eq!(between(&values[3], &values[4]), json("{'env':[{'name':'a','$patch':'delete'}],'args':null}"));
    }

    #[test]
    fn a_bad_patch_is_refused_with_its_place() {
        for (patch, path) in [("{'env':[{'value':'1'}]}", "env[0]"), ("{'r':{'$patch':'x'}}", "r.$patch"), ("[]", "")] {
            assert_eq!(merge(&Value::Null, &json(patch)).unwrap_err().path.to_string(), path);
        }
    }
}
