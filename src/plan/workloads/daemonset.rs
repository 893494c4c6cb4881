//! Kubernetes' DaemonSet and Kruise's Advanced DaemonSet. Both take nodes in random order.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use serde::Deserialize;
use tiny_sort::stable;

use super::shared::fields::{Class, Fields};
use super::shared::model::{Controller, KindModel};
use super::shared::spec::{Lifecycle, NO_BUDGET, UpdateType, Written, check_at_most_100_percent, refusal, refuse};
use super::shared::update::{OwnedPod, WorkloadUpdate, pods};
use crate::cluster::nodes::SchedulingConstraints;
use crate::cluster::pod::Contents;
use crate::diagnostic::Diagnostic;
use crate::kube::{IntOrPercent, KruiseFeature, Rounding, Selector};
use crate::plan::output::outcome::Unknown;
use crate::plan::output::types::{PodUpdate, Reason, UnknownCode, UpdateDetails, WaveCertainty};
use crate::plan::pacing::in_place::{self, InPlaceSupport};
use crate::value::Value;

const DAEMON_SET_FIELDS: Fields = Fields(&[
    (Class::Modelled, "template updateStrategy.type updateStrategy.rollingUpdate.{maxSurge,maxUnavailable}"),
    (Class::Immutable, "selector"),
    (Class::Harmless, "minReadySeconds revisionHistoryLimit"),
]);

pub const DAEMON_SET: KindModel = KindModel {
    api_type: Some("DaemonSetSpec"),
    ..KindModel::new(|written| Ok(Box::new(decode(written)?)), DAEMON_SET_FIELDS)
};

const ADVANCED_FIELDS: Fields = Fields(&[
    (Class::Modelled, "template lifecycle updateStrategy.type"),
    (
        Class::Modelled,
        "updateStrategy.rollingUpdate.{rollingUpdateType,maxUnavailable,maxSurge,selector,partition,paused}",
    ),
    (Class::Immutable, "selector"),
    (Class::Harmless, "burstReplicas minReadySeconds revisionHistoryLimit"),
    (Class::Unknown, "scaleStrategy"),
]);

pub const ADVANCED: KindModel = KindModel::new(|written| Ok(Box::new(decode_advanced(written)?)), ADVANCED_FIELDS);

const ROLLING: &str = "spec.updateStrategy.rollingUpdate";
const ONE: IntOrPercent = IntOrPercent::Count(1);

struct DaemonSetStrategy {
    is_advanced: bool,
    halt: Option<Reason>,
    max_unavailable: IntOrPercent,
    max_surge: IntOrPercent,
    support: InPlaceSupport,
    /// The nodes to update, if not all.
    selector: Option<Selector>,
    partition: IntOrPercent,
    lifecycle: Lifecycle,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UpdateStrategy<Rolling: Default> {
    r#type: UpdateType,
    rolling_update: Rolling,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PlainRolling {
    max_unavailable: Option<IntOrPercent>,
    max_surge: Option<IntOrPercent>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AdvancedRolling {
    rolling_update_type: RollingType,
    max_unavailable: Option<IntOrPercent>,
    max_surge: Option<IntOrPercent>,
    selector: Value,
    partition: Option<IntOrPercent>,
    paused: bool,
}

#[derive(Default, PartialEq, Deserialize)]
enum RollingType {
    #[default]
    Standard,
    InPlaceIfPossible,
    /// The older way to ask for `maxSurge: 1`.
    Surging,
}

impl DaemonSetStrategy {
    fn new(kind: UpdateType, max_unavailable: IntOrPercent, max_surge: IntOrPercent) -> Result<Self, Diagnostic> {
        if kind == UpdateType::RollingUpdate {
            match (max_unavailable.is_zero(), max_surge.is_zero()) {
                (true, true) => return refuse(ROLLING, NO_BUDGET),
                (false, false) => return refuse(ROLLING, "`maxSurge` needs `maxUnavailable: 0`"),
                (true, false) => check_at_most_100_percent(max_surge, ROLLING, "maxSurge")?,
                (false, true) => check_at_most_100_percent(max_unavailable, ROLLING, "maxUnavailable")?,
            }
        }
        Ok(DaemonSetStrategy {
            is_advanced: false,
            halt: kind.halt(false),
            max_unavailable,
            max_surge,
            support: InPlaceSupport::Nothing,
            selector: None,
            partition: IntOrPercent::ZERO,
            lifecycle: Lifecycle::default(),
        })
    }
}

fn decode(written: &Written) -> Result<DaemonSetStrategy, Diagnostic> {
    let UpdateStrategy::<PlainRolling> { r#type, rolling_update: rolling } = written.decode("updateStrategy")?;
    DaemonSetStrategy::new(
        r#type,
        rolling.max_unavailable.unwrap_or(ONE),
        rolling.max_surge.unwrap_or(IntOrPercent::ZERO),
    )
}

fn decode_advanced(written: &Written) -> Result<DaemonSetStrategy, Diagnostic> {
    written.check_served(KruiseFeature::V1Beta1)?;
    let UpdateStrategy::<AdvancedRolling> { r#type, rolling_update: rolling } = written.decode("updateStrategy")?;
    let is_surging = rolling.rolling_update_type == RollingType::Surging;
    if is_surging && written.version != "v1alpha1" {
        return Err(refusal(ROLLING, "only v1alpha1 has the type Surging").hint("set `maxSurge` instead"));
    }
    // Unlike Kubernetes, Kruise defaults `maxUnavailable` only if neither is given (`SetDefaultsDaemonSet`).
    let max_surge = rolling.max_surge.or(is_surging.then_some(ONE));
    let max_unavailable = rolling.max_unavailable.or(max_surge.is_none().then_some(ONE));
    let [max_unavailable, max_surge] = [max_unavailable, max_surge].map(|limit| limit.unwrap_or(IntOrPercent::ZERO));
    let plain = DaemonSetStrategy::new(r#type, max_unavailable, max_surge)?;

    let is_in_place = rolling.rolling_update_type == RollingType::InPlaceIfPossible;
    if is_in_place && !max_surge.is_zero() {
        return refuse(ROLLING, "InPlaceIfPossible cannot go with `maxSurge`");
    }
    let partition = rolling.partition.unwrap_or(IntOrPercent::ZERO);
    if matches!(partition, IntOrPercent::Percent(_)) && !written.dialect.has(KruiseFeature::DaemonSetPercentPartition) {
        return refuse(ROLLING, format!("in {}, `partition` must be a whole number", written.dialect.kruise_name()));
    }
    check_at_most_100_percent(partition, ROLLING, "partition")?;
    let lifecycle: Lifecycle = written.decode("lifecycle")?;
    if lifecycle.in_place_update.is_set() {
        return refuse("spec.lifecycle.inPlaceUpdate", "an Advanced DaemonSet has no `inPlaceUpdate` hook");
    }
    Ok(DaemonSetStrategy {
        is_advanced: true,
        halt: r#type.halt(rolling.paused),
        support: if is_in_place { InPlaceSupport::Kruise } else { InPlaceSupport::Nothing },
        selector: Selector::of(&rolling.selector),
        partition,
        lifecycle,
        ..plain
    })
}

const ADD_NODES: &str = "add nodes to --from";

impl Controller for DaemonSetStrategy {
    fn plan(&self, update: &mut WorkloadUpdate) {
        plan(self, update);
    }

    fn lifecycle(&self) -> Option<&Lifecycle> {
        Some(&self.lifecycle)
    }
}

fn plan(strategy: &DaemonSetStrategy, update: &mut WorkloadUpdate) {
    // Kruise updates in place only the Pods that were created with its readiness gate (`canPodInPlaceUpdate`).
    let mut owned = update
        .owned_pods(|pod| if pod.contents.has_in_place_gate { strategy.support } else { InPlaceSupport::Nothing });
    let (evicted, gained) = follow_scheduling(update, &mut owned);
    if update.group.is_uncounted {
        return describe_without_nodes(strategy, update);
    }
    let nodes = owned.len() + gained;
    let (mut old, new): (Vec<OwnedPod>, Vec<OwnedPod>) = owned.into_iter().partition(OwnedPod::is_old);
    if let Some(reason) = strategy.halt {
        update.wave(gained, WaveCertainty::Members, evicted);
        return update.rollout.hold(pods(&old), reason);
    }
    let mut held = Vec::new();
    let mut is_scope_known = true;
    if strategy.is_advanced {
        let partition = strategy.partition.of(nodes, Rounding::Down).min(nodes);
        update.rollout.limit("partition", strategy.partition, partition);
        // Pods that the selector holds back fill the partition too, and so do the lowest node names
        // (`filterDaemonPodsNodeToUpdate`).
        let allowed = old.len().saturating_sub(partition);
        is_scope_known = hold_unselected(strategy, update, &mut old);
        stable::sort_by(&mut old, |a, b| b.pod.node.cmp(&a.pod.node));
        held = old.split_off(allowed.min(old.len()));
    }
    let budget = update.rollout.limit(
        "maxUnavailable",
        strategy.max_unavailable,
        strategy.max_unavailable.of(nodes, Rounding::Up),
    );
    let surge = update.rollout.limit("maxSurge", strategy.max_surge, strategy.max_surge.of(nodes, Rounding::Up));
    let broken: Vec<_> = pods(&new).filter(|pod| !pod.is_available()).collect();
    let pace = NodesAtOnce {
        at_once: budget.max(surge).saturating_sub(broken.len()),
        surges: surge > 0,
        is_advanced: strategy.is_advanced,
        is_scope_known,
    };
    let left = roll(&pace, update, old, evicted, gained);
    update.rollout.stall(pods(&left), broken);
    update.rollout.hold(pods(&held), Reason::Partition);
}

/// Takes out the Pods on nodes that the new template no longer fits, and counts the nodes that it newly fits. Both
/// happen at once, outside any budget (`podsShouldBeOnNode`).
fn follow_scheduling<'a>(update: &mut WorkloadUpdate<'a>, owned: &mut Vec<OwnedPod<'a>>) -> (Vec<PodUpdate>, usize) {
    let constraints = SchedulingConstraints::of(&update.new.template);
    if !constraints.differs_from(&SchedulingConstraints::of(&update.old.template)) {
        return (Vec::new(), 0);
    }
    let nodes = &update.state.present.nodes;
    if nodes.is_empty() || owned.iter().any(|owned| !nodes.contains_key(&owned.pod.node)) {
        let what = "the template changes which nodes it fits, so Pods may come and go at once beside the rollout";
        update.unknowns.push(Unknown::new(UnknownCode::MissingNodes, what, ADD_NODES));
        return (Vec::new(), 0);
    }
    let taken: HashSet<&str> = pods(&*owned).map(|pod| pod.node.as_str()).collect();
    let gained =
        nodes.iter().filter(|(name, node)| !taken.contains(name.as_str()) && constraints.starts_on(name, node)).count();
    let lost = owned.extract_if(.., |owned| !constraints.stays_on(&owned.pod.node, &nodes[&owned.pod.node]));
    (update.delete(lost.map(|owned| owned.pod)), gained)
}

/// Holds the Pods on nodes that the update selector misses, and says whether the nodes' labels were there to tell.
fn hold_unselected(strategy: &DaemonSetStrategy, update: &mut WorkloadUpdate, old: &mut Vec<OwnedPod>) -> bool {
    let Some(selector) = &strategy.selector else { return true };
    let nodes = &update.state.present.nodes;
    let missed =
        old.extract_if(.., |owned| nodes.get(&owned.pod.node).is_some_and(|node| !selector.matches(&node.labels)));
    update.rollout.hold(missed.map(|owned| owned.pod), Reason::Selector);
    let is_known = old.iter().all(|owned| nodes.contains_key(&owned.pod.node));
    if !is_known {
        let what =
            "only Pods on the nodes that the update selector matches change, and the nodes' labels are not known";
        update.unknowns.push(Unknown::new(UnknownCode::MissingNodes, what, ADD_NODES));
    }
    is_known
}

struct NodesAtOnce {
    at_once: usize,
    surges: bool,
    is_advanced: bool,
    is_scope_known: bool,
}

/// Gives the Pods that it never gets to. `evicted` and `gained` belong to the first wave.
fn roll<'a>(
    pace: &NodesAtOnce,
    update: &mut WorkloadUpdate<'a>,
    mut old: Vec<OwnedPod<'a>>,
    mut evicted: Vec<PodUpdate>,
    mut gained: usize,
) -> Vec<OwnedPod<'a>> {
    let total = old.len();
    stable::sort_by_key(&mut old, |owned| owned.pod.is_available());
    // Old Pods that are not available go at once. Without surge, Kubernetes counts them against that first wave. Pods
    // that are starting on new nodes use up the budget in both (`rollingUpdate`).
    let free = old.iter().filter(|owned| !owned.pod.is_available()).count();
    let room = pace.at_once.saturating_sub(gained);
    let mut size = if pace.is_advanced || pace.surges { free + room } else { free.max(room) };
    let mut waiting = VecDeque::from(old);
    // With surge, an old Pod that serves goes in the wave after its replacement's.
    let mut replaced: VecDeque<OwnedPod> = VecDeque::new();
    loop {
        let mut gone = Vec::new();
        while let Some(owned) = replaced.pop_front_if(|owned| update.may_update(owned)) {
            gone.push(owned);
        }
        let mut created = std::mem::take(&mut gained);
        let mut in_flight = replaced.len();
        while in_flight < size {
            let surges = |owned: &OwnedPod| pace.surges && owned.pod.is_available();
            let Some(owned) = waiting.pop_front_if(|owned| surges(owned) || update.may_update(owned)) else { break };
            in_flight += usize::from(!owned.stays_available());
            created += usize::from(owned.is_recreated());
            if surges(&owned) {
                replaced.push_back(owned);
            } else {
                gone.push(owned);
            }
        }
        if created == 0 && gone.is_empty() && evicted.is_empty() {
            return replaced.into_iter().chain(waiting).collect();
        }
        let known = if !pace.is_scope_known {
            WaveCertainty::Total
        } else if gone.len() == total || gone.iter().all(|owned| !owned.pod.is_available()) {
            WaveCertainty::Members
        } else {
            WaveCertainty::Size
        };
        let mut updates = std::mem::take(&mut evicted);
        updates.extend(gone.iter().filter_map(OwnedPod::update));
        update.wave(created, known, updates);
        size = pace.at_once;
    }
}

fn describe_without_nodes(strategy: &DaemonSetStrategy, update: &mut WorkloadUpdate) {
    if update.change.is_same() {
        return;
    }
    match strategy.halt {
        Some(Reason::Paused) => return update.rollout.note("It is paused, so no running Pod changes."),
        Some(_) => return update.rollout.note("Its strategy is OnDelete, so no running Pod changes."),
        None => {}
    }
    let pod = Contents::of(&update.old.sample);
    let in_place = in_place::update(&update.change, strategy.support, &pod, update.state.options());
    let details = in_place.unwrap_or_else(|fields| UpdateDetails { fields, ..update.recreate() });
    update.rollout.method = Some(details.method);
    update.rollout.each_pod = Some(Arc::new(details));
    update.rollout.note(format!(
        "One Pod changes on each node, in random order (maxUnavailable {}, maxSurge {}). The number of nodes is not known; give a Pod dump to see waves.",
        strategy.max_unavailable, strategy.max_surge
    ));
}
