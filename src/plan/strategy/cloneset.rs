//! A CloneSet's strategy. v1alpha1 keeps in `updateStrategy` what v1beta1 keeps in `updateStrategy.rollingUpdate`.

use std::collections::HashSet;

use serde::Deserialize;

use super::common::{Lifecycle, NO_BUDGET, PodUpdatePolicy, UpdateType, Written, refuse};
use crate::diagnostic::Diagnostic;
use crate::kube::{IntOrPercent, KruiseFeature};
use crate::plan::types::Reason;
use crate::sidecarset::strategy::UpdateOrder;
use crate::value::{Path, Text, Value, object};

pub struct CloneSetStrategy {
    pub policy: PodUpdatePolicy,
    pub halt: Option<Reason>,
    pub partition: IntOrPercent,
    pub max_surge: IntOrPercent,
    pub max_unavailable: IntOrPercent,
    pub order: UpdateOrder,
    pub scale: ScaleStrategy,
    pub lifecycle: Lifecycle,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScaleStrategy {
    pub pods_to_delete: Vec<Text>,
    /// How many Pods may be unavailable while more are created.
    pub max_unavailable: Option<IntOrPercent>,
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

pub fn decode(written: &Written) -> Result<CloneSetStrategy, Diagnostic> {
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
