//! `podgraft.app`: variables and mounts for the application's own containers.

use super::variables;
use crate::cluster::config::{self, Config};
use crate::diagnostic::{Code, Diagnostic, Findings, some_of};
use crate::inject::context::Context;
use crate::kube::pod::{self, CONTAINER_LISTS};
use crate::kube::references::ReferenceKind;
use crate::kube::{defaults, expansion};
use crate::policy::PolicyId;
use crate::record::join::{Join, OwnPart, Part};
use crate::sidecarset::is_injected;
use crate::value::{Path, Text, Value};

/// One policy's entry of `env` or `volumeMounts`.
type Wish<'a> = (&'a PolicyId, &'a Value);

pub fn apply(context: &mut Context, pod: &mut Value) -> Result<(), Diagnostic> {
    let edits = context.report.blocks("app");
    if edits.is_empty() {
        return Ok(());
    }
    let source = variables::before_injection(context.target);
    let targets = edits.iter().map(|(policy, app)| targets(policy, app, &source, pod, context.findings));
    let targets: Vec<Vec<Text>> = targets.collect();
    let objects = context.engine.policies.namespaced.of(context.target.namespace);

    for list in CONTAINER_LISTS {
        for container in pod.at("spec").each_mut(list) {
            let name = Text::from(container.name());
            let reaching = || edits.iter().zip(&targets).filter(|(_, names)| names.contains(&name));
            let wishes = |field: &'static str| {
                reaching().flat_map(move |((policy, app), _)| app[field].items().iter().map(move |it| (policy, it)))
            };
            let mut editor = Editor {
                path: Path::dotted("spec").key(list).named(&name),
                own: context.original["spec"][list].named(&name).cloned().unwrap_or_else(|| container.clone()),
                container,
                config: &|kind, name| objects?.config(kind, name),
                findings: context.findings,
            };
            for wish in wishes("env").filter(|(_, variable)| variable.has("value") || variable.has("valueFrom")) {
                editor.set_variable(wish)?;
            }
            for join in joins(wishes("env")) {
                context.report.joins.push(editor.join(join));
            }
            for wish in wishes("volumeMounts") {
                editor.add("volumeMounts", "mountPath", wish)?;
            }
        }
    }
    Ok(())
}

/// The names of the containers that one policy's `app` is for.
fn targets(policy: &PolicyId, app: &Value, source: &Value, pod: &Value, findings: &mut Findings) -> Vec<Text> {
    let name_of = |container: &Value| Text::from(container.name());
    let named: Vec<Text> = match &app["containers"] {
        Value::Null => return Vec::from_iter(variables::app_of(source).map(name_of)),
        Value::Str(word) if word == "all" => {
            return pod::all_containers(source).filter(|container| !is_injected(container)).map(name_of).collect();
        }
        Value::Str(only) => vec![only.clone()],
        names => names.items().iter().map(|name| name.str().into()).collect(),
    };
    if !named.is_empty() && !pod::all_containers(pod).any(|container| named.contains(&name_of(container))) {
        let (policy, names) = (policy.without_namespace(), some_of(&named, 4));
        let message = format!("`app` of {policy} is for the containers {names}, and this Pod has none of them");
        let hint = "correct `podgraft.app.containers`, or leave it out to mean the Pod's main container";
        findings.push(Diagnostic::warning(Code::UnknownValue, message).at("spec.containers").hint(hint));
    }
    named
}

/// For each variable, what all policies add to it.
fn joins<'a>(wishes: impl Iterator<Item = Wish<'a>>) -> Vec<Join> {
    let mut joins: Vec<Join> = Vec::new();
    for (_, wish) in wishes {
        for (field, goes_first) in [("prepend", true), ("append", false)] {
            let Some(text) = wish[field].as_str().filter(|text| !text.is_empty()) else { continue };
            let part =
                Part { text: text.into(), separator: wish["separator"].as_str().unwrap_or(" ").into(), goes_first };
            match joins.iter_mut().find(|join| join.variable == wish.name()) {
                Some(join) => join.parts.push(part),
                None => joins.push(Join { variable: wish.name().into(), own: OwnPart::Nothing, parts: vec![part] }),
            }
        }
    }
    joins
}

/// Edits one container.
struct Editor<'a> {
    container: &'a mut Value,
    /// As it was before any policy.
    own: Value,
    path: Path,
    config: &'a dyn Fn(ReferenceKind, &str) -> Option<&'a Config>,
    findings: &'a mut Findings,
}

impl Editor<'_> {
    fn set_variable(&mut self, (policy, variable): Wish) -> Result<(), Diagnostic> {
        let name = variable.name();
        if self.container["env"].named(name).is_none()
            && let Some(text) = self.in_env_from(name)
        {
            if text.is_null() || text != variable["value"] {
                self.findings
                    .push(value_kept(policy, &format!("the variable {name}")).at(self.path.clone().key("envFrom")));
            }
            return Ok(());
        }
        let mut variable = variable.clone();
        variable.remove("separator");
        self.add("env", "name", (policy, &variable))
    }

    /// Adds an item to a list, unless one with the same `key` is there.
    fn add(&mut self, list: &str, key: &str, (policy, item): Wish) -> Result<(), Diagnostic> {
        let is_namesake = |other: &&Value| other[key] == item[key];
        let Some(present) = self.container[list].items().iter().rfind(is_namesake) else {
            self.container.at(list).push(item.clone());
            return Ok(());
        };
        if defaults::are_alike(present, item, list, "containers") {
            return Ok(());
        }
        let what = format!("the {} {}", if list == "env" { "variable" } else { "mount at" }, item[key].str());
        let own = self.own[list].items().iter().rposition(|own| own == present);
        let Some(position) = own else { return Err(conflict(policy, &what).at(self.path.clone())) };
        self.findings.push(value_kept(policy, &what).at(self.path.clone().key(list).index(position)));
        Ok(())
    }

    fn join(&mut self, mut join: Join) -> Join {
        let name = join.variable.clone();
        let present = self.container["env"].items().iter().rfind(|variable| variable.name() == name).cloned();
        join.own = match &present {
            Some(variable) if variable.has("valueFrom") => OwnPart::Renamed(self.spare_name(variable)),
            Some(_) => OwnPart::Text,
            None if self.in_env_from(&name).is_some() => OwnPart::EnvFrom,
            None => OwnPart::Nothing,
        };
        let env = self.container.at("env").items_mut();
        let mut position = join.apply(env);
        // The kubelet expands `$(NAME)` only from earlier entries, so those that a policy added go ahead.
        for wanted in join.parts.iter().flat_map(|part| expansion::references(&part.text)) {
            let later = env.iter().position(|variable| variable.name() == wanted).filter(|later| *later > position);
            if let Some(later) = later.filter(|_| self.own["env"].named(wanted).is_none()) {
                env.make_mut()[position..=later].rotate_right(1);
                position += 1;
            }
        }
        join
    }

    /// Another name for a variable whose value comes from elsewhere.
    fn spare_name(&mut self, variable: &Value) -> Text {
        let mut name = format!("PODGRAFT_APP_{}", variable.name());
        while self.container["env"].named(&name).is_some() {
            name.push('_');
        }
        if variable["valueFrom"].entries().iter().any(|(_, source)| source["optional"].is_true()) {
            let message = format!("{} is optional, and without it `$({name})` stays as it is written", variable.name());
            let finding = Diagnostic::warning(Code::EnvReference, message).hint("make sure that its key exists");
            self.findings.push(finding.at(self.path.clone().key("env").named(variable.name())));
        }
        name.into()
    }

    /// `Some` if `envFrom` gives the variable, with its text, or null in a Secret. Warns where that is not known.
    fn in_env_from(&mut self, name: &str) -> Option<Value> {
        let mut unknown = None;
        for (kind, object, key) in config::env_from_keys(self.container, name) {
            let config = (self.config)(kind, object);
            match config.and_then(|config| config.has_key(key)) {
                Some(true) => {
                    let text = config.and_then(|config| config.text(key)).filter(|_| kind == ReferenceKind::ConfigMap);
                    return Some(text.map(Value::from).unwrap_or_default());
                }
                Some(false) => {}
                None => unknown = unknown.or(Some(format!("{kind} `{object}`"))),
            }
        }
        let message = format!("the new variable {name} may hide one from the {}, which is not in the input", unknown?);
        let hint = "give that object too, or set the variable in the app's `env`";
        self.findings
            .push(Diagnostic::warning(Code::EnvReference, message).at(self.path.clone().key("envFrom")).hint(hint));
        None
    }
}

pub fn value_kept(policy: &PolicyId, what: &str) -> Diagnostic {
    let message = format!("the app's own value of {what} stays, and {} has another", policy.without_namespace());
    Diagnostic::warning(Code::AppValueKept, message).hint("remove the app's to get the policy's")
}

pub fn conflict(policy: &PolicyId, what: &str) -> Diagnostic {
    let message = format!("{} and another policy set {what} differently", policy.without_namespace());
    Diagnostic::error(Code::PolicyConflict, message).hint("set it in one of them only; `podgraft explain` lists them")
}
