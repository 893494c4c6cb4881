//! A Deployment's strategy.

use serde::Deserialize;

use super::common::{NO_BUDGET, Written, check_at_most_100_percent, refuse};
use crate::diagnostic::Diagnostic;
use crate::kube::IntOrPercent;

const ROLLING: &str = "spec.strategy.rollingUpdate";

pub struct DeploymentStrategy {
    pub is_paused: bool,
    /// `None` under Recreate.
    pub rolling: Option<Pace>,
}

/// The two limits of a Deployment, which Argo's canary shares.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pace {
    pub max_surge: IntOrPercent,
    pub max_unavailable: IntOrPercent,
}

impl Default for Pace {
    fn default() -> Pace {
        Pace { max_surge: IntOrPercent::Percent(25), max_unavailable: IntOrPercent::Percent(25) }
    }
}

impl Pace {
    pub fn check(self, at: &str) -> Result<Pace, Diagnostic> {
        if self.max_surge.is_zero() && self.max_unavailable.is_zero() {
            return refuse(at, NO_BUDGET);
        }
        check_at_most_100_percent(self.max_unavailable, at, "maxUnavailable")?;
        Ok(self)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    paused: bool,
    strategy: Strategy,
    min_ready_seconds: u32,
    progress_deadline_seconds: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Strategy {
    r#type: Type,
    rolling_update: Option<Pace>,
}

#[derive(Default, Deserialize)]
enum Type {
    #[default]
    RollingUpdate,
    Recreate,
}

pub fn decode(written: &Written) -> Result<DeploymentStrategy, Diagnostic> {
    let spec: Spec = written.decode("")?;
    if spec.progress_deadline_seconds.unwrap_or(600) <= spec.min_ready_seconds {
        let why = "`progressDeadlineSeconds`, which is 600 by default, must be above `minReadySeconds`";
        return refuse("spec.progressDeadlineSeconds", why);
    }
    let rolling = match (spec.strategy.r#type, spec.strategy.rolling_update) {
        (Type::RollingUpdate, pace) => Some(pace.unwrap_or_default().check(ROLLING)?),
        (Type::Recreate, None) => None,
        (Type::Recreate, Some(_)) => return refuse(ROLLING, "`rollingUpdate` cannot go with `type: Recreate`"),
    };
    Ok(DeploymentStrategy { is_paused: spec.paused, rolling })
}
