//! How a CollaSet carries out a change of decorations: it builds the Pod twice and compares.

use std::collections::HashMap;
use std::sync::Arc;

use tiny_sort::stable;

use crate::cluster::pod::{Container, Pod, lookup};
use crate::cluster::pod_template::{Comparison, Defaulting};
use crate::decoration::{self};
use crate::kube::pod;
use crate::manifest::Kind;
use crate::plan::output::types::{Method, UpdateDetails};
use crate::plan::pacing::in_place::{self, InPlaceSupport};
use crate::plan::state::ClusterState;
use crate::plan::state::revisions::{Origin, Revisions};
use crate::plan::state::workload::{PodGroup, Side};
use crate::policy::{Candidate, ChosenDecoration, Trace};
use crate::value::{Text, Value, object};

/// Each decoration that a Pod has, with its revision.
pub type Stamps = Vec<(Text, Text)>;

/// The Pods of a Pod's CollaSet, if that was supplied.
pub fn collaset<'a>(state: &'a ClusterState, pod: &Pod) -> Option<&'a PodGroup> {
    state.workloads.get(pod.controller.as_deref()?)?.groups.first()
}

/// The decorations that Kuperator gives a CollaSet's Pod with these labels, after the change.
pub fn chosen_for<'a>(state: &ClusterState<'a>, pod: &Pod, labels: &Value) -> Vec<ChosenDecoration<'a>> {
    let candidate = Candidate { is_live: true, ..Candidate::labelled(&pod.name.namespace, labels) };
    state.webhooks.new.selection.decorations_for(&candidate, &mut Trace::default())
}

/// How a Pod gets from its decorations to those that are `wanted`.
pub fn details(state: &ClusterState, pod: &Pod, wanted: &Stamps, support: InPlaceSupport) -> UpdateDetails {
    let group = collaset(state, pod);
    let base = match group.and_then(|group| group.old.as_ref()) {
        Some(live) => match Revisions::new(state.present, live, []).origin(pod) {
            Origin::Stored { template, .. } => template,
            Origin::Live | Origin::ProbablyLive | Origin::Missing => live.template.clone(),
        },
        None => outline(state, pod),
    };
    let old = build(state, pod, &base, &pod.contents.decorations);
    let new = build(state, pod, &base, wanted);
    // The samples also show what SidecarSets add.
    let old_sample = group.and_then(|group| Some(&group.old.as_ref()?.sample));
    let new_sample = group.and_then(|group| Some(&group.new.as_ref()?.sample));
    let recreate = state.recreate(old_sample.or(old.as_ref()), new_sample.or(new.as_ref()), decoration::GROUP);
    let Some((old, new)) = old.zip(new) else { return UpdateDetails { method_assumed: true, ..recreate } };

    let change = Comparison::of(&old, &new, Defaulting::of(Kind::CollaSet, &state.options().gates));
    match in_place::update(&change, support, &pod.contents, state.options()) {
        Ok(_) if support == InPlaceSupport::Nothing => recreate,
        Ok(in_place) => in_place,
        Err(fields) => UpdateDetails { fields, ..recreate },
    }
}

/// A stand-in for the template of a CollaSet that was not supplied: the containers that no decoration added.
fn outline(state: &ClusterState, pod: &Pod) -> Value {
    let bare = object! { "spec" => object! {} };
    let added = build(state, pod, &bare, &pod.contents.decorations).unwrap_or(bare);
    let own =
        pod.contents.containers.iter().filter(|container| added["spec"]["containers"].named(&container.name).is_none());
    let container = |c: &Container| object! { "name" => c.name.as_str(), "image" => c.image.as_str() };
    object! { "spec" => object! { "containers" => own.map(container).collect::<Value>() } }
}

/// `None` if a revision is not known, or does not apply.
fn build(state: &ClusterState, pod: &Pod, base: &Value, decorations: &Stamps) -> Option<Value> {
    let old = state.webhooks.old.policies;
    let new = state.webhooks.new.policies;
    let find = |(name, revision): &(Text, Text)| {
        let decoration = new.decoration(&pod.name.namespace, name).or(old.decoration(&pod.name.namespace, name))?;
        Some((decoration, decoration.revision(revision, &new.decoration_history)?))
    };
    let mut revisions = decorations.iter().map(find).collect::<Option<Vec<_>>>()?;
    stable::sort_by_key(&mut revisions, |(decoration, revision)| decoration.order_key(revision));
    let mut built = base.clone();
    for (_, revision) in revisions {
        decoration::apply(&mut built, base, revision, state.options().dialect, &mut Vec::new()).ok()?;
    }
    Some(built)
}

/// After a change of labels in place, Kuperator matches decorations afresh, and a second update follows.
pub struct Relabelling<'a> {
    state: &'a ClusterState<'a>,
    old: &'a Side,
    new: &'a Side,
    known: HashMap<(*const UpdateDetails, Stamps), Arc<UpdateDetails>>,
}

impl<'a> Relabelling<'a> {
    pub fn new(state: &'a ClusterState<'a>, old: &'a Side, new: &'a Side) -> Relabelling<'a> {
        Relabelling { state, old, new, known: HashMap::new() }
    }

    /// What `first`, the template's update of a Pod, comes to with that second update.
    pub fn follow(&mut self, pod: &Pod, first: &Arc<UpdateDetails>) -> Arc<UpdateDetails> {
        if first.method != Method::InPlace || pod::labels(&self.old.template) == pod::labels(&self.new.template) {
            return first.clone();
        }
        let labels = pod.labels_after(&self.old.template, &self.new.template);
        let wanted = self.stamps(pod, &labels);
        if wanted == self.stamps(pod, &pod.labels) {
            return first.clone();
        }
        let state = self.state;
        let both = |(_, wanted): &(_, Stamps)| {
            let mut second = details(state, pod, wanted, InPlaceSupport::Kuperator);
            if second.method == Method::InPlace {
                second.steps.splice(0..0, first.steps.iter().cloned());
            }
            Arc::new(UpdateDetails { revision: first.revision.clone(), ..second })
        };
        self.known.entry((Arc::as_ptr(first), wanted)).or_insert_with_key(both).clone()
    }

    /// The decorations that match `labels`, each at the revision that the Pod has or would get.
    fn stamps(&self, pod: &Pod, labels: &Value) -> Stamps {
        let mut stamps = Stamps::new();
        for chosen in chosen_for(self.state, pod, labels) {
            let name = &chosen.decoration.name;
            let own = lookup(&pod.contents.decorations, name);
            // A Pod that is held keeps the revision that it has.
            let revision =
                if chosen.is_held && !own.is_empty() { Some(own.into()) } else { chosen.revision_name().cloned() };
            stamps.extend(revision.map(|revision| (name.clone(), revision)));
        }
        stamps
    }
}
