//! What the text and Markdown reports say. It stays short however many Pods there are.

use std::collections::BTreeMap;

use crate::diagnostic::{counted, some_of};
use crate::ordering::Sequence;
use crate::plan::UpdatePlan;
use crate::plan::types::{ContainerChange, Method, PodName, Reason, Rollout, Step, UpdateDetails, Wave, WaveCertainty};

const ROLLOUTS_SHOWN: usize = 20;
const ROWS_SHOWN: usize = 10;
const NAMES_SHOWN: usize = 4;
const FIELDS_SHOWN: usize = 2;

pub struct Section {
    pub title: String,
    /// Labelled lines above and below the waves.
    pub before: Vec<(&'static str, String)>,
    pub rows: Vec<Row>,
    pub after: Vec<(&'static str, String)>,
}

/// One wave, or several that are folded together.
pub struct Row {
    pub label: String,
    /// The Pods of one wave.
    pub size: usize,
    pub method: Option<Method>,
    pub what: String,
    pub who: String,
}

pub fn summary(plan: &UpdatePlan) -> String {
    let summary = &plan.summary;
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
        _ if plan.rollouts.is_empty() && plan.has_unknowns() => {
            return format!("{} model: no change is known, but the plan is incomplete", plan.model);
        }
        _ if plan.rollouts.is_empty() => return format!("{} model: nothing changes", plan.model),
        0 if summary.uncounted > 0 => "no counted Pod changes".into(),
        0 => "no running Pod changes".into(),
        changed => format!("{} ({})", counted(changed, "Pod update"), listed(&methods).join(", ")),
    });
    parts.extend(listed(&others));
    format!("{} model: {}", plan.model, parts.join(", "))
}

/// The rollouts shown in full, those in trouble first, and a line about the rest.
pub fn sections(plan: &UpdatePlan) -> (Vec<Section>, Option<String>) {
    let mut rollouts: Vec<&Rollout> = plan.rollouts.iter().collect();
    rollouts.sort_by_key(|rollout| rollout.stall.is_none() && !rollout.must_replace);
    let rest: Vec<String> = rollouts.iter().skip(ROLLOUTS_SHOWN).map(|rollout| rollout.subject.to_string()).collect();
    let more = (!rest.is_empty()).then(|| format!("{} more, in full with -o json: {}", rest.len(), some_of(&rest, 10)));
    (rollouts.into_iter().take(ROLLOUTS_SHOWN).map(section).collect(), more)
}

fn section(rollout: &Rollout) -> Section {
    let pods = rollout.pod_count.map_or("number of Pods unknown".into(), |count| counted(count, "Pod"));
    let method =
        rollout.method.filter(|_| rollout.waves.is_empty()).map_or(String::new(), |method| format!(", {method}"));
    let mut before = Vec::new();
    let revisions = [&rollout.revision.from, &rollout.revision.to].map(|side| side.as_deref().unwrap_or("none"));
    before.extend((revisions[0] != revisions[1]).then(|| ("revision", revisions.join(" → "))));
    before.extend((!rollout.fields.is_empty()).then(|| ("changes", some_of(&rollout.fields, FIELDS_SHOWN))));
    let limits =
        rollout.limits.iter().filter(|limit| limit.pods > 0 || limit.name == "maxUnavailable").map(|limit| match limit
            .pods
            .to_string()
        {
            pods if pods == limit.setting => format!("{} {pods}", limit.name),
            pods => format!("{} {} = {pods}", limit.name, limit.setting),
        });
    before.extend(Some(("limits", limits.collect::<Vec<_>>().join(", "))).filter(|(_, limits)| !limits.is_empty()));

    let mut after = details(rollout);
    after.extend(
        (!rollout.resets.is_empty())
            .then(|| ("resets", format!("{}: idle twins emptied", names(rollout.resets.iter().map(|r| &r.pod))))),
    );
    let mut held: BTreeMap<_, Vec<_>> = BTreeMap::new();
    rollout.held.iter().for_each(|pod| held.entry(pod.reason).or_default().push(pod));
    for (reason, pods) in held {
        let fields = pods[0]
            .fields
            .as_deref()
            .filter(|fields| !fields.is_empty())
            .map_or(String::new(), |f| format!(" ({})", some_of(f, NAMES_SHOWN)));
        let is_guess =
            rollout.waves.last().is_some_and(|wave| wave.known == WaveCertainty::Size) && reason == Reason::Partition;
        let who = if is_guess {
            workloads(pods.iter().map(|held| &held.pod))
        } else {
            names(pods.iter().map(|held| &held.pod))
        };
        after.push(("held", format!("{} {reason}{fields}: {who}", pods.len())));
    }
    after.extend(rollout.stall.iter().map(|stall| match stall.blocked_by.as_slice() {
        [] => ("STALLS", stall.reason.clone()),
        pods => ("STALLS", format!("{}: {}", stall.reason, some_of(pods, NAMES_SHOWN))),
    }));
    after.extend(rollout.new_pods.iter().map(|what| ("new Pods", what.clone())));
    after.extend(rollout.notes.iter().map(|note| ("note", note.clone())));
    Section {
        title: format!("{}: {}, {pods}{method}", rollout.subject, rollout.change),
        before,
        rows: rows(&rollout.waves),
        after,
    }
}

fn rows(waves: &[Wave]) -> Vec<Row> {
    let Some([middle @ .., last]) = waves.get(ROWS_SHOWN - 2..).filter(|_| waves.len() > ROWS_SHOWN) else {
        return waves.iter().enumerate().map(|(index, wave)| row(index, std::slice::from_ref(wave))).collect();
    };
    let mut rows = rows(&waves[..ROWS_SHOWN - 2]);
    rows.extend([row(ROWS_SHOWN - 2, middle), row(waves.len() - 1, std::slice::from_ref(last))]);
    rows
}

fn row(index: usize, waves: &[Wave]) -> Row {
    let updates = || waves.iter().flat_map(|wave| &wave.pods);
    let mut methods: BTreeMap<Method, usize> = BTreeMap::new();
    updates().for_each(|update| *methods.entry(update.details.method).or_default() += 1);
    let mut what: Vec<String> = methods.iter().map(|(method, count)| format!("{count} {method}")).collect();
    let created: usize = waves.iter().map(|wave| wave.created).sum();
    what.extend(
        (created > 0).then(|| format!("{created} created{}", if waves[0].starts_first { " first" } else { "" })),
    );
    let pods = updates().map(|update| &update.pod);
    let size = waves.iter().map(|wave| wave.pods.len()).max().unwrap_or(0);
    let (label, who) = match waves {
        [Wave { known: WaveCertainty::Total, .. }] => ("in all".into(), workloads(pods)),
        [Wave { known: WaveCertainty::Size, .. }] => {
            (format!("wave {}", index + 1), format!("{} (which Pods is not known)", workloads(pods)))
        }
        [_] => (format!("wave {}", index + 1), names(pods)),
        _ => (format!("waves {}-{}", index + 1, index + waves.len()), format!("up to {size} at a time")),
    };
    Row { label, size, method: methods.keys().next_back().copied(), what: what.join(", "), who }
}

fn names<'a>(pods: impl Iterator<Item = &'a PodName>) -> String {
    some_of(&pods.map(PodName::to_string).collect::<Vec<_>>(), NAMES_SHOWN)
}

fn workloads<'a>(pods: impl Iterator<Item = &'a PodName>) -> String {
    let mut names: Vec<&str> = pods.map(|pod| pod.workload.as_deref().unwrap_or("bare Pods")).collect();
    names.sort_unstable();
    names.dedup();
    format!("from {}", some_of(&names, NAMES_SHOWN))
}

/// The distinct ways in which Pods change.
fn details(rollout: &Rollout) -> Vec<(&'static str, String)> {
    let mut seen: Vec<&UpdateDetails> = Vec::new();
    for how in rollout.updates().map(|update| &*update.details) {
        if seen.len() < 3 && !seen.iter().any(|other| other.steps == how.steps && other.fields == how.fields) {
            seen.push(how);
        }
    }
    let change = |change: &ContainerChange| {
        let image =
            if change.from == change.to { String::new() } else { format!(" {} → {}", change.from, change.to) };
        let also = if change.also.is_empty() { String::new() } else { format!(" ({})", change.also.join(", ")) };
        format!("{}{image}{also}", change.name)
    };
    let step = |step: &Step| step.containers.iter().map(change).collect::<Vec<_>>().join(" + ");
    let mut lines = Vec::new();
    for how in seen {
        let steps = how.steps.iter().map(step).collect::<Vec<_>>().join(", then ");
        let is_metadata_only = how.method == Method::InPlace && how.steps.is_empty();
        let ordered =
            |order: &Option<Sequence>| order.as_ref().filter(|order| order.is_ordered()).map(ToString::to_string);
        let candidates = [
            ("steps", Some(if is_metadata_only { "no container restarts".into() } else { steps })),
            ("forced by", (!rollout.fields.iter().eq(&how.fields)).then(|| some_of(&how.fields, FIELDS_SHOWN))),
            ("never applied", Some(how.stuck.join(", "))),
            ("stop order", ordered(&how.stop_order)),
            ("start order", ordered(&how.start_order)),
        ];
        for line in
            candidates.into_iter().filter_map(|(label, text)| Some((label, text.filter(|text| !text.is_empty())?)))
        {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    lines
}
