//! One workload's Pods, and how each of them would get to the new template.

use std::collections::HashMap;
use std::sync::Arc;

use super::others;
use crate::diagnostic::{Code, Diagnostic};
use crate::kube::{Gate, IntOrPercent, labels, pod};
use crate::manifest::{Kind, Template};
use crate::plan::in_place::{self, Ability};
use crate::plan::pod::{Contents, Pod};
use crate::plan::scene::{Scene, Workload};
use crate::plan::template::{Comparison, Defaulting};
use crate::plan::types::{Change, How, Known, Method, PodUpdate, Rollout, Transition};
use crate::value::{Text, Value};

const RESTARTED_AT: &str = "kubectl.kubernetes.io/restartedAt";

pub struct Fleet<'a> {
    pub scene: &'a Scene<'a>,
    pub workload: &'a Workload,
    pub old: Template<'a>,
    pub new: Template<'a>,
    /// From the live template to the new one.
    pub change: Comparison,
    pub replicas: usize,
    pub rollout: Rollout,
    wanted: Value,
}

#[derive(Clone)]
pub struct Member<'a> {
    pub pod: &'a Pod,
    /// Nothing if it has the new template.
    pub how: Option<Arc<How>>,
}

impl Member<'_> {
    pub fn is_old(&self) -> bool {
        self.how.is_some()
    }

    pub fn is_recreated(&self) -> bool {
        self.how.as_ref().is_some_and(|how| how.method == Method::Recreate)
    }

    pub fn update(&self) -> Option<PodUpdate> {
        self.how.as_ref().map(|how| self.pod.update(how))
    }
}

pub fn pods<'a: 'm, 'm>(members: impl IntoIterator<Item = &'m Member<'a>>) -> impl Iterator<Item = &'a Pod> {
    members.into_iter().map(|member| member.pod)
}

impl<'a> Fleet<'a> {
    pub fn new(
        scene: &'a Scene,
        workload: &'a Workload,
        old: Template<'a>,
        new: Template<'a>,
        mut rollout: Rollout,
    ) -> Fleet<'a> {
        let (live, mut wanted) = others::comparable(&old, &new);
        let mut replicas = new.replicas();
        // `kubectl apply` leaves alone what others set and the manifest does not mention.
        if old.workload.is_from_cluster() {
            if let (Some(restart), None) =
                (pod::annotations(&live).get(RESTARTED_AT), pod::annotations(&wanted).get(RESTARTED_AT))
            {
                pod::annotate(&mut wanted, RESTARTED_AT, restart.clone());
            }
            if !new.workload.value["spec"].has("replicas") && !new.kind.is_one_off() {
                replicas = old.replicas();
            }
        }
        let change = Comparison::of(&live, &wanted, Defaulting::of(new.kind, &scene.options().gates));
        rollout.fields = change.fields();
        rollout.fields.extend((replicas != old.replicas() && !new.kind.is_one_off()).then(|| "replicas".into()));
        rollout.change = if rollout.fields.is_empty() { Change::Unchanged } else { Change::Changed };
        rollout.pod_count = (!workload.is_uncounted).then_some(workload.pods.len());
        Fleet { scene, workload, old, new, change, replicas, rollout, wanted }
    }

    pub fn spec(&self) -> &'a Value {
        &self.new.workload.value["spec"]
    }

    /// A setting that admission has checked.
    pub fn amount(settings: &Value, field: &str, default: IntOrPercent) -> IntOrPercent {
        IntOrPercent::parse(&settings[field]).unwrap_or(default)
    }

    pub fn recreate(&self) -> How {
        self.scene.recreate(
            self.workload.old_sample.as_ref(),
            self.workload.new_sample.as_ref(),
            &self.workload.id.group,
        )
    }

    /// For a Pod that goes because there are too many.
    pub fn deletion(&self) -> Arc<How> {
        Arc::new(How { method: Method::Delete, start_order: None, ..self.recreate() })
    }

    /// How much is known of a wave whose members the controller picks in no predictable order.
    pub fn random_wave(&self, size: usize) -> Known {
        if size == self.workload.pods.len() { Known::Members } else { Known::Size }
    }

    /// The Pods in listing order. `ability` says what the controller can change in each.
    pub fn members(&mut self, ability: impl Fn(&Pod) -> Ability) -> Vec<Member<'a>> {
        let mut known: HashMap<(Text, *const Contents), Option<Arc<How>>> = HashMap::new();
        let scene = self.scene;
        let member = |&position: &usize| {
            let pod = &scene.pods[position];
            let key = (revision_of(pod).into(), Arc::as_ptr(&pod.contents));
            Member { pod, how: known.entry(key).or_insert_with(|| self.how(pod, ability(pod)).map(Arc::new)).clone() }
        };
        let members: Vec<Member> = self.workload.pods.iter().map(member).collect();
        if members.iter().filter_map(|member| member.how.as_ref()).any(|how| how.method_assumed) {
            let note = "Some Pods are at a revision that was not supplied, so they are taken to be recreated. Add ControllerRevisions to --from.";
            self.rollout.notes.push(note.into());
        }
        members
    }

    fn how(&self, pod: &Pod, ability: Ability) -> Option<How> {
        let gates = &self.scene.options().gates;
        let revision = Transition::between(if pod.is_assumed { "" } else { revision_of(pod) }, "");
        let Some(own) = pod_template(self.scene, &self.old, pod) else {
            return Some(How { method_assumed: true, revision, ..self.recreate() });
        };
        let earlier =
            (own != *self.old.value).then(|| Comparison::of(&own, &self.wanted, Defaulting::of(self.new.kind, gates)));
        let change = earlier.as_ref().unwrap_or(&self.change);
        let claims = |template: &Template| template.holder["volumeClaimTemplates"].clone();
        let how = match in_place::update(change, ability, &pod.contents, gates) {
            _ if change.is_same() => return None,
            Ok(_)
                if self.new.kind == Kind::CloneSet
                    && gates.is_on(Gate::RecreateOnClaimChange)
                    && claims(&self.old) != claims(&self.new) =>
            {
                How { fields: vec!["volumeClaimTemplates".into()], ..self.recreate() }
            }
            Ok(in_place) => in_place,
            Err(fields) => How { fields, ..self.recreate() },
        };
        Some(How { revision, ..how })
    }

    /// A warning for the two in-place changes that surprise most.
    pub fn doubt(&self) -> Option<Diagnostic> {
        let update = self.rollout.updates().find(|update| update.how.method == Method::InPlace)?;
        let (old, new) = (pod::annotations(&self.change.old), pod::annotations(&self.change.new));
        let message = if old.has_children()
            && new.is_null()
            && self.new.kind != Kind::CollaSet
            && self.new.kind != Kind::Pod
        {
            "removing the template's last annotation in place deletes all of a Pod's annotations, Kruise's own included"
        } else if update.how.steps.is_empty() && new.has(RESTARTED_AT) && old[RESTARTED_AT] != new[RESTARTED_AT] {
            "an update in place of metadata alone restarts nothing, so the restart annotation has no effect"
        } else {
            return None;
        };
        Some(Diagnostic::warning(Code::RolloutQuirk, message).at(self.new.path.join(&"metadata.annotations".into())))
    }
}

/// The name of the revision or ReplicaSet that a Pod was made from.
fn revision_of(pod: &Pod) -> &str {
    match &pod.controller {
        Some(owner) if owner.kind == "ReplicaSet" => &owner.name,
        _ => pod.labels[labels::REVISION_HASH].str(),
    }
}

/// The template that a Pod was made from; nothing if that is an earlier one that was not supplied.
pub fn pod_template(scene: &Scene, live: &Template, pod: &Pod) -> Option<Value> {
    let (revision, status) = (revision_of(pod), &live.workload.value["status"]);
    let latest = status["updateRevision"].str_or(status["updatedRevision"].str());
    if pod.is_assumed || revision.is_empty() || latest.ends_with(revision) {
        return Some(live.value.clone());
    }
    if let Some(replica_set) = pod.controller.as_ref().filter(|owner| owner.kind == "ReplicaSet") {
        let stored = scene.present.workloads.get(replica_set).filter(|_| live.kind != Kind::ReplicaSet);
        let mut own = stored.map_or(live.value, |set| &set.value["spec"]["template"]).clone();
        if stored.is_some() {
            own.at("metadata").at("labels").entries_mut().retain(|(key, _)| !labels::is_per_pod(key));
        }
        return Some(own);
    }
    let stored = |name: String| scene.present.stored_templates.get(&((*pod.name.namespace).into(), name.into()));
    let found = stored(revision.into()).or_else(|| stored(format!("{}-{revision}", live.workload.id.name)));
    found.or(latest.is_empty().then_some(live.value)).cloned()
}
