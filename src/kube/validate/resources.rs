//! Requests and limits.

use super::Checker;
use crate::kube::{Quantity, names};
use crate::value::{At, Value};

fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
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
        for claim in
            resources["claims"].items().iter().filter(|claim| spec["resourceClaims"].named(claim.name()).is_none())
        {
            self.fault(at.key("claims"), format!("the Pod has no resource claim named `{}`", claim.name()));
        }
    }

    fn resource(&mut self, name: &str, amount: &Value, at: At) {
        let is_standard = matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
        if !(is_standard || name.contains('/') && names::is_label_key(name)) {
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
            Some(_) => {}
        }
    }
}
