//! `MergePatchJson`: RFC 7386 on an annotation, with the output that Kruise and Kuperator produce.
//!
//! It works on text, because what the patch does not enter keeps its key order and its spelling of numbers.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::value::Value;
use crate::value::json::{self, Layout};

/// How a policy's label or annotation meets one that the Pod has.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum PatchPolicy {
    #[default]
    #[serde(alias = "")]
    Retain,
    Overwrite,
    MergePatchJson,
    /// Both upstreams admit any word, and then skip the patch.
    #[serde(other)]
    Unknown,
}

/// An entry of a SidecarSet's `patchPodMetadata`, or of a PodDecoration's `metadata`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MetadataPatch {
    pub patch_policy: PatchPolicy,
    pub labels: Value,
    pub annotations: Value,
}

impl MetadataPatch {
    /// From a list whose types have been checked.
    pub fn all_in(list: &Value) -> Vec<MetadataPatch> {
        list.items().iter().map(|entry| entry.decode().unwrap_or_default()).collect()
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("its present value is not JSON")]
    Document,
    #[error("the patch is not a JSON object or array")]
    Patch,
}

/// The annotation's new value. Where it had none, that is the patch as written.
pub fn apply(present: &Value, patch: &str) -> Result<String, Error> {
    let document = match present {
        Value::Null => "",
        other => other.as_str().ok_or(Error::Document)?,
    };
    if document.is_empty() {
        return Ok(patch.into());
    }
    let document = parse(document).filter(|raw| !is_null(raw)).ok_or(Error::Document)?;
    let patch = parse_patch(patch).ok_or(Error::Patch)?;
    Ok(if patch.get().starts_with('{') { merge(document, patch) } else { cleaned(patch) })
}

/// A warning for a patch that admission accepts but that cannot be merged.
pub fn check(patch: &str) -> Option<Diagnostic> {
    let message = "this is not a JSON object or array, so a Pod that already has the annotation is refused";
    parse_patch(patch).is_none().then(|| Diagnostic::warning(Code::UnknownValue, message))
}

fn parse_patch(text: &str) -> Option<&RawValue> {
    parse(text).filter(|raw| raw.get().starts_with(['{', '[']))
}

fn parse(text: &str) -> Option<&RawValue> {
    let mut depth = 0usize;
    for (character, is_quoted) in characters(text) {
        match character {
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::NESTING {
            return None;
        }
    }
    serde_json::from_str(text).ok()
}

/// Each character, and whether it is inside a string.
fn characters(text: &str) -> impl Iterator<Item = (char, bool)> {
    text.chars().scan((false, false), |(is_quoted, is_escaped), character| {
        *is_quoted ^= character == '"' && !*is_escaped;
        *is_escaped = character == '\\' && !*is_escaped;
        Some((character, *is_quoted))
    })
}

fn is_null(raw: &RawValue) -> bool {
    raw.get() == "null"
}

fn members(raw: &RawValue) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(raw.get()).ok()
}

fn merge(document: &RawValue, patch: &RawValue) -> String {
    let Some(present) = members(document) else { return cleaned(patch) };
    let Some(changes) = members(patch) else { return compact(patch) };
    let mut merged: BTreeMap<&str, String> = present.iter().map(|(key, raw)| (key.as_str(), compact(raw))).collect();
    for (key, change) in &changes {
        match present.get(key) {
            _ if is_null(change) => merged.remove(key.as_str()),
            Some(old) => merged.insert(key, merge(old, change)),
            None => merged.insert(key, cleaned(change)),
        };
    }
    object(merged)
}

/// Without null members, and with keys sorted.
fn cleaned(raw: &RawValue) -> String {
    if let Some(members) = members(raw) {
        return object(members.iter().filter(|(_, raw)| !is_null(raw)).map(|(key, raw)| (key.as_str(), cleaned(raw))));
    }
    match serde_json::from_str::<Vec<&RawValue>>(raw.get()) {
        Ok(items) => format!("[{}]", items.into_iter().map(cleaned).collect::<Vec<_>>().join(",")),
        Err(_) => compact(raw),
    }
}

fn object<'a>(members: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let member = |(key, text): (&str, String)| format!("{}:{text}", json::to_string(&key.into(), Layout::Go));
    format!("{{{}}}", members.into_iter().map(member).collect::<Vec<_>>().join(","))
}

fn compact(raw: &RawValue) -> String {
    let mut out = String::new();
    for (character, is_quoted) in characters(raw.get()) {
        if json::is_escaped_for_html(character) {
            let _ = write!(out, "\\u{:04x}", character as u32);
        } else if is_quoted || !character.is_ascii_whitespace() {
            out.push(character);
        }
    }
    out
}
