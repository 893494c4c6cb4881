//! Kruise's CloneSet.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::sync::Arc;

use serde::Deserialize;
use tiny_sort::stable;

use super::shared::fields::{Class, Fields};
use super::shared::model::{Controller, KindModel};
use super::shared::named;
use super::shared::spec::{ClaimDeletion, Lifecycle, NO_BUDGET, PodUpdatePolicy, UpdateType, Written, refuse};
use super::shared::update::{ClaimChange, OwnedPod, WorkloadUpdate, pods};
use crate::cluster::pod::Pod;
use crate::diagnostic::Diagnostic;
use crate::kube::{Gate, IntOrPercent, KruiseFeature, Rounding, pod};
use crate::plan::output::types::{Method, PodUpdate, Reason, UpdateDetails, WaveCertainty};
use crate::plan::pacing::queue::Queue;
use crate::plan::state::ClusterState;
use crate::sidecarset::strategy::UpdateOrder;
use crate::value::{Path, Text, Value, object};

/// v1alpha1 keeps in `updateStrategy` what v1beta1 keeps in `updateStrategy.rollingUpdate`.
const CLONE_SET_FIELDS: Fields = Fields(&[
    (Class::Modelled, "replicas template volumeClaimTemplates lifecycle scaleStrategy.{podsToDelete,maxUnavailable}"),
    (
        Class::Modelled,
        "updateStrategy.{type,partition,maxUnavailable,maxSurge,paused,priorityStrategy,scatterStrategy}",
    ),
    (Class::Modelled, "updateStrategy.rollingUpdate.{podUpdatePolicy,partition,maxUnavailable,maxSurge,paused}"),
    (Class::Modelled, "updateStrategy.rollingUpdate.{priorityStrategy,scatterStrategy}"),
    (Class::Immutable, "selector"),
    (Class::Harmless, "minReadySeconds progressDeadlineSeconds revisionHistoryLimit"),
    (Class::Harmless, "updateStrategy.inPlaceUpdateStrategy updateStrategy.rollingUpdate.inPlaceUpdateStrategy"),
    (Class::Harmless, "scaleStrategy.{disablePVCReuse,enablePVCReuse}"),
    (Class::Unknown, "scaleStrategy.excludePreparingDelete"),
]);

pub const CLONE_SET: KindModel = KindModel::new(|written| Ok(Box::new(decode(written)?)), CLONE_SET_FIELDS);

struct CloneSetStrategy {
    policy: PodUpdatePolicy,
    halt: Option<Reason>,
    partition: IntOrPercent,
    max_surge: IntOrPercent,
    max_unavailable: IntOrPercent,
    order: UpdateOrder,
    scale: ScaleStrategy,
    lifecycle: Lifecycle,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScaleStrategy {
    pods_to_delete: Vec<Text>,
    /// How many Pods may be unavailable while more are created.
    max_unavailable: Option<IntOrPercent>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rolling {
    partition: Option<IntOrPercent>,
    max_surge: Option<IntOrPercent>,
    max_unavailable: Option<IntOrPercent>,
    paused: bool,
}

/// v1alpha1's `type`, which is also its policy for Pods.
#[derive(Clone, Copy, Default, Deserialize)]
enum AlphaType {
    #[default]
    ReCreate,
    InPlaceIfPossible,
    InPlaceOnly,
    OnDelete,
}

fn has_beta_form(strategy: &Value) -> bool {
    strategy["type"].str() == "RollingUpdate" || strategy.has("rollingUpdate")
}

/// An `updateStrategy` as the other API version spells it.
pub fn convert(strategy: &Value, version: &str) -> Value {
    let is_on_delete = strategy["type"].str() == "OnDelete";
    let mut converted = Value::Null;
    if version == "v1alpha1" {
        converted = strategy["rollingUpdate"].clone();
        let policy = converted.remove("podUpdatePolicy").unwrap_or_default();
        converted.set("type", policy);
    } else if !is_on_delete {
        let mut rolling = strategy.clone();
        let policy = rolling.remove("type").unwrap_or_default();
        rolling.set("podUpdatePolicy", policy);
        converted = object! { "rollingUpdate" => rolling };
    }
    if is_on_delete {
        converted.set("type", "OnDelete");
    }
    converted
}

fn decode(written: &Written) -> Result<CloneSetStrategy, Diagnostic> {
    written.check_served(KruiseFeature::CloneSetV1Beta1)?;
    let strategy = &written.spec["updateStrategy"];
    let is_beta = if written.is_subset { has_beta_form(strategy) } else { written.version != "v1alpha1" };
    let keys = if is_beta { "updateStrategy.rollingUpdate" } else { "updateStrategy" };
    let at = Path::dotted("spec").join(&keys.into());
    let misplaced = strategy.entries().iter().find(|(key, _)| key != "type" && (key == "rollingUpdate") != is_beta);
    if let Some((key, _)) = misplaced.filter(|_| !written.is_subset) {
        let why = format!("in {}, a CloneSet's update settings stand in `{at}`", written.version);
        return refuse(Path::dotted("spec.updateStrategy").key(key), why);
    }
    let (kind, policy) = if is_beta {
        let kind: Option<UpdateType> = written.decode("updateStrategy.type")?;
        let policy: Option<PodUpdatePolicy> = written.decode("updateStrategy.rollingUpdate.podUpdatePolicy")?;
        (kind.unwrap_or_default(), policy.unwrap_or_default())
    } else {
        match written.decode::<Option<AlphaType>>("updateStrategy.type")?.unwrap_or_default() {
            AlphaType::ReCreate => (UpdateType::RollingUpdate, PodUpdatePolicy::ReCreate),
            AlphaType::InPlaceIfPossible => (UpdateType::RollingUpdate, PodUpdatePolicy::InPlaceIfPossible),
            AlphaType::InPlaceOnly => (UpdateType::RollingUpdate, PodUpdatePolicy::InPlaceOnly),
            AlphaType::OnDelete => (UpdateType::OnDelete, PodUpdatePolicy::ReCreate),
        }
    };
    let rolling: Rolling = written.decode(keys)?;
    written.check_order(keys)?;
    // A UnitedDeployment writes the partition where its own version has it.
    let subset_partition: Option<IntOrPercent> = written.decode("updateStrategy.partition")?;
    let decoded = CloneSetStrategy {
        policy,
        halt: kind.halt(rolling.paused),
        partition: subset_partition.or(rolling.partition).unwrap_or(IntOrPercent::ZERO),
        max_surge: rolling.max_surge.unwrap_or(IntOrPercent::ZERO),
        max_unavailable: rolling.max_unavailable.unwrap_or(IntOrPercent::Percent(20)),
        order: written.decode(keys)?,
        scale: written.decode("scaleStrategy")?,
        lifecycle: written.decode("lifecycle")?,
    };
    if written.decode::<Option<u32>>("replicas")? != Some(0) {
        decoded.check_budget(written.version, at)?;
    }
    let named = &decoded.scale.pods_to_delete;
    if HashSet::<&Text>::from_iter(named).len() < named.len() {
        return refuse("spec.scaleStrategy.podsToDelete", "`podsToDelete` names a Pod twice");
    }
    Ok(decoded)
}

impl CloneSetStrategy {
    fn check_budget(&self, version: &str, at: Path) -> Result<(), Diagnostic> {
        let surges = !self.max_surge.is_zero();
        if self.max_unavailable.is_zero() && !surges {
            refuse(at, NO_BUDGET)
        } else if self.max_unavailable.is_zero() && version != "v1alpha1" {
            // The check of v1beta1 loses the surge on its way.
            refuse(at, "v1beta1 allows no `maxUnavailable` of 0, even with `maxSurge`")
        } else if surges && self.policy == PodUpdatePolicy::InPlaceOnly {
            refuse(at, "InPlaceOnly cannot go with `maxSurge`")
        } else {
            Ok(())
        }
    }
}

const PODS_TO_DELETE: &str = "scaleStrategy.podsToDelete";

impl Controller for CloneSetStrategy {
    fn plan(&self, update: &mut WorkloadUpdate) {
        plan(self, update);
    }

    fn refusal(&self, update: &WorkloadUpdate) -> Option<Diagnostic> {
        update
            .refusal_under(self.policy)
            .or_else(|| named::check_known(update, PODS_TO_DELETE, &self.scale.pods_to_delete))
    }

    fn lifecycle(&self) -> Option<&Lifecycle> {
        Some(&self.lifecycle)
    }

    /// A CloneSet deletes a Pod's claims with it, whatever the reason (`deletePods`).
    fn claim_deletion(&self) -> ClaimDeletion {
        ClaimDeletion {
            with_workload: true,
            with_surplus_pod: true,
            with_recreated_pod: true,
            with_replaced_instance: true,
            remedy: Some("a CloneSet deletes a Pod's claims with the Pod; only an update in place keeps them"),
        }
    }

    fn claim_change(&self, state: &ClusterState) -> ClaimChange {
        if state.is_on(Gate::RecreateOnClaimChange) { ClaimChange::ForcesRecreate } else { ClaimChange::Ignored }
    }
}

fn plan(strategy: &CloneSetStrategy, update: &mut WorkloadUpdate) {
    let replicas = update.new.replicas;
    let mut owned = update.owned_pods(|_| strategy.policy.support());
    let count = owned.len();
    let mut named = named::take(update, &mut owned, PODS_TO_DELETE, &strategy.scale.pods_to_delete);
    named.extend(owned.extract_if(.., |owned| owned.pod.is_marked_for_deletion()).map(|owned| owned.pod));
    stable::sort_by_key(&mut named, |pod| pod.is_available());

    let partition = update.rollout.limit("partition", strategy.partition, strategy.partition.partition_of(replicas));
    let surge = update.rollout.limit("maxSurge", strategy.max_surge, strategy.max_surge.of(replicas, Rounding::Up));
    // Beside a surge, the budget rounds down (`calculateDiffsWithExpectation`).
    let budget = strategy.max_unavailable.of(replicas, if surge == 0 { Rounding::Up } else { Rounding::Down });
    update.rollout.limit("maxUnavailable", strategy.max_unavailable, budget);

    let all: Vec<&Pod> = pods(&owned).collect();
    let (old, mut new): (Vec<OwnedPod>, Vec<OwnedPod>) = owned.into_iter().partition(OwnedPod::is_old);
    let waiting: Vec<&Pod> = pods(&old).collect();
    let mut by_deletion: Vec<usize> = (0..old.len()).collect();
    stable::sort_by_key(&mut by_deletion, |&position| waiting[position].deletion_order());
    let mut deletion_ranks = vec![0; old.len()];
    for (rank, &position) in by_deletion.iter().enumerate() {
        deletion_ranks[position] = rank;
    }
    stable::sort_by(&mut new, |a, b| b.pod.deletion_order().cmp(&a.pod.deletion_order()));
    let order = &strategy.order;
    let mut reconciler = Reconciler {
        queue: Queue::new(&waiting, &all, &order.priority, order.scatter.clone(), update.state.options().dialect),
        surplus: deletion_ranks.iter().copied().zip(0..).collect(),
        unavailable_old: waiting.iter().chain(&named).filter(|pod| !pod.is_available()).count(),
        unavailable_new: pods(&new).filter(|pod| !pod.is_available()).count(),
        new_count: new.len(),
        excess: count.saturating_sub(replicas).min(update.old.replicas.saturating_sub(replicas)),
        partition: strategy.halt.is_none().then_some(partition),
        scale_limit: strategy.scale.max_unavailable.map(|limit| limit.of(replicas, Rounding::Up)),
        deletion: update.deletion(),
        named: named.into(),
        deletion_ranks,
        old: &old,
        new,
        replicas,
        surge,
        budget,
        update,
    };
    while reconciler.wave() {}

    let to_do = reconciler.to_do();
    let missing = replicas.saturating_sub(reconciler.count());
    let Reconciler { queue, new, named, .. } = reconciler;
    let left: Vec<&Pod> = queue.order().map(|position| waiting[position]).collect();
    let unready: Vec<&Pod> = left.iter().copied().chain(pods(&new)).filter(|pod| !pod.is_available()).collect();
    if partition > left.len() && update.state.is_on(Gate::PartitionRollback) {
        update.rollout.note(format!(
            "With CloneSetPartitionRollback, {} more Pods go back to the current revision; that is not listed.",
            partition - left.len()
        ));
    }
    let (blocked, held) = left.split_at(to_do);
    update.rollout.stall(named.into_iter().chain(blocked.iter().copied()), unready.iter().copied());
    update.rollout.stall_creating(missing, unready);
    update.rollout.hold(held.iter().copied(), strategy.halt.unwrap_or(Reason::Partition));
}

struct Reconciler<'u, 'a> {
    update: &'u mut WorkloadUpdate<'a>,
    old: &'u [OwnedPod<'a>],
    /// The Pods that had the new template from the start, the first to be given up last.
    new: Vec<OwnedPod<'a>>,
    /// The Pods that someone has named for deletion. They are in neither of the above.
    named: VecDeque<&'a Pod>,
    /// The old Pods that are left, in the order of updating, and as (rank, position) in the order of deletion.
    queue: Queue,
    surplus: BTreeSet<(usize, usize)>,
    deletion_ranks: Vec<usize>,
    deletion: Arc<UpdateDetails>,
    new_count: usize,
    unavailable_old: usize,
    unavailable_new: usize,
    /// How many Pods have yet to go because the workload shrinks.
    excess: usize,
    replicas: usize,
    /// `None` if no Pod is updated at all.
    partition: Option<usize>,
    surge: usize,
    budget: usize,
    scale_limit: Option<usize>,
}

/// What happens while the nodes stand still.
#[derive(Default)]
struct Progress {
    created: usize,
    /// New and updated Pods, which become available afterwards.
    starting: usize,
    updates: Vec<PodUpdate>,
    /// The positions of the old Pods among `updates`.
    taken: Vec<usize>,
    named: usize,
}

impl Reconciler<'_, '_> {
    fn to_do(&self) -> usize {
        let Some(partition) = self.partition else { return 0 };
        self.queue
            .len()
            .saturating_sub(partition)
            .min(self.replicas.saturating_sub(partition).saturating_sub(self.new_count))
    }

    fn count(&self) -> usize {
        self.queue.len() + self.new_count + self.named.len()
    }

    /// How many Pods may be unavailable.
    fn limit(&self) -> usize {
        (self.budget + self.count()).saturating_sub(self.replicas)
    }

    fn unavailable(&self) -> usize {
        self.unavailable_old + self.unavailable_new
    }

    fn wave(&mut self) -> bool {
        let mut progress = Progress::default();
        while self.create(&mut progress)
            || self.delete_named(&mut progress)
            || self.shrink(&mut progress)
            || self.update_pods(&mut progress)
        {}
        self.unavailable_new -= progress.starting;
        let has_moved = progress.created > 0 || !progress.updates.is_empty();
        let is_chosen_by_order = progress.taken.len() + progress.named == progress.updates.len();
        let splits_named = progress.named > 0 && !self.named.is_empty();
        let known = if is_chosen_by_order && !splits_named {
            self.queue.certainty(&progress.taken)
        } else {
            WaveCertainty::Size
        };
        self.update.wave(progress.created, known, progress.updates);
        has_moved
    }

    fn start(&mut self, count: usize, labels: &Value, progress: &mut Progress) {
        self.new_count += count;
        self.unavailable_new += count;
        progress.starting += count;
        self.queue.scatter.count_managed(labels, count as isize);
    }

    fn take(&mut self, position: usize, details: &Arc<UpdateDetails>, progress: &mut Progress) {
        let pod = self.old[position].pod;
        self.queue.remove(position);
        self.queue.scatter.count_managed(&pod.labels, -1);
        self.surplus.remove(&(self.deletion_ranks[position], position));
        self.unavailable_old -= usize::from(!pod.is_available());
        progress.taken.push(position);
        progress.updates.push(pod.update(details));
    }

    /// How many Pods it wants for now.
    fn size(&self) -> usize {
        self.replicas + self.surge.min(self.to_do() + self.named.len().saturating_sub(self.excess))
    }

    fn create(&mut self, progress: &mut Progress) -> bool {
        let room = self.scale_limit.map_or(usize::MAX, |limit| limit.saturating_sub(self.unavailable()));
        let missing = self.size().saturating_sub(self.count()).min(room);
        progress.created += missing;
        self.start(missing, pod::labels(&self.update.new.template), progress);
        missing > 0
    }

    /// Named Pods go before any other, within the budget. They are replaced unless the workload shrinks (`Scale`).
    fn delete_named(&mut self, progress: &mut Progress) -> bool {
        let Some(&pod) = self.named.front() else { return false };
        let details = if self.excess > 0 { self.deletion.clone() } else { self.update.recreate_for(PODS_TO_DELETE) };
        if (pod.is_available() && self.unavailable() >= self.limit()) || !self.update.allowance.take(pod, &details) {
            return false;
        }
        self.named.pop_front();
        self.excess = self.excess.saturating_sub(1);
        self.unavailable_old -= usize::from(!pod.is_available());
        progress.named += 1;
        progress.updates.push(pod.update(&details));
        true
    }

    /// Old Pods go first, as far as the partition allows.
    fn shrink(&mut self, progress: &mut Progress) -> bool {
        let too_many = self.count().saturating_sub(self.size()).saturating_sub(self.named.len());
        let spare_old = self.queue.len().saturating_sub(self.partition.unwrap_or(0));
        let before = progress.updates.len();
        for _ in 0..too_many.saturating_sub(spare_old).min(self.excess) {
            let Some(OwnedPod { pod, .. }) =
                self.new.pop_if(|owned| self.update.allowance.take(owned.pod, &self.deletion))
            else {
                break;
            };
            self.new_count -= 1;
            self.excess -= 1;
            self.unavailable_new -= usize::from(!pod.is_available());
            self.queue.scatter.count_managed(&pod.labels, -1);
            progress.updates.push(pod.update(&self.deletion));
        }
        progress.updates.len() > before || self.delete_surplus(too_many, progress)
    }

    fn delete_surplus(&mut self, count: usize, progress: &mut Progress) -> bool {
        let mut chosen: Vec<usize> = self.surplus.iter().map(|(_, position)| *position).take(count).collect();
        // Kruise sorts only if it has a choice (`choosePodsToDelete`).
        if chosen.len() == self.surplus.len() {
            stable::sort(&mut chosen);
        }
        let mut allowed = self.limit().saturating_sub(self.unavailable());
        let before = progress.updates.len();
        for position in chosen {
            let OwnedPod { pod, details } = &self.old[position];
            if pod.is_available() && allowed == 0 {
                continue;
            }
            let details = match details {
                _ if self.excess > 0 => self.deletion.clone(),
                Some(details) if details.method == Method::Recreate => details.clone(),
                _ => self.update.recreate_for("maxSurge"),
            };
            if !self.update.allowance.take(pod, &details) {
                break;
            }
            allowed -= usize::from(pod.is_available());
            self.excess = self.excess.saturating_sub(1);
            self.take(position, &details, progress);
        }
        progress.updates.len() > before
    }

    /// Unlike with a SidecarSet, old Pods that are unavailable use up the budget (`limitUpdateIndexes`).
    fn update_pods(&mut self, progress: &mut Progress) -> bool {
        let limit = self.limit();
        let mut unavailable = self.unavailable();
        let mut chosen = Vec::new();
        for position in self.queue.order().take(self.to_do().min(limit.saturating_sub(self.unavailable_new))) {
            let owned = &self.old[position];
            if (owned.pod.is_available() && unavailable >= limit) || !self.update.may_update(owned) {
                break;
            }
            unavailable += usize::from(owned.pod.is_available());
            chosen.push(position);
        }
        for &position in &chosen {
            let OwnedPod { pod, details: Some(details) } = &self.old[position] else { continue };
            self.take(position, details, progress);
            if details.method == Method::InPlace {
                let added = pod::labels(&self.update.new.template).entries();
                let labels = pod.labels.entries().iter().chain(added).cloned().collect();
                self.start(1, &labels, progress);
                if self.old[position].stays_available() {
                    self.unavailable_new -= 1;
                    progress.starting -= 1;
                }
            }
        }
        !chosen.is_empty()
    }
}
