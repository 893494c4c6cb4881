//! The expressions that only look something up, as most do. They need no CEL, which is many times slower.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr, LiteralValue, operators};

use super::prepare;
use crate::value::{Path, Step, Text, Value};

pub enum Shortcut {
    /// `app.ports[0].name`. It also keeps a mapping's keys in their order.
    Lookup(Path),
    /// `'none'`.
    Literal(Value),
    /// `mapping[?'key'].orValue(otherwise)`, or the same with `.?key`.
    KeyOr { mapping: Path, key: Text, otherwise: Box<Shortcut> },
}

impl Shortcut {
    pub fn of(node: &IdedExpr) -> Option<Shortcut> {
        match &node.expr {
            Expr::Literal(LiteralValue::String(text)) => Some(Shortcut::Literal(text.inner().into())),
            Expr::Call(CallExpr { func_name, target: Some(optional), args }) if func_name == "orValue" => {
                let [otherwise] = args.as_slice() else { return None };
                let (mapping, Step::Key(key)) = prepare::member(optional).filter(|_| is_optional(optional))? else {
                    return None;
                };
                Some(Shortcut::KeyOr { mapping: path(mapping)?, key, otherwise: Box::new(Shortcut::of(otherwise)?) })
            }
            _ => path(node).map(Shortcut::Lookup),
        }
    }

    /// `None` where CEL must decide, or say what is wrong.
    pub fn evaluate<'a>(&'a self, variables: &'a Value) -> Option<&'a Value> {
        match self {
            Shortcut::Lookup(path) => Some(path.read(variables)).filter(|found| !found.is_null()),
            Shortcut::Literal(text) => Some(text),
            Shortcut::KeyOr { mapping, key, otherwise } => {
                let mapping = Some(mapping.read(variables)).filter(|mapping| mapping.is_map())?;
                let otherwise = otherwise.evaluate(variables)?;
                // CEL would sort a mapping's keys, and drop its nulls.
                Some(mapping.get(key).unwrap_or(otherwise)).filter(|found| found.as_str().is_some())
            }
        }
    }
}

fn is_optional(member: &IdedExpr) -> bool {
    let optional = [operators::OPT_INDEX, operators::OPT_SELECT];
    matches!(&member.expr, Expr::Call(call) if optional.contains(&call.func_name.as_str()))
}

fn path(node: &IdedExpr) -> Option<Path> {
    match &node.expr {
        Expr::Ident(variable) => return Some(Path::default().key(variable)),
        Expr::Select(select) if select.test => return None,
        _ => {}
    }
    let (holder, step) = prepare::member(node)?;
    let mut path = path(holder)?;
    path.0.push(step);
    Some(path)
}
