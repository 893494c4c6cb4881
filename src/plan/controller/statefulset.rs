//! Kubernetes' StatefulSet and Kruise's Advanced StatefulSet. Each pass of either creates missing Pods, deletes surplus
//! ones, and then updates (`updateStatefulSet`).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::update::{OwnedPod, WorkloadUpdate, pods};
use crate::kube::{IntOrPercent, KruiseFeature, Rounding};
use crate::manifest::Kind;
use crate::plan::outcome::Gap;
use crate::plan::pod::Pod;
use crate::plan::strategy::statefulset::StatefulSetStrategy;
use crate::plan::types::{Method, PodUpdate, Reason, UnknownCode, WaveCertainty};

fn ordinal(pod: &Pod) -> Option<usize> {
    pod.name.name.rsplit_once('-')?.1.parse().ok()
}

type Replica<'a> = (usize, OwnedPod<'a>);

pub fn plan(strategy: &StatefulSetStrategy, update: &mut WorkloadUpdate) {
    let replicas = update.new.replicas;
    let Some(template) = update.new.pod_template(&[]) else { return };
    let wanted: BTreeSet<usize> = template.ordinals(replicas).collect();
    let mut owned = update.owned_pods(|_| strategy.policy.support());
    owned.sort_by_key(|owned| Reverse(ordinal(owned.pod)));

    let mut missing = wanted.clone();
    let mut kept: Vec<Replica> = Vec::new();
    let mut condemned = VecDeque::new();
    for owned in owned {
        match ordinal(owned.pod) {
            Some(ordinal) if missing.remove(&ordinal) => kept.push((ordinal, owned)),
            _ => condemned.push_back(owned.pod),
        }
    }
    if strategy.updates_claims && update.changes_claims() {
        let what = "under OnPodRollingUpdate, a change of claim templates resizes each Pod's claims in turn";
        update.gaps.push(Gap::new(
            UnknownCode::UnmodelledField,
            what,
            "check the storage class and Kruise's gate for it",
        ));
    }
    let unready = kept
        .iter()
        .filter(|(_, owned)| !owned.pod.is_available())
        .map(|(ordinal, owned)| (*ordinal, owned.pod))
        .collect();
    let (queue, held) = select(strategy, update, kept, &wanted, template.first_ordinal());
    let at_least_one = |amount: IntOrPercent| amount.of(replicas, Rounding::Down).max(1);
    let budget = strategy.max_unavailable.filter(|_| strategy.halt.is_none());
    let budget = budget.map(|amount| update.rollout.limit("maxUnavailable", amount, at_least_one(amount)));

    let mut controller = Controller {
        strategy,
        budget,
        scale_limit: strategy.scale_max_unavailable.map(at_least_one),
        missing,
        unready,
        starting: BTreeSet::new(),
        condemned,
        queue,
        created: 0,
        updates: Vec::new(),
        update,
    };
    while controller.wave() {}
    controller.report_stall();
    update.rollout.hold(held, strategy.halt.unwrap_or(Reason::Partition));
}

/// The Pods to update in their order, and the old ones that are held back. `kept` comes highest ordinal first.
fn select<'a>(
    strategy: &StatefulSetStrategy,
    update: &mut WorkloadUpdate<'a>,
    kept: Vec<Replica<'a>>,
    wanted: &BTreeSet<usize>,
    first_ordinal: usize,
) -> (VecDeque<Replica<'a>>, Vec<&'a Pod>) {
    if strategy.halt.is_some() {
        return (VecDeque::new(), pods(kept.iter().map(|(_, owned)| owned).filter(|owned| owned.is_old())).collect());
    }
    let dialect = update.state.options().dialect;
    let partition = strategy.partition;
    update.rollout.limit("partition", IntOrPercent::Count(partition), partition.min(wanted.len()));

    // These go first, whatever the partition (`handleSpecifiedDeletedPods`).
    let (mut queue, mut old): (Vec<Replica>, Vec<Replica>) =
        kept.into_iter().partition(|(_, owned)| strategy.is_advanced && owned.pod.is_marked_for_deletion());
    let replacement = update.recreate_for("apps.kruise.io/specified-delete");
    for (_, owned) in &mut queue {
        owned.details = Some(replacement.clone());
    }
    if !queue.is_empty() && !dialect.has(KruiseFeature::SpecifiedDelete) {
        let what = "only Kruise 1.6.4, 1.7.2 and later replace a Pod that is labelled specified-delete";
        update.gaps.push(Gap::new(UnknownCode::OtherController, what, "the plan takes yours to be one of them"));
    }

    old.retain(|(_, owned)| owned.is_old());
    let allowed = if let Some(priority) = &strategy.unordered {
        old.sort_by_cached_key(|(_, owned)| priority.rank(&owned.pod.labels));
        old.len().saturating_sub(partition)
    } else if strategy.is_advanced && dialect.has(KruiseFeature::PartitionCapsUpdates) {
        // Only the highest `replicas - partition`, which is fewer where a low ordinal is reserved (`sortPodsToUpdate`).
        let lowest = wanted.iter().nth(partition).copied().unwrap_or(usize::MAX);
        old.partition_point(|(ordinal, _)| *ordinal >= lowest)
    } else {
        old.partition_point(|(ordinal, _)| *ordinal >= first_ordinal + partition)
    };
    let held = old.split_off(allowed);
    queue.extend(old);
    (queue.into(), held.into_iter().map(|(_, owned)| owned.pod).collect())
}

struct Controller<'u, 'a> {
    update: &'u mut WorkloadUpdate<'a>,
    strategy: &'u StatefulSetStrategy,
    budget: Option<usize>,
    scale_limit: Option<usize>,
    /// The ordinals that have no Pod.
    missing: BTreeSet<usize>,
    /// The Pods that are not available, and stay so unless they are updated.
    unready: BTreeMap<usize, &'a Pod>,
    /// The ordinals that this wave has created or updated.
    starting: BTreeSet<usize>,
    /// Surplus Pods, highest first.
    condemned: VecDeque<&'a Pod>,
    queue: VecDeque<Replica<'a>>,
    created: usize,
    updates: Vec<PodUpdate>,
}

impl Controller<'_, '_> {
    fn wave(&mut self) -> bool {
        self.free_stuck_pods();
        while self.create() || self.delete_surplus() || self.update_pods() {}
        let has_moved = self.created > 0 || !self.updates.is_empty();
        self.update.wave(std::mem::take(&mut self.created), WaveCertainty::Members, std::mem::take(&mut self.updates));
        self.starting.clear();
        has_moved
    }

    fn unavailable(&self) -> usize {
        self.missing.len() + self.unready.len() + self.starting.len()
    }

    /// A UnitedDeployment deletes the old Pods that would block a plain StatefulSet for ever (`deleteStuckPods`).
    fn free_stuck_pods(&mut self) {
        if self.update.workload.kind != Kind::UnitedDeployment || self.strategy.is_advanced || self.unready.is_empty() {
            return;
        }
        for (ordinal, owned) in std::mem::take(&mut self.queue) {
            if self.unready.remove(&ordinal).is_some() {
                self.missing.insert(ordinal);
                self.updates.extend(owned.update());
            } else {
                self.queue.push_back((ordinal, owned));
            }
        }
    }

    /// Creates the lowest missing Pod, unless too many below it are not available (`processReplica`).
    fn create(&mut self) -> bool {
        let Some(&next) = self.missing.first() else { return false };
        if let Some(limit) = if self.strategy.is_ordered { Some(1) } else { self.scale_limit } {
            let below =
                self.unready.range(..next).take(limit).count() + self.starting.range(..next).take(limit).count();
            if below >= limit {
                return false;
            }
        }
        self.missing.remove(&next);
        self.starting.insert(next);
        self.created += 1;
        true
    }

    fn delete_surplus(&mut self) -> bool {
        let Some(&next) = self.condemned.front() else { return false };
        // In order, an unready Pod goes only if no lower one is unready too (`processCondemned`).
        let is_stuck = || !next.is_available() && self.condemned.iter().skip(1).any(|lower| !lower.is_available());
        if self.strategy.is_ordered && (self.unavailable() > 0 || is_stuck()) {
            return false;
        }
        let deletion = match self.updates.last() {
            Some(last) if last.details.method == Method::Delete => last.details.clone(),
            _ => self.update.deletion(),
        };
        if !self.update.allowance.take(next, &deletion) {
            return false;
        }
        self.condemned.pop_front();
        self.updates.push(next.update(&deletion));
        true
    }

    fn update_pods(&mut self) -> bool {
        if self.strategy.is_ordered && (self.unavailable() > 0 || !self.condemned.is_empty()) {
            return false;
        }
        let before = self.updates.len();
        while let Some((ordinal, owned)) = self.queue.front().cloned() {
            if !self.has_room_for(ordinal) || !self.update.may_update(&owned) {
                break;
            }
            self.queue.pop_front();
            self.unready.remove(&ordinal);
            if owned.is_recreated() {
                self.missing.insert(ordinal);
            } else if !owned.stays_available() {
                self.starting.insert(ordinal);
            }
            self.updates.extend(owned.update());
        }
        self.updates.len() > before
    }

    fn has_room_for(&self, ordinal: usize) -> bool {
        match self.budget {
            // Kruise takes a Pod that is down already, whatever the budget (`rollingUpdateStatefulsetPods`).
            Some(_) if self.strategy.is_advanced && self.unready.contains_key(&ordinal) => true,
            Some(budget) => self.unavailable() < budget,
            // Without a budget, it waits only for the Pods above the next one.
            None => {
                let highest = [self.missing.last(), self.starting.last(), self.unready.keys().next_back()];
                highest.into_iter().flatten().all(|down| *down <= ordinal)
            }
        }
    }

    fn report_stall(self) {
        let waiting = self.queue.iter().map(|(_, owned)| owned.pod).chain(self.condemned.iter().copied());
        let stuck_surplus = self.condemned.iter().copied().filter(|pod| !pod.is_available());
        let blockers: Vec<&Pod> = self.unready.values().rev().copied().chain(stuck_surplus).collect();
        self.update.rollout.stall(waiting, blockers.iter().copied());
        self.update.rollout.stall_creating(self.missing.len(), blockers);
    }
}
