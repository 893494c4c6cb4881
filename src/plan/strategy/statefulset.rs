//! The strategy of a StatefulSet and of Kruise's Advanced StatefulSet. Each has wire types of its own, so that
//! Kubernetes' never obeys one of Kruise's fields.

use serde::Deserialize;

use super::common::{
    ClaimDeletion, Lifecycle, PodUpdatePolicy, Retention, RetentionPolicy, UpdateType, Written,
    check_at_most_100_percent, refuse,
};
use crate::diagnostic::Diagnostic;
use crate::kube::{Gate, IntOrPercent, KruiseFeature, pod};
use crate::plan::types::Reason;
use crate::sidecarset::strategy::{Priority, UpdateOrder};
use crate::value::Value;

const ROLLING: &str = "spec.updateStrategy.rollingUpdate";

pub struct StatefulSetStrategy {
    pub is_advanced: bool,
    /// OrderedReady, rather than Parallel.
    pub is_ordered: bool,
    pub halt: Option<Reason>,
    pub partition: usize,
    /// `None` where the controller goes one Pod at a time and has no such setting.
    pub max_unavailable: Option<IntOrPercent>,
    pub policy: PodUpdatePolicy,
    /// Under `unorderedUpdate`, where the partition counts Pods.
    pub unordered: Option<Priority>,
    /// How many Pods may be starting while more are created.
    pub scale_max_unavailable: Option<IntOrPercent>,
    /// Whether a rolling update also resizes claims.
    pub updates_claims: bool,
    pub lifecycle: Lifecycle,
    pub claims: ClaimDeletion,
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

pub fn decode(written: &Written) -> Result<StatefulSetStrategy, Diagnostic> {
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

pub fn decode_advanced(written: &Written) -> Result<StatefulSetStrategy, Diagnostic> {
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
