//! `resourcesPolicy`: a sidecar's resources computed from those of the Pod's containers.

use regex::Regex;

use super::expression::{self, Operand};
use crate::kube::{Quantity, pod};
use crate::value::{Value, object};

/// The expressions that a policy can hold, in the order they are evaluated.
pub const ENTRIES: [(&str, &str); 4] =
    [("limits", "cpu"), ("limits", "memory"), ("requests", "cpu"), ("requests", "memory")];

#[derive(Clone)]
pub struct ResourcesPolicy {
    takes_max: bool,
    /// `None` if the pattern does not compile.
    pub targets: Option<Regex>,
    expressions: Value,
}

impl ResourcesPolicy {
    pub fn new(spec: &Value) -> ResourcesPolicy {
        ResourcesPolicy {
            takes_max: spec["targetContainersMode"].str() == "max",
            targets: Regex::new(spec["targetContainersNameRegex"].str()).ok(),
            expressions: spec["resourcesExpr"].clone(),
        }
    }

    pub fn compute(&self, pod: &Value, sidecar_names: &[&str]) -> Result<Value, String> {
        let pattern = self.targets.as_ref().ok_or("its regular expression is not valid")?;
        let running =
            pod::init_containers(pod).iter().filter(|init| pod::is_native_sidecar(init)).chain(pod::containers(pod));
        let targets: Vec<&Value> =
            running.filter(|c| pattern.is_match(c.name()) && !sidecar_names.contains(&c.name())).collect();
        if targets.is_empty() {
            return Err(format!("no container's name matches `{pattern}`"));
        }
        let mut resources = object! {};
        for (bound, resource) in ENTRIES {
            let text = self.expressions[bound][resource].str();
            let Some(total) = self.aggregate(&targets, bound, resource).filter(|_| !text.is_empty()) else { continue };
            let result = expression::evaluate(text, expression::variable_at_injection(text), Operand::Quantity(total))
                .map_err(|why| format!("{bound}.{resource} `{text}`: {why}"))?;
            resources.at(bound).set(resource, result.quantity().to_string());
        }
        Ok(resources)
    }

    /// `None` if some target is unlimited. A missing request is the limit, which the API server copies before Kruise
    /// sees the Pod.
    fn aggregate(&self, targets: &[&Value], bound: &str, resource: &str) -> Option<Quantity> {
        let mut total = Quantity::default();
        for target in targets {
            let read = |bound: &str| Quantity::of(&target["resources"][bound][resource]).map(Quantity::rounded);
            let amount =
                if bound == "limits" { read(bound)? } else { read(bound).or(read("limits")).unwrap_or_default() };
            if !self.takes_max {
                total = total.plus(amount);
            } else if amount.nanos > total.nanos {
                total = amount;
            }
        }
        Some(total)
    }
}
