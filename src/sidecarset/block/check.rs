//! What a block must hold, beyond the types of its fields.

use std::collections::HashSet;

use super::FIELD;
use super::place::{self, Placement};
use crate::diagnostic::{Code, Diagnostic, Findings, did_you_mean, some_of};
use crate::expression::find;
use crate::kube::pod::CONTAINER_LISTS;
use crate::kube::schema::KubeVersion;
use crate::kube::validate::Checker;
use crate::kube::{names, references::ReferenceKind};
use crate::value::{At, Path, Value};

/// The fields of `app.env` that give a variable its value, and those that add to the app's.
const SETTERS: [&str; 2] = ["value", "valueFrom"];
const JOINERS: [&str; 2] = ["append", "prepend"];

fn invalid(path: impl Into<Path>, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::InvalidPolicy, message).at(path).hint(hint)
}

/// What an expression may undo by giving null, and so is asked only of the block as written. Paths start in the spec.
pub(super) fn written(content: &Value, declared: &Value) -> Findings {
    let mut findings = Findings::new();
    let at = Path::default().key(FIELD);
    if !declared.is_map() && !declared.is_null() {
        let hint = "write `NAME: DEFAULT` for each, with `null` for one that has no default";
        findings.push(invalid(at.clone().key("values"), "`values` must be a mapping", hint));
    }
    let block = &content[FIELD];
    for (index, variable) in block["app"]["env"].items().iter().enumerate().filter(|(_, variable)| variable.is_map()) {
        if !SETTERS.iter().chain(&JOINERS).any(|field| variable.has(field)) {
            let path = at.clone().key("app").key("env").index(index);
            findings.push(invalid(
                path,
                "this variable has no value",
                "add `value`, `valueFrom`, `append` or `prepend`",
            ));
        }
    }
    for (container, _) in block["place"].entries().iter().filter(|(_, wish)| wish.is_map() && !wish.has_children()) {
        let path = at.clone().key("place").key(container);
        findings.push(invalid(path, "this says nothing of a place", "write `{after: NAME}` or `{before: NAME}`"));
    }
    let has_containers = CONTAINER_LISTS.iter().any(|list| content[list].has_children());
    if !has_containers && ["app", "pod", "objects"].iter().all(|field| block[field].is_zero()) {
        let hint = "add a container, or `app`, `pod` or `objects` under `spec.podgraft`";
        findings.push(invalid(at, "this SidecarSet adds nothing", hint));
    }
    findings
}

/// For a revision's content, expanded or not.
pub fn content(content: &Value, findings: &mut Findings) {
    let block = &content[FIELD];
    let at = At::Key(&At::Key(&At::Root, "spec"), FIELD);
    app(&block["app"], at.key("app"), findings);
    pod(&block["pod"], at.key("pod"), findings);
    places(content, at.key("place"), findings);
    let mut seen = HashSet::new();
    for (index, written) in block["objects"].items().iter().enumerate() {
        let list = at.key("objects");
        object(written, list.index(index), findings);
        let name = written["metadata"].name();
        if !name.contains(find::OPEN)
            && !seen.insert((written["kind"].str(), name, written["metadata"]["namespace"].str()))
        {
            let finding = Diagnostic::error(Code::ObjectConflict, "an earlier object has this kind and name");
            findings.push(finding.at(list.index(index)).hint("rename one of the two"));
        }
    }
}

fn app(app: &Value, at: At, findings: &mut Findings) {
    let containers = &app["containers"];
    let are_names = containers.is_list() && containers.items().iter().all(|name| name.as_str().is_some());
    if !containers.is_null() && containers.as_str().is_none() && !are_names {
        findings.push(invalid(at.key("containers"), "`containers` must be a list of names", "or write `all`"));
    }
    let list = at.key("env");
    for (index, variable) in app["env"].items().iter().enumerate() {
        let at = list.index(index);
        Checker::for_policy(KubeVersion::V1_32, findings).required(variable, at, &["name"]);
        let setters = SETTERS.iter().filter(|field| variable.has(field)).count();
        if setters + usize::from(JOINERS.iter().any(|field| variable.has(field))) > 1 {
            let message = "this variable is given in more than one way";
            findings.push(invalid(at, message, "keep one of `value`, `valueFrom`, and `append` or `prepend`"));
        }
    }
    let list = at.key("volumeMounts");
    for (index, mount) in app["volumeMounts"].items().iter().enumerate() {
        Checker::for_policy(KubeVersion::V1_32, findings).required(mount, list.index(index), &["name", "mountPath"]);
    }
}

fn pod(pod: &Value, at: At, findings: &mut Findings) {
    Checker::for_policy(KubeVersion::V1_32, findings).metadata(&pod["metadata"], at.key("metadata"));
    for field in ["containers", "initContainers", "ephemeralContainers", "volumes"] {
        if pod["spec"].has(field) {
            let hint = "containers and volumes go directly under `spec`, and the app's own under `podgraft.app`";
            findings.push(invalid(at.key("spec").key(field), format!("`pod` cannot set `{field}`"), hint));
        }
    }
}

fn places(content: &Value, at: At, findings: &mut Findings) {
    let block = &content[FIELD];
    if !block["place"].has_children() {
        return;
    }
    let lists = CONTAINER_LISTS.map(|list| Vec::from_iter(content[list].items().iter().map(Value::name)));
    let own: HashSet<&str> = lists.iter().flatten().copied().collect();
    for (container, wish) in block["place"].entries() {
        if !own.contains(container.as_str()) {
            let hint = did_you_mean(container, lists.iter().flatten().copied())
                .unwrap_or_else(|| "a set places only its own containers".into());
            findings.push(invalid(at.key(container), format!("this set has no container `{container}`"), hint));
        } else if wish.has("before") && wish.has("after") {
            findings.push(invalid(at.key(container), "a container has only one place", "keep `before` or `after`"));
        }
    }
    let placements = Vec::from_iter(Placement::all_in(block));
    for circle in lists.iter().filter_map(|names| place::arrange(names, &placements).err()) {
        findings.push(circle_error(&circle).at(at.key(circle[0])));
    }
}

pub fn circle_error(containers: &[&str]) -> Diagnostic {
    let message = format!("the places of {} go round in a circle", some_of(containers, 6));
    Diagnostic::error(Code::InvalidPolicy, message)
        .hint("place one of them beside a container of the app, or not at all")
}

fn object(object: &Value, at: At, findings: &mut Findings) {
    let mut checker = Checker::for_policy(KubeVersion::V1_32, findings);
    checker.required(object, at, &["apiVersion", "kind"]);
    let metadata = at.key("metadata");
    checker.metadata(&object["metadata"], metadata);
    if !checker.required(&object["metadata"], metadata, &["name"]) {
        return;
    }
    // Other kinds have rules of their own, as RBAC's names may hold a colon.
    let name = object["metadata"].name();
    if ReferenceKind::of_config(object).is_some() && !names::is_dns_subdomain(name) {
        checker.fault(metadata.key("name"), format!("`{name}` is not a valid name: it takes a-z, 0-9, `-` and `.`"));
    } else if object["apiVersion"].str() == "v1" && object["kind"].str() == "Service" && !names::is_dns_label(name) {
        checker.fault(metadata.key("name"), format!("`{name}` is not a valid Service name: {}", names::DNS_LABEL));
    }
    for field in ["data", "binaryData", "stringData"].into_iter().filter(|_| ReferenceKind::of_config(object).is_some())
    {
        for (key, _) in object[field].entries().iter().filter(|(key, _)| !names::is_config_key(key)) {
            checker
                .fault(at.key(field).key(key), format!("`{key}` is not a valid key: it takes letters, digits, `-_.`"));
        }
    }
}
