//! What decides how many Pods a Job runs.

use k8s_openapi::api::batch::v1::JobStatus;
use serde::Deserialize;

use super::common::{Written, refuse};
use super::placeholder;
use crate::diagnostic::Diagnostic;
use crate::value::{At, Value};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobStrategy {
    parallelism: Option<u32>,
    completions: Option<u32>,
    completion_mode: CompletionMode,
    pub suspend: bool,
    pub manual_selector: bool,
}

#[derive(Default, PartialEq, Deserialize)]
enum CompletionMode {
    #[default]
    NonIndexed,
    Indexed,
}

pub fn decode(written: &Written) -> Result<JobStrategy, Diagnostic> {
    let job: JobStrategy = written.decode("")?;
    for count in ["backoffLimit", "backoffLimitPerIndex", "activeDeadlineSeconds", "ttlSecondsAfterFinished"] {
        written.decode::<Option<u64>>(count)?;
    }
    if job.completion_mode == CompletionMode::Indexed && job.completions().is_none() {
        return refuse("spec.completions", "an Indexed Job needs `completions`");
    }
    for field in ["backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"] {
        if written.spec.has(field) && job.completion_mode != CompletionMode::Indexed {
            return refuse(format!("spec.{field}").as_str(), format!("`{field}` needs `completionMode: Indexed`"));
        }
    }
    Ok(job)
}

impl JobStrategy {
    /// Of a Job that is not being checked.
    pub fn of(job: &Value) -> JobStrategy {
        placeholder::strip(&job["spec"], At::Root, &mut Vec::new()).decode().unwrap_or_default()
    }

    /// It defaults to 1 only where `parallelism` is not given either (`SetDefaults_Job`).
    fn completions(&self) -> Option<u32> {
        self.completions.or(self.parallelism.is_none().then_some(1))
    }

    /// Only an Indexed Job may change its `completions`, and only together with `parallelism` (`validateCompletions`).
    pub fn may_follow(&self, old: &JobStrategy) -> bool {
        let is_elastic =
            self.completion_mode == CompletionMode::Indexed && self.completions() == self.parallelism.or(Some(1));
        self.completions() == old.completions() || is_elastic
    }

    /// How many Pods its controller keeps running (`manageJob`).
    pub fn active_pods(&self, status: &JobStatus) -> usize {
        let mut conditions = status.conditions.iter().flatten();
        let is_finished = conditions.any(|c| matches!(c.type_.as_str(), "Complete" | "Failed") && c.status == "True");
        if self.suspend || is_finished {
            return 0;
        }
        let parallelism = self.parallelism.unwrap_or(1);
        let succeeded = status.succeeded.map_or(0, i32::unsigned_abs);
        let wanted = match self.completions() {
            Some(completions) => completions.saturating_sub(succeeded),
            // A queue is done once one Pod has succeeded, so no more are started.
            None if succeeded > 0 => status.active.map_or(0, i32::unsigned_abs),
            None => parallelism,
        };
        wanted.min(parallelism) as usize
    }
}
