//! Injects into the text of one document.

use super::generated::{self, GeneratedObjects};
use super::items::{self, ItemChange};
use super::piece::Edit;
use super::restore::{self, Restoration};
use super::stream::{self, Rewritten};
use super::{Consume, Destination, unprovable};
use crate::diagnostic::{self, Code, Diagnostic, Findings};
use crate::inject::{self, Engine, Injected, Report};
use crate::manifest::{Object, Parsed, Source};
use crate::options::Options;
use crate::policy::{self, Policies};
use crate::record::{Record, Undone};
use crate::value::Path;
use crate::yaml::{Document, Spellings, spelling_diff};

/// An engine whose partitions that count Pods are resolved against `sources`.
pub fn engine_for<'a>(sources: &[Source], policies: &'a Policies, options: &'a Options) -> Engine<'a> {
    let reports = |engine: &Engine| dry_run(sources, engine, &mut Findings::new());
    Engine::new(policies, options, &inject::resolve_count_partitions(policies, options, reports))
}

pub fn inject(
    sources: &[Source],
    policies: &Policies,
    options: &Options,
    to: Destination,
    findings: &mut Findings,
) -> Vec<Rewritten> {
    let engine = &engine_for(sources, policies, options);
    if engine.is_idle() {
        let rewritten = stream::rewrite(sources, to.form, findings, |_, _| Ok(Edit::Keep));
        if !diagnostic::has_errors(findings) {
            let message = "no SidecarSet or PodDecoration was given, so the input passes through unchanged";
            let hint = "give policies with -p; to remove earlier injections, use --prune or `podgraft uninject`";
            findings.push(Diagnostic::warning(Code::NoPolicy, message).hint(hint));
        }
        return rewritten;
    }
    let generated = GeneratedObjects::for_inject(sources, engine, to.replaces_sources, findings);
    let injector = Injector { engine, to, generated, spellings: spellings_in_policies(engine) };
    let rewritten = stream::rewrite_in_steps(
        sources,
        to.form,
        findings,
        |parsed, findings| injector.decide(parsed, findings),
        |parsed, decision, findings| injector.edit(parsed, decision, findings),
    );
    if !diagnostic::has_errors(findings) {
        findings.extend(inject::run_findings(engine));
    }
    rewritten
}

/// Renders every workload, and keeps only the reports.
pub fn dry_run(sources: &[Source], engine: &Engine, findings: &mut Findings) -> Vec<Report> {
    let reports = stream::each_document(sources, findings, |parsed, findings| {
        let mut reports = Vec::new();
        for object in parsed.objects.iter().filter(|object| !policy::is_consumed(object, engine.options)) {
            let Some(results) = inject::workload(engine, object, findings) else { continue };
            findings.extend(results.lost_edit_findings(object, false));
            findings.extend(inject::check_record_size(engine, object, &results.value()));
            reports.extend(results.reports.into_iter().map(|(_, report)| report));
        }
        Ok(reports)
    });
    GeneratedObjects::for_inject(sources, engine, false, findings);
    reports.into_iter().flatten().flatten().collect()
}

fn spellings_in_policies(engine: &Engine) -> Spellings {
    let sets = engine.policies.sets.iter().map(|set| &set.subject);
    let subjects = sets.chain(engine.policies.decorations.iter().map(|decoration| &decoration.subject));
    let mut texts: Vec<&str> = subjects.filter_map(|subject| subject.file.text.get(subject.span.clone())).collect();
    // The policies in a List share its text.
    texts.dedup_by_key(|text| text.as_ptr());
    Spellings::in_texts(&texts)
}

struct Injector<'a> {
    engine: &'a Engine<'a>,
    to: Destination,
    generated: GeneratedObjects,
    spellings: Spellings,
}

/// What a document is to hold. Each object is named by its position in the document.
enum Decision {
    Change {
        items: Vec<(usize, ItemChange)>,
        injected: Vec<(usize, Injected)>,
    },
    /// An earlier run generated the document, and this one does not.
    Retract,
}

impl Injector<'_> {
    fn decide(&self, parsed: &Parsed, findings: &mut Findings) -> Decision {
        let options = self.engine.options;
        let mut items = Vec::new();
        let mut injected = Vec::with_capacity(1);
        for (position, object) in parsed.objects.iter().enumerate() {
            if policy::is_consumed(object, options) {
                items.extend(self.drops(object).then_some((position, ItemChange::Drop)));
            } else if self.generated.drops(object) {
                if object.subject.path == parsed.root {
                    if self.to.replaces_sources && !options.allowed.contains(&Code::EditedInjection) {
                        findings.extend(generated::lost_comment(parsed, object));
                    }
                    return Decision::Retract;
                }
                items.push((position, ItemChange::Drop));
            } else if let Some(result) = inject::workload(self.engine, object, findings) {
                let refusals = result
                    .lost_edit_findings(object, self.to.replaces_sources)
                    .into_iter()
                    .chain(result.disagreement.clone());
                findings.extend(refusals.filter(|refusal| !options.allowed.contains(&refusal.code)));
                items.extend(
                    self.generated.beside(object).map(|beside| (position, ItemChange::Surround(beside.clone()))),
                );
                injected.push((position, result));
            }
        }
        Decision::Change { items, injected }
    }

    fn edit(&self, parsed: &Parsed, decision: Decision, findings: &mut Findings) -> Result<Edit, Diagnostic> {
        let Decision::Change { items, injected } = decision else { return Ok(Edit::Retract) };
        let object = |position: usize| &parsed.objects[position];
        let mut changes: Vec<(&Path, ItemChange)> =
            items.into_iter().map(|(position, change)| (&object(position).subject.path, change)).collect();
        let mut results: Vec<(&Object, Injected)> =
            injected.into_iter().map(|(position, result)| (object(position), result)).collect();

        let is_up_to_date = results.iter().all(|(object, results)| results.is_up_to_date(object))
            && (results.iter().all(|(_, result)| result.layer.is_none())
                || !self.spellings.lacks_quotes_in(parsed.document.text()));
        let mut edited = None;
        if !diagnostic::has_errors(findings) && !is_up_to_date {
            let document = self.splice(&parsed.document, &mut results, findings)?;
            for (object, _) in &results {
                findings.extend(inject::check_record_size(
                    self.engine,
                    object,
                    object.subject.path.read(document.value()),
                ));
            }
            edited = Some(document);
        }

        match changes.pop_if(|(path, _)| **path == parsed.root) {
            Some((_, ItemChange::Drop)) => return Ok(Edit::Drop),
            Some((_, ItemChange::Surround(beside))) => return Ok(Edit::Surround(edited, beside)),
            None => {}
        }
        if !changes.is_empty() {
            let document = edited.as_ref().unwrap_or(&parsed.document);
            edited =
                Some(document.edit(&items::changed(document.value(), &parsed.root, &changes)).map_err(unprovable)?);
        }
        Ok(edited.map_or(Edit::Keep, Edit::Replace))
    }

    fn drops(&self, consumed: &Object) -> bool {
        match self.to.consume {
            Consume::All => true,
            Consume::ExceptLocalConfig => !consumed.is_local_config(),
            Consume::Nothing => false,
        }
    }

    /// Undoes earlier injections in the text, makes the new ones, and proves that undoing those gives the same text.
    fn splice(
        &self,
        document: &Document,
        results: &mut [(&Object, Injected)],
        findings: &mut Findings,
    ) -> Result<Document<'static>, Diagnostic> {
        let mut earlier = Vec::new();
        for (object, Injected { uninjected, .. }) in results.iter() {
            if let Some(undone) = &uninjected.undone {
                earlier.push(Restoration {
                    path: &object.subject.path,
                    value: uninjected.value.clone(),
                    text: undone.text.clone(),
                });
            }
        }
        let restored = (!earlier.is_empty()).then(|| restore::restore(document, &earlier)).transpose()?;
        let clean = restored.as_ref().unwrap_or(document);
        if let (Some(restored), Some((first, _))) = (&restored, results.first())
            && self.to.replaces_sources
            && !self.engine.options.allowed.contains(&Code::EditedInjection)
        {
            findings.extend(restore::lost_comment(document, restored, &first.subject));
        }
        for (object, results) in results.iter_mut() {
            // Restored text may order its keys differently from the restored value.
            let value = object.subject.path.read(clean.value());
            if !value.is_identical(&results.uninjected.value) {
                let again = inject::workload(self.engine, &object.with_value(value.clone()), &mut Findings::new());
                *results = again.ok_or_else(|| unprovable("undoing changed the result"))?;
            }
        }

        let inject = |results: &[(&Object, Injected)]| {
            let mut wanted = clean.value().clone();
            for (object, results) in results {
                object.subject.path.write(&mut wanted, results.value());
            }
            clean.edit_with(&wanted, &self.spellings).map_err(unprovable)
        };
        let recorded: Vec<&Path> = results
            .iter()
            .filter(|(_, results)| results.layer.is_some())
            .map(|(object, _)| &object.subject.path)
            .collect();
        let injected = inject(results)?;
        let plain = restore::with_values(&injected, &self.read_back(&injected, &recorded)?);
        if recorded.is_empty() || injected.draft(&plain).is_some_and(|text| text == clean.text()) {
            return Ok(injected);
        }

        let plain = injected.edit(&plain).map_err(unprovable)?;
        let segments = restore::segments(&plain, &recorded).into_iter().zip(restore::segments(clean, &recorded));
        for (layer, (old, new)) in results.iter_mut().filter_map(|(_, results)| results.layer.as_mut()).zip(segments) {
            layer.text = spelling_diff::between(&plain.text()[old], &clean.text()[new]);
        }
        let injected = inject(results)?;
        let undone = restore::restore(&injected, &self.read_back(&injected, &recorded)?)?;
        if undone.text() == clean.text() {
            Ok(injected)
        } else {
            Err(unprovable("this injection could not be undone byte for byte"))
        }
    }

    /// What `uninject` will make of the records just written.
    fn read_back<'a>(&self, injected: &Document, recorded: &[&'a Path]) -> Result<Vec<Restoration<'a>>, Diagnostic> {
        let undo = |&path: &&'a Path| {
            let object = path.read(injected.value());
            let Undone { value, layer, .. } = Record::read(object)?.undo(object, &self.engine.options.owner)?;
            Ok(Restoration { path, value, text: layer.text })
        };
        recorded.iter().map(undo).collect()
    }
}
