//! Refuses a result that the API server would.

use super::engine::{Stage, Target};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::pod;
use crate::kube::validate::Checker;
use crate::value::{At, Path, Step, Value};

const HINT: &str = "the API server would refuse the result; change the policy or the workload, or pass --no-verify";

/// Baking reports only the faults that it introduced; creating a Pod reports them all.
pub(super) fn result(original: &Value, pod: &Value, target: &Target, findings: &mut Findings) {
    if target.stage == Stage::Bake && pod == original {
        return;
    }
    let mut found = faults(pod, target);
    if target.stage == Stage::Bake && !found.is_empty() {
        for earlier in faults(original, target) {
            let same =
                found.iter().position(|fault| fault.message == earlier.message && place(fault) == place(&earlier));
            same.map(|position| found.remove(position));
        }
    }
    findings.extend(found.into_iter().map(|fault| fault.hint(HINT)));
}

/// A fault's path, whichever list its container is in.
fn place(fault: &Diagnostic) -> &[Step] {
    let steps = fault.path.0.as_slice();
    steps.iter().position(|step| matches!(step, Step::Named(_))).map_or(steps, |named| &steps[named..])
}

fn faults(pod: &Value, target: &Target) -> Findings {
    let mut found = Findings::new();
    let (mut checker, metadata, spec) =
        (Checker::for_result(&mut found), At::Root.key("metadata"), At::Root.key("spec"));
    checker.metadata(&pod["metadata"], metadata);
    checker.required(&pod["spec"], spec, &["containers"]);
    checker.pod_spec(&pod["spec"], spec, &target.template.claims());
    checker.tolerations(&pod["spec"]["tolerations"], spec.key("tolerations"));
    let selector = target.template.selector().filter(|_| target.stage == Stage::Bake).unwrap_or_default();
    for miss in selector.requirements.iter().filter(|requirement| !requirement.matches(pod::labels(pod))) {
        checker.fault(
            metadata.key("labels").key(&miss.key),
            format!("the workload's selector needs {miss}, which its template no longer has"),
        );
    }
    found
}

/// The fields that injection writes into, and whether each is a list.
const POD_FIELDS: [(&str, bool); 13] = [
    ("metadata", false),
    ("metadata.labels", false),
    ("metadata.annotations", false),
    ("spec", false),
    ("spec.containers", true),
    ("spec.initContainers", true),
    ("spec.volumes", true),
    ("spec.tolerations", true),
    ("spec.imagePullSecrets", true),
    ("spec.affinity", false),
    ("spec.affinity.nodeAffinity", false),
    ("spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution", false),
    ("spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms", true),
];
const CONTAINER_FIELDS: [(&str, bool); 4] =
    [("env", true), ("volumeMounts", true), ("lifecycle", false), ("lifecycle.preStop", false)];

/// Why a Pod cannot be injected as it is written, if it cannot. Only a warning if it has no containers at all, as in
/// a patch.
pub(super) fn shape(pod: &Value) -> Option<Diagnostic> {
    let in_containers = || {
        let mut containers = pod::containers(pod).iter().enumerate();
        containers
            .find_map(|(index, c)| wrong_type(c, &CONTAINER_FIELDS, || Path::dotted("spec.containers").index(index)))
    };
    wrong_type(pod, &POD_FIELDS, Path::default).or_else(in_containers).or_else(|| {
        let message = "this template has no containers, so nothing is injected into it";
        pod::containers(pod).is_empty().then(|| Diagnostic::warning(Code::InvalidWorkload, message).at("spec"))
    })
}

/// As [`shape`], for the object that holds the record.
pub(super) fn metadata_shape(object: &Value) -> Option<Diagnostic> {
    wrong_type(object, &POD_FIELDS[..3], Path::default)
}

fn wrong_type(root: &Value, fields: &[(&str, bool)], at: impl Fn() -> Path) -> Option<Diagnostic> {
    fields.iter().find_map(|&(keys, is_list)| {
        let value = keys.split('.').fold(root, |value, key| &value[key]);
        let fits = if is_list { value.is_list() && value.items().iter().all(Value::is_map) } else { value.is_map() };
        (!fits && !value.is_null()).then(|| {
            let message = format!("`{keys}` must be {}", if is_list { "a list of mappings" } else { "a mapping" });
            Diagnostic::error(Code::InvalidWorkload, message)
                .at(at().join(&keys.into()))
                .hint("check its indentation and dashes")
        })
    })
}
