//! One side of a plan as `inject` would print it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::snapshot::Snapshot;
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::inject::generated::{self, Reconciliation};
use crate::inject::{self, Engine};
use crate::manifest::{Id, Kind, Object};
use crate::options::Options;
use crate::parallel;

#[derive(Default)]
pub struct Rendered {
    pub workloads: BTreeMap<Id, Object>,
    /// The generated objects that are no workloads.
    pub generated: BTreeMap<Id, Object>,
    /// The hand edits that rendering took out, each with its object.
    pub lost_edits: Vec<(Id, Diagnostic)>,
}

impl Rendered {
    pub fn as_written(side: &Snapshot) -> Rendered {
        Rendered { workloads: side.workloads.clone(), generated: side.generated.clone(), lost_edits: Vec::new() }
    }

    /// Injects the objects that `is_source` picks, and leaves the others as they are.
    pub fn of(
        side: &Snapshot,
        options: &Options,
        is_source: impl Fn(&Object) -> bool + Sync,
        findings: &mut Findings,
    ) -> Rendered {
        let sources = || side.workloads.iter().filter(|(_, object)| is_source(object));
        let reports = |engine: &Engine| inject::reports(engine, sources().map(|(_, object)| object));
        let partitions = inject::resolve_count_partitions(&side.policies, options, reports);
        let engine = &Engine::new(&side.policies, options, &partitions);
        let mut rendered = Rendered::as_written(side);
        if engine.is_idle() {
            return rendered;
        }
        let render = |(id, object): (&Id, &Object)| {
            let mut found = Findings::new();
            let injected = inject::workload(engine, object, &mut found);
            found.extend(injected.iter().flat_map(|injected| injected.lost_edit_findings(object, false)));
            (id.clone(), injected.map(|injected| object.with_value(injected.value())), found)
        };
        for (id, injected, found) in parallel::map(sources(), render) {
            rendered.take_findings(&id, found, options, findings);
            rendered.workloads.extend(injected.map(|injected| (id, injected)));
        }
        let objects = side.workloads.values().chain(side.generated.values()).filter(|object| is_source(object));
        if generated::may_generate(engine) || objects.clone().any(|object| generated::is_earlier(engine, object)) {
            rendered.generate(engine, &Vec::from_iter(objects.cloned()), findings);
        }
        findings.extend(inject::run_findings(engine));
        rendered
    }

    fn generate(&mut self, engine: &Engine, objects: &[Object], findings: &mut Findings) {
        let options = engine.options;
        let mut found = Findings::new();
        let Reconciliation { printed, dropped } = generated::reconcile(engine, objects, false, &mut found);
        for earlier in dropped.into_iter().map(|position| &objects[position]) {
            let id = earlier.id.resolved(&options.namespace);
            let is_about =
                |finding: &mut Diagnostic| finding.subject.as_ref().is_some_and(|it| Arc::ptr_eq(it, &earlier.subject));
            self.take_findings(&id, found.extract_if(.., is_about).collect(), options, findings);
            self.workloads.remove(&id);
            self.generated.remove(&id);
        }
        findings.extend(found);
        for (_, made) in printed {
            let id = made.object.id.resolved(&options.namespace);
            let is_workload = Kind::of(&id, &options.kinds).is_some();
            (if is_workload { &mut self.workloads } else { &mut self.generated }).insert(id, made.object);
        }
    }

    /// Keeps the lost edits among one object's findings, unless the user has allowed them, and passes the others on.
    fn take_findings(&mut self, id: &Id, found: Findings, options: &Options, findings: &mut Findings) {
        for finding in found {
            if finding.code != Code::EditedInjection {
                findings.push(finding);
            } else if !options.allowed.contains(&finding.code) {
                self.lost_edits.push((id.clone(), finding));
            }
        }
    }
}
