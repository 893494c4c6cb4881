//! Kubernetes' Deployment. Its ReplicaSets pick Pods by age in buckets and then by UID, so only sizes are known.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::Deserialize;
use tiny_sort::stable;

use super::shared::fields::{Class, Fields};
use super::shared::model::{Controller, KindModel};
use super::shared::spec::{NO_BUDGET, Written, check_at_most_100_percent, refuse};
use super::shared::update::{OwnedPod, WorkloadUpdate, pods};
use crate::diagnostic::Diagnostic;
use crate::kube::{IntOrPercent, Rounding};
use crate::plan::output::types::{PodUpdate, Reason};
use crate::plan::pacing::in_place::InPlaceSupport;
use crate::value::Value;

const DEPLOYMENT_FIELDS: Fields = Fields(&[
    (Class::Modelled, "replicas template paused strategy.type strategy.rollingUpdate.{maxSurge,maxUnavailable}"),
    (Class::Immutable, "selector"),
    (Class::Harmless, "minReadySeconds progressDeadlineSeconds revisionHistoryLimit"),
]);

pub const DEPLOYMENT: KindModel = KindModel {
    api_type: Some("DeploymentSpec"),
    ..KindModel::new(|written| Ok(Box::new(decode(written)?)), DEPLOYMENT_FIELDS)
};

const ROLLING: &str = "spec.strategy.rollingUpdate";

struct DeploymentStrategy {
    is_paused: bool,
    /// `None` under Recreate.
    rolling: Option<RollingUpdate>,
}

/// The two limits of a Deployment, which Argo's canary shares.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    max_surge: IntOrPercent,
    max_unavailable: IntOrPercent,
}

impl Default for RollingUpdate {
    fn default() -> RollingUpdate {
        RollingUpdate { max_surge: IntOrPercent::Percent(25), max_unavailable: IntOrPercent::Percent(25) }
    }
}

impl RollingUpdate {
    /// The surge, then the budget. They are never both 0 (`ResolveFenceposts`).
    fn in_pods(self, replicas: usize) -> (usize, usize) {
        let surge = self.max_surge.of(replicas, Rounding::Up);
        (surge, self.max_unavailable.of(replicas, Rounding::Down).max(usize::from(surge == 0)))
    }

    pub fn check(self, at: &str) -> Result<RollingUpdate, Diagnostic> {
        if self.max_surge.is_zero() && self.max_unavailable.is_zero() {
            return refuse(at, NO_BUDGET);
        }
        check_at_most_100_percent(self.max_unavailable, at, "maxUnavailable")?;
        Ok(self)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    paused: bool,
    strategy: Strategy,
    min_ready_seconds: u32,
    progress_deadline_seconds: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Strategy {
    r#type: Type,
    rolling_update: Option<RollingUpdate>,
}

#[derive(Default, Deserialize)]
enum Type {
    #[default]
    RollingUpdate,
    Recreate,
}

fn decode(written: &Written) -> Result<DeploymentStrategy, Diagnostic> {
    let spec: Spec = written.decode("")?;
    if spec.progress_deadline_seconds.unwrap_or(600) <= spec.min_ready_seconds {
        let why = "`progressDeadlineSeconds`, which is 600 by default, must be above `minReadySeconds`";
        return refuse("spec.progressDeadlineSeconds", why);
    }
    let rolling = match (spec.strategy.r#type, spec.strategy.rolling_update) {
        (Type::RollingUpdate, pace) => Some(pace.unwrap_or_default().check(ROLLING)?),
        (Type::Recreate, None) => None,
        (Type::Recreate, Some(_)) => return refuse(ROLLING, "`rollingUpdate` cannot go with `type: Recreate`"),
    };
    Ok(DeploymentStrategy { is_paused: spec.paused, rolling })
}

impl Controller for DeploymentStrategy {
    fn plan(&self, update: &mut WorkloadUpdate) {
        plan(self, update);
    }

    fn starts_pods(&self) -> bool {
        !self.is_paused
    }
}

/// A workload's Pods once it has been scaled, which comes before it is rolled (`isScalingEvent`).
pub struct Scaled<'a> {
    pub removed: Vec<PodUpdate>,
    /// How many more its replicas ask for.
    pub missing: usize,
    /// Those that stay, by their template. The first to go come first.
    pub old: Vec<OwnedPod<'a>>,
    pub new: Vec<OwnedPod<'a>>,
}

pub fn scale<'a>(update: &mut WorkloadUpdate<'a>) -> Scaled<'a> {
    let replicas = update.new.replicas;
    let mut owned = update.owned_pods(|_| InPlaceSupport::Nothing);
    stable::sort_by_key(&mut owned, |owned| owned.pod.deletion_order());
    // A workload that has surged is not too large.
    let excess = update.old.replicas.saturating_sub(replicas).min(owned.len().saturating_sub(replicas));
    let removed = update.delete(owned.drain(..excess).map(|owned| owned.pod));
    let missing = replicas.saturating_sub(owned.len());
    let (old, new) = owned.into_iter().partition(OwnedPod::is_old);
    Scaled { removed, missing, old, new }
}

fn plan(strategy: &DeploymentStrategy, update: &mut WorkloadUpdate) {
    let replicas = update.new.replicas;
    let Scaled { removed, missing, old, new } = scale(update);
    if strategy.is_paused || old.is_empty() {
        update.rollout.hold(pods(&old), Reason::Paused);
        update.wave(missing, update.random_wave(removed.len()), removed);
    } else if let Some(pace) = strategy.rolling {
        roll(pace, update, &old, &new, removed);
    } else {
        recreate(update, &old, replicas.saturating_sub(new.len()), removed);
    }
}

fn recreate(update: &mut WorkloadUpdate, old: &[OwnedPod], missing: usize, mut gone: Vec<PodUpdate>) {
    update.rollout.note("The strategy is Recreate: every old Pod is gone before a new one starts.");
    let mut refused = Vec::new();
    for owned in old {
        if update.may_update(owned) {
            gone.extend(owned.update());
        } else {
            refused.push(owned.pod);
        }
    }
    update.wave(if refused.is_empty() { missing } else { 0 }, update.random_wave(gone.len()), gone);
    update.rollout.stall(refused, []);
}

/// The surge and the budget as numbers of Pods, which the rollout also notes.
pub fn resolve(pace: RollingUpdate, update: &mut WorkloadUpdate) -> (usize, usize) {
    let (surge, budget) = pace.in_pods(update.new.replicas);
    update.rollout.limit("maxSurge", pace.max_surge, surge);
    update.rollout.limit("maxUnavailable", pace.max_unavailable, budget);
    (surge, budget)
}

/// How many of `replicas` Pods the strategy in a Deployment's `spec` lets be down at once.
pub fn may_be_down(spec: &Value, replicas: usize) -> usize {
    let strategy: Strategy = spec["strategy"].decode().unwrap_or_default();
    match strategy.r#type {
        Type::RollingUpdate => strategy.rolling_update.unwrap_or_default().in_pods(replicas).1,
        Type::Recreate => replicas,
    }
}

struct OldPod<'o, 'a> {
    /// `None` for one that only scaling up brings.
    owned: Option<&'o OwnedPod<'a>>,
    is_available: bool,
}

fn roll(
    pace: RollingUpdate,
    update: &mut WorkloadUpdate,
    old: &[OwnedPod],
    new: &[OwnedPod],
    mut gone: Vec<PodUpdate>,
) {
    let replicas = update.new.replicas;
    let (surge, budget) = resolve(pace, update);
    let least_available = replicas.saturating_sub(budget);
    let recreate = old[0].details.clone().unwrap_or_else(|| Arc::new(update.recreate()));

    let broken: Vec<_> = pods(new).filter(|pod| !pod.is_available()).collect();
    let mut new_count = new.len();
    let mut new_available = new.len() - broken.len();
    // The new ReplicaSet's replicas that a quota has refused so far.
    let mut refused = 0;
    // With no new ReplicaSet yet, scaling up adds Pods of the old template.
    let extra = if new.is_empty() { replicas.saturating_sub(update.old.replicas.max(old.len())) } else { 0 };
    let mut left: VecDeque<OldPod> = (0..extra).map(|_| OldPod { owned: None, is_available: false }).collect();
    left.extend(old.iter().map(|owned| OldPod { owned: Some(owned), is_available: owned.pod.is_available() }));
    left.make_contiguous().sort_by_key(|old| old.is_available);
    let mut old_available = left.iter().filter(|old| old.is_available).count();
    let mut is_first = true;
    loop {
        let new_before = new_count;
        let old_before = left.len();
        loop {
            new_count +=
                (replicas + surge).saturating_sub(left.len() + new_count).min(replicas.saturating_sub(new_count));
            // Pods that are not ready go first, and all that go count against one allowance (`reconcileOldReplicaSets`).
            let Some(next) = left.front().filter(|_| left.len() + new_available > least_available) else { break };
            if next.is_available && old_available + new_available <= least_available {
                break;
            }
            match next.owned {
                Some(owned) if update.may_update(owned) => gone.extend(owned.update()),
                Some(_) => break,
                // Scaled up and down within one wave, it is never seen.
                None if is_first => {}
                None => gone.push(update.remove_unnamed(&recreate)),
            }
            old_available -= usize::from(next.is_available);
            left.pop_front();
        }
        let mut scaled = 0;
        for old in left.iter_mut().take_while(|old| is_first && old.owned.is_none()) {
            old.is_available = true;
            scaled += 1;
        }
        if scaled > 0 {
            left.make_contiguous().sort_by_key(|old| old.is_available);
            update.rollout.note(format!(
                "Scaling up comes first, so {scaled} of the Pods created in wave 1 have the old template."
            ));
        }
        old_available += scaled;
        update.room.delete(gone.len());
        let scaled = update.room.create(scaled);
        let wanted = refused + new_count - new_before;
        let created = update.room.create(wanted);
        refused = wanted - created;
        new_available += created;
        update.wave(created + scaled, update.random_wave(gone.len()), std::mem::take(&mut gone));
        if created == 0 && left.len() == old_before && scaled == 0 {
            break;
        }
        is_first = false;
    }
    update.rollout.stall(pods(left.iter().filter_map(|old| old.owned)), broken);
    if refused > 0 {
        update.rollout.stall = update.room.stall();
    }
}
