//! Kuperator's CollaSet. It has no budget of its own: all the Pods that may change start together.

use std::sync::Arc;

use super::named;
use super::update::{OwnedPod, WorkloadUpdate, pods};
use crate::kube::IntOrPercent;
use crate::plan::decoration::rebuild::Relabelling;
use crate::plan::pod::Pod;
use crate::plan::strategy::collaset::{CollaSetStrategy, Scope};
use crate::plan::types::{Change, Reason, UpdateDetails, WaveCertainty};

const INCLUDED: &str = "collaset.kusionstack.io/update-included";
const POD_TO_DELETE: &str = "scaleStrategy.podToDelete";

pub fn plan(strategy: &CollaSetStrategy, update: &mut WorkloadUpdate) {
    let replicas = update.new.replicas;
    let mut owned = update.owned_pods(|_| strategy.support());
    owned.sort_by_key(|owned| (owned.pod.ready_since.is_some(), owned.pod.seniority()));
    let mut excess = owned.len().saturating_sub(replicas);

    // When it shrinks, the Pods named for deletion go first, then those to exclude, then the least useful.
    let mut due: Vec<(&Pod, Arc<UpdateDetails>)> = Vec::new();
    let deletion = update.deletion();
    let replacement = update.recreate_for(POD_TO_DELETE);
    let named = named::take(update, &mut owned, POD_TO_DELETE, &strategy.scale.pod_to_delete);
    let replaced = named.len().saturating_sub(excess);
    for pod in named {
        due.push((pod, if excess > 0 { deletion.clone() } else { replacement.clone() }));
        excess = excess.saturating_sub(1);
    }
    let excluded = named::take(update, &mut owned, "scaleStrategy.podToExclude", &strategy.scale.pod_to_exclude);
    if !excluded.is_empty() {
        update.rollout.note("A Pod in podToExclude leaves the CollaSet with its claims, and keeps running.");
        update.rollout.change = Change::Changed;
    }
    excess = excess.saturating_sub(excluded.len());
    update.rollout.hold(excluded, Reason::Unmanaged);
    due.extend(owned.drain(..excess).map(|owned| (owned.pod, deletion.clone())));
    let adopted = adopted(strategy, update, &owned);
    let missing = replicas.saturating_sub(owned.len() + replaced + adopted);

    let mut old: Vec<&OwnedPod> = owned.iter().filter(|owned| owned.is_old()).collect();
    let mut is_guess = excess > 0;
    match strategy.scope {
        Scope::Label => {
            let others = old.extract_if(.., |owned| !owned.pod.labels.has(INCLUDED));
            update.rollout.hold(pods(others), Reason::Selector);
        }
        Scope::Partition(partition) => {
            let count = update.rollout.limit("partition", IntOrPercent::Count(partition), partition.min(replicas));
            let held = old.split_off(old.len().saturating_sub(count));
            is_guess |= held.iter().any(|owned| owned.pod.is_assumed());
            update.rollout.hold(pods(held), Reason::Partition);
        }
    }
    let mut relabelling = Relabelling::new(update.state, update.old, update.new);
    for OwnedPod { pod, details } in old {
        due.extend(details.as_ref().map(|details| (*pod, relabelling.follow(pod, details))));
    }
    let known = if is_guess { WaveCertainty::Size } else { WaveCertainty::Members };
    update.allowance.pace(&due, missing, known, &mut update.rollout);
    if strategy.starts_first() {
        update.rollout.start_first();
    }
}

/// How many orphans it takes in instead of creating Pods.
fn adopted(strategy: &CollaSetStrategy, update: &WorkloadUpdate, owned: &[OwnedPod]) -> usize {
    let earlier = update.old.spec()["scaleStrategy"]["podToInclude"].items();
    let is_new =
        |name: &str| !earlier.iter().any(|old| old.str() == name) && !pods(owned).any(|pod| *pod.name.name == *name);
    strategy.scale.pod_to_include.iter().filter(|name| is_new(name)).count()
}
