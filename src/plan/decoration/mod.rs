//! What Kuperator does to running Pods when a PodDecoration changes. Every Pod that changes does so at once.

mod rebuild;
mod targets;

use std::collections::HashMap;
use std::sync::Arc;

use super::pod::{Pod, lookup};
use super::scene::Scene;
use super::types::{Change, How, Method, Reason, Rollout, Transition};
use super::workload::collaset;
use super::{template, warnings};
use crate::decoration::{self, Decoration};
use crate::diagnostic::{self, Code, Diagnostic, Findings};
use crate::kube::schema::{self, KubeVersion};
use crate::kube::{IntOrPercent, defaults, labels};
use crate::render::Policies;
use crate::value::{Text, Value};
use targets::Targets;

/// A decoration before and after; `shown` is whichever of the two exists last.
struct Pair<'a> {
    old: Option<&'a Decoration>,
    new: Option<&'a Decoration>,
    shown: &'a Decoration,
    targets: Targets<'a>,
}

pub fn plan(scene: &Scene, input: &Policies, findings: &mut Findings) -> Vec<Rollout> {
    let (before, after) = (scene.webhooks.old.policies, scene.webhooks.new.policies);
    let find = |policies: &'_ Policies, d: &Decoration| policies.decoration(&d.namespace, &d.name).is_some();
    // A decoration that the input leaves alone can still be displaced from its group.
    let applied = after.decorations.iter().filter(|decoration| find(input, decoration) || decoration.group.is_some());
    let deleted = before.decorations.iter().filter(|decoration| !find(after, decoration));
    let mut pairs: Vec<Pair> = Vec::new();
    for shown in applied.chain(deleted) {
        let [old, new] = [before, after].map(|policies| policies.decoration(&shown.namespace, &shown.name));
        findings.extend(new.and_then(|new| new.bad_selector.clone()));
        pairs.push(Pair { old, new, shown, targets: targets::of(scene, &shown.namespace, &shown.name, new) });
    }
    pairs.sort_by_key(|pair| (&pair.shown.namespace, &pair.shown.name));

    let mut wanted: HashMap<usize, Vec<(Text, Text)>> = HashMap::new();
    for Pair { shown, targets, .. } in &pairs {
        for target in &targets.pods {
            let decorations = wanted
                .entry(target.position)
                .or_insert_with(|| scene.pods[target.position].contents.decorations.clone());
            decorations.retain(|(name, _)| *name != shown.name);
            decorations.extend((!target.revision.is_empty()).then(|| (shown.name.clone(), target.revision.into())));
        }
    }
    let plan_one = |pair: &Pair| {
        let rollout = Some(roll(scene, pair, &wanted)).filter(Rollout::is_news)?;
        diagnostic::about(&pair.shown.subject, findings, |findings| {
            doubts(scene, pair, &rollout, findings);
            warnings::check(scene, &rollout, findings);
        });
        Some(rollout)
    };
    pairs.iter().filter_map(plan_one).collect()
}

/// The spec as the API server would store it, to tell whether anything was changed at all.
fn settings(decoration: &Decoration) -> Value {
    let mut spec = decoration.object["spec"].clone();
    spec.set("template", decoration.update_revision.template.clone());
    spec.remove("historyLimit");
    defaults::strip(&schema::encode(&spec, "PodDecorationSpec", KubeVersion::Current), "spec")
}

fn roll(scene: &Scene, pair: &Pair, wanted: &HashMap<usize, Vec<(Text, Text)>>) -> Rollout {
    let (name, targets) = (&pair.shown.name, &pair.targets);
    let fields =
        pair.old.zip(pair.new).map(|(old, new)| template::field_names(&settings(old), &settings(new), "spec."));
    let change = match &fields {
        Some(fields) if fields.is_empty() => Change::Unchanged,
        Some(_) => Change::Changed,
        None if pair.new.is_some() => Change::Added,
        None => Change::Deleted,
    };
    let mut rollout = Rollout::new(decoration::KIND, Some(&pair.shown.namespace), name, change);
    let [from, to] = [pair.old, pair.new].map(|side| side.map_or("", |decoration| &decoration.update_revision.name));
    rollout.revision = Transition::between(from, to);
    rollout.fields = fields.unwrap_or_default();
    rollout.pod_count = Some(targets.counted);
    rollout.new_pods = Some(describe_new_pods(pair.new));
    if let Some(partition) = pair.new.and_then(|new| new.partition) {
        rollout.limit("partition", IntOrPercent::Count(partition), partition.min(targets.counted));
    }

    let (mut updates, mut known, mut starts_first) = (Vec::new(), HashMap::new(), true);
    for target in &targets.pods {
        let (pod, decorations): (&Pod, _) = (&scene.pods[target.position], &wanted[&target.position]);
        let (own, spec) = (lookup(&pod.contents.decorations, name), rebuild::collaset_spec(scene, pod));
        if own == target.revision {
            rollout.hold(target.held.filter(|_| own != to).map(|_| pod), target.held.unwrap_or(Reason::Partition));
        } else if collaset::is_frozen(spec) {
            rollout.hold([pod], Reason::Paused);
        } else {
            let key =
                (&pod.controller, pod.labels[labels::REVISION_HASH].str(), &pod.contents.decorations, decorations);
            let how = known.entry(key).or_insert_with(|| {
                Arc::new(How {
                    revision: Transition::between(own, target.revision),
                    ..rebuild::how(scene, pod, decorations)
                })
            });
            starts_first &= collaset::starts_first(spec);
            updates.push(pod.update(how));
        }
    }
    if updates.iter().any(|update| update.how.method_assumed) {
        rollout.notes.push("Some revisions were not supplied, so their Pods are taken to be recreated. Add ControllerRevisions to --from.".into());
    }
    let created = updates.iter().filter(|update| update.how.method == Method::Recreate).count();
    rollout.wave(created, targets.known, updates);
    if starts_first {
        rollout.start_first();
    }
    rollout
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

fn doubts(scene: &Scene, pair: &Pair, rollout: &Rollout, findings: &mut Findings) {
    let Some(new) = pair.new else { return };
    let matches = |namespace: &str, labels: &Value| {
        namespace == new.namespace && new.selector.as_ref().is_some_and(|s| s.matches(labels))
    };
    let is_for_new_pods = pair.targets.counted == 0 && scene.has_unlisted_pods(matches);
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
    if rollout.updates().any(|update| update.how.method == Method::InPlace)
        && new.update_revision.template["tolerations"].items().len() > 1
    {
        let message =
            "Kuperator appends several tolerations in random order, so it may recreate Pods listed here as in-place";
        findings.push(Diagnostic::warning(Code::RolloutQuirk, message).at("spec.template.tolerations"));
    }
    let held_changed = pair.targets.pods.iter().filter(|target| target.held.is_some()).count() > rollout.held.len()
        && rollout
            .updates()
            .any(|update| update.how.revision.to.as_deref().is_some_and(|to| to != new.update_revision.name));
    if held_changed {
        let message =
            "Pods that the strategy holds back change too: those without the decoration get its current revision";
        findings.push(Diagnostic::warning(Code::RolloutQuirk, message).at("spec.updateStrategy"));
    }
}
