//! One expression, compiled once and run for each workload.

use cel::common::value::CowVal;
use cel::context::VariableResolver;
use cel::parser::PrattParser;
use cel::{Context, ExecutionError, IdedExpr};

use super::convert::{self, Nulls};
use super::functions::ENVIRONMENT;
use super::prepare::{Declared, Preparer};
use super::shortcut::Shortcut;
use super::{Problem, budget};
use crate::limits;
use crate::value::{Path, Step, Text, Value};

pub struct Program {
    expression: IdedExpr,
    shortcut: Option<Shortcut>,
    /// The declared values that it may use.
    values: Vec<Text>,
}

impl Program {
    pub fn compile(source: &str, declared: Declared) -> Result<Program, Problem> {
        if source.len() > limits::EXPRESSION_BYTES {
            let message = format!("it is longer than {} bytes", limits::EXPRESSION_BYTES);
            return Err(Problem::invalid(message, "move a part of it into the default of a value"));
        }
        let parser = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(limits::CEL_DEPTH as u16);
        let mut expression = parser.parse(source).map_err(|failure| {
            let reason = failure.errors.first().map_or("", |error| &error.msg);
            let hint = "it must be CEL, whose strings take quotes; for the text itself, write `${{ '${{' }}`";
            Problem::invalid(format!("it does not parse: {}", reason.trim_start_matches("Syntax error: ")), hint)
        })?;
        Preparer::prepare(&mut expression, source, declared)?;
        let values = match declared {
            Declared::Values(declared) if source.contains("values") => declared.entries(),
            Declared::Values(_) | Declared::Nothing => &[],
        };
        let values = values.iter().map(|(name, _)| name.clone()).filter(|name| source.contains(name.as_str()));
        Ok(Program { shortcut: Shortcut::of(&expression), values: values.collect(), expression })
    }

    /// `variables` maps each variable's name to what it holds. A value that has nothing in it is left out of `values`.
    pub fn evaluate(&self, variables: &Value) -> Result<Value, Problem> {
        let found = self.shortcut.as_ref().and_then(|shortcut| shortcut.evaluate(variables));
        found.map_or_else(|| budget::within(|| self.run(variables)), |found| Ok(found.clone()))
    }

    fn run(&self, variables: &Value) -> Result<Value, Problem> {
        let resolver = Resolver(variables);
        let mut context = Context::with_env(ENVIRONMENT.clone());
        context.set_variable_resolver(&resolver);
        match cel::Value::resolve_val(&self.expression, &context) {
            Ok(result) => convert::from_cel(result.as_ref(), 0),
            Err(ExecutionError::NoSuchKey(key))
                if self.values.iter().any(|name| name == key.as_str()) && !variables["values"].has(&key) =>
            {
                Err(Problem::NoValue(key.as_str().into()))
            }
            Err(error) => Err(reworded(error)),
        }
    }
}

/// CEL asks for `pod.spec.volumes` before it asks for `pod`, so only what an expression reads is converted.
struct Resolver<'a>(&'a Value);

impl VariableResolver for Resolver<'_> {
    fn resolve<'b>(&'b self, name: &str) -> Option<CowVal<'b, 'b>> {
        let path = Path::dotted(name);
        let found = Some(path.read(self.0)).filter(|found| !found.is_null())?;
        let nulls = if path.0.first() == Some(&Step::Key("values".into())) { Nulls::Keep } else { Nulls::Drop };
        convert::to_cel(found, nulls).ok().map(CowVal::Owned)
    }
}

/// The crate's own messages print whole values, with a map's keys in any order.
fn reworded(error: ExecutionError) -> Problem {
    let convert = "convert one side with `string(…)` or `int(…)`; a value from an annotation or --set may be text";
    match error {
        ExecutionError::NoSuchKey(key) => Problem::invalid(
            format!("there is no `{key}`"),
            "where a field may be missing, write `a.?b.orValue(…)` or `a[?'b'].orValue(…)`",
        ),
        ExecutionError::IndexOutOfBounds(_) => {
            Problem::invalid("the list has no such item", "where an item may be missing, write `a[?0].orValue(…)`")
        }
        ExecutionError::UnsupportedBinaryOperator(_, left, right)
        | ExecutionError::ValuesNotComparable(left, right) => {
            Problem::invalid(format!("an operator does not take {} with {}", left.type_of(), right.type_of()), convert)
        }
        ExecutionError::NoSuchOverload(overload) => {
            let (function, types) = (overload.function().trim_start_matches('@'), overload.argument_types().join(", "));
            Problem::invalid(format!("`{function}` does not take ({types})"), convert)
        }
        ExecutionError::UnexpectedType { got, want } => Problem::invalid(format!("it has {got} for {want}"), convert),
        ExecutionError::FunctionError { function, message } => {
            Problem::invalid(format!("`{function}` fails: {message}"), "check what it is given")
        }
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
            Problem::invalid("it divides by zero", "guard it, as in `b == 0 ? 0 : a / b`")
        }
        ExecutionError::Overflow(..) => Problem::invalid("a number does not fit in 64 bits", "use smaller numbers"),
        ExecutionError::DuplicateKey(_) => Problem::invalid("a map has one key twice", "keep one of the two"),
        _ => Problem::invalid("an operator or function is given something that it does not take", convert),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(source: &str) -> Result<String, Problem> {
        let declared = Value::from_json(r#"{"port": 80, "issuer": null, "map": {}}"#).unwrap();
        let variables = r#"{"values": {"port": 80, "map": {"z": 1, "a": null}}, "workload": {"name": "web"},
            "app": {"image": "r.example:5000/web:1.2", "ports": [{"containerPort": 8080}], "env": null},
            "pod": {"metadata": {"labels": {"d": "4", "b": "2", "e": "5", "a": "1", "c": "3"}}}}"#;
        let program = Program::compile(source, Declared::Values(&declared))?;
        program.evaluate(&Value::from_json(variables).unwrap()).map(|result| result.to_string())
    }

    fn refusal(source: &str) -> String {
        match evaluate(source) {
            Err(Problem::Invalid { message, .. }) => message,
            other => panic!("{source} gives {other:?}"),
        }
    }

    #[test]
    fn expressions_read_their_variables() {
        for (source, result) in [
            ("values.port + 1", "81"),
            ("values.map", r#"{"z":1,"a":null}"#),
            ("values.map.a", "null"),
            ("app.ports[0].containerPort", "8080"),
            ("has(app.env) || has(values.issuer)", "false"),
            ("values.?issuer.orValue('none')", r#""none""#),
            ("values.port > 1 ? 1.5 : values.issuer", "1.5"),
            ("pod.metadata.labels[?'team']", "null"),
            ("pod.metadata.labels[?'team'].orValue(workload.name)", r#""web""#),
            ("pod.metadata.labels.map(k, k + pod.metadata.labels[k]).join(',')", r#""a1,b2,c3,d4,e5""#),
            ("app.ports.map(app, {'b': app.containerPort, 'a': 1u})", r#"[{"a":1,"b":8080}]"#),
            ("image(app.image)", r#"{"digest":"","repository":"r.example:5000/web","tag":"1.2"}"#),
            ("workload.name.replace('e', '-').upperAscii().split('-')", r#"["W","B"]"#),
            ("workload.name.matches('^w.b$') && optional.of(2).value() == 2", "true"),
        ] {
            assert_eq!(evaluate(source).as_deref(), Ok(result), "{source}");
        }
        for source in ["values.issuer", "'a' + values['issuer']", "values.issuer.size() > 0 || false"] {
            assert_eq!(evaluate(source), Err(Problem::NoValue("issuer".into())), "{source}");
        }
    }

    #[test]
    fn a_shortcut_gives_what_cel_gives() {
        let variables = r#"{"values": {"map": {"text": "a", "empty": "", "none": null, "one": 1, "map": {"z": "b", "a": null}}},
            "app": {"text": "c", "none": null, "list": [{"text": "d"}], "map": {"text": "e", "none": null}}}"#;
        let variables = Value::from_json(variables).unwrap();
        let holders = [
            "values.map",
            "app",
            "app.map",
            "app.?map",
            "app.list",
            "app.list[0]",
            "app.text",
            "app.none",
            "app.?absent",
        ];
        let keys = ["text", "empty", "none", "one", "map", "absent"];
        let others = ["'f'", "1", "app.text", "app.?text", "app.map", "app.absent", "app.?absent.orValue('g')"];
        let mut taken = 0;
        for holder in holders {
            for member in keys.iter().flat_map(|key| [format!(".?{key}"), format!("[?'{key}']"), format!(".{key}")]) {
                for other in others {
                    let source = format!("{holder}{member}.orValue({other})");
                    let program = Program::compile(&source, Declared::Values(&variables["values"])).unwrap();
                    if let Some(found) = program.shortcut.as_ref().and_then(|shortcut| shortcut.evaluate(&variables)) {
                        assert_eq!(budget::within(|| program.run(&variables)).as_ref(), Ok(found), "{source}");
                        taken += 1;
                    }
                }
            }
        }
        assert!(taken > 100, "{taken}");
    }

    #[test]
    fn a_wrong_name_is_refused_even_where_it_is_never_reached() {
        for (source, message) in [
            ("true || values.prot", "the value `prot` is not declared"),
            ("true || has(values.prot)", "the value `prot` is not declared"),
            ("true || values[?'prot']", "the value `prot` is not declared"),
            ("true || workload.nme", "`workload` has no `nme`"),
            ("true || [1].all(x, y)", "there is no variable `y`"),
            ("true || 'a'.format([])", "there is no function `format`"),
        ] {
            assert_eq!(refusal(source), message);
        }
    }

    #[test]
    fn no_expression_runs_long_or_grows_large() {
        let ten = "[0,1,2,3,4,5,6,7,8,9]";
        let loops = ["a", "b", "c", "d", "e"].iter().fold("true".into(), |body, v| format!("{ten}.all({v}, {body})"));
        let eightfold = format!("['abcdefgh']{}", ".map(s, s + s + s + s + s + s + s + s)".repeat(12));
        let squared = format!("'a'{}", format!(".replace('a', '{}')", "a".repeat(100)).repeat(8));
        let nested = format!("[0]{}", ".map(x, [x, x, x, x, x, x, x, x])".repeat(12));
        assert_eq!(refusal(&format!("{loops} || true")), "it takes more than 10000 iterations");
        for source in [eightfold, squared, nested] {
            assert_eq!(refusal(&source), "it handles more than 4 MiB", "{source}");
        }
        for source in ["(".repeat(2000), "-".repeat(2000) + "a", vec!["1"; 1000].join("+"), "1".repeat(5000)] {
            refusal(&source);
        }
        assert_eq!(evaluate(&vec!["1"; limits::CEL_DEPTH].join("+")), Ok(limits::CEL_DEPTH.to_string()));
    }
}
