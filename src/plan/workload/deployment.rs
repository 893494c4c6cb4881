//! Kubernetes' Deployment. Its ReplicaSets pick Pods by age in buckets and then by UID, so only sizes are known.

use std::collections::VecDeque;

use super::fleet::{Fleet, Member, pods};
use crate::kube::{IntOrPercent, Rounding};
use crate::plan::in_place::Ability;
use crate::plan::types::{PodName, PodUpdate, Reason};

pub fn plan(fleet: &mut Fleet) {
    let mut members = fleet.members(|_| Ability::Nothing);
    members.sort_by_key(|member| member.pod.deletion_order());
    // A Deployment is scaled before it is rolled. One that has surged is not too large.
    let excess = fleet.old.replicas().saturating_sub(fleet.replicas).min(members.len().saturating_sub(fleet.replicas));
    let deletion = fleet.deletion();
    let removed: Vec<PodUpdate> = members.drain(..excess).map(|member| member.pod.update(&deletion)).collect();
    let missing = fleet.replicas.saturating_sub(members.len());
    let (old, new): (Vec<Member>, Vec<Member>) = members.into_iter().partition(Member::is_old);

    let strategy = &fleet.spec()["strategy"];
    if fleet.spec()["paused"].is_true() || old.is_empty() {
        fleet.rollout.hold(pods(&old), Reason::Paused);
        fleet.rollout.wave(missing, fleet.random_wave(removed.len()), removed);
    } else if strategy["type"].str() == "Recreate" {
        let gone: Vec<PodUpdate> = removed.into_iter().chain(old.iter().filter_map(Member::update)).collect();
        fleet.rollout.notes.push("The strategy is Recreate: every old Pod is gone before a new one starts.".into());
        fleet.rollout.wave(fleet.replicas.saturating_sub(new.len()), fleet.random_wave(gone.len()), gone);
    } else {
        roll(fleet, &old, &new, removed);
    }
}

/// An old Pod; without a member, one that only scaling up brings.
struct Old<'m, 'a> {
    member: Option<&'m Member<'a>>,
    is_available: bool,
}

fn roll(fleet: &mut Fleet, old: &[Member], new: &[Member], mut gone: Vec<PodUpdate>) {
    let (settings, replicas) = (&fleet.spec()["strategy"]["rollingUpdate"], fleet.replicas);
    let [surge, budget] =
        ["maxSurge", "maxUnavailable"].map(|field| Fleet::amount(settings, field, IntOrPercent::Percent(25)));
    let surge = fleet.rollout.limit("maxSurge", surge, surge.of(replicas, Rounding::Up));
    let budget =
        fleet.rollout.limit("maxUnavailable", budget, budget.of(replicas, Rounding::Down).max(usize::from(surge == 0)));
    let least_available = replicas.saturating_sub(budget);

    let broken: Vec<_> = pods(new).filter(|pod| !pod.is_available()).collect();
    let (mut new_count, mut new_available) = (new.len(), new.len() - broken.len());
    // With no new ReplicaSet yet, scaling up adds Pods of the old template.
    let extra = if new.is_empty() { replicas.saturating_sub(fleet.old.replicas().max(old.len())) } else { 0 };
    let existing = old.iter().map(|member| Old { member: Some(member), is_available: member.pod.is_available() });
    let mut left: VecDeque<Old> =
        (0..extra).map(|_| Old { member: None, is_available: false }).chain(existing).collect();
    left.make_contiguous().sort_by_key(|old| old.is_available);
    let mut old_available = left.iter().filter(|old| old.is_available).count();
    let mut unnamed = 0;
    for is_first in std::iter::once(true).chain(std::iter::repeat(false)) {
        let (new_before, old_before) = (new_count, left.len());
        loop {
            new_count +=
                (replicas + surge).saturating_sub(left.len() + new_count).min(replicas.saturating_sub(new_count));
            // Pods that are not ready go first, and all that go count against the same allowance.
            if left.len() + new_available <= least_available {
                break;
            }
            let Some(next) =
                left.pop_front_if(|next| !next.is_available || old_available + new_available > least_available)
            else {
                break;
            };
            old_available -= usize::from(next.is_available);
            gone.extend(match next.member {
                Some(member) => member.update(),
                None => old[0].update().filter(|_| !is_first).map(|update| {
                    unnamed += 1;
                    let name = format!("{}-scaled-{unnamed}", fleet.workload.id.name).into();
                    PodUpdate { pod: PodName { name, ..update.pod }, ..update }
                }),
            });
        }
        let scaled = left
            .iter_mut()
            .take_while(|old| is_first && old.member.is_none())
            .map(|old| old.is_available = true)
            .count();
        if scaled > 0 {
            left.make_contiguous().sort_by_key(|old| old.is_available);
            fleet.rollout.notes.push(format!(
                "Scaling up comes first, so {scaled} of the Pods created in wave 1 have the old template."
            ));
        }
        old_available += scaled;
        new_available += new_count - new_before;
        fleet.rollout.wave(new_count - new_before + scaled, fleet.random_wave(gone.len()), std::mem::take(&mut gone));
        if (new_count, left.len(), scaled) == (new_before, old_before, 0) {
            break;
        }
    }
    fleet.rollout.stall(pods(left.iter().filter_map(|old| old.member)), broken);
}
