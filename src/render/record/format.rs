//! The record as JSON. Every format that was ever released must stay readable.

use sha2::{Digest as _, Sha256};

use super::Layer;
use super::digest::{Digest, is_container_list};
use super::op::{Address, Op};
use crate::kube::names;
use crate::render::{DEFAULT_OWNER, PolicyName};
use crate::value::{Text, Value, object};
use crate::yaml::spelling_diff::Hunk;

const VERSION: i64 = 1;
const DIGEST_DIGITS: usize = 6;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the injection record is damaged")]
    Damaged,
    #[error("the injection record was edited: it no longer matches its checksum")]
    Edited,
    #[error("the injection record has format {0}, and this podgraft reads only format {VERSION}")]
    Newer(i64),
}

fn checksum(layers: &Value) -> String {
    names::hex(&Sha256::digest(layers.to_string())[..4])
}

pub fn write<'a>(layers: impl Iterator<Item = &'a Layer>) -> String {
    seal(layers.map(write_layer).collect())
}

pub fn seal(layers: Value) -> String {
    object! { "v" => VERSION, "layers" => layers.clone(), "sum" => checksum(&layers) }.to_string()
}

pub fn read(text: &str) -> Result<Vec<Layer>, Error> {
    let record = Value::from_json(text).map_err(|_| Error::Damaged)?;
    match record["v"].int() {
        Some(newer) if newer > VERSION => Err(Error::Newer(newer)),
        Some(VERSION) if record["sum"].str() != checksum(&record["layers"]) => Err(Error::Edited),
        Some(VERSION) => each(&record["layers"], read_layer).filter(|layers| !layers.is_empty()).ok_or(Error::Damaged),
        _ => Err(Error::Damaged),
    }
}

fn each<T>(list: &Value, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    list.items().iter().map(read).collect()
}

fn write_layer(layer: &Layer) -> Value {
    let hunk = |hunk: &Hunk| {
        let pieces = hunk.pieces as i64;
        let occurrence = hunk.occurrence as i64;
        Value::from(vec![i64::from(hunk.digest).into(), pieces.into(), occurrence.into(), hunk.text.as_str().into()])
    };
    let mut written = object! {
        "owner" => if layer.owner == DEFAULT_OWNER { "" } else { &layer.owner },
        "policies" => layer.policies.iter().map(|policy| Value::from(policy.to_string())).collect::<Value>(),
        "undo" => layer.undo.iter().map(write_op).collect::<Value>(),
        "digests" => write_digests(&layer.undo),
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
    let mut undo = each(&layer["undo"], read_op)?;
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
    })
}

/// All digests as one string, in the order of their operations. The first release passes over that member.
fn write_digests(ops: &[Op]) -> String {
    let hex = |digest: &Option<Digest>| digest.map_or(String::new(), |Digest(bits)| format!("{bits:0DIGEST_DIGITS$x}"));
    let mut digits = String::new();
    for op in ops {
        match op {
            Op::Entered { digest, inner, .. } => digits.extend([hex(digest), write_digests(inner)]),
            Op::Created { inner, .. } => digits += &write_digests(inner),
            Op::Added(additions) => digits.extend(additions.iter().map(|(_, digest)| hex(digest))),
            Op::Replaced { .. } | Op::Removed { .. } | Op::Lowered { .. } => {}
        }
    }
    digits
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
            Op::Replaced { .. } | Op::Removed { .. } | Op::Lowered { .. } => {}
        }
    }
    Some(())
}

fn write_op(op: &Op) -> Value {
    let name = |name: &Text| Value::Str(name.clone());
    let nested = |first: Value, inner: &[Op]| std::iter::once(first).chain(inner.iter().map(write_op)).collect();
    let (verb, arguments): (&str, Vec<Value>) = match op {
        Op::Entered { at, inner, .. } => ("in", nested(write_address(at), inner)),
        Op::Created { key, was_null, inner } => (if *was_null { "fill" } else { "new" }, nested(name(key), inner)),
        Op::Added(additions) => ("add", additions.iter().map(|(at, _)| write_address(at)).collect()),
        Op::Replaced { at, old, new } => ("set", vec![write_address(at), old.clone(), new.clone()]),
        Op::Removed { at, old, after } => {
            ("cut", vec![write_address(at), old.clone(), after.as_ref().map(write_address).unwrap_or_default()])
        }
        Op::Lowered { name: moved, after } => ("move", vec![name(moved), after.as_ref().map(name).unwrap_or_default()]),
    };
    std::iter::once(verb.into()).chain(arguments).collect()
}

fn read_op(op: &Value) -> Option<Op> {
    let ops = |inner: &[Value]| inner.iter().map(read_op).collect::<Option<Vec<Op>>>();
    let (verb, arguments) = op.items().split_first()?;
    Some(match (verb.str(), arguments) {
        ("in", [at, inner @ ..]) => Op::Entered { at: read_address(at)?, digest: None, inner: ops(inner)? },
        (verb @ ("new" | "fill"), [Value::Str(key), inner @ ..]) => {
            Op::Created { key: key.clone(), was_null: verb == "fill", inner: ops(inner)? }
        }
        ("add", addresses) => {
            Op::Added(addresses.iter().map(|at| Some((read_address(at)?, None))).collect::<Option<_>>()?)
        }
        ("set", [at, old, new]) => Op::Replaced { at: read_address(at)?, old: old.clone(), new: new.clone() },
        ("cut", [at, old, after]) => {
            Op::Removed { at: read_address(at)?, old: old.clone(), after: read_address(after) }
        }
        ("move", [Value::Str(name), after]) => {
            Op::Lowered { name: name.clone(), after: after.as_str().map(Text::from) }
        }
        _ => return None,
    })
}

fn write_address(address: &Address) -> Value {
    match address {
        Address::Name(name) => name.as_str().into(),
        Address::Field(field, value) => object! { field.clone() => value.as_str() },
        Address::Value(value) => vec![value.clone()].into(),
    }
}

fn read_address(address: &Value) -> Option<Address> {
    match (address, address.entries(), address.items()) {
        (Value::Str(name), ..) => Some(Address::Name(name.clone())),
        (_, [(field, Value::Str(value))], _) => Some(Address::Field(field.clone(), value.clone())),
        (.., [value]) => Some(Address::Value(value.clone())),
        _ => None,
    }
}
