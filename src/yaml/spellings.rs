//! How an author spelt the values whose spelling matters to someone. A value itself has no spelling.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::octals::Octals;
use super::tree::Quoting;
use crate::value::{Text, Value};

#[derive(Default)]
pub struct Spellings {
    pub(super) octals: Octals,
    /// The quoted strings with a variable in them. Without its quotes, `"${PORT}"` would be a number after envsubst.
    quoted: HashMap<Text, Quoting>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

impl Spellings {
    pub fn in_texts(texts: &[&str]) -> Spellings {
        Spellings { octals: Octals::in_texts(texts), ..Spellings::of_variables(texts) }
    }

    pub(super) fn of_variables(texts: &[&str]) -> Spellings {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[{A-Za-z_]"));
        static DOUBLE: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*""#));
        static SINGLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"'((?:[^']|'')*)'"));
        let mut quoted = HashMap::new();
        let lines =
            texts.iter().filter(|text| memchr::memchr(b'$', text.as_bytes()).is_some()).flat_map(|text| text.lines());
        for line in lines.filter(|line| line.contains('$') && VARIABLE.is_match(line)) {
            for found in SINGLE.captures_iter(line) {
                quoted.insert(Text::from(found[1].replace("''", "'")), Quoting::Single);
            }
            for found in DOUBLE.find_iter(line).filter_map(|found| Value::from_json(found.as_str()).ok()) {
                quoted.insert(found.str().into(), Quoting::Double);
            }
        }
        quoted.retain(|text, _| VARIABLE.is_match(text));
        Spellings { quoted, ..Spellings::default() }
    }

    pub(super) fn quoting_of(&self, text: &str) -> Option<Quoting> {
        self.quoted.get(text).copied()
    }

    /// Whether `text` has, only without quotes, a string that is nothing but a variable and is quoted here.
    pub fn lacks_quotes_in(&self, text: &str) -> bool {
        static BARE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)[-:] +(\$\{[^}\n]*\}|\$[A-Za-z_][0-9A-Za-z_]*)\r?$"));
        if self.quoted.is_empty() {
            return false;
        }
        let own = Spellings::of_variables(&[text]);
        BARE.captures_iter(text)
            .any(|found| self.quoting_of(&found[1]).is_some() && own.quoting_of(&found[1]).is_none())
    }
}
