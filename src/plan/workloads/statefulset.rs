//! Kubernetes' StatefulSet and Kruise's Advanced StatefulSet. Each pass of either creates missing Pods, deletes surplus
//! ones, and then updates (`updateStatefulSet`). Each has wire types of its own, so that Kubernetes' never obeys one
//! of Kruise's fields.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Deserialize;
use tiny_sort::stable;

use super::shared::fields::{Class, Fields};
use super::shared::model::{Controller, KindModel};
use super::shared::spec::{
    ClaimDeletion, Lifecycle, PodUpdatePolicy, Retention, RetentionPolicy, UpdateType, Written,
    check_at_most_100_percent, refuse,
};
use super::shared::update::{OwnedPod, WorkloadUpdate, pods};
use crate::cluster::pod::Pod;
use crate::diagnostic::Diagnostic;
use crate::kube::{Gate, IntOrPercent, KruiseFeature, Rounding, pod};
use crate::manifest::{Kind, Object};
use crate::plan::output::outcome::Unknown;
use crate::plan::output::types::{Method, PodUpdate, Reason, UnknownCode, WaveCertainty};
use crate::sidecarset::strategy::{Priority, UpdateOrder};
use crate::value::Value;

const STATEFUL_SET_FIELDS: Fields = Fields(&[
    (Class::Modelled, "replicas template ordinals.start persistentVolumeClaimRetentionPolicy.{whenDeleted,whenScaled}"),
    (Class::Modelled, "updateStrategy.type updateStrategy.rollingUpdate.{partition,maxUnavailable}"),
    (Class::Immutable, "selector serviceName volumeClaimTemplates podManagementPolicy=\"OrderedReady\""),
    (Class::Harmless, "minReadySeconds revisionHistoryLimit"),
]);

pub const STATEFUL_SET: KindModel = KindModel {
    api_type: Some("StatefulSetSpec"),
    ..KindModel::new(|written| Ok(Box::new(decode(written)?)), STATEFUL_SET_FIELDS)
};

const ADVANCED_FIELDS: Fields = Fields(&[
    (Class::Modelled, "replicas template volumeClaimTemplates lifecycle ordinals.start reserveOrdinals"),
    (Class::Modelled, "persistentVolumeClaimRetentionPolicy.{whenDeleted,whenScaled} scaleStrategy.maxUnavailable"),
    (Class::Modelled, "updateStrategy.type volumeClaimUpdateStrategy.type"),
    (Class::Modelled, "updateStrategy.rollingUpdate.{partition,maxUnavailable,podUpdatePolicy,paused,unorderedUpdate}"),
    (Class::Immutable, "selector serviceName podManagementPolicy=\"OrderedReady\""),
    (Class::Harmless, "revisionHistoryLimit updateStrategy.rollingUpdate.{inPlaceUpdateStrategy,minReadySeconds}"),
]);

pub const ADVANCED: KindModel = KindModel::new(|written| Ok(Box::new(decode_advanced(written)?)), ADVANCED_FIELDS);

const ROLLING: &str = "spec.updateStrategy.rollingUpdate";

struct StatefulSetStrategy {
    is_advanced: bool,
    /// OrderedReady, rather than Parallel.
    is_ordered: bool,
    halt: Option<Reason>,
    partition: usize,
    /// `None` where the controller goes one Pod at a time and has no such setting.
    max_unavailable: Option<IntOrPercent>,
    policy: PodUpdatePolicy,
    /// Under `unorderedUpdate`, where the partition counts Pods.
    unordered: Option<Priority>,
    /// How many Pods may be starting while more are created.
    scale_max_unavailable: Option<IntOrPercent>,
    /// Whether a rolling update also resizes claims.
    updates_claims: bool,
    lifecycle: Lifecycle,
    claims: ClaimDeletion,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec<Rolling: Default> {
    pod_management_policy: Management,
    update_strategy: UpdateStrategy<Rolling>,
    persistent_volume_claim_retention_policy: RetentionPolicy,
}

#[derive(Default, PartialEq, Deserialize)]
enum Management {
    #[default]
    OrderedReady,
    Parallel,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UpdateStrategy<Rolling: Default> {
    r#type: UpdateType,
    rolling_update: Option<Rolling>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PlainRolling {
    partition: u32,
    max_unavailable: Option<IntOrPercent>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AdvancedRolling {
    partition: u32,
    max_unavailable: Option<IntOrPercent>,
    pod_update_policy: PodUpdatePolicy,
    paused: bool,
    unordered_update: Option<UpdateOrder>,
}

#[derive(Default, PartialEq, Deserialize)]
enum ClaimUpdate {
    #[default]
    OnDelete,
    OnPodRollingUpdate,
}

impl<Rolling: Default> Spec<Rolling> {
    fn take_rolling(&mut self) -> Result<Rolling, Diagnostic> {
        match self.update_strategy.rolling_update.take() {
            Some(_) if self.update_strategy.r#type == UpdateType::OnDelete => {
                refuse(ROLLING, "`rollingUpdate` cannot go with `type: OnDelete`")
            }
            rolling => Ok(rolling.unwrap_or_default()),
        }
    }

    fn strategy(&self, partition: u32) -> StatefulSetStrategy {
        StatefulSetStrategy {
            is_advanced: false,
            is_ordered: self.pod_management_policy == Management::OrderedReady,
            halt: self.update_strategy.r#type.halt(false),
            partition: partition as usize,
            max_unavailable: None,
            policy: PodUpdatePolicy::ReCreate,
            unordered: None,
            scale_max_unavailable: None,
            updates_claims: false,
            lifecycle: Lifecycle::default(),
            claims: self.persistent_volume_claim_retention_policy.deletion(Retention::Retain),
        }
    }
}

fn checked_budget(written: Option<IntOrPercent>) -> Result<IntOrPercent, Diagnostic> {
    let budget = written.unwrap_or(IntOrPercent::Count(1));
    if budget.is_zero() {
        return refuse(ROLLING, "a StatefulSet's `maxUnavailable` cannot be 0");
    }
    check_at_most_100_percent(budget, ROLLING, "maxUnavailable")?;
    Ok(budget)
}

fn decode(written: &Written) -> Result<StatefulSetStrategy, Diagnostic> {
    let mut spec: Spec<PlainRolling> = written.decode("")?;
    written.decode::<Option<u32>>("ordinals.start")?;
    let rolling = spec.take_rolling()?;
    let mut strategy = spec.strategy(rolling.partition);
    // Without its gate, the API server drops the field.
    if written.gates.is_on(Gate::MaxUnavailableStatefulSet) {
        strategy.max_unavailable = Some(checked_budget(rolling.max_unavailable)?);
    }
    Ok(strategy)
}

/// Whether a dump's object shows that the API server has the gate MaxUnavailableStatefulSet on.
pub fn proves_gate(object: &Object) -> bool {
    object.id.is_a(Kind::StatefulSet)
        && object.is_from_cluster()
        && object.value["spec"]["updateStrategy"]["rollingUpdate"].has("maxUnavailable")
}

fn decode_advanced(written: &Written) -> Result<StatefulSetStrategy, Diagnostic> {
    let mut spec: Spec<AdvancedRolling> = written.decode("")?;
    let rolling = spec.take_rolling()?;
    let budget = checked_budget(rolling.max_unavailable)?;
    let plain = spec.strategy(rolling.partition);
    if plain.is_ordered && (rolling.unordered_update.is_some() || budget != IntOrPercent::Count(1)) {
        return refuse(
            ROLLING,
            "`unorderedUpdate`, and any `maxUnavailable` but 1, need `podManagementPolicy: Parallel`",
        );
    }
    if rolling.pod_update_policy != PodUpdatePolicy::ReCreate
        && !pod::has_readiness_gate(written.template, pod::IN_PLACE_GATE)
    {
        return refuse(ROLLING, "updating in place needs the readiness gate InPlaceUpdateReady in the template");
    }
    written.check_order("updateStrategy.rollingUpdate.unorderedUpdate")?;
    let reserved: Vec<Value> = written.decode("reserveOrdinals")?;
    if reserved.iter().any(|ordinal| ordinal.int().is_none())
        && !written.dialect.has(KruiseFeature::ReservedOrdinalRanges)
    {
        return refuse(
            "spec.reserveOrdinals",
            format!("{} reserves only single ordinals", written.dialect.kruise_name()),
        );
    }
    let claim_update: Option<ClaimUpdate> = written.decode("volumeClaimUpdateStrategy.type")?;
    Ok(StatefulSetStrategy {
        is_advanced: true,
        halt: spec.update_strategy.r#type.halt(rolling.paused),
        max_unavailable: Some(budget),
        policy: rolling.pod_update_policy,
        unordered: rolling.unordered_update.map(|order| order.priority),
        scale_max_unavailable: written.decode("scaleStrategy.maxUnavailable")?,
        updates_claims: claim_update == Some(ClaimUpdate::OnPodRollingUpdate),
        lifecycle: written.decode("lifecycle")?,
        ..plain
    })
}

fn ordinal(pod: &Pod) -> Option<usize> {
    pod.name.name.rsplit_once('-')?.1.parse().ok()
}

type Replica<'a> = (usize, OwnedPod<'a>);

impl Controller for StatefulSetStrategy {
    fn plan(&self, update: &mut WorkloadUpdate) {
        plan(self, update);
    }

    fn refusal(&self, update: &WorkloadUpdate) -> Option<Diagnostic> {
        update.refusal_under(self.policy)
    }

    fn lifecycle(&self) -> Option<&Lifecycle> {
        Some(&self.lifecycle)
    }

    fn claim_deletion(&self) -> ClaimDeletion {
        self.claims
    }
}

fn plan(strategy: &StatefulSetStrategy, update: &mut WorkloadUpdate) {
    let replicas = update.new.replicas;
    let Some(template) = update.new.pod_template(&[]) else { return };
    let wanted: BTreeSet<usize> = template.ordinals(replicas).collect();
    let mut owned = update.owned_pods(|_| strategy.policy.support());
    stable::sort_by_key(&mut owned, |owned| Reverse(ordinal(owned.pod)));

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
        update.unknowns.push(Unknown::new(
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
    let is_dropped = update.new.spec()["updateStrategy"]["rollingUpdate"].has("maxUnavailable")
        && strategy.max_unavailable.is_none();
    if is_dropped && queue.len() > 1 {
        update
            .rollout
            .note("maxUnavailable is taken to be dropped. With the gate MaxUnavailableStatefulSet, it counts.");
    }
    let at_least_one = |amount: IntOrPercent| amount.of(replicas, Rounding::Down).max(1);
    let budget = strategy.max_unavailable.filter(|_| strategy.halt.is_none());
    let budget = budget.map(|amount| update.rollout.limit("maxUnavailable", amount, at_least_one(amount)));

    let mut reconciler = Reconciler {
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
    while reconciler.wave() {}
    reconciler.report_stall();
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
        update.unknowns.push(Unknown::new(
            UnknownCode::OtherController,
            what,
            "the plan takes yours to be one of them",
        ));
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

struct Reconciler<'u, 'a> {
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

impl Reconciler<'_, '_> {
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
