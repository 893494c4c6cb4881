//! What each workload's own controller does when its template or size changes.

mod admission;
mod cloneset;
pub mod collaset;
mod daemonset;
mod deployment;
mod fleet;
mod others;
mod statefulset;

use std::sync::Arc;

use super::scene::{Scene, Workload};
use super::types::{Change, How, Known, Method, Rollout};
use super::warnings;
use crate::diagnostic::{self, Findings};
use crate::manifest::{Kind, Template};
use fleet::Fleet;
pub use fleet::pod_template;

pub fn plan(scene: &Scene, workload: &Workload, findings: &mut Findings) -> Option<Rollout> {
    let id = &workload.id;
    let start = |change| Rollout::new(&id.kind, Some(&id.namespace), &id.name, change);
    let [old, new] =
        [&workload.old, &workload.new].map(|object| object.as_ref().and_then(|object| scene.template(object)));
    match (old, new) {
        (Some(old), None) => Some(deleted(scene, workload, &old, start(Change::Deleted))),
        (_, Some(_)) if !workload.is_in_input => None,
        (old, Some(new)) => diagnostic::about(&new.workload.subject, findings, |findings| {
            admission::check(old.as_ref(), &new, scene.options(), findings);
            let Some(old) = old else { return Some(added(&new, start(Change::Added))) };
            if diagnostic::has_errors(findings) {
                return None;
            }
            let rollout = changed(Fleet::new(scene, workload, old, new, start(Change::Unchanged)), findings);
            warnings::check(scene, &rollout, findings);
            Some(rollout).filter(Rollout::is_news)
        }),
        (None, None) => None,
    }
}

fn changed(mut fleet: Fleet, findings: &mut Findings) -> Rollout {
    match fleet.new.kind {
        Kind::Deployment => deployment::plan(&mut fleet),
        Kind::StatefulSet | Kind::AdvancedStatefulSet => statefulset::plan(&mut fleet),
        Kind::DaemonSet | Kind::AdvancedDaemonSet => daemonset::plan(&mut fleet),
        Kind::CloneSet => cloneset::plan(&mut fleet),
        Kind::CollaSet => collaset::plan(&mut fleet),
        _ => others::plan(&mut fleet),
    }
    findings.extend(fleet.doubt());
    fleet.rollout
}

fn added(template: &Template, mut rollout: Rollout) -> Rollout {
    let is_scheduled = matches!(template.kind, Kind::CronJob | Kind::AdvancedCronJob);
    rollout.pod_count = (!template.kind.is_per_node()).then(|| if is_scheduled { 0 } else { template.replicas() });
    rollout.wave(rollout.pod_count.unwrap_or(0), Known::Members, Vec::new());
    rollout
}

fn deleted(scene: &Scene, workload: &Workload, old: &Template, mut rollout: Rollout) -> Rollout {
    let how = Arc::new(How {
        method: Method::Delete,
        ..scene.recreate(workload.old_sample.as_ref(), None, &old.workload.id.group)
    });
    rollout.pod_count = (!workload.is_uncounted).then_some(workload.pods.len());
    rollout.wave(0, Known::Members, workload.pods.iter().map(|&position| scene.pods[position].update(&how)).collect());
    rollout
}
