//! Replacements, which copy a field of one object into others, and the `vars` that came before them.

use regex::Regex;
use serde::Deserialize;

use super::resource::Resource;
use super::target::Target;
use crate::limits;
use crate::value::{Text, Value, object};

pub struct Replacement {
    pub source: Option<Target>,
    source_path: FieldPath,
    source_options: Options,
    literal: Option<Value>,
    destinations: Vec<Destination>,
}

struct Destination {
    select: Target,
    reject: Vec<Target>,
    paths: Vec<FieldPath>,
    options: Options,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Options {
    delimiter: String,
    index: i64,
    create: bool,
}

pub struct FieldPath {
    pub text: String,
    parts: Vec<Part>,
}

enum Part {
    /// A key, or in a list a position.
    Key(Text),
    Every,
    /// `[name=web]`. In a target, kustomize searches for the value as a regular expression, so this finds `web-proxy`.
    Matching {
        field: Text,
        value: Text,
        pattern: Option<Regex>,
    },
}

impl Replacement {
    pub fn of(written: &Value) -> Option<Replacement> {
        let mut destinations = Vec::new();
        for target in written.get("targets")?.items() {
            let mut paths: Vec<FieldPath> =
                target["fieldPaths"].items().iter().map(|path| FieldPath::parse(path.str())).collect();
            if paths.is_empty() {
                paths.push(FieldPath::parse("metadata.name"));
            }
            destinations.push(Destination {
                select: Target::of_selector(&target["select"])?,
                reject: target["reject"].items().iter().filter_map(Target::of_selector).collect(),
                paths,
                options: target["options"].decode().ok()?,
            });
        }
        let source = &written["source"];
        Some(Replacement {
            source: written.get("source").and_then(Target::of_selector),
            source_path: FieldPath::parse(source["fieldPath"].str_or("metadata.name")),
            source_options: source["options"].decode().ok()?,
            literal: written.get("sourceValue").cloned(),
            destinations,
        })
    }

    /// A variable only reads, as `spec.containers[0].image`.
    pub fn of_variable(written: &Value) -> Option<Replacement> {
        let reference = &written["fieldref"];
        let path = reference["fieldPath"].str_or(reference["fieldpath"].str()).replace('[', ".").replace(']', "");
        let object = &written["objref"];
        let source = object! { "kind" => object["kind"].clone(), "name" => object.name(), "fieldPath" => path };
        Replacement::of(&object! { "source" => source, "targets" => Vec::new() })
    }

    pub fn source_path(&self) -> &str {
        &self.source_path.text
    }

    pub fn find(&self, source: &Value) -> Option<Value> {
        self.source_path.read(source).cloned()
    }

    /// The value to write. Where its source is not in sight, one that no selector expects.
    pub fn read(&self, source: Option<&Value>) -> Value {
        let found = source.and_then(|source| self.source_path.read(source)).or(self.literal.as_ref());
        let Options { delimiter, index, .. } = &self.source_options;
        match found {
            None => "set-by-a-replacement".into(),
            Some(value) if delimiter.is_empty() => value.clone(),
            Some(value) => value.str().split(delimiter).nth(usize::try_from(*index).unwrap_or(0)).unwrap_or("").into(),
        }
    }

    /// For each field that it writes in `resource`, its path and the function that writes it.
    pub fn writes<'a>(&'a self, resource: &Resource, new: &'a Value) -> Vec<(&'a str, impl Fn(&mut Value) + use<'a>)> {
        let mut writes = Vec::new();
        for Destination { select, reject, paths, options } in &self.destinations {
            if select.selects(resource) && !reject.iter().any(|rejected| rejected.selects(resource)) {
                for path in paths {
                    writes
                        .push((path.text.as_str(), move |object: &mut Value| write(object, &path.parts, new, options)));
                }
            }
        }
        writes
    }
}

impl FieldPath {
    fn parse(text: &str) -> FieldPath {
        // A dot in brackets, or after a backslash, is part of the key.
        let mut words: Vec<String> = Vec::new();
        for piece in text.split('.').take(limits::NESTING) {
            match words.last_mut() {
                Some(word) if word.ends_with('\\') => *word = format!("{}.{piece}", word.trim_end_matches('\\')),
                Some(word) if word.starts_with('[') && !word.ends_with(']') => *word = format!("{word}.{piece}"),
                _ => words.push(piece.into()),
            }
        }
        let part = |word: &String| {
            let bracketed = word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            match bracketed.and_then(|inner| inner.split_once('=')) {
                Some((field, value)) => {
                    Part::Matching { field: field.into(), value: value.into(), pattern: Regex::new(value).ok() }
                }
                None if word == "*" => Part::Every,
                None => Part::Key(bracketed.unwrap_or(word).into()),
            }
        };
        FieldPath { text: text.into(), parts: words.iter().filter(|word| !word.is_empty()).map(part).collect() }
    }

    fn read<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        self.parts.iter().try_fold(object, |value, part| match part {
            Part::Key(key) if value.is_list() => value.items().get(key.parse::<usize>().ok()?),
            Part::Key(key) => value.get(key),
            Part::Every => value.items().first(),
            Part::Matching { field, value: wanted, .. } => {
                value.items().iter().find(|item| text_of(item, field) == *wanted)
            }
        })
    }
}

fn text_of(item: &Value, field: &str) -> String {
    let value = if field.is_empty() { item } else { &item[field] };
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn write(value: &mut Value, parts: &[Part], new: &Value, options: &Options) {
    let Some((part, rest)) = parts.split_first() else { return *value = spliced(value, new, options) };
    let mut positions = Vec::new();
    let mut missing = None;
    match part {
        Part::Key(key) => match key.parse::<usize>().ok().filter(|_| !value.is_map()) {
            Some(index) if index < value.items().len() => positions.push(index),
            Some(_) => missing = Some(Value::Null),
            None if options.create || value.get(key).is_some() => return write(value.at(key), rest, new, options),
            None => return,
        },
        Part::Every => positions.extend(0..value.items().len()),
        Part::Matching { field, value: wanted, pattern } => {
            let is_match =
                |item: &Value| pattern.as_ref().is_some_and(|pattern| pattern.is_match(&text_of(item, field)));
            positions.extend((0..value.items().len()).filter(|index| is_match(&value.items()[*index])));
            missing = positions.is_empty().then(|| object! { field.clone() => wanted.as_str() });
        }
    }
    if let Some(item) = missing.filter(|_| options.create) {
        positions.push(value.items().len());
        value.push(item);
    }
    for index in positions {
        write(&mut value.items_mut()[index], rest, new, options);
    }
}

/// With a delimiter, only one part of the old text is replaced, or a part is added before or after it.
fn spliced(old: &Value, new: &Value, Options { delimiter, index, .. }: &Options) -> Value {
    if delimiter.is_empty() {
        return new.clone();
    }
    let new = text_of(new, "");
    let mut pieces: Vec<&str> = old.str().split(delimiter).collect();
    match usize::try_from(*index) {
        Err(_) => pieces.insert(0, &new),
        Ok(index) if index < pieces.len() => pieces[index] = &new,
        Ok(_) => pieces.push(&new),
    }
    pieces.join(delimiter).into()
}
