//! The two Deployments of `--split`, taken as one app. Neither waits for the other.

use std::collections::HashMap;

use tiny_sort::stable;

use super::output::outcome::Outcome;
use super::output::rollout::Availability;
use super::output::types::{Rollout, Split, Subject};
use super::state::ClusterState;
use super::state::related::Role;
use super::state::workload::{PodGroup, Side, Workload};
use super::workloads::deployment;
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::inject;
use crate::inject::generated::{Mark, Origin};
use crate::options::SplitMode;

/// Tells in the rollouts of each such pair what moves between the two, and what is down at once.
pub fn join(state: &ClusterState, outcome: &mut Outcome) {
    let pairs: Vec<[&Workload; 2]> =
        state.workloads.values().filter_map(|canary| Some([first_of(canary, state)?, canary])).collect();
    if pairs.is_empty() {
        return;
    }
    let positions: HashMap<String, usize> =
        outcome.rollouts.iter().map(|rollout| rollout.subject.to_string()).zip(0..).collect();
    for pair @ [first, _] in pairs {
        // Where only one of them changes, its own rollout says it all.
        let [Some(&one), Some(&other)] = pair.map(|workload| positions.get(&Subject::of(&workload.id).to_string()))
        else {
            continue;
        };
        let Ok([of_first, of_canary]) = outcome.rollouts.get_disjoint_mut([one, other]) else { continue };
        let (Some(ours), Some(theirs)) = (of_first.availability(), of_canary.availability()) else { continue };
        let serving = needed_pods(pair, state).min(ours.before + theirs.before).min(ours.after + theirs.after);
        let down = serving.saturating_sub(ours.fewest + theirs.fewest);
        mark_move([(of_first, ours), (of_canary, theirs)], down);

        let Some(new) = first.groups.first().and_then(|group| group.new.as_ref()) else { continue };
        let allowed = deployment::may_be_down(new.spec(), serving);
        if down > allowed {
            let message = format!(
                "this Deployment and its canary do not wait for each other, so {down} of {} are down at once, where its strategy allows {allowed}",
                counted(serving, "Pod")
            );
            let hint =
                "first apply --split=surge with the partition as it is; under that form, no step takes a Pod down";
            outcome
                .findings
                .push(Diagnostic::warning(Code::SplitDowntime, message).hint(hint).about(&new.object.subject));
        }
    }
}

fn first_of<'a>(canary: &Workload, state: &'a ClusterState) -> Option<&'a Workload> {
    let Origin::Workload(first) = Mark::of(canary.latest()?)?.origin else { return None };
    state.workloads.get(&first.resolved(&canary.id.namespace)).filter(|first| first.id != canary.id)
}

/// The replicas that the app asks for both before and after the change. A canary's extra Pods are none of them.
fn needed_pods([first, canary]: [&Workload; 2], state: &ClusterState) -> usize {
    let is_autoscaled = state.related.referring_to(&first.id, Role::Autoscaler).next().is_some();
    let asked = |side: fn(&PodGroup) -> Option<&Side>| {
        let [of_first, of_canary] = [first, canary].map(|workload| workload.groups.first().and_then(side));
        let moved = of_canary.filter(|side| !is_autoscaled && inject::split_mode_of(&side.object) == SplitMode::Move);
        of_first.into_iter().chain(moved).map(|side| side.replicas).sum::<usize>()
    };
    asked(|group| group.old.as_ref()).min(asked(|group| group.new.as_ref()))
}

/// Marks both rollouts, if one Deployment shrinks while the other grows. `down` is for the two together.
fn mark_move(mut pair: [(&mut Rollout, Availability); 2], down: usize) {
    stable::sort_by_key(&mut pair, |(_, pods)| pods.after > pods.before);
    let [(from, shrinking), (to, growing)] = pair;
    let pods = shrinking.before.saturating_sub(shrinking.after).min(growing.after.saturating_sub(growing.before));
    if pods == 0 {
        return;
    }
    let split = Split { from: from.subject.name.clone(), to: to.subject.name.clone(), pods, most_down: down };
    if down > shrinking.most_down() + growing.most_down() {
        from.most_down_in_app = Some(down - growing.most_down());
        from.note(
            "The two Deployments do not wait for each other, so these Pods stop before their replacements are ready.",
        );
    }
    from.split = Some(split.clone());
    to.split = Some(split);
}
