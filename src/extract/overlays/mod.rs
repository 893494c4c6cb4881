//! Takes the sidecar out of the overlays' patches and replacements, and says in annotations what those said.

mod files;
mod patches;
mod replacements;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tiny_sort::stable;

use super::Survey;
use super::annotations::{self, Annotations};
use super::passages::{Passage, Passages};
use super::policy::Draft;
use super::selector::{LABEL_PREFIX, Selection};
use super::survey::Workload;
use crate::diagnostic::Diagnostic;
use crate::inject::OVERRIDE_ANNOTATION;
use crate::kube::pod;
use crate::manifest::OPT_OUT;
use crate::value::{Value, object};
use files::Edits;
use patches::Patches;

pub struct Overlays<'a> {
    survey: &'a Survey<'a>,
    passages: &'a Passages<'a>,
    patches: Patches<'a>,
}

/// What a layer is to do to the annotations and to the selector's new label. `None` removes one.
type Changes = BTreeMap<String, Option<String>>;

impl<'a> Overlays<'a> {
    pub fn new(survey: &'a Survey<'a>, passages: &'a Passages<'a>) -> Result<Overlays<'a>, Diagnostic> {
        Ok(Overlays { survey, passages, patches: Patches::of(survey, passages)? })
    }

    /// Gives each deployment of a workload the annotations that it needs, where those in its file will not do. They go
    /// where the last patch of the sidecar was, unless that would disturb another environment.
    pub fn annotate(
        &mut self,
        number: usize,
        in_file: &Annotations,
        draft: &Draft,
        selection: &Selection,
    ) -> Result<(), Diagnostic> {
        let (workload, policy) = (&self.survey.workloads[number], self.survey.request.container);
        let mut passages = Vec::from_iter(self.passages.of(number).iter().enumerate());
        stable::sort_by_key(&mut passages, |(_, it)| {
            (it.steps.iter().filter(|step| step.is_touching).count(), it.steps.len())
        });
        let mut written: BTreeMap<usize, Changes> = BTreeMap::new();
        let mut settled = BTreeSet::new();
        for (position, passage) in passages {
            let (present, overrides) = at_end(passage, in_file, &written, workload);
            let mut wanted = present.clone();
            if passage.container.is_some() {
                let share = draft.share_of(number, Some(position));
                wanted = annotations::wanted(policy, &share, overrides)?;
            } else if let Some(label) = &selection.new_label {
                // An override of a container that is not there would be a warning.
                wanted.remove(OVERRIDE_ANNOTATION);
                wanted.extend(overrides.map(|text| (OVERRIDE_ANNOTATION.into(), text.into())));
                wanted.insert(label.clone(), "false".into());
            } else {
                wanted.insert(OPT_OUT.into(), "false".into());
            }
            let keys = present.keys().chain(wanted.keys()).filter(|key| present.get(*key) != wanted.get(*key));
            let changes: Changes = keys.map(|key| (key.clone(), wanted.get(key).cloned())).collect();
            let last_touch = passage.steps.iter().rfind(|step| step.is_touching);
            let step = last_touch.filter(|step| !settled.contains(&step.layer)).or(passage.steps.last());
            if let Some(step) = step.filter(|_| !changes.is_empty()) {
                self.patches.add(step.layer, step.merge_patch, number, &as_patch(workload, &changes));
                written.entry(step.layer).or_default().extend(changes);
            }
            settled.extend(passage.steps.iter().map(|step| step.layer));
        }
        Ok(())
    }

    /// The new content of each file that changes, or `None` if it goes.
    pub fn into_files(self, draft: &Draft) -> Result<BTreeMap<PathBuf, Option<Vec<u8>>>, Diagnostic> {
        let mut edits = Edits::new(self.survey.request.disk);
        replacements::redirect(self.survey, self.passages, draft, &mut edits)?;
        self.patches.write(&mut edits)?;
        edits.finish()
    }
}

/// The annotations that a deployment has with the changes so far, and the overrides that it had before any.
fn at_end<'a>(
    passage: &'a Passage,
    in_file: &Annotations,
    written: &BTreeMap<usize, Changes>,
    workload: &'a Workload,
) -> (Annotations, Option<&'a str>) {
    let (mut present, mut overrides) = (in_file.clone(), annotations::overrides_of(&workload.object.value));
    for step in &passage.steps {
        if step.drops_annotations {
            (present, overrides) = (Annotations::new(), None);
        }
        if let Some(text) = &step.overrides {
            overrides = Some(text);
            present.insert(OVERRIDE_ANNOTATION.into(), text.clone());
        }
        for (key, change) in written.get(&step.layer).into_iter().flatten() {
            match change {
                Some(text) => present.insert(key.clone(), text.clone()),
                None => present.remove(key),
            };
        }
    }
    (present, overrides)
}

/// A strategic merge patch.
fn as_patch(workload: &Workload, changes: &Changes) -> Value {
    let (object, id) = (&workload.object, &workload.object.id);
    let mut patch = object! {
        "apiVersion" => object.api_version.as_str(),
        "kind" => id.kind.as_str(),
        "metadata" => object! { "name" => id.name.as_str() },
    };
    if !id.namespace.is_empty() {
        patch.at("metadata").set("namespace", id.namespace.as_str());
    }
    for (key, change) in changes {
        let change = change.as_deref().map(Value::from).unwrap_or_default();
        if key.starts_with(LABEL_PREFIX) {
            for copy in &workload.copies {
                copy.template.clone().key("metadata").key("labels").key(key).write(&mut patch, change.clone());
            }
        } else {
            pod::annotate(&mut patch, key, change);
        }
    }
    patch
}
