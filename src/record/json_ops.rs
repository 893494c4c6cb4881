//! Operations as JSON, as format 1 writes them all.

use super::join::{Join, OwnPart, Part};
use super::op::{Address, Op};
use crate::value::{Text, Value, json, object};

/// Straight to text, as every injected workload needs it.
pub fn write(out: &mut String, op: &Op) {
    let name = |name: &Text| Value::Str(name.clone());
    match op {
        Op::Entered { at, inner, .. } => write_list(out, "in", &[write_address(at)], inner),
        Op::Created { key, was_null, inner } => {
            write_list(out, if *was_null { "fill" } else { "new" }, &[name(key)], inner);
        }
        Op::Added(additions) => {
            write_list(out, "add", &Vec::from_iter(additions.iter().map(|(at, _)| write_address(at))), &[]);
        }
        Op::Replaced { at, old, new } => write_list(out, "set", &[write_address(at), old.clone(), new.clone()], &[]),
        Op::Removed { at, old, after } => {
            let after = after.as_ref().map(write_address).unwrap_or_default();
            write_list(out, "cut", &[write_address(at), old.clone(), after], &[]);
        }
        Op::Lowered { name: moved, after } => {
            write_list(out, "move", &[name(moved), after.as_ref().map(name).unwrap_or_default()], &[]);
        }
        Op::Joined(join) => write_list(out, "join", &write_join(join), &[]),
    }
}

fn write_list(out: &mut String, verb: &str, arguments: &[Value], inner: &[Op]) {
    out.push_str("[\"");
    out.push_str(verb);
    out.push('"');
    for argument in arguments {
        out.push(',');
        json::append(out, argument);
    }
    for op in inner {
        out.push(',');
        write(out, op);
    }
    out.push(']');
}

pub fn read(op: &Value) -> Option<Op> {
    let ops = |inner: &[Value]| inner.iter().map(read).collect::<Option<Vec<Op>>>();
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
        ("join", [Value::Str(variable), own, parts @ ..]) => Op::Joined(read_join(variable, own, parts)?),
        _ => return None,
    })
}

fn write_join(Join { variable, own, parts }: &Join) -> Vec<Value> {
    let own = match own {
        OwnPart::Nothing => "none".into(),
        OwnPart::Text => "text".into(),
        OwnPart::EnvFrom => "envFrom".into(),
        OwnPart::Renamed(name) => object! { "renamed" => name.as_str() },
    };
    let part = |Part { text, separator, goes_first }: &Part| {
        let words: [&str; 3] = [if *goes_first { "prepend" } else { "append" }, text, separator];
        words.into_iter().map(Value::from).collect()
    };
    [variable.as_str().into(), own].into_iter().chain(parts.iter().map(part)).collect()
}

fn read_join(variable: &Text, own: &Value, parts: &[Value]) -> Option<Join> {
    let own = match own.str() {
        "none" => OwnPart::Nothing,
        "text" => OwnPart::Text,
        "envFrom" => OwnPart::EnvFrom,
        _ => OwnPart::Renamed(own["renamed"].as_str()?.into()),
    };
    let part = |part: &Value| {
        let [Value::Str(side), Value::Str(text), Value::Str(separator)] = part.items() else { return None };
        Some(Part { text: text.clone(), separator: separator.clone(), goes_first: side == "prepend" })
    };
    Some(Join { variable: variable.clone(), own, parts: parts.iter().map(part).collect::<Option<_>>()? })
}

pub fn write_address(address: &Address) -> Value {
    match address {
        Address::Name(name) => name.as_str().into(),
        Address::Field(field, value) => object! { field.clone() => value.as_str() },
        Address::Value(value) => vec![value.clone()].into(),
    }
}

pub fn read_address(address: &Value) -> Option<Address> {
    match (address, address.entries(), address.items()) {
        (Value::Str(name), ..) => Some(Address::Name(name.clone())),
        (_, [(field, Value::Str(value))], _) => Some(Address::Field(field.clone(), value.clone())),
        (.., [value]) => Some(Address::Value(value.clone())),
        _ => None,
    }
}
