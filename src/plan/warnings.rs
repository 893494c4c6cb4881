//! Warnings and notes that hold for a rollout of any controller.

use std::collections::{BTreeMap, HashMap};

use super::scene::Scene;
use super::types::{Known, Method, PodName, PodUpdate, Rollout};
use crate::diagnostic::{Code, Diagnostic, Findings, counted, some_of};
use crate::{decoration, sidecarset};

fn is_policy(rollout: &Rollout) -> bool {
    matches!(rollout.subject.kind.as_str(), sidecarset::KIND | decoration::KIND)
}

pub fn check(scene: &Scene, rollout: &Rollout, findings: &mut Findings) {
    if let Some(stall) = &rollout.stall {
        let by =
            if stall.blocked_by.is_empty() { String::new() } else { format!(": {}", some_of(&stall.blocked_by, 3)) };
        let finding =
            Diagnostic::warning(Code::Stalled, format!("this rollout cannot finish, as {}{by}", stall.reason));
        findings.push(finding.hint("repair or delete the Pods that are not ready, or raise maxUnavailable"));
    }
    if rollout.must_replace {
        let finding =
            Diagnostic::warning(Code::MustReplace, "the API server refuses this change to an existing object");
        findings.push(finding.hint("delete it and create it again, for example with `kubectl replace --force`"));
    }
    if let Some(update) = rollout.updates().find(|update| !update.how.stuck.is_empty()) {
        let message = format!(
            "the update never completes: Kruise does not apply a last batch that only resizes {}",
            update.how.stuck.join(", ")
        );
        findings.push(Diagnostic::warning(Code::RolloutQuirk, message).hint("make the resize a change of its own"));
    }
    let emptied = emptied_workloads(scene, rollout);
    if !emptied.is_empty() {
        let finding = Diagnostic::warning(
            Code::WholeWorkload,
            format!("one wave takes down every replica of {}", some_of(&emptied, 3)),
        );
        findings.push(finding.hint("lower maxUnavailable, or roll out in steps with a partition"));
    }
}

/// The workloads of several replicas that one wave restarts completely.
fn emptied_workloads(scene: &Scene, rollout: &Rollout) -> Vec<String> {
    // A workload's later waves follow new Pods that are serving by then.
    let waves = rollout.waves.iter().take(if is_policy(rollout) { usize::MAX } else { 1 });
    let disrupts = |update: &&PodUpdate| match update.how.method {
        Method::InPlace => !update.how.steps.is_empty(),
        method => method == Method::Recreate,
    };
    let mut emptied = Vec::new();
    for wave in waves.filter(|wave| wave.pods.len() > 1 && wave.known != Known::Total && !wave.starts_first) {
        let mut taken: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        for PodUpdate { pod, .. } in wave.pods.iter().filter(disrupts) {
            pod.workload.iter().for_each(|workload| *taken.entry((&pod.namespace, workload)).or_default() += 1);
        }
        let whole = taken
            .into_iter()
            .filter(|((namespace, workload), count)| *count > 1 && *count == scene.replicas(namespace, workload));
        emptied.extend(whole.map(|((namespace, workload), _)| format!("{workload} in {namespace}")));
    }
    emptied
}

/// Each rollout is planned against the present. Where two reach the same Pods, both say so.
pub fn note_overlaps(rollouts: &mut [Rollout]) {
    if rollouts.len() < 2 || !rollouts.iter().any(is_policy) {
        return;
    }
    fn key(pod: &PodName) -> (&str, &str, Option<&str>) {
        (&pod.namespace, &pod.name, pod.workload.as_deref())
    }
    let mut changers: HashMap<_, Vec<(usize, Method)>> = HashMap::new();
    for (index, rollout) in rollouts.iter().enumerate() {
        rollout
            .updates()
            .for_each(|update| changers.entry(key(&update.pod)).or_default().push((index, update.how.method)));
    }
    let notes_for = |(index, rollout): (usize, &Rollout)| {
        let others = |pod: &PodName, counts: fn(Method) -> bool| -> Vec<usize> {
            let all = changers.get(&key(pod)).into_iter().flatten();
            all.filter(|(other, method)| *other != index && counts(*method)).map(|(other, _)| *other).collect()
        };
        let describe = |per_pod: Vec<Vec<usize>>| {
            let mut subjects: Vec<usize> = per_pod.concat();
            subjects.sort_unstable();
            subjects.dedup();
            let names: Vec<String> = subjects.iter().map(|&other| rollouts[other].subject.to_string()).collect();
            (!names.is_empty()).then(|| {
                (counted(per_pod.iter().filter(|others| !others.is_empty()).count(), "Pod"), some_of(&names, 3))
            })
        };
        let shared = describe(rollout.updates().map(|update| others(&update.pod, |_| true)).collect()).map(|(pods, names)| {
            format!("It shares {pods} with {names}. The controllers do not wait for each other, so their budgets add up.")
        });
        let held = rollout
            .held
            .iter()
            .filter(|_| is_policy(rollout))
            .map(|held| others(&held.pod, |method| method == Method::Recreate));
        let replaced = describe(held.collect()).map(|(pods, names)| {
            format!("{names} recreates {pods} held here; the replacements get what new Pods get.")
        });
        shared.into_iter().chain(replaced).collect::<Vec<String>>()
    };
    let notes: Vec<Vec<String>> = rollouts.iter().enumerate().map(notes_for).collect();
    rollouts.iter_mut().zip(notes).for_each(|(rollout, notes)| rollout.notes.extend(notes));
}
