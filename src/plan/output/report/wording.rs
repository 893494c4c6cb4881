//! Changes, amounts and Pods in plain words.

use tiny_sort::stable;

use crate::cluster::pod::PodName;
use crate::cluster::requests::Requests;
use crate::diagnostic::{counted, some_of};
use crate::plan::UpdatePlan;
use crate::plan::output::types::ObjectChange;
use crate::plan::output::types::{Change, Effect, FieldChange, Method, Reason, Rollout, Split};
use crate::policy::Bookkeeping;
use crate::value::{Path, Step};

const CHANGES_SHOWN: usize = 5;
const NAMES_SHOWN: usize = 4;

pub fn summary(plan: &UpdatePlan) -> String {
    let summary = &plan.summary;
    if !plan.has_changes() {
        let verdict =
            if plan.has_unknowns() { "no change is known, but the plan is incomplete" } else { "nothing changes" };
        return format!("{} model: {verdict}", plan.model);
    }
    let methods = [
        (summary.in_place, "in place"),
        (summary.hot_upgrade, "hot-upgraded"),
        (summary.recreate, "recreated"),
        (summary.delete, "deleted"),
    ];
    let others = [
        (summary.created.saturating_sub(summary.recreate), "added"),
        (summary.held, "held"),
        (summary.stalled, "stalled"),
        (summary.must_replace, "to replace by hand"),
        (summary.uncounted, "of unknown size"),
    ];
    let listed = |parts: &[(usize, &str)]| {
        Vec::from_iter(parts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")))
    };
    let mut parts = vec![counted(plan.rollouts.len(), "rollout")];
    parts.push(match methods.iter().map(|(count, _)| count).sum() {
        0 if summary.uncounted > 0 || plan.has_unknowns() => "no counted Pod changes".into(),
        0 => "no running Pod changes".into(),
        changed => format!("{} ({})", counted(changed, "Pod update"), listed(&methods).join(", ")),
    });
    parts.extend(listed(&others));
    parts.extend((!plan.objects.is_empty()).then(|| counted(plan.objects.len(), "object change")));
    let incomplete = if plan.has_unknowns() { "; the plan is incomplete" } else { "" };
    format!("{} model: {}{incomplete}", plan.model, parts.join(", "))
}

/// What a rollout changes. Workloads that change alike get the same words.
pub fn headline(rollout: &Rollout) -> String {
    let shown: Vec<&FieldChange> =
        rollout.changes.iter().filter(|change| Bookkeeping::at(&change.path).is_none()).collect();
    let what = match rollout.change {
        Change::Added => "new".into(),
        Change::Deleted => "deleted".into(),
        Change::Unchanged if rollout.is_policy() && rollout.waves.is_empty() => "unchanged".into(),
        Change::Unchanged => "unchanged, with Pods that have yet to catch up".into(),
        Change::Changed if rollout.changes.is_empty() => "Pods come or go".into(),
        Change::Changed if shown.is_empty() => {
            let keys: Vec<String> =
                rollout.changes.iter().filter_map(|change| Some(metadata_key(change)?.1.to_owned())).collect();
            format!("only bookkeeping changes: {}", some_of(&keys, 2))
        }
        Change::Changed if rollout.is_policy() => changes(&shown, ""),
        Change::Changed => changes(&shown, &rollout.subject.name),
    };
    match &rollout.split {
        _ if rollout.is_policy() => format!("{} — {what}", rollout.subject),
        Some(Split { from, to, .. }) => {
            // The canary's name is the other one's with a suffix.
            let moves = if to.starts_with(from) { "Pods move to the canary" } else { "Pods move back from the canary" };
            let others: Vec<&FieldChange> = shown.into_iter().filter(|change| change.field != "replicas").collect();
            if others.is_empty() {
                moves.into()
            } else {
                format!("{moves}; {}", changes(&others, &rollout.subject.name))
            }
        }
        None if rollout.change == Change::Changed => what,
        None => format!("Workloads that are {what}"),
    }
}

/// For a label or annotation: which of the two, and its key.
fn metadata_key(change: &FieldChange) -> Option<(&str, &str)> {
    match change.path.0.as_slice() {
        [Step::Key(metadata), Step::Key(map), Step::Key(key)] if metadata == "metadata" => {
            Some((map.trim_end_matches('s'), key))
        }
        _ => None,
    }
}

/// `own_name` is the workload's. A container of that name is called "main container", so that workloads can be grouped.
fn changes(changes: &[&FieldChange], own_name: &str) -> String {
    let mut text = String::new();
    let mut last_container = None;
    for (index, change) in changes.iter().take(CHANGES_SHOWN).enumerate() {
        let (container, phrase) = phrase(change);
        if index > 0 {
            text.push_str(if container == last_container { ", " } else { "; " });
        }
        if let Some(name) = container.filter(|_| container != last_container) {
            text.push_str(if name == own_name { "main container" } else { name });
            text.push_str(": ");
        }
        text.push_str(&phrase);
        last_container = container;
    }
    if changes.len() > CHANGES_SHOWN {
        text.push_str(&format!("; and {} more", changes.len() - CHANGES_SHOWN));
    }
    text
}

/// The container that a change is in, if any, and the change in words.
fn phrase(change: &FieldChange) -> (Option<&str>, String) {
    if let Some((map, key)) = metadata_key(change) {
        return (None, with_values(&format!("{map} {key}"), change));
    }
    let steps = change.path.0.as_slice();
    let is_containers = |step: &Step| matches!(step, Step::Key(key) if key == "containers" || key == "initContainers");
    let Some(list) = steps.iter().position(is_containers).filter(|list| steps.len() > list + 1) else {
        let is_spec = matches!(steps.first(), Some(Step::Key(key)) if key == "spec");
        return (None, with_values(&field_name(&steps[usize::from(is_spec)..]), change));
    };
    let Step::Named(container) = &steps[list + 1] else { return (None, with_values(&change.field, change)) };
    let words = match (field_name(&steps[list + 2..]).as_str(), &change.from, &change.to) {
        ("", Some(image), _) | ("", _, Some(image)) => format!("{} ({image})", effect(change)),
        ("", None, None) => effect(change).into(),
        ("image", Some(from), Some(to)) => images(from, to),
        (name, ..) => with_values(name, change),
    };
    (Some(container), words)
}

fn field_name(steps: &[Step]) -> String {
    match steps {
        [Step::Key(resources), Step::Key(bound), Step::Key(resource)] if resources == "resources" => {
            format!("{resource} {}", bound.trim_end_matches('s'))
        }
        [Step::Key(list), Step::Named(name), ..] if list == "env" => format!("variable {name}"),
        [Step::Key(list), Step::Named(name)] if list == "volumes" => format!("volume {name}"),
        [Step::Key(list), Step::Named(name)] if list == "volumeMounts" => format!("mount {name}"),
        _ => Path(steps.to_vec()).to_string(),
    }
}

fn effect(change: &FieldChange) -> &'static str {
    match change.effect {
        Effect::Added => "added",
        Effect::Removed => "removed",
        Effect::Changed => "changed",
    }
}

fn with_values(name: &str, change: &FieldChange) -> String {
    match (&change.from, &change.to) {
        (None, None) => format!("{name} {}", effect(change)),
        (from, to) => format!("{name} {} → {}", from.as_deref().unwrap_or("none"), to.as_deref().unwrap_or("none")),
    }
}

/// The repository is given once if only the tag changes.
pub fn images(from: &str, to: &str) -> String {
    match from.rsplit_once(':').zip(to.rsplit_once(':')) {
        Some(((repository, old), (same, new))) if repository == same && !old.contains('/') => {
            format!("{repository} {old} → {new}")
        }
        _ => format!("{from} → {to}"),
    }
}

pub fn method(method: Method) -> &'static str {
    match method {
        Method::HotUpgrade => "hot-upgraded",
        Method::InPlace => "updated in place",
        Method::Delete => "deleted",
        Method::Recreate => "recreated",
    }
}

pub fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Partition => "kept back by the partition",
        Reason::Selector => "outside the update's selector",
        Reason::Paused => "waiting while it is paused",
        Reason::NotUpdate => "left until something recreates them",
        Reason::NotUpgradable => "that cannot be upgraded in place",
        Reason::NotInjected => "without the sidecar until they are recreated",
        Reason::Blocked => "never reached, as it stalls",
        Reason::Unsettled => "passed over, as an earlier update has not finished",
        Reason::Unmanaged => "left as they are, and no longer managed",
    }
}

/// Pods by name if they are certain and exist, else by their workloads.
pub fn pods<'a>(pods: impl Iterator<Item = &'a PodName> + Clone, are_certain: bool) -> String {
    if are_certain && pods.clone().all(|pod| !pod.is_assumed) {
        return some_of(&pods.map(PodName::to_string).collect::<Vec<_>>(), NAMES_SHOWN);
    }
    let mut workloads: Vec<&str> = pods.map(|pod| pod.workload.as_deref().unwrap_or("no workload")).collect();
    stable::sort(&mut workloads);
    workloads.dedup();
    format!("of {}", some_of(&workloads, NAMES_SHOWN))
}

/// Such as `+1.4 CPU and +2.1Gi memory`.
pub fn requests(requests: Requests) -> String {
    let mut parts = Vec::new();
    match requests.cpu_millis {
        0 => {}
        millis @ -999..=999 => parts.push(format!("{millis:+}m CPU")),
        millis => parts.push(format!("{} CPU", rounded(millis as f64 / 1000.0))),
    }
    let bytes = requests.memory_bytes as f64;
    let units = [("Ti", 40), ("Gi", 30), ("Mi", 20), ("Ki", 10), ("", 0)].map(|(unit, power)| (unit, 2f64.powi(power)));
    if let Some((unit, size)) = units.into_iter().find(|(_, size)| bytes.abs() >= *size) {
        parts.push(format!("{}{unit} memory", rounded(bytes / size)));
    }
    parts.join(" and ")
}

fn rounded(number: f64) -> String {
    format!("{number:+.1}").trim_end_matches(".0").into()
}

pub fn object_change(ObjectChange { subject, change, fields, .. }: &ObjectChange) -> String {
    match change {
        Change::Added => format!("{subject} is new"),
        Change::Deleted => format!("{subject} is deleted"),
        Change::Changed | Change::Unchanged if fields.is_empty() => format!("{subject} changes"),
        Change::Changed | Change::Unchanged => format!("{subject} changes {}", some_of(fields, 3)),
    }
}
