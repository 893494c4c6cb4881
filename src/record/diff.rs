//! Works out the operations that lead from an injected object back to the original.

use std::collections::BTreeMap;

use super::digest::{Digest, is_container_list};
use super::join::Join;
use super::op::{Address, Op};
use super::undo;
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

/// `joins` are those that were made in any container.
pub fn undoing(before: &Value, after: &Value, joins: &[&Join]) -> Vec<Op> {
    in_map(before, after, joins)
}

/// Keys go in byte order, so that the record does not depend on the order they are written in.
fn in_map(before: &Value, after: &Value, joins: &[&Join]) -> Vec<Op> {
    let (mut ops, after) = raise_containers(before, after);
    let old_entries = before.lookup();
    let mut changed = Vec::new();
    let mut kept = 0;
    for (key, new) in after.entries() {
        let old = old_entries.get(key);
        kept += usize::from(old.is_some());
        if old != Some(new) {
            changed.push((key, old, new));
        }
    }
    changed.sort_by_key(|(key, ..)| *key);
    let mut added = Vec::new();
    for (key, old, new) in changed {
        let at = Address::Name(key.clone());
        match old {
            None | Some(Value::Null) if new.is_list() || (new.is_map() && PARENTS.contains(&key.as_str())) => {
                let empty = if new.is_list() {
                    Vec::new().into()
                } else {
                    object! {}
                };
                ops.push(match inside(&empty, new, key, joins) {
                    Some(inner) => Op::Created { key: key.clone(), was_null: old.is_some(), inner },
                    None => Op::Replaced { at, old: Value::Null, new: new.clone() },
                });
            }
            None => added.push(addition(at, new, key)),
            Some(old) => ops.push(change(at, old, new, "", inside(old, new, key, joins))),
        }
    }
    ops.extend((!added.is_empty()).then_some(Op::Added(added)));
    if kept == before.entries().len() {
        return ops;
    }
    let new_entries = after.lookup();
    let mut previous = None;
    for (key, old) in before.entries() {
        if new_entries.get(key).is_none() {
            ops.push(Op::Removed { at: Address::Name(key.clone()), old: old.clone(), after: previous });
        }
        previous = Some(Address::Name(key.clone()));
    }
    ops
}

fn addition(at: Address, new: &Value, field: &str) -> (Address, Option<Digest>) {
    let digest = at.takes_digest().then(|| Digest::of(new, field));
    (at, digest)
}

/// `list` is the field whose list holds the value, if one does.
fn change(at: Address, old: &Value, new: &Value, list: &str, inner: Option<Vec<Op>>) -> Op {
    match inner {
        Some(inner) => Op::Entered { at, digest: is_container_list(list).then(|| Digest::of_repository(new)), inner },
        None => Op::Replaced { at, old: old.clone(), new: new.clone() },
    }
}

/// `None` if the value under `field` can only be restored whole.
fn inside(old: &Value, new: &Value, field: &str, joins: &[&Join]) -> Option<Vec<Op>> {
    match (old, new) {
        (Value::Map(_), Value::Map(_)) => (!is_container_list(field)).then(|| in_map(old, new, joins)),
        (Value::List(a), Value::List(b)) if a.is_empty() || a.iter().chain(b.iter()).all(Value::is_map) => {
            let (mut ops, parted) = part_variables(old, new, if field == "env" { joins } else { &[] });
            ops.extend(in_list(a, parted.items(), field, joins));
            // Repeated items cannot always be told apart by value.
            let mut undone = new.clone();
            undo::apply(&ops, &mut undone, field);
            (undone == *old).then_some(ops)
        }
        _ => None,
    }
}

/// A field, and its value.
type Identity<'a> = (&'static str, &'a str);

/// What tells an item from the others in its list. Mounts go by path, as one volume may be mounted twice.
fn identity(item: &Value) -> Option<Identity<'_>> {
    ["mountPath", "name", "key"].into_iter().find_map(|field| Some((field, item[field].as_str()?)))
}

fn positions_by_identity(items: &[Value]) -> BTreeMap<Option<Identity<'_>>, Vec<usize>> {
    let mut positions: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (position, item) in items.iter().enumerate() {
        positions.entry(identity(item)).or_default().push(position);
    }
    positions
}

fn in_list(before: &[Value], after: &[Value], field: &str, joins: &[&Join]) -> Vec<Op> {
    let old_identities = positions_by_identity(before);
    let new_identities = positions_by_identity(after);
    let address = |item: &Value| {
        let is_unique = |id: &Identity| {
            [&old_identities, &new_identities]
                .iter()
                .all(|all| all.get(&Some(*id)).is_none_or(|found| found.len() == 1))
        };
        match identity(item).filter(is_unique) {
            Some(("name", name)) => Address::Name(name.into()),
            Some((field, value)) => Address::Field(field.into(), value.into()),
            None => Address::Value(item.clone()),
        }
    };
    // For each item after, the item before that it continues: an equal one, or else one of the same identity.
    let mut sources: Vec<Option<usize>> = vec![None; after.len()];
    let mut is_continued = vec![false; before.len()];
    for must_be_equal in [true, false] {
        for (new, source) in after.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
            let continues = |old: usize| if must_be_equal { before[old] == *new } else { identity(new).is_some() };
            let namesakes = old_identities.get(&identity(new)).into_iter().flatten();
            *source = namesakes.copied().find(|old| !is_continued[*old] && continues(*old));
            if let Some(old) = source {
                is_continued[*old] = true;
            }
        }
    }

    let pairs = || after.iter().zip(&sources);
    let added: Vec<_> =
        pairs().filter(|(_, source)| source.is_none()).map(|(new, _)| addition(address(new), new, field)).collect();
    let mut ops = Vec::from_iter((!added.is_empty()).then_some(Op::Added(added)));
    for (new, old) in
        pairs().filter_map(|(new, source)| Some((new, &before[(*source)?]))).filter(|(new, old)| new != old)
    {
        ops.push(change(address(new), old, new, field, is_container_list(field).then(|| in_map(old, new, joins))));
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
    undo::apply(&ops, &mut raised, "");
    (ops, raised)
}

/// Undoes the joins that were made in this `env`, which are those that lead back to what it had.
fn part_variables(before: &Value, after: &Value, joins: &[&Join]) -> (Vec<Op>, Value) {
    let mut ops = Vec::new();
    let mut env = after.clone();
    for &join in joins {
        let entry = |env: &Value| env.items().iter().rfind(|entry| entry.name() == join.variable).cloned();
        let mut parted = env.clone();
        if entry(&env) != entry(before) && join.undo(&mut parted) && entry(&parted) == entry(before) {
            ops.push(Op::Joined(join.clone()));
            env = parted;
        }
    }
    (ops, env)
}
