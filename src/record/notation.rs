//! The short notation in which format 2 writes its operations, as `S(T(S(C(+proxy))))`. It must never change.

use std::fmt::Write;

use super::json_ops;
use super::op::{Address, Op};
use crate::limits;
use crate::value::Value;

const ABBREVIATIONS: [(&str, &str); 11] = [
    ("A", "annotations"),
    ("C", "containers"),
    ("D", "kubectl.kubernetes.io/default-container"),
    ("E", "env"),
    ("I", "initContainers"),
    ("L", "labels"),
    ("M", "metadata"),
    ("R", super::ANNOTATION),
    ("S", "spec"),
    ("T", "template"),
    ("V", "volumes"),
];

/// `holders` gives, for each addition in turn, the position of the policy that made it.
pub fn write(ops: &[Op], holders: &mut dyn Iterator<Item = usize>) -> String {
    let mut words = Vec::new();
    for op in ops {
        match op {
            Op::Entered { at, inner, .. } => words.push(format!("{}({})", address(at), write(inner, holders))),
            Op::Created { key, was_null, inner } => {
                let sign = if *was_null { '~' } else { '*' };
                words.push(format!("{sign}{}({})", address(&Address::Name(key.clone())), write(inner, holders)));
            }
            Op::Added(additions) => {
                for (at, _) in additions {
                    let mut word = format!("+{}", address(at));
                    if let Some(holder @ 1..) = holders.next() {
                        let _ = write!(word, "^{holder}");
                    }
                    words.push(word);
                }
            }
            Op::Replaced { .. } | Op::Removed { .. } | Op::Lowered { .. } | Op::Joined(_) => {
                let mut word = String::from("!");
                json_ops::write(&mut word, op);
                words.push(word);
            }
        }
    }
    words.join(" ")
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_./".contains(character)
}

fn address(at: &Address) -> String {
    let name = at.name();
    if let Some((letter, _)) = ABBREVIATIONS.iter().find(|(_, word)| *word == name) {
        return letter.to_string();
    }
    let is_abbreviation = ABBREVIATIONS.iter().any(|(letter, _)| *letter == name);
    if !name.is_empty() && name.chars().all(is_word_character) && !is_abbreviation {
        name.into()
    } else {
        json_ops::write_address(at).to_string()
    }
}

/// The operations, without digests, and the holder of each addition.
pub fn read(text: &str) -> Option<(Vec<Op>, Vec<usize>)> {
    let mut reader = Reader { rest: text, holders: Vec::new() };
    let ops = reader.ops(0)?;
    reader.rest.is_empty().then_some((ops, reader.holders))
}

struct Reader<'a> {
    rest: &'a str,
    holders: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, sign: char) -> bool {
        let rest = self.rest.strip_prefix(sign);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn word(&mut self) -> &'a str {
        let (word, rest) = self.rest.split_at(self.rest.find(|c| !is_word_character(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn json(&mut self) -> Option<Value> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        let value = values.next()?.ok()?;
        self.rest = &self.rest[values.byte_offset()..];
        Some(value)
    }

    fn address(&mut self) -> Option<Address> {
        match self.word() {
            "" => json_ops::read_address(&self.json()?),
            word => {
                let meaning = ABBREVIATIONS.iter().find(|(letter, _)| *letter == word).map(|(_, meaning)| *meaning);
                Some(Address::Name(meaning.unwrap_or(word).into()))
            }
        }
    }

    fn ops(&mut self, depth: usize) -> Option<Vec<Op>> {
        let mut ops = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(')') {
            if self.take('+') {
                let addition = (self.address()?, None);
                let holder = if self.take('^') { self.word().parse().ok()? } else { 0 };
                self.holders.push(holder);
                match ops.last_mut() {
                    Some(Op::Added(additions)) => additions.push(addition),
                    _ => ops.push(Op::Added(vec![addition])),
                }
            } else if self.take('!') {
                let op = json_ops::read(&self.json()?);
                ops.push(op.filter(|op| {
                    matches!(op, Op::Replaced { .. } | Op::Removed { .. } | Op::Lowered { .. } | Op::Joined(_))
                })?);
            } else {
                ops.push(self.nested(depth)?);
            }
            self.take(' ');
        }
        Some(ops)
    }

    fn nested(&mut self, depth: usize) -> Option<Op> {
        let was_null = self.take('~');
        let is_created = was_null || self.take('*');
        let at = self.address()?;
        if depth > limits::NESTING || !self.take('(') {
            return None;
        }
        let inner = self.ops(depth + 1)?;
        if !self.take(')') {
            return None;
        }
        Some(if is_created {
            Op::Created { key: at.name().into(), was_null, inner }
        } else {
            Op::Entered { at, digest: None, inner }
        })
    }
}
