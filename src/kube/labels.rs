//! The labels that workload controllers put on their Pods.

pub const TEMPLATE_HASH: &str = "pod-template-hash";
pub const REVISION_HASH: &str = "controller-revision-hash";
pub const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
pub const POD_INDEX: &str = "apps.kubernetes.io/pod-index";
pub const CLONE_ID: &str = "apps.kruise.io/cloneset-instance-id";
pub const COLLA_ID: &str = "collaset.kusionstack.io/instance-id";
pub const ROLLOUT_HASH: &str = "rollouts-pod-template-hash";
pub const JOB_NAMES: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];

/// Whether a controller puts this label on each Pod, so that no template has it.
pub fn is_per_pod(key: &str) -> bool {
    [TEMPLATE_HASH, REVISION_HASH, POD_NAME, POD_INDEX, CLONE_ID, COLLA_ID, ROLLOUT_HASH].contains(&key)
        || JOB_NAMES.contains(&key)
}
