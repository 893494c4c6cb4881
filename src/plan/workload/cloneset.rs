//! Kruise's CloneSet.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::fleet::{Fleet, Member, pods};
use crate::kube::{Gate, IntOrPercent, Rounding, pod};
use crate::manifest::Template;
use crate::plan::in_place::Ability;
use crate::plan::pod::Pod;
use crate::plan::queue::{self, Queue};
use crate::plan::types::{How, Known, Method, PodUpdate, Reason};
use crate::value::Value;

/// The two API versions keep the same settings in different places.
fn settings<'a>(template: &Template<'a>) -> &'a Value {
    let strategy = &template.workload.value["spec"]["updateStrategy"];
    if template.workload.version() == "v1alpha1" { strategy } else { &strategy["rollingUpdate"] }
}

pub fn policy<'a>(template: &Template<'a>) -> &'a str {
    settings(template)[if template.workload.version() == "v1alpha1" { "type" } else { "podUpdatePolicy" }]
        .str_or("ReCreate")
}

pub fn plan(fleet: &mut Fleet) {
    let (settings, replicas) = (settings(&fleet.new), fleet.replicas);
    let ability = if policy(&fleet.new).starts_with("InPlace") { Ability::Kruise } else { Ability::Nothing };
    let members = fleet.members(|_| ability);
    let [partition, surge] =
        ["partition", "maxSurge"].map(|field| Fleet::amount(settings, field, IntOrPercent::Count(0)));
    let budget = Fleet::amount(settings, "maxUnavailable", IntOrPercent::Percent(20));
    let partition = fleet.rollout.limit("partition", partition, partition.partition_of(replicas));
    let surge = fleet.rollout.limit("maxSurge", surge, surge.of(replicas, Rounding::Up));
    let budget = fleet.rollout.limit(
        "maxUnavailable",
        budget,
        budget.of(replicas, if surge == 0 { Rounding::Up } else { Rounding::Down }),
    );
    let stop = match fleet.spec()["updateStrategy"]["type"].str() {
        "OnDelete" => Some(Reason::NotUpdate),
        _ => settings["paused"].is_true().then_some(Reason::Paused),
    };

    let (old, mut new): (Vec<Member>, Vec<Member>) = members.iter().cloned().partition(Member::is_old);
    let (waiting, all): (Vec<&Pod>, Vec<&Pod>) = (pods(&old).collect(), pods(&members).collect());
    let mut by_deletion: Vec<usize> = (0..old.len()).collect();
    by_deletion.sort_by_key(|&position| waiting[position].deletion_order());
    let mut deletion_ranks = vec![0; old.len()];
    by_deletion.iter().enumerate().for_each(|(rank, &position)| deletion_ranks[position] = rank);
    new.sort_by(|a, b| b.pod.deletion_order().cmp(&a.pod.deletion_order()));
    let mut controller = Controller {
        queue: Queue::new(&waiting, &all, settings, queue::scatter_terms(settings)),
        surplus: deletion_ranks.iter().copied().zip(0..).collect(),
        unavailable_old: waiting.iter().filter(|pod| !pod.is_available()).count(),
        unavailable_new: pods(&new).filter(|pod| !pod.is_available()).count(),
        new_count: new.len(),
        excess: members.len().saturating_sub(replicas).min(fleet.old.replicas().saturating_sub(replicas)),
        partition: if stop.is_some() { usize::MAX } else { partition },
        deletion_ranks,
        old: &old,
        new,
        replicas,
        surge,
        budget,
        fleet,
    };
    while controller.wave() {}

    let Controller { queue, new, fleet, .. } = &mut controller;
    let left: Vec<&Pod> = queue.order().map(|position| waiting[position]).collect();
    let unready = left.iter().copied().chain(pods(&*new)).filter(|pod| !pod.is_available()).collect::<Vec<_>>();
    if partition > left.len() && fleet.scene.options().gates.is_on(Gate::PartitionRollback) {
        let note = format!(
            "With CloneSetPartitionRollback, {} more Pods go back to the current revision; that is not listed.",
            partition - left.len()
        );
        fleet.rollout.notes.push(note);
    }
    let (blocked, held) = left.split_at(controller.to_do());
    controller.fleet.rollout.stall(blocked.iter().copied(), unready);
    controller.fleet.rollout.hold(held.iter().copied(), stop.unwrap_or(Reason::Partition));
}

struct Controller<'f, 'a> {
    fleet: &'f mut Fleet<'a>,
    old: &'f [Member<'a>],
    /// The Pods that had the new template from the start, the first to be given up last.
    new: Vec<Member<'a>>,
    /// The old Pods that are left, in the order of updating, and as (rank, position) in the order of deletion.
    queue: Queue,
    surplus: BTreeSet<(usize, usize)>,
    deletion_ranks: Vec<usize>,
    new_count: usize,
    unavailable_old: usize,
    unavailable_new: usize,
    /// How many Pods have yet to go because the workload shrinks.
    excess: usize,
    replicas: usize,
    partition: usize,
    surge: usize,
    budget: usize,
}

/// What happens while the nodes stand still.
#[derive(Default)]
struct Progress {
    created: usize,
    /// New and updated Pods, which become available afterwards.
    starting: usize,
    updates: Vec<PodUpdate>,
    taken: Vec<usize>,
}

impl Controller<'_, '_> {
    fn to_do(&self) -> usize {
        self.queue
            .len()
            .saturating_sub(self.partition)
            .min(self.replicas.saturating_sub(self.partition).saturating_sub(self.new_count))
    }

    fn count(&self) -> usize {
        self.queue.len() + self.new_count
    }

    /// How many Pods may be unavailable.
    fn limit(&self) -> usize {
        (self.budget + self.count()).saturating_sub(self.replicas)
    }

    fn wave(&mut self) -> bool {
        let mut progress = Progress::default();
        while self.scale(&mut progress) || self.update(&mut progress) {}
        self.unavailable_new -= progress.starting;
        let has_moved = progress.created > 0 || !progress.updates.is_empty();
        let known = if progress.taken.len() == progress.updates.len() {
            self.queue.certainty(&progress.taken)
        } else {
            Known::Size
        };
        self.fleet.rollout.wave(progress.created, known, progress.updates);
        has_moved
    }

    fn start(&mut self, count: usize, labels: &Value, progress: &mut Progress) {
        self.new_count += count;
        self.unavailable_new += count;
        progress.starting += count;
        self.queue.scatter.count_in_fleet(labels, count as isize);
    }

    fn take(&mut self, position: usize, how: &Arc<How>, progress: &mut Progress) {
        let pod = self.old[position].pod;
        self.queue.remove(position);
        self.queue.scatter.count_in_fleet(&pod.labels, -1);
        self.surplus.remove(&(self.deletion_ranks[position], position));
        self.unavailable_old -= usize::from(!pod.is_available());
        progress.taken.push(position);
        progress.updates.push(pod.update(how));
    }

    fn scale(&mut self, progress: &mut Progress) -> bool {
        let size = self.replicas + self.surge.min(self.to_do());
        if self.count() < size {
            let missing = size - self.count();
            progress.created += missing;
            self.start(missing, pod::labels(self.fleet.new.value), progress);
            return true;
        }
        // When the workload shrinks, old Pods go first, as far as the partition allows.
        let too_many = self.count() - size;
        let spare_old = self.queue.len().saturating_sub(if self.partition == usize::MAX { 0 } else { self.partition });
        let from_new = too_many.saturating_sub(spare_old).min(self.excess).min(self.new.len());
        for member in self.new.split_off(self.new.len() - from_new).iter().rev() {
            self.new_count -= 1;
            self.excess -= 1;
            self.unavailable_new -= usize::from(!member.pod.is_available());
            self.queue.scatter.count_in_fleet(&member.pod.labels, -1);
            progress.updates.push(member.pod.update(&self.fleet.deletion()));
        }
        from_new > 0 || self.delete_surplus(too_many, progress)
    }

    fn delete_surplus(&mut self, count: usize, progress: &mut Progress) -> bool {
        let mut chosen: Vec<usize> = self.surplus.iter().map(|(_, position)| *position).take(count).collect();
        if chosen.len() == self.surplus.len() {
            chosen.sort_unstable();
        }
        let mut allowed = self.limit().saturating_sub(self.unavailable_old + self.unavailable_new);
        let before = progress.updates.len();
        for position in chosen {
            let Member { pod, how } = &self.old[position];
            if pod.is_available() && allowed == 0 {
                continue;
            }
            allowed -= usize::from(pod.is_available());
            let how = match how {
                _ if self.excess > 0 => self.fleet.deletion(),
                Some(how) if how.method == Method::Recreate => how.clone(),
                _ => Arc::new(How { fields: vec!["maxSurge".into()], ..self.fleet.recreate() }),
            };
            self.excess = self.excess.saturating_sub(1);
            self.take(position, &how, progress);
        }
        progress.updates.len() > before
    }

    fn update(&mut self, progress: &mut Progress) -> bool {
        let (limit, mut unavailable_new) = (self.limit(), self.unavailable_new);
        let mut unavailable = self.unavailable_old + unavailable_new;
        let fits = |&position: &usize| {
            let is_available = self.old[position].pod.is_available();
            let fits = unavailable_new < limit && !(is_available && unavailable >= limit);
            unavailable_new += 1;
            unavailable += usize::from(is_available);
            fits
        };
        let taken: Vec<usize> = self.queue.order().take(self.to_do()).take_while(fits).collect();
        for (&position, Member { pod, how }) in taken.iter().map(|position| (position, &self.old[*position])) {
            let Some(how) = how else { continue };
            self.take(position, how, progress);
            if how.method == Method::InPlace {
                let labels =
                    pod.labels.entries().iter().chain(pod::labels(self.fleet.new.value).entries()).cloned().collect();
                self.start(1, &labels, progress);
            }
        }
        !taken.is_empty()
    }
}
