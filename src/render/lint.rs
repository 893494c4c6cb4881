//! Warnings about a run that is valid, but unlikely to be what its user meant.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::engine::{BAKED_LABEL, Sighting, Target};
use super::{Engine, PolicyId, PolicyKind, Report, order};
use crate::decoration::{self, Decoration};
use crate::diagnostic::{Code, Diagnostic, Findings, Subject, nearest};
use crate::kube::{Dialect, Selector, labels, pod};
use crate::manifest::{KRUISE_GROUP, Object};
use crate::ordering::{exit, launch};
use crate::sidecarset::{self, SidecarSet};
use crate::value::{Path, Value};

/// What the warnings need to know of a policy of either kind.
pub(super) struct PolicyView<'a> {
    pub id: PolicyId,
    pub selector: &'a Option<Selector>,
    /// The selector that picks a new Pod's revision, if one does.
    revision_selector: Option<Selector>,
    subject: &'a Arc<Subject>,
}

impl Engine<'_> {
    pub(super) fn each_policy(&self) -> impl Iterator<Item = (PolicyView<'_>, &Sighting)> {
        let sets = self.sets.iter().map(|chooser| {
            let set = &chooser.set;
            let is_consulted = set.execs_update_strategy || set.pin()["policy"].str() == "Partial";
            PolicyView {
                id: PolicyId::of_set(set),
                selector: &set.selector,
                revision_selector: Selector::of(&set.update_strategy()["selector"]).filter(|_| is_consulted),
                subject: &set.subject,
            }
        });
        let decorations = self.policies.decorations.iter().map(|decoration| PolicyView {
            id: PolicyId::of_decoration(decoration),
            selector: &decoration.selector,
            revision_selector: decoration.rolling_selector.clone(),
            subject: &decoration.subject,
        });
        sets.chain(decorations).zip(&self.sightings)
    }

    /// The warnings about policies that only the whole run can give.
    pub fn closing_findings(&self) -> Findings {
        let saw_template = self.saw_template.load(Relaxed);
        let mut findings = Findings::new();
        for (policy, sighting) in self.each_policy().filter(|_| saw_template || self.saw_pod.load(Relaxed)) {
            let mut warn = |code, message: String, hint: &str| {
                findings.push(Diagnostic::warning(code, message).at("spec.selector").hint(hint).about(policy.subject));
            };
            let mut keys =
                policy.selector.iter().chain(&policy.revision_selector).flat_map(|s| &s.requirements).map(|r| &r.key);
            if let Some(key) = keys.find(|key| saw_template && labels::is_per_pod(key)) {
                let message =
                    format!("a controller sets `{key}` on each Pod, so no template can honour a selector on it");
                warn(
                    Code::PerPodSelector,
                    message,
                    "select on labels of the template; `podgraft pods` shows the Pods with theirs",
                );
            }
            if !sighting.matched.load(Relaxed) && policy.selector.is_some() {
                warn(
                    Code::NoMatch,
                    "this policy matches no workload".into(),
                    "`podgraft explain` says which requirement each one fails",
                );
            }
            if sighting.matches_its_result.load(Relaxed) && self.policies.in_input.contains(&policy.id) {
                let hint =
                    format!("drop --keep-policies, or use --mark and select on `{BAKED_LABEL}` with DoesNotExist");
                warn(
                    Code::BakedAndKept,
                    "this policy is baked in and also printed, so a cluster would inject it twice".into(),
                    &hint,
                );
            }
        }
        findings
    }

    /// For an object that is no known workload.
    pub(super) fn unknown_kind(&self, object: &Object) -> Option<Diagnostic> {
        let namespace = object.id.namespace_or(&self.options.namespace);
        let is_matched = |template: &Value| {
            self.each_policy().any(|(policy, _)| self.would_match(&policy.id, namespace, pod::labels(template)))
        };
        misspelt_policy(object).or_else(|| {
            let (path, _) = object.apparent_templates().into_iter().find(|(_, template)| is_matched(template))?;
            let (group, kind) = (&object.id.group, &object.id.kind);
            let message = format!(
                "a policy matches a Pod template in this {kind}, but that kind is not known, so it is left alone"
            );
            let hint =
                format!("add to podgraft.yaml: `workloads: [{{group: {group:?}, kind: {kind}, templates: [{path}]}}]`");
            Some(Diagnostic::warning(Code::UnknownKind, message).at(path).hint(hint).about(&object.subject))
        })
    }
}

pub(super) fn misspelt_policy(object: &Object) -> Option<Diagnostic> {
    let kind = nearest(&object.id.kind, [sidecarset::KIND, decoration::KIND])?;
    let group = if kind == sidecarset::KIND { KRUISE_GROUP } else { decoration::GROUP };
    let is_meant =
        !object.id.is(group, kind) && (object.id.group == group || object.id.kind.eq_ignore_ascii_case(kind));
    is_meant.then(|| {
        let finding = Diagnostic::warning(
            Code::UnknownKind,
            format!("{} {} is not used as a policy", object.api_version, object.id.kind),
        );
        finding.at("kind").hint(format!("did you mean `kind: {kind}` in the group {group}?")).about(&object.subject)
    })
}

pub(super) fn not_collaset(decoration: &Decoration, dialect: Dialect) -> Diagnostic {
    let fate =
        if dialect.decorates_every_kind() { "podgraft applies it anyway" } else { "--as-released does not apply it" };
    let message = format!("Kuperator applies PodDecoration {} only to a CollaSet's Pods; {fate}", decoration.name);
    Diagnostic::warning(Code::NotCollaSet, message)
}

pub(super) fn unknown_namespace(set: &SidecarSet, namespace: &str) -> Diagnostic {
    let message = format!(
        "SidecarSet {} selects namespaces by label, and {namespace} was not supplied, so it counts as unlabelled",
        set.name
    );
    Diagnostic::warning(Code::UnknownNamespace, message).hint("pass the Namespace object with -p or in the input")
}

pub(super) fn skipped_namespace(namespace: &str, labels: Option<&Value>) -> Option<Diagnostic> {
    let is_skipped = matches!(namespace, "kube-system" | "kruise-system")
        || labels.is_some_and(|labels| labels.has("control-plane"));
    is_skipped.then(|| {
        let message =
            format!("Kruise's webhook is usually set up to skip the namespace {namespace}; podgraft injects anyway");
        Diagnostic::warning(Code::SkippedNamespace, message)
    })
}

/// The warnings about one finished Pod.
pub(super) fn result(original: &Value, pod: &Value, target: &Target, report: &Report, findings: &mut Findings) {
    for key in [launch::ANNOTATION, exit::ANNOTATION, exit::WRAP_ANNOTATION]
        .into_iter()
        .filter(|key| pod::labels(pod).has(key))
    {
        let finding = Diagnostic::warning(Code::PriorityAsLabel, format!("`{key}` does nothing as a label"));
        findings
            .push(finding.at(Path::dotted("metadata.labels").key(key)).hint("move it to the template's annotations"));
    }
    if report.applied.is_empty() {
        return;
    }
    let is_hook =
        pod::annotations(&target.template.workload.value).has("helm.sh/hook") && target.template.kind.is_one_off();
    let mut sidecars = pod::containers(pod).iter().filter(|container| order::is_injected(container, original));
    if let Some(sidecar) = sidecars.next().filter(|_| pod::runs_to_completion(pod) || is_hook) {
        let what = if is_hook { "Helm hook" } else { "job" };
        let finding = Diagnostic::warning(
            Code::JobSidecar,
            format!("the sidecar `{}` keeps this {what} from finishing", sidecar.name()),
        );
        let hint = "use --ordering native, make it a native sidecar, or opt out with the annotation podgraft.dev/inject: \"false\"";
        findings.push(finding.at("spec.containers").hint(hint));
    }
    if launch::is_by_position(pod)
        && report.applied.iter().filter(|applied| applied.policy.kind() == PolicyKind::SidecarSet).count() > 1
    {
        let message = "`Ordered` goes by position, and in a cluster chance decides the order of several SidecarSets";
        let finding = Diagnostic::warning(Code::UnstableOrder, message).at(pod::annotation_path(launch::ANNOTATION));
        findings.push(finding.hint("give each container a KRUISE_CONTAINER_PRIORITY instead"));
    }
}
