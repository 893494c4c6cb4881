//! `podgraft.dev/override`: a workload's own patches for the containers that policies inject into it.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Findings, Subject, did_you_mean, some_of};
use crate::inject::context::{Context, InjectedContainer};
use crate::inject::report::Override;
use crate::kube::schema::{self, KubeVersion};
use crate::kube::{Dialect, pod, strategic};
use crate::manifest::{Kind, Object, Template};
use crate::policy::marks::{self, OVERRIDABLE};
use crate::value::{Path, Step, Text, Value};
use crate::yaml::{Document, Syntax};

pub const OVERRIDE_ANNOTATION: &str = marks::OVERRIDE;

pub fn apply(context: &mut Context, pod: &mut Value) -> Result<(), Diagnostic> {
    if context.engine.is_idle() {
        return Ok(());
    }
    let target = context.target;
    let expects_all = !target.is_layered && target.template.role.is_empty();
    for overrides in Overrides::of(target.template) {
        context.report.overrides.extend(overrides.apply(pod, &context.containers, expects_all, context.findings)?);
    }
    Ok(())
}

pub fn warn_of_ignored(context: &mut Context, _: &mut Value) -> Result<(), Diagnostic> {
    if !context.containers.is_empty() {
        context.findings.extend(Overrides::of(context.target.template).iter().map(Overrides::ignored));
    }
    Ok(())
}

/// One annotation's text, and where it is.
struct Overrides<'a> {
    workload: &'a Object,
    path: Path,
    text: &'a Value,
}

impl<'a> Overrides<'a> {
    /// The workload's, then the template's.
    fn of(template: &Template<'a>) -> Vec<Overrides<'a>> {
        let workload = template.workload;
        let mut found = Vec::new();
        if let Some(text) = pod::annotations(&workload.value).get(OVERRIDE_ANNOTATION) {
            found.push(Overrides { workload, path: pod::annotation_path(OVERRIDE_ANNOTATION), text });
        }
        if let Some(text) =
            pod::annotations(template.value).get(OVERRIDE_ANNOTATION).filter(|_| template.kind != Kind::Pod)
        {
            found.push(Overrides {
                workload,
                path: template.path.join(&pod::annotation_path(OVERRIDE_ANNOTATION)),
                text,
            });
        }
        found
    }

    fn ignored(&self) -> Diagnostic {
        let message =
            format!("Kruise and Kuperator ignore `{OVERRIDE_ANNOTATION}`, so Pods get the policy's container as it is");
        let finding = Diagnostic::warning(Code::UnusedOverride, message).at(self.path.clone());
        finding.hint("only `podgraft inject` applies overrides").about(&self.workload.subject)
    }

    /// `expects_all` is false where another template or another owner may have the container that a name means.
    fn apply(
        &self,
        pod: &mut Value,
        injected: &[InjectedContainer],
        expects_all: bool,
        findings: &mut Findings,
    ) -> Result<Vec<Override>, Diagnostic> {
        let Some(text) = self.text.as_str() else {
            let message = format!("`{OVERRIDE_ANNOTATION}` must be a string that holds YAML; put `|` after its colon");
            return Err(Diagnostic::error(Code::InvalidOverride, message)
                .at(self.path.clone())
                .about(&self.workload.subject));
        };
        let document = Document::parse(text, Syntax::Yaml)
            .map_err(|error| self.place(Diagnostic::error(Code::InvalidOverride, error.message), error.offset))?;
        let at = |finding: Diagnostic, path: &Path| self.place(finding, document.root().locate(path).start);
        let patches = document.value();
        if !patches.is_map() && !patches.is_null() {
            let message = "an override maps the name of an injected container to a patch for it";
            return Err(self.place(Diagnostic::error(Code::InvalidOverride, message), 0));
        }

        let mut applied = Vec::new();
        for (name, patch) in patches.entries() {
            let path = Path::default().key(name);
            let container = injected.iter().find(|container| container.name == name);
            let outcome = check(name, patch).and_then(|()| container.map_or(Ok(()), |found| found.patch(pod, patch)));
            if let Err(fault) = outcome {
                let fault =
                    if container.is_none() { without_container(name, injected).unwrap_or(fault) } else { fault };
                let path = path.join(&fault.path);
                return Err(at(Diagnostic { code: Code::InvalidOverride, ..fault }, &path));
            }
            match container {
                Some(InjectedContainer { policy, .. }) => {
                    let fields = patched_fields(patch).map(Text::from).collect();
                    applied.push(Override { container: name.clone(), policy: policy.clone(), fields });
                }
                None if expects_all => findings.push(at(unused(name, injected), &path)),
                None => {}
            }
        }
        Ok(applied)
    }

    /// Points a finding at a byte of the annotation's text, or else at the annotation.
    fn place(&self, finding: Diagnostic, offset: usize) -> Diagnostic {
        let Subject { label, file, .. } = &*self.workload.subject;
        let finding = finding.at(self.path.clone());
        match self.offset_in_file(offset) {
            Some(offset) => {
                let span = offset..offset;
                finding.about(&Arc::new(Subject {
                    label: label.clone(),
                    file: file.clone(),
                    span,
                    path: Path::default(),
                }))
            }
            None => finding.about(&self.workload.subject),
        }
    }

    /// Only a literal block keeps the text's lines as they are.
    fn offset_in_file(&self, offset: usize) -> Option<usize> {
        let subject = &self.workload.subject;
        let outer = subject.file.text.get(subject.span.clone())?;
        let start = Document::parse(outer, Syntax::Yaml).ok()?.root().locate(&subject.path.join(&self.path)).start;
        let inner = self.text.str();
        let before = inner.get(..offset.min(inner.trim_end().len()))?;
        let row = before.matches('\n').count();
        let column = before.len() - before.rfind('\n').map_or(0, |newline| newline + 1);
        let wanted = inner.lines().nth(row)?;
        // The block's own line comes first.
        let line = outer.get(start..)?.lines().nth(row + 1).filter(|line| line.ends_with(wanted))?;
        let line_start = line.as_ptr().addr() - subject.file.text.as_ptr().addr();
        Some(line_start + line.len() - wanted.len() + column)
    }
}

impl InjectedContainer<'_> {
    fn patch(&self, pod: &mut Value, patch: &Value) -> Result<(), Diagnostic> {
        if let Some(listed) = pod::annotations(self.policy_object)[OVERRIDABLE].as_str() {
            let is_allowed = |field: &str| listed.split(',').any(|allowed| allowed.trim() == field);
            if let Some(field) = patched_fields(patch).find(|field| !is_allowed(field)) {
                let message = format!("{} does not let `{field}` be overridden", self.policy.without_namespace());
                let hint = format!("its annotation `{OVERRIDABLE}` allows only `{listed}`");
                return Err(Diagnostic::error(Code::InvalidOverride, message)
                    .at(Path::default().key(field))
                    .hint(hint));
            }
        }
        for list in pod::CONTAINER_LISTS {
            for container in pod.at("spec").each_mut(list) {
                let Some(twin) = self.in_pod.iter().position(|name| name == container.name()) else { continue };
                let mut patch = patch.clone();
                patch.remove("name");
                // The idle twin keeps its empty image.
                if twin > 0 {
                    patch.remove("image");
                }
                *container = strategic::merge(container, &patch)
                    .map_err(|error| Diagnostic::error(Code::InvalidOverride, error.message).at(error.path))?;
            }
        }
        Ok(())
    }
}

/// A directive such as `$setElementOrder/env` counts as the list that it is about.
fn patched_fields(patch: &Value) -> impl Iterator<Item = &str> {
    let keys = patch.entries().iter().map(|(key, _)| key.split_once('/').map_or(key.as_str(), |(_, list)| list));
    keys.filter(|key| *key != "name")
}

/// A misspelt field would be dropped by the API server without a word, so it is an error here.
fn check(name: &str, patch: &Value) -> Result<(), Diagnostic> {
    let refuse = |field: &str, message: &str| {
        Err(Diagnostic::error(Code::InvalidOverride, message).at(Path::default().key(field)))
    };
    if patch.get("name").is_some_and(|new| new.str() != name) {
        return refuse("name", "an override cannot rename a container");
    }
    if let Some(directive) = ["$patch", "$retainKeys"].into_iter().find(|directive| patch.has(directive)) {
        return refuse(
            directive,
            "an override patches a container's fields, and cannot replace or delete it as a whole",
        );
    }
    let mut found = Findings::new();
    schema::decode(&without_directives(patch), "Container", KubeVersion::Current, Dialect::default(), &mut found);
    match found.into_iter().next() {
        Some(Diagnostic { code, message, hint, path, .. }) => {
            let message = match path.0.last() {
                Some(Step::Key(key)) if code == Code::UnknownField => format!("unknown field `{key}`"),
                _ => message,
            };
            Err(Diagnostic { hint, ..Diagnostic::error(Code::InvalidOverride, message).at(path) })
        }
        None => Ok(()),
    }
}

fn without_directives(patch: &Value) -> Value {
    match patch {
        Value::Map(entries) => {
            let fields = entries.iter().filter(|(key, _)| !key.starts_with('$'));
            fields.map(|(key, child)| (key.clone(), without_directives(child))).collect()
        }
        Value::List(items) => items.iter().map(without_directives).collect(),
        scalar => scalar.clone(),
    }
}

/// The error for an override that starts with a field, where a container's name belongs.
fn without_container(key: &str, injected: &[InjectedContainer]) -> Option<Diagnostic> {
    let is_field = schema::field_names("Container").contains(&key);
    let name = injected.first().map_or("NAME", |container| &container.name);
    let example = if is_field { key } else { "image" };
    (is_field || matches!(key, "spec" | "containers" | "initContainers")).then(|| {
        Diagnostic::error(
            Code::InvalidOverride,
            format!("an override starts with a container's name, not with `{key}`"),
        )
        .hint(format!("write `{name}: {{{example}: …}}`"))
    })
}

fn unused(name: &str, injected: &[InjectedContainer]) -> Diagnostic {
    let names: Vec<&str> = injected.iter().map(|container| container.name.as_str()).collect();
    let hint = match did_you_mean(name, names.iter().copied()) {
        Some(hint) => hint,
        None if names.is_empty() => "`podgraft explain` says why no policy adds one".into(),
        None => format!("the injected containers are {}", some_of(&names, 8)),
    };
    Diagnostic::warning(Code::UnusedOverride, format!("no policy injects a container `{name}` to override")).hint(hint)
}
