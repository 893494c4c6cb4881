//! Requests and limits.

use std::collections::HashSet;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::kube::resources::PodResources;
use crate::kube::{Quantity, names};
use crate::value::{At, Value};

fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

/// True of any resource but huge pages.
fn is_whole_pages(resource: &str, thousandths: i128) -> bool {
    let Some(size) = resource.strip_prefix("hugepages-") else { return true };
    Quantity::parse(size).map(Quantity::thousandths).is_some_and(|page| page > 0 && thousandths % page == 0)
}

impl Checker<'_> {
    pub(super) fn resources(&mut self, resources: &Value, at: At, spec: &Value) {
        for bound in ["limits", "requests"] {
            for (name, amount) in resources[bound].entries().iter().filter(|(_, amount)| !amount.is_null()) {
                self.resource(name, amount, at.key(bound).key(name));
            }
        }
        let requests = at.key("requests");
        for (name, request) in resources["requests"].entries() {
            let limit = &resources["limits"][name];
            let Some(wanted) = Quantity::of(request).map(Quantity::thousandths) else { continue };
            let allowed = Quantity::of(limit).map(Quantity::thousandths);
            if (is_extended(name) || name.starts_with("hugepages-")) && allowed != Some(wanted) {
                self.fault(requests.key(name), format!("a request for `{name}` needs a limit of the same amount"));
            } else if allowed.is_some_and(|allowed| wanted > allowed) {
                self.fault(requests.key(name), format!("the {name} request {request} is above its limit {limit}"));
            }
        }
        let names =
            || ["limits", "requests"].into_iter().flat_map(|bound| resources[bound].entries()).map(|(name, _)| name);
        if names().any(|name| name.starts_with("hugepages-")) && !names().any(|name| name == "cpu" || name == "memory")
        {
            self.fault(at, "huge pages need a request or limit for cpu or memory beside them");
        }
        let mut seen = HashSet::new();
        for claim in resources["claims"].items() {
            let name = claim.name();
            let request = claim["request"].str();
            if spec["resourceClaims"].named(name).is_none() {
                self.fault_in_pod(at.key("claims"), format!("the Pod has no resource claim named `{name}`"));
            }
            if !request.is_empty() && !names::is_dns_label(request) {
                self.fault(at.key("claims"), format!("`{request}` is not a valid request: {}", names::DNS_LABEL));
            }
            // Naming a claim without a request takes all of its requests.
            let overlaps =
                seen.contains(&(name, "")) || (request.is_empty() && seen.iter().any(|(other, _)| *other == name));
            if !seen.insert((name, request)) || overlaps {
                self.fault(at.key("claims"), format!("the resource claim `{name}` is listed more than once"));
            }
        }
    }

    /// The containers must fit in `spec.resources`, if the Pod has that.
    pub(super) fn pod_level_resources(&mut self, spec: &Value) {
        if spec["resources"].has_children() {
            for (path, message) in PodResources::of(spec).misfits() {
                self.findings.push(Diagnostic::error(self.code, message).at(path));
            }
        }
    }

    fn resource(&mut self, name: &str, amount: &Value, at: At) {
        let is_standard = matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
        let is_quota_key = is_extended(name) && name.starts_with("requests.");
        if !names::is_label_key(name) || !(is_standard || name.contains('/')) || is_quota_key {
            self.fault(
                at,
                format!("`{name}` is not cpu, memory, ephemeral-storage, hugepages-SIZE or a `domain/name`"),
            );
        }
        match Quantity::of(amount).map(Quantity::thousandths) {
            None => self.fault(at, format!("expected {}, found {amount}", Quantity::EXPECTED)),
            Some(..0) => self.fault(at, format!("the amount of {name} must not be negative")),
            Some(thousandths) if is_extended(name) && thousandths % 1000 != 0 => {
                self.fault(at, format!("the amount of `{name}` must be a whole number"));
            }
            Some(thousandths) if !is_whole_pages(name, thousandths) => {
                self.fault(at, format!("the amount of `{name}` must be a whole number of pages"));
            }
            Some(_) => {}
        }
    }
}
