//! The strategy of a DaemonSet and of Kruise's Advanced DaemonSet.

use serde::Deserialize;

use super::common::{Lifecycle, NO_BUDGET, UpdateType, Written, check_at_most_100_percent, refusal, refuse};
use crate::diagnostic::Diagnostic;
use crate::kube::{IntOrPercent, KruiseFeature, Selector};
use crate::plan::in_place::InPlaceSupport;
use crate::plan::types::Reason;
use crate::value::Value;

const ROLLING: &str = "spec.updateStrategy.rollingUpdate";
const ONE: IntOrPercent = IntOrPercent::Count(1);

pub struct DaemonSetStrategy {
    pub is_advanced: bool,
    pub halt: Option<Reason>,
    pub max_unavailable: IntOrPercent,
    pub max_surge: IntOrPercent,
    pub support: InPlaceSupport,
    /// The nodes to update, if not all.
    pub selector: Option<Selector>,
    pub partition: IntOrPercent,
    pub lifecycle: Lifecycle,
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

pub fn decode(written: &Written) -> Result<DaemonSetStrategy, Diagnostic> {
    let UpdateStrategy::<PlainRolling> { r#type, rolling_update: rolling } = written.decode("updateStrategy")?;
    DaemonSetStrategy::new(
        r#type,
        rolling.max_unavailable.unwrap_or(ONE),
        rolling.max_surge.unwrap_or(IntOrPercent::ZERO),
    )
}

pub fn decode_advanced(written: &Written) -> Result<DaemonSetStrategy, Diagnostic> {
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
