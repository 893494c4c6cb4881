//! `podgraft plan`, and the plan that `inject --plan` writes.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::old_side::{self, OldSide, Reading};
use crate::cli::args::{FailOn, Plan};
use crate::cli::files::write::{Change, Content};
use crate::cli::files::{Checkout, Inputs, io_error, mirror, portable};
use crate::cli::input::Fallback;
use crate::cli::kustomize::overlays::{OverlayFiles, Overlays};
use crate::cli::output::{self, Output};
use crate::cli::session::{Session, Stop};
use crate::cli::settings::Settings;
use crate::diagnostic::{Code, Diagnostic, Findings, Tag};
use crate::format::Format;
use crate::manifest::Located;
use crate::parallel;
use crate::plan::report::{self, Detail};
use crate::plan::{self, Model, Request, Snapshot, UpdatePlan, Warning};
use crate::policy::Policies;

#[derive(Clone, Copy, PartialEq)]
enum Caller {
    Plan,
    Inject,
}

pub fn run(flags: &Plan, session: &mut Session) -> Result<Output, Stop> {
    let settings = session.settings;
    if settings.from.is_empty() && settings.from_rev.is_none() {
        let hint = "give --from PATH with a cluster dump or the old manifests, or --from-rev GITREV";
        return Err(session.fail(Diagnostic::error(Code::Usage, "a plan needs the present to start from").hint(hint)));
    }
    let input = session.input(if settings.from_rev.is_some() {
        Fallback::WorkingDirectory
    } else {
        Fallback::NothingBesidePolicies
    })?;
    let checkout = old_side::open_revision(&input, session)?;
    // A dump or stream has its objects where overlays put them, so only a revision can be read through its own.
    let overlays = if checkout.is_some() { Overlays::Anywhere } else { Overlays::None };
    let reading = Reading { input: &input, apart: &settings.from, overlays };
    let deployments = session.read_input(&input, reading.apart, overlays)?;
    let given = session.side_policies();
    let plan = make(Caller::Plan, checkout, &reading, &deployments, &given, session)?;

    let has_findings = flags.fail_on.iter().any(|what| match what {
        FailOn::Change => plan.has_changes(),
        FailOn::Recreate => plan.recreates_pods(),
        FailOn::Replace => plan.summary.must_replace > 0,
        FailOn::Stall => plan.summary.stalled > 0,
        FailOn::Unknown => plan.has_unknowns(),
    });
    let format = flags.output;
    let detail = detail(settings);
    let is_coloured = session.colours_stdout();
    let print = move |out: &mut dyn Write| {
        let written = write(&plan, format, detail, is_coloured, out);
        parallel::drop_aside(plan);
        written
    };
    Ok(Output { has_findings, ..Output::printing(print) })
}

pub fn for_inject(
    file: &Path,
    reading: &Reading,
    deployments: &[Inputs],
    given: &Policies,
    session: &mut Session,
) -> Result<Change, Stop> {
    let before = session.check(Content::of(file))?;
    if !before.bytes().is_empty() && !is_plan(before.bytes()) {
        let message = format!("the plan would overwrite {}, which is not a plan", file.display());
        let hint = "--plan takes the file to write, as in `--plan plan.json`";
        return Err(session.fail(Diagnostic::error(Code::Usage, message).hint(hint)));
    }
    let checkout = old_side::open_revision(reading.input, session)?;
    let plan = make(Caller::Inject, checkout, reading, deployments, given, session)?;
    let format = match file.extension().and_then(|extension| extension.to_str()) {
        Some("yaml" | "yml") => Format::Yaml,
        Some("md") => Format::Markdown,
        Some("txt") => Format::Text,
        _ => Format::Json,
    };
    let mut content = Vec::new();
    let written = write(&plan, format, detail(session.settings), false, &mut content);
    session.check(written.map_err(|error| io_error("write", file, &error)))?;
    Ok(Change::new(file, before, content))
}

/// Every format says what it is at its very start: by its kind, or in a first line that counts and names the model.
fn is_plan(content: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&content[..content.len().min(400)]);
    let words: Vec<&str> =
        start.split(|c: char| c.is_whitespace() || "{\":,".contains(c)).filter(|word| !word.is_empty()).collect();
    let first_line = start.lines().next().unwrap_or_default();
    let names_model = first_line.contains("cluster model") || first_line.contains("rendered model");
    words.starts_with(&["apiVersion", "podgraft.dev/v1", "kind", "UpdatePlan"])
        || (names_model && !start.contains("apiVersion"))
}

fn detail(settings: &Settings) -> Detail {
    if settings.shows_details { Detail::Full } else { Detail::Summary }
}

fn write(plan: &UpdatePlan, format: Format, detail: Detail, is_coloured: bool, out: &mut dyn Write) -> io::Result<()> {
    if format == Format::Text {
        return output::with_colour(is_coloured, out, |out| report::write(plan, format, detail, out));
    }
    report::write(plan, format, detail, out)
}

/// Plans each deployment alone, and joins the plans.
fn make(
    caller: Caller,
    checkout: Option<Arc<Checkout>>,
    reading: &Reading,
    deployments: &[Inputs],
    given: &Policies,
    session: &mut Session,
) -> Result<UpdatePlan, Stop> {
    let settings = session.settings;
    let is_revision = checkout.is_some();
    if settings.sees_deletions && !is_revision && deployments.len() > 1 {
        let message = "with --deletions, each kustomization would seem to delete the objects of the others";
        return Err(session.fail(Diagnostic::error(Code::Usage, message).hint("plan one at a time, or use --from-rev")));
    }
    let old = match checkout {
        Some(checkout) => Some(OldSide::at_revision(checkout, reading, session)?),
        None if settings.from.is_empty() => None,
        None => Some(OldSide::at_paths(&settings.from, given.without_policies(), session)?),
    };

    // A kustomization on one side only is planned against nothing.
    let nothing = Inputs::default();
    let old_deployments = old.as_ref().map_or(&[][..], |old| &old.deployments);
    let mut sections = session.each_deployment(deployments, given, |session, new, policies| {
        let is_pair = |old: &&Inputs| !is_revision || old.kustomization() == new.kustomization();
        let before = old.as_ref().map(|old| (old, old_deployments.iter().find(is_pair).unwrap_or(&nothing)));
        Ok((new.kustomization(), plan_one(caller, before, new, policies, session)?))
    })?;
    for gone in old_deployments
        .iter()
        .filter(|old| is_revision && deployments.iter().all(|new| new.kustomization() != old.kustomization()))
    {
        let before = old.as_ref().map(|old| (old, gone));
        sections.push((gone.kustomization(), plan_one(caller, before, &nothing, given.without_policies(), session)?));
    }

    let mut plan = match <[_; 1]>::try_from(sections) {
        Ok([(_, only)]) => only,
        Err(sections) => {
            let name = |directory: Option<&Path>| {
                directory.map_or("manifests".into(), |directory| directory.display().to_string())
            };
            UpdatePlan::join(sections.into_iter().map(|(directory, plan)| (name(directory), plan)).collect())
        }
    };
    if let Some(old) = &old {
        let top = if is_revision { ".".into() } else { mirror::common_directory(&reading.input.paths) };
        for file in OverlayFiles::of(deployments, &top, &session.files).changed_since(&old.overlay_files) {
            session.findings.push(plan.add_unbuilt_change(&portable(file)));
        }
    }
    for Located { finding, count, .. } in session.verdicts() {
        let list = if finding.is_note() { &mut plan.notes } else { &mut plan.warnings };
        let is_shown_elsewhere = finding.tag == Some(Tag::ShownInPlan);
        let object = finding.subject.map(|subject| subject.label.clone()).filter(|label| !label.is_empty());
        list.push(Warning { code: finding.code.name(), message: finding.message, object, count, is_shown_elsewhere });
    }
    Ok(plan)
}

/// Without an old side, the present is the input itself, before injection.
fn plan_one(
    caller: Caller,
    old: Option<(&OldSide, &Inputs)>,
    new: &Inputs,
    given: Policies,
    session: &mut Session,
) -> Result<UpdatePlan, Stop> {
    let settings = session.settings;
    let options = &settings.options;
    let model = settings.model.or((caller == Caller::Inject).then_some(Model::Rendered));
    let history = given.without_policies();
    let mut desired = Snapshot::desired(&new.sources, given, options, &mut session.findings);
    session.proceed()?;
    // An empty pipe is a failed one, whereas a revision can show that everything was deleted.
    let is_piped_blank = new.paths.contains(&None) && new.sources.iter().all(|source| source.chunks.is_empty());
    let may_be_empty =
        settings.from_rev.is_some() || caller == Caller::Inject || (settings.sees_deletions && !is_piped_blank);
    if desired.is_empty() && !may_be_empty {
        return Err(session.fail(Diagnostic::error(Code::NoInput, "the input holds no policy or workload to plan for")));
    }
    session.follow_kustomize(new, &mut desired.policies)?;

    let (present, old_options) = match old {
        Some((side, inputs)) => side.snapshot(inputs, &desired, session)?,
        None => {
            let mut present = Snapshot::present(&new.sources, history, &desired, options, &mut Findings::new());
            present.policies = present.policies.without_policies();
            (present, None)
        }
    };
    session.proceed()?;

    session.progress.phase("planning");
    let sees_deletions = settings.sees_deletions;
    let is_for_inject = caller == Caller::Inject;
    let request =
        Request { present, desired, options, old_options: old_options.as_ref(), model, sees_deletions, is_for_inject };
    let mut findings = Findings::new();
    let plan = plan::make(request, &mut findings);
    session.findings.extend(findings);
    plan.ok_or(Stop)
}
