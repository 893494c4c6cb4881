//! Injects into a manifest's templates: undoes this owner's earlier injection, renders, and records.

use std::collections::BTreeMap;

use tiny_sort::stable;

use super::placement::{self, View};
use super::steps::overrides::OVERRIDE_ANNOTATION;
use super::{Applied, Engine, Report, generated, mutate, unsupported_kind};
use crate::check::{api_server, field_types};
use crate::diagnostic::{self, Code, Diagnostic, Findings};
use crate::manifest::{Kind, Object, Placement, Reach};
use crate::options::Options;
use crate::ordering::Ordering;
use crate::policy::target::{Stage, Target};
use crate::policy::{PolicyId, PolicyName};
use crate::record::{self, Edit, Layer, Record, Undone, edits, volumes};
use crate::value::{Path, Value};

/// An object without this owner's injection.
pub struct Uninjected {
    pub value: Value,
    /// What was undone.
    pub undone: Option<Layer>,
    /// Where that was no longer as the injection had left it.
    edits: Vec<Edit>,
    /// Other owners' layers, which stay.
    below: Record,
}

pub struct Injected {
    pub uninjected: Uninjected,
    /// Without the new layer of the record.
    rendered: Value,
    /// `None` if injection changed nothing, or is not to be recorded.
    pub layer: Option<Layer>,
    /// One for each template.
    pub reports: Vec<(Path, Report)>,
    /// The user's edits to the earlier injection that the result lacks.
    pub lost_edits: Vec<Edit>,
    /// Set if its overlays call for different results. It is then rendered as it is written.
    pub disagreement: Option<Diagnostic>,
}

/// One rendering of all of an object's templates.
struct Rendering {
    value: Value,
    reports: Vec<(Path, Report)>,
    findings: Findings,
    disagreement: Option<Diagnostic>,
}

impl Injected {
    /// The injected object, with its record.
    pub fn value(&self) -> Value {
        self.layer.as_ref().map_or_else(|| self.rendered.clone(), |layer| self.stamped(layer))
    }

    /// A finding for each lost edit. `replaces_source` says that the edit would be gone for good.
    pub fn lost_edit_findings(&self, object: &Object, replaces_source: bool) -> Findings {
        let Some(undone) = &self.uninjected.undone else { return Findings::new() };
        let mut findings = Findings::new();
        for edit in &self.lost_edits {
            let mut finding = edits::finding(edit, undone, replaces_source).about(&object.subject);
            if let Some((patch, hint)) = edits::as_override(edit, &self.rendered).zip(finding.hint.as_ref()) {
                let quoted = patch.to_string().replace('\'', "''");
                let annotation = format!("{OVERRIDE_ANNOTATION}: '{quoted}'");
                finding.hint = Some(format!("to keep it, annotate the workload with `{annotation}`; or {hint}"));
            }
            findings.push(finding);
        }
        findings
    }

    fn stamped(&self, layer: &Layer) -> Value {
        self.uninjected.below.stamped(&self.rendered, layer)
    }

    /// Whether the object already is what injection would make it. Then its text stays however it has been formatted,
    /// and so does its record, which is still true even if an earlier release wrote it.
    pub fn is_up_to_date(&self, object: &Object) -> bool {
        let (Some(earlier), Some(layer)) = (&self.uninjected.undone, &self.layer) else {
            return self.uninjected.undone.is_none() && self.rendered == self.uninjected.value;
        };
        let wanted = self.stamped(earlier);
        if !layer.has_same_sources(earlier) {
            return false;
        }
        let written = record::respelt(&object.value);
        if object.is_from_cluster() {
            return record::are_stored_alike(&wanted, &written, "");
        }
        // A policy's key order shows in the output, unless something like kustomize has since sorted every key.
        wanted.is_identical(&written) || (wanted == written && written.is_identical(&written.sorted()))
    }
}

/// Gives `None` for an object that is no workload or is left alone, or if there are errors.
pub fn workload(engine: &Engine, object: &Object, findings: &mut Findings) -> Option<Injected> {
    let uninjected = uninject_workload(engine, object, findings)?;
    inject_source(engine, object, uninjected, findings)
}

/// What injection would report for each template of these objects.
pub fn reports<'o>(engine: &Engine, objects: impl Iterator<Item = &'o Object>) -> Vec<Report> {
    let injected = objects.filter_map(|object| workload(engine, object, &mut Findings::new()));
    injected.flat_map(|injected| injected.reports).map(|(_, report)| report).collect()
}

/// Injects a workload that this run has made, and that so holds no earlier injection of this owner's.
pub fn inject_new(engine: &Engine, source: &Object, findings: &mut Findings) -> Option<Injected> {
    let below = Record::read(&source.value).unwrap_or_default();
    let uninjected = Uninjected { value: source.value.clone(), undone: None, edits: Vec::new(), below };
    inject_source(engine, source, uninjected, findings)
}

fn inject_source(
    engine: &Engine,
    object: &Object,
    uninjected: Uninjected,
    findings: &mut Findings,
) -> Option<Injected> {
    diagnostic::about(&object.subject, findings, |findings| {
        let injected = render(engine, object, uninjected, findings);
        if injected.layer.is_some() {
            findings.extend(field_types::of_metadata(&injected.uninjected.value));
        }
        if injected.uninjected.undone.is_some() && engine.options.verifies && !diagnostic::has_errors(findings) {
            // Undoing can bring a fault too, which verifying against the undone form takes for the user's own.
            for template in object.templates(&engine.options.kinds) {
                let faults =
                    api_server::faults_added(template.value, template.path.read(&injected.rendered), &template);
                findings.extend(faults.into_iter().map(|fault| fault.within(&object.subject, &template.path)));
            }
        }
        (!diagnostic::has_errors(findings)).then_some(injected)
    })
}

fn render(engine: &Engine, given: &Object, mut uninjected: Uninjected, findings: &mut Findings) -> Injected {
    let mut rendering = render_for_overlays(engine, given, &uninjected);
    if let Some(undone) = &uninjected.undone
        && undone.keep_mounted_volumes(&given.value, &rendering.value, &mut uninjected.value)
    {
        rendering = render_for_overlays(engine, given, &uninjected);
    }
    let Rendering { value: rendered, reports, findings: found, disagreement } = rendering;
    findings.extend(found);

    let mut applied: BTreeMap<PolicyName, Vec<&Applied>> = BTreeMap::new();
    for application in reports.iter().flat_map(|(_, report)| &report.applied) {
        applied.entry(application.policy.without_namespace()).or_default().push(application);
    }
    let policies: Vec<PolicyName> = applied.keys().cloned().collect();
    for layer in &uninjected.below.layers {
        for policy in policies.iter().filter(|policy| layer.policies.contains(policy)) {
            let message = format!("{policy} was already injected here by the owner `{}`", layer.owner);
            findings.push(
                Diagnostic::warning(Code::DoubleInjection, message)
                    .hint(format!("to redo that, pass --owner {}", layer.owner)),
            );
        }
    }
    // Without a record, the new layer serves only to judge edits to the old one.
    let needs_layer = engine.options.records || !uninjected.edits.is_empty();
    let layer = (needs_layer && rendered != uninjected.value).then(|| {
        let joins = Vec::from_iter(reports.iter().flat_map(|(_, report)| &report.joins));
        let mut layer = Layer::between(&uninjected.value, &rendered, &joins, &engine.options.owner, policies);
        layer.needed = volumes::needed(&uninjected.value, &rendered, uninjected.undone.as_ref());
        if engine.options.standalone {
            credit(&mut layer, &applied);
        }
        layer
    });

    let mut lost_edits = std::mem::take(&mut uninjected.edits);
    lost_edits.retain(|edit| edit.is_lost_under(layer.as_ref()));
    if let (Some(earlier), Some(layer)) = (&uninjected.undone, &layer) {
        for template in given.templates(&engine.options.kinds) {
            let again = edits::Reinjection {
                source: template.path.read(&uninjected.value),
                result: template.path.read(&rendered),
                earlier,
                has_same_sources: layer.has_same_sources(earlier),
                sorts_init_containers: engine.options.ordering == Ordering::Native,
            };
            lost_edits.extend(again.edits_beyond_digests(&template));
        }
    }
    let layer = layer.filter(|_| engine.options.records);
    if uninjected.undone.as_ref().is_some_and(|undone| !undone.has_digests()) {
        for template in given.templates(&engine.options.kinds) {
            lost_edits.extend(edits::by_comparison(&template, &uninjected.value, &rendered, engine.policies));
        }
    }
    Injected { uninjected, rendered, layer, reports, lost_edits, disagreement }
}

/// Renders it with the namespace and labels that its overlays give it, provided that those all lead to one result.
fn render_for_overlays(engine: &Engine, given: &Object, uninjected: &Uninjected) -> Rendering {
    let as_written = || render_templates(engine, given, uninjected.value.clone(), &given.id.namespace, uninjected);
    let Reach::Overlays(placements) = &given.reach else { return as_written() };
    let templates = given.templates(&engine.options.kinds);
    let mut views: Vec<View> = Vec::new();
    let mut agreed: Option<(&Placement, Rendering)> = None;
    for placement in placements.iter() {
        let view = View::of(placement, given, &templates);
        if views.contains(&view) {
            continue;
        }
        let mut rendering = render_templates(engine, given, view.apply(&uninjected.value), &view.namespace, uninjected);
        rendering.value = view.revert(&uninjected.value, rendering.value);
        views.push(view);
        match &mut agreed {
            None => agreed = Some((placement, rendering)),
            Some((_, first)) if first.value == rendering.value => first.findings.extend(rendering.findings),
            Some((first, _)) => {
                let disagreement = placement::disagreement(first, placement).about(&given.subject);
                return Rendering { disagreement: Some(disagreement), ..as_written() };
            }
        }
    }
    agreed.map_or_else(as_written, |(_, rendering)| rendering)
}

fn render_templates(
    engine: &Engine,
    given: &Object,
    source: Value,
    namespace: &str,
    uninjected: &Uninjected,
) -> Rendering {
    let base = given.with_value(source.clone());
    let namespace = if namespace.is_empty() { &engine.options.namespace } else { namespace };
    let is_layered = !uninjected.below.layers.is_empty();
    let mut rendering = Rendering { value: source, reports: Vec::new(), findings: Findings::new(), disagreement: None };
    for template in base.templates(&engine.options.kinds) {
        let target = Target { template: &template, id: &base.id, namespace, stage: Stage::Manifest, is_layered };
        let mut pod = template.value.clone();
        let mut found = Findings::new();
        let report = mutate::mutate(engine, &mut pod, &target, &mut found);
        rendering.findings.extend(found.into_iter().map(|finding| finding.within(&base.subject, &template.path)));
        template.path.write(&mut rendering.value, pod);
        if let Some(split) = &report.split {
            split.resize(&mut rendering.value);
        }
        rendering.reports.push((template.path, report));
    }
    rendering
}

/// A workload without this owner's injection. Gives `None` for any other object, or on an error.
pub fn source_of(engine: &Engine, object: &Object, findings: &mut Findings) -> Option<Object> {
    uninject_workload(engine, object, findings).map(|uninjected| object.with_value(uninjected.value))
}

fn uninject_workload(engine: &Engine, object: &Object, findings: &mut Findings) -> Option<Uninjected> {
    if let Some(warning) = encrypted(object, engine.options) {
        findings.push(warning);
        return None;
    }
    if !unsupported_kind::is_workload(engine, object, findings) || generated::is_earlier(engine, object) {
        return None;
    }
    if let Some(note) = placement::stray_patch(object, &engine.options.kinds).filter(|_| !Record::is_on(&object.value))
    {
        findings.push(note.about(&object.subject));
        return None;
    }
    uninject(engine, object).map_err(|refusal| findings.push(refusal.about(&object.subject))).ok()
}

/// Undoes this owner's injection, unless that would strip a policy by accident.
fn uninject(engine: &Engine, object: &Object) -> Result<Uninjected, Diagnostic> {
    let mut below = Record::read(&object.value)?;
    let refuse =
        |code, message: String, hint: &str| Err(Diagnostic::error(code, message).at(Record::path()).hint(hint));
    if engine.is_idle() || !below.has_owner(&engine.options.owner) {
        return Ok(Uninjected { value: object.value.clone(), undone: None, edits: Vec::new(), below });
    }
    let Undone { value, layer, edits } = below.undo(&object.value, &engine.options.owner)?;
    let namespace = match &object.reach {
        Reach::Overlays(placements) => {
            placements.first().map_or("", |first| first.value["metadata"]["namespace"].str())
        }
        Reach::AsWritten | Reach::Unlisted { .. } | Reach::SubsetOf(_) => &object.id.namespace,
    };
    for policy in layer.policies.iter().filter(|_| !engine.options.prunes) {
        let problem = match policy.seen_from(if namespace.is_empty() { &engine.options.namespace } else { namespace }) {
            PolicyId::SidecarSet { name } => match engine.policies.set(&name) {
                Some(set) => set.is_paused.then(|| "is now paused".to_owned()),
                None => Some("was not given to this run".to_owned()),
            },
            PolicyId::PodDecoration { namespace, name } => match engine.policies.decoration(&namespace, &name) {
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
    Ok(Uninjected { value, undone: Some(layer), edits, below })
}

/// An error if the record makes an object's annotations too large for the API server.
pub fn check_record_size(engine: &Engine, object: &Object, result: &Value) -> Option<Diagnostic> {
    api_server::annotation_size(object, result).filter(|_| engine.options.verifies)
}

fn credit(layer: &mut Layer, applied: &BTreeMap<PolicyName, Vec<&Applied>>) {
    let mut revisions = Vec::new();
    let mut contents = Vec::new();
    for applications in applied.values() {
        let mut names = Vec::from_iter(applications.iter().map(|application| application.revision.clone()));
        stable::sort(&mut names);
        names.dedup();
        revisions.push(names);
        contents.push(applications.first().map_or(&Value::Null, |first| &first.content));
    }
    layer.credit(revisions, &contents);
}

/// The warning for a workload that sops has encrypted. Its kind may be encrypted too.
pub fn encrypted(object: &Object, options: &Options) -> Option<Diagnostic> {
    let may_be_workload = || Kind::of(&object.id, &options.kinds).is_some() || object.id.kind.starts_with("ENC[");
    (object.is_encrypted() && may_be_workload()).then(|| {
        let finding = Diagnostic::warning(
            Code::Encrypted,
            "sops could not decrypt this object after any edit, so it is left alone",
        );
        finding.at("sops").hint("pipe it in decrypted: `sops -d FILE | podgraft inject -`").about(&object.subject)
    })
}
