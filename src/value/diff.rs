//! Where two values differ, for reports and for deciding how a change rolls out.

use std::collections::HashMap;

use super::{At, Path, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: Path,
    pub effect: Effect,
}

/// Lists of uniquely named items are compared by name, and a change of their order is a change of the list.
pub fn differences(old: &Value, new: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(old, new, At::Root, &mut found);
    found
}

/// `None` unless it is null, or a list of uniquely named items.
fn by_name(value: &Value) -> Option<HashMap<&str, &Value>> {
    let items: HashMap<&str, &Value> = value.items().iter().map(|item| (item.name(), item)).collect();
    let is_named_list = value.is_list() && items.len() == value.items().len() && !items.contains_key("");
    (is_named_list || value.is_null()).then_some(items)
}

/// A mapping of no fixed fields, whose absence is the same as its being empty.
fn is_open_map(at: At, value: &Value) -> bool {
    value.is_map() || (value.is_null() && matches!(at, At::Key(_, "metadata" | "labels" | "annotations")))
}

fn compare(old: &Value, new: &Value, at: At, found: &mut Vec<Difference>) {
    if old == new {
        return;
    }
    if is_open_map(at, old) && is_open_map(at, new) {
        let before = old.lookup();
        let after = new.lookup();
        for (key, value) in new.entries() {
            compare(before.get(key).unwrap_or(&Value::Null), value, at.key(key), found);
        }
        for (key, value) in old.entries().iter().filter(|(key, _)| after.get(key).is_none()) {
            compare(value, &Value::Null, at.key(key), found);
        }
    } else if let (Some(before), Some(after)) = (by_name(old), by_name(new)) {
        let old_order = old.items().iter().map(Value::name).filter(|name| after.contains_key(name));
        if !old_order.eq(new.items().iter().map(Value::name).filter(|name| before.contains_key(name))) {
            found.push(Difference { path: at.into(), effect: Effect::Changed });
        }
        for item in new.items() {
            compare(before.get(item.name()).unwrap_or(&&Value::Null), item, at.named(item.name()), found);
        }
        for item in old.items().iter().filter(|item| !after.contains_key(item.name())) {
            found.push(Difference { path: at.named(item.name()).into(), effect: Effect::Removed });
        }
    } else {
        let effect = match (old, new) {
            (Value::Null, _) => Effect::Added,
            (_, Value::Null) => Effect::Removed,
            _ => Effect::Changed,
        };
        found.push(Difference { path: at.into(), effect });
    }
}
