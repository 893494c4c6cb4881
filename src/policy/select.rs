//! Which policies apply to a Pod, at which revision, and why the others do not. Every command asks here.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::draw::draw;
use super::{Policies, PolicyId, Skip};
use crate::decoration::{self, Decoration};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::{Dialect, Selector};
use crate::manifest::Id;
use crate::options::Options;
use crate::sidecarset::{self, Choice, Chooser, Revision, SidecarSet, Unit};
use crate::value::{Text, Value, object};

/// A Pod or template, as selectors see it.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub namespace: &'a str,
    pub labels: &'a Value,
    /// Its workload's own labels. No selector reads them, but users often expect that.
    pub workload_labels: &'a Value,
    /// Its own and its workload's. No selector reads these either, but most other injectors do.
    pub annotations: [&'a Value; 2],
    pub is_opted_out: bool,
    pub is_finished: bool,
    pub is_in_collaset: bool,
    /// Whether upstream's own controllers decide. They know no opt-out, and decorate only a CollaSet's Pods.
    pub is_live: bool,
    pub unit: Unit,
    /// The object whose identity seeds the draw. Without one, a canary gives its older revision.
    pub drawn_for: Option<&'a Id>,
}

impl<'a> Candidate<'a> {
    /// A running Pod of which only the labels are known.
    pub fn labelled(namespace: &'a str, labels: &'a Value) -> Candidate<'a> {
        Candidate {
            namespace,
            labels,
            workload_labels: &Value::Null,
            annotations: [&Value::Null; 2],
            is_opted_out: false,
            is_finished: false,
            is_in_collaset: true,
            is_live: false,
            unit: Unit::Pod,
            drawn_for: None,
        }
    }
}

pub struct ChosenSet<'a> {
    pub chooser: &'a Chooser,
    /// An error is a pin that does not resolve, for which Kruise refuses the Pod.
    pub revision: Result<(&'a Arc<Revision>, Choice), Diagnostic>,
}

#[derive(Clone, Copy)]
pub struct ChosenDecoration<'a> {
    pub decoration: &'a Decoration,
    /// Whether the rolling selector misses the Pod, so that it gets the current revision and not the latest.
    pub is_held: bool,
}

impl<'a> ChosenDecoration<'a> {
    /// `None` if the Pod is held, and the decoration has no current revision yet.
    pub fn revision_name(self) -> Option<&'a Text> {
        let name = if self.is_held { &self.decoration.current } else { &self.decoration.update_revision.name };
        Some(name).filter(|name| !name.is_empty())
    }
}

/// What a selection finds beside the policies that apply.
#[derive(Default)]
pub struct Trace {
    /// Reasons cost allocations, so `skipped` is filled only on request.
    pub wants_reasons: bool,
    pub skipped: Vec<(PolicyId, Skip)>,
    /// The policies whose selectors match, as positions in [`Selection::sets`] and then in the decorations.
    pub matched: Vec<usize>,
    /// An error among them refuses the Pod.
    pub findings: Findings,
}

impl Trace {
    fn skip_set(&mut self, set: &SidecarSet, reason: impl FnOnce() -> Skip) {
        if self.wants_reasons {
            self.skipped.push((PolicyId::of_set(set), reason()));
        }
    }

    fn skip_decoration(&mut self, decoration: &Decoration, reason: impl FnOnce() -> Skip) {
        if self.wants_reasons {
            self.skipped.push((PolicyId::of_decoration(decoration), reason()));
        }
    }
}

/// For each set whose partition counts Pods, the highest draw that it holds back. Only a whole input tells that.
#[derive(Clone, Default)]
pub struct CountPartitions(pub HashMap<Text, f64>);

/// The policies of a run, with their revisions resolved.
pub struct Selection<'a> {
    policies: &'a Policies,
    seed: u64,
    dialect: Dialect,
    /// In the order that Kruise injects them.
    pub sets: Vec<Chooser>,
}

impl<'a> Selection<'a> {
    pub fn new(policies: &'a Policies, options: &Options, partitions: &CountPartitions) -> Selection<'a> {
        let chooser =
            |set: &SidecarSet| Chooser::new(set.clone(), &policies.history, partitions.0.get(&set.name).copied());
        let mut sets: Vec<Chooser> = policies.sets.iter().map(chooser).collect();
        sets.sort_by_cached_key(|chooser| (!chooser.set.is_tied_to_namespaces(), chooser.set.name.clone()));
        Selection { policies, seed: options.seed, dialect: options.dialect, sets }
    }

    /// The policies of both kinds that apply to a Pod whose labels no decoration is still to change.
    pub fn policies_for(&self, candidate: &Candidate) -> Vec<PolicyId> {
        let trace = &mut Trace::default();
        let mut found = Vec::new();
        for chosen in self.sets_for(candidate, trace) {
            found.push(PolicyId::of_set(&chosen.chooser.set));
        }
        for chosen in self.decorations_for(candidate, trace) {
            found.extend(chosen.revision_name().map(|_| PolicyId::of_decoration(chosen.decoration)));
        }
        found
    }

    /// In the order to apply them. Follows Kruise's `sidecarsetMutatingPod`.
    pub fn sets_for(&self, candidate: &Candidate, trace: &mut Trace) -> Vec<ChosenSet<'_>> {
        let mut matching = Vec::new();
        for (position, chooser) in self.sets.iter().enumerate() {
            let set = &chooser.set;
            if candidate.is_opted_out && !candidate.is_live {
                trace.skip_set(set, || Skip::OptedOut);
            } else if candidate.is_finished {
                trace.skip_set(set, || Skip::Finished);
            } else if !selects(set.selector.as_ref(), candidate.labels) {
                trace.skip_set(set, || selector_miss(set.selector.as_ref(), candidate));
            } else if let Some(miss) = self.namespace_miss(set, candidate.namespace, &mut trace.findings) {
                trace.skip_set(set, || miss);
            } else if set.is_paused {
                trace.matched.push(position);
                trace.skip_set(set, || Skip::Paused);
            } else {
                trace.matched.push(position);
                matching.push(chooser);
            }
        }

        let mut canary_of: HashMap<&Text, &Text> = HashMap::new();
        for set in matching.iter().map(|chooser| &chooser.set) {
            if let Some(base) = &set.base {
                canary_of.entry(base).or_insert(&set.name);
            }
        }
        let mut chosen = Vec::with_capacity(matching.len());
        for chooser in matching {
            let set = &chooser.set;
            let drawn = || candidate.drawn_for.map_or(0.0, |id| draw(self.seed, &set.name, id));
            let revision = chooser.choose(candidate.labels, candidate.unit, drawn);
            if let Some(&canary) = canary_of.get(&set.name) {
                // Kruise resolves a set's revision before it knows of the canary, and a failure refuses the Pod.
                trace.findings.extend(revision.err());
                trace.skip_set(set, || Skip::Canary(canary.clone()));
            } else {
                chosen.push(ChosenSet { chooser, revision });
            }
        }
        if !chosen.is_empty() {
            let namespace = candidate.namespace;
            trace.findings.extend(skipped_namespace(namespace, self.policies.namespaces.get(namespace)));
        }
        chosen
    }

    /// Those that match, and that no heavier one of their group displaces.
    pub fn decorations_for(&self, candidate: &Candidate, trace: &mut Trace) -> Vec<ChosenDecoration<'a>> {
        let matching = self.matching_decorations(candidate, trace);
        let mut heaviest: HashMap<&Text, &Decoration> = HashMap::new();
        for decoration in &matching {
            if let Some((group, _)) = &decoration.group {
                let holder = heaviest.entry(group).or_insert(decoration);
                if decoration.group >= holder.group {
                    *holder = decoration;
                }
            }
        }
        let mut chosen = Vec::new();
        for decoration in matching {
            if let Some((group, _)) = &decoration.group
                && heaviest[group].group > decoration.group
            {
                let by = &heaviest[group].name;
                trace.skip_decoration(decoration, || Skip::Outweighed { by: by.clone(), group: group.clone() });
                continue;
            }
            let choice = ChosenDecoration { decoration, is_held: decoration.holds(candidate.labels) };
            if choice.revision_name().is_none() {
                trace.skip_decoration(decoration, || Skip::NoCurrentRevision);
            }
            chosen.push(choice);
        }
        chosen
    }

    fn matching_decorations(&self, candidate: &Candidate, trace: &mut Trace) -> Vec<&'a Decoration> {
        let mut matching = Vec::new();
        for (position, decoration) in self.policies.decorations.iter().enumerate() {
            if candidate.is_opted_out && !candidate.is_live {
                trace.skip_decoration(decoration, || Skip::OptedOut);
            } else if decoration.namespace != candidate.namespace {
                let reason =
                    || Skip::OtherNamespace { policy: decoration.namespace.clone(), pod: candidate.namespace.into() };
                trace.skip_decoration(decoration, reason);
            } else if let Some(crash) = &decoration.bad_selector {
                trace.findings.push(crash.clone());
            } else if !selects(decoration.selector.as_ref(), candidate.labels) {
                trace.skip_decoration(decoration, || selector_miss(decoration.selector.as_ref(), candidate));
            } else {
                trace.matched.push(self.sets.len() + position);
                if !candidate.is_in_collaset {
                    trace.findings.push(not_collaset(decoration, self.dialect));
                }
                if candidate.is_in_collaset || (self.dialect.decorates_every_kind() && !candidate.is_live) {
                    matching.push(decoration);
                } else {
                    trace.skip_decoration(decoration, || Skip::NotCollaSet);
                }
            }
        }
        matching
    }

    /// A decoration's revision of this name, from its spec or from the history.
    pub fn decoration_revision(
        &self,
        decoration: &'a Decoration,
        name: &str,
    ) -> Result<&'a decoration::Revision, Diagnostic> {
        let history = &self.policies.decoration_history;
        decoration.revision(name, history).map(AsRef::as_ref).ok_or_else(|| {
            let own = self.policies.decoration_revisions(decoration);
            let known: Vec<&str> = own.map(|revision| revision.name.as_str()).collect();
            let message =
                format!("Pods outside the rolling selector need revision `{name}`; known: {}", known.join(", "));
            let finding = Diagnostic::error(Code::UnknownRevision, message).at("status.currentRevision");
            finding
                .hint("supply it with --history, as an older copy of this file or a ControllerRevision")
                .about(&decoration.subject)
        })
    }

    /// Whether a set's two selectors match. Kruise's controller updates such Pods even while injection is paused.
    pub fn covers(&self, set: &SidecarSet, namespace: &str, labels: &Value) -> bool {
        selects(set.selector.as_ref(), labels) && self.namespace_miss(set, namespace, &mut Findings::new()).is_none()
    }

    /// Whether a set's namespace selector needs labels of a Namespace that was not supplied.
    pub fn lacks_namespace(&self, set: &SidecarSet, namespace: &str) -> bool {
        let mut found = Findings::new();
        self.namespace_miss(set, namespace, &mut found);
        !found.is_empty()
    }

    /// Why a set's namespace selector misses, if it does.
    fn namespace_miss(&self, set: &SidecarSet, namespace: &str, findings: &mut Findings) -> Option<Skip> {
        let selector = set.namespace_selector.as_ref()?;
        let supplied = self.policies.namespaces.get(namespace);
        let labels =
            supplied.map_or_else(|| Cow::Owned(object! { sidecarset::NAMESPACE_LABEL => namespace }), Cow::Borrowed);
        let (by_name, by_label): (Vec<_>, Vec<_>) =
            selector.requirements.iter().partition(|requirement| requirement.key == sidecarset::NAMESPACE_LABEL);

        // A namespace's name is known even where its other labels are not.
        let wrong_name = by_name.into_iter().find(|requirement| !requirement.matches(&labels));
        let is_supplied = wrong_name.is_some() || by_label.is_empty() || supplied.is_some();
        if !is_supplied {
            findings.push(unknown_namespace(set, namespace));
        }
        let miss = wrong_name.or_else(|| selector.first_miss(&labels))?;
        Some(Skip::NamespaceSelector { requirement: miss.to_string(), namespace: namespace.into(), is_supplied })
    }
}

/// A policy without a selector matches no Pod.
fn selects(selector: Option<&Selector>, labels: &Value) -> bool {
    selector.is_some_and(|selector| selector.matches(labels))
}

fn selector_miss(selector: Option<&Selector>, candidate: &Candidate) -> Skip {
    let Some(miss) = selector.and_then(|selector| selector.first_miss(candidate.labels)) else {
        return Skip::NoSelector;
    };
    let found = candidate.labels.get(&miss.key).cloned();
    let workload_matches = found.is_none() && selects(selector, candidate.workload_labels);
    let is_annotation = found.is_none() && candidate.annotations.iter().any(|map| map.has(&miss.key));
    Skip::Selector { requirement: miss.to_string(), found, workload_matches, is_annotation }
}

fn not_collaset(decoration: &Decoration, dialect: Dialect) -> Diagnostic {
    let fate =
        if dialect.decorates_every_kind() { "podgraft applies it anyway" } else { "--as-released does not apply it" };
    let message = format!("Kuperator applies PodDecoration {} only to a CollaSet's Pods; {fate}", decoration.name);
    Diagnostic::warning(Code::NotCollaSet, message)
}

fn unknown_namespace(set: &SidecarSet, namespace: &str) -> Diagnostic {
    let message = format!(
        "SidecarSet {} selects namespaces by label, and {namespace} was not supplied, so it counts as unlabelled",
        set.name
    );
    Diagnostic::warning(Code::UnknownNamespace, message).hint("pass the Namespace object with -p or in the input")
}

fn skipped_namespace(namespace: &str, labels: Option<&Value>) -> Option<Diagnostic> {
    let is_skipped = matches!(namespace, "kube-system" | "kruise-system")
        || labels.is_some_and(|labels| labels.has("control-plane"));
    is_skipped.then(|| {
        let message =
            format!("Kruise's webhook is usually set up to skip the namespace {namespace}; podgraft injects anyway");
        Diagnostic::warning(Code::SkippedNamespace, message)
    })
}
