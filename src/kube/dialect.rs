//! What `--as-released` and `--feature-gates` decide.

use crate::diagnostic::{Code, Diagnostic, Severity};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Dialect {
    /// With the proposals, and without upstream's needless refusals.
    #[default]
    Extended,
    AsReleased,
}

/// A release of Kruise to follow.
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

impl Dialect {
    pub fn new(is_as_released: bool, _kruise: Option<KruiseVersion>) -> Dialect {
        if is_as_released { Dialect::AsReleased } else { Dialect::Extended }
    }

    pub fn honours_proposals(self) -> bool {
        self == Dialect::Extended
    }

    pub fn keeps_newer_fields(self) -> bool {
        self == Dialect::Extended
    }

    pub fn decorates_every_kind(self) -> bool {
        self == Dialect::Extended
    }

    /// A finding for a policy that upstream refuses although it would do no harm.
    pub fn harmless_refusal(self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(if self == Dialect::AsReleased { Severity::Error } else { Severity::Warning }, code, message)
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
}

impl Gate {
    pub const NAMES: [(&str, Gate); 8] = [
        ("SidecarSetPatchPodMetadataDefaultsAllowed", Gate::PatchMetadataWithoutWhitelist),
        ("EnableSortSidecarContainerByName", Gate::SortSidecars),
        ("InPlaceUpdateEnvFromMetadata", Gate::EnvFromMetadata),
        ("InPlaceWorkloadVerticalScaling", Gate::VerticalScaling),
        ("RecreatePodWhenChangeVCTInCloneSetGate", Gate::RecreateOnClaimChange),
        ("TemplateNoDefaults", Gate::TemplateNoDefaults),
        ("CloneSetPartitionRollback", Gate::PartitionRollback),
        ("MaxUnavailableStatefulSet", Gate::MaxUnavailableStatefulSet),
    ];
}

/// The gates that were set; the last setting of each counts.
#[derive(Clone, Debug, Default)]
pub struct Gates(pub Vec<(Gate, bool)>);

impl Gates {
    pub fn is_on(&self, gate: Gate) -> bool {
        self.0.iter().rfind(|(set, _)| *set == gate).map_or(gate == Gate::EnvFromMetadata, |(_, is_on)| *is_on)
    }
}
