//! Works out the operations that lead from an injected object back to the original.

use super::undo::{self, Address, Op};
use crate::kube::pod;
use crate::value::{Text, Value, object};

/// Mappings that only hold other things. Any other mapping that injection adds is one entry, removed whole, since a
/// cluster's defaults would keep it from ever being empty again.
const PARENTS: [&str; 7] = [
    "metadata",
    "labels",
    "annotations",
    "affinity",
    "nodeAffinity",
    "requiredDuringSchedulingIgnoredDuringExecution",
    "lifecycle",
];

pub fn undoing(before: &Value, after: &Value) -> Vec<Op> {
    in_map(before, after)
}

/// Keys go in byte order, so that the record does not depend on the order they are written in.
fn in_map(before: &Value, after: &Value) -> Vec<Op> {
    let (mut ops, after) = raise_containers(before, after);
    let (old_entries, new_entries) = (before.lookup(), after.lookup());
    let mut changed: Vec<_> = after.entries().iter().filter(|(key, new)| old_entries.get(key) != Some(new)).collect();
    changed.sort_by_key(|(key, _)| key);
    let mut added = Vec::new();
    for (key, new) in changed {
        let (at, old) = (Address::Name(key.clone()), old_entries.get(key));
        match old {
            None | Some(Value::Null) if new.is_list() || (new.is_map() && PARENTS.contains(&key.as_str())) => {
                let empty = if new.is_list() {
                    Vec::new().into()
                } else {
                    object! {}
                };
                ops.push(match inside(&empty, new, key) {
                    Some(inner) => Op::Created { key: key.clone(), was_null: old.is_some(), inner },
                    None => Op::Replaced { at, old: Value::Null, new: new.clone() },
                });
            }
            None => added.push(at),
            Some(old) => ops.push(change(at, old, new, inside(old, new, key))),
        }
    }
    ops.extend((!added.is_empty()).then_some(Op::Added(added)));
    let mut previous = None;
    for (key, old) in before.entries() {
        if new_entries.get(key).is_none() {
            ops.push(Op::Removed { at: Address::Name(key.clone()), old: old.clone(), after: previous });
        }
        previous = Some(Address::Name(key.clone()));
    }
    ops
}

fn change(at: Address, old: &Value, new: &Value, inner: Option<Vec<Op>>) -> Op {
    match inner {
        Some(inner) => Op::Entered(at, inner),
        None => Op::Replaced { at, old: old.clone(), new: new.clone() },
    }
}

/// Nothing if the value under `field` can only be restored whole.
fn inside(old: &Value, new: &Value, field: &str) -> Option<Vec<Op>> {
    match (old, new) {
        (Value::Map(_), Value::Map(_)) => Some(in_map(old, new)),
        (Value::List(a), Value::List(b)) if a.is_empty() || a.iter().chain(b.iter()).all(Value::is_map) => {
            let ops = in_list(a, b, field);
            // Repeated items cannot always be told apart by value.
            let mut undone = new.clone();
            undo::apply(&ops, &mut undone, field, "");
            (undone == *old).then_some(ops)
        }
        _ => None,
    }
}

/// What tells an item from the others in its list. Mounts go by path, as one volume may be mounted twice.
fn identity(item: &Value) -> Option<(&'static str, &str)> {
    ["mountPath", "name", "key"].into_iter().find_map(|field| Some((field, item[field].as_str()?)))
}

fn in_list(before: &[Value], after: &[Value], field: &str) -> Vec<Op> {
    let address = |item: &Value| {
        let is_unique = |list: &[Value]| list.iter().filter(|other| identity(other) == identity(item)).count() <= 1;
        match identity(item).filter(|_| is_unique(before) && is_unique(after)) {
            Some(("name", name)) => Address::Name(name.into()),
            Some((field, value)) => Address::Field(field.into(), value.into()),
            None => Address::Value(item.clone()),
        }
    };
    // For each item after, the item before that it continues: an equal one, or else one of the same identity.
    let mut sources: Vec<Option<usize>> = vec![None; after.len()];
    let mut is_continued = vec![false; before.len()];
    let tests: [fn(&Value, &Value) -> bool; 2] =
        [|a, b| a == b, |a, b| identity(a).is_some() && identity(a) == identity(b)];
    for continues in tests {
        for (new, source) in after.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
            *source = (0..before.len()).find(|&old| !is_continued[old] && continues(&before[old], new));
            source.inspect(|&old| is_continued[old] = true);
        }
    }

    let pairs = || after.iter().zip(&sources);
    let added: Vec<Address> = pairs().filter(|(_, source)| source.is_none()).map(|(new, _)| address(new)).collect();
    let mut ops = Vec::from_iter((!added.is_empty()).then_some(Op::Added(added)));
    for (new, old) in
        pairs().filter_map(|(new, source)| Some((new, &before[(*source)?]))).filter(|(new, old)| new != old)
    {
        ops.push(change(address(new), old, new, pod::CONTAINER_LISTS.contains(&field).then(|| in_map(old, new))));
    }
    for (position, old) in before.iter().enumerate().filter(|(position, _)| !is_continued[*position]) {
        ops.push(Op::Removed {
            at: address(old),
            old: old.clone(),
            after: position.checked_sub(1).map(|p| address(&before[p])),
        });
    }
    ops
}

/// Moves the containers that became native sidecars back, so that a user's later edits to them survive the undo.
fn raise_containers(before: &Value, after: &Value) -> (Vec<Op>, Value) {
    let mut previous: Option<Text> = None;
    let mut ops = Vec::new();
    for name in before["containers"].items().iter().map(Value::name) {
        let is_in = |spec: &Value, list: &str| spec[list].named(name).is_some();
        if is_in(after, "initContainers") && !is_in(after, "containers") && !is_in(before, "initContainers") {
            ops.push(Op::Lowered { name: name.into(), after: previous });
        }
        previous = Some(name.into());
    }
    let mut raised = after.clone();
    undo::apply(&ops, &mut raised, "", "");
    (ops, raised)
}
