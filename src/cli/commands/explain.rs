//! `podgraft explain`. It prints the reasons that the engine gives, and knows no rule itself.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::cli::args::Explain;
use crate::cli::files::Inputs;
use crate::cli::input::Fallback;
use crate::cli::kustomize::overlays::Overlays;
use crate::cli::output::{self, Output};
use crate::cli::session::{Session, Stop};
use crate::diagnostic::{Code, Diagnostic, Findings, nearest, printable, some_of};
use crate::format::Format;
use crate::manifest::{Id, KRUISE_GROUP, Kind, Object};
use crate::ordering::Sequence;
use crate::render::{self, Applied, Engine, Options, Policies, PolicyId, Report, RevisionReason, Skip};
use crate::rewrite;
use crate::value::{Effect, Path, Text, Value};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation {
    /// The directory of `-k` that it was built from.
    #[serde(skip_serializing_if = "Option::is_none")]
    kustomization: Option<String>,
    kind: Text,
    name: Text,
    namespace: Text,
    /// `manifest`, or `default` if `-n` or the settings gave it.
    namespace_from: &'static str,
    template: String,
    policies: Vec<Verdict>,
    start_order: Sequence,
    stop_order: Sequence,
}

#[derive(Default, Serialize)]
struct Verdict {
    kind: &'static str,
    name: Text,
    applied: bool,
    /// `applied`, or a stable name for the reason why not.
    code: &'static str,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    draw: Option<f64>,
    added: Vec<String>,
    changed: Vec<String>,
    removed: Vec<String>,
}

pub fn run(flags: &Explain, session: &mut Session) -> Result<Output, Stop> {
    let input = session.input(Fallback::Stdin)?;
    let deployments = session.read_input(&input, &[], Overlays::Anywhere)?;
    let given = session.side_policies();
    let found = session
        .each_deployment(&deployments, &given, |session, inputs, given| explain_all(flags, inputs, given, session))?;
    let (names, explanations): (Vec<Option<Text>>, Vec<Vec<Explanation>>) = found.into_iter().flatten().unzip();
    let explanations: Vec<Explanation> = explanations.into_iter().flatten().collect();
    let names: Vec<Text> = names.into_iter().flatten().collect();
    match &flags.workload {
        _ if !explanations.is_empty() => {}
        Some(wanted) if !names.is_empty() => return Err(session.fail(not_found(wanted, &names))),
        _ => session.note_no_workloads(&deployments)?,
    }
    let is_coloured = session.colours_stdout();
    let output = if flags.output == Format::Text {
        Output::printing(move |out| output::with_colour(is_coloured, out, |out| write_text(&explanations, out)))
    } else {
        Output::report(&explanations, flags.output, |_| String::new())
    };
    Ok(Output { shows_notes: true, ..output })
}

/// For each object of one deployment: its name if it is a workload, and its explanations if it is wanted.
fn explain_all(
    flags: &Explain,
    inputs: &Inputs,
    given: Policies,
    session: &mut Session,
) -> Result<Vec<(Option<Text>, Vec<Explanation>)>, Stop> {
    let policies = session.admit(given, inputs)?;
    let options = Options { prunes: !policies.is_empty(), ..session.settings.options.clone() };
    let mut engine = Engine::new(&policies, &options);
    engine.settle_quotas(|engine| rewrite::dry_run(&inputs.sources, engine, &mut Findings::new()));
    let engine = engine.explaining();

    let found = rewrite::each_document(&inputs.sources, &mut session.findings, |parsed, findings| {
        let objects = parsed.objects.iter().filter(|object| !render::is_consumed(object, &options));
        let explain_one = |object: &Object| {
            let id = object.id.resolved(&options.namespace);
            let is_wanted = flags.workload.as_deref().is_none_or(|wanted| is_named(&id, wanted));
            (
                Kind::of(&id, &options.kinds).map(|_| id.name),
                if is_wanted { explain(object, inputs, &engine, findings) } else { Vec::new() },
            )
        };
        Ok(objects.map(explain_one).collect::<Vec<_>>())
    });
    session.proceed()?;
    if policies.is_empty() {
        session.findings.push(
            Diagnostic::warning(Code::NoPolicy, "no SidecarSet or PodDecoration was given")
                .hint("give policies with -p"),
        );
    }
    Ok(found.into_iter().flatten().flatten().collect())
}

fn is_named(id: &Id, wanted: &str) -> bool {
    let is_kind = |kind: &str| kind.eq_ignore_ascii_case(&id.kind);
    match wanted.split('/').collect::<Vec<_>>()[..] {
        [name] => id.name == name,
        [scope, name] => id.name == name && (is_kind(scope) || id.namespace == scope),
        [kind, namespace, name] => id.name == name && is_kind(kind) && id.namespace == namespace,
        _ => false,
    }
}

fn not_found(wanted: &str, names: &[Text]) -> Diagnostic {
    let hint = match nearest(wanted.rsplit('/').next().unwrap_or(wanted), names.iter().map(Text::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("there are {}", some_of(names, 8)),
    };
    Diagnostic::error(Code::Usage, format!("no workload is `{wanted}`")).hint(hint)
}

fn explain(object: &Object, inputs: &Inputs, engine: &Engine, findings: &mut Findings) -> Vec<Explanation> {
    let Some(baked) = engine.bake(object, findings) else { return Vec::new() };
    let (id, value): (&Id, Value) = (&object.id, baked.value());
    let template = |(path, report): &(Path, Report)| Explanation {
        kustomization: inputs.kustomization().map(|directory| directory.display().to_string()),
        kind: id.kind.clone(),
        name: id.name.clone(),
        namespace: id.namespace_or(&engine.options.namespace).into(),
        namespace_from: if id.namespace.is_empty() { "default" } else { "manifest" },
        template: path.to_string(),
        policies: report.applied.iter().map(applied).chain(report.skipped.iter().map(skipped)).collect(),
        start_order: Sequence::start(path.read(&value), id.group == KRUISE_GROUP),
        stop_order: Sequence::stop(path.read(&value), engine.options.dialect),
    };
    baked.reports.iter().map(template).collect()
}

fn applied(applied: &Applied) -> Verdict {
    let paths = |effect: Effect| {
        applied.changes.iter().filter(|change| change.effect == effect).map(|change| change.path.to_string()).collect()
    };
    Verdict {
        kind: applied.policy.kind().as_str(),
        name: applied.policy.name().clone(),
        applied: true,
        code: "applied",
        reason: applied.why.to_string(),
        revision: Some(applied.revision.clone()),
        draw: if let RevisionReason::Set(choice) = applied.why { choice.draw() } else { None },
        added: paths(Effect::Added),
        changed: paths(Effect::Changed),
        removed: paths(Effect::Removed),
    }
}

fn skipped((policy, skip): &(PolicyId, Skip)) -> Verdict {
    Verdict {
        kind: policy.kind().as_str(),
        name: policy.name().clone(),
        code: skip.code(),
        reason: skip.to_string(),
        ..Verdict::default()
    }
}

fn write_text(explanations: &[Explanation], out: &mut dyn Write) -> io::Result<()> {
    let (bold, green, dim) = (Style::new().bold(), AnsiColor::Green.on_default(), Style::new().dimmed());
    for (
        index,
        Explanation { kustomization, kind, name, namespace, namespace_from, policies, start_order, stop_order, .. },
    ) in explanations.iter().enumerate()
    {
        let origin = if *namespace_from == "default" { " (it names no namespace; -n sets another)" } else { "" };
        writeln!(
            out,
            "{}{bold}{}{bold:#}{origin}",
            if index > 0 { "\n" } else { "" },
            printable(&format!(
                "{kind} {namespace}/{name}{}",
                kustomization.as_ref().map_or(String::new(), |directory| format!(" in {directory}"))
            ))
        )?;
        for Verdict { kind, name, reason, revision, added, changed, removed, .. } in policies {
            match revision {
                Some(revision) => writeln!(
                    out,
                    "  {green}+{green:#} {}",
                    printable(&format!("{kind} {name}: applied at {revision}, {reason}"))
                )?,
                None => {
                    writeln!(out, "  {dim}-{dim:#} {}", printable(&format!("{kind} {name}: not applied: {reason}")))?
                }
            }
            for (verb, paths) in [("adds", added), ("changes", changed), ("removes", removed)] {
                // Every set writes Kruise's own annotations.
                let mut telling = paths
                    .iter()
                    .filter(|path| !path.contains("kruise.io/sidecarset-") && !path.contains(".sidecarset.kruise.io/"));
                telling.try_for_each(|path| writeln!(out, "      {dim}{verb}{dim:#} {}", printable(path)))?;
            }
        }
        writeln!(
            out,
            "  start: {}\n  stop:  {}",
            printable(&start_order.to_string()),
            printable(&stop_order.to_string())
        )?;
    }
    Ok(())
}
