//! Objects that make Pods, and that injection does not reach.

use tiny_sort::stable;

use super::Engine;
use crate::diagnostic::{Code, Diagnostic, Findings, nearest};
use crate::kube::pod;
use crate::manifest::{Kind, KindInfo, Object, PathPattern, Template, operators};
use crate::policy::{Candidate, lint, marks};
use crate::value::{Path, Value};

/// Whether an object is of a kind that holds templates. Says so if it seems to make Pods that stay uninjected.
pub fn is_workload(engine: &Engine, object: &Object, findings: &mut Findings) -> bool {
    let templates = object.templates(&engine.options.kinds);
    if !engine.is_idle() && !object.id.is("", "Namespace") {
        marks::check_object(object, &templates, &|key| engine.selected_keys.contains(key), findings);
        findings.extend(templates.iter().filter_map(|template| unquoted_label(engine, template)));
    }
    let Some(kind) = Kind::of(&object.id, &engine.options.kinds) else {
        findings.extend(unknown_kind(engine, object));
        return false;
    };
    if engine.is_idle() || !templates.is_empty() {
        return true;
    }
    if kind != Kind::Custom {
        findings.extend(misplaced_template(object, kind));
    } else {
        let message = format!("no template path of the kind {} finds a template here", object.id.kind);
        let hint = match template_paths(object).as_str() {
            "" => "check the paths under `workloads` in podgraft.yaml".into(),
            paths => format!("it seems to need `templates: [{paths}]`"),
        };
        findings.push(Diagnostic::warning(Code::InvalidWorkload, message).hint(hint).about(&object.subject));
    }
    true
}

/// A label that a selector reads, and that YAML does not take for text.
fn unquoted_label(engine: &Engine, template: &Template) -> Option<Diagnostic> {
    let mut labels = pod::labels(template.value).entries().iter();
    let is_unquoted = |value: &Value| matches!(value, Value::Bool(_) | Value::Int(_) | Value::Float(_));
    let (key, value) = labels.find(|(key, value)| is_unquoted(value) && engine.selected_keys.contains(key))?;
    let message = format!("the label `{key}` is {}, which no selector matches and kubectl refuses", value.type_name());
    let finding = Diagnostic::warning(Code::InvalidWorkload, message).hint("put its value in quotes");
    Some(finding.at(Path::dotted("metadata.labels").key(key)).within(&template.workload.subject, &template.path))
}

fn misplaced_template(object: &Object, kind: Kind) -> Option<Diagnostic> {
    let (path, _) = object.apparent_templates().into_iter().next()?;
    let (expected, _) = kind.info().templates.first()?;
    let message = format!("a {} has no Pod template here, so nothing is injected", object.id.kind);
    let hint = format!("it belongs at `{expected}`; check the spelling and the indentation");
    Some(Diagnostic::warning(Code::InvalidWorkload, message).at(path).hint(hint).about(&object.subject))
}

/// A built-in kind under a wrong name or group. The group of a custom kind always has a dot.
fn misspelt_kind(object: &Object) -> Option<Diagnostic> {
    let id = &object.id;
    if pod::containers(&object.value).is_empty() && object.apparent_templates().is_empty() {
        return None;
    }
    let is_near = |info: &&KindInfo| !id.group.contains('.') || info.groups.contains(&&*id.group);
    let name = nearest(&id.kind, Kind::table().iter().filter(is_near).map(|info| info.name))?;
    let meant = Kind::table().iter().filter(is_near).find(|info| info.name == name)?;
    let (field, correction) = match meant.groups.first()? {
        _ if meant.groups.contains(&&*id.group) => ("kind", format!("`kind: {name}`")),
        &"" => ("apiVersion", format!("`apiVersion: v1` and `kind: {name}`")),
        group if group.contains('.') => ("apiVersion", format!("`kind: {name}` in the group {group}")),
        group => ("apiVersion", format!("`apiVersion: {group}/v1` and `kind: {name}`")),
    };
    let message = format!("Kubernetes has no kind {} in {}, so it is left alone", id.kind, object.api_version);
    let finding = Diagnostic::warning(Code::UnknownKind, message).hint(format!("did you mean {correction}?"));
    Some(finding.at(field).about(&object.subject))
}

fn unknown_kind(engine: &Engine, object: &Object) -> Option<Diagnostic> {
    lint::misspelt_policy(object)
        .or_else(|| misspelt_kind(object))
        .or_else(|| undeclared(engine, object))
        .or_else(|| unreachable(engine, object))
}

fn undeclared(engine: &Engine, object: &Object) -> Option<Diagnostic> {
    let namespace = object.id.namespace_or(&engine.options.namespace);
    let is_matched = |template: &Value| {
        !engine.selection.policies_for(&Candidate::labelled(namespace, pod::labels(template))).is_empty()
    };
    let (path, _) = object.apparent_templates().into_iter().find(|(_, template)| is_matched(template))?;
    let kind = &object.id.kind;
    let message =
        format!("a policy matches a Pod template in this {kind}, but that kind is not known, so it is left alone");
    let flag = operators::workloads_name(&object.id).map(|name| format!("pass --workloads {name}, or "));
    let hint = format!(
        "{}add to the spec in podgraft.yaml: `workloads: [{{group: {}, kind: {}, templates: [{}]}}]`",
        flag.unwrap_or_default(),
        Value::from(object.id.group.as_str()),
        Value::from(kind.as_str()),
        template_paths(object)
    );
    Some(Diagnostic::warning(Code::UnknownKind, message).at(path).hint(hint).about(&object.subject))
}

fn unreachable(engine: &Engine, object: &Object) -> Option<Diagnostic> {
    let way = operators::way_to_reach(&object.id).filter(|_| !engine.policies.is_empty())?;
    engine.usage.unreachable.mark();
    let message = format!("a {} makes Pods but holds no Pod template, so nothing is injected", object.id.kind);
    Some(Diagnostic::note(Code::UnreachableKind, message).hint(way).about(&object.subject))
}

/// The paths of all that looks like a template in an object, as the items of a YAML flow list.
fn template_paths(object: &Object) -> String {
    let mut paths: Vec<String> = Vec::new();
    for (path, _) in object.apparent_templates() {
        paths.push(Value::from(PathPattern::over_all_items(&path).to_string()).to_string());
    }
    stable::sort(&mut paths);
    paths.dedup();
    paths.join(", ")
}
