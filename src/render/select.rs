//! Which policies apply to a Pod, at which revision, and why the others do not.

use super::draw::draw;
use super::engine::{Target, raise};
use super::reasons::{Report, Skip};
use super::{Engine, PolicyId, RevisionReason, lint};
use crate::decoration::{self, Decoration};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::{Selector, pod};
use crate::manifest::Kind;
use crate::sidecarset::{self, Choice, Chooser, Injection, SidecarSet};
use crate::value::{Text, Value};

impl Engine<'_> {
    /// Reasons cost allocations, so they are made only for `explain`.
    fn skip(&self, report: &mut Report, policy: impl FnOnce() -> PolicyId, reason: impl FnOnce() -> Skip) {
        if self.explains {
            report.skipped.push((policy(), reason()));
        }
    }

    pub(super) fn select_decorations(
        &self,
        pod: &Value,
        target: &Target,
        report: &mut Report,
        findings: &mut Findings,
    ) -> Result<Vec<(&decoration::Revision, &Text, RevisionReason)>, Diagnostic> {
        let (labels, is_opted_out) = (pod::labels(pod), target.is_opted_out());
        let mut matching: Vec<&Decoration> = Vec::new();
        for (decoration, sighting) in self.policies.decorations.iter().zip(&self.sightings[self.sets.len()..]) {
            let mut skip =
                |reason: &dyn Fn() -> Skip| self.skip(report, || PolicyId::of_decoration(decoration), reason);
            if is_opted_out {
                skip(&|| Skip::OptedOut);
            } else if decoration.namespace != target.namespace {
                skip(&|| Skip::OtherNamespace { policy: decoration.namespace.clone(), pod: target.namespace.into() });
            } else if let Some(crash) = &decoration.bad_selector {
                return Err(crash.clone());
            } else if !matches(&decoration.selector, labels) {
                skip(&|| selector_miss(&decoration.selector, labels, target));
            } else {
                raise(&sighting.matched);
                let is_collaset = is_collasets(pod, target);
                findings.extend((!is_collaset).then(|| lint::not_collaset(decoration, self.options.dialect)));
                if is_collaset || self.options.dialect.decorates_every_kind() {
                    matching.push(decoration);
                } else {
                    skip(&|| Skip::NotCollaSet);
                }
            }
        }

        let mut chosen = Vec::new();
        for decoration in matching.iter().copied() {
            if let Some(heavier) = decoration.outweighed_by(matching.iter().copied()) {
                let group = || heavier.group.clone().unwrap_or_default().0;
                self.skip(
                    report,
                    || PolicyId::of_decoration(decoration),
                    || Skip::Outweighed { by: heavier.name.clone(), group: group() },
                );
            } else if !decoration.holds(labels) {
                chosen.push((decoration, &*decoration.update_revision, RevisionReason::PresentDecoration));
            } else if decoration.current.is_empty() {
                self.skip(report, || PolicyId::of_decoration(decoration), || Skip::NoCurrentRevision);
            } else {
                chosen.push((decoration, self.current_revision(decoration)?, RevisionReason::HeldDecoration));
            }
        }
        chosen.sort_by_key(|(decoration, revision, _)| decoration.order_key(revision));
        Ok(chosen.into_iter().map(|(decoration, revision, why)| (revision, &decoration.name, why)).collect())
    }

    fn current_revision<'a>(&'a self, decoration: &'a Decoration) -> Result<&'a decoration::Revision, Diagnostic> {
        let history = &self.policies.decoration_history;
        decoration.revision(&decoration.current, history).map(AsRef::as_ref).ok_or_else(|| {
            let own = history
                .iter()
                .filter(|revision| revision.decoration == decoration.name)
                .chain([&decoration.update_revision]);
            let known: Vec<&str> = own.map(|revision| revision.name.as_str()).collect();
            let message = format!(
                "Pods outside the rolling selector need revision `{}`; known: {}",
                decoration.current,
                known.join(", ")
            );
            let finding = Diagnostic::error(Code::UnknownRevision, message).at("status.currentRevision");
            finding
                .hint("supply it with --history, as an older copy of this file or a ControllerRevision")
                .about(&decoration.subject)
        })
    }

    pub(super) fn select_sets(
        &self,
        pod: &Value,
        target: &Target,
        report: &mut Report,
        findings: &mut Findings,
    ) -> Result<Vec<(Injection<'_>, Choice)>, Diagnostic> {
        let (labels, is_opted_out, is_finished) = (pod::labels(pod), target.is_opted_out(), pod::is_finished(pod));
        let mut matching = Vec::new();
        for (chooser, sighting) in self.sets.iter().zip(&self.sightings) {
            let Chooser { set, .. } = chooser;
            let mut skip = |reason: &dyn Fn() -> Skip| self.skip(report, || PolicyId::of_set(set), reason);
            if is_opted_out || is_finished {
                skip(&|| if is_opted_out { Skip::OptedOut } else { Skip::Finished });
            } else if !matches(&set.selector, labels) {
                skip(&|| selector_miss(&set.selector, labels, target));
            } else if let Some((requirement, is_supplied)) = self.namespace_miss(set, target.namespace, findings) {
                skip(&|| Skip::NamespaceSelector {
                    requirement: requirement.clone(),
                    namespace: target.namespace.into(),
                    is_supplied,
                });
            } else if set.is_paused {
                raise(&sighting.matched);
                skip(&|| Skip::Paused);
            } else {
                raise(&sighting.matched);
                let (revision, choice) =
                    chooser.choose(labels, target.unit(), || draw(self.options.seed, &set.name, target.id))?;
                matching.push((Injection { set, revision }, choice));
            }
        }

        let canaries: Vec<&SidecarSet> =
            matching.iter().map(|(injection, _)| injection.set).filter(|set| set.base.is_some()).collect();
        matching.retain(|(Injection { set, .. }, _)| {
            let canary = canaries.iter().find(|canary| canary.base.as_ref() == Some(&set.name));
            canary
                .inspect(|canary| self.skip(report, || PolicyId::of_set(set), || Skip::Canary(canary.name.clone())))
                .is_none()
        });
        if !matching.is_empty() {
            findings.extend(lint::skipped_namespace(target.namespace, self.policies.namespaces.get(target.namespace)));
        }
        Ok(matching)
    }

    /// The requirement on its namespace that a Pod fails, and whether the namespace's labels sufficed to tell.
    fn namespace_miss(&self, set: &SidecarSet, namespace: &str, findings: &mut Findings) -> Option<(String, bool)> {
        let (selector, labels) = (set.namespace_selector.as_ref()?, self.namespace_labels(namespace));
        let (by_name, by_label): (Vec<_>, Vec<_>) =
            selector.requirements.iter().partition(|r| r.key == sidecarset::NAMESPACE_LABEL);
        if let Some(miss) = by_name.iter().find(|requirement| !requirement.matches(&labels)) {
            return Some((miss.to_string(), true));
        }
        let is_supplied = by_label.is_empty() || self.policies.namespaces.contains_key(namespace);
        findings.extend((!is_supplied).then(|| lint::unknown_namespace(set, namespace)));
        selector.first_miss(&labels).map(|miss| (miss.to_string(), is_supplied))
    }

    /// Notes the policies that would match what they just baked.
    pub(super) fn note_rematches(&self, pod: &Value, report: &Report) {
        for (policy, sighting) in self.each_policy() {
            if report.applied.iter().any(|applied| applied.policy == policy.id)
                && matches(policy.selector, pod::labels(pod))
            {
                raise(&sighting.matches_its_result);
            }
        }
    }

    /// Whether a policy would match a Pod in `namespace` with these labels.
    pub fn would_match(&self, policy: &PolicyId, namespace: &str, labels: &Value) -> bool {
        match policy {
            PolicyId::SidecarSet { name } => {
                self.policies.set(name).is_some_and(|set| !set.is_paused && self.covers(set, namespace, labels))
            }
            PolicyId::PodDecoration { namespace: own, name } => {
                own == namespace && self.policies.decoration(own, name).is_some_and(|d| matches(&d.selector, labels))
            }
        }
    }

    /// Whether a set's two selectors match.
    pub fn covers(&self, set: &SidecarSet, namespace: &str, labels: &Value) -> bool {
        matches(&set.selector, labels)
            && set.namespace_selector.as_ref().is_none_or(|s| s.matches(&self.namespace_labels(namespace)))
    }
}

fn matches(selector: &Option<Selector>, labels: &Value) -> bool {
    selector.as_ref().is_some_and(|selector| selector.matches(labels))
}

fn selector_miss(selector: &Option<Selector>, labels: &Value, target: &Target) -> Skip {
    selector.as_ref().and_then(|selector| selector.first_miss(labels)).map_or(Skip::NoSelector, |miss| Skip::Selector {
        requirement: miss.to_string(),
        found: labels.get(&miss.key).map(|value| value.str().into()),
        workload_matches: labels.get(&miss.key).is_none()
            && matches(selector, pod::labels(&target.template.workload.value)),
    })
}

/// A Pod that nothing controls counts as a CollaSet's.
fn is_collasets(pod: &Value, target: &Target) -> bool {
    match target.template.kind {
        Kind::Pod => pod::controller(pod).is_none_or(|owner| owner["kind"].str() == "CollaSet"),
        kind => kind == Kind::CollaSet,
    }
}
