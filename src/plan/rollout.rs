//! Building and summing up rollouts.

use std::fmt;
use std::sync::Arc;

use super::pod::Pod;
use super::types::{
    Change, ContainerChange, Held, How, Known, Limit, Method, Model, PodName, PodUpdate, Reason, Rollout, Stall,
    Subject, Summary, Transition, UpdatePlan, Wave,
};
use crate::diagnostic::counted;
use crate::kube::IntOrPercent;

impl Rollout {
    pub(super) fn new(kind: &str, namespace: Option<&str>, name: &str, change: Change) -> Rollout {
        Rollout {
            subject: Subject { kind: kind.into(), name: name.into(), namespace: namespace.map(String::from) },
            change,
            revision: Transition::default(),
            fields: Vec::new(),
            method: None,
            pod_count: None,
            limits: Vec::new(),
            must_replace: false,
            waves: Vec::new(),
            resets: Vec::new(),
            held: Vec::new(),
            stall: None,
            new_pods: None,
            notes: Vec::new(),
        }
    }

    /// Notes a setting and what it comes to, and gives the latter back.
    pub(super) fn limit(&mut self, name: &'static str, setting: IntOrPercent, pods: usize) -> usize {
        self.limits.push(Limit { name, setting: setting.to_string(), pods });
        pods
    }

    /// Adds a wave, unless nothing happens in it.
    pub(super) fn wave(&mut self, created: usize, known: Known, pods: Vec<PodUpdate>) {
        self.method = self.method.max(pods.iter().map(|pod| pod.how.method).max());
        if created > 0 || !pods.is_empty() {
            self.waves.push(Wave {
                created,
                known: if pods.is_empty() { Known::Members } else { known },
                starts_first: false,
                pods,
            });
        }
    }

    /// Notes that in every wave, replacements are ready before the old Pods go.
    pub(super) fn start_first(&mut self) {
        self.waves.iter_mut().for_each(|wave| wave.starts_first = true);
    }

    pub(super) fn hold<'a>(&mut self, pods: impl IntoIterator<Item = &'a Pod>, reason: Reason) {
        self.held.extend(pods.into_iter().map(|pod| Held { pod: pod.name.clone(), reason, fields: None }));
    }

    /// Holds the Pods that a rollout never reaches, if there are any, because `blockers` use up its budget.
    pub(super) fn stall<'a>(
        &mut self,
        waiting: impl IntoIterator<Item = &'a Pod>,
        blockers: impl IntoIterator<Item = &'a Pod>,
    ) {
        let before = self.held.len();
        self.hold(waiting, Reason::Blocked);
        if self.held.len() == before {
            return;
        }
        let blocked_by: Vec<String> = blockers.into_iter().map(|pod| pod.name.to_string()).collect();
        let pods = counted(blocked_by.len(), "Pod");
        let reason = match self.limits.iter().find(|limit| limit.name == "maxUnavailable") {
            Some(limit) if blocked_by.is_empty() => format!("maxUnavailable {} lets no Pod go", limit.setting),
            Some(limit) => format!("its budget of {} is used up by {pods} not ready", limit.pods),
            None => format!("it waits for {pods} not ready"),
        };
        self.stall = Some(Stall { reason, blocked_by });
    }

    pub(super) fn updates(&self) -> impl Iterator<Item = &PodUpdate> {
        self.waves.iter().flat_map(|wave| &wave.pods)
    }

    /// Whether there is anything to tell.
    pub(super) fn is_news(&self) -> bool {
        self.change != Change::Unchanged || !self.waves.is_empty() || !self.resets.is_empty() || self.stall.is_some()
    }
}

impl UpdatePlan {
    pub fn has_changes(&self) -> bool {
        !self.rollouts.is_empty()
    }

    /// Also where the number of Pods is not known.
    pub fn recreates_pods(&self) -> bool {
        self.rollouts.iter().any(|rollout| rollout.method == Some(Method::Recreate))
    }
}

impl Summary {
    pub(super) fn of(rollouts: &[Rollout]) -> Summary {
        let mut summary = Summary::default();
        for rollout in rollouts {
            for update in rollout.updates() {
                *match update.how.method {
                    Method::InPlace => &mut summary.in_place,
                    Method::HotUpgrade => &mut summary.hot_upgrade,
                    Method::Recreate => &mut summary.recreate,
                    Method::Delete => &mut summary.delete,
                } += 1;
            }
            summary.created += rollout.waves.iter().map(|wave| wave.created).sum::<usize>();
            summary.held += rollout.held.len();
            summary.stalled += usize::from(rollout.stall.is_some());
            summary.must_replace += usize::from(rollout.must_replace);
            summary.uncounted += usize::from(rollout.pod_count.is_none());
        }
        summary
    }
}

impl How {
    pub(super) fn new(method: Method) -> How {
        let (revision, steps, stuck, fields) = Default::default();
        How { method, method_assumed: false, revision, steps, stuck, fields, stop_order: None, start_order: None }
    }
}

impl Transition {
    /// An empty name stands for none.
    pub(super) fn between(from: &str, to: &str) -> Transition {
        let side = |name: &str| (!name.is_empty()).then(|| Arc::from(name));
        Transition { from: side(from), to: side(to) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.from.is_none() && self.to.is_none()
    }
}

impl ContainerChange {
    pub(super) fn new(name: &str, from: &str, to: &str) -> ContainerChange {
        ContainerChange { name: name.into(), from: from.into(), to: to.into(), also: Vec::new() }
    }
}

impl fmt::Display for PodName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}

/// These show as the word that stands for them in JSON.
macro_rules! display_as_serialized {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}
display_as_serialized!(Model, Change, Method, Reason);
