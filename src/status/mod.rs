//! Who runs which revision of which policy.

mod generated;
mod inventory;
mod judge;
mod made_with;
mod observed;
mod types;
mod verdict;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tiny_sort::stable;

use crate::cluster::requests::Requests;
use crate::diagnostic::Findings;
use crate::inject::{self, Engine};
use crate::manifest::Id;
use crate::options::{Options, Purpose};
use crate::parallel;
use crate::policy::{Policies, PolicyId};
use clap::ValueEnum;
pub use inventory::Inventory;
use judge::Judge;
use made_with::MadeWith;
use types::RevisionStatus;
pub use types::{PolicyRef, PolicyStatus, State, Status, WorkloadStatus};

/// One deployment's workloads, and each of its policies with its latest revision.
#[derive(Default)]
pub struct Survey {
    workloads: Vec<WorkloadStatus>,
    latest: BTreeMap<PolicyRef, String>,
}

pub fn survey(inventory: &Inventory, policies: &Policies, options: &Options, findings: &mut Findings) -> Survey {
    // The output shows how it was made, so those flags need not be repeated.
    let inspecting = Options { verifies: false, records: true, ..options.with_purpose(Purpose::Inspect) };
    let options = Options { split: made_with::split_mode(&inventory.workloads, options), ..inspecting.clone() };
    let workloads = inventory.workloads.iter();
    let partitions = inject::resolve_count_partitions(policies, &options, |engine| inject::reports(engine, workloads));
    let made_with = MadeWith::all(&inventory.workloads, &inspecting);
    let runs = Vec::from_iter(made_with.iter().map(|(how, options)| (how, how.own_policies(policies), options)));
    let engines: HashMap<&MadeWith, Engine> =
        runs.iter().map(|(how, policies, options)| (*how, Engine::new(policies, options, &partitions))).collect();
    let engine = &Engine::new(policies, &options, &partitions);
    let judge = Judge::new(engine, &engines, &inventory.workloads);

    let judged = parallel::map(&inventory.workloads, |object| {
        let mut found = Findings::new();
        (judge.workload(object, inventory.pods.get(&judge.id_of(object)), &mut found), found)
    });
    let (mut verdicts, found): (Vec<_>, Vec<Findings>) = judged.into_iter().unzip();
    findings.extend(found.into_iter().flatten());
    generated::judge(inventory, &mut verdicts, &options);

    let known: HashSet<Id> = inventory.workloads.iter().map(|object| judge.id_of(object)).collect();
    let others = inventory.pods.iter().filter(|(owner, _)| !known.contains(owner));
    let mut workloads: Vec<WorkloadStatus> = verdicts.into_iter().flatten().map(|verdict| verdict.finish()).collect();
    workloads.extend(parallel::map(others, |(owner, pods)| judge.pods(owner, pods).finish()));

    let sets = engine.selection.sets.iter().map(|chooser| (PolicyId::of_set(&chooser.set), &chooser.latest.name));
    let decorations = policies.decorations.iter().map(|own| (PolicyId::of_decoration(own), &own.update_revision.name));
    let latest = sets.chain(decorations).map(|(id, revision)| ((&id).into(), revision.to_string())).collect();
    Survey { workloads, latest }
}

impl Survey {
    pub fn has_outdated(&self) -> bool {
        self.workloads.iter().any(|workload| workload.is(State::Outdated))
    }
}

impl Status {
    pub fn of(surveys: Vec<Survey>) -> Status {
        let mut policies: BTreeMap<PolicyRef, Totals> = BTreeMap::new();
        let mut workloads = Vec::new();
        for survey in surveys {
            for (policy, revision) in &survey.latest {
                policies.entry(policy.clone()).or_default().latest.get_or_insert(revision.clone());
            }
            for workload in &survey.workloads {
                let mut counted = BTreeSet::new();
                for injection in &workload.policies {
                    let totals = policies.entry(injection.policy.clone()).or_default();
                    totals.workloads += usize::from(counted.insert(&injection.policy));
                    // Each overlay may have its own latest.
                    if injection.revision.is_some()
                        && injection.revision.as_ref() == survey.latest.get(&injection.policy)
                    {
                        totals.on_latest = totals.on_latest.saturating_add(injection.pods);
                    }
                    let revision =
                        totals.revisions.entry((injection.revision.clone(), injection.images.clone())).or_default();
                    revision.workloads += 1;
                    revision.pods = revision.pods.saturating_add(injection.pods);
                    revision.requests = revision.requests + injection.requests;
                }
            }
            workloads.extend(survey.workloads);
        }
        stable::sort_by(&mut workloads, |a, b| {
            (a.state, &a.namespace, &a.name, &a.kind).cmp(&(b.state, &b.namespace, &b.name, &b.kind))
        });
        let count = |state: &State| (*state, workloads.iter().filter(|workload| workload.state == *state).count());
        Status {
            api_version: "podgraft.dev/v1",
            kind: "Status",
            summary: State::value_variants().iter().map(count).collect(),
            policies: policies.into_iter().map(|(policy, totals)| totals.finish(policy)).collect(),
            workloads,
        }
    }
}

#[derive(Default)]
struct Totals {
    latest: Option<String>,
    workloads: usize,
    on_latest: usize,
    /// By revision and images.
    revisions: BTreeMap<(Option<String>, Vec<String>), RevisionStatus>,
}

impl Totals {
    fn finish(self, policy: PolicyRef) -> PolicyStatus {
        let mut status = PolicyStatus {
            policy,
            latest_revision: self.latest,
            workloads: self.workloads,
            pods: 0,
            pods_on_latest: self.on_latest,
            requests: Requests::default(),
            revisions: Vec::new(),
        };
        for ((revision, images), counts) in self.revisions {
            status.pods = status.pods.saturating_add(counts.pods);
            status.requests = status.requests + counts.requests;
            status.revisions.push(RevisionStatus { revision, images, ..counts });
        }
        stable::sort_by_key(&mut status.revisions, |counted| counted.revision != status.latest_revision);
        status
    }
}
