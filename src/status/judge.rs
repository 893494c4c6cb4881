//! How one workload stands: by its manifest where podgraft injects it, and by its Pods where a cluster does.

use std::collections::{BTreeSet, HashMap};

use super::State;
use super::inventory::Pods;
use super::made_with::MadeWith;
use super::observed::{Observed, Stamp};
use super::types::Overridden;
use super::verdict::Verdict;
use crate::cluster::requests::Requests;
use crate::cluster::workload_ref;
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::inject::{self, Engine, Injected, generated};
use crate::kube::pod;
use crate::manifest::{Id, Kind, Object, Reach, Template, opts_out};
use crate::policy::{Candidate, PolicyId, PolicyName, Trace};
use crate::record;
use crate::record::{Layer, Record};
use crate::sidecarset::{Chooser, Unit};
use crate::value::{Text, Value};

pub struct Judge<'a> {
    /// With the run's settings.
    engine: &'a Engine<'a>,
    /// For workloads that have a record.
    engines: &'a HashMap<&'a MadeWith, Engine<'a>>,
    /// By the identity that a cluster gives them.
    workloads: HashMap<Id, &'a Object>,
    sets: HashMap<&'a str, &'a Chooser>,
    /// The containers that each policy adds, in any of its revisions.
    containers: HashMap<PolicyId, BTreeSet<&'a str>>,
}

impl<'a> Judge<'a> {
    pub fn new(
        engine: &'a Engine<'a>,
        engines: &'a HashMap<&'a MadeWith, Engine<'a>>,
        workloads: &'a [Object],
    ) -> Judge<'a> {
        let names = |spec: &'a Value| pod::CONTAINER_LISTS.iter().flat_map(|list| spec[list].items()).map(Value::name);
        let policies = engine.policies;
        let mut containers = HashMap::new();
        for set in &policies.sets {
            let revisions = policies.history.with_update(set);
            containers.insert(PolicyId::of_set(set), revisions.flat_map(|revision| names(&revision.content)).collect());
        }
        for decoration in &policies.decorations {
            let added = policies.decoration_revisions(decoration).flat_map(|revision| names(&revision.template));
            containers.insert(PolicyId::of_decoration(decoration), added.collect());
        }
        let sets = engine.selection.sets.iter().map(|chooser| (chooser.set.name.as_str(), chooser)).collect();
        let mut judge = Judge { engine, engines, workloads: HashMap::new(), sets, containers };
        judge.workloads = workloads.iter().map(|object| (judge.id_of(object), object)).collect();
        judge
    }

    /// `None` for an object that injection leaves alone, such as a patch.
    pub fn workload(&self, object: &Object, pods: Option<&Pods>, findings: &mut Findings) -> Option<Verdict> {
        let id = self.id_of(object);
        let mut verdict = Verdict::new(id, &object.subject.file.name);
        // An Argo Rollout with a `workloadRef` runs what was injected into that other workload.
        let referred = workload_ref::template_source(object, &verdict.id.namespace);
        let source = referred.and_then(|id| self.workloads.get(&id).copied());
        let joined = source.map(|source| workload_ref::with_template_of(object, source));
        let (source, running) = (source.unwrap_or(object), joined.as_ref().unwrap_or(object));

        let is_injected_live = object.is_from_cluster() && self.engine.policies.has_live();
        if Record::is_on(&source.value) || (pods.is_none() && !is_injected_live) {
            let layers = self.judge_manifest(source, &mut verdict, findings)?;
            self.count_injected(running, &layers, pods, &mut verdict);
        } else if let Some(pods) = pods {
            self.judge_pods(pods, opts_out(&running.value), &mut verdict);
        } else {
            self.judge_without_pods(running, &mut verdict, findings);
        }
        Some(verdict)
    }

    /// For Pods whose workload is not in the input.
    pub fn pods(&self, owner: &Id, pods: &Pods) -> Verdict {
        let mut verdict = Verdict::new(owner.clone(), &pods.file.name);
        self.judge_pods(pods, false, &mut verdict);
        verdict
    }

    /// With the namespace that its overlays give it.
    pub fn id_of(&self, object: &Object) -> Id {
        let mut id = object.id.clone();
        if let Reach::Overlays(placements) = &object.reach
            && let Some(first) = placements.first()
        {
            id.namespace = first.value["metadata"]["namespace"].str().into();
        }
        id.resolved(&self.engine.options.namespace)
    }

    fn is_given(&self, policy: &PolicyId) -> bool {
        self.containers.contains_key(policy)
    }

    /// Gives the layers of its record, or `None` if injection leaves it alone.
    fn judge_manifest(&self, object: &Object, verdict: &mut Verdict, findings: &mut Findings) -> Option<Vec<Layer>> {
        let record = Record::read(&object.value).unwrap_or_default();
        let made_with = MadeWith::of(&record, self.engine.options);
        let engine = made_with.and_then(|made_with| self.engines.get(&made_with)).unwrap_or(self.engine);

        // A generated workload is compared with what its origin calls for, once that is known.
        if generated::is_earlier(engine, object) {
            verdict.is_generated = true;
            return Some(record.layers);
        }
        let own = record.layers.iter().find(|layer| layer.owner == engine.options.owner);
        // What later owners added is theirs to judge.
        let object = &object.with_value(match own {
            Some(own) => record::as_left_by(&object.value, &own.owner),
            None => object.value.clone(),
        });
        let mut found = Findings::new();
        let injected = inject::workload(engine, object, &mut found);
        findings.extend(found.into_iter().filter(Diagnostic::is_error));
        let injected = injected?;
        // A set that brings only objects may leave no record.
        if own.is_some() || injected.layer.is_none() {
            verdict.calls_for = generated::generate(engine, object, &injected, &mut Findings::new());
        }
        self.compare(object, &injected, own, verdict);
        Some(record.layers)
    }

    /// Counts the Pods of a workload that podgraft injects: those in the dump, or else its replicas.
    fn count_injected(&self, object: &Object, layers: &[Layer], pods: Option<&Pods>, verdict: &mut Verdict) {
        let templates = object.templates(&self.engine.options.kinds);
        let mut written = Vec::new();
        for template in &templates {
            let mut observed = Observed::of(template.value);
            observed
                .add_recorded(layers, |policy, observed| templates.len() == 1 || self.shows(policy, verdict, observed));
            written.push((observed, self.engine.policies.namespaced.replicas(template, &verdict.id.namespace)));
        }
        match pods {
            Some(pods) => self.count_running(pods, &written, verdict),
            None => {
                for (observed, replicas) in &written {
                    self.count(observed, *replicas, verdict);
                }
            }
        }
    }

    /// Compares a manifest with what injection would make of it now. `own` is this owner's layer of its record.
    fn compare(&self, object: &Object, injected: &Injected, own: Option<&Layer>, verdict: &mut Verdict) {
        let is_up_to_date = injected.is_up_to_date(object);
        let mut recorded: BTreeSet<PolicyName> = own.iter().flat_map(|layer| &layer.policies).cloned().collect();
        for (path, report) in &injected.reports {
            let observed = Observed::of(path.read(&object.value));
            // With a record, what else is stamped is another owner's.
            if !Record::is_on(&object.value) {
                recorded.extend(observed.stamps.iter().map(|stamp| stamp.policy.clone()));
            }
            for applied in &report.applied {
                let name = applied.policy.without_namespace();
                let revisions = match observed.stamp(&name) {
                    Some(stamp) => std::slice::from_ref(&stamp.revision),
                    None => own.map_or(&[][..], |layer| layer.revisions_of(&name)),
                };
                if revisions.is_empty() && !is_up_to_date {
                    verdict.report(State::Missing, Some(&applied.policy));
                } else if !revisions.is_empty() && !revisions.contains(&applied.revision) {
                    verdict.report(State::Outdated, Some(&applied.policy));
                }
                verdict.is_covered = true;
            }
            for patch in &report.overrides {
                let fields = patch.fields.iter().map(Text::to_string).collect();
                let overridden = Overridden { container: patch.container.to_string(), fields };
                if !verdict.overrides.contains(&overridden) {
                    verdict.overrides.push(overridden);
                }
            }
        }
        for name in recorded {
            let policy = name.seen_from(&verdict.id.namespace);
            if !self.is_given(&policy) {
                verdict.report(State::Orphaned, Some(&policy));
            }
        }
        if !injected.lost_edits.is_empty() {
            verdict.report(State::Edited, None);
        }
        if verdict.problems.is_empty() && own.is_some() && !is_up_to_date {
            verdict.report(State::Outdated, None);
        }
    }

    /// Whether a Pod has a container of the policy's, or the policy adds none.
    fn shows(&self, policy: &PolicyName, verdict: &Verdict, observed: &Observed) -> bool {
        let names = self.containers.get(&policy.seen_from(&verdict.id.namespace));
        names.is_none_or(|names| names.is_empty() || names.iter().any(|name| observed.named(name).next().is_some()))
    }

    /// During a rollout, some Pods still come from an older template.
    fn count_running(&self, pods: &Pods, templates: &[(Observed, usize)], verdict: &mut Verdict) {
        for (pod, count) in &pods.counts {
            let mut observed = pod.observed.clone();
            for stamp in templates.iter().flat_map(|(template, _)| &template.stamps) {
                let policy = stamp.policy.seen_from(&verdict.id.namespace);
                let images = |observed: &Observed| self.share_of(&policy, stamp, observed).0;
                let has_images = templates.iter().any(|(template, _)| images(template) == images(&observed));
                let is_current = match observed.stamp(&stamp.policy) {
                    Some(own) => templates.iter().any(|(template, _)| template.stamps.contains(own)),
                    // Standalone Pods tell no revision, so their images have to.
                    None if self.shows(&stamp.policy, verdict, &observed) => {
                        let revision = if has_images { stamp.revision.clone() } else { Text::default() };
                        observed.stamps.push(Stamp { revision, ..stamp.clone() });
                        has_images
                    }
                    None => templates.len() > 1,
                };
                if !is_current {
                    verdict.report(State::Outdated, Some(&policy));
                }
            }
            self.count(&observed, *count, verdict);
        }
    }

    fn judge_pods(&self, pods: &Pods, is_workload_opted_out: bool, verdict: &mut Verdict) {
        let id = verdict.id.clone();
        for (pod, count) in &pods.counts {
            let observed = &pod.observed;
            let labels = pod.labels();
            let candidate = self.candidate(&id, &labels, is_workload_opted_out || pod.is_opted_out);
            let matching = self.engine.selection.policies_for(&candidate);
            for policy in matching.iter().filter(|policy| observed.stamp(&policy.without_namespace()).is_none()) {
                verdict.report(State::Missing, Some(policy));
            }
            for stamp in &observed.stamps {
                let policy = stamp.policy.seen_from(&verdict.id.namespace);
                let state = self.state_of(&policy, stamp, observed, &candidate);
                if state != State::Current {
                    verdict.report(state, Some(&policy));
                }
            }
            self.count(observed, *count, verdict);
        }
    }

    /// Only its Pods could show what a cluster injected.
    fn judge_without_pods(&self, object: &Object, verdict: &mut Verdict, findings: &mut Findings) {
        let templates = object.templates(&self.engine.options.kinds);
        let is_covered = |template: &Template| {
            let candidate = self.candidate(&verdict.id, pod::labels(template.value), template.is_opted_out());
            !self.engine.selection.policies_for(&candidate).is_empty()
        };
        verdict.is_covered = templates.iter().any(is_covered);
        let has_pods = ["replicas", "active", "currentNumberScheduled"]
            .iter()
            .any(|count| !object.value["status"][count].is_zero());
        if verdict.is_covered && has_pods {
            let message = "the dump lacks this workload's Pods, so what they run is not known";
            findings.push(
                Diagnostic::warning(Code::NoInput, message).hint("add `pods` to the dump").about(&object.subject),
            );
        }
    }

    fn candidate<'c>(&self, workload: &'c Id, labels: &'c Value, is_opted_out: bool) -> Candidate<'c> {
        Candidate {
            is_opted_out,
            is_in_collaset: workload.is_a(Kind::CollaSet),
            is_live: self.engine.policies.has_live(),
            ..Candidate::labelled(&workload.namespace, labels)
        }
    }

    /// A running Pod is current on the latest revision, and on an older one that a pin or a selector holds it to.
    fn state_of(&self, policy: &PolicyId, stamp: &Stamp, observed: &Observed, candidate: &Candidate) -> State {
        let Candidate { namespace, labels, .. } = *candidate;
        let selection = &self.engine.selection;
        let current_if = |is_current: bool| if is_current { State::Current } else { State::Outdated };
        let PolicyId::SidecarSet { name } = policy else {
            if !self.is_given(policy) {
                return State::Orphaned;
            }
            // Whoever controls the Pod, it has been decorated.
            let decorated = Candidate { is_in_collaset: true, ..*candidate };
            let chosen = selection.decorations_for(&decorated, &mut Trace::default());
            let own = chosen.iter().find(|chosen| chosen.decoration.name == *policy.name());
            return current_if(own.and_then(|own| own.revision_name()) == Some(&stamp.revision));
        };
        let Some(chooser) = self.sets.get(name.as_str()) else { return State::Orphaned };
        let pinned = chooser.choose(labels, Unit::Pod, || 0.0).ok().map(|(revision, _)| revision);
        // Kruise compares hashes, which leave out volumes and patches.
        let Some(revision) = [&chooser.latest].into_iter().chain(pinned).find(|revision| revision.hash == stamp.hash)
        else {
            return State::Outdated;
        };
        let mut sidecars = revision.sidecars().filter(|sidecar| sidecar.keeps_running() && revision.block.is_none());
        if sidecars.any(|sidecar| observed.named(sidecar.name()).all(|container| container.image != sidecar.image())) {
            return State::Edited;
        }
        current_if(selection.covers(&chooser.set, namespace, labels))
    }

    /// The images of a policy's containers in one Pod, and what they request.
    fn share_of(&self, policy: &PolicyId, stamp: &Stamp, observed: &Observed) -> (Vec<String>, Requests) {
        let mut names = self.containers.get(policy).cloned().unwrap_or_default();
        names.extend(stamp.sidecars.iter().map(Text::as_str));
        let mut images = Vec::new();
        let mut requests = Requests::default();
        for container in names.into_iter().flat_map(|name| observed.named(name)) {
            images.push(container.image.to_string());
            requests = requests + container.requests;
        }
        (images, requests)
    }

    fn count(&self, observed: &Observed, pods: usize, verdict: &mut Verdict) {
        verdict.pods = verdict.pods.saturating_add(pods);
        for stamp in &observed.stamps {
            let policy = stamp.policy.seen_from(&verdict.id.namespace);
            let (images, requests) = self.share_of(&policy, stamp, observed);
            let mut revision = stamp.revision.clone();
            // Older releases of Kruise write only the hash.
            if let Some(chooser) = self.sets.get(stamp.policy.name.as_str())
                && revision.is_empty()
                && chooser.latest.hash == stamp.hash
            {
                revision = chooser.latest.name.clone();
            }
            let (count, total) = verdict.injections.entry(((&policy).into(), revision, images)).or_default();
            *count = count.saturating_add(pods);
            *total = *total + requests * pods;
            verdict.is_covered = true;
        }
    }
}
