//! Places inside a value.

use std::fmt;

use super::{NULL, Text, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(Text),
    Index(usize),
    /// The list item with this `name`, for lists whose positions injection shifts.
    Named(Text),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// From keys joined by dots. The empty string is the root.
    pub fn dotted(keys: &str) -> Path {
        Path(keys.split('.').filter(|key| !key.is_empty()).map(|key| Step::Key(key.into())).collect())
    }

    pub fn key(self, key: &str) -> Path {
        self.then(Step::Key(key.into()))
    }

    pub fn index(self, index: usize) -> Path {
        self.then(Step::Index(index))
    }

    pub fn named(self, name: &str) -> Path {
        self.then(Step::Named(name.into()))
    }

    fn then(mut self, step: Step) -> Path {
        self.0.push(step);
        self
    }

    pub fn join(&self, rest: &Path) -> Path {
        Path([self.0.as_slice(), &rest.0].concat())
    }

    /// Its first `length` steps.
    pub fn prefix(&self, length: usize) -> Path {
        Path(self.0.iter().take(length).cloned().collect())
    }

    /// The innermost key on the path. Empty if it has none.
    pub fn last_key(&self) -> &str {
        let key = self.0.iter().rev().find_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
        key.map_or("", |key| key.as_str())
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// What is here in `root`, or null.
    pub fn read<'a>(&self, root: &'a Value) -> &'a Value {
        self.0.iter().fold(root, |value, step| match step {
            Step::Key(key) => &value[key],
            Step::Index(index) => value.items().get(*index).unwrap_or(&NULL),
            Step::Named(name) => value.named(name).unwrap_or(&NULL),
        })
    }

    /// Replaces what is here in `root`. Missing keys are created, missing list items are not.
    pub fn write(&self, root: &mut Value, new: Value) {
        let place = self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => Some(value.at(key)),
            Step::Index(index) => value.items_mut().make_mut().get_mut(*index),
            Step::Named(name) => value.items_mut().make_mut().iter_mut().find(|item| item.name() == name),
        });
        if let Some(place) = place {
            *place = new;
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if key.is_empty() || key.contains(['.', '/', ' ']) => write!(f, "[{key:?}]")?,
                Step::Key(key) if position == 0 => write!(f, "{key}")?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Named(name) => write!(f, "[name={name}]")?,
            }
        }
        Ok(())
    }
}

/// A path kept on the stack during a walk, which costs nothing until there is something to report.
#[derive(Clone, Copy)]
pub enum At<'a> {
    Root,
    Key(&'a At<'a>, &'a str),
    Index(&'a At<'a>, usize),
    Named(&'a At<'a>, &'a str),
}

impl At<'_> {
    pub fn key<'a>(&'a self, key: &'a str) -> At<'a> {
        At::Key(self, key)
    }

    pub fn index(&self, index: usize) -> At<'_> {
        At::Index(self, index)
    }

    pub fn named<'a>(&'a self, name: &'a str) -> At<'a> {
        At::Named(self, name)
    }
}

impl From<At<'_>> for Path {
    fn from(at: At<'_>) -> Path {
        match at {
            At::Root => Path::default(),
            At::Key(parent, key) => Path::from(*parent).key(key),
            At::Index(parent, index) => Path::from(*parent).index(index),
            At::Named(parent, name) => Path::from(*parent).named(name),
        }
    }
}

impl From<&str> for Path {
    fn from(keys: &str) -> Path {
        Path::dotted(keys)
    }
}
