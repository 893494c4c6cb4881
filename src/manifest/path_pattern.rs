//! Paths with wildcards, such as `spec.workerGroupSpecs[*].template`, that say where a kind keeps its templates.

use std::fmt;
use std::str::FromStr;

use crate::value::{Path, Step, Text, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct PathPattern(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Key(Text),
    Index(usize),
    /// `*`
    AnyKey,
    /// `[*]`
    AnyIndex,
}

/// One place that a pattern matches.
pub struct Found<'a> {
    pub path: Path,
    pub value: &'a Value,
    /// What its wildcards stood for: each a map's key, or a list item's name or position.
    pub captures: Vec<Text>,
}

impl PathPattern {
    /// The pattern that finds `path` in every item of each list that it passes through.
    pub fn over_all_items(path: &Path) -> PathPattern {
        let part = |step: &Step| match step {
            Step::Key(key) => Part::Key(key.clone()),
            Step::Index(_) | Step::Named(_) => Part::AnyIndex,
        };
        PathPattern(path.0.iter().map(part).collect())
    }

    pub fn has_wildcard(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::AnyKey | Part::AnyIndex))
    }

    /// In the order written.
    pub fn find<'a>(&self, root: &'a Value) -> Vec<Found<'a>> {
        let mut places = vec![Found { path: Path::default(), value: root, captures: Vec::new() }];
        for part in &self.0 {
            places = places.iter().flat_map(|place| place.children(part)).collect();
        }
        places
    }
}

impl<'a> Found<'a> {
    fn children(&self, part: &Part) -> Vec<Found<'a>> {
        let child = |path: Path, value: &'a Value, capture: Option<Text>| {
            let captures = self.captures.iter().cloned().chain(capture).collect();
            Found { path, value, captures }
        };
        let path = || self.path.clone();
        match part {
            Part::Key(key) => Vec::from_iter(self.value.get(key).map(|value| child(path().key(key), value, None))),
            Part::Index(index) => {
                Vec::from_iter(self.value.items().get(*index).map(|item| child(path().index(*index), item, None)))
            }
            Part::AnyKey => {
                let entries = self.value.entries().iter();
                entries.map(|(key, value)| child(path().key(key), value, Some(key.clone()))).collect()
            }
            Part::AnyIndex => {
                let items = self.value.items().iter().enumerate();
                items.map(|(index, item)| child(path().index(index), item, Some(item_name(item, index)))).collect()
            }
        }
    }
}

fn item_name(item: &Value, index: usize) -> Text {
    // KubeRay's worker groups have a `groupName`.
    match item["name"].str_or(item["groupName"].str()) {
        "" => index.to_string().into(),
        name => name.into(),
    }
}

impl FromStr for PathPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<PathPattern, String> {
        let mut parts = Vec::new();
        let mut rest = text.trim_start_matches('.');
        while !rest.is_empty() {
            let (part, after) = first_part(rest).ok_or_else(|| {
                format!(
                    "`{text}` is not a template path: write keys joined by dots, with `*`, `[*]` or `[0]` for entries"
                )
            })?;
            parts.push(part);
            rest = after.trim_start_matches('.');
        }
        Ok(PathPattern(parts))
    }
}

/// The part that `text` starts with, and the text after it.
fn first_part(text: &str) -> Option<(Part, &str)> {
    let Some(inside) = text.strip_prefix('[') else {
        let (key, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        return match key {
            "*" => Some((Part::AnyKey, rest)),
            _ if key.contains([']', '*']) => None,
            _ => Some((Part::Key(key.into()), rest)),
        };
    };
    if inside.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(inside).into_iter::<Text>();
        let key = strings.next()?.ok()?;
        return Some((Part::Key(key), inside[strings.byte_offset()..].strip_prefix(']')?));
    }
    match inside.split_once(']')? {
        ("*", rest) => Some((Part::AnyIndex, rest)),
        (index, rest) => Some((Part::Index(index.parse().ok()?), rest)),
    }
}

/// As [`from_str`](PathPattern::from_str) reads it.
impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, part) in self.0.iter().enumerate() {
            let dot = if position == 0 { "" } else { "." };
            match part {
                Part::Key(key) if key.is_empty() || key.contains(['.', '[', ']', '*']) => {
                    write!(f, "[{}]", Value::from(key.as_str()))?;
                }
                Part::Key(key) => write!(f, "{dot}{key}")?,
                Part::Index(index) => write!(f, "[{index}]")?,
                Part::AnyKey => write!(f, "{dot}*")?,
                Part::AnyIndex => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_finds_each_place_and_prints_as_it_was_written() {
        let root = Value::from_json(r#"{"a":[{"name":"x","t":1},{"t":2}],"m":{"p":{"t":3},"q.r":{"t":4}}}"#).unwrap();
        for (text, expected) in [
            ("a[*].t", "a[0].t=1 (x), a[1].t=2 (1)"),
            ("a[1].t", "a[1].t=2 ()"),
            ("a[2].t", ""),
            ("m.*.t", r#"m.p.t=3 (p), m["q.r"].t=4 (q.r)"#),
            (r#"m["q.r"].t"#, r#"m["q.r"].t=4 ()"#),
            ("m[*].t", ""),
        ] {
            let pattern: PathPattern = text.parse().unwrap();
            let describe = |found: &Found| format!("{}={} ({})", found.path, found.value, found.captures.join(" "));
            assert_eq!(Vec::from_iter(pattern.find(&root).iter().map(describe)).join(", "), expected);
            assert_eq!(pattern.to_string(), text);
        }
    }

    #[test]
    fn a_malformed_pattern_is_refused() {
        for text in ["a[", "a[x]", "a[-1]", "a]", "a*", r#"a["b"#, r#"a["b"c]"#] {
            assert!(text.parse::<PathPattern>().is_err(), "{text}");
        }
    }
}
