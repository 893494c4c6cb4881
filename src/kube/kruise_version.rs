//! What differs between releases of Kruise.

use std::fmt;

/// A release of Kruise to follow. 1.7.5 has the code of 1.8.3, and counts as 1.8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum KruiseVersion {
    #[value(name = "1.6")]
    V1_6,
    #[value(name = "1.7")]
    V1_7,
    #[value(name = "1.8")]
    V1_8,
    #[value(name = "1.9")]
    V1_9,
}

/// Something that older releases lack, or do otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KruiseFeature {
    /// Init containers get Kruise's defaults, and are placed as other sidecars are. Before, they are appended.
    InitContainerPolicies,
    /// Sets that name their namespaces are injected before the others.
    NamespacedSetsFirst,
    StartOrdinal,
    RecreateOnClaimChange,
    /// A set's percentages round up. Before, they round down, even to no Pod at all.
    SidecarPercentagesRoundUp,
    PartialPin,
    SelectorExcludesPartition,
    /// An Advanced StatefulSet updates at most `replicas - partition` Pods. Before, every ordinal from the partition up.
    PartitionCapsUpdates,
    ReservedOrdinalRanges,
    /// An Advanced StatefulSet heeds the `specified-delete` label. Late patch releases of 1.6 and 1.7 do too.
    SpecifiedDelete,
    VerticalScaling,
    /// SidecarSet and Advanced DaemonSet have a v1beta1.
    V1Beta1,
    NamespaceBesideSelector,
    /// Pods of equal priority keep their order. Before, the controller's cache decides.
    StablePriority,
    VolumeDevices,
    SortedSidecars,
    DaemonSetPercentPartition,
    CanarySets,
    CloneSetV1Beta1,
}

impl KruiseFeature {
    /// The first release that has it; `None` if it came after 1.9.0.
    pub fn since(self) -> Option<KruiseVersion> {
        use KruiseFeature::*;
        match self {
            InitContainerPolicies | NamespacedSetsFirst | StartOrdinal | RecreateOnClaimChange => {
                Some(KruiseVersion::V1_7)
            }
            SidecarPercentagesRoundUp
            | PartialPin
            | SelectorExcludesPartition
            | PartitionCapsUpdates
            | ReservedOrdinalRanges
            | SpecifiedDelete
            | VerticalScaling => Some(KruiseVersion::V1_8),
            V1Beta1
            | NamespaceBesideSelector
            | StablePriority
            | VolumeDevices
            | SortedSidecars
            | DaemonSetPercentPartition => Some(KruiseVersion::V1_9),
            CanarySets | CloneSetV1Beta1 => None,
        }
    }
}

impl fmt::Display for KruiseVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            KruiseVersion::V1_6 => "1.6",
            KruiseVersion::V1_7 => "1.7",
            KruiseVersion::V1_8 => "1.8",
            KruiseVersion::V1_9 => "1.9",
        })
    }
}

/// The Kubernetes types that a program was built with. It drops any field that is newer.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum KubeVersion {
    /// Kuperator's.
    V1_22,
    V1_26,
    V1_28,
    V1_30,
    /// The latest Kruise's.
    V1_32,
    Current,
}

impl KruiseVersion {
    pub fn kube_version(self) -> KubeVersion {
        match self {
            KruiseVersion::V1_6 => KubeVersion::V1_26,
            KruiseVersion::V1_7 => KubeVersion::V1_28,
            KruiseVersion::V1_8 => KubeVersion::V1_30,
            KruiseVersion::V1_9 => KubeVersion::V1_32,
        }
    }
}
