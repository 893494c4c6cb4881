//! Reads manifests or a cluster's dump in one pass, and keeps only a summary of each running Pod.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use tiny_sort::stable;

use super::observed::Observed;
use crate::cluster::autoscaler::Autoscaler;
use crate::cluster::owners::{self, Owners};
use crate::cluster::pod::Pool;
use crate::diagnostic::{Diagnostic, Findings, SourceFile};
use crate::inject::generated::Mark;
use crate::kube::pod;
use crate::manifest::{Id, Kind, Object, Source, all_chunks, operators, opts_out};
use crate::options::Options;
use crate::parallel;
use crate::policy::{Policies, Role, is_consumed};
use crate::record::Record;
use crate::value::{Text, Value};
use crate::{cluster, inject};

/// How many items of a List are read before their Pods are counted together.
const BATCH: usize = 4096;

#[derive(Default)]
pub struct Inventory {
    /// Those that no other controls, in the order read.
    pub workloads: Vec<Object>,
    /// The generated objects that are no workloads.
    pub(super) generated: Vec<Object>,
    /// By the workload at the top of their chain of owners.
    pub(super) pods: BTreeMap<Id, Pods>,
    owners: Owners,
    /// By their own controller, until all owners are known.
    running: HashMap<Id, Pods>,
}

/// One workload's running Pods.
pub(super) struct Pods {
    pub file: Arc<SourceFile>,
    pub counts: HashMap<Arc<RunningPod>, usize>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct RunningPod {
    labels: Vec<(Text, Text)>,
    pub is_opted_out: bool,
    pub observed: Observed,
}

impl RunningPod {
    pub fn labels(&self) -> Value {
        self.labels.iter().map(|(key, value)| (key.clone(), Value::Str(value.clone()))).collect()
    }
}

/// Neighbouring Pods are mostly alike. They share one summary, so the threads that read them also free the others.
type Seen = Pool<Arc<RunningPod>, Arc<RunningPod>>;

enum Item {
    Object(Box<Object>),
    Controlled { id: Id, by: Id },
    Pod { owner: Id, file: Arc<SourceFile>, pod: Arc<RunningPod> },
}

impl Inventory {
    /// Adds the policies in `sources` to `policies`.
    pub fn read(sources: &[Source], policies: &mut Policies, options: &Options, findings: &mut Findings) -> Inventory {
        let sift = |seen: &mut Seen, objects: Result<Vec<Object>, Diagnostic>| {
            Ok(objects.map_err(Box::new)?.into_iter().filter_map(|object| Item::of(object, options, seen)).collect())
        };
        let mut inventory = Inventory::default();
        let mut take = |batch: Vec<Result<Vec<Item>, Box<Diagnostic>>>| {
            for items in batch {
                match items {
                    Ok(items) => inventory.add(items, policies, options, findings),
                    Err(unreadable) => findings.push(*unreadable),
                }
            }
        };
        for batch in all_chunks(sources).chunks(BATCH) {
            take(parallel::map_with(batch, |seen, (source, chunk)| sift(seen, source.objects(chunk))));
        }
        inventory.find_top_owners();
        inventory
    }

    pub fn is_empty(&self) -> bool {
        self.workloads.is_empty() && self.pods.is_empty()
    }

    fn add(&mut self, items: Vec<Item>, policies: &mut Policies, options: &Options, findings: &mut Findings) {
        for item in items {
            match item {
                Item::Object(object) if Kind::of(&object.id, &options.kinds).is_some() => {
                    self.owners.add(&object.id.resolved(&options.namespace), &object, &options.kinds);
                    self.workloads.push(*object);
                }
                Item::Object(object) if Mark::of(&object).is_some() => self.generated.push(*object),
                Item::Object(object) => policies.add(&object, Role::Input, options, findings),
                Item::Controlled { id, by } => self.owners.add_controlled(id, by),
                Item::Pod { owner, file, pod } => {
                    let pods = self.running.entry(owner).or_insert_with(|| Pods { file, counts: HashMap::default() });
                    *pods.counts.entry(pod).or_default() += 1;
                }
            }
        }
    }

    fn find_top_owners(&mut self) {
        let mut running = Vec::from_iter(std::mem::take(&mut self.running));
        stable::sort_by(&mut running, |a, b| a.0.cmp(&b.0));
        for (controller, Pods { file, counts }) in running {
            for (pod, count) in counts {
                let workload = self.owners.workload_of(&controller, &pod.labels());
                let pods = self
                    .pods
                    .entry(workload)
                    .or_insert_with(|| Pods { file: file.clone(), counts: HashMap::default() });
                *pods.counts.entry(pod).or_default() += count;
            }
        }
    }
}

impl Item {
    fn of(mut object: Object, options: &Options, seen: &mut Seen) -> Option<Item> {
        let id = object.id.resolved(&options.namespace);
        let controller = owners::controller_of(&object.value, &id.namespace);
        let Some(kind) = Kind::of(&id, &options.kinds) else {
            // Of a workload's surroundings, only an autoscaler changes what is injected.
            if Policies::has_use_for(&object) || Autoscaler::is(&id) || Mark::of(&object).is_some() {
                return Some(Item::Object(object.into()));
            }
            return controller
                .filter(|_| operators::workloads_name(&id).is_some())
                .map(|by| Item::Controlled { id, by });
        };
        if is_consumed(&object, options) || (kind == Kind::Pod && !cluster::pod::is_active(&object.value)) {
            return None;
        }
        // A bare Pod with a record is judged by that record, wherever it comes from.
        let has_own_record = controller.is_none() && Record::is_on(&object.value);
        if kind == Kind::Pod && !has_own_record && !inject::is_pod_manifest(&object) {
            let labels = pod::labels(&object.value).entries().iter();
            let pod = RunningPod {
                labels: labels.map(|(key, value)| (key.clone(), value.str().into())).collect(),
                is_opted_out: opts_out(&object.value),
                observed: Observed::of(&object.value),
            };
            let pod = seen.share(Arc::new(pod), Arc::clone);
            return Some(Item::Pod { owner: controller.unwrap_or(id), file: object.subject.file.clone(), pod });
        }
        if let Some(by) = controller {
            return Some(Item::Controlled { id, by });
        }
        if object.value["metadata"].has("managedFields") {
            object.value.at("metadata").remove("managedFields");
        }
        Some(Item::Object(object.into()))
    }
}
