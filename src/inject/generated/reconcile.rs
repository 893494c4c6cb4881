//! Holds the objects that a run generates against those that its input has already.

use std::collections::HashMap;

use super::edits::hand_edit;
use super::make::{self, Generated, Place};
use super::mark;
use super::mark::{Mark, Origin, is_earlier};
use crate::diagnostic::{Code, Diagnostic, Findings, Severity};
use crate::inject::{Engine, template};
use crate::manifest::{Id, Object};
use crate::options::Options;
use crate::parallel;
use crate::record::{self, Record};

/// What a run does about generated objects. Numbers are positions among the input's objects. An earlier run's object
/// that is still right is in neither list, and stays where and as it is.
#[derive(Default)]
pub struct Reconciliation {
    /// Each with the workload that it goes beside.
    pub printed: Vec<(usize, Generated)>,
    /// The earlier run's objects that are out of date, or no longer needed.
    pub dropped: Vec<usize>,
}

/// The input's objects by identity. Files for several clusters may hold one identity more than once.
struct Index<'a> {
    objects: &'a [Object],
    positions: HashMap<Id, Vec<usize>>,
    options: &'a Options,
}

/// `objects` is the whole input, in its order. `replaces_source` says that a lost edit would be gone for good.
pub fn reconcile(
    engine: &Engine,
    objects: &[Object],
    replaces_source: bool,
    findings: &mut Findings,
) -> Reconciliation {
    findings.extend(objects.iter().filter_map(Mark::fault));
    let index = Index::new(objects, engine.options);
    let mut is_stale: Vec<bool> = objects.iter().map(|object| is_earlier(engine, object)).collect();
    let mut printed = Vec::new();
    let mut fresh: HashMap<Id, Object> = HashMap::new();
    for (position, generated) in called_for(engine, objects, findings) {
        let id = index.id_of(&generated.object.id);
        let is_shared = generated.place != Place::AfterWorkload;
        let has_same_content = |other: &Object| {
            let [other, own] = [other, &generated.object].map(|object| &object.value);
            other["spec"]["replicas"] == own["spec"]["replicas"] && mark::content(other) == mark::content(own)
        };
        if let Some(other) = fresh.get(&id).filter(|_| is_shared) {
            if !has_same_content(other) {
                let message = format!("this and {} call for different objects as {id}", other.subject.label);
                let hint = "put `${{ workload.name }}` in the object's name, to give each workload its own";
                findings
                    .push(Diagnostic::error(generated.conflict, message).hint(hint).about(&generated.object.subject));
            }
            continue;
        }
        let namesakes = index.positions_of(&id);
        if let Some(&taken) = namesakes.iter().find(|&&other| !is_earlier(engine, &objects[other])) {
            let gives_way = generated.gives_way || (is_shared && has_same_content(&objects[taken]));
            findings.extend((!gives_way).then(|| name_taken(&objects[taken], &generated)));
            continue;
        }
        fresh.insert(id, generated.object.clone());
        match namesakes.iter().find(|&&other| is_stale[other] && is_same(&objects[other], &generated.object)) {
            Some(&current) => is_stale[current] = false,
            None => printed.push((position, generated)),
        }
    }
    let dropped: Vec<usize> = (0..objects.len()).filter(|&position| is_stale[position]).collect();
    for &position in &dropped {
        findings.extend(index.lost_edit(position, fresh.get(&index.id_of(&objects[position].id)), replaces_source));
    }
    Reconciliation { printed, dropped }
}

/// The positions of the objects that `uninject` removes: those that `owner` generated, or without one, that any did.
pub fn removals(
    objects: &[Object],
    owner: Option<&str>,
    options: &Options,
    replaces_source: bool,
    findings: &mut Findings,
) -> Vec<usize> {
    findings.extend(objects.iter().filter_map(Mark::fault));
    let index = Index::new(objects, options);
    let is_removed = |mark: Mark| owner.map_or(mark.owner.is_some(), |owner| mark.is_of(owner));
    let mut removed = Vec::new();
    for (position, object) in objects.iter().enumerate() {
        if Mark::of(object).is_some_and(is_removed) && !object.is_encrypted() {
            findings.extend(index.lost_edit(position, None, replaces_source));
            removed.push(position);
        }
    }
    removed
}

/// Whether an earlier run's object is what this run makes. An earlier release may have spelt its record otherwise.
pub fn is_same(earlier: &Object, fresh: &Object) -> bool {
    let [mut earlier, mut fresh] = [earlier, fresh].map(|object| record::without_host_annotations(&object.value));
    let [before, after] = [&earlier, &fresh].map(|object| Record::read(object).unwrap_or_default().layers);
    record::remove(&mut earlier);
    record::remove(&mut fresh);
    earlier == fresh
        && before.len() == after.len()
        && before
            .iter()
            .zip(&after)
            .all(|(before, after)| before.owner == after.owner && before.has_same_sources(after))
}

/// Each object that a workload calls for, with that workload's position. The workload's own findings are left to the pass
/// that injects it.
fn called_for(engine: &Engine, objects: &[Object], findings: &mut Findings) -> Vec<(usize, Generated)> {
    if !make::may_generate(engine) {
        return Vec::new();
    }
    let generate = |object: &Object| {
        let mut found = Findings::new();
        let injected = template::workload(engine, object, &mut Findings::new());
        (injected.map_or_else(Vec::new, |injected| make::generate(engine, object, &injected, &mut found)), found)
    };
    let mut all = Vec::new();
    for (position, (made, found)) in parallel::map(objects, generate).into_iter().enumerate() {
        all.extend(made.into_iter().map(|generated| (position, generated)));
        findings.extend(found);
    }
    all
}

fn name_taken(taken: &Object, generated: &Generated) -> Diagnostic {
    let message = format!("podgraft needs this name for an object that goes with {}", generated.object.subject.label);
    let hint = match Mark::of(taken).map(|mark| mark.owner) {
        Some(Some(owner)) => format!("the owner `{owner}` generated it, and only one owner at a time can"),
        Some(None) => "it was printed with --no-record, so inject the sources instead".into(),
        None => "rename it, or opt that workload out".into(),
    };
    Diagnostic::error(generated.conflict, message).hint(hint).about(&taken.subject)
}

impl<'a> Index<'a> {
    fn new(objects: &'a [Object], options: &'a Options) -> Index<'a> {
        let mut positions: HashMap<Id, Vec<usize>> = HashMap::new();
        for (position, object) in objects.iter().enumerate() {
            positions.entry(object.id.resolved(&options.namespace)).or_default().push(position);
        }
        Index { objects, positions, options }
    }

    fn id_of(&self, written: &Id) -> Id {
        written.resolved(&self.options.namespace)
    }

    fn positions_of(&self, id: &Id) -> &[usize] {
        self.positions.get(id).map_or(&[], Vec::as_slice)
    }

    /// The finding if the generated object at `position` holds an edit that `fresh` lacks.
    fn lost_edit(&self, position: usize, fresh: Option<&Object>, replaces_source: bool) -> Option<Diagnostic> {
        let earlier = &self.objects[position];
        let mark = Mark::of(earlier).filter(|_| !self.options.allowed.contains(&Code::EditedInjection))?;
        let (source, origin) = match &mark.origin {
            Origin::Workload(id) => {
                let nearest = self.positions_of(&self.id_of(id)).iter().min_by_key(|other| other.abs_diff(position));
                (id.to_string(), nearest.map(|&other| &self.objects[other]))
            }
            Origin::Policy(policy) => (policy.to_string(), None),
        };
        let path = hand_edit(earlier, &mark, origin, fresh)?;
        let message =
            format!("this was generated from {source} and now differs from it, and the difference would be lost");
        let hint = "make the change in the workload or the policy instead, or pass --allow edited-injection to drop it";
        let severity = if replaces_source { Severity::Error } else { Severity::Warning };
        Some(Diagnostic::new(severity, Code::EditedInjection, message).at(path).hint(hint).about(&earlier.subject))
    }
}
