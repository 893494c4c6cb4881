//! Checks the names in a parsed expression, which needs no workload, and makes its loops pay for what they do.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};

use super::Problem;
use super::functions::{CALLABLE, METERED, RANGE, USE};
use crate::diagnostic::{did_you_mean, some_of};
use crate::limits;
use crate::value::{Step, Value};

const VARIABLES: [&str; 4] = ["values", "workload", "pod", "app"];
const WORKLOAD_FIELDS: [&str; 5] = ["name", "namespace", "kind", "labels", "annotations"];
const TYPES: [&str; 10] = ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];

/// What `values` holds where an expression stands.
#[derive(Clone, Copy)]
pub enum Declared<'a> {
    /// The keys of this mapping.
    Values(&'a Value),
    /// Nothing yet, as the expression is a value's own default.
    Nothing,
}

pub struct Preparer<'a> {
    declared: Declared<'a>,
    /// What one iteration of any loop counts as: no iteration can make more than the expression spells out.
    iteration_cost: i64,
    /// The variables of the loops around the present node.
    locals: Vec<String>,
}

impl Preparer<'_> {
    pub fn prepare(root: &mut IdedExpr, source: &str, declared: Declared) -> Result<(), Problem> {
        Preparer { declared, iteration_cost: source.len() as i64, locals: Vec::new() }.node(root, 0)
    }

    fn node(&mut self, node: &mut IdedExpr, depth: usize) -> Result<(), Problem> {
        if depth > limits::CEL_DEPTH {
            let message = format!("it nests more than {} levels deep", limits::CEL_DEPTH);
            return Err(Problem::invalid(message, "move a part of it into the default of a value"));
        }
        if let Some((IdedExpr { expr: Expr::Ident(variable), .. }, Step::Key(field))) = member(node)
            && !self.locals.contains(variable)
        {
            self.check_field(variable, &field)?;
        }
        let mut children: Vec<&mut IdedExpr> = Vec::new();
        match &mut node.expr {
            // The names that start with `@` are a macro's own.
            Expr::Ident(name) if name.starts_with('@') => {}
            Expr::Ident(name) if self.locals.contains(name) => {
                *node = call(USE, vec![std::mem::take(node)]);
                return Ok(());
            }
            Expr::Ident(name) => self.check_variable(name)?,
            Expr::Literal(_) => {}
            Expr::Select(select) => children.push(&mut select.operand),
            Expr::List(list) => children.extend(&mut list.elements),
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                        children.extend([&mut entry.key, &mut entry.value]);
                    }
                }
            }
            Expr::Call(CallExpr { func_name, target, args }) => {
                prepare_function(func_name)?;
                let is_namespace = |target: &IdedExpr| matches!(&target.expr, Expr::Ident(name) if name == "optional");
                children.extend(target.as_deref_mut().filter(|target| !is_namespace(target)));
                children.extend(args);
            }
            Expr::Comprehension(comprehension) => self.comprehension(comprehension, depth)?,
            Expr::Struct(_) | Expr::Unspecified => {
                return Err(Problem::invalid("there are no message types here", "write a map, as `{'name': 'x'}`"));
            }
        }
        children.into_iter().try_for_each(|child| self.node(child, depth + 1))
    }

    fn comprehension(&mut self, comprehension: &mut ComprehensionExpr, depth: usize) -> Result<(), Problem> {
        let ComprehensionExpr { iter_range, iter_var, accu_var, accu_init, loop_cond, loop_step, result, .. } =
            comprehension;
        self.node(iter_range, depth + 1)?;
        self.node(accu_init, depth + 1)?;
        let cost = IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::Int(self.iteration_cost.into())) };
        *iter_range = call(RANGE, vec![std::mem::take(iter_range), cost]);

        let outer = self.locals.len();
        self.locals.extend([iter_var.clone(), accu_var.clone()]);
        for part in [loop_cond, loop_step, result] {
            self.node(part, depth + 1)?;
        }
        self.locals.truncate(outer);
        Ok(())
    }

    fn check_variable(&self, name: &str) -> Result<(), Problem> {
        if name == "values" && matches!(self.declared, Declared::Nothing) {
            return Err(Problem::invalid("a default cannot use `values`", "combine the values where they are used"));
        }
        if VARIABLES.contains(&name) || TYPES.contains(&name) {
            return Ok(());
        }
        let hint = match self.declared {
            Declared::Values(declared) if declared.get(name).is_some() => format!("did you mean `values.{name}`?"),
            _ => suggestion(name, &VARIABLES, "the variables"),
        };
        Err(Problem::invalid(format!("there is no variable `{name}`"), hint))
    }

    fn check_field(&self, variable: &str, field: &str) -> Result<(), Problem> {
        match (variable, self.declared) {
            ("values", Declared::Values(declared)) if declared.get(field).is_none() => {
                let names = declared.entries().iter().map(|(name, _)| name.as_str());
                let hint = did_you_mean(field, names).unwrap_or_else(|| {
                    format!("declare it under `spec.podgraft.values`; `{field}: null` has no default")
                });
                Err(Problem::invalid(format!("the value `{field}` is not declared"), hint))
            }
            ("workload", _) if !WORKLOAD_FIELDS.contains(&field) => {
                let hint = suggestion(field, &WORKLOAD_FIELDS, "its fields");
                Err(Problem::invalid(format!("`workload` has no `{field}`"), hint))
            }
            _ => Ok(()),
        }
    }
}

fn prepare_function(name: &mut String) -> Result<(), Problem> {
    let is_operator = name.starts_with(['@', '!', '-']) || (name.starts_with('_') && name.ends_with(['_', ']']));
    if !is_operator && !CALLABLE.contains(&name.as_str()) {
        let hint = suggestion(name, &CALLABLE, "the functions");
        return Err(Problem::invalid(format!("there is no function `{name}`"), hint));
    }
    if let Some((_, metered)) = METERED.iter().find(|(plain, _)| plain == name) {
        *name = (*metered).into();
    }
    Ok(())
}

fn suggestion(word: &str, known: &[&str], what: &str) -> String {
    did_you_mean(word, known.iter().copied()).unwrap_or_else(|| format!("{what} are {}", some_of(known, known.len())))
}

fn call(function: &str, args: Vec<IdedExpr>) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Call(CallExpr { func_name: function.into(), target: None, args }) }
}

/// For `a.b`, `a.?b`, `a['b']`, `a[0]` and `has(a.b)`: the `a`, and the step into it.
pub fn member(node: &IdedExpr) -> Option<(&IdedExpr, Step)> {
    let CallExpr { func_name, args, .. } = match &node.expr {
        Expr::Select(select) => return Some((&select.operand, Step::Key(select.field.as_str().into()))),
        Expr::Call(call) => call,
        _ => return None,
    };
    if ![operators::INDEX, operators::OPT_INDEX, operators::OPT_SELECT].contains(&func_name.as_str()) {
        return None;
    }
    let step = match &args.get(1)?.expr {
        Expr::Literal(LiteralValue::String(key)) => Step::Key(key.inner().into()),
        Expr::Literal(LiteralValue::Int(index)) => Step::Index(usize::try_from(*index.inner()).ok()?),
        _ => return None,
    };
    Some((&args[0], step))
}
