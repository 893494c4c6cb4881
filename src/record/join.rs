//! A variable that holds the app's own text and text from policies. Undoing takes out only the policies' parts, so the
//! user may go on editing their own.

use crate::value::{Shared, Text, Value, object};

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub variable: Text,
    pub own: OwnPart,
    /// In the order in which they were added.
    pub parts: Vec<Part>,
}

/// Where the app had its own value of the variable.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnPart {
    Nothing,
    Text,
    EnvFrom,
    /// In an entry with `valueFrom`, which now has this name.
    Renamed(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub text: Text,
    pub separator: Text,
    pub goes_first: bool,
}

impl Join {
    /// Gives the position of the joined entry.
    pub fn apply(&self, env: &mut Shared<Value>) -> usize {
        let new = object! { "name" => self.variable.as_str(), "value" => self.stand_in() };
        let position = match (self.position(env), &self.own) {
            (Some(position), OwnPart::Renamed(name)) => {
                env.make_mut()[position].set("name", name.as_str());
                env.insert(position + 1, new);
                position + 1
            }
            (Some(position), _) => position,
            (None, _) => {
                env.push(new);
                env.len() - 1
            }
        };
        let own = env[position]["value"].scalar_text().unwrap_or_default().into_owned();
        env.make_mut()[position].set("value", self.parts.iter().fold(own, |text, part| part.added_to(&text)));
        position
    }

    /// Changes nothing, and gives `false`, if a policy's part is no longer there.
    pub fn undo(&self, env: &mut Value) -> bool {
        let Some(position) = self.position(env.items()) else { return false };
        let joined = env.items()[position]["value"].str().to_owned();
        let Some(rest) = self.parts.iter().rev().try_fold(joined, |text, part| part.taken_from(&text)) else {
            return false;
        };
        let env = env.items_mut();
        if self.own == OwnPart::Text || rest != self.stand_in() {
            env.make_mut()[position].set("value", rest);
            return true;
        }
        env.remove(position);
        if let OwnPart::Renamed(name) = &self.own
            && let Some(renamed) = env.make_mut().iter_mut().rfind(|variable| variable.name() == name)
        {
            renamed.set("name", self.variable.as_str());
        }
        true
    }

    /// Of several entries with one name, the last counts.
    fn position(&self, env: &[Value]) -> Option<usize> {
        env.iter().rposition(|variable| variable.name() == self.variable)
    }

    /// What stands for the app's value in a new entry.
    fn stand_in(&self) -> String {
        match &self.own {
            OwnPart::Nothing | OwnPart::Text => String::new(),
            OwnPart::EnvFrom => format!("$({})", self.variable),
            OwnPart::Renamed(name) => format!("$({name})"),
        }
    }
}

impl Part {
    fn added_to(&self, own: &str) -> String {
        let separator = if own.is_empty() { "" } else { &self.separator };
        if self.goes_first { [&self.text, separator, own].concat() } else { [own, separator, &self.text].concat() }
    }

    /// The user may have written more on its far side.
    fn taken_from(&self, joined: &str) -> Option<String> {
        let (text, separator) = (self.text.as_str(), self.separator.as_str());
        if joined == text {
            return Some(String::new());
        }
        let at_its_end = if self.goes_first {
            joined.strip_prefix(text).and_then(|rest| rest.strip_prefix(separator))
        } else {
            joined.strip_suffix(text).and_then(|rest| rest.strip_suffix(separator))
        };
        if let Some(rest) = at_its_end {
            return Some(rest.into());
        }
        let padded = [separator, joined, separator].concat();
        let (before, after) = padded.rsplit_once(&[separator, text, separator].concat())?;
        let rest = [before, separator, after].concat();
        Some(rest.strip_prefix(separator)?.strip_suffix(separator)?.into())
    }
}
