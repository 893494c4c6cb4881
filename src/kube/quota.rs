//! A ResourceQuota, as its admission plugin applies it to a Pod.

use k8s_openapi::api::core::v1::{ResourceQuotaSpec, ScopedResourceSelectorRequirement};
use tiny_sort::stable;

use super::resources::{self, Amounts, Bound, CPU_AND_MEMORY, PodResources};
use crate::diagnostic::{Code, Diagnostic, Findings, counted};
use crate::value::{DecodeError, Text, Value};

#[derive(Clone)]
pub struct ResourceQuota {
    name: Text,
    hard: Amounts,
    /// It covers the Pods that meet all of these.
    scopes: Vec<ScopedResourceSelectorRequirement>,
}

impl ResourceQuota {
    pub fn decode(name: &str, spec: &Value) -> Result<ResourceQuota, DecodeError> {
        let spec: ResourceQuotaSpec = spec.decode()?;
        let mut scopes = spec.scope_selector.and_then(|selector| selector.match_expressions).unwrap_or_default();
        for scope_name in spec.scopes.unwrap_or_default() {
            scopes.push(ScopedResourceSelectorRequirement { scope_name, operator: "Exists".into(), values: None });
        }
        Ok(ResourceQuota { name: name.into(), hard: resources::amounts_in(spec.hard), scopes })
    }

    pub fn hard(&self) -> &Amounts {
        &self.hard
    }

    /// What one such Pod counts towards each key of `hard`, in thousandths.
    pub fn charges(&self, spec: &Value, pod: &PodResources) -> Vec<i128> {
        let is_covered = self.covers(spec, pod);
        let charge = |key: &Text| {
            let (bound, resource) = charged_for(key);
            if counts_pods(key) {
                1000
            } else {
                pod.total_with_overhead(bound).get(resource).map_or(0, |each| each.thousandths())
            }
        };
        self.hard.keys().map(|key| if is_covered { charge(key) } else { 0 }).collect()
    }

    /// Why it refuses such a Pod however little is used, if it does.
    pub fn unset(&self, spec: &Value, pod: &PodResources) -> Option<String> {
        let mut found = Findings::new();
        if self.covers(spec, pod) {
            self.report_unset(pod, &mut found);
        }
        found.into_iter().next().map(|refusal| refusal.message)
    }

    fn covers(&self, spec: &Value, pod: &PodResources) -> bool {
        self.scopes.iter().all(|scope| is_in_scope(scope, spec, pod))
    }

    /// Why it would refuse some of `count` such Pods, even with nothing else in the namespace.
    pub fn refusals(&self, spec: &Value, pod: &PodResources, count: usize) -> Findings {
        let mut found = Findings::new();
        if !self.covers(spec, pod) {
            return found;
        }
        self.report_unset(pod, &mut found);
        for (key, hard) in &self.hard {
            let excess = if counts_pods(key) {
                (count as i128 * 1000 > hard.thousandths())
                    .then(|| format!("now covers this Pod, and allows {hard} Pods"))
            } else {
                let (bound, resource) = charged_for(key);
                let each = pod.total_with_overhead(bound).get(resource).copied().unwrap_or_default();
                let needed = each.with_thousandths(each.thousandths().saturating_mul(count as i128));
                (needed.nanos > hard.nanos).then(|| {
                    let overhead = pod.overhead.get(resource).map(|amount| format!(", the RuntimeClass {amount}"));
                    format!(
                        "allows {hard} of `resources.{}.{resource}`, and it takes {needed} for {} ({}{})",
                        bound.field(),
                        counted(count, "Pod"),
                        pod.shares(bound, resource),
                        overhead.unwrap_or_default()
                    )
                })
            };
            if let Some(excess) = excess {
                let message = format!("ResourceQuota {} {excess}", self.name);
                found.push(Diagnostic::warning(Code::ResourceQuota, message).at("spec.containers"));
            }
        }
        found
    }

    /// A quota on CPU or memory makes every container state it (the Pod evaluator's `Constraints`).
    fn report_unset(&self, pod: &PodResources, found: &mut Findings) {
        // A Pod with resources of its own need not set any on its containers.
        if !pod.pod_level.is_empty() {
            return;
        }
        let demanded = self.hard.keys().map(|key| charged_for(key));
        let demanded: Vec<_> = demanded.filter(|(_, resource)| CPU_AND_MEMORY.contains(resource)).collect();
        for container in &pod.containers {
            let unset =
                demanded.iter().filter(|(bound, name)| !container.resources.amounts(*bound).contains_key(*name));
            let mut fields: Vec<_> =
                unset.map(|(bound, name)| format!("`resources.{}.{name}`", bound.field())).collect();
            stable::sort(&mut fields);
            fields.dedup();
            if !fields.is_empty() {
                let message =
                    format!("ResourceQuota {} needs `{}` to set {}", self.name, container.name, fields.join(", "));
                found.push(Diagnostic::warning(Code::ResourceQuota, message).at(container.path()));
            }
        }
    }
}

fn counts_pods(key: &str) -> bool {
    matches!(key, "pods" | "count/pods")
}

/// What a key of `hard` counts. An extended resource counts only as `requests.NAME`.
fn charged_for(key: &str) -> (Bound, &str) {
    let is_native = |name: &str| matches!(name, "cpu" | "memory" | "ephemeral-storage");
    match key.split_once('.') {
        Some(("requests", resource)) => (Bound::Requests, resource),
        Some(("limits", resource)) if is_native(resource) => (Bound::Limits, resource),
        _ if is_native(key) || key.starts_with("hugepages-") => (Bound::Requests, key),
        _ => (Bound::Requests, ""),
    }
}

/// As `podMatchesScopeFunc`.
fn is_in_scope(scope: &ScopedResourceSelectorRequirement, spec: &Value, pod: &PodResources) -> bool {
    match scope.scope_name.as_str() {
        "Terminating" => spec.has("activeDeadlineSeconds"),
        "NotTerminating" => !spec.has("activeDeadlineSeconds"),
        "BestEffort" => pod.is_best_effort(),
        "NotBestEffort" => !pod.is_best_effort(),
        "CrossNamespacePodAffinity" => has_cross_namespace_affinity(&spec["affinity"]),
        "PriorityClass" => {
            let class = spec["priorityClassName"].str();
            let is_listed = scope.values.iter().flatten().any(|value| value == class);
            match scope.operator.as_str() {
                "In" => is_listed,
                "NotIn" => !is_listed,
                "DoesNotExist" => class.is_empty(),
                _ => !class.is_empty(),
            }
        }
        _ => false,
    }
}

fn has_cross_namespace_affinity(affinity: &Value) -> bool {
    ["podAffinity", "podAntiAffinity"].iter().any(|field| {
        let required = affinity[field]["requiredDuringSchedulingIgnoredDuringExecution"].items().iter();
        let preferred = affinity[field]["preferredDuringSchedulingIgnoredDuringExecution"].items().iter();
        let mut terms = required.chain(preferred.map(|weighted| &weighted["podAffinityTerm"]));
        terms.any(|term| term["namespaces"].has_children() || term.has("namespaceSelector"))
    })
}
