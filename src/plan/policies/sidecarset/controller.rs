//! The passes of Kruise's controller over the Pods of one set (`UpdateSidecarSet`).

use std::sync::Arc;

use foldhash::HashMap;

use super::containers::Sidecars;
use crate::cluster::pod::{Contents, Pod};
use crate::cluster::pod_template;
use crate::kube::{hot_upgrade, pod};
use crate::plan::output::types::{Held, Method, PodUpdate, Reason, Rollout, Step, Transition, UpdateDetails};
use crate::plan::pacing::budget::DisruptionsAllowed;
use crate::plan::pacing::queue::Queue;
use crate::plan::state::ClusterState;
use crate::sidecarset::strategy::ScatterTerm;
use crate::sidecarset::{self, SidecarSet, UpdateType};
use crate::value::Text;

/// A Pod that the set matches and has injected.
struct MatchedPod<'a> {
    /// As it came, with contents that its replicas share.
    source: &'a Pod,
    /// The emptying of its idle twins before any wave, and the Pod after that.
    reset: Option<Step>,
    after_reset: Option<Box<Pod>>,
    is_updated: bool,
}

impl MatchedPod<'_> {
    fn pod(&self) -> &Pod {
        self.after_reset.as_deref().unwrap_or(self.source)
    }
}

/// What a wave needs to know of a Pod in the queue.
struct WaitingPod {
    update: PodUpdate,
    is_ready: bool,
    /// Whether a sidecar runs another image than the set's after the update.
    will_drift: bool,
}

pub struct Controller<'a, 'r> {
    state: &'a ClusterState<'a>,
    set: &'a SidecarSet,
    sidecars: Sidecars<'a>,
    rollout: &'r mut Rollout,
    pub allowance: DisruptionsAllowed<'a>,
    /// How a Pod is updated and whether its images then drift, by its original contents and whether it was reset.
    updates: HashMap<(*const Contents, bool), (Arc<UpdateDetails>, bool)>,
    /// The fields that keep Pods from being upgraded, by their hash without images.
    obstacles: HashMap<Text, Arc<[String]>>,
    /// The Pods that end up current with the wrong image.
    pub image_drift: Vec<String>,
}

impl<'a, 'r> Controller<'a, 'r> {
    pub fn new(
        state: &'a ClusterState<'a>,
        set: &'a SidecarSet,
        sidecars: Sidecars<'a>,
        allowance: DisruptionsAllowed<'a>,
        rollout: &'r mut Rollout,
    ) -> Self {
        Controller {
            state,
            set,
            sidecars,
            rollout,
            allowance,
            updates: HashMap::default(),
            obstacles: HashMap::default(),
            image_drift: Vec::new(),
        }
    }

    /// Only the hash counts, not the images (`IsPodSidecarUpdated`).
    fn is_current(&self, pod: &Pod) -> bool {
        pod.contents.set(&self.set.name).is_some_and(|stamp| stamp.hash == self.sidecars.revision.hash)
    }

    pub fn run(&mut self, pods: Vec<&Pod>) {
        let strategy = &self.set.update;
        if strategy.kind == UpdateType::NotUpdate || strategy.is_paused {
            let reason = if strategy.kind == UpdateType::NotUpdate { Reason::NotUpdate } else { Reason::Paused };
            let behind: Vec<&Pod> = pods.into_iter().filter(|pod| !self.is_current(pod)).collect();
            return self.rollout.hold(behind, reason);
        }
        let mut matched: Vec<MatchedPod> = pods.into_iter().map(|pod| self.reset(pod)).collect();
        for position in self.roll(&matched) {
            matched[position].is_updated = true;
        }
        for matched in matched.iter().filter(|matched| !matched.is_updated) {
            let Some(step) = matched.reset.clone() else { continue };
            let at = matched.source.contents.set(&self.set.name).map_or("", |stamp| &stamp.revision);
            let details = UpdateDetails {
                steps: vec![step],
                revision: Transition::between(at, at),
                ..UpdateDetails::new(Method::HotUpgrade)
            };
            self.rollout.resets.push(matched.pod().update(&Arc::new(details)));
        }
    }

    fn reset<'p>(&self, pod: &'p Pod) -> MatchedPod<'p> {
        let mut matched = MatchedPod { source: pod, reset: None, after_reset: None, is_updated: false };
        if self.sidecars.is_due_for_reset(pod) {
            let pod = matched.after_reset.insert(Box::new(pod.clone()));
            matched.reset = self.sidecars.reset(Arc::make_mut(&mut pod.contents));
            pod.mark_ready();
        }
        matched
    }

    /// The positions of the Pods that wait for an update, and the current Pods that use up the budget. The others
    /// are held (`GetNextUpgradePods`).
    fn sort_out<'p>(&mut self, all: &[&'p Pod]) -> (Vec<usize>, Vec<&'p Pod>) {
        let mut queued = Vec::new();
        let mut blockers = Vec::new();
        // Replicas share their contents.
        let mut in_flight: HashMap<*const Contents, bool> = HashMap::default();
        for (position, &pod) in all.iter().enumerate() {
            if self.is_current(pod) {
                if self.sidecars.have_drifted(&pod.contents) {
                    self.image_drift.push(pod.name.to_string());
                }
                if !self.sidecars.is_ready(pod) || !self.sidecars.are_settled(&pod.contents) {
                    blockers.push(pod);
                }
            } else if self.set.update.selector.as_ref().is_some_and(|selector| !selector.matches(&pod.labels)) {
                self.rollout.hold([pod], Reason::Selector);
            } else if let Some(fields) = self.obstacle(pod) {
                self.rollout.held.push(Held {
                    pod: pod.name.clone(),
                    reason: Reason::NotUpgradable,
                    fields: Some(fields),
                });
            } else if *in_flight
                .entry(Arc::as_ptr(&pod.contents))
                .or_insert_with(|| self.sidecars.is_in_flight(&pod.contents))
            {
                self.rollout.hold([pod], Reason::Unsettled);
            } else {
                queued.push(position);
            }
        }
        (queued, blockers)
    }

    /// Makes the waves, and gives the positions of the Pods in them.
    fn roll(&mut self, matched: &[MatchedPod]) -> Vec<usize> {
        let strategy = &self.set.update;
        let dialect = self.set.dialect;
        let all: Vec<&Pod> = matched.iter().map(MatchedPod::pod).collect();
        let (queued, blockers) = self.sort_out(&all);
        let held = self.rollout.limit("partition", strategy.partition.amount(), strategy.held_pods(all.len(), dialect));
        let budget =
            self.rollout.limit("maxUnavailable", strategy.max_unavailable, strategy.budget(all.len(), dialect));
        let budget = budget.saturating_sub(blockers.len());

        let pods: Vec<&Pod> = queued.iter().map(|&position| all[position]).collect();
        let terms = expand_wildcards(&strategy.order.scatter, &all);
        let mut queue = Queue::new(&pods, &all, &strategy.order.priority, terms, dialect);
        // In listing order, which is how the Pods lie in memory. The queue jumps about.
        let mut waiting: Vec<Option<WaitingPod>> =
            queued.iter().map(|&position| Some(self.waiting(&matched[position]))).collect();
        let mut updated = Vec::new();
        loop {
            let mut wave = Vec::new();
            // A plan may keep 150,000 waves of one Pod.
            let mut updates = Vec::with_capacity(1);
            let mut spent = 0;
            for next in queue.order().take(queue.len().saturating_sub(held)) {
                // An unready Pod is free, but the first ready one that does not fit ends the pass
                // (`calculateUpgradeCount`), as does the first that a budget refuses (`updatePods`).
                let fits = |pod: &mut WaitingPod| {
                    spent += usize::from(pod.is_ready);
                    spent <= budget && self.allowance.take(pods[next], &pod.update.details)
                };
                let Some(WaitingPod { update, will_drift, .. }) = waiting[next].take_if(fits) else { break };
                self.image_drift.extend(will_drift.then(|| update.pod.to_string()));
                updates.push(update);
                wave.push(next);
            }
            if wave.is_empty() {
                break;
            }
            self.rollout.wave(0, queue.certainty(&wave), updates);
            self.allowance.settle(0);
            for taken in wave {
                queue.remove(taken);
                updated.push(queued[taken]);
            }
        }
        let left: Vec<&Pod> = queue.order().map(|position| pods[position]).collect();
        let (blocked, partitioned) = left.split_at(left.len().saturating_sub(held));
        self.rollout.stall(blocked.iter().copied(), blockers);
        if held > 0 && self.rollout.held.iter().any(|pod| pod.reason == Reason::NotUpgradable) {
            self.rollout
                .note("Pods that are not upgradable do not fill the partition, so more stay behind than it says.");
        }
        self.rollout.hold(partitioned.iter().copied(), Reason::Partition);
        updated
    }

    fn waiting(&mut self, matched: &MatchedPod) -> WaitingPod {
        let pod = matched.pod();
        let make = || {
            let mut contents = Contents::clone(&pod.contents);
            let (steps, is_hot) = self.sidecars.update(&mut contents);
            let from = matched.source.contents.set(&self.set.name).map_or("", |stamp| &stamp.revision);
            let details = UpdateDetails {
                steps: matched.reset.iter().cloned().chain(steps).collect(),
                revision: Transition::between(from, &self.sidecars.revision.name),
                ..UpdateDetails::new(if is_hot { Method::HotUpgrade } else { Method::InPlace })
            };
            (Arc::new(details), self.sidecars.have_drifted(&contents))
        };
        let key = (Arc::as_ptr(&matched.source.contents), matched.reset.is_some());
        let (details, will_drift) = self.updates.entry(key).or_insert_with(make);
        WaitingPod { update: pod.update(details), is_ready: self.sidecars.is_ready(pod), will_drift: *will_drift }
    }

    /// The fields that keep a Pod from being upgraded in place, as far as they are known; `None` if it can be
    /// (`IsSidecarSetUpgradable`).
    fn obstacle(&mut self, pod: &Pod) -> Option<Arc<[String]>> {
        let latest = self.sidecars.revision;
        let hash = &pod.contents.set(&self.set.name)?.hash_without_image;
        if *hash == latest.hash_without_image {
            // Images of init containers are hashed only beside a native sidecar, and nothing updates one in place.
            let is_hashed = latest.init_containers.iter().any(|init| pod::is_native_sidecar(&init.container));
            let is_stale = |init: &&sidecarset::Sidecar| {
                let names = [init.name().to_owned(), hot_upgrade::pair(init.name())[0].clone()];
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
            let known = self.state.webhooks.new.policies.history.of(self.set);
            let own = known.into_iter().rfind(|revision| revision.hash_without_image == *hash);
            own.map(|own| {
                pod_template::field_names(&own.hashed_without_images(), &latest.hashed_without_images(), "spec.")
            })
            .unwrap_or_default()
            .into()
        };
        Some(self.obstacles.entry(hash.clone()).or_insert_with(find).clone())
    }
}

/// A value of `*` stands for each value that the key has among the Pods (`parseUpdateScatterTerms`).
fn expand_wildcards(written: &[ScatterTerm], pods: &[&Pod]) -> Vec<ScatterTerm> {
    let mut terms = Vec::new();
    for term in written {
        if term.value == "*" {
            let values = pods.iter().filter_map(|pod| pod.labels.get(&term.key));
            terms.extend(values.map(|value| ScatterTerm { key: term.key.clone(), value: value.str().into() }));
        } else {
            terms.push(term.clone());
        }
    }
    terms
}
