//! JSON-shaped data with ordered keys and cheap clones.
//!
//! Collections are shared until written to, so keeping the value from before an injection costs nothing, and
//! comparing it with the value after skips whatever was not touched. [`Shared`] is such a `Vec`, in one allocation. To
//! change its elements in place, call `make_mut`.

mod decode;
mod diff;
pub mod json;
mod keys;
mod path;
mod serde;

use std::borrow::Cow;
use std::collections::HashMap;

use tiny_sort::stable;

pub use compact_str::CompactString as Text;
pub use decode::DecodeError;
pub use diff::{Difference, Effect, differences};
pub use ecow::EcoVec as Shared;
pub use keys::{Lookup, has_repeated_key};
pub use path::{At, Path, Step};

pub type Entry = (Text, Value);

/// The tag has a word of its own. Left to the compiler, it shares the last byte of a `Text`, and then every move of a
/// value is made of overlapping pieces, which stall the CPU.
#[derive(Clone, Debug, Default)]
#[repr(u64)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    /// Finite, and not a whole number that fits `Int`.
    Float(f64),
    Str(Text),
    List(Shared<Value>),
    /// Keys are unique.
    Map(Shared<Entry>),
}

static NULL: Value = Value::Null;

/// Builds a map from `key => value` pairs.
macro_rules! object {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::value::Value::Map($crate::value::Shared::from([$(($key.into(), $value.into())),*]))
    };
}
pub(crate) use object;

impl Value {
    /// A finite float. Whole ones become integers, as they do on their way through kubectl.
    pub fn number(number: f64) -> Value {
        number.to_string().parse().map_or(Value::Float(number), Value::Int)
    }

    /// A map in which a repeated key keeps its first place and its last value.
    pub fn from_entries(entries: Shared<Entry>) -> Value {
        if !has_repeated_key(&entries) {
            return Value::Map(entries);
        }
        let mut places = HashMap::new();
        let mut unique: Vec<Entry> = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let place = *places.entry(key.clone()).or_insert(unique.len());
            match unique.get_mut(place) {
                Some(earlier) => earlier.1 = value,
                None => unique.push((key, value)),
            }
        }
        Value::Map(unique.into())
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    #[inline]
    pub fn is_map(&self) -> bool {
        matches!(self, Value::Map(_))
    }

    #[inline]
    pub fn is_list(&self) -> bool {
        matches!(self, Value::List(_))
    }

    /// Whether this is a list or map with something in it.
    #[inline]
    pub fn has_children(&self) -> bool {
        !self.items().is_empty() || !self.entries().is_empty()
    }

    /// Whether this is what Go calls a zero value: null, false, 0, `""`, `[]` or `{}`.
    pub fn is_zero(&self) -> bool {
        match self {
            Value::Bool(flag) => !flag,
            Value::Int(number) => *number == 0,
            Value::Float(_) => false,
            Value::Str(text) => text.is_empty(),
            _ => !self.has_children(),
        }
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The string, or `""` for anything else.
    #[inline]
    pub fn str(&self) -> &str {
        self.as_str().unwrap_or("")
    }

    /// The string, or `default` if there is none or it is empty.
    pub fn str_or<'a>(&'a self, default: &'a str) -> &'a str {
        self.as_str().filter(|text| !text.is_empty()).unwrap_or(default)
    }

    /// A string, or a number or boolean as it is written.
    pub fn scalar_text(&self) -> Option<Cow<'_, str>> {
        match self {
            Value::Str(text) => Some(Cow::Borrowed(text)),
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => Some(Cow::Owned(self.to_string())),
            Value::Null | Value::List(_) | Value::Map(_) => None,
        }
    }

    #[inline]
    pub fn int(&self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(*number),
            _ => None,
        }
    }

    /// The items of a list; nothing for anything else.
    #[inline]
    pub fn items(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// The entries of a map; nothing for anything else.
    #[inline]
    pub fn entries(&self) -> &[Entry] {
        match self {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Not inlined: a copy of this loop for each of a thousand lookups is slow to compile, and crowds the CPU's cache.
    #[inline(never)]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries().iter().find(|(name, _)| keys::are_same(name, key)).map(|(_, value)| value)
    }

    /// Where `key` is among the entries.
    pub fn position(&self, key: &str) -> Option<usize> {
        keys::position(self.entries(), key)
    }

    /// Whether `key` is present and not null.
    #[inline]
    pub fn has(&self, key: &str) -> bool {
        !self[key].is_null()
    }

    #[inline]
    pub fn name(&self) -> &str {
        self["name"].str()
    }

    /// The first list item with this `name`.
    pub fn named(&self, name: &str) -> Option<&Value> {
        self.items().iter().find(|item| item.name() == name)
    }

    #[inline]
    pub fn lookup(&self) -> Lookup<'_> {
        Lookup::new(self.entries())
    }

    /// The entries for writing. Anything but a map becomes an empty one first.
    pub fn entries_mut(&mut self) -> &mut Shared<Entry> {
        match self {
            Value::Map(entries) => entries,
            other => {
                *other = object! {};
                other.entries_mut()
            }
        }
    }

    /// The items for writing. Anything but a list becomes an empty one first.
    pub fn items_mut(&mut self) -> &mut Shared<Value> {
        match self {
            Value::List(items) => items,
            other => {
                *other = Vec::new().into();
                other.items_mut()
            }
        }
    }

    /// The value under `key` for writing, added as null if it is missing.
    pub fn at(&mut self, key: &str) -> &mut Value {
        let entries = self.entries_mut();
        let place = keys::position(entries, key).unwrap_or_else(|| {
            entries.push((key.into(), Value::Null));
            entries.len() - 1
        });
        &mut entries.make_mut()[place].1
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.get(key).is_some().then(|| self.at(key))
    }

    /// The items of the list under `key` for writing, without creating that list.
    pub fn each_mut(&mut self, key: &str) -> &mut [Value] {
        if self[key].items().is_empty() { &mut [] } else { self.at(key).items_mut().make_mut() }
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        *self.at(key) = value.into();
    }

    pub fn push(&mut self, item: Value) {
        self.items_mut().push(item);
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let place = self.position(key)?;
        Some(self.entries_mut().remove(place).1)
    }

    /// Equal, and with keys in the same order.
    pub fn is_identical(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Map(a), Value::Map(b)) if is_one_copy(a, b) => true,
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && a.1.is_identical(&b.1))
            }
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.is_identical(b))
            }
            _ => self == other,
        }
    }

    /// The same value with keys in byte order at every level.
    pub fn sorted(&self) -> Value {
        match self {
            Value::List(items) => items.iter().map(Value::sorted).collect(),
            Value::Map(entries) => {
                let mut entries: Vec<Entry> = entries.iter().map(|(k, v)| (k.clone(), v.sorted())).collect();
                stable::sort_by(&mut entries, |a, b| a.0.cmp(&b.0));
                Value::Map(entries.into())
            }
            scalar => scalar.clone(),
        }
    }

    /// The type, for messages.
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }
}

fn is_one_copy<T>(a: &Shared<T>, b: &Shared<T>) -> bool {
    std::ptr::eq(a.as_slice(), b.as_slice())
}

/// Key order does not count.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Str(a), Value::Str(b)) => keys::are_same(a, b),
            (Value::List(a), Value::List(b)) => is_one_copy(a, b) || a == b,
            (Value::Map(a), Value::Map(b)) => {
                if is_one_copy(a, b) {
                    return true;
                }
                if a.len() != b.len() {
                    return false;
                }
                // Keys mostly stand in the same order, which spares looking them up.
                let in_step = a.iter().zip(b.iter()).take_while(|(a, b)| keys::are_same(&a.0, &b.0)).count();
                if a[..in_step].iter().zip(b.iter()).any(|(a, b)| a.1 != b.1) {
                    return false;
                }
                in_step == a.len() || {
                    let other = other.lookup();
                    a[in_step..].iter().all(|(key, value)| other.get(key) == Some(value))
                }
            }
            _ => false,
        }
    }
}

/// A missing key, or a key of something that is no map, reads as null.
impl std::ops::Index<&str> for Value {
    type Output = Value;

    #[inline]
    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }
}

/// Compact JSON.
impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&json::to_string(self, json::Layout::Compact))
    }
}

impl From<&str> for Value {
    #[inline]
    fn from(text: &str) -> Value {
        Value::Str(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::Str(text.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Value {
        Value::Int(number)
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Value {
        Value::List(items.into())
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Value {
        Value::List(items.into_iter().collect())
    }
}

impl FromIterator<Entry> for Value {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Value {
        Value::from_entries(entries.into_iter().collect())
    }
}
