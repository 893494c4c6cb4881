//! Undoes an injection, takes nothing that is the user's, and notes where the user has edited what was injected.

use std::collections::HashMap;

use super::digest::{self, Digest, is_container_list};
use super::op::{Address, Op};
use crate::kube::defaults;
use crate::value::{At, Path, Value};

/// Up to this many, searching a list for each is quicker than indexing it.
const FEW_ADDITIONS: usize = 16;

type Addition = (Address, Option<Digest>);

/// Something that is no longer as the injection left it.
#[derive(Clone, Debug)]
pub struct Edit {
    pub path: Path,
    pub kind: EditKind,
}

#[derive(Clone, Debug)]
pub enum EditKind {
    /// An injected entry now holds this. Undoing took it all the same.
    Changed { now: Value, digest: Digest },
    /// An injected container stands elsewhere in its list.
    Moved,
    /// An injected entry is gone.
    Deleted(Address),
    /// A value that the injection replaced has been replaced again. Undoing left it.
    Overwritten(Address),
    /// Several entries could be the injected one. Undoing left them all.
    Ambiguous,
    /// The container that was injected into is gone, and another holds such entries. Undoing left them.
    Renamed,
}

/// Gives the edits that it met.
pub fn apply(ops: &[Op], value: &mut Value, field: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    Place { field, parent: "", at: At::Root }.undo(ops, value, &mut edits);
    edits
}

/// A mapping or list that is found under `field` inside `parent`, which tells the defaults that a cluster adds to it.
#[derive(Clone, Copy)]
struct Place<'a> {
    field: &'a str,
    parent: &'a str,
    at: At<'a>,
}

impl Place<'_> {
    fn undo(&self, ops: &[Op], value: &mut Value, edits: &mut Vec<Edit>) {
        for op in ops {
            match op {
                Op::Entered { at, digest, inner } => {
                    let position = self.find(value, at).or_else(|| self.renamed(ops, inner, *digest, value, edits));
                    if let Some(position) = position {
                        self.inside(value, at).undo(inner, child_mut(value, position), edits);
                    }
                }
                Op::Created { key, was_null, inner } => {
                    let place = Place { field: key, parent: self.field, at: self.at.key(key) };
                    let Some(child) = value.get_mut(key) else {
                        place.undo(inner, &mut Value::Null, edits);
                        continue;
                    };
                    place.undo(inner, child, edits);
                    if !child.has_children() {
                        if *was_null { *child = Value::Null } else { _ = value.remove(key) }
                    }
                }
                Op::Added(additions) => {
                    for (at, digest) in self.take_many_intact(value, additions) {
                        self.take_added(value, at, *digest, edits);
                    }
                }
                Op::Replaced { at, old, new } => match self.find_written(value, at, new) {
                    Some(position) => *child_mut(value, position) = old.clone(),
                    None if at.takes_digest() => edits.push(self.edit(value, at, EditKind::Overwritten(at.clone()))),
                    None => {}
                },
                Op::Removed { at, old, after } => self.put_back(value, at, old, after.as_ref()),
                Op::Joined(join) => {
                    if !join.undo(value) {
                        let at = Address::Name(join.variable.clone());
                        edits.push(self.edit(value, &at, EditKind::Overwritten(at.clone())));
                    }
                }
                Op::Lowered { name, after } => {
                    let at = Address::Name(name.clone());
                    if let Some(position) = self.find(&value["initContainers"], &at) {
                        let container = take(value.at("initContainers"), position);
                        self.insert(value.at("containers"), &at, container, after.clone().map(Address::Name).as_ref());
                    }
                }
            }
        }
    }

    /// Takes in one pass the list items that are just as they were added, and gives the other additions. A search for
    /// each would take time in the square of their number.
    fn take_many_intact<'a>(&self, list: &mut Value, additions: &'a [Addition]) -> Vec<&'a Addition> {
        if additions.len() <= FEW_ADDITIONS || !list.is_list() {
            return additions.iter().collect();
        }
        let mut positions: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
        for (position, item) in list.items().iter().enumerate() {
            for (field, value) in item.entries() {
                positions.entry((field, value.str())).or_default().push(position);
            }
        }
        let mut is_taken = vec![false; list.items().len()];
        let mut others = Vec::new();
        for addition @ (at, written) in additions {
            let candidates = match at {
                Address::Name(name) => positions.get(&("name", name.as_str())),
                Address::Field(field, wanted) => positions.get(&(field.as_str(), wanted.as_str())),
                Address::Value(_) => None,
            };
            match candidates.map(Vec::as_slice) {
                Some(&[only]) if *written == Some(Digest::of(&list.items()[only], self.field)) => is_taken[only] = true,
                _ => others.push(addition),
            }
        }
        let mut is_taken = is_taken.into_iter();
        list.items_mut().retain(|_| is_taken.next() == Some(false));
        others
    }

    fn take_added(&self, value: &mut Value, at: &Address, written: Option<Digest>, edits: &mut Vec<Edit>) {
        let candidates = self.candidates(value, at);
        let digest = |position: usize| Digest::of(child(value, position), self.inside(value, at).field);
        let intact = candidates.iter().copied().rfind(|position| written.is_some_and(|it| it == digest(*position)));
        // Tolerations may share a key, so one with other content is another toleration rather than an edit.
        let is_unique = !matches!(at, Address::Field(field, _) if field == "key");
        let position = match (candidates.as_slice(), written) {
            _ if intact.is_some() => intact,
            ([], None) => None,
            ([.., last], _) if matches!(at, Address::Value(_)) => Some(*last),
            ([only], None) => Some(*only),
            ([_, _, ..], _) if is_unique || written.is_none() => {
                edits.push(self.edit(value, at, EditKind::Ambiguous));
                None
            }
            (_, _) => {
                let renamed =
                    || (0..value.items().len()).rfind(|p| is_container_list(self.field) && written == Some(digest(*p)));
                let edited = candidates.first().copied().filter(|_| is_unique).or_else(renamed);
                let kind = match edited {
                    // A renamed container has its old digest, which must not count as the policy agreeing with it.
                    Some(position) => EditKind::Changed {
                        now: child(value, position).clone(),
                        digest: if candidates.is_empty() { Digest(u32::MAX) } else { digest(position) },
                    },
                    None => EditKind::Deleted(at.clone()),
                };
                edits.push(self.edit(value, at, kind));
                edited
            }
        };
        if let Some(position) = position {
            take(value, position);
        }
    }

    /// The container that was injected into, if it has another name now.
    fn renamed(
        &self,
        siblings: &[Op],
        inner: &[Op],
        digest: Option<Digest>,
        list: &Value,
        edits: &mut Vec<Edit>,
    ) -> Option<usize> {
        let is_recorded =
            |name: &str| siblings.iter().any(|op| matches!(op, Op::Entered { at, .. } if at.name() == name));
        let mut suspects = Vec::new();
        for (position, container) in list.items().iter().enumerate().filter(|_| is_container_list(self.field)) {
            if !is_recorded(container.name()) && self.holds_any(inner, container) {
                if digest == Some(Digest::of_repository(container)) {
                    return Some(position);
                }
                suspects.push(Edit { path: self.at.named(container.name()).into(), kind: EditKind::Renamed });
            }
        }
        edits.extend(suspects);
        None
    }

    /// Whether the value has anything that these operations wrote.
    fn holds_any(&self, ops: &[Op], value: &Value) -> bool {
        ops.iter().any(|op| match op {
            Op::Entered { at, inner, .. } => self
                .find(value, at)
                .is_some_and(|position| self.inside(value, at).holds_any(inner, child(value, position))),
            Op::Created { key, inner, .. } => {
                Place { field: key, parent: self.field, at: self.at }.holds_any(inner, &value[key])
            }
            Op::Added(additions) => additions.iter().any(|(at, _)| self.find(value, at).is_some()),
            Op::Replaced { at, new, .. } => self.find_written(value, at, new).is_some(),
            Op::Joined(join) => join.undo(&mut value.clone()),
            Op::Removed { .. } | Op::Lowered { .. } => false,
        })
    }

    /// What the user has put in its place since stays. What a cluster has filled in does not.
    fn put_back(&self, value: &mut Value, at: &Address, old: &Value, after: Option<&Address>) {
        let is_taken = match at {
            Address::Value(_) => false,
            Address::Field(field, _) if field == "key" => value.items().contains(old),
            Address::Name(key) if value.get(key).is_some() && digest::is_filler(value, key) => {
                return value.set(key, old.clone());
            }
            Address::Name(_) | Address::Field(..) => self.find(value, at).is_some(),
        };
        if !is_taken {
            self.insert(value, at, old.clone(), after);
        }
    }

    fn candidates(&self, value: &Value, at: &Address) -> Vec<usize> {
        let items = value.items();
        let all = |is_it: &dyn Fn(&Value) -> bool| {
            Vec::from_iter((0..items.len()).filter(|position| is_it(&items[*position])))
        };
        match at {
            Address::Name(key) if value.is_map() => Vec::from_iter(value.position(key)),
            Address::Name(name) => all(&|item| item.name() == name),
            Address::Field(field, wanted) => all(&|item| item[field].str() == wanted),
            Address::Value(wanted) if items.contains(wanted) => all(&|item| item == wanted),
            Address::Value(wanted) => all(&|item| defaults::are_alike(item, wanted, self.field, self.parent)),
        }
    }

    fn find(&self, value: &Value, at: &Address) -> Option<usize> {
        match at {
            Address::Name(key) if value.is_map() => value.position(key),
            _ => self.candidates(value, at).pop(),
        }
    }

    /// The entry that still holds what the injection wrote.
    fn find_written(&self, value: &Value, at: &Address, written: &Value) -> Option<usize> {
        let Place { field, parent, .. } = self.inside(value, at);
        self.candidates(value, at)
            .into_iter()
            .rfind(|position| defaults::are_alike(child(value, *position), written, field, parent))
    }

    fn inside<'a>(&'a self, value: &Value, at: &'a Address) -> Place<'a> {
        match at {
            Address::Name(key) if value.is_map() => Place { field: key, parent: self.field, at: self.at.key(key) },
            Address::Name(name) => Place { at: self.at.named(name), ..*self },
            Address::Field(..) | Address::Value(_) => *self,
        }
    }

    fn edit(&self, value: &Value, at: &Address, kind: EditKind) -> Edit {
        let path = match (at, self.find(value, at)) {
            (Address::Field(..) | Address::Value(_), Some(position)) => self.at.index(position).into(),
            _ => self.inside(value, at).at.into(),
        };
        Edit { path, kind }
    }

    fn insert(&self, value: &mut Value, at: &Address, new: Value, after: Option<&Address>) {
        let end = value.items().len() + value.entries().len();
        let position = after.map_or(0, |after| self.find(value, after).map_or(end, |found| found + 1));
        match (&*value, at) {
            (Value::Map(_), Address::Name(key)) => value.entries_mut().insert(position, (key.clone(), new)),
            (Value::List(_) | Value::Null, _) => value.items_mut().insert(position, new),
            _ => {}
        }
    }
}

fn child(value: &Value, position: usize) -> &Value {
    if value.is_map() { &value.entries()[position].1 } else { &value.items()[position] }
}

fn child_mut(value: &mut Value, position: usize) -> &mut Value {
    if value.is_map() {
        &mut value.entries_mut().make_mut()[position].1
    } else {
        &mut value.items_mut().make_mut()[position]
    }
}

fn take(value: &mut Value, position: usize) -> Value {
    if value.is_map() { value.entries_mut().remove(position).1 } else { value.items_mut().remove(position) }
}
