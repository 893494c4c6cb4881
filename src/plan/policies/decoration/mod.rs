//! What Kuperator does to running Pods when a PodDecoration changes. Every Pod that changes does so at once.

pub mod rebuild;
mod targets;

use std::collections::HashMap;
use std::sync::Arc;

use tiny_sort::stable;

use crate::cluster::pod::{Pod, lookup};
use crate::decoration::Decoration;
use crate::diagnostic::{self, Code, Diagnostic, Findings};
use crate::kube::schema::{self, KubeVersion};
use crate::kube::{IntOrPercent, defaults, labels};
use crate::plan::output::outcome::{Outcome, Unknown};
use crate::plan::output::types::{Change, Method, Reason, Rollout, Subject, Transition, UnknownCode, UpdateDetails};
use crate::plan::pacing::budget::{Budgets, DisruptionsAllowed};
use crate::plan::state::ClusterState;
use crate::plan::warnings::rollout;
use crate::plan::workloads::collaset::{self, CollaSetStrategy};
use crate::plan::workloads::shared::spec::Written;
use crate::policy::{Policies, PolicyId};
use crate::value::Value;
use rebuild::Stamps;
use targets::Targets;

/// A decoration before and after; `shown` is whichever of the two exists last.
struct Pair<'a> {
    old: Option<&'a Decoration>,
    new: Option<&'a Decoration>,
    shown: &'a Decoration,
    targets: Targets<'a>,
}

pub fn plan(state: &ClusterState, budgets: &Budgets, input: &Policies, outcome: &mut Outcome) {
    let before = state.webhooks.old.policies;
    let after = state.webhooks.new.policies;
    let find = |policies: &'_ Policies, d: &Decoration| policies.decoration(&d.namespace, &d.name).is_some();
    // A decoration that the input leaves alone can still be displaced from its group.
    let applied = after.decorations.iter().filter(|decoration| find(input, decoration) || decoration.group.is_some());
    let deleted = before.decorations.iter().filter(|decoration| !find(after, decoration));
    let mut pairs: Vec<Pair> = Vec::new();
    for shown in applied.chain(deleted) {
        let [old, new] = [before, after].map(|policies| policies.decoration(&shown.namespace, &shown.name));
        outcome.findings.extend(new.and_then(|new| new.bad_selector.clone()));
        pairs.push(Pair { old, new, shown, targets: targets::of(state, &shown.namespace, &shown.name, new) });
    }
    stable::sort_by_key(&mut pairs, |pair| (&pair.shown.namespace, &pair.shown.name));

    let mut wanted: HashMap<usize, Stamps> = HashMap::new();
    for Pair { shown, targets, .. } in &pairs {
        for target in &targets.pods {
            let decorations = wanted
                .entry(target.position)
                .or_insert_with(|| state.pods[target.position].contents.decorations.clone());
            decorations.retain(|(name, _)| *name != shown.name);
            decorations.extend((!target.revision.is_empty()).then(|| (shown.name.clone(), target.revision.into())));
        }
    }
    for pair in &pairs {
        let mut rollout = start(pair);
        let unknowns = roll(state, DisruptionsAllowed::for_policy(state, budgets), pair, &wanted, &mut rollout);
        for unknown in unknowns {
            outcome.unknown(&rollout.subject, &pair.shown.subject, unknown);
        }
        if rollout.has_changes() {
            diagnostic::about(&pair.shown.subject, &mut outcome.findings, |findings| {
                check(state, pair, &rollout, findings);
                rollout::check(state, &rollout, findings);
            });
            outcome.rollouts.push(rollout);
        }
    }
}

/// The spec as the API server would store it, to tell whether anything was changed at all.
fn settings(decoration: &Decoration) -> Value {
    let mut spec = decoration.object["spec"].clone();
    spec.set("template", decoration.update_revision.template.clone());
    spec.remove("historyLimit");
    defaults::strip(&schema::encode(&spec, "PodDecorationSpec", KubeVersion::Current), "spec")
}

fn start(pair: &Pair) -> Rollout {
    let subject = Subject::of_policy(&PolicyId::of_decoration(pair.shown));
    let mut rollout = Rollout::new(subject, if pair.new.is_some() { Change::Added } else { Change::Deleted });
    if let (Some(old), Some(new)) = (pair.old, pair.new) {
        rollout.compare_specs(&settings(old), &settings(new));
    }
    let [from, to] = [pair.old, pair.new].map(|side| side.map_or("", |decoration| &decoration.update_revision.name));
    rollout.revision = Transition::between(from, to);
    rollout.pod_count = Some(pair.targets.counted);
    rollout.new_pods = Some(describe_new_pods(pair.new));
    if let Some(partition) = pair.new.and_then(|new| new.partition) {
        rollout.limit("partition", IntOrPercent::Count(partition), partition.min(pair.targets.counted));
    }
    rollout
}

/// The strategy and size of a Pod's CollaSet after the change; the defaults if it was not supplied.
fn collaset_strategy(state: &ClusterState, pod: &Pod) -> (CollaSetStrategy, usize) {
    let Some(new) = rebuild::collaset(state, pod).and_then(|group| group.new.as_ref()) else {
        return Default::default();
    };
    collaset::decode(&Written::new(new, false, state.options()))
        .map(|strategy| (strategy, new.replicas))
        .unwrap_or_default()
}

fn roll(
    state: &ClusterState,
    mut allowance: DisruptionsAllowed,
    pair: &Pair,
    wanted: &HashMap<usize, Stamps>,
    rollout: &mut Rollout,
) -> Vec<Unknown> {
    let latest = pair.new.map_or("", |new| &new.update_revision.name);
    let mut strategies = HashMap::new();
    let mut known = HashMap::new();
    let mut due = Vec::new();
    let mut starts_first = true;
    for target in &pair.targets.pods {
        let pod = &state.pods[target.position];
        let own = lookup(&pod.contents.decorations, &pair.shown.name);
        let (strategy, replicas) = strategies.entry(&pod.controller).or_insert_with(|| collaset_strategy(state, pod));
        if own == target.revision {
            if let Some(reason) = target.held.filter(|_| own != latest) {
                rollout.hold([pod], reason);
            }
        } else if strategy.is_frozen(*replicas) {
            rollout.hold([pod], Reason::Paused);
        } else {
            let decorations = &wanted[&target.position];
            let key =
                (&pod.controller, pod.labels[labels::REVISION_HASH].str(), &pod.contents.decorations, decorations);
            let details = known.entry(key).or_insert_with(|| {
                let details = rebuild::details(state, pod, decorations, strategy.support());
                Arc::new(UpdateDetails { revision: Transition::between(own, target.revision), ..details })
            });
            starts_first &= strategy.starts_first();
            due.push((pod, details.clone()));
        }
    }
    allowance.pace(&due, 0, pair.targets.known, rollout);
    if starts_first {
        rollout.start_first();
    }
    rollout.requests = rollout.updates().fold(rollout.requests, |total, update| total + update.details.requests);
    let mut unknowns = allowance.explain(rollout);
    if due.iter().any(|(_, details)| details.method_assumed) {
        let what = "some Pods have a revision of a decoration that was not supplied, so they are taken to be recreated";
        unknowns.push(Unknown::new(
            UnknownCode::MissingRevision,
            what,
            "add controllerrevisions and poddecorations to the dump",
        ));
    }
    if due.iter().any(|(pod, _)| rebuild::collaset(state, pod).is_none()) {
        let what = "the CollaSet of some Pods was not supplied, and its strategy decides how they change";
        unknowns.push(Unknown::new(UnknownCode::MissingWorkload, what, "add collasets to the dump"));
    }
    unknowns
}

fn describe_new_pods(decoration: Option<&Decoration>) -> String {
    let Some(decoration) = decoration else { return "no decoration".into() };
    let present = &decoration.update_revision.name;
    match decoration.current.as_str() {
        current if decoration.rolling_selector.is_none() || current == present => {
            format!("{present}, the present revision")
        }
        "" => format!("{present}; no decoration outside the rolling selector"),
        current => format!("{present}; {current} outside the rolling selector"),
    }
}

fn check(state: &ClusterState, pair: &Pair, rollout: &Rollout, findings: &mut Findings) {
    let Some(new) = pair.new else { return };
    let matches = |namespace: &str, labels: &Value| {
        namespace == new.namespace && new.selector.as_ref().is_some_and(|s| s.matches(labels))
    };
    let is_for_new_pods = pair.targets.counted == 0 && state.has_unlisted_pods(matches);
    if rollout.waves.is_empty()
        && !is_for_new_pods
        && pair.old.is_none_or(|old| old.update_revision.name != new.update_revision.name)
    {
        let why = if pair.targets.counted == 0 {
            "Kuperator changes only a CollaSet's Pods, and none matches"
        } else {
            "every Pod is held back"
        };
        findings.push(Diagnostic::warning(Code::ReachesNoPod, format!("this change reaches no running Pod: {why}")));
    }
    if rollout.updates().any(|update| update.details.method == Method::InPlace)
        && new.update_revision.template["tolerations"].items().len() > 1
    {
        let message =
            "Kuperator appends several tolerations in random order, so it may recreate Pods listed here as in-place";
        findings.push(Diagnostic::warning(Code::RolloutQuirk, message).at("spec.template.tolerations"));
    }
    let held_changed = pair.targets.pods.iter().filter(|target| target.held.is_some()).count() > rollout.held.len()
        && rollout
            .updates()
            .any(|update| update.details.revision.to.as_deref().is_some_and(|to| to != new.update_revision.name));
    if held_changed {
        let message =
            "Pods that the strategy holds back change too: those without the decoration get its current revision";
        findings.push(Diagnostic::warning(Code::RolloutQuirk, message).at("spec.updateStrategy"));
    }
}
