//! Where two values differ, for reports and for deciding how a change rolls out.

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

fn is_named_list(value: &Value) -> bool {
    let items = value.items();
    let is_unique =
        |(i, item): (usize, &Value)| !item.name().is_empty() && items[..i].iter().all(|o| o.name() != item.name());
    value.is_null() || (value.is_list() && items.iter().enumerate().all(is_unique))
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
        let (before, after) = (old.lookup(), new.lookup());
        new.entries()
            .iter()
            .for_each(|(key, value)| compare(before.get(key).unwrap_or(&Value::Null), value, at.key(key), found));
        for (key, value) in old.entries().iter().filter(|(key, _)| after.get(key).is_none()) {
            compare(value, &Value::Null, at.key(key), found);
        }
    } else if is_named_list(old) && is_named_list(new) {
        let shared = |of: &Value, other: &Value| -> Vec<String> {
            of.items().iter().filter_map(|item| Some(other.named(item.name())?.name().to_owned())).collect()
        };
        if shared(old, new) != shared(new, old) {
            found.push(Difference { path: at.into(), effect: Effect::Changed });
        }
        for item in new.items() {
            compare(old.named(item.name()).unwrap_or(&Value::Null), item, at.named(item.name()), found);
        }
        for item in old.items().iter().filter(|item| new.named(item.name()).is_none()) {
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
