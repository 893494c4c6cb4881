//! A set's pin and update strategy, decoded once and with their defaults.

use std::fmt;

use serde::Deserialize;

use super::strategy::UpdateOrder;
use crate::kube::{Dialect, IntOrPercent, KruiseFeature, Rounding, Selector};
use crate::value::{Text, Value};

/// `injectionStrategy.revision`: the older revision that new Pods get.
#[derive(Clone)]
pub struct Pin {
    /// `None` in a set that admission refuses.
    pub target: Option<PinTarget>,
    pub policy: PinPolicy,
}

#[derive(Clone)]
pub enum PinTarget {
    RevisionName(Text),
    CustomVersion(Text),
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum PinPolicy {
    #[default]
    #[serde(alias = "")]
    Always,
    /// The update strategy decides which new Pods get the pinned revision.
    Partial,
    #[serde(other)]
    Unknown,
}

impl Pin {
    pub(super) fn of(pin: &Value) -> Option<Pin> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Written {
            revision_name: Option<Text>,
            custom_version: Option<Text>,
            policy: PinPolicy,
        }
        // The schema has reported and removed whatever has the wrong type.
        let written = pin.decode::<Option<Written>>().ok()??;
        let by_name = written.revision_name.map(PinTarget::RevisionName);
        Some(Pin { target: by_name.or(written.custom_version.map(PinTarget::CustomVersion)), policy: written.policy })
    }
}

#[derive(Clone)]
pub struct UpdateStrategy {
    pub kind: UpdateType,
    pub is_paused: bool,
    pub selector: Option<Selector>,
    pub partition: Partition,
    pub max_unavailable: IntOrPercent,
    pub order: UpdateOrder,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum UpdateType {
    #[default]
    #[serde(alias = "")]
    RollingUpdate,
    NotUpdate,
    /// Admission checks nothing of such a strategy, and the controller rolls it out (`isSidecarSetNotUpdate`).
    #[serde(other)]
    Unknown,
}

/// Admission checks a partition only under RollingUpdate, while injection reads it under any type.
#[derive(Clone, PartialEq)]
pub enum Partition {
    Valid(IntOrPercent),
    Malformed(Value),
}

impl UpdateStrategy {
    pub(super) fn of(strategy: &Value) -> UpdateStrategy {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Written {
            r#type: UpdateType,
            paused: bool,
            selector: Value,
            partition: Value,
            max_unavailable: Value,
        }
        let written: Written = strategy.decode().unwrap_or_default();
        let partition = match IntOrPercent::parse(&written.partition) {
            Some(valid) => Partition::Valid(valid),
            None if written.partition.is_null() => Partition::Valid(IntOrPercent::ZERO),
            None => Partition::Malformed(written.partition),
        };
        UpdateStrategy {
            kind: written.r#type,
            is_paused: written.paused,
            selector: Selector::of(&written.selector),
            partition,
            max_unavailable: IntOrPercent::parse(&written.max_unavailable).unwrap_or(IntOrPercent::Count(1)),
            order: strategy.decode().unwrap_or_default(),
        }
    }

    /// How many of `total` Pods the partition holds back (`CalculatePartitionReplicas`).
    pub fn held_pods(&self, total: usize, dialect: Dialect) -> usize {
        if dialect.has(KruiseFeature::SidecarPercentagesRoundUp) {
            self.partition.amount().partition_of(total)
        } else {
            self.partition.amount().of(total, Rounding::Down).min(total)
        }
    }

    /// How many of `total` Pods may be unavailable (`calculateUpgradeCount`).
    pub fn budget(&self, total: usize, dialect: Dialect) -> usize {
        let rounds_up = dialect.has(KruiseFeature::SidecarPercentagesRoundUp);
        self.max_unavailable.of(total, if rounds_up { Rounding::Up } else { Rounding::Down })
    }
}

impl Partition {
    /// A malformed one holds nothing back.
    pub fn amount(&self) -> IntOrPercent {
        match self {
            Partition::Valid(amount) => *amount,
            Partition::Malformed(_) => IntOrPercent::ZERO,
        }
    }

    /// Kruise takes only the integer 0 for no partition, and not `0%` (`intStrIsSet`).
    pub fn is_set(&self) -> bool {
        *self != Partition::Valid(IntOrPercent::ZERO)
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Partition::Valid(amount) => amount.fmt(f),
            Partition::Malformed(written) => written.fmt(f),
        }
    }
}
