//! A LimitRange, as the admission plugin `LimitRanger` applies it to a Pod.

use k8s_openapi::api::core::v1::{LimitRangeItem, LimitRangeSpec};

use super::Quantity;
use super::resources::{self, Amounts, Bound, PodResources, Requirements};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::value::{DecodeError, Path, Text, Value};

#[derive(Clone)]
pub struct LimitRange {
    name: Text,
    per_container: Vec<Range>,
    per_pod: Vec<Range>,
}

#[derive(Clone)]
struct Range {
    min: Amounts,
    max: Amounts,
    /// The most that a limit may be, as a multiple of its request.
    ratio: Amounts,
    defaults: Requirements,
}

/// One amount outside a range.
struct Excess<'a> {
    bound: Bound,
    resource: &'a str,
    /// What the range demands of it.
    demand: String,
}

impl LimitRange {
    pub fn decode(name: &str, spec: &Value) -> Result<LimitRange, DecodeError> {
        let mut range = LimitRange { name: name.into(), per_container: Vec::new(), per_pod: Vec::new() };
        for item in Vec::from_iter(spec.decode::<LimitRangeSpec>()?.limits) {
            match item.type_.as_str() {
                "Container" => range.per_container.push(Range::of(item)),
                "Pod" => range.per_pod.push(Range::of(item)),
                _ => {}
            }
        }
        Ok(range)
    }

    pub fn fill_defaults(&self, pod: &mut PodResources) {
        for range in &self.per_container {
            for container in &mut pod.containers {
                resources::fill(&mut container.resources.requests, &range.defaults.requests);
                resources::fill(&mut container.resources.limits, &range.defaults.limits);
            }
        }
    }

    /// Why it would refuse a Pod that has its defaults.
    pub fn refusals(&self, pod: &PodResources) -> Findings {
        let mut found = Findings::new();
        for range in &self.per_container {
            for container in &pod.containers {
                for Excess { bound, resource, demand } in range.excesses(&container.resources) {
                    let message = format!(
                        "LimitRange {} needs `resources.{}.{resource}` of `{}` to be {demand}",
                        self.name,
                        bound.field(),
                        container.name
                    );
                    found.push(Diagnostic::warning(Code::LimitRange, message).at(container.path()));
                }
            }
        }
        let total = Requirements { requests: pod.total(Bound::Requests), limits: pod.total(Bound::Limits) };
        for Excess { bound, resource, demand } in self.per_pod.iter().flat_map(|range| range.excesses(&total)) {
            let message = format!(
                "LimitRange {} needs the Pod's total of `resources.{}.{resource}` to be {demand} ({})",
                self.name,
                bound.field(),
                pod.shares(bound, resource)
            );
            found.push(Diagnostic::warning(Code::LimitRange, message).at("spec.containers"));
        }
        found
    }
}

/// What the API server refuses in a Pod once LimitRanges have given it their defaults.
pub fn bad_defaults(pod: &PodResources) -> Findings {
    let mut faults: Vec<(Path, String)> = pod.misfits();
    for container in &pod.containers {
        for (name, request) in &container.resources.requests {
            if let Some(limit) = container.resources.limits.get(name).filter(|limit| limit.nanos < request.nanos) {
                let message = format!(
                    "`{}` requests {request} of {name} with a limit of {limit}; give it `resources.limits.{name}`",
                    container.name
                );
                faults.push((container.path(), message));
            }
        }
    }
    let warning = |(path, message)| {
        Diagnostic::warning(Code::LimitRange, format!("with the defaults of its LimitRange, {message}")).at(path)
    };
    faults.into_iter().map(warning).collect()
}

impl Range {
    /// With the defaults of `SetDefaults_LimitRangeItem`.
    fn of(item: LimitRangeItem) -> Range {
        let min = resources::amounts_in(item.min);
        let max = resources::amounts_in(item.max);
        let mut limits = resources::amounts_in(item.default);
        resources::fill(&mut limits, &max);
        let mut requests = resources::amounts_in(item.default_request);
        resources::fill(&mut requests, &limits);
        resources::fill(&mut requests, &min);
        let ratio = resources::amounts_in(item.max_limit_request_ratio);
        Range { min, max, ratio, defaults: Requirements { requests, limits } }
    }

    fn excesses<'a>(&'a self, given: &Requirements) -> Vec<Excess<'a>> {
        let mut found = Vec::new();
        let not = |amount: Option<&Quantity>| amount.map_or("unset".into(), Quantity::to_string);
        for bound in Bound::BOTH {
            let amounts = given.amounts(bound);
            // A minimum demands a request, and a maximum demands a limit. The other may be left out.
            for (resource, min) in &self.min {
                let amount = amounts.get(resource);
                if amount.map_or(bound == Bound::Requests, |amount| amount.nanos < min.nanos) {
                    found.push(Excess { bound, resource, demand: format!("at least {min}, not {}", not(amount)) });
                }
            }
            for (resource, max) in &self.max {
                let amount = amounts.get(resource);
                if amount.map_or(bound == Bound::Limits, |amount| amount.nanos > max.nanos) {
                    found.push(Excess { bound, resource, demand: format!("at most {max}, not {}", not(amount)) });
                }
            }
        }
        for (resource, ratio) in &self.ratio {
            let thousandths = |bound| given.amounts(bound).get(resource).map_or(0, |amount| amount.thousandths());
            let request = thousandths(Bound::Requests);
            let limit = thousandths(Bound::Limits);
            if request == 0 {
                found.push(Excess { bound: Bound::Requests, resource, demand: "set, and above 0".into() });
            } else if limit == 0 || limit.saturating_mul(1000) > request.saturating_mul(ratio.thousandths()) {
                let times = ratio.thousandths() as f64 / 1000.0;
                let demand = format!("set, and at most {times} times the request");
                found.push(Excess { bound: Bound::Limits, resource, demand });
            }
        }
        found
    }
}
