//! Data on its way into CEL, and back.

use std::collections::HashMap;

use cel::ExecutionError;
use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelOptional, CelString, CelUInt,
};
use cel::common::value::Val;
use tiny_sort::stable;

use super::{Problem, budget};
use crate::limits;
use crate::value::{Text, Value};

/// What a number, or any other node, counts as beside its text.
pub const NODE_BYTES: usize = 8;

/// What becomes of a key whose value is null.
#[derive(Clone, Copy, PartialEq)]
pub enum Nulls {
    Keep,
    /// As the API server does.
    Drop,
}

pub fn to_cel<'v>(value: &'v Value, nulls: Nulls) -> Result<Box<dyn Val + 'v>, ExecutionError> {
    budget::spend_bytes(NODE_BYTES + value.str().len())?;
    Ok(match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(flag) => Box::new(CelBool::from(*flag)),
        Value::Int(number) => Box::new(CelInt::from(*number)),
        Value::Float(number) => Box::new(CelDouble::from(*number)),
        Value::Str(text) => Box::new(CelString::from(text.as_str())),
        Value::List(items) => {
            let items: Result<Vec<_>, _> = items.iter().map(|item| to_cel(item, nulls)).collect();
            Box::new(CelList::from(items?))
        }
        Value::Map(entries) => {
            let mut map = HashMap::new();
            for (key, child) in entries.iter().filter(|(_, child)| nulls == Nulls::Keep || !child.is_null()) {
                budget::spend_bytes(key.len())?;
                map.insert(CelMapKey::from(key.as_str()), to_cel(child, nulls)?);
            }
            Box::new(CelMap::from(map))
        }
    })
}

/// CEL's maps have no order, so the keys are sorted. An optional that holds nothing is null.
pub fn from_cel(result: &dyn Val, depth: usize) -> Result<Value, Problem> {
    if depth > limits::CEL_DEPTH {
        let message = format!("its result nests more than {} levels deep", limits::CEL_DEPTH);
        return Err(Problem::invalid(message, "flatten it"));
    }
    if let Some(optional) = result.downcast_ref::<CelOptional>() {
        return optional.option().map_or(Ok(Value::Null), |inner| from_cel(inner, depth + 1));
    }
    if let Some(list) = result.downcast_ref::<CelList>() {
        return list.inner().iter().map(|item| from_cel(item.as_ref(), depth + 1)).collect();
    }
    if let Some(map) = result.downcast_ref::<CelMap>() {
        let mut entries = Vec::new();
        for key in sorted_keys(map) {
            let Some(name) = key.inner().downcast_ref::<CelString>() else {
                return Err(Problem::invalid("its result has a key that is no string", "wrap the key in `string(…)`"));
            };
            entries.push((Text::from(name.inner()), from_cel(map.inner()[key].as_ref(), depth + 1)?));
        }
        return Ok(Value::from_iter(entries));
    }
    scalar_from_cel(result).ok_or_else(|| {
        let message = format!("its result holds a {} that YAML has no form for", result.get_type().name());
        Problem::invalid(message, "wrap it in `string(…)`")
    })
}

fn scalar_from_cel(result: &dyn Val) -> Option<Value> {
    if let Some(text) = result.downcast_ref::<CelString>() {
        Some(text.inner().into())
    } else if let Some(number) = result.downcast_ref::<CelInt>() {
        Some(Value::Int(*number.inner()))
    } else if let Some(number) = result.downcast_ref::<CelUInt>() {
        i64::try_from(*number.inner()).ok().map(Value::Int)
    } else if let Some(number) = result.downcast_ref::<CelDouble>() {
        number.inner().is_finite().then(|| Value::number(*number.inner()))
    } else if let Some(flag) = result.downcast_ref::<CelBool>() {
        Some(Value::Bool(*flag.inner()))
    } else {
        result.downcast_ref::<CelNull>().map(|_| Value::Null)
    }
}

pub fn sorted_keys<'m, 'v>(map: &'m CelMap<'v>) -> Vec<&'m CelMapKey<'v>> {
    let mut keys = Vec::from_iter(map.inner().keys());
    stable::sort(&mut keys);
    keys
}

pub fn size(value: &Value) -> usize {
    let of_items: usize = value.items().iter().map(size).sum();
    let of_entries: usize = value.entries().iter().map(|(key, child)| key.len() + size(child)).sum();
    NODE_BYTES + value.str().len() + of_items + of_entries
}
