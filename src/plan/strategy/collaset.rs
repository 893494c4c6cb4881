//! A CollaSet's strategy.

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::common::{ClaimDeletion, Retention, RetentionPolicy, Written, refuse};
use crate::diagnostic::Diagnostic;
use crate::plan::in_place::InPlaceSupport;
use crate::value::Text;

#[derive(Default)]
pub struct CollaSetStrategy {
    pub policy: PodUpgradePolicy,
    pub scope: Scope,
    pub scale: ScaleStrategy,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum PodUpgradePolicy {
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
pub enum Scope {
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
pub struct ScaleStrategy {
    pub pod_to_delete: Vec<Text>,
    pub pod_to_exclude: Vec<Text>,
    pub pod_to_include: Vec<Text>,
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

    pub fn claims(&self) -> ClaimDeletion {
        let deletion = self.scale.persistent_volume_claim_retention_policy.deletion(Retention::Delete);
        // A replacement is a new instance, with claims of its own.
        ClaimDeletion { with_recreated_pod: deletion.with_surplus_pod && self.starts_first(), ..deletion }
    }
}
