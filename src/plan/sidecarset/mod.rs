//! What Kruise's SidecarSet controller does to running Pods.

mod containers;
mod doubts;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::pod::{Contents, Pod};
use super::queue::{self, Queue};
use super::scene::Scene;
use super::types::{Change, Held, How, Method, Reason, Rollout, Step, Transition};
use super::{template, warnings};
use crate::diagnostic::{self, Findings};
use crate::kube::{IntOrPercent, Rounding, Selector, pod};
use crate::render::Policies;
use crate::sidecarset::{self, Chooser, SidecarSet};
use crate::value::{Text, Value};
use containers::Sidecars;

/// One rollout for each set in the input, and each that is deleted.
pub fn plan(scene: &Scene, input: &Policies, findings: &mut Findings) -> Vec<Rollout> {
    let (old, new) = (&scene.webhooks.old, &scene.webhooks.new);
    let mut rollouts = Vec::new();
    for chooser in new.sets.iter().filter(|chooser| input.set(&chooser.set.name).is_some()) {
        let before = old.sets.iter().find(|old| old.set.name == chooser.set.name);
        let rollout = diagnostic::about(&chooser.set.subject, findings, |findings| {
            let rollout = plan_set(scene, before, chooser, findings);
            if rollout.is_news() {
                doubts::check(scene, before, chooser, &rollout, findings);
                warnings::check(scene, &rollout, findings);
            }
            rollout
        });
        rollouts.extend(Some(rollout).filter(Rollout::is_news));
    }
    for Chooser { set, latest, .. } in old.sets.iter().filter(|old| new.policies.set(&old.set.name).is_none()) {
        let mut rollout = Rollout::new(sidecarset::KIND, None, &set.name, Change::Deleted);
        rollout.hold(scene.pods.iter().filter(|pod| pod.contents.set(&set.name).is_some()), Reason::Unmanaged);
        rollout.pod_count = Some(rollout.held.len());
        rollout.revision = Transition::between(&latest.name, "");
        rollout.new_pods = Some("no sidecar from this set".into());
        rollouts.push(rollout);
    }
    rollouts
}

/// The spec as the API server would store it, to tell whether anything was changed at all.
fn settings(set: &SidecarSet) -> Value {
    let mut spec = set.stored_spec();
    spec.set("canaryOf", set.base.as_deref().unwrap_or(""));
    spec
}

fn plan_set(scene: &Scene, before: Option<&Chooser>, chooser: &Chooser, findings: &mut Findings) -> Rollout {
    let Chooser { set, latest, .. } = chooser;
    let fields = before.map(|before| template::field_names(&settings(&before.set), &settings(set), "spec."));
    let change = fields
        .as_ref()
        .map_or(Change::Added, |fields| if fields.is_empty() { Change::Unchanged } else { Change::Changed });
    let mut rollout = Rollout::new(sidecarset::KIND, None, &set.name, change);
    rollout.fields = fields.unwrap_or_default();
    rollout.revision = Transition::between(before.map_or("", |before| &before.latest.name), &latest.name);
    rollout.new_pods = Some(chooser.describe());

    let sidecars = Sidecars { set: &set.name, revision: latest };
    let mut fleet = Vec::new();
    for pod in &scene.pods {
        let covers = |set: &SidecarSet| scene.webhooks.new.covers(set, &pod.name.namespace, &pod.labels);
        match (covers(set), sidecars.are_in(&pod.contents)) {
            (true, true) => fleet.push(Member { pod: Cow::Borrowed(pod), source: &pod.contents, reset: None }),
            (true, false) => rollout.hold([pod], Reason::NotInjected),
            (false, _) if pod.contents.set(&set.name).is_some() && before.is_some_and(|before| covers(&before.set)) => {
                rollout.hold([pod], Reason::Unmanaged);
            }
            (false, _) => {}
        }
    }
    rollout.pod_count = Some(fleet.len());
    // Pods that are only assumed are taken to be where the present policy wants them.
    if change == Change::Unchanged && fleet.iter().all(|member| member.pod.is_assumed) {
        return rollout;
    }
    let (updates, obstacles, strays) = Default::default();
    let mut controller = Controller { scene, set, sidecars, rollout: &mut rollout, updates, obstacles, strays };
    controller.run(fleet);
    findings.extend(doubts::strays(&controller.strays));
    rollout
}

struct Member<'a> {
    pod: Cow<'a, Pod>,
    /// The contents that it came with, which its replicas share.
    source: &'a Arc<Contents>,
    /// The emptying of its idle twins before any wave.
    reset: Option<Step>,
}

struct Controller<'a, 'r> {
    scene: &'a Scene<'a>,
    set: &'a SidecarSet,
    sidecars: Sidecars<'a>,
    rollout: &'r mut Rollout,
    /// How a Pod is updated and whether it then strays, by its original contents and whether it was reset.
    updates: HashMap<(*const Contents, bool), (Arc<How>, bool)>,
    /// The fields that keep Pods from being upgraded, by their hash without images.
    obstacles: HashMap<Text, Arc<[String]>>,
    /// The Pods that end up current with the wrong image.
    strays: Vec<String>,
}

impl Controller<'_, '_> {
    fn is_current(&self, pod: &Pod) -> bool {
        pod.contents.set(&self.set.name).is_some_and(|stamp| stamp.hash == self.sidecars.revision.hash)
    }

    fn run(&mut self, mut fleet: Vec<Member>) {
        let strategy = self.set.update_strategy();
        if strategy["type"].str() == "NotUpdate" || strategy["paused"].is_true() {
            let reason = if strategy["type"].str() == "NotUpdate" { Reason::NotUpdate } else { Reason::Paused };
            let behind: Vec<&Pod> =
                fleet.iter().map(|member| &*member.pod).filter(|pod| !self.is_current(pod)).collect();
            return self.rollout.hold(behind, reason);
        }
        for member in fleet.iter_mut().filter(|member| self.sidecars.is_due_for_reset(&member.pod)) {
            let pod = member.pod.to_mut();
            member.reset = self.sidecars.reset(Arc::make_mut(&mut pod.contents));
            pod.heal();
        }

        let selector = Selector::of(&strategy["selector"]).unwrap_or_default();
        let (mut queued, mut blockers) = (Vec::new(), Vec::new());
        for (position, Member { pod, .. }) in fleet.iter().enumerate() {
            if self.is_current(pod) {
                self.strays.extend(self.sidecars.have_strayed(&pod.contents).then(|| pod.name.to_string()));
                blockers.extend(
                    Some(&**pod)
                        .filter(|pod| !self.sidecars.is_ready(pod) || !self.sidecars.are_settled(&pod.contents)),
                );
            } else if !selector.matches(&pod.labels) {
                self.rollout.hold([&**pod], Reason::Selector);
            } else if let Some(fields) = self.obstacle(pod) {
                self.rollout.held.push(Held {
                    pod: pod.name.clone(),
                    reason: Reason::NotUpgradable,
                    fields: Some(fields),
                });
            } else if self.sidecars.is_in_flight(&pod.contents) {
                self.rollout.hold([&**pod], Reason::Unsettled);
            } else {
                queued.push(position);
            }
        }
        let is_updated = self.roll(&fleet, &queued, blockers);
        for (member, _) in fleet.iter().zip(is_updated).filter(|(_, is_updated)| !is_updated) {
            let Some(step) = member.reset.clone() else { continue };
            let at = member.source.set(&self.set.name).map_or("", |stamp| &stamp.revision);
            let how = How { steps: vec![step], revision: Transition::between(at, at), ..How::new(Method::HotUpgrade) };
            self.rollout.resets.push(member.pod.update(&Arc::new(how)));
        }
    }

    /// Makes the waves, and says which of the fleet are in one.
    fn roll(&mut self, fleet: &[Member], queued: &[usize], blockers: Vec<&Pod>) -> Vec<bool> {
        let strategy = self.set.update_strategy();
        let [partition, unavailable] = [("partition", 0), ("maxUnavailable", 1)]
            .map(|(field, default)| IntOrPercent::parse(&strategy[field]).unwrap_or(IntOrPercent::Count(default)));
        let held = self.rollout.limit("partition", partition, partition.partition_of(fleet.len()));
        let budget = self.rollout.limit("maxUnavailable", unavailable, unavailable.of(fleet.len(), Rounding::Up));
        let budget = budget.saturating_sub(blockers.len());

        let all: Vec<&Pod> = fleet.iter().map(|member| &*member.pod).collect();
        let pods: Vec<&Pod> = queued.iter().map(|&position| all[position]).collect();
        let mut queue = Queue::new(&pods, &all, strategy, expand_wildcards(queue::scatter_terms(strategy), &all));
        let mut is_updated = vec![false; fleet.len()];
        loop {
            let mut spent = 0;
            let fits = |&next: &usize| {
                spent += usize::from(self.sidecars.is_ready(pods[next]));
                spent <= budget
            };
            let wave: Vec<usize> = queue.order().take(queue.len().saturating_sub(held)).take_while(fits).collect();
            if wave.is_empty() {
                break;
            }
            let updates = wave.iter().map(|&taken| pods[taken].update(&self.update(&fleet[queued[taken]]))).collect();
            self.rollout.wave(0, queue.certainty(&wave), updates);
            for taken in wave {
                queue.remove(taken);
                is_updated[queued[taken]] = true;
            }
        }
        let left: Vec<&Pod> = queue.order().map(|position| pods[position]).collect();
        let (blocked, partitioned) = left.split_at(left.len().saturating_sub(held));
        self.rollout.stall(blocked.iter().copied(), blockers);
        if held > 0 && self.rollout.held.iter().any(|pod| pod.reason == Reason::NotUpgradable) {
            self.rollout.notes.push(
                "Pods that are not upgradable do not fill the partition, so more stay behind than it says.".into(),
            );
        }
        self.rollout.hold(partitioned.iter().copied(), Reason::Partition);
        is_updated
    }

    fn update(&mut self, member: &Member) -> Arc<How> {
        let make = || {
            let mut contents = Contents::clone(&member.pod.contents);
            let (steps, is_hot) = self.sidecars.update(&mut contents);
            let from = member.source.set(&self.set.name).map_or("", |stamp| &stamp.revision);
            let how = How {
                steps: member.reset.iter().cloned().chain(steps).collect(),
                revision: Transition::between(from, &self.sidecars.revision.name),
                ..How::new(if is_hot { Method::HotUpgrade } else { Method::InPlace })
            };
            (Arc::new(how), self.sidecars.have_strayed(&contents))
        };
        let (how, has_strayed) =
            self.updates.entry((Arc::as_ptr(member.source), member.reset.is_some())).or_insert_with(make);
        self.strays.extend(has_strayed.then(|| member.pod.name.to_string()));
        how.clone()
    }

    /// The fields that keep a Pod from being upgraded in place, as far as they are known; nothing if it can be.
    fn obstacle(&mut self, pod: &Pod) -> Option<Arc<[String]>> {
        let (latest, hash) = (self.sidecars.revision, &pod.contents.set(&self.set.name)?.hash_without_image);
        if *hash == latest.hash_without_image {
            // Images of init containers are hashed only beside a native sidecar, and nothing updates one in place.
            let is_hashed = latest.init_containers.iter().any(|init| pod::is_native_sidecar(&init.container));
            let is_stale = |init: &&sidecarset::Sidecar| {
                let names = [init.name().to_owned(), sidecarset::twins(init.name())[0].clone()];
                pod.contents
                    .init_containers
                    .iter()
                    .any(|own| names.iter().any(|name| *name == own.name) && own.image != init.image())
            };
            let stale = latest.init_containers.iter().filter(|_| is_hashed).filter(is_stale);
            let fields: Arc<[String]> =
                stale.map(|init| format!("spec.initContainers[name={}].image", init.name())).collect();
            return Some(fields).filter(|fields| !fields.is_empty());
        }
        let find = || {
            let known = self.scene.webhooks.new.policies.history.of(self.set);
            let own = known.into_iter().rfind(|revision| revision.hash_without_image == *hash);
            own.map(|own| template::field_names(&own.hashed_without_images(), &latest.hashed_without_images(), "spec."))
                .unwrap_or_default()
                .into()
        };
        Some(self.obstacles.entry(hash.clone()).or_insert_with(find).clone())
    }
}

/// A value of `*` stands for each value that the key has in the fleet.
fn expand_wildcards(terms: Vec<(String, String)>, fleet: &[&Pod]) -> Vec<(String, String)> {
    let expand = |(key, value): (String, String)| match value.as_str() {
        "*" => fleet.iter().filter_map(|pod| Some((key.clone(), pod.labels.get(&key)?.str().to_owned()))).collect(),
        _ => vec![(key, value)],
    };
    terms.into_iter().flat_map(expand).collect()
}
