//! The operations that undo an injection. They address entries by name or value, never by position, and do nothing
//! where a user has since changed what they refer to.

use crate::kube::defaults;
use crate::value::{Text, Value};

/// An entry of a mapping or an item of a list.
#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    /// A mapping's key, or the `name` of a list item.
    Name(Text),
    /// The list item whose field has this string.
    Field(Text, Text),
    /// The last list item with this value.
    Value(Value),
}

/// Each is named for what the injection did.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// Changed something inside.
    Entered(Address, Vec<Op>),
    /// Created a parent, where there was nothing or a null. It goes again only if it is then empty.
    Created {
        key: Text,
        was_null: bool,
        inner: Vec<Op>,
    },
    Added(Vec<Address>),
    Replaced {
        at: Address,
        old: Value,
        new: Value,
    },
    Removed {
        at: Address,
        old: Value,
        after: Option<Address>,
    },
    /// Moved a container to `initContainers`, from after the one named.
    Lowered {
        name: Text,
        after: Option<Text>,
    },
}

/// `value` is found under `field` inside `parent`, which tells which defaults a cluster may have added to it.
pub fn apply(ops: &[Op], value: &mut Value, field: &str, parent: &str) {
    for op in ops {
        let place = Place { field, parent };
        match op {
            Op::Entered(at, inner) => {
                if let Some((child, field, parent)) = place.child(value, at) {
                    apply(inner, child, field, parent);
                }
            }
            Op::Created { key, was_null, inner } => {
                let Some(child) = value.get_mut(key) else { continue };
                apply(inner, child, key, field);
                match (child.has_children(), was_null) {
                    (true, _) => {}
                    (false, true) => *child = Value::Null,
                    (false, false) => _ = value.remove(key),
                }
            }
            Op::Added(addresses) => addresses.iter().for_each(|at| _ = place.take(value, at)),
            Op::Replaced { at, old, new } => {
                if let Some((child, ..)) =
                    place.child(value, at).filter(|(now, f, p)| defaults::are_alike(now, new, f, p))
                {
                    *child = old.clone();
                }
            }
            Op::Removed { at, old, after } => {
                if matches!(at, Address::Value(_)) || place.find(value, at).is_none() {
                    place.insert(value, at, old.clone(), after.as_ref());
                }
            }
            Op::Lowered { name, after } => {
                let at = Address::Name(name.clone());
                if let Some(container) = value.get_mut("initContainers").and_then(|list| place.take(list, &at)) {
                    place.insert(value.at("containers"), &at, container, after.clone().map(Address::Name).as_ref());
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    field: &'a str,
    parent: &'a str,
}

impl<'a> Place<'a> {
    fn find(self, value: &Value, at: &Address) -> Option<usize> {
        let last = |is_it: &dyn Fn(&Value) -> bool| value.items().iter().rposition(is_it);
        match at {
            Address::Name(key) if value.is_map() => value.entries().iter().position(|(name, _)| name == key),
            Address::Name(name) => last(&|item| item.name() == name),
            Address::Field(field, wanted) => last(&|item| item[field].str() == wanted),
            Address::Value(wanted) => last(&|item| item == wanted)
                .or_else(|| last(&|item| defaults::are_alike(item, wanted, self.field, self.parent))),
        }
    }

    /// With the field and parent that it is found under.
    fn child<'v>(self, value: &'v mut Value, at: &'a Address) -> Option<(&'v mut Value, &'a str, &'a str)> {
        let position = self.find(value, at)?;
        Some(match at {
            Address::Name(key) if value.is_map() => (&mut value.entries_mut()[position].1, key, self.field),
            _ => (&mut value.items_mut()[position], self.field, self.parent),
        })
    }

    fn take(self, value: &mut Value, at: &Address) -> Option<Value> {
        let position = self.find(value, at)?;
        Some(if value.is_map() { value.entries_mut().remove(position).1 } else { value.items_mut().remove(position) })
    }

    fn insert(self, value: &mut Value, at: &Address, new: Value, after: Option<&Address>) {
        let end = value.items().len() + value.entries().len();
        let position = after.map_or(0, |after| self.find(value, after).map_or(end, |found| found + 1));
        match (&*value, at) {
            (Value::Map(_), Address::Name(key)) => value.entries_mut().insert(position, (key.clone(), new)),
            (Value::List(_) | Value::Null, _) => value.items_mut().insert(position, new),
            _ => {}
        }
    }
}
