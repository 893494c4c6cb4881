//! The ConfigMaps and Secrets that a policy names, where the Pod may not find them.

use std::collections::HashSet;

use super::change::Change;
use super::hooks::{self, Absence, Deployed};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::pod;
use crate::kube::references::{self, Reference, ReferenceKind};

pub fn missing(change: Change, findings: &mut Findings) {
    let [own, all] = [change.before, change.after].map(|pod| references::all(&pod["spec"]));
    if all == own {
        return;
    }
    let mut found = Vec::new();
    for reference in all {
        if reference.kind != ReferenceKind::PersistentVolumeClaim {
            found.extend(problem(change, reference).map(|problem| (reference, problem)));
        }
    }
    if found.is_empty() {
        return;
    }
    let own_objects: HashSet<_> = own.iter().map(|own| (own.kind, own.name)).collect();
    let own_keys: HashSet<_> = own.iter().flat_map(|own| own.keys().map(|key| (own.kind, own.name, key))).collect();
    for (Reference { kind, name, .. }, problem) in found {
        let was_so = match problem {
            Problem::NoKey(key) => own_keys.contains(&(kind, name, key)),
            _ => own_objects.contains(&(kind, name)),
        };
        if !was_so {
            findings.push(problem.finding(kind, name).at("spec"));
        }
    }
}

enum Problem<'a> {
    /// Kustomize gave it this name.
    Renamed(&'a str),
    NotInInput,
    NotPrinted,
    NoKey(&'a str),
    NotThen(Absence),
}

fn problem<'a>(change: Change<'a>, reference: Reference<'a>) -> Option<Problem<'a>> {
    let Reference { kind, name, is_optional, .. } = reference;
    let workload = change.template.workload;
    let Some(config) = change.config(kind, name) else {
        return match change.objects.and_then(|objects| objects.renamed(kind, name, &workload.id.name)) {
            Some(generated) => Some(Problem::Renamed(generated)),
            None => (!is_optional).then_some(Problem::NotInInput),
        };
    };
    if is_optional {
        return None;
    }
    if let Some(key) = reference.keys().find(|key| change.config_has_key(kind, name, key) == Some(false)) {
        return Some(Problem::NoKey(key));
    }
    if config.exists {
        return None;
    }
    if !config.is_applied {
        return Some(Problem::NotPrinted);
    }
    let workload = Deployed { name: &workload.id.name, annotations: pod::annotations(&workload.value) };
    hooks::absence(workload, Deployed { name, annotations: &config.annotations }).map(Problem::NotThen)
}

impl Problem<'_> {
    fn finding(self, kind: ReferenceKind, name: &str) -> Diagnostic {
        let message = |which: &str| format!("a policy names the {kind} `{name}`, which {which}");
        let code = Code::MissingReference;
        match self {
            Problem::Renamed(generated) => {
                Diagnostic::warning(code, message(&format!("the input has only as `{generated}`"))).hint(
                    "kustomize renamed it before the sidecar was there; use `podgraft inject -k DIR` instead of a pipe",
                )
            }
            Problem::NotInInput => Diagnostic::note(code, message("is not in the input"))
                .hint("the Pod starts only if its namespace has it"),
            Problem::NotPrinted => {
                Diagnostic::note(code, message("was given only beside the policies, and so is not printed"))
                    .hint("give it with the manifests, or apply it yourself")
            }
            Problem::NoKey(key) => Diagnostic::warning(code, message(&format!("lacks the key `{key}`")))
                .hint("the Pod will not start; correct the key in the policy, or make the reference `optional`"),
            Problem::NotThen(Absence { severity, when, remedy }) => {
                Diagnostic::new(severity, code, message(when)).hint(remedy)
            }
        }
    }
}
