//! What `--as-released`, `--kruise-version` and `--feature-gates` decide.

use super::kruise_version::{KruiseFeature, KruiseVersion, KubeVersion};
use crate::diagnostic::{Code, Diagnostic, Severity};

/// Which upstream to follow. By default: Kruise's main branch just after 1.9.0, with the proposals, and without
/// upstream's needless refusals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dialect {
    is_as_released: bool,
    kruise: Option<KruiseVersion>,
}

impl Dialect {
    pub fn new(is_as_released: bool, kruise: Option<KruiseVersion>) -> Dialect {
        Dialect { is_as_released, kruise }
    }

    pub fn honours_proposals(self) -> bool {
        !self.is_as_released
    }

    pub fn keeps_newer_fields(self) -> bool {
        !self.is_as_released
    }

    pub fn decorates_every_kind(self) -> bool {
        !self.is_as_released
    }

    /// The release of Kruise that was asked for, if one was.
    pub fn kruise(self) -> Option<KruiseVersion> {
        self.kruise
    }

    /// `Kruise 1.7`, or `Kruise` if no release was asked for.
    pub fn kruise_name(self) -> String {
        self.kruise.map_or("Kruise".into(), |version| format!("Kruise {version}"))
    }

    pub fn has(self, feature: KruiseFeature) -> bool {
        self.kruise.is_none_or(|version| feature.since().is_some_and(|since| since <= version))
    }

    /// The Kubernetes types that Kruise is built with.
    pub fn kruise_types(self) -> KubeVersion {
        self.kruise.unwrap_or(KruiseVersion::V1_9).kube_version()
    }

    /// Whether a gate is on, and this release of Kruise has it at all.
    pub fn is_on(self, gate: Gate, gates: &Gates) -> bool {
        gates.is_on(gate) && gate.feature().is_none_or(|feature| self.has(feature))
    }

    /// A finding for a policy that upstream refuses although it would do no harm.
    pub fn harmless_refusal(self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(if self.is_as_released { Severity::Error } else { Severity::Warning }, code, message)
    }

    /// The warning that a policy uses `field`, which `project` never shipped.
    pub fn proposal(self, field: &str, project: &str, released: &str) -> Diagnostic {
        let fate = if self.honours_proposals() { "podgraft honours" } else { "--as-released ignores" };
        let message = format!("`{field}` is a proposal that {fate}; released {project} {released}");
        Diagnostic::warning(Code::Proposal, message)
    }
}

/// The feature gates that change a result, under upstream's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    PatchMetadataWithoutWhitelist,
    SortSidecars,
    EnvFromMetadata,
    VerticalScaling,
    RecreateOnClaimChange,
    TemplateNoDefaults,
    PartitionRollback,
    MaxUnavailableStatefulSet,
    StartOrdinal,
    BudgetOnDelete,
    BudgetOnUpdate,
    BudgetOnResize,
    SidecarTerminator,
}

impl Gate {
    pub const NAMES: [(&str, Gate); 13] = [
        ("SidecarSetPatchPodMetadataDefaultsAllowed", Gate::PatchMetadataWithoutWhitelist),
        ("EnableSortSidecarContainerByName", Gate::SortSidecars),
        ("InPlaceUpdateEnvFromMetadata", Gate::EnvFromMetadata),
        ("InPlaceWorkloadVerticalScaling", Gate::VerticalScaling),
        ("RecreatePodWhenChangeVCTInCloneSetGate", Gate::RecreateOnClaimChange),
        ("TemplateNoDefaults", Gate::TemplateNoDefaults),
        ("CloneSetPartitionRollback", Gate::PartitionRollback),
        ("MaxUnavailableStatefulSet", Gate::MaxUnavailableStatefulSet),
        ("StatefulSetStartOrdinal", Gate::StartOrdinal),
        ("PodUnavailableBudgetDeleteGate", Gate::BudgetOnDelete),
        ("PodUnavailableBudgetUpdateGate", Gate::BudgetOnUpdate),
        ("InPlacePodVerticalScaling", Gate::BudgetOnResize),
        ("SidecarTerminator", Gate::SidecarTerminator),
    ];

    /// What a release needs to have this gate, if not all do.
    fn feature(self) -> Option<KruiseFeature> {
        match self {
            Gate::SortSidecars => Some(KruiseFeature::SortedSidecars),
            Gate::VerticalScaling | Gate::BudgetOnResize => Some(KruiseFeature::VerticalScaling),
            Gate::RecreateOnClaimChange => Some(KruiseFeature::RecreateOnClaimChange),
            Gate::StartOrdinal => Some(KruiseFeature::StartOrdinal),
            Gate::PatchMetadataWithoutWhitelist
            | Gate::EnvFromMetadata
            | Gate::TemplateNoDefaults
            | Gate::PartitionRollback
            | Gate::MaxUnavailableStatefulSet
            | Gate::BudgetOnDelete
            | Gate::BudgetOnUpdate
            | Gate::SidecarTerminator => None,
        }
    }
}

/// The gates that were set; the last setting of each counts.
#[derive(Clone, Debug, Default)]
pub struct Gates(pub Vec<(Gate, bool)>);

impl Gates {
    pub fn is_on(&self, gate: Gate) -> bool {
        let by_default = matches!(gate, Gate::EnvFromMetadata | Gate::BudgetOnDelete);
        self.0.iter().rfind(|(set, _)| *set == gate).map_or(by_default, |(_, is_on)| *is_on)
    }
}
