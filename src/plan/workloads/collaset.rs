//! Kuperator's CollaSet. It has no budget of its own: all the Pods that may change start together.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tiny_sort::stable;

use super::shared::fields::{Class, Fields};
use super::shared::model::{Controller, KindModel};
use super::shared::named;
use super::shared::spec::{ClaimDeletion, Retention, RetentionPolicy, Written, refuse};
use super::shared::update::{ClaimChange, OwnedPod, WorkloadUpdate, pods};
use crate::cluster::pod::Pod;
use crate::diagnostic::Diagnostic;
use crate::kube::IntOrPercent;
use crate::plan::output::types::{Change, Reason, UpdateDetails, WaveCertainty};
use crate::plan::pacing::in_place::InPlaceSupport;
use crate::plan::policies::decoration::rebuild::Relabelling;
use crate::plan::state::ClusterState;
use crate::value::Text;

/// Kuperator reads `paused` nowhere.
const COLLA_SET_FIELDS: Fields = Fields(&[
    (Class::Modelled, "replicas template volumeClaimTemplates"),
    (Class::Modelled, "scaleStrategy.{podToDelete,podToExclude,podToInclude,persistentVolumeClaimRetentionPolicy}"),
    (Class::Modelled, "updateStrategy.podUpgradePolicy updateStrategy.rollingUpdate.{byLabel,byPartition.partition}"),
    (Class::Immutable, "scaleStrategy.context"),
    (Class::Harmless, "historyLimit paused scaleStrategy.operationDelaySeconds updateStrategy.operationDelaySeconds"),
    (Class::Unknown, "selector namingStrategy"),
]);

pub const COLLA_SET: KindModel =
    KindModel { checks_pod_spec: false, ..KindModel::new(|written| Ok(Box::new(decode(written)?)), COLLA_SET_FIELDS) };

#[derive(Default)]
pub struct CollaSetStrategy {
    policy: PodUpgradePolicy,
    scope: Scope,
    scale: ScaleStrategy,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum PodUpgradePolicy {
    Recreate,
    #[default]
    InPlaceIfPossible,
    /// Behaves as InPlaceIfPossible.
    InPlaceOnly,
    /// The replacement serves before the old Pod goes.
    Replace,
}

/// Which Pods take a new template.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// All but this many.
    Partition(usize),
    /// Those labelled `update-included`.
    Label,
}

impl Default for Scope {
    fn default() -> Scope {
        Scope::Partition(0)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScaleStrategy {
    pod_to_delete: Vec<Text>,
    pod_to_exclude: Vec<Text>,
    pod_to_include: Vec<Text>,
    persistent_volume_claim_retention_policy: RetentionPolicy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UpdateStrategy {
    pod_upgrade_policy: PodUpgradePolicy,
    rolling_update: Rolling,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rolling {
    by_label: Option<IgnoredAny>,
    by_partition: ByPartition,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ByPartition {
    partition: u32,
}

pub fn decode(written: &Written) -> Result<CollaSetStrategy, Diagnostic> {
    let update: UpdateStrategy = written.decode("updateStrategy")?;
    let scale: ScaleStrategy = written.decode("scaleStrategy")?;
    for delay in ["updateStrategy.operationDelaySeconds", "scaleStrategy.operationDelaySeconds"] {
        written.decode::<Option<u32>>(delay)?;
    }
    let mut listed = HashSet::new();
    for list in [&scale.pod_to_delete, &scale.pod_to_exclude, &scale.pod_to_include] {
        if let Some(name) = list.iter().find(|name| listed.contains(name)) {
            let why = format!("`{name}` is in more than one of `podToDelete`, `podToExclude` and `podToInclude`");
            return refuse("spec.scaleStrategy", why);
        }
        listed.extend(list);
    }
    let naming: Option<Text> = written.decode("namingStrategy.podNamingSuffixPolicy")?;
    if naming.as_deref() == Some("PersistentSequence") && scale.pod_to_exclude.len() + scale.pod_to_include.len() > 0 {
        return refuse("spec.scaleStrategy", "no Pod can be excluded or included under PersistentSequence naming");
    }
    let rolling = update.rolling_update;
    let scope = match rolling.by_label {
        Some(_) => Scope::Label,
        None => Scope::Partition(rolling.by_partition.partition as usize),
    };
    Ok(CollaSetStrategy { policy: update.pod_upgrade_policy, scope, scale })
}

impl CollaSetStrategy {
    pub fn support(&self) -> InPlaceSupport {
        match self.policy {
            PodUpgradePolicy::InPlaceIfPossible | PodUpgradePolicy::InPlaceOnly => InPlaceSupport::Kuperator,
            PodUpgradePolicy::Recreate | PodUpgradePolicy::Replace => InPlaceSupport::Nothing,
        }
    }

    pub fn starts_first(&self) -> bool {
        self.policy == PodUpgradePolicy::Replace
    }

    /// A partition of all the replicas stops changes of decoration too.
    pub fn is_frozen(&self, replicas: usize) -> bool {
        matches!(self.scope, Scope::Partition(partition) if partition > 0 && partition >= replicas)
    }
}

const INCLUDED: &str = "collaset.kusionstack.io/update-included";
const POD_TO_DELETE: &str = "scaleStrategy.podToDelete";

impl Controller for CollaSetStrategy {
    fn plan(&self, update: &mut WorkloadUpdate) {
        plan(self, update);
    }

    fn claim_deletion(&self) -> ClaimDeletion {
        let deletion = self.scale.persistent_volume_claim_retention_policy.deletion(Retention::Delete);
        ClaimDeletion {
            // A replacement is a new instance, with claims of its own.
            with_recreated_pod: deletion.with_surplus_pod && self.starts_first(),
            with_replaced_instance: deletion.with_surplus_pod,
            ..deletion
        }
    }

    fn claim_change(&self, _state: &ClusterState) -> ClaimChange {
        ClaimChange::IsNewRevision
    }
}

fn plan(strategy: &CollaSetStrategy, update: &mut WorkloadUpdate) {
    let replicas = update.new.replicas;
    let mut owned = update.owned_pods(|_| strategy.support());
    stable::sort_by_key(&mut owned, |owned| (owned.pod.ready_since.is_some(), owned.pod.seniority()));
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
