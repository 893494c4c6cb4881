//! JSON patches (RFC 6902), applied leniently.
//!
//! What a patch addresses may come from a remote base or a plugin, which podgraft does not see. So a missing parent is
//! created instead of being an error, and a patch that lands in another container still shows.

use serde::Deserialize;

use crate::value::Value;

#[derive(Deserialize)]
pub struct Operation {
    op: Verb,
    pub path: String,
    #[serde(default)]
    from: String,
    #[serde(default)]
    value: Value,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Add,
    Remove,
    Replace,
    Move,
    Copy,
    Test,
}

impl Operation {
    pub fn apply(&self, object: &mut Value) {
        let path = keys(&self.path);
        match self.op {
            Verb::Add => add(object, &path, self.value.clone()),
            Verb::Remove => remove(object, &path),
            Verb::Replace => *place(object, &path) = self.value.clone(),
            Verb::Move | Verb::Copy => {
                let from = keys(&self.from);
                let value = read(object, &from).cloned().unwrap_or_default();
                if self.op == Verb::Move {
                    remove(object, &from);
                }
                add(object, &path, value);
            }
            Verb::Test => {}
        }
    }

    /// Whether it is a test that fails, and with it the build.
    pub fn fails_on(&self, object: &Value) -> bool {
        self.op == Verb::Test && read(object, &keys(&self.path)).unwrap_or(&Value::Null) != &self.value
    }
}

fn keys(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
}

/// The position that a key means, if `value` is a list or could become one. kustomize counts `-1` from the end.
fn position(value: &Value, key: &str) -> Option<usize> {
    let length = value.items().len();
    match key.strip_prefix('-') {
        _ if value.is_map() => None,
        Some("") => Some(length),
        Some(back) => Some(length.saturating_sub(back.parse().ok()?)),
        None => key.parse().ok(),
    }
}

fn read<'a>(object: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter()
        .try_fold(object, |value, key| position(value, key).map_or(value.get(key), |index| value.items().get(index)))
}

/// A position past the end of a list stands for one more item.
fn place<'a>(mut value: &'a mut Value, path: &[String]) -> &'a mut Value {
    for key in path.iter().take(crate::limits::NESTING) {
        value = match position(value, key) {
            Some(index) => {
                let items = value.items_mut();
                if index >= items.len() {
                    items.push(Value::Null);
                }
                let index = index.min(items.len() - 1);
                &mut items[index]
            }
            None => value.at(key),
        };
    }
    value
}

fn add(object: &mut Value, path: &[String], new: Value) {
    let Some((key, parents)) = path.split_last() else { return *object = new };
    let parent = place(object, parents);
    match position(parent, key) {
        Some(index) => {
            let items = parent.items_mut();
            items.insert(index.min(items.len()), new);
        }
        None => parent.set(key, new),
    }
}

fn remove(object: &mut Value, path: &[String]) {
    let Some((key, parents)) = path.split_last().filter(|_| read(object, path).is_some()) else { return };
    let parent = place(object, parents);
    match position(parent, key) {
        Some(index) => _ = parent.items_mut().remove(index),
        None => _ = parent.remove(key),
    }
}
