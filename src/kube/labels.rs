//! The labels that workload controllers put on their Pods.

pub const TEMPLATE_HASH: &str = "pod-template-hash";
pub const REVISION_HASH: &str = "controller-revision-hash";
pub const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
pub const POD_INDEX: &str = "apps.kubernetes.io/pod-index";
pub const CLONE_ID: &str = "apps.kruise.io/cloneset-instance-id";
pub const COLLA_ID: &str = "collaset.kusionstack.io/instance-id";
pub const ROLLOUT_HASH: &str = "rollouts-pod-template-hash";
pub const JOB_NAMES: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];
/// Only on the Pods of a Job with `completionMode: Indexed`.
pub const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";

/// A label's key, and what its value is made of.
pub type ControllerLabel = (&'static str, LabelValue);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelValue {
    /// The name of the workload that creates the Pod.
    Owner,
    /// A hash of the template.
    Hash,
    /// The owner's name and that hash.
    Revision,
    PodName,
    Ordinal,
    /// Something that only a cluster knows, such as a UID.
    Assigned,
}

pub const OF_DEPLOYMENT: &[ControllerLabel] = &[(TEMPLATE_HASH, LabelValue::Hash)];
pub const OF_ROLLOUT: &[ControllerLabel] = &[(ROLLOUT_HASH, LabelValue::Hash)];
pub const OF_STATEFULSET: &[ControllerLabel] =
    &[(REVISION_HASH, LabelValue::Revision), (POD_NAME, LabelValue::PodName), (POD_INDEX, LabelValue::Ordinal)];
pub const OF_DAEMONSET: &[ControllerLabel] =
    &[(REVISION_HASH, LabelValue::Hash), ("pod-template-generation", LabelValue::Assigned)];
pub const OF_CLONESET: &[ControllerLabel] =
    &[(REVISION_HASH, LabelValue::Revision), (TEMPLATE_HASH, LabelValue::Hash), (CLONE_ID, LabelValue::Ordinal)];
pub const OF_COLLASET: &[ControllerLabel] = &[(REVISION_HASH, LabelValue::Revision), (COLLA_ID, LabelValue::Ordinal)];
/// The API server writes these into the Job's template, unless the Job has `manualSelector`.
pub const OF_JOB: &[ControllerLabel] = &[
    (JOB_NAMES[0], LabelValue::Owner),
    (JOB_NAMES[1], LabelValue::Owner),
    ("controller-uid", LabelValue::Assigned),
    ("batch.kubernetes.io/controller-uid", LabelValue::Assigned),
];
pub const OF_BROADCAST_JOB: &[ControllerLabel] =
    &[("broadcastjob-name", LabelValue::Owner), ("broadcastjob-controller-uid", LabelValue::Assigned)];
pub const OF_DEPLOYMENT_CONFIG: &[ControllerLabel] =
    &[("deploymentconfig", LabelValue::Owner), ("deployment", LabelValue::Assigned)];
