//! Injects into the text of one document.

use super::restore::{self, Undone};
use super::stream::{self, Edit, Form, Rewritten};
use super::unprovable;
use crate::diagnostic::{self, Code, Diagnostic, Findings};
use crate::manifest::{Object, Parsed, Source};
use crate::render::record::{Layer, Record};
use crate::render::{self, Baked, Engine, Report};
use crate::value::{Path, Step, Value};
use crate::yaml::{Document, spelling_diff};

/// Which objects that are only there for podgraft are left out of the result.
#[derive(Clone, Copy, PartialEq)]
pub enum Consume {
    All,
    /// kustomize drops local config itself, after later transformers have seen it.
    ExceptLocalConfig,
    /// Files that are rewritten in place never lose a document.
    Nothing,
}

pub fn inject(
    sources: &[Source],
    engine: &mut Engine,
    consume: Consume,
    form: Form,
    findings: &mut Findings,
) -> Vec<Rewritten> {
    let (rewritten, closing) = if engine.is_idle() {
        let message = "no SidecarSet or PodDecoration was given, so the input passes through unchanged";
        let hint = "give policies with -p; to remove earlier injections, use --prune or `podgraft uninject`";
        (
            stream::rewrite(sources, form, findings, |_, _| Ok(Edit::Keep)),
            vec![Diagnostic::warning(Code::NoPolicy, message).hint(hint)],
        )
    } else {
        engine.settle_quotas(|engine| dry_run(sources, engine, &mut Findings::new()));
        (
            stream::rewrite(sources, form, findings, |parsed, findings| document(parsed, engine, consume, findings)),
            engine.closing_findings(),
        )
    };
    if !diagnostic::has_errors(findings) {
        findings.extend(closing);
    }
    rewritten
}

/// Renders every workload, and keeps only the reports.
pub fn dry_run(sources: &[Source], engine: &Engine, findings: &mut Findings) -> Vec<Report> {
    let reports = stream::each_document(sources, findings, |parsed, findings| {
        let workloads = parsed.objects.iter().filter(|object| !render::is_consumed(object, engine.options));
        Ok(Vec::from_iter(workloads.filter_map(|object| engine.bake(object, findings)).flat_map(|baked| baked.reports)))
    });
    reports.into_iter().flatten().flatten().map(|(_, report)| report).collect()
}

fn document(parsed: &Parsed, engine: &Engine, consume: Consume, findings: &mut Findings) -> Result<Edit, Diagnostic> {
    let (consumed, kept): (Vec<&Object>, Vec<&Object>) =
        parsed.objects.iter().partition(|o| render::is_consumed(o, engine.options));
    let mut baked: Vec<(&Object, Baked)> =
        kept.into_iter().filter_map(|object| Some((object, engine.bake(object, findings)?))).collect();
    let mut edited = None;
    if !diagnostic::has_errors(findings) && !baked.iter_mut().all(|(object, baked)| is_up_to_date(object, baked)) {
        let document = splice(&parsed.document, &mut baked, engine)?;
        let too_large = |(object, _): &(&Object, Baked)| {
            engine.check_record_size(object, object.subject.path.read(document.value()))
        };
        findings.extend(baked.iter().filter_map(too_large));
        edited = Some(document);
    }

    let is_dropped = |object: &&Object| {
        consume == Consume::All || (consume == Consume::ExceptLocalConfig && !object.is_local_config())
    };
    let dropped: Vec<&Path> = consumed.into_iter().filter(is_dropped).map(|object| &object.subject.path).collect();
    if dropped.iter().any(|path| path.is_root()) {
        return Ok(Edit::Drop);
    }
    if !dropped.is_empty() {
        let document = edited.as_ref().unwrap_or(&parsed.document);
        edited = Some(document.edit(&without_items(document.value(), &dropped)).map_err(unprovable)?);
    }
    Ok(edited.map_or(Edit::Keep, Edit::Replace))
}

/// Whether the object already is what injection would make it. Then its text stays, however it has been formatted.
fn is_up_to_date(object: &Object, baked: &mut Baked) -> bool {
    let (Some(earlier), Some(layer)) = (&baked.uninjected.undone, &mut baked.layer) else {
        return baked.uninjected.undone.is_none() && baked.layer.is_none();
    };
    if !layer.undoes_as(earlier) {
        return false;
    }
    let fresh = std::mem::replace(layer, earlier.clone());
    let wanted = baked.value();
    baked.layer = Some(fresh);
    // A policy's key order shows in the output, unless something like kustomize has since sorted every key.
    wanted.is_identical(&object.value) || (wanted == object.value && object.value.is_identical(&object.value.sorted()))
}

/// Undoes earlier injections in the text, makes the new ones, and proves that undoing those gives the same text.
fn splice(
    document: &Document,
    baked: &mut [(&Object, Baked)],
    engine: &Engine,
) -> Result<Document<'static>, Diagnostic> {
    let earlier = baked.iter().filter_map(|(object, baked)| {
        Some(Undone {
            path: &object.subject.path,
            value: baked.uninjected.value.clone(),
            text: baked.uninjected.undone.as_ref()?.text.clone(),
        })
    });
    let earlier: Vec<Undone> = earlier.collect();
    let restored = (!earlier.is_empty()).then(|| restore::restore(document, &earlier)).transpose()?;
    let clean = restored.as_ref().unwrap_or(document);
    for (object, baked) in baked.iter_mut() {
        // Restored text may order its keys differently from the restored value.
        let value = object.subject.path.read(clean.value());
        if !value.is_identical(&baked.uninjected.value) {
            *baked = engine
                .bake(&object.with_value(value.clone()), &mut Findings::new())
                .ok_or_else(|| unprovable("undoing changed the result"))?;
        }
    }

    let inject = |baked: &[(&Object, Baked)]| {
        let mut wanted = clean.value().clone();
        baked.iter().for_each(|(object, baked)| object.subject.path.write(&mut wanted, baked.value()));
        clean.edit(&wanted).map_err(unprovable)
    };
    let recorded: Vec<&Path> =
        baked.iter().filter(|(_, baked)| baked.layer.is_some()).map(|(object, _)| &object.subject.path).collect();
    let injected = inject(baked)?;
    let plain = restore::with_values(&injected, &read_back(&injected, &recorded, engine)?);
    if recorded.is_empty() || injected.draft(&plain).is_some_and(|text| text == clean.text()) {
        return Ok(injected);
    }

    let plain = injected.edit(&plain).map_err(unprovable)?;
    let segments = restore::segments(&plain, &recorded).into_iter().zip(restore::segments(clean, &recorded));
    let layers = baked.iter_mut().filter_map(|(_, baked)| baked.layer.as_mut());
    layers.zip(segments).for_each(|(layer, (old, new)): (&mut Layer, _)| {
        layer.text = spelling_diff::between(&plain.text()[old], &clean.text()[new])
    });
    let injected = inject(baked)?;
    let undone = restore::restore(&injected, &read_back(&injected, &recorded, engine)?)?;
    if undone.text() == clean.text() {
        Ok(injected)
    } else {
        Err(unprovable("this injection could not be undone byte for byte"))
    }
}

/// What `uninject` will make of the records just written.
fn read_back<'a>(injected: &Document, recorded: &[&'a Path], engine: &Engine) -> Result<Vec<Undone<'a>>, Diagnostic> {
    let undo = |&path: &&'a Path| {
        let object = path.read(injected.value());
        let (value, layer) = Record::read(object)?.undo(object, &engine.options.owner)?;
        Ok(Undone { path, value, text: layer.text })
    };
    recorded.iter().map(undo).collect()
}

/// A List without the items at `paths`, which are in order.
fn without_items(list: &Value, paths: &[&Path]) -> Value {
    let mut list = list.clone();
    for path in paths.iter().rev() {
        if let [holder @ .., Step::Index(index)] = path.0.as_slice() {
            let holder = Path(holder.to_vec());
            let mut items = holder.read(&list).clone();
            items.items_mut().remove(*index);
            holder.write(&mut list, items);
        }
    }
    list
}
