//! Injects into a manifest's templates: undoes this owner's earlier injection, renders, and records.

use super::engine::{Stage, Target};
use super::record::{Layer, Record};
use super::{Engine, PolicyId, Report, verify};
use crate::diagnostic::{self, Code, Diagnostic, Findings};
use crate::kube::pod;
use crate::kube::validate::{ANNOTATION_BYTES, annotation_bytes};
use crate::manifest::{Kind, Object};
use crate::value::{Path, Value};

/// An object without this owner's injection.
pub struct Uninjected {
    pub value: Value,
    /// What was undone.
    pub undone: Option<Layer>,
    /// Other owners' layers, which stay.
    below: Record,
}

pub struct Baked {
    pub uninjected: Uninjected,
    /// Without the new layer of the record.
    rendered: Value,
    /// Nothing if injection changed nothing.
    pub layer: Option<Layer>,
    /// One for each template.
    pub reports: Vec<(Path, Report)>,
}

impl Baked {
    /// The injected object, with its record.
    pub fn value(&self) -> Value {
        self.layer
            .as_ref()
            .map_or_else(|| self.rendered.clone(), |layer| self.uninjected.below.stamped(&self.rendered, layer))
    }
}

impl Engine<'_> {
    /// Gives nothing for an object that is no workload, or if there are errors.
    pub fn bake(&self, object: &Object, findings: &mut Findings) -> Option<Baked> {
        let uninjected = self.uninject_workload(object, findings)?;
        diagnostic::about(&object.subject, findings, |findings| {
            let baked = self.render(&object.with_value(uninjected.value.clone()), uninjected, findings);
            if baked.layer.is_some() {
                findings.extend(verify::metadata_shape(&baked.uninjected.value));
            }
            (!diagnostic::has_errors(findings)).then_some(baked)
        })
    }

    fn render(&self, base: &Object, uninjected: Uninjected, findings: &mut Findings) -> Baked {
        let (mut rendered, mut reports, mut policies) = (base.value.clone(), Vec::new(), Vec::new());
        for template in base.templates(&self.options.kinds) {
            let (namespace, is_layered) =
                (base.id.namespace_or(&self.options.namespace), !uninjected.below.layers.is_empty());
            let target = Target { template: &template, id: &base.id, namespace, stage: Stage::Bake, is_layered };
            let (mut pod, mut found) = (template.value.clone(), Findings::new());
            let report = self.admit(&mut pod, &target, &mut found);
            findings.extend(found.into_iter().map(|finding| finding.within(&base.subject, &template.path)));
            policies.extend(report.applied.iter().map(|applied| applied.policy.without_namespace()));
            template.path.write(&mut rendered, pod);
            reports.push((template.path, report));
        }
        policies.sort();
        policies.dedup();
        for layer in &uninjected.below.layers {
            for policy in policies.iter().filter(|policy| layer.policies.contains(policy)) {
                let message = format!("{policy} was already injected here by the owner `{}`", layer.owner);
                findings.push(
                    Diagnostic::warning(Code::DoubleInjection, message)
                        .hint(format!("to redo that, pass --owner {}", layer.owner)),
                );
            }
        }
        let layer =
            (rendered != base.value).then(|| Layer::between(&base.value, &rendered, &self.options.owner, policies));
        Baked { uninjected, rendered, layer, reports }
    }

    /// A workload without this owner's injection. Gives nothing for any other object, or on an error.
    pub fn source_of(&self, object: &Object, findings: &mut Findings) -> Option<Object> {
        self.uninject_workload(object, findings).map(|uninjected| object.with_value(uninjected.value))
    }

    fn uninject_workload(&self, object: &Object, findings: &mut Findings) -> Option<Uninjected> {
        if Kind::of(&object.id, &self.options.kinds).is_none() {
            findings.extend(self.unknown_kind(object));
            return None;
        }
        self.uninject(object).map_err(|refusal| findings.push(refusal.about(&object.subject))).ok()
    }

    /// Undoes this owner's injection, unless that would strip a policy by accident.
    fn uninject(&self, object: &Object) -> Result<Uninjected, Diagnostic> {
        let mut below = Record::read(&object.value)?;
        let refuse =
            |code, message: String, hint: &str| Err(Diagnostic::error(code, message).at(Record::path()).hint(hint));
        if self.is_idle() || !below.has_owner(&self.options.owner) {
            return Ok(Uninjected { value: object.value.clone(), undone: None, below });
        }
        let (value, layer) = below.undo(&object.value, &self.options.owner)?;
        for policy in layer.policies.iter().filter(|_| !self.options.prunes) {
            let problem = match policy.seen_from(object.id.namespace_or(&self.options.namespace)) {
                PolicyId::SidecarSet { name } => match self.policies.set(&name) {
                    Some(set) => set.is_paused.then(|| "is now paused".to_owned()),
                    None => Some("was not given to this run".to_owned()),
                },
                PolicyId::PodDecoration { namespace, name } => match self.policies.decoration(&namespace, &name) {
                    Some(_) => None,
                    None => Some(format!("was not given to this run for the namespace {namespace}")),
                },
            };
            if let Some(problem) = problem {
                let message = format!("{policy} was injected earlier and {problem}, so this run would remove it");
                return refuse(
                    Code::WouldStrip,
                    message,
                    "give the policy with -p; pass --prune to remove it, or --owner NAME to add to it",
                );
            }
        }
        Ok(Uninjected { value, undone: Some(layer), below })
    }

    /// An error if the record makes an object's annotations too large for the API server.
    pub fn check_record_size(&self, object: &Object, result: &Value) -> Option<Diagnostic> {
        let is_too_large = |value: &Value| annotation_bytes(pod::annotations(value)) > ANNOTATION_BYTES;
        (self.options.verifies && is_too_large(result) && !is_too_large(&object.value)).then(|| {
            let message =
                format!("with the injection record, the annotations hold more than {} KiB", ANNOTATION_BYTES >> 10);
            Diagnostic::error(Code::InvalidResult, message).at("metadata.annotations").about(&object.subject)
        })
    }
}
