//! The record as JSON. Every format that was ever released must stay readable.

use std::cell::RefCell;
use std::fmt::Write;

use sha2::{Digest as _, Sha256};

use super::credit::{self, Credits};
use super::digest::{Digest, is_container_list};
use super::op;
use super::op::Op;
use super::{Layer, json_ops, notation};
use crate::kube::names;
use crate::options::DEFAULT_OWNER;
use crate::policy::PolicyName;
use crate::value::{Entry, Text, Value, json, object};
use crate::yaml::spelling_diff::Hunk;

const NEWEST: i64 = 3;
const DIGEST_DIGITS: usize = 6;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the injection record is damaged")]
    Damaged,
    #[error("the injection record was edited: it no longer matches its checksum")]
    Edited,
    #[error("the injection record has format {0}, and this podgraft reads only up to format {NEWEST}")]
    Newer(i64),
}

/// Most workloads of a run get the same record, so each thread keeps its last result, with the text that it is for.
type Last<T> = RefCell<Option<(String, T)>>;
thread_local! {
    static LAST_SUM: Last<String> = const { RefCell::new(None) };
    static LAST_READ: Last<Vec<Layer>> = const { RefCell::new(None) };
}

/// Of compact JSON.
fn checksum(text: &str) -> String {
    LAST_SUM.with_borrow_mut(|last| match last {
        Some((known, sum)) if known == text => sum.clone(),
        _ => last.insert((text.into(), names::hex(&Sha256::digest(text)[..4]))).1.clone(),
    })
}

/// In the oldest format that holds all the layers.
pub fn write<'a>(layers: impl Iterator<Item = &'a Layer> + Clone) -> String {
    hide_variables(write_json(layers))
}

/// envsubst and Flux fill in `$NAME` and `${NAME}` anywhere in a manifest. To JSON, `\u0024` is the same as `$`.
pub fn hide_variables(json: String) -> String {
    if !json.contains('$') {
        return json;
    }
    // Kubernetes' own `$(NAME)` is safe.
    Vec::from_iter(json.split("$(").map(|part| part.replace('$', r"\u0024"))).join("$(")
}

fn write_json<'a>(layers: impl Iterator<Item = &'a Layer> + Clone) -> String {
    // Format 3 is format 2 with one more operation.
    let has_join = layers.clone().any(|layer| op::any(&layer.undo, &|op| matches!(op, Op::Joined(_))));
    if !has_join && layers.clone().all(|layer| layer.credits.is_none()) {
        return seal(&["[", &Vec::from_iter(layers.map(write_layer)).join(","), "]"].concat());
    }
    let written: Vec<String> = layers
        .map(|layer| match &layer.credits {
            Some(credits) => write_lines(layer, credits),
            None => with_sum(write_layer(layer), &Value::Null) + "}",
        })
        .collect();
    format!("{{\"v\":{},\"layers\":[{}]}}", if has_join { 3 } else { 2 }, written.join(",\n"))
}

/// A record of format 1, from the list of its layers as compact JSON.
pub fn seal(layers: &str) -> String {
    [r#"{"v":1,"layers":"#, layers, r#","sum":""#, &checksum(layers), r#""}"#].concat()
}

pub fn read(text: &str) -> Result<Vec<Layer>, Error> {
    LAST_READ.with_borrow_mut(|last| match last {
        Some((known, layers)) if known == text => Ok(layers.clone()),
        _ => Ok(last.insert((text.into(), read_afresh(text)?)).1.clone()),
    })
}

fn read_afresh(text: &str) -> Result<Vec<Layer>, Error> {
    let record = Value::from_json(text).map_err(|_| Error::Damaged)?;
    let layers = match record["v"].int() {
        Some(1) if record["sum"].str() != checksum(&record["layers"].to_string()) => return Err(Error::Edited),
        Some(1) => each(&record["layers"], read_layer),
        Some(2 | 3) => Some(record["layers"].items().iter().map(read_summed_layer).collect::<Result<_, _>>()?),
        Some(newer) if newer > NEWEST => return Err(Error::Newer(newer)),
        _ => None,
    };
    layers.filter(|layers| !layers.is_empty()).ok_or(Error::Damaged)
}

/// In format 2 each layer has a sum of its own. It leaves out the policies' lines, which git may merge.
fn sum_of_layer(head: &str, policies: &Value) -> String {
    checksum(&format!("[{head},{policies}]"))
}

/// The mapping `head` with its sum, and left open for more members.
fn with_sum(mut head: String, policies: &Value) -> String {
    let sum = sum_of_layer(&head, policies);
    head.pop();
    head + r#","sum":""# + &sum + r#"""#
}

/// Git cannot merge changes to neighbouring lines, so a line that stays, the policy's name, stands between them.
fn write_lines(layer: &Layer, credits: &Credits) -> String {
    let mut head = members(layer);
    let policies = head.remove("policies").unwrap_or_default();
    let digests = head.remove("digests").unwrap_or_default();
    head.set("undo", notation::write(&layer.undo, &mut credits.holders.iter().copied()));

    let mut held = vec![String::new(); layer.policies.len()];
    let digests = digests.str().as_bytes().chunks(DIGEST_DIGITS);
    for (digest, holder) in digests.zip(digest_holders(&layer.undo, &credits.holders)) {
        if let Some(line) = held.get_mut(holder) {
            line.extend(digest.iter().copied().map(char::from));
        }
    }
    let mut text = with_sum(head.to_string(), &policies);
    for ((policy, revisions), digests) in layer.policies.iter().zip(&credits.revisions).zip(held) {
        let short = |revision: &Text| match revision.strip_prefix(&format!("{}-", policy.name)) {
            Some(hash) => hash.to_owned(),
            None => format!("={revision}"),
        };
        let line = format!("{}:{digests}", Vec::from_iter(revisions.iter().map(short)).join(","));
        text += &format!(",\n{}:\n{}", Value::from(policy.to_string()), Value::from(line));
    }
    text + "}"
}

fn digest_holders(undo: &[Op], holders: &[usize]) -> Vec<usize> {
    let mut found = Vec::new();
    credit::digest_holders(undo, "", &mut holders.iter().copied(), &mut found);
    found
}

fn read_summed_layer(layer: &Value) -> Result<Layer, Error> {
    let (lines, head): (Vec<_>, Vec<_>) = layer.entries().iter().cloned().partition(|(key, _)| key.contains('/'));
    let names: Value = lines.iter().map(|(name, _)| Value::Str(name.clone())).collect();
    let mut head = Value::from_iter(head);
    head.remove("sum");
    if sum_of_layer(&head.to_string(), if lines.is_empty() { &Value::Null } else { &names }) != layer["sum"].str() {
        return Err(Error::Edited);
    }
    let layer = if lines.is_empty() { read_layer(&head) } else { read_lines(head, names, &lines) };
    layer.ok_or(Error::Damaged)
}

fn read_lines(mut head: Value, names: Value, lines: &[Entry]) -> Option<Layer> {
    let (mut undo, holders) = notation::read(head.remove("undo")?.as_str()?)?;
    head.set("policies", names);
    let layer = read_layer(&head)?;

    let mut revisions = Vec::new();
    let mut held = Vec::new();
    for (policy, (_, line)) in layer.policies.iter().zip(lines) {
        let (listed, digests) = line.as_str()?.rsplit_once(':')?;
        let full =
            |short: &str| short.strip_prefix('=').map_or_else(|| format!("{}-{short}", policy.name).into(), Text::from);
        revisions.push(listed.split(',').map(full).collect());
        held.push(digests.as_bytes().chunks(DIGEST_DIGITS));
    }
    let mut digests = Vec::new();
    for holder in digest_holders(&undo, &holders) {
        digests.extend_from_slice(held.get_mut(holder)?.next()?);
    }
    read_digests(&mut undo, "", &mut digests.chunks(DIGEST_DIGITS))?;
    Some(Layer { undo, credits: Some(Credits { revisions, holders }), ..layer })
}

fn each<T>(list: &Value, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    list.items().iter().map(read).collect()
}

/// With its operations as JSON.
fn write_layer(layer: &Layer) -> String {
    let mut out = String::with_capacity(512);
    for (position, (key, member)) in members(layer).entries().iter().enumerate() {
        out.extend([if position == 0 { "{\"" } else { ",\"" }, key, "\":"]);
        if key != "undo" {
            json::append(&mut out, member);
            continue;
        }
        for (position, op) in layer.undo.iter().enumerate() {
            out.push(if position == 0 { '[' } else { ',' });
            json_ops::write(&mut out, op);
        }
        out.push(']');
    }
    out + "}"
}

/// `undo` only holds the place of the operations, which the formats write differently.
fn members(layer: &Layer) -> Value {
    let hunk = |hunk: &Hunk| {
        let pieces = hunk.pieces as i64;
        let occurrence = hunk.occurrence as i64;
        Value::from(vec![i64::from(hunk.digest).into(), pieces.into(), occurrence.into(), hunk.text.as_str().into()])
    };
    let mut digests = String::new();
    write_digests(&layer.undo, &mut digests);
    let mut written = object! {
        "owner" => if layer.owner == DEFAULT_OWNER { "" } else { &layer.owner },
        "policies" => layer.policies.iter().map(|policy| Value::from(policy.to_string())).collect::<Value>(),
        "undo" => !layer.undo.is_empty(),
        "digests" => digests,
        "needed" => layer.needed.iter().cloned().map(Value::Str).collect::<Value>(),
        "text" => layer.text.iter().map(hunk).collect::<Value>(),
    };
    written.entries_mut().retain(|(_, member)| !member.is_zero());
    written
}

fn read_layer(layer: &Value) -> Option<Layer> {
    let hunk = |hunk: &Value| match hunk.items() {
        [Value::Int(digest), Value::Int(pieces), Value::Int(occurrence), Value::Str(text)] => Some(Hunk {
            digest: (*digest).try_into().ok()?,
            pieces: (*pieces).try_into().ok()?,
            occurrence: (*occurrence).try_into().ok()?,
            text: text.to_string(),
        }),
        _ => None,
    };
    let mut undo = each(&layer["undo"], json_ops::read)?;
    if let Some(digests) = layer["digests"].as_str() {
        let mut digests = digests.as_bytes().chunks(DIGEST_DIGITS);
        read_digests(&mut undo, "", &mut digests)?;
    }
    Some(Layer {
        owner: layer["owner"].str_or(DEFAULT_OWNER).into(),
        policies: each(&layer["policies"], |policy| PolicyName::parse(policy.as_str()?))?,
        undo,
        needed: each(&layer["needed"], |name| name.as_str().map(Text::from))?,
        text: each(&layer["text"], hunk)?,
        credits: None,
    })
}

/// All digests as one string, in the order of their operations. A reader from before `digests` passes over that member.
fn write_digests(ops: &[Op], digits: &mut String) {
    let add = |digits: &mut String, digest: &Option<Digest>| {
        if let Some(Digest(bits)) = digest {
            let _ = write!(digits, "{bits:0DIGEST_DIGITS$x}");
        }
    };
    for op in ops {
        match op {
            Op::Entered { digest, inner, .. } => {
                add(digits, digest);
                write_digests(inner, digits);
            }
            Op::Created { inner, .. } => write_digests(inner, digits),
            Op::Added(additions) => {
                for (_, digest) in additions {
                    add(digits, digest);
                }
            }
            Op::Replaced { .. } | Op::Removed { .. } | Op::Lowered { .. } | Op::Joined(_) => {}
        }
    }
}

/// `ops` are about what is found under `field`.
fn read_digests(ops: &mut [Op], field: &str, digests: &mut std::slice::Chunks<u8>) -> Option<()> {
    let next = |digests: &mut std::slice::Chunks<u8>| {
        Some(Digest(u32::from_str_radix(str::from_utf8(digests.next()?).ok()?, 16).ok()?))
    };
    for op in ops {
        match op {
            Op::Entered { digest, inner, .. } if is_container_list(field) => {
                *digest = Some(next(digests)?);
                read_digests(inner, "", digests)?;
            }
            Op::Entered { at, inner, .. } => read_digests(inner, at.name(), digests)?,
            Op::Created { key, inner, .. } => read_digests(inner, key, digests)?,
            Op::Added(additions) => {
                for (_, digest) in additions.iter_mut().filter(|(at, _)| at.takes_digest()) {
                    *digest = Some(next(digests)?);
                }
            }
            Op::Replaced { .. } | Op::Removed { .. } | Op::Lowered { .. } | Op::Joined(_) => {}
        }
    }
    Some(())
}
