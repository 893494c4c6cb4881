//! Autoscalers that go by utilisation, which is a Pod's usage divided by its request.

use serde::Deserialize;

use super::pod;
use super::resources::{ContainerResources, PodResources, Role};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::value::{DecodeError, Text, Value};

/// A HorizontalPodAutoscaler of any version, or KEDA's ScaledObject, which creates one.
#[derive(Clone)]
pub struct Autoscaler {
    /// Its kind and name.
    label: String,
    pub target: ScaleTarget,
    pub min_replicas: usize,
    /// The resources whose utilisation over the whole Pod it follows.
    resources: Vec<Text>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScaleTarget {
    pub api_version: Text,
    pub kind: Text,
    pub name: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    scale_target_ref: ScaleTarget,
    #[serde(alias = "minReplicaCount")]
    min_replicas: Value,
    metrics: Vec<Metric>,
    /// In autoscaling/v1.
    #[serde(rename = "targetCPUUtilizationPercentage")]
    target_cpu_utilization_percentage: Value,
    /// In a ScaledObject.
    triggers: Vec<Trigger>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metric {
    resource: Option<ResourceMetric>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceMetric {
    name: Text,
    target: MetricTarget,
    /// In autoscaling/v2beta1.
    target_average_utilization: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MetricTarget {
    average_utilization: Value,
    average_value: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Trigger {
    r#type: Text,
    metric_type: Text,
    metadata: TriggerMetadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TriggerMetadata {
    r#type: Text,
    container_name: Text,
}

impl Autoscaler {
    pub fn decode(kind: &str, object: &Value) -> Result<Autoscaler, DecodeError> {
        let spec: Spec = object["spec"].decode()?;
        let mut resources = Vec::new();
        for metric in spec.metrics.iter().filter_map(|metric| metric.resource.as_ref()) {
            // The controller looks at `averageValue` first, whatever the target's `type` says.
            let is_utilisation = metric.target.average_value.is_null() && !metric.target.average_utilization.is_null();
            if is_utilisation || !metric.target_average_utilization.is_null() {
                resources.push(metric.name.clone());
            }
        }
        for Trigger { r#type, metric_type, metadata } in &spec.triggers {
            let is_utilisation = metric_type == "Utilization" || metadata.r#type == "Utilization";
            if matches!(r#type.as_str(), "cpu" | "memory") && is_utilisation && metadata.container_name.is_empty() {
                resources.push(r#type.clone());
            }
        }
        // With no metrics at all, an HPA aims for 80% of the CPU request.
        let has_metrics =
            !spec.metrics.is_empty() || pod::annotations(object).has("autoscaling.alpha.kubernetes.io/metrics");
        if kind == "HorizontalPodAutoscaler" && (!has_metrics || !spec.target_cpu_utilization_percentage.is_null()) {
            resources.push("cpu".into());
        }
        let min_replicas = spec.min_replicas.decode().unwrap_or(1);
        let mut target = spec.scale_target_ref;
        if target.kind.is_empty() {
            target.kind = "Deployment".into();
        }
        Ok(Autoscaler { label: format!("{kind} {}", object["metadata"].name()), target, min_replicas, resources })
    }

    /// A warning for each container that hides a utilisation that could be computed before.
    pub fn blinded(&self, before: &PodResources, after: &PodResources) -> Findings {
        let mut found = Findings::new();
        for resource in self.resources.iter().filter(|resource| without_request(before, resource).is_empty()) {
            for container in without_request(after, resource) {
                let message = format!(
                    "{} scales on {resource} utilisation, which it cannot compute unless `{}` sets `resources.requests.{resource}`",
                    self.label, container.name
                );
                let hint = "add the request to the policy, or use a ContainerResource metric for the app's container";
                found.push(Diagnostic::warning(Code::BreaksAutoscaler, message).at(container.path()).hint(hint));
            }
        }
        found
    }
}

/// The controller's `calculateRequests` takes the Pod's own requests, or else needs one from each running container.
fn without_request<'a>(pod: &'a PodResources, resource: &str) -> Vec<&'a ContainerResources> {
    if !pod.pod_level.requests.is_empty() {
        return Vec::new();
    }
    let running = pod.containers.iter().filter(|container| container.role != Role::Init);
    running.filter(|container| !container.resources.requests.contains_key(resource)).collect()
}
