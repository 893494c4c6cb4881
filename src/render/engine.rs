//! What happens to one Pod or template: decorations, then SidecarSets, then ordering, then verification.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::reasons::{Applied, Report};
use super::{Options, Policies, PolicyId, RevisionReason, lint, order, verify};
use crate::decoration::{self, stamp};
use crate::diagnostic::{self, Diagnostic, Findings};
use crate::kube::pod;
use crate::manifest::{Id, Kind, Template};
use crate::ordering::Ordering;
use crate::sidecarset::{self, Choice, Chooser, Injection, Unit};
use crate::value::{Value, differences, object};

pub const BAKED_LABEL: &str = "podgraft.dev/baked";

/// Policies prepared once. After that, objects are independent and may be rendered on any thread.
pub struct Engine<'a> {
    pub options: &'a Options,
    pub policies: &'a Policies,
    /// In the order that Kruise's groups and their names give.
    pub sets: Vec<Chooser>,
    /// For each set, then each decoration.
    pub(super) sightings: Vec<Sighting>,
    pub(super) explains: bool,
    pub(super) saw_pod: AtomicBool,
    pub(super) saw_template: AtomicBool,
}

/// What a run has seen of one policy, for the warnings at its end.
#[derive(Default)]
pub(super) struct Sighting {
    pub matched: AtomicBool,
    pub matches_its_result: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// Writing a manifest to apply.
    Bake,
    /// Creating a Pod, as a cluster does.
    Create,
}

/// Where a Pod comes from.
pub(super) struct Target<'a> {
    pub template: &'a Template<'a>,
    /// What the draw is for.
    pub id: &'a Id,
    pub namespace: &'a str,
    pub stage: Stage,
    /// Whether another owner's injection is in it already.
    pub is_layered: bool,
}

impl Target<'_> {
    pub fn unit(&self) -> Unit {
        if self.stage == Stage::Create || self.template.kind == Kind::Pod { Unit::Pod } else { Unit::Template }
    }

    pub fn is_opted_out(&self) -> bool {
        let opts_out = |marks: &Value| matches!(&marks["podgraft.dev/inject"], off if off.str() == "false" || *off == false.into());
        [self.template.value, &self.template.workload.value]
            .iter()
            .any(|o| opts_out(pod::annotations(o)) || opts_out(pod::labels(o)))
    }
}

/// Sets a flag without taking its cache line from other threads once it is set.
pub(super) fn raise(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

impl<'a> Engine<'a> {
    pub fn new(policies: &'a Policies, options: &'a Options) -> Engine<'a> {
        let mut sets: Vec<Chooser> =
            policies.sets.iter().map(|set| Chooser::new(set.clone(), &policies.history)).collect();
        sets.sort_by_cached_key(|chooser| (!chooser.set.is_tied_to_namespaces(), chooser.set.name.clone()));
        let sightings = (0..sets.len() + policies.decorations.len()).map(|_| Sighting::default()).collect();
        Engine {
            options,
            policies,
            sets,
            sightings,
            explains: false,
            saw_pod: false.into(),
            saw_template: false.into(),
        }
    }

    /// Makes reports say what each policy changed, and why the others were skipped.
    pub fn explaining(self) -> Engine<'a> {
        Engine { explains: true, ..self }
    }

    /// Whether it was given nothing to do, so that input passes through, earlier injections included.
    pub fn is_idle(&self) -> bool {
        self.policies.is_empty() && !self.options.prunes && self.options.ordering != Ordering::Native
    }

    /// Resolves the partitions that count Pods. `dry_run` renders the whole input, and is called only if there are any.
    pub fn settle_quotas(&mut self, dry_run: impl FnOnce(&Engine) -> Vec<Report>) {
        if !self.sets.iter().any(Chooser::has_quota) {
            return;
        }
        let reports = dry_run(self);
        for chooser in &mut self.sets {
            let choice = |applied: &Applied| match applied.why {
                RevisionReason::Set(choice) => {
                    (*applied.policy.name() == chooser.set.name && applied.unit == Unit::Pod).then_some(choice)
                }
                _ => None,
            };
            let choices: Vec<Choice> = reports.iter().flat_map(|report| &report.applied).filter_map(choice).collect();
            chooser.settle_quota(&choices);
        }
    }

    pub fn namespace_labels(&self, namespace: &str) -> Cow<'a, Value> {
        let supplied = self.policies.namespaces.get(namespace);
        supplied.map_or_else(|| Cow::Owned(object! { sidecarset::NAMESPACE_LABEL => namespace }), Cow::Borrowed)
    }

    /// Changes `pod`. Paths in findings start at the Pod.
    pub(super) fn admit(&self, pod: &mut Value, target: &Target, findings: &mut Findings) -> Report {
        let (original, mut report) = (pod.clone(), Report::default());
        raise(if target.unit() == Unit::Pod { &self.saw_pod } else { &self.saw_template });
        let outcome = self.apply_all(pod, &original, target, &mut report, findings);
        // Injection creates what is missing, so it must not be let near a field of the wrong type.
        if let Some(malformed) = (outcome.is_err() || *pod != original).then(|| verify::shape(&original)).flatten() {
            *pod = original;
            *findings = vec![malformed];
            return Report::default();
        }
        findings.extend(outcome.err());
        findings.retain(|finding| !order::is_lifted(finding, self.options));
        if self.options.verifies && !diagnostic::has_errors(findings) {
            verify::result(&original, pod, target, findings);
        }
        lint::result(&original, pod, target, &report, findings);
        if self.options.keeps_policies {
            self.note_rematches(pod, &report);
        }
        report
    }

    fn apply_all(
        &self,
        pod: &mut Value,
        original: &Value,
        target: &Target,
        report: &mut Report,
        findings: &mut Findings,
    ) -> Result<(), Diagnostic> {
        self.decorate(pod, original, target, report, findings)?;
        self.add_sidecars(pod, target, report, findings)?;
        if self.options.marks && target.stage == Stage::Bake && !report.applied.is_empty() {
            pod::label(pod, BAKED_LABEL, "true");
        }
        order::apply(pod, original, target, self.options, findings)
    }

    fn decorate(
        &self,
        pod: &mut Value,
        original: &Value,
        target: &Target,
        report: &mut Report,
        findings: &mut Findings,
    ) -> Result<(), Diagnostic> {
        let mut stamps = Vec::new();
        for (revision, name, why) in self.select_decorations(original, target, report, findings)? {
            let before = self.explains.then(|| pod.clone());
            decoration::apply(pod, original, revision, self.options.dialect, findings)?;
            stamps.push((name.clone(), revision.name.clone()));
            report.applied.push(Applied {
                policy: PolicyId::PodDecoration { namespace: target.namespace.into(), name: name.clone() },
                revision: revision.name.clone(),
                why,
                unit: target.unit(),
                changes: before.map(|before| differences(&before, pod)).unwrap_or_default(),
            });
        }
        let is_stamped_anyway = target.stage == Stage::Create && target.template.kind == Kind::CollaSet;
        if !stamps.is_empty() || is_stamped_anyway {
            let earlier = if target.is_layered { pod::annotations(original)[stamp::REVISIONS].str() } else { "" };
            stamp::write(pod, &stamps, stamp::read(earlier));
        }
        Ok(())
    }

    fn add_sidecars(
        &self,
        pod: &mut Value,
        target: &Target,
        report: &mut Report,
        findings: &mut Findings,
    ) -> Result<(), Diagnostic> {
        let chosen = self.select_sets(pod, target, report, findings)?;
        if chosen.is_empty() {
            return Ok(());
        }
        let (claims, gates) = (target.template.claims(), &self.options.gates);
        for &(injection, choice) in &chosen {
            let alone = self.explains.then(|| {
                let mut alone = pod.clone();
                let _ = sidecarset::inject(&mut alone, &[injection], &claims, gates, &mut Findings::new());
                differences(pod, &alone)
            });
            report.applied.push(Applied {
                policy: PolicyId::of_set(injection.set),
                revision: injection.revision.name.clone(),
                why: RevisionReason::Set(choice),
                unit: target.unit(),
                changes: alone.unwrap_or_default(),
            });
        }
        let injections: Vec<Injection> = chosen.into_iter().map(|(injection, _)| injection).collect();
        sidecarset::inject(pod, &injections, &claims, gates, findings)
    }
}
