//! `podgraft.pod`: labels, annotations and fields of the Pod's spec. The app's own value wins.

use super::app::{conflict, value_kept};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::inject::context::Context;
use crate::kube::{defaults, pod};
use crate::policy::PolicyId;
use crate::value::{At, Path, Value, object};

const GRACE_PERIOD: &str = "terminationGracePeriodSeconds";
const DEFAULT_GRACE_PERIOD: i64 = 30;

/// The fields that tell an item from the others, in the lists that have such.
const IDENTITIES: [&[&str]; 3] = [&["name"], &["ip"], &["topologyKey", "whenUnsatisfiable"]];

pub fn apply(context: &mut Context, pod: &mut Value) -> Result<(), Diagnostic> {
    // Policies must agree even on a field where the app's value wins.
    let mut agreed = object! {};
    for (policy, mut wanted) in context.report.blocks("pod") {
        let spec = wanted.at("spec");
        if let Some(minimum) = spec.remove(GRACE_PERIOD).and_then(|seconds| seconds.int()) {
            raise_grace_period(pod, minimum);
        }
        wanted.entries_mut().retain(|(_, part)| part.has_children());
        Merger { policy: &policy, findings: &mut Findings::new() }.merge(
            &mut agreed,
            &Value::Null,
            &wanted,
            At::Root,
        )?;

        // `serviceAccount` is the older name of the same field.
        if let Some(own) = context.original["spec"]["serviceAccount"].as_str().filter(|own| !own.is_empty())
            && wanted["spec"].has("serviceAccountName")
            && wanted.at("spec").remove("serviceAccountName") != Some(own.into())
        {
            context.findings.push(value_kept(&policy, "spec.serviceAccountName").at("spec.serviceAccount"));
        }
        if wanted.has("metadata") {
            pod::metadata_mut(pod);
        }
        Merger { policy: &policy, findings: context.findings }.merge(pod, context.original, &wanted, At::Root)?;
    }
    Ok(())
}

fn raise_grace_period(pod: &mut Value, minimum: i64) {
    let own = &pod["spec"][GRACE_PERIOD];
    // A placeholder is neither.
    let present = if own.is_null() { Some(DEFAULT_GRACE_PERIOD) } else { own.int() };
    if present.is_some_and(|present| present < minimum) {
        pod.at("spec").set(GRACE_PERIOD, minimum);
    }
}

struct Merger<'a> {
    policy: &'a PolicyId,
    findings: &'a mut Findings,
}

impl Merger<'_> {
    /// `own` is what the app itself has there.
    fn merge(&mut self, present: &mut Value, own: &Value, wanted: &Value, at: At) -> Result<(), Diagnostic> {
        // The other fields of a profile, such as seccomp's, depend on its `type`.
        let is_other_type =
            matches!(at, At::Key(_, field) if field.ends_with("Profile")) && present["type"] != wanted["type"];
        if present.is_null() {
            *present = wanted.clone();
        } else if present.is_map() && wanted.is_map() && !is_other_type {
            for (key, child) in wanted.entries() {
                self.merge(present.at(key), &own[key], child, at.key(key))?;
            }
        } else if present.is_list() && wanted.is_list() {
            self.merge_items(present, own, wanted, at)?;
        } else if !are_alike(present, wanted, at) {
            let path = Path::from(at);
            if own.is_null() || own != present {
                return Err(conflict(self.policy, &path.to_string()).at(path));
            }
            self.findings.push(value_kept(self.policy, &path.to_string()).at(path));
        }
        Ok(())
    }

    fn merge_items(&mut self, present: &mut Value, own: &Value, wanted: &Value, at: At) -> Result<(), Diagnostic> {
        for item in wanted.items() {
            let identity = IDENTITIES.iter().find(|fields| item.has(fields[0]));
            let is_same = |other: &Value| match identity {
                Some(fields) => fields.iter().all(|field| other[field] == item[field]),
                None => are_alike(other, item, at),
            };
            let Some(index) = present.items().iter().position(is_same) else {
                if matches!(at, At::Key(_, "nodeSelectorTerms")) && present.has_children() {
                    self.findings.push(self.wider_affinity().at(at));
                }
                present.push(item.clone());
                continue;
            };
            if identity.is_some() {
                let own = own.items().iter().find(|own| is_same(own)).unwrap_or(&Value::Null);
                self.merge(&mut present.items_mut().make_mut()[index], own, item, at.index(index))?;
            }
        }
        Ok(())
    }

    fn wider_affinity(&self) -> Diagnostic {
        let policy = self.policy.without_namespace();
        let message = format!("a node needs to match only one term, so that of {policy} lets the Pod onto more nodes");
        Diagnostic::warning(Code::WiderAffinity, message).hint("to narrow the choice of nodes, use `nodeSelector`")
    }
}

fn are_alike(one: &Value, other: &Value, at: At) -> bool {
    match at {
        At::Key(At::Key(_, parent), field) => defaults::are_alike(one, other, field, parent),
        _ => one == other,
    }
}
